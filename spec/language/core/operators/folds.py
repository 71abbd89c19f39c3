"""Operators that run an index over a range of integers. Their arguments are index, start, stop, body and filter."""

from collections.abc import Callable, Iterator

from .. import printer
from ..algebra import fold
from ..binders import open_fold
from ..calculus import both, either
from ..precedence import ATOM
from ..table import Exact, Operator, Signature, Sort, Spelling, Undefined, Value, Walk
from ..terms import ONE, TRUE, ZERO, Term, Typing, make, num
from .common import Known, always, everywhere, has_no_data, no_facts, no_shape, structural
from .piecewise import extreme

_LIKE_BODY = Typing(lambda args, data: args[3].kind, no_shape)
_TRUTH = Typing(always("bool"), no_shape)


def _binds_an_index(term: Term) -> bool:
    """Its first argument is a variable, on which no length of a variable inside it depends."""
    index, _, _, body, keep = term.args
    others = (body.free | keep.free) - {index}
    return has_no_data(term) and index.op == "var" and not any(index in other.free for other in others)


def _is_unfiltered(term: Term) -> bool:
    return _binds_an_index(term) and term.args[4] is TRUE


def _lists_entries(term: Term) -> bool:
    index, start, _, body, _ = term.args
    return _is_unfiltered(term) and start is ZERO and not any(index in length.free for length in body.shape)


def _over_a_range(body: Sort, fits: Callable[[Term], bool], result: Typing) -> Signature:
    return Signature(("integer", "integer", "integer", body, "truth"), None, fits, result)


def _fold(
    name: str,
    signature: Signature,
    spelling: Spelling | None,
    *,
    domain: Callable[[Term, Known], Term],
    derivative: Callable[[Walk, Term], Term] | None,
    exact: Callable[[Exact, Iterator[Value]], Value],
) -> Operator:
    """`exact` takes the values of the body, each computed only when it is asked for."""
    before, after = (f"{spelling.name}(", ")") if spelling else ("[", "]")

    def text(out: printer.Printer, term: Term) -> tuple[str, int]:
        if name == "array" and (short := printer.short_array(out, term)):
            return short, ATOM
        return before + out.comprehension(*term.args) + after, ATOM

    return structural(
        name,
        signature,
        spelling,
        text,
        domain=domain,
        kink_free=_smooth_at_each_index,
        derivative=derivative,
        facts=no_facts,
        exact=lambda evaluator, term: exact(evaluator, evaluator.iterations(term)),
        ball=None,
    )


def _smooth_at_each_index(walk: Walk, term: Term) -> Term:
    each = open_fold(term)
    smooth = both(walk.of(each.keep), either(make("not", each.keep), walk.of(each.body)))
    if term.op in ("all", "any") and smooth is not TRUE:
        stopped = open_fold(term)._replace(stop=each.index).close()
        smooth = either(stopped if term.op == "any" else make("not", stopped), smooth)
    conditions = [walk.of(each.start), walk.of(each.stop)]
    if smooth is not TRUE:
        conditions.append(each._replace(op="all", body=smooth, keep=TRUE).close())
    if term.op in ("minimum", "maximum") and walk.moves(each.body):
        attains = make("ite", both(each.keep, make("eq", each.body, term)), ONE, ZERO)
        conditions.append(make("lt", each._replace(op="sum", body=attains, keep=TRUE).close(), num(2)))
    return both(*conditions)


def _termwise(walk: Walk, term: Term) -> Term:
    each = open_fold(term)
    return each._replace(body=walk.of(each.body)).close()


def _product_rule(walk: Walk, term: Term) -> Term:
    each, other = open_fold(term), open_fold(term)
    rest = other._replace(body=make("ite", make("eq", other.index, each.index), ONE, other.body))
    return each._replace(op="sum", body=walk.of(each.body) * rest.close()).close()


def _slope_where_attained(walk: Walk, term: Term) -> Term:
    each = open_fold(term)
    return each._replace(body=walk.of(each.body), keep=both(each.keep, make("eq", each.body, term))).close()


def _keeps_something(term: Term, known: Known) -> Term:
    _, start, stop, _, keep = term.args
    if keep is TRUE:
        return TRUE if known(stop - start - 1) else start < stop
    each = open_fold(term)
    return fold("any", each.index, start, stop, each.keep)


def _extreme_over_a_range(name: str, written: str, direction: int) -> Operator:
    def meaning(exact: Exact, values: Iterator[Value]) -> Value:
        if not (kept := list(values)):
            raise Undefined(f"`{written}` of nothing")
        return extreme(exact, kept, direction)

    return _fold(
        name,
        _over_a_range("number", _binds_an_index, _LIKE_BODY),
        Spelling(written, False, "big", written),
        domain=_keeps_something,
        derivative=_slope_where_attained,
        exact=meaning,
    )


RECORDS = (
    _fold(
        "sum",
        _over_a_range("number", _is_unfiltered, _LIKE_BODY),
        Spelling("sum", False, "big", "∑"),
        domain=everywhere,
        derivative=_termwise,
        exact=lambda exact, values: exact.total(*values),
    ),
    _fold(
        "prod",
        _over_a_range("number", _is_unfiltered, _LIKE_BODY),
        Spelling("prod", False, "big", "∏"),
        domain=everywhere,
        derivative=_product_rule,
        exact=lambda exact, values: exact.product(*values),
    ),
    _fold(
        "all",
        _over_a_range("truth", _is_unfiltered, _TRUTH),
        Spelling("all", False, "quantifier", "for all"),
        domain=everywhere,
        derivative=None,
        exact=lambda exact, values: all(values),
    ),
    _fold(
        "any",
        _over_a_range("truth", _is_unfiltered, _TRUTH),
        Spelling("any", False, "quantifier", "for some"),
        domain=everywhere,
        derivative=None,
        exact=lambda exact, values: any(values),
    ),
    _extreme_over_a_range("minimum", "min", -1),
    _extreme_over_a_range("maximum", "max", 1),
    _fold(
        "array",
        _over_a_range("any", _lists_entries, Typing(_LIKE_BODY.kind, lambda args: (args[2], *args[3].shape))),
        None,
        domain=everywhere,
        derivative=_termwise,
        exact=lambda exact, values: tuple(values),
    ),
)
