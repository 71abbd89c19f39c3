"""Reading a bound: which margin, followed from step to step, would give it. These are guesses."""

from collections.abc import Iterator
from functools import cached_property

from ....spec.language.core.algebra import add, build, mul, swap
from ....spec.language.core.binders import map_children
from ....spec.language.core.terms import ONE, ZERO, Term, subterms
from ...kernel.axioms.folds import at as fold_at
from ...toolkit.folds import opened, put
from ...toolkit.polynomials import atoms
from ...toolkit.unknowns import unused
from .laws import is_power, next_power
from .lifting import Plan
from .margins import collected, denominator, factors, is_quantity, looks_negative, simplified, total
from .moments import Moment
from .motion import Motion, is_defined_at, moved, restarted
from .reading import is_over_time

_MAX_POTENTIALS = 4


class Bound:
    """A claim `small <= large` about the time `last`, with `index` in the place of that."""

    def __init__(self, moment: Moment, claim: Term, last: Term) -> None:
        self.moment, self.last = moment, last
        self.index = unused([*moment.given, claim], "tkj")
        self._fixed = [_tidied(side, last) for side in claim.args]
        self.small, self.large = (moved(side, last, self.index, moment.slots) for side in self._fixed)
        self.motion = Motion(moment, self.index, claim)

    def at(self, term: Term, place: Term) -> Term:
        return put(term, {self.index: place})

    def plans(self) -> Iterator[Plan]:
        margin = self.large - self.small
        if any(
            part.op == "sum" and part.args[0] in part.args[3].free and self._is_discounted(part)
            for part in atoms(margin)
        ):
            yield from self._unrolled()
        elif not self.is_polynomial:
            yield from self._contractions()
        else:
            yield from self._telescoping()
            yield from self._spread()
            yield from self._averaging()

    @property
    def is_polynomial(self) -> bool:
        return not any(self._is_decay(part) for part in atoms(self.large, self.small))

    def _is_decay(self, atom: Term) -> bool:
        return is_power(atom, self.index) or (atom.op == "prod" and self.index in atom.args[2].free)

    def _is_discounted(self, summed: Term) -> bool:
        loop, body = opened(summed)
        return self.index in loop.stop.free and any(is_power(part, loop.variable) for part in atoms(body))

    def firsts(self, margin: Term, weight: Term = ONE) -> list[Term]:
        """The times from which the margin may be followed. Unless it has no weight at the first, the second is best."""
        found = [x for x in self.moment.starts(self.last) if is_defined_at(margin, self.index, x, self.moment.slots)]
        if found and found[0].free and not found[0].free.isdisjoint(margin.free):
            return found[:1]
        found = [time for time in found if not time.free]
        return found[:1] if len(found) < 2 or self.at(weight, found[0]) in (ZERO, weight) else found[1::-1]

    # Geometric rates

    def _contractions(self) -> Iterator[Plan]:
        index, margin = self.index, self.large - self.small
        decays = [part for part in atoms(margin) if self._is_decay(part)]
        if len(decays) > 1:
            return
        (power,) = decays
        if power.op == "prod":
            ratio = fold_at(power, power.args[2])[1]
        elif (rule := next_power(power, index)) is None:
            return
        else:
            ratio = (
                simplified(rule.after / power)
                if rule.before is not power
                else simplified(self.at(power, index + 1) / rule.after)
            )
        decay, ratio = (1 / power, 1 / ratio) if power in atoms(denominator(margin, index)) else (power, ratio)
        reason = f"Each step shrinks it by the factor `{ratio}`."
        for first in self.firsts(margin)[:1]:
            yield Plan(index, margin, first, self.last, "contraction", reason, ratio=ratio)
            parts = collected(self.large / decay if decay is not power else self.large, lambda x: x is power)
            start = parts.get(ONE if decay is not power else power, ZERO)
            for potential in self.motion.presents(start, geometric=True):
                if potential is not ZERO and simplified(potential - self.small) is not ZERO:
                    reason = f"Each step shrinks `{potential}` by the factor `{ratio}`."
                    later = self.at(decay, first) * potential
                    yield Plan(index, self.large - later, first, self.last, "contraction", reason, ratio=ratio)

    def _averaging(self) -> Iterator[Plan]:
        """A step that moves a share of the way to another point, as in the Frank-Wolfe method, keeps the rest."""
        margin = self.large - self.small
        for share in self.motion.step_sizes[:1] if not self._has_sum else ():
            for first in self.firsts(margin, self.weight)[:1] if share.free == {self.index} else ():
                ratio = simplified(1 - share)
                reason = f"Each step keeps the share `{ratio}` of it."
                yield Plan(self.index, margin, first, self.last, "contraction", reason, ratio=ratio)

    def _unrolled(self) -> Iterator[Plan]:
        """For a sum of discounted terms, the bound itself is started later, or ended earlier."""
        for small, large in unrollings(self._fixed[0], self._fixed[1], self.last, self.index, self.moment):
            yield Plan(self.index, large - small, ZERO, self.last, "unrolling", "Unroll the recurrence step by step.")

    # Telescoping sums

    @cached_property
    def weight(self) -> Term:
        """The multiple of the bound in which what is said of the start is constant."""
        return denominator(self.large - self.small, self.index)

    @cached_property
    def scaled(self) -> Term:
        return simplified(self.weight * (self.large - self.small))

    @cached_property
    def start(self) -> Term:
        """The part of the scaled bound that does not change with time."""
        parts = collected(self.weight * self.large)
        plain = collected(parts.pop(ONE, ZERO), lambda x: self.index in x.free).get(ONE, ZERO)
        kept = {x: c for x, c in parts.items() if self.index not in x.free | c.free}
        return total(kept) + (ZERO if self.index in plain.free else plain)

    @cached_property
    def _lead(self) -> Term:
        """By how many the terms of its sum or minimum outnumber the steps."""
        folds = (x for x in atoms(self._fixed[0]) if is_over_time(x, self.moment.slots))
        return next((lead for x in folds if (lead := x.args[2] - x.args[1] - self.last) is ONE), ZERO)

    def _telescoping(self) -> Iterator[Plan]:
        read = [self.at(x, self.index + self._lead) for x in self.motion.presents(self.start)]
        distances = [self._sum_weight(self.scaled) * x for x in self.motion.scaled_distances()]
        options = [*read, *distances] if self._has_sum else read
        if read and not self._has_sum and (excess := self.at(self.weight, ZERO)) not in (ZERO, self.weight):
            options.insert(1, read[0] - excess * self.small)  # which makes the first case an equation
        for potential in dict.fromkeys([*options[:_MAX_POTENTIALS], ZERO]):
            yield from self.telescoping(potential)

    def telescoping(self, potential: Term) -> Iterator[Plan]:
        margin = self.scaled - potential
        reason = (
            "Compare the two sides step by step." if potential is ZERO else f"The potential `{potential}` telescopes."
        )
        for first in self.firsts(margin, self.weight):
            yield Plan(self.index, margin, first, self.last, "telescoping", reason, self.at(self.weight, self.last))

    @cached_property
    def _has_sum(self) -> bool:
        return self._sum_weight(self.scaled) is not ZERO

    def _sum_weight(self, margin: Term) -> Term:
        """The weight of each term of a sum or minimum on the smaller side."""
        for part, coefficient in collected(margin).items():
            if part.op in ("sum", "minimum") and is_over_time(part, self.moment.slots) and looks_negative(coefficient):
                return simplified(-coefficient / (ONE if part.op == "sum" else self.index + self._lead))
        return ZERO

    def _spread(self) -> Iterator[Plan]:
        """Where the step size is tuned to the horizon, each step may use an equal share of the bound."""
        index, last, slots = self.index, self.last, self.moment.slots
        if not any(last in fact.free and fact.op == "eq" for fact in self.motion.facts_and_steps):
            return
        fixed = self._fixed[1] - self._fixed[0]
        unit = self.at(self._sum_weight(self.large - self.small), last)
        if unit is ZERO:  # the last iterate: its weight grows with the steps
            unit = 1 / last
        parts = collected(fixed / unit)
        sums = {x: c for x, c in parts.items() if x.op == "sum" and is_over_time(x, slots)}
        rest = total({x: c for x, c in parts.items() if x not in sums})
        running = add(*(c * moved(x, last, index, slots) for x, c in sums.items()))
        rest = swap(rest, {x: moved(x, last, index, slots) for x in atoms(rest) if is_quantity(x)})
        start = self.at(self.start / self.weight, last) / unit
        for potential in [*self.motion.scaled_distances(), *self.motion.presents(start)][:_MAX_POTENTIALS]:
            initial = self.motion.bounded(self.at(potential, ZERO))
            margin = running + index * (rest - initial) / last + initial - potential
            reason = f"The potential `{potential}` telescopes, and each step takes an equal share of the bound."
            yield Plan(index, margin, ZERO, last, "telescoping", reason, 1 / unit)


def unrollings(left: Term, right: Term, last: Term, index: Term, moment: Moment) -> Iterator[tuple[Term, Term]]:
    """`left` is about the time `last`, and `right` is a term about the start and a sum. Both sides, part of the way."""
    slots = moment.slots
    summands = right.args if right.op == "add" else (right,)
    sums = [
        x
        for x in summands
        if any(part.op == "sum" and last in part.args[2].free for part in subterms(x, into_binders=True))
    ]
    heads = [x for x in summands if x not in sums]
    if not sums or not heads:
        return
    head, partial = build("add", *heads) if heads[1:] else heads[0], [_shortened(x, last, index) for x in sums]

    def head_after(steps: Term, since: Term) -> Term:
        return restarted(put(head, {last: steps}), since, slots)

    backward = left, build("add", head_after(index, last - index), *partial)
    forward = head_after(last - index, index), build("add", head, *partial)
    counts_down = any(
        last in x.args[-1].free
        for part in sums
        for x in subterms(part, into_binders=True)
        if x.op in ("pow", "matrix_power")
    )
    yield forward if counts_down else backward


def _shortened(term: Term, last: Term, index: Term) -> Term:
    """With its sums ending earlier, and their terms as they are."""
    if term.op == "sum" and last in term.args[2].free:
        loop, body = opened(term)
        return loop._replace(stop=put(loop.stop, {last: index})).sum(body)
    return map_children(term, lambda x: _shortened(x, last, index)) if last in term.free and term.op != "var" else term


def _tidied(side: Term, last: Term) -> Term:
    """With the factors that depend only on the horizon taken out of its sums."""
    changes = {}
    for part in atoms(side):
        if part.op == "sum":
            loop, body = opened(part)
            top, bottom = (
                [x for x in found if last in x.free and loop.variable not in x.free] for found in factors(body)
            )
            if top or bottom:
                above, below = ([x for x in found if x not in (*top, *bottom)] for found in factors(body))
                changes[part] = mul(*top) / mul(*bottom) * loop.sum(mul(*above) / mul(*below))
    return swap(side, {**{x: x for x in atoms(side)}, **changes})
