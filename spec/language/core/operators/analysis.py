"""Gradients, limits, and the properties of functions and sets. `kernel/axioms/analysis.py` defines each one."""

from collections.abc import Callable

from .. import printer
from ..functions import signature
from ..sorts import can_stand_for
from ..table import Operator, Signature, Sort
from ..terms import NUMERIC, Term, Typing, make
from .common import always, called, everywhere, has_no_data, no_shape, on_functions
from .functions import is_real_valued, is_set

_TRUTH = Typing(always("bool"), no_shape)


def _is_on_a_space(function: Term) -> bool:
    """Whether it takes one real number, vector or matrix."""
    *parameters, _ = signature(function)
    return len(parameters) == 1 and parameters[0].op == "reals" and len(parameters[0].shape) <= 2


def _is_functional(function: Term) -> bool:
    return _is_on_a_space(function) and is_real_valued(function)


def _is_map(function: Term) -> bool:
    result = signature(function)[-1]
    return _is_on_a_space(function) and result.kind in NUMERIC and len(result.shape) <= 2


def _is_region(function: Term) -> bool:
    return _is_on_a_space(function) and is_set(function)


def _is_on_the_line(function: Term) -> bool:
    return _is_functional(function) and not signature(function)[0].shape


def _takes_a_number(function: Term) -> bool:
    return signature(function)[0].kind in NUMERIC and not signature(function)[0].shape


def _is_sequence(function: Term) -> bool:
    """Whether it takes an integer or a real to a number."""
    return is_real_valued(function) and _takes_a_number(function)


def _of_a_function(fits: Callable[[Term], bool], result: Typing, *operands: Sort) -> Signature:
    """The function must fit, and each `numeric` operand is a point of its space."""

    def is_right(term: Term) -> bool:
        function = term.args[operands.index("function")]
        points = (arg for arg, sort in zip(term.args, operands, strict=True) if sort == "numeric")
        return has_no_data(term) and fits(function) and all(can_stand_for(x, signature(function)[0]) for x in points)

    return Signature(operands, None, is_right, result)


def _property(name: str, fits: Callable[[Term], bool], *operands: Sort) -> Operator:
    spelling = called(name, redefinable=True)
    return on_functions(name, _of_a_function(fits, _TRUTH, *operands), spelling, printer.as_call, domain=everywhere)


def _condition(
    name: str, fits: Callable[[Term], bool], *operands: Sort, text: printer.Form = printer.as_call
) -> Operator:
    """One that no claim writes under this name."""
    return on_functions(name, _of_a_function(fits, _TRUTH, *operands), None, text, domain=everywhere)


RECORDS = (
    _property("convex", _is_functional, "function"),
    _property("concave", _is_functional, "function"),
    _property("strongly_convex", _is_functional, "function", "number"),
    _property("smooth", _is_functional, "function", "number"),
    _property("differentiable", _is_functional, "function"),
    _property("subgradient", _is_functional, "numeric", "function", "numeric"),
    _property("lipschitz", _is_map, "function", "number"),
    _property("continuous", _is_map, "function"),
    _property("increasing", _is_on_the_line, "function"),
    _property("closed", _is_region, "function"),
    _condition("convex_set", _is_region, "function", text=printer.as_call_of("convex")),
    _condition("nearby", _is_region, "function", "numeric"),  # the set holds all points near this one
    _condition("has_gradient", _is_functional, "function", "numeric", "numeric"),  # at a point, and which
    _condition("tends_to", _is_sequence, "function", "number", text=printer.as_approach),
    _condition("tends_to_infinity", _is_sequence, "function", text=printer.as_approach),
    _condition("eventually", lambda function: is_set(function) and _takes_a_number(function), "function"),
    on_functions(
        "grad",
        _of_a_function(_is_functional, Typing(always("real"), lambda args: args[1].shape), "function", "numeric"),
        called("grad", redefinable=True),
        printer.as_gradient,
        domain=lambda term, known: make("has_gradient", *term.args, term),
    ),
    on_functions(
        "limit",
        _of_a_function(_is_sequence, Typing(always("real"), no_shape), "function"),
        None,
        printer.as_limit,
        domain=lambda term, known: make("tends_to", *term.args, term),
    ),
)
