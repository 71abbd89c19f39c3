"""What follows from a named law. Every formula comes from its record in `spec/language/core/laws.py`."""

from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, fold, implies, is_integer, ite, ne, substitute
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.calculus import derivative, regularity
from ....spec.language.core.chance import expectation, indicator, integrable, is_draw
from ....spec.language.core.functions import apply, forall, signature
from ....spec.language.core.intervals import converges, inside, integral, is_finite, precedes, tends_to
from ....spec.language.core.laws import LAWS, Law, law_of_draw
from ....spec.language.core.terms import Term, make
from ..errors import Rejected, require
from ..goals import Goal
from .moments import Integrable
from .schemas import Count, End, Function, Number, axiom

HasLaw = Annotated[Term, lambda x: x.op in LAWS]
OfNumber = Annotated[Term, lambda x: x.op in LAWS and not signature(x.args[0])[-1].shape]
Draw = Annotated[Term, lambda x: is_draw(x) and x.args[0].op == "var" and x.args[0].kind == "real"]


def _opened(term: Term) -> tuple[Law, tuple[Term, ...], Term, Term]:
    """The law, its parameters, a new outcome, and the value there."""
    outcome = fresh("ω")
    return LAWS[term.op], term.args[1:], outcome, apply(term.args[0], outcome)


def _is_possible(law: Law, x: Term, parameters: tuple[Term, ...]) -> Term:
    low, high = law.ends(*parameters)
    return and_(is_integer(x), low <= x, precedes(x, high)) if law.is_discrete else inside(x, low, high)


@axiom
def law_of_a_draw(term: Draw) -> Goal:
    outcome, _, *parameters = term.args
    require(all(outcome not in arg.free for arg in term.args[1:]), "its source or a parameter is random")
    law = law_of_draw(term)
    return Goal((law.is_valid(*parameters),), make(law.name, close_function(outcome, term), *parameters))


@axiom
def support(term: OfNumber) -> Goal:
    law, parameters, outcome, x = _opened(term)
    return Goal((term,), build("surely", close_function(outcome, _is_possible(law, x, parameters))))


@axiom
def all_moments(term: HasLaw, moment: Integrable) -> Goal:
    require(moment.args[0] is term.args[0] and moment.args[1].data > 0, "it is no moment of that value")
    return Goal((term,), moment)


@axiom
def moment_of_law(term: OfNumber, order: Count) -> Goal:
    law, parameters, outcome, x = _opened(term)
    if law.moment is None:
        raise Rejected("its record has no moments")
    return Goal((term,), eq(expectation(x**order, outcome), law.moment(int(order.data), *parameters)))


@axiom
def generating_function(term: OfNumber, at: Number, order: Count) -> Goal:
    """Where it is finite, and its derivative of this order there."""
    (law, parameters, outcome, x), s = _opened(term), fresh("s")
    if law.generating is None:
        raise Rejected("its record has no generating function")
    exists, value = law.generating(s, *parameters)
    is_smooth = and_(*regularity(value, [s], smooth=True)) if order.data else and_()
    for _ in range(int(order.data)):
        value = derivative(value, s)
    power = build("exp", at * x)
    body = x**order * power
    exists, is_smooth, value = (substitute(part, {s: at}) for part in (exists, is_smooth, value))
    has_value = and_(integrable(body, outcome=outcome), eq(expectation(body, outcome), value))
    return Goal(
        (term,), and_(implies(integrable(power, outcome=outcome), exists), implies(and_(exists, is_smooth), has_value))
    )


@axiom
def law_by_generating_function(term: OfNumber) -> Goal:
    """One that is finite around 0 belongs to one law alone."""
    (law, parameters, outcome, x), s = _opened(term), fresh("s")
    if law.generating is None:
        raise Rejected("its record has no generating function")
    (exists, value), power = law.generating(s, *parameters), build("exp", s * x)
    agrees = and_(integrable(power, outcome=outcome), eq(expectation(power, outcome), value))
    return Goal((law.is_valid(*parameters), forall(s, implies(and_(exists, ne(s, 0)), agrees))), term)


@axiom
def point_mass(term: OfNumber, point: Number) -> Goal:
    law, parameters, outcome, x = _opened(term)
    mass = ite(_is_possible(law, point, parameters), law.weight(build("floor", point), *parameters), 0)
    claim = eq(expectation(indicator(eq(x, point)), outcome), mass if law.is_discrete else 0)
    return Goal((term, law.has_weight(*parameters)), claim)


@axiom
def probability_by_density(term: OfNumber, low: End, high: End) -> Goal:
    """Of an interval within its support."""
    (law, parameters, outcome, value), x = _opened(term), fresh("x")
    require(not law.is_discrete, "it has no density")
    least, most = law.ends(*parameters)
    is_within = (precedes(*pair, strictly=False) for pair in ((least, low), (low, high), (high, most)))
    total = integral(x, law.weight(x, *parameters), low, high)
    claim = eq(expectation(indicator(inside(value, low, high)), outcome), total)
    return Goal((term, law.has_weight(*parameters), *is_within), and_(converges(total), claim))


@axiom
def mean_by_weight(term: OfNumber, function: Function) -> Goal:
    """The mean of a function of the value, as a sum, a series or an integral that converges absolutely."""
    law, parameters, outcome, value = _opened(term)
    require(
        [part.op for part in signature(function)[:-1]] == ["reals"] and not signature(function)[0].shape,
        "it takes no real",
    )
    x, (low, high) = fresh("k", "int") if law.is_discrete else fresh("x"), law.ends(*parameters)
    bodies = [part * law.weight(x, *parameters) for part in (apply(function, x), build("abs", apply(function, x)))]
    if not law.is_discrete:
        totals = [integral(x, body, low, high) for body in bodies]
        needs = list(map(converges, totals))
    elif is_finite(high):
        totals, needs = [fold("sum", x, low, high, bodies[0])], []
    else:
        n = fresh("n", "int")
        totals = [make("limit", close_function(n, fold("sum", x, low, n, body))) for body in bodies]
        needs = [tends_to(totals[1].args[0], totals[1])]
    body = apply(function, value)
    claim = and_(integrable(body, outcome=outcome), eq(expectation(body, outcome), totals[0]))
    return Goal((term, law.has_weight(*parameters), *needs), claim)


@axiom
def entropy_of_law(term: HasLaw) -> Goal:
    law, parameters = LAWS[term.op], term.args[1:]
    if law.entropy is None:
        raise Rejected("its record has no entropy")
    op = "entropy" if law.is_discrete else "differential_entropy"
    claim = and_(make(f"finite {op}", term.args[0]), eq(make(op, term.args[0]), law.entropy(*parameters)))
    return Goal((term, law.has_weight(*parameters)), claim)


@axiom
def divergence_of_laws(first: HasLaw, second: HasLaw) -> Goal:
    law, pair = LAWS[first.op], (first.args[0], second.args[0])
    if law.divergence is None or second.op != first.op:
        raise Rejected("no record has this divergence")
    exists, value = law.divergence(*first.args[1:], *second.args[1:])
    claim = and_(eq(make("finite kl", *pair), exists), implies(exists, eq(make("kl", *pair), value)))
    return Goal((first, second, law.has_weight(*first.args[1:]), law.has_weight(*second.args[1:])), claim)


@axiom
def one_law(term: HasLaw, other: Function) -> Goal:
    return Goal((term, make(term.op, other, *term.args[1:])), make("same_law", term.args[0], other))
