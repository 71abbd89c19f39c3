"""Handing a goal about entries and folds to the provers of scalar goals."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from .....spec.language.core.algebra import rebuild
from .....spec.language.core.terms import Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.oracle import described, solver_step
from ....toolkit.scheduler import Context
from ....toolkit.solvers import Answer
from ....toolkit.steps import follows, instance, told
from ....toolkit.unknowns import unknown, unknowns


def ask(goal: Goal, context: Context, seconds: float) -> Answer:
    """z3 on a goal as it stands. Its model only guides the search, so it is not offered as a witness."""
    context.check()
    answer = context.ask(goal, seconds, rough=True)
    context.wants_more_time |= answer.status == "timeout"
    return answer


def as_proof(goal: Goal, answer: Answer) -> Proof | None:
    proof = solver_step(goal, answer)
    return proof and described(proof, answer)


def with_values(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace unknowns, all at once, without looking inside the others."""
    if term in values or values.keys().isdisjoint(unknowns(term)):
        return values.get(term, term)
    return rebuild(term, [with_values(arg, values) for arg in term.args])


def connected(facts: Sequence[Term], *focus: Term, link: Callable[[Term], bool] = lambda _: True) -> list[Term]:
    """The facts that share an unknown with `focus`, directly or through each other. Only a `link` counts."""
    reached = {part for term in focus for part in unknowns(term)}
    waiting = {fact: set(filter(link, unknowns(fact))) for fact in facts}
    while joined := [fact for fact, parts in waiting.items() if not parts.isdisjoint(reached)]:
        reached.update(*(waiting.pop(fact) for fact in joined))
    return [fact for fact in facts if fact not in waiting or not unknowns(fact)]


def relevant(facts: Sequence[Term], *focus: Term) -> list[Term]:
    """The same, but sizes and indices tie nothing together: what is known of them counts only if they occur."""
    entries = {part for term in focus for part in unknowns(term) if part.op == "index"}
    kept = connected(facts, *focus, link=lambda part: part.op != "var" or part.kind != "int")
    may_coincide = len(entries) > len({entry.args[0] for entry in entries})
    places = [place for entry in entries for place in entry.args[1:]] if may_coincide else []
    whole = [fact for fact in facts if all(part.kind != "real" for part in unknowns(fact))]
    chosen = {*kept, *connected(whole, *focus, *kept, *places)}
    return [fact for fact in facts if fact in chosen]


def own_facts(facts: Sequence[Term], claim: Term) -> list[Term]:
    """The relevant facts that bring in no unknown but sizes and indices."""
    own = set(unknowns(claim))
    plain = (f for f in facts if all(part in own or (part.op == "var" and part.kind == "int") for part in unknowns(f)))
    return relevant(list(plain), claim)


def by_scalar_provers(goal: Goal, context: Context, seconds: float) -> Proof | None:
    """Prove the goal for all values of its entries and folds, by any method for scalars."""
    parts = dict.fromkeys(part for term in goal.terms[::-1] for part in unknowns(term))
    taken = {variable.name for variable in goal.variables}
    names = {}
    for part in parts:
        if part.op != "var" or "'" in part.name:  # the same names in every attempt, so that the session remembers
            named = part.args[0] if part.op == "index" else part
            stem = named.name.partition("'")[0] if named.op == "var" else "S"
            name = next(name for k in count(1) if (name := f"{stem}_{k}") not in taken)
            taken.add(name)
            names[part] = unknown(name, part.kind)
    general = Goal(tuple(with_values(fact, names) for fact in goal.assumptions), with_values(goal.conclusion, names))
    proof = context.prove(general, seconds)
    if proof is None:
        return None
    written = ", ".join(f"`{name}` for `{part}`" for part, name in names.items())
    proof = follows(goal, instance(proof, {name: part for part, name in names.items()}))
    return told(proof, "any values", f"Write {written}." if names else "Drop what is not needed.")
