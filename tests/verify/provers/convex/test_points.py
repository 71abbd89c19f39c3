"""Inequalities at finitely many points, and false ones that lack one condition."""

import re

import pytest
from checking import claim, gives_up

from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.core.terms import var
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.gram import fit
from lemmata.verify.toolkit.scheduler import Context, Session

TYPES = {
    **dict.fromkeys(["d", "n"], "size"),
    **dict.fromkeys(["x", "y", "z", "p", "q", "g"], "real[d]"),
    **dict.fromkeys(["L", "G", "mu", "eta", "a", "b", "c"], "real"),
    **dict.fromkeys(["f", "h"], "real[d] -> real"),
    "t": "int",
    "F": "real[d] -> real[d]",
    "C": "set[real[d]]",
    "phi": "real -> real",
    "X": "real[inf,d]",
    "w": "simplex[n]",
    "k": "real[n]",
    "m": "int[n]",
    "P": "real[n,d]",
    "Q": "real[n,d]",
    "J": "real[n,d] -> real",
    "loss": "(real[d] -> real)[n]",
}
SMOOTH = "L > 0; smooth(f, L)"
STRONG = "0 < mu <= L; strongly_convex(f, mu); smooth(f, L); z in argmin(f(u) for u in real[d])"
PROJECTIONS = "p in argmin(norm(u - x) for u in C); q in argmin(norm(u - y) for u in C)"
PROX = "p in argmin(f(u) + norm(u - x)**2/(2*eta) for u in real[d])"
CHORDS = "all(f(s*u + (1 - s)*v) <= s*f(u) + (1 - s)*f(v) for u in C for v in C for s in real if 0 <= s <= 1)"
CO_COERCIVE = "(grad(f, x) - grad(f, y)) @ (x - y) >= norm(grad(f, x) - grad(f, y))**2/L"
THREE_POINTS = "f(p) - f(y) <= (norm(y - x)**2 - norm(y - p)**2 - norm(p - x)**2)/(2*eta)"
TANGENT = "f(y) >= f(x) + grad(f, x) @ (y - x)"
LOSSES = "L > 0; all(convex(loss[i]) and smooth(loss[i], L) for i in range(n))"
VARIANCE = (
    "sum(norm(grad(loss[i], x) - grad(loss[i], z))**2 for i in range(n))"
    " <= 2*L*sum(loss[i](x) - loss[i](z) for i in range(n))"
)


def goal_of(show, assume):
    """Its last obligation, which may assume that the claim is defined."""
    names = {"d", "n", *re.findall(r"\w+", f"{show} {assume}")}
    statement = claim(show, *assume.split("; "), **{name: TYPES[name] for name in TYPES if name in names}).statement
    return obligations(statement)[-1].goal


def trusts(show, assume):
    """What this family's proof rests on, or None if it gives up by itself."""
    session = Session(METHODS)
    context = Context(session, Deadline(90))
    with deep_recursion():
        goal = goal_of(show, assume)
        assert any(method.applies(goal) for method in METHODS if method.function.startswith("convex."))
        proof = context.prove(goal, only=("convexity", "jensen", "each term"))
    assert not session.faults
    assert proof or not context.wants_more_time
    return proof and session.checker.trusts(proof)


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("abs(f(y) - f(x) - grad(f, x) @ (y - x)) <= L/2*norm(y - x)**2", "smooth(f, L)"),
        (CO_COERCIVE, f"{SMOOTH}; convex(f)"),
        ("norm(p - q) <= norm(x - y)", f"convex(C); {PROJECTIONS}"),
        (THREE_POINTS, f"eta > 0; convex(f); {PROX}"),
        ("f(sum(w[i]*P[i] for i in range(n))) <= sum(w[i]*f(P[i]) for i in range(n))", "convex(f)"),
        ("norm(grad(f, x)) <= G", "lipschitz(f, G); differentiable(f)"),
    ],
)
def test_the_textbook_lemmas_rest_on_the_kernel_alone(show, assume):
    assert trusts(show, assume) == set()


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        # The multipliers divide by L - mu, so that case is proved apart.
        ("norm(x - eta*grad(f, x) - z) <= (1 - eta*mu)*norm(x - z)", f"{STRONG}; 0 < eta <= 2/(mu + L)"),
        (
            "(t + 1)*(f(X[t+1]) - f(z)) + L/2*norm(X[t+1] - z)**2 <= t*(f(X[t]) - f(z)) + L/2*norm(X[t] - z)**2",
            f"{SMOOTH}; convex(f); t >= 0; all(X[i+1] == X[i] - grad(f, X[i])/L for i in range(inf))",
        ),
        (
            "b**2*(f(y - grad(f, y)/L) - f(z)) + L/2*norm(p - b/L*grad(f, y) - z)**2"
            " <= a**2*(f(x) - f(z)) + L/2*norm(p - z)**2",
            f"{SMOOTH}; convex(f); a >= 1; b >= 1; b**2 - b == a**2; y == (1 - 1/b)*x + p/b",
        ),
        ("norm(grad(f, x))**2 <= 2*L*(f(x) - inf(f(u) for u in real[d]))", SMOOTH),
        ("norm(g) <= G", "lipschitz(f, G); subgradient(g, f, x)"),
        ("f(x) - f(z) <= a*norm(grad(f, x))", "convex(f); differentiable(f); norm(x - z) <= a"),
        (
            "(f(x) - f(z))**2 <= a**2*norm(grad(f, x))**2",
            "convex(f); differentiable(f); a > 0; norm(x - z) <= a; f(z) <= f(x)",
        ),
        ("y == z", "0 <= c < 1; lipschitz(F, c); F(y) == y; F(z) == z"),
        ("f(x - eta*grad(f, x)) < f(x)", f"{SMOOTH}; 0 < eta < 2/L; grad(f, x) != zeros(d)"),
        ("(phi(b) - phi(a))/(b - a) >= (phi(c) - phi(b))/(c - b)", "concave(phi); a < b < c"),
        ("phi(a) == phi(b)", "convex(phi); all(phi(u) <= c for u in real)"),
        ("norm(x) <= 0", "mu > 0; strongly_convex(f, mu); lipschitz(f, G)"),
        ("mu <= L", "strongly_convex(f, mu); smooth(f, L)"),
        ("trace((grad(J, P) - grad(J, Q)).T @ (P - Q)) <= L*norm(P - Q)**2", "smooth(J, L)"),
        (TANGENT, f"differentiable(f); {CHORDS}; x in C; y in C"),
        (TANGENT, "differentiable(f); all((grad(f, u) - grad(f, v)) @ (u - v) >= 0 for u in real[d] for v in real[d])"),
        ("(x - p) @ (y - p) <= 0", "norm(y) <= a; p in argmin(norm(u - x) for u in real[d] if norm(u) <= a)"),
        ("f(y) <= c", "convex(f); y == sum(P[i] for i in range(n))/n; all(f(P[i]) <= c for i in range(n))"),
        (VARIANCE, f"{LOSSES}; sum(grad(loss[i], z) for i in range(n)) == zeros(d)"),
    ],
)
def test_true_inequalities(show, assume):
    assert trusts(show, assume) is not None


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        (CO_COERCIVE, SMOOTH),
        (CO_COERCIVE, f"{SMOOTH}; strongly_convex(f, mu)"),  # mu may be negative
        ("f(y) <= f(x) + grad(f, x) @ (y - x) + L/3*norm(y - x)**2", SMOOTH),
        ("norm(x - eta*grad(f, x) - z) <= (1 - eta*mu)*norm(x - z)", f"{STRONG}; 0 < eta <= 2.001/(mu + L)"),
        ("norm(p - q) <= norm(x - y)", f"closed(C); {PROJECTIONS}"),
        ("(x - p) @ (y - p) <= 0", "convex(C); p in argmin(norm(u - x) for u in C)"),
        ("grad(f, z) == zeros(d)", "differentiable(f); convex(C); z in argmin(f(u) for u in C)"),
        (THREE_POINTS, f"eta > 0; {PROX}"),
        (THREE_POINTS, f"eta > 0; concave(f); {PROX}"),
        (TANGENT, f"differentiable(f); {CHORDS}; x in C"),
        (TANGENT, f"differentiable(f); {CHORDS.replace('0 <= s', '1/2 <= s')}; x in C; y in C"),
        ("f(a*x + (1 - a)*y) <= a*f(x) + (1 - a)*f(y)", "convex(f); a >= 0"),
        ("f(x - eta*grad(f, x)) < f(x)", f"{SMOOTH}; 0 < eta < 2/L"),
        ("y == z", "0 <= c <= 1; lipschitz(F, c); F(y) == y; F(z) == z"),
        ("norm(x) <= 0", "mu >= 0; strongly_convex(f, mu); lipschitz(f, G)"),
        ("f(sum(k[i]*P[i] for i in range(n))) <= sum(k[i]*f(P[i]) for i in range(n))", "convex(f); sum(k) == 1"),
        ("f(sum(k[i]*P[i] for i in range(n))) <= sum(k[i]*f(P[i]) for i in range(n))", "convex(f); k >= 0"),
        (VARIANCE, LOSSES),
    ],
)
def test_false_inequalities(show, assume):
    assert trusts(show, assume) is None


@pytest.mark.parametrize(("weight", "expected"), [("t + 1", var("L") / 2), ("t + 2", var("L"))])
def test_the_coefficient_of_a_potential_is_fitted(weight, expected):
    show = f"({weight})*(f(y) - f(z)) + a*norm(y - z)**2 <= t*(f(x) - f(z)) + a*norm(x - z)**2"
    goal = goal_of(show, f"{SMOOTH}; convex(f); t >= 0; y == x - grad(f, x)/L")
    context = Context(Session(METHODS), Deadline(90))
    values = fit([goal], [var("a")], context)
    assert values == {var("a"): expected}
    assert context.prove(goal.where(values), only=("convexity",))


def test_a_norm_below_zero_is_a_contradiction_and_no_fault():
    show = "E(norm(x - eta*g - z)**(201/100)) <= norm(x - z)**2"
    types = {"d": "size", "x": "real[d]", "z": "real[d]", "g": "random real[d]", "f": "real[d] -> real", "eta": "real"}
    assumed = "eta > 0", "differentiable(f)", "strongly_convex(f, eta)", "E(g) == grad(f, x)", "E(norm(g)**2) <= 1"
    assert gives_up(show, *assumed, **types)


def test_a_fact_that_is_the_very_opposite_of_the_denial():
    goal = goal_of("m[t] >= 0", "convex(f); all(m[i] >= 0 for i in range(n)); 0 <= t < n")
    session = Session(METHODS)
    with deep_recursion():
        assert Context(session, Deadline(60)).prove(goal, only=("convexity",)) is not None
    assert not session.faults
