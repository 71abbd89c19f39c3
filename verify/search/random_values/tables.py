"""Random variables as finite tables. Each expectation is then a weighted sum of unknowns."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from math import prod

from ....spec.language.core.algebra import eq, ite
from ....spec.language.core.binders import close_function, fresh, map_children
from ....spec.language.core.chance import OUTCOME, at_outcome, draw, is_random_variable, of_outcome, outer
from ....spec.language.core.functions import apply
from ....spec.language.core.laws import LAWS
from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ....spec.language.core.statement import Statement, Variable
from ....spec.language.core.table import CannotTell
from ....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term, make, num, var
from ....spec.language.meaning.evaluate import Point, Value, value_term
from .structure import Reduction, Structure, part_of

Outcome = tuple[int, ...]  # the value of each source
Values = Sequence[Term]  # at each outcome

_MAX_OUTCOMES = 27


class Tables:
    """Each source takes `count` values, equally often unless it `is_weighted`. Raises `CannotTell`."""

    def __init__(self, structure: Structure, count: int, *, is_weighted: bool = False) -> None:
        self._structure, self._count = structure, count
        self._sources: list[str] = []  # named alike if they have the same weights
        self._parts: dict[Term, list[tuple[str, tuple[int, ...]]]] = {}  # each part's table, and the sources it reads
        self._lay_out()
        if count ** len(self._sources) > _MAX_OUTCOMES or (structure.has_sequences and count > 1):
            raise CannotTell("there are too many outcomes")
        self._unknowns: dict[str, Term] = {}
        self._odds = {
            x: self._unknown(f"odds of {x}", make("distributions", num(count))) for x in self._sources if is_weighted
        }
        self._outcomes = list(product(range(count), repeat=len(self._sources)))
        self._weights = [prod(map(self._weight, self._sources, outcome), start=ONE) for outcome in self._outcomes]
        self._done: dict[tuple[Term, Outcome], Term] = {}

    def _lay_out(self) -> None:
        structure, sources = self._structure, self._sources
        for variable, is_identical in structure.split.items():
            if variable.args[0].op != "positions":
                names = [
                    variable.name if is_identical else f"{variable.name} {k}"
                    for k in range(int(variable.args[1].shape[0].data))
                ]
                self._parts[variable] = [(name, (len(sources) + k,)) for k, name in enumerate(names)]
                sources += names
        for group in structure.groups:
            if members := sorted(group - self._parts.keys(), key=lambda x: x.name):
                self._parts |= {x: [(x.name, (len(sources),))] for x in members}
                sources.append(members[0].name)
        others = [x for x in structure.variables if x not in self._parts]
        sources += [others[0].name] if others and not sources else []
        self._parts |= {x: [(x.name, tuple(range(len(sources))))] for x in others}
        for twin, first in structure.twins.items():
            (table, read), own = self._parts[first][0], self._parts[twin][0][1]
            if structure.split.keys().isdisjoint((twin, first)) and twin.args == first.args:
                self._parts[twin] = [(table, own if len(own) == len(read) else read)]

    def reduction(self) -> Reduction:
        statement, first = self._structure.statement, self._outcomes[0]
        kept = tuple(x for x in statement.variables if not is_random_variable(x.term))
        premises = [*(c for x in statement.variables if x not in kept for c in x.conditions), *statement.assumptions]
        *assumptions, show = (self._at(formula, first) for formula in (*premises, statement.show))
        for variable, outcome in product(self._parts, self._outcomes):
            self._value(variable, outcome)
        weights = [[make("index", odds, num(k)) for k in range(self._count)] for odds in self._odds.values()]
        odds = [x for row in weights for x in (*(make("lt", ZERO, p) for p in row), make("eq", make("add", *row), ONE))]
        added = tuple(Variable(name, term.kind, term) for name, term in self._unknowns.items())
        return Reduction(Statement((*kept, *added), (*odds, *assumptions), show), self._original)

    def _unknown(self, name: str, *types: Term) -> Term:
        term = var(name, "function", types) if types[1:] else var(name, types[0].kind, types[0].shape)
        return self._unknowns.setdefault(name, term)

    def _weight(self, source: str, value: int) -> Term:
        return make("index", self._odds[source], num(value)) if self._odds else num(Fraction(1, self._count))

    def _cell(self, variable: Term, table: str, row: Sequence[int]) -> Term:
        *places, _, result = variable.args
        if variable in self._structure.twins and not self._odds:  # equally likely rows, in another order
            row = [(value + 1) % self._count for value in row]
        is_part = variable in self._structure.split and not places
        return self._unknown(f"{table} at {list(row)}", *places, make(result.op, *result.shape[is_part:]))

    def _value(self, variable: Term, outcome: Outcome) -> Term:
        cells = [self._cell(variable, table, [outcome[k] for k in read]) for table, read in self._parts[variable]]
        return make("vector", *cells) if variable in self._structure.split and len(variable.args) == 2 else cells[0]

    # Without chance

    def _at(self, term: Term, outcome: Outcome) -> Term:
        if not term.has_functions:
            return term
        key = term, outcome if OUTCOME in term.free else self._outcomes[0]
        if key not in self._done:
            if term.op == "apply" and is_random_variable(term.args[0]):
                value, places = self._value(term.args[0], outcome), [self._at(x, outcome) for x in term.args[1:-1]]
                self._done[key] = make("apply", value, *places) if places else value
            elif term.op in OVER_OUTCOMES:
                self._done[key] = self._over_outcomes(term, self._outcomes.index(outcome))
            else:
                self._done[key] = term if term.op == "var" else map_children(term, lambda part: self._at(part, outcome))
        return self._done[key]

    def _over_outcomes(self, term: Term, here: int) -> Term:
        op, every = term.op, range(len(self._outcomes))
        first, *others = (
            [self._at(at_outcome(x), o) for o in self._outcomes] for x in term.args if x.kind == "function"
        )
        match op:
            case "surely":
                return _all(first)
            case "integrable":
                return _all([make("eq", x, x) for x in first])
            case "expectation":
                return self._mean(first)
            case "conditional":
                marks = [_mark(_agree(others, k, here)) for k in every]
                return outer(make("div", ONE, self._mean(marks)), self._mean(list(map(outer, marks, first))))
            case "independent" | "independent_parts" | "iid":
                return self._independence(term, [first, *others])
            case "same_law":
                return self._have_one_law(first, others[0])
            case "entropy":
                return self._mean([make("log", make("div", ONE, self._chance_of([first], k))) for k in every])
            case "kl" | "mutual_information":
                tops = [self._chance_of([first] if op == "kl" else [first, *others], k) for k in every]
                bottoms = [
                    self._mean([_mark(make("eq", y, x)) for y in others[0]])
                    if op == "kl"
                    else make("mul", self._chance_of([first], k), self._chance_of(others, k))
                    for k, x in enumerate(first)
                ]
                return self._mean([make("log", make("div", *pair)) for pair in zip(tops, bottoms, strict=True)])
        return FALSE if op in LAWS else make("div", ONE, ZERO)

    def _mean(self, values: Values) -> Term:
        parts = list(map(outer, self._weights, values))
        return make("add", *parts) if parts[1:] else values[0]

    def _chance_of(self, columns: Sequence[Values], *rows: int) -> Term:
        """That the columns have their values in this row. With two rows, the first column has those of the first."""
        marks = (
            _all([_agree(columns[:1], k, rows[0]), _agree(columns[1:], k, rows[-1])])
            for k in range(len(self._outcomes))
        )
        return self._mean(list(map(_mark, marks)))

    def _have_one_law(self, first: Values, second: Values) -> Term:
        chances = ([self._mean([_mark(make("eq", y, x)) for y in column]) for column in (first, second)] for x in first)
        return _all([make("eq", *pair) for pair in chances])

    def _independence(self, term: Term, columns: list[Values]) -> Term:
        whole = part_of(at_outcome(term.args[0]))
        if columns[0][0].kind == "function":  # there is one outcome
            t = fresh("t", "int")
            is_constant = make("eq", apply(columns[0][0], t), apply(columns[0][0], ZERO))
            return make("all_from", close_function(t, is_constant), ZERO) if term.op == "iid" else TRUE
        if term.op != "independent":
            if whole and whole.place is None and self._structure.split.get(whole.variable) in (True, term.op == "iid"):
                return TRUE
            length = columns[0][0].shape[0]
            if length.op != "num" or len(columns[0][0].shape) > 1:
                raise CannotTell("its parts are not numbers")
            columns = [[make("index", x, num(k)) for x in columns[0]] for k in range(int(length.data))]
        elif term in self._structure.facts or term.args[0].free - {x.term for x in self._structure.statement.variables}:
            return TRUE  # the layout sees to it, or else the replay notices
        rows, claims = range(len(self._outcomes)), []
        for k, (i, j) in product(range(len(columns) - 1), product(rows, rows)):
            apart = make("mul", self._chance_of(columns[k : k + 1], i), self._chance_of(columns[k + 1 :], j))
            claims.append(make("eq", self._chance_of(columns[k:], i, j), apart))
        return _all([*claims, *(self._have_one_law(columns[0], x) for x in columns[1:] if term.op == "iid")])

    # Back to random variables

    def _original(self, point: Point) -> Point:
        draws = [draw("Categorical", OUTCOME, k, self._probabilities(x, point)) for k, x in enumerate(self._sources)]
        found = {
            x.term.name: point[x.term.name] for x in self._structure.statement.variables if x.term not in self._parts
        }
        for variable, parts in self._parts.items():
            if variable.args[0].op == "positions":
                t, terms = fresh("t", "int"), point[self._cell(variable, parts[0][0], [0] * len(parts[0][1])).name]
                found[variable.name] = close_function(t, of_outcome(apply(terms, t)))
                continue
            values = [
                self._by_cases([draws[k] for k in read], lambda row: point[self._cell(variable, table, row).name])  # noqa: B023
                for table, read in parts
            ]
            found[variable.name] = of_outcome(
                make("vector", *values) if variable in self._structure.split else values[0]
            )
        return found

    def _probabilities(self, source: str, point: Point) -> Term:
        return value_term(point[self._odds[source].name] if self._odds else (Fraction(1, self._count),) * self._count)

    def _by_cases(self, draws: Sequence[Term], value_at: Callable[[Outcome], Value], row: Outcome = ()) -> Term:
        if len(row) == len(draws):
            return value_term(value_at(row))
        *earlier, result = (self._by_cases(draws, value_at, (*row, k)) for k in range(self._count))
        for k, value in reversed(list(enumerate(earlier))):
            result = ite(eq(draws[len(row)], k), value, result)
        return result


def _all(parts: Sequence[Term]) -> Term:
    kept = [part for part in dict.fromkeys(parts) if part is not TRUE]
    return make("and", *kept) if kept[1:] else kept[0] if kept else TRUE


def _mark(condition: Term) -> Term:
    return ite(condition, 1, 0)


def _agree(columns: Sequence[Values], first: int, second: int) -> Term:
    return _all([make("eq", x[first], x[second]) for x in columns if x[first] is not x[second]])
