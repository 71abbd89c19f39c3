"""Quick, incomplete reasoning about integer ranges: enough to see that `x[i + 1]` is in bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from .algebra import add, linear_parts, mul, rewrite
from .terms import ONE, ZERO, Term, make


@dataclass(frozen=True)
class Ranges:
    """Inclusive bounds on integer variables. Those of a later variable may mention earlier ones."""

    bounds: Mapping[Term, tuple[Term, Term | None]] = field(default_factory=dict)

    def with_index(self, index: Term, start: Term, stop: Term | None) -> "Ranges":
        return Ranges({**self.bounds, index: (start, None if stop is None else stop - 1)})

    def nonnegative(self, term: Term) -> bool:
        """True only if `term` is surely at least 0."""
        parts = linear_parts(rewrite(term))
        for part, coefficient in parts.items():
            if part.op == "mod" and part.kind == "int" and self.nonnegative(part.args[1] - 1):
                worst = ZERO if coefficient > 0 else part.args[1] - 1
                return self.nonnegative(_moved(parts, part, worst))
        for variable, (least, most) in reversed(list(self.bounds.items())):
            if variable in parts:
                extreme = least if parts[variable] > 0 else most
                if extreme is None:
                    return False
                parts = linear_parts(rewrite(_moved(parts, variable, extreme)))
        return all(coefficient > 0 and self._nonnegative_atom(part) for part, coefficient in parts.items())

    def _nonnegative_atom(self, term: Term) -> bool:
        if term.op == "max":
            return any(map(self.nonnegative, term.args))
        if term.op == "floordiv":
            return self.nonnegative(term.args[0]) and self.nonnegative(term.args[1] - 1)
        if term.op in ("mul", "min"):
            return all(map(self.nonnegative, term.args))
        return term is ONE or term.op == "abs"


def same_length(first: Term, second: Term) -> bool:
    return first is second or rewrite(make("add", first, -second)) is ZERO


def _moved(parts: Mapping[Term, Fraction], moving: Term, target: Term) -> Term:
    return add(*(mul(coefficient, target if part is moving else part) for part, coefficient in parts.items()))
