"""Eigenvalues, norms, powers, roots, ranks and blocks at every size. Each case is `show; assumption; ...`."""

import re

import pytest
from checking import decide, gives_up, trusts_of

from lemmata import Verdict

TYPES = {
    **dict.fromkeys("nmk", "size"),
    **dict.fromkeys("ABCPQ", "real[n,n]"),
    **dict.fromkeys("xyz", "real[n]"),
    **dict.fromkeys("abr", "real"),
    "X": "real[m,n]",
    "G": "real[n,m]",
    "R": "real[m,m]",
    "u": "real[m]",
    "j": "int",
}
TRUE = [
    "eigmin(A)*norm(x)**2 <= x @ A @ x <= eigmax(A)*norm(x)**2; symmetric(A)",
    "eigmin(A)*trace(B) <= trace(A @ B) <= eigmax(A)*trace(B); symmetric(A); psd(B)",
    "eigmin(A) + eigmin(B) <= eigmin(A + B) <= eigmin(A) + eigmax(B); symmetric(A); symmetric(B)",
    "abs(eigmin(A) - eigmin(B)) <= norm(A - B, 2); symmetric(A); symmetric(B)",
    "iff(pd(A), eigmin(A) > 0); symmetric(A)",
    "eigmax(inv(A)) == 1/eigmin(A); pd(A)",
    "norm(eye(n) - r*A, 2) <= 1 - r*a; psd(A - a*eye(n)); psd(b*eye(n) - A); 0 < a <= b; 0 < r <= 1/b",
    "norm((eye(n) - A/eigmax(A)) @ x) <= (1 - eigmin(A)/eigmax(A))*norm(x); pd(A)",
    "norm(inv(X.T @ X + a*eye(n)) @ X.T, 2) <= 1/(2*sqrt(a)); a > 0",
    "abs(u @ X @ x) <= norm(X, 2)*norm(u)*norm(x)",
    "norm(A @ B @ C) <= norm(A, 2)*norm(B)*norm(C, 2)",
    "norm(inv(A) - inv(B), 2) <= norm(inv(A), 2)*norm(inv(B), 2)*norm(A - B, 2); det(A) != 0; det(B) != 0",
    "norm(inv(A + B), 2)*(1 - a*b) <= a; det(A) != 0; norm(inv(A), 2) == a; norm(B, 2) <= b; a*b < 1",
    "abs(trace(A @ B)) <= norm(A, 2)*trace(B); psd(B)",
    "norm(A**k - B**k, 2) <= k*r**(k - 1)*norm(A - B, 2); norm(A, 2) <= r; norm(B, 2) <= r",
    "(eye(n) - A) @ sum(A**i for i in range(k)) == eye(n) - A**k",
    "A**3 @ A**-2 == A; det(A) != 0",
    "A**k @ x == a**k*x; A @ x == a*x",
    "psd(sqrtm(B) - sqrtm(A)); psd(A); psd(B - A)",
    "sqrtm(inv(A)) == inv(sqrtm(A)); pd(A)",
    "trace(X @ inv(X.T @ X) @ X.T) == n; rank(X) == n",
    "det(X @ X.T) != 0; rank(X) == m",
    "rank(X @ A) <= min(rank(X), rank(A))",
    "rank(P) == trace(P); P @ P == P",
    "block([[A, G], [X, R]]) @ block([x, u]) == block([A @ x + G @ u, X @ x + R @ u])",
    "iff(psd(block([[A, G], [G.T, R]])), psd(R - G.T @ inv(A) @ G)); pd(A); symmetric(R)",
    "det(block([[A, G], [zeros(m, n), R]])) == det(A)*det(R)",
    "iff(psd(block([[A, x], [x, a]])), x @ inv(A) @ x <= a); pd(A)",
    "spectral_radius(A) < 1; pd(P); pd(Q); P == A @ P @ A.T + Q",
    "det(eye(n) - A) != 0; spectral_radius(A) < 1",
    "psd(P); spectral_radius(A) < 1; symmetric(P); psd(Q); P == A.T @ P @ A + Q",
    "abs(a) <= spectral_radius(A); A @ x == a*x; norm(x) > 0",
    "gamma(a + 2) == a*(a + 1)*gamma(a); a > 0",
]
# Each lacks one side condition of a true claim.
FALSE = [
    "trace(A @ B) <= eigmax(A)*trace(B); psd(A); symmetric(B)",
    "eigmin(A + B) <= eigmin(A) + eigmin(B); symmetric(A); symmetric(B)",
    "eigmin(A) > 0; psd(A)",
    "eigmax(a*A) == a*eigmax(A); symmetric(A)",
    "norm(A, 2) == eigmax(A); symmetric(A)",
    "norm(a*A, 2) <= a*norm(A, 2)",
    "norm(A @ x) <= spectral_radius(A)*norm(x)",
    "norm(A @ B) <= norm(A, 2)*norm(B, 2)",
    "det(eye(n) - A) != 0; norm(A, 2) <= 1",
    "norm(A, 2) <= a; psd(a**2*eye(n) - A.T @ A)",
    "eigmin(A)**n <= det(A); symmetric(A)",
    "norm(A**j, 2) <= norm(A, 2)**j; det(A) != 0",
    "(A @ B)**k == A**k @ B**k",
    "sqrtm(A @ A) == A; symmetric(A)",
    "pd(sqrtm(A)); psd(A)",
    "psd(B @ B - A @ A); psd(A); psd(B - A)",
    "det(X.T @ X) != 0; rank(X) == m",
    "rank(A @ B) == rank(A)",
    "iff(psd(block([[A, G], [G.T, R]])), psd(R - G.T @ inv(A) @ G)); symmetric(A); det(A) != 0",
    "psd(block([[A, G], [X, R]])); pd(A); psd(R - X @ inv(A) @ G)",
    "det(block([[A, G], [X, R]])) == det(A)*det(R)",
    "spectral_radius(A) < 1; pd(P); psd(P - A.T @ P @ A)",
    "spectral_radius(A) < 1; symmetric(P); pd(P - A.T @ P @ A)",
    "psd(P); symmetric(P); pd(P - A.T @ P @ A)",
]
UNDEFINED = [
    "eigmax(A) <= norm(A, 2)",
    "sqrtm(A) @ sqrtm(A) == A; symmetric(A)",
    "A**j @ A == A**(j + 1)",
    "gamma(a + 1) == a*gamma(a)",
]


def parts(case):
    names = set(re.findall(r"\w+", case)) & set(TYPES)
    names |= {size for name in names for size in re.findall("[nm]", TYPES[name].partition("[")[2])}
    return case.split("; "), {name: type_ for name, type_ in TYPES.items() if name in names}


@pytest.mark.parametrize("case", TRUE)
def test_true_claims_have_checked_proofs(case):
    texts, variables = parts(case)
    assert trusts_of(*texts, **variables) <= {"solver:z3"}


def test_a_classical_theorem_is_named():
    texts, variables = parts("rank(A + outer(x, y)) <= rank(A) + 1")
    assert "theorem:rank-sum" in trusts_of(*texts, **variables)


@pytest.mark.parametrize("case", FALSE + UNDEFINED)
def test_the_search_finds_each_missing_side_condition(case):
    texts, variables = parts(case)
    assert decide(*texts, **variables).verdict is (Verdict.REFUTED if case in FALSE else Verdict.UNDEFINED)


@pytest.mark.parametrize("case", [FALSE[k] for k in (2, 9, 14, 16, 21)])
def test_the_provers_alone_prove_no_false_claim(case):
    texts, variables = parts(case)
    assert gives_up(*texts, only=("matrix functions",), **variables)
