"""What `diff` means: the usual rules, and the condition that every part is smooth.

A part that does not move with the variable is a constant, so it need only be defined. In a nested `diff` the parts
must be smooth in all the differentiated variables jointly, which makes the inner derivative exist and be smooth nearby.
An unknown function is one part, which must have a gradient at its argument. So is a limit or an extreme over a type.
Terms here are built verbatim or guarded, because the evaluator reads them with their partial meaning.
"""

from collections.abc import Callable, Collection
from functools import lru_cache

from .binders import Fold, close_function, fresh, map_children, open_diff, replace, verbatim
from .functions import inner
from .table import OPERATORS
from .terms import FALSE, TRUE, ZERO, Term, make, subterms, variables


@lru_cache(maxsize=1024)
def expand_diff(term: Term) -> Term:
    """A `diff` term as `guard(smooth, derivative)`."""
    return make("guard", *_expanded(*open_diff(term), frozenset()))


def derivative(term: Term, variable: Term) -> Term:
    """The derivative of a `diff`-free term in a scalar variable, right wherever every part is smooth."""
    return _Derivative(variable, frozenset({variable})).of(term)


def regularity(term: Term, moving: Collection[Term], *, smooth: bool) -> list[Term]:
    """Total conditions: on a set where they hold, a total term is continuous in the moving variables.

    With `smooth` it is analytic around each point, and `derivative` is right. They are only sufficient: a moving part
    that is not a real number made by arithmetic and analytic functions gives `[FALSE]`.
    """
    found: list[Term] = []
    for part in subterms(term):
        regular = OPERATORS[part.op].regular
        if not part.free.isdisjoint(moving):
            if regular is None or part.kind != "real" or part.shape:
                return [FALSE]
            found += regular(part, smooth)
    return [condition for condition in dict.fromkeys(found) if condition is not TRUE]


def differ(left: Term, right: Term) -> Term:
    return make("not", make("eq", left, right))


def both(*parts: Term) -> Term:
    """A partial `and`, which keeps the order of its parts."""
    kept = list(dict.fromkeys(part for part in parts if part is not TRUE))
    return TRUE if not kept else kept[0] if len(kept) == 1 else make("and", *kept)


def either(first: Term, second: Term) -> Term:
    """A partial `or`, for a first part that is known to be defined."""
    if second is TRUE or first is FALSE or first is make("not", TRUE):
        return second
    return first if second is FALSE else make("or", first, second)


def _expanded(variable: Term, point: Term, body: Term, outer: frozenset[Term]) -> tuple[Term, Term]:
    """When the body is smooth in `variable` and those of `outer` together, and its derivative there."""
    moving = outer | {variable}
    body = _without_diff(body, moving)
    smooth = both(make("eq", variable, variable), make("eq", body, body), _Smoothness(moving).of(body))
    slope = _Derivative(variable, moving).of(body)
    if body.has_functions:  # an inner derivative of an unknown function need not be smooth where it exists
        smooth = both(smooth, make("eq", slope, slope))
    return replace(smooth, {variable: point}), replace(slope, {variable: point})


def _without_diff(term: Term, moving: frozenset[Term]) -> Term:
    """Write each inner derivative as `guard(smooth, derivative, point)`."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part.height and part not in done:
            if part.op == "diff":
                variable, point, body = open_diff(part)
                point = visit(point)
                done[part] = make("guard", *_expanded(variable, point, body, moving), point)
            else:
                done[part] = map_children(part, visit)
        return done.get(part, part)

    return visit(term)


class _Motion:
    def __init__(self, moving: frozenset[Term]) -> None:
        self._moving = moving
        self._moves = dict.fromkeys(moving, True)

    def moves(self, term: Term) -> bool:
        """False if the term is constant near a smooth point, as what is built from `floor(x)` is."""
        if term.kind not in ("real", "function") or term.free.isdisjoint(self._moving):
            return False
        if term.kind == "function":
            return True
        if term not in self._moves:
            self._moves[term] = any(map(self.moves, term.args[:2] if term.op == "guard" else term.args))
        return self._moves[term]


class _Derivative(_Motion):
    """Differentiates in `variable`. The result stays right while the other `moving` variables change a little."""

    def __init__(self, variable: Term, moving: frozenset[Term]) -> None:
        super().__init__(moving)
        self._variable, self._varies = variable, _Motion(frozenset({variable})).moves
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term not in self._done:
            rule = OPERATORS[term.op].derivative
            if not self._varies(term):
                self._done[term] = make("scale", ZERO, term) if term.shape else ZERO
            elif is_one_part(term):
                self._done[term] = _through_function(term, self._variable, lambda g, arg: inner(g, self.of(arg)))
            elif rule is None:
                raise NotImplementedError(f"`{term.op}` has no derivative")
            else:
                self._done[term] = rule(self, term)
        return self._done[term]


class _Smoothness(_Motion):
    """The condition that no part reached has a kink, jump or switch, given that the term is defined."""

    def __init__(self, moving: frozenset[Term]) -> None:
        super().__init__(moving)
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term.free.isdisjoint(self._moving):
            return TRUE
        if term not in self._done:
            rule = _Smoothness._of_function if is_one_part(term) else OPERATORS[term.op].kink_free
            self._done[term] = rule(self, term)
        return self._done[term]

    def _of_function(self, term: Term) -> Term:
        if term.kind == "bool":
            return FALSE  # a claim that would ask is refused as it loads
        movers = [
            x for x in variables(term) if x in self._moving and any(map(_Motion(frozenset({x})).moves, term.args))
        ]
        slopes = (_through_function(term, x, lambda g, arg: inner(g, g)) for x in movers)
        return both(*map(self.of, arguments_of(term)), *(make("eq", x, x) for x in slopes))


def is_one_part(term: Term) -> bool:
    """Whether it takes a function, or only adds a condition to such a part, as a series and `max` do."""
    if term.op == "guard":
        return term.args[1].op == "limit" and len(term.args) == 2
    return term.op == "attained" or any(arg.kind == "function" for arg in term.args)


def arguments_of(part: Term) -> list[Term]:
    """Those arguments of one part that are parts of their own."""
    return [] if part.op in ("guard", "attained") else [arg for arg in part.args if arg.kind != "function"]


def _through_function(term: Term, variable: Term, use: Callable[[Term, Term], Term]) -> Term:
    """What `use` makes of each entry's gradient, and of the one argument that moves, or else of the variable itself."""
    moving = [arg for arg in term.args if variable in arg.free]
    is_chain = (
        len(moving) == 1 and moving[0] in arguments_of(term) and moving[0].kind == "real" and len(moving[0].shape) <= 2
    )
    argument = moving[0] if is_chain else variable
    point = fresh("u", "real", argument.shape) if is_chain else variable
    value = verbatim(term, [point if arg is argument else arg for arg in term.args])
    places = [fresh("i", "int") for _ in term.shape]
    function = close_function(point, make("index", value, *places) if places else value)
    is_plain = term.op == "apply" and value.args[1:] == (point,) and is_chain and not places
    result = use(make("grad", term.args[0] if is_plain else function, argument), argument)
    for place, length in reversed(list(zip(places, term.shape, strict=True))):
        result = Fold("array", place, ZERO, length, result).close()
    return result
