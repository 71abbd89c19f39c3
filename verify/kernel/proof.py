"""A proof: one piece of plain data, which provers build, the kernel checks, the cache stores and reports print."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .first_order import WITH_QUANTIFIERS, script_for
from .goals import Goal

Argument = Any  # a Term, an int, a str, or a tuple of arguments


@dataclass(frozen=True, eq=False)
class Proof:
    """`goal` follows from the goals of `premises` by `rule`, used with `arguments`. Anyone may build one.

    The other fields are for the reader, and the kernel never looks at them. A step without a `method` is routine.
    """

    goal: Goal
    rule: str
    arguments: tuple[Argument, ...] = ()
    premises: tuple["Proof", ...] = ()
    method: str = ""  # a mathematician's name for the step
    steps: tuple[str, ...] = ()  # sentences, with mathematics in backticks
    route: str = "lemmata"  # the library that found or confirmed it

    @property
    def smt(self) -> str | None:
        """For a step that an SMT solver found, the SMT-LIB script that is unsatisfiable."""
        reading = WITH_QUANTIFIERS if self.rule == "smt" and self.arguments[1] == WITH_QUANTIFIERS else 0
        return script_for(self.goal, reading).text if self.route in ("z3", "cvc5") and self.rule != "gap" else None

    @property
    def outline(self) -> tuple["Proof", ...]:
        """The steps that a reader sees directly below this one: the nearest that have a name."""
        found: list[Proof] = []
        seen, stack = set[Proof](), list(reversed(self.premises))
        while stack:
            if (proof := stack.pop()) not in seen:
                seen.add(proof)
                found += [proof] * bool(proof.method)
                stack.extend(() if proof.method else reversed(proof.premises))
        return tuple(found)

    def walk(self) -> Iterator["Proof"]:
        """This proof and all below it, each once."""
        seen: set[Proof] = set()
        stack = [self]
        while stack:
            if (proof := stack.pop()) not in seen:
                seen.add(proof)
                yield proof
                stack.extend(reversed(proof.premises))

    def __repr__(self) -> str:
        return f"<Proof of {self.goal} by {self.method or self.rule}>"
