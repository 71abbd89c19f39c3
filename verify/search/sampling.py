"""Drawing points that are likely to meet the assumptions."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from random import Random

from ...spec.language.evaluate import Point, Value, evaluate
from ...spec.language.exact.reals import CannotTell, Undefined
from ...spec.language.statement import Statement
from ...spec.language.terms import ONE, Term
from ..goals import assumed

Choose = Callable[[int, int], int]  # an integer from a closed range; the smallest in size is the simplest


class Sampler:
    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._facts = [fact.args[3] if fact.op == "all" else fact for fact in assumed(statement)]

    def random(self, random: Random, largest_size: int = 4) -> Point:
        return self.draw(random.randint, largest_size)

    def draw(self, choose: Choose, largest_size: int = 4) -> Point:
        point: dict[str, Value] = {}
        for variable in self._statement.variables:
            point[variable.term.name] = (
                Fraction(choose(1, largest_size)) if variable.is_size else self._value(variable.term, point, choose)
            )
        for fact in self._facts:
            for side, other in (fact.args, fact.args[::-1]) if fact.op == "eq" else ():
                if side.op == "var" and side not in other.free:
                    with suppress(Undefined, CannotTell, KeyError):
                        point[side.name] = evaluate(other, point)
                        break
        return point

    def _value(self, term: Term, point: Point, choose: Choose) -> Value:
        low, high = self._bound(term, point, 1), self._bound(term, point, 0)
        lengths = [int(evaluate(length, point)) for length in term.shape]

        def scalar() -> Value:
            if term.kind == "bool":
                return bool(choose(0, 1))
            scale = 1 if term.kind == "int" else (1, 2, 4, 10, 64)[choose(0, 4)]
            if low is not None and high is not None and term.kind == "real":
                return low + (high - low) * Fraction(choose(0, 4 * scale), 4 * scale)
            step = Fraction(choose(-5 * scale, 5 * scale), scale)
            return step if low is None and high is None else low + abs(step) if high is None else high - abs(step)

        if not lengths:
            return scalar()
        if len(lengths) == 1:
            vector = [scalar() for _ in range(lengths[0])]
            normalised = any(
                f.op == "eq" and f.args[1] is ONE and f.args[0].op == "sum" and term in f.free for f in self._facts
            )
            return tuple(x / sum(vector) if normalised and sum(vector) else x for x in vector)
        rows = [[scalar() for _ in range(lengths[1])] for _ in range(lengths[0])]
        if any(fact.op in ("psd", "pd") and fact.args[0] is term for fact in self._facts):
            rows = [[sum(a * b for a, b in zip(row, other, strict=True)) for other in rows] for row in rows]
        return tuple(map(tuple, rows))

    def _bound(self, term: Term, point: Point, side: int) -> Value:
        for fact in self._facts:
            if fact.op in ("lt", "le") and term in (
                fact.args[side],
                *fact.args[side].args[: fact.args[side].op == "index"],
            ):
                with suppress(Undefined, CannotTell, KeyError):
                    if isinstance(bound := evaluate(fact.args[1 - side], point), Fraction):
                        return bound
        return None
