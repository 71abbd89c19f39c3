"""Rigorous enclosures of constants. A ball that is not finite means "cannot tell", never "undefined"."""

from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul

from flint import arb, ctx, fmpq, fmpz_poly

from ...core.terms import TRANSCENDENTAL, Term


def enclose(constant: Term, bits: int) -> arb:
    """A ball that holds `constant`, computed with `bits` of working precision."""
    with ctx.workprec(bits):
        return _enclose(constant, bits)


def rational_ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def whole_power(base: arb, exponent: int) -> arb:
    """`base**exponent` by multiplication: Arb's own power is nan on a ball centred at 0."""
    result = arb(1)
    for bit in bin(abs(exponent))[2:]:
        result = result * result * base if bit == "1" else result * result
    return 1 / result if exponent < 0 else result


def real_roots(coefficients: tuple[int, ...]) -> list[arb]:
    """Disjoint balls around the distinct real roots, from left to right, at the current precision."""
    roots = [root.real for root, _ in fmpz_poly(list(coefficients)).complex_roots() if root.imag.is_zero()]
    return sorted(roots, key=lambda root: root.mid())


@lru_cache(maxsize=20_000)
def _enclose(term: Term, bits: int) -> arb:
    if term.op == "num":
        return rational_ball(term.data)
    args = [_enclose(arg, bits) for arg in term.args]
    if not all(arg.is_finite() for arg in args):
        return arb.nan()
    match term.op:
        case "pi":
            return arb.pi()
        case "root":
            return real_roots(term.data[0])[term.data[1]]
        case "add" | "mul":
            return reduce(add if term.op == "add" else mul, args)
        case "div":
            return args[0] / args[1]
        case "pow" if term.args[1].op == "num" and term.args[1].kind == "int":
            return whole_power(args[0], int(term.args[1].data))
        case "pow":
            return (args[0].log() * args[1]).exp()
        case "factorial":
            return (args[0] + 1).gamma()
        case op if op in TRANSCENDENTAL or op == "sqrt":
            return getattr(args[0], op)()
    raise NotImplementedError(f"`{term.op}` is not an operator of exact constants")
