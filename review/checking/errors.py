"""When a refuted step is an error, and not merely short of context. Every doubt here is for the author."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...spec.language.text.claim import Claim
from ...spec.language.text.parser import parse
from ...verify.engine.slips.finder import Slip
from ...verify.outcomes.evidence import Verdict
from ...verify.outcomes.results import Result
from ..context.assertions import Assertion
from ..context.facts import Library
from ..formulas.laws import OTHER_PARAMETERS
from ..formulas.tree import (
    Application,
    Comparison,
    Derivative,
    Integral,
    Limit,
    Moment,
    Node,
    Number,
    Symbol,
    walk,
)
from .engine import Engine
from .telling_edits import TellingEdits, names_by_side, names_in
from .trial import Trial

_WORKED_OUT = Derivative, Integral, Limit, Moment
_MAX_CONTEXTS = 2  # in which a slip is looked for


@dataclass(frozen=True)
class Error:
    trial: Trial  # in which the witness stands
    refutation: Result
    slip: Slip | None


def seek_error(
    step: Assertion,
    failed: Sequence[Trial],
    whole: Trial,
    library: Library,
    engine: Engine,
    integrated: Collection[Symbol] = (),
) -> Error | None:
    """`failed` are the trials with a counterexample, smallest first. `whole` has all that a witness must meet.

    With `integrated`, the step is about integrands in those variables, and may differ where the integrals do not.
    """
    is_complete = step.occurrence.is_complete and not integrated
    strays = _strays(step, library)
    if whole.is_partial or (not is_complete and _lacks_context(step, library)):
        return None
    if _is_in_doubt(step, whole, strays):
        return None
    claim = whole.reading.claim
    if not is_complete:
        claim = replace(claim, assume=[*whole.reading.customs, *claim.assume])
    if not is_complete and not claim.statement.has_functions and engine.screen(claim) == "passes":
        return None
    trials = [x for x in failed if not _is_in_doubt(step, x, strays) and _is_at_hand(step, x, library)]
    distinct = {_equations(trial): trial for trial in reversed(trials) if _may_be_near(trial)}
    nearest = list(distinct.values())[::-1][:_MAX_CONTEXTS]
    wanted = partial(TellingEdits, step, strays=strays, integrated=integrated)
    slips = (engine.find_slip(_defined_as(x, whole), None, wanted(x.reading)) for x in nearest)
    slip = next(filter(None, slips), None)
    if slip is None and (not is_complete or whole.reading.doubts):
        return None
    refutation = engine.check(claim)
    return Error(whole, refutation, slip) if refutation.verdict is Verdict.REFUTED else None


def _defined_as(trial: Trial, whole: Trial) -> Claim:
    """With what the related formulas need to be defined, which a mended step may need too."""
    reading, claim = trial.reading, trial.reading.claim
    shared = {name for name, key in reading.keys.items() if whole.reading.keys.get(name) == key}
    shared = {name for name in shared if claim.vars[name] == whole.reading.claim.vars[name]}
    own = {*whole.reading.claim.vars, *whole.reading.let_names}
    more = [text for text in whole.reading.conditions if names_in(parse(text)) & own <= shared]
    return replace(claim, assume=list(dict.fromkeys([*claim.assume, *more])))


def _strays(step: Assertion, library: Library) -> set[Node]:
    """Symbols that no context could explain: the text has them nowhere else, or with another shape in this display."""
    near = library.assertions[max(0, step.number - 20) : step.number + 20]
    beside = [other for other in near if other.occurrence is step.occurrence and other.is_step]
    return {
        key
        for key in step.keys
        if isinstance(key, Symbol)
        and (
            key.is_plain
            and step.vocabulary.mentions[key.letter] == 1
            or any(key in other.keys and other.ranks.get(key) != step.ranks.get(key) for other in beside)
        )
    }


def _is_in_doubt(step: Assertion, trial: Trial, strays: Collection[Node]) -> bool:
    is_demoted = any(
        not rank and step.vocabulary.likely.get(key) for key, rank in step.ranks.items() if key in step.keys
    )
    reading = trial.reading
    has_unknowns = reading.unknowns and (step.occurrence.is_complete or not _has_only_bystanders(step, trial))
    doubts = [doubt for doubt in reading.doubts if not (strays and doubt == OTHER_PARAMETERS)]
    return bool(has_unknowns or doubts or reading.conventions or step.is_doubtful or is_demoted or not step.is_usable)


def _has_only_bystanders(step: Assertion, trial: Trial) -> bool:
    """Whether each unknown, such as `p(x)`, is on both sides and has no inside, and so is as free as a symbol."""
    if not isinstance(step.tree, Comparison) or any(isinstance(x, _WORKED_OUT) for x in walk(step.tree)):
        return False
    return all(set(trial.reading.unknowns) <= names for names in names_by_side(parse(trial.reading.claim.show)))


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
    left, right = ({x for x in side.free if x.kind != "int"} for side in comparison.args)
    return len(left ^ right) <= 2 and not any(side.op == "var" for side in comparison.args)
