"""Adding up inequalities with weights: a short way to write the kernel's `positivstellensatz` steps."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, wraps
from typing import NamedTuple

from .....spec.language.core.algebra import mul, not_
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import signature
from .....spec.language.core.terms import FALSE, TRUE, ZERO, Operand, Term, as_term, make
from ....kernel.axioms.analysis import DEFINITIONS
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...sequents import assumed, hence
from ...steps import axiom, follows, instance


class Squared(NamedTuple):
    root: Term


# A product of the margins of proved comparisons, squares and weights. A weight is a positive rational, unless one
# of the comparisons is an equation.
Summand = Sequence[Proof | Squared | Operand]
_Type = tuple[str, tuple[Term, ...]]


def added_up(claim: Term, *summands: Summand, times: Summand = (), knowing: Sequence[Proof] = ()) -> Proof:
    """The claim, whose margin `times` something positive is the sum. `knowing` shows that no divisor is zero."""
    return by_cancelling(claim, (assumed(not_(claim)), *times), *summands, knowing=knowing)


def by_cancelling(claim: Term, *summands: Summand, knowing: Sequence[Proof] = ()) -> Proof:
    """The claim, from summands that add up to 0 although one is positive. They may assume its denial."""
    proofs, written = list(knowing), []
    for summand in summands:
        facts = [part for part in summand if isinstance(part, Proof)]
        weight = mul(*(part for part in summand if not isinstance(part, Proof | Squared)))
        if weight is not ZERO and all(fact.goal.conclusion is not TRUE for fact in facts):  # those say `a <= a`
            root = mul(*(part.root for part in summand if isinstance(part, Squared)))
            written.append((weight, root, tuple(fact.goal.conclusion for fact in facts)))
            proofs += facts
    sums = Goal(tuple(proof.goal.conclusion for proof in proofs), FALSE)
    steps = [] if FALSE in sums.assumptions else [Proof(sums, "positivstellensatz", tuple(written))]
    goal = Goal(tuple(fact for proof in proofs for fact in proof.goal.assumptions if fact is not not_(claim)), claim)
    return follows(goal, follows(Goal((*goal.assumptions, not_(claim)), FALSE), *proofs, *steps))


def joined(proof: Proof, *needs: Proof) -> Proof:
    """The proof, without those of its assumptions that the others show."""
    return hence(proof.goal.conclusion, *needs, proof)


def grounded(proof: Proof, facts: Collection[Term], why: Callable[[Term], Proof]) -> Proof:
    """The proof, without those of the facts that it assumes. A goal shows two opposite facts as one false one."""
    if FALSE in proof.goal.assumptions:
        for fact in (fact for fact in facts if not_(fact) in facts):
            return hence(proof.goal.conclusion, why(fact), why(not_(fact)))
    return joined(proof, *(why(fact) for fact in proof.goal.assumptions if fact in facts))


def by_contradiction(claim: Term, proof: Proof) -> Proof:
    """The claim, from a contradiction that may assume its denial."""
    return follows(Goal(tuple(fact for fact in proof.goal.assumptions if fact is not not_(claim)), claim), proof)


def meaning(proof: Proof) -> Proof:
    """From a property, such as `convex(f)`, what its definition says."""
    term = proof.goal.conclusion
    return hence(DEFINITIONS[term.op](*term.args), proof, axiom("definition", term))


def general(derive: Callable[..., Proof]) -> Callable[..., Proof]:
    """A rule that is derived once for variables of its arguments' types, so that no argument can disturb its proof."""

    @wraps(derive)
    def at(*operands: Operand) -> Proof:
        values = list(map(as_term, operands))
        variables, proof = _derived(derive, tuple(map(_type, values)))
        return instance(proof, dict(zip(variables, values, strict=True)))

    return at


def _type(value: Term) -> _Type:
    if value.kind != "function":
        return "real", value.shape
    return "function", tuple(make("reals", *part.shape) for part in signature(value))


@cache
def _derived(derive: Callable[..., Proof], types: tuple[_Type, ...]) -> tuple[list[Term], Proof]:
    variables = [fresh("f" if kind == "function" else "a", kind, shape) for kind, shape in types]
    return variables, derive(*variables)
