"""What the parts of a stage share: the claim's samplers, the ways in which it could fail, and how to offer a point."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ...spec.language.core.algebra import conjuncts, eq, not_, or_, rational_value
from ...spec.language.core.statement import Statement
from ...spec.language.core.table import OPERATORS
from ...spec.language.core.terms import FUNCTIONS, TRUE, ZERO, Term, subterms
from ...spec.language.core.totality import Totality
from ...spec.language.meaning.evaluate import DEFAULT_STEPS, Point
from ...spec.language.meaning.exact.reals import CannotTell, Undefined
from ...spec.language.meaning.replay import Outcome
from ..kernel.statements import assumed
from .points import Ledger
from .sampler import Sampler

ENOUGH_POINTS = 150  # comfortably more than `tested` needs

_MAX_LEADS = 24
_STEPS = 30_000


class Target(NamedTuple):
    """A part of the claim that fails at any point where the premises hold and the conclusion does not."""

    premises: tuple[Term, ...]
    conclusion: Term
    is_guard: bool

    @property
    def failure(self) -> tuple[Term, ...]:
        return (*self.premises, not_(self.conclusion))


class SearchState:
    """What outlasts a stage is kept in the ledger, and so ends with the claim."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.statement = ledger, ledger.statement
        self.facts = assumed(self.statement)
        self.sampler = self.sampler_with()

    def sampler_with(self, *more: Term) -> Sampler:
        return self.sampler_of((*self.facts, *more))

    def sampler_of(self, facts: tuple[Term, ...]) -> Sampler:
        samplers = self.ledger.samplers
        if facts not in samplers:
            samplers[facts] = Sampler(self.statement, facts)
        return samplers[facts]

    def offer(self, sampler: Sampler, point: Point | None, route: str, steps: int | None = None) -> Outcome:
        """Offer the ledger a point that is given by the sampler's free variables."""
        with suppress(Undefined, CannotTell):
            if point is not None:
                ledger = self.ledger
                if steps is None:  # a claim with long literal loops needs all its steps at every point
                    steps = _STEPS if ledger.passed else DEFAULT_STEPS
                return ledger.offer(sampler.domains.declared_point(point), route, steps)
        return Outcome.EXCLUDED

    @cached_property
    def targets(self) -> list[Target]:
        return [target for target in targets_of(self.statement) if target.conclusion not in self.facts][:_MAX_LEADS]

    @cached_property
    def kinks(self) -> list[Term]:
        """Equations for the places where something in `show` switches, peaks or vanishes."""
        return list(dict.fromkeys(_kinks([target.conclusion for target in self.targets])))[:_MAX_LEADS]


def targets_of(statement: Statement) -> list[Target]:
    """The parts of `show`, and then its guards."""
    parts = Totality(statement.ranges).obligations(statement.show)
    found = [Target(*case, False) for _, part in parts for case in _cases((), part)]
    found += [Target(*case, True) for guards, _ in parts for guard in guards for case in _cases((), guard)]
    return list(dict.fromkeys(found))


def _cases(premises: tuple[Term, ...], formula: Term) -> Iterator[tuple[tuple[Term, ...], Term]]:
    op, args = formula.op, formula.args
    if op == "and":
        for part in conjuncts(formula):
            yield from _cases(premises, part)
    elif op == "or":
        yield from _cases((*premises, *map(not_, args[:-1])), args[-1])
    elif op == "not" and args[0].op == "and":
        yield from _cases(premises, or_(*map(not_, args[0].args)))
    elif op == "ite":
        yield from _cases((*premises, args[0]), args[1])
        yield from _cases((*premises, not_(args[0])), args[2])
    elif op == "eq" and args[0].kind == "bool" and not args[0].shape:
        yield from _cases((*premises, args[0]), args[1])
        yield from _cases((*premises, args[1]), args[0])
    elif formula is not TRUE:
        yield premises, formula


def _turns_at_zero(op: str) -> bool:
    """Whether it is a function with a kink or a jump, or an increasing one that has a value at 0."""
    record = OPERATORS[op]
    if record.increasing:
        return rational_value(op, [Fraction(0)]) is not None
    return op in FUNCTIONS and record.regular is None


def _kinks(conclusions: Sequence[Term]) -> Iterator[Term]:
    for part in subterms(*conclusions):
        op, args = part.op, part.args
        if part.shape or not part.free or not args or args[0].shape:
            continue
        if op in ("floor", "ceil"):
            yield eq(args[0], 1)
        elif _turns_at_zero(op) or (op == "pow" and args[0].op == "add"):
            yield eq(args[0], ZERO)
        elif op in ("min", "max"):
            yield eq(args[0], args[1])
        elif op == "ite" and args[0].op in ("lt", "le", "eq"):
            yield eq(*args[0].args)
