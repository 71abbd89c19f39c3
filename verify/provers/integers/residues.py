"""Finite checks modulo a number.

A counterexample to the goal would also meet a weaker formula that speaks of remainders alone. That formula is
periodic in each variable, from some point on, so it is enough to see that it fails throughout one period.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from math import lcm, prod
from operator import eq as equal
from operator import floordiv, le, lt
from operator import not_ as negated

from flint import fmpz

from ....spec.language.core.algebra import (
    add,
    and_,
    build,
    eq,
    linear_parts,
    mul,
    not_,
    or_,
)
from ....spec.language.core.terms import TRUE, ZERO, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import Bounds
from ...toolkit.opening import introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.sequents import equal_holes
from ...toolkit.steps import follows, told
from ...toolkit.unknowns import unknown
from .cases import listed
from .congruences import mod, of_coprime_moduli
from .periods import Periods, is_modulus
from .unfolding.powers import expanded

_TRIAL_MODULI = (2, 3, 4, 5, 8, 7, 9, 11, 13, 16, 12, 17, 19, 24, 25, 27, 29, 31, 32, 37)
_MAX_CASES = 200_000
_MAX_TRIAL_CASES = 8_000

Values = dict[Term, int]
Reader = Callable[[Values], int]


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, tried = introduced(goal), {TRUE}
    for modulus in (None, *_TRIAL_MODULI):
        if proof := by_modulus(plain, modulus, context, tried):
            return restated(goal, proof)
    context.stuck("no small modulus rules out a counterexample")
    return None


def by_modulus(goal: Goal, modulus: int | None, context: Context, tried: set[Term] | None = None) -> Proof | None:
    """With equations read as congruences to this modulus. In a search, `tried` has the formulas that have failed."""
    bounds, laws = Bounds(goal.assumptions), list[Proof]()
    denial = and_(*goal.assumptions, not_(goal.conclusion))
    formula = _weakened(denial, modulus, partial(Periods, bounds, context.forms), laws)
    if tried is not None:
        if formula in tried:
            return None
        tried.add(formula)
    periods = Periods(bounds, context.forms)
    reduced, ranges = periods.reduced(formula), periods.ranges()
    too_many = prod(map(len, ranges.values())) > (_MAX_TRIAL_CASES if modulus and tried else _MAX_CASES)
    if too_many or any(map(_reader(reduced), islice(_points(ranges, context), _MAX_TRIAL_CASES))):
        return None
    cases = listed({x: ranges[stand_in] for x, stand_in in periods.stand_ins.items()})
    steps = (
        f"A counterexample would have `{formula}`.",
        f"These remainders repeat, and none of the cases {cases} has that." if cases else "That is false.",
    )
    refutation = periods.refutation(formula, reduced, context)
    return refutation and told(follows(goal, *laws, refutation), "residues", *steps)


def by_prime_powers(goal: Goal, context: Context) -> Proof | None:
    """`t % m == 0` for each prime power in m on its own: the periods are then far shorter."""
    claim = goal.conclusion
    remainder = next((side for side in claim.args if side.op == "mod"), None) if claim.op == "eq" else None
    if remainder is None or not is_modulus(remainder.args[1]) or remainder.args[0].kind != "int":
        return None
    powers = [int(prime) ** int(count) for prime, count in fmpz(int(remainder.args[1].data)).factor()]
    parts = [eq(build("mod", remainder.args[0], power), 0) for power in powers]
    proofs = []
    for part in parts if len(parts) > 1 and eq(remainder, 0) in (claim, eq(*claim.args[::-1])) else ():
        if (proof := prove(goal.showing(part), context)) is None:
            return None
        proofs.append(proof)
    step = f"The factors {', '.join(map(str, powers))} are coprime, and each divides it."
    if not proofs:
        return None
    return told(follows(goal, *proofs, of_coprime_moduli(remainder.args[0], powers)), "coprime factors", step)


def _points(ranges: dict[Term, range], context: Context) -> Iterator[Values]:
    for number, values in enumerate(product(*ranges.values())):
        if number % 1000 == 0:
            context.check()
        yield dict(zip(ranges, values, strict=True))


def _weakened(
    formula: Term, modulus: int | None, periods: Callable[[], Periods], laws: list[Proof], positive: bool = True
) -> Term:
    """A periodic consequence of the formula, or of its negation. An equation becomes a congruence, by a new law."""
    if formula.op == "not":
        return _weakened(formula.args[0], modulus, periods, laws, not positive)
    if formula.op in ("and", "or"):
        parts = [_weakened(part, modulus, periods, laws, positive) for part in formula.args]
        return and_(*parts) if (formula.op == "and") == positive else or_(*parts)
    if periods().can_reduce(formula):
        return formula if positive else not_(formula)
    if modulus and positive and formula.op == "eq" and formula.args[0].kind != "bool" and not formula.args[0].shape:
        difference, hole = expanded(formula.args[0] - formula.args[1]), unknown("difference")
        scale = lcm(*(coefficient.denominator for coefficient in linear_parts(difference).values()))
        law = equal_holes(mod(hole, modulus), {hole: (add(mul(scale, difference)), ZERO)})
        if periods().can_reduce(law.goal.conclusion):
            laws.append(law)
            return law.goal.conclusion
    return TRUE


_OPERATIONS: dict[str, Callable[..., int]] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: prod(parts),
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "not": negated,
    "lt": lt,
    "le": le,
    "eq": equal,
    "floor": int,
    "floordiv": floordiv,
    "pow": pow,
    "mod": int.__mod__,
}


def _reader(term: Term) -> Reader:
    """A reduced term as a function of Python's integers, which rule out a modulus far sooner than the kernel would."""
    if not term.args:
        return (lambda values: values[term]) if term.op == "var" else lambda _: int(term.data)
    operation, parts = _OPERATIONS[term.op], [_reader(arg) for arg in term.args]
    return lambda values: operation(*[part(values) for part in parts])
