"""Sample points of a region. They steer the search and rule out false subgoals; no proof rests on them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import islice

from flint import arb

from ....spec.language.core.terms import Term, as_term
from ....spec.language.meaning.evaluate import Value
from ....spec.language.meaning.exact.balls import enclose
from ...toolkit.samples import in_general_position, sweeps
from .balls import Balls, constant

_DRAWS = 72
_ENOUGH = 30
_SWEEPS = 5


def at_model(model: Mapping[Term, Value]) -> Balls:
    """A solver's model as one point. It may give a function's application a value that the function does not."""
    balls = {term: enclose(as_term(x), 128) for term, x in model.items() if isinstance(x, Fraction | Term)}
    return Balls({term: [balls.get(term, x)] for term, x in model.items()}, 1)


def draw(variables: Sequence[Term], assumptions: Sequence[Term]) -> Balls:
    """Points that surely meet the assumptions: of many magnitudes, and close to the edges."""
    if not variables:
        return Balls({}, int(all(constant(fact) for fact in assumptions)))
    for points in islice(sweeps(assumptions, variables, in_general_position(_DRAWS)), _SWEEPS):
        columns = {x: [value if x.kind == "bool" else arb(value) for value in points[x].tolist()] for x in variables}
        drawn = Balls(columns, _DRAWS)
        rows = [row for row in range(_DRAWS) if all(drawn[fact][row] for fact in assumptions)]
        if len(rows) >= _ENOUGH:
            break
    return Balls({x: [column[row] for row in rows] for x, column in columns.items()}, len(rows))
