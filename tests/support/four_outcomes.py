"""An evaluator for a probability space of four equally likely outcomes, which shares no code with the product's."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
from random_terms import TotalEvaluator
from small_worlds import SmallWorld

from lemmata.spec.language.core.algebra import eq, ite
from lemmata.spec.language.core.binders import close_function
from lemmata.spec.language.core.functions import signature
from lemmata.spec.language.core.terms import make, num, var

OUTCOMES = list(map(Fraction, (-1, 0, 1, 2)))
# Any two of the first three are independent, and all three are not.
TABLES = [(0, 1, 0, 1), (0, 0, 1, 1), (0, 1, 1, 0), (2, 2, 2, 2), (-1, 3, -1, 3), (1, 2, 3, 4), (0, 0, 0, 0)]


class FourOutcomes(SmallWorld):
    def over_outcomes(self, term):
        term = self.closed(term)
        columns = [[self.at(arg, outcome) for outcome in OUTCOMES] for arg in term.args if arg.kind == "function"]
        parts = list(zip(*columns[0], strict=True)) if term.op in ("independent_parts", "iid") else columns
        match term.op:
            case "surely":
                return all(columns[0])
            case "integrable":
                return True
            case "expectation" | "conditional":
                here = OUTCOMES.index(self.value(term.args[1])) if term.op == "conditional" else 0
                alike = [k for k in range(4) if all(column[k] == column[here] for column in columns[1:])]
                return as_tuples(np.array([columns[0][k] for k in alike], dtype=object).sum(axis=0) / len(alike))
        have_one_law = all(Counter(part) == Counter(parts[0]) for part in parts)
        joint = Counter(zip(*parts, strict=True))
        are_independent = all(
            Fraction(joint[values], 4) == prod(Fraction(p.count(v), 4) for p, v in zip(parts, values, strict=True))
            for values in product(*parts)
        )
        return {"same_law": have_one_law, "iid": have_one_law and are_independent}.get(term.op, are_independent)


def as_tuples(value):
    return tuple(map(as_tuples, value)) if isinstance(value, np.ndarray) else value


class TotalFourOutcomes(FourOutcomes, TotalEvaluator):
    pass


def some_tables(variables, random):
    """A function of the outcome for each random number, and for each random vector of two entries."""
    outcome = var("outcome")

    def column():
        *others, (_, last) = zip(OUTCOMES, random.choice(TABLES[:3] + TABLES), strict=True)
        value = num(last)
        for place, number in others:
            value = ite(eq(outcome, place), number, value)
        return value

    return {
        x: close_function(outcome, make("vector", column(), column()) if signature(x)[-1].shape else column())
        for x in sorted(variables, key=lambda x: x.name)
    }
