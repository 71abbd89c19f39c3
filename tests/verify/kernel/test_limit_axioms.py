"""The axioms on limits hold for sequences whose limits are known, and each is idle without its side condition."""

from fractions import Fraction
from itertools import product

import pytest
from small_worlds import TotalSmallWorld

from lemmata.spec.language.core.algebra import build, ite
from lemmata.spec.language.core.balls import enclose
from lemmata.spec.language.core.binders import close_function
from lemmata.spec.language.core.functions import apply
from lemmata.spec.language.core.terms import ONE, ZERO, num, var
from lemmata.spec.language.meaning.exact.reals import to_float
from lemmata.verify.kernel.axioms import AXIOMS, limits
from lemmata.verify.kernel.axioms.schemas import stated

HALF, S, N = num(Fraction(1, 2)), var("s"), var("n", "int")
SEQUENCES = [close_function(N, term) for term in (1 / N, 1 - 1 / N, -1 / N, (-ONE) ** N, N, ZERO)]
TERMS = [close_function(N, term) for term in (HALF**N, -(HALF**N), ZERO, -ONE, ONE)]
GROWING = [close_function(N, term) for term in (N, N + 1 - 2 * build("mod", N, 2), -N, ONE)]
VALUES = [ZERO, ONE, -ONE]
PATTERNS = [S**2 + 1, 1 / S, build("sqrt", S), build("sign", S), ite(S > 0, 1, 0), build("floor", S), build("exp", S)]
SMOOTH = [build("exp", S), build("log", 1 + S), build("abs", S), build("sqrt", S), 1 / (1 - S)]
CASES = {
    "far_enough": [(N, ONE)],
    "eventually_positive": list(product(SEQUENCES, VALUES)),
    "limit_of_expression": [(N, p, ((S, *pair),)) for p in PATTERNS for pair in product(SEQUENCES, VALUES)],
    "limits_in_order": list(product(SEQUENCES[:4], VALUES, SEQUENCES[:4], VALUES)),
    "squeeze": list(product(SEQUENCES[:3], SEQUENCES, SEQUENCES[:3], VALUES)),
    "monotone_convergence": list(product(SEQUENCES, VALUES)),
    "shifted_limit": list(product(SEQUENCES, VALUES, VALUES)),
    "vanishing_powers": list(product((HALF, -HALF, ZERO, ONE, -ONE), GROWING)),
    "comparison_test": [(low, -ONE, terms, TERMS[0], ONE, ONE) for low in TERMS for terms in TERMS],
    "ratio_of_differences": list(product([*GROWING, *SEQUENCES], GROWING, VALUES)),
    "taylor": list(product([S], SMOOTH, [ZERO], [num(1), num(2)], SEQUENCES[:3])),
}


class FarOut(TotalSmallWorld):
    """Takes a limit to be where two late terms agree."""

    def settled(self, term):
        if term.op not in ("limit", "tends_to", "tends_to_infinity", "eventually"):
            return super().settled(term)
        late = [self.at(self.value(term.args[0]), Fraction(n)) for n in (60, 61)]
        if term.op in ("limit", "eventually"):
            return late[0] if term.op == "limit" else all(late)
        if term.op == "tends_to_infinity":
            return all(to_float(x) > 4 for x in late)
        return all(abs(to_float(x) - to_float(self.value(term.args[1]))) < 0.15 for x in late)


@pytest.mark.parametrize("name", [name for name in AXIOMS if name in vars(limits) and name != "growth"])
def test_an_axiom_holds_wherever_its_side_conditions_do(name):
    goals = [stated(AXIOMS[name], arguments) for arguments in CASES[name]]
    outcomes = {(all(map(FarOut({}).value, goal.assumptions)), FarOut({}).value(goal.conclusion)) for goal in goals}
    assert (True, True) in outcomes
    assert (True, False) not in outcomes
    assert (False, False) in outcomes or not goals[0].assumptions


def test_each_law_of_growth_holds_far_out():
    grows, *vanishing = stated(AXIOMS["growth"], (GROWING[0],)).conclusion.args
    assert enclose(apply(grows.args[0], num(100)), {}, 64) > 4
    for limit in vanishing:
        near, far = (abs(enclose(apply(limit.args[0], num(n)), {}, 20_000)) for n in (10, 100))
        assert far < near / 4
