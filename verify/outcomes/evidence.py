"""A verdict, and what it rests on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...spec.language.meaning.evaluate import Point
    from ..kernel.evaluations import Evaluation
    from ..kernel.proof import Proof
    from ..kernel.theorem import Theorem


class Verdict(StrEnum):
    PROVED = "proved"
    BOUNDED = "bounded"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"


UNSETTLED = (Verdict.BOUNDED, Verdict.TESTED, Verdict.UNKNOWN)


@dataclass(frozen=True)
class Side:
    """A part of a statement and its value at the witness."""

    expression: str
    value: str


@dataclass(frozen=True)
class Link:
    """A link of a chain, or any other part of a conjunction, and a witness against it."""

    show: str
    witness: Mapping[str, Any]
    point: Point
    reason: str
    sides: tuple[Side, ...]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What was found about a statement."""

    verdict: Verdict
    reason: str = ""  # one sentence: what the verdict rests on, or why there is no better one
    routes: tuple[str, ...] = ()  # those that ran and agreed
    witness: Mapping[str, Any] | None = None  # by declared name: strings, bools and lists of them
    point: Point | None = None  # the witness as exact values, for a claim
    valid_point: Point | None = None  # where there is no witness: one that shows that the claim is not vacuous
    sides: tuple[Side, ...] = ()
    links: tuple[Link, ...] = ()  # those of `show` that are false somewhere, if it has several
    proof: Proof | None = None
    theorem: Theorem | None = None  # what the kernel made of `proof`
    evaluations: tuple[Evaluation, ...] = ()  # the proofs that the replay of the points needs
    point_trusts: tuple[str, ...] = ()  # what they rest on
    derivation: tuple[str, ...] = ()  # steps beside the proof, with mathematics in backticks
    valid_points: int = 0  # distinct points that met the assumptions and where `show` was found true
    size_limit: int | None = None  # for `bounded`
    larger_points: int | None = None  # for a `bounded` claim: the valid points with a size beyond the limit
    trivially_bounded: bool = False  # not `bounded`, only because each valid point that is proved has a size of 1
    open_goal: str = ""  # for an inconclusive verdict: the first part that was not proved
    hint: str = ""  # what could help
    tried: tuple[str, ...] = ()  # each method, and where it stuck: for scripts, since no reader is shown it
    timed_out: bool = False  # more time might give a stronger verdict
    replayed: bool = False  # a stored proof or witness was checked again, with no search
    internal_error: str = ""  # routes disagreed; the verdict is then `unknown`
    faults: tuple[str, ...] = ()  # methods that raised an exception, and so proved nothing

    @property
    def trusts(self) -> tuple[str, ...]:
        """The solvers, unchecked methods and classical theorems that the verdict rests on, beside the kernel."""
        return tuple(sorted({*(self.theorem.trusts if self.theorem else ()), *self.point_trusts}))
