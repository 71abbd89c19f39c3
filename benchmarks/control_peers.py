"""What the control benchmarks compare with: scipy's BFGS on the loss as the paper writes it.

Nothing here uses lemmata's numerics.
"""

import time
import warnings

import numpy as np
from scipy.linalg import solve_discrete_are, solve_discrete_lyapunov
from scipy.optimize import minimize

INFEASIBLE = 1e10


def timed(function, *arguments):
    """Return the result, the wall seconds and the CPU seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments)
    return result, time.perf_counter() - wall, time.process_time() - cpu


def random_problem(rng, n, kind="plain"):
    """A coupled problem. Prices and spectral radii are spread so that all phases occur."""

    def positive():
        root = rng.normal(size=(n, n))
        return (root @ root.T / n + 0.2 * np.eye(n)) * 10 ** rng.uniform(-1, 0.7)

    A = rng.normal(size=(n, n))
    if kind == "singular" and n > 1:
        A = A[:, :-1] @ rng.normal(size=(n - 1, n))
    if kind == "rotation":
        A = np.linalg.qr(A)[0] + 0.05 * rng.normal(size=(n, n))
    A *= rng.uniform(0.8 if kind == "rotation" else 0.4, 1.5) / np.abs(np.linalg.eigvals(A)).max()
    B = np.eye(n) + 0.4 * rng.normal(size=(n, n)) / np.sqrt(n)
    matrices = {name: positive() for name in ("Q", "R", "Cx", "Cu")}
    return {"A": A, "B": B, **matrices, "cn": 10 ** rng.uniform(-1, 1.7)}


def random_plant(rng, n):
    """As `random_problem`, with any number of inputs and sensors, and often noise in only some directions."""
    fields = random_problem(rng, n, rng.choice(["plain", "plain", "rotation"]))
    inputs, outputs, noises = rng.integers(1, n + 1, size=3)
    fields |= {"B": rng.normal(size=(n, inputs)), "Cu": fields["Cu"][:inputs, :inputs], "C": np.eye(n)}
    if rng.random() < 0.7:
        fields |= {"C": rng.normal(size=(outputs, n)), "R": fields["R"][:outputs, :outputs]}
    if rng.random() < 0.5:
        root = np.linalg.cholesky(fields["Q"]) @ np.linalg.qr(rng.normal(size=(n, noises)))[0]
        fields["Q"] = root @ root.T
    return fields


def lqg_start(p):
    """The classic filter and regulator: memory matrix, observation gain and control gain."""
    A, B, identity = p["A"], p["B"], np.eye(len(p["A"]))
    C = p.get("C", identity)
    value = solve_discrete_are(A, B, p["Cx"], p["Cu"])
    gain = -np.linalg.solve(p["Cu"] + B.T @ value @ B, B.T @ value @ A)
    prior = solve_discrete_are(A.T, C.T, (p["Q"] + p["Q"].T) / 2, p["R"])
    kalman = prior @ C.T @ np.linalg.inv(C @ prior @ C.T + p["R"])
    return (identity - kalman @ C) @ (A + B @ gain), kalman, gain


def lyapunov_by_series(M, source):
    """Slower than scipy's bilinear transform, whose errors at poles near -1 can pass for a lower loss."""
    for _ in range(32):
        source, M = source + M @ source @ M.T, M @ M
    return source


def loss_and_gradient(p, G, Z, N, U, with_gradient=True, lyapunov=solve_discrete_lyapunov):
    """The loss of m' = G m + Z y + N n, u = U m, charged for I(x; m). N = 0, U = I is Problem 5."""
    A, B, Q, R = p["A"], p["B"], p["Q"], p["R"]
    n, kappa = len(A), p["cn"] / (2 * np.log(2))
    C = p.get("C", np.eye(n))
    W = Z @ C
    M = np.block([[A, B @ U], [W @ A, G + W @ B @ U]])
    if not np.isfinite(M).all() or np.abs(np.linalg.eigvals(M)).max() > 1 - 1e-7:
        return INFEASIBLE, None
    joint = lyapunov(M, np.block([[Q, Q @ W.T], [W @ Q, W @ Q @ W.T + Z @ R @ Z.T + N @ N.T]]))
    joint = (joint + joint.T) / 2
    Sx, Sm = joint[:n, :n], joint[n:, n:]
    # A nearly singular Sm lets rounding errors pass for gains.
    if np.linalg.eigvalsh(joint)[0] <= 0 or np.linalg.cond(Sm) > 1e8:
        return INFEASIBLE, None
    regression = np.linalg.solve(Sm, joint[n:, :n]).T
    P = Sx - regression @ joint[n:, :n]
    Sy = C @ Sx @ C.T + R
    logs = sum(sign * np.linalg.slogdet(m)[1] for sign, m in ((1, Sy), (-1, R), (1, Sx), (-1, P)))
    loss = np.vdot(p["Cx"], Sx) + np.vdot(U.T @ p["Cu"] @ U, Sm) + kappa * logs
    if not with_gradient:
        return loss, None
    error = np.hstack([np.eye(n), -regression])
    weight = -kappa * error.T @ np.linalg.solve(P, error)
    weight[:n, :n] += p["Cx"] + kappa * (np.linalg.inv(Sx) + C.T @ np.linalg.inv(Sy) @ C)
    weight[n:, n:] += U.T @ p["Cu"] @ U
    adjoint = lyapunov(M.T, weight)
    in_M = 2 * adjoint @ M @ joint[:, n:]
    in_Z = 2 * (adjoint[n:] @ joint[:, :n] @ C.T + adjoint[n:, n:] @ Z @ R)
    in_U = B.T @ (in_M[:n] + W.T @ in_M[n:]) + 2 * p["Cu"] @ U @ Sm
    return loss, np.concatenate([in_M[n:], in_Z, 2 * adjoint[n:, n:] @ N, in_U], axis=None)


def plain_bfgs(p):
    """One start of BFGS with finite differences on Gamma and Psi, from classic LQG."""
    n = len(p["A"])
    keep, kalman, gain = lqg_start(p)
    start = np.stack([gain @ keep @ np.linalg.inv(gain), gain @ kalman])

    def loss(flat):
        return loss_and_gradient(p, *flat.reshape(2, n, n), np.zeros((n, n)), np.eye(n), False)[0]

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return minimize(loss, start.ravel(), method="BFGS").fun


def multistart(p, rng, starts, noisy=True):
    """The best of several adjoint-gradient BFGS runs from around classic LQG.

    A noisy memory makes the problem smoother, and for a square plant leaves its minimum as it is.
    """
    n = len(p["A"])
    keep, kalman, gain = lqg_start(p)
    parts = [keep, kalman, np.zeros((n, n if noisy else 0)), gain]
    centre, ends = np.concatenate(parts, axis=None), np.cumsum([part.size for part in parts])

    def matrices(flat):
        return [piece.reshape(part.shape) for piece, part in zip(np.split(flat, ends[:-1]), parts, strict=True)]

    def objective(flat):
        loss, gradient = loss_and_gradient(p, *matrices(flat))
        return loss, np.zeros_like(flat) if gradient is None else gradient

    losses = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(starts):
            shake = rng.normal(size=centre.shape)
            while objective(centre + shake)[0] == INFEASIBLE and np.abs(shake).max() > 1e-9:
                shake *= 0.7
            end = minimize(objective, centre + shake, jac=True, options={"gtol": 1e-6, "maxiter": 600}).x
            losses.append(loss_and_gradient(p, *matrices(end), False, lyapunov_by_series)[0])
    return min(losses)


def simulated_loss(p, alpha, beta, L, rng, runs=400, steps=1500):
    """The loss of the sample covariance of (x, e) over many runs from rest, after they have settled."""
    A, B, C, R, n = p["A"], p["B"], p["C"], p["R"], len(p["A"])
    variances, axes = np.linalg.eigh(p["Q"])
    process, sensor = axes * np.sqrt(np.maximum(variances, 0)), np.linalg.cholesky(R)
    slowest = np.abs(np.linalg.eigvals(np.block([[A, B @ L], [beta @ C @ A, alpha + beta @ C @ B @ L]]))).max()
    x, e, joint = np.zeros((n, runs)), np.zeros((n, runs)), np.zeros((2 * n, 2 * n))
    for step in range(-min(int(6 / (1 - slowest)), 10**5), steps):
        x = A @ x + B @ L @ e + process @ rng.normal(size=(n, runs))
        e = alpha @ e + beta @ (C @ x + sensor @ rng.normal(size=(len(R), runs)))
        if step >= 0:
            both = np.vstack([x, e])
            joint += both @ both.T / (runs * steps)
    Sx, Se = joint[:n, :n], joint[n:, n:]
    P = Sx - joint[:n, n:] @ np.linalg.pinv(Se, rcond=1e-12, hermitian=True) @ joint[n:, :n]
    logs = sum(sign * np.linalg.slogdet(m)[1] for sign, m in ((1, C @ Sx @ C.T + R), (-1, R), (1, Sx), (-1, P)))
    return np.vdot(p["Cx"], Sx) + np.vdot(L.T @ p["Cu"] @ L, Se) + p["cn"] * logs / (2 * np.log(2))
