"""sympy derives each formula from first principles, and the provers compare it with the claim file's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy

from ....spec.language.core.limits import deep_recursion
from ....spec.language.text.claim import Claim, Origin
from ....spec.language.text.loader import shared_scope
from ....verify.engine.investigation import investigate
from ....verify.engine.jobs import Task
from ....verify.outcomes.evidence import Evidence
from ....verify.outcomes.procedures import exhaustive
from .files import claim_file

_SECONDS = 20
_MOST_NEURONS = 64

a, b, q, r, Gamma, Psi = sympy.symbols("a b q r Gamma Psi")


def _confirm(file: str, how: str, derived: Mapping[str, Any], assume: Sequence[str], seed: int) -> Evidence:
    """Decide that each formula, in the terms of a claim file, equals what was derived for it."""
    written = {formula: str(value.tolist() if value.is_Matrix else value) for formula, value in derived.items()}
    show = " and ".join(f"{formula} == {value}" for formula, value in written.items())
    claim = Claim(show=show, assume=assume, origin=Origin(shared=shared_scope(claim_file(file))))
    with deep_recursion():
        evidence = investigate(Task(claim.statement, _SECONDS, seed=seed))
    steps = (how, *(f"This gives `{formula} == {value}`." for formula, value in written.items()))
    routes = tuple(dict.fromkeys(("sympy", *evidence.routes)))
    return replace(evidence, derivation=steps + evidence.derivation, routes=routes, point=None)


def riccati(seed: int) -> Evidence:
    x, y, p, ratio = sympy.symbols("x y p ratio", positive=True)
    posterior = sympy.cancel(1 / sympy.diff(x**2 / p + (y - x) ** 2, x, 2) * 2)
    roots = sympy.solve(sympy.numer(sympy.together(a**2 * posterior + ratio - p)), p)
    (prior,) = (root for root in roots if root.subs({a: 0, ratio: 1}) > 0)
    how = (
        "In units of r, take the posterior variance from the curvature of the log density, carry it "
        "through the dynamics, and solve for the positive fixed point."
    )
    return _confirm("filter", how, {"steady_prior(a, q)": prior.subs(ratio, q)}, ["q > 0"], seed)


def _closed_loop() -> tuple[Any, Any]:
    x, u, w, v = sympy.symbols("x u w v")
    state = a * x + b * u + w
    step = sympy.Matrix([state, Gamma * u + Psi * (state + v)])
    entry = step.jacobian([w, v])
    return step.jacobian([x, u]), entry * sympy.diag(q, r) * entry.T


def augmented_system(seed: int) -> Evidence:
    M, noise = _closed_loop()
    how = "Differentiate one step of plant and controller in (x, u) and in the noises (w, v)."
    return _confirm("loop", how, {"M": M, "noise": noise}, [], seed)


def covariance(seed: int) -> Evidence:
    M, noise = _closed_loop()
    unknowns = Sx, Sxu, Su = sympy.symbols("Sx Sxu Su")
    Sigma = sympy.Matrix([[Sx, Sxu], [Sxu, Su]])
    gap = (M * Sigma * M.T + noise - Sigma).expand()
    (solution,) = sympy.linsolve([gap[0, 0], gap[0, 1], gap[1, 1]], unknowns)
    # Over the file's own denominator the results are polynomials, and dividing by it needs no proof.
    margin = (sympy.eye(2) - M).det() * (sympy.eye(2) + M).det() * (1 - M.det())
    derived = {f"margin*{name}": sympy.cancel(margin * x) for name, x in zip(unknowns, solution, strict=True)}
    return _confirm("loop", "Solve the Lyapunov equation for its three entries.", derived, ["margin != 0"], seed)


def information(seed: int) -> Evidence:
    S, C, V = sympy.symbols("S C V")
    joint = sympy.Matrix([[S, C], [C, V]])
    precision = joint.inv()
    derived = {
        "state_given_estimate": 1 / precision[0, 0],
        "estimate_given_state": 1 / precision[1, 1],
        "precision_gain": sympy.cancel(S * precision[0, 0]),
    }
    how = "A Gaussian's conditional variances are the reciprocals of its precision matrix's diagonal."
    return _confirm("estimates", how, derived, ["joint"], seed)


def spike_count(seed: int) -> Evidence:
    angle, e, P, cosine = sympy.symbols("angle e P cosine", real=True)

    def read_out(harmonic: int) -> Any:
        wave = sympy.cos(harmonic * angle)
        return (
            wave * 2 * sympy.pi / sympy.integrate(sympy.expand(wave.rewrite(sympy.exp) ** 2), (angle, 0, 2 * sympy.pi))
        )

    rate = sympy.expand_trig((read_out(2) + e * read_out(1)) / P).subs(sympy.cos(angle), cosine)
    (lowest,) = sympy.solve(sympy.diff(rate, cosine), cosine)
    derived = {"rate(cosine)": rate, "lowest": lowest, "offset": sympy.factor(-rate.subs(cosine, lowest))}
    how = "Divide each read-out wave by its mean square, and find where the rate is least in the cosine."
    return _confirm("spikes", how, derived, ["P > 0", "abs(e) <= 4"], seed)


def family(seed: int) -> Evidence:
    S, C, U, G, Z = sympy.symbols("S C U G Z")
    lagged = a * C + b * U
    weights = sympy.Matrix([G, Z])  # of the last action and of y
    (tied,) = sympy.solve(weights.dot([lagged, S]) - C, Z)
    variance = weights.dot(sympy.Matrix([[U, lagged], [lagged, S + r]]) * weights).subs(Z, tied)
    square, linear, constant = sympy.Poly(variance - U, G).all_coeffs()
    derived = {
        "F - Gamma*J": tied.subs(G, Gamma),
        "H": square,
        "centre*H": -linear / 2,
        "excess*H": sympy.factor(linear**2 / 4 - square * constant),
    }
    how = "Hold Cov(x, u) fixed to eliminate Ψ, and complete the square in Γ of the action's variance."
    return _confirm("family", how, derived, ["S != 0", "H != 0"], seed)


def read_out_vectors(seed: int) -> Evidence:
    """Exactly, with cos(2 pi k / N) written as (w^k + w^-k) / 2 for a primitive root of unity w."""
    from flint import fmpz_poly

    def holds(N: int) -> bool:
        modulus = fmpz_poly.cyclotomic(N)
        powers = [fmpz_poly([0] * k + [1]) % modulus for k in range(N)]
        one, xi, zeta = ([powers[h * k % N] + powers[-h * k % N] for k in range(N)] for h in range(3))

        def dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
            return sum(x * y for x, y in zip(left, right, strict=True)) % modulus

        orthogonal = dot(xi, zeta) == dot(xi, one) == dot(zeta, one) == 0
        return bool(orthogonal and dot(xi, xi) == dot(zeta, zeta) == 2 * N)

    cases = ({"N": N} for N in range(5, _MOST_NEURONS + 1))
    return exhaustive(cases, holds, extent=f"5 to {_MOST_NEURONS} neurons", size_limit=_MOST_NEURONS)
