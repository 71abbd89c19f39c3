"""Two arrays joined along an axis. `block` is written with these."""

from collections.abc import Callable
from typing import Any

from ..precedence import ATOM
from ..ranges import same_length
from ..table import Operator, Signature, Sort, Value
from ..terms import Term, Typing, make
from .common import common_kind, everywhere, has_no_data, no_facts, no_kink, strict, structural


def _pieces(term: Term, op: str) -> tuple[Term, ...]:
    return (term.args[0], *_pieces(term.args[1], op)) if term.op == op else (term,)


def _as_block(out: Any, term: Term) -> tuple[str, int]:
    rows = _pieces(term, "vstack")
    if len(term.shape) == 1:
        return f"block([{out.listed(rows)}])", ATOM
    return "block([" + ", ".join(f"[{out.listed(_pieces(row, 'hstack'))}]" for row in rows) + "])", ATOM


def _stack(name: str, axis: int, sort: Sort, joined: Callable[..., Value]) -> Operator:
    def shape(args: tuple[Term, ...]) -> tuple[Term, ...]:
        first, second = (arg.shape for arg in args)
        return (*first[:axis], first[axis] + second[axis], *first[axis + 1 :])

    def fits(term: Term) -> bool:
        first, second = (arg.shape for arg in term.args)
        others = (same_length(a, b) for place, (a, b) in enumerate(zip(first, second, strict=True)) if place != axis)
        return has_no_data(term) and len(first) == len(second) in (1, 2) and all(others)

    return structural(
        name,
        Signature((sort, sort), None, fits, Typing(common_kind, shape)),
        None,
        _as_block,
        domain=everywhere,
        kink_free=no_kink,
        derivative=lambda walk, term: make(name, *map(walk.of, term.args)),
        facts=no_facts,
        exact=strict(joined),
        ball=None,
    )


RECORDS = (
    _stack("vstack", 0, "numeric", lambda exact, top, bottom: (*top, *bottom)),
    _stack("hstack", 1, "table", lambda exact, left, right: tuple((*a, *b) for a, b in zip(left, right, strict=True))),
)
