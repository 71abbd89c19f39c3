"""Gradients of formulas, derivatives through unknown functions, and stationary points."""

from fractions import Fraction

import pytest
from checking import claim, gives_up, proves, trusts_of

from lemmata.spec.language.meaning.evaluate import Undefined, evaluate
from lemmata.spec.language.text.errors import SpecError
from lemmata.verify.kernel.statements import obligations

ARRAYS = {"m": "size", "n": "size", "x": "real[n]", "a": "real[n]", "b": "real[m]", "A": "real[m,n]", "t": "real"}
SQUARES = {"n": "size", "X": "real[n,n]", "Q": "real[n,n]", "a": "real[n]"}
HUBER = "u**2/2 if abs(u) <= 1 else abs(u) - 1/2"


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("diff(norm(A @ x - b)**2/2 + t*(a @ x), x) == A.T @ (A @ x - b) + t*a", []),
        ("diff(norm(A @ x - b)**2, A) == 2*outer(A @ x - b, x)", []),
        ("diff(norm(x), x) == x/norm(x)", ["x != zeros(n)"]),
        ("diff(log(sum(exp(x))), x) == exp(x)/sum(exp(x))", []),
        ("diff(sum(max(0, x[i])**2 for i in range(n)), x) == [2*max(0, x[i]) for i in range(n)]", []),
        ("diff(x[0]**2, x)[0] == 2*x[0]", []),
    ],
)
def test_gradients_in_vectors_of_any_size(show, assume):
    assert proves(show, *assume, **ARRAYS)


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("diff(log(det(X)), X) == inv(X).T", ["det(X) > 0"]),
        ("diff(trace(inv(X) @ Q), X) == -(inv(X) @ Q @ inv(X)).T", ["det(X) != 0"]),
        ("diff(trace(X**3), X) == 3*(X @ X).T", []),
    ],
)
def test_gradients_in_matrices_of_any_size(show, assume):
    assert proves(show, *assume, **SQUARES)


def test_matrix_calculus_trusts_only_the_kernel():
    assert trusts_of("diff(a @ X @ a + trace(Q @ X), X) == outer(a, a) + Q.T", **SQUARES) == set()


@pytest.mark.parametrize(
    ("body", "slope"), [("u*abs(u)", "2*abs(t)"), (HUBER, "max(-1, min(t, 1))"), ("max(u, 0) + min(u, 0)", "1")]
)
def test_a_whole_may_be_differentiable_where_its_parts_are_not(body, slope):
    assert proves(f"grad(f, t) == {slope}", let={"f(u)": body}, t="real")


@pytest.mark.parametrize(
    "body", ["abs(u)", "max(u, 2*u)", "sqrt(abs(u))", "u**1.5", "1 if u > 0 else 0", "1 if u == 0 else u", "floor(u)"]
)
def test_no_gradient_at_a_kink_a_jump_or_the_edge_of_the_domain(body):
    assert gives_up("grad(f, 0) == grad(f, 0)", let={"f(u)": body})


def test_a_wrong_gradient_is_not_proved():
    assert gives_up("diff(v[0]*v[1], v) == v", v="real[2]", only=["gradients"])


def test_a_gradient_is_worked_out_in_an_assumption_and_under_a_quantifier():
    assert proves("t == 1/2", "grad(f, t) == 2", let={"f(u)": "log(u)"}, t="real")
    assert proves("all(grad(f, w) @ w == 2*f(w) for w in real[n])", let={"f(u: real[n])": "u @ u"}, n="size")


def test_the_chain_rule_needs_the_unknown_function_to_be_differentiable():
    show = "diff(f(A @ x + b), x) == A.T @ grad(f, A @ x + b)"
    assert proves(show, "differentiable(f)", f="real[m] -> real", **ARRAYS)
    assert gives_up("diff(f(2*v), v) == diff(f(2*v), v)", "continuous(f)", f="real[1] -> real", v="real[1]")


def test_diff_in_a_number_passes_through_an_unknown_function():
    show, line = "diff(g(t**2), t) == 2*t*grad(g, t**2)", {"g": "real -> real", "t": "real"}
    assert proves(show, "differentiable(g)", **line)
    assert proves("diff(f(x + t*a), t) == grad(f, x + t*a) @ a", "differentiable(f)", f="real[n] -> real", **ARRAYS)
    assert proves("diff(f(x), x[0]) == grad(f, x)[0]", "differentiable(f)", f="real[n] -> real", **ARRAYS)
    for undefined in ("diff(0*g(t), t) == 0", "diff(g(t) - g(t), t) == 0"):
        assert gives_up(undefined, **line)
    for undefined in ("diff(0*g(abs(t)), t) == 0", "0*diff(diff(g(t), t), t) == 0"):
        assert gives_up(undefined, "differentiable(g)", **line)


@pytest.mark.parametrize(
    "part", ["sum(t**k for k in range(inf))", "max(t*w - w**2 for w in real)", "limit(t/k for k in range(1, inf))"]
)
def test_diff_takes_a_series_an_extreme_or_a_limit_as_one_part(part):
    needs = obligations(claim(f"diff({part}, t) == 0", t="real").statement)
    assert any(need.is_guard and need.goal.conclusion.op == "has_gradient" for need in needs)


def test_a_kink_in_another_entry_does_not_touch_a_partial_derivative():
    assert proves("diff(abs(v[1])*v[0] + max(v[1], 0), v[0]) == abs(v[1])", v="real[2]")
    point = {"v": tuple(map(Fraction, (-2, 0, 0))), "k": Fraction(0)}
    statement = claim(
        "diff(norm(v, 1) + norm(v[1:]) + max(v) + min(v) + v @ v, v[k]) == -4", v="real[3]", k="int"
    ).statement
    assert evaluate(statement.show, point)
    with pytest.raises(Undefined):
        evaluate(statement.show, {**point, "k": Fraction(1)})


def test_diff_refuses_a_set_that_its_variable_may_enter_or_leave():
    with pytest.raises(SpecError, match="cannot tell where a condition on a function or set switches"):
        claim("diff(t if t in C else 0, t) == 1", t="real", C="set[real]")


def test_the_gradient_is_zero_at_a_minimum_inside_the_domain():
    least_squares = "x in argmin(norm(A @ w - b)**2 for w in real[n])"
    assert proves("A.T @ A @ x == A.T @ b", least_squares, only=["stationary point"], **ARRAYS)
    assert proves("t == 2", "t in argmax(2*log(s) - s for s in real if s > 0)", only=["stationary point"], t="real")
    at_the_edge = "t in argmin(s**2 + s for s in real if s >= 0)"
    assert gives_up("2*t + 1 == 0", at_the_edge, only=["stationary point"], t="real")
