"""The search for sums of squares times products of constraints. It only proposes: the kernel checks the result."""

from collections.abc import Callable, Iterator
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np
from flint import fmpq

from .polynomials import Polynomial
from .sign_problems import Problem
from .sos.gram import Block, decompose, tabulate

_Powers = tuple[int, ...]

_MAX_MONOMIALS = 6_000
_MAX_BLOCK = 70
_MAX_ENTRIES = 9_000
_MAX_WEIGHTS = 400


class Summand(NamedTuple):
    """`coefficient * root**2` times the constraints with the listed numbers."""

    coefficient: fmpq
    factors: tuple[int, ...]
    root: Polynomial


def remainder(problem: Problem, polynomial: Polynomial) -> Polynomial:
    before = None
    while polynomial != before:
        before = polynomial
        for equation in problem.equations:
            polynomial %= equation
    return polynomial


def is_form(polynomial: Polynomial) -> bool:
    return len({sum(powers) for powers in polynomial.monoms()}) <= 1


def sum_of_squares(problem: Problem, target: Polynomial, slack: int, check: Callable[[], None]) -> list[Summand] | None:
    """Summands that add up to `target` modulo the problem's equations, of a degree at most `slack` above its own."""
    context, places = problem.ring.context, problem.variables
    degree = int(target.total_degree()) + slack
    if problem.binding and not slack:
        degree = max(degree, *(int(sign.polynomial.total_degree()) for sign in problem.binding))
    degree += degree % 2 * bool(problem.equations)
    if comb(len(places) + degree // 2, len(places)) > _MAX_MONOMIALS:
        return None
    rows = [
        tuple(chosen.count(place) for place in range(context.nvars()))
        for size in range(degree // 2 + 1)
        for chosen in combinations_with_replacement(places, size)
    ]
    monomials = {powers: context.term(exp_vec=powers) for powers in rows}
    rows = [powers for powers in rows if remainder(problem, monomials[powers]) == monomials[powers]]
    fits, parity = _newton_test(problem, target), _parity_classes(problem, target)
    families: list[tuple[tuple[int, ...], Polynomial, list[_Powers]]] = []
    for factors, weight in _weights(problem, degree):
        check()
        classes: dict[int, list[_Powers]] = {}
        for powers in fits([k for k in rows if 2 * sum(k) + weight.total_degree() <= degree], weight):
            classes.setdefault(parity(powers), []).append(powers)
        families += [(factors, weight, basis) for basis in classes.values()]
    sizes = [len(basis) for *_, basis in families]
    if not sizes or max(sizes) > _MAX_BLOCK or sum(size * size for size in sizes) > 2 * _MAX_ENTRIES:
        return None

    def block(label: int) -> Block:
        check()
        _, weight, basis = families[label]
        items = [monomials[powers] for powers in basis]
        return tabulate(label, len(basis), lambda i, j: _sparse(remainder(problem, weight * items[i] * items[j])))

    pieces = decompose([block(k) for k in range(len(families))], _sparse(remainder(problem, target)), check)
    if pieces is None:
        return None
    return [
        Summand(c, families[label][0], context.from_dict({families[label][2][i]: x for i, x in root.items()}))
        for label, c, root in pieces
    ]


def _sparse(polynomial: Polynomial) -> dict[str, fmpq]:
    return {bytes(map(int, powers)).hex(): value for powers, value in polynomial.terms()}


def _weights(problem: Problem, degree: int) -> Iterator[tuple[tuple[int, ...], Polynomial]]:
    """Products of distinct constraints, the shortest first."""
    signs = problem.constraints
    useful = [
        k
        for k, (p, relation) in enumerate(signs)
        if relation != "==" and (not problem.is_evident(p) or (len(p) == 1 and p.total_degree() == 1))
    ]
    count = 0
    for size in range(min(degree, len(useful)) + 1):
        count += comb(len(useful), size)
        if count > _MAX_WEIGHTS and size > 1:
            return
        for factors in combinations(useful, size):
            if sum(signs[k].polynomial.total_degree() for k in factors) <= degree:
                weight = problem.ring.one
                for k in factors:
                    weight *= signs[k].polynomial
                yield factors, weight


def _newton_test(problem: Problem, target: Polynomial) -> Callable[[list[_Powers], Polynomial], list[_Powers]]:
    """A filter for the monomials whose squares, times a weight, stay within the target's Newton polytope.

    Under constraints, terms outside it can cancel, so only a common degree is kept to.
    """
    width, places = len(problem.ring.atoms), problem.variables
    directions = np.zeros((400, width))
    if not problem.binding:
        directions[:, places] = np.random.default_rng(0).integers(-2, 3, size=(400, len(places)))
        directions = np.vstack([directions, np.eye(width)[places], np.ones(width)])
    elif all(map(is_form, (target, *(sign.polynomial for sign in problem.binding)))):
        directions = np.ones((1, width))
    heights = np.array(target.monoms(), dtype=float) @ directions.T
    least, most = heights.min(axis=0), heights.max(axis=0)

    def fits(rows: list[_Powers], weight: Polynomial) -> list[_Powers]:
        own = (2 * np.array(rows, dtype=float).reshape(-1, width) + np.array(weight.monoms()[0], float)) @ directions.T
        return [powers for powers, ok in zip(rows, ((least <= own) & (own <= most)).all(axis=1), strict=True) if ok]

    return fits


def _parity_classes(problem: Problem, target: Polynomial) -> Callable[[_Powers], int]:
    """Monomials that a sign symmetry of the problem tells apart need not share a square."""
    echelon: list[int] = []

    def reduced(powers: _Powers) -> int:
        bits = sum((int(power) % 2) << k for k, power in enumerate(powers))
        for row in echelon:
            bits = min(bits, bits ^ row)
        return bits

    for polynomial in (target, *(sign.polynomial for sign in problem.constraints)):
        for powers in polynomial.monoms():
            if bits := reduced(powers):
                echelon.append(bits)
                echelon.sort(reverse=True)
    return reduced
