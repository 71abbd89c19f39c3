import re

import pytest
from checking import gives_up, proves, trusts_of

TYPES = {
    **dict.fromkeys(["S", "A", "T"], "size"),
    **dict.fromkeys(["g", "c"], "real"),
    **dict.fromkeys(["U", "V", "W", "b"], "real[S]"),
    **dict.fromkeys(["mu", "nu"], "simplex[S]"),
    **dict.fromkeys(["M", "N"], "simplex[S,S]"),
    "G": "real[S,S]",
    "P": "simplex[S,A,S]",
    "r": "real[S,A]",
    "p": "simplex[S,A]",
    "act": "int[S]",
    "X": "real[T+1,S]",
    "Y": "real[inf,S]",
}
LET = {
    "q(v, s, a)": "r[s,a] + g*P[s,a] @ v",
    "best(v)": "[max(q(v, s, a) for a in range(A)) for s in range(S)]",
    "mixed(v)": "[sum(p[s,a]*q(v, s, a) for a in range(A)) for s in range(S)]",
}
DISCOUNTED = "0 <= g < 1"
CLOSE = "all(norm(M[s] - N[s], 1) <= c for s in range(S))"
GREEDY = "all(act[s] in argmax(q(U, s, a) for a in range(A)) for s in range(S))"
FOLLOWED = "all(W[s] == q(W, s, act[s]) for s in range(S))"
WEIGHTS = "all(G[i,j] >= 0 for i in range(S) for j in range(S))"


def options(*texts):
    words = set(re.findall(r"\w+", " ".join(texts)))
    let = LET if words & {"q", "best", "mixed"} else {}
    words |= {"S"} | ({"A", "P", "r", "g", "p"} if let else set()) | ({"T"} if "X" in words else set())
    return {"only": ("averages", "norms"), "let": let, **{name: TYPES[name] for name in TYPES if name in words}}


@pytest.mark.parametrize(
    "claim",
    [
        ("min(V) <= M @ V",),
        ("norm(best(U) - best(V), inf) <= g*norm(U - V, inf)", DISCOUNTED),
        ("U == V", DISCOUNTED, "U == best(U)", "V == best(V)"),
        ("V - W <= 2*g/(1 - g)*norm(U - V, inf)", DISCOUNTED, "V == best(V)", GREEDY, FOLLOWED),
        ("V - W <= g*c/(2*(1 - g)**2)", DISCOUNTED, "0 <= b <= 1", CLOSE, "V == b + g*M @ V", "W == b + g*N @ W"),
        ("norm(inv(eye(S) - g*M) @ b, inf) <= norm(b, inf)/(1 - g)", DISCOUNTED),
        ("inv(eye(S) - g*M)[0, S - 1] >= 0", DISCOUNTED),
        ("sum(mu @ inv(eye(S) - g*M)) == 1/(1 - g)", DISCOUNTED),
        ("V >= 0", DISCOUNTED, "V == mu + g*V @ M"),
        ("norm(mu @ M - nu @ M, 1) <= norm(mu - nu, 1)",),
        ("abs((mu - nu) @ V) <= norm(mu - nu, 1)*(max(V) - min(V))/2",),
        ("mixed(V) == V", "all(implies(p[s,a] > 0, q(V, s, a) == V[s]) for s in range(S) for a in range(A))"),
        ("norm(G @ V, inf) <= norm(V, inf)", WEIGHTS, "all(sum(G[s]) <= 1 for s in range(S))"),
        ("V <= norm(b, inf)", DISCOUNTED, "all(V[s] == max(b[s], g*M[s] @ V) for s in range(S))"),
        ("all(max(X[t+1]) <= max(X[t]) for t in range(T))", "all(X[t+1] == M @ X[t] for t in range(T))"),
        ("all(max(Y[t+1]) <= max(Y[t]) for t in range(inf))", "all(Y[t+1] == M @ Y[t] for t in range(inf))"),
    ],
    ids=lambda claim: claim[0],
)
def test_true_claims(claim):
    assert proves(*claim, **options(*claim))


def test_a_combination_with_constant_weights_trusts_nothing():
    claim = "abs(U @ V) <= norm(U, 1)*norm(V, inf)"
    assert trusts_of(claim, **options(claim)) == set()


@pytest.mark.parametrize(
    "claim",
    [
        ("V @ M <= max(V)",),  # the columns are no distributions
        ("M @ V < max(V)",),
        ("G @ V <= max(V)", "all(sum(G[s]) == 1 for s in range(S))"),  # a weight may be negative
        ("G @ V <= max(V)", WEIGHTS, "all(sum(G[s]) <= 1 for s in range(S))"),  # and so may the maximum
        ("G @ V <= max(V)", WEIGHTS, "all(sum(G[s]) == 1 for s in range(1, S))"),
        ("V <= 0", "0 <= g <= 1", "V == g*M @ V"),
        ("V <= 0", "g < 1", "V == g*M @ V"),
        ("V <= 0", DISCOUNTED, "V >= g*M @ V"),
        ("norm(M @ V, 1) <= norm(V, 1)",),
        ("abs(U @ V) <= norm(U, 1)*(max(V) - min(V))/2",),  # only a sum of zero may be centred
        ("norm(mu - nu, 1) <= 1",),
        ("max(U) - max(V) <= min(U - V)",),
        ("det(eye(S) - g*M) != 0", "0 <= g <= 1"),
    ],
    ids=lambda claim: "; ".join(claim),
)
def test_false_claims(claim):
    assert gives_up(*claim, **options(*claim))
