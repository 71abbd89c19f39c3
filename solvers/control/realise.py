"""From an optimal covariance to a controller that has it, with as few directions on as will do."""

from typing import NamedTuple

import numpy as np

from .family import INDEPENDENT, LOSSLESS, Family
from .linear import Matrix, UnstableError
from .loop import Evaluation, Memory, action_scales, evaluate_unchecked
from .problem import AnyController, ControlProblem

# Losses closer than this are equal, and then the controller of lower rank is preferred.
_TIE = 1e-11
# What `Family` takes for rounding error, to be tried in turn. The last matters only if the plant is not square.
_THRESHOLDS = ((LOSSLESS, INDEPENDENT), (0.0, INDEPENDENT), (LOSSLESS, 1e-4))


class Candidate(NamedTuple):
    controller: AnyController
    evaluation: Evaluation


def memory_of(problem: ControlProblem, Sx: Matrix, cross: Matrix, act: Matrix) -> Memory:
    """Hold a memory in the action if the plant is square, and otherwise in an estimate."""
    scales = action_scales(problem)
    # An entry of u that holds only rounding error should be exactly 0.
    strength = scales * np.abs(act).max(axis=1, initial=0)
    act = np.where((strength > 1e-12 * strength.max())[:, None], act, 0)
    return Memory.in_action(problem, Sx, cross, act) if problem.is_square else Memory.in_estimate(Sx, cross, act)


def try_controller(problem: ControlProblem, controller: AnyController) -> Candidate | None:
    """Evaluate a controller, unless it is unstable or its covariance fails its own equation."""
    try:
        evaluation = evaluate_unchecked(problem, controller)
    except (UnstableError, np.linalg.LinAlgError):
        return None
    return Candidate(controller, evaluation) if evaluation.residual < 1e-6 and evaluation.loss < np.inf else None


def realise(problem: ControlProblem, memory: Memory, target: float) -> Candidate | None:
    """The skeptical member of a memory's family, or another if rounding keeps that from `target`."""
    best: Candidate | None = None
    for lossless, independent in _THRESHOLDS[: 2 if problem.is_square else None]:
        try:
            family = Family.of_memory(problem, memory, lossless, independent)
        except np.linalg.LinAlgError:
            break
        for sign in (1, -1):
            best = better(best, try_controller(problem, family.member(sign * np.eye(family.size))))
            if best and not target * (1 + 100 * _TIE) < best.evaluation.loss < target * (1 + 1e-3):
                return best
    return best


def better(held: Candidate | None, offered: Candidate | None) -> Candidate | None:
    if held is None or offered is None:
        return held or offered
    margin = _TIE if offered.evaluation.rank < held.evaluation.rank else -_TIE
    return offered if offered.evaluation.loss < held.evaluation.loss * (1 + margin) else held


def best_truncation(
    problem: ControlProblem, Sx: Matrix, orderings: list[tuple[Matrix, Matrix]], target: float
) -> Candidate | None:
    """Decide the rank by the true loss of each truncation, rather than by a threshold."""
    best: Candidate | None = None
    collapsed: Candidate | None = None
    for cross, act in orderings:
        for rank in range(problem.size, -1, -1):
            offered = realise(problem, memory_of(problem, Sx, cross[:, :rank], act[:, :rank]), target)
            if offered and offered.evaluation.rank < rank:
                collapsed = better(collapsed, offered)
                continue
            best = better(best, offered)
            reached = best is not None and best.evaluation.loss < target * (1 + 1e-8)
            # With little noise to spare, a rank that misses says nothing of those below it.
            if problem.is_square and reached and offered and offered.evaluation.loss > target * (1 + 1e-4):
                break
    # A direction lost in rounding can leave huge gains that cancel, and a loss that is low by rounding alone.
    if best and collapsed and best.evaluation.loss < collapsed.evaluation.loss * (1 + 5e-8):
        return best
    return better(best, collapsed)
