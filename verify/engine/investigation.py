"""One claim's investigation: which route runs when, and for how long. `verdicts` judges what it finds."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import cycle, islice, takewhile

from ...spec.language.core.algebra import conjuncts, eq
from ...spec.language.core.binders import restart_fresh_names
from ...spec.language.core.statement import Citation
from ...spec.language.core.terms import FALSE, FOLDS, TRANSCENDENTAL, Term, operators
from ...spec.language.meaning.evaluate import Point
from ...spec.language.meaning.replay import Outcome
from .. import search
from ..kernel.errors import Rejected, TooLarge
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.statements import Obligation, contradiction, obligations, truth, truth_up_to
from ..outcomes.evidence import Evidence
from ..outcomes.links import false_at, links_of
from ..provers import METHODS
from ..search.points import Ledger, WitnessFound
from ..toolkit.arithmetic import by_linear_arithmetic, without_solvers
from ..toolkit.budget import Deadline, OutOfTime, interrupting
from ..toolkit.library import library_lemma
from ..toolkit.oracle import Oracle
from ..toolkit.scheduler import Context, Disagreement, Method, Model, Session
from ..toolkit.solvers import isolate_short_runs
from ..toolkit.steps import at_values, by_substitution, follows, told
from .citations import cite, cite_step, completed, in_general, lemmas_of
from .jobs import DEFAULT_TIMEOUT, Task
from .second_opinions import derivatives_by_sympy, replay_with_cvc5
from .sizes import LARGEST_SIZE, choices_at, sizes_in, telling_choices
from .verdicts import EXACT_REPLAY, MIN_TESTED_POINTS, Findings, disagreement, judge

Stage = Callable[[Ledger, Deadline, int], None]

_USABLE_SHARE = 0.95  # of the timeout
_LONG_SHARE = 0.55  # of the timeout
_LONG_SHARE_WITH_STEPS = 0.7  # which is split between the wordings with and without them
_GRACE = 0.3  # before a method that ignores its deadline is interrupted
_PROOF_CHECK_SECONDS = 0.1
_WITNESS_CHECK_SECONDS = 0.04
_UNCHECKED_SEARCH_SECONDS = 0.5
_LINK_SECONDS = 1.0
_ADDING_SECONDS = 0.3
_ASSEMBLY_SECONDS = 1.0
_CERTIFYING_SHARE = 0.075  # of the timeout
_CERTIFYING_SHARE_IF_PLAIN = 0.004  # a claim that z3 could take as it stands must not get much slower than that
_THOROUGH_SECONDS = 0.4
_DRAWS_AT_SIZES = 150
_CROSS_CHECKERS = ("evaluation", "split", "identity", "z3", "entries")  # these start at once; the others load first


def investigate(task: Task, report: Callable[[Evidence], None] = lambda evidence: None) -> Evidence:
    """Decide a statement in this process. `report` gets what is known so far, in case the process is killed."""
    restart_fresh_names()
    isolate_short_runs(task.after_crash)
    investigation = _Investigation(task, report)
    try:
        with task.notation.in_force():
            investigation.run()
            return judge(investigation.findings)
    except Disagreement as error:
        return disagreement(error)


def would_follow(task: Task, report: Callable[[Evidence], None] = lambda evidence: None) -> bool:
    """Whether `show` is proved from the assumptions. It is no verdict, since they need not hold together."""
    restart_fresh_names()
    with suppress(WitnessFound):
        return _Investigation(task, report).only_prove()
    return False


class _Investigation:
    def __init__(self, task: Task, report: Callable[[Evidence], None]) -> None:
        self.task, self.statement, self._report = task, task.statement, report
        self.deadline = Deadline(task.timeout * _USABLE_SHARE)
        self.session = Session(METHODS, self._offer_model, Oracle(lemmas_of(task), library_lemma))
        # Proofs about closed forms have a session of their own, whose models are no points of the claim.
        aside = Session(METHODS, oracle=self.session.oracle) if self.statement.has_functions else None
        self.ledger = Ledger(task.statement, aside)
        unproved = frozenset(citation.claim_id for citation in self.statement.citations).difference(task.theorems)
        self.findings = Findings(self.ledger, self.session, unproved_citations=unproved)
        self.findings.had_little_time = task.timeout < DEFAULT_TIMEOUT
        self._fixed_sizes: Mapping[Term, int] = {}
        self._methods: Sequence[Method] = METHODS
        self._cited: list[Proof] = []
        self._optional: list[Proof] = []  # steps and citations in general, which a goal is also tried without
        self._has_steps = bool(task.progress.steps)
        self._wordings: dict[Obligation, list[Goal]] = {}  # with all the proved steps as facts, and then with others
        self._size_cases: list[Proof] = []
        self._search_was_cut = self._sizes_were_cut = False
        self._cut_short = False  # whether the last failed attempt wanted more time

    def run(self) -> None:
        findings = self.findings
        with suppress(WitnessFound):
            self._seek()
        needed_search = self.task.expect != "true" or self.ledger.passed.total() < MIN_TESTED_POINTS
        findings.timed_out |= not self.deadline.left or (self._search_was_cut and needed_search)
        findings.timed_out |= self._sizes_were_cut and not findings.is_bounded
        self._report(judge(findings))
        self._methods = [method for method in METHODS if method.name in _CROSS_CHECKERS]
        if self.ledger.witnesses:
            self._confirm_witness()
            self._refute_other_links()
        elif findings.proof is not None:
            with suppress(WitnessFound):
                self._confirm_proof()
        if self.statement.is_random and Outcome.UNDEFINED in self.ledger.witnesses and not findings.missing_moments:
            with suppress(WitnessFound):
                self._grant_integrability()
        with self._limit(3) as deadline:
            findings.derivation = derivatives_by_sympy(self.statement, self.ledger.valid, deadline)
        if findings.contradiction is not None:
            findings.contradiction = self._certified(findings.contradiction)
        elif findings.proof is not None and self.ledger.valid:
            findings.proof = self._certified(findings.proof)
        elif findings.size_proof is not None and findings.is_bounded and not self.ledger.witnesses:
            findings.size_proof = self._certified(findings.size_proof)
        if self.ledger.evaluations:
            for found in judge(findings).evaluations:
                if self.session.checker.trusts(found.proof):
                    self.ledger.evaluations.add(replace(found, proof=self._certified(found.proof)))

    def only_prove(self) -> bool:
        self._has_steps = True  # among the assumptions
        self._set_obligations()
        for share in (0.15, 1.0):
            if self.findings.proof is None:
                self._prove(share * self.task.timeout)
        return self.findings.proof is not None

    def _seek(self) -> None:
        """Alternate search and proof, cheapest first. A witness ends it at once."""
        findings, timeout = self.findings, self.task.timeout
        self._search(self._offer_earlier_points, 0.05 * timeout)
        self._search(search.quick_search, max(0.5, 0.1 * timeout * self.statement.has_functions))
        self._search(search.resume, 0.15 * timeout)
        self._set_obligations()
        findings.sizes = sizes_in([part.goal for part in findings.obligations], self.statement.sizes)
        long_share = _LONG_SHARE_WITH_STEPS if self._has_steps else _LONG_SHARE * self.statement.has_functions
        for stage, searching, proving in (
            (None, 0, 0.08),
            (search.main_search, 0.1, 0.3),
            (search.deep_search, 0.15, 1.0),
        ):
            # Each attempt starts afresh, so a long argument needs one long attempt more than it needs two.
            is_long = stage is search.main_search and findings.timed_out and long_share > 0
            if stage is not None and findings.proof is None:
                self._search(stage, searching * timeout)
                self._search(search.resume, 0.2 * timeout)
                if not is_long:
                    self._climb_sizes(0.07 * timeout)
                if stage is search.deep_search:  # the last proof attempt may take all the time that is left
                    self._support_size_limit(0.04 * timeout)
                self._report(judge(replace(findings, timed_out=True)))
            if not self.ledger.valid:
                self._meet_assumptions(stage or search.main_search, min(proving, 0.4) * timeout / 2)
            if findings.contradiction is not None:
                return
            if findings.proof is None:
                self._prove((long_share if is_long else proving) * timeout)
            if findings.proof is not None and self.ledger.valid:
                return
            if stage is None and self.statement.is_random and findings.proof is None and not findings.timed_out:
                self._grant_integrability()
        if findings.proof is None:
            self._climb_sizes(min(0.15 * timeout, 0.8 * self.deadline.left))
            self._support_size_limit(0.1 * timeout)
            self._search(search.last_search, min(0.3 * timeout, 0.7 * self.deadline.left))
            self._search(search.resume, 0.8 * self.deadline.left)
        else:
            self._meet_assumptions(search.deep_search, self.deadline.left / 2)

    @contextmanager
    def _limit(self, seconds: float) -> Iterator[Deadline]:
        deadline = self.deadline.within(seconds)
        with suppress(OutOfTime), interrupting(deadline.left + _GRACE):
            yield deadline

    def _search(self, stage: Stage, seconds: float, ledger: Ledger | None = None) -> None:
        try:
            with self._limit(seconds) as deadline:
                stage(ledger or self.ledger, deadline, self.task.seed)
        except Exception as error:  # a search proves nothing, so its failure need not cost the claim
            if deadline.left:
                self.session.faults.append(f"search: {error!r}")
        self._search_was_cut |= not deadline.left

    def _attempt(self, goal: Goal, seconds: float, only: Collection[str] = ()) -> Proof | None:
        self.session.methods, self.session.open_goals = self._methods, set()
        cut_short = True
        with self._limit(seconds) as deadline:
            context = Context(self.session, deadline)
            if (proof := context.prove(goal, only=only)) is not None:
                return proof
            cut_short = context.wants_more_time
        self._cut_short = cut_short
        return None

    def _offer_earlier_points(self, ledger: Ledger, deadline: Deadline, seed: int) -> None:
        names = [variable.term.name for variable in self.statement.variables]
        for point in reversed(self.task.progress.points):
            deadline.check()
            search.offer(ledger, {name: point[name] for name in names if name in point}, EXACT_REPLAY, deadline)

    def _offer_model(self, model: Model, route: str) -> None:
        sizes = {size: Fraction(value) for size, value in self._fixed_sizes.items()}
        self.ledger.offer_model({**model, **sizes}, route)

    def _checked(self, proof: Proof) -> Proof | None:
        """Complete and check a proof that was put together here. This is quick, and may pass the deadline."""
        try:
            with suppress(OutOfTime), interrupting(_ASSEMBLY_SECONDS + _GRACE):
                return self.session.checked(proof, Deadline(_ASSEMBLY_SECONDS))
            self.findings.timed_out = True
        except Rejected as error:
            self.session.faults.append(f"{proof.method}: {error!r}")
        return None

    def _certified(self, proof: Proof) -> Proof:
        """The proof with no step left to a solver, if that is quickly done, and otherwise as it is."""
        is_plain = proof.goal.operators.isdisjoint(TRANSCENDENTAL | FOLDS) and not self.findings.sizes
        share = _CERTIFYING_SHARE * self.task.timeout
        spent = _USABLE_SHARE * self.task.timeout - self.deadline.left
        seconds = _CERTIFYING_SHARE_IF_PLAIN * self.task.timeout if is_plain else share + min(spent, share)
        deadline = Deadline(min(seconds, self.deadline.left + _GRACE))
        try:
            with suppress(OutOfTime), interrupting(deadline.left + _GRACE):
                thorough = deadline.left >= _THOROUGH_SECONDS
                if certified := without_solvers(proof, self.session.forms, deadline.check, thorough=thorough):
                    self.session.checker.check(certified)
                    return certified
        except (RecursionError, TooLarge):
            pass
        except Exception as error:  # the proof stands without certificates
            if deadline.left:
                self.session.faults.append(f"certificates: {error!r}")
        return proof

    def _set_obligations(self) -> None:
        statement, known = self.statement, contradiction(self.statement)
        self._cited = self._citing(statement.citations)
        general = self._citing(list(filter(None, map(in_general, statement.citations))))
        proofs = (self._checked(cite_step(*step, statement, known)) for step in self.task.progress.steps.items())
        steps = list(filter(None, proofs))
        self._optional = [*steps, *general]
        choices = dict.fromkeys(map(tuple, (steps, [], steps[-1:], self._optional)))
        wordings = [obligations(statement, tuple(x.goal.conclusion for x in (*self._cited, *some))) for some in choices]
        self.findings.obligations = wordings[0]
        self.session.aims = [part.goal.conclusion for part in wordings[0]]
        self._wordings = {parts[0]: [part.goal for part in parts] for parts in zip(*wordings, strict=True)}

    def _in_any_wording(
        self, obligation: Obligation, deadline: Deadline, attempt: Callable[[Goal, float], Proof | None]
    ) -> Proof | None:
        """A fact that is not needed can stop a method, so steps must not be forced on a goal."""
        goals, was_cut = self._wordings[obligation], False
        for number, goal in enumerate(goals):
            share = 1 if number == len(goals) - 1 else 0.5 if number == 0 else 0.7
            if proof := attempt(goal, share * deadline.left):
                return proof
            was_cut |= self._cut_short
        self._cut_short = was_cut
        return None

    def _by_adding_steps(self, obligation: Obligation) -> Proof | None:
        """Most lines of a proof only combine earlier ones, however hard those are. Fewer steps bring fewer trusts."""
        whole, *others = self._wordings[obligation]
        if (proof := self._by_linear_arithmetic(whole)) is None:
            return None
        return next(filter(None, map(self._by_linear_arithmetic, others)), proof)

    def _by_linear_arithmetic(self, goal: Goal) -> Proof | None:
        if goal in self.session.proved:
            return self.session.proved[goal]
        proof = None
        if self._has_steps:
            with self._limit(_ADDING_SECONDS) as deadline, suppress(TooLarge, RecursionError):
                proof = by_linear_arithmetic(goal, self.session.forms, deadline.check)
        if proof and (
            proof := self._checked(told(proof, "linear arithmetic", "It is a combination of what is known."))
        ):
            self.session.proved[goal] = proof
        return proof

    def _help_for(self, proofs: Sequence[Proof]) -> list[Proof]:
        """The citations, and the optional facts that the proofs assume."""
        assumed = {fact for proof in proofs for fact in proof.goal.assumptions}
        assumed.difference_update(contradiction(self.statement).assumptions)
        return [*self._cited, *(x for x in self._optional if assumed.intersection(conjuncts(x.goal.conclusion)))]

    def _citing(self, citations: Sequence[Citation]) -> list[Proof]:
        known, prove = contradiction(self.statement), partial(self._attempt, seconds=0.1 * self.task.timeout)
        proofs = []
        for entry in citations:
            theorem = self.task.theorems.get(entry.claim_id)
            for citation in completed(entry, theorem, self.statement) if theorem else ():
                if theorem and (proof := self._checked(cite(citation, theorem, self.statement, known, prove))):
                    known = known.assuming(proof.goal.conclusion)
                    proofs.append(proof)
        return proofs

    def _prove(self, seconds: float) -> None:
        findings, deadline = self.findings, self.deadline.within(seconds)
        premises = []
        for obligation in findings.obligations:
            proof = self._by_adding_steps(obligation) or self._in_any_wording(obligation, deadline, self._attempt)
            if proof is None:
                findings.stuck_at, findings.timed_out = obligation, self._cut_short
                return
            step = ("This shows that a part of the claim is defined.",) * obligation.is_guard
            premises.append(replace(proof, steps=(*step, *proof.steps)))
        findings.timed_out = False
        whole, parts = truth(self.statement), (*self._help_for(premises), *premises)
        if [part.goal for part in parts] == [whole]:
            findings.proof = self._checked(parts[0])
        else:
            why = "The claim is defined and true because each of these holds."
            findings.proof = self._checked(told(follows(whole, *parts), "obligations", why))

    def _grant_integrability(self) -> None:
        """See which moments the claim needs and does not assume, and whether it would follow from them."""
        self._methods, missing = METHODS, list[Term]()
        deadline = self.deadline.within(0.5 * self.task.timeout)
        for part in self.findings.obligations or obligations(self.statement):
            is_moment = part.is_guard and "integrable" in operators(part.goal.conclusion)
            seconds = deadline.left / (4 if is_moment else 1)
            if not seconds or (not missing and not is_moment and not part.is_guard):
                break
            if self._attempt(part.goal.assuming(*missing), seconds) is None:
                if not is_moment or self._cut_short:
                    break
                missing.append(part.goal.conclusion)
                self.findings.missing_moments = tuple(missing)
        else:
            self.findings.follows_with_moments = True

    def _climb_sizes(self, seconds: float) -> None:
        findings, deadline = self.findings, self.deadline.within(seconds)
        while findings.sizes and findings.size_limit < LARGEST_SIZE:
            cases = list(self._size_cases)
            for choice in choices_at(findings.sizes, findings.size_limit + 1):
                at_choice, proofs = truth(self.statement).assuming(*map(eq, choice, choice.values())), []
                for obligation in findings.obligations:
                    proof = self._in_any_wording(obligation, deadline, partial(self._where_sizes_are, choice))
                    self._sizes_were_cut = proof is None and self._cut_short
                    if proof is None:
                        return
                    proofs.append(proof)
                cases.append(follows(at_choice, *self._help_for(proofs), *proofs))
            whole = truth_up_to(self.statement, findings.sizes, findings.size_limit + 1)
            proof = self._checked(told(follows(whole, *cases), "size by size", "Each size is proved on its own."))
            if proof is None:
                return
            findings.size_limit, findings.size_proof, self._size_cases = findings.size_limit + 1, proof, cases

    def _support_size_limit(self, seconds: float) -> None:
        """Look for the valid point within the limit that `bounded` needs, and then test larger sizes."""
        findings, deadline = self.findings, self.deadline.within(seconds)
        sizes, limit = findings.sizes, findings.size_limit

        def sample(first: int, last: int, wanted: Callable[[], bool], seconds: float) -> None:
            choices = takewhile(lambda _: wanted(), islice(cycle(telling_choices(sizes, first, last)), _DRAWS_AT_SIZES))
            was_cut = self._search_was_cut
            self._search(partial(search.sample_sizes, choices=choices), seconds)
            self._search_was_cut = was_cut

        sample(1, limit, lambda: not findings.is_bounded, deadline.left / 3)
        for choice in telling_choices(sizes, 1, limit):
            if findings.is_bounded or not deadline.left:
                break
            self._at_sizes(contradiction(self.statement), choice, deadline.left / 2)  # a solver's model is offered
        if findings.is_bounded:
            sample(limit + 1, limit + 3, lambda: findings.larger_points < MIN_TESTED_POINTS, deadline.left)

    def _at_sizes(self, goal: Goal, choice: Mapping[Term, int], seconds: float) -> Proof | None:
        self._fixed_sizes = choice
        try:
            return self._attempt(at_values(goal, choice), seconds)
        finally:
            self._fixed_sizes = {}

    def _where_sizes_are(self, choice: Mapping[Term, int], goal: Goal, seconds: float) -> Proof | None:
        proof = self._at_sizes(goal, choice, seconds)
        return proof and by_substitution(goal, choice, proof)

    def _meet_assumptions(self, stage: Stage, seconds: float) -> None:
        """Find a valid point, or prove that there is none: without either, a proof may be vacuous."""
        goal, deadline = contradiction(self.statement), self.deadline.within(seconds)
        self.findings.contradiction = self._attempt(goal, seconds / 4)
        if self.findings.contradiction is not None:
            return
        sizes = self.statement.sizes
        for choice in (choice for size in range(1, LARGEST_SIZE + 1) for choice in choices_at(sizes, size)):
            if self.ledger.valid or deadline.left < seconds / 2:
                break
            self._at_sizes(goal, choice, seconds / 8)
        if not self.ledger.valid:
            scout = self.ledger.about(replace(self.statement, show=FALSE))
            with suppress(WitnessFound):
                self._search(stage, deadline.left / 2, scout)
            for point in scout.witnesses.values():
                self.ledger.offer(point, "sampling")
        if not self.ledger.valid:
            self.findings.contradiction = self._attempt(goal, deadline.left)
            self._search_was_cut |= self._cut_short

    def _confirm_proof(self) -> None:
        """Let the routes that did not make the proof check it."""
        findings = self.findings
        self._search(search.spot_check, 2)
        if findings.proof is not None and any(step.rule == "method" for step in findings.proof.walk()):
            self._search(search.main_search, _UNCHECKED_SEARCH_SECONDS)  # the kernel could not check it all
        for obligation in findings.obligations:
            proof = self.session.proved.pop(obligation.goal, None)
            used = set() if proof is None else {step.route for step in proof.walk()}
            for method, route in (("z3", "z3"), ("identity", "sympy")):
                if proof is not None and route not in used and not obligation.is_guard:
                    other = self._attempt(obligation.goal, _PROOF_CHECK_SECONDS, (method, "entries"))
                    findings.confirmations += [] if other is None else [other]
                    self.session.proved.pop(obligation.goal, None)
        if self.task.second_opinion and findings.proof is not None:
            with self._limit(self.deadline.left) as deadline:
                findings.second_opinion = replay_with_cvc5(findings.proof, deadline)

    def _confirm_witness(self) -> None:
        """Give z3 and sympy their chance to disagree, look for the expected kind of witness, and simplify."""
        findings, ledger = self.findings, self.ledger
        wanted = {"false": Outcome.FALSE, "undefined": Outcome.UNDEFINED}.get(self.task.expect)
        missing = wanted is not None and wanted not in ledger.witnesses
        ledger.stops_at = {wanted} if missing and wanted else set()
        self._methods = METHODS if missing else self._methods
        first = next(iter(ledger.witnesses.values()))
        sizes = {size: int(first[size.name]) for size in self.statement.sizes}
        with suppress(WitnessFound):
            goals = [part.goal for part in obligations(self.statement)]
            seconds = (0.2 * self.task.timeout if missing else _WITNESS_CHECK_SECONDS) / len(goals)
            proofs = [self._at_sizes(goal, sizes, seconds) for goal in goals]
            if all(proof is not None for proof in proofs):
                raise Disagreement(f"the claim was proved, and yet it fails at {dict(first)}")
            for stage in (search.quick_search, search.main_search) if missing else ():
                self._search(stage, 0.15 * self.task.timeout)
        outcome = wanted if wanted is not None and wanted in ledger.witnesses else next(iter(ledger.witnesses))
        findings.witness = ledger.witnesses[outcome]
        with self._limit(min(2, 0.2 * self.task.timeout)) as deadline:
            findings.witness = search.simplest_witness(self.statement, findings.witness, outcome, deadline)

    def _refute_other_links(self) -> None:
        """Give each link of a chain that holds at the witness a short search of its own."""
        findings, links = self.findings, links_of(self.statement)
        if not links or findings.witness is None:
            return
        self._report(judge(findings))
        deadline = self.deadline.within(0.2 * self.task.timeout)
        for link in links:
            if (
                deadline.left
                and false_at(link, [findings.witness, *findings.link_witnesses], self.ledger.settle) is None
            ):
                task = replace(self.task, statement=link, timeout=min(_LINK_SECONDS, deadline.left))
                other = _Investigation(task, lambda evidence: None)
                other.ledger = self.ledger.about(link)
                findings.link_witnesses += other.only_refute()

    def only_refute(self) -> list[Point]:
        """A point where `show` is false, if one is soon found. A quick proof spares the longer search."""
        self.ledger.stops_at = {Outcome.FALSE}
        self._methods = [method for method in METHODS if method.name in _CROSS_CHECKERS]
        with suppress(WitnessFound):
            self._search(search.quick_search, 0.2 * self.task.timeout)
            if self._attempt(truth(self.statement), _PROOF_CHECK_SECONDS) is None:
                self._search(search.main_search, 0.7 * self.deadline.left)
        if (point := self.ledger.witnesses.get(Outcome.FALSE)) is None:
            return []
        with self._limit(self.deadline.left) as deadline:
            point = search.simplest_witness(self.statement, point, Outcome.FALSE, deadline)
        return [point]
