"""Bounds on powers, factorials and logarithms. Each is derived for variables, and only if a proof needs it."""

from collections.abc import Callable, Iterable
from functools import wraps

from .....spec.language.core.algebra import and_, build, eq, implies, is_integer, ite, ne, or_
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Operand, Term, as_term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.elementary import exp, facts_of, log
from ....toolkit.folds import Loop, term_at_most_sum
from ....toolkit.induction import by_steps
from ....toolkit.library import lemma
from ....toolkit.sequents import assumed, equivalent, hence
from ....toolkit.steps import axiom, by_substitution, follows, instance
from ....toolkit.unknowns import unknown
from ..congruences import by_division, of_multiple
from ..derivations import Fact, Rewrite, in_words, joined
from ..parts import is_variable_power, parts_of
from .laws import sign_by_parity

Schema = Callable[..., Fact]


def _about(*kinds: str) -> Callable[[Schema], Schema]:
    """Declare a fact about values of these kinds. Where a real stands for an integer, the proof assumes it is one."""

    def declare(schema: Schema) -> Schema:
        def proof(values: list[Term]) -> Proof:
            holes = [unknown(f"value {number}", kind) for number, kind in enumerate(kinds)]
            general, parts = schema(*holes), list(map(_fitted, kinds, values))
            special = follows(Goal((), general.formula), *general.premises())
            special = instance(special, {hole: part.before for hole, part in zip(holes, parts, strict=True)})
            change = joined(lambda *terms: schema(*terms).formula, parts)
            return hence(
                change.after, in_words(change.before, special), change.proof, equivalent(change.before, change.after)
            )

        @wraps(schema)
        def at(*operands: Operand) -> Fact:
            values = list(map(as_term, operands))
            return Fact(schema(*values).formula, lambda: [proof(values)])

        return at

    return declare


def _fitted(kind: str, value: Term) -> Rewrite:
    if kind in ("real", value.kind):
        return Rewrite(value, value)
    return Rewrite(build("floor", value), value, lambda: assumed(is_integer(value)))


def _citing(formula: Term, *facts: Callable[[], Fact | Proof]) -> Fact:
    def premises() -> Iterable[Proof]:
        for fact in (make() for make in facts):
            yield from fact.premises() if isinstance(fact, Fact) else [fact]

    return Fact(formula, premises)


def _by_exponent(
    given: Term, n: Term, first: Term, claim: Callable[[Term], Term], more: Callable[[Term], list[Proof]] = lambda k: []
) -> Fact:
    """A claim for all n from `first` on, by induction: each power gains one factor in a step."""

    def laws(k: Term) -> list[Proof]:
        powers = filter(is_variable_power, parts_of([claim(k)], "pow"))
        return [*(axiom("power_of_sum", power.args[0], k, 1) for power in powers), *more(k)]

    return Fact(implies(and_(n >= first, given), claim(n)), lambda: [by_steps([given], claim, first, n, laws)])


# One power


@_about("real", "int")
def vanishing_power(b: Term, n: Term) -> Fact:
    at_zero = implies(and_(eq(b, 0), n >= 0), eq(b**n, ite(n > 0, 0, 1)))
    return _citing(and_(implies(b < 0, ne(b**n, 0)), at_zero), lambda: facts_of(b**n))


@_about("int")
def alternating(n: Term) -> Fact:
    return _citing(or_(eq(MINUS_ONE**n, 1), eq(MINUS_ONE**n, -1)), lambda: sign_by_parity(n))


@_about("int")
def by_parity(n: Term) -> Fact:
    return _citing(eq(MINUS_ONE**n, ite(eq(build("mod", n, 2), 0), 1, -1)), lambda: sign_by_parity(n))


@_about("real", "real")
def unit_power(b: Term, e: Term) -> Fact:
    return _citing(implies(or_(eq(e, 0), eq(b, 1)), eq(b**e, 1)), lambda: facts_of(b**e))


@_about("real", "int")
def growing(b: Term, n: Term) -> Fact:
    return _by_exponent(b >= 1, n, ONE, lambda k: b**k >= b)


@_about("real", "int")
def shrinking(b: Term, n: Term) -> Fact:
    return _by_exponent(and_(b >= 0, b <= 1), n, ONE, lambda k: b**k <= b)


@_about("real", "int")
def oscillating(b: Term, n: Term) -> Fact:
    return _by_exponent(and_(b >= -1, b < 0), n, ONE, lambda k: and_(b <= b**k, b**k <= -b))


@_about("real", "int")
def negative_exponent(b: Term, n: Term) -> Fact:
    sides = implies(and_(n < 0, b >= 1), b**n * b <= 1), implies(and_(n < 0, b > 0, b <= 1), b**n * b >= 1)
    return _citing(
        and_(*sides), lambda: growing(b, -n), lambda: shrinking(b, -n), lambda: axiom("power_of_sum", b, n, -n)
    )


@_about("real", "int")
def bernoulli(b: Term, n: Term) -> Fact:
    return _by_exponent(b >= 0, n, ZERO, lambda k: b**k >= 1 + k * (b - 1))


@_about("real", "int")
def below_exponential(b: Term, n: Term) -> Fact:
    return _by_exponent(
        b >= 0, n, ZERO, lambda k: b**k <= exp(k * (b - 1)), lambda k: [axiom("exp_of_sum", k * (b - 1), b - 1)]
    )


# Two powers


@_about("real", "int", "int")
def by_exponents(b: Term, m: Term, n: Term) -> Fact:
    sides = implies(and_(m < n, b >= 1), b * b**m <= b**n), implies(and_(m < n, b > 0, b <= 1), b**n <= b * b**m)
    rest = n - m
    return _citing(
        and_(*sides), lambda: growing(b, rest), lambda: shrinking(b, rest), lambda: axiom("power_of_sum", b, m, rest)
    )


@_about("real", "real", "int")
def by_sizes_of_bases(a: Term, b: Term, n: Term) -> Fact:
    return _by_exponent(and_(-b <= a, a <= b), n, ZERO, lambda k: and_(-(b**k) <= a**k, a**k <= b**k))


@_about("real", "real", "int")
def by_bases(a: Term, b: Term, n: Term) -> Fact:
    return _by_exponent(and_(a >= 0, a < b), n, ONE, lambda k: a**k < b**k)


@_about("real", "real", "int", "real")
def least_ratio(a: Term, b: Term, n: Term, growth: Term) -> Fact:
    """Bernoulli's inequality for `(b/a)**n`."""
    given = and_(n >= 0, a > 0, b >= 0, eq(growth * a, n * (b - a)))
    return _citing(
        implies(given, a**n * (1 + growth) <= b**n),
        lambda: bernoulli(b / a, n),
        lambda: axiom("power_of_product", b / a, a, n),
    )


@_about("real", "real", "int", "real")
def greatest_ratio(a: Term, b: Term, n: Term, growth: Term) -> Fact:
    given = and_(n >= 0, a > 0, b >= 0, eq(growth * a, n * (b - a)))
    return _citing(
        implies(given, b**n <= a**n * exp(growth)),
        lambda: below_exponential(b / a, n),
        lambda: axiom("power_of_product", b / a, a, n),
    )


# Factorials and binomial coefficients


def _factorial(n: Term) -> Term:
    return build("factorial", n)


@_about("int")
def empty_factorial(n: Term) -> Fact:
    goal = Goal((), eq(_factorial(n), 1))
    return _citing(
        implies(eq(n, 0), goal.conclusion), lambda: by_substitution(goal, {n: 0}, follows(goal.where({n: 0})))
    )


@_about("int", "int")
def increasing_factorial(m: Term, n: Term) -> Fact:
    return _by_exponent(m >= 0, n, m, lambda k: _factorial(m) <= _factorial(k), lambda k: [axiom("next_factorial", k)])


@_about("int", "int")
def divides_factorial(d: Term, n: Term) -> Fact:
    def laws(k: Term) -> list[Proof]:
        quotient = _factorial(k) if k + 1 is d else (k + 1) * build("floordiv", _factorial(k), d)
        return [axiom("next_factorial", k), by_division(_factorial(k), d), of_multiple(_factorial(k + 1), quotient, d)]

    return _by_exponent(d >= 1, n, d, lambda k: eq(build("mod", _factorial(k), d), 0), laws)


@_about("int", "int")
def below_row_sum(n: Term, k: Term) -> Fact:
    def premises() -> list[Proof]:
        row = Loop(fresh("i", "int"), ZERO, n + 1)
        entry = build("binomial", n, row.variable)
        signed = follows(Goal((row.contains(row.variable),), entry >= 0))
        return [lemma("binomial-theorem", {"n": n, "a": 1, "b": 1}), term_at_most_sum(row, entry, signed, k)]

    return Fact(implies(n >= 0, build("binomial", n, k) <= build("pow", 2, n)), premises)


@_about("int", "int")
def below_power(n: Term, k: Term) -> Fact:
    def laws(j: Term) -> list[Proof]:
        return (
            [axiom("binomial_by_factorials", n, 0)] if j is MINUS_ONE else [lemma("binomial-ratio", {"n": n, "k": j})]
        )

    return _by_exponent(n >= 0, k, ZERO, lambda j: build("binomial", n, j) <= n**j, laws)


# Logarithms and exponentials


@_about("real", "real")
def below_tangent(a: Term, b: Term) -> Fact:
    rise = b * (log(a) - log(b))
    sides = implies(and_(a > 0, b > 0), rise <= a - b), implies(and_(a > 0, b > 0, ne(a, b)), rise < a - b)
    return _citing(and_(*sides), lambda: log_bounds(a / b), lambda: axiom("log_of_product", a / b, b))


@_about("real")
def log_bounds(a: Term) -> Fact:
    formula = implies(and_(a > 0, ne(a, 1)), and_(log(a) < a - 1, a * log(a) > a - 1))
    return _citing(formula, lambda: lemma("log-linear-strict", {"t": a}))


@_about("real", "real", "real")
def sum_of_logs(a: Term, b: Term, c: Term) -> Fact:
    formula = implies(and_(a > 0, b > 0, c > 0), eq(log(a) + log(c) <= log(b), a * c <= b))
    return _citing(formula, lambda: axiom("log_of_product", a, c))


@_about("real")
def below_reciprocal(a: Term) -> Fact:
    return _citing(exp(a) * (1 - a) <= 1, lambda: lemma("exp-linear", {"t": a}))


@_about("real", "real")
def exp_against_log(a: Term, b: Term) -> Fact:
    formula = implies(b > 0, and_(eq(a <= log(b), exp(a) <= b), eq(a < log(b), exp(a) < b)))
    return _citing(formula, lambda: axiom("exp_of_log", b))


@_about("real", "real")
def exp_against_negated_log(a: Term, b: Term) -> Fact:
    formula = implies(b > 0, and_(eq(a <= -log(b), exp(a) * b <= 1), eq(a < -log(b), exp(a) * b < 1)))
    return _citing(formula, lambda: axiom("exp_of_log", b), lambda: axiom("exp_of_sum", a, log(b)))
