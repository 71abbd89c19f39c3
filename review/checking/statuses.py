"""The status of one step, from the engine's verdicts and from the step's place in the text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from ...spec.language.text.parser import parse
from ...spec.language.text.unparse import to_text
from ...verify.engine.slips.edits import sides_of
from ...verify.outcomes.evidence import Verdict
from ...verify.outcomes.results import Result
from ..context.assertions import Assertion
from ..context.facts import Context, Library, Surroundings, is_same
from ..formulas.densities import is_product_rule
from ..formulas.tree import Ambiguous, Application, Comparison, Quantity, Symbol, Unreadable
from ..formulas.vocabulary import Ranks
from .engine import Engine
from .errors import Error, seek_error
from .findings import Finding, Premise, Status
from .proving import Search, seek_proof
from .reductions import Reduction, reductions_of
from .trial import Trial, trial_of

Pose = Callable[[Context], Trial]


class StepJudge:
    def __init__(
        self,
        step: Assertion,
        library: Library,
        engine: Engine,
        status_of: Callable[[Assertion], Status],
        is_sound: Callable[[Assertion], bool],
    ) -> None:
        self._step, self._library, self._engine = step, library, engine
        self._status_of, self._is_sound = status_of, is_sound
        self._surroundings = Surroundings(step, library, is_sound)
        self._blank = Finding(file=step.at.file, line=step.at.line, lines=step.lines, status=Status.OPEN)

    def finding(self) -> Finding:
        step = self._step
        try:
            if step.tree is None:
                raise step.problem or Unreadable("it was not read")
            pose = cache(partial(trial_of, step, step.tree, library=self._library))
            bare = pose(Context())
        except Unreadable as problem:
            status = Status.GIVEN if step.is_given else Status.OPEN if isinstance(problem, Ambiguous) else Status.UNREAD
            return replace(self._blank, status=status, reason=f"{'not used, since ' * step.is_given}{problem}")
        if step.is_given:
            return self._as_read(bare, Status.GIVEN, "the text puts it forward")
        searches: dict[Pose, Search] = {pose: seek_proof(self._surroundings.contexts(), pose, self._engine)}
        if proved := searches[pose].proved:
            return self._proved(*proved)
        reductions = list(reductions_of(step, self._surroundings.leading_here()))
        if found := next(filter(None, map(self._by_reduction, reductions)), None):
            return found
        if not is_product_rule(step.tree) and (closely := self._close_reading(step, bare)):  # never its own proof
            surroundings = Surroundings(replace(step, is_close=True), self._library, self._is_sound)
            searches[closely] = seek_proof(surroundings.contexts(), closely, self._engine)
            if proved := searches[closely].proved:
                return self._proved(*proved)
        for reader, search in searches.items():
            if search.failed and (step.occurrence.is_complete or not self._introduces_a_name()):
                whole = reader(self._everything(self._surroundings))
                if error := seek_error(step, search.failed, whole, self._library, self._engine):
                    return self._error(error)
        return self._unsettled(bare, [pair for search in searches.values() for pair in search.unsettled])

    def _close_reading(self, step: Assertion, bare: Trial) -> Pose | None:
        """With integrals, moments and usual abbreviations written out, if it has any. Most steps do without."""
        assert step.tree is not None
        pose = cache(partial(trial_of, step, step.tree, library=self._library, is_close=True))
        try:
            reading = pose(Context()).reading
        except Unreadable:
            return None
        return pose if reading.conventions or reading.claim.show != bare.reading.claim.show else None

    def _is_established(self, other: Assertion) -> bool:
        return all(self._status_of(link) in (Status.HOLDS, Status.GIVEN) for link in other.links or (other,))

    def _as_read(self, trial: Trial, status: Status, reason: str) -> Finding:
        reading = trial.reading
        return replace(self._blank, status=status, reason=reason, claim=reading.claim, unknowns=reading.unknowns)

    def _with_premises(self, trial: Trial, status: Status, reason: str) -> Finding:
        return replace(self._as_read(trial, status, reason), given=trial.premises(self._is_established))

    def _proved(self, trial: Trial, result: Result, how: str = "") -> Finding:
        if forced := trial.reading.forced:
            return self._with_premises(trial, Status.OPEN, f"its shapes fit only if `{forced[0]}`")
        if self._step.is_doubtful:
            return self._with_premises(trial, Status.OPEN, "proved as read, but its rows might be joined otherwise")
        return replace(self._with_premises(trial, Status.HOLDS, how), trusts=result.trusts)

    def _by_reduction(self, reduction: Reduction) -> Finding | None:
        step = replace(self._step, tree=reduction.statement, ranks=self._ranks_with(reduction.earlier))
        surroundings = Surroundings(step, self._library, self._is_sound)
        pose = cache(partial(trial_of, step, reduction.statement, library=self._library))
        try:
            closely = self._close_reading(step, pose(Context()))
        except Unreadable:
            return None
        searches, contexts = [], partial(self._contexts_for, reduction, surroundings)
        for reader in (pose, closely) if closely and closely(Context()).reading.conventions else (pose,):
            searches.append(seek_proof(contexts(), reader, self._engine))
            if proved := searches[-1].proved:
                return self._through(reduction.earlier, self._proved(*proved, reduction.how))
        if reduction.earlier or not reduction.is_of_integrands or not searches[0].failed:
            return None
        whole = pose(reduction.narrowed(self._everything(surroundings)))
        error = seek_error(step, searches[0].failed, whole, self._library, self._engine, reduction.variables)
        return self._error(error) if error else None

    def _contexts_for(self, reduction: Reduction, surroundings: Surroundings) -> Iterator[Context]:
        """An earlier copy of the step itself proves nothing, in whatever form the step is put."""
        for context in map(reduction.narrowed, surroundings.contexts()):
            if not any(is_same(other.tree, self._step.tree) for other in context.members):
                yield context

    def _ranks_with(self, earlier: Assertion | None) -> Ranks:
        return (earlier.ranks if earlier else {}) | self._step.ranks

    def _through(self, earlier: Assertion | None, finding: Finding) -> Finding:
        if earlier is None or earlier.tree is None:
            return finding
        text = trial_of(earlier, earlier.tree, Context(), self._library).reading.claim.show
        premise = Premise(text, earlier.at.file, earlier.at.line, not self._is_established(earlier))
        return replace(finding, given=tuple(dict.fromkeys((premise, *finding.given))))

    def _everything(self, surroundings: Surroundings) -> Context:
        return surroundings.everything(lambda other: self._is_established(other) and not other.is_given)

    def _error(self, error: Error) -> Finding:
        reason = "it is false, and the author has declared the context complete"
        finding = replace(self._with_premises(error.trial, Status.ERROR, reason), witness=error.refutation.witness)
        if error.slip is None:
            return finding
        edit = error.slip.edit
        before, after = sides_of(parse(finding.reading)), sides_of(edit.statement)
        is_on_right = edit.kind != "direction" and to_text(before[0]) == to_text(after[0])
        mended = to_text(edit.statement)
        suggestion = to_text(after[-1]) if is_on_right else mended
        return replace(finding, reason=f"{edit.kind}: {edit}", suggestion=suggestion, mended=mended)

    def _unsettled(self, bare: Trial, unsettled: Sequence[tuple[Trial, Result]]) -> Finding:
        step = self._step
        if earlier := self._surroundings.earlier_version():
            is_given = all(self._status_of(link) is Status.GIVEN for link in earlier.links or (earlier,))
            reason = f"it repeats {earlier.at.file}:{earlier.at.line}"
            return self._as_read(bare, Status.GIVEN if is_given else Status.OPEN, reason)
        if self._introduces_a_name():
            return self._as_read(bare, Status.GIVEN, "it is the first formula for its left side")
        if unsettled:
            trial, result = unsettled[0]
            how = "tested" if result.verdict in (Verdict.TESTED, Verdict.BOUNDED) else "neither proved nor refuted"
            return self._with_premises(trial, Status.OPEN, f"{how}: {result.reason}")
        reason = "it is what the theorem claims, and needs" if step.is_conclusion else "it needs"
        unknowns = ", ".join(f"`{text}`" for text in list(bare.reading.unknowns.values())[:3])
        return self._as_read(
            bare, Status.OPEN, f"{reason} facts that were not found{f', perhaps on {unknowns}' * bool(unknowns)}"
        )

    def _introduces_a_name(self) -> bool:
        step = self._step
        if step.is_conclusion or not step.is_first_link or step not in self._library.definitions:
            return False
        left = step.tree.left if isinstance(step.tree, Comparison) else None
        is_name = type(left) in (Symbol, Quantity, Application)
        return is_name and not self._surroundings.has_earlier_value(self._library.definitions[step].key)
