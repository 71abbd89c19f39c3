"""Small proofs about comparisons, by the kernel's rule that positive terms cannot add up to zero."""

from collections.abc import Iterable, Sequence
from math import comb

from ....spec.language.core.algebra import build, mul, not_
from ....spec.language.core.terms import FALSE, ONE, ZERO, Operand, Term, as_term, make
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.steps import follows, instance
from ...toolkit.unknowns import unknown

Product = tuple[Operand, Operand, Sequence[Term]]  # a weight, what is squared, and comparisons whose margins multiply


def cancelling(conclusion: Term, products: Iterable[Product], guards: Iterable[Term] = ()) -> Proof:
    """The products add up to zero. The goal assumes the guards and their comparisons, but for the denied conclusion."""
    summands = tuple((as_term(weight), as_term(root), tuple(facts)) for weight, root, facts in products)
    used = dict.fromkeys(fact for *_, facts in summands for fact in facts if fact is not not_(conclusion))
    goal = Goal((*used, *guards), conclusion)
    if FALSE in goal.assumptions or any(fact.op == "bool" for fact in (conclusion, *used)):
        return follows(goal)
    return Proof(goal, "positivstellensatz", summands)


def rescaled(
    given: Term, wanted: Term, up: Sequence[Term] = (), down: Sequence[Term] = (), guards: Sequence[Term] = ()
) -> Proof:
    """`wanted` is `given` times the margins of `up`, over those of `down`. All of those read `0 < x`."""
    if given.op != "eq" or wanted.op != "eq":
        return cancelling(wanted, [(1, 1, (given, *up)), (1, 1, (not_(wanted), *down))], guards)
    goal = Goal((given, *up, *down, *guards), wanted)
    ratio = mul(*(fact.args[1] for fact in up), *(make("div", ONE, fact.args[1]) for fact in down))
    return follows(goal) if FALSE in goal.assumptions else Proof(goal, "identity", ((ratio, given),))


def positive_reciprocal(term: Term, sign: Term | None, guards: Sequence[Term] = ()) -> Proof:
    """`0 < 1/term`, where it is not zero. `sign` has the term as its margin, and a square needs none.

    The kernel multiplies by a reciprocal at no cost, where it would have to expand a product with the term.
    """
    claim = make("lt", ZERO, make("div", ONE, term))
    product = (1, term.args[0], [not_(claim)]) if sign is None else (1, 1, [not_(claim), sign])
    return cancelling(claim, [(1, 1, ()), product], guards)


def in_turn(goal: Goal, cases: Sequence[Proof]) -> Proof:
    """Each case but the last assumes one thing more than the goal. Any may assume that those before it do not occur."""
    denial = not_(goal.conclusion)
    closed = [follows(Goal((*case.goal.assumptions, denial), FALSE), case) for case in cases]
    return follows(goal, Proof(goal.assuming(denial).showing(FALSE), "cut", (), tuple(closed)))


def by_powers(op: str, low: Term, high: Term, power: int) -> Proof:
    """`low op high`, from the same of their powers and `0 <= high`."""
    u, v = unknown("u"), unknown("v")
    claim = build(op, u, v)
    binomial = [(comb(power, k), 1, [not_(claim)] * k + [v >= 0] * (power - k)) for k in range(1, power + 1)]
    return instance(cancelling(claim, [(1, 1, [build(op, u**power, v**power)]), *binomial]), {u: low, v: high})
