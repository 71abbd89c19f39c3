"""The axioms on limits hold for sequences whose limits are known, and each is idle without its side condition."""

from fractions import Fraction
from itertools import product

import pytest
from small_worlds import TotalSmallWorld

from lemmata.spec.language.core.algebra import build, ite
from lemmata.spec.language.core.terms import ONE, ZERO, num, var
from lemmata.spec.language.meaning.exact.reals import to_float
from lemmata.verify.kernel.axioms import AXIOMS
from lemmata.verify.kernel.axioms.limits import sequence
from lemmata.verify.kernel.axioms.schemas import stated

HALF, S = num(Fraction(1, 2)), var("s")
FORMULAS = [lambda n: 1 / n, lambda n: 1 - 1 / n, lambda n: -1 / n, lambda n: (-ONE) ** n, lambda n: n, lambda n: ZERO]
SEQUENCES = list(map(sequence, FORMULAS))
TERMS = list(map(sequence, [lambda n: HALF**n, lambda n: -(HALF**n), lambda n: ZERO, lambda n: -ONE, lambda n: ONE]))
VALUES = [ZERO, ONE, -ONE]
PATTERNS = [S**2 + 1, 1 / S, build("sqrt", S), build("sign", S), ite(S > 0, 1, 0), build("floor", S), build("exp", S)]
CASES = {
    "limit_of_expression": [(p, ((S, *pair),), ONE) for p in PATTERNS for pair in product(SEQUENCES, VALUES)],
    "limits_in_order": list(product(SEQUENCES[:4], VALUES, SEQUENCES[:4], VALUES, [ONE])),
    "squeeze": list(product(SEQUENCES[:3], SEQUENCES, SEQUENCES[:3], VALUES, [ONE])),
    "monotone_convergence": list(product(SEQUENCES, VALUES, [ONE])),
    "shifted_limit": list(product(SEQUENCES, VALUES, VALUES)),
    "vanishing_reciprocals": [()],
    "vanishing_powers": [(base,) for base in (HALF, -HALF, ZERO, ONE, -ONE)],
    "comparison_test": [(low, -ONE, terms, TERMS[0], ONE, ONE) for low in TERMS for terms in TERMS],
}


class FarOut(TotalSmallWorld):
    """Takes a limit to be where two late terms agree."""

    def settled(self, term):
        if term.op not in ("limit", "tends_to"):
            return super().settled(term)
        late = [self.at(self.value(term.args[0]), Fraction(n)) for n in (60, 61)]
        if term.op == "limit":
            return late[0]
        return all(abs(to_float(x) - to_float(self.value(term.args[1]))) < 0.15 for x in late)


@pytest.mark.parametrize("name", CASES)
def test_an_axiom_holds_wherever_its_side_conditions_do(name):
    goals = [stated(AXIOMS[name], arguments) for arguments in CASES[name]]
    outcomes = {(all(map(FarOut({}).value, goal.assumptions)), FarOut({}).value(goal.conclusion)) for goal in goals}
    assert (True, True) in outcomes
    assert (True, False) not in outcomes
    assert (False, False) in outcomes or not goals[0].assumptions
