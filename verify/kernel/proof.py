"""A proof as a report prints it: a tree of goals, each with the method that settled it."""

from collections.abc import Iterator
from dataclasses import dataclass

from .goals import Goal


@dataclass(frozen=True)
class Proof:
    """`goal` follows from the goals of `premises` by `method`.

    `steps` are sentences for a reader. Mathematics in them stands in backticks, in the claim language.
    """

    goal: Goal
    method: str
    steps: tuple[str, ...] = ()
    premises: tuple["Proof", ...] = ()
    route: str = "lemmata"  # the library that did the deciding: z3, cvc5, sympy, arb, or our own rules
    smt: str | None = None  # for a solver's step, the SMT-LIB script that it found unsatisfiable

    def walk(self) -> Iterator["Proof"]:
        """This proof and all below it, each once."""
        seen: set[int] = set()
        stack = [self]
        while stack:
            if id(proof := stack.pop()) not in seen:
                seen.add(id(proof))
                yield proof
                stack.extend(reversed(proof.premises))
