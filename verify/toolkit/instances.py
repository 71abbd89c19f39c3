"""What quantifiers and extremes say at the indices and points that a goal mentions: E-matching, with proofs.

`Setting(context, hints=instances_near)` lets a scope use its quantified facts. An argument that needs witnesses too
makes `Instances`, assumes the facts that it gives, and ends with `with_witnesses`.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from ...spec.language.core.algebra import and_, clauses, disjuncts, implies, not_, or_
from ...spec.language.core.binders import fresh
from ...spec.language.core.functions import apply, signature
from ...spec.language.core.operators import domain
from ...spec.language.core.sorts import can_stand_for
from ...spec.language.core.terms import BINDERS, COMPARISONS, FOLDS, TRUE, ZERO, Term, make
from ..kernel.axioms import folds
from ..kernel.axioms.analysis import DEFINITIONS
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .sequents import assumed, conditional, hence
from .solve_for import isolate
from .steps import axiom, follows, with_witness, witness_fact
from .unknowns import unknowns

UNIVERSAL, EXISTENTIAL = frozenset({"all", "forall"}), frozenset({"any", "exists"})
QUANTIFIERS = UNIVERSAL | EXISTENTIAL
BOUNDS = frozenset({"supremum", "infimum"})  # unlike `EXTREMES`, they need not be attained
EXTREMES = frozenset({"minimum", "maximum"})

Slot = tuple[Term, int]  # an array and one of its axes, or a function and one of its parameters
Pattern = tuple[Hashable, Fraction, Term]  # a slot, the sign of an index there, and the index at which it reads 0

_TAKEN_IN = QUANTIFIERS | EXTREMES | BOUNDS | set(DEFINITIONS)
_TOO_COMMON = BINDERS | COMPARISONS | {"add", "mul", "not", "and", "or", "ite"}  # to match on
_MAX_FACTS = 160
_MAX_PLACES = 10


@lru_cache(maxsize=8192)
def at(term: Term, place: Term) -> tuple[Term, Term]:
    """When a fold, quantifier or bound takes in `place`, and its body there."""
    if term.op in FOLDS:
        return folds.at(term, place)
    return and_(domain(term), apply(term.args[1], place)) if term.op in BOUNDS else TRUE, apply(term.args[0], place)


def variable_for(term: Term, stem: str = "") -> Term:
    """A new variable of the type over which a fold, quantifier or bound runs."""
    bound = term.args[0] if term.op in FOLDS else signature(term.args[0])[0]
    return fresh(stem or ("k" if bound.kind == "int" else "u"), bound.kind, bound.shape)


def said_at(term: Term, place: Term) -> Proof:
    """The axiom on what a quantifier, extreme or bound says of one place."""
    return axiom(
        "at_index" if term.op in FOLDS else "extreme_is_bound" if term.op in BOUNDS else "at_point", term, place
    )


def specialised(proof: Proof, *places: Term) -> Proof:
    """From a proof of nested universal quantifiers, their body at these places. It also assumes their domains."""
    for place in places:
        *outside, universal = disjuncts(proof.goal.conclusion)
        proof = hence(universal, *(assumed(not_(part)) for part in outside), proof)
        step = said_at(universal, place)
        proof = hence(step.goal.conclusion, proof, step)
    return proof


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
        name, arguments = _existence(term)
        proof = with_witness(goals.pop(), name, variable, arguments, proof)
    return proof


def witness_of(variable: Term, term: Term) -> Term:
    """That a new index or point decides the quantifier or attains the extreme.

    For a comparison `level < sup(...)` or `inf(...) < level`, that it has a value beyond the level if that holds.
    """
    name, arguments = _existence(term)
    return witness_fact(name, variable, *arguments)


def _existence(term: Term) -> tuple[str, tuple[Term, ...]]:
    if term.op == "lt":
        return "point_beyond", term.args if term.args[0].op == "infimum" else term.args[::-1]
    return "deciding_index" if term.op in FOLDS else "deciding_point", (term,)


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
    """Where arrays are read and functions applied, also inside binders, unless that depends on a bound variable."""
    found = [pair for arg in term.args for pair in places_in(arg)]
    if term.op in ("index", "apply"):
        found += [((term.args[0], axis), place) for axis, place in enumerate(term.args[1:])]
    if term.op in ("grad", "has_gradient", "nearby"):
        found += (
            places_in(apply(*term.args[:2])) if term.args[0].op == "function" else [((term.args[0], 0), term.args[1])]
        )
    if term.op in BINDERS:
        found = [pair for pair in found if term.args[0] not in pair[1].free]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=8192)
def _operands_in(term: Term) -> tuple[tuple[Hashable, Term], ...]:
    """Like `places_in`, for built-in functions. A variable also counts wherever it stands, after all of those."""
    if term.op == "var":
        return (("var", term),)
    own = [] if term.op in _TOO_COMMON else [((term.op, axis), arg) for axis, arg in enumerate(term.args)]
    found: list[tuple[Hashable, Term]] = [*own, *(pair for arg in term.args for pair in _operands_in(arg))]
    if term.op in BINDERS:
        found = [pair for pair in found if term.args[0] not in pair[1].free]
    return tuple(sorted(dict.fromkeys(found), key=lambda pair: pair[0] == "var"))


@lru_cache(maxsize=8192)
def _instance(term: Term, place: Term) -> Term:
    inside, body = at(term, place)
    match term.op:
        case "all" | "forall":
            return implies(term, implies(inside, body))
        case "any" | "exists":
            return or_(term, not_(inside), not_(body))
    return implies(inside, body <= term if term.op in ("maximum", "supremum") else term <= body)


def signed_folds(formula: Term, sign: int = 1) -> Iterator[tuple[Term, int]]:
    """The outermost quantifiers, extremes and properties: with 1 where their truth helps, and -1 their falsity."""
    if not (formula.height or formula.has_functions):
        return
    if formula.op in _TAKEN_IN:
        yield from ((formula, side) for side in ((sign,) if sign else (1, -1)))
    elif formula.op not in BINDERS:
        inner = -sign if formula.op == "not" else sign if formula.op in ("and", "or") else 0
        for arg in formula.args:
            yield from signed_folds(arg, inner)


def _ends(term: Term, *, both: bool) -> list[Term]:
    """At any one index, a quantifier may say something about the other unknowns: `a <= x[i] <= b` gives `a <= b`."""
    if term.op not in FOLDS:
        return []
    if both:
        return [term.args[1], term.args[2] - 1]
    others = (part for part in unknowns(term.args[3]) if part.kind == "real" and term.args[0] not in part.free)
    return [term.args[1]] if term.op in QUANTIFIERS and any(part.op == "var" for part in others) else []


class Instances:
    """Facts about the folds in the formulas `known`. The choice of indices only decides what can be proved.

    Folds of the kinds in `witnesses_for` get a witness, unless they are among those already `witnessed`. Properties
    of the kinds in `unfolding`, such as `lipschitz`, get their definitions. With a `tolerance`, each supremum and
    infimum gets a point whose value is that near it.
    """

    def __init__(
        self,
        known: Iterable[Term],
        witnessed: Collection[Term] = (),
        witnesses_for: Collection[str] = QUANTIFIERS | EXTREMES,
        unfolding: Collection[str] = (),
        tolerance: Term | None = None,
    ) -> None:
        self._unfolding, self._tolerance = unfolding, tolerance
        self._kinds, self.witnessed = witnesses_for, set(witnessed)
        self.witnesses: dict[Term, Term] = {}  # the fold of each new variable
        self.facts: dict[Term, tuple[Term, Term]] = {}  # the fold and the index that each is about
        self._general: dict[Term, set[Term]] = {}  # folds that speak of every index, with the indices used
        self._places: dict[tuple[Slot, Term], None] = {}
        self._focus: list[Term] = []
        for formula in known:
            self._take_in(formula, 1)

    def near(self, focus: Iterable[Term], rounds: int = 2, ends: bool = False) -> list[Term]:
        """Those at the indices read in `focus`. Each round also matches what the one before has added.

        With `ends`, the first and last index of every range are tried too.
        """
        self._focus = list(focus)
        self._places = {**dict.fromkeys(pair for term in self._focus for pair in places_in(term)), **self._places}
        for _ in range(rounds):
            places, done = list(self._places), 0
            while done < len(self._general) and len(self.facts) < _MAX_FACTS:  # an instance may hold further folds
                part = list(self._general)[done]
                done += 1
                used, extra = self._general[part], _ends(part, both=ends)
                for place in (*self._matches(part, places), *extra):
                    if _takes(part, place) and place not in used and len(used) < _MAX_PLACES:
                        used.add(place)
                        self._add(_instance(part, place), part, place)
                        self._take_in(at(part, place)[1], (part.op in UNIVERSAL) - (part.op in EXISTENTIAL))
        return [fact for fact in self.facts if fact is not TRUE]

    def proof_of(self, fact: Term) -> Proof:
        """It assumes nothing, but for what is said of a witness."""
        term, place = self.facts[fact]
        if term.op in DEFINITIONS:
            return hence(fact, axiom("definition", term))
        if self.witnesses.get(place) is term and fact in clauses(witness_of(place, term)):
            return hence(fact, assumed(witness_of(place, term)))
        return hence(fact, conditional(said_at(term, place)))

    def _add(self, fact: Term, term: Term, place: Term) -> None:
        for clause in clauses(fact):
            self.facts.setdefault(clause, (term, place))
        self._places.update(dict.fromkeys(places_in(fact)))

    def _take_in(self, formula: Term, sign: int) -> None:
        for part, side in signed_folds(formula, sign):
            if part.op in DEFINITIONS:
                self._unfold(part, side)
                continue
            if part.op not in QUANTIFIERS or (part.op in UNIVERSAL) == (side > 0):
                self._general.setdefault(part, set())
            if part.op in BOUNDS and self._tolerance is not None and part not in self.witnessed:
                self._approach(part, self._tolerance)
            exists = part.op in EXTREMES or (part.op in QUANTIFIERS and (part.op in EXISTENTIAL) == (side > 0))
            exists &= self._tolerance is None or not _says_bounded(part)  # the supremum is the better bound
            if exists and part.op in self._kinds and part not in self.witnessed:
                self.witnessed.add(part)
                self.witnesses[place := variable_for(part)] = part
                self._add(fact := witness_of(place, part), part, place)
                self._take_in(at(part, place)[1], side if part.op in QUANTIFIERS else 0)
                if part.op in EXTREMES:
                    self._take_in(fact, 1)

    def _approach(self, bound: Term, tolerance: Term) -> None:
        self.witnessed.add(bound)
        is_short = bound - tolerance < bound if bound.op == "supremum" else bound < bound + tolerance
        self.witnesses[place := variable_for(bound)] = is_short
        self._add(witness_of(place, is_short), is_short, place)
        self._take_in(at(bound, place)[1], 0)

    def _unfold(self, term: Term, side: int) -> None:
        if term.op in self._unfolding:
            meaning = DEFINITIONS[term.op](*term.args)
            fact = implies(term, meaning) if side > 0 else implies(meaning, term)
            if not all(clause in self.facts for clause in clauses(fact)):
                self._add(fact, term, term)
                self._take_in(meaning, side)

    def _matches(self, term: Term, places: list[tuple[Slot, Term]]) -> list[Term]:
        if not _patterns(term):
            return [*self.witnesses, *(place for _, place in places), *self._as_operand(term)]
        return matches(_patterns(term), places)

    def _as_operand(self, term: Term) -> list[Term]:
        """For a quantifier that speaks only of built-in functions, as a cited lemma may: their arguments."""
        if term.op != "forall":
            return []
        variable = variable_for(term)
        slots = {slot for slot, operand in _operands_in(apply(term.args[0], variable)) if operand is variable}
        return [operand for part in self._focus for slot, operand in _operands_in(part) if slot in slots]


def patterns_for(index: Term, places: Iterable[tuple[Hashable, Term]]) -> list[Pattern]:
    """Those of the places that are plus or minus the index, plus an offset. Any other variable must stand alone."""
    if index.kind != "int" or index.shape:
        return [(slot, Fraction(1), ZERO) for slot, place in places if place is index]
    solved = ((slot, isolate(place, index)) for slot, place in places if not place.shape)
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
    if term.op in FOLDS:
        return patterns_for(term.args[0], (pair for part in term.args[3:] for pair in places_in(part)))
    variable = variable_for(term)
    return patterns_for(variable, (pair for function in term.args for pair in places_in(apply(function, variable))))


def _says_bounded(term: Term) -> bool:
    is_of_a_number = term.op == "exists" and signature(term.args[0])[0] is make("reals")
    return is_of_a_number and apply(term.args[0], ZERO).op == "forall"


def _takes(term: Term, place: Term) -> bool:
    return can_stand_for(place, term.args[0] if term.op in FOLDS else signature(term.args[0])[0])
