"""Running the search alone, with no prover to find a counterexample for it."""

from contextlib import suppress

from checking import claim

from lemmata.verify import search
from lemmata.verify.provers import METHODS
from lemmata.verify.search.points import Ledger, WitnessFound
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Session

# The stages stop when their work is done, so a long deadline costs nothing and keeps a busy machine from mattering.
AMPLE = 600


def statement(variables, assumptions, show="True"):
    """`statement("n:size x,y:real[n] c", "c > 0; x @ y == c")`. A name with no type is a real."""
    types = {}
    for group in variables.split():
        names, _, kind = group.partition(":")
        types |= dict.fromkeys(names.split(","), kind or "real")
    return claim(show, *filter(None, assumptions.split("; ")), **types).statement


def searched(statement, stages=(search.quick_search, search.main_search, search.deep_search)):
    ledger = Ledger(statement, Session(METHODS) if statement.has_functions else None)
    with suppress(WitnessFound):
        for stage in stages:
            stage(ledger, Deadline(AMPLE), 0)
    return ledger
