"""Each rule rejects the step that its side conditions are there to stop."""

import pytest
from random_terms import A, k, m, n, v, x, y

from lemmata.spec.language.core.algebra import build, eq, fold, ne
from lemmata.spec.language.core.terms import FALSE, MINUS_ONE, ONE, ZERO, make, num, var
from lemmata.verify.kernel.checker import Checker
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.kernel.theorem import Theorem
from lemmata.verify.kernel.unchecked import UNCHECKED_METHODS
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.oracle import Oracle
from lemmata.verify.toolkit.steps import axiom, witness_fact

HALF = num(1) / 2
POSITIVE = fold("all", k, 0, n, make("index", v, k) > 0)


def step(rule, conclusion, *assumptions, arguments=(), premises=()):
    return Proof(Goal(assumptions, conclusion), rule, arguments, premises)


def square(conclusion, root, *assumptions, weight=ONE):
    """The conclusion's denial, and one square, add up to 0."""
    denial = build("not", conclusion)
    return step("positivstellensatz", conclusion, *assumptions, arguments=((ONE, ONE, (denial,)), (weight, root, ())))


def trusts(proof):
    oracle = Oracle()
    oracle.deadline = Deadline(30)
    return Checker(oracle).check(proof).trusts


WHOLE = step("tautology", k >= 1, k > 0, arguments=((),))
AT_M = witness_fact("deciding_index", m, POSITIVE)

ACCEPTED = {
    "an assumption": (step("cut", x > 0, x > 0), ()),
    "a square": (square(x**2 + y**2 >= 2 * x * y, x - y), ()),
    "a cancelled divisor": (step("identity", eq(x / x, 1), ne(x, 0)), ()),
    "a gap between integers": (WHOLE, ()),
    "an integer instance": (step("instance", m >= 1, m > 0, arguments=((k, m),), premises=(WHOLE,)), ()),
    "a solver's answer": (step("smt", x > 0, x**3 > 1, arguments=("z3", 0)), ("solver:z3",)),
    "a box": (step("balls", x**2 < 5, x >= 1, x <= 2, arguments=(64, ((x, ONE, num(2)),), ())), ("solver:arb",)),
}
REJECTED = {
    "no such rule": step("obvious", x > 0),
    "not assumed": step("cut", x > 0, y > 0),
    "a premise that assumes more": step("cut", x > 0, premises=(step("cut", x > 0, x > 0),)),
    "a square is not positive": square(x**2 > 0, x),
    "a negative weight": square(-(x**2) >= 0, x, weight=MINUS_ONE),
    "a fact that is not assumed": step(
        "positivstellensatz", x >= 0, arguments=((ONE, ONE, (x < 0,)), (ONE, ONE, (x > 0,)))
    ),
    "a divisor that may be zero": step("identity", eq(x / x, 1)),
    "a divisor that is only at least zero": step("identity", eq(x / x, 1), x >= 0),
    "an equation that is not assumed": step("identity", eq(x, 0), arguments=((ONE, eq(x, 0)),)),
    "no gap between reals": step("tautology", x >= 1, x > 0, arguments=((),)),
    "a real for an integer": step("instance", x >= 1, x > 0, arguments=((k, x),), premises=(WHOLE,)),
    "a constant for a variable": step("instance", k >= 2, k > 0, arguments=((ONE, num(2)),), premises=(WHOLE,)),
    "an equation never made": step("substitution", x >= 0, arguments=(x, ONE), premises=(step("cut", ONE >= 0),)),
    "an axiom without its side condition": step(
        "axiom", axiom("exp_of_log", x).goal.conclusion, arguments=("exp_of_log", x)
    ),
    "an axiom at the wrong sort": step("axiom", eq(x, x), arguments=("next_factorial", HALF)),
    "a witness that is not new": step(
        "witness", AT_M, arguments=("deciding_index", m, POSITIVE), premises=(step("cut", AT_M, AT_M),)
    ),
    "another normal form": step("normal_form", x > 0, y > 0, premises=(step("cut", y > 0, y > 0),)),
    "a satisfiable script": step("smt", x > 0, x**2 > 1, arguments=("z3", 0)),
    "an unknown solver": step("smt", x > 0, x**3 > 1, arguments=("oracle", 0)),
    "a box that is not assumed": step("balls", x**2 < 5, x >= 1, arguments=(64, ((x, ONE, num(2)),), ())),
    "a box that is not covered": step("balls", x**2 < 3, x >= 1, x <= 2, arguments=(64, ((x, ONE, num(2)),), ())),
    "a lemma that nobody has": step("lemma", x > 0, arguments=("uses:missing",)),
    "a bare gap": step("gap", x > 0),
    "a method that never ran": step("method", x > 0, arguments=(min(UNCHECKED_METHODS),)),
    "arrays of two shapes": step("identity", make("eq", A, v)),
    "a real index": step("cut", make("index", v, x) > 0, make("index", v, x) > 0),
    "a number for a formula": Proof(Goal((), ZERO), "cut"),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_sound_step_is_accepted_with_what_it_trusts(name):
    proof, expected = ACCEPTED[name]
    assert trusts(proof) == expected


@pytest.mark.parametrize("name", REJECTED)
def test_an_unsound_step_is_rejected(name):
    with pytest.raises(Rejected):
        trusts(REJECTED[name])


def test_two_arrays_do_not_merge_when_a_length_is_put_in():
    first, second = (make("index", var("v", "real", (length,)), ZERO) for length in (n, ONE))
    merged = Proof(Goal((), eq(second, second)), "cut")
    with pytest.raises(Rejected, match="merge"):
        trusts(step("substitution", eq(first, second), eq(n, 1), arguments=(n, ONE), premises=(merged,)))


def test_only_the_kernel_makes_a_theorem():
    with pytest.raises(TypeError):
        Theorem(Goal((), FALSE), (), object())


def test_no_method_joins_the_unchecked_ones_and_each_of_them_exists():
    assert {"eigenvalues", "exact evaluation", "limits and Taylor models"} >= UNCHECKED_METHODS
    assert {method.name for method in METHODS} >= UNCHECKED_METHODS
