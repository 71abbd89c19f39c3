"""Rigorous enclosures of constants. A ball that is not finite means "cannot tell", never "undefined"."""

from functools import lru_cache

from flint import arb, ctx

from ...core.balls import applied
from ...core.operators.leaves import rational_ball as rational_ball
from ...core.operators.leaves import real_roots as real_roots
from ...core.terms import Term


def enclose(constant: Term, bits: int) -> arb:
    """A ball that holds `constant`, computed with `bits` of working precision."""
    with ctx.workprec(bits):
        return _enclose(constant, bits)


@lru_cache(maxsize=20_000)
def _enclose(term: Term, bits: int) -> arb:
    return applied(term, [_enclose(arg, bits) for arg in term.args])
