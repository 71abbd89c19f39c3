"""The regret paper's checks in Python. Each module is imported only when one of its checks runs."""

from ....verify.outcomes.procedures import Procedure

__all__ = ["PROCEDURES"]


def _procedure(name: str, run: str, source: str, title: str, tag: str, accept: str) -> Procedure:
    return Procedure(
        id=f"regret-{name}",
        run=f"{__name__}.{run}",
        source=source,
        title=title,
        show=title,
        tags=("regret", tag),
        accept=accept,
    )


def _enumerated(name: str, function: str, source: str, title: str) -> Procedure:
    return _procedure(name, f"enumerations:{function}", source, title, "enumeration", "bounded")


def _drawn(name: str, function: str, source: str, title: str) -> Procedure:
    return _procedure(name, f"drawn:{function}", source, title, "drawn", "tested")


def _solver(name: str, source: str, title: str) -> Procedure:
    return _procedure(f"solver-{name}", f"solver:{name.replace('-', '_')}", source, title, "solver", "tested")


PROCEDURES = (
    _enumerated(
        "theorem-1-enumerated",
        "deletion_equals_policy",
        "Definition 2, Theorem 1",
        "The cheapest of all deletion sets costs what the best of all sure policies loses",
    ),
    _enumerated(
        "theorem-3-colouring",
        "colourings",
        "Theorem 3, Proposition A2",
        "The representations with no regret are the proper colourings of the graph of disagreeing histories",
    ),
    _enumerated(
        "theorem-3-unique-enumerated",
        "unique_minimum",
        "Theorem 3.3, Proposition A2.3",
        "If every point is informative, the only minimal representation groups histories by all their bets",
    ),
    _enumerated(
        "proposition-3-rate",
        "estimation_rate",
        "Section 5.1.4",
        "N samples leave a mean error in p of at most 1/(2 sqrt(N)), and so in the floor of at most 2/sqrt(N)",
    ),
    _enumerated(
        "proposition-4-worst-case",
        "worst_case",
        "Proposition 4, Example 2",
        "N subsystems on n points need at worst min(n, 2^N) shared states",
    ),
    _drawn(
        "corollary-1-drawn",
        "decomposition",
        "Corollary 1",
        "A mixed policy's regret is the cheapest deletion plus the execution cost",
    ),
    _drawn(
        "corollary-2-drawn",
        "informative_bounds",
        "Corollary 2",
        "The least regret on the informative region lies between c(gamma) K_gamma and K_gamma",
    ),
    _drawn(
        "proposition-3-drawn",
        "stability",
        "Proposition 3",
        "Both stability bounds hold on whole supports, the second even where labels change",
    ),
    _solver("floor", "Theorem 1", "`regret_floor` gives K_rho"),
    _solver(
        "decomposition",
        "Corollary 1, Remark 5",
        "`decompose` gives the regret, its two parts, an optimal policy and a cheapest deletion set",
    ),
    _solver("informative", "Corollary 2", "`informative_floor` gives K_gamma and its bounds"),
    _solver("weakness", "Corollaries 3 to 5", "`decompose` gives W*, exp(-K) and the free-energy bound"),
    _solver("stability", "Proposition 3", "`stability_bound` gives both bounds"),
    _solver("multiclass", "Theorem 2", "The multi-class floor and deletion cost give their two formulas"),
    _solver("measurable", "Proposition A1", "Quadrature of step functions gives the finite K_rho"),
    _solver("minimal", "Theorem 3", "`minimal_representations` finds what a search of all partitions does"),
    _solver("coordination", "Proposition 4", "`coordination_cost` finds what a search of all partitions does"),
)
