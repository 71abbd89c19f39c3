"""Checks written in Python, for what the claim language cannot say: enumerations and tests of a solver."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ...spec.language.text.paper import Paper
from .evidence import Evidence, Verdict

MIN_SAMPLED_CASES = 30


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """A check that stands beside the claims in a run. The fields other than `run` are a claim's."""

    id: str
    run: str  # "package.module:function"; it takes the seed and returns `Evidence`
    show: str  # the statement, in words
    title: str = ""
    source: str = ""
    note: str = ""
    tags: Sequence[str] = ()
    expect: str = "true"
    accept: str = "tested"
    paper: Paper | None = None

    def execute(self, seed: int = 0) -> Evidence:
        module, _, name = self.run.partition(":")
        evidence: Evidence = getattr(import_module(module), name)(seed)
        return evidence


def exhaustive(
    cases: Iterable[Mapping[str, Any]], holds: Callable[..., bool], *, extent: str, size_limit: int
) -> Evidence:
    """`bounded` if `holds(**case)` for every case, else `refuted` at the first that fails.

    `holds` must use exact arithmetic. `extent` says in words what the cases cover.
    """
    count = 0
    for case in cases:
        if not holds(**case):
            return _refuted(case, "enumeration")
        count += 1
    if not count:
        return Evidence(verdict=Verdict.UNKNOWN, reason="there was no case to check")
    reason = f"exact on all {count:,} cases: {extent}"
    return Evidence(
        verdict=Verdict.BOUNDED,
        reason=reason,
        routes=("enumeration",),
        valid_points=count,
        size_limit=size_limit,
    )


def sampled(
    strategy: Any, holds: Callable[..., bool | None], *, seed: int, exact: bool, examples: int = 100
) -> Evidence:
    """`tested` if `holds(**case)` for the dicts that hypothesis draws. `holds` returns None to skip a case.

    A failure is `refuted` if `holds` is `exact`, or tests what a program returns. Floating point alone
    cannot refute mathematics, so otherwise a failure is `unknown`, with the case.
    """
    from ..search.hypothesis_runner import smallest_failure

    passed: set[str] = set()

    def fails(case: Mapping[str, Any]) -> bool:
        outcome = holds(**case)
        if outcome:
            passed.add(repr(case))
        return outcome is not None and not outcome

    for case in smallest_failure(strategy, fails, examples, seed=seed):
        if exact:
            return _refuted(case, "hypothesis")
        return Evidence(verdict=Verdict.UNKNOWN, reason=f"it fails in floating point at {_plain(case)}")
    if len(passed) < MIN_SAMPLED_CASES:
        return Evidence(
            verdict=Verdict.UNKNOWN,
            reason=f"only {len(passed)} valid cases were drawn",
            valid_points=len(passed),
        )
    reason = f"no counterexample among {len(passed):,} valid cases"
    return Evidence(verdict=Verdict.TESTED, reason=reason, routes=("hypothesis",), valid_points=len(passed))


def _refuted(case: Mapping[str, Any], route: str) -> Evidence:
    return Evidence(
        verdict=Verdict.REFUTED, reason="the statement is false here", routes=(route,), witness=_plain(case)
    )


def _plain(value: Any) -> Any:
    """A case in the form of a witness: numbers as strings, sequences as lists."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in (sorted(value, key=repr) if isinstance(value, set | frozenset) else value)]
    return value if isinstance(value, bool) else str(value)
