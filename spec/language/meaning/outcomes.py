"""The exact meaning of expectations, independence, laws and information, where the outcomes are finitely many."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from math import prod

from ..core.binders import fresh, map_children, replace
from ..core.chance import at_outcome, expectation, integrable, is_draw
from ..core.laws import LAWS, Law, law_of_draw
from ..core.table import CannotTell, Exact, Real, Undefined, Value
from ..core.terms import ONE, ZERO, Term, as_term, make, num, subterms

Table = list[tuple[Real, tuple[Value, ...]]]  # probabilities above 0, each with the values that it is of

_MAX_OUTCOMES = 4_096


class NotFinite(Exception):
    """The outcomes cannot be listed."""


def value_term(value: Value) -> Term:
    """The closed term that has this value."""
    if isinstance(value, tuple):
        if not value:
            raise CannotTell("an empty array has no term")
        return make("vector", *map(value_term, value))
    return make("bool", data=value) if isinstance(value, bool) else as_term(value)


def over_outcomes(exact: Exact, term: Term) -> Value:
    """The value of a term without variables whose functions are random values. Raises `NotFinite`."""
    op, outcomes = term.op, _Outcomes(exact)
    if op == "conditional":
        raise CannotTell("a random value has no single value")
    if op in LAWS:
        parameters = [value_term(exact.value(arg)) for arg in term.args[1:]]
        table = outcomes.table(term.args[:1])
        return _has_law(outcomes, table, LAWS[op], parameters)
    table = outcomes.table([arg for arg in term.args if arg.kind == "function"])
    if op.startswith("finite "):
        try:
            return _information(outcomes, op.removeprefix("finite "), table) is not None
        except Undefined:
            return False
    match op:
        case "surely":
            return all(value for _, (value,) in table)
        case "integrable":
            return True
        case "expectation":
            return _mean(exact, [(weight, value) for weight, (value,) in table])
        case "independent":
            return outcomes.are_independent(table)
        case "independent_parts" | "iid":
            parts = [(weight, value) for weight, (value,) in table]
            same = (outcomes.have_one_law(_column(parts, 0), _column(parts, k)) for k in range(len(parts[0][1])))
            return outcomes.are_independent(parts) and (op != "iid" or all(same))
        case "same_law":
            return outcomes.have_one_law(_column(table, 0), _column(table, 1))
        case "jointly_normal":
            return len(outcomes.merged(table)) == 1
    return _information(outcomes, op, table)


class _Outcomes:
    def __init__(self, exact: Exact) -> None:
        self.exact = exact

    def table(self, functions: Sequence[Term]) -> Table:
        outcome, exact = fresh("ω"), self.exact
        bodies = [_written_out(at_outcome(function, outcome), outcome) for function in functions]
        draws = [x for x in subterms(*bodies, into_binders=True) if is_draw(x) and x.args[0] is outcome]
        if any(body.kind == "function" for body in bodies) or any(x.free != {outcome} for x in draws):
            raise NotFinite
        if len({exact.value(x.args[1]) for x in draws if not x.args[1].free}) < len(draws):
            raise NotFinite  # two of them may have one source
        if any(arg.free for x in draws for arg in x.args[2:]):
            raise NotFinite
        options = [self.atoms(law_of_draw(x), x.args[2:]) for x in draws]
        if prod(map(len, options)) > _MAX_OUTCOMES:
            raise NotFinite
        rows: Table = []
        for choice in product(*options):
            exact.spend(sum(min(body.size, 200) for body in bodies))
            drawn = {x: value_term(value) for x, (_, (value,)) in zip(draws, choice, strict=True)}
            values = [_changed(body, outcome, drawn.get) for body in bodies]
            if any(value.free for value in values):
                raise NotFinite
            rows.append((exact.product(*(weight for weight, _ in choice)), tuple(map(exact.value, values))))
        return rows

    def atoms(self, law: Law, parameters: Sequence[Term]) -> Table:
        """Raises `NotFinite`, also if the parameters are not valid."""
        exact = self.exact
        if not exact.value(law.is_valid(*parameters)):
            raise NotFinite
        if law.name == "Normal" and self.are_equal(
            exact.value(parameters[1]), exact.value(parameters[1] - parameters[1])
        ):
            return [(Fraction(1), (exact.value(parameters[0]),))]
        low, high = law.ends(*parameters)
        if law.name == "Geometric" and not exact.compare(exact.value(parameters[0]), Fraction(1)):
            high = num(2)
        if not law.is_discrete or high.kind == "bool" or exact.value(high) > _MAX_OUTCOMES:
            raise NotFinite
        places = range(int(exact.value(low)), int(exact.value(high)))
        masses = ((exact.value(law.weight(num(k), *parameters)), (Fraction(k),)) for k in places)
        return [(mass, value) for mass, value in masses if exact.sign(mass)]

    def are_equal(self, first: Value, second: Value) -> bool:
        if isinstance(first, tuple):
            return len(first) == len(second) and all(map(self.are_equal, first, second))
        return first is second if isinstance(first, bool) else not self.exact.compare(first, second)

    def probability(self, table: Table, values: tuple[Value, ...]) -> Real:
        self.exact.spend(len(table))
        return self.exact.total(*(weight for weight, others in table if self.are_equal(values, others)))

    def merged(self, table: Table) -> Table:
        distinct: list[tuple[Value, ...]] = []
        for _, values in table:
            distinct += [values] * (not any(self.are_equal(values, other) for other in distinct))
        return [(self.probability(table, values), values) for values in distinct]

    def have_one_law(self, first: Table, second: Table) -> bool:
        return all(self.are_equal(weight, self.probability(second, x)) for weight, x in self.merged(first))

    def are_independent(self, table: Table) -> bool:
        """The products on the rows that occur already add up to 1, so no other combination is missed."""
        return all(self.are_equal(weight, self.apart(table, values)) for weight, values in self.merged(table))

    def apart(self, table: Table, values: tuple[Value, ...]) -> Real:
        """The probability that the values would have together, were they independent."""
        return self.exact.product(*(self.probability(_column(table, k), (x,)) for k, x in enumerate(values)))


def _has_law(outcomes: _Outcomes, table: Table, law: Law, parameters: Sequence[Term]) -> bool:
    if not outcomes.exact.value(law.is_valid(*parameters)):
        raise Undefined(f"`{law.name}` with parameters outside their range")
    try:
        return outcomes.have_one_law(table, outcomes.atoms(law, parameters))
    except NotFinite:
        if law.is_discrete and law.ends(*parameters)[1].kind != "bool":
            raise  # its values are only too many to list
        return False


def _information(outcomes: _Outcomes, op: str, table: Table) -> Real:
    """Each is the mean of the logarithm of a ratio of probabilities."""
    exact = outcomes.exact
    if op == "differential_entropy":
        raise Undefined("the entropy of a real value that has no density")
    terms = []
    for weight, values in outcomes.merged(table if op == "mutual_information" else _column(table, 0)):
        if op == "entropy":
            reference = exact.product(weight, weight)
        else:
            reference = outcomes.probability(_column(table, 1), values) if op == "kl" else outcomes.apart(table, values)
        if not exact.sign(reference):
            raise Undefined("`kl` is infinite, since the second law never takes a value that the first does")
        terms.append(exact.product(weight, exact.value(make("log", as_term(exact.quotient(weight, reference))))))
    return exact.total(*terms)


def _column(table: Table, place: int) -> Table:
    return [(weight, (values[place],)) for weight, values in table]


def _mean(exact: Exact, rows: Sequence[tuple[Real, Value]]) -> Value:
    if isinstance(first := rows[0][1], tuple):
        return tuple(_mean(exact, [(weight, value[k]) for weight, value in rows]) for k in range(len(first)))
    return exact.total(*(exact.product(weight, value) for weight, value in rows))


def _changed(term: Term, outcome: Term, rule: Callable[[Term], Term | None]) -> Term:
    """With the outermost random parts that the rule changes replaced. Nothing is simplified."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if outcome in part.free and part not in done:
            changed = rule(part)
            done[part] = map_children(part, visit) if changed is None else changed
        return done.get(part, part)

    return visit(term)


def _written_out(term: Term, outcome: Term) -> Term:
    """With the outcome only in draws: closed forms are put in, and conditioning is on the event of the value seen."""

    def rule(part: Term) -> Term | None:
        if part.op == "apply" and outcome in part.args[1:] and part.args[0].op == "function":
            body = part.args[0]
            for argument in part.args[1:]:
                body = replace(body.args[1], {body.args[0]: argument})
            arguments = (make("eq", x, x) for x in part.args[1:] if x is not outcome and x.op != "num")
            for is_defined in arguments:
                body = make("guard", is_defined, body)
            return _written_out(body, outcome)
        if part.op == "conditional" and part.args[1] is outcome:
            return _given_the_values(part, outcome)
        return None

    return _changed(term, outcome, rule)


def _given_the_values(term: Term, outcome: Term) -> Term:
    other, seen = fresh("ω"), [_written_out(at_outcome(given, outcome), outcome) for given in term.args[2:]]
    if any(value.kind == "function" for value in seen):
        raise NotFinite
    is_same = ONE
    for given, value in zip(term.args[2:], seen, strict=True):
        is_same = make("ite", make("eq", at_outcome(given, other), value), is_same, ZERO)
    body = at_outcome(term.args[0], other)
    times = "scale" if body.shape else "mul"
    mean = make(times, make("div", ONE, expectation(is_same, other)), expectation(make(times, is_same, body), other))
    return make("guard", integrable(body, outcome=other), mean)
