"""Bounds on a function along a segment, whether from a property such as `convex` or written out in an assumption."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from .....spec.language.core.algebra import substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import apply, inner, parameter, squared_norm, times
from .....spec.language.core.terms import ZERO, Term, make, num
from ....kernel.goals import Goal
from ....kernel.polynomials import atoms_in, by_powers
from ....kernel.proof import Proof
from ...solve_for import isolate
from ...steps import follows, instance
from .combinations import joined
from .inequalities import chord, is_step, modulus_of, side_of
from .margins import Margins, function_of
from .small_steps import Remainder, as_step_vanishes, expansion


class Chord(NamedTuple):
    """`proof` shows that `side*(f(x + s*(y - x)) - f(x))` is at most `s*slope + s**2*bend`, for `0 < s <= 1`."""

    f: Term
    side: int
    variables: tuple[Term, Term, Term]  # x, y and s
    slope: Term
    bend: Term
    proof: Proof

    def at(self, *values: Term) -> tuple[Term, Term, Proof]:
        """The slope, bend and proof for these values of the variables."""
        put = dict(zip(self.variables, values, strict=True))
        return substitute(self.slope, put), substitute(self.bend, put), instance(self.proof, put)


def chord_of(curved: Proof) -> Chord:
    """From one of the `CURVED` properties."""
    claim = curved.goal.conclusion
    f, side = claim.args[0], side_of(claim)
    x, y, s = parameter(f, "x"), parameter(f, "y"), fresh("s")
    bend = modulus_of(claim) * squared_norm(y - x) / 2
    proof = joined(chord(claim, x, y, s), curved, is_step(s))
    return Chord(f, side, (x, y, s), side * (apply(f, y) - apply(f, x)) - bend, bend, proof)


def chord_in(rule: Proof, variables: Sequence[Term], margins: Margins) -> Chord | None:
    """From an inequality about any two points and any weight, if it is of this kind."""
    claim = rule.goal.conclusion
    if len(variables) != 3 or claim.op != "le":
        return None
    for weight in (variable for variable in variables if not variable.shape):
        first, second = (variable for variable in variables if variable is not weight)
        x, y, s = fresh("x", "real", first.shape), fresh("y", "real", first.shape), fresh("s")
        for ends, step in product(((y, x), (x, y)), (s, 1 - s)) if first.shape == second.shape else ():
            values = dict(zip((first, second, weight), (*ends, step), strict=True))
            if found := _read(instance(rule, values), x, y, s, margins):
                return found
    return None


def _read(proof: Proof, x: Term, y: Term, s: Term, margins: Margins) -> Chord | None:
    forms = margins.forms
    margin, between = margins.of(proof.goal.conclusion), forms.of(x + times(s, y - x))
    moving = [atom for atom in atoms_in(margin) if s in forms.atoms[atom].free and forms.atoms[atom] is not s]
    if len(moving) != 1 or (value := forms.atoms[moving[0]]).op != "apply" or value.args[-1] is not between:
        return None
    f, (rest, weight, *higher) = function_of(value), by_powers(margin, moving[0])
    if higher or (side := -forms.term(weight)) not in (num(1), num(-1)):
        return None
    start, slope, bend, *others = [*map(forms.term, by_powers(rest, *atoms_in(forms.number(s)))), ZERO, ZERO]
    if start is not forms.of(side * apply(f, x)) or any(other is not ZERO for other in others):
        return None
    needs = [follows(Goal((s > 0, s <= 1), fact)) for fact in proof.goal.assumptions if s in fact.free]
    if not all(_holds_for_steps(need.goal.conclusion, s) for need in needs):
        return None
    return Chord(f, int(side.data), (x, y, s), slope, bend, joined(proof, *needs))


def _holds_for_steps(condition: Term, s: Term) -> bool:
    """Whether it is a linear bound on s that holds from 0, exclusive, up to 1."""
    if (
        condition.op not in ("le", "lt")
        or condition.free != {s}
        or not isolate(condition.args[1] - condition.args[0], s)
    ):
        return False
    low, high = (substitute(condition.args[1] - condition.args[0], {s: end}).data for end in (0, 1))
    return bool(low >= 0 and (high > 0 or (high == 0 and condition.op == "le")))


def first_order(bound: Chord, margins: Margins) -> Proof:
    """The first-order condition at the chord's x and y: the slopes of ever shorter chords tend to the gradient."""
    (x, y, s), f, side = bound.variables, bound.f, bound.side
    remainders = [Remainder(num(-side), f, x, y - x)]
    slope = bound.slope - side * inner(make("grad", f, x), y - x)
    short = margins.added_up(expansion(s, slope, bound.bend, remainders), [bound.proof])
    return as_step_vanishes(s, slope, bound.bend, remainders, short)
