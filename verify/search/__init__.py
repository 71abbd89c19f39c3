"""The search for counterexamples and valid points. It is untrusted: it only offers points to the ledger.

The engine calls these, each of which stops at its deadline and lets `WitnessFound` through.
"""

from collections.abc import Iterable, Mapping
from importlib import import_module
from itertools import islice
from types import ModuleType

from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import Point
from ...spec.language.meaning.replay import Outcome
from ..toolkit.budget import Deadline
from . import by_size, shrinking, stages
from .points import Ledger

_SPOT_SECONDS = 0.4


def quick_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    if ledger.statement.is_random:
        _of_chance().search(ledger, deadline, seed, quick_search, 3)
    else:
        _for(ledger, stages).quick_search(ledger, deadline, seed)


def main_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    if ledger.statement.is_random:
        _of_chance().search(ledger, deadline, seed + 1, quick_search, 12, by_solver=True)
    else:
        _for(ledger, stages).main_search(ledger, deadline, seed)


def deep_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    if ledger.statement.is_random:
        _of_chance().search(ledger, deadline, seed + 2, main_search, 16, by_solver=True)
    else:
        _for(ledger, stages).deep_search(ledger, deadline, seed)


def last_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    if ledger.statement.is_random:
        _of_chance().search(ledger, deadline, seed + 3, main_search, 24, by_solver=True)
    elif ledger.statement.has_functions:
        _for(ledger, stages).last_search(ledger, deadline, seed)


def resume(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    if ledger.statement.has_functions:
        _for(ledger, stages).resume(ledger, deadline, seed)


def spot_check(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    if ledger.statement.is_random:
        _of_chance().search(ledger, deadline.within(_SPOT_SECONDS), seed + 4, spot_check, 4)
    else:
        _for(ledger, stages).spot_check(ledger, deadline, seed)


def sample_sizes(ledger: Ledger, deadline: Deadline, seed: int, choices: Iterable[Mapping[Term, int]]) -> None:
    if ledger.statement.is_random:
        for choice in islice(choices, 1):
            _of_chance().at_choice(ledger, deadline, seed, quick_search, choice)
    else:
        _for(ledger, by_size).sample_sizes(ledger, deadline, seed, choices)


def offer(ledger: Ledger, point: Point, route: str, deadline: Deadline) -> None:
    """A point that was found for another statement."""
    if ledger.statement.has_functions:
        _for(ledger, stages).offer(ledger, point, route, deadline)
    else:
        ledger.offer(point, route)


def simplest_witness(statement: Statement, witness: Point, outcome: Outcome, deadline: Deadline) -> Point:
    """Closed forms are simplified before anything is proved of them, and so not here."""
    return witness if statement.has_functions else shrinking.simplest_witness(statement, witness, outcome, deadline)


def _for(ledger: Ledger, finite: ModuleType) -> ModuleType:
    return import_module(".closed_forms.stages", __name__) if ledger.statement.has_functions else finite


def _of_chance() -> ModuleType:
    return import_module(".random_values.stages", __name__)
