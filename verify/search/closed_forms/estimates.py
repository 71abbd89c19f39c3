"""Partial terms compiled to functions on floats, with a few probes in place of each infinite domain.

Unlike `toolkit.floats` it takes one point at a time, whose values may be functions. Truth values are margins: see
`numerics`. Nothing here is believed: it only says which points and values are worth a proof.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, reduce
from typing import Any

from ....spec.language.core.calculus import expand_diff
from ....spec.language.core.functions import signature
from ....spec.language.core.intervals import is_finite
from ....spec.language.core.table import OPERATORS, CannotTell
from ....spec.language.core.terms import FOLDS, RANGED, Term, make, num, operators, var
from ....spec.language.meaning.exact.reals import to_float
from . import numerics
from .numerics import NOISE, SURE, Function, Least, Rough, Shape, flat, moved, probes

Code = Callable[[], Rough]
Box = list[Rough]  # holds the present value of one variable
Scope = Mapping[Term, Box]
_Frame = tuple[Scope, Box]  # what is bound outside a function, and where each of its closures keeps its constants

HORIZON = 7  # how many indices of an endless range are tried in a row

_MAX_LOOP = 2_000
_MAX_SIZE = 6_000
_MOST_WORK = 30
_PROPERTY_WORK = 150  # on average, since most of it is remembered
_INTEGRAL_WORK = 2_000
_OVER_A_TYPE = ("forall", "exists", "supremum", "infimum")
_PROBES = (37, 17, 9, 5, 3)  # for one number, by how many such loops are nested
_CAREFUL_PROBES = (37, 37, 17, 7, 5)


class Table(tuple[Rough, ...]):
    """The first terms of a sequence, which then goes on geometrically, or an array of functions."""

    def at(self, place: float) -> Rough:
        if place < len(self) or callable(self[-1]) or len(self) < 3:
            return self[max(0, min(int(place), len(self) - 1))]
        tails = []
        for a, b, c in zip(*map(flat, self[-3:]), strict=True):
            ratio, steps = (c - b) / (b - a) if abs(b - a) > NOISE else 0.0, place - len(self) + 1
            tails.append(c + (c - b) * (steps if ratio == 1 else ratio * (ratio**steps - 1) / (ratio - 1)))
        return numerics.shaped(tails, numerics.shape_of(self[-1]))

    def __call__(self, place: float, *arguments: Rough) -> Rough:
        return self.at(place)(*arguments) if arguments else self.at(place)


class Estimator:
    """Compiles terms. Their free variables are read from `boxes`. With `is_careful` it probes more."""

    def __init__(self, *, is_careful: bool = False, check: Callable[[], None] = lambda: None) -> None:
        self.boxes: dict[Term, Box] = {}
        self.check, self._is_careful = check, is_careful
        self._nesting = 0  # of the loops over types around what is being compiled
        self._frame: _Frame | None = None  # of the function whose body is being compiled
        self.tie = 0.0  # the relative margin of an inequality whose sides are equal
        self.work = 0  # about how many operations it has run: unlike time, the same in every run
        self.scaled: set[Term] = set()  # comparisons whose margins are relative to the size of their sides

    def box(self, variable: Term) -> Box:
        return self.boxes.setdefault(variable, [None])

    def code(self, term: Term, scope: Scope | None = None) -> Code:
        """Raises `CannotTell` for what it cannot estimate."""
        scope, op = scope or {}, term.op
        if term.size > _MAX_SIZE:
            raise CannotTell("the term is too large")
        if op == "var":
            box = scope[term] if term in scope else self.box(term)
            return lambda: box[0]
        if op in ("num", "bool", "pi", "root"):
            constant = (SURE if term.data else -SURE) if op == "bool" else to_float(term.data if op == "num" else term)
            return lambda: constant
        if self._frame and term.size > 3 and all(scope.get(x) is self._frame[0].get(x) for x in term.free):
            return self._hoisted(term, scope, self._frame)
        if op == "diff":
            return self.code(expand_diff(term), scope)
        if op in RANGED:
            return self._fold(term, scope)
        if op == "function":
            return self._remembered(self._function(term, scope), term, scope)
        if op != "apply" and any(arg.kind == "function" for arg in term.args) and term.kind != "function":
            return self._remembered(self._analysis(term, scope), term, scope)
        if op == "attained":
            return self._remembered(self._extreme(term.args[0], scope, must_attain=True), term, scope)
        args = [self.code(arg, scope) for arg in term.args]
        if term in self.scaled:
            return self._relative(op, *args)
        return _logic(term, args) or _arithmetic(term, args) or _by_numpy(term, args)

    def shape(self, term: Term, scope: Scope) -> Callable[[], Shape]:
        lengths = [self.code(length, scope) for length in term.shape]
        return lambda: tuple([int(length()) for length in lengths])

    def _remembered(self, code: Code, term: Term, scope: Scope) -> Code:
        boxes, known = [scope[x] if x in scope else self.box(x) for x in term.free], dict[Any, Rough]()

        def remembered() -> Rough:
            if (key := tuple([box[0] for box in boxes])) not in known:
                if len(known) > 2_000:
                    known.clear()
                known[key] = code()
            return known[key]

        return remembered

    def _relative(self, op: str, left: Code, right: Code) -> Code:
        """Neither `0 <= 0` nor an equation that holds is nearer to failing than anything else."""

        def margin() -> float:
            x, y = left(), right()
            if op == "eq":
                return _holds(_close(x, y) > 0)
            found, size = y - x + (1 if op == "le" else -1) * (NOISE + 1e-8 * abs(x)), abs(x) + abs(y)
            if size < 100 * NOISE:
                return _holds(found > 0)
            return float(max(found / size, self.tie) if 0 < found < 1e-6 * size else found / size)

        return margin

    def _hoisted(self, term: Term, scope: Scope, frame: _Frame) -> Code:
        """A part of a function's body that does not depend on its parameters is computed once."""
        self._frame, box = None, frame[1]
        try:
            code = self.code(term, scope)
        finally:
            self._frame = frame

        def once() -> Rough:
            if code not in (constants := box[0]):
                constants[code] = code()
            return constants[code]

        return once

    def _fold(self, term: Term, scope: Scope) -> Code:
        op, box, size = term.op, [0.0], term.args[3].size
        start, stop = (self.code(end, scope) for end in term.args[1:3])
        body, keep = (self.code(part, {**scope, term.args[0]: box}) for part in term.args[3:])
        joined: Callable[[Iterable[Rough]], Rough] = _FOLDS[op]

        def values() -> Iterator[Rough]:
            if len(places := range(int(start()), int(stop()))) > _MAX_LOOP:
                raise CannotTell("a loop is too long")
            self.work += len(places) * size
            for place in places:
                box[0] = float(place)
                if keep() > 0:
                    yield body()

        return lambda: joined(values())

    def _function(self, term: Term, scope: Scope) -> Code:
        variables, inner = [], term
        while inner.op == "function":
            variables.append(inner.args[0])
            inner = inner.args[1]
        if inner.op == "apply" and inner.args[2:] == tuple(variables) and inner.args[1].free.isdisjoint(variables):
            family, place = (self.code(arg, scope) for arg in inner.args[:2])
            if signature(inner.args[0])[0].op == "positions":  # the member itself, of which much is remembered
                return lambda: family().at(place())
        boxes: list[Box] = [[None] for _ in variables]
        first, kept, outer = boxes[0], list[Rough]([None]), self._frame
        self._frame = scope, kept
        try:
            body = self.code(inner, {**scope, **dict(zip(variables, boxes, strict=True))})
        finally:
            self._frame = outer

        def new() -> Function:
            constants: dict[Code, Rough] = {}
            size = min(inner.size, _MOST_WORK)  # the rest is remembered, or counts for itself

            def of_one(argument: Rough) -> Rough:
                first[0], kept[0] = argument, constants
                self.work += size
                return body()

            def of_several(*arguments: Rough) -> Rough:
                kept[0] = constants
                for box, argument in zip(boxes, arguments, strict=True):
                    box[0] = argument
                return body()

            return of_one if len(boxes) == 1 else of_several

        return new

    def points(self, function: Term, scope: Scope) -> Callable[[], tuple[Rough, ...]]:
        """The probes for a loop over the type of a function's parameter."""
        kind, shape = signature(function)[0].kind, self.shape(signature(function)[0], scope)
        depth = min(self._nesting + _nesting_in(function), len(_PROBES) - 1)
        count = (_CAREFUL_PROBES if self._is_careful else _PROBES)[depth]
        factor = (3 if self._is_careful else 2) if depth < 2 else 1.5
        return lambda: probes(kind, lengths := shape(), int(count * factor) if math.prod(lengths) > 1 else count)

    def _inside(self, function: Term, scope: Scope) -> Code:
        self._nesting += 1
        try:
            return self.code(function, scope)
        finally:
            self._nesting -= 1

    def optimum(self, term: Term, scope: Scope) -> Callable[..., Least]:
        """Where the function of a quantifier or bound comes out worst or best. It takes further points to try first."""
        function, points, op = self._inside(term.args[0], scope), self.points(term.args[0], scope), term.op
        members = self._inside(term.args[1], scope) if term.args[1:] else lambda: None
        sign, is_whole = 1 if op in ("forall", "infimum") else -1, signature(term.args[0])[0].kind != "real"

        # A rough answer must do where the search would run at each step of another.
        is_refined = self._is_careful or not (self._nesting or _nesting_in(term.args[0]))

        @lru_cache(maxsize=512)
        def best(values: Function, is_member: Function | None, starts: tuple[Rough, ...]) -> Least:
            def cost(point: Rough) -> float:
                try:
                    return sign * values(point) if is_member is None or is_member(point) > 0 else math.inf
                except OverflowError:
                    return math.inf

            self.check()
            inside = points() if is_member is None else _members_among(is_member, points())
            return numerics.least(cost, (*starts, *inside), is_whole=is_whole, is_refined=is_refined)

        return lambda *starts: best(function(), members(), starts)

    def _extreme(self, term: Term, scope: Scope, *, must_attain: bool) -> Code:
        search, sign = self.optimum(term, scope), 1 if term.op == "infimum" else -1

        def extreme() -> float:
            value, _, is_attained = search()
            if math.isinf(value) or (must_attain and not is_attained):
                raise ArithmeticError("no extreme")
            return float(sign * (value if is_attained else numerics.snapped(value, 1e-5)))

        return extreme

    def _quantifier(self, term: Term, scope: Scope) -> Code:
        function, points = self._inside(term.args[0], scope), self.points(term.args[0], scope)
        is_all, claim = term.op == "forall", term.args[0].args[-1] if term.args[0].op == "function" else term
        searches = not _nesting_in(term.args[0]) and signature(term.args[0])[0].kind == "real"
        searches &= not self._nesting and (self._is_careful or not is_all) or (self._is_careful and not is_all)
        search = self.optimum(term, scope) if searches else None
        # A search only comes near a root.
        tolerance = 1e-5 * (not is_all and (claim.args[-1] if claim.op == "and" else claim).op == "eq")

        def margin() -> float:
            self.check()
            found: float = _FOLDS["all" if is_all else "any"](_values(function(), points()))
            if search is None or (found > 0) != is_all:
                return found
            value, point, _ = search()
            is_lost = point is None or max(map(abs, flat(point))) > 1e5  # among rounding errors
            return found if is_lost else value if is_all else tolerance - value

        return margin

    def _integral(self, function: Function, low: float, high: float, op: str) -> float:
        self.check()
        self.work += _INTEGRAL_WORK
        value = numerics.integral(function, low, high)
        return value if op == "integral" else SURE

    def _analysis(self, term: Term, scope: Scope) -> Code:
        op = term.op
        if op in ("forall", "exists"):
            return self._quantifier(term, scope)
        if op in ("supremum", "infimum"):
            return self._extreme(term, scope, must_attain=False)
        nesting = self._nesting
        args = [(self._inside if op in ("limit", "tends_to") else self.code)(arg, scope) for arg in term.args]
        if op in ("all_from", "any_from"):
            offsets = (*range(HORIZON), *((12, 13, 25) if self._is_careful else ()))
            return lambda: _FOLDS[op[:3]](_values(args[0](), [args[1]() + offset for offset in offsets]))
        if op in ("integral", "converges"):
            ends = [
                self.code(end, scope) if is_finite(end) else _constant(math.inf if end.data else -math.inf)
                for end in term.args[1:]
            ]
            return lambda: self._integral(args[0](), ends[0](), ends[1](), op)
        if op == "tends_to_infinity":
            return lambda: _holds(numerics.grows(args[0]()))
        if op == "limit":
            reach = 10 ** (2 + 4 * nesting) if operators(term.args[0]).isdisjoint(FOLDS | {"matrix_power"}) else 1
            return lambda: numerics.limit(args[0](), reach)
        if op == "eq" and term.args[0] is term.args[1]:  # it asks whether a closed form is total
            return lambda: SURE
        if op in _AT_POINTS:
            return lambda: _AT_POINTS[op](*[arg() for arg in args])
        if op not in _PROPERTIES:
            raise CannotTell(f"`{op}` has no estimate")
        shape = self.shape(signature(term.args[0])[0], scope)

        def margin() -> float:
            self.work += _PROPERTY_WORK * math.prod(lengths := shape()) ** 2
            return _PROPERTIES[op](args[0](), lengths, *[arg() for arg in args[1:]]) + 1e-7

        return margin


def estimate(term: Term, *, is_careful: bool = False, check: Callable[[], None] = lambda: None) -> Rough:
    """The value of a term without variables."""
    return Estimator(is_careful=is_careful, check=check).code(term)()


def margin_of(condition: Code) -> float:
    """What is undefined does not hold."""
    try:
        margin: float = condition()
    except (*numerics.UNDEFINED, TypeError):  # the last, where it reads a variable that has no value yet
        return -SURE
    return margin


def _values(function: Function, points: Iterable[Rough]) -> Iterator[Rough]:
    for point in points:
        try:
            yield function(point)
        except OverflowError:
            continue


@lru_cache(maxsize=1024)
def _members_among(is_member: Function, points: tuple[Rough, ...]) -> list[Rough]:
    return [point for point in points if is_member(point) > 0]


def _nesting_in(term: Term) -> int:
    return max(map(_nesting_in, term.args)) + (term.op in _OVER_A_TYPE) if term.has_functions and term.args else 0


def _all(margins: Iterable[float]) -> float:
    found = SURE
    for margin in margins:
        if margin <= 0:
            return margin
        found = min(found, margin)
    return found


def _any(margins: Iterable[float]) -> float:
    return -_all(-margin or NOISE for margin in margins)


_FOLDS: dict[str, Callable[[Any], Any]] = {
    "sum": math.fsum,
    "prod": math.prod,
    "all": _all,
    "any": _any,
    "minimum": min,
    "maximum": max,
    "array": tuple,
}


def _constant(value: float) -> Code:
    return lambda: value


def _holds(condition: bool) -> float:
    return 1.0 if condition else -1.0


def _close(first: Rough, second: Rough) -> float:
    """The margin of an equation."""
    if type(first) is tuple:
        return NOISE + 1e-8 * math.hypot(*flat(first)) - numerics.distance(first, second)
    return float(NOISE + 1e-8 * abs(first) - abs(first - second))


def _converges(function: Callable[..., Rough], *arguments: Rough) -> float:
    try:
        return _close(function(*arguments[:-1]), arguments[-1])
    except numerics.UNDEFINED:
        return -1.0


_AT_POINTS: dict[str, Callable[..., Rough]] = {
    "grad": numerics.gradient,
    "subgradient": numerics.support,
    "has_gradient": lambda *arguments: _converges(numerics.gradient, *arguments),
    "tends_to": lambda *arguments: _converges(numerics.limit, *arguments),
    "nearby": lambda members, x: _all(map(members, (x, *numerics.around(x, 1e-6)))),
}
_PROPERTIES: dict[str, Callable[..., float]] = {
    "convex": lambda f, shape: numerics.divided_differences(f, shape, 2).low,
    "concave": lambda f, shape: -numerics.divided_differences(f, shape, 2).high,
    "strongly_convex": lambda f, shape, modulus: numerics.divided_differences(f, shape, 2).low - modulus,
    "smooth": lambda f, shape, constant: constant - numerics.divided_differences(f, shape, 2).size,
    "lipschitz": lambda f, shape, constant: constant - numerics.divided_differences(f, shape, 1).size,
    "increasing": lambda f, shape: numerics.divided_differences(f, shape, 1).low,
    "continuous": lambda f, shape: _holds(not numerics.has_jump(f, shape, 1)),
    "differentiable": lambda f, shape: _holds(not numerics.has_jump(f, shape, 2)),
    "convex_set": lambda members, shape: _holds(numerics.seems_convex(members, shape)),
    "closed": lambda members, shape: _holds(numerics.seems_closed(members, shape)),
}


def _logic(term: Term, args: list[Code]) -> Code | None:
    a, b = args[0], args[-1]

    def at_most() -> float:
        x, y = a(), b()
        return float(y - x + slack * (NOISE + 1e-8 * abs(x)))

    def either() -> float:
        """An earlier alternative is a filter, whose margin says nothing of the last."""
        return SURE if any(arg() > 0 for arg in args[:-1]) else float(b())

    def guarded() -> Rough:
        if a() <= 0:
            raise ArithmeticError("a guard fails")
        return args[1]()

    slack = 1 if term.op == "le" else -1
    match term.op:
        case "le" | "lt":
            return at_most
        case "eq" if term.args[0] is term.args[1]:
            return lambda: (a(), SURE)[1]
        case "eq" if term.args[0].kind == "bool":
            return lambda: _holds([x > 0 for x in flat(a())] == [x > 0 for x in flat(b())])
        case "eq":
            return lambda: _close(a(), b())
        case "not":
            return lambda: -a() or NOISE
        case "and":
            return lambda: _all(arg() for arg in args)
        case "or":
            return either
        case "ite":
            return lambda: args[1]() if a() > 0 else b()
        case "guard" | "exactly_if":
            return guarded
        case "restricted":
            return b
    return None


def _arithmetic(term: Term, args: list[Code]) -> Code | None:
    op, a, b = term.op, args[0], args[-1]
    match op:
        case "apply":
            return (lambda: a()(b())) if len(args) == 2 else lambda: a()(*[arg() for arg in args[1:]])
        case "index":
            return lambda: reduce(_entry, args[1:], a())
        case "vector":
            return lambda: tuple([arg() for arg in args])
        case "add" if term.shape:
            return lambda: reduce(lambda total, arg: moved(total, arg(), 1.0), args[1:], a())
        case "add":
            return (lambda: a() + b()) if len(args) == 2 else lambda: sum([arg() for arg in args])
        case "mul":
            return (lambda: a() * b()) if len(args) == 2 else lambda: math.prod([arg() for arg in args])
        case "scale":
            return lambda: _scaled(a(), b())
        case "transpose":
            return lambda: tuple(zip(*a(), strict=True))
        case "matmul" if term.args[0] is term.args[1] and not term.shape:
            return lambda: sum([x * x for x in a()])
        case "matmul":
            return lambda: _product(a(), b())
    if (floats := OPERATORS[op].floats) is None:
        return None
    one = floats.one
    return (lambda: one(a())) if len(args) == 1 else lambda: one(*[arg() for arg in args])


def _entry(array: Rough, place: Code) -> Rough:
    if (at := int(place())) < 0:
        raise IndexError
    return array[at]


def _scaled(factor: float, value: Rough) -> Rough:
    return tuple([_scaled(factor, item) for item in value]) if type(value) is tuple else factor * value


def _product(left: Rough, right: Rough) -> Rough:
    if left and type(left[0]) is tuple:
        return tuple([_product(row, right) for row in left])
    if right and type(right[0]) is tuple:
        return tuple([_product(left, column) for column in zip(*right, strict=True)])
    return sum([x * y for x, y in zip(left, right, strict=True)])


def _by_numpy(term: Term, args: list[Code]) -> Code:
    """The other operators on matrices."""
    import numpy as np

    from ...toolkit.floats import Batch

    def computed() -> Rough:
        arrays = {f"a{number}": np.array([arg()]) for number, arg in enumerate(args)}
        holes = (var(name, "real", tuple(map(num, array.shape[1:]))) for name, array in arrays.items())
        with np.errstate(all="ignore"):
            found = np.asarray(Batch(arrays, 1).value(make(term.op, *holes)))
        if not np.isfinite(found).all():
            raise ArithmeticError("undefined")
        value = numerics.shaped(found.ravel().tolist(), found.shape[found.ndim - len(term.shape) :])
        return _holds(value > 0) if term.kind == "bool" else value

    return computed
