"""Making a witness as simple as it can be."""

from fractions import Fraction

from ...spec.language.evaluate import Point
from ...spec.language.replay import Outcome, replay
from ...spec.language.statement import Statement
from ..clock import Deadline


def simplest_witness(statement: Statement, witness: Point, outcome: Outcome, deadline: Deadline) -> Point:
    """A witness with the same outcome. It returns its best so far at the deadline."""
    for name, value in list(witness.items()):
        if isinstance(value, Fraction):
            for simpler in (Fraction(0), Fraction(1), Fraction(-1), Fraction(round(value))):
                if deadline.left and replay(statement, {**witness, name: simpler}) is outcome:
                    witness = {**witness, name: simpler}
                    break
    return witness
