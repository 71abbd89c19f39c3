"""Terms as text in the claim language, with no more brackets than needed.

The functions `as_...` and `between` are the layouts from which an operator's record chooses.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from typing import Protocol

from .algebra import and_, conjuncts, disjuncts, not_, or_
from .binders import replace
from .functions import apply, parameter, signature, type_of
from .precedence import AND, ATOM, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from .table import OPERATORS
from .terms import ONE, TRUE, ZERO, Term, make, num

_MAX_PRINTED_PARTS = 3_000
NUMBER_MARK = "__"  # as in `i__41`, between the stem of a prover's own variable and its number

Layout = tuple[str, int]  # a text, and how tightly it binds
Form = Callable[["Printer", Term], Layout]


class Notation(Protocol):
    """How a claim's author wrote some terms. `text/notation.py` makes one."""

    @property
    def names(self) -> frozenset[str]: ...

    @property
    def numbers_variables(self) -> bool: ...

    def layout(self, out: "Printer", term: Term) -> Layout | None: ...

    def name_for(self, variable: Term, body: Term) -> str | None: ...


NOTATION: ContextVar[Notation | None] = ContextVar("notation", default=None)


def to_text(term: Term) -> str:
    """The text of `term`, with everything written out. Past a few thousand parts the rest is `...`."""
    return Printer(term).text(term)


def to_message(term: Term) -> str:
    """The text in the notation that is in force. It is a term's `repr`, so it is for readers only."""
    return Printer(term, NOTATION.get()).text(term)


def fraction_text(value: Fraction) -> str:
    """Like `str`, but for any number of digits."""
    top = format(Decimal(value.numerator), "f")
    return top if value.denominator == 1 else f"{top}/{format(Decimal(value.denominator), 'f')}"


class Printer:
    """Prints the parts of one term, with one name for each variable."""

    def __init__(self, root: Term, notation: Notation | None = None) -> None:
        self.parts_left, self._notation = _MAX_PRINTED_PARTS, notation
        self._reserved = notation.names if notation else frozenset()
        stems = {variable: variable.name.partition("'")[0].replace("#", "i_") for variable in root.free}
        uses = Counter((*stems.values(), *self._reserved))
        self.names = {
            variable: stem if uses[stem] == 1 else variable.name.replace("'", "_") for variable, stem in stems.items()
        }
        if notation and notation.numbers_variables:
            self.names |= {x: x.name.replace("'", NUMBER_MARK) for x in root.free if "'" in x.name}

    def text(self, term: Term, weakest: int = CONDITIONAL) -> str:
        self.parts_left -= 1
        if self.parts_left < 0:
            return "..."
        text, level = self.layout(term)
        return text if level >= weakest else f"({text})"

    def layout(self, term: Term) -> Layout:
        written = self._notation.layout(self, term) if self._notation else None
        return written or OPERATORS[term.op].text(self, term)

    def listed(self, args: tuple[Term, ...]) -> str:
        return ", ".join(self.text(arg) for arg in args[:_MAX_PRINTED_PARTS])

    def comprehension(self, index: Term, start: Term, stop: Term, body: Term, keep: Term) -> str:
        bounds = self.listed((stop,) if start is ZERO else (start, stop))
        outer = self.names
        self.names = {**outer, index: self._loop_name(index, body, "ijkl")}
        text = f"{self.text(body)} for {self.names[index]} in range({bounds})"
        if keep is not TRUE:
            text += f" if {self.text(keep, OR)}"
        self.names = outer
        return text

    def derivative(self, variable: Term, point: Term, body: Term) -> str:
        outer = self.names
        in_place = point.op == "var" and point not in body.free
        place = "" if in_place else f", {self.text(point)}"
        self.names = {**outer, variable: outer[point] if in_place else self.unused("ztsw")}
        text = f"{'diff' if in_place else 'diff_at'}({self.text(body)}, {self.names[variable]}{place})"
        self.names = outer
        return text

    @contextmanager
    def naming(self, variable: Term, body: Term) -> Iterator[str]:
        """Give a bound variable a name for as long as its scope is printed."""
        outer = self.names
        self.names = {**outer, variable: self._loop_name(variable, body, "tskn" if variable.kind == "int" else "uvwz")}
        yield self.names[variable]
        self.names = outer

    def over(self, function: Term, *, members: Term | None = None, start: Term | None = None) -> str:
        """`body for x in domain`, for a function on a set or on an endless range."""
        variable = parameter(function)
        kept = () if members is None else conjuncts(_at(members, variable))
        return self._loop(variable, _at(function, variable), kept if start is None else (make("le", start, variable),))

    def with_variable(self, function: Term) -> str:
        """`body, x`, as an integral or a limit has them."""
        variable = parameter(function)
        with self.naming(variable, body := _at(function, variable)) as name:
            return f"{self.text(body)}, {name}"

    def quantified(self, quantifier: Term) -> str:
        """`body for x in domain`, where the domain is taken out of the body."""
        variable = parameter(quantifier.args[0])
        body = _at(quantifier.args[0], variable)
        first, *rest = (disjuncts if quantifier.op == "forall" else conjuncts)(body) or (body,)
        kept = not_(first) if quantifier.op == "forall" else first
        if rest and self._is_domain(kept, variable):
            return self._loop(variable, or_(*rest) if quantifier.op == "forall" else and_(*rest), (kept,))
        return self._loop(variable, body, ())

    def _is_domain(self, condition: Term, variable: Term) -> bool:
        is_start = condition.op == "le" and variable.kind == "int"
        is_member = condition.op == "apply" and len(condition.args) == 2
        return (is_start or is_member) and condition.args[1] is variable and variable not in condition.args[0].free

    def _loop(self, variable: Term, body: Term, kept: tuple[Term, ...]) -> str:
        domain = self.text(type_of(variable))
        if kept and self._is_domain(kept[0], variable):
            domain = self.text(kept[0].args[0])
            if kept[0].op == "le":
                domain = "range(inf)" if domain == "0" else f"range({domain}, inf)"
            kept = kept[1:]
        with self.naming(variable, body) as name:
            return f"{self.text(body)} for {name} in {domain}" + "".join(f" if {self.text(x, OR)}" for x in kept)

    def _loop_name(self, variable: Term, body: Term, letters: str) -> str:
        written = self._notation.name_for(variable, body) if self._notation else None
        return self.unused((written, *letters) if written else letters)

    def unused(self, letters: Sequence[str]) -> str:
        taken = {*self.names.values(), *self._reserved}
        candidates = (*letters, *(f"{letters[0]}{number}" for number in range(1, len(taken) + 2)))
        return next(name for name in candidates if name not in taken)


def as_call(out: Printer, term: Term) -> Layout:
    return f"{term.op}({out.listed(term.args)})", ATOM


def as_call_of(name: str) -> Form:
    return lambda out, term: (f"{name}({out.listed(term.args)})", ATOM)


def as_entry(out: Printer, term: Term) -> Layout:
    return f"{out.text(term.args[0], ATOM)}[{out.listed(term.args[1:])}]", ATOM


def short_array(out: Printer, term: Term) -> str | None:
    """A row as `x[t]`, and an array of one constant as `ones(n)` or `zeros(n)`."""
    indices, body = [], term
    while body.op == "array":
        indices.append(body.args[0])
        body = body.args[3]
    if body is ZERO or body is ONE:
        return f"{'zeros' if body is ZERO else 'ones'}({out.listed(term.shape)})"
    leading = body.args[: -len(indices)]
    is_row = body.op == "index" and len(leading) > 1 and body.args[len(leading) :] == tuple(indices)
    if (
        is_row
        and body.args[0].shape[-len(indices) :] == term.shape
        and all(x.free.isdisjoint(indices) for x in leading)
    ):
        return f"{out.text(leading[0], ATOM)}[{out.listed(leading[1:])}]"
    return None


def as_application(out: Printer, term: Term) -> Layout:
    function, *arguments = term.args
    if signature(function)[-2].op == "outcomes":
        arguments.pop()
    if signature(function)[0].op == "positions":
        head = f"{out.text(function, ATOM)}[{out.text(arguments.pop(0))}]"
    else:
        head = out.text(function, ATOM)
    if len(arguments) == 1 and term.kind == "bool" and not term.shape:
        return f"{out.text(arguments[0], SUM)} in {head}", COMPARISON
    return f"{head}({out.listed(tuple(arguments))})" if arguments else head, ATOM


def as_function(out: Printer, term: Term) -> Layout:
    """`f[t]` for one of an array of functions, and otherwise `u -> body`, which no claim can write."""
    variables, body = [], term
    while body.op == "function":
        variables.append(body.args[0])
        body = body.args[1]
    is_member = body.op == "apply" and signature(body.args[0])[0].op == "positions"
    if is_member and body.args[2:] == tuple(variables) and body.args[1].free.isdisjoint(variables):
        return f"{out.text(body.args[0], ATOM)}[{out.text(body.args[1])}]", ATOM
    with out.naming(*term.args) as name:
        return f"{name} -> {out.text(term.args[1])}", CONDITIONAL


def as_gradient(out: Printer, term: Term) -> Layout:
    function, point = term.args
    in_place = function.op == "function" and point.op == "var" and point not in function.free
    if in_place and (body := _at(function, point)).op != "apply":
        return f"diff({out.text(body)}, {out.text(point)})", ATOM
    return as_call(out, term)


def as_limit(out: Printer, term: Term) -> Layout:
    count = parameter(term.args[0])
    if count.kind == "real":
        return f"limit({out.with_variable(term.args[0])}, inf)", ATOM
    body = _at(term.args[0], count)
    body = body.args[1] if body.op == "exactly_if" else body
    if body.op == "sum" and body.args[2] is count and count not in body.args[1].free | body.args[3].free:
        return f"sum({out.over(make('function', body.args[0], body.args[3]), start=body.args[1])})", ATOM
    start = body.args[0].args[0] if body.op == "restricted" and body.args[0].op == "le" else ZERO
    return f"limit({out.over(term.args[0], start=start)})", ATOM


def as_approach(out: Printer, term: Term) -> Layout:
    return f"{as_limit(out, term)[0]} == {out.text(term.args[1], SUM) if term.args[1:] else 'inf'}", COMPARISON


def _at(function: Term, variable: Term) -> Term:
    """Its value as written, which may be partial."""
    if function.op == "function":
        return replace(function.args[1], {function.args[0]: variable})
    return apply(function, variable)


def as_number(out: Printer, term: Term) -> Layout:
    return fraction_text(term.data), PRODUCT if term.kind == "real" else SIGN if term.data < 0 else ATOM


def as_root(out: Printer, term: Term) -> Layout:
    coefficients, place = term.data
    monomials = [
        fraction_text(Fraction(coefficient)) + ("" if power == 0 else "*x" if power == 1 else f"*x**{power}")
        for power, coefficient in enumerate(coefficients)
        if coefficient
    ]
    polynomial = " + ".join(reversed(monomials)).replace("+ -", "- ").replace(" 1*", " ").removeprefix("1*")
    return f"CRootOf({polynomial}, {place})", ATOM


def as_sum(out: Printer, term: Term) -> Layout:
    args = term.args
    lead = next((place for place, arg in enumerate(args) if _negated(arg) is None), 0)
    args = (args[lead], *args[:lead], *args[lead + 1 :])  # 1 - x reads better than -x + 1
    text = out.text(args[0], SUM)
    for arg in args[1:_MAX_PRINTED_PARTS]:
        positive = _negated(arg)
        text += f" + {out.text(arg, PRODUCT)}" if positive is None else f" - {out.text(positive, PRODUCT)}"
    return text, SUM


def as_product(out: Printer, term: Term) -> Layout:
    args = term.args
    if args[0].op != "num":
        return "*".join(out.text(arg, SIGN if place else PRODUCT) for place, arg in enumerate(args)), PRODUCT
    top, bottom = args[0].data.as_integer_ratio()
    prefix = {1: "", -1: "-"}.get(top, fraction_text(Fraction(top)) + "*")
    suffix = "" if bottom == 1 else f"/{fraction_text(Fraction(bottom))}"
    return prefix + "*".join(out.text(arg, SIGN) for arg in args[1:]) + suffix, PRODUCT


def between(sign: str) -> Callable[[Printer, Term], Layout]:
    """A sign that binds like `*`."""
    return lambda out, term: (out.text(term.args[0], PRODUCT) + sign + out.text(term.args[1], SIGN), PRODUCT)


def as_power(out: Printer, term: Term) -> Layout:
    return f"{out.text(term.args[0], ATOM)}**{out.text(term.args[1], POWER)}", POWER


def as_comparison(sign: str, flipped_sign: str) -> Callable[[Printer, Term], Layout]:
    def layout(out: Printer, term: Term) -> Layout:
        flipped = term.args[0].op == "num" and term.args[1].op != "num"
        left, right = (out.text(arg, SUM) for arg in (term.args[::-1] if flipped else term.args))
        return f"{left} {flipped_sign if flipped else sign} {right}", COMPARISON

    return layout


def as_negation(out: Printer, term: Term) -> Layout:
    (inner,) = term.args
    if inner.op == "eq":
        return " != ".join(out.text(arg, SUM) for arg in inner.args), COMPARISON
    return f"not {out.text(inner, NOT)}", NOT


def as_conjunction(out: Printer, term: Term) -> Layout:
    return " and ".join(out.text(arg, NOT) for arg in term.args), AND


def as_disjunction(out: Printer, term: Term) -> Layout:
    first, *rest = term.args
    if first.op == "not" and first.args[0].op != "eq":
        return f"implies({out.listed((first.args[0], rest[0] if len(rest) == 1 else make('or', *rest)))})", ATOM
    return " or ".join(out.text(arg, NOT) for arg in term.args), OR


def as_conditional(out: Printer, term: Term) -> Layout:
    condition, then = out.text(term.args[0], OR), out.text(term.args[1], OR)
    return f"{then} if {condition} else {out.text(term.args[2])}", CONDITIONAL


def _negated(term: Term) -> Term | None:
    """The opposite of a term that would print with a leading minus."""
    if term.op == "num" and term.data < 0:
        return num(-term.data)
    if term.op in ("mul", "scale") and (factor := _negated(term.args[0])) is not None:
        rest = term.args[1:] if factor is ONE else (factor, *term.args[1:])
        return rest[0] if len(rest) == 1 else make(term.op, *rest)
    return None
