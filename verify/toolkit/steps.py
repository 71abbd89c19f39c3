"""Building proofs. Nothing here searches or checks: each function only puts a step together.

Most steps are `follows`: the goal is a routine consequence of some premises. That is a promise, which `routine` turns
into kernel steps once the method has succeeded, so a candidate that is thrown away costs nothing.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from ...spec.language.core.algebra import conjuncts, eq, fold, swap
from ...spec.language.core.binders import Fold
from ...spec.language.core.functions import forall
from ...spec.language.core.terms import FALSE, Operand, Term, as_term
from ..kernel.axioms import AXIOMS, WITNESSES
from ..kernel.axioms.schemas import stated
from ..kernel.goals import Goal
from ..kernel.proof import Argument, Proof
from ..kernel.rules import consequences, is_among, unfolded
from .unknowns import holes_for

ROUTINE = "routine"


def told(proof: Proof, method: str, *steps: str, route: str = "lemmata") -> Proof:
    """The proof as a step that reports print: under a mathematician's name, with sentences for the reader."""
    if proof.method or proof.route != "lemmata":
        proof = Proof(proof.goal, "cut", (), (proof,))
    return replace(proof, method=method, steps=steps, route=route)


def untold(proof: Proof) -> Proof:
    """The proof without its name and sentences, for a step that is not worth printing."""
    return replace(proof, method="", steps=()) if proof.method else proof


def follows(goal: Goal, *premises: Proof) -> Proof:
    """The goal follows from its assumptions and the premises by logic, normal forms and arithmetic.

    A premise may assume what the goal does not, as a case or an axiom's side condition does: it then counts as an
    implication. Premises may come in any order.
    """
    if len(premises) == 1 and premises[0].goal == goal:
        return premises[0]
    ordered = _in_order_of_need(goal, premises)
    known = consequences(goal.assumptions, (premise.goal for premise in ordered))
    return Proof(goal, "cut" if is_among(goal.conclusion, known) else ROUTINE, (), ordered)


def axiom(name: str, *arguments: Argument | Operand) -> Proof:
    """An axiom at these terms. The assumptions of its goal are its side conditions."""
    terms = tuple(argument if isinstance(argument, tuple) else as_term(argument) for argument in arguments)
    return Proof(stated(AXIOMS[name], terms), "axiom", (name, *terms))


def instance(proof: Proof, values: Mapping[Term, Operand]) -> Proof:
    """What `proof` shows, with values put for its variables."""
    pairs = tuple((variable, as_term(value)) for variable, value in values.items() if value is not variable)
    return Proof(proof.goal.where(dict(pairs)), "instance", pairs, (proof,)) if pairs else proof


def any_values(goal: Goal, *terms: Term) -> Proof:
    """A routine fact that holds whatever values the terms have. Hiding them keeps its proof small, and reusable."""
    holes = holes_for([term for term in terms if term.op != "num"], goal.variables)
    general = Goal(tuple(swap(fact, holes) for fact in goal.assumptions), swap(goal.conclusion, holes))
    return follows(goal, instance(follows(general), {hole: term for term, hole in holes.items()}))


def at_values(goal: Goal, values: Mapping[Term, Operand]) -> Goal:
    """The goal with the values put in one after another, as `by_substitution` needs it proved."""
    for variable, value in values.items():
        goal = goal.where({variable: value})
    return goal


def by_substitution(goal: Goal, values: Mapping[Term, Operand], proof: Proof) -> Proof:
    """From a proof of `at_values(goal, values)`: the goal, assuming that each variable equals its value."""

    def remove(goal: Goal, equations: Sequence[Term]) -> Proof:
        if not equations or goal.assumptions == (FALSE,):
            return follows(goal, proof)
        variable, value = equations[0].args
        rest = Goal((), FALSE).assuming(*equations[1:]).where({variable: value}).assumptions
        return Proof(goal, "substitution", (variable, value), (remove(goal.where({variable: value}), rest),))

    equations = [eq(variable, value) for variable, value in values.items()]
    return remove(goal.assuming(*equations), equations)


def by_unfolding(goal: Goal, how: str, *premises: Proof) -> Proof:
    """The goal, from premises that give `unfolded(goal, how)`. `how` is `entries` or `fixed size`."""
    return Proof(goal, "unfolding", (how,), (follows(unfolded(goal, how), *premises),))


def witness_fact(name: str, variable: Term, *arguments: Term) -> Term:
    """What an axiom of existence says of a new variable."""
    fact: Term = stated(WITNESSES[name], (variable, *arguments))
    return fact


def with_witness(goal: Goal, name: str, variable: Term, arguments: Sequence[Term], *premises: Proof) -> Proof:
    """The goal, from premises that may speak of a new variable and assume `witness_fact` of it."""
    inner = follows(goal.assuming(witness_fact(name, variable, *arguments)), *premises)
    return Proof(goal, "witness", (name, variable, *arguments), (inner,))


def for_every(assumptions: Iterable[Term], each: Fold, *premises: Proof) -> Proof:
    """`all(each.body)` over the range of `each`, from premises that show the body for its index in that range."""
    goal = Goal(tuple(assumptions), fold("all", each.index, each.start, each.stop, each.body))
    if goal.conclusion.op != "all":
        return follows(goal)
    return with_witness(goal, "deciding_index", each.index, [goal.conclusion], *premises)


def for_all(assumptions: Iterable[Term], variable: Term, body: Term, *premises: Proof) -> Proof:
    """`forall(variable, body)`, from premises that show the body. No assumption may mention the variable."""
    goal = Goal(tuple(assumptions), forall(variable, body))
    if variable not in body.free:
        return follows(goal, *premises)
    return with_witness(goal, "deciding_point", variable, [goal.conclusion], *premises)


def gap(
    goal: Goal, method: str, steps: Sequence[str] = (), premises: Sequence[Proof] = (), route: str = "lemmata"
) -> Proof:
    """A step that the kernel cannot check. Only the methods in `UNCHECKED_METHODS` may make one."""
    return Proof(goal, "gap", (), tuple(premises), method, tuple(steps), route)


def map_steps(proof: Proof, change: Callable[[Proof], Proof], done: dict[Proof, Proof]) -> Proof:
    """Offer each step to `change`, premises first. `done` remembers the results, also between calls."""
    if proof not in done:
        premises = tuple(map_steps(premise, change, done) for premise in proof.premises)
        result = change(proof if premises == proof.premises else replace(proof, premises=premises))
        done[proof] = done[result] = result
    return done[proof]


def _in_order_of_need(goal: Goal, premises: Sequence[Proof]) -> tuple[Proof, ...]:
    """Each premise after those that show what it assumes. Those that stay conditional come last."""
    known, waiting, ordered = set(goal.assumptions), list(dict.fromkeys(premises)), []
    while True:
        later = []
        for premise in waiting:
            if known.issuperset(premise.goal.assumptions):
                ordered.append(premise)
                known.update(conjuncts(premise.goal.conclusion))
            else:
                later.append(premise)
        if len(later) == len(waiting):
            return (*ordered, *later)
        waiting = later
