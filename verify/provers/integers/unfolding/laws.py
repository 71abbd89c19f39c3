"""Laws of powers."""

from .....spec.language.core.algebra import build, eq
from .....spec.language.core.terms import MINUS_ONE, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.steps import axiom, follows, instance
from ....toolkit.unknowns import unknown

N = unknown("count", "int")


def sign_by_parity(exponent: Term) -> Proof:
    half, parity = build("floordiv", N, 2), build("mod", N, 2)
    laws = axiom("power_of_power", -1, 2, half), axiom("power_of_sum", -1, 2 * half, parity)
    return instance(follows(Goal((), eq(MINUS_ONE**N, 1 - 2 * parity)), *laws), {N: exponent})
