"""What is known at one place in an argument: the goal's assumptions, and the ranges of the indices in hand."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from .....spec.language.core.algebra import and_, conjuncts, disjuncts, fold, implies, linear_parts, ne, not_, or_
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import COMPARISONS, FALSE, ONE, TRUE, ZERO, Term, operators, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.samples import unknowns
from ....toolkit.scheduler import Context
from .instances import QUANTIFIERS, Instances, at, places_in, signed_folds
from .monomials import is_indicator
from .normal import Normaliser
from .scalars import as_proof, ask, own_facts, relevant

_SIDE_CONDITION_SHARE = 0.06  # of the time left


@dataclass
class Turn:
    """The attempt that is running. An argument whose time ran out goes on in a later one."""

    context: Context


@dataclass(frozen=True)
class Background:
    """What a scope passes on to those inside it."""

    turn: Turn
    log: list[Proof] = field(default_factory=list)  # proofs of the side conditions used so far
    basic_sums: set[Term] = field(default_factory=set)  # already in normal form, so that they stay as they are
    index_scopes: dict[tuple[Term, ...], "Scope"] = field(default_factory=dict)  # by their facts
    witnessed: frozenset[Term] = frozenset()  # folds whose witnesses are among the facts
    definitions: Mapping[Term, Term] = field(default_factory=dict)  # for a vector `y`, `all(y[i] == ...)`, not circular


class Scope:
    def __init__(self, facts: Sequence[Term], background: Background, parent: "Scope | None" = None) -> None:
        self.facts = conjuncts(and_(*facts))
        self.background, self.log = background, background.log
        self.index = ZERO  # `inside` sets it
        self._parent = parent
        self._stated = frozenset(self.facts)
        self._children: dict[tuple[Term, ...], Scope] = {}
        self._signs: dict[Term, tuple[list[Term], list[Proof]]] = {}
        self._knowledge: dict[tuple[object, ...], list[Term]] = {}
        self._answers: dict[tuple[Term, bool], tuple[Proof, ...] | None] = {}

    @property
    def context(self) -> Context:
        return self.background.turn.context

    @cached_property
    def normal(self) -> Normaliser:
        return Normaliser(self)

    @cached_property
    def shallow(self) -> Normaliser:
        return Normaliser(self, shallow=True)

    def assuming(self, *facts: Term) -> "Scope":
        new = tuple(fact for fact in conjuncts(and_(*facts)) if fact not in self._stated)
        if new and (TRUE, *new) not in self._children:
            self._children[TRUE, *new] = Scope((*self.facts, *new), self.background, self)
        return self._children[TRUE, *new] if new else self

    def restated(self, facts: Sequence[Term], background: Background | None = None) -> "Scope":
        """A scope whose facts hold wherever these do, for some values of any new variables."""
        scope = Scope(facts, background or self.background)
        scope._signs = {total: entry for total, entry in self._signs.items() if entry[0]}
        return scope

    def inside(self, start: Term, stop: Term) -> "Scope":
        """The scope of a generic `index` in the range. Only it, and those inside it, may be asked about that index."""
        if (start, stop) not in self._children:
            used = {variable.name.partition("'")[0] for fact in self.facts for variable in fact.free}
            index = fresh(next((stem for stem in "ijlh" if stem not in used), "i"), "int")
            child = Scope((*self.facts, start <= index, index < stop), self.background, self)
            child.index = index
            self._children[start, stop] = child
        return self._children[start, stop]

    def open(self, term: Term) -> tuple["Scope", Term]:
        """The scope inside a fold, and the fold's body at that scope's index."""
        inner = self.inside(term.args[1], term.args[2])
        if inner.index in term.free:
            raise ValueError("an index has left its scope")
        return inner, at(term, inner.index)[1]

    def goal(self, claim: Term) -> Goal:
        return Goal(self.facts, claim)

    @contextmanager
    def recording(self) -> Iterator[list[Proof]]:
        """Collect the proofs of the side conditions that the block uses."""
        used: list[Proof] = []
        mark = len(self.log)
        try:
            yield used
        finally:
            used += {id(proof): proof for proof in self.log[mark:]}.values()
            del self.log[mark:]

    def positive(self, term: Term) -> bool:
        return self.holds(term > 0)

    def nonnegative(self, term: Term) -> bool:
        return self.holds(term >= 0)

    def nonzero(self, term: Term) -> bool:
        return self.positive(term) or self.holds(ne(term, 0))

    def holds(self, claim: Term, *, plainly: bool = False) -> bool:
        """Whether a side condition can be proved at once. With `plainly`, only from facts about its own unknowns."""
        if claim is TRUE or claim in self._stated:
            return True
        if (claim, plainly) not in self._answers:
            with self.recording() as used:
                proved = claim is not FALSE and self._decide(claim, plainly)
            self._answers[claim, plainly] = tuple(used) if proved else None
        self.log.extend(self._answers[claim, plainly] or ())
        return self._answers[claim, plainly] is not None

    def knowledge(self, *focus: Term, ends: bool = False) -> list[Term]:
        """Facts free of quantifiers that hold here, for new witnesses if need be, and may bear on `focus`."""
        signs = [fact for total in sums_in(*focus) for fact in self.sign_facts(total)]
        negated = [not_(term) if term.kind == "bool" else term for term in focus]
        folds = tuple(dict.fromkeys(pair for term in negated for pair in signed_folds(term)))
        places = dict.fromkeys(pair for term in (*self.facts, *focus) for pair in places_in(term))
        if (key := (tuple(signs), folds, tuple(places), ends)) in self._knowledge:
            return self._knowledge[key]
        known = [*self.facts, *signs]
        instances = Instances([*known, *negated], self.background.witnessed, lean=True)
        found = without_stated(instances.near([*focus, *self.facts], ends=ends), known)
        plain = [term for term in (*found, *known) if not _is_quantified(term)]
        mentioned = {part for term in plain for part in unknowns(term)}.union(part for part, _ in folds)
        kept = [fact for fact in known if not _is_quantified(fact) or not mentioned.isdisjoint(unknowns(fact))]
        facts = self._settled(conjuncts(and_(*kept, *found)))
        if instances.witnessed == self.background.witnessed:  # a witness may depend on the index: never reuse one
            self._knowledge[key] = facts
        return facts

    def _settled(self, facts: Sequence[Term]) -> list[Term]:
        """The facts, without those conditions on indices that are known to be met."""
        known = tuple(fact for fact in facts if is_about_indices(fact))
        if len(known) == len(facts):
            return list(facts)
        bounds = self.background.index_scopes.setdefault(known, Scope(known, self.background))
        shorter = (
            or_(
                *(
                    part
                    for part in disjuncts(fact)
                    if not (_is_out_of_range(part) and bounds.holds(not_(part), plainly=True))
                )
            )
            if fact.op == "or"
            else fact
            for fact in facts
        )
        return list(conjuncts(and_(*shorter)))

    def sign_facts(self, total: Term) -> list[Term]:
        """A sum of terms of one sign has that sign, and is at least as large as each of them."""
        if self._parent is not None and self.index not in total.free and (known := self._parent.sign_facts(total)):
            return known
        if total not in self._signs:
            with self.recording() as used:
                facts = self._sign_facts(total)
            self._signs[total] = facts, used
        self.log.extend(self._signs[total][1])
        return self._signs[total][0]

    def _sign_facts(self, total: Term) -> list[Term]:
        start, stop = total.args[1:3]
        inner, body = self.open(total)
        if total.op == "prod":
            return [total > 0] if inner.positive(body) else [total >= 0] if inner.nonnegative(body) else []
        for sign in (1, -1):
            term, whole = sign * body, sign * total
            if inner.nonnegative(term):
                strict = inner.positive(term)
                below = and_(term <= whole, implies(start + 1 < stop, term < whole) if strict else TRUE)
                some = implies(start < stop, whole > 0) if strict else TRUE
                return [whole >= 0, some, fold("all", inner.index, start, stop, below)]
        return []

    def defined_entry(self, entry: Term) -> Term | None:
        """What an assumption gives as the value of an entry."""
        definition = self.background.definitions.get(entry.args[0])
        if definition is None or len(entry.args) != 2:
            return None
        inside, equation = at(definition, entry.args[1])
        return equation.args[1] if equation.op == "eq" and equation.args[0] is entry and self.holds(inside) else None

    def _decide(self, claim: Term, plainly: bool) -> bool:
        if claim.op == "lt" and claim.args[0] is ZERO and any(map(is_indicator, _factors(claim.args[1]))):
            return False  # most likely, since an indicator that is surely 1 does not last
        if claim.op == "and":
            return all(self.holds(part, plainly=plainly) for part in claim.args)
        if claim.op in ("lt", "le") and claim.args[0] is ZERO and self._has_sign(claim.args[1], claim.op == "lt"):
            return True
        # The parent may be asked only about what it has: to it, this scope's index is not a free variable.
        if self._parent is not None and self.index not in claim.free:
            if self._parent.holds(claim, plainly=plainly):
                return True
            if self._adds_nothing(self._parent, claim):
                return False
        facts = relevant(self.knowledge(claim), claim)
        if all(part.kind == "real" for part in unknowns(claim)) and _is_free(claim, facts):
            return False
        near = own_facts(facts, claim)
        for chosen in (near, facts) if len(near) < len(facts) and not plainly else (near,):
            goal = Goal(tuple(chosen), claim)
            seconds = max(0.1, _SIDE_CONDITION_SHARE * self.context.left)
            if proof := as_proof(goal, ask(goal, self.context, seconds)):
                self.log.append(proof)
                return True
        return False

    def _adds_nothing(self, parent: "Scope", claim: Term) -> bool:
        """A guess that what this scope knows beyond its parent has no bearing on the claim."""
        new = self.facts[len(parent.facts) :]
        if self.index is not ZERO:
            return len(new) == 2 and parent.holds(new[0].args[0] < new[1].args[1])
        parts = {part for fact in new for part in unknowns(fact)}
        plain = all(part.kind == "real" and part.op != "var" for part in parts)
        return plain and parts.isdisjoint(unknowns(claim)) and all(part.height == 0 for part in unknowns(claim))

    def _has_sign(self, term: Term, strict: bool) -> bool:
        """The rules of signs, which spare most calls to the solver."""
        same, args = self.positive if strict else self.nonnegative, term.args
        match term.op:
            case "exp" | "cosh":
                return True
            case "add" if all(part.op in ("abs", "exp") or (part.op == "num" and part.data > 0) for part in args):
                return not strict or any(part.op != "abs" for part in args)
            case "mul" if args[0].op != "num" or args[0].data > 0:
                return all(map(same, args))
            case "div":
                return same(args[0]) and self.positive(args[1])
            case "sqrt":
                return same(args[0])
            case "pow" if args[1].op == "num" and args[1].data > 0:
                return (not strict and args[1].data % 2 == 0) or same(args[0])
            case "pow":
                return self.positive(args[0]) or (not strict and self.nonnegative(args[0]) and self.positive(args[1]))
        return not strict and (term.op == "abs" or is_indicator(term))


def sums_in(*terms: Term) -> list[Term]:
    """The sums and products that stand inside no fold."""
    return [part for part in subterms(*(term for term in terms if term.height)) if part.op in ("sum", "prod")]


def without_stated(clauses: Sequence[Term], known: Sequence[Term]) -> list[Term]:
    """The clauses without the alternatives that contradict a known fact."""
    denied = {not_(fact) for fact in known}
    return [or_(*(part for part in disjuncts(clause) if part not in denied)) for clause in clauses]


def _is_free(claim: Term, facts: Sequence[Term]) -> bool:
    """Whether the claim only compares with 0 an unknown, or a linear form, of which nothing is known."""
    inner = claim.args[0] if claim.op == "not" else claim
    if inner.op not in COMPARISONS or inner.args[0].shape:
        return False
    parts = linear_parts(inner.args[0] - inner.args[1])
    known = {part for fact in facts for part in unknowns(fact)}
    plain = all(part is ONE or unknowns(part) == (part,) for part in parts)
    return plain and any(part is not ONE and part not in known for part in parts)


def _is_out_of_range(part: Term) -> bool:
    return is_about_indices(part) and "eq" not in operators(part)


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else ()


def _is_quantified(fact: Term) -> bool:
    return (fact.args[0] if fact.op == "not" else fact).op in QUANTIFIERS


def is_about_indices(fact: Term) -> bool:
    return all(part.kind == "int" and not part.height for part in unknowns(fact))
