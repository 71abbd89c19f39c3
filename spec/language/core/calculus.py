"""What `diff` means: the usual rules, and the condition that every part is smooth.

Terms here are built verbatim or guarded, because the evaluator reads them with their partial meaning.
A part that does not move with the variable is a constant, so it need only be defined.
"""

from functools import lru_cache

from .algebra import add, build, mul
from .binders import Fold, close_diff, fresh, map_children, open_diff, open_fold, replace
from .terms import FALSE, MINUS_ONE, ONE, TRUE, ZERO, Term, make, num


@lru_cache(maxsize=1024)
def expand_diff(term: Term) -> Term:
    """A `diff` term as `guard(smooth, derivative)`."""
    variable, point, body = open_diff(term)
    body = _without_diff(body)
    smooth = _both(make("eq", variable, variable), make("eq", body, body), _Smoothness(variable).of(body))
    return replace(make("guard", smooth, derivative(body, variable)), {variable: point})


def derivative(term: Term, variable: Term) -> Term:
    """The derivative of a `diff`-free term in a scalar variable, right wherever every part is smooth."""
    return _Derivative(variable).of(term)


def _without_diff(term: Term) -> Term:
    """Expand inner derivatives into `guard` terms that keep their body, whose kinks count outside too."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part.height and part not in done:
            done[part] = map_children(part, visit)
            if part.op == "diff":
                variable, point, body = open_diff(done[part])
                smooth, value = expand_diff(close_diff(variable, point, body)).args
                done[part] = make("guard", smooth, value, make("vector", point, replace(body, {variable: point})))
        return done.get(part, part)

    return visit(term)


class _Walk:
    def __init__(self, variable: Term) -> None:
        self.variable = variable
        self.done: dict[Term, Term] = {}
        self._moves = {variable: True}

    def moves(self, term: Term) -> bool:
        """False if the term is constant near a smooth point, as what is built from `floor(x)` is."""
        if self.variable not in term.free or term.kind != "real":
            return False
        if term not in self._moves:
            self._moves[term] = any(map(self.moves, term.args[:2] if term.op == "guard" else term.args))
        return self._moves[term]


class _Derivative(_Walk):
    def of(self, term: Term) -> Term:
        if term not in self.done:
            if self.moves(term):
                self.done[term] = self.rule(term)
            else:
                self.done[term] = make("scale", ZERO, term) if term.shape else ZERO
        return self.done[term]

    def rule(self, term: Term) -> Term:
        op, args, d = term.op, term.args, self.of
        match op:
            case "var":
                return ONE
            case "add" if not term.shape:
                return add(*map(d, args))
            case "add" | "vector" | "transpose" | "trace" | "diag":
                return make(op, *map(d, args))
            case "mul":
                return add(*(mul(*args[:k], d(arg), *args[k + 1 :]) for k, arg in enumerate(args)))
            case "scale" | "matmul" | "outer":
                return make("add", make(op, d(args[0]), args[1]), make(op, args[0], d(args[1])))
            case "div" if not self.moves(args[1]):
                return d(args[0]) / args[1]
            case "div":
                return (d(args[0]) * args[1] - args[0] * d(args[1])) / args[1] ** 2
            case "pow":
                return self.power(*args)
            case "mod":
                return d(args[0]) - make("floordiv", *args) * d(args[1])
            case "min" | "max":
                slope = d(args[-1])
                for arg in args[-2::-1]:
                    slope = make("ite", make("eq", arg, term), d(arg), slope)
                return slope
            case "ite":
                return make(op, args[0], d(args[1]), d(args[2]))
            case "guard":
                return d(args[1])
            case "index":
                return make(op, d(args[0]), *args[1:])
            case "inv":
                return make("scale", MINUS_ONE, make("matmul", make("matmul", term, d(args[0])), term))
            case "det":
                return self.determinant(args[0])
            case "sum" | "array" | "prod" | "minimum" | "maximum":
                return self.fold(term)
        return mul(_outer_derivative(term), d(args[0]))

    def power(self, base: Term, exponent: Term) -> Term:
        slope = ZERO
        if self.moves(base):
            lowered = build("ite", build("eq", exponent, 0), 0, mul(exponent, base ** (exponent - 1)))
            slope = mul(lowered, self.of(base))
        if self.of(exponent) is not ZERO:
            growth = mul(make("pow", base, exponent), build("log", base), self.of(exponent))
            if not self.moves(base):
                growth = build("ite", build("eq", base, 0), 0, growth)
            slope += growth
        return slope

    def determinant(self, matrix: Term) -> Term:
        """Differentiate one row at a time, which unlike Jacobi's formula needs no inverse."""
        row, i, j = (fresh(stem, "int") for stem in "rij")
        size = matrix.shape[0]
        cell = make("ite", make("eq", i, row), make("index", self.of(matrix), i, j), make("index", matrix, i, j))
        changed = Fold("array", i, ZERO, size, Fold("array", j, ZERO, size, cell).close()).close()
        return Fold("sum", row, ZERO, size, make("det", changed)).close()

    def fold(self, term: Term) -> Term:
        fold = open_fold(term)
        slope = self.of(fold.body)
        if term.op == "prod":
            other = open_fold(term)
            rest = other._replace(body=make("ite", make("eq", other.index, fold.index), ONE, other.body))
            return fold._replace(op="sum", body=mul(slope, rest.close())).close()
        if term.op in ("minimum", "maximum"):
            return fold._replace(body=slope, keep=_both(fold.keep, make("eq", fold.body, term))).close()
        return fold._replace(body=slope).close()


def _outer_derivative(term: Term) -> Term:
    (x,) = term.args
    match term.op:
        case "abs":
            return make("ite", make("lt", x, ZERO), MINUS_ONE, ONE)
        case "sqrt":
            return 1 / (2 * term)
        case "exp":
            return term
        case "log":
            return 1 / x
        case "sin":
            return make("cos", x)
        case "cos":
            return -make("sin", x)
        case "tan":
            return 1 + term**2
        case "asin" | "acos":
            return (1 if term.op == "asin" else -1) / make("sqrt", 1 - x**2)
        case "atan":
            return 1 / (1 + x**2)
        case "sinh" | "cosh":
            return make("cosh" if term.op == "sinh" else "sinh", x)
        case "tanh":
            return 1 - term**2
    raise NotImplementedError(f"no derivative rule for `{term.op}`")


class _Smoothness(_Walk):
    """The condition that no part reached has a kink, jump or switch, given that the term is defined."""

    def of(self, term: Term) -> Term:
        if self.variable not in term.free:
            return TRUE
        if term not in self.done:
            self.done[term] = self.rule(term)
        return self.done[term]

    def rule(self, term: Term) -> Term:
        op, args = term.op, term.args
        match op:
            case "ite":
                then, otherwise = self.of(args[1]), self.of(args[2])
                return _both(self.of(args[0]), then if then is otherwise else make(op, args[0], then, otherwise))
            case "and" | "or":
                smooth = TRUE
                for arg in reversed(args):
                    stops = arg if op == "or" else make("not", arg)
                    smooth = _both(self.of(arg), _either(stops, smooth))
                return smooth
            case "guard" if len(args) == 3:  # an inner derivative, which carries its parts
                return self.of(args[2])
            case "sum" | "prod" | "array" | "all" | "any" | "minimum" | "maximum":
                return self.fold(term)
        return _both(*map(self.of, args), self.own_condition(term))

    def own_condition(self, term: Term) -> Term:
        args = term.args
        if not any(map(self.moves, args)):
            return TRUE
        match term.op:
            case "abs" | "sqrt":
                return _differ(args[0], ZERO)
            case "lt" | "le" | "eq":
                return TRUE if args[0] is args[1] else _differ(*args)
            case "asin" | "acos":
                return _differ(make("abs", args[0]), ONE)
            case "floor" | "ceil":
                return _differ(term, args[0])
            case "floordiv" | "mod":
                return _differ(make("mod", *args), ZERO)
            case "min" | "max":
                pairs = ((a, b) for k, a in enumerate(args) for b in args[:k] if self.moves(a) or self.moves(b))
                return _both(*(_either(_differ(a, b), _differ(a, term) if len(args) > 2 else FALSE) for a, b in pairs))
            case "pow":
                base, exponent = args
                if not self.moves(base):
                    return _either(make("lt", ZERO, base), _both(make("eq", base, ZERO), make("lt", ZERO, exponent)))
                if exponent.kind == "int":
                    return TRUE
                whole = FALSE if self.moves(exponent) else make("eq", make("floor", exponent), exponent)
                return _either(whole, make("lt", ZERO, base))
        return TRUE

    def fold(self, term: Term) -> Term:
        fold = open_fold(term)
        smooth = _both(self.of(fold.keep), _either(make("not", fold.keep), self.of(fold.body)))
        if term.op in ("all", "any") and smooth is not TRUE:
            stopped = open_fold(term)._replace(stop=fold.index).close()
            smooth = _either(stopped if term.op == "any" else make("not", stopped), smooth)
        conditions = [self.of(fold.start), self.of(fold.stop)]
        if smooth is not TRUE:
            conditions.append(fold._replace(op="all", body=smooth, keep=TRUE).close())
        if term.op in ("minimum", "maximum") and self.moves(fold.body):
            attains = make("ite", _both(fold.keep, make("eq", fold.body, term)), ONE, ZERO)
            conditions.append(make("lt", fold._replace(op="sum", body=attains, keep=TRUE).close(), num(2)))
        return _both(*conditions)


def _differ(left: Term, right: Term) -> Term:
    return make("not", make("eq", left, right))


def _both(*parts: Term) -> Term:
    kept = list(dict.fromkeys(part for part in parts if part is not TRUE))
    return TRUE if not kept else kept[0] if len(kept) == 1 else make("and", *kept)


def _either(first: Term, second: Term) -> Term:
    if second is TRUE or first is FALSE or first is make("not", TRUE):
        return second
    return first if second is FALSE else make("or", first, second)
