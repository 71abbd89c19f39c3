"""What `all`, `any`, `max` and `min` say at the indices that a goal mentions: E-matching, with proofs.

`Setting(context, hints=instances_near)` lets a scope use its quantified facts. An argument that needs witnesses too
makes `Instances`, assumes the facts that it gives, and ends with `with_witnesses`.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from ...spec.language.core.algebra import conjuncts, disjuncts, implies, not_, or_
from ...spec.language.core.binders import fresh
from ...spec.language.core.terms import BINDERS, TRUE, ZERO, Term
from ..kernel.axioms import folds
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .samples import unknowns
from .sequents import assumed, conditional, hence
from .solve_for import isolate
from .steps import axiom, follows, with_witness, witness_fact

QUANTIFIERS = frozenset({"all", "any"})
EXTREMES = frozenset({"minimum", "maximum"})

Slot = tuple[Term, int]  # an array, and one of its axes
Pattern = tuple[Hashable, Fraction, Term]  # a slot, the sign of an index there, and the index at which it reads 0

_MAX_FACTS = 160
_MAX_PLACES = 10


at = lru_cache(maxsize=8192)(folds.at)


def with_witnesses(goal: Goal, witnesses: Mapping[Term, Term], *premises: Proof) -> Proof:
    """The goal, from premises that may assume `witness_of` each variable and its fold. The first is outermost."""
    needed = {variable for premise in premises for term in premise.goal.terms for variable in term.free}
    chosen = []
    for variable, term in reversed(list(witnesses.items())):
        if variable in needed:
            chosen.append((variable, term))
            needed |= term.free
    goals = [goal]
    for variable, term in reversed(chosen):
        goals.append(goals[-1].assuming(witness_of(variable, term)))
    proof = follows(goals.pop(), *premises)
    for variable, term in chosen:
        proof = with_witness(goals.pop(), "deciding_index", variable, [term], proof)
    return proof


def witness_of(variable: Term, term: Term) -> Term:
    """That a new index decides the quantifier, or attains the extreme."""
    return witness_fact("deciding_index", variable, term)


def without_denied(clause: Term, known: Collection[Term]) -> Term:
    """The clause without the alternatives that contradict a known fact."""
    return or_(*(part for part in disjuncts(clause) if not_(part) not in known))


def shortened(proof: Proof, known: Collection[Term]) -> Proof:
    """A proof of `without_denied` its conclusion."""
    clause = proof.goal.conclusion
    denials = [assumed(not_(part)) for part in disjuncts(clause) if not_(part) in known]
    return hence(without_denied(clause, known), *denials, proof)


@lru_cache(maxsize=8192)
def places_in(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """The indices at which arrays are read, also inside folds, unless they depend on a fold's own index."""
    found = [pair for arg in term.args for pair in places_in(arg)]
    if term.op == "index":
        found += [((term.args[0], axis), place) for axis, place in enumerate(term.args[1:])]
    if term.op in BINDERS:
        found = [pair for pair in found if term.args[0] not in pair[1].free]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=8192)
def _instance(term: Term, place: Term) -> Term:
    inside, body = at(term, place)
    match term.op:
        case "all":
            return implies(term, implies(inside, body))
        case "any":
            return or_(term, not_(inside), not_(body))
    return implies(inside, body <= term if term.op == "maximum" else term <= body)


def signed_folds(formula: Term, sign: int = 1) -> Iterator[tuple[Term, int]]:
    """The outermost quantifiers and extremes, with 1 where their truth helps and -1 where their falsity does."""
    if not formula.height:
        return
    if formula.op in QUANTIFIERS | EXTREMES:
        yield from ((formula, side) for side in ((sign,) if sign else (1, -1)))
    elif formula.op not in BINDERS:
        inner = -sign if formula.op == "not" else sign if formula.op in ("and", "or") else 0
        for arg in formula.args:
            yield from signed_folds(arg, inner)


@lru_cache(maxsize=8192)
def _clauses(fact: Term) -> list[Term]:
    *guards, main = disjuncts(fact) or (fact,)
    return [or_(*guards, part) for part in conjuncts(main)]


def _ends(term: Term, *, both: bool) -> list[Term]:
    """At any one index, a quantifier may say something about the other unknowns: `a <= x[i] <= b` gives `a <= b`."""
    if both:
        return [term.args[1], term.args[2] - 1]
    others = (part for part in unknowns(term.args[3]) if part.kind == "real" and term.args[0] not in part.free)
    return [term.args[1]] if term.op in QUANTIFIERS and any(part.op == "var" for part in others) else []


class Instances:
    """Facts about the folds in the formulas `known`. The choice of indices only decides what can be proved.

    Folds of the kinds in `witnesses_for` get a witness, unless they are among those already `witnessed`.
    """

    def __init__(
        self,
        known: Iterable[Term],
        witnessed: Collection[Term] = (),
        witnesses_for: Collection[str] = QUANTIFIERS | EXTREMES,
    ) -> None:
        self._kinds, self.witnessed = witnesses_for, set(witnessed)
        self.witnesses: dict[Term, Term] = {}  # the fold of each new variable
        self.facts: dict[Term, tuple[Term, Term]] = {}  # the fold and the index that each is about
        self._general: dict[Term, set[Term]] = {}  # folds that speak of every index, with the indices used
        self._places: dict[tuple[Slot, Term], None] = {}
        for formula in known:
            self._take_in(formula, 1)

    def near(self, focus: Iterable[Term], rounds: int = 2, ends: bool = False) -> list[Term]:
        """Those at the indices read in `focus`. Each round also matches what the one before has added.

        With `ends`, the first and last index of every range are tried too.
        """
        self._places = {**dict.fromkeys(pair for term in focus for pair in places_in(term)), **self._places}
        for _ in range(rounds):
            places, done = list(self._places), 0
            while done < len(self._general) and len(self.facts) < _MAX_FACTS:  # an instance may hold further folds
                part = list(self._general)[done]
                done += 1
                used, extra = self._general[part], _ends(part, both=ends)
                for place in (*self._matches(part, places), *extra):
                    if place.kind == "int" and place not in used and len(used) < _MAX_PLACES:
                        used.add(place)
                        self._add(_instance(part, place), part, place)
                        self._take_in(at(part, place)[1], {"all": 1, "any": -1}.get(part.op, 0))
        return [fact for fact in self.facts if fact is not TRUE]

    def proof_of(self, fact: Term) -> Proof:
        """It assumes nothing, but for what is said of a witness."""
        term, place = self.facts[fact]
        if self.witnesses.get(place) is term and fact in _clauses(witness_of(place, term)):
            return hence(fact, assumed(witness_of(place, term)))
        return hence(fact, conditional(axiom("at_index", term, place)))

    def _add(self, fact: Term, term: Term, place: Term) -> None:
        for clause in _clauses(fact):
            self.facts.setdefault(clause, (term, place))
        self._places.update(dict.fromkeys(places_in(fact)))

    def _take_in(self, formula: Term, sign: int) -> None:
        for part, side in signed_folds(formula, sign):
            if part.op in EXTREMES or (part.op == "all") == (side > 0):
                self._general.setdefault(part, set())
            exists = part.op in EXTREMES or (part.op == "any") == (side > 0)
            if exists and part.op in self._kinds and part not in self.witnessed:
                self.witnessed.add(part)
                self.witnesses[place := fresh("k", "int")] = part
                self._add(fact := witness_of(place, part), part, place)
                self._take_in(at(part, place)[1], side if part.op in QUANTIFIERS else 0)
                if part.op in EXTREMES:
                    self._take_in(fact, 1)

    def _matches(self, term: Term, places: list[tuple[Slot, Term]]) -> list[Term]:
        if not _patterns(term):
            return [*self.witnesses, *(place for _, place in places)]
        return matches(_patterns(term), places)


def patterns_for(index: Term, places: Iterable[tuple[Hashable, Term]]) -> list[Pattern]:
    """Those of the places that are plus or minus the index, plus an offset."""
    solved = ((slot, isolate(place, index)) for slot, place in places)
    return [(slot, *solution) for slot, solution in solved if solution]


def matches(patterns: Iterable[Pattern], places: Collection[tuple[Hashable, Term]]) -> list[Term]:
    """The values of an index at which one of its patterns is one of the places."""
    return [
        place if slope == 1 and root is ZERO else slope * place + root
        for slot, slope, root in patterns
        for other, place in places
        if other == slot
    ]


@lru_cache(maxsize=4096)
def _patterns(term: Term) -> list[Pattern]:
    return patterns_for(term.args[0], (pair for part in term.args[3:] for pair in places_in(part)))
