"""Functions, their types, and the quantifiers and extremes over a whole type."""

from collections.abc import Callable

from .. import printer
from ..algebra import and_, implies
from ..binders import fresh
from ..functions import apply, exists, forall, parameter, signature
from ..precedence import ATOM
from ..sorts import can_stand_for
from ..table import CannotTell, Exact, Operator, Signature, Value
from ..terms import FALSE, NUMERIC, Term, Typing
from .common import Known, always, everywhere, has_no_data, no_facts, no_kink, no_shape, on_functions, structural


def _has_no_value(exact: Exact, term: Term) -> Value:
    raise CannotTell("a type has no value")


def _type(name: str, kind: str, written: str, *, is_array: bool = True) -> Operator:
    return structural(
        name,
        Signature((), "integer", has_no_data, Typing(always(kind), (lambda args: args) if is_array else no_shape)),
        None,
        lambda out, term: (written + (f"[{out.listed(term.shape)}]" if term.shape else ""), ATOM),
        domain=everywhere,
        kink_free=no_kink,
        derivative=None,
        facts=no_facts,
        exact=_has_no_value,
        ball=None,
    )


def _binds_a_parameter(term: Term) -> bool:
    """Its first argument is a variable, on which no length inside it, or of its values, depends."""
    variable, body = term.args
    lengths = signature(body) if body.kind == "function" else body.shape
    others = (*(body.free - {variable}), *lengths)
    return has_no_data(term) and variable.op == "var" and not any(variable in other.free for other in others)


def _takes_its_arguments(term: Term) -> bool:
    function, *arguments = term.args
    wanted = signature(function)[:-1]
    return has_no_data(term) and len(arguments) == len(wanted) and all(map(can_stand_for, arguments, wanted))


def is_set(function: Term) -> bool:
    *parameters, result = signature(function)
    return len(parameters) == 1 and result.kind == "bool" and not result.shape


def is_real_valued(function: Term) -> bool:
    *parameters, result = signature(function)
    return len(parameters) == 1 and result.kind in NUMERIC and not result.shape


def _quantifier(name: str, written: str) -> Operator:
    return on_functions(
        name,
        Signature(
            ("function",), None, lambda term: has_no_data(term) and is_set(*term.args), Typing(always("bool"), no_shape)
        ),
        None,
        lambda out, term: (f"{written}({out.quantified(term)})", ATOM),
        domain=everywhere,
    )


def _is_over_its_set(term: Term) -> bool:
    function, members = term.args
    point, member = signature(function)[0], signature(members)[0]
    same = point.kind == member.kind and can_stand_for(point, member)
    return has_no_data(term) and is_real_valued(function) and is_set(members) and same


def _extreme(name: str, written: str, is_within: Callable[[Term, Term], Term]) -> Operator:
    def is_bound(term: Term, bound: Term) -> Term:
        (function, members), x = term.args, parameter(term.args[0])
        return forall(x, implies(apply(members, x), is_within(apply(function, x), bound)))

    def is_occupied(term: Term) -> Term:
        x = parameter(term.args[0])
        return exists(x, apply(term.args[1], x))

    def is_occupied_and_bounded(term: Term, known: Known) -> Term:
        bound = fresh("b")
        return and_(is_occupied(term), exists(bound, is_bound(term, bound)))

    def is_the_tightest_bound(term: Term) -> list[Term]:
        bound = fresh("b")
        is_tightest = forall(bound, implies(is_bound(term, bound), is_within(term, bound)))
        return [implies(is_occupied_and_bounded(term, lambda _: False), and_(is_bound(term, term), is_tightest))]

    return on_functions(
        name,
        Signature(("function", "function"), None, _is_over_its_set, Typing(always("real"), no_shape)),
        None,
        lambda out, term: (f"{written}({out.over(term.args[0], members=term.args[1])})", ATOM),
        domain=is_occupied_and_bounded,
    )._replace(facts=is_the_tightest_bound)


RECORDS = (
    _type("reals", "real", "real"),
    _type("integers", "int", "int"),
    _type("truths", "bool", "bool"),
    _type("distributions", "real", "simplex"),
    _type("positions", "int", "int", is_array=False),  # its argument is their number, if that is finite
    _type("outcomes", "real", "random", is_array=False),
    structural(
        "function",
        Signature(("any", "term"), None, _binds_a_parameter, Typing(always("function"), no_shape)),
        None,
        printer.as_function,
        domain=everywhere,
        kink_free=lambda walk, term: FALSE,  # a claim that would ask is refused as it loads
        derivative=None,
        facts=no_facts,
        exact=lambda exact, term: exact.closed(term),
        ball=None,
    ),
    structural(
        "apply",
        Signature(
            ("function", "any"),
            "any",
            _takes_its_arguments,
            Typing(lambda args, data: signature(args[0])[-1].kind, lambda args: signature(args[0])[-1].shape),
        ),
        None,
        printer.as_application,
        domain=everywhere,
        kink_free=lambda walk, term: FALSE,
        derivative=None,
        facts=no_facts,
        exact=lambda exact, term: exact.call(exact.value(term.args[0]), [exact.value(arg) for arg in term.args[1:]]),
        ball=None,
    ),
    _quantifier("forall", "all"),
    _quantifier("exists", "any"),
    _extreme("supremum", "sup", lambda value, bound: value <= bound),
    _extreme("infimum", "inf", lambda value, bound: bound <= value),
)
