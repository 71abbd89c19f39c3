"""The stages of the search among closed forms. Each does a fixed amount of work, or as much as its time allows."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, product, takewhile
from random import Random
from typing import NamedTuple

from ....spec.language.core.statement import Statement
from ....spec.language.core.table import CannotTell, Undefined
from ....spec.language.core.terms import COMPARISONS, NUMERIC, TRUE, Term, subterms
from ....spec.language.meaning.evaluate import Point
from ....spec.language.meaning.replay import Outcome
from ...toolkit.budget import Deadline, OutOfTime
from ..points import Ledger
from ..state import ENOUGH_POINTS
from .candidates import Builder, Candidate, exact_point, plainest
from .forms import LEVELS
from .numerics import UNDEFINED
from .plans import Plan
from .settling import Settler

ROUTE = "closed forms"

_DIMENSIONS = (1, 2, 3)
_COUNTS = (1, 2, 3, 5, 12, 30)
_MAX_CHOICES = 200
_PATIENCE = 25  # changes in a row that bring `show` no nearer to failing, before a new start
_SHRINKING_PASSES = 4
_ASSERTED_PARTS = {
    "and": slice(None),
    "all": slice(3, 4),
    **dict.fromkeys(("or", "guard", "function"), slice(-1, None)),
    **dict.fromkeys(("forall", "all_from"), slice(1)),
}


class Effort(NamedTuple):
    plans: int
    rounds: int  # in each of which every plan has a turn
    draws: int  # in a turn
    level: int  # the highest of the profiles
    work: int  # the most that a turn may take
    proof_seconds: float


_QUICK = Effort(2, 3, 50, 1, 120_000, 1.2)
_MAIN = Effort(6, 8, 100, LEVELS - 1, 200_000, 1.6)
_DEEP = Effort(16, 16, 150, LEVELS - 1, 300_000, 3.0)


def quick_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    _search(ledger, deadline, seed, _QUICK)


def main_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    _search(ledger, deadline, seed + 1, _MAIN)


def deep_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    with suppress(OutOfTime):
        _search(ledger, deadline.within(0.7 * deadline.left), seed + 2, _DEEP)
    _Search(ledger, deadline, seed + 2, _QUICK).gather()


def last_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """With the time that the provers have left over."""
    _search(ledger, deadline, seed + 5, _DEEP._replace(plans=10))


def resume(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """Go on with the proofs for a witness that the last stage found too late."""
    _Search(ledger, deadline, seed, _DEEP).resume()


def spot_check(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    with suppress(OutOfTime):
        _search(ledger, deadline.within(0.3), seed + 3, _QUICK._replace(plans=2, rounds=1))


def sample_sizes(ledger: Ledger, deadline: Deadline, seed: int, choices: Iterable[Mapping[Term, int]]) -> None:
    search = _Search(ledger, deadline, seed + 4, _QUICK)
    for choice in dict.fromkeys(tuple(choice.items()) for choice in islice(choices, 3)):
        sizes = dict.fromkeys(ledger.statement.sizes, 1) | dict(choice)
        if plan := search.plan(sizes, False):
            search.find_valid_point(plan, 20)


def offer(ledger: Ledger, point: Point, route: str, deadline: Deadline) -> None:
    """Offer a point from elsewhere, after trying for the proofs that it needs."""
    _Search(ledger, deadline, 0, _QUICK).offer(point, route)


def _search(ledger: Ledger, deadline: Deadline, seed: int, effort: Effort) -> None:
    search = _Search(ledger, deadline, seed, effort)
    for plan in search.plans(max(effort.plans, 2)):
        if ledger.valid:
            break
        search.find_valid_point(plan, effort.draws)
    for turn in range(effort.rounds):
        for number, plan in enumerate(search.plans(min(effort.plans, 2 + 2 * turn))):
            # Most counterexamples are of the smallest sizes, where they are also the easiest to prove.
            for _ in range(3 if number == 0 and effort is not _QUICK else 1):
                search.climb(plan, min(turn + (effort is not _QUICK), effort.level))


class _Search:
    def __init__(self, ledger: Ledger, deadline: Deadline, seed: int, effort: Effort) -> None:
        assert ledger.session is not None and ledger.evaluations is not None
        self._ledger, self._statement, self._deadline, self._effort = ledger, ledger.statement, deadline, effort
        self._random, memo = Random(seed), ledger.session.memos.setdefault(ROUTE, {})
        self._settler: Settler = memo.setdefault("settler", Settler(ledger.session, ledger.evaluations))
        self._plans: dict[object, Plan | None] = memo.setdefault(("plans", self._statement), {})
        self._unfinished: list[Point] = memo.setdefault(("unfinished", self._statement), [])  # for lack of time
        self._climbs: dict[Plan, tuple[Candidate | None, float, int]] = {}  # where each plan's last turn ended
        self._seen: set[object] = set()

    def plan(self, sizes: Mapping[Term, int], is_tight: bool) -> Plan | None:
        if (key := (tuple(sizes.items()), is_tight)) not in self._plans:
            self._deadline.check()
            try:
                self._plans[key] = Plan(self._statement, sizes, is_tight=is_tight)
            except CannotTell:
                self._plans[key] = None
        if plan := self._plans[key]:
            plan.estimator.check = self._deadline.check
        return plan

    def plans(self, count: int) -> Iterator[Plan]:
        def each() -> Iterator[Plan]:
            for sizes in self._choices:
                if plan := self.plan(sizes, False):
                    yield plan
                    tight = self.plan(sizes, True) if plan.endless else None
                    yield from [tight] if tight and tight.definitions != plan.definitions else []

        return islice(each(), count)

    @cached_property
    def _choices(self) -> list[dict[Term, int]]:
        """Of sizes, the cheapest first. A dimension costs more than a count."""
        statement, sizes = self._statement, self._statement.sizes
        parts = subterms(*(x.term for x in statement.variables), *statement.premises, statement.show, into_binders=True)
        spaces = [x.args[0] if x.op == "function" else x for x in parts if x.op in ("function", "reals")]
        dimensions = {size for space in spaces for size in space.free}
        options = [_DIMENSIONS if size in dimensions else _COUNTS for size in sizes]
        choices = (dict(zip(sizes, choice, strict=True)) for choice in islice(product(*options), 20_000))

        def cost(choice: dict[Term, int]) -> float:
            costs = [1.3 * (n - 1) ** 1.5 if size in dimensions else 0.7 * math.log2(n) for size, n in choice.items()]
            return max(costs, default=0) + sum(costs) / 2

        return sorted(choices, key=cost)[:_MAX_CHOICES]

    def resume(self) -> None:
        while self._unfinished:
            self.offer(self._unfinished.pop(), ROUTE, may_wait=False)

    def offer(self, point: Point, route: str, *, may_wait: bool = True) -> Outcome:
        self._unfinished += [point] * may_wait
        outcome = self._settler.proved(self._statement, point, self._deadline, self._effort.proof_seconds)
        if may_wait:
            self._unfinished.pop()
        return self._ledger.offer(point, route) if outcome.is_valid else outcome

    def find_valid_point(self, plan: Plan, draws: int) -> None:
        """The plainest that can be found, so that its proofs are few and easy."""
        builder, premises = Builder(plan, self._random), replace(self._statement, show=TRUE)
        for number in takewhile(self._allowance(plan, 3), range(draws)):
            builder.level = min(3 * number // draws, self._effort.level)
            firsts = (cell for cell in plan.cells if not (cell.is_function and cell.place))  # the others follow them
            plain = (cell for cell in firsts if number < 3 or self._random.random() < 0.7 - number / draws / 2)
            wishes = {cell: plainest(cell) for cell in plain} | (builder.sampled() if number % 4 == 3 else {})
            if candidate := builder.build(wishes):
                candidate = self._shrunk(builder, candidate, lambda: True)
                point = self._promising(plan, candidate, premises)
                if (
                    point is not None
                    and self._settler.proved(premises, point, self._deadline, self._effort.proof_seconds).is_valid
                ):
                    self._ledger.offer(point, ROUTE)
                    return

    def climb(self, plan: Plan, level: int) -> None:
        """Hill climbing toward a failure of `show`, with new starts."""
        builder, judged = Builder(plan, self._random), _judge(plan)
        builder.level = level
        best, least, idle = self._climbs.get(plan, (None, 0.0, 0))
        for _ in takewhile(self._allowance(plan), range(self._effort.draws if plan.cells else 1)):
            best, idle = (None, 0) if best is None or idle > _PATIENCE * (least < 1) else (best, idle + 1)
            if best is None:  # a case of equality may be next to a failure, or be a plateau that leads nowhere
                plan.estimator.tie = self._random.choice((0.0, 0.5))
            if (candidate := builder.near(best) if best else builder.new()) is None:
                continue
            outcome, slack = judged()
            if outcome.is_witness and outcome not in self._ledger.witnesses:
                candidate = self._shrunk(builder, candidate, lambda: judged()[0] is outcome)  # noqa: B023
                if (point := self._promising(plan, candidate, self._statement, is_witness=True)) is not None:
                    self.offer(point, ROUTE)
                best = None
            elif outcome is Outcome.HOLDS and (slack <= least or best is None):
                idle *= best is not None and slack > 0.9 * least - 1e-6
                best, least = candidate, slack
        self._climbs[plan] = best, least, idle

    def gather(self) -> None:
        """Valid points for `tested`. Each differs little from the one before, so that it needs few new proofs."""
        for plan in self.plans(2):
            builder, last = Builder(plan, self._random), None
            goal = min(self._ledger.passed.total() + 0.7 * ENOUGH_POINTS, ENOUGH_POINTS)
            for _ in range(4 * ENOUGH_POINTS if plan.cells else 0):
                self._deadline.check()
                if self._ledger.passed.total() >= goal:
                    break
                candidate = builder.near(last) if last else builder.new()
                point = candidate and self._promising(plan, candidate, self._statement)
                if point and self.offer(point, ROUTE, may_wait=False) is Outcome.HOLDS:
                    last = candidate

    def _allowance(self, plan: Plan, turns: int = 1) -> Callable[[object], bool]:
        end = plan.estimator.work + turns * self._effort.work

        def lasts(_: object) -> bool:
            self._deadline.check()
            return plan.estimator.work < end

        return lasts

    def _shrunk(self, builder: Builder, candidate: Candidate, serves: Callable[[], bool]) -> Candidate:
        has_time = self._allowance(builder.plan, 3)
        for cell in builder.plan.cells * _SHRINKING_PASSES:
            for other in takewhile(has_time, builder.simpler(candidate, cell)):
                if other.size < candidate.size and serves():
                    candidate = other
                    break
        return candidate

    def _promising(
        self, plan: Plan, candidate: Candidate, statement: Statement, *, is_witness: bool = False
    ) -> Point | None:
        """The exact point, if it is new and a closer look bears it out."""
        self._settler.guesses.deadline = self._deadline
        try:
            point = exact_point(plan, candidate, self._settler.guesses)
        except (CannotTell, Undefined):
            return None
        if (key := (statement.show, *point.values())) in self._seen:
            return None
        self._seen.add(key)
        outcome = self._settler.guessed(statement, point, self._deadline)
        return point if outcome.is_witness or (outcome is Outcome.HOLDS and not is_witness) else None


@lru_cache(maxsize=64)
def _judge(plan: Plan) -> Callable[[], tuple[Outcome, float]]:
    """Estimates `show` at the values that the plan's variables have, and how far it is from failing."""
    plan.estimator.scaled = set(_asserted(plan.show))
    try:
        margin = plan.estimator.code(plan.show)
    except CannotTell:
        return lambda: (Outcome.UNDECIDED, 1.0)

    def judged() -> tuple[Outcome, float]:
        try:
            return Outcome.HOLDS if (found := margin()) > 0 else Outcome.FALSE, min(found, 1.0)
        except (CannotTell, OverflowError):
            return Outcome.UNDECIDED, 1.0
        except UNDEFINED:
            return Outcome.UNDEFINED, 0.0

    return judged


def _asserted(formula: Term) -> Iterator[Term]:
    """The comparisons of which one must fail for the formula to fail."""
    if formula.op in COMPARISONS and formula.args[0].kind in NUMERIC and formula.args[0] is not formula.args[1]:
        yield formula
    for part in formula.args[_ASSERTED_PARTS.get(formula.op, slice(0))]:
        yield from _asserted(part)
