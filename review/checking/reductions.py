"""Simpler statements from which a step follows: about its integrands, its arguments, or the line before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from ..context.assertions import Assertion
from ..context.facts import Context
from ..formulas.congruence import equal_arguments
from ..formulas.integrands import under_the_sign
from ..formulas.tree import Comparison, Node, Quantity, Symbol, mentions


@dataclass(frozen=True)
class Reduction:
    statement: Node
    variables: set[Symbol]  # it must hold at each of their values
    how: str
    earlier: Assertion | None  # the equation through which one side of the step was replaced
    is_of_integrands: bool = False

    def narrowed(self, context: Context) -> Context:
        """What is said of one of the variables elsewhere need not hold throughout, unless it defines a function."""
        for other, variable in product(context.members, self.variables):
            left = other.tree.left if isinstance(other.tree, Comparison) and other in context.definitions else None
            is_general = isinstance(left, Quantity) and mentions(left, variable.letter)
            if other.tree and mentions(other.tree, variable.letter) and not is_general:
                context = context.without(other)
        return context


def reductions_of(step: Assertion, leading_here: Sequence[Assertion]) -> Iterator[Reduction]:
    """A line that starts with the same side as an earlier one goes on from the other side of that."""
    if not isinstance(step.tree, Comparison):
        return
    restated = [
        (Comparison(step.tree.sign, other.tree.right, step.tree.right), other)
        for other in leading_here
        if isinstance(other.tree, Comparison) and other.tree.left == step.tree.left
    ]
    for statement, earlier in [(step.tree, None), *restated]:
        if opened := under_the_sign(statement, step.vocabulary):
            how = "the integrands are equal at every point, and the integrals are taken to converge absolutely"
            if not opened[1]:
                how = "it holds at every outcome, if the expectations exist and factors outside them are not random"
            yield Reduction(*opened, how, earlier, is_of_integrands=bool(opened[1]))
        elif arguments := equal_arguments(statement, step.vocabulary):
            yield Reduction(*arguments, "both sides apply one operator, to equal arguments", earlier)
        elif restated and earlier is restated[0][1]:
            yield Reduction(statement, set(), "it goes on from an earlier line with the same left side", earlier)
