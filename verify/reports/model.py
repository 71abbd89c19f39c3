"""One run, as every report sees it."""

import os
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from ...base.prose import listed
from ...spec.language.text.claim import Claim
from ...spec.language.text.loader import BUILT_IN_FOLDER
from ..engine.audit import AuditFinding
from ..engine.runner import Settings
from ..gate.comparison import Regression
from ..outcomes.evidence import UNSETTLED, Link, Side, Verdict
from ..outcomes.procedures import Procedure
from ..outcomes.results import Result, Status, overall

_LIBRARIES = ("lemmata", "sympy", "z3-solver", "cvc5", "python-flint", "hypothesis", "scipy", "numpy")

INDENT = "  "  # before each line about one step
STATUS_WORDS = {Status.MET: "as expected", Status.CONTRADICTED: "failed", Status.INCONCLUSIVE: "inconclusive"}
MEANINGS = {
    Verdict.PROVED: "True for all values of the claim's variables, by exact or rigorous interval reasoning. An array "
    "whose length is a number is covered at that length only.",
    Verdict.BOUNDED: "Not a proof for every size: it holds up to the stated limit.",
    Verdict.TESTED: "Not a proof: a search found no counterexample.",
    Verdict.REFUTED: "False at a witness, which was replayed exactly.",
    Verdict.UNDEFINED: "Undefined at a witness, which was replayed exactly.",
    Verdict.VACUOUS: "The assumptions contradict one another.",
    Verdict.UNKNOWN: "Nothing was established.",
}


@dataclass(frozen=True)
class Run:
    results: Sequence[Result]
    settings: Settings
    seconds: float
    regressions: Sequence[Regression] = ()
    audits: Mapping[Any, Sequence[AuditFinding]] = field(default_factory=dict)  # by claim

    @property
    def status(self) -> Status:
        return overall([*(result.status for result in self.results), *(item.status for item in self.regressions)])

    @property
    def title(self) -> str:
        """That of the one file, or else of the one paper."""
        claims = [result.claim for result in self.results]
        files = {claim.origin.title if isinstance(claim, Claim) else "" for claim in claims}
        papers = {claim.paper.title if claim.paper else "" for claim in claims}
        return next(filter(None, (x.pop() for x in (files, papers) if len(x) == 1)), "Proof-check report")

    @property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(result.verdict for result in self.results)
        return {verdict: found[verdict] for verdict in Verdict if found[verdict]}

    @property
    def tally(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items()) or "none"

    @property
    def assurance(self) -> str:
        """How many proofs rest on the kernel alone, and how many results were replayed. Empty if there are neither."""
        proofs = [result for result in self.results if result.theorem]
        in_full, replayed = sum(not proof.trusts for proof in proofs), sum(result.replayed for result in self.results)
        sentences = []
        if proofs:
            sentences.append(f"The kernel checked {in_full} of {len(proofs)} proof{'s' * (len(proofs) > 1)} in full.")
        if replayed:
            sentences.append(f"{replayed} result{'s were' if replayed > 1 else ' was'} replayed from the cache.")
        return " ".join(sentences)

    @property
    def outcome(self) -> str:
        found = Counter(result.status for result in self.results)
        parts = [
            f"{found[status]} {STATUS_WORDS[status]}" for status in Status if status is not Status.MET and found[status]
        ]
        if self.regressions:
            parts.append(f"{len(self.regressions)} behind the lock")
        return ", ".join(parts) or "all as expected"

    @property
    def by_urgency(self) -> list[Result]:
        """Failures, then inconclusive results, then errata, then the rest, each in file order."""
        order = (Status.CONTRADICTED, Status.INCONCLUSIVE, Status.MET)
        return sorted(self.results, key=lambda result: (order.index(result.status), not is_erratum(result)))


def is_erratum(result: Result) -> bool:
    """A statement that was expected to fail, and does, unless its file says that this is no erratum."""
    return result.ok and result.claim.expect != "true" and erratum_kind(result.claim) != "none"


def erratum_kind(claim: Claim | Procedure) -> str:
    return claim.erratum if isinstance(claim, Claim) else ""


def verdict_label(result: Result) -> str:
    """The verdict in words that cannot be taken for more than it is."""
    if result.verdict is Verdict.BOUNDED:
        return f"bounded: only up to size {result.size_limit}"
    return f"tested only: {result.valid_points:,} points" if result.verdict is Verdict.TESTED else str(result.verdict)


def trust_text(result: Result) -> str:
    """What the proof rests on, in plain words. Empty if there is no proof."""
    if not result.trusts:
        return "checked in full by the kernel" if result.theorem else ""
    names: dict[str, list[str]] = {"solver": [], "theorem": [], "method": []}
    for kind, _, name in (item.partition(":") for item in result.trusts):
        names[kind].append(name)
    parts = names["solver"]
    for noun, items in (("classical theorem", names["theorem"]), ("unchecked method", names["method"])):
        if items:
            quoted = [f'"{item}"' for item in items]
            parts.append(f"the {noun}{'s' * (len(items) > 1)} {listed(quoted)}")
    return f"trusts {listed(parts)}"


def grounds(result: Result) -> str:
    """The routes that agreed, what the proof trusts, whether it was stored, and how its steps fared."""
    parts = (", ".join(result.routes), trust_text(result), "replayed" * result.replayed, step_tally(result))
    return "; ".join(filter(None, parts))


def _as_definition(name: str, text: str) -> tuple[str, str]:
    """The two sides of an equation for a variable, such as `f(u)` and `u**2` from the text of its closed form."""
    *heads, body = text.split(" -> ")
    return name + "".join("[t]" if head == "t" else f"({head})" for head in heads), body


def location(claim: Claim | Procedure | None) -> tuple[str, int] | None:
    """File and line, without the folders above the current one, which mean nothing to a reader."""
    if not isinstance(claim, Claim) or claim.path is None or claim.line is None:
        return None
    path = Path(os.path.abspath(claim.path))
    roots = [root for root in (Path.cwd(), BUILT_IN_FOLDER.parent) if path.is_relative_to(root)]
    return (path.relative_to(roots[0]).as_posix() if roots else claim.path), claim.line


def public_location(claim: Claim | Procedure) -> tuple[str, int] | None:
    """For a page that is handed on. Of a file outside the current folder it has only the name."""
    if not isinstance(claim, Claim) or claim.path is None or claim.line is None:
        return None
    path, here = Path(os.path.abspath(claim.path)), Path.cwd()
    roots = [BUILT_IN_FOLDER.parent] * path.is_relative_to(BUILT_IN_FOLDER) + [here] * (here != here.parent)
    return next((path.relative_to(x).as_posix() for x in roots if path.is_relative_to(x)), path.name), claim.line


def proof_notation(result: Result) -> AbstractContextManager[None]:
    """Within this, the goals of the result's proof print as its author would write them."""
    claim = result.claim
    return (
        claim.compiled.notation.for_goals(claim.statement.ranges).in_force()
        if isinstance(claim, Claim)
        else nullcontext()
    )


def witness_text(witness: Mapping[str, Any] | None) -> str:
    return ", ".join(map(" = ".join, bindings(witness or {})))


def bindings(witness: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [_as_definition(name, flat_value(value)) for name, value in witness.items()]


def flat_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(flat_value, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def explanation(result: Result, *, briefly: bool = False) -> list[str]:
    """Why the verdict is what it is, and how each step fared, as lines of plain text.

    `briefly`, for a result that is as expected, keeps only the witness and the steps that are not proved.
    """
    lines = _findings(result, with_advice=not result.ok)[: (1 if result.witness else 0) if briefly else None]
    for number, step in enumerate(result.steps, 1):
        if step.verdict is not Verdict.PROVED or not briefly:
            lines.append(f"step {number} is {verdict_label(step)}: {' '.join(step.claim.show.split())}")
        if step.verdict is not Verdict.PROVED:
            details = [*_findings(step, with_advice=not briefly), outlook(result, number)]
            lines += [f"{INDENT}{line}" for line in details if line]
    return lines


def _findings(result: Result, *, with_advice: bool) -> list[str]:
    lines = [f"INTERNAL ERROR, please report it: {result.internal_error}"] if result.internal_error else []
    if result.witness:
        lines.append(f"witness: {witness_text(result.witness)}")
    lines += [result.reason, *_side_lines(result.sides)]
    for link in further_links(result):
        place = "" if link.witness == result.witness else f" at {witness_text(link.witness)},"
        lines += [f"also{place} {link.reason}", *_side_lines(link.sides)]
    if with_advice and result.follows_from:
        lines.append(f"it would follow from {steps_text(result.follows_from)}")
    elif with_advice:
        lines += [f"open goal: `{result.open_goal}`"] * bool(result.open_goal)
        lines += [f"hint: {result.hint}"] * bool(result.hint)
    return lines


def _side_lines(sides: Sequence[Side]) -> list[str]:
    return [
        f"{side.expression} {'' if side.value.startswith('≈') else '= '}{side.value}"
        for side in sides
        if not side.value.startswith(f"{side.expression} ≈") and side.expression != side.value
    ]


def further_links(result: Result) -> list[Link]:
    """The failing links of a chain, beside the one that the reason names."""
    return [link for link in result.links if link.witness != result.witness or not _is_said(link, result)]


def _is_said(link: Link, result: Result) -> bool:
    return link.reason == result.reason or bool(link.sides and link.sides == result.sides)


def outlook(result: Result, number: int) -> str:
    """For an unsettled step that follows from no other: what the rest of the proof would come to if it held."""
    parts = dict(enumerate((*result.steps, result), 1))
    if parts[number].verdict not in UNSETTLED or parts[number].follows_from:
        return ""
    later = [other for other, part in parts.items() if other > number and part.verdict in UNSETTLED]
    following = list(takewhile(lambda other: parts[other].follows_from, later))
    sentences = []
    if following:
        given = steps_text(parts[following[0]].follows_from)
        sentences.append(f"{steps_text(following, len(parts))} would follow from {given}")
    if stuck := later[len(following) :][:1]:
        sentences.append(f"{steps_text(stuck, len(parts))} stays open even if step {number} holds")
    return "; ".join(sentences)


def steps_text(numbers: Sequence[int], show: int = 0) -> str:
    """As in "steps 2 and 3". The number `show` stands for the claim's conclusion."""
    steps = [str(number) for number in numbers if number != show]
    return f"step{'s' * (len(steps) > 1)} " * bool(steps) + listed([*steps, *["`show`"] * (show in numbers)])


def step_tally(result: Result) -> str:
    """Empty for a claim without steps."""
    proved, count = sum(step.verdict is Verdict.PROVED for step in result.steps), len(result.steps)
    failing = result.failing_steps
    failure = f", and {steps_text(failing)} fail{'s' * (len(failing) == 1)}" if failing else ""
    return f"{proved} of {count} step{'s' * (count > 1)} proved{failure}" * bool(count)


def headline(result: Result) -> str:
    """The verdict, and any step that spoils it."""
    return "; ".join(filter(None, (verdict_label(result), step_tally(result) * bool(result.failing_steps))))


def mends_text(claim: Claim | Procedure) -> str:
    return f"mends {claim.mends}" if isinstance(claim, Claim) and claim.mends else ""


def audit_text(finding: AuditFinding) -> str:
    return f"{finding.sentence()} {witness_text(finding.witness)}".rstrip()


def versions() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            found[name] = "not installed"
    return {**found, "python": platform.python_version()}
