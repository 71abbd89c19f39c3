import pytest
from checking import gives_up, proves

from lemmata import Claim
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers import METHODS
from lemmata.verify.provers.iterations import NAMES
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Context, Session

SCALARS = {"T": "size", "a": "real[inf]", "b": "real[inf]", "q": "real", "c": "real"}
POINTS = {"d": "size", "T": "size", "f": "real[d] -> real", "x": "real[inf,d]", "z": "real[d]", "L": "real"}
ROWS = {"d": "size", "T": "size", "x": "real[T+1,d]", "g": "real[T,d]", "z": "real[d]", "eta": "real"}
MATRICES = {"n": "size", "T": "size", "A": "real[n,n]", "W": "real[n,n]", "P": "real[inf,n,n]"}
SMOOTH = ("L > 0", "smooth(f, L)", "z in argmin(f(u) for u in real[d])")
AFFINE = "a[t+1] <= q*a[t] + b[t]"


def always(claim, stop="inf"):
    return f"all({claim} for t in range({stop}))"


def is_not_lifted(show, *assume, method="rate", **variables):
    """Whether the method, which must apply, stops by itself with no proof and no fault."""
    goal = obligations(Claim(id="c", vars=variables, assume=list(assume), show=show).statement)[-1].goal
    session = Session(METHODS)
    proof = Context(session, Deadline(90)).prove(goal, only=(method,))
    return proof is None and (goal, method) in session.given_up and not session.faults


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("a[T] <= q**T*a[0] + c*(1 - q**T)/(1 - q)", ["0 <= q < 1", always("a[t+1] <= q*a[t] + c")]),
        ("a[T] <= exp(-c*T)*a[0]", [always("a[t] >= 0 and a[t+1] <= (1 - c)*a[t]")]),
        ("a[T] <= a[0]/(1 + c)**T", ["c > 0", always("(1 + c)*a[t+1] <= a[t]")]),
        ("a[T] <= prod(b[k] for k in range(T))*a[0]", [always("b[t] >= 0 and a[t+1] <= b[t]*a[t]")]),
        ("a[T] <= q**T*a[0] + sum(q**(T - 1 - k)*b[k] for k in range(T))", ["q >= 0", always(AFFINE)]),
        ("a[T] <= q**T*a[0] + sum(q**k*b[T - 1 - k] for k in range(T))", ["q >= 0", always(AFFINE)]),
        ("a[T] <= q**T*a[0] + max(b[k] for k in range(T))/(1 - q)", ["0 <= q < 1", always(f"b[t] >= 0 and {AFFINE}")]),
        ("min(b[t] for t in range(T)) <= a[0]/T", [always("a[t] >= 0 and b[t] <= a[t] - a[t+1]")]),
        ("sum(b[t] for t in range(T)) <= 1 + log(T)", [always("b[t] <= 1/(t + 1)")]),
        ("a[T] <= c/T", [always("a[t+1] <= a[t]"), "sum(a[t] for t in range(T)) <= c"]),
    ],
)
def test_one_step_is_lifted_to_a_rate(show, assume):
    assert proves(show, *assume, only=("rate",), **SCALARS)


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("a[T] <= q**T*a[0]", [always("a[t+1] <= q*a[t]")]),  # q may be negative
        ("a[T] <= q**T*a[0]", ["q >= 0", always("a[t+1] <= q*a[t]", "T - 1")]),  # the last step is free
        ("a[T] <= q**T*a[0]", ["q >= 0", "all(a[t+1] <= q*a[t] for t in range(1, inf))"]),  # so is the first
        ("a[T] <= q**T*a[0] + c/(1 - q)", ["0 <= q < 1", always("a[t+1] <= q*a[t] + c")]),  # c may be negative
        ("a[T] <= exp(-c*T)*a[0]", ["0 < c < 1", always("a[t+1] <= (1 - c)*a[t]")]),  # and a
        ("a[T] <= q**T*a[0] + sum(q**k*b[k] for k in range(T))", ["q >= 0", always(AFFINE)]),
        ("min(b[t] for t in range(T)) <= a[0]/T", [always("b[t] <= a[t] - a[t+1]")]),  # no bound below
        ("max(b[t] for t in range(T)) <= a[0]/T", [always("a[t] >= 0 and b[t] <= a[t] - a[t+1]")]),
        ("sum(b[t] for t in range(T)) <= log(T + 1)", [always("b[t] <= 1/(t + 1)")]),
        ("a[T] <= c/T", ["sum(a[t] for t in range(T)) <= c", always("a[t+1] >= a[t]")]),
    ],
)
def test_a_rate_needs_each_side_condition(show, assume):
    assert is_not_lifted(show, *assume, **SCALARS)


@pytest.mark.parametrize(
    "show",
    [
        "f(x[T]) - f(z) <= L*norm(x[0] - z)**2/(2*T)",
        "min(norm(grad(f, x[t])) for t in range(T)) <= sqrt(2*L*(f(x[0]) - f(z))/T)",
    ],
)
def test_gradient_descent(show):
    assert proves(show, *SMOOTH, "convex(f)", always("x[t+1] == x[t] - grad(f, x[t])/L"), only=NAMES, **POINTS)


def test_the_potential_of_an_accelerated_method_is_read_off_its_momentum():
    steps = "x[t+1] == y[t] - grad(f, y[t])/L", "y[t+1] == x[t+1] + t/(t + 3)*(x[t+1] - x[t])"
    assume = *SMOOTH, "convex(f)", "y[0] == x[0]", *map(always, steps)
    assert proves("f(x[T]) - f(z) <= 2*L*norm(x[0] - z)**2/(T + 1)**2", *assume, y="real[inf,d]", **POINTS)


def test_a_fitted_potential_gives_the_tight_rate():
    step = always("x[t+1] in argmin(f(u) + L*norm(u - x[t])**2/2 for u in real[d])")
    assume = "L > 0", "convex(f)", "z in argmin(f(u) for u in real[d])", step
    assert proves("f(x[T]) - f(z) <= L*norm(x[0] - z)**2/(4*T)", *assume, only=("rate",), **POINTS)


def test_a_step_size_that_is_tuned_to_the_horizon():
    assume = "norm(x[0] - z) <= 1", always("norm(g[t]) <= 1 and x[t+1] == x[t] - g[t]/sqrt(T)", "T")
    assert proves("sum(g[t] @ (x[t] - z) for t in range(T)) <= sqrt(T)", *assume, only=("rate",), **ROWS)


def test_sums_are_compared_with_an_assumed_one_at_an_instance():
    types = {"T": "size", "f": "(real -> real)[T]", "h": "(real -> real)[T]", "c": "real"}
    known = "all(sum(h[t](u) for t in range(T)) <= u for u in real)"
    show = "sum(f[t](c) for t in range(T)) <= c"
    assert proves(show, known, always("f[t](c) <= h[t](c)", "T"), only=NAMES, **types)
    assert is_not_lifted(show, known, always("f[t](c) <= h[t](c)", "T - 1"), **types)


def test_what_is_known_of_each_step_is_added_up():
    assume = always("a[t] <= 2*b[t]"), "sum(b[t] for t in range(T)) <= c"
    assert proves("sum(a[t] for t in range(T)) <= 2*c", *assume, only=("adding up",), **SCALARS)
    assert gives_up("sum(a[t] for t in range(T + 1)) <= 2*c", *assume, only=("adding up",), **SCALARS)


def test_a_matrix_recurrence_is_unrolled_and_keeps_its_invariant():
    step = always("P[t+1] == A @ P[t] @ A.T + W")
    assert proves("P[T] == A**T @ P[0] @ A.T**T + sum(A**k @ W @ A.T**k for k in range(T))", step, **MATRICES)
    assert proves("trace(P[T]) >= 0", step, "psd(P[0])", "psd(W)", only=NAMES, **MATRICES)


def test_the_logarithm_of_a_determinant_telescopes():
    types = {"d": "size", "T": "size", "x": "real[T,d]", "V": "real[T+1,d,d]"}
    assume = "pd(V[0])", always("V[t+1] == V[t] + outer(x[t], x[t])", "T")
    show = "log(det(V[T])) - log(det(V[0])) <= sum(x[t] @ inv(V[t]) @ x[t] for t in range(T))"
    assert proves(show, *assume, only=("rate",), **types)


def test_backward_induction_keeps_the_quantifier_over_states():
    types = {"N": "size", "J": "(real -> real)[N+1]", "move": "real -> real"}
    step = "all(J[k](x) == x**2 + J[k+1](move(x)) for k in range(N) for x in real)"
    show = "all(J[k](x) >= 0 for k in range(N + 1) for x in real)"
    assert proves(show, step, "all(J[N](x) >= 0 for x in real)", only=NAMES, **types)


def test_a_sequence_of_numbers_is_handed_on_as_an_array():
    show = "sum(a[t] for t in range(T))**2 <= T*sum(a[t]**2 for t in range(T))"
    assert proves(show, only=("finitely many terms",), **SCALARS)
    assert is_not_lifted(
        "a[T] >= 0",
        always("a[t] >= 0", "T"),
        always("b[t+1] == b[t] + a[t]", "T"),
        method="finitely many terms",
        **SCALARS,
    )


@pytest.mark.parametrize("start", ["a[1] >= 0", "a[T + 1] >= 0"])
def test_induction_needs_its_first_case(start):
    assume = start, always("a[t+1] >= a[t]"), "0 <= k <= T"
    assert is_not_lifted("a[k] >= 0", *assume, method="induction over time", k="int", **SCALARS)
