from contextlib import suppress
from fractions import Fraction

import pytest
from searching import statement

from lemmata.spec.language.core.algebra import and_, build, substitute
from lemmata.spec.language.core.terms import ZERO, make, num, var
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.exact.reals import Undefined, to_float
from lemmata.verify.toolkit.solve_for import (
    forced_value,
    isolate,
    linear_in,
    linear_solution,
    mentions,
    solutions,
    solved_for,
    unit_solutions,
)

x, a, b = var("x"), var("a"), var("b")


def difference(equation):
    left, right = statement("x,a,b", "", equation).show.args
    return left - right


def zeros_at(term, value):
    """The solutions whose conditions hold where `a` has this value, each checked against the equation."""
    found = []
    for solution in solutions(term, x):
        with suppress(Undefined):
            point = {"a": value, "x": evaluate(solution.value, {"a": value})}
            if evaluate(and_(*solution.conditions), point):
                assert to_float(evaluate(term, point)) == pytest.approx(0, abs=1e-40)
                found.append(to_float(point["x"]))
    return sorted(set(found))


EQUATIONS = {  # with the number of solutions found at a = -2, 0, 1/2 and 3
    "a*x == 1": (1, 0, 1, 1),
    "x**2 == a": (0, 1, 2, 2),
    "x**3 == a": (1, 1, 1, 1),
    "x**2 + x == a": (0, 2, 2, 2),
    "(x - a)*(exp(x) - 2) == 0": (2, 2, 2, 2),
    "1/(x + 1) == a": (1, 0, 1, 1),
    "sqrt(x) == a": (0, 1, 1, 1),
    "sqrt(x + 2) == x + a": (1, 1, 1, 0),
    "x**(-1/3) == a": (0, 0, 1, 1),
    "2**x == a": (0, 0, 1, 1),
    "a**x == 2": (0, 0, 1, 1),
    "exp(2*x + 1) == a": (0, 0, 1, 1),
    "log(log(x)) == a": (1, 1, 1, 1),
    "sin(x) == a": (0, 1, 1, 0),
    "cos(x) == a": (0, 1, 1, 0),
    "tan(x) == a": (1, 1, 1, 1),
    "sin(x) == a*cos(x)": (1, 1, 1, 1),
    "asin(x) == a": (0, 1, 1, 0),
    "acos(x) == a": (0, 1, 1, 1),
    "atan(x) == a": (0, 1, 1, 0),
    "sinh(x) == a": (1, 1, 1, 1),
    "cosh(x) == a": (0, 0, 0, 2),
    "tanh(x) == a": (0, 1, 1, 0),
    "abs(x - 1) == a": (0, 1, 2, 2),
    "max(x, 1 - x) == a": (0, 0, 1, 2),
    "(x if x > 1 else -x) == a": (0, 1, 1, 2),
    "x*exp(x) + cos(x) == a": (0, 0, 0, 0),
}


@pytest.mark.parametrize(("equation", "counts"), EQUATIONS.items())
def test_solutions_are_zeros_where_their_conditions_hold(equation, counts):
    term = difference(equation)
    assert tuple(len(zeros_at(term, Fraction(value))) for value in ("-2", "0", "1/2", "3")) == counts


def test_the_principal_value_comes_first():
    assert next(solutions(x**2 - a, x)).value is build("sqrt", a)


def test_a_divisor_that_is_always_zero_gives_no_solution():
    term = x / ((a + 1) ** 2 - a**2 - 2 * a - 1) - 1
    assert not list(solutions(term, x))
    assert linear_solution(term, x) is None


def test_isolate_needs_a_coefficient_of_one_and_no_other_mention():
    assert isolate(a - x + 2, x) == (-1, a + 2)
    assert isolate(2 * x - a, x) is None
    assert isolate(x + build("exp", x), x) is None


def test_unit_solutions_are_zeros():
    term = x - a + 2 * b
    found = list(unit_solutions(term))
    assert [(summand, sign) for summand, sign, _ in found] == [(x, 1), (a, -1)]
    assert all(substitute(term, {summand: value}) is ZERO for summand, _, value in found)


def test_a_linear_solution_keeps_its_slope_and_divisors_from_zero():
    value, conditions = linear_solution(a * x / b - 1, x)
    assert evaluate(value, {"a": Fraction(2), "b": Fraction(6)}) == 3
    holds = [evaluate(and_(*conditions), {"a": Fraction(p), "b": Fraction(q)}) for p, q in ((2, 6), (0, 6), (2, 0))]
    assert holds == [True, False, False]


@pytest.mark.parametrize("equation", ["x**2 == a", "x + exp(x) == a", "exp(x) == a", "a == b"])
def test_there_is_no_linear_solution(equation):
    assert linear_solution(difference(equation), x) is None


def test_a_guess_does_not_divide_by_the_unknown():
    assert linear_solution(1 / x - a, x) is not None
    assert solved_for(1 / x - a, x) is None
    assert solved_for(2 * x - a, x) is a / 2


def test_an_entry_can_be_the_unknown_and_a_length_is_no_mention():
    n = var("n", "int")
    first, second = (make("index", var("v", "real", (n,)), num(place)) for place in (0, 1))
    assert solved_for(2 * first - second, first) is second / 2
    assert not mentions(first, n)
    assert mentions(first + n, n)
    assert not mentions(second + 1, first)


def test_linear_in_keeps_the_form_of_the_slope():
    assert linear_in((a + 1) ** 2 * x + b, x) == ((a + 1) ** 2, b)
    assert linear_in(x * x + b, x) is None
    assert linear_in(a / x, x) is None


def test_a_value_is_forced_only_if_no_solution_is_lost():
    assert forced_value(2 * x, a, x) is a / 2
    assert forced_value(a * x, num(1), x) is 1 / a
    assert forced_value(a * x, b, x) is None  # any x will do where a and b are 0


def test_an_array_can_be_forced():
    left, right = statement("u,v,w:real[2]", "", "2*u - v == w").show.args
    value = forced_value(left, right, var("u", "real", (num(2),)))
    assert evaluate(value, {"v": (Fraction(1), Fraction(2)), "w": (Fraction(3), Fraction(0))}) == (2, 1)
