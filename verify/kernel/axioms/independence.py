"""Axioms about independence, and about values with one law."""

from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, fold, not_, or_, swap
from ....spec.language.core.binders import close_function, fresh, map_children, open_fold, open_function, verbatim
from ....spec.language.core.chance import expectation, integrable, is_draw, outer
from ....spec.language.core.functions import apply, signature
from ....spec.language.core.laws import LAWS
from ....spec.language.core.operators.chance import INFORMATION
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import FALSE, TRUE, Term, make, num, subterms
from ..dependence import Known, determined, family_of, given, position
from ..errors import require
from ..goals import Goal
from .means import Averaging, Conditional, Expectation
from .schemas import Function, Integer, axiom

Independent = Annotated[Term, lambda x: x.op in ("independent", "independent_parts")]
Parts = Annotated[Term, lambda x: x.op == "independent_parts"]
Identical = Annotated[Term, lambda x: x.op == "iid"]
SameLaw = Annotated[Term, lambda x: x.op == "same_law"]
Drawn = Annotated[Term, lambda x: x.op in ("independent", "independent_parts", "iid")]

_OF_ONE_LAW = {"expectation", "integrable", "surely", *LAWS}
_OF_ONE_LAW |= {f"{prefix}{name}" for prefix in ("", "finite ") for name, count in INFORMATION.items() if count == 1}
OfOneLaw = Annotated[Term, lambda x: x.op in _OF_ONE_LAW]


def _has_part(value: Term, place: Term) -> Term:
    return and_(place >= 0, place < value.shape[0]) if value.shape else place >= 0


def _members(term: Term, outcome: Term, chosen: Term, side: bool) -> Known:
    """What those of the independent values show whose numbers are, or are not, in a set of integers."""
    values = [apply(function, outcome) for function in term.args]

    def is_chosen(place: Term) -> Term:
        return apply(chosen, place) if side else not_(apply(chosen, place))

    if term.op == "independent":
        shown = [given([value], outcome) for value in values]
        return lambda part: or_(*(and_(is_chosen(num(k)), known(part)) for k, known in enumerate(shown)))
    family = family_of(values[0], outcome)

    def known(part: Term) -> Term:
        found = position(part, outcome)
        return and_(is_chosen(found[1]), _has_part(values[0], found[1])) if found and found[0] is family else FALSE

    return known


def _apart(term: Term, chosen: Term, first: Term, *others: Term) -> tuple[Term, ...]:
    """That the first random value is a function of the chosen members, and each other one of the rest."""
    outcome = fresh("ω")
    require([part.op for part in signature(chosen)] == ["integers", "truths"], "it is no set of integers")
    sides = [(first, True), *((other, False) for other in others)]
    return term, *(determined(apply(x, outcome), outcome, _members(term, outcome, chosen, side)) for x, side in sides)


@axiom
def independent_functions(term: Independent, chosen: Function, first: Function, second: Function) -> Goal:
    return Goal(_apart(term, chosen, first, second), make("independent", first, second))


@axiom
def independent_conditioning(term: Independent, chosen: Function, conditional: Conditional) -> Goal:
    function, _, *known = conditional.args
    claim = Averaging(conditional).said(eq(conditional, make("expectation", function)))
    return Goal(_apart(term, chosen, function, *known), claim)


@axiom
def mean_of_product(first: Function, second: Function) -> Goal:
    outcome = fresh("ω")
    values = [apply(function, outcome) for function in (first, second)]
    whole = product_of(values[0], values[1])
    claim = eq(expectation(whole, outcome), product_of(*(make("expectation", x) for x in (first, second))))
    needs = make("independent", first, second), *(integrable(value, outcome=outcome) for value in values)
    return Goal(needs, and_(integrable(whole, outcome=outcome), claim))


def product_of(first: Term, second: Term, /) -> Term:
    """That of two vectors is their outer product."""
    is_of_matrices = first.shape and second.shape and len(first.shape + second.shape) > 2
    return make("matmul", first, second) if is_of_matrices else outer(first, second)


@axiom
def mean_of_factors(term: Parts, mean: Expectation) -> Goal:
    """Of a product, or the exponential of a sum, whose term at each index is a function of the part at that index."""
    outcome, k = fresh("ω"), fresh("k", "int")
    body = apply(mean.args[0], outcome)
    is_power = body.op == "exp" and body.args[0].op == "sum"
    require(is_power or body.op == "prod", "it is not of a product")
    each = open_fold(body.args[0] if is_power else body)
    require(outcome not in each.start.free | each.stop.free, "the range is random")
    factor = build("exp", each.body) if is_power else each.body
    is_own = determined(factor, outcome, _members(term, outcome, close_function(k, eq(k, each.index)), True))
    own = expectation(factor, outcome)
    value = build("exp", fold("sum", *each[1:4], build("log", own))) if is_power else fold("prod", *each[1:4], own)
    needs = (fold("all", *each[1:4], need) for need in (is_own, integrable(factor, outcome=outcome)))
    return Goal((term, *needs), and_(integrable(body, outcome=outcome), eq(mean, value)))


@axiom
def independent_draws(term: Drawn) -> Goal:
    """Values that are functions of different sources. The terms of a sequence must each have their own index as one."""
    outcome = fresh("ω")
    values = [apply(function, outcome) for function in term.args]
    if term.op == "independent" or (term.op == "independent_parts" and values[0].op == "vector"):
        sources = [_sources(value, outcome) for value in (values if term.op == "independent" else values[0].args)]
        numbers = [source for own in sources for source in own]
        require(len(set(numbers)) == len(numbers) and all(x.op == "num" for x in numbers), "a source may be shared")
        return Goal((), term)
    if values[0].op == "vector":
        alike = {_without_sources(value, outcome) for value in values[0].args}
        require(len(alike) == 1 and all(len(_sources(x, outcome)) < 2 for x in values[0].args), "the parts differ")
        return Goal((make("independent_parts", *term.args),), term)
    require(values[0].op == "function", "its parts are not written out")
    place, value = open_function(values[0])
    require(_sources(value, outcome) <= {place}, "a source may be shared")
    require(term.op != "iid" or place not in _without_sources(value, outcome).free, "the parts differ")
    return Goal((), term)


def _draws(value: Term, outcome: Term) -> list[Term]:
    return [part for part in subterms(value, into_binders=True) if is_draw(part) and part.args[0] is outcome]


def _sources(value: Term, outcome: Term) -> set[Term]:
    """It must depend on the outcome only through draws from fixed sources."""
    draws = _draws(value, outcome)
    is_fixed = all(outcome not in arg.free and arg.free <= value.free for x in draws for arg in x.args[1:])
    is_drawn = is_fixed and determined(value, outcome, lambda part: TRUE if part in draws else FALSE) is TRUE
    require(is_drawn, "it is not made of draws")
    return {x.args[1] for x in draws}


def _without_sources(value: Term, outcome: Term) -> Term:
    return swap(value, {x: verbatim(x, (outcome, num(0), *x.args[2:])) for x in _draws(value, outcome)})


@axiom
def identical_parts(term: Identical, function: Function, place: Integer, other: Integer) -> Goal:
    """They are independent, and a function of one part has the law of the same function of another."""
    outcome = fresh("ω")
    whole, value = apply(term.args[0], outcome), apply(function, outcome)
    family = family_of(whole, outcome)

    def moved(part: Term) -> Term:
        if outcome not in part.free:
            return part
        found = position(part, outcome)
        if found is None or found[0] is not family or found[1] is not place:
            require(part is not outcome, "it depends on something else")
            return map_children(part, moved)
        if part.op == "apply" or whole.shape:
            return verbatim(part, (part.args[0], other, *part.args[2:]))
        return verbatim(part, (moved(part.args[0]), *part.args[1:]))

    is_same = make("same_law", function, close_function(outcome, moved(value)))
    needs = term, _has_part(whole, place), _has_part(whole, other)
    return Goal(needs, and_(make("independent_parts", *term.args), is_same))


@axiom
def functions_of_one_law(term: SameLaw, function: Function) -> Goal:
    outcome = fresh("ω")
    values = [apply(part, outcome) for part in term.args]
    require(all(can_stand_for(value, signature(function)[0]) for value in values), "the function has another type")
    return Goal((term,), make("same_law", *(close_function(outcome, apply(function, value)) for value in values)))


@axiom
def decided_by_law(term: OfOneLaw, other: Function) -> Goal:
    return Goal((make("same_law", term.args[0], other),), eq(term, verbatim(term, (other, *term.args[1:]))))


@axiom
def equal_values(first: Function, second: Function) -> Goal:
    outcome = fresh("ω")
    are_equal = build("surely", close_function(outcome, eq(apply(first, outcome), apply(second, outcome))))
    return Goal((are_equal,), make("same_law", first, second))
