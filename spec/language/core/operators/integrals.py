"""Riemann's improper integrals. Each takes a function of one real, and two ends: see `intervals`."""

from .. import printer
from ..functions import signature
from ..intervals import FAR_RIGHT, converges, is_finite
from ..precedence import ATOM
from ..table import Signature
from ..terms import NUMERIC, Term, Typing
from .common import always, everywhere, has_no_data, no_shape, on_functions


def _over_an_interval(values: tuple[str, ...], result: str) -> Signature:
    def fits(term: Term) -> bool:
        *parameters, value = signature(term.args[0])
        is_scalar = [x.kind for x in parameters] == ["real"] and not parameters[0].shape + value.shape
        are_ends = all(not end.shape and (is_finite(end) or end.op == "bool") for end in term.args[1:])
        return has_no_data(term) and is_scalar and value.kind in values and are_ends

    return Signature(("function", "any", "any"), None, fits, Typing(always(result), no_shape))


def _as_call(out: printer.Printer, term: Term) -> printer.Layout:
    ends = [out.text(end) if is_finite(end) else "inf" if end is FAR_RIGHT else "-inf" for end in term.args[1:]]
    return f"{term.op}({out.with_variable(term.args[0])}, {', '.join(ends)})", ATOM


RECORDS = (
    on_functions(
        "integral", _over_an_interval(NUMERIC, "real"), None, _as_call, domain=lambda term, known: converges(term)
    ),
    on_functions("converges", _over_an_interval(NUMERIC, "bool"), None, _as_call, domain=everywhere),
    # It holds between the ends, but for finitely many points of each bounded part.
    on_functions("nearly_everywhere", _over_an_interval(("bool",), "bool"), None, _as_call, domain=everywhere),
)
