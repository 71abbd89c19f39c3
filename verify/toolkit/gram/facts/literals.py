"""The facts without variables that are known so far, and the side conditions that follow from them."""

from collections.abc import Iterator

from .....spec.language.core.algebra import ne
from .....spec.language.core.functions import signature
from .....spec.language.core.sorts import can_stand_for
from .....spec.language.core.terms import COMPARISONS, FALSE, NUMERIC, TRUE, Term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...bounds import is_linear
from ...instances import said_at
from ...scheduler import Context
from ...scope import Scope, Setting
from ...sequents import assumed, hence
from ..laws.combinations import added_up, grounded, joined
from ..laws.euclidean import measured_in, norm_sign, ordered_squares, strictly_ordered_squares
from ..laws.inequalities import gradient_at
from .definitions import Definitions

_PROPERTY_SECONDS = 1.5


class Literals:
    """Every proof that it gives assumes only what is `given`: at first, the assumptions of the goal."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self._goal, self._context = goal, context
        self.given = set(goal.assumptions)
        self.proofs: dict[Term, Proof] = {}
        self.definitions = Definitions(context.forms, lambda term: self.holds(ne(term, 0)))
        self._about_constants: dict[Term, Proof] = {}
        self._scope = Scope((), Setting(context))

    def add(self, proof: Proof) -> None:
        claim = proof.goal.conclusion
        self.proofs[claim] = proof
        if _compares_constants(claim):
            self._about_constants[claim] = proof
            self._scope = Scope(self._about_constants, self._scope.setting)
        if claim.op == "eq" and claim.args[0].kind in NUMERIC:
            self.definitions.add(proof)

    def of_kind(self, *ops: str) -> list[Proof]:
        return [proof for claim, proof in self.proofs.items() if claim.op in ops]

    def holds(self, claim: Term) -> Proof | None:
        """A side condition: one that is known, follows from a known property, or is about constants and indices."""
        if claim is TRUE or claim in self.given:
            return assumed(claim)
        if claim.op == "and":
            parts = list(map(self.holds, claim.args))
            return None if None in parts else hence(claim, *filter(None, parts))
        if claim is FALSE or claim in self.proofs:
            return self.proofs.get(claim)
        if is_linear(claim) and claim.args[0].kind == claim.args[1].kind == "int":
            return self._in_scope(claim) if self._scope.bounds.proves(claim) else None
        if claim.op == "exists":
            return next(self._witnessed(claim), None)
        form, equations = self.definitions.form, self.definitions.equations
        for other, proof in self.proofs.items():
            if other.op == claim.op and form(other) is form(claim):
                return hence(claim, proof, *equations(other), *equations(claim))
        if claim.op == "has_gradient" and (everywhere := self.holds(make("differentiable", claim.args[0]))):
            proof = gradient_at(everywhere, claim.args[1])
            return proof if proof.goal.conclusion is claim else None
        return self._in_scope(claim) if _compares_constants(claim) else None

    def derived(self, claim: Term) -> Proof | None:
        """A property of a function or set that is given by a formula, which other methods may prove."""
        if proof := self.holds(claim):
            return proof
        facts = {fact: x for fact, x in self.proofs.items() if fact.op not in COMPARISONS} | self._about_constants
        ranged = [fact for fact in self._goal.assumptions if fact.op == "all"]
        proof = self._context.prove(Goal((*facts, *ranged), claim), _PROPERTY_SECONDS, without=("convexity",))
        return proof and joined(proof, *facts.values())

    def squared(self, proof: Proof) -> Proof | None:
        """From an inequality between multiples of norms, or a bound on one, the same between the squares."""
        claim = proof.goal.conclusion
        if claim.op not in COMPARISONS or claim.args[0].shape:
            return None
        if claim.op == "eq":
            side = next((k for k in (0, 1) if measured_in(claim.args[k]) is not None), None)
            return None if side is None else self.squared(hence(claim.args[side] <= claim.args[1 - side], proof))
        small, large = claim.args
        if all(measured_in(part) is None for part in (*_factors(small), *_factors(large) * (claim.op == "lt"))):
            return None
        signs = [self._sign(part) for part in _factors(small) if part.op != "num"]
        weights = [part for part in _factors(small) if part.op == "num"]
        if None in signs or any(weight.data < 0 for weight in weights):
            return None
        law = (ordered_squares if claim.op == "le" else strictly_ordered_squares)(small, large)
        premises = [proof, *([added_up(small >= 0, [*weights, *filter(None, signs)])] if signs else [])]
        is_absurd = FALSE in law.goal.assumptions  # as for a norm below 0
        return hence(FALSE, *premises) if is_absurd else joined(law, *premises)

    def _sign(self, term: Term) -> Proof | None:
        measured = measured_in(term)
        return self.holds(term >= 0) if measured is None else norm_sign(measured)

    def _in_scope(self, claim: Term) -> Proof | None:
        proof = self._scope.holds(claim)
        return proof and grounded(proof, self._about_constants, self._about_constants.__getitem__)

    def _witnessed(self, claim: Term) -> Iterator[Proof]:
        """In an opened goal, a variable stands for each point that was assumed to exist."""
        for variable in self._goal.variables:
            if can_stand_for(variable, signature(claim.args[0])[0]):
                proof = said_at(claim, variable)
                if self.given.issuperset(proof.goal.assumptions):
                    yield proof


def is_constant(term: Term) -> bool:
    """Whether it is made of numbers, and of entries of sequences and arrays."""
    if term.op in ("index", "apply") and not term.shape:
        takes_points = term.op == "apply" and any(part.op == "reals" for part in signature(term.args[0])[:-1])
        return not takes_points and term.args[0].op == "var"
    if term.op in ("sum", "prod"):
        return is_constant(term.args[3])
    return not term.shape and term.kind != "function" and (term.op == "var" or all(map(is_constant, term.args)))


def _compares_constants(claim: Term) -> bool:
    comparison = claim.args[0] if claim.op == "not" else claim
    return comparison.op in COMPARISONS and all(x.kind in NUMERIC and is_constant(x) for x in comparison.args)


def _factors(term: Term) -> list[Term]:
    if term.op == "div":
        return [*_factors(term.args[0]), 1 / term.args[1]]
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "mul" else [term]
