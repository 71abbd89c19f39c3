"""A rate for a norm, from that for its square, which is what telescopes."""

from ....spec.language.core.algebra import mul
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.folds import opened
from ...toolkit.instances import said_at, variable_for, with_witnesses, witness_of
from ...toolkit.sequents import assumed, conditional
from ...toolkit.steps import axiom, told
from .laws import is_power
from .margins import factors
from .moments import Moment, as_numbers, is_comparison
from .reading import horizons


def by_squares(moment: Moment, claim: Term) -> Proof | None:
    small, large = claim.args
    top, bottom = factors(large)
    loop, length = opened(small) if small.op == "minimum" else (None, small)
    ends = horizons(Goal(moment.given, claim))
    is_rate = any(end in x.free for end in ends for x in (*bottom, *filter(_is_root, top)))
    if not (_is_norm(length) and is_rate) or any(is_power(x, end) for end in ends for x in (*top, *bottom)):
        return None
    above, below = (mul(*(x.args[0] if _is_root(x) else x**2 for x in found)) for found in (top, bottom))
    square = loop.verbatim("minimum", length**2) if loop else length**2
    proof = moment.context.prove(Goal(moment.given, square <= above / below), only=("rate",))
    if proof is None or (sign := moment.holds(large >= 0)) is None:
        return None
    laws = [proof, sign, *(axiom("operator_facts", x) for x in (*top, *bottom) if _is_root(x))]
    witnesses = {variable_for(square): square} if loop else {}
    for place in witnesses:
        laws += [assumed(witness_of(place, square)), conditional(said_at(small, place))]
    facts = (*filter(is_comparison, moment.given), *(law.goal.conclusion for law in laws))
    root = as_numbers(Goal(facts, claim), moment.context)
    whole = root and with_witnesses(Goal(moment.given, claim), witnesses, *laws, root)
    return whole and told(whole, "squares", "Neither side is negative, so compare their squares.")


def _is_norm(term: Term) -> bool:
    return term.op == "sqrt" and term.args[0].op == "matmul"


def _is_root(term: Term) -> bool:
    return term.op == "sqrt" and not _is_norm(term)
