"""The solver, held to the formulas of the claim files, and to brute force where there is no formula."""

import math
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies

from ....solvers import regret
from ....spec.language.meaning.evaluate import evaluate
from ....spec.language.text.claim import Claim, Origin
from ....spec.language.text.compiler import Compiler
from ....spec.language.text.loader import BUILT_IN_FOLDER, shared_scope
from ....verify.outcomes.evidence import Evidence
from ....verify.outcomes.procedures import sampled
from . import definitions as paper
from .definitions import Bets, Partition
from .supports import SUPPORTS

Array = Any
Solve = Callable[[Array, Array, Array, Array, bool], Sequence[Any]]  # weights, p, cells, other, exact

_EXAMPLES = 80
_TOLERANCE = 1e-9
_VARIABLES = {"n": "size", "mu": "real[n]", "p": "real[n]", "c": "int[n]", "other": "real[n]"}
_FLOOR = "K_rho(mu, p, c, n)"


def _against(file: str, formulas: Sequence[str], solve: Solve, seed: int, *, in_fractions: bool = True) -> Evidence:
    """Require `solve` to give the exact values of `formulas`: closely in floats, and equally in fractions."""
    origin = Origin(shared=shared_scope(BUILT_IN_FOLDER / "regret" / f"{file}.claims.toml"))
    claim = Claim(show="True", vars=_VARIABLES, origin=origin)
    compiler = Compiler(claim, claim.compiled.scope)
    terms = {formula: compiler.expression(formula) for formula in formulas}

    def holds(mu: Sequence[Fraction], p: Sequence[Fraction], cells: Partition, other: Sequence[Fraction]) -> bool:
        point: Any = {"n": Fraction(len(p)), "mu": mu, "p": p, "c": tuple(map(Fraction, cells)), "other": other}
        values: dict[str, Any] = {formula: evaluate(term, point) for formula, term in terms.items()}
        for exact in (False, True) if in_fractions else (False,):
            masses, chances, others = (np.array(x, dtype=object if exact else float) for x in (mu, p, other))
            found = solve(7 * masses, chances, np.array(cells), others, exact)  # the solver must scale weights
            errors = [abs(Fraction(x) - values[formula]) for x, formula in zip(found, formulas, strict=True)]
            if max(errors) > (0 if exact else _TOLERANCE):
                return False
        return True

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", regret.SparseCellsWarning)
        return sampled(SUPPORTS, holds, seed=seed, exact=True, examples=_EXAMPLES)


def floor(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, other: Array, exact: bool) -> Sequence[Any]:
        by_state_and_test = regret.regret_floor([f"state {cell // 2}" for cell in c], p, c % 2, weight)
        return regret.regret_floor(c, p, weight=weight), by_state_and_test, regret.regret_floor(c, p)

    unweighted = "K_rho([1/n for i in range(n)], p, c, n)"
    return _against("reduction", [_FLOOR, _FLOOR, unweighted], solve, seed, in_fractions=False)


def decomposition(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, bets: Array, exact: bool) -> Sequence[Any]:
        split = regret.decompose(c, p, weight=weight, policy=bets[c], exact=exact)
        best = regret.decompose(c, p, weight=weight, policy=split.optimal_policy[split.row_cells], exact=exact)
        forgotten = (weight / weight.sum() * regret.margin_weights(p, exact=exact))[split.deleted].sum()
        return split.floor, split.regret, split.execution, best.regret, forgotten

    total = "regret(mu, p, c, other)"
    return _against("reduction", [_FLOOR, total, f"{total} - {_FLOOR}", _FLOOR, _FLOOR], solve, seed)


def informative(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, other: Array, exact: bool) -> Sequence[Any]:
        return regret.informative_floor(c, p, weight=weight, gamma=0.1, exact=exact)

    unweighted = "K_gamma(mu, p, c, 0.1, n)"
    formulas = [unweighted, "K_rho(informative(mu, p, 0.1, n), p, c, n)", f"least_weight(0.1) * {unweighted}"]
    return _against("reduction", formulas, solve, seed)


def weakness(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, other: Array, exact: bool) -> Sequence[Any]:
        split = regret.decompose(c, p, weight=weight)
        return split.total_weight, split.weakness, math.log(split.generalisation), split.free_energy_bound(3)

    weights = "[mu[i]*rho(p[i]) for i in range(n)]"
    total, best = f"sum({weights})", f"best_weakness({weights}, [p[i] >= 1/2 for i in range(n)], c)"
    return _against("weakness", [total, best, f"{best} - {total}", f"3 - {best}"], solve, seed, in_fractions=False)


def stability(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, estimate: Array, exact: bool) -> Sequence[Any]:
        return regret.stability_bound(p, estimate, weight, exact=exact)

    return _against("margins", ["weight_shift(mu, p, other)", "probability_shift(mu, p, other)"], solve, seed)


def multiclass(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, other: Array, exact: bool) -> Sequence[Any]:
        chances = np.column_stack([p * other, p * (1 - other), 1 - p])
        functions = regret.multiclass_floor, regret.multiclass_deletion_cost
        return [function(c, chances, weight=weight, exact=exact) for function in functions]

    chances = "[[p[i]*other[i], p[i]*(1 - other[i]), 1 - p[i]] for i in range(n)]"
    formulas = [f"true_floor(mu, {chances}, c)", f"printed(mu, gaps({chances}, n), {chances}, c)"]
    return _against("multiclass", formulas, solve, seed)


def measurable(seed: int) -> Evidence:
    def solve(weight: Array, p: Array, c: Array, other: Array, exact: bool) -> Sequence[Any]:
        # In cell k the state is uniform on [k, k + 1).
        mu = weight / weight.sum()
        costs = mu * regret.margin_weights(p)
        mass, ones, zeros = (np.bincount(c, x).tolist() for x in (mu, costs * (p >= 0.5), costs * (p < 0.5)))
        found = regret.measurable_floor(
            lambda z: ones[int(z)] / mass[int(z)],
            lambda z: zeros[int(z)] / mass[int(z)],
            0,
            len(mass),
            density=lambda z: mass[int(z)],
            breakpoints=range(len(mass)),
        )
        return [found.value]

    return _against("reduction", [_FLOOR], solve, seed, in_fractions=False)


def _on_tables(holds: Callable[[Bets], bool], seed: int) -> Evidence:
    history = strategies.tuples(*[strategies.sampled_from((1, -1, 0))] * 3).filter(any)
    tables = strategies.fixed_dictionaries({"bets": strategies.lists(history, min_size=2, max_size=5)})
    return sampled(tables, holds, seed=seed, exact=True, examples=_EXAMPLES)


def minimal(seed: int) -> Evidence:
    def holds(bets: Bets) -> bool:
        history, test = zip(*product(range(len(bets)), range(len(bets[0]))), strict=True)
        p = [paper.probability_of(bet) for row in bets for bet in row]
        free = list(paper.free_of_regret(bets))
        smallest = [states for states in free if max(states) == min(map(max, free))]
        found = [tuple(one.states.values()) for one in regret.minimal_representations(history, p, test)]
        one = tuple(regret.minimal_representation(history, p, test).states.values())
        return found == smallest and one in smallest

    return _on_tables(holds, seed)


def coordination(seed: int) -> Evidence:
    def fewest(bets: Bets) -> int:
        return min(map(max, paper.free_of_regret(bets))) + 1

    def holds(bets: Bets) -> bool:
        subsystems = list(zip(*bets, strict=True))
        found = regret.coordination_cost([[paper.probability_of(bet) for bet in one] for one in subsystems])
        separate = tuple(fewest([[bet] for bet in one]) for one in subsystems)
        return (found.shared, found.separate) == (fewest(bets), separate)

    return _on_tables(holds, seed)
