"""The search for a proof by induction: the plain statement first, then with lemmas, then a stronger one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

from .....spec.language.core.terms import MINUS_ONE, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds
from ....toolkit.induction import Induction
from ....toolkit.opening import entrywise, introduced, restated
from ....toolkit.scheduler import Context
from ....toolkit.steps import follows, told, untold
from ..parts import parts_of
from ..unfolding.direct import DirectProver, Effort
from .closed_forms import closed_forms
from .invariants import invariants
from .statements import guesses, order, recurrences
from .strengthening import stronger

_LONG_DELAY = 4
_MAX_GUESSES = 8


def prove(goal: Goal, context: Context) -> Proof | None:
    proof = _Search(context).run(introduced(entrywise(goal)))
    return None if proof is None else restated(goal, proof)


class _Search:
    def __init__(self, context: Context) -> None:
        self.context, self.settler = context, DirectProver(context)

    def run(self, goal: Goal) -> Proof | None:
        plain = list(islice(guesses(goal), _MAX_GUESSES))
        if plain:
            self.context.stuck(f"found no induction for `{plain[0].statement}`, nor for a stronger statement")
        else:
            self.context.stuck("no integer that is bounded on one side counts a range, an index or a power")
        # For an algebraic recurrence, invariants help more often than further facts do.
        effort = Effort.LEAN if recurrences(goal) and "log" not in goal.operators else Effort.RICH
        if proof := self._first(goal, plain, effort) or self._first(goal, _stronger(goal, plain), effort):
            return proof
        lemmas = invariants(goal, self.settler)
        options = [*plain, *_stronger(goal.assuming(*(lemma.goal.conclusion for lemma in lemmas)), plain)]
        if proof := self._with_lemmas(goal, lemmas, options, Effort.LEAN) or self._in_either_order(goal):
            return proof
        if proof := self._with_lemmas(goal, lemmas, options, Effort.RICH):
            return proof
        if proof := self._with_lemmas(goal, lemmas, plain[:1], Effort.FULL, directly=False):
            return proof
        forms = [self._carry_out(form, Effort.RICH) for form in closed_forms(goal, self.context.left / 2)]
        return self._with_lemmas(goal, [*lemmas, *filter(None, forms)], options, Effort.FULL)

    def _in_either_order(self, goal: Goal) -> Proof | None:
        """Two places in one array: count from the earlier to the later, whichever that is."""
        bounds = Bounds(goal.assumptions)
        for first, second in combinations(parts_of([goal.conclusion], "index"), 2):
            a, b = first.args[1], second.args[1]
            if first.args[0] is second.args[0] and a.op == b.op == "var" and recurrences(goal):
                if bounds.proves(a <= b) or bounds.proves(b <= a):
                    return None
                one = self.run(goal.assuming(a <= b))
                other = one and self.run(goal.assuming(b <= a))
                return (
                    told(follows(goal, one, other), "cases", f"Either `{a <= b}` or `{b <= a}`.")
                    if one and other
                    else None
                )
        return None

    def _with_lemmas(
        self, goal: Goal, lemmas: list[Proof], options: list[Induction], effort: Effort, *, directly: bool = True
    ) -> Proof | None:
        helped = goal.assuming(*(lemma.goal.conclusion for lemma in lemmas))
        proof = self.settler.settle(helped, effort) if lemmas and directly else None
        proof = proof or self._first(helped, [replace(one, given=helped.assumptions) for one in options], effort)
        if proof is None or not lemmas:
            return proof
        steps = tuple(f"First show `{lemma.goal.conclusion}`." for lemma in lemmas)
        return told(follows(goal, *lemmas, proof), "with a lemma", *steps)

    def _first(self, goal: Goal, options: Iterable[Induction], effort: Effort) -> Proof | None:
        bounds = Bounds(goal.assumptions)
        for option in options:
            if not bounds.proves(filled := option.ordered(option.first, option.last)):
                continue
            final = goal.assuming(option.at(option.last))
            if (ending := self.settler.settle(final, effort)) and (proof := self._carry_out(option, effort)):
                if ending.method == "assumption":
                    whole = follows(goal, bounds.proof(filled), option.last_case(untold(proof)), untold(ending))
                    return told(whole, proof.method, *proof.steps)
                whole = follows(goal, bounds.proof(filled), option.last_case(proof), ending)
                return told(whole, "stronger statement", "It follows from the last case of this.")
        return None

    def _carry_out(self, option: Induction, effort: Effort) -> Proof | None:
        """Try more base cases and a longer hypothesis, but only if the most generous step goes through."""
        settle = partial(self.settler.settle, effort=effort)
        if settle(option.bases[0]) is None:
            return None
        if proof := option.prove(settle):
            return proof
        depth = max(order(Goal(option.given, option.statement)), 1 + _alternates(option.statement))
        generous = replace(option, depth=depth, delay=max(option.delay, _LONG_DELAY))
        if settle(generous.step) is None:
            return None
        for delay in (0, 1, 2, _LONG_DELAY):
            if proof := replace(generous, delay=max(option.delay, delay)).prove(settle):
                return proof
        return None


def _stronger(goal: Goal, plain: list[Induction]) -> Iterator[Induction]:
    return (guess for one in plain[:2] for guess in islice(stronger(goal, one), _MAX_GUESSES))


def _alternates(statement: Term) -> bool:
    return bool(parts_of([statement], "mod", "floordiv")) or any(
        part.args[0] is MINUS_ONE
        for part in parts_of([statement, *(x.args[3] for x in parts_of([statement], "sum"))], "pow")
    )
