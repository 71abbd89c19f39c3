"""Arithmetic certificates: the kernel accepts them with no solver, and goals that fail somewhere get none."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest
from checking import claim, decide
from flint import fmpq

from lemmata.spec.language.core.algebra import build, eq, ite, ne, not_, or_, substitute
from lemmata.spec.language.core.terms import FALSE, TRUE, num, var
from lemmata.verify.engine import investigation
from lemmata.verify.engine.second_opinions import replay_with_cvc5
from lemmata.verify.kernel.checker import Checker
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.normal_form import NormalForms
from lemmata.verify.kernel.polynomials import combination
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.toolkit.arithmetic import by_arithmetic, by_linear_arithmetic, without_solvers
from lemmata.verify.toolkit.arithmetic.simplex import cancelling, solve, value_at
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.oracle import Oracle
from lemmata.verify.toolkit.tautologies import by_tautology

x, y, n = var("x"), var("y"), var("n", "int")


def unhurried():
    pass


def goal_of(show, *assume):
    variables = dict.fromkeys("abcdxyz", "real") | dict.fromkeys("kmn", "int")
    return obligations(claim(show, *assume, **variables).statement)[-1].goal


def trusts(proof, goal):
    theorem = Checker(Oracle()).check(proof)
    assert theorem.goal == goal
    return theorem.trusts


TRUE_GOALS = {
    "linear": ("x + 2*y < 7", "x <= 1", "y < 3"),
    "cases": ("abs(x + y) <= abs(x) + max(y, -y)",),
    "a conditional": ("(x if x > y else y) >= (x + y)/2",),
    "rounding": ("2*n != 2*m + 1",),
    "rounding once a real is gone": ("2*n != 6*m + 1 + x", "x == 0"),
    "branching": ("3*m + 5*n != 7", "m >= 0", "n >= 0"),
    "remainders": ("n % 4 != 1 or n % 2 == 1",),
    "short ranges": ("n % 3 == 0 or (n - 5) % 3 == 0 or (n - 10) % 3 == 0",),
    "floors": ("floor(x) + floor(y) <= floor(x + y)",),
    "a whole square": ("n**2 >= n",),
    "a pair of facts": ("x*y + 1 >= x + y", "x >= 1", "y >= 1"),
    "a square": ("x**2 + 9*y**2 >= 6*x*y",),
    "a long product": ("x**5*(1 - x)**2 <= 1", "x >= 0", "x <= 1"),
    "a zero product": ("x == 0 or y == 1", "x*y == x"),
    "a multiple of an equation": ("x**3 == 2*x", "x**2 == 2"),
    "denominators": ("x/(1 + x) < y/(1 + y)", "x > 0", "x < y"),
    "nested denominators": ("1/(1/x + 1/y) < x", "x > 0", "y > 0"),
    "roots": ("sqrt(x*y) <= (x + y)/2", "x >= 0", "y >= 0"),
    "an increasing function": ("exp(x) < exp(y) + exp(z)", "x <= y"),
    "equal arguments": ("sin(x) == sin(y)", "x <= y", "y <= x"),
    "orderings": ("x*(x - y)*(x - z) + y*(y - x)*(y - z) + z*(z - x)*(z - y) >= 0", "x >= 0", "y >= 0", "z >= 0"),
    "sums of squares": ("2*x*y <= a*d + b*c", "min(a, b, c, d) >= 0", "x**2 <= a*b", "y**2 <= c*d"),
}


@pytest.mark.parametrize("name", TRUE_GOALS)
def test_a_true_goal_gets_a_certificate_that_trusts_nothing(name):
    goal = goal_of(*TRUE_GOALS[name])
    assert trusts(by_arithmetic(goal, NormalForms(), unhurried), goal) == ()


@pytest.mark.parametrize(
    "texts",
    [
        ("x + 2*y < 7", "x <= 1", "y <= 3"),
        ("x**2 >= x",),
        ("x**2 + 9*y**2 > 6*x*y",),
        ("3*m + 5*n != 8", "m >= 0", "n >= 0"),
        ("x > 0", "x*y >= 0", "y > 0"),
        ("x >= 0", "x*y >= 0", "y >= 0"),
        ("sqrt(x*y) < (x + y)/2", "x >= 0", "y >= 0"),
    ],
)
def test_a_goal_that_only_just_fails_gets_none(texts):
    assert by_arithmetic(goal_of(*texts), NormalForms(), unhurried) is None


def test_only_a_goal_that_needs_the_value_of_a_constant_trusts_arb():
    for texts, expected in ((("pi*x > 3*x", "x > 0"), ("solver:arb",)), (("(pi - x)**2 >= 0",), ())):
        goal = goal_of(*texts)
        assert trusts(by_arithmetic(goal, NormalForms(), unhurried), goal) == expected


def test_a_divisor_may_be_zero():
    assert by_arithmetic(Goal((), eq(x / x, 1)), NormalForms(), unhurried) is None


def random_number(rng, depth):
    if not depth:
        return rng.choice([x, y, n, num(rng.randint(-2, 3))])
    a, b = random_number(rng, depth - 1), random_number(rng, rng.randrange(depth))
    choices = [a + b, a - b, a * b, a / (1 + b * b), build("abs", a), build("min", a, b), build("floor", a / 2)]
    return rng.choice([*choices, ite(a < b, a, 1)])


def random_formula(rng):
    a, b = random_number(rng, rng.randint(1, 2)), random_number(rng, rng.randint(0, 1))
    formula = rng.choice([a < b, a <= b, eq(a, b), ne(a, b)])
    return or_(formula, random_formula(rng)) if rng.random() < 0.2 else formula


@pytest.mark.parametrize("seed", range(3))
def test_random_goals_with_a_counterexample_get_no_certificate(seed):
    rng = random.Random(seed)
    for _ in range(10):
        point = {x: Fraction(rng.randint(-2, 2), 2), y: rng.randint(-1, 1), n: rng.randint(-1, 2)}
        formulas = [random_formula(rng) for _ in range(3)]
        *facts, last = (formula if substitute(formula, point) is TRUE else not_(formula) for formula in formulas)
        goal = Goal(tuple(facts), not_(last))
        assert substitute(goal.formula, point) is FALSE
        assert by_arithmetic(goal, NormalForms(), unhurried) is None


def test_the_kernel_accepts_every_certificate_for_random_goals():
    rng, found = random.Random(0), 0
    for _ in range(40):
        goal = Goal(tuple(random_formula(rng) for _ in range(4)), random_formula(rng))
        is_true = Oracle().ask(goal, 1).status == "unsat"
        for prove in (by_linear_arithmetic, by_arithmetic)[: 1 + is_true]:
            if proof := prove(goal, NormalForms(), unhurried):
                assert trusts(proof, goal) == ()
                found += 1
    assert found >= 20


def test_a_certificate_does_not_serve_without_an_assumption_that_it_needs():
    goal = goal_of(*TRUE_GOALS["a pair of facts"])
    proof = by_arithmetic(goal, NormalForms(), unhurried)
    with pytest.raises(Rejected):
        Checker(Oracle()).check(replace(proof, goal=Goal(goal.assumptions[:1], goal.conclusion)))


def test_the_simplex_method_gives_a_model_or_weights_that_cancel():
    rng, outcomes = random.Random(0), set()
    for count in [*range(2, 30), 60, 70, 80]:
        monomials = [(k,) for k in range(count // 2)]
        rows = [{m: fmpq(rng.choice([-3, -1, 1, 2])) for m in rng.choices(monomials, k=3)} for _ in range(count)]
        constraints = [(row, rng.random() < 0.3) for row in rows]
        weights, model = solve(constraints, unhurried)
        outcomes.add(bool(weights))
        assert weights or all(value_at(row, model) >= int(is_strict) for row, is_strict in constraints)
        assert bool(others := cancelling(constraints, unhurried)) == bool(weights)
        for found in filter(None, (weights, others)):
            assert not combination((weight, rows[k]) for k, weight in found.items())
            assert min(found.values()) > 0
            assert any(constraints[k][1] for k in found)
    assert outcomes == {False, True}


def test_backjumping_leaves_out_the_cases_that_do_not_matter():
    p, q, *others = (var(f"p{k}", "bool") for k in range(42))
    idle = [or_(a, b) for a, b in zip(others[::2], others[1::2], strict=True)]
    goal = Goal((*idle, *(or_(a, b) for a in (p, not_(p)) for b in (q, not_(q)))), FALSE)
    proof = by_tautology(goal, NormalForms())
    assert trusts(proof, goal) == ()
    assert proof.arguments[0][1:] == ((), ())


def test_one_step_that_fails_leaves_the_whole_proof_alone():
    steps = [Proof(Goal((), fact), "smt", ("z3", 0), route="z3") for fact in (x**2 >= 0, x >= 0)]
    assert without_solvers(Proof(Goal((), x >= 0), "cut", (), tuple(steps)), NormalForms(), unhurried) is None


def test_a_certified_proof_still_credits_z3_and_can_be_replayed():
    evidence = decide("x*y + 1 >= x + y", "x >= 1", "y >= 1", x="real", y="real", timeout=200)
    assert (evidence.verdict, evidence.theorem.trusts) == ("proved", ())
    assert "z3" in evidence.routes
    assert replay_with_cvc5(evidence.proof, Deadline(60)) == (1, 1)


def test_contradictory_assumptions_are_certified_too():
    evidence = decide("x > 5", "x*y > 1", "x + y < 2", "x > 0", x="real", y="real", timeout=200)
    assert (evidence.verdict, evidence.theorem.trusts) == ("vacuous", ())


def test_a_wrong_certificate_is_a_fault_and_changes_no_verdict(monkeypatch):
    monkeypatch.setattr(investigation, "without_solvers", lambda proof, *_, **__: Proof(proof.goal, "cut"))
    statement = claim("x*y + 1 >= x + y", "x >= 1", "y >= 1", x="real", y="real").statement
    evidence = investigation.investigate(investigation.Task(statement, 200))
    assert (evidence.verdict, evidence.theorem.trusts) == ("proved", ("solver:z3",))
    assert evidence.faults[0].startswith("certificates: Rejected")
