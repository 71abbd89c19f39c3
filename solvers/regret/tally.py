"""Running sums by cell, fed a batch of rows at a time, so that memory grows with the cells alone."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ...base.errors import InputError
from .codebook import Codes, new_rows
from .columns import NO_WEIGHT, BadValue, Number, Numbers, plain, signed_margin_weights, to_fraction, zeros
from .holdout import estimate_held_out
from .results import CellCosts, InformativeFloor

POLICY_TOLERANCE = 1e-9  # rounding in a saved table is not a second policy
_BLOCK = 1 << 16


def _checked_gamma(gamma: Number | str) -> Fraction:
    try:
        exact = to_fraction(gamma)
    except (ValueError, ArithmeticError):
        exact = Fraction(0)
    if not 0 < exact <= Fraction(1, 2):
        raise InputError(f"gamma must be a margin above 0 and at most 1/2, not {gamma}")
    return exact


class Tally:
    """Accumulates checked rows whose cells are numbered 0, 1, 2, ... without gaps."""

    def __init__(self, *, exact: bool = False, gamma: Number | str | None = None, seed: int = 0) -> None:
        self.exact = exact
        self._gamma = None if gamma is None else _checked_gamma(gamma)
        self._random = np.random.default_rng(seed)
        self._rows = self._cells = 0
        self._exponent = -1100  # weights are kept divided by 2**exponent, so that their squares stay finite
        self._square_mass = 0.0
        self._has_policy = False
        by_half_and_label, by_label = (0, 2, 2), (0, 2)
        self._arrays: dict[str, Numbers] = {
            "size": np.zeros(0, dtype=np.int64),
            "first_row": np.zeros(0, dtype=np.int64),
            "policy": zeros(0, exact=exact),
            "mass": zeros(0, exact=exact),
            "cost": zeros(by_half_and_label, exact=exact),
        }
        if not exact:
            self._arrays |= {"second": np.zeros(by_half_and_label), "cross": np.zeros(by_half_and_label)}
        if gamma is not None:
            self._arrays |= {name: zeros(by_label, exact=exact) for name in ("clear_mass", "clear_cost")}

    def add(self, codes: Codes, cells: int, p: Numbers, weight: Numbers | None, policy: Numbers | None) -> None:
        """Add a batch, after which there are `cells` cells. A `BadValue` counts rows within the batch."""
        self._grow(cells)
        if policy is not None:
            self._record_policy(codes, cells, policy)
        self._cells = cells
        weight = self._scaled(zeros(len(p), exact=self.exact) + 1 if weight is None else weight)
        for start in range(0, len(p), _BLOCK):
            block = slice(start, start + _BLOCK)
            self._accumulate(codes[block], p[block], weight[block])
        self._rows += len(p)

    def _grow(self, cells: int) -> None:
        for name, array in self._arrays.items():
            if len(array) < cells:
                grown = np.zeros((max(cells, len(array) * 3 // 2), *array.shape[1:]), dtype=array.dtype)
                grown[: len(array)] = array
                self._arrays[name] = grown

    def _record_policy(self, codes: Codes, cells: int, policy: Numbers) -> None:
        self._has_policy = True
        first = new_rows(codes, self._cells, cells)
        self._arrays["policy"][self._cells : cells] = policy[first]
        self._arrays["first_row"][self._cells : cells] = first + self._rows
        expected = self._arrays["policy"][codes]
        differs = abs(policy - expected) > (0 if self.exact else POLICY_TOLERANCE)
        if differs.any():
            row = int(np.argmax(differs))
            problem = f"the policy varies inside a cell: it is {policy[row]} here, but was {expected[row]}"
            raise BadValue("policy", row, problem, int(self._arrays["first_row"][codes[row]]))

    def _scaled(self, weight: Numbers) -> Numbers:
        if self.exact or not weight.any():
            return weight
        rise = math.frexp(weight.max())[1] - self._exponent
        if rise > 0:
            self._exponent += rise
            self._square_mass = math.ldexp(self._square_mass, -2 * rise)
            degrees = {"mass": 1, "cost": 1, "clear_mass": 1, "clear_cost": 1, "second": 2, "cross": 2}
            for name in degrees.keys() & self._arrays.keys():
                np.ldexp(self._arrays[name], -degrees[name] * rise, out=self._arrays[name])
        return np.ldexp(weight, -self._exponent)

    def _accumulate(self, codes: Codes, p: Numbers, weight: Numbers) -> None:
        def add(name: str, slots: Codes, terms: Numbers | int) -> None:
            np.add.at(self._arrays[name].reshape(-1), slots, terms)

        label = 2 * p >= 1
        cost = weight * abs(signed_margin_weights(p))
        slots = 4 * codes + 2 * (self._random.random(len(p)) < 0.5) + label
        add("size", codes, 1)
        add("mass", codes, weight)
        add("cost", slots, cost)
        if not self.exact:
            add("second", slots, cost * cost)
            add("cross", slots, cost * weight)
            self._square_mass += float((weight * weight).sum())
        if self._gamma is not None:
            # The thresholds are rounded once: in floats 0.6 - 0.5 is below 0.1, yet 0.6 has that margin.
            edges = Fraction(1, 2) - self._gamma, Fraction(1, 2) + self._gamma
            low, high = edges if self.exact else map(float, edges)
            if not self.exact:  # single precision rounds them in its own way
                for edge in (low, high):
                    p = np.where((p == float(np.float32(edge))) & (2 * p != 1), float(edge), p)
                cost = weight * abs(signed_margin_weights(p))
            clear = ((p <= low) | (p >= high)) & (2 * p != 1)
            add("clear_mass", (2 * codes + label)[clear], weight[clear])
            add("clear_cost", (2 * codes + label)[clear], cost[clear])

    def result(self, names: Callable[[], list[Any]]) -> CellCosts:
        arrays = {name: array[: self._cells] for name, array in self._arrays.items()}
        total = plain(arrays["mass"].sum())
        if total == 0:
            raise InputError(NO_WEIGHT)
        cost = arrays["cost"] / total
        by_label = cost[:, 0] + cost[:, 1]
        held_out = informative = None
        if not self.exact:
            squared = float(total) ** 2
            second, cross = arrays["second"] / squared, arrays["cross"] / squared
            held_out = estimate_held_out(cost, second, cross, self._square_mass / squared)
        if self._gamma is not None:
            unweighted = plain(arrays["clear_mass"].min(axis=1).sum()) / total
            floor = plain(arrays["clear_cost"].min(axis=1).sum()) / total
            least_rho = 4 * self._gamma / (1 + 2 * self._gamma)
            informative = InformativeFloor(unweighted, floor, least_rho * unweighted)
        return CellCosts(
            rows=self._rows,
            sizes=arrays["size"],
            masses=arrays["mass"] / total,
            ones=by_label[:, 1],
            zeros=by_label[:, 0],
            policy=arrays["policy"] if self._has_policy else None,
            held_out=held_out,
            informative=informative,
            _names=names,
        )
