"""Scalar goals about traces, entries and quadratic forms: name them, and tell a scalar method what is known.

What is known comes from the semi-inner products `trace(V.T @ G @ W @ H)` for psd `G` and `H`: squares are
nonnegative, and the Cauchy-Schwarz inequality holds.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import ZERO, Term
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.sequents import hence
from .assumptions import Setting
from .coefficients import MAX_ATOMS
from .rewriting import Relation
from .rules import Traces
from .scalars import Facts
from .spaces import Fact, spaces
from .squares import plain
from .words import POINT

_MAX_FACTS = 60
_MAX_VECTORS = 3
_QUICK_SECONDS = 0.4
_PRUNING_SECONDS = 0.25


class Conclusion(NamedTuple):
    proof: Proof
    steps: tuple[str, ...]


def conclude(setting: Setting, conclusion: Term, given: Sequence[Fact] = ()) -> Conclusion | None:
    """Prove a statement about numbers, which is in terms of the setting's atoms."""
    context, scalars = setting.context, setting.scalars
    facts, last = list(given), None
    thorough: Facts = {}
    for stage in (_cyclic, _signs, _cauchy_schwarz, _at_vectors, _gram_determinants):
        facts += islice(stage(setting), _MAX_FACTS)
        known = scalars.bearing_on(conclusion, {fact.term: fact.why for fact in facts[::-1]})
        goal = scalars.goal(known, conclusion)
        if goal != last and context.prove(goal, _QUICK_SECONDS, only=("identity", "z3")) is not None:
            needed = _pruned(setting, known, conclusion)
            return _by_scalar_methods(setting, needed, conclusion, facts, ("identity", "z3"))
        last = goal
        if stage is _cauchy_schwarz:  # more facts than these would only slow the other methods down
            thorough = known
    context.stuck(f"in normal form it reads `{conclusion}`, which did not follow")
    return _by_scalar_methods(setting, thorough, conclusion, facts, ())


def _by_scalar_methods(
    setting: Setting, known: Facts, conclusion: Term, facts: Sequence[Fact], only: Sequence[str]
) -> Conclusion | None:
    if (proof := setting.context.prove(setting.scalars.goal(known, conclusion), only=only)) is None:
        return None
    reasons = (reason for fact in facts if fact.term in known for reason in fact.reasons)
    first = f"Multiply out{setting.relations_text}. What is left is a statement about numbers."
    return Conclusion(setting.scalars.restored(known, conclusion, proof), (first, *reasons))


def _pruned(setting: Setting, facts: Facts, conclusion: Term) -> Facts:
    """Without the facts that z3 at once does without, since each that stays has to be derived."""
    kept, chunks = list(facts), [list(facts)] if facts else []
    deadline = setting.context.deadline.within(_PRUNING_SECONDS)
    while chunks and deadline.left:
        chunk = chunks.pop()
        rest = [fact for fact in kept if fact not in chunk]
        if setting.context.ask(setting.scalars.goal(rest, conclusion), _PRUNING_SECONDS / 8).status == "unsat":
            kept = rest
        elif half := len(chunk) // 2:
            chunks += [chunk[:half], chunk[half:]]
    return {fact: facts[fact] for fact in kept}


def vanishing_products(setting: Setting) -> Iterator[Relation]:
    return (relation for space in list(spaces(setting)) for relation in space.vanishing())


def _signs(setting: Setting) -> Iterator[Fact]:
    return (fact for space in spaces(setting) for fact in space.signs())


def _cauchy_schwarz(setting: Setting) -> Iterator[Fact]:
    seen: set[str] = set()
    return (fact for space in spaces(setting) for fact in space.cauchy_schwarz(seen))


def _gram_determinants(setting: Setting) -> Iterator[Fact]:
    return (fact for space in spaces(setting) for fact in space.gram_determinants())


def _cyclic(setting: Setting) -> Iterator[Fact]:
    for traces in list(setting.rules.vanishing_traces()) if "trace" in setting.goal.operators else ():
        if any(word in setting.named for word in traces.terms) and len(setting.scalars.atoms) < MAX_ATOMS // 4:
            yield _zero_total(setting, traces)


def _zero_total(setting: Setting, traces: Traces) -> Fact:
    """For a combination of traces that equals 0."""
    value = setting.total(traces)
    fact = eq(setting.scalars.term(value.ratio), 0)
    return Fact(fact, Lazy(lambda: hence(fact, value.why().proof)), ("A trace is cyclic.",))


def _learn_number(setting: Setting, relation: Relation) -> None:
    scalars, value = setting.scalars, setting.value(relation.zero)
    term = scalars.term(value.ratio)
    scalars.learn(eq(term, 0), lambda: scalars.equation(term, ZERO, relation.why(), (-1, value.why())).proof)


def _at_vectors(setting: Setting) -> Iterator[Fact]:
    """Bring in forms that the goal does not mention: each psd matrix at each vector, or at some unit vector."""
    alphabet = setting.alphabet
    for relation in [relation for relation in setting.rewriter.blocked if relation.zero.is_number]:
        _learn_number(setting, relation)
    for length in dict.fromkeys(weight.matrix.rows for weight in setting.weights):
        vectors = [alphabet.matrix(x) for x, letter in alphabet.letters.items() if letter[1:] == (length, POINT)]
        if not vectors and (axis := setting.axis(ZERO, length)) is not None:
            vectors = [setting.matrix(axis)]
        for vector in vectors[:_MAX_VECTORS]:
            for weight in (plain(length), *(x for x in setting.weights if x.matrix.rows is length)):
                if len(setting.scalars.atoms) < MAX_ATOMS // 2:
                    setting.value(setting.transpose(vector) @ weight.matrix @ vector)
    yield from _signs(setting)
    yield from _cauchy_schwarz(setting)
