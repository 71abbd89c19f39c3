"""Which rule to try on a claim, and in what order."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, combinations, islice

from flint import arb

from .....spec.language.core.algebra import add, eq, split_coefficient
from .....spec.language.core.terms import FALSE, ONE, PI, TRUE, ZERO, Term, num, subterms, variables
from ....kernel.proof import Proof
from ....toolkit.elementary import exp
from ....toolkit.polynomials import atoms
from ....toolkit.unknowns import unused
from ..balls import Balls
from ..forms.equivalents import log_sums, sides
from ..forms.normal import Normaliser
from ..forms.quotients import Quotient, as_quotient, plain
from ..parts import PIECEWISE, applications, is_transcendental, margin, positive, root_degree
from ..preparation import without_equation, without_variable
from ..refinement import by_bounds, by_identity
from ..region import Region
from ..rules import algebraic, cases
from ..rules.covering import by_boxes, constant_edge
from ..rules.line import by_cutting_ends, by_singular_end, by_taylor
from ..rules.sections import section_of
from ..rules.steps import Step, Subgoal
from .anchors import derivative_steps, forms, landmarks

Move = Step | Proof | None

_OWN_METHODS = ("elementary identity", "known bounds", "calculus", "subdivision", "limits and Taylor models")
_MAX_FORMS = 6


class Moves:
    def __init__(self) -> None:
        self._irreducible: set[Subgoal] = set()

    def of(self, region: Region, claim: Term) -> Iterator[Move]:
        if (step := without_equation(region, claim)) is not None:
            yield step
            return
        if not region.samples.size:
            yield from _without_samples(region, claim)
            return
        if (step := cases.by_pieces(region, claim)) is not None:
            yield step
            return
        if claim.op in ("lt", "le"):
            yield from self._of_inequality(region, claim)
        else:
            yield by_identity(region, claim)
            if claim.op == "eq" and any(atom.op in ("asin", "acos", "atan") for atom in atoms(*claim.args)):
                yield algebraic.same_angle(region, claim)
            yield from cases.by_connective(region, claim)
        yield from _from_assumptions(region, claim)

    def _of_inequality(self, region: Region, claim: Term) -> Iterator[Move]:
        for x in variables(claim) if applications(claim) else ():
            yield from (algebraic.by_monotonicity(region, claim, x, moved) for moved in (x + 1, x - 1, 2 * x))
        normaliser = Normaliser(region)
        quotient = normaliser.quotient(margin(claim))
        if quotient is None:
            yield by_boxes(region, claim)
            return
        if (region, claim) not in self._irreducible:
            step = algebraic.by_factors(normaliser, claim, quotient)
            if step is None or (region, claim) not in step.subgoals:
                signs = [
                    positive(add(s * x), t) for x, _ in quotient.factors[1] for s in (1, -1) for t in (True, False)
                ]
                self._irreducible |= {(region, sign) for sign in signs}
                yield step
                if len(claim.free) > 1 and applications(claim) != applications(quotient.term):
                    yield from _replacements(region, claim)  # of the functions as they were written
                return
        if not applications(claim):
            context = region.workspace.context
            yield context.prove(region.goal(claim), max(1, context.left / 4), without=_OWN_METHODS)
        spare = (without_variable(region, claim, x) for x in region.variables if x not in claim.free)
        yield next((step for step in spare if not step.looks_false), None)
        yield from _of_irreducible(region, claim, quotient)


def _of_irreducible(region: Region, claim: Term, quotient: Quotient) -> Iterator[Move]:
    moving = [x for x in region.variables if x in claim.free]
    is_line = len(region.variables) == len(moving) == 1
    yield algebraic.by_radicand(region, claim)
    for gathered in log_sums(quotient):
        if gathered.rest is ZERO:
            yield algebraic.without_logarithms(region, claim, gathered)
    yield from _without_roots(region, claim, quotient)
    powers = [atom for atom in quotient.atoms if atom.op == "exp" and applications(atom.args[0])]
    logarithms = _logarithms(region, claim, quotient)
    if powers and _is_binomial_in(quotient, powers):
        yield from logarithms
    yield from _eliminations(region, claim, quotient)
    if is_line:
        section = section_of(region, moving[0])
        yield by_taylor(section, claim) if region.workspace.allows_gaps else by_boxes(region, claim)
        yield by_singular_end(section, claim)
        yield _to_reciprocal(region, claim, moving[0])
    changes = _changes_of_variable(region, claim, moving)
    if len(moving) == 2:
        yield from changes
    attempts = derivative_steps(forms(region, claim, quotient, moving)[:_MAX_FORMS], claim, region)
    yield from islice(attempts, 1)
    if is_line:
        yield by_cutting_ends(section_of(region, moving[0]), claim)
    yield by_bounds(region, claim) if applications(*region.facts, claim) else None
    if any(atom.op == "exp" and split_coefficient(atom.args[0])[1].op != "var" for atom in quotient.atoms):
        yield from logarithms
    yield from chain(changes, attempts, logarithms)
    if not is_line:
        yield by_boxes(region, claim)
        yield from _replacements(region, claim)
    for x in moving:
        for point in landmarks(section_of(region, x), quotient):
            if len(region.samples.signs(x - point)) == 2:
                yield cases.by_cases(region, claim, [x >= point, x < point])
    for fact in region.facts:
        if fact.op == "le" and not applications(fact) and region.holds(margin(fact) > 0, deep=False) is None:
            yield cases.by_cases(region, claim, [eq(*fact.args), fact.args[0] < fact.args[1]])
            break


def _to_reciprocal(region: Region, claim: Term, x: Term) -> Step | None:
    """For a tail, if that leaves only functions that are regular at its end."""
    low, high = (constant_edge(section_of(region, x), side) for side in (1, -1))
    for edge, other, side in ((low, high, 1), (high, low, -1)):
        if edge is not None and other is None and applications(claim) and region.holds(side * x > 0, deep=False):
            step = algebraic.by_reciprocal(region, claim, x, edge, side)
            changed, subgoal = step.subgoals[-1]
            quotient = Normaliser(changed, deep=False).quotient(margin(subgoal))
            at_zero = Balls(dict.fromkeys(changed.variables, [arb(0)]), 1)
            parts = applications(quotient.term) if quotient else []
            if parts and all(at_zero[y][0].is_finite() for part in parts for y in (part, *part.args)):
                return step
    return None


def _replacements(region: Region, claim: Term) -> Iterator[Move]:
    for part in reversed(applications(claim)):
        x, power = part.args[0], part.args[-1]
        usual: dict[str, list[Term]] = {
            "exp": [ONE, 1 + x, 1 / (1 - x), 1 + x + x**2 / 2],
            "log": [x - 1, 1 - 1 / x],
            "sin": [ONE, -ONE, x, -x],
            "cos": [ONE, -ONE, 1 - x**2 / 2],
            "atan": [PI / 2, x],
            "pow": [exp(power * (x - 1)), 1 + power * (x - 1)],
        }
        for bound in usual.get(part.op, ()) if part.free else ():
            yield algebraic.by_replacing(region, claim, part, bound)


def _is_binomial_in(quotient: Quotient, powers: list[Term]) -> bool:
    """Whether taking logarithms would leave none of the powers."""
    places = [quotient.ring.atoms.index(power) for power in powers]
    return len({tuple(monomial[place] for place in places) for monomial in quotient.top.monoms()}) == 2


def _without_roots(region: Region, claim: Term, quotient: Quotient) -> Iterator[Move]:
    """Free a function that stands under a root."""
    for atom in quotient.atoms:
        if (
            root_degree(atom)
            and applications(atom)
            and atom.free
            and set(parts := quotient.coefficients(atom)) == {0, 1}
        ):
            left, right = parts[1] * atom, -parts[0]
            left, right = (left, right) if 1 in region.samples.signs(left) else (-right, -left)
            yield algebraic.by_powers(region, claim, left, right, root_degree(atom))
            return


def _logarithms(region: Region, claim: Term, quotient: Quotient) -> Iterator[Move]:
    for left, right in islice(sides(quotient), 2):
        for larger, smaller in ((left, right), (-right, -left)):
            if region.samples.signs(larger) == {1} and 1 in region.samples.signs(smaller):
                yield algebraic.by_logarithms(region, claim, larger, smaller)


def _changes_of_variable(region: Region, claim: Term, moving: list[Term]) -> Iterator[Move]:
    """Those after which one variable only scales the claim, or is gone from it."""
    t = unused(region.variables, "t", "real")
    for x, y in combinations(moving, 2):
        for other, how in ((y, "product"), (y, "quotient"), (y, "sum"), (-y, "sum")):
            step = algebraic.changed_variable(region, claim, x, t, other, how)
            changed, subgoal = step.subgoals[-1]
            quotient = Normaliser(changed).quotient(margin(subgoal))
            if quotient is not None and not any({t, y} <= factor.free for factor, _ in quotient.factors[1]):
                needs_case = how != "sum" and region.holds(step.subgoals[0][1]) is None
                yield cases.by_sign(region, claim, y) if needs_case else step
                return


def _eliminations(region: Region, claim: Term, quotient: Quotient) -> Iterator[Move]:
    """Subtract the multiple of an assumption that cancels a function which it shares with the claim."""
    for fact in region.facts:
        if fact.op in ("lt", "le") and applications(fact):
            assumed = as_quotient(margin(fact))
            for atom in filter(is_transcendental, assumed.atoms):
                ours, theirs = quotient.coefficients(atom), assumed.coefficients(atom)
                if max(ours) == max(theirs) == 1:
                    multiple = plain(ours[1] / theirs[1] * assumed.ring.term(assumed.bottom))
                    yield algebraic.less_assumption(region, claim, fact, multiple)
                    break


def _from_assumptions(region: Region, claim: Term) -> Iterator[Move]:
    for fact in region.facts:
        if fact.op == "or" and fact.free & claim.free:
            yield cases.by_assumed_cases(region, claim, fact)
        elif pieces := [part for part in subterms(fact) if part.op in PIECEWISE and part.free & claim.free]:
            yield cases.by_each_piece(region, claim, pieces[0])
        if fact.op in ("lt", "le") and applications(fact) and fact.free:
            for multiple in (1, Fraction(1, 2), 2) if claim.op in ("lt", "le") else ():
                yield algebraic.less_assumption(region, claim, fact, num(multiple))
            yield cases.by_contraposition(region, claim, fact)


def _without_samples(region: Region, claim: Term) -> Iterator[Move]:
    """The region is empty, or thin."""
    yield by_bounds(region, claim)
    for fact in region.facts:
        if fact.op == "eq" and fact.args[0].kind != "bool":
            a, b = fact.args
            yield from (cases.by_weakening(region, claim, fact, weaker) for weaker in (TRUE, a <= b, b <= a))
        elif fact.op in ("lt", "le") and applications(fact) and region.without(fact).samples.size:
            yield cases.by_contraposition(region, FALSE, fact)
    yield by_boxes(region, claim)
