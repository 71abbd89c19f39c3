"""The variational inequality of a minimiser: no small step toward another point of a convex set does better."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from ....spec.language.core.algebra import add, and_, substitute
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply, inner, squared_norm, times
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import ZERO, Term, make, subterms
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import atoms_in, by_powers
from ...kernel.proof import Proof
from ..instances import specialised
from ..sequents import assumed, hence
from ..steps import instance
from .combinations import Summand, joined, meaning
from .inequalities import chord, is_step, modulus_of, side_of
from .margins import Margins, expanded
from .small_steps import Remainder, as_step_vanishes, expansion, has_gradient


class Known(Protocol):
    margins: Margins

    def holds(self, claim: Term) -> Proof | None: ...

    def curvatures(self, f: Term) -> list[Proof]: ...

    def derived(self, claim: Term) -> Proof | None:
        """A property of a closed form, which other methods may prove."""


class _Part(NamedTuple):
    """How one value in the objective changes with a step: by at most `step*slope + step**2*bend`, and a remainder."""

    slope: Term
    bend: Term
    summands: list[Summand]
    remainders: list[Remainder]
    needs: list[Proof]


def variational_inequality(rule: Proof, u: Term, known: Known) -> Proof | None:
    """From an inequality for every u in a convex set, with equality at some p, its first-order part at p.

    Both proofs assume that u is in the set. The result is None where it would say nothing new.
    """
    margins, forms = known.margins, known.margins.forms
    margin = margins.of(rule.goal.conclusion)
    parts, whole = expanded(margin, u, forms), forms.term(margin)
    points = (part for part in subterms(rule.goal.conclusion) if u not in part.free and can_stand_for(part, u))
    p = parts and next((p for p in points if p.free and not forms.number(substitute(whole, {u: p}))), None)
    if parts is None or p is None:
        return None
    s = fresh("s")
    between = p + times(s, u - p)
    inside = _stays_inside(and_(*(fact for fact in rule.goal.assumptions if u in fact.free)), u, p, s, known)
    values = [_part(atom, weight, u, p, s, known) for atom, weight in parts.values.items()]
    if inside is None or None in values:
        return None
    found = [part for part in values if part]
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


def _stays_inside(condition: Term, u: Term, p: Term, s: Term, known: Known) -> Proof | None:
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


def _part(atom: Term, weight: Term, u: Term, p: Term, s: Term, known: Known) -> _Part | None:
    for f, argument, is_closed_form in _readings(atom, u, known.margins.forms):
        x = substitute(argument, {u: p})
        if not is_closed_form and (differentiable := known.holds(has_gradient(f, x))):
            slope = weight * inner(make("grad", f, x), argument - x)
            return _Part(slope, ZERO, [], [Remainder(weight, f, x, argument - x)], [differentiable])
        for side in (1, -1):
            if (sign := known.holds(side * weight >= 0)) is None:
                continue
            name = "convex" if side > 0 else "concave"
            curvatures = [known.derived(make(name, f))] if is_closed_form else known.curvatures(f)
            for proof in (proof for proof in curvatures if proof and side_of(proof.goal.conclusion) == side):
                curved = proof.goal.conclusion
                bend = side * weight * modulus_of(curved) * squared_norm(argument - x) / 2
                below = joined(chord(curved, x, argument, s), proof, is_step(s))
                slope = weight * (apply(f, argument) - apply(f, x)) - bend
                return _Part(slope, bend, [(side * weight if weight.op == "num" else sign, below)], [], [])
    return None


def _readings(atom: Term, u: Term, forms: NormalForms) -> Iterator[tuple[Term, Term, bool]]:
    """Ways to take the atom for a function of something affine in u, with whether that function is a closed form."""
    if atom.op == "apply" and all(u not in arg.free for arg in atom.args[:-1]):
        *outer, argument = atom.args
        if _is_affine(argument, u, forms):
            point = fresh("u", "real", argument.shape)
            yield close_function(point, apply(*outer, point)) if outer[1:] else outer[0], argument, False
            return
    yield close_function(u, atom), u, True


def _is_affine(term: Term, u: Term, forms: NormalForms) -> bool:
    v, s = fresh("v", "real", u.shape), fresh("s")
    there, between = (substitute(term, {u: point}) for point in (v, u + times(s, v - u)))
    return forms.of(between) is forms.of(term + times(s, there - term))
