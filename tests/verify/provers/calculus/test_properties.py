"""Properties of functions and sets that are given by formulas, and their denials."""

import pytest
from checking import gives_up, proves

HUBER = "u**2/2 if abs(u) <= 1 else abs(u) - 1/2"
ANY_SIZE = {"m": "size", "n": "size", "a": "real[n]", "b": "real[m]", "A": "real[m,n]", "Q": "real[n,n]"}
UNKNOWN = {"f": "real[n] -> real", "g": "real[n] -> real", "r": "real[m] -> real", "h": "(real[n] -> real)[m]"}
NAMES = {**ANY_SIZE, **UNKNOWN, "C": "set[real[n]]", "p": "real -> real", "L": "real", "c": "real"}
ON_THE_LINE = {"f": "real -> real", "g": "real -> real", "C": "set[real]", "D": "set[real]", "c": "real"}


@pytest.mark.parametrize(
    ("space", "body", "show"),
    [
        ("real[2]", "0", "convex(F) and smooth(F, 0) and not strongly_convex(F, 1)"),
        ("real[2]", "2*u[0]**2 - u[1]**2", "smooth(F, 4) and not smooth(F, 3) and not convex(F)"),
        ("real[2]", "norm(u)", "convex(F) and lipschitz(F, 1) and not differentiable(F)"),
        ("real[2]", "[u[1], -u[0]]", "lipschitz(F, 1) and not lipschitz(F, 1/2)"),
        ("real", "abs(u)", "subgradient(1/2, F, 0) and not subgradient(2, F, 0) and not increasing(F)"),
        ("real", HUBER, "convex(F) and smooth(F, 1) and lipschitz(F, 1)"),
        ("real", "log(1 + exp(u))", "smooth(F, 1/4) and increasing(F) and not concave(F)"),
        ("real", "1 if u > 0 else 0", "not continuous(F) and not differentiable(F)"),
        ("real[2]", "u[0] == 1 or u[0] == -1", "closed(F) and not convex(F)"),
        ("real[2]", "u @ u < 1", "convex(F) and not closed(F)"),
    ],
)
def test_closed_forms_have_and_lack_properties(space, body, show):
    assert proves(show, let={f"F(u: {space})": body})


@pytest.mark.parametrize(
    ("body", "assume", "show"),
    [
        ("u @ Q @ u/2", ["psd(Q - c*eye(n))"], "strongly_convex(F, c)"),
        ("norm(A @ u - b)**2 + c*norm(u, 1)", ["c >= 0"], "convex(F)"),
        ("max(A[i] @ u + b[i] for i in range(m))", [], "convex(F)"),
        ("norm(u)**3", [], "convex(F)"),
        ("max(f(u), r(A @ u + b))", ["convex(f)", "convex(r)"], "convex(F)"),
        ("p(f(u))", ["convex(f)", "convex(p)", "increasing(p)"], "convex(F)"),
        ("f(u) + c/2*norm(u - a)**2", ["convex(f)"], "strongly_convex(F, c)"),
        ("sum(h[i](u) for i in range(m))/m", ["all(smooth(h[i], L) for i in range(m))"], "smooth(F, L)"),
        ("c*f(u) + norm(u - a)", ["lipschitz(f, L)"], "lipschitz(F, abs(c)*L + 1)"),
        ("f(u)*g(u)", ["convex(f)", "differentiable(g)"], "continuous(F)"),
        ("A @ u == b and u in C", ["convex(C)", "closed(C)"], "convex(F) and closed(F)"),
        ("f(u) <= c and u >= 0", ["convex(f)"], "convex(F) and closed(F)"),
    ],
)
def test_combinations_at_any_size(body, assume, show):
    assert proves(show, *assume, let={"F(u: real[n])": body}, **NAMES)


@pytest.mark.parametrize(
    ("body", "assume", "show"),
    [
        ("c*f(u)", ["convex(f)"], "convex(F)"),
        ("min(f(u), g(u))", ["convex(f)", "convex(g)"], "convex(F)"),
        ("g(f(u))", ["convex(f)", "convex(g)"], "convex(F)"),
        ("f(u)**2", ["convex(f)"], "convex(F)"),
        ("f(2*u)", ["smooth(f, 1)"], "smooth(F, 2)"),
        ("f(u) + g(u)", ["lipschitz(f, 1)", "lipschitz(g, 1)"], "lipschitz(F, 1)"),
        ("-c*abs(u)", ["c > 0"], "convex(F)"),
        ("c*abs(u)", ["c > 0"], "smooth(F, 1)"),
        ("c if u > 0 else 0", ["c > 0"], "lipschitz(F, 1)"),
        ("c if u < 0 else 0", ["c > 0"], "increasing(F)"),
        ("c if u < 0 else 0", ["c > 0"], "continuous(F)"),
        ("0*u", ["c < 0"], "lipschitz(F, c)"),
        ("u < c", [], "closed(F)"),
        ("u in C", ["convex(C)"], "closed(F)"),
        ("u in C or u in D", ["convex(C)", "convex(D)"], "convex(F)"),
        ("u**2", [], "not convex(F)"),
        ("u*abs(u)", [], "not differentiable(F)"),
        ("u <= 0", [], "not closed(F)"),
    ],
)
def test_no_property_without_its_conditions(body, assume, show):
    assert gives_up(show, *assume, let={"F(u)": body}, only=["calculus"], **ON_THE_LINE)
