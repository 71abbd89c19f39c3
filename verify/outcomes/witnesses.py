"""A witness as text: its values, and what each side of the failing comparison comes to."""

from fractions import Fraction
from typing import Any

from ...spec.language.core.binders import open_fold, replace
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import COMPARISONS, Term, num
from ...spec.language.meaning.evaluate import Evaluator, Point, Value
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, approximate_text, floor, real_text
from .evidence import Side

_LONG_VALUE = 60
_MAX_SIDES = 8


def witness_json(statement: Statement, point: Point) -> dict[str, Any]:
    return {variable.name: value_json(point[variable.term.name]) for variable in statement.variables}


def value_json(value: Value) -> Any:
    if isinstance(value, tuple):
        return [value_json(item) for item in value]
    return value if isinstance(value, bool) else real_text(value)


def value_text(value: Value) -> str:
    """For a reader: exact where that is short, with digits where the exact form does not show the size."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    exact = real_text(value)
    if isinstance(value, Fraction) and (len(exact) < 8 or (value.denominator == 1 and len(exact) < _LONG_VALUE)):
        return exact
    return f"{exact} ≈ {approximate_text(value)}" if len(exact) < _LONG_VALUE else f"≈ {approximate_text(value, 20)}"


def explain(statement: Statement, point: Point) -> tuple[str, tuple[Side, ...]]:
    """Why `show` fails at a witness, and the values that show it."""
    evaluator = Evaluator(point)
    try:
        evaluator.value(statement.show)
    except Undefined as error:
        culprit = statement.show if evaluator.culprit is None else evaluator.culprit
        closed = culprit.free <= statement.show.free and not culprit.height
        sides = _sides(list(culprit.args), Evaluator(point)) if closed else ()
        return (
            f"`{culprit if culprit.free <= statement.show.free else statement.show}` is undefined: {error}",
            sides,
        )
    try:
        parts = _decisive(statement.show, evaluator)
    except (Undefined, CannotTell):
        return "`show` is false", ()
    operands = [arg for part in parts for arg in (part.args if part.op in (*COMPARISONS, "psd", "pd") else (part,))]
    if len(parts) == 1:
        return f"`{parts[0]}` is {value_text(evaluator.value(parts[0]))}", _sides(operands, evaluator)
    return "`show` is false", _sides(operands, evaluator)


def failing_comparison(statement: Statement, point: Point) -> tuple[Term, ...]:
    """The two numbers whose comparison decides `show` at the witness; nothing if it is not so simple."""
    try:
        parts = _decisive(statement.show, Evaluator(point))
    except (Undefined, CannotTell):
        parts = [statement.show]
    sides = parts[-1].args if parts[-1].op in COMPARISONS else ()
    return sides if all(side.kind != "bool" and not side.shape for side in sides) else ()


def _decisive(formula: Term, evaluator: Evaluator) -> list[Term]:
    """The atoms that settle a formula's value."""
    value = evaluator.value
    if formula.op == "not":
        return _decisive(formula.args[0], evaluator)
    if formula.op == "ite":
        return _decisive(formula.args[1 if value(formula.args[0]) else 2], evaluator)
    if formula.op in ("and", "or"):
        if value(formula) is (formula.op == "or"):
            return _decisive(next(part for part in formula.args if value(part) is value(formula)), evaluator)
        return [atom for part in formula.args for atom in _decisive(part, evaluator)]
    if formula.op == "all" and not value(formula):
        fold = open_fold(formula)
        for place in range(int(floor(value(fold.start))), int(floor(value(fold.stop)))):
            if not value(case := replace(fold.body, {fold.index: num(place)})):
                return _decisive(case, evaluator)
    return [formula]


def _sides(terms: list[Term], evaluator: Evaluator) -> tuple[Side, ...]:
    shown = [term for term in dict.fromkeys(terms) if term.op != "bool"][:_MAX_SIDES]
    try:
        return tuple(Side(repr(term), value_text(evaluator.value(term))) for term in shown)
    except (Undefined, CannotTell):
        return ()
