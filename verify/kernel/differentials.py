"""How total terms change as one number, vector or matrix moves: one-sided derivatives, and continuity.

The derivative at x in the direction h is Hadamard's: the limit of `(f(x + t*k) - f(x))/t` as t falls to 0 and k tends
to h. It obeys the chain rule also at the kinks of `abs`, `max` and norms, and f has a gradient exactly where it exists
for every h and is linear in h. All conditions here are total formulas, and are only sufficient.
"""

from functools import reduce

from ...spec.language.core.algebra import and_, build, eq, fold, implies, ite, ne, not_, or_, substitute
from ...spec.language.core.binders import close_function, fresh, open_fold, verbatim
from ...spec.language.core.functions import apply, exists, inner, norm, parameter, squared_norm, times
from ...spec.language.core.table import OPERATORS
from ...spec.language.core.terms import FALSE, TRUE, ZERO, Term, make

_STEPS = ("sign", "floor", "ceil", "floordiv", "mod")  # their records say where they do not jump
_POLYNOMIAL = ("vector", "index", "scale", "matmul", "outer", "transpose", "diag", "trace", "det", "vstack", "hstack")
_RATIONAL = ("inv", "matrix_power")
_FOLDS = ("sum", "prod", "array", "minimum", "maximum")
_MAX_EXPANDED_POWER = 8


def measured(term: Term) -> Term | None:
    """The array whose Euclidean norm the term is, if it is written as one."""
    if term.op != "sqrt" or (square := term.args[0]).op not in ("matmul", "trace"):
        return None
    product = square if square.op == "matmul" else square.args[0]
    return product.args[1] if product.op == "matmul" and squared_norm(product.args[1]) is square else None


def as_composition(term: Term, variable: Term) -> tuple[Term, Term] | None:
    """An `apply` or `grad` with just one argument that moves, as a function that does not move, and that argument."""
    places = [place for place, arg in enumerate(term.args) if variable in arg.free]
    if term.op not in ("apply", "grad") or len(places) != 1:
        return None
    argument = term.args[places[0]]
    if argument.kind != "real" or len(argument.shape) > 2 or len(term.shape) > 2:
        return None
    if term.op == "apply" and len(term.args) == 2:
        return term.args[0], argument
    point = fresh("u", "real", argument.shape)
    return close_function(point, verbatim(term, [point if arg is argument else arg for arg in term.args])), argument


class _Pass:
    def __init__(self, variable: Term) -> None:
        self.variable = variable
        self._done: dict[Term, Term] = {}

    def moves(self, term: Term) -> bool:
        return self.variable in term.free

    def of(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._rule(term) if self.moves(term) else self._at_rest(term)
        return self._done[term]

    def _at_rest(self, term: Term) -> Term:
        raise NotImplementedError

    def _rule(self, term: Term) -> Term:
        raise NotImplementedError


class Continuity(_Pass):
    """`of` gives a condition on which a number or array is continuous at the variable's value."""

    def keeps(self, formula: Term, truth: bool) -> Term:
        """A condition on which the formula has this truth value all around the variable's value."""
        op, args = formula.op, formula.args
        if not self.moves(formula):
            return formula if truth else not_(formula)
        if op == "not":
            return self.keeps(args[0], not truth)
        if op in ("and", "or"):
            return (and_ if (op == "and") == truth else or_)(*(self.keeps(arg, truth) for arg in args))
        if op in ("all", "any") and not any(map(self.moves, args[1:3])):
            each = open_fold(formula)
            return fold("all" if (op == "all") == truth else "any", *each[1:4], self.keeps(each.body, truth))
        if op == ("exists" if truth else "forall"):
            point = parameter(args[0])
            return exists(point, self.keeps(apply(args[0], point), truth))
        if op in ("lt", "le"):
            return self._compares("lt", *(args if truth else args[::-1]))
        if op == "eq" and not truth and args[0].kind in ("int", "real"):
            return self._compares("ne", *args)
        if not truth and (parts := as_composition(formula, self.variable)):
            return and_(make("closed", parts[0]), not_(formula), self.of(parts[1]))
        return FALSE

    def _compares(self, how: str, left: Term, right: Term) -> Term:
        return and_(self.of(left), self.of(right), left < right if how == "lt" else ne(left, right))

    def _at_rest(self, term: Term) -> Term:
        return TRUE

    def _rule(self, term: Term) -> Term:
        op, args, record = term.op, term.args, OPERATORS[term.op]
        if term.kind not in ("int", "real") or any(map(self.moves, term.shape)):
            return FALSE
        if op == "var":
            return TRUE
        if op == "ite":
            return self._of_cases(*args)
        if op in _FOLDS:
            each = open_fold(term)
            is_fixed = not any(map(self.moves, (each.start, each.stop, each.keep)))
            return fold("all", *each[1:4], implies(each.keep, self.of(each.body))) if is_fixed else FALSE
        if op in _STEPS:
            return record.kink_free(self, term)
        if parts := as_composition(term, self.variable):
            return and_(self.of(parts[1]), self._of_unknown(*parts, term))
        if (array := measured(term)) is not None:
            return self.of(array)
        if op in ("abs", "min", "max"):
            own = TRUE
        elif op in (*_POLYNOMIAL, *_RATIONAL) and not any(self.moves(arg) and arg.kind == "int" for arg in args):
            own = record.domain(term, lambda _: False) if op in _RATIONAL else TRUE
        elif record.regular is not None:
            own = or_(and_(*record.regular(term, True)), self._of_power(term))
        else:
            return FALSE
        return and_(*map(self.of, args), own)

    def _of_cases(self, condition: Term, then: Term, otherwise: Term) -> Term:
        first, second = self.of(then), self.of(otherwise)
        inside = and_(self.keeps(condition, True), first), and_(self.keeps(condition, False), second)
        return or_(*inside, and_(first, second, eq(then, otherwise)))

    def _of_unknown(self, function: Term, argument: Term, value: Term) -> Term:
        return or_(make("continuous", function), _is_differentiable(function, argument, value))

    def _of_power(self, term: Term) -> Term:
        """What else will do for a root or a fixed power. Below 0 it is 0, unless the exponent is whole."""
        if term.op == "pow" and not self.moves(term.args[1]):
            return or_(ne(term.args[0], 0), term.args[1] >= 0)
        return TRUE if term.op == "sqrt" else FALSE


def _is_differentiable(function: Term, argument: Term, value: Term) -> Term:
    return FALSE if value.shape else make("has_gradient", function, argument, make("grad", function, argument))


class _Existence(Continuity):
    """`of` gives a condition on which the derivative exists, and `keeps` speaks only of that direction."""

    def __init__(self, slopes: "Differential") -> None:
        super().__init__(slopes.variable)
        self._slope, self._around = slopes.of, Continuity(slopes.variable)

    def _compares(self, how: str, left: Term, right: Term) -> Term:
        apart, exist = self._around._compares(how, left, right), and_(self.of(left), self.of(right))
        if exist is FALSE:
            return apart
        first, second = self._slope(left), self._slope(right)
        return or_(apart, and_(exist, eq(left, right), first < second if how == "lt" else ne(first, second)))

    def _of_cases(self, condition: Term, then: Term, otherwise: Term) -> Term:
        """At the point itself the other branch may be taken, and must then have the same value."""
        first, second, meet = self.of(then), self.of(otherwise), eq(then, otherwise)
        into_first = and_(self.keeps(condition, True), first, or_(condition, meet))
        into_second = and_(self.keeps(condition, False), second, or_(not_(condition), meet))
        return or_(into_first, into_second, and_(first, second, meet, eq(self._slope(then), self._slope(otherwise))))

    def _of_unknown(self, function: Term, argument: Term, value: Term) -> Term:
        return _is_differentiable(function, argument, value)

    def _of_power(self, term: Term) -> Term:
        if term.op == "pow" and not self.moves(term.args[1]):
            return or_(ne(term.args[0], 0), term.args[1] >= 1, eq(term.args[1], 0))
        return FALSE


class Differential(_Pass):
    """`of` gives the derivative of a number or array in the direction, which is right where `exists` holds."""

    def __init__(self, variable: Term, direction: Term) -> None:
        super().__init__(variable)
        self._direction, self._existence = direction, _Existence(self)
        self.exists = self._existence.of

    def _at_rest(self, term: Term) -> Term:
        return times(ZERO, term)

    def _rule(self, term: Term) -> Term:
        op, args, rule = term.op, term.args, OPERATORS[term.op].derivative
        if op == "var":
            return self._direction
        if self.exists(term) is FALSE:
            return self._at_rest(term)
        if op == "ite":
            return ite(self._existence.keeps(args[0], True), self.of(args[1]), self.of(args[2]))
        if op == "abs":
            slope = self.of(args[0])
            return ite(eq(args[0], 0), build("abs", slope), build("sign", args[0]) * slope)
        if op in ("min", "max"):
            first, rest = args[0], build(op, *args[1:])
            slopes, leads = (self.of(first), self.of(rest)), first < rest if op == "min" else rest < first
            return ite(eq(first, rest), build(op, *slopes), ite(leads, *slopes))
        if op == "pow" and args[1].op == "num" and args[1].data == 2 and (array := measured(args[0])) is not None:
            return self.of(squared_norm(array))
        if (array := measured(term)) is not None:
            return ite(eq(args[0], 0), norm(self.of(array)), inner(array, self.of(array)) / term)
        if op == "matrix_power" and args[1].op == "num" and 1 <= args[1].data <= _MAX_EXPANDED_POWER:
            return self.of(reduce(lambda a, b: make("matmul", a, b), args[:1] * int(args[1].data)))
        if parts := as_composition(term, self.variable):
            return inner(make("grad", *parts), self.of(parts[1]))
        moving = list(filter(self.moves, args))
        if op == "add" and term.shape:  # this and the next only leave out arrays of zeros
            return make(op, *map(self.of, moving)) if moving[1:] else self.of(moving[0])
        if op in ("matmul", "outer", "scale") and len(moving) == 1:
            return make(op, *(self.of(arg) if self.moves(arg) else arg for arg in args))
        slope = self._at_rest(term) if rule is None else rule(self, term)
        if op == "det":  # Jacobi's formula
            return ite(eq(term, 0), slope, term * make("trace", make("matmul", make("inv", args[0]), self.of(args[0]))))
        return slope


def derivative_at(function: Term, point: Term, direction: Term) -> tuple[Term, Term]:
    """A condition on which the function has a derivative at the point in the direction, and that derivative."""
    x = parameter(function)
    slopes, value = Differential(x, direction), apply(function, x)
    return substitute(slopes.exists(value), {x: point}), substitute(slopes.of(value), {x: point})
