"""What the card of one result shows, beyond what the result itself holds."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from markupsafe import Markup

from ...base.prose import listed
from ...spec.language.text.claim import Claim
from ...spec.language.text.declarations import Declaration
from ...spec.language.text.scopes import Definition
from ...spec.language.text.tokens import normal_name
from ..outcomes.evidence import Link, Side, Verdict
from ..outcomes.results import Result
from ..outcomes.witnesses import let_values
from . import phrasing
from .argument import INLINE, Line, Step
from .mathml import Typesetter

_MAX_FOLDED = 100  # a longer formula among the routine steps stays text, which takes an eighth of the space
_MAX_IN_PROOF = 240  # characters. A longer formula is no easier to read typeset, and takes eight times the bytes
_WHOLE = re.compile(r"(\w+)(\(.*\))?")


class Value(NamedTuple):
    """A row of a counterexample's table."""

    expression: str
    exact: str
    digits: str
    meaning: str


class Card:
    def __init__(self, result: Result) -> None:
        self.result, self.set = result, Typesetter.of(result.claim)
        self.claim = claim = result.claim if isinstance(result.claim, Claim) else None
        parts = (claim.compiled, *claim.compiled.steps) if claim else ()
        self.definitions = list(dict.fromkeys(found for part in parts for found in part.definitions))

    def meaning(self, item: Definition | str) -> Markup:
        """What the author says of a definition, or of a name of the claim."""
        return self.set.remark(self._meaning(item))

    def _meaning(self, item: Definition | str) -> str:
        if self.claim is None:
            return ""
        found: Definition | Declaration | None
        if isinstance(item, str):
            scope, name = self.claim.compiled.scope, normal_name(item)
            found = scope.definitions.get(name) or scope.variables.get(name)
        else:
            found = item
        return self.claim.meaning_of(found) if found else ""

    @property
    def variables(self) -> list[tuple[list[str], str, Markup]]:
        """Names, their type and their meaning. Those that have no meaning are gathered by type."""
        groups: dict[tuple[str, Markup], list[str]] = {}
        for variable in self.claim.statement.variables if self.claim else ():
            groups.setdefault((variable.type, self.meaning(variable.name)), []).append(variable.name)
        return [(names, declared, meaning) for (declared, meaning), names in groups.items()]

    def reason(self, result: Result) -> Markup:
        """With a warning, if "true for all values" is said of arrays that have one length only."""
        is_proved = result.verdict is Verdict.PROVED
        variables = result.claim.statement.variables if isinstance(result.claim, Claim) and is_proved else ()
        fixed = [f"`{x.name}`" for x in variables if any(not length.free for length in x.term.shape)]
        limit = f"; this covers only the stated length{'s' * (len(fixed) > 1)} of {listed(fixed)}" if fixed else ""
        return self.set.prose(result.reason + limit)

    def values(self, found: Result | Link) -> list[Value]:
        """The sides of the failing comparison, and then every `let`, at the witness."""
        sides = list(found.sides)
        if isinstance(found, Result) and isinstance(found.claim, Claim) and found.point is not None:
            sides += let_values(found.claim, found.point)
        plain = {*(found.witness or {})}
        kept = {x.expression: x for x in reversed(sides) if x.expression != x.value and x.expression not in plain}
        return [self._value(kept[text]) for text in dict.fromkeys(x.expression for x in sides) if text in kept]

    def _value(self, side: Side) -> Value:
        is_number = not side.value.startswith("[")
        exact, _, digits = side.value.partition("≈ ") if is_number else (side.value, "", "")
        head = _WHOLE.fullmatch(side.expression)
        is_one_call = head is not None and _is_one_bracket(head[2] or "()")
        return Value(side.expression, exact.strip(), digits, self._meaning(head[1]) if head and is_one_call else "")

    def sentences(self, texts: Sequence[str], numbered: Sequence[Step]) -> Markup:
        """A formula that is the statement of a numbered step is given by that number."""
        for step in numbered:
            texts = [
                text.replace(f"`{step.shows}`", f"({step.number})") if len(step.shows) > INLINE else text
                for text in texts
            ]
        return self.set.prose(" ".join(dict.fromkeys(map(phrasing.sentence, texts))), _MAX_IN_PROOF)

    def in_proof(self, text: str, is_folded: bool = False) -> Markup:
        return self.set.formula(phrasing.balanced(text), _MAX_FOLDED if is_folded else _MAX_IN_PROOF)

    def facts(self, step: Step) -> list[str]:
        """What was derived for a step. A fact that an earlier step shows is given by its number."""
        earlier = takewhile(lambda other: other is not step, step.parent.premises if step.parent else ())
        numbers = {other.shows: f"({other.number})" for other in earlier}
        return [numbers.get(fact, fact) for fact in step.facts]


def news(step: Step, above: Step | None) -> tuple[list[str], list[str]]:
    """The variables and hypotheses that a step adds to those of the step under which it is printed."""
    variables, hypotheses = (above.variables, above.hypotheses) if above else ([], [])
    added = [text for text in step.hypotheses if text not in hypotheses]
    return [name for name in step.variables if name not in variables], phrasing.with_ranges(added)


def trusted_in(steps: Sequence[Step]) -> list[str]:
    """The solvers and methods whose word the kernel takes in these steps."""
    work = (proof for step in steps for proof in step.work if proof.rule in ("smt", "balls", "method"))
    return list(dict.fromkeys("Arb" if proof.rule == "balls" else str(proof.arguments[0]) for proof in work))


def steps_of(line: Line) -> Iterator[Step]:
    """Those that a line stands for, without the lines under it."""
    shown = {step for other in line.lines for step in other.step.below()}
    return (step for step in line.step.below() if step not in shown)


def _is_one_bracket(text: str) -> bool:
    depth = 0
    for character in text[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return False
    return True
