"""Searches in exact arithmetic, for failures that floating point cannot see or cannot hit."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice, product
from random import Random

from ...spec.language.core.terms import FALSE, Term
from ...spec.language.meaning.evaluate import Point, evaluate
from ...spec.language.meaning.exact import reals
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, total
from ...spec.language.meaning.replay import Outcome
from ..toolkit.budget import Deadline
from .arrays import SEEDED, flat, lengths_of, shaped
from .domains import interval_of
from .numbers import EDGY, MODERATE, PLAIN, STEPS, WILD, rational_near, rounded
from .repair import Repairer
from .rounding import repaired
from .sampler import Sampler
from .state import SearchState

_NUDGES = (3, 6, 12, 25, 60)  # decades
_NEWTON_DIGITS = (6, 12, 24, 48)


def solve_for_failure(state: SearchState, random: Random, rounds: int, deadline: Deadline) -> None:
    """Take a part of the claim to be false, or a kink to be reached, and solve for that like any assumption."""
    if state.sampler.domains.assignments:  # solving them again would undo each repair
        return
    leads = [target.failure for target in state.targets]
    kinks = [(kink,) for kink in state.kinks]
    leads += kinks + [tuple(state.kinks[:last]) for last in range(2, min(len(kinks), 4))]
    for number in range(rounds):
        for lead in leads:
            if not deadline.left:
                return
            sampler = state.sampler_with(*lead)
            if FALSE not in sampler.domains.facts:
                style = (PLAIN, EDGY, PLAIN, MODERATE)[number % 4]
                state.offer(sampler, sampler.attempt(random.randint, style, 2 + number % 2, effort=2), "sampling")
                for _ in range(3 if lead in kinks and number > 3 else 0):  # a narrow valley may run very far
                    state.offer(sampler, sampler.attempt(random.randint, WILD, 2, effort=0), "sampling")


def neighbour(sampler: Sampler, valid: Point, random: Random) -> Point | None:
    """Another point that meets the assumptions, a random step from a valid one."""
    domains = sampler.domains
    with suppress(Undefined, CannotTell):
        point = domains.free_point(valid)
        terms = [
            t
            for t in domains.free[len(domains.lengths) :]
            if t.kind != "bool" and domains.structure.get(t) not in SEEDED
        ]
        if random.random() < 0.25:  # many assumptions are homogeneous
            factor = Fraction(random.randint(2, 30))
            for term in terms:
                entries = [reals.product(factor, x) for x in flat(point[term.name])]
                point[term.name] = shaped(entries, lengths_of(point[term.name]))
            return point
        for term in terms:
            values, lengths = list(map(rational_near, flat(point[term.name]))), lengths_of(point[term.name])
            reach = (max(map(abs, values)) or Fraction(1)) / 10 ** random.choice((0, 1, 1, 2, 4))
            for k in random.sample(range(len(values)), random.randint(len(terms) == 1, min(3, len(values)))):
                step = Fraction(random.randint(-100, 100), 100) * reach
                values[k] = values[k] + (math.ceil(step) if term.kind == "int" else step)
                if term in domains.structure:
                    values[k % lengths[0] * lengths[0] + k // lengths[0]] = values[k]
            point[term.name] = shaped(
                [x if x.denominator < 10**6 else rounded(x, reach / 1000) for x in values], lengths
            )
        return Repairer(domains, random).repair(sampler.settle(point), domains.facts, 4)
    return None


def count_up(state: SearchState, random: Random, limit: int, deadline: Deadline) -> None:
    """Try the integer variables in order of size, with the others drawn."""
    sampler, domains = state.sampler, state.sampler.domains
    counters = [term for term in domains.free if term.kind == "int" and not term.shape and term not in domains.lengths]
    ranges = [interval_of(domains.bounds[term], {}).ends(whole=True) for term in counters]
    undecided = 0
    for values in islice(by_size([list(islice(_integers(*ends), limit)) for ends in ranges]), limit if counters else 0):
        point: Point | None = {term.name: value for term, value in zip(counters, values, strict=True)}
        if len(counters) < len(domains.free):
            point = sampler.attempt(random.randint, MODERATE, 3, given=point, effort=1)
        undecided += state.offer(sampler, point, "sampling") is Outcome.UNDECIDED
        if not deadline.left or undecided > 3:
            return


def _integers(low: Fraction | None, high: Fraction | None) -> Iterator[Fraction]:
    start = low if low is not None and low > 0 else high if high is not None and high < 0 else Fraction(0)
    for step in count():
        inside = [
            x
            for x in dict.fromkeys((start + step, start - step))
            if (low is None or low <= x) and (high is None or x <= high)
        ]
        if not inside:
            return
        yield from inside


def by_size(choices: Sequence[Sequence[Fraction]]) -> Iterator[tuple[Fraction, ...]]:
    """Every way to take one from each list, in order of the furthest place used."""
    for last in range(max(map(len, choices), default=0)):
        for k, own in enumerate(choices):
            if last < len(own):
                before, after = (xs[:last] for xs in choices[:k]), (xs[: last + 1] for xs in choices[k + 1 :])
                yield from product(*before, [own[last]], *after)


def magnify(
    state: SearchState, sampler: Sampler, conclusion: Term, point: Point, random: Random, deadline: Deadline
) -> None:
    """Look around a point where the conclusion is tight, at distances where floating point cancels."""
    moving = [term for term in sampler.domains.free if term.kind == "real" and term not in sampler.domains.structure]
    for decades, _ in product(_NUDGES if moving else (), range(2)):
        chosen = [term for term in moving if random.random() < 0.6] or moving
        nudges = {term: [random.choice((1, 1, -1, 2)) for _ in flat(point[term.name])] for term in chosen}
        for side in (1, -1):
            if not deadline.left:
                return
            near = dict(point)
            for term, steps in nudges.items():
                pairs = zip(flat(point[term.name]), steps, strict=True)
                entries = [total(x, Fraction(side * step, 10**decades)) for x, step in pairs]
                near[term.name] = shaped(entries, lengths_of(point[term.name]))
            equations = any(fact.op == "eq" for fact in sampler.domains.facts)
            state.offer(sampler, repaired(sampler, near) if equations else near, "sampling")
    if conclusion.op in ("lt", "le"):
        with suppress(Undefined, CannotTell):
            _polish(state, sampler, conclusion.args[1] - conclusion.args[0], point, deadline)


def _polish(state: SearchState, sampler: Sampler, gap: Term, point: Point, deadline: Deadline) -> None:
    """Newton's method for a minimum of `gap`, one variable at a time, with differences taken exactly."""
    scalars = [term for term in sampler.domains.free if term.kind == "real" and not term.shape][:3]
    for digits, term in product(_NEWTON_DIGITS, scalars):
        if not deadline.left:
            return
        x = rational_near(point[term.name])
        step = (abs(x) or Fraction(1)) / 10**digits
        below, here, above = (evaluate(gap, {**point, term.name: x + k * step}, STEPS) for k in (-1, 0, 1))
        slope, bend = rational_near(total(above, -below)), rational_near(total(above, below, -here, -here))
        if bend > 0:
            moved = {**point, term.name: rounded(x - step * slope / (2 * bend), step / 1000)}
            if state.offer(sampler, moved, "sampling").is_valid:
                point = moved
