"""The control paper's checks that need Python. Each module loads only when its check runs."""

from ....verify.outcomes.procedures import Procedure

__all__ = ["PROCEDURES"]

_ACCEPT = {"derivations": "proved", "formulas": "tested", "samples": "tested"}
_TAGS = {"derivations": "derivation", "formulas": "cross-check", "samples": "solver"}


def _check(name: str, run: str, source: str, title: str, show: str, accept: str = "") -> Procedure:
    module = run.partition(":")[0]
    return Procedure(
        id=f"control-{name}",
        run=f"{__name__}.{run}",
        source=source,
        title=title,
        show=show,
        tags=(_TAGS[module],),
        accept=accept or _ACCEPT[module],
    )


PROCEDURES = (
    _check(
        "derive-riccati",
        "derivations:riccati",
        "Section 3.2",
        "The Riccati solution, derived",
        "The positive fixed point that sympy derives from Bayes' rule is `steady_prior`.",
    ),
    _check(
        "derive-augmented-system",
        "derivations:augmented_system",
        "Section 3.2",
        "The augmented system, derived",
        "The transition and noise matrices that sympy derives from Equation 1 are `M` and `noise`.",
    ),
    _check(
        "derive-covariance",
        "derivations:covariance",
        "Section 3.2",
        "The stationary covariance, derived",
        "sympy's solution of the Lyapunov equation is `Sx`, `Sxu` and `Su`.",
    ),
    _check(
        "derive-information",
        "derivations:information",
        "Equation 16",
        "The information terms, derived",
        "The conditional variances that sympy derives from the joint precision are those of the claims.",
    ),
    _check(
        "derive-spike-count",
        "derivations:spike_count",
        "Equation 9",
        "The spike count, derived",
        "The least offset that sympy derives from the read-out waves is `offset`, for |e| up to 4.",
    ),
    _check(
        "derive-family",
        "derivations:family",
        "Appendix B",
        "The family of solutions, derived",
        "The quadratic in Γ that sympy derives from a fixed covariance has `centre`, `H` and `excess`.",
    ),
    _check(
        "read-out-vectors",
        "derivations:read_out_vectors",
        "Equation 8",
        "The read-out vectors are orthogonal",
        "From 5 neurons on, ξ, ζ and 1 are orthogonal, and ξ and ζ have squared norm 1/(2N).",
        accept="bounded",
    ),
    _check(
        "solver-riccati",
        "formulas:riccati",
        "Section 3.2",
        "The solver's Kalman filter",
        "Its gain and variance are `steady_gain` and r times that.",
    ),
    _check(
        "solver-covariance",
        "formulas:covariance",
        "Section 3.2",
        "The solver's stationary covariance",
        "It is `Sigma`.",
    ),
    _check(
        "solver-information",
        "formulas:information",
        "Equation 5",
        "The solver's information terms",
        "They are `observation_bits` and `action_bits`.",
    ),
    _check(
        "solver-loss",
        "formulas:loss",
        "Equation 5",
        "The solver's loss and gradient",
        "They are `loss` and its derivatives in Γ and Ψ.",
    ),
    _check(
        "solver-general-loss",
        "formulas:general_loss",
        "Equations 3 to 5",
        "The solver's loss for a plant with one input, one sensor and singular noise",
        "It and its information terms are `loss`, `observation_bits` and `estimate_bits`.",
    ),
    _check(
        "solver-optimum",
        "formulas:lossy_optimum",
        "Problem 5",
        "The solver's lossy optimum",
        "Its variance, gain and two filters are those that the conditions `optimal` give.",
    ),
    _check("solver-spike-offset", "formulas:spike_offset", "Equation 9", "The solver's spike count", "It is `offset`."),
    _check(
        "sampled-family",
        "samples:family",
        "Appendix B",
        "The mended family, in up to 5 dimensions",
        "Any orthogonal Θ keeps the covariance and the loss.",
    ),
    _check(
        "sampled-printed-family",
        "samples:printed_family",
        "Equation 24",
        "The printed family fails in 2 to 5 dimensions",
        "A random Θ in Equation 24 changes the covariance.",
    ),
    _check(
        "sampled-classic-limit",
        "samples:classic_limit",
        "Section 4.1",
        "Without a price, the optimum is classic LQG",
        "It has the Kalman filter's error and the Riccati cost, and no other controller is equivalent.",
    ),
    _check(
        "sampled-three-directions",
        "samples:three_directions",
        "Figure 3",
        "Attention goes to the volatile direction",
        "A volatile, a nearly stable and a stable direction are optimal, lossy and off, "
        "and the general solver's loss is the sum of their closed forms.",
    ),
    _check(
        "sampled-simulation",
        "samples:simulation",
        "Section 4",
        "Simulation agrees with the covariance",
        "The covariance of 3,000 simulated steps is within 25% of the predicted one.",
    ),
    _check(
        "sampled-spiking",
        "samples:spiking",
        "Appendix A.1",
        "Poisson neurons carry the filter",
        "400 neurons track the exact estimate within 15%, and fire within 2% of the mended count.",
    ),
)
