"""Axioms about values that are jointly normal: those of which every linear combination has a normal law."""

from collections.abc import Callable
from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, fold, ne, swap
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.chance import covariance, expectation, outer
from ....spec.language.core.functions import apply, filled, signature, squared_norm
from ....spec.language.core.terms import ONE, Term, make
from ..dependence import is_affine
from ..errors import require
from ..goals import Goal
from .means import Averaging, Conditional
from .schemas import Function, Terms, axiom

Normal = Annotated[Term, lambda x: x.op == "Normal"]
Independent = Annotated[Term, lambda x: x.op == "independent"]
Parts = Annotated[Term, lambda x: x.op == "independent_parts" and len(signature(x.args[0])[-1].shape) == 1]
Jointly = Annotated[Term, lambda x: x.op == "jointly_normal"]
Pair = Annotated[Term, lambda x: x.op == "jointly_normal" and len(x.args) == 2]


def _jointly(*functions: Term) -> Term:
    return make("jointly_normal", *functions)


def _size(variance: Term) -> Term:
    return make("det", variance) if variance.shape else variance


@axiom
def normal_moments(term: Normal) -> Goal:
    outcome = fresh("ω")
    x = apply(term.args[0], outcome)
    moments = eq(expectation(x, outcome), term.args[1]), eq(covariance(x, x, outcome), term.args[2])
    return Goal((term,), and_(_jointly(term.args[0]), *moments))


@axiom
def normal_law(function: Function) -> Goal:
    outcome = fresh("ω")
    x = apply(function, outcome)
    return Goal((_jointly(function),), make("Normal", function, expectation(x, outcome), covariance(x, x, outcome)))


@axiom
def independent_normals(term: Independent) -> Goal:
    return Goal((term, *map(_jointly, term.args)), _jointly(*term.args))


@axiom
def normal_entries(term: Parts) -> Goal:
    outcome, i = fresh("ω"), fresh("i", "int")
    x = apply(term.args[0], outcome)
    each = fold("all", i, 0, x.shape[0], _jointly(close_function(outcome, make("index", x, i))))
    return Goal((term, each), _jointly(*term.args))


@axiom
def affine_images(term: Jointly, functions: Terms) -> Goal:
    outcome = fresh("ω")
    holes = {x: fresh("u", "real", x.shape) for x in (apply(function, outcome) for function in term.args)}
    patterns = [swap(apply(function, outcome), holes) for function in functions]
    require(all(outcome not in x.free and is_affine(x, holes.values()) for x in patterns), "a value is not affine")
    return Goal((term,), _jointly(*functions))


@axiom
def uncorrelated_normals(term: Pair) -> Goal:
    outcome = fresh("ω")
    first, second = (apply(function, outcome) for function in term.args)
    spread = covariance(first, second, outcome)
    return Goal((term, eq(spread, filled(spread.shape))), make("independent", *term.args))


def _regression(x: Term, other: Term, y: Term, outcome: Term) -> tuple[Term, Term, Term]:
    """The variance of y, and given y the mean of x and its covariance with another value."""
    variance, shared = covariance(y, y, outcome), covariance(x, y, outcome)
    times: Callable[[Term, Term], Term] = (lambda a, b: make("matmul", a, b)) if y.shape else outer
    gain = times(shared, make("inv", variance) if y.shape else ONE / variance)
    mean = expectation(x, outcome) + times(gain, y - expectation(y, outcome))
    return variance, mean, covariance(x, other, outcome) - times(gain, covariance(y, other, outcome))


@axiom
def normal_conditioning(term: Conditional, other: Function) -> Goal:
    """Given one number or vector: its mean, and that of its product with another value of its shape."""
    (function, outcome, seen), averaging = term.args, Averaging(term, other)
    x, z, y = (apply(part, outcome) for part in (function, other, seen))
    require(len(x.shape) == len(z.shape), "the shapes differ")
    (variance, mean, rest), (_, other_mean, _) = _regression(x, z, y, outcome), _regression(z, z, y, outcome)
    product = averaging.of(outer(averaging.body, apply(other, averaging.x)))
    claims = (averaging.said(eq(*sides)) for sides in ((term, mean), (product, rest + outer(mean, other_mean))))
    return Goal((_jointly(function, other, seen), ne(_size(variance), 0)), and_(*claims))


@axiom
def normal_information(term: Pair) -> Goal:
    outcome = fresh("ω")
    x, y = (apply(function, outcome) for function in term.args)
    variance, _, rest = _regression(x, x, y, outcome)
    value = build("log", _size(covariance(x, x, outcome)) / _size(rest)) / 2
    orders = (term.args, term.args[::-1])
    claims = (and_(make("finite mutual_information", *z), eq(make("mutual_information", *z), value)) for z in orders)
    return Goal((term, ne(_size(variance), 0), ne(_size(rest), 0)), and_(*claims))


@axiom
def chi_squared(function: Function) -> Goal:
    """Its definition: the law of the squared norm of a standard normal number or vector."""
    outcome = fresh("ω")
    x = apply(function, outcome)
    count = x.shape[0] if x.shape else ONE
    standard = make("Normal", function, filled(x.shape), make("eye", count) if x.shape else ONE)
    return Goal((standard, count >= 1), make("ChiSquared", close_function(outcome, squared_norm(x)), count))
