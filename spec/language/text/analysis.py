"""Reading `integral`, and `limit` in a real variable."""

from ..core.binders import close_function, fresh, replace
from ..core.intervals import FAR_LEFT, FAR_RIGHT, is_finite
from ..core.terms import MINUS_ONE, ONE, Term, make, num
from . import syntax
from .comprehensions import Reader
from .errors import ExpressionError
from .operations import check_arity, entries_of, is_defined, tabulated
from .scopes import Scope, within
from .types import ENDLESS

_SIDES = {"+": 1, "-": -1}


def integral(reader: Reader, node: syntax.Call, scope: Scope) -> Term:
    check_arity("integral", len(node.arguments), node.span, 4)
    x, body = _in_a_variable(reader, node, scope, "integral(f(x), x, a, b)")
    ends = [_end(reader, end, scope) for end in node.arguments[2:]]
    axes, entry = entries_of(body) if body.shape else ([], body)
    return tabulated(axes, make("integral", close_function(x, entry), *ends))


def limit(reader: Reader, node: syntax.Call, scope: Scope) -> Term:
    """As the limit at infinity of the expression at `a + 1/u`, at `a - 1/u`, or of both if they agree."""
    check_arity("limit", len(node.arguments), node.span, 4 if len(node.arguments) > 3 else 3)
    x, body = _in_a_variable(reader, node, scope, "limit(f(x), x, a)")
    end, sides = _end(reader, node.arguments[2], scope), [1, -1]
    for side in node.arguments[3:]:
        if not isinstance(side, syntax.Side) or not is_finite(end):
            raise ExpressionError("expected the side of a finite point", side.span, 'write "+" or "-", or leave it out')
        sides = [_SIDES[side.sign]]
    far = fresh("u")
    if is_finite(end):
        points = [make("add", end, make("div", num(side), far)) for side in sides]
    else:
        points = [far if end is FAR_RIGHT else make("mul", MINUS_ONE, far)]
    axes, entry = entries_of(body) if body.shape else ([], body)
    first, *others = (make("limit", close_function(far, replace(entry, {x: point}))) for point in points)
    conditions = [is_defined(end)] * (is_finite(end) and end.op not in ("num", "var") and x not in entry.free)
    conditions += [make("eq", first, other) for other in others]
    for condition in conditions:
        first = make("guard", condition, first)
    return tabulated(axes, first)


def infinite_limit(reader: Reader, node: syntax.Chain, scope: Scope) -> Term | None:
    """`limit(...) == inf` and its kin, if that is what the chain says."""
    if node.operators not in (("==",), ("!=",)):
        return None
    for written, other in (node.operands, node.operands[::-1]):
        if (end := _infinite_end(reader, other, scope)) is not None:
            operand = reader.operand(written, scope)
            if (growth := _grows(operand.number(), ONE if end is FAR_RIGHT else MINUS_ONE)) is None:
                raise operand.wrong("a limit or a series", "only these can be compared with `inf`")
            return growth if node.operators == ("==",) else make("not", growth)
    return None


def _grows(term: Term, sign: Term) -> Term | None:
    if term.op == "limit":
        n = fresh("n", term.args[0].args[0].kind)
        body = replace(term.args[0].args[1], {term.args[0].args[0]: n})
        return make("tends_to_infinity", close_function(n, body if sign is ONE else make("mul", sign, body)))
    if term.op != "guard" or (growth := _grows(term.args[1], sign)) is None:
        return None
    condition = term.args[0]
    if (
        condition.op == "eq"
        and condition.args[0] is term.args[1]
        and (other := _grows(condition.args[1], sign)) is not None
    ):
        return make("guard", is_defined(other), make("and", growth, other))  # from both sides
    return make("guard", condition, growth)


def _in_a_variable(reader: Reader, node: syntax.Call, scope: Scope, example: str) -> tuple[Term, Term]:
    if (name := syntax.bound_by(node)) is None:
        raise ExpressionError("expected the name of a variable", node.arguments[1].span, f"write `{example}`")
    x = fresh(name.name)
    body = reader.operand(node.arguments[0], within(scope, {name.name: x}))
    if any(x in length.free for length in body.numeric().shape):
        raise body.wrong("values of one fixed shape", f"a length may not depend on `{name.name}`")
    return x, body.term


def _end(reader: Reader, node: syntax.Node, scope: Scope) -> Term:
    end = _infinite_end(reader, node, scope)
    return reader.operand(node, scope).number() if end is None else end


def _infinite_end(reader: Reader, node: syntax.Node, scope: Scope) -> Term | None:
    is_signed = isinstance(node, syntax.Unary) and node.operator != "not"
    if not reader.is_built_in(node.operand if isinstance(node, syntax.Unary) and is_signed else node, scope, ENDLESS):
        return None
    return FAR_LEFT if isinstance(node, syntax.Unary) and node.operator == "-" else FAR_RIGHT
