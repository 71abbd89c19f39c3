"""The audit of a proved claim: which assumptions it needs, and whether its bounds are attained.

Each question is a claim of its own, so each answer is a proof or a replayed witness, or else "unknown".
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...spec.language.core.binders import open_fold, verbatim
from ...spec.language.core.terms import Term, make
from ...spec.language.text.claim import Claim, with_statement
from ..outcomes.evidence import UNSETTLED, Verdict
from ..outcomes.results import Result
from .runner import Settings, check_all

_ANSWERS = {
    "assumption": {Verdict.PROVED: "not needed", Verdict.REFUTED: "needed", Verdict.UNDEFINED: "needed"},
    "bound": {Verdict.PROVED: "never attained", Verdict.REFUTED: "attained"},
}


@dataclass(frozen=True)
class AuditFinding:
    kind: str  # `assumption` or `bound`
    subject: str
    answer: str  # `needed`, `not needed`, `attained`, `never attained` or `unknown`
    verdict: Verdict  # of the claim without the assumption, or with the bound made strict
    witness: Mapping[str, Any] | None

    def sentence(self) -> str:
        """With its mathematics in backticks. A witness, if there is one, completes it."""
        failure = "false" if self.verdict is Verdict.REFUTED else "undefined"
        ending = {
            "needed": f"is needed: without it the claim is {failure} at",
            "not needed": "is not needed, as long as the others stay",
            "attained": "is attained at",
            "never attained": "is never attained, so it can be strict",
            "unknown": f"could not be settled: the claim is {self.verdict} "
            + ("without it" if self.kind == "assumption" else "with it strict"),
        }[self.answer]
        return f"{self.kind} `{self.subject}` {ending}"


def audit(results: Sequence[Result], settings: Settings, jobs: int | None) -> dict[Claim, list[AuditFinding]]:
    questions = [
        (result.claim, *question)
        for result in results
        if result.verdict is Verdict.PROVED and isinstance(result.claim, Claim)
        for question in _questions(result.claim)
    ]
    settings = replace(settings, grants_steps=False)
    bare = {varied: with_statement(varied, varied.statement) for *_, varied in questions}
    answers = dict(zip(bare, check_all(list(bare.values()), settings, jobs), strict=True))
    # Most questions have a witness, so steps are checked again only for those that stay open.
    again = [varied for varied, result in answers.items() if result.verdict in UNSETTLED and varied.compiled.steps]
    answers.update(zip(again, check_all(again, settings, jobs), strict=True))
    found: dict[Claim, list[AuditFinding]] = {}
    for claim, kind, subject, varied in questions:
        result = answers[varied]
        answer = _ANSWERS[kind].get(result.verdict, "unknown")
        found.setdefault(claim, []).append(AuditFinding(kind, subject, answer, result.verdict, result.witness))
    return found


def _questions(claim: Claim) -> Iterator[tuple[str, str, Claim]]:
    statement, steps = claim.statement, claim.compiled.steps
    for number, text in enumerate(claim.assumptions.values()):
        others = statement.assumptions[:number] + statement.assumptions[number + 1 :]
        weaker = [replace(step, statement=replace(step.statement, assumptions=others)) for step in steps]
        varied = with_statement(claim, replace(statement, assumptions=others), weaker)
        yield "assumption", " ".join(text.split()), varied
    for bound, show in _made_strict(statement.show):
        with claim.compiled.notation.in_force():
            subject = repr(bound)
        yield "bound", subject, with_statement(claim, replace(statement, show=show), steps)


def _made_strict(formula: Term) -> Iterator[tuple[Term, Term]]:
    """Each non-strict bound that the formula asserts, and the formula with that one made strict."""
    if formula.op == "le":
        yield formula, make("lt", *formula.args)
    elif formula.op == "all":
        fold = open_fold(formula)
        for bound, body in _made_strict(fold.body):
            yield bound, fold._replace(body=body).close()
    elif formula.op in ("and", "or"):
        asserted = range(len(formula.args))[0 if formula.op == "and" else -1 :]  # of `implies`, the conclusion
        for place in asserted:
            for bound, part in _made_strict(formula.args[place]):
                yield bound, verbatim(formula, (*formula.args[:place], part, *formula.args[place + 1 :]))
