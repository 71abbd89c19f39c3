"""Named laws, as in `X ∼ N(μ, σ²)`, and their densities or masses, as in `N(x; μ, σ²)`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...spec.language.core.algebra import and_, conjuncts
from ...spec.language.core.intervals import inside
from ...spec.language.core.laws import LAWS
from ...spec.language.core.precedence import ATOM, COMPARISON, SUM
from ...spec.language.core.printer import to_text
from ...spec.language.core.terms import var
from .tree import Call, Node
from .values import Mismatch, Value, added, call, fitted, later, scalar
from .vocabulary import MATRIX, VECTOR

if TYPE_CHECKING:
    from .translator import Translator

MATRIX_NORMAL = "MatrixNormal"
OTHER_PARAMETERS = "the parameters of a law may be meant otherwise"
_SPELLINGS = {
    "Normal": r"n(orm(al)?)?",
    "Gamma": r"gam(ma)?",
    "Beta": r"beta?",
    "Exponential": r"exp(onential)?",
    "Poisson": r"poi(ss(on)?)?",
    "Bernoulli": r"bern(oulli)?",
    "Binomial": r"bin(om(ial)?)?",
    "Uniform": r"u(nif(orm)?)?",
    MATRIX_NORMAL: r"mn",
}


def law_named(word: str, count: int) -> str | None:
    """The law that is so abbreviated, if it takes this many parameters."""
    name = next((name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, word.lower())), None)
    return name if name and count == (len(LAWS[name].parameters) if name in LAWS else 3) else None


def is_law(node: Node | None) -> bool:
    return isinstance(node, Call) and node.name.startswith("law ")


def density(writer: Translator, name: str, node: Call) -> Value:
    """With the parameters of the claim language, so with variances and rates."""
    writer.doubts[OTHER_PARAMETERS] = None
    values = [writer.value(argument) for argument in node.arguments]
    if name == MATRIX_NORMAL or (name == "Normal" and values[0].rank):
        return _of_a_normal_array(writer, *values)
    law = LAWS[name]
    counts = node.arguments[: 2 if name == "Binomial" else law.is_discrete]
    holes = [var(f"hole{k}", "int" if k < len(counts) else "real") for k in range(len(values))]
    for count in counts:
        writer.integer(count)

    def filled(text: str) -> str:
        return re.sub(r"hole(\d)", lambda found: scalar(values[int(found[1])]).at(ATOM), text)

    (x, *parameters), (low, high) = holes, law.ends(*holes[1:])
    support = inside(x, low - 1 if law.is_discrete else low, high)
    for condition in conjuncts(and_(law.is_valid(*parameters), law.has_weight(*parameters), support)):
        writer.assume(filled(to_text(condition)))
    return Value(filled(to_text(law.weight(x, *parameters))), SUM)


def has_law(writer: Translator, name: str, node: Call) -> Value:
    writer.doubts[OTHER_PARAMETERS] = None
    value, *parameters = map(writer.value, node.arguments)
    if value.rank and name == "Normal":
        _fit_normal(writer, value, *parameters)
    elif any(x.rank for x in (value, *parameters)):
        raise Mismatch("the parameters of a law do not fit its values")
    if writer.is_close:
        writer.make_random(writer.variables_in(value.text))
    return Value(f"{value.text} ~ {call(name, *parameters).text}", COMPARISON)


def _fit_normal(writer: Translator, point: Value, mean: Value, *spreads: Value) -> None:
    """There is one covariance matrix for each axis."""
    if point.rank != len(spreads) or point.is_row or any(spread.rank != MATRIX for spread in spreads):
        raise Mismatch("the parameters of a normal law do not fit its values")
    fitted([point, mean], writer.lengths)
    for length, spread in zip(point.shape, spreads, strict=True):
        writer.lengths.need_square(spread)
        writer.lengths.unite(length, spread.shape[0])


def _of_a_normal_array(writer: Translator, point: Value, mean: Value, *spreads: Value) -> Value:
    _fit_normal(writer, point, mean, *spreads)
    for spread in spreads:
        writer.require(call("pd", spread), "")
    gap, (first, *others) = added("+-", [point, mean], writer.lengths).at(ATOM), (x.text for x in spreads)
    rows, *columns = map(later, point.shape)
    if point.rank == VECTOR:
        square, volume = f"({gap} @ inv({first}) @ {gap})", f"(2*pi)**{rows}*det({first})"
    else:
        square = f"trace(inv({others[0]}) @ {gap}.T @ inv({first}) @ {gap})"
        volume = f"(2*pi)**({rows}*{columns[0]})*det({others[0]})**{rows}*det({first})**{columns[0]}"
    return Value(f"exp(-{square}/2)/sqrt({volume})", SUM)
