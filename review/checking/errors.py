"""When a refuted step is an error, and not merely short of context. Every doubt here is for the author."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...spec.language.text import syntax
from ...spec.language.text.parser import parse
from ...verify.engine.slips.edits import Edit, difference, sides_of
from ...verify.engine.slips.finder import Slip
from ...verify.outcomes.evidence import Verdict
from ...verify.outcomes.results import Result
from ..context.assertions import Assertion
from ..context.facts import Library
from ..formulas.tree import Application, Comparison, Derivative, Integral, Limit, Moment, Number, Symbol, walk
from .engine import Engine
from .trial import Trial

_WORKED_OUT = Derivative, Integral, Limit, Moment
_MAX_CONTEXTS = 2  # in which a slip is looked for


@dataclass(frozen=True)
class Error:
    trial: Trial  # in which the witness stands
    refutation: Result
    slip: Slip | None


def seek_error(
    step: Assertion, failed: Sequence[Trial], whole: Trial, library: Library, engine: Engine
) -> Error | None:
    """`failed` are the trials with a counterexample, smallest first. `whole` has all that a witness must meet."""
    is_complete = step.occurrence.is_complete
    if _is_in_doubt(step, whole) or whole.is_partial or (not is_complete and _lacks_context(step, library)):
        return None
    claim = whole.reading.claim
    if not is_complete:
        claim = replace(claim, assume=[*whole.reading.customs, *claim.assume])
    if not is_complete and engine.screen(claim) == "passes":
        return None
    trials = [trial for trial in failed if not _is_in_doubt(step, trial) and _is_at_hand(step, trial, library)]
    distinct = {_equations(trial): trial for trial in reversed(trials) if _may_be_near(trial)}
    slips = (_slip_in(trial, engine) for trial in list(distinct.values())[::-1][:_MAX_CONTEXTS])
    slip = next(filter(None, slips), None)
    if slip is None and not is_complete:
        return None
    refutation = engine.check(claim)
    return Error(whole, refutation, slip) if refutation.verdict is Verdict.REFUTED else None


def _is_in_doubt(step: Assertion, trial: Trial) -> bool:
    is_demoted = any(
        not rank and step.vocabulary.likely.get(key) for key, rank in step.ranks.items() if key in step.keys
    )
    reading = trial.reading
    has_unknowns = reading.unknowns and (step.occurrence.is_complete or not _has_only_bystanders(step, trial))
    return bool(
        has_unknowns or reading.doubts or reading.conventions or step.is_doubtful or is_demoted or not step.is_usable
    )


def _has_only_bystanders(step: Assertion, trial: Trial) -> bool:
    """Whether each unknown, such as `p(x)`, is on both sides and has no inside, and so is as free as a symbol."""
    if not isinstance(step.tree, Comparison) or any(isinstance(x, _WORKED_OUT) for x in walk(step.tree)):
        return False
    return all(set(trial.reading.unknowns) <= names for names in _symbols(parse(trial.reading.claim.show)))


def _lacks_context(step: Assertion, library: Library) -> bool:
    """Whether the author points to something that could not be read."""
    recent = library.assertions[max(0, step.number - 20) : step.number]
    in_sentence = (x for x in recent if x.occurrence.sentence == step.occurrence.sentence and not x.is_step)
    pointers = [*library.cited_by(step), *in_sentence]
    if not step.is_first_link:  # what the sentence cites leads to the first line of a chain
        pointers = [other for other in pointers if not set(other.labels).isdisjoint(step.own_citations)]
    if any(other.tree is None for other in pointers):
        return True
    return isinstance(step.tree, Comparison) and all(
        isinstance(x, Symbol | Number) for x in (step.tree.left, step.tree.right)
    )


def _is_at_hand(step: Assertion, trial: Trial, library: Library) -> bool:
    """Whether its equations surely still apply. A name on the left of a new display may be getting a new value."""
    cited = library.cited_by(step)
    left = step.tree.left if isinstance(step.tree, Comparison) and step.is_first_link and step.is_equation else None
    renamed = (
        left.function
        if isinstance(left, Application)
        else step.vocabulary.key(left)
        if isinstance(left, Symbol)
        else None
    )
    equations = [other for other in trial.context.facts if other.is_equation]
    if len(equations) > 1 or any(x not in cited and x.occurrence is not step.occurrence for x in equations):
        return False
    for other in trial.context.members:
        if other.is_equation and other not in cited and other.occurrence is not step.occurrence:
            is_far = other.occurrence.place.section != step.occurrence.place.section and not other.is_given
            if is_far or renamed in other.keys:
                return False
    return True


def _equations(trial: Trial) -> frozenset[Assertion]:
    return frozenset(other for other in trial.context.members if other.is_equation)


def _may_be_near(trial: Trial) -> bool:
    """Whether one edit could be enough. It is not, if the sides speak of different things and nothing links them."""
    statement = trial.reading.claim.statement
    comparison = statement.show
    if comparison.op != "eq" or any(other.is_equation for other in trial.context.facts):
        return True
    left, right = (side.free.difference(statement.sizes) for side in comparison.args)
    return len(left ^ right) <= 2 and not any(side.op == "var" for side in comparison.args)


def _slip_in(trial: Trial, engine: Engine) -> Slip | None:
    statement = parse(trial.reading.claim.show)
    is_equation = isinstance(statement, syntax.Chain) and statement.operators == ("==",)
    known = {difference(parse(text)) for text in trial.reading.premises}

    def is_wanted(edit: Edit) -> bool:
        if not is_equation and edit.kind != "direction":
            return False  # some edit weakens almost any bound until it holds
        terms = difference(edit.statement)
        if terms in known or frozenset((term, -count) for term, count in terms) in known:
            return False  # two formulas that differ in one place are often two cases
        # A symbol that stands on one side only has most likely been substituted for another.
        return edit.kind != "symbol" or not trial.reading.unknowns and _symbols(edit.statement) == _symbols(statement)

    return engine.find_slip(trial.reading.claim, None, is_wanted)


def _symbols(statement: syntax.Node) -> list[set[str]]:
    return [{name.name for name in syntax.free_names(side)} for side in sides_of(statement)]
