"""An evaluator for which every type has only a few values, so that quantifiers and properties can be computed."""

from fractions import Fraction
from itertools import product

from random_terms import TotalEvaluator

from lemmata.spec.language.core.binders import replace
from lemmata.spec.language.core.functions import signature
from lemmata.spec.language.meaning.evaluate import Evaluator, Undefined, value_term
from lemmata.verify.kernel.axioms.analysis import DEFINITIONS

NUMBERS = {"int": list(map(Fraction, range(-2, 4))), "real": [Fraction(k, 2) for k in (-2, 0, 1, 2, 4)]}


def values_of(declared, evaluator):
    values = [False, True] if declared.kind == "bool" else NUMBERS[declared.kind]
    for length in reversed(evaluator.lengths(declared)):
        values = list(product(values, repeat=length))
    return values


class SmallWorld(Evaluator):
    """For partial terms: a quantifier is undefined if its body is, anywhere."""

    def settled(self, term):
        term = self.closed(term)
        if term.op in DEFINITIONS:
            return self.value(DEFINITIONS[term.op](*term.args))
        extreme = term.args[0] if term.op == "attained" else term
        function = self.value(extreme.args[0])
        points = values_of(signature(function)[0], self)
        if term.op in ("all_from", "any_from"):
            values = (self.at(function, x) for x in points if x >= self.value(term.args[1]))
            return all(values) if term.op == "all_from" else any(values)
        if term.op in ("forall", "exists"):
            values = [self.at(function, x) for x in points]
            return all(values) if term.op == "forall" else any(values)
        values = [self.at(function, x) for x in points if self.at(self.value(extreme.args[1]), x)]
        return self.extreme(max if extreme.op == "supremum" else min, values)

    def extreme(self, choose, values):
        if not values:
            raise Undefined("an extreme of nothing")
        return choose(values)

    def at(self, function, point):
        return self.value(replace(function.args[1], {function.args[0]: value_term(point)}))


class TotalSmallWorld(SmallWorld, TotalEvaluator):
    def extreme(self, choose, values):
        return choose(values, default=Fraction(0))
