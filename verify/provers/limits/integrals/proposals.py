"""What sympy proposes for an integral: antiderivatives, breaks, and substitutions that lead to Euler's integrals."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import sympy

from .....spec.language.core.algebra import build, rewrite
from .....spec.language.core.intervals import FAR_RIGHT, is_finite
from .....spec.language.core.terms import Term
from ....toolkit.computer_algebra import Bridge, NoTerm, proposed
from .interval import Interval

_SECONDS = 1.5


class Euler(NamedTuple):
    """With `point` for the variable, the integrand becomes `factor` times that of the gamma or beta function."""

    point: Term
    factor: Term
    parameters: tuple[Term, ...]


class Proposals:
    def __init__(self, interval: Interval) -> None:
        self._interval, self._bridge = interval, Bridge(interval.scope)
        self._u = self._bridge.symbol(interval.x)
        self._f = self._bridge.expression(interval.body)
        self._low, self._high = (
            self._bridge.expression(x) if is_finite(x) else None for x in (interval.low, interval.high)
        )

    def _ask(self, name: object, work: Callable[[], Any]) -> Any:
        return proposed(self._interval.scope, (name, self._f, self._low, self._high), work, _SECONDS)

    def antiderivatives(self) -> Iterator[Term]:
        """sympy is at its best with a positive variable, which may be the distance from an end."""
        f, u, low, high, inner = self._f, self._u, self._low, self._high, self._interval.inner
        if f.has(sympy.sinh, sympy.cosh):
            f = sympy.powsimp(sympy.expand(f.rewrite(sympy.exp)))
        origins = [(0, side) for side in (1, -1) if inner.holds(side * self._interval.x > 0)] or [(0, 0)]
        origins += [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None and end != 0]
        seen = set()
        tries = ((*origins[0], False), (*origins[0], True), *((*x, False) for x in origins[1:]))
        ways: dict[object, Callable[[], Any]] = {}
        if len(f.free_symbols) > 1 and f.is_rational_function(u) and not f.is_polynomial(u):
            ways["fractions"] = partial(_by_partial_fractions, f, u)
        ways.update({options: partial(_antiderivative, f, u, *options) for options in tries})
        for name, way in ways.items():
            found = self._ask(name, way)
            with suppress(NoTerm):
                if found is not None and found not in seen:
                    seen.add(found)
                    yield rewrite(self._bridge.term(found), self._with_a_positive_argument)

    def _with_a_positive_argument(self, term: Term) -> Term | None:
        """sympy's logarithms are right only up to an imaginary constant."""
        is_negative = term.op == "log" and self._interval.inner.holds(term.args[0] < 0)
        return build("log", -term.args[0]) if is_negative else None

    def euler(self) -> Iterator[Euler]:
        is_endless = self._interval.high is FAR_RIGHT
        if self._low is None or (self._high is None and not is_endless):
            return
        for found in self._ask("euler", partial(_euler, self._f, self._u, self._low, self._high)) or ():
            with suppress(NoTerm):
                point, factor, *parameters = map(self._bridge.term, found)
                yield Euler(point, factor, tuple(parameters))

    def symmetries(self) -> Iterator[tuple[Term, Term]]:
        """Maps that turn the interval round, each with the sum of the integrand and its image, if that is simpler."""
        for found in self._ask("symmetry", partial(_symmetries, self._f, self._u, self._low, self._high)) or ():
            with suppress(NoTerm):
                yield self._bridge.term(found[0]), self._bridge.term(found[1])


def _antiderivative(f: Any, u: Any, origin: Any, side: int, is_manual: bool) -> Any:
    """In the distance from the origin toward this side, or with no side in any real."""
    t = sympy.Dummy("t", **{"positive" if side else "real": True})
    side, options = side or 1, {"manual": True} if is_manual else {"meijerg": False}
    return sympy.integrate(side * f.subs(u, origin + side * t), t, conds="none", **options).subs(t, side * (u - origin))


def _by_partial_fractions(f: Any, u: Any) -> Any:
    """With parameters, sympy's own way is slow. It factors only once each `exp(a)` is a symbol."""
    exponents = {x for power in f.atoms(sympy.exp) for x in power.free_symbols}
    names = {x: sympy.Dummy("c", positive=True) for x in sympy.ordered(exponents)}
    fractions = sympy.Add.make_args(sympy.apart(f.subs({x: sympy.log(c) for x, c in names.items()}), u))
    parts = (sympy.factor(fraction).as_independent(u, as_Add=False) for fraction in fractions)
    total = sympy.Add(*(weight * sympy.integrate(part, u, manual=True, conds="none") for weight, part in parts))
    return total.subs({c: sympy.exp(x) for x, c in names.items()})


def _binomials(f: Any, u: Any) -> list[tuple[Any, Any]]:
    """Each c and q for which a sum in it is a multiple of `u**q + c`."""
    found = []
    for part in sympy.ordered(f.atoms(sympy.Add)):
        constant, rest = part.as_independent(u, as_Add=True)
        weight, power = rest.as_coeff_exponent(u)
        if constant != 0 and power != 0 and not weight.has(u):
            found.append((constant / weight, power))
    return found


def _euler(f: Any, u: Any, low: Any, high: Any) -> list[tuple[Any, ...]]:
    x, u = u, sympy.Dummy("u", positive=True)
    f = f.subs(x, low + u)
    if high is None and f.has(sympy.exp):
        exponent = sympy.expand(sum(power.args[0] for power in f.atoms(sympy.exp))).as_independent(u, as_Add=True)[1]
        rate, power = (-exponent).as_coeff_exponent(u)
        points = [(u / rate) ** (1 / power)] if power != 0 and not rate.has(u) else []
    elif high is None:
        points = [(c * u / (1 - u)) ** (1 / q) for c, q in _binomials(f, u)]
    else:
        points = [(high - low) * u ** (1 / q) for q in dict.fromkeys((sympy.S.One, *(q for _, q in _binomials(f, u))))]
    found = []
    for point in points:
        g = sympy.powdenest(f.subs(u, point) * point.diff(u), force=True)
        slope = _relative_slope(g, u)
        a = sympy.cancel(u * slope).subs(u, 0) + 1
        if high is None and f.has(sympy.exp):
            parameters, kernel, there = [a], u ** (a - 1) * sympy.exp(-u), sympy.S.One
        else:
            b = sympy.cancel((u - 1) * slope).subs(u, 1) + 1
            parameters, kernel, there = [a, b], u ** (a - 1) * (1 - u) ** (b - 1), sympy.S.Half
        if (
            all(p.is_finite is not False for p in parameters)
            and sympy.simplify(slope - _relative_slope(kernel, u)) == 0
        ):
            found.append(
                (
                    (low + point).xreplace({u: x}),
                    sympy.simplify((g / kernel).subs(u, there)),
                    *map(sympy.expand, parameters),
                )
            )
    return found


def _relative_slope(f: Any, u: Any) -> Any:
    return sympy.cancel(sympy.together(sympy.expand_log(sympy.log(f), force=True).diff(u)))


def _symmetries(f: Any, u: Any, low: Any, high: Any) -> list[tuple[Any, Any]]:
    x, u = u, sympy.Dummy("u", **{"positive" if low is not None and low.is_nonnegative else "real": True})
    f = f.subs(x, u)
    if low is not None and high is not None:
        maps = [low + high - u, *([high * (high - u) / (high + u)] if low == 0 else [])]
    else:
        maps = [c ** (2 / q) / u for c, q in _binomials(f, u)] if low == 0 else []
    found = []
    for image in maps:
        both = (f - f.subs(u, image) * image.diff(u)).replace(sympy.log, lambda y: sympy.log(sympy.factor(y)))
        both = sympy.simplify(sympy.factor(sympy.expand_log(both, force=True)))
        if _hardness(both, u) < _hardness(f, u):
            found.append((image.xreplace({u: x}), both.xreplace({u: x})))
    return found


def _hardness(f: Any, u: Any) -> int:
    return sum(part.has(u) for part in f.atoms(sympy.Function))
