"""What expectations, conditional expectations and integrals share: each is linear and keeps order."""

from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, fold, implies, substitute
from ....spec.language.core.binders import close_function, fresh, open_fold, verbatim
from ....spec.language.core.chance import integrable
from ....spec.language.core.functions import apply, filled, forall
from ....spec.language.core.intervals import between, converges, precedes
from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ....spec.language.core.terms import Term
from ..dependence import determined, given, is_affine
from ..errors import require
from ..goals import Goal
from .schemas import Anything, Function, Pairs, Terms, axiom, require_fit


def _is_mean(term: Term) -> bool:
    """What is said of a conditional expectation holds at almost every outcome, so its own must be a mere variable."""
    if term.op != "conditional":
        return term.op in ("expectation", "integral")
    outcome = term.args[1]
    is_free = all(outcome not in arg.free for arg in (term.args[0], *term.args[2:]))
    return outcome.op == "var" and outcome.kind == "real" and is_free


Mean = Annotated[Term, _is_mean]
Expectation = Annotated[Term, lambda x: x.op == "expectation"]
Conditional = Annotated[Term, lambda x: x.op == "conditional" and _is_mean(x)]
Mostly = Annotated[Term, lambda x: x.op in ("surely", "eventually")]


class Averaging:
    """The operation of a mean, for any body in the variable `x`."""

    def __init__(self, term: Term, *others: Term) -> None:
        """It checks that the other terms are not about the outcome at which a conditional expectation is taken."""
        self._term, self.x = term, fresh("x")
        self.body = apply(term.args[0], self.x)
        require(term.op != "conditional" or all(term.args[1] not in x.free for x in others), "a part is random")

    def of(self, body: Term) -> Term:
        return verbatim(self._term, (close_function(self.x, body), *self._term.args[1:]))

    def exists(self, body: Term) -> Term:
        return converges(self.of(body)) if self._term.op == "integral" else integrable(body, outcome=self.x)

    def throughout(self, formula: Term) -> Term:
        """That it holds wherever the body counts."""
        if self._term.op != "integral":
            return build("surely", close_function(self.x, formula))
        return forall(self.x, implies(between(self.x, *self._term.args[1:]), formula))

    def said(self, formula: Term) -> Term:
        """A formula about such means, as far as it can hold."""
        is_random = self._term.op == "conditional"
        return build("surely", close_function(self._term.args[1], formula)) if is_random else formula


def _require_affine(pattern: Term, parts: Pairs, x: Term) -> dict[Term, Term]:
    """Each hole with its value at x."""
    values = {hole: apply(function, x) for hole, function in parts}
    require_fit(values)
    require(len(values) == len(parts) and all(hole.kind == "real" for hole in values), "a hole is not a new real")
    require(is_affine(pattern, values), "the pattern is not affine")
    return values


@axiom
def linearity(term: Mean, pattern: Anything, parts: Pairs) -> Goal:
    """For a mean of this kind. Each part is a hole and the function that fills it. An integral has no constant term."""
    mean = Averaging(term, pattern, *(function for _, function in parts))
    values = _require_affine(pattern, parts, mean.x)
    whole, needs = substitute(pattern, values), [mean.exists(value) for value in values.values()]
    if term.op == "integral":
        needs.append(eq(substitute(pattern, {hole: filled(hole.shape) for hole in values}), 0))
    by_parts = substitute(pattern, {hole: mean.of(value) for hole, value in values.items()})
    return Goal(tuple(needs), and_(mean.exists(whole), mean.said(eq(mean.of(whole), by_parts))))


@axiom
def termwise(term: Mean) -> Goal:
    """The mean of a sum over a fixed range."""
    mean = Averaging(term)
    require(mean.body.op == "sum", "it is not of a sum")
    each = open_fold(mean.body)
    require(mean.x not in each.start.free | each.stop.free, "the range is not fixed")
    claim = mean.said(eq(term, fold("sum", *each[1:4], mean.of(each.body))))
    return Goal((fold("all", *each[1:4], mean.exists(each.body)),), and_(mean.exists(mean.body), claim))


@axiom
def equal_means(term: Mean, other: Function) -> Goal:
    mean = Averaging(term, other)
    value = apply(other, mean.x)
    claims = eq(mean.exists(mean.body), mean.exists(value)), mean.said(eq(term, mean.of(value)))
    return Goal((mean.throughout(eq(mean.body, value)),), and_(*claims))


@axiom
def nonnegative_mean(term: Mean) -> Goal:
    """One that does not exist is 0."""
    mean = Averaging(term)
    is_forward = [precedes(*term.args[1:], strictly=False)] if term.op == "integral" else []
    return Goal((*is_forward, mean.throughout(mean.body >= 0)), mean.said(term >= 0))


@axiom
def vanishing_mean(term: Expectation) -> Goal:
    mean = Averaging(term)
    return Goal((mean.exists(mean.body), mean.throughout(mean.body >= 0), term <= 0), mean.throughout(eq(mean.body, 0)))


@axiom
def known_factors(term: Conditional, pattern: Anything, parts: Pairs) -> Goal:
    """Linearity with coefficients that are functions of what is given. The pattern has the term's own outcome."""
    mean, outcome = Averaging(term, *(function for _, function in parts)), term.args[1]
    values = _require_affine(pattern, parts, mean.x)
    require(outcome not in values, "the outcome is a hole")
    is_known = determined(pattern, outcome, given([apply(x, outcome) for x in term.args[2:]], outcome))
    require(is_known.free.isdisjoint(values), "what is known depends on a hole")
    require(all(x.free.isdisjoint(values) for x in term.args[2:]), "what is given depends on a hole")
    whole = substitute(pattern, {**values, outcome: mean.x})
    by_parts = substitute(pattern, {hole: mean.of(value) for hole, value in values.items()})
    return Goal((is_known, *map(mean.exists, (whole, *values.values()))), mean.said(eq(mean.of(whole), by_parts)))


@axiom
def tower(term: Conditional, coarser: Mean) -> Goal:
    """Averaging it again, outright or given less, gives what averaging once would."""
    require(coarser.op != "integral", "it is no expectation")
    outer, outcome = Averaging(coarser, term.args[0], *term.args[2:]), term.args[1]
    x, inner = outer.x, substitute(term, {outcome: outer.x})
    known = given([apply(function, x) for function in term.args[2:]], x)
    needs = [determined(apply(function, x), x, known) for function in coarser.args[2:]]
    body = apply(term.args[0], x)
    return Goal(
        (outer.exists(body), *needs), and_(outer.exists(inner), outer.said(eq(outer.of(inner), outer.of(body))))
    )


@axiom
def consequence(term: Mostly, facts: Terms) -> Goal:
    """What follows at each point from finitely many facts that hold almost surely, or from some point on, does too."""
    x = fresh("x", _kind_of_points(term))
    require(all(fact.op == term.op and _kind_of_points(fact) == x.kind for fact in facts), "a fact is of another kind")
    each = implies(and_(*(apply(fact.args[0], x) for fact in facts)), apply(term.args[0], x))
    return Goal((*facts, forall(x, each)), term)


def _kind_of_points(term: Term) -> str:
    require(term.args[0].op == "function", "its function is not written out")
    return term.args[0].args[0].kind


@axiom
def almost_equal(formula: Anything, variable: Function, other: Function) -> Goal:
    """What is said of a random variable only through chance holds of any that equals it almost surely."""
    require_fit({variable: other})
    require(_is_read_by_chance(formula, variable, frozenset()), "the value at one outcome counts")
    outcome = fresh("ω")
    are_equal = build("surely", close_function(outcome, eq(apply(variable, outcome), apply(other, outcome))))
    return Goal((are_equal,), eq(formula, substitute(formula, {variable: other})))


def _is_read_by_chance(term: Term, variable: Term, outcomes: frozenset[Term]) -> bool:
    if variable not in term.free or term is variable:
        return term is not variable
    if term.op == "apply" and term.args[0] is variable:
        return len(term.args) == 2 and term.args[1] in outcomes
    if term.op not in OVER_OUTCOMES:
        return all(_is_read_by_chance(arg, variable, outcomes) for arg in term.args)
    return all(
        _is_read_by_chance(arg.args[1], variable, outcomes | {arg.args[0]})
        if arg.op == "function"
        else arg is variable or _is_read_by_chance(arg, variable, outcomes)
        for arg in term.args
    )
