"""The only place where a claim's verdict is issued."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ...base.prose import listed
from ...spec.language.core.terms import FOLDS, TRANSCENDENTAL, TRUE, Term, subterms
from ...spec.language.meaning.evaluate import Point
from ...spec.language.meaning.replay import Outcome, replay
from ..kernel.errors import Rejected
from ..kernel.evaluations import Evaluation
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.statements import Obligation, contradiction, truth, truth_up_to
from ..kernel.theorem import Theorem
from ..outcomes.evidence import Evidence, Verdict
from ..outcomes.links import failing_links
from ..outcomes.witnesses import explain, witness_json
from ..search.points import Ledger
from ..toolkit.scheduler import Disagreement, Session
from .sizes import SMALLEST_TELLING_SIZE, misplaced_index

MIN_TESTED_POINTS = 100
EXACT_REPLAY = "exact replay"


@dataclass
class Findings:
    ledger: Ledger
    session: Session
    obligations: list[Obligation] = field(default_factory=list)
    proof: Proof | None = None  # of all obligations
    confirmations: list[Proof] = field(default_factory=list)  # of some of them, by other routes
    second_opinion: tuple[int, int] | None = None  # z3 steps that cvc5 confirmed, and all z3 steps
    contradiction: Proof | None = None
    sizes: list[Term] = field(default_factory=list)
    size_limit: int = 0  # all obligations are proved for all sizes up to this
    size_proof: Proof | None = None  # of that
    witness: Point | None = None  # simplified; else the ledger's first
    link_witnesses: list[Point] = field(default_factory=list)  # against the links of a chain that hold there
    derivation: tuple[str, ...] = ()
    stuck_at: Obligation | None = None
    missing_moments: tuple[Term, ...] = ()  # that `show` needs to be defined, and that no proof was found for
    follows_with_moments: bool = False
    unproved_citations: frozenset[str] = frozenset()
    timed_out: bool = False
    had_little_time: bool = False  # less than a claim gets by default

    @property
    def is_bounded(self) -> bool:
        """Whether the sizes that are proved cover a valid point at which no size is trivial."""
        return any(
            _within_limit(self, point) and all(point[size.name] >= SMALLEST_TELLING_SIZE for size in self.sizes)
            for point in self.ledger.valid
        )

    @property
    def larger_points(self) -> int:
        return sum(not _within_limit(self, point) for point in self.ledger.held)


def judge(findings: Findings) -> Evidence:
    """The verdict that the findings support. Raises `Disagreement` if they contradict one another."""
    ledger = findings.ledger
    if findings.contradiction is not None and ledger.valid:
        raise Disagreement(f"the assumptions were proved contradictory, and yet {ledger.valid[0]} meets them")
    if ledger.witnesses:
        evidence = _refutation(findings)
    elif findings.contradiction is not None:
        routes = _routes([findings.contradiction])
        reason = misplaced_index(ledger.statement) or "the assumptions contradict one another"
        theorem = _theorem(findings, findings.contradiction, contradiction(ledger.statement))
        evidence = Evidence(
            verdict=Verdict.VACUOUS, reason=reason, routes=routes, proof=findings.contradiction, theorem=theorem
        )
    elif findings.proof is not None and ledger.valid:
        evidence = _proved(findings, findings.proof)
    else:
        evidence = _inconclusive(findings)
    return replace(
        _with_evaluations(evidence, findings),
        routes=tuple(dict.fromkeys((*evidence.routes, *(("sympy",) if findings.derivation else ())))),
        valid_points=ledger.passed.total(),
        derivation=findings.derivation,
        faults=tuple(dict.fromkeys((*findings.session.faults, *(ledger.session.faults if ledger.session else ())))),
    )


def disagreement(error: Disagreement) -> Evidence:
    return Evidence(verdict=Verdict.UNKNOWN, reason="two routes disagree", internal_error=str(error))


def _evaluations_for(findings: Findings, evidence: Evidence) -> list[Evaluation]:
    """The proved values on which the evidence rests."""
    statement, evaluations = findings.ledger.statement, findings.ledger.evaluations
    if evaluations is None or evidence.verdict in (Verdict.TESTED, Verdict.UNKNOWN):
        return []
    asked: dict[Term, None] = {}

    def settle(term: Term) -> Term:
        asked[term] = None
        return evaluations(term)

    if evidence.point is not None:
        replay(statement, evidence.point, settle=settle)
        failing_links(statement, [evidence.point, *findings.link_witnesses], settle)
    elif evidence.valid_point is not None:
        replay(replace(statement, show=TRUE), evidence.valid_point, settle=settle)
    return [found for term in asked if (found := evaluations.get(term))]


def _with_evaluations(evidence: Evidence, findings: Findings) -> Evidence:
    found = _evaluations_for(findings, evidence)
    trusts = {name for item in found for name in findings.session.checker.trusts(item.proof)}
    return replace(evidence, evaluations=tuple(found), point_trusts=tuple(sorted(trusts)))


def _theorem(findings: Findings, proof: Proof, goal: Goal) -> Theorem:
    """The kernel's word that `proof` proves `goal`. No verdict rests on a proof in any other way."""
    try:
        theorem = findings.session.checker.check(proof)
    except Rejected as error:
        raise Disagreement(f"the kernel rejects the proof: {error}") from error
    if theorem.goal != goal:
        raise Disagreement(f"the proof is of `{theorem.goal}`, which is not the claim")
    return theorem


def _routes(proofs: Iterable[Proof], *others: str) -> tuple[str, ...]:
    steps = (step for proof in proofs for step in proof.walk())
    used = (step.route for step in steps if step.route != "lemmata" or _is_own_work(step))
    return tuple(dict.fromkeys((*used, *others)))


def _is_own_work(step: Proof) -> bool:
    """Whether it is a printed step below which no library was used."""
    return bool(step.method) and not step.outline and all(below.route == "lemmata" for below in step.walk())


def _within_limit(findings: Findings, point: Point) -> bool:
    return bool(findings.sizes) and all(point[size.name] <= findings.size_limit for size in findings.sizes)


def _refutation(findings: Findings) -> Evidence:
    ledger, statement = findings.ledger, findings.ledger.statement
    point = next(iter(ledger.witnesses.values())) if findings.witness is None else findings.witness
    outcome = replay(statement, point, settle=ledger.settle)
    if not outcome.is_witness:
        raise Disagreement(f"the witness {dict(point)} does not replay")
    if findings.proof is not None or _within_limit(findings, point):
        raise Disagreement(f"the claim was proved, and yet it fails at {dict(point)}")
    reason, sides = explain(statement, point, ledger.settle)
    return Evidence(
        verdict=Verdict.REFUTED if outcome is Outcome.FALSE else Verdict.UNDEFINED,
        reason=reason,
        routes=(*ledger.finders, EXACT_REPLAY),
        witness=witness_json(statement, point),
        point=point,
        sides=sides,
        hint=_about_moments(findings) if outcome is Outcome.UNDEFINED else "",
        links=failing_links(statement, [point, *findings.link_witnesses], ledger.settle),
    )


def _proved(findings: Findings, proof: Proof) -> Evidence:
    reason = "true for all values" + (", of every size" if findings.sizes else "")
    others = list(findings.ledger.passed)
    if findings.second_opinion and findings.second_opinion[1]:
        confirmed, steps = findings.second_opinion
        reason += f"; cvc5 confirmed {confirmed} of {steps} z3 steps"
        others += ["cvc5"] * (confirmed == steps)
    return Evidence(
        verdict=Verdict.PROVED,
        reason=reason,
        routes=_routes([proof, *findings.confirmations], *others),
        proof=proof,
        valid_point=(findings.ledger.held or findings.ledger.valid)[0],
        theorem=_theorem(findings, proof, truth(findings.ledger.statement)),
    )


def _inconclusive(findings: Findings) -> Evidence:
    ledger, points = findings.ledger, findings.ledger.passed.total()
    tried, open_goal = [], ""
    if findings.stuck_at is not None and findings.proof is None:
        goal, open_goal = findings.stuck_at.goal, repr(findings.stuck_at.goal.conclusion)
        tried = [f"stuck at `{open_goal}`" + (", which makes `show` defined" if findings.stuck_at.is_guard else "")]
        tried += [
            f"{method}: {remark}" for (other, method), remark in findings.session.remarks.items() if other == goal
        ]
    tried += [f"`uses` was not applied: `{name}` is not proved" for name in sorted(findings.unproved_citations)]
    proved_sizes = f"proved for {', '.join(size.name for size in findings.sizes)} up to {findings.size_limit}"
    trivial = not findings.is_bounded and any(_within_limit(findings, point) for point in ledger.valid)
    need = f"`bounded` needs a valid point there with every size at {SMALLEST_TELLING_SIZE} or more"
    caveat = f"; {proved_sizes}, but {need}" * trivial
    tried += [f"size by size: {proved_sizes}, but {need}"] * trivial
    evidence = Evidence(
        verdict=Verdict.UNKNOWN,
        tried=tuple(tried),
        open_goal=open_goal,
        hint=_hint(findings),
        valid_point=next(iter(ledger.held or ledger.valid), None),
        timed_out=findings.timed_out,
        trivially_bounded=trivial,
    )
    if findings.is_bounded and (proof := findings.size_proof):
        larger = findings.larger_points
        reason = f"{proved_sizes}; larger sizes were " + (
            f"only tested, at {larger:,} valid point{'s' * (larger > 1)}" if larger else "tested at no valid point"
        )
        routes = _routes([proof], *ledger.passed)
        return replace(
            evidence,
            verdict=Verdict.BOUNDED,
            reason=reason,
            size_limit=findings.size_limit,
            larger_points=larger,
            proof=proof,
            theorem=_theorem(findings, proof, truth_up_to(ledger.statement, findings.sizes, findings.size_limit)),
            routes=routes,
        )
    if points >= MIN_TESTED_POINTS:
        reason = f"no proof; no counterexample among {points:,} valid points{caveat}"
        return replace(evidence, verdict=Verdict.TESTED, reason=reason, routes=tuple(ledger.passed))
    if findings.proof is not None:
        reason = "`show` follows from the assumptions, but no point was found that meets them, so it may be vacuous"
        return replace(evidence, reason=reason, hint="check that the assumptions can hold together")
    return replace(
        evidence,
        reason=f"no proof, and only {points} valid points could be tested; `tested` needs {MIN_TESTED_POINTS}{caveat}",
    )


def _hint(findings: Findings) -> str:
    """The one piece of advice that fits best."""
    stuck = findings.stuck_at
    if findings.missing_moments and findings.proof is None:
        return _about_moments(findings)
    if findings.unproved_citations:
        return f"prove `{min(findings.unproved_citations)}` first: until then `uses` cannot apply it"
    if findings.timed_out and (findings.had_little_time or stuck is None):
        return "raise `--timeout`"
    if not findings.ledger.valid:
        return "check that the assumptions can hold together, and turn equations among them into `let`"
    if stuck is not None and stuck.is_guard and stuck.goal.conclusion.op == "tends_to":
        return "the open goal says that this limit or sum exists: assume that it has a value, or prove that in `steps`"
    if stuck is not None and stuck.is_guard:
        return "the open goal makes the statement defined: assume it, or prove it in `steps`"
    conclusion = subterms(stuck.goal.conclusion, into_binders=True) if stuck else ()
    varying = {part.op for part in conclusion if part.free}
    if varying & (FOLDS - {"all", "any"}):
        return "give the bound on one term in `steps`, as `all(... for i in range(n))`"
    if stuck is not None and any(map(_is_recurrence, stuck.goal.assumptions)):
        return "give what one iteration achieves in `steps`, as `all(... for t in range(T))`"
    if varying & TRANSCENDENTAL:
        return "give a polynomial bound for each exp, log or angle function in `steps`"
    return "give the lines of its proof in `steps`"


def _about_moments(findings: Findings) -> str:
    if not (names := [f"`{moment}`" for moment in findings.missing_moments]):
        return ""
    verb, pronoun = ("are", "they are") if names[1:] else ("is", "it is")
    # A point where `show` holds meets them, so the claim would not be vacuous.
    outlook = "the claim is proved" if findings.ledger.held else "`show` follows"
    return (
        f"{listed(names)} {verb} missing from `assume`"
        + f"; {outlook} once {pronoun} added" * findings.follows_with_moments
    )


def _is_recurrence(fact: Term) -> bool:
    """Whether it speaks of every index, and of one array at two different places."""
    entries = [part for part in subterms(fact, into_binders=True) if part.op == "index"]
    return fact.op == "all" and len({entry.args[:2] for entry in entries}) > len({entry.args[0] for entry in entries})
