"""Proving a goal without induction, by its scalar reduction."""

from enum import IntEnum

from .....spec.language.core.algebra import not_
from .....spec.language.core.terms import TRUE, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....kernel.smtlib import encode
from ....toolkit.bounds import Bounds
from ....toolkit.opening import entrywise, introduced, is_quantified, restated
from ....toolkit.scheduler import Context
from ....toolkit.scope import by_solver
from ....toolkit.steps import follows, told, untold
from ..derivations import TRIVIAL
from ..parts import ROUNDING
from ..reals import over_the_reals
from .chaining import by_chaining
from .reduction import Reduction, reduced

RECURSIVE_METHODS = ("unfolding", "induction", "telescoping")

_EXACT_METHODS = ("residues", "divisibility")
_MAX_SPLITS = 3
_MAX_NESTING = 3


class Effort(IntEnum):
    LEAN = 0  # few facts, and z3
    RICH = 1  # all facts, and case splits
    FULL = 2  # every prover of scalar goals


def prove(goal: Goal, context: Context) -> Proof | None:
    """The method: the laws of powers and factorials, and the ends of folds."""
    plain = entrywise(goal)
    proof = DirectProver(context).settle(plain, Effort.RICH)
    return None if proof is None else restated(goal, proof)


class DirectProver:
    def __init__(self, context: Context, *, spread: bool = False) -> None:
        self.context, self._spread = context, spread
        self._nesting = 0
        self._open: set[Term] = set()

    def settle(self, goal: Goal, effort: Effort = Effort.RICH, splits: int = _MAX_SPLITS) -> Proof | None:
        context, session = self.context, self.context.session
        if goal.conclusion is TRUE or goal.conclusion in goal.assumptions:
            return context.prove(goal)
        tag = f"settling {effort} {splits} {self._spread} {self._nesting}"
        proved = context.memo("unfolding")
        if goal in proved or (goal, tag) in session.given_up:
            return proved.get(goal)
        context.check()
        wanted, context.wants_more_time = context.wants_more_time, False
        proof = self._attempt(goal, effort, splits)
        if proof is not None:
            proved[goal] = proof
        elif not context.wants_more_time:
            session.given_up.add((goal, tag))
        context.wants_more_time |= wanted
        return proof

    def _attempt(self, goal: Goal, effort: Effort, splits: int) -> Proof | None:
        claim = introduced(goal).conclusion
        if is_quantified(claim) and goal.conclusion.op == "and":
            return self._each(
                [goal.showing(part) for part in goal.conclusion.args], goal, "Show each part.", effort, splits
            )
        if effort is Effort.LEAN:
            return self._by_solver(reduced(goal, self._side, self.context.check, rich=False, spread=self._spread))
        if proof := self.settle(goal, Effort(effort - 1), splits):
            return proof
        if effort is Effort.FULL:
            if goal.conclusion.op == "and":
                parts = [goal.showing(part) for part in goal.conclusion.args]
                return self._each(parts, goal, "Show each part.", effort, splits)
            return self._by_others(reduced(goal, self._side, self.context.check, rich=True, spread=self._spread))
        reduction = reduced(goal, self._side, self.context.check, rich=True, spread=self._spread)
        if proof := self._by_solver(reduction):
            return proof
        if splits and reduction.undecided:
            condition, plain = reduction.undecided[0], introduced(goal)
            cases = [plain.assuming(condition), plain.assuming(not_(condition))]
            proof = self._each(cases, plain, f"Either `{condition}` or not.", effort, splits - 1)
            return proof and (proof if plain == goal else untold(restated(goal, proof)))
        return None

    def _each(self, parts: list[Goal], goal: Goal, step: str, effort: Effort, splits: int) -> Proof | None:
        proofs = []
        for part in parts:
            if (proof := self.settle(part, effort, splits)) is None:
                return None
            proofs.append(proof)
        return told(follows(goal, *proofs), "cases", step)

    def _side(self, goal: Goal) -> Proof | None:
        """A side condition of a rewrite or a fact. It is proved from the simple assumptions alone."""
        claim = goal.conclusion
        if self._nesting >= _MAX_NESTING or claim in self._open:
            return None
        arrays = {x for x in claim.free if x.shape}
        simple = [
            fact
            for fact in goal.assumptions
            if not (fact.height > 1 and not claim.height)
            and (fact.height == 0 or fact.op == "all")
            and (arrays or not any(x.shape for x in fact.free))
        ]
        self._nesting += 1
        self._open.add(claim)
        try:
            needs_facts = claim.height or any(x.kind == "int" for x in claim.free if not arrays)
            return self.settle(Goal(tuple(simple), claim), Effort.RICH if needs_facts else Effort.LEAN, 0)
        finally:
            self._nesting -= 1
            self._open.discard(claim)

    def _by_solver(self, reduction: Reduction) -> Proof | None:
        scalar, context = reduction.scalar, self.context
        if scalar.conclusion is TRUE:
            proof: Proof | None = TRIVIAL
        elif Bounds(scalar.assumptions).contradictory:
            proof = by_solver(scalar, context)
        elif scalar.operators & ROUNDING:
            proof = context.prove(scalar, only=_EXACT_METHODS) or by_solver(scalar, context, 0.03)
        else:
            proof = by_solver(over_the_reals(scalar), context, 0.03 if self._nesting else 0.1)
        return proof and reduction.justified(proof, context.session)

    def _by_others(self, reduction: Reduction) -> Proof | None:
        scalar, context = over_the_reals(reduction.scalar), self.context
        if (scalar, "z3") in context.session.given_up and encode(scalar).is_exact:
            return None  # z3 read all of it, and found it false
        links = over_the_reals(Goal(reduction.links, reduction.scalar.conclusion)).assumptions
        parts = {unknown.name: part for part, unknown in reduction.names.items()}
        proof = by_chaining(scalar, parts, [x for x in links if x in scalar.assumptions], context, RECURSIVE_METHODS)
        return proof and reduction.justified(proof, context.session)
