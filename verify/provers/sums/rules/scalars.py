"""Handing a goal about entries and folds to the provers of scalar goals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from .....spec.language.core.algebra import rebuild
from .....spec.language.core.terms import BINDERS, Term, var
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.samples import unknowns
from ....toolkit.scheduler import Context
from ....toolkit.solvers import Answer, ask_z3

Outline = tuple[tuple[object, ...], ...]

_MAX_REMEMBERED = 4000


@cache
def _answers() -> dict[Outline, tuple[Answer, float, list[Term]]]:
    """By outline, so that a second attempt with other fresh names costs nothing. With its seconds and unknowns."""
    return {}


def ask(goal: Goal, context: Context, seconds: float) -> Answer:
    """z3 on a goal as it stands. Its model only guides the search, so it is not offered as a witness."""
    context.check()
    seconds, (key, unknown) = min(seconds, context.left), _outline(goal)
    answer, allowed, symbols = _answers().get(key, (Answer("timeout"), 0.0, []))
    if answer.status == "timeout" and seconds > 1.5 * allowed:
        if len(_answers()) > _MAX_REMEMBERED:
            _answers().clear()
        answer, symbols = ask_z3(goal, seconds, rough=True), unknown
        _answers()[key] = answer, seconds, symbols
    context.wants_more_time |= answer.status == "timeout"
    renamed = dict(zip(symbols, unknown, strict=False))
    return replace(answer, model={renamed[term]: value for term, value in answer.model.items() if term in renamed})


def _outline(goal: Goal) -> tuple[Outline, list[Term]]:
    """The goal without the names of its unknowns, and its parts. A fold is an unknown: z3 is not told its inside."""
    numbers: dict[Term, int] = {}
    rows: list[tuple[object, ...]] = []

    def visit(term: Term) -> int:
        if term not in numbers:
            if term.op == "var" or term.op in BINDERS:
                rows.append(("unknown", term.kind, len(term.shape), None if term.free else term))
            else:
                rows.append((term.op, term.data, *map(visit, term.args)))
            numbers[term] = len(numbers)
        return numbers[term]

    roots = tuple(map(visit, goal.terms))
    return (*rows, roots), list(numbers)


def as_proof(goal: Goal, answer: Answer) -> Proof | None:
    if answer.status != "unsat" or answer.script is None:
        return None
    step = f"z3 finds no values that meet the assumptions and break this ({answer.script.logic})."
    return Proof(goal, "z3", (step,), route="z3", smt=answer.script.text)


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
            names[part] = var(name, part.kind)
    general = Goal(tuple(with_values(fact, names) for fact in goal.assumptions), with_values(goal.conclusion, names))
    proof = context.prove(general, seconds)
    if proof is None:
        return None
    written = ", ".join(f"`{name}` for `{part}`" for part, name in names.items())
    return Proof(goal, "any values", (f"Write {written}." if names else "Drop what is not needed.",), (proof,))
