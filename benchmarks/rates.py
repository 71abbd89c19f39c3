"""Rates for every T, beside PEPit's worst cases at a few: python benchmarks/rates.py [--steps T ...]

It needs `pip install PEPit`. PEPit solves one semidefinite program in floats for each T and each value of the
constants. lemmata checks the claim once, for all of them. Times are on the wall clock.
The run fails if a claim is not proved, or if a worst case exceeds its proved bound.
"""

import argparse
import sys
import time
import tomllib
from collections.abc import Callable
from math import sqrt
from pathlib import Path

import sympy
from PEPit import PEP, Expression, Function, Point
from PEPit.functions import (
    ConvexFunction,
    ConvexLipschitzFunction,
    SmoothConvexFunction,
    SmoothFunction,
    SmoothStronglyConvexFunction,
    StronglyConvexFunction,
)
from PEPit.operators import LipschitzOperator
from PEPit.primitive_steps import proximal_step

import lemmata

CLAIMS = Path(__file__).parent / "corpus" / "rates.toml"
L, MU, ETA, G = 1.0, 0.1, 1.0, 1.0
TOLERANCE = 1e-3  # relative; PEPit's answers are floats from a solver

Model = Callable[[PEP, int], list[Expression]]  # it gives the measures of which the least is the claim's


def near(problem: PEP, target: Point) -> Point:
    start = problem.set_initial_point()
    problem.set_initial_condition((start - target) ** 2 <= 1)
    return start


def descent(f: Function, start: Point, size: float, steps: int) -> list[Point]:
    points = [start]
    for _ in range(steps):
        points.append(points[-1] - size * f.gradient(points[-1]))
    return points


def proximal(f: Function, x: Point, steps: int) -> Point:
    for _ in range(steps):
        x = proximal_step(x, f, ETA)[0]
    return x


def gradient_descent(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(SmoothConvexFunction, L=L)
    z = f.stationary_point()
    return [f(descent(f, near(problem, z), 1 / L, steps)[-1]) - f(z)]


def last_gradient(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(SmoothConvexFunction, L=L)
    z, start = f.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition(f(start) - f(z) <= 1)
    return [f.gradient(descent(f, start, 1 / L, steps)[-1]) ** 2]


def nonconvex(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(SmoothFunction, L=L)
    points = descent(f, problem.set_initial_point(), 1 / L, steps)
    # The least value is at most that after one more step, which is all that a lower bound says of these points.
    for x in points:
        problem.add_constraint(f(points[0]) - f(x) + f.gradient(x) ** 2 / (2 * L) <= 1)
    return [f.gradient(x) ** 2 for x in points[:-1]]


def strongly_convex(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(SmoothStronglyConvexFunction, mu=MU, L=L)
    z = f.stationary_point()
    return [(descent(f, near(problem, z), 2 / (L + MU), steps)[-1] - z) ** 2]


def accelerated(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(SmoothConvexFunction, L=L)
    z = f.stationary_point()
    x = y = near(problem, z)
    for t in range(steps):
        x, previous = y - f.gradient(y) / L, x
        y = x + t / (t + 3) * (x - previous)
    return [f(x) - f(z)]


def proximal_point(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(ConvexFunction)
    z = f.stationary_point()
    return [f(proximal(f, near(problem, z), steps)) - f(z)]


def proximal_contraction(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(StronglyConvexFunction, mu=MU)
    z = f.stationary_point()
    return [(proximal(f, near(problem, z), steps) - z) ** 2]


def proximal_gradient(problem: PEP, steps: int) -> list[Expression]:
    f, h = problem.declare_function(SmoothConvexFunction, L=L), problem.declare_function(ConvexFunction)
    total = f + h
    z = total.stationary_point()
    x = near(problem, z)
    for _ in range(steps):
        x = proximal_step(x - f.gradient(x) / L, h, 1 / L)[0]
    return [total(x) - total(z)]


def subgradient(problem: PEP, steps: int) -> list[Expression]:
    f = problem.declare_function(ConvexLipschitzFunction, M=G)
    z = f.stationary_point()
    return [f(x) - f(z) for x in descent(f, near(problem, z), 1 / (G * sqrt(steps)), steps)[:-1]]


def krasnoselskii_mann(problem: PEP, steps: int) -> list[Expression]:
    operator = problem.declare_function(LipschitzOperator, L=1)
    x = near(problem, operator.fixed_point()[0])
    for _ in range(steps):
        x = (x + operator.gradient(x)) / 2
    return [(operator.gradient(x) - x) ** 2]


MODELS: dict[str, Model] = {
    model.__name__.replace("_", "-"): model
    for model in (
        gradient_descent,
        last_gradient,
        nonconvex,
        strongly_convex,
        accelerated,
        proximal_point,
        proximal_contraction,
        proximal_gradient,
        subgradient,
        krasnoselskii_mann,
    )
}


def worst_case(model: Model, steps: int) -> float:
    problem = PEP()
    for measure in model(problem, steps):
        problem.set_performance_metric(measure)
    return float(problem.solve(verbose=0, solver="CLARABEL"))


def compare(times: list[int]) -> bool:
    rates = {table["id"]: table["let"]["rate"] for table in tomllib.loads(CLAIMS.read_text())["claim"]}
    worst_case(gradient_descent, 1)  # loads the solver
    print("| Claim | Bound |", *(f"T = {steps} |" for steps in times), "PEPit | lemmata |")
    print("| --- " * (len(times) + 4) + "|")
    agree = True
    for claim in lemmata.load(CLAIMS):
        start = time.perf_counter()
        found = [worst_case(MODELS[claim.id], steps) for steps in times]
        seconds, result = time.perf_counter() - start, lemmata.check(claim)
        values = {"L": L, "mu": MU, "eta": ETA, "G": G}
        bounds = [float(sympy.sympify(rates[claim.id], {**values, "T": steps})) for steps in times]
        agree &= result.verdict == "proved" and all(
            a <= b * (1 + TOLERANCE) for a, b in zip(found, bounds, strict=True)
        )
        cells = (f"{a:.3g} / {b:.3g} |" for a, b in zip(found, bounds, strict=True))
        ours = f"{result.verdict}, {result.seconds:.1f} s"
        print(f"| {claim.id} | `{rates[claim.id]}` |", *cells, f"{seconds:.1f} s | {ours} |", flush=True)
    return agree


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, nargs="+", default=[1, 5, 10], help="the values of T for PEPit")
    if not compare(parser.parse_args().steps):
        sys.exit("a claim is not proved, or a worst case exceeds its bound")
