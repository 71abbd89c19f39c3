"""Terms as text in the claim language, with no more brackets than needed.

The functions `as_...` and `between` are the layouts from which an operator's record chooses.
"""

from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from .precedence import AND, ATOM, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from .table import OPERATORS
from .terms import ONE, TRUE, ZERO, Term, make, num

_MAX_PRINTED_PARTS = 3_000

Layout = tuple[str, int]  # a text, and how tightly it binds


def to_text(term: Term) -> str:
    """The text of `term`. Past a few thousand parts the rest is `...`."""
    return Printer(term).text(term)


def fraction_text(value: Fraction) -> str:
    """Like `str`, but for any number of digits."""
    top = format(Decimal(value.numerator), "f")
    return top if value.denominator == 1 else f"{top}/{format(Decimal(value.denominator), 'f')}"


class Printer:
    """Prints the parts of one term, with one name for each variable."""

    def __init__(self, root: Term) -> None:
        self.parts_left = _MAX_PRINTED_PARTS
        stems = {variable: variable.name.partition("'")[0].replace("#", "i_") for variable in root.free}
        uses = Counter(stems.values())
        self.names = {
            variable: stem if uses[stem] == 1 else variable.name.replace("'", "_") for variable, stem in stems.items()
        }

    def text(self, term: Term, weakest: int = CONDITIONAL) -> str:
        self.parts_left -= 1
        if self.parts_left < 0:
            return "..."
        text, level = self.layout(term)
        return text if level >= weakest else f"({text})"

    def layout(self, term: Term) -> Layout:
        return OPERATORS[term.op].text(self, term)

    def listed(self, args: tuple[Term, ...]) -> str:
        return ", ".join(self.text(arg) for arg in args[:_MAX_PRINTED_PARTS])

    def comprehension(self, index: Term, start: Term, stop: Term, body: Term, keep: Term) -> str:
        bounds = self.listed((stop,) if start is ZERO else (start, stop))
        outer = self.names
        self.names = {**outer, index: self.unused("ijkl")}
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

    def unused(self, letters: str) -> str:
        taken = set(self.names.values())
        candidates = (*letters, *(f"{letters[0]}{number}" for number in range(1, len(taken) + 2)))
        return next(name for name in candidates if name not in taken)


def as_call(out: Printer, term: Term) -> Layout:
    return f"{term.op}({out.listed(term.args)})", ATOM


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
