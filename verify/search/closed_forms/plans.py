"""A statement at fixed sizes as cells to fill, in an order in which each assumption is met as soon as it can be.

A cell is a variable, or one row, term or member of it. An assumption may define a cell: by an equation, as a
minimiser, or as a subgradient. That is how recurrences run forward.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from ....spec.language.core.algebra import rewrite, substitute
from ....spec.language.core.binders import close_function, open_fold, open_function, replace, verbatim
from ....spec.language.core.functions import filled
from ....spec.language.core.statement import Statement
from ....spec.language.core.table import CannotTell
from ....spec.language.core.terms import RANGED, TRUE, ZERO, Term, make, num, subterms
from ..sampler import Sampler
from .estimates import HORIZON, Box, Code, Estimator, margin_of
from .forms import lengths

_MAX_CELLS = 120
_ENDLESS = ("all_from", "any_from", "limit", "forall", "exists", "supremum", "infimum")


class Definition(NamedTuple):
    how: str  # `equation`, `optimum` or `subgradient`
    term: Term  # the value; the bound whose optimum it is; or the gradient that is worth trying
    code: Callable[..., Any]


@dataclass(eq=False)
class Cell:
    variable: Term
    place: int | None
    types: tuple[Term, ...]  # of its parameters if it is a function, and then of its value
    definition: Definition | None = None
    needs: list["Cell"] = field(default_factory=list)
    checks: list[Code] = field(default_factory=list)  # the assumptions of which it is the last cell

    @property
    def is_function(self) -> bool:
        return len(self.types) > 1

    @property
    def has_bounds(self) -> bool:
        return bool(self.checks) and not (self.is_function or self.definition) and self.types[-1].kind == "real"

    @property
    def is_computed(self) -> bool:
        """Whether its value leaves no choice."""
        return self.definition is not None and self.definition.how == "equation"


class Plan:
    """With `is_tight`, an inequality between the terms of a sequence is run forward as an equation."""

    def __init__(self, statement: Statement, sizes: Mapping[Term, int], *, is_tight: bool = False) -> None:
        """Raises `CannotTell` if the sizes are ruled out, or the statement is out of reach."""
        self.statement, self.sizes, self.estimator = statement, sizes, Estimator()
        self._is_tight, self._values = is_tight, {size: num(value) for size, value in sizes.items()}
        declared = [variable for variable in statement.variables if not variable.is_size]
        terms = [replace(variable.term, self._values) for variable in declared]
        self.distributions = {term for term, variable in zip(terms, declared, strict=True) if variable.is_simplex}
        self.show = replace(statement.show, self._values)
        premises = [replace(premise, self._values) for premise in statement.premises]
        self.endless = {x for term in (*premises, self.show) for x in _read_without_end(term)}
        self._horizon = HORIZON if self.endless else max(sizes.values(), default=1) + 2
        facts = [fact for premise in premises for fact in _facts(premise, in_order=False)]
        explicit = {side for fact in facts if fact.op == "all_from" for side, _ in self._defined_by(fact)}
        cases = (case for fact in facts for case in _facts(fact, in_order=True))
        defined = filter(None, (_part(side) for case in cases for side, _ in self._defined_by(case)))
        # An endless sequence is run forward only if its recurrence is endless too.
        recurrent = {x for x, at in defined if at is not None and (at == HORIZON or x not in self.endless)} - explicit
        self.parts = {term: self._cells(term, term in recurrent) for term in terms}
        facts = [case for fact in facts for case in self._each(fact)]
        facts = [fact for fact in sorted(facts, key=lambda fact: fact.op != "eq") if not self._define(fact)]
        self.cells = self._in_order()
        for fact in sorted(facts, key=lambda fact: (fact.has_functions, fact.height)):
            code = self.estimator.code(fact)
            if read := self._reads(fact):
                max(read, key=self.cells.index).checks.append(code)
            elif not fact.has_functions and margin_of(code) <= 0:
                raise CannotTell("the sizes are ruled out")
        self.boxes: dict[Term, Box] = {term: self.estimator.box(term) for term in terms}

    @cached_property
    def sampler(self) -> Sampler:
        """For the assumptions that have no function, and their variables."""
        statement = self.statement
        finite = tuple(fact for fact in statement.assumptions if not fact.has_functions)
        variables = tuple(x for x in statement.variables if x.is_size or any(x.term in fact.free for fact in finite))
        return Sampler(Statement(variables, finite, TRUE))

    @property
    def definitions(self) -> set[Term]:
        return {cell.definition.term for cell in self.cells if cell.definition}

    def _cells(self, variable: Term, is_recurrent: bool) -> list[Cell]:
        types = variable.args if variable.kind == "function" else (make(_TYPES[variable.kind], *variable.shape),)
        types = tuple(verbatim(part, [rewrite(length) for length in part.args]) for part in types)
        if any(length.op != "num" or not 0 < length.data <= _MAX_CELLS for part in types for length in part.args):
            raise CannotTell("the sizes are ruled out")
        if types[0].op == "positions" and (types[0].args or types[2:] or is_recurrent or variable not in self.endless):
            count = int(types[0].args[0].data) if types[0].args else self._horizon + 1
            return [Cell(variable, place, types[1:]) for place in range(count)]
        if variable.kind != "function" and is_recurrent and variable not in self.distributions:
            row = make(types[0].op, *types[0].args[1:])
            return [Cell(variable, place, (row,)) for place in range(lengths(types[0])[0])]
        return [Cell(variable, None, types)]

    def _each(self, fact: Term) -> Iterator[Term]:
        """An endless range is taken index by index only for the sequences that are."""
        by_terms = any(self.parts[x][0].place is not None for x in fact.free & self.endless)
        return _facts(fact, in_order=True) if by_terms else iter([fact])

    def _defined_by(self, fact: Term) -> Iterator[tuple[Term, Definition]]:
        """Each part of a variable that the fact gives a value, were it known not to depend on that part."""
        if fact.op == "eq" or (self._is_tight and fact.op == "le" and not fact.free.isdisjoint(self.endless)):
            sides = [(side, other) for side, other in (fact.args, fact.args[::-1])]
            for side, other in sorted(sides, key=lambda pair: -((_part(pair[0]) or (0, 0))[1] or 0)):
                if fact.op == "eq" or (_part(side) or (side,))[0] in other.free:
                    yield side, Definition("equation", other, self.estimator.code(other))
        elif fact.op == "subgradient":
            function, point = (self.estimator.code(arg) for arg in fact.args[1:])
            yield fact.args[0], Definition("subgradient", make("grad", *fact.args[1:]), lambda: (function(), point()))
        elif fact.op == "forall":
            yield from self._optimum(fact)
        elif fact.op == "all_from":
            yield from self._formula(fact)

    def _formula(self, fact: Term) -> Iterator[tuple[Term, Definition]]:
        """A sequence that is given outright, as step sizes often are."""
        index, body = open_function(fact.args[0])
        if body.op == "eq" or (self._is_tight and body.op == "le"):
            for side, other in (body.args, body.args[::-1]):
                is_term = side.op == "apply" and side.args[1:] == (index,) and side.args[0] in self.endless
                if is_term and other.free.isdisjoint(self.endless) and (body.op == "eq" or index in other.free):
                    value = make("ite", fact.args[1] <= index, other, filled(other.shape))
                    function = close_function(index, value)
                    yield side.args[0], Definition("equation", function, self.estimator.code(function))

    def _optimum(self, fact: Term) -> Iterator[tuple[Term, Definition]]:
        variable, body = open_function(fact.args[0])
        if body.op == "eq" and body.args[0].op == "apply" and body.args[0].args[1:] == (variable,):
            function = close_function(variable, body.args[1])
            yield body.args[0].args[0], Definition("equation", function, self.estimator.code(function))
        outside, body = body.args if body.op == "or" and len(body.args) == 2 else (make("not", TRUE), body)
        for op, (best, value) in (("infimum", body.args), ("supremum", body.args[::-1])) if body.op == "le" else ():
            for side in subterms(best) if variable not in best.free else ():
                if _part(side) and side.kind == variable.kind and _same(replace(value, {variable: side}), best):
                    members = outside.args[0] if outside.op == "not" else make("not", outside)
                    bound = make(op, close_function(variable, value), close_function(variable, members))
                    yield side, Definition("optimum", bound, self.estimator.optimum(bound, {}))

    def _define(self, fact: Term) -> bool:
        """Let the fact define a cell if it can. The answer is whether it then needs no check."""
        for side, definition in self._defined_by(fact):
            variable, place = _part(side) or (side, None)
            cell = next((cell for cell in self.parts.get(variable, ()) if cell.place == place), None)
            if (
                cell is not None
                and cell.definition is None
                and (cell.types[-1].kind != "int" or definition.term.kind == "int" or definition.how == "optimum")
            ):
                cell.needs = self._reads(definition.term)
                try:
                    TopologicalSorter({x: x.needs for cells in self.parts.values() for x in cells}).prepare()
                except CycleError:
                    cell.needs = []
                else:
                    cell.definition = definition
                    return definition.how != "subgradient"
        return False

    def _reads(self, term: Term) -> list[Cell]:
        read = set(_parts_in(term))
        every = (cell for cells in self.parts.values() for cell in cells)
        return [
            cell
            for cell in every
            if (cell.variable, None) in read
            or (cell.variable, cell.place) in read
            or (cell.place is None and cell.variable in term.free)
        ]

    def _in_order(self) -> list[Cell]:
        """Functions, then points, and last the numbers that only bound them."""
        order: dict[Cell, None] = {}

        def rank(cell: Cell) -> int:
            is_point = cell.types[-1].shape or cell.place is not None or cell.variable in points
            return 0 if cell.is_function else 1 if is_point else 2

        def visit(cell: Cell) -> None:
            if cell not in order:
                for other in sorted(cell.needs, key=rank):
                    visit(other)
                order[cell] = None

        parts = subterms(self.show, into_binders=True)
        points = {x for part in parts if part.op in ("apply", "grad") for x in part.args[1:]}
        cells = [cell for cells in self.parts.values() for cell in cells]
        if len(cells) > _MAX_CELLS:
            raise CannotTell("there are too many cells")
        for cell in sorted(cells, key=lambda cell: (rank(cell), cell.place or 0)):
            visit(cell)
        return list(order)


_TYPES = {"real": "reals", "int": "integers", "bool": "truths"}


def _same(first: Term, second: Term) -> bool:
    return first is second or rewrite(first) is rewrite(second)


def _whole(term: Term) -> int | None:
    value = rewrite(term) if not term.free and not term.has_functions else term
    return int(value.data) if value.op == "num" and isinstance(value.data, Fraction) else None


def _facts(formula: Term, *, in_order: bool) -> Iterator[Term]:
    """Its conjuncts, without their guards, at each index of a range; with `in_order`, of an endless range too."""
    op, args = formula.op, formula.args
    cases: list[Term] = []
    if op in ("and", "guard"):
        cases = list(args if op == "and" else args[1:2])
    elif op == "all" and (rows := _as_one_equation(formula)) is not None:
        cases = [rows]
    elif op == "all_from" and (opened := open_function(args[0]))[1].op == "and":
        cases = [make(op, close_function(opened[0], part), args[1]) for part in opened[1].args]
    elif op == "all" and (start := _whole(args[1])) is not None and (stop := _whole(args[2])) is not None:
        if stop - start > _MAX_CELLS:
            raise CannotTell("a range is too long")
        fold = open_fold(formula)
        cases = [replace(fold.body, {fold.index: num(place)}) for place in range(start, stop)]
    elif op == "all_from" and in_order and (start := _whole(args[1])) is not None:
        index, body = open_function(args[0])
        cases = [replace(body, {index: num(place)}) for place in range(start, HORIZON + 1)]
        cases = [case for case in cases if all((place or 0) <= HORIZON for _, place in _parts_in(case))]
    elif op == "or" and not args[0].free and not args[0].has_functions and rewrite(args[0]).op == "bool":
        cases = [] if rewrite(args[0]) is TRUE else [args[1] if len(args) == 2 else make("or", *args[1:])]
    else:
        yield formula
    for case in cases:
        yield from _facts(case, in_order=in_order)


def _as_one_equation(formula: Term) -> Term | None:
    """An equation between rows, for one that is stated entry by entry."""
    fold = open_fold(formula)
    entry = fold.body.args[0] if fold.body.op == "eq" else fold.index
    if entry.op != "index" or entry.args[-1] is not fold.index or fold.start is not ZERO:
        return None
    rows = [fold._replace(op="array", body=side).close() for side in fold.body.args]
    is_row = (entry.args[0].op != "var" or len(entry.args) > 2) and _whole(fold.stop) == _whole(entry.args[0].shape[-1])
    return make("eq", *rows) if is_row and not fold.body.args[1].shape and _part(rows[0]) else None


def _part(term: Term) -> tuple[Term, int | None] | None:
    """The variable, and the place in it, that the term is the whole of."""
    while term.op in ("guard", "exactly_if"):
        term = term.args[1]
    if term.op == "var":
        return term, None
    inner, indices = term, list[Term]()
    while inner.op == "array":
        inner, indices = inner.args[3], [*indices, inner.args[0]]
    if inner.op == "index" and inner.args[0].op != "var" and inner.args[1:] == tuple(indices):
        return _part(inner.args[0])
    if inner.op in ("index", "apply") and inner.args[2:] == tuple(indices) and _is_listed(inner.args[0]):
        return None if (place := _whole(inner.args[1])) is None else (inner.args[0], place)
    return None


def _is_listed(term: Term) -> bool:
    return term.op == "var" and (term.kind != "function" or term.args[0].op == "positions")


def _parts_in(term: Term) -> Iterator[tuple[Term, int | None]]:
    """The variables that it reads, each with a place unless that may be any."""
    if term.op == "var":
        yield term, None
    elif term.op in ("index", "apply") and _is_listed(term.args[0]):
        yield term.args[0], _whole(term.args[1])
        yield from (part for arg in term.args[1:] for part in _parts_in(arg))
    elif (
        term.op in RANGED
        and (start := _whole(term.args[1])) is not None
        and (stop := _whole(term.args[2])) is not None
        and stop - start < 12
    ):
        for place in range(start, stop):
            yield from (part for arg in term.args[3:] for part in _parts_in(substitute(arg, {term.args[0]: place})))
    elif term.free:
        yield from (part for arg in term.args for part in _parts_in(arg))


def _read_without_end(term: Term) -> Iterator[Term]:
    for part in subterms(term, into_binders=True):
        if part.op in _ENDLESS and part.args[0].op == "function" and part.args[0].args[0].kind == "int":
            yield from (x for x in part.free if x.kind == "function" and x.args[0] is make("positions"))
