"""The constants of a goal, such as a step size: sample values, rational functions of them, and their signs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from .....spec.language.core.algebra import eq, mul, ne, swap
from .....spec.language.core.terms import BINDERS, ONE, Term, subterms
from ....kernel.polynomials import Monomial
from ....kernel.polynomials import Polynomial as Coefficient
from ....kernel.proof import Proof
from ...polynomials import Polynomial, Ring, atoms, to_fraction
from ...samples import Points, Proposal, Values, close, evaluate, in_general_position, sweeps
from ...scheduler import Context
from ...scope import Scope, Setting
from ...steps import axiom
from ...unknowns import holes_for, unknown, unknowns
from ..laws.combinations import Squared, Summand, grounded
from .ratios import Field, Ratio

FREE_UNKNOWNS = 6  # so many generators of the ring stand for multipliers that are still to be chosen

_SAMPLES, _SWEEPS, _ENOUGH = 100, 2, 8
_NEWTON_STEPS = 12
_SIGN_SECONDS = 1.0


class Constants:
    """`facts` maps what is known of them to its proofs. The samples are in order, the least extreme first."""

    def __init__(self, terms: Sequence[Term], facts: Mapping[Term, Callable[[], Proof]], context: Context) -> None:
        self._context, self._forms, self._facts = context, context.forms, facts
        self._scope = Scope(facts, Setting(context))
        sides = {fact: [self._forms.of(side) for side in _comparison(fact).args] for fact in facts}
        self.equations = [fact for fact in facts if fact.op == "eq"]
        found = atoms(*terms, *(side for fact in self.equations for side in sides[fact]))
        self.roots = [atom for atom in found if atom.op == "sqrt"]
        found = sorted(atoms(*found, *(root.args[0] for root in self.roots)), key=lambda atom: atom.op == "sqrt")
        self.slots = [unknown(f"multiplier {number}") for number in range(FREE_UNKNOWNS)]
        self.ring = Ring([*found, *self.slots])
        relations = [*(x**2 - x.args[0] for x in self.roots), *(sides[x][0] - sides[x][1] for x in self.equations)]
        tops = (self.ring.fraction(relation)[0] for relation in relations)
        self.field = Field(self.ring.one, [top for top in tops if not top.is_constant()])
        self._draw(found, [swap(fact, dict(zip(_comparison(fact).args, x, strict=True))) for fact, x in sides.items()])
        self._monomials: dict[Monomial, Values] = {}
        self._polynomials: dict[str, Values] = {}

    def _draw(self, generators: Sequence[Term], facts: Sequence[Term]) -> None:
        opaque = [part for part in subterms(*generators, *facts) if _is_opaque(part)]
        self._holes = holes_for(opaque, [x for term in (*generators, *facts) for x in term.free])
        plain, terms = ([swap(term, self._holes) for term in group] for group in (facts, generators))
        drawn, key = self._context.memo("samples of constants"), (frozenset(plain), frozenset(terms))
        if key not in drawn:
            proposal = _on_equations(in_general_position(_SAMPLES))
            drawn[key] = next(islice(sweeps(plain, terms, proposal), _SWEEPS, None))
        points: Points = drawn[key]
        met = sorted((_spread(evaluate(fact, points)) for fact in plain), key=lambda row: -int(row.sum()))
        defined = [np.isfinite(_spread(evaluate(term, points))) for term in terms]
        self.are_sampled = bool(reduce(np.logical_and, met, np.ones(_SAMPLES, bool)).any())
        rows = [*defined, *met]
        while (good := reduce(np.logical_and, rows, np.ones(_SAMPLES, bool))).sum() < _ENOUGH:
            rows.pop()
        gaps = [fact.args[1] - fact.args[0] for fact in plain if fact.op in ("le", "lt")]
        sizes = [abs(np.log(np.maximum(abs(_spread(evaluate(term, points))), 1e-3))) for term in (*terms, *gaps, ONE)]
        order = np.flatnonzero(good)[np.argsort(np.nan_to_num(np.max(sizes, axis=0)[good]), kind="stable")]
        self.count = len(order) if terms else 1
        self._points = {name: values[order[: self.count]] for name, values in points.items()}
        self._generators = [self.values(term) for term in generators]

    def values(self, term: Term) -> Values:
        return np.broadcast_to(evaluate(swap(term, self._holes), self._points), self.count)

    def monomial(self, monomial: Monomial) -> Values:
        """The values of a product of the normal form's atoms."""
        if monomial not in self._monomials:
            last = self.values(self._forms.atoms[monomial[-1]] if monomial else ONE)
            self._monomials[monomial] = self.monomial(monomial[:-1]) * last if monomial[1:] else last
        return self._monomials[monomial]

    def at_samples(self, ratio: Ratio) -> Values:
        with np.errstate(all="ignore"):
            return self._polynomial_values(ratio.top) / self._polynomial_values(ratio.bottom)

    def _polynomial_values(self, polynomial: Polynomial) -> Values:
        if (key := repr(polynomial)) not in self._polynomials:
            total = np.zeros(self.count)
            for powers, weight in polynomial.terms():
                factors = (x ** int(k) for x, k in zip(self._generators, powers, strict=False) if k)
                total = total + reduce(np.multiply, factors, float(weight))
            self._polynomials[key] = total
        return self._polynomials[key]

    def ratio(self, coefficient: Coefficient) -> Ratio:
        return self.field.ratio(*self.ring.fraction(self._forms.term(coefficient)))

    def term(self, ratio: Ratio) -> Term:
        return self.ring.factored(ratio.top) / self.ring.factored(ratio.bottom)

    def holds(self, claim: Term) -> Proof | None:
        proof = self._scope.holds(claim)
        return proof and self._grounded(proof)

    def _grounded(self, proof: Proof) -> Proof:
        return grounded(proof, self._facts, lambda fact: self._facts[fact]())

    def nonzero(self, term: Term) -> Proof | None:
        values = self.values(term)
        strict = self.holds(term > 0 if values[0] > 0 else term < 0) if (values * values[0] > 0).all() else None
        return strict or self.holds(ne(term, 0))

    def hidden_equation(self) -> Proof | None:
        """That the two sides of a known inequality are equal, if the samples suggest it."""
        for fact in (fact for fact in self._facts if fact.op == "le" and (fact.args[1] - fact.args[0]).kind == "real"):
            is_tight = not self.are_sampled or close(*map(self.values, map(self._forms.of, fact.args))).all()
            if is_tight and (proof := self.holds(eq(*fact.args))):
                return proof
        return None

    def relations(self) -> list[Proof]:
        """The equations behind the field's relations."""
        roots = (self.holds(_root_equation(root)) for root in self.roots)
        return [*(self._facts[fact]() for fact in self.equations), *filter(None, roots)]

    def as_nonnegative(self, ratio: Ratio) -> Summand | None:
        """The ratio as a positive number times a square and the margins of proved inequalities."""
        (content, above), (unit, below) = ratio.top.factor(), ratio.bottom.factor()
        weight, roots, signed, unsigned = to_fraction(content / unit), list[Term](), list[Proof](), list[Term]()
        for factor, power in (*above, *((factor, -power) for factor, power in below)):
            term, values = self.ring.term(factor), self._polynomial_values(factor)
            roots.append(term ** (int(power) // 2))
            side = 1 if values.sum() >= 0 else -1
            if power % 2 and (side * values >= 0).all() and (proof := self.holds(side * term >= 0)):
                weight *= side
                signed.append(proof)
            elif power % 2:
                unsigned.append(term)
        if unsigned:
            goal = self._scope.goal(mul(1 if weight > 0 else -1, *unsigned) >= 0)
            whole = self._context.prove(goal, _SIGN_SECONDS, without=("convexity",))
            if whole is None:
                return None
            weight, signed = abs(weight), [*signed, self._grounded(whole)]
        return (weight, Squared(mul(*roots)), *signed) if weight > 0 else None


def _on_equations(propose: Proposal) -> Proposal:
    """Newton's method moves the last unknown of an equation onto it."""

    def moved(name: Term, facts: Sequence[Term], points: Points) -> Values:
        values = propose(name, facts, points)
        ready = (fact for fact in facts if fact.op == "eq" and set(unknowns(fact)) <= {name, *points})
        for fact in islice(ready, name.kind == "real"):
            for _ in range(_NEWTON_STEPS):
                here, there = (evaluate(fact.args[0] - fact.args[1], {**points, name: values + h}) for h in (0, 1e-7))
                with np.errstate(all="ignore"):
                    values = values - np.where(abs(here) < 1e-13, 0, 1e-7 * here / (there - here))
        return values

    return moved


def _root_equation(root: Term) -> Term:
    claim: Term = axiom("operator_facts", root).goal.conclusion
    return next(part for part in subterms(claim) if part.op == "eq")


def _comparison(fact: Term) -> Term:
    return fact.args[0] if fact.op == "not" else fact


def _is_opaque(term: Term) -> bool:
    is_applied = term.op in BINDERS or any(arg.kind == "function" for arg in term.args)
    return is_applied and term.kind in ("int", "real") and not term.shape


def _spread(values: Iterable[float]) -> Values:
    return np.broadcast_to(np.asarray(values), _SAMPLES)
