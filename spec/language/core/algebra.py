"""Building terms with light simplification, for provers.

These rules keep a term's value wherever it is defined, but may make it defined in more places
(`0*log(x)` becomes 0). So they are for total terms, whose guards are kept elsewhere: see `totality`.
They never give a value to an undefined operation: `x/x` and `1/0` stay as they are.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from .binders import Fold, map_children, replace, verbatim
from .table import OPERATORS
from .terms import BINDERS, FALSE, FOLDS, ONE, TRUE, ZERO, Operand, Term, as_term, make, num

_QUANTIFYING = frozenset({"forall", "exists", "nearby", "eventually", "surely"})
_REMEMBERED = 1 << 14  # provers build the same small sums and products over and over
_UNIT = Fraction(1)


def build(op: str, *operands: Operand) -> Term:
    """Apply any operator but a binder: `build("log", x)`, `build("max", x, 0)`."""
    args = [as_term(operand) for operand in operands]
    match op:
        case "add":
            return make(op, *args) if args[0].shape else add(*args)
        case "mul":
            return mul(*args)
        case "and":
            return and_(*args)
        case "or":
            return or_(*args)
        case "not":
            return not_(args[0])
        case "ite":
            return ite(*args)
        case "lt" | "le" | "eq":
            return _compare(op, *args)
        case "min" | "max":
            args = list(dict.fromkeys(args))
            if len(args) == 1:
                return args[0]
        case "div" if args[1].op == "num" and args[1].data:
            return mul(1 / args[1].data, args[0])
        case "pow" if args[1] is ZERO or args[0] is ONE:
            return ONE
        case "pow" if args[1] is ONE:
            return args[0]
        case "floor" | "ceil" if args[0].kind == "int":
            return args[0]
        case "transpose" if args[0].op == "transpose":
            return args[0].args[0]
        case "apply" if args[0].op == "function":
            variable, body = args[0].args
            rest = substitute(body, {variable: args[1]})
            return build(op, rest, *args[2:]) if args[2:] else rest
        case _ if op in _QUANTIFYING and args[0].op == "function" and args[0].args[0] not in args[0].args[1].free:
            return args[0].args[1]  # no type is empty
    rational = OPERATORS[op].rational
    if rational is not None and all(arg.op == "num" for arg in args):
        value = rational(*(arg.data for arg in args))
        if value is not None:
            return num(value)
    return make(op, *args)


@lru_cache(maxsize=_REMEMBERED)
def add(*operands: Operand) -> Term:
    """The sum of scalars, with like terms collected. Products are not multiplied out."""
    coefficients: dict[Term, Fraction] = {}

    def collect(term: Term, scale: Fraction) -> None:
        coefficient, rest = split_coefficient(term)
        weight = _times(scale, coefficient)
        if rest.op == "add":
            for part in rest.args:
                collect(part, weight)
        else:
            coefficients[rest] = coefficients[rest] + weight if rest in coefficients else weight

    for operand in operands:
        collect(as_term(operand), _UNIT)
    constant = coefficients.pop(ONE, 0)
    parts = [mul(num(coefficient), rest) for rest, coefficient in coefficients.items() if coefficient]
    return _join("add", [*parts, num(constant)] if constant else parts, ZERO)


@lru_cache(maxsize=_REMEMBERED)
def mul(*operands: Operand) -> Term:
    """The product of scalars, with its rational factor first."""
    coefficient = _UNIT
    factors: list[Term] = []
    for term in map(as_term, operands):
        for factor in term.args if term.op == "mul" else (term,):
            if factor.op == "num":
                coefficient = _times(coefficient, factor.data)
            else:
                factors.append(factor)
    if not coefficient:
        return ZERO
    return _join("mul", factors if coefficient == 1 else [num(coefficient), *factors], ONE)


def split_coefficient(term: Term) -> tuple[Fraction, Term]:
    """Write a scalar as a rational times the rest."""
    if term.op == "num":
        return term.data, ONE
    if term.op == "mul" and term.args[0].op == "num":
        return term.args[0].data, _join("mul", term.args[1:], ONE)
    return _UNIT, term


def linear_parts(term: Term) -> dict[Term, Fraction]:
    """The rational coefficient of each summand; the constant stands under `ONE`."""
    total = add(term)
    pairs = map(split_coefficient, total.args if total.op == "add" else (total,))
    return {rest: coefficient for coefficient, rest in pairs if coefficient}


def and_(*parts: Term) -> Term:
    return _connect("and", parts, TRUE, FALSE)


def or_(*parts: Term) -> Term:
    return _connect("or", parts, FALSE, TRUE)


def not_(term: Term) -> Term:
    match term.op:
        case "bool":
            return FALSE if term.data else TRUE
        case "not":
            return term.args[0]
        case "lt" | "le":
            return make("le" if term.op == "lt" else "lt", term.args[1], term.args[0])
    return make("not", term)


def implies(premise: Term, conclusion: Term) -> Term:
    return or_(not_(premise), conclusion)


def eq(left: Operand, right: Operand) -> Term:
    return build("eq", left, right)


def ne(left: Operand, right: Operand) -> Term:
    return not_(eq(left, right))


def ite(condition: Term, then: Operand, otherwise: Operand) -> Term:
    then, otherwise = as_term(then), as_term(otherwise)
    if condition is TRUE or then is otherwise:
        return then
    return otherwise if condition is FALSE else make("ite", condition, then, otherwise)


def is_integer(term: Term) -> Term:
    return eq(build("floor", term), term)


def fold(op: str, index: Term, start: Operand, stop: Operand, body: Term, keep: Term = TRUE) -> Term:
    """`op(body for index in range(start, stop))`, where `index` is a free integer variable."""
    return _trivial_fold(Fold(op, index, as_term(start), as_term(stop), body, keep).close())


def conjuncts(term: Term) -> tuple[Term, ...]:
    return () if term is TRUE else term.args if term.op == "and" else (term,)


def disjuncts(term: Term) -> tuple[Term, ...]:
    return () if term is FALSE else term.args if term.op == "or" else (term,)


def clauses(term: Term) -> list[Term]:
    """Its conjuncts, with `a or (b and c)` as `a or b` and `a or c`."""
    split = (disjuncts(part) or (part,) for part in conjuncts(term))
    return [or_(*others, part) for *others, last in split for part in conjuncts(last)]


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """`term` with other arguments, simplified."""
    if term.op in FOLDS:
        return _trivial_fold(verbatim(term, args))
    return verbatim(term, args) if term.op in BINDERS or term.data != () or not args else build(term.op, *args)


def substitute(term: Term, values: Mapping[Term, Operand]) -> Term:
    """Put `values` for free variables, all at once, and simplify what changes."""
    return replace(term, {variable: as_term(value) for variable, value in values.items()}, rebuild)


def rewrite(term: Term, rule: Callable[[Term], Term | None] = lambda _: None) -> Term:
    """Simplify from the leaves up, offering each rebuilt part to `rule`, which returns None to keep it.

    Inside a fold the index is a fresh variable, of whose range the rule knows nothing.
    """
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            rebuilt = map_children(part, visit, rebuild)
            changed = rule(rebuilt)
            done[part] = rebuilt if changed is None else changed
        return done[part]

    return visit(term)


def swap(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace whole subterms, outermost first, and simplify."""
    done = dict(replacements)

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = map_children(part, visit, rebuild)
        return done[part]

    return visit(term)


def rational_value(op: str, args: Sequence[Fraction]) -> Fraction | None:
    """The value of `op` at rationals, where that is defined, rational and not enormous."""
    rational = OPERATORS[op].rational
    return None if rational is None else rational(*args)


def _times(first: Fraction, second: Fraction) -> Fraction:
    """Most coefficients are 1, and multiplying fractions is slow."""
    return second if first is _UNIT else first if second is _UNIT else first * second


def _join(op: str, parts: Sequence[Term], empty: Term) -> Term:
    return empty if not parts else parts[0] if len(parts) == 1 else make(op, *parts)


def _connect(op: str, parts: Iterable[Term], neutral: Term, absorbing: Term) -> Term:
    flat = dict.fromkeys(item for part in parts for item in (part.args if part.op == op else (part,)))
    flat.pop(neutral, None)
    if absorbing in flat or _has_opposites(flat):
        return absorbing
    return _join(op, list(flat), neutral)


def _has_opposites(formulas: Collection[Term]) -> bool:
    """Whether one is `not_` of another. It builds no negation, which would mostly be thrown away."""
    strict = {part.args for part in formulas if part.op == "lt"}
    return any(
        part.args[0] in formulas if part.op == "not" else part.op == "le" and part.args[::-1] in strict
        for part in formulas
    )


def _compare(op: str, left: Term, right: Term) -> Term:
    if left is right:
        return FALSE if op == "lt" else TRUE
    if left.op == right.op == "num":
        holds = op != "eq" and left.data < right.data
        return TRUE if holds else FALSE
    if left.op == "bool" or right.op == "bool":
        constant, other = (left, right) if left.op == "bool" else (right, left)
        return other if constant is TRUE else not_(other)
    return make(op, left, right)


def _trivial_fold(term: Term) -> Term:
    neutral = {"sum": ZERO, "prod": ONE, "all": TRUE, "any": FALSE}.get(term.op)
    _, start, stop, body, _ = term.args
    if neutral is not None and (body is neutral or (stop <= start) is TRUE):
        return neutral
    return term
