"""Small changes to a true claim, and the test that the provers accept none that has a counterexample."""

from contextlib import suppress
from dataclasses import replace

from random_claims import false_proofs

from lemmata import SpecError
from lemmata.spec.language.text.tokens import tokenize
from lemmata.verify import search
from lemmata.verify.provers import METHODS
from lemmata.verify.search.points import Ledger, WitnessFound
from lemmata.verify.toolkit.budget import Deadline, OutOfTime, interrupting
from lemmata.verify.toolkit.scheduler import Session

NUDGES = ("({} + 1)", "({} + 1/100)", "({} - 1/100)")
SWAPS = {"iid(": "independent(", "independent(": "same_law(", "Normal(": "Laplace("}
SWAPS |= {"convex(": "continuous(", "strongly_convex(": "smooth(", "smooth(": "lipschitz(", "argmin(": "argmax("}


def _edits(text, signs):
    for token in tokenize(text):
        changes = (
            [nudge.format(token.text) for nudge in NUDGES] if token.kind == "number" else signs.get(token.kind, [])
        )
        for change in changes:
            yield text[: token.span[0]] + change + text[token.span[1] :]


def mutants(claim):
    """A constant nudged, a sign of `show` made strict, or an assumption dropped, loosened or given another property."""
    changes = [{"show": show} for show in _edits(claim.show, {"<=": ["<"], ">=": [">"], "==": ["<", ">"]})]
    for number, text in enumerate(claim.assume):
        for new in ([], *([edit] for edit in _edits(text, {"<": ["<="], ">": [">="], "==": ["<=", ">="]}))):
            changes.append({"assume": [*claim.assume[:number], *new, *claim.assume[number + 1 :]]})
    changes += [
        {"assume": [*claim.assume[:number], text.replace(old, new), *claim.assume[number + 1 :]]}
        for number, text in enumerate(claim.assume)
        for old, new in SWAPS.items()
        if old in text
    ]
    for change in changes:
        with suppress(SpecError):  # a nudged index or range is no longer an integer
            yield replace(claim, **change)


def attack(statement, seconds):
    """None if no counterexample is found; else the faults of the provers, which should be none."""
    ledger = Ledger(statement, Session(METHODS) if statement.has_functions else None)
    with suppress(WitnessFound, OutOfTime), interrupting(seconds):
        for stage in (search.quick_search, search.main_search):
            stage(ledger, Deadline(seconds), 0)
    return false_proofs(statement, seconds) if ledger.witnesses else None
