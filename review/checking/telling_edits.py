"""Which edits of a refuted step would show a slip, and not a fact that went unsaid."""

from collections.abc import Collection
from itertools import product

from ...spec.language.text import syntax
from ...spec.language.text.parser import parse
from ...spec.language.text.unparse import to_text
from ...verify.engine.slips.edits import Edit, difference, sides_of
from ..context.assertions import Assertion
from ..formulas.integrands import is_weight
from ..formulas.reading import Reading
from ..formulas.tree import (
    Node,
    Symbol,
    mentions,
)


class TellingEdits:
    """A filter for the edits that the search for a slip tries."""

    def __init__(
        self, step: Assertion, reading: Reading, strays: Collection[Node], integrated: Collection[Symbol]
    ) -> None:
        self._reading, self._statement = reading, parse(reading.claim.show)
        self._known = {difference(parse(text)) for text in reading.premises}
        self._strays = {name for name, key in reading.keys.items() if key in strays}
        self._is_of_integrands = bool(integrated)
        self._varying = reading.let_names  # may depend on a variable
        for (name, key), x in product(reading.keys.items(), integrated):
            if mentions(key, x.letter) or (isinstance(key, Symbol) and x in step.vocabulary.depends.get(key, ())):
                self._varying.add(name)

    def __call__(self, edit: Edit) -> bool:
        statement = self._statement
        if not (isinstance(statement, syntax.Chain) and statement.operators == ("==",)) and edit.kind != "direction":
            return False  # some edit weakens almost any bound until it holds
        terms = difference(edit.statement)
        if terms in self._known or frozenset((term, -count) for term, count in terms) in self._known:
            return False  # two formulas that differ in one place are often two cases
        if self._is_of_integrands and not self._rescales(edit):
            return False
        before, after = names_by_side(statement), names_by_side(edit.statement)
        if edit.kind == "symbol" and self._strays & set.union(*before) - set.union(*after):
            return True
        # Any other symbol that stands on one side only has most likely been substituted for another.
        return not self._reading.doubts and (edit.kind != "symbol" or not self._reading.unknowns and before == after)

    def _rescales(self, edit: Edit) -> bool:
        """Whether it changes only a constant factor of an integrand of one sign, and so changes the integral too."""
        before, after = (
            [factor for side in sides_of(x) for factor in _factors(side) if names_in(factor) & self._varying]
            for x in (self._statement, edit.statement)
        )
        weights = [name for name, key in self._reading.keys.items() if is_weight(key)]
        texts = list(map(to_text, before))
        is_positive = (isinstance(x, syntax.Call) and x.function.name == "exp" or to_text(x) in weights for x in before)
        return all(is_positive) and texts == list(map(to_text, after))


def _factors(node: syntax.Node) -> list[syntax.Node]:
    if isinstance(node, syntax.Chain) and set(node.operators) <= {"*", "/"}:
        return [factor for operand in node.operands for factor in _factors(operand)]
    return [node]


def names_in(node: syntax.Node) -> set[str]:
    return {name.name for name in syntax.free_names(node)}


def names_by_side(statement: syntax.Node) -> list[set[str]]:
    return list(map(names_in, sides_of(statement)))
