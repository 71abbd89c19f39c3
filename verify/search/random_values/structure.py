"""What the assumptions say of how the random variables may be built: which are independent, and which have a law."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ....spec.language.core.algebra import conjuncts, substitute
from ....spec.language.core.binders import replace
from ....spec.language.core.chance import OUTCOME, at_outcome, is_indicator, is_random_variable
from ....spec.language.core.laws import LAWS
from ....spec.language.core.statement import Statement, Variable
from ....spec.language.core.terms import Term, make, num, var
from ....spec.language.meaning.evaluate import Point
from ...kernel.dependence import position
from ...kernel.statements import assumed

_MAX_UNROLLED = 8


class Reduction(NamedTuple):
    """A statement without chance, and the point of the original one for each of its own."""

    statement: Statement
    original: Callable[[Point], Point]
    is_partial: bool = False  # a part of `show` is left out, so that any valid point may be a witness


class Part(NamedTuple):
    variable: Term
    place: Term | None  # along its first axis; None for the whole


def part_of(value: Term) -> Part | None:
    """If the value at the outcome is a random variable, or one part of one."""
    entry = value = value.args[0] if is_indicator(value) else value
    while entry.op == "array":
        entry = entry.args[3]
    if value.op == "apply" and value.args[1:] == (OUTCOME,):
        return Part(value.args[0], None)
    if value.op == "function" and (found := position(value.args[1], OUTCOME)):
        return Part(found[0], None)
    if (
        (found := position(entry, OUTCOME)) is None
        or not found[1].free <= value.free
        or len(found[2]) > len(value.shape)
    ):
        return None
    whole = found[0] if found[0].op == "var" else found[0].args[0] if found[0].op == "apply" else found[0]
    return Part(whole, found[1]) if is_random_variable(whole) else None


class Structure:
    """Of a statement whose sizes are numbers."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.variables = [x.term for x in statement.variables if is_random_variable(x.term)]
        self.facts = [case for fact in assumed(statement) for case in _cases(fact)]
        self.groups: list[frozenset[Term]] = []  # variables that are independent of those in the other groups
        self.split: dict[Term, bool] = {}  # arrays with independent parts, and whether those have one law
        self.laws: dict[Part, Term] = {}
        self.twins: dict[Term, Term] = {}  # variables that have the law of another
        for fact in self.facts:
            self._read(fact)

    def _read(self, fact: Term) -> None:
        parts = [part_of(at_outcome(x)) for x in fact.args if x.kind == "function" and fact.op != "forall"]
        if fact.op in ("iid", "independent_parts") and parts[0] and parts[0].place is None:
            self.split[parts[0].variable] = self.split.get(parts[0].variable, False) or fact.op == "iid"
        elif fact.op in LAWS and parts[0]:
            self.laws.setdefault(parts[0], fact)
        elif fact.op == "same_law" and parts[0] and parts[1] and parts[0].place is parts[1].place is None:
            self.twins[parts[1].variable] = self.twins.get(parts[0].variable, parts[0].variable)
        elif fact.op == "independent":
            sets = [frozenset(filter(is_random_variable, x.free)) for x in fact.args]
            if len(set(sets)) == 1 and len(sets[0]) == 1 and all(x and x.place is not None for x in parts):
                self.split.setdefault(next(iter(sets[0])), False)
            else:
                self.groups += (
                    [x for x in sets if x and not any(x & other for other in self.groups)]
                    if sum(map(len, sets)) == len(frozenset().union(*sets))
                    else []
                )

    @property
    def has_sequences(self) -> bool:
        return any(x.args[0].op == "positions" for x in self.variables)


def at_sizes(statement: Statement, sizes: Mapping[Term, int]) -> Statement:
    """Without its sizes, which have these values."""
    values = {size: num(count) for size, count in sizes.items()}
    variables = tuple(
        Variable(x.name, x.type, substitute(x.term, values), tuple(_put(c, values) for c in x.conditions))
        for x in statement.variables
        if not x.is_size
    )
    premises = tuple(_put(x, values) for x in (*statement.lengths, *statement.assumptions))
    return Statement(variables, premises, _put(statement.show, values))


def with_equal_entries(reduction: Reduction) -> Reduction:
    """Each vector of reals repeats one number, so that a random one depends on itself as strongly as it can."""
    statement = reduction.statement
    vectors = {
        x.term: var(f"each of {x.name}")
        for x in statement.variables
        if x.term.kind == "real" and len(x.term.shape) == 1 and not x.conditions
    }
    lengths = {x: int(x.shape[0].data) for x in vectors}
    values = {x: make("vector", *[entry] * lengths[x]) for x, entry in vectors.items()}
    variables = (Variable(x.name, "real", vectors[x.term]) if x.term in vectors else x for x in statement.variables)
    *premises, show = (replace(x, values) for x in (*statement.assumptions, statement.show))

    def original(point: Point) -> Point:
        return reduction.original({**point, **{x.name: (point[y.name],) * lengths[x] for x, y in vectors.items()}})

    return Reduction(Statement(tuple(variables), tuple(premises), show), original)


def _put(term: Term, values: Mapping[Term, Term]) -> Term:
    """Only the lengths of variables are simplified."""
    return replace(term, {**{x: substitute(x, values) for x in term.free if x.args}, **values})


def _cases(fact: Term) -> Iterator[Term]:
    """At each index of a short range, and at the first of an endless one."""
    if fact.op == "all" and fact.args[1].op == fact.args[2].op == "num":
        for place in range(int(fact.args[1].data), int(fact.args[2].data))[:_MAX_UNROLLED]:
            yield from (x for part in conjuncts(substitute(fact.args[3], {fact.args[0]: place})) for x in _cases(part))
    elif fact.op == "forall" and fact.args[0].op == "function" and fact.args[0].args[0].kind == "int":
        yield from conjuncts(substitute(fact.args[0].args[1], {fact.args[0].args[0]: 0}))
    else:
        yield fact
