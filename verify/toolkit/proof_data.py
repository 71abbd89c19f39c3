"""A proof as JSON data, and back. Reading trusts nothing: it gives a `Proof`, which only the kernel makes a theorem.

Each table refers only to its own earlier rows and to the tables before it. The last step is the whole proof.

- `terms`: `[operator, data, argument, ...]`
- `facts`: lists of terms, which goals share as their assumptions
- `steps`: `[facts, conclusion, rule, arguments, premises]`, and for a printed step `method, sentences, route`

Among a rule's arguments a term is its row, and any other number is a string in a list after `"int"`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from ...spec.language.core.limits import MAX_EXPANDED_DEPTH
from ...spec.language.core.terms import Term, UnknownOperator, make
from ..kernel.goals import Goal
from ..kernel.proof import Argument, Proof

_INTEGER = "int"
_UNTOLD = ["", [], "lemmata"]
_MAX_DEPTH = 2 * MAX_EXPANDED_DEPTH
_WRONG_FORM = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError, UnknownOperator)


class Damaged(Exception):
    """The data is not a proof."""


def to_data(proof: Proof) -> dict[str, Any]:
    writer = _Writer()
    writer.step(proof)
    return {"terms": writer.terms, "facts": [list(row) for row in writer.facts], "steps": writer.steps}


def from_data(data: Any) -> Proof:
    """Raises `Damaged`."""
    steps: list[Proof] = []
    with _reading():
        terms = _read_terms(data["terms"])
        facts = [tuple(_row(terms, fact) for fact in row) for row in data["facts"]]
        for given, shown, rule, arguments, premises, *telling in data["steps"]:
            method, sentences, route = telling or _UNTOLD
            goal, below = Goal(_row(facts, given), _row(terms, shown)), tuple(_row(steps, k) for k in premises)
            told = _text(method), tuple(map(_text, sentences)), _text(route)
            steps.append(Proof(goal, _text(rule), tuple(_read_argument(x, terms) for x in arguments), below, *told))
        return steps[-1]


def argument_to_data(item: Argument) -> dict[str, Any]:
    """Terms outside any proof, such as the values of a point."""
    writer = _Writer()
    return {"value": writer.argument(item), "terms": writer.terms}


def argument_from_data(data: Any) -> Argument:
    """Raises `Damaged`."""
    with _reading():
        return _read_argument(data["value"], _read_terms(data["terms"]))


class _Writer:
    def __init__(self) -> None:
        self.terms: list[list[Any]] = []
        self.facts: dict[tuple[int, ...], int] = {}
        self.steps: list[list[Any]] = []
        self._rows: dict[Term | Proof, int] = {}
        self._origins: dict[bytes, int] = {}

    def step(self, proof: Proof) -> int:
        if proof not in self._rows:
            premises = [self.step(premise) for premise in proof.premises]
            given = self.facts.setdefault(tuple(map(self._term, proof.goal.assumptions)), len(self.facts))
            row = [given, self._term(proof.goal.conclusion), proof.rule, self.argument(proof.arguments), premises]
            telling = [proof.method, list(proof.steps), proof.route]
            self._rows[proof] = len(self.steps)
            self.steps.append(row if telling == _UNTOLD else row + telling)
        return self._rows[proof]

    def argument(self, item: Argument) -> Any:
        if isinstance(item, tuple):
            return [self.argument(part) for part in item]
        return (
            self._term(item) if isinstance(item, Term) else item if isinstance(item, str) else [_INTEGER, f"{item:x}"]
        )

    def _term(self, term: Term) -> int:
        if term not in self._rows:
            row = [term.op, self._label(term), *map(self._term, term.args)]
            self._rows[term] = len(self.terms)
            self.terms.append(row)
        return self._rows[term]

    def _label(self, term: Term) -> Any:
        """Numbers are hexadecimal, which Python reads at any length."""
        match term.op:
            case "num":
                return f"{term.data.numerator:x}/{term.data.denominator:x}"
            case "var":
                name, kind, *origin = term.data
                return [name, kind, *(self._origins.setdefault(tag, len(self._origins)) for tag in origin)]
            case "root":
                return [[f"{coefficient:x}" for coefficient in term.data[0]], term.data[1]]
        return term.data if term.op == "bool" else None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _WRONG_FORM as error:
        raise Damaged(repr(error)) from error


def _read_terms(rows: Any) -> list[Term]:
    terms: list[Term] = []
    for op, label, *args in rows:
        terms.append(make(op, *(_row(terms, arg) for arg in args), data=_read_label(op, label)))
        if terms[-1].depth > _MAX_DEPTH:
            raise ValueError("a term is too deep to print")
    return terms


def _read_argument(item: Any, terms: Sequence[Term]) -> Argument:
    if not isinstance(item, list):
        return item if isinstance(item, str) else _row(terms, item)
    return int(item[1], 16) if item[:1] == [_INTEGER] else tuple(_read_argument(part, terms) for part in item)


def _read_label(op: str, label: Any) -> Any:
    match op, label:
        case "num", str():
            top, bottom = label.split("/")
            return Fraction(int(top, 16), int(bottom, 16))
        case "var", [str() as name, "int" | "real" | "bool" | "function" as kind, *origin] if len(origin) <= 1:
            return (name, kind, *(b"stored %d" % number for number in origin))
        case "root", [list() as coefficients, int() as place]:
            return tuple(int(coefficient, 16) for coefficient in coefficients), int(place)
        case "bool", bool():
            return label
        case _, None if op not in ("num", "var", "root", "bool"):
            return ()
    raise ValueError(f"`{op}` has the wrong data")


def _row(table: Sequence[Any], number: Any) -> Any:
    if type(number) is not int or number < 0:
        raise ValueError("a row number was expected")
    return table[number]


def _text(item: Any) -> str:
    if not isinstance(item, str):
        raise TypeError("text was expected")
    return item
