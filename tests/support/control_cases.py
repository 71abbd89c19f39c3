"""Control problems that several test files share. The best known losses are model-labelled."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from lemmata.solvers import ControlProblem, solve_control

_FILE = Path(__file__).parents[1] / "solvers" / "control" / "best_known.json"
BEST_KNOWN = {entry["name"]: entry for entry in json.loads(_FILE.read_text())}
UNIT = {"A": 1.1, "B": 1, "Q": 1, "R": 1, "Cx": 1, "Cu": 1, "cn": 5}


def scalar(**changes):
    return ControlProblem(**UNIT | changes)


def plain(A, cn, **changes):
    """The plant A with every other matrix the identity."""
    return ControlProblem(**dict.fromkeys(("B", "Q", "R", "Cx", "Cu"), np.eye(len(A))) | changes, A=A, cn=cn)


def known(name, **changes):
    return ControlProblem(**BEST_KNOWN[name]["problem"] | changes)


@cache
def solved(name):
    return solve_control(known(name))
