"""Claim-language text with a shape, and the linear algebra of shapes. A vector is a column, or a row if transposed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from ...spec.language.core.precedence import ATOM, POWER, PRODUCT, SIGN, SUM
from .tree import Node, Unreadable
from .vocabulary import MATRIX, SCALAR, VECTOR

_PLACEHOLDER = re.compile("⟦([^⟧]*)⟧")


class Mismatch(Unreadable):
    """Shapes do not fit. Other ranks for the symbols of `node` might mend that."""

    node: Node | None = None


@dataclass(frozen=True)
class Value:
    text: str
    level: int = ATOM
    shape: tuple[str, ...] = ()  # lengths, as `Lengths` names them
    is_row: bool = False

    @property
    def rank(self) -> int:
        return len(self.shape)

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


@dataclass
class Binder:
    """A bound variable."""

    value: Value
    clause: str = ""  # as in ` for i in range(n)`; none for a parameter
    is_label: bool = False  # it numbers the members of a set
    conditions: list[str] = field(default_factory=list)  # on a parameter, for each use to meet


class Lengths:
    """Union-find over lengths. One that the text states is a numeral or a name; an unknown one starts with `?`."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._numbers = count()
        self.forced: list[tuple[str, str]] = []  # stated lengths that a formula needs to be equal

    def unknown(self) -> str:
        return f"?{next(self._numbers)}"

    def find(self, length: str) -> str:
        while length in self._parents:
            length = self._parents[length]
        return length

    def unite(self, first: str, second: str) -> None:
        kept, other = sorted((self.find(first), self.find(second)), key=lambda x: (x[0] == "?", not x.isdecimal(), x))
        if kept == other:
            return
        if other.isdecimal():
            raise Mismatch(f"a length of {kept} meets one of {other}")
        if other[0] != "?":
            self.forced.append((kept, other))
        self._parents[other] = kept

    def unite_all(self, first: Value, second: Value) -> None:
        if (first.rank, first.is_row) != (second.rank, second.is_row):
            raise Mismatch(f"a {_noun(first)} meets a {_noun(second)}")
        for pair in zip(first.shape, second.shape, strict=True):
            self.unite(*pair)

    def need_square(self, value: Value) -> None:
        if value.rank != MATRIX:
            raise Mismatch(f"a {_noun(value)} stands where a square matrix should")
        self.unite(*value.shape)

    def filled(self, text: str, names: dict[str, str]) -> str:
        """Write out each `later`. `names` has a name for each unknown length."""
        return _PLACEHOLDER.sub(lambda found: names.get(root := self.find(found[1]), root), text)

    def unknowns_in(self, text: str) -> list[str]:
        return [root for length in _PLACEHOLDER.findall(text) if (root := self.find(length))[0] == "?"]


def later(*lengths: str) -> str:
    """Text for lengths that are known only once the whole claim has been read."""
    return ",".join(f"⟦{length}⟧" for length in lengths)


def call(name: str, *arguments: Value, shape: tuple[str, ...] = ()) -> Value:
    return Value(f"{name}({', '.join(argument.text for argument in arguments)})", ATOM, shape)


def scalar(value: Value) -> Value:
    if value.rank:
        raise Mismatch(f"a {_noun(value)} stands where a number should")
    return value


def zero_like(value: Value) -> Value:
    return replace(value, text=f"zeros({later(*value.shape)})", level=ATOM) if value.rank else Value("0")


def fitted(values: Sequence[Value], lengths: Lengths) -> list[Value]:
    """The terms of a sum or the sides of a relation. A plain 0 takes the shape of the others."""
    model = next((value for value in values if value.text != "0"), values[0])
    result = [zero_like(model) if value.text == "0" else value for value in values]
    for value in result:
        lengths.unite_all(model, value)
    return result


def added(signs: Sequence[str], terms: Sequence[Value], lengths: Lengths) -> Value:
    first, *rest = fitted(terms, lengths)
    text = f"-{first.at(PRODUCT)}" if signs[0] == "-" else first.at(SUM + 1)
    text += "".join(f" {sign} {term.at(SUM + 1)}" for sign, term in zip(signs[1:], rest, strict=True))
    return replace(first, text=text, level=SUM)


def transposed(value: Value) -> Value:
    if value.rank == MATRIX:
        return Value(f"{value.at(ATOM)}.T", ATOM, value.shape[::-1])
    return replace(value, is_row=value.rank == VECTOR and not value.is_row)


def raised(base: Value, exponent: Value) -> Value:
    return replace(base, text=f"{base.at(ATOM)}**{exponent.at(SIGN)}", level=POWER)


def divided(top: Value, bottom: Value) -> Value:
    return replace(top, text=f"{top.at(PRODUCT)}/{scalar(bottom).at(PRODUCT + 1)}", level=PRODUCT)


def multiplied(factors: Sequence[Value], lengths: Lengths) -> Value:
    """Each stretch from a row to the next column is a number, and is multiplied out first."""
    done: list[Value] = []
    for factor in factors:
        done.append(factor)
        row = next((place for place in reversed(range(len(done))) if done[place].is_row), None)
        if factor.rank == VECTOR and not factor.is_row and row is not None:
            number = _chained(done[row:], lengths)
            done[row:] = [replace(number, level=SUM if len(factors) > len(done) - row else number.level)]
    return _chained(done, lengths)


def _chained(factors: Sequence[Value], lengths: Lengths) -> Value:
    result = factors[0]
    for factor in factors[1:]:
        result = _times(result, factor, lengths)
    return result


def _times(left: Value, right: Value, lengths: Lengths) -> Value:
    if SCALAR in (left.rank, right.rank):
        text = f"{left.at(PRODUCT)}*{right.at(PRODUCT + 1)}"
        return replace(left if left.rank else right, text=text, level=PRODUCT)
    if left.rank == VECTOR and not left.is_row and right.is_row:
        return call("outer", left, right, shape=(*left.shape, *right.shape))
    if (left.rank == VECTOR and not left.is_row) or right.is_row:
        raise Mismatch(f"a {_noun(left)} is multiplied by a {_noun(right)}")
    lengths.unite(left.shape[-1], right.shape[0])
    shape = (*left.shape[:-1], *right.shape[1:])
    return Value(f"{left.at(PRODUCT)} @ {right.at(PRODUCT + 1)}", PRODUCT, shape, left.is_row and bool(shape))


def _noun(value: Value) -> str:
    return "row" if value.is_row else ("number", "vector", "matrix")[value.rank]
