"""Claims about every size: true ones, and false neighbours in which a rule's side condition fails."""

import re

import pytest
from attempts import outcome
from checking import gives_up, proves

METHODS = ("split", "generic index", "instances", "sums", "zero factor")
TYPES = {
    **dict.fromkeys("nm", "size"),
    **dict.fromkeys("xyw", "real[n]"),
    **dict.fromkeys("uv", "simplex[n]"),
    **dict.fromkeys("abt", "real"),
    "k": "int",
    "c": "int[n]",
    "P": "real[n,m]",
}
POSITIVE = "all(x[i] > 0 and y[i] > 0 ...)"
RISING = "all({0}[i] <= {0}[i + 1] for i in range(n - 1))"
STOCHASTIC = "all(P[i, j] >= 0 for i in range(n) for j in range(m))", "all(sum(P[i, j] for j in range(m)) == 1 ...)"


def attempt(*texts):
    """In a text, `...` stands for the loop over all entries."""
    show, *assume = (text.replace("...", "for i in range(n)") for text in texts)
    names = {"n", *re.findall(r"\w+", " ".join(texts))}
    return outcome(METHODS, show, *assume, **{name: kind for name, kind in TYPES.items() if name in names})


TRUE = {
    "generic index": ("all(x[i]/sum(x) <= 1 ...)", POSITIVE),
    "vector equality": ("x == y", "norm(x - y) == 0"),
    "linearity": ("sum((x[i] - a)**2 ...) == sum((x[i] - sum(x)/n)**2 ...) + n*(sum(x)/n - a)**2",),
    "shift": ("sum(x[i + 1] - x[i] for i in range(n - 1)) == x[n - 1] - x[0]",),
    "split": ("sum(x[i] for i in range(k)) + sum(x[i] for i in range(k, n)) == sum(x)", "0 <= k <= n"),
    "all but one": ("sum(x[i] ... if i != k) == sum(x) - x[k]", "0 <= k < n"),
    "rotation": ("sum(x[i]*x[(i + 1) % n] ...) <= x @ x",),
    "labels": ("sum(sum(x[i] ... if c[i] == j) for j in range(m)) == sum(x)", "all(0 <= c[i] < m ...)"),
    "termwise": ("abs(sum(x)) <= sum(abs(x[i]) ...)",),
    "strict": ("x @ x < sum(x)**2", "n >= 2", POSITIVE),
    "cauchy-schwarz": ("sum(x[i]**2/y[i] ...) >= sum(x)**2/sum(y)", POSITIVE),
    "triangle": ("norm(x + y) <= norm(x) + norm(y)",),
    "bounds": ("sum(u[i]*x[i]**2 ...) - (u @ x)**2 <= (b - u @ x)*(u @ x - a)", "all(a <= x[i] <= b ...)"),
    "entropy": ("-sum(xlogy(u[i], u[i]) ...) <= log(n)",),
    "jensen": ("exp(u @ x) <= sum(u[i]*exp(x[i]) ...)",),
    "am-gm": ("prod(x[i] ...) <= (sum(x)/n)**n", "all(x[i] >= 0 ...)"),
    "log-sum-exp": ("max(x) <= log(sum(exp(x[i]) ...)) <= max(x) + log(n)",),
    "chebyshev": ("n*(x @ y) >= sum(x)*sum(y)", RISING.format("x"), RISING.format("y")),
    "extremes": ("abs(max(x) - max(y)) <= max(abs(x[i] - y[i]) ...)",),
    "some index": ("any(x[i] >= u @ x ...)",),
    "triangle in a square": ("2*sum(sum(x[i]*x[j] for j in range(i)) ...) == sum(x)**2 - x @ x",),
    "counted index": ("sum(sum(x[j] for j in range(i + 1, n)) ...) == sum(i*x[i] ...)",),
    "reflection": ("sum(x[n - 1 - i] ...) == sum(x)",),
    "defined entries": ("sum(y) == 1", "all(y[i] == exp(x[i])/sum(exp(x[j]) for j in range(n)) ...)"),
    "chord": ("sum(u[i]*exp(x[i]) ...) <= 1 + (exp(1) - 1)*(u @ x)", "all(0 <= x[i] <= 1 ...)"),
    "zero sum": ("all(x[i] == 0 ...)", "sum(x) == 0", "all(x[i] >= 0 ...)"),
    "strict chain": ("x[k] > x[n - 1]", "0 <= k < n - 1", "all(x[i] > x[i + 1] for i in range(n - 1))"),
    "stochastic": ("sum(abs((x @ P)[j]) for j in range(m)) <= sum(abs(x[i]) ...)", *STOCHASTIC),
}

FALSE = {
    "index outside the assumption": ("all(x[i] > 0 ...)", "all(x[i] > 0 for i in range(1, n))"),
    "empty range says nothing": ("a <= b", "all(a <= x[i] <= b for i in range(n - 1))"),
    "empty sum is not positive": ("sum(exp(x[i]) for i in range(n - 1)) > 0",),
    "empty sum has no mean": ("sum(1/k for i in range(k)) == 1", "k >= 0"),
    "backward range": ("sum(1 + 0*a for i in range(k)) == k",),
    "split outside": ("sum(a**i for i in range(k)) + sum(a**i for i in range(k, n)) == sum(a**i ...)", "k >= 0"),
    "pinned outside": ("sum(x[i] ... if i == k) == x[k % n]",),
    "label outside": ("sum(sum(x[i] ... if c[i] == j) for j in range(m)) == sum(x)", "all(0 <= c[i] <= m ...)"),
    "term of a signed sum": ("x[0] <= sum(x)",),
    "one term is not strict": ("x @ x < sum(x)**2", POSITIVE),
    "signed weights": ("sum(w[i]*x[i] ...)**2 <= sum(w)*sum(w[i]*x[i]**2 ...)",),
    "not convex there": ("(sum(x)/n)**3 <= sum(x[i]**3 ...)/n",),
    "weights not normalised": ("(x @ w)**2 <= sum(x[i]*w[i]**2 ...)", POSITIVE),
    "one sequence unordered": ("n*(x @ y) >= sum(x)*sum(y)", RISING.format("x")),
    "chain with a gap": ("x[0] <= x[n - 1]", "all(x[i] <= x[i + 1] for i in range(n - 2))"),
    "signed factors": ("prod(x[i] ...) >= 0",),
    "filtered extreme": ("max(x[i] ... if i == 0 or y[i] > 0) >= x[n - 1]",),
    "root of a square": ("sum(sqrt(x[i]**2) ...) == sum(x)",),
    "witness depends on the index": (
        "sum(max(P[i, j] for j in range(m)) ...) <= max(sum(P[i, j] ...) for j in range(m))",
    ),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved_with_no_unchecked_step(name):
    assert attempt(*TRUE[name]) == "checked"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_not_proved(name):
    assert attempt(*FALSE[name]) == "not proved"


def test_constant_factors_leave_a_sum_of_standardised_values():
    let = {"ss": "sum(x[i]**2 for i in range(n))", "total": "sum(x[i]/sqrt(ss/n) for i in range(n))"}
    options = {"let": let, "only": ("sums as numbers",), "n": "size", "x": "real[n]"}
    assert proves("total == sqrt(n)*sum(x)/sqrt(ss)", "ss > 0", **options)
    assert gives_up("total == sum(x)/sqrt(ss)", "ss > 0", **options)
