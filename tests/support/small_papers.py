"""Reading small documents as `lemmata review` does."""

from lemmata.review.context.assertions import assertions_of
from lemmata.review.formulas.reading import read
from lemmata.review.formulas.tree import Unreadable
from lemmata.review.source.document import open_document


def steps_in(path):
    return [assertion for assertion in assertions_of(open_document(path).passages) if assertion.is_step]


def reading_of(step):
    """The reading, or the problem."""
    try:
        return read(step.tree, step.vocabulary, step.ranks) if step.tree else step.problem
    except Unreadable as problem:
        return problem


def shown(step):
    reading = reading_of(step)
    return f"{type(reading).__name__}: {reading}" if isinstance(reading, Unreadable) else reading.claim.show
