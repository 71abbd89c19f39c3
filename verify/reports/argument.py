"""A proof for a reader: every named step once, and the few of them that make its main argument."""

from __future__ import annotations

import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from ...spec.language.core.algebra import conjuncts
from ...spec.language.core.terms import FALSE, TRUE, Term
from ...spec.language.text.claim import Claim
from ...spec.language.text.loader import library
from ..kernel.proof import Proof
from ..kernel.statements import obligations
from ..outcomes.results import Result
from ..toolkit.library import stored_proof_path
from ..toolkit.proof_data import from_data
from .model import proof_notation
from .naming import Names, numbered_in

_READABLE = 170  # characters. What is longer has been multiplied out, or has lost the author's names
INLINE = 30  # characters. A sentence gives a longer statement by its number
_MAX_LINES = 10
_PARTS, _ASSUMED = "obligations", "assumption"
_SPLITTING = (_PARTS, "induction", "each part", "logic")  # methods whose premises are the argument, however easy
# Methods that a paper leaves to its reader.
_ROUTINE = frozenset(
    {
        *(_ASSUMED, "z3", "cvc5", "arithmetic", "linear arithmetic", "exact evaluation", "normal form"),
        *("elementary normal form", "entry by entry", "generic index", "instances", "unfolding"),
    }
)
_QUOTED = re.compile(r"`([^`]+)`")


@dataclass(eq=False)
class Step:
    """Under the claim's assumptions and its own `hypotheses`, `shows` holds for all values of its `variables`."""

    proof: Proof
    shows: str
    assumptions: list[str]  # all that its goal has
    hypotheses: list[str]  # on which those rest, beside the claim's
    facts: list[str]  # assumptions that were derived between it and the step above
    variables: list[str]  # those that the claim does not have
    sentences: list[str]
    premises: list[Step]
    is_guard: bool
    parent: Step | None = None  # under which it is printed, if several steps use it
    number: int = 0

    @property
    def is_contradiction(self) -> bool:
        return self.proof.goal.conclusion is FALSE

    @property
    def is_readable(self) -> bool:
        is_short = len(self.shows) <= _READABLE and sum(map(len, self.hypotheses)) <= _READABLE
        return is_short and self.proof.goal.conclusion is not TRUE

    @cached_property
    def is_routine(self) -> bool:
        return self.proof.method in _ROUTINE and all(premise.is_routine for premise in self.premises)

    @cached_property
    def work(self) -> list[Proof]:
        """The kernel's steps that this one stands for."""
        found, stack = {self.proof: None}, list(self.proof.premises)
        while stack:
            if (proof := stack.pop()) not in found and not proof.method:
                found[proof] = None
                stack += proof.premises
        return list(found)

    def below(self) -> Iterator[Step]:
        """This step and those printed under it."""
        yield self
        for premise in self.premises:
            if premise.parent is self:
                yield from premise.below()


@dataclass(eq=False)
class Line:
    """A step of the main argument, with the steps that are folded into it."""

    step: Step
    sentences: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    folded: list[Step] = field(default_factory=list)

    @property
    def numbers(self) -> list[str]:
        return [f"({line.step.number})" for line in self.lines]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(step.proof.method for step in self.folded if step.proof.method != _ASSUMED))


@dataclass(frozen=True)
class Argument:
    root: Step
    steps: Sequence[Step]  # from the root down
    main: Line

    @property
    def guards(self) -> list[Step]:
        """The parts which show that the claim is defined."""
        return [step for step in self.root.premises if step.is_guard]

    @property
    def rules(self) -> Counter[str]:
        """How often the proof uses each rule of the kernel."""
        return Counter(proof.rule for proof in self.root.proof.walk())

    @property
    def axioms(self) -> list[str]:
        used = (proof for proof in self.root.proof.walk() if proof.rule in ("axiom", "witness"))
        return sorted({str(proof.arguments[0]).replace("_", " ") for proof in used})


def argument_of(result: Result, proof: Proof) -> Argument:
    claim = result.claim if isinstance(result.claim, Claim) else None
    with proof_notation(result):
        reader = _Reader(proof, claim)
    steps = list(reader.root.below())
    _name_variables(steps, claim, reader.taken)
    main = _main_argument(reader.root)
    for number, step in enumerate(dict.fromkeys((*(line.step for line in _lines(main)), *steps))):
        step.number = number
    return Argument(reader.root, steps, main)


def proof_to_show(result: Result) -> Proof | None:
    """A lemma of the library is proved at once by citing itself. The proof that the kernel then checks is stored."""
    claim, proof = result.claim, result.proof
    if proof and claim.id in cited_by(proof.walk()) and library().get(claim.id) is claim:
        with suppress(OSError):
            return from_data(json.loads(stored_proof_path(claim.id).read_bytes()))
    return proof


def cited_by(proofs: Iterable[Proof]) -> list[str]:
    """The kernel's names for the lemmas that these steps cite."""
    return list(dict.fromkeys(str(proof.arguments[0]) for proof in proofs if proof.rule == "lemma"))


class _Reader:
    """Finds the named steps, and tells what each supposes from what has been derived for it."""

    def __init__(self, proof: Proof, claim: Claim | None) -> None:
        self._root, self._texts = proof, dict[Term, str]()
        self._own = {x.term for x in claim.statement.variables} if claim else set(proof.goal.variables)
        self._guards = {x.goal.conclusion for x in obligations(claim.statement) if x.is_guard} if claim else set()
        self._rests_on: dict[Term, tuple[Term, ...]] = dict.fromkeys(proof.goal.assumptions, ())
        self._found: dict[Proof, list[Step]] = {}
        self.taken: set[str] = set()  # the names of variables that have no number
        (self.root,) = self._named(proof, frozenset(proof.goal.assumptions))

    def _text(self, term: Term) -> str:
        if term not in self._texts:
            self._texts[term] = repr(term)
        return self._texts[term]

    def _hypotheses(self, proof: Proof) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(x for fact in proof.goal.assumptions for x in self._rests_on[fact]))

    def _named(self, proof: Proof, above: frozenset[Term]) -> list[Step]:
        """The nearest named steps at or below `proof`. The named step above it assumes `above`."""
        if proof in self._found:
            return self._found[proof]
        known, is_named = self._rests_on, bool(proof.method) or proof is self._root
        count = len(known)
        known.update({fact: (fact,) for fact in proof.goal.assumptions if fact not in known})
        hypotheses, below = self._hypotheses(proof), list[Step]()
        for premise in proof.premises:
            below += self._named(premise, frozenset(proof.goal.assumptions) if is_named else above)
            if all(fact in known for fact in premise.goal.assumptions):
                needs = self._hypotheses(premise)
                known.update({fact: needs for fact in conjuncts(premise.goal.conclusion) if fact not in known})
        while len(known) > count:
            known.popitem()
        below = list(dict.fromkeys(below))
        self._found[proof] = [self._step(proof, hypotheses, above, below)] if is_named else below
        return self._found[proof]

    def _step(self, proof: Proof, hypotheses: Sequence[Term], above: frozenset[Term], premises: list[Step]) -> Step:
        goal, text = proof.goal, self._text
        self.taken.update(x.name for x in goal.variables)
        # One that stands for an entry or a term is called by that, and needs no introduction.
        free = {x for term in (*hypotheses, goal.conclusion) for x in term.free}
        variables = [name for name in set(map(text, free)).difference(map(text, self._own)) if name.isidentifier()]
        facts = (x for x in goal.assumptions if x not in above and x not in hypotheses and x not in self._guards)
        step = Step(
            proof,
            text(goal.conclusion),
            list(map(text, goal.assumptions)),
            list(map(text, hypotheses)),
            [text(fact) for fact in facts if fact not in self._root.goal.assumptions],
            sorted(variables),
            list(proof.steps),
            sorted(premises, key=lambda premise: premise.is_guard),
            goal.conclusion in self._guards and proof is not self._root,
        )
        for premise in premises:
            premise.parent = premise.parent or step
        return step


def _name_variables(steps: Sequence[Step], claim: Claim | None, taken: set[str]) -> None:
    scopes: dict[Step | None, list[str]] = {None: []}
    for step in steps:
        texts = (*scopes[step.parent], *step.hypotheses, step.shows, *step.sentences, *step.assumptions)
        scopes[step] = numbered_in(texts)
    # Where the sentences have no numbers, as in the library's proofs, they use stems, and so must the statements.
    is_numbered = bool(numbered_in(text for step in steps for text in step.sentences))
    facts = [fact for step in steps for fact in step.hypotheses] if is_numbered else []
    names = Names(claim, list(scopes.values()), facts, taken)
    for step in steps:
        scope = scopes[step]
        step.shows = names.formula(step.shows, scope)
        step.sentences = [names.sentence(text, scope) for text in step.sentences]
        for formulas in (step.assumptions, step.hypotheses, step.facts, step.variables):
            formulas[:] = [names.formula(text, scope) for text in formulas]


def _main_argument(root: Step) -> Line:
    """The steps nearest the root that are neither routine nor too long to read."""
    main = Line(root)
    waiting, count = deque([main]), 0
    while waiting:
        line = waiting.popleft()
        spoken = _restatements(line.step)
        offered = _offered(spoken[-1])
        if count + len(offered) <= _MAX_LINES:
            line.lines, count = list(map(Line, offered)), count + len(offered)
            waiting += line.lines
        shown = {step for other in line.lines for step in other.step.below()}
        under = (x for step in spoken for premise in _own_premises(step) for x in premise.below())
        steps = [step for step in dict.fromkeys((*spoken, *under)) if step not in shown]
        # A step that is too long to show may still say something short, which it quotes.
        hidden = [step for step in steps if step not in spoken and not step.is_readable and not step.is_routine]
        told = [step for step in spoken if not step.is_routine and step.proof.method != _PARTS and _is_told(step)]
        line.sentences = [text for step in told for text in step.sentences]
        line.sentences += [text for step in hidden for text in step.sentences if _quotes_a_premise(text, step)]
        line.folded = [step for step in steps if step not in told and step.proof.method not in ("", _PARTS)]
    return main


def _own_premises(step: Step) -> list[Step]:
    """Those that are part of its argument."""
    return [x for x in step.premises if x.parent is step and not x.is_guard and x.proof.method != _ASSUMED]


def _restatements(step: Step) -> list[Step]:
    """The step, and each sole premise that says the same: as it is, or at the index that the step takes."""
    premises, conclusion = _own_premises(step), step.proof.goal.conclusion
    takes_index = step.proof.rule == "witness" and conclusion.op in ("all", "forall")
    if len(premises) == 1:
        is_same = premises[0].proof.goal.conclusion is conclusion
        is_all_but_guards = step.proof.method in ("", _PARTS) and premises[0].proof.goal.conclusion in conjuncts(
            conclusion
        )
        if takes_index or is_same or is_all_but_guards:
            return [step, *_restatements(premises[0])]
    return [step]


def _offered(step: Step) -> list[Step]:
    """The premises that deserve a line, or in place of one that is too long, its own."""
    premises = _own_premises(step)
    is_all_routine = step.proof.method == _PARTS and all(premise.is_routine for premise in premises)
    if step.proof.method not in _SPLITTING or is_all_routine:
        quoted = [] if step.is_routine else _QUOTED.findall(" ".join(step.sentences))
        general = [x for x in premises if x.shows in quoted and len(x.shows) > INLINE and x.variables != step.variables]
        premises = [premise for premise in premises if not premise.is_routine or premise in general]
    return [found for x in premises for found in ([x] if x.is_readable else _offered(x))]


def _is_told(step: Step) -> bool:
    quoted = (formula for text in step.sentences for formula in _QUOTED.findall(text))
    return bool(step.sentences) and all(len(formula) <= _READABLE for formula in quoted)


def _quotes_a_premise(sentence: str, step: Step) -> bool:
    quoted = _QUOTED.findall(sentence)
    return any(premise.is_readable and premise.shows in quoted for premise in step.premises)


def _lines(line: Line) -> Iterator[Line]:
    yield line
    for other in line.lines:
        yield from _lines(other)
