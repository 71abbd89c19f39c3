"""The named laws, one record each. The kernel's axioms on laws say only what stands here.

Each formula is a total term, and holds where the parameters are valid.
"""

from collections.abc import Callable
from math import prod
from typing import NamedTuple, TypeVar

from .algebra import add, and_, build, eq, fold, implies, is_integer, ite
from .binders import fresh
from .intervals import FAR_LEFT, FAR_RIGHT
from .table import Sort
from .terms import ONE, PI, TRUE, ZERO, Operand, Term, make, num

Conditional = tuple[Term, Term]  # exactly when a quantity is finite, and its value then


class Law(NamedTuple):
    """Each function takes the parameters last. `None` says that there is no closed form."""

    name: str
    parameters: dict[str, Sort]
    is_discrete: bool  # its values are integers
    is_valid: Callable[..., Term]
    ends: Callable[..., tuple[Term, Term]]  # it lies strictly between them or, if discrete, in their `range`
    weight: Callable[..., Term]  # at a point there: the density or the mass
    generating: Callable[..., Conditional] | None  # at s: the mean of exp(s*X)
    moment: Callable[..., Term] | None  # of a whole order, where the derivatives of `generating` do not give it
    entropy: Callable[..., Term] | None
    divergence: Callable[..., Conditional] | None  # of the parameters of two laws of this name, one after the other
    has_weight: Callable[..., Term] = lambda *parameters: TRUE  # `weight`, `entropy` and `divergence` need it


def _exp(x: Operand) -> Term:
    return build("exp", x)


def _log(x: Operand) -> Term:
    return build("log", x)


def _gamma(x: Term) -> Term:
    return build("gamma", x)


def _digamma(x: Term) -> Term:
    return build("digamma", x)


def _log_beta(a: Term, b: Term) -> Term:
    return _log(_gamma(a)) + _log(_gamma(b)) - _log(_gamma(a + b))


def _over(p: Term, op: str, term_at: Callable[[Term], Term]) -> Term:
    k = fresh("k", "int")
    return fold(op, k, 0, p.shape[0], term_at(k))


def _at(p: Term, k: Term) -> Term:
    return make("index", p, k)


def _is_probability(p: Term) -> Term:
    return and_(p >= 0, p <= 1)


def _coin_entropy(p: Term) -> Term:
    return -p * _log(p) - (1 - p) * _log(1 - p)  # in a total term, `0*log(0)` is 0


def _coin_divergence(p: Term, q: Term) -> Conditional:
    is_finite = and_(implies(p > 0, q > 0), implies(p < 1, q < 1))
    return is_finite, p * _log(p / q) + (1 - p) * _log((1 - p) / (1 - q))


def _normal_divergence(m: Term, v: Term, other_m: Term, other_v: Term) -> Conditional:
    if not m.shape:
        return TRUE, (_log(other_v) - _log(v) + (v + (m - other_m) ** 2) / other_v - 1) / 2
    precision, shift = make("inv", other_v), other_m - m
    spread = make("trace", make("matmul", precision, v)) + make("matmul", make("matmul", shift, precision), shift)
    return TRUE, (spread - m.shape[0] + _log(make("det", other_v)) - _log(make("det", v))) / 2


def _normal_entropy(m: Term, v: Term) -> Term:
    if not m.shape:
        return (_log(2 * PI * v) + 1) / 2
    return (m.shape[0] * (_log(2 * PI) + 1) + _log(make("det", v))) / 2


def _gamma_divergence(a: Term, r: Term, b: Term, q: Term) -> Conditional:
    return TRUE, (a - b) * _digamma(a) - _log(_gamma(a)) + _log(_gamma(b)) + b * _log(r / q) + a * (q - r) / r


def _beta_divergence(a: Term, b: Term, c: Term, d: Term) -> Conditional:
    slopes = (a - c) * _digamma(a) + (b - d) * _digamma(b) + (c + d - a - b) * _digamma(a + b)
    return TRUE, _log_beta(c, d) - _log_beta(a, b) + slopes


def _laplace_divergence(m: Term, b: Term, other_m: Term, c: Term) -> Conditional:
    shift = build("abs", m - other_m)
    return TRUE, _log(c / b) + (shift + b * _exp(-shift / b)) / c - 1


def _categorical_divergence(p: Term, q: Term) -> Conditional:
    """An entry past the end of a vector is 0."""
    is_finite = _over(p, "all", lambda k: implies(_at(p, k) > 0, _at(q, k) > 0))
    return is_finite, _over(p, "sum", lambda k: _at(p, k) * _log(_at(p, k) / _at(q, k)))


def _binomial_mass(k: Term, n: Term, p: Term) -> Term:
    return build("binomial", build("floor", n), k) * p**k * (1 - p) ** (build("floor", n) - k)


_GAMMA = Law(
    "Gamma",
    {"shape": "number", "rate": "number"},
    is_discrete=False,
    is_valid=lambda a, r: and_(a > 0, r > 0),
    ends=lambda a, r: (ZERO, FAR_RIGHT),
    weight=lambda x, a, r: r**a * x ** (a - 1) * _exp(-r * x) / _gamma(a),
    generating=lambda s, a, r: (s < r, (1 - s / r) ** -a),
    moment=lambda k, a, r: prod((a + j for j in range(k)), start=ONE) / r**k,
    entropy=lambda a, r: a - _log(r) + _log(_gamma(a)) + (1 - a) * _digamma(a),
    divergence=_gamma_divergence,
)
_Value = TypeVar("_Value")


def _a_gamma_law(name: str, parameter: str, as_gamma: Callable[[Term], tuple[Term, Term]]) -> Law:
    def with_one(field: Callable[..., _Value] | None) -> Callable[..., _Value]:
        assert field is not None
        return lambda *arguments: field(*arguments[:-1], *as_gamma(arguments[-1]))

    return _GAMMA._replace(
        name=name,
        parameters={parameter: "number"},
        is_valid=lambda x: x > 0,
        ends=lambda x: (ZERO, FAR_RIGHT),
        divergence=lambda x, y: _gamma_divergence(*as_gamma(x), *as_gamma(y)),
        weight=with_one(_GAMMA.weight),
        generating=with_one(_GAMMA.generating),
        moment=with_one(_GAMMA.moment),
        entropy=with_one(_GAMMA.entropy),
    )


_RECORDS = (
    Law(
        "Normal",
        {"mean": "numeric", "variance": "numeric"},
        is_discrete=False,
        is_valid=lambda m, v: make("psd", v) if m.shape else v >= 0,
        ends=lambda m, v: (FAR_LEFT, FAR_RIGHT),
        weight=lambda x, m, v: _exp(-((x - m) ** 2) / (2 * v)) / build("sqrt", 2 * PI * v),
        generating=lambda s, m, v: (TRUE, _exp(m * s + v * s**2 / 2)),
        moment=None,
        entropy=_normal_entropy,
        divergence=_normal_divergence,
        has_weight=lambda m, v: make("pd", v) if m.shape else v > 0,
    ),
    Law(
        "Uniform",
        {"a": "number", "b": "number"},
        is_discrete=False,
        is_valid=lambda a, b: a < b,
        ends=lambda a, b: (a, b),
        weight=lambda x, a, b: 1 / (b - a),
        generating=lambda s, a, b: (TRUE, ite(eq(s, 0), 1, (_exp(s * b) - _exp(s * a)) / (s * (b - a)))),
        moment=lambda k, a, b: add(*(a**j * b ** (k - j) for j in range(k + 1))) / (k + 1),
        entropy=lambda a, b: _log(b - a),
        divergence=lambda a, b, c, d: (and_(c <= a, b <= d), _log((d - c) / (b - a))),
    ),
    _GAMMA,
    _a_gamma_law("Exponential", "rate", lambda r: (ONE, r)),
    _a_gamma_law("ChiSquared", "k", lambda k: (k / 2, num(1) / 2)),
    Law(
        "Beta",
        {"a": "number", "b": "number"},
        is_discrete=False,
        is_valid=lambda a, b: and_(a > 0, b > 0),
        ends=lambda a, b: (ZERO, ONE),
        weight=lambda x, a, b: _gamma(a + b) / (_gamma(a) * _gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1),
        generating=None,
        moment=lambda k, a, b: prod(((a + j) / (a + b + j) for j in range(k)), start=ONE),
        entropy=lambda a, b: (
            _log_beta(a, b) - (a - 1) * _digamma(a) - (b - 1) * _digamma(b) + (a + b - 2) * _digamma(a + b)
        ),
        divergence=_beta_divergence,
    ),
    Law(
        "Laplace",
        {"mean": "number", "scale": "number"},
        is_discrete=False,
        is_valid=lambda m, b: b > 0,
        ends=lambda m, b: (FAR_LEFT, FAR_RIGHT),
        weight=lambda x, m, b: _exp(-build("abs", x - m) / b) / (2 * b),
        generating=lambda s, m, b: (b**2 * s**2 < 1, _exp(m * s) / (1 - b**2 * s**2)),
        moment=None,
        entropy=lambda m, b: 1 + _log(2 * b),
        divergence=_laplace_divergence,
    ),
    Law(
        "Bernoulli",
        {"p": "number"},
        is_discrete=True,
        is_valid=_is_probability,
        ends=lambda p: (ZERO, num(2)),
        weight=lambda k, p: ite(eq(k, 1), p, 1 - p),
        generating=lambda s, p: (TRUE, 1 - p + p * _exp(s)),
        moment=None,
        entropy=_coin_entropy,
        divergence=_coin_divergence,
    ),
    Law(
        "Binomial",
        {"n": "number", "p": "number"},
        is_discrete=True,
        is_valid=lambda n, p: and_(is_integer(n), n >= 0, _is_probability(p)),
        ends=lambda n, p: (ZERO, build("floor", n) + 1),
        weight=_binomial_mass,
        generating=lambda s, n, p: (TRUE, (1 - p + p * _exp(s)) ** n),
        moment=None,
        entropy=None,
        divergence=None,
    ),
    Law(
        "Poisson",
        {"rate": "number"},
        is_discrete=True,
        is_valid=lambda r: r > 0,
        ends=lambda r: (ZERO, FAR_RIGHT),
        weight=lambda k, r: _exp(-r) * r**k / build("factorial", k),
        generating=lambda s, r: (TRUE, _exp(r * (_exp(s) - 1))),
        moment=None,
        entropy=None,
        divergence=lambda r, q: (TRUE, r * _log(r / q) + q - r),
    ),
    Law(
        "Geometric",
        {"p": "number"},
        is_discrete=True,
        is_valid=lambda p: and_(p > 0, p <= 1),
        ends=lambda p: (ONE, FAR_RIGHT),
        weight=lambda k, p: p * (1 - p) ** (k - 1),
        generating=lambda s, p: ((1 - p) * _exp(s) < 1, p * _exp(s) / (1 - (1 - p) * _exp(s))),
        moment=None,
        entropy=lambda p: _coin_entropy(p) / p,
        divergence=lambda p, q: (implies(p < 1, q < 1), _coin_divergence(p, q)[1] / p),
    ),
    Law(
        "Categorical",
        {"p": "vector"},
        is_discrete=True,
        is_valid=lambda p: and_(_over(p, "all", lambda k: _at(p, k) >= 0), eq(_over(p, "sum", lambda k: _at(p, k)), 1)),
        ends=lambda p: (ZERO, p.shape[0]),
        weight=lambda k, p: _at(p, k),
        generating=None,
        moment=None,
        entropy=lambda p: -_over(p, "sum", lambda k: _at(p, k) * _log(_at(p, k))),
        divergence=_categorical_divergence,
    ),
)
LAWS = {law.name: law for law in _RECORDS}


def law_of_draw(term: Term) -> Law:
    return LAWS[term.op.removeprefix("draw ")]
