"""The links of a chain such as `a <= b <= c`, each of which may fail at a point of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...spec.language.core.binders import close_function, open_fold, open_function, verbatim
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import Point, Settle, unsettled
from ...spec.language.meaning.replay import Outcome, replay
from .evidence import Link
from .witnesses import explain, witness_json

_MAX_LINKS = 24


def links_of(statement: Statement) -> list[Statement]:
    """The statement with each link of `show` in its place. There are none unless there are several."""
    links = list(dict.fromkeys(_links(statement.show)))[:_MAX_LINKS]
    return [replace(statement, show=link) for link in links] if len(links) > 1 else []


def false_at(link: Statement, points: Sequence[Point], settle: Settle = unsettled) -> Point | None:
    """The first point that refutes it. An undefined link does not count, since an earlier one may guard it."""
    return next((point for point in points if replay(link, point, settle=settle) is Outcome.FALSE), None)


def failing_links(statement: Statement, points: Sequence[Point], settle: Settle = unsettled) -> tuple[Link, ...]:
    found = ((link, false_at(link, points, settle)) for link in links_of(statement))
    return tuple(
        Link(repr(link.show), witness_json(link, point), point, *explain(link, point, settle))
        for link, point in found
        if point is not None
    )


def _links(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        yield from (link for part in formula.args for link in _links(part))
    elif formula.op == "all":
        fold = open_fold(formula)
        yield from (fold._replace(body=link).close() for link in _links(fold.body))
    elif formula.op in ("forall", "all_from") and formula.args[0].op == "function":
        variable, body = open_function(formula.args[0])
        yield from (verbatim(formula, (close_function(variable, link), *formula.args[1:])) for link in _links(body))
    elif formula.op == "or":  # of `implies` or a filter, the conclusion
        yield from (verbatim(formula, (*formula.args[:-1], link)) for link in _links(formula.args[-1]))
    else:
        yield formula
