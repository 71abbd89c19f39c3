"""Each case is `show; assumption; ...`. The false ones fail one side condition of a rule that proves a true one."""

import re

import pytest
from checking import gives_up, trusts_of

_TYPES = {
    "A B C P Q S": "real[n,n]",
    "H V": "real[m,n]",
    "K U X": "real[n,m]",
    "R W": "real[m,m]",
    "u v x y": "real[n]",
    "F G": "real[2,2]",
    "M": "real[4,4]",
    "c L mu t": "real",
    "i j": "int",
    "e g": "real[n,1]",
    "r": "real[1,1]",
    "w z": "int[n]",
    "d_F": "real[2]",
    "l_F": "real[2,2]",
}


def variables(case):
    used = set(re.findall(r"(?<!\.)\b\w+", case))
    types = {name: kind for names, kind in _TYPES.items() for name in names.split() if name in used}
    sizes = {size: "size" for size in "nm" if re.search(rf"\b{size}\b", " ".join([case, *types.values()]))}
    return sizes | types


def unchecked(case, method):
    found = trusts_of(*case.split("; "), only=(method,), **variables(case))
    assert found is not None
    return {item for item in found if not item.startswith("solver:")}


GAIN = "(P @ H.T @ inv(H @ P @ H.T + R))"
TRUE = [
    "psd(A @ B); psd(A); psd(B); A @ B == B @ A",
    "norm(A @ x)**2 <= L*(x @ A @ x); psd(A); psd(L*eye(n) - A)",
    # equations
    "inv(A) - inv(B) == inv(A) @ (B - A) @ inv(B); det(A) != 0; det(B) != 0",
    "inv(X.T @ X + c*eye(m)) @ X.T == X.T @ inv(X @ X.T + c*eye(n)); c > 0",
    "inv(A + U @ W @ U.T) == inv(A) - inv(A) @ U @ inv(inv(W) + U.T @ inv(A) @ U) @ U.T @ inv(A); pd(A); pd(W)",
    "inv(A + outer(u, v)) == inv(A) - outer(inv(A) @ u, v @ inv(A))/(1 + v @ inv(A) @ u); det(A) != 0; "
    "1 + v @ inv(A) @ u != 0",
    f"{GAIN} == inv(inv(P) + H.T @ inv(R) @ H) @ H.T @ inv(R); pd(P); pd(R)",
    "trace(A @ B @ C) == trace(C @ A @ B)",
    "trace(X @ inv(X.T @ X) @ X.T) == m; det(X.T @ X) != 0",
    "B @ A == eye(n); A @ B == eye(n)",
    "A @ x == 0*x; psd(A); x @ A @ x == 0",
    "A == B; psd(A - B); psd(B - A)",
    "x @ y == 0; A == A.T; A @ x == c*x; A @ y == t*y; c != t",
    "trace(P @ Q) == trace(S @ C); P == A @ P @ A.T + C; S == A.T @ S @ A + Q",
    "inv(inv(A + B)) == B + A; det(A + B) != 0",
    "c*x == t*x; c**3 == t**3",
    "t*A + c*A == A; t + c == 1",
    "(sqrt(c)*A) @ (sqrt(c)*A) == c*(A @ A); c >= 0",
    "A @ B == 0*A; psd(A); psd(B); trace(A @ B) == 0",
    # 1 by 1 matrices are numbers
    "e.T @ A @ g == g.T @ A.T @ e",
    "e @ e.T @ x == (e.T @ x)[0]*(e @ [1])",
    "det(A + e @ g.T) == det(A)*(1 + (g.T @ inv(A) @ e)[0, 0]); det(A) != 0",
    "psd(P - P @ e @ inv(r + e.T @ P @ e) @ e.T @ P); pd(r); psd(P)",
    # invertibility and determinants
    "det(A) == 0; A @ x == 0*x; x @ x > 0",
    "det(eye(n) + S) != 0; S.T == -S",
    "det(eye(n) + A @ B) != 0; psd(A); psd(B)",
    "det(eye(n) + U @ V) == det(eye(m) + V @ U)",
    "det(A + outer(u, u)) == det(A)*(1 + u @ inv(A) @ u); pd(A)",
    "det(inv(P) @ A @ P - t*eye(n)) == det(A - t*eye(n)); det(P) != 0",
    "det(c*A @ B.T) == c**n*det(A)*det(B)",
    "det(c*eye(n) + U @ V)*c**m == c**n*det(c*eye(m) + V @ U); c > 0",
    "det(A.T @ B + A.T) == det(A)*det(B + eye(n))",
    "det(X.T @ X + c*eye(m)) > 0; c > 0",
    "det(diag(x) + A) != 0; all(x[k] > 0 for k in range(n)); psd(A)",
    # the semidefinite order
    "psd((eye(n) - K @ H) @ P @ (eye(n) - K @ H).T + K @ R @ K.T); psd(P); psd(R)",
    "psd(inv(B) - inv(A)); pd(B); psd(A - B)",
    f"psd(P - {GAIN} @ H @ P); psd(P); pd(R)",
    "psd(t*inv(A) + (1 - t)*inv(B) - inv(t*A + (1 - t)*B)); pd(A); pd(B); 0 <= t <= 1",
    "psd(n*eye(n) - [[1 for a in range(n)] for b in range(n)])",
    "pd(P); pd(Q); psd(P); P == A.T @ P @ A + Q",
    "pd(B.T @ A @ B); pd(A); det(B) != 0",
    "pd(t*A + (1 - t)*B); pd(A); pd(B); 0 <= t <= 1",
    "pd(eye(n) - outer(x, x)); x @ x < 1",
    "psd(X.T @ diag(x) @ X); all(x[k] >= 0 for k in range(n))",
    "iff(psd(A - X @ inv(R) @ X.T), psd(R - X.T @ inv(A) @ X)); pd(A); pd(R)",
    # numbers
    "trace(A @ B) >= 0; psd(A); psd(B)",
    "trace(A @ B) <= trace(A)*trace(B); psd(A); psd(B)",
    "trace(A) > 0; pd(A)",
    "x @ y <= c*(x @ x)/2 + (y @ y)/(2*c); c > 0",
    "(x @ y)**2 <= (x @ A @ x)*(y @ inv(A) @ y); pd(A)",
    "(x @ u)**2 + (x @ v)**2 <= x @ x; u @ u == 1; v @ v == 1; u @ v == 0",
    "x @ inv(A + outer(x, x)) @ x < 1; pd(A)",
    "norm(x - y - t*(u - v)) <= norm(x - y); L > 0; 0 < t <= 2/L; (u - v) @ (x - y) >= norm(u - v)**2/L",
    "norm(x + y)**2 <= 4*t**2; norm(x) <= t; norm(y) <= t",
    "(x + y) @ (x - y) >= 0; norm(x) == norm(y)",
    "(x + y) @ (x - y) < 0; norm(x) < norm(y)",
    "trace(A @ B) > 0; pd(A); pd(B)",
    "trace(A @ A) <= trace(A)**2; psd(A)",
    "x @ A @ x > 0; pd(A); any(x[k] != 0 for k in range(n))",
    "A @ x != 0*x; det(A) != 0; x != 0*x",
    "(z @ w)**2 <= (z @ z)*(w @ w)",
    "all(A[k, k] >= 0 for k in range(n)); psd(A)",
    "A[i, j]**2 <= A[i, i]*A[j, j]; psd(A); 0 <= i < n; 0 <= j < n",
    "c**2 < 1; pd(P); pd(P - A.T @ P @ A); A @ x == c*x; x @ x > 0",
]
FALSE = [
    "A @ B == B @ A",
    "inv(A @ B) == inv(A) @ inv(B); det(A) != 0; det(B) != 0",
    "x @ A @ y == y @ A @ x",
    "trace(A @ B @ C) == trace(B @ A @ C)",
    "trace(X @ inv(X.T @ X) @ X.T) == n; det(X.T @ X) != 0",
    "U @ V == eye(n); V @ U == eye(m)",
    "A == B; c*A == c*B",
    "A @ x == 0*x; A == A.T; x @ A @ x == 0",
    "A == 0*A; A @ A == 0*A",
    "x @ y == 0; A @ x == c*x; A @ y == t*y; c != t",
    "det(X.T @ X + c*eye(m)) != 0; c >= 0",
    "det(A) != 0; psd(A)",
    "det(A + outer(u, v)) != 0; det(A) != 0",
    "det(c*eye(n) + U @ V) == det(c*eye(m) + V @ U); c > 0",
    "det(U @ V) == det(V @ U)",
    "det(c*A) == c*det(A)",
    "det(A) >= det(B); psd(A - B); B == B.T",
    "det(A) > 0; psd(A)",
    "det(2*eye(n - 1)) >= 2*det(eye(n - 1))",
    "psd(A @ B); psd(A); psd(B)",
    "psd(A @ A)",
    "psd(A); psd(A + A.T)",
    "psd(c*A); psd(A)",
    "psd(A @ A - B @ B); psd(B); psd(A - B)",
    "psd(inv(B) - inv(A)); det(A) != 0; det(B) != 0; B == B.T; psd(A - B)",
    "psd(inv(A)); A == A.T; det(A) != 0",
    "psd(diag(x))",
    "psd(eye(n) - [[1 for a in range(n)] for b in range(n)])",
    "psd([[a for a in range(n)] for b in range(n)])",
    "det(A) == 0; A @ x == 0*x",
    "trace(P @ Q) == trace(S @ C); P == A @ P @ A.T + C; S == A @ S @ A.T + Q",
    "pd(X.T @ A @ X); pd(A)",
    "pd(t*A + (1 - t)*B); pd(A); psd(B); 0 <= t <= 1",
    "trace(A @ B @ C) >= 0; psd(A); psd(B); psd(C)",
    "trace(A @ B) <= trace(A)*trace(B); A == A.T; psd(B)",
    "trace(eye(n - 1)) > 0",
    "x @ A @ x > 0; pd(A)",
    "x @ A @ x > 0; psd(A); x @ x > 0",
    "x @ y <= c*(x @ x)/2 + (y @ y)/(2*c); c != 0",
    "(x @ A @ y)**2 <= (x @ A @ x)*(y @ A @ y); A == A.T",
    "norm(c*x) <= c*norm(x)",
    "norm(x) <= norm(y); -norm(x) <= norm(y)",
    "norm(x - y - t*(u - v)) <= norm(x - y); L > 0; 0 < t <= 3/L; (u - v) @ (x - y) >= norm(u - v)**2/L",
    "A[i, j] >= 0; psd(A); 0 <= i < n; 0 <= j < n",
    "c**2 < 1; pd(P); pd(P - A.T @ P @ A); A @ x == c*x",
]


@pytest.mark.parametrize("case", TRUE)
def test_true_claims_have_checked_proofs(case):
    assert not unchecked(case, "matrices")


@pytest.mark.parametrize(
    ("theorem", "case"),
    [
        ("minkowski-determinant", "det(A + B) >= det(A) + det(B); psd(A); psd(B)"),
        ("minkowski-determinant", "det(A) <= 1; psd(A); psd(eye(n) - A)"),
    ],
)
def test_a_classical_theorem_is_named(theorem, case):
    assert unchecked(case, "matrices") == {f"theorem:{theorem}"}


@pytest.mark.parametrize(
    "case",
    [
        "log(det(A)) <= trace(A) - n; pd(A)",
        "psd(A @ A @ A - 3*A + 2*eye(n)); psd(A)",
        "trace(inv(B) @ A) - n + log(det(B)/det(A)) >= 0; pd(A); pd(B)",
    ],
)
def test_diagonalising_is_named_as_unchecked(case):
    assert "method:eigenvalues" in unchecked(case, "eigenvalues")


@pytest.mark.parametrize("case", FALSE)
def test_false_claims_are_not(case):
    assert gives_up(*case.split("; "), only=("matrices",), **variables(case))


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("matrix notation", "sum(A[a, b]*x[a]*x[b] for a in range(n) for b in range(n)) >= 0; psd(A)"),
        ("matrix notation", "sum(A[a, b]*B[b, a] + A[a, b] for a in range(n) for b in range(n)) >= 0; psd(A); psd(B)"),
        ("matrix notation", "x @ A @ y == y @ A @ x; all(A[a, b] == A[b, a] for a in range(n) for b in range(n))"),
        ("cholesky", "det(M) <= M[0, 0]*M[1, 1]*M[2, 2]*M[3, 3]; psd(M)"),
        ("cholesky", "det(M) > 0; pd(M)"),
        ("cholesky", "F[0, 0]*G[1, 1] + F[1, 1]*G[0, 0] >= 2*F[0, 1]*G[0, 1]; psd(F); pd(G)"),
        ("cholesky", "F[1, 1] + d_F[0]**2 + l_F[1, 0]**2 >= 0; psd(F)"),
        ("quadratic form", "pd([[1, c], [c, 1 + c**2]])"),
        ("quadratic form", "psd([[F[a, b]*G[a, b] for b in range(2)] for a in range(2)]); psd(F); psd(G)"),
    ],
)
def test_reformulations_prove_true_claims(method, case):
    assert not unchecked(case, method)


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("eigenvalues", "trace(A @ A) >= 0"),
        ("eigenvalues", "A @ B == B @ A; pd(A); pd(B)"),
        ("eigenvalues", "trace(A) == n; pd(A); B == B.T; A == B"),
        ("eigenvalues", "trace(A + 0*B) == n; pd(A); pd(B)"),
        ("eigenvalues", "det(A + 0*B) == 1; pd(A); pd(B)"),
        ("eigenvalues", "psd(inv(A) @ B); pd(A); pd(B)"),
        ("eigenvalues", "psd(A + 0*B - eye(n)); pd(A); pd(B)"),
        ("eigenvalues", "x @ (A + 0*B) @ x == x @ inv(A) @ x; pd(A); pd(B)"),
        ("eigenvalues", "log(det(A)) <= trace(A) - n; A == A.T; det(A) > 0"),
        ("matrix notation", "sum(A[a, b]*x[a]*x[b] for a in range(n) for b in range(a)) >= 0; psd(A)"),
        ("matrix notation", "sum(A[a, b]*A[b, a] for a in range(n) for b in range(n)) >= 0"),
        ("matrix notation", "sum(A[a, a] for a in range(n - 1)) == trace(A)"),
        (
            "matrix notation",
            "A == B; sum(1 if all(A[a, b] == B[a, b] for b in range(n)) else 0 for a in range(n)) >= 1",
        ),
        ("cholesky", "det(F) > 0; psd(F)"),
        ("cholesky", "F[0, 1] >= 0; pd(F)"),
        ("cholesky", "d_F[0] == F[0, 0]; psd(F)"),
        ("cholesky", "F[1, 0] == l_F[1, 0]*F[0, 0]; psd(F)"),
        ("quadratic form", "psd([[1, c], [-c, 1]])"),
        ("quadratic form", "pd([[1, c], [c, c**2]])"),
    ],
)
def test_reformulations_prove_no_false_claim(method, case):
    assert gives_up(*case.split("; "), only=(method,), **variables(case))
