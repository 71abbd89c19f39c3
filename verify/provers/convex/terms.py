"""Compare sums over many points or functions term by term, after adding multiples of what is assumed of such sums.

What stands outside the sums is shared out among the terms, evenly or by weights that add up to 1.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ....spec.language.core.algebra import add, eq, substitute, swap
from ....spec.language.core.binders import fresh
from ....spec.language.core.entries import by_entries
from ....spec.language.core.functions import inner, signature
from ....spec.language.core.sorts import are_alike
from ....spec.language.core.terms import ONE, ZERO, Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, opened, opened_with, sums_in_order
from ...toolkit.gram import fit
from ...toolkit.gram.laws.combinations import Summand, added_up, joined
from ...toolkit.gram.laws.margins import function_of
from ...toolkit.opening import introduced, restated
from ...toolkit.polynomials import atoms
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed, equal_holes, hence
from ...toolkit.solve_for import linear_in
from ...toolkit.steps import axiom, follows, told
from ...toolkit.unknowns import unknown
from . import has_sum, points
from .averages import Entry, side_condition

_MAX_FACTS = 8


class _Split(NamedTuple):
    """A number as the sum of `body` over a loop, and a rest."""

    body: Term
    rest: Term


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, forms = introduced(goal), context.forms
    claim = plain.conclusion
    totals = [part for part in atoms(*claim.args) if part.op == "sum" and part.has_functions]
    if claim.op != "le" or not totals:
        return None
    loop, _ = opened(totals[0])
    facts = list(_about_sums(plain, loop, forms))[:_MAX_FACTS]
    for usable in ([], facts) if facts else ([],):
        for weight in _weights(plain, loop, _split(claim, loop, forms), forms):
            if proof := _termwise(plain, loop, weight, usable, context):
                return restated(goal, proof)
    context.stuck("it does not hold term by term")
    return None


def _termwise(goal: Goal, loop: Loop, weight: Term, facts: list[Proof], context: Context) -> Proof | None:
    multipliers = [unknown(f"share {number}") for number in range(len(facts))]
    body, rest = _split(goal.conclusion, loop, context.forms)
    for multiplier, fact in zip(multipliers, facts, strict=True):
        part = _split(fact.goal.conclusion, loop, context.forms)
        body, rest = body - multiplier * part.body, rest - multiplier * part.rest
    each = goal.assuming(loop.contains(loop.variable)).showing(body + weight * rest >= 0)
    signed = [x for x, fact in zip(multipliers, facts, strict=True) if fact.goal.conclusion.op != "eq"]
    values = fit([each, *(Goal((), x >= 0) for x in signed)], multipliers, context) if facts else {}
    if values is None or any(loop.variable in value.free for value in values.values()):
        return None
    each, rest = each.where(values), substitute(rest, values)
    proof = points.prove(each, context)
    if proof is None:
        return None
    summands: list[Summand] = [[sums_in_order(loop, ZERO, substitute(body, values) + weight * rest, proof)]]
    if context.forms.number(rest):
        if (whole := side_condition(goal, eq(loop.sum(weight), 1), context)) is None:
            return None
        summands.append([rest, whole])
    for multiplier, fact in zip(multipliers, facts, strict=True):
        value = values[multiplier]
        factor = side_condition(goal, value >= 0, context) if multiplier in signed and value.op != "num" else value
        if factor is None:
            return None
        summands.append([factor, fact])
    sentence = f"Add up `{each.conclusion}` over the range."
    return told(follows(goal, added_up(goal.conclusion, *summands)), "each term", sentence)


def _split(comparison: Term, loop: Loop, forms: NormalForms) -> _Split:
    """Its margin."""
    body, rest, hole = ZERO, comparison.args[1] - comparison.args[0], fresh("a")
    for total in atoms(rest):
        is_alike = total.op == "sum" and list(map(forms.of, total.args[1:3])) == list(map(forms.of, loop[1:]))
        if is_alike and (parts := linear_in(swap(rest, {total: hole}), hole)):
            body, rest = body + parts[0] * opened_with(total, loop.variable).body, parts[1]
    return _Split(body, rest)


def _weights(goal: Goal, loop: Loop, claim: _Split, forms: NormalForms) -> list[Term]:
    """Those that an assumption or a divisor of the claim makes a distribution, or else equal ones."""
    totals = [fact.args[0] for fact in goal.assumptions if fact.op == "eq" and fact.args[1] is ONE]
    divisors = [part.args[1] for part in subterms(claim.body) if part.op == "div"]
    found = []
    for total in (total for total in (*totals, *divisors) if total.op == "sum"):
        body = _split(total >= 0, loop, forms).body
        if body is not ZERO and body.free <= claim.body.free:
            found.append(body if total in totals else body / total)
    return list(dict.fromkeys(found)) or [1 / (loop.stop - loop.start)]


def _about_sums(goal: Goal, loop: Loop, forms: NormalForms) -> Iterator[Proof]:
    """The assumed comparisons of sums over the loop. An equation between arrays gives its inner products."""
    for fact in (fact for fact in goal.assumptions if fact.op in ("le", "eq") and fact.args[0].kind != "bool"):
        left, right = fact.args
        if left.shape and fact.op == "eq" and (has_sum(left) or has_sum(right)):
            letters = (letter for letter in _letters(goal) if are_alike(letter, left))
            yield from filter(None, (_moment(fact, letter, loop, forms) for letter in letters))
        elif not left.shape and _split(fact, loop, forms).body.has_functions:
            yield assumed(fact)


def _letters(goal: Goal) -> list[Term]:
    """The arrays of the conclusion that are the same for all terms, and the gradients at its points."""
    found = [x for x in goal.variables if x.shape and x in goal.conclusion.free]
    for value in (part for part in atoms(*goal.conclusion.args) if part.op == "apply" and part.args[-1].shape):
        if signature(f := function_of(value))[0].op == "reals":
            found.append(make("grad", f, value.args[-1]))
    return found


def _moment(equation: Term, letter: Term, loop: Loop, forms: NormalForms) -> Proof | None:
    """The inner product of both sides with the letter, with their sums outside it."""
    difference = equation.args[0] - equation.args[1]
    entry, hole = Entry.like(difference), fresh("v", "real", difference.shape)
    parts = entry.summand(entry.of(difference, forms), loop, forms)
    body, rest = (add(*(x * inner(letter, array) for x, array in entry.parts(part, forms))) for part in parts)
    moment, law = loop.sum(body) + rest, equal_holes(inner(letter, hole), {hole: (equation.args[0], equation.args[1])})
    sides = moment, inner(letter, difference)
    if body is ZERO or forms.of(by_entries(sides[0])) is not forms.of(by_entries(sides[1])):
        return None
    return hence(eq(moment, 0), joined(law, assumed(equation)), *(axiom("entries", side) for side in sides))
