"""The mean value theorem on a segment and the supporting plane, at functions for which they can be computed."""

from fractions import Fraction
from itertools import product

import pytest
from small_worlds import NUMBERS, TotalSmallWorld

from lemmata.spec.language.core.algebra import build, substitute, swap
from lemmata.spec.language.core.binders import close_function
from lemmata.spec.language.core.calculus import derivative
from lemmata.spec.language.core.functions import squared_norm
from lemmata.spec.language.core.terms import make, num, subterms, var
from lemmata.verify.kernel.axioms import WITNESSES
from lemmata.verify.kernel.axioms.schemas import stated
from lemmata.verify.kernel.errors import Rejected

U, S, G, N = var("u"), var("s"), var("g"), var("n", "int")
V = var("v", "real", (N,))


@pytest.mark.parametrize("body", [U**2, U**3 - U, U**4 - 3 * U**2, 2 * U], ids=repr)
def test_some_point_of_the_segment_has_the_mean_slope(body):
    for x, y, c in product(map(num, (-1, 0, 2)), map(num, (-2, 1, 3)), map(num, (-5, 0, 1))):
        fact = stated(WITNESSES["mean_value_on_segment"], (S, close_function(U, body), x, y, c))
        condition, (*inside, equation) = fact.args[0], fact.args[1].args
        assert condition.args[0].op == "differentiable"
        assert inside == [S > 0, S < 1]
        slopes = {g: substitute(derivative(body, U), {U: g.args[1]}) for g in subterms(equation) if g.op == "grad"}
        gap = swap(equation.args[0] - equation.args[1], slopes)
        gaps = [substitute(gap, {S: Fraction(k, 16)}).data for k in range(1, 16)]
        assert min(gaps) <= 0 <= max(gaps)


@pytest.mark.parametrize("body", [build("abs", U), build("max", U, 1), U**2 / 2, -(U**2), build("min", U, 1)], ids=repr)
def test_a_convex_function_has_a_supporting_line_and_nothing_is_said_of_others(body):
    for x in NUMBERS["real"]:
        fact = stated(WITNESSES["supporting_plane"], (G, close_function(U, body), num(x)))
        assert any(TotalSmallWorld({"g": g}).value(fact) for g in NUMBERS["real"])


@pytest.mark.parametrize(
    "arguments",
    [
        (var("k", "int"), close_function(U, U / 2), U),  # a whole slope may not serve
        (G, close_function(V, squared_norm(V)), V),
        (G, close_function(N, N), N),
        (G, close_function(U, U > 0), U),
        (G, U, U),
    ],
)
def test_a_slope_has_the_type_of_the_space(arguments):
    with pytest.raises(Rejected):
        stated(WITNESSES["supporting_plane"], arguments)


def test_the_ends_of_a_segment_have_the_type_of_the_space():
    f = var("f", "function", (make("reals", N), make("reals")))
    for arguments in [(S, f, V, U, U), (S, f, V, V, V), (var("k", "int"), f, V, V, U)]:
        with pytest.raises(Rejected):
            stated(WITNESSES["mean_value_on_segment"], arguments)
