"""A witness as text: its values, and what each side of the failing comparison comes to."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ...base.prose import listed
from ...spec.language.core.algebra import swap
from ...spec.language.core.binders import Fold, open_fold, open_function, replace
from ...spec.language.core.chance import OUTCOME, is_draw, is_random_variable
from ...spec.language.core.functions import apply, signature
from ...spec.language.core.laws import law_of_draw
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import BINDERS, COMPARISONS, RANGED, TRUE, Term, make, num, subterms, var
from ...spec.language.meaning.evaluate import Evaluator, Point, Settle, Value, evaluate, unsettled
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, approximate_text, floor, real_text
from ...spec.language.text import notation
from ...spec.language.text.claim import Claim
from ...spec.language.text.compiler import Compiler
from .evidence import Side

_LONG_VALUE = 60
_MAX_SIDES = 8
_MAX_ATOMS = 4
_MAX_LETS = 40
_LET_STEPS = 20_000
_UNIVERSAL = ("forall", "all_from")
_PARAMETERS = "uvw"
_CONDITIONED = ("guard", "exactly_if", "restricted")  # a condition, and the value where it holds


def witness_json(statement: Statement, point: Point) -> dict[str, Any]:
    values = {variable: point[variable.term.name] for variable in statement.variables}
    return {
        variable.name: closed_form_text(value, variable.term) if variable.term.kind == "function" else value_json(value)
        for variable, value in values.items()
    }


def closed_form_text(function: Term, variable: Term) -> str:
    """`u -> value` for a function or sequence, and `{u: condition}` for a set, each in the claim language."""
    if is_random_variable(variable):
        return _random_text(function)
    *parameters, result = signature(variable)
    is_listed, count = parameters[0].op == "positions", len(parameters)
    names = ["t"] * is_listed + (list(_PARAMETERS) if count <= len(_PARAMETERS) else [f"u{k}" for k in range(count)])
    points = [var(name, x.kind, x.shape) for name, x in zip(names, signature(function)[:-1], strict=False)]
    body, given = apply(function, *points), names[is_listed:count]
    with notation.Notation().in_force():
        text = repr(swap(body, {points[0] >= 0: TRUE}) if is_listed else body)  # no claim reads a term before the first
    if given:
        is_set = len(given) == 1 and result is make("truths")
        text = f"{{{given[0]}: {text}}}" if is_set else f"{', '.join(given)} -> {text}"
    return f"t -> {text}" if is_listed else text


def _random_text(function: Term) -> str:
    """Its value, and the law of each independent draw in it."""
    places = [var("t", "int")] * (len(signature(function)) - 2)
    body = apply(function, *places, OUTCOME)
    with notation.Notation().in_force():
        laws = [
            f"{x} ~ {law_of_draw(x).name}({', '.join(map(repr, x.args[2:]))})" for x in subterms(body) if is_draw(x)
        ]
        return "t -> " * len(places) + repr(body) + (f", where {listed(laws)}" if laws else "")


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


def explain(statement: Statement, point: Point, settle: Settle = unsettled) -> tuple[str, tuple[Side, ...]]:
    """Why `show` fails at a witness, and the values that show it, in the notation that is in force."""
    spot = _Spot(point, settle)
    is_defined = spot.is_defined(statement.show)
    try:
        with notation.current().without_numbers.in_force():
            return spot.why_false(statement.show) if is_defined else spot.why_undefined(statement.show)
    except (Undefined, CannotTell):
        return f"`show` is {'false' if is_defined else 'undefined'}", ()


def let_values(claim: Claim, point: Point) -> list[Side]:
    """The value of each `let` without parameters that the claim reaches, where that is cheap to find."""
    scope, values = claim.compiled.scope, []
    reader = Compiler(claim, scope)
    for found in claim.compiled.definitions[:_MAX_LETS]:
        if found.parameters is None and scope.definitions.get(found.name) is found:
            with suppress(Undefined, CannotTell):
                if (term := reader.expression(found.name)).kind != "function" and term.free:
                    values.append(Side(found.name, value_text(evaluate(term, point, _LET_STEPS))))
    return values


def failing_comparison(statement: Statement, point: Point) -> tuple[Term, ...]:
    """The two numbers whose comparison decides `show` at the witness; nothing if it is not so simple."""
    spot = _Spot(point)
    try:
        parts = spot.decisive(statement.show)
    except (Undefined, CannotTell):
        parts = [statement.show]
    sides = tuple(map(spot.closed, parts[-1].args)) if parts[-1].op in COMPARISONS else ()
    return sides if all(side.kind != "bool" and not side.shape for side in sides) else ()


class _Spot:
    """A witness, and the index at which each loop fails. An index stays a variable, so that it prints by name."""

    def __init__(self, point: Point, settle: Settle = unsettled) -> None:
        self._evaluator, self._notation = Evaluator(point, settle=settle), notation.current()
        self._indices: dict[Term, Term] = {}
        self._trail: list[Term] = []  # the formulas that hold all the decisive atoms, outermost first

    def closed(self, term: Term) -> Term:
        return replace(term, self._indices)

    def value(self, term: Term) -> Value:
        return self._evaluator.value(self.closed(term))

    def is_defined(self, term: Term) -> bool:
        return self._failure(term) is None

    def why_false(self, formula: Term) -> tuple[str, tuple[Side, ...]]:
        parts = self.decisive(formula)
        operands = [arg for part in parts for arg in (part.args if part.op in (*COMPARISONS, "psd", "pd") else (part,))]
        where, sides = self._where(parts), self._sides(operands, parts)
        named = next((part for part in reversed(self._trail) if self._notation.is_let(part)), None)
        if len(parts) == 1 and named in (None, parts[0]):
            return self._truths(parts) + where, sides
        subject = f"`{named}` is {value_text(self.value(named))}" if named is not None else "the conclusion fails"
        return f"{subject}{where}, since {self._truths(parts)}", sides

    def _truths(self, atoms: Sequence[Term]) -> str:
        """As in "`a` and `b` are true, but `c` is false"."""
        texts: dict[bool, list[str]] = {True: [], False: []}
        for atom in dict.fromkeys(atoms):
            is_denied = self._notation.find(denial := make("not", atom)) and not self._notation.find(atom)  # as `!=` is
            texts[self.value(atom) != bool(is_denied)].append(f"`{denial if is_denied else atom}`")
        clauses = []
        for value, found in texts.items():
            shown = found[:_MAX_ATOMS] + [f"{len(found) - _MAX_ATOMS} more"] * (len(found) > _MAX_ATOMS)
            clauses += [f"{listed(shown)} {'are' if found[1:] else 'is'} {value_text(value)}"] if found else []
        return ", but ".join(clauses)

    def why_undefined(self, formula: Term) -> tuple[str, tuple[Side, ...]]:
        path = self._path_to_failure(formula)
        culprit = next((part for part in reversed(path) if self._notation.find(part)), path[-1])
        within = [f" in `{part}`" for part in path[: path.index(culprit)] if self._notation.is_let(part)][:1]
        operands = [] if path[-1].op in BINDERS else [arg for arg in path[-1].args if arg.kind != "bool"]
        reason = f"`{culprit}`{''.join(within)} is undefined{self._where(path)}: {self._failure(formula)}"
        return reason, self._sides(operands, [culprit])

    def decisive(self, formula: Term) -> list[Term]:
        """The atoms that settle a formula's value."""
        value = self.value
        self._trail.append(formula)
        if formula.op in ("not", *_CONDITIONED):
            return self.decisive(formula.args[formula.op != "not"])
        if formula.op == "ite":
            return self.decisive(formula.args[1 if value(formula.args[0]) else 2])
        if formula.op in ("and", "or"):
            if value(formula) is (formula.op == "or"):
                return self.decisive(next(part for part in formula.args if value(part) is value(formula)))
            depth = len(self._trail)
            atoms = [atom for part in formula.args for atom in self.decisive(part)]
            del self._trail[depth:]
            return atoms
        if formula.op == "all" and not value(formula):
            return next(
                (self.decisive(fold.body) for fold in self._iterations(formula) if not value(fold.body)), [formula]
            )
        if formula.op in _UNIVERSAL and not value(formula):
            with suppress(Undefined, CannotTell):
                if not value(instance := self._instance(formula)):
                    return self.decisive(instance)
        return [formula]

    def _instance(self, formula: Term) -> Term:
        """A false universal statement at values where it seems to fail, without the filters that hold there."""
        from ..search.closed_forms.guesses import deciding_point

        if formula.op == "or" and not any(map(self.value, formula.args[:-1])):
            return self._instance(formula.args[-1])
        if formula.op not in _UNIVERSAL or formula.args[0].op != "function":
            return formula
        stem = self._notation.name_for(*formula.args[0].args) or _PARAMETERS[len(self._indices) % len(_PARAMETERS)]
        variable, body = open_function(formula.args[0], stem)
        self._indices[variable] = deciding_point(self._evaluator.closed(self.closed(formula)))
        return self._instance(body)

    def _iterations(self, term: Term) -> Iterator[Fold]:
        """The opened fold, with its index at each value in turn."""
        fold = open_fold(term, self._notation.name_for(term.args[0], term.args[3]) or "i")
        for place in range(int(floor(self.value(fold.start))), int(floor(self.value(fold.stop)))):
            self._indices[fold.index] = num(place)
            yield fold

    def _failure(self, term: Term) -> Undefined | None:
        try:
            self.value(term)
        except Undefined as error:
            return error
        return None

    def _path_to_failure(self, term: Term) -> list[Term]:
        """An undefined term, its first part that is reached and undefined, and so on."""
        inner = next((part for part in self._reached(term) if not self.is_defined(part)), None)
        return [term, *([] if inner is None else self._path_to_failure(inner))]

    def _reached(self, term: Term) -> Iterator[Term]:
        """The parts of an undefined term in the order in which they are evaluated, as far as the first that fails."""
        if term.op in RANGED:
            yield from term.args[1:3]
            for fold in self._iterations(term):
                yield fold.keep
                yield from [fold.body] * self.value(fold.keep)
        elif term.op in ("ite", *_CONDITIONED):
            yield term.args[0]
            holds = self.value(term.args[0])
            yield from term.args[1:2] if holds else term.args[2:3] * (term.op == "ite")
        elif term.op not in BINDERS:
            yield from (arg for arg in term.args if arg.kind != "function")

    def _where(self, parts: Sequence[Term]) -> str:
        found = [f"{index} = {place}" for index, place in self._indices.items() if any(index in x.free for x in parts)]
        return f" at {', '.join(found)}" if found else ""

    def _sides(self, operands: Sequence[Term], parts: Sequence[Term]) -> tuple[Side, ...]:
        """The operands, and then the lets that the parts reach, outermost first."""
        lets = [term for term in subterms(*reversed(parts)) if self._notation.is_let(term)][::-1]
        sides = []
        for term in dict.fromkeys((*list(dict.fromkeys(operands))[:_MAX_SIDES], *lets[:_MAX_SIDES])):
            if term.op != "bool" and term.kind != "function":
                with suppress(Undefined, CannotTell):
                    sides.append(Side(repr(term), value_text(self.value(term))))
        return tuple(sides)
