"""Reading `diff`: in a real variable or an entry it is a derivative, and in a vector or matrix a gradient."""

from collections.abc import Callable, Sequence
from functools import cache

from ..core.algebra import and_, eq, fold, ite, not_, or_
from ..core.binders import close_diff, close_function, fresh, map_children, open_fold, replace
from ..core.calculus import arguments_of, is_one_part
from ..core.operators.common import no_kink
from ..core.operators.spectra import SPECTRAL
from ..core.table import OPERATORS
from ..core.terms import BINDERS, FALSE, MINUS_ONE, ONE, RANGED, TRUE, ZERO, Term, make
from . import syntax
from .errors import ExpressionError, Span
from .loops import always_defined
from .operations import Operand, entries_of, joined, tabulated
from .scopes import Parameter, Scope, within

_PASSED_THROUGH = ("ite", "and", "or", "guard", "sum", "prod", "all", "any", "array")  # no kink is their own


def diff(
    expression: syntax.Node, name: syntax.Node, scope: Scope, operand: Callable[[syntax.Node, Scope], Operand]
) -> Term:
    whole = name.array if isinstance(name, syntax.Index) else name
    point = operand(whole, scope)
    at = point.numeric() if whole is name else operand(name, scope).number()
    if isinstance(whole, syntax.Name) and isinstance(scope.get(whole.name), Parameter):
        named = fresh("z", "real", point.term.shape)
        body = operand(expression, within(scope, {whole.name: Parameter(named)})).number()
        if point.term.op == "var" and point.term in body.free and whole is name:
            message = f"this `diff` is ambiguous: its expression reaches `{point.term}` both as `{whole.name}` and not"
            raise ExpressionError(message, name.span, f"write `diff(..., {point.term})` where it is used")
    elif point.term.op == "var" and point.term.kind == "real" and len(at.shape) <= 2:
        named, body = point.term, operand(expression, scope).number()
    else:
        hint = "the second argument of `diff` names a real variable, vector or matrix, or an entry of one"
        raise point.wrong("a real variable", hint)
    variable = fresh("z", "real", at.shape)
    if whole is name:
        body = replace(body, {named: variable})
    else:
        body = replace(_Entry(named, at.args[1:], variable, expression.span).varied(body), {named: point.term})
    if variable.shape:
        return make("grad", close_function(variable, body), at)
    _require_rules(body, variable, expression.span)
    return close_diff(variable, at, body)


class _Entry:
    """One entry of an array variable, which moves while the others stay."""

    def __init__(self, array: Term, places: Sequence[Term], variable: Term, span: Span) -> None:
        self._array, self._places, self._variable, self._span = array, places, variable, span
        # As a step from where it is, so that at the point each part is plainly what it was.
        self._step = make("add", variable, make("mul", MINUS_ONE, make("index", array, *places)))
        self.varied, self._reads = cache(self._varied), cache(self._when_read)

    def _varied(self, term: Term) -> Term:
        """The term with the variable in place of the entry. A kink in another entry stays a constant."""
        if (reads := self._reads(term)) is FALSE:
            return term
        if term is self._array:
            return self._moved()
        if self._is_plain_read(term):
            return self._variable if reads is TRUE else make("add", term, make("mul", ite(reads, 1, 0), self._step))
        varied = map_children(term, self.varied)
        if term.op in ("minimum", "maximum"):
            if term.args[4] is not TRUE or not always_defined(*term.args[1:3]):
                message = "`diff` in one entry cannot tell which ties count in a filtered or nested extreme"
                raise ExpressionError(message, self._span, "take that entry of the gradient: `diff(expr, x)[0]`")
            varied = self._apart(term, varied)
        is_smooth = OPERATORS[term.op].kink_free is no_kink or (term.op == "pow" and term.args[1].kind == "int")
        return varied if is_smooth or term.op in _PASSED_THROUGH else ite(reads, varied, term)

    def _apart(self, extreme: Term, varied: Term) -> Term:
        """The extreme of the terms that read the entry and of the others, since a tie among those is no kink."""
        each = open_fold(extreme)
        reads = self._reads(each.body)
        moving = each._replace(body=self.varied(each.body), keep=reads).close()
        others = each._replace(keep=not_(reads)).close()
        return ite(fold("any", *each[1:4], not_(reads)), make(extreme.op[:3], moving, others), varied)

    def _moved(self) -> Term:
        loops, _ = entries_of(self._array)
        is_there = [make("eq", loop.index, place) for loop, place in zip(loops, self._places, strict=True)]
        unit = tabulated(loops, make("ite", joined("and", is_there), ONE, ZERO))
        return make("add", self._array, make("scale", self._step, unit))

    def _is_plain_read(self, term: Term) -> bool:
        return term.op == "index" and term.args[0] is self._array and always_defined(*term.args[1:])

    def _when_read(self, term: Term) -> Term:
        """A condition on integers, without which the term does not depend on the entry."""
        if self._array not in term.free:
            return FALSE
        if self._is_plain_read(term):
            return and_(*map(eq, term.args[1:], self._places))
        if term.op in RANGED and always_defined(*term.args[1:3]):
            each = open_fold(term)
            return fold("any", *each[1:4], or_(self._reads(each.body), self._reads(each.keep)))
        return TRUE if term is self._array or term.op in BINDERS else or_(*map(self._reads, term.args))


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
