"""Each rule about chance proves a claim, and none once a condition that the claim needs is taken away."""

import pytest
from checking import gives_up, trusts_of

TYPES = {
    **dict.fromkeys("XYZ", "random real"),
    **dict.fromkeys("VW", "random real[n]"),
    **dict.fromkeys("ab", "real"),
    "n": "size",
    "A": "real[n,n]",
    "f": "real -> real",
}
# A claim, what it assumes, and what stands for the last assumption in a claim that is false.
CASES = [
    ("E(a*X + Y) == a*E(X) + E(Y)", ["integrable(X)", "integrable(Y)"], "integrable(X + Y**0)"),
    ("E(X) <= E(Y)", ["integrable(X)", "integrable(Y)", "X <= Y"], "Pr(X <= Y) > 0"),
    ("E(X)**2 <= E(X**2)", ["integrable(X**2)"], "integrable(X)"),
    ("integrable(X*Y)", ["integrable(X**2)", "integrable(Y**2)"], "integrable(Y)"),
    ("integrable(exp(X))", ["abs(X) <= 1"], "integrable(X**2)"),
    ("E(X*Y)**2 <= E(X**2)*E(Y**2)", ["integrable(X**2)", "integrable(Y**2)"], "integrable(X*Y)"),
    ("f(E(X)) <= E(f(X))", ["integrable(X)", "integrable(f(X))", "convex(f)"], "continuous(f)"),
    ("Pr(X >= a) <= E(X)/a", ["integrable(X)", "a > 0", "X >= 0"], "E(X) >= 0"),
    ("Pr(abs(X - E(X)) >= a) <= Var(X)/a**2", ["integrable(X**2)", "a > 0"], "a == -9"),
    ("Pr(X >= a) <= exp(-b*a)*E(exp(b*X))", ["integrable(exp(b*X))", "b > 0"], "b != 0"),
    (
        "Pr(any(V[i] > 0 for i in range(n))) <= n*a",
        ["all(Pr(V[i] > 0) <= a for i in range(n))"],
        "n == 2 and Pr(V[0] > 0) == a",
    ),
    ("X == 0", ["E(X) == 0", "X >= 0"], "X >= -1"),
    ("E(X*Y) == E(X)*E(Y)", ["integrable(X)", "integrable(Y)", "independent(X, Y)"], "integrable(X*Y)"),
    ("independent(X + Y, Z)", ["independent(X, Y, Z)"], "independent(X, Z) and independent(Y, Z)"),
    ("Var(mean(V)) == Var(V[0])/n", ["integrable(V[0]**2)", "iid(V)"], "independent(V)"),
    ("Cov(A @ V, A @ V) == A @ Var(V) @ A.T", ["integrable(norm(V)**2)"], "integrable(V)"),
    ("E(X**2) == E(Y**2)", ["integrable(X**2)", "same_law(X, Y)"], "E(X) == E(Y)"),
    ("E(E(X, given=Y)) == E(X)", ["integrable(X)"], "integrable(Y)"),
    ("E(X*Y, given=Z) == Y*E(X, given=Z)", ["integrable(X)", "integrable(X*Y)", "Y == Z**2"], "Z == Y**2"),
    ("E(X, given=Y) == E(X)", ["integrable(X)", "independent(X, Y)"], "Cov(X, Y) == 0"),
    ("E(X*Y) == 0", ["integrable(X*Y)", "E(X, given=Y) == 0"], "E(X) == 0"),
    ("Pr(X > 0, given=Y > 0) <= 1", ["Pr(Y > 0) > 0"], "Pr(Y >= 0) > 0"),
    ("X + Y ~ Normal(0, 2)", ["X ~ Normal(0, 1)", "Y ~ Normal(0, 1)", "independent(X, Y)"], "Cov(X, Y) == 0"),
    ("X + Y ~ Poisson(3)", ["X ~ Poisson(1)", "Y ~ Poisson(2)", "independent(X, Y)"], "E(X) < E(Y)"),
    ("E(exp(a*X)) == b/(b - a)", ["X ~ Exponential(b)", "a < b"], "a != b"),
    ("Pr(X > a) == exp(-a)", ["X ~ Exponential(1)", "a >= 0"], "a == -1"),
    ("Pr(X == 0) == 0", ["X ~ Normal(0, a)", "a > 0"], "a >= 0"),
    ("entropy(X) == log(2*pi*a)/2 + 1/2", ["X ~ Normal(b, a)", "a > 0"], "a >= 0"),
    ("kl(X, Y) == log(a)", ["X ~ Uniform(0, 1)", "Y ~ Uniform(0, a)", "a >= 1"], "a > 0"),
    ("E(X, given=X + Y) == (X + Y)/2", ["X ~ Normal(0, 1)", "Y ~ Normal(0, 1)", "independent(X, Y)"], "Y != 0"),
    (
        "mutual_information(X, X + Y) == log(2)/2",
        ["X ~ Normal(0, 1)", "Y ~ Normal(0, 1)", "independent(X, Y)"],
        "Y != 0",
    ),
    ("X == E(X)", ["Var(X) == 0"], "Var(X) <= 1"),
    ("E(Z, given=X) == X", ["integrable(X)", "E(Y) == 0", "independent(X, Y)", "Z == X + Y"], "Z <= X + Y"),
    ("E(exp(a*X)) <= exp(a**2/2)", ["abs(X) <= 1", "E(X) == 0"], "E(X) <= 0"),
]


def options(*texts):
    letters = "".join(char if char.isalnum() else " " for char in " ".join(texts)).split()
    letters += ["n"] * bool({"V", "W", "A"} & set(letters))
    return {name: kind for name, kind in TYPES.items() if name in letters}


@pytest.mark.parametrize(("show", "assume", "weaker"), CASES, ids=[case[0] for case in CASES])
def test_it_is_proved_through_the_kernel(show, assume, weaker):
    trusts = trusts_of(show, *assume, **options(show, *assume))
    assert trusts is not None
    assert not any(item.startswith("method:") for item in trusts)


@pytest.mark.parametrize(("show", "assume", "weaker"), CASES, ids=[case[0] for case in CASES])
def test_it_needs_its_last_assumption(show, assume, weaker):
    assert gives_up(show, *assume[:-1], weaker, **options(show, *assume[:-1], weaker))
