"""Terms as text in the claim language, with no more brackets than needed."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction

from .precedence import AND, ATOM, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from .terms import ONE, TRUE, ZERO, Term, make, num

_MAX_PRINTED_PARTS = 3_000
_RELATIONS = {"lt": ("<", ">"), "le": ("<=", ">="), "eq": ("==", "==")}
_PRODUCT_SIGNS = {"div": "/", "floordiv": "//", "mod": " % ", "matmul": " @ "}
_FOLD_NAMES = {"minimum": "min", "maximum": "max"}


def to_text(term: Term) -> str:
    """The text of `term`. Past a few thousand parts the rest is `...`."""
    return _Printer(term).text(term)


def fraction_text(value: Fraction) -> str:
    """Like `str`, but for any number of digits."""
    top = format(Decimal(value.numerator), "f")
    return top if value.denominator == 1 else f"{top}/{format(Decimal(value.denominator), 'f')}"


class _Printer:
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

    def layout(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        match op:
            case "num":
                return fraction_text(term.data), PRODUCT if term.kind == "real" else SIGN if term.data < 0 else ATOM
            case "bool":
                return str(term.data), ATOM
            case "pi":
                return op, ATOM
            case "root":
                return _root_text(*term.data), ATOM
            case "var":
                return self.names[term], ATOM
            case "add":
                return self.summands(args), SUM
            case "mul" | "scale":
                return self.product(args), PRODUCT
            case "div" | "floordiv" | "mod" | "matmul":
                return self.text(args[0], PRODUCT) + _PRODUCT_SIGNS[op] + self.text(args[1], SIGN), PRODUCT
            case "pow":
                return f"{self.text(args[0], ATOM)}**{self.text(args[1], POWER)}", POWER
            case "lt" | "le" | "eq":
                flipped = args[0].op == "num" and args[1].op != "num"
                left, right = (self.text(arg, SUM) for arg in (args[::-1] if flipped else args))
                return f"{left} {_RELATIONS[op][flipped]} {right}", COMPARISON
            case "not" if args[0].op == "eq":
                return " != ".join(self.text(arg, SUM) for arg in args[0].args), COMPARISON
            case "not":
                return f"not {self.text(args[0], NOT)}", NOT
            case "or" if args[0].op == "not" and args[0].args[0].op != "eq":
                rest = args[1] if len(args) == 2 else make("or", *args[1:])
                return f"implies({self.listed((args[0].args[0], rest))})", ATOM
            case "and" | "or":
                return f" {op} ".join(self.text(arg, NOT) for arg in args), AND if op == "and" else OR
            case "ite":
                condition, then = self.text(args[0], OR), self.text(args[1], OR)
                return f"{then} if {condition} else {self.text(args[2])}", CONDITIONAL
            case "guard":
                return self.layout(args[1])
            case "index":
                return f"{self.text(args[0], ATOM)}[{self.listed(args[1:])}]", ATOM
            case "transpose":
                return f"{self.text(args[0], ATOM)}.T", ATOM
            case "vector":
                return f"[{self.listed(args)}]", ATOM
            case "diff":
                return self.derivative(*args), ATOM
            case "array":
                return f"[{self.comprehension(*args)}]", ATOM
            case "sum" | "prod" | "all" | "any" | "minimum" | "maximum":
                return f"{_FOLD_NAMES.get(op, op)}({self.comprehension(*args)})", ATOM
        return f"{op}({self.listed(args)})", ATOM

    def listed(self, args: tuple[Term, ...]) -> str:
        return ", ".join(self.text(arg) for arg in args[:_MAX_PRINTED_PARTS])

    def summands(self, args: tuple[Term, ...]) -> str:
        lead = next((place for place, arg in enumerate(args) if _negated(arg) is None), 0)
        args = (args[lead], *args[:lead], *args[lead + 1 :])  # 1 - x reads better than -x + 1
        text = self.text(args[0], SUM)
        for arg in args[1:_MAX_PRINTED_PARTS]:
            positive = _negated(arg)
            text += f" + {self.text(arg, PRODUCT)}" if positive is None else f" - {self.text(positive, PRODUCT)}"
        return text

    def product(self, args: tuple[Term, ...]) -> str:
        if args[0].op != "num":
            return "*".join(self.text(arg, SIGN if place else PRODUCT) for place, arg in enumerate(args))
        top, bottom = args[0].data.as_integer_ratio()
        prefix = {1: "", -1: "-"}.get(top, fraction_text(Fraction(top)) + "*")
        suffix = "" if bottom == 1 else f"/{fraction_text(Fraction(bottom))}"
        return prefix + "*".join(self.text(arg, SIGN) for arg in args[1:]) + suffix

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


def _negated(term: Term) -> Term | None:
    """The opposite of a term that would print with a leading minus."""
    if term.op == "num" and term.data < 0:
        return num(-term.data)
    if term.op in ("mul", "scale") and (factor := _negated(term.args[0])) is not None:
        rest = term.args[1:] if factor is ONE else (factor, *term.args[1:])
        return rest[0] if len(rest) == 1 else make(term.op, *rest)
    return None


def _root_text(coefficients: tuple[int, ...], place: int) -> str:
    monomials = [
        fraction_text(Fraction(coefficient)) + ("" if power == 0 else "*x" if power == 1 else f"*x**{power}")
        for power, coefficient in enumerate(coefficients)
        if coefficient
    ]
    polynomial = " + ".join(reversed(monomials)).replace("+ -", "- ").replace(" 1*", " ").removeprefix("1*")
    return f"CRootOf({polynomial}, {place})"
