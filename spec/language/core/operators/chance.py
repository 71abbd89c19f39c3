"""Expectations, independence, laws and information. `kernel/axioms/chance/` says what holds of each.

On a finite table of outcomes each is computed. Elsewhere only a proof can evaluate it.
"""

from collections.abc import Callable, Iterable
from typing import Any

from .. import printer
from ..chance import is_indicator, open_outcome
from ..functions import signature
from ..laws import LAWS, Law
from ..precedence import ATOM, COMPARISON, SUM
from ..ranges import same_length
from ..table import CannotTell, Exact, Operator, Signature, Sort, Value
from ..terms import FALSE, NUMERIC, ONE, TRUE, Term, Typing, make
from .common import Known, always, everywhere, has_no_data, no_facts, no_shape, structural

_TRUTH, _NUMBER = Typing(always("bool"), no_shape), Typing(always("real"), no_shape)
_LIKE_THE_VALUES = Typing(always("real"), lambda args: signature(args[0])[-1].shape)
INFORMATION = {"entropy": 1, "differential_entropy": 1, "mutual_information": 2, "kl": 2}  # and how many they take


def _is_random(function: Term) -> bool:
    """Whether it is a random value, or a random sequence of them."""
    outcome, *places, _ = signature(function)
    return outcome.kind == "real" and not outcome.shape and all(x.kind == "int" and not x.shape for x in places)


def _has_values(function: Term, kinds: Iterable[str] = ("bool", *NUMERIC)) -> bool:
    return _is_random(function) and len(signature(function)) == 2 and signature(function)[1].kind in kinds


def _is_event(function: Term) -> bool:
    return _has_values(function, ["bool"]) and not signature(function)[1].shape


def _has_parts(function: Term) -> bool:
    _, *places, value = signature(function)
    return _is_random(function) and (len(places) == 1 or (not places and bool(value.shape)))


def _are_alike(first: Term, second: Term) -> bool:
    a, b = signature(first)[-1], signature(second)[-1]
    is_same = len(a.shape) == len(b.shape) and all(map(same_length, a.shape, b.shape))
    return _has_values(first) and _has_values(second) and is_same and (a.kind == "bool") == (b.kind == "bool")


def _about_chance(
    name: str,
    operands: tuple[Sort, ...],
    fits: Callable[..., bool],
    result: Typing,
    text: printer.Form,
    *,
    rest: Sort | None = None,
    domain: Callable[[Term, Known], Term] = everywhere,
    facts: Callable[[Term], Iterable[Term]] = no_facts,
) -> Operator:
    return structural(
        name,
        Signature(operands, rest, lambda term: has_no_data(term) and fits(*term.args), result),
        None,
        text,
        domain=domain,
        kink_free=lambda walk, term: FALSE,  # `calculus` has one rule for all that takes a function
        derivative=None,
        facts=facts,
        exact=lambda exact, term: exact.over_outcomes(term),
        ball=None,
    )


# As text


def _value(out: printer.Printer, function: Term, weakest: int = 0) -> str:
    outcome, body = open_outcome(function)
    if body.op == "function" and body.args[1].op == "apply" and body.args[1].args[1:] == (body.args[0], outcome):
        body = body.args[1].args[0]  # a whole sequence
    with out.naming(outcome, body):
        return out.text(body, weakest)


def _as_call_of(name: str) -> printer.Form:
    return lambda out, term: (f"{name}({', '.join(_value(out, arg) for arg in term.args)})", ATOM)


def _as_mean(out: printer.Printer, term: Term) -> printer.Layout:
    given = [_value(out, arg) for arg in term.args[2:]]
    condition = "" if term.op == "expectation" else f", given=[{', '.join(given)}]"
    outcome, body = open_outcome(term.args[0])
    name, inside = ("Pr", body.args[0]) if is_indicator(body) else ("E", body)
    with out.naming(outcome, body):
        return f"{name}({out.text(inside)}{condition})", ATOM


def _as_integrable(out: printer.Printer, term: Term) -> printer.Layout:
    (outcome, body), exponent = open_outcome(term.args[0]), term.args[1].data
    with out.naming(outcome, body):
        if exponent in (0, 1):
            return f"{'integrable' if exponent else 'bounded'}({out.text(body)})", ATOM
        is_even = not body.shape and 1 / exponent % 2 == 0
        size = out.text(body, ATOM) if is_even else f"{'norm' if body.shape else 'abs'}({out.text(body)})"
        return f"integrable({size}**{out.text(1 / term.args[1], ATOM)})", ATOM


def _as_sure(out: printer.Printer, term: Term) -> printer.Layout:
    outcome, body = open_outcome(term.args[0])
    with out.naming(outcome, body):
        return out.layout(body)


def _as_law(out: printer.Printer, term: Term) -> printer.Layout:
    return f"{_value(out, term.args[0], SUM)} ~ {term.op}({out.listed(term.args[1:])})", COMPARISON


def source_name(source: str) -> str:
    return f"Z{source}" if source.isdigit() else f"Z[{source}]"


# Laws


def _fits_a_law(law: Law, value: Term, *parameters: Term) -> bool:
    """`value` has the type of its values."""
    if law.name != "Normal" or not parameters[0].shape:
        return not value.shape and (law.name != "Normal" or not parameters[1].shape)
    (mean, variance), lengths = parameters, [len(part.shape) for part in (value, *parameters)]
    return lengths == [1, 1, 2] and all(same_length(mean.shape[0], x) for x in (*value.shape, *variance.shape))


def _unknown_value(exact: Exact, term: Term) -> Value:
    raise CannotTell("a random value has no single value")


def _of_a_law(law: Law) -> tuple[Operator, Operator]:
    """That a random value has it, and a value that does: see `chance.draw`."""
    sorts = tuple(law.parameters.values())

    def shape(args: tuple[Term, ...]) -> tuple[Term, ...]:
        return args[2].shape if law.name == "Normal" else ()

    def is_right(function: Term, *parameters: Term) -> bool:
        return _has_values(function, NUMERIC) and _fits_a_law(law, signature(function)[1], *parameters)

    has_it = _about_chance(
        law.name, ("function", *sorts), is_right, _TRUTH, _as_law, domain=lambda term, _: law.is_valid(*term.args[1:])
    )
    drawn = _about_chance(
        f"draw {law.name}",
        ("number", "integer", *sorts),
        lambda outcome, source, *parameters: _fits_a_law(
            law, make("reals", *shape((outcome, source, *parameters))), *parameters
        ),
        Typing(always("int" if law.is_discrete else "real"), shape),
        lambda out, term: (source_name(out.text(term.args[1])), ATOM),
    )
    return has_it, drawn._replace(exact=_unknown_value)


def _information(name: str, count: int) -> tuple[Operator, Operator]:
    """A quantity, and that it is finite."""
    written, operands = name.removeprefix("differential_"), ("function",) * count

    def fits(*functions: Term) -> bool:
        return _are_alike(*functions) if name == "kl" else all(map(_has_values, functions))

    def as_finite(out: printer.Printer, term: Term) -> printer.Layout:
        return f"abs({_as_call_of(written)(out, term)[0]}) < inf", COMPARISON

    kinds: Any = operands
    return _about_chance(
        name,
        kinds,
        fits,
        _NUMBER,
        _as_call_of(written),
        domain=lambda term, _: make(f"finite {name}", *term.args),
        facts=lambda term: [term >= 0] * (name != "differential_entropy"),
    ), _about_chance(f"finite {name}", kinds, fits, _TRUTH, as_finite)


def _is_integrable(term: Term, known: Known) -> Term:
    function = term.args[0]
    return TRUE if function.op == "function" and is_indicator(function.args[1]) else make("integrable", function, ONE)


def _is_a_probability(term: Term) -> list[Term]:
    return [term >= 0, term <= 1] if _is_integrable(term, bool) is TRUE else []


RECORDS = (
    _about_chance("surely", ("function",), _is_event, _TRUTH, _as_sure),
    _about_chance(
        "integrable",
        ("function", "number"),
        lambda function, exponent: _has_values(function, NUMERIC) and exponent.op == "num" and exponent.data >= 0,
        _TRUTH,
        _as_integrable,
    ),
    _about_chance(
        "expectation",
        ("function",),
        lambda function: _has_values(function, NUMERIC),
        _LIKE_THE_VALUES,
        _as_mean,
        domain=_is_integrable,
        facts=_is_a_probability,
    ),
    _about_chance(
        "conditional",
        ("function", "number"),
        lambda function, outcome, *given: _has_values(function, NUMERIC) and all(map(_is_random, given)),
        _LIKE_THE_VALUES,
        _as_mean,
        rest="function",
        domain=_is_integrable,
    ),
    _about_chance(
        "independent",
        ("function",),
        lambda *functions: all(map(_is_random, functions)),
        _TRUTH,
        _as_call_of("independent"),
        rest="function",
    ),
    _about_chance("independent_parts", ("function",), _has_parts, _TRUTH, _as_call_of("independent")),
    _about_chance("iid", ("function",), _has_parts, _TRUTH, _as_call_of("iid")),
    _about_chance("same_law", ("function", "function"), _are_alike, _TRUTH, _as_call_of("same_law")),
    _about_chance(
        "jointly_normal",
        ("function",),
        lambda *functions: all(_has_values(function, NUMERIC) for function in functions),
        _TRUTH,
        _as_call_of("jointly_normal"),
        rest="function",
    ),
    *(record for law in LAWS.values() for record in _of_a_law(law)),
    *(record for name, count in INFORMATION.items() for record in _information(name, count)),
)
# Each function among their arguments is one of the outcome, and need be defined only almost surely.
OVER_OUTCOMES = frozenset(record.name for record in RECORDS if record.signature.operands[0] == "function")
