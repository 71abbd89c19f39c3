"""Sample points of a region. They steer the search and rule out false subgoals; no proof rests on them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random

from flint import arb

from .....spec.language.core.algebra import substitute
from .....spec.language.core.terms import Term, as_term
from .....spec.language.meaning.evaluate import Value
from .....spec.language.meaning.exact.balls import enclose
from ..balls import Balls, Column

_DRAWS = 72
_ENOUGH = 30
_ATTEMPTS = 5


def at_model(model: Mapping[Term, Value]) -> Balls:
    """A solver's model as one point. It may give a function's application a value that the function does not."""
    balls = {term: enclose(as_term(x), 128) for term, x in model.items() if isinstance(x, Fraction | Term)}
    return Balls({term: [balls.get(term, x)] for term, x in model.items()}, 1)


def draw(variables: Sequence[Term], assumptions: Sequence[Term]) -> Balls:
    """Points that surely meet the assumptions: of many magnitudes, and close to the edges."""
    random, order = Random(0), list(variables)
    kept: dict[Term, Column] = {variable: [] for variable in order}
    size = 0
    for attempt in range(_ATTEMPTS if order else 1):
        columns: dict[Term, Column] = {}
        for variable in order:
            columns[variable] = _draw_column(variable, assumptions, columns, random)
        drawn = Balls(columns, _DRAWS)
        rows = [row for row in range(_DRAWS) if all(drawn[fact][row] for fact in assumptions)]
        for variable in order:
            kept[variable] += [columns[variable][row] for row in rows]
        size += len(rows)
        if size >= _ENOUGH:
            break
        if attempt:
            random.shuffle(order)
        else:
            order.reverse()
    return Balls(kept, size if order else min(size, 1))


def _draw_column(variable: Term, assumptions: Sequence[Term], columns: dict[Term, Column], random: Random) -> Column:
    if variable.kind == "bool":
        return [random.random() < 1 / 2 for _ in range(_DRAWS)]
    lows, highs = [-math.inf] * _DRAWS, [math.inf] * _DRAWS
    for row, slope, edge in _linear_edges(variable, assumptions, columns):
        if slope > 0:
            lows[row] = max(lows[row], edge)
        else:
            highs[row] = min(highs[row], edge)
    values = (_between(low, high, random) for low, high in zip(lows, highs, strict=True))
    return [arb(round(value) if variable.kind == "int" else value) for value in values]


def _linear_edges(
    variable: Term, assumptions: Sequence[Term], columns: dict[Term, Column]
) -> Iterator[tuple[int, float, float]]:
    """Where each assumption that looks linear in the variable changes its truth."""
    earlier = Balls(columns, _DRAWS)
    for fact in assumptions:
        if fact.op in ("lt", "le") and variable in fact.free and fact.free <= {variable, *columns}:
            margin = fact.args[1] - fact.args[0]
            at = [earlier[substitute(margin, {variable: value})] for value in (0, 1, 2)]
            for row, (a, b, c) in enumerate(zip(*at, strict=True)):
                if a != b and (c - 2 * b + a).is_finite() and (c - 2 * b + a).contains(0):
                    edge = float((a / (a - b)).mid())
                    if math.isfinite(edge):
                        yield row, float((b - a).mid()), edge


def _between(low: float, high: float, random: Random) -> float:
    spread = random.choice((0.7, 1.5, 1.5, 4))
    distance = math.exp(random.gauss(0, spread))
    if low == -math.inf:
        return high - distance if high < math.inf else random.choice((-1, 1)) * distance
    if high == math.inf:
        return low + distance
    return low + (high - low) * distance / (1 + distance)
