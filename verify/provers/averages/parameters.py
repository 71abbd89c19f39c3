"""The numbers that speak of no array, such as a discount factor. Everything else is linear over them.

The search works at one generic sample of their values, and whatever it relies on is then proved for all.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from math import isfinite, prod

import numpy as np
from flint import fmpq

from ....spec.language.core.terms import Term, variables
from ...kernel.goals import Goal
from ...kernel.polynomials import Monomial, Polynomial, combination
from ...kernel.proof import Proof
from ...toolkit.samples import evaluate, generic_point
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.unknowns import unknowns
from .facts import Fact, is_constant, shown


def is_plain(term: Term) -> bool:
    return not term.height and not any(x.shape or x.kind == "function" for x in term.free)


class Parameters:
    def __init__(self, context: Context, names: Collection[Term], facts: Iterable[Term]) -> None:
        self.context, self.names = context, frozenset(names)
        self.scope = Scope(facts, Setting(context))
        self._forms = context.forms
        self._is_parameter: dict[int, bool] = {}
        self._values: dict[int, fmpq] = {}
        numbers = [x for x in variables(*names) if x.kind != "bool"]
        facts = [fact for fact in self.scope.facts if set(unknowns(fact)) <= set(numbers)]
        signs = [x > 0 for x in numbers if not any(x in unknowns(fact) for fact in facts)]
        key = (*facts, *signs, *numbers)
        if key not in (samples := context.memo("samples of parameters")):
            samples[key] = generic_point([*facts, *signs], numbers) if numbers else []
        self._sample = dict(zip(numbers, samples[key], strict=True))

    @classmethod
    def of(cls, goal: Goal, context: Context) -> "Parameters":
        return cls(context, [x for x in goal.variables if is_plain(x)], filter(is_plain, goal.assumptions))

    def assuming(self, *facts: Term) -> "Parameters":
        return Parameters(self.context, self.names, (*self.scope.facts, *facts))

    def has(self, atom: int) -> bool:
        if atom not in self._is_parameter:
            term = self._forms.atoms[atom]
            self._is_parameter[atom] = is_plain(term) and term.free <= self.names and term.op != "ite"
        return self._is_parameter[atom]

    def split(self, polynomial: Polynomial) -> dict[Monomial, Polynomial]:
        """The coefficient of each monomial in the other atoms."""
        rows: dict[Monomial, Polynomial] = {}
        for monomial, value in polynomial.items():
            own = tuple(filter(self.has, monomial))
            rows.setdefault(tuple(x for x in monomial if x not in own) if own else monomial, {})[own] = value
        return rows

    def sampled(self, polynomial: Polynomial) -> Polynomial:
        """The polynomial in the other atoms, at the sample."""
        return combination((self.value(row), {monomial: fmpq(1)}) for monomial, row in self.split(polynomial).items())

    def value(self, polynomial: Polynomial) -> fmpq:
        return sum((x * prod(map(self._value_of, monomial)) for monomial, x in polynomial.items()), fmpq(0))

    def _value_of(self, atom: int) -> fmpq:
        if atom not in self._values:
            term = self._forms.atoms[atom]
            if term.op == "div":
                divisor = self.value(self._forms.number(term.args[1]))
                self._values[atom] = 1 / divisor if divisor else divisor
            else:
                rough = float(evaluate(term, {name: np.float64(x) for name, x in self._sample.items()}))
                self._values[atom] = fmpq(*Fraction(f"{rough if isfinite(rough) else 0:.6g}").as_integer_ratio())
        return self._values[atom]

    def factor(self, polynomial: Polynomial) -> tuple[Polynomial, list[Fact]] | None:
        """It as a weight and facts for a summand, if it is never negative."""
        if self.value(polynomial) < 0:
            return None
        if is_constant(polynomial):
            return polynomial, []
        proof: Proof | None = self.scope.holds(self._forms.term(polynomial) >= 0)
        return None if proof is None else ({(): fmpq(1)}, [shown(self._forms, proof)])
