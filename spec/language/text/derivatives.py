"""Reading `diff`: in a real variable or an entry it is a derivative, and in a vector or matrix a gradient."""

from collections.abc import Callable

from ..core.binders import close_diff, close_function, fresh, replace
from ..core.calculus import arguments_of, is_one_part
from ..core.operators.spectra import SPECTRAL
from ..core.terms import Term, make
from . import syntax
from .errors import ExpressionError, Span
from .operations import Operand, entries_of, joined, tabulated
from .scopes import Parameter, Scope, within


def diff(
    expression: syntax.Node, name: syntax.Node, scope: Scope, operand: Callable[[syntax.Node, Scope], Operand]
) -> Term:
    whole = name.array if isinstance(name, syntax.Index) else name
    point = operand(whole, scope)
    variable = value = fresh("z", "real", point.term.shape if whole is name else ())
    at = point.numeric() if whole is name else operand(name, scope).number()
    if whole is not name:
        loops, entry = entries_of(point.term)
        is_there = [make("eq", loop.index, place) for loop, place in zip(loops, at.args[1:], strict=True)]
        value = tabulated(loops, make("ite", joined("and", is_there), variable, entry))
    if isinstance(whole, syntax.Name) and isinstance(scope.get(whole.name), Parameter):
        body = operand(expression, within(scope, {whole.name: Parameter(value)})).number()
        if point.term.op == "var" and point.term in body.free and whole is name:
            message = f"this `diff` is ambiguous: its expression reaches `{point.term}` both as `{whole.name}` and not"
            raise ExpressionError(message, name.span, f"write `diff(..., {point.term})` where it is used")
    elif point.term.op == "var" and point.term.kind == "real" and len(variable.shape) <= 2:
        body = replace(operand(expression, scope).number(), {point.term: value})
    else:
        hint = "the second argument of `diff` names a real variable, vector or matrix, or an entry of one"
        raise point.wrong("a real variable", hint)
    if variable.shape:
        return make("grad", close_function(variable, body), at)
    _require_rules(body, variable, expression.span)
    return close_diff(variable, at, body)


def _moving_parts(body: Term, variable: Term) -> list[Term]:
    """Those that the rules reach. They take a limit or a supremum as one part."""
    found = [body] if variable in body.free else []
    seen = set(found)
    for part in found:  # it grows
        args = arguments_of(part) if is_one_part(part) else part.args
        new = [arg for arg in dict.fromkeys(args) if variable in arg.free]
        found += (arg for arg in new if arg not in seen)
        seen.update(new)
    return found


def _require_rules(body: Term, variable: Term, span: Span) -> None:
    for part in _moving_parts(body, variable):
        is_about_function = part.kind == "bool" and is_one_part(part)
        if part.op in ("psd", "pd") or is_about_function:
            subject = "a condition on a function or set" if is_about_function else "`psd` or `pd`"
            message = f"`diff` cannot tell where {subject} switches"
            raise ExpressionError(message, span, "move the condition outside the `diff`")
        if part.op in SPECTRAL:
            name = "norm(A, 2)" if part.op == "spectral_norm" else part.op
            raise ExpressionError(f"`diff` has no rule for `{name}`", span, "state the derivative by its formula")
