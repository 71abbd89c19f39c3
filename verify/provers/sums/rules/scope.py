"""What is known at one place in an argument: the goal's assumptions, and the ranges of the indices in hand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from .....spec.language.core.algebra import and_, conjuncts, implies, linear_parts, ne, not_, or_
from .....spec.language.core.terms import COMPARISONS, FALSE, ONE, TRUE, ZERO, Term, operators, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit import folds
from ....toolkit.instances import EXTREMES, QUANTIFIERS, Instances, at, places_in, signed_folds
from ....toolkit.oracle import solver_step
from ....toolkit.scope import Scope, Setting
from ....toolkit.sequents import assumed, conditional, hence
from ....toolkit.unknowns import unknowns
from .ledger import Ledger, Reason
from .monomials import is_indicator
from .scalars import ask, own_facts, relevant

_SIDE_CONDITION_SHARE = 0.06  # of the time left


@dataclass
class Background(Setting):
    """What all scopes of one argument share."""

    basic_sums: set[Term] = field(default_factory=set)  # already in normal form, so that they stay as they are
    index_scopes: dict[tuple[Term, ...], "SumScope"] = field(default_factory=dict)  # by their facts


class SumScope(Scope):
    """It also knows instances of its quantified facts, and the signs of sums. A proof assumes only what it uses."""

    setting: Background

    def __init__(self, facts: Iterable[Term], setting: Background, parent: Self | None = None) -> None:
        super().__init__(facts, setting, parent)
        self.ledger = Ledger(self.facts)
        # For a vector `y`, the fact `all(y[i] == ...)`. They are not circular.
        self.definitions: Mapping[Term, Term] = parent.definitions if parent else {}
        self.witnessed: frozenset[Term] = parent.witnessed if parent else frozenset()  # folds with a witness here
        self._signs: dict[Term, dict[Term, Reason]] = {}
        self._knowledge: dict[tuple[object, ...], list[Term]] = {}
        self._plain_answers: dict[Term, Proof | None] = {}
        self._expected: dict[Term, Reason] = {}

    def restated(self, facts: Iterable[Term]) -> Self:
        """A scope of facts that the caller derives from these, so its proofs may assume both."""
        scope = type(self)(facts, self.setting)
        scope.definitions, scope.witnessed = self.definitions, self.witnessed
        scope._signs = {total: known for total, known in self._signs.items() if known}
        return scope

    def open(self, term: Term) -> tuple[Self, folds.Loop, Term]:
        """The scope inside a fold, the loop of that scope's index, and the fold's body there."""
        start, stop = term.args[1:3]
        inner = self.inside(start, stop)
        if inner.index in term.free:
            raise ValueError("an index has left its scope")
        return inner, folds.Loop(inner.index, start, stop), at(term, inner.index)[1]

    def deduce(self, claim: Term, *premises: Proof) -> Proof:
        """Here it assumes what the premises do, so one that holds only in some case must be an `implication`."""
        return hence(claim, *premises)

    def implication(self, case: Term, proof: Proof) -> Proof:
        """From a proof in the scope that assumes the case."""
        if FALSE in proof.goal.assumptions:
            denials = [assumed(not_(part)) for part in conjuncts(case) if not_(part) in self._stated]
            if denials or case is FALSE:
                return hence(implies(case, proof.goal.conclusion), *denials)
        return conditional(proof, case)

    def positive(self, term: Term) -> Proof | None:
        return self.holds(term > 0)

    def nonnegative(self, term: Term) -> Proof | None:
        return self.holds(term >= 0)

    def nonzero(self, term: Term) -> Proof | None:
        positive = self.positive(term)
        return hence(ne(term, 0), positive) if positive else self.holds(ne(term, 0))

    def evident(self, claim: Term) -> Proof | None:
        if claim is TRUE or claim in self._stated:
            return assumed(claim)
        return super().evident(claim)

    def expect(self, claim: Term, reason: Reason) -> None:
        """Give `holds` a last resort for a claim that the solver may not see."""
        if not self._answers.get(claim):
            self._answers.pop(claim, None)
            self._expected.setdefault(claim, reason)

    def plainly(self, claim: Term) -> Proof | None:
        """Like `holds`, but only from facts about the claim's own unknowns."""
        if claim not in self._plain_answers:
            self._plain_answers[claim] = self.evident(claim) or self._decide(claim, plainly=True)
        return self._plain_answers[claim]

    def knowledge(self, *focus: Term, ends: bool = False) -> list[Term]:
        """Facts free of quantifiers that hold here, for new witnesses if need be, and may bear on `focus`."""
        signs = [fact for total in sums_in(*focus) for fact in self.sign_facts(total)]
        negated = [not_(term) if term.kind == "bool" else term for term in focus]
        searches = tuple(dict.fromkeys(pair for term in negated for pair in signed_folds(term)))
        places = dict.fromkeys(pair for term in (*self.facts, *focus) for pair in places_in(term))
        if (key := (tuple(signs), searches, tuple(places), ends)) in self._knowledge:
            return self._knowledge[key]
        known = [*self.facts, *signs]
        instances = Instances([*known, *negated], self.witnessed, EXTREMES)
        found = self.ledger.add_instances(instances, instances.near([*focus, *self.facts], ends=ends), known)
        plain = [term for term in (*found, *known) if not _is_quantified(term)]
        mentioned = {part for term in plain for part in unknowns(term)}.union(part for part, _ in searches)
        kept = [fact for fact in known if not _is_quantified(fact) or not mentioned.isdisjoint(unknowns(fact))]
        facts = self._settled(conjuncts(and_(*kept, *found)))
        if not instances.witnesses:  # a witness may depend on the index: never reuse one
            self._knowledge[key] = facts
        return facts

    def _settled(self, facts: Sequence[Term]) -> list[Term]:
        """The facts, without those conditions on indices that are known to be met."""
        known = tuple(fact for fact in facts if is_about_indices(fact))
        if len(known) == len(facts):
            return list(facts)
        if known not in self.setting.index_scopes:
            self.setting.index_scopes[known] = SumScope(known, self.setting)
        bounds = self.setting.index_scopes[known]

        def shorter(fact: Term) -> Term:
            met = {
                part: proof for part in fact.args if _is_out_of_range(part) and (proof := bounds.plainly(not_(part)))
            }
            rest = or_(*(part for part in fact.args if part not in met))
            return self.ledger.add(rest, lambda: (assumed(fact), *met.values()))

        return list(conjuncts(and_(*(shorter(fact) if fact.op == "or" else fact for fact in facts))))

    def sign_facts(self, total: Term) -> list[Term]:
        """A sum of terms of one sign has that sign, and is at least as large as each of them."""
        return [self.ledger.add(*pair) for pair in self.sign_reasons(total).items()]

    def sign_reasons(self, total: Term) -> dict[Term, Reason]:
        if self.parent is not None and self.index not in total.free and (known := self.parent.sign_reasons(total)):
            return known
        if total not in self._signs:
            self._signs[total] = {fact: cache(reason) for fact, reason in self._find_signs(total).items()}
        return self._signs[total]

    def _find_signs(self, total: Term) -> dict[Term, Reason]:
        inner, loop, body = self.open(total)
        if total.op == "prod":
            if positive := inner.positive(body):
                return {total > 0: lambda: [folds.positive_product(loop, body, positive)]}
            if weak := inner.nonnegative(body):
                return {total >= 0: lambda: [folds.nonnegative_product(loop, body, weak)]}
            return {}
        for sign in (1, -1):
            if signed := inner.nonnegative(sign * body):
                return folds.signs_of_sum(loop, sign * body, sign * total, signed, inner.positive(sign * body))
        return {}

    def _by_solver(self, claim: Term) -> tuple[Proof | None, bool]:
        proof = self._decide(claim, plainly=False)
        if proof is None and claim in self._expected:
            proof = hence(claim, *self._expected[claim]())
        return proof, True

    def _decide(self, claim: Term, *, plainly: bool) -> Proof | None:
        if claim is FALSE:
            return None
        if claim.op == "lt" and claim.args[0] is ZERO and any(map(is_indicator, _factors(claim.args[1]))):
            return None  # not worth asking: normal forms drop every indicator that is known to be 1
        is_sign = claim.op in ("lt", "le") and claim.args[0] is ZERO and claim.args[1].op not in ("add", "ite")
        if is_sign and (proof := self._by_signs(claim, self.holds)):  # this spares most calls to the solver
            return proof
        # The parent may be asked only about what it has: to it, this scope's index is not a free variable.
        if self.parent is not None and self.index not in claim.free:
            proof = self.parent.plainly(claim) if plainly else self.parent.holds(claim)
            if proof or self._adds_nothing(self.parent, claim):
                return proof
        facts = relevant(self.knowledge(claim), claim)
        if all(part.kind == "real" for part in unknowns(claim)) and _is_free(claim, facts):
            return None
        near = own_facts(facts, claim)
        for chosen in (near, facts) if len(near) < len(facts) and not plainly else (near,):
            goal = Goal(tuple(chosen), claim)
            seconds = max(0.1, _SIDE_CONDITION_SHARE * self.context.left)
            if proof := solver_step(goal, ask(goal, self.context, seconds)):
                return self.ledger.closed(proof)
        return None

    def _adds_nothing(self, parent: "SumScope", claim: Term) -> bool:
        """A guess that what this scope knows beyond its parent has no bearing on the claim."""
        new = self.facts[len(parent.facts) :]
        if self.index is not ZERO:
            return len(new) == 2 and bool(parent.holds(new[0].args[0] < new[1].args[1]))
        parts = {part for fact in new for part in unknowns(fact)}
        plain = all(part.kind == "real" and part.op != "var" for part in parts)
        return plain and parts.isdisjoint(unknowns(claim)) and all(part.height == 0 for part in unknowns(claim))


def sums_in(*terms: Term) -> list[Term]:
    """The sums and products that stand inside no fold."""
    return [part for part in subterms(*(term for term in terms if term.height)) if part.op in ("sum", "prod")]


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
