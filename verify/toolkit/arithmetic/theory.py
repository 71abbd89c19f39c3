"""Arithmetic as a theory for DPLL: it refutes the comparisons of a branch, or says which case to look at next."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum

from flint import fmpq

from ....spec.language.core.terms import ZERO, Term, make
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, Monomial, Polynomial, atoms_in, combination
from ...kernel.proof import Proof
from ..tautologies import Branch
from .elimination import System
from .facts import Fact, Summand, degree, is_small, lemma_from, paired, scaled
from .products import by_products, linear_columns, refuting
from .simplex import solve, value_at

_MAX_OWN_CASES = 40


class Effort(IntEnum):
    LINEAR = 0
    PRODUCTS = 1
    UTMOST = 2


class Arithmetic:
    def __init__(self, forms: NormalForms, check: Callable[[], None]) -> None:
        self._forms, self._check = forms, check
        self._facts: dict[tuple[Term, bool], Fact] = {}
        self._model: dict[Monomial, fmpq] = {}
        self._advice: dict[tuple[frozenset[Fact], Effort], Proof | Term | None] = {}
        self._own_cases = 0
        self.met_products = False  # whether more effort could help

    def advise(self, effort: Effort, branch: Branch, disjunctions: Sequence[Term]) -> Proof | Term | None:
        self._check()
        facts = [self._fact(atom, bool(truth)) for atom, (truth, _) in branch.values.items() if atom.op == "le"]
        if summands := self._linear(facts):
            return lemma_from(summands, self._forms)
        broken = [formula for formula in disjunctions if not self._holds(formula, branch)]
        if broken:
            return self._case(min(broken, key=lambda formula: len(branch.undecided(formula))), branch)
        if disjunctions and effort:
            return self._case(disjunctions[0], branch)
        if (memo := (frozenset(facts), effort)) not in self._advice:
            self._advice[memo] = self._conjunction(facts, effort, branch)
        return self._advice[memo]

    def _fact(self, atom: Term, truth: bool) -> Fact:
        if (atom, truth) not in self._facts:
            fact = Fact(self._forms.margin(atom), "le")
            if not truth:
                fact = fact.denied()
                if all(self._forms.atoms[k].kind == "int" for k in atoms_in(fact.polynomial)):
                    fact = Fact(combination([(1, fact.polynomial), (-1, UNIT)]), "le")
            self._facts[atom, truth] = fact
        return self._facts[atom, truth]

    def _linear(self, facts: Sequence[Fact]) -> list[Summand]:
        """A refutation with monomials as unknowns. If there is none, the model is made to meet the facts."""
        columns = linear_columns(facts)
        constraints = [(polynomial, summand.is_strict) for summand, polynomial in columns]
        if all(value_at(polynomial, self._model) >= int(is_strict) for polynomial, is_strict in constraints):
            return []
        weights, model = solve(constraints, self._check)
        self._model = model or self._model
        return [columns[number][0].times(weight) for number, weight in weights.items()]

    def _holds(self, formula: Term, branch: Branch) -> bool:
        """Whether the model meets a formula that the branch leaves open."""
        if formula.op in ("and", "or"):
            parts = (self._holds(part, branch) for part in branch.undecided(formula))
            return all(parts) if formula.op == "and" else any(parts)
        atom, truth = (formula.args[0], False) if formula.op == "not" else (formula, True)
        if atom.op != "le":
            return False
        fact = self._fact(atom, truth)
        return bool(value_at(fact.polynomial, self._model) >= int(fact.op == "lt"))

    def _case(self, formula: Term, branch: Branch) -> Term:
        while formula.op in ("and", "or"):
            parts = branch.undecided(formula)
            formula = min(parts, key=lambda part: (self._holds(part, branch) == (formula.op == "and"), part.size))
        return formula

    def _conjunction(self, facts: Sequence[Fact], effort: Effort, branch: Branch) -> Proof | Term | None:
        system = System(paired(facts), self._forms, self._check)
        is_linear = all(degree(fact.polynomial) < 2 for fact in facts)
        self.met_products |= not is_linear
        attempts = self._attempts(system, Effort.LINEAR if is_linear else effort)
        if summands := next(filter(None, attempts), None):
            return lemma_from(summands, self._forms)
        for polynomial in self._cases(system, is_linear or effort > Effort.LINEAR):
            literal = self._forms.formula(make("le", ZERO, self._forms.term(polynomial)))
            atom = literal.args[0] if literal.op == "not" else literal
            if atom not in branch.values and self._own_cases < _MAX_OWN_CASES:
                self._own_cases += 1
                return literal
        attempts = self._last_attempts(system) if effort is Effort.UTMOST and not is_linear else iter(())
        summands = next(filter(None, attempts), None)
        return lemma_from(summands, self._forms) if summands else None

    def _attempts(self, system: System, effort: Effort) -> Iterator[list[Summand]]:
        check = self._check
        if effort is Effort.LINEAR:
            if any(system.is_whole(fact.polynomial) for fact in system.facts):
                while system.solve_one(constant_only=True):
                    pass
                yield self._linear(system.facts)
            return
        given = system.facts
        while system.solve_one(constant_only=True):
            pass
        yield refuting(linear_columns(system.facts), check)
        yield by_products([fact for fact in system.facts if is_small(fact.polynomial)], 2, 0, check)
        is_changed = True
        while is_changed:
            system.sign_atoms()
            system.cancel()
            yield refuting(linear_columns(system.facts), check)
            is_changed = system.solve_one(constant_only=False)
        yield by_products(system.facts, 2, 0, check)
        yield by_products(given, 2, 0, check)
        yield by_products(system.facts, 3, 0, check)
        yield by_products(system.facts, 2, 1, check)

    def _last_attempts(self, system: System) -> Iterator[list[Summand]]:
        yield by_products(system.facts, 12, 0, self._check)
        yield by_products(system.facts, 3, 2, self._check)

    def _cases(self, system: System, is_wanted: bool) -> Iterator[Polynomial]:
        """Polynomials whose sign is worth a split: factors, and integers less a bound that the model falls between."""
        if not is_wanted:
            return
        for factor in sorted(system.unsigned, key=lambda factor: (degree(factor), len(factor))):
            yield from (factor, scaled(factor, -1))
        self._linear(system.facts)
        for monomial, value in sorted(self._model.items(), key=lambda item: len(item[0])):
            if (ratio := value / self._model[()]).q != 1 and system.is_whole({monomial: value}):
                yield combination([(1, {monomial: fmpq(1)}), (-ratio.ceil(), UNIT)])
