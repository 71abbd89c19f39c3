"""The variational inequality of a minimiser: no small step toward another point of a convex set does better."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from .....spec.language.core.algebra import add, and_, conjuncts, substitute
from .....spec.language.core.binders import close_function, fresh
from .....spec.language.core.functions import apply, inner, times
from .....spec.language.core.sorts import can_stand_for
from .....spec.language.core.terms import ZERO, Term, make, subterms
from ....kernel.normal_form import NormalForms
from ....kernel.polynomials import atoms_in, by_powers
from ....kernel.proof import Proof
from ...instances import specialised
from ...sequents import assumed, hence
from ...steps import instance
from .chords import Chord, chord_of
from .combinations import Summand, joined, meaning
from .inequalities import is_step
from .margins import Margins, expanded, function_of
from .small_steps import Remainder, as_step_vanishes, expansion, has_gradient


class Conditions(Protocol):
    def holds(self, claim: Term) -> Proof | None: ...

    def derived(self, claim: Term) -> Proof | None:
        """A property of a function or set that is given by a formula."""


Chords = Callable[[Term], list[Chord]]  # those that are known for a function


class _Part(NamedTuple):
    """How one value in the objective changes with a step: by at most `step*slope + step**2*bend`, and a remainder."""

    slope: Term
    bend: Term
    summands: list[Summand]
    remainders: list[Remainder]
    needs: list[Proof]


def variational_inequality(rule: Proof, u: Term, margins: Margins, known: Conditions, chords: Chords) -> Proof | None:
    """From an inequality for every u in a convex set, with equality at some p, its first-order part at p.

    Both proofs assume that u is in the set. The result is None where it would say nothing new.
    """
    forms = margins.forms
    margin = margins.of(rule.goal.conclusion)
    parts, whole = expanded(margin, u, forms), forms.term(margin)
    points = (part for part in subterms(rule.goal.conclusion) if u not in part.free and can_stand_for(part, u))
    p = parts and next((p for p in points if p.free and not forms.number(substitute(whole, {u: p}))), None)
    if parts is None or p is None:
        return None
    s = fresh("s")
    between = p + times(s, u - p)
    condition, found = and_(*(fact for fact in rule.goal.assumptions if u in fact.free)), []
    if (inside := _stays_inside(condition, u, p, s, known)) is None:
        return None
    for atom, weight in parts.values.items():
        if (part := _Step(u, p, s, condition, margins, known, chords).change_of(atom, weight)) is None:
            return None
        found.append(part)
    polynomial = forms.number(substitute(parts.quadratic, {u: between}))
    _, linear, square, *_ = [*map(forms.term, by_powers(polynomial, *atoms_in(forms.number(s)))), ZERO, ZERO]
    slope, bend = add(linear, *(part.slope for part in found)), add(square, *(part.bend for part in found))
    remainders = [remainder for part in found for remainder in part.remainders]
    if forms.number(slope) == margin or not forms.number(slope):
        return None
    there = instance(rule, {u: between})
    members = [hence(fact, inside) for fact in there.goal.assumptions if s in fact.free]
    summands = [summand for part in found for summand in part.summands]
    short = margins.added_up(expansion(s, slope, bend, remainders), [joined(there, *members)], *summands)
    limit = as_step_vanishes(s, slope, bend, remainders, short)
    return joined(limit, *(need for part in found for need in part.needs))


def _stays_inside(condition: Term, u: Term, p: Term, s: Term, known: Conditions) -> Proof | None:
    """That a step from p toward u meets the condition, if u does."""
    if u not in condition.free:
        return assumed(condition)
    is_member = condition.op == "apply" and condition.args[1:] == (u,)
    members = condition.args[0] if is_member else close_function(u, condition)
    starts = known.holds(apply(members, p))
    is_convex = starts and (known.holds if is_member else known.derived)(make("convex_set", members))
    if not starts or not is_convex:
        return None
    segment = specialised(meaning(is_convex), u, p, s)
    needs = is_step(s), assumed(s <= 1), assumed(condition), starts
    return hence(apply(members, p + times(s, u - p)), *needs, segment)


class _Step(NamedTuple):
    """The step of length s from p toward any u that meets the condition."""

    u: Term
    p: Term
    s: Term
    condition: Term
    margins: Margins
    known: Conditions
    chords: Chords

    def change_of(self, atom: Term, weight: Term) -> _Part | None:
        """By the gradient if there is one, and otherwise by a chord."""
        u, known = self.u, self.known
        is_value = atom.op == "apply" and all(u not in arg.free for arg in atom.args[:-1])
        is_value = is_value and _is_affine(atom.args[-1], u, self.margins.forms)
        f, y = (function_of(atom), atom.args[-1]) if is_value else (close_function(u, atom), u)
        x = substitute(y, {u: self.p})
        if is_value and (differentiable := known.holds(has_gradient(f, x))):
            slope = weight * inner(make("grad", f, x), y - x)
            return _Part(slope, ZERO, [], [Remainder(weight, f, x, y - x)], [differentiable])
        side = 1 if weight.op != "num" or weight.data > 0 else -1
        sign = known.holds(side * weight >= 0)
        for bound in () if sign is None else self.chords(f) if is_value else self._of_formula(f, side):
            slope, bend, proof = bound.at(x, y, self.s)
            given = {self.s > 0, self.s <= 1, *conjuncts(self.condition)}
            needs = [known.holds(fact) for fact in proof.goal.assumptions if fact not in given]
            if sign and bound.side == side and None not in needs:
                summand = side * weight if weight.op == "num" else sign, joined(proof, *filter(None, needs))
                return _Part(side * weight * slope, side * weight * bend, [summand], [], [])
        return None

    def _of_formula(self, f: Term, side: int) -> list[Chord]:
        curved = self.known.derived(make("convex" if side > 0 else "concave", f))
        return [chord_of(curved)] if curved else []


def _is_affine(term: Term, u: Term, forms: NormalForms) -> bool:
    v, s = fresh("v", "real", u.shape), fresh("s")
    there, between = (substitute(term, {u: point}) for point in (v, u + times(s, v - u)))
    return forms.of(between) is forms.of(term + times(s, there - term))
