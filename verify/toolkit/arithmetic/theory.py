"""Arithmetic as a theory for DPLL: it refutes the comparisons of a branch, or says which case to look at next."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import combinations

from flint import fmpq

from ....spec.language.core.terms import ZERO, Term, make
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, Monomial, Polynomial, combination
from ...kernel.proof import Proof
from ..tautologies import Branch
from .elimination import System
from .facts import Fact, Summand, degree, is_small, is_whole, lemma_from, paired, scaled, single
from .products import by_products, linear_columns, refuting, without_redundant
from .simplex import solve, value_at

_MAX_OWN_CASES = 60
_LONGEST_PRODUCT = 12
_SHORT_RANGE = 12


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
        self._lemmas: list[Proof] = []  # that took a search, and may serve again with other axioms
        self._own_cases = 0
        self.met_products = False  # whether more effort could help

    def advise(self, effort: Effort, branch: Branch, disjunctions: Sequence[Term]) -> Proof | Term | None:
        self._check()
        for lemma in self._lemmas:
            if all(branch.truth(self._forms.formula(fact)) for fact in lemma.goal.assumptions):
                return lemma
        facts = [self._fact(atom, bool(truth)) for atom, (truth, _) in branch.values.items() if atom.op == "le"]
        if summands := self._linear(facts):
            return lemma_from(summands, self._forms)
        broken = [formula for formula in disjunctions if not self._holds(formula, branch)]
        if broken:
            return self._case(min(broken, key=lambda formula: len(branch.undecided(formula))), branch)
        if disjunctions and (effort or self._fractional()):
            return self._case(disjunctions[0], branch)
        if (memo := (frozenset(facts), effort)) not in self._advice:
            self._advice[memo] = self._conjunction(facts, effort, branch)
        return self._advice[memo]

    def _fact(self, atom: Term, truth: bool) -> Fact:
        if (atom, truth) not in self._facts:
            fact = Fact(self._forms.margin(atom), "le")
            if not truth:
                fact = fact.denied()
                if is_whole(fact.polynomial, self._forms):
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
        for attempt in self._attempts(system, Effort.LINEAR if is_linear else effort):
            if isinstance(attempt, list) and attempt:
                self._lemmas.append(lemma_from(attempt, self._forms))
                return self._lemmas[-1]
            if isinstance(attempt, dict) and self._own_cases < _MAX_OWN_CASES:
                case = self._forms.formula(make("le", ZERO, self._forms.term(attempt)))
                if branch.truth(case) is None:
                    self._own_cases += 1
                    return case
        return None

    def _attempts(self, system: System, effort: Effort) -> Iterator[list[Summand] | Polynomial]:
        """Refutations, which are empty if they fail, and polynomials whose sign is worth a split. Cheapest first."""
        check, given = self._check, system.facts
        has_integers = any(is_whole(single(*m), self._forms) for fact in given for m in fact.polynomial if m)
        if not (effort or has_integers):
            return
        while system.solve_one(constant_only=True):
            pass
        yield self._linear(system.facts)
        if not effort:
            if all(degree(fact.polynomial) < 2 for fact in given):
                yield from self._integer_cases(system)
            return
        yield by_products([fact for fact in system.facts if is_small(fact.polynomial)], 2, 0, check)
        is_changed = True
        while is_changed:
            system.sign_atoms()
            system.cancel()
            yield refuting(linear_columns(system.facts), check)
            is_changed = system.solve_one(constant_only=False)
        yield by_products(system.facts, 2, 0, check)
        if any(fact not in system.facts for fact in given):
            yield by_products(given, 2, 0, check)
        for factor in sorted(system.unsigned, key=lambda factor: (degree(factor), len(factor))):
            yield from (factor, scaled(factor, -1))
        few = without_redundant(system.facts, check)
        yield by_products(few, _LONGEST_PRODUCT, 0, check)
        yield by_products(few, 2, 1, check)
        yield from self._integer_cases(system)
        if effort is Effort.UTMOST:
            yield by_products(few, 3, 2, check)
            yield from system.orderings()
            from .sums_of_squares import by_squares

            yield by_squares(few, self._forms, check)

    def _integer_cases(self, system: System) -> Iterator[Polynomial]:
        """Whether a whole number in a short range is at its end, or is above or below its value in the model."""
        whole = [fact.polynomial for fact in system.facts if fact.op != "eq" and is_whole(fact.polynomial, self._forms)]
        for first, second in combinations(whole, 2):
            width = combination([(1, first), (1, second)])
            if not degree(width) and width.get((), 0) <= _SHORT_RANGE:
                yield combination([(1, first), (-1, UNIT)])
                yield combination([(1, second), (-1, UNIT)])
        self._linear(system.facts)
        for monomial, value in self._fractional().items():
            yield combination([(1, single(*monomial)), (-value.ceil(), UNIT)])

    def _fractional(self) -> dict[Monomial, fmpq]:
        """The whole monomials to which the model gives a value that is not whole, shortest first."""
        values = {monomial: self._model[monomial] / self._model[()] for monomial in sorted(self._model, key=len)}
        return {m: value for m, value in values.items() if value.q != 1 and is_whole({m: value}, self._forms)}
