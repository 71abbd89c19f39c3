"""Expansions that start by writing a term in another way: cases, whole powers, and special functions far out."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from .....spec.language.core.algebra import and_, build, eq, implies, linear_parts, ne, substitute
from .....spec.language.core.calculus import derivative
from .....spec.language.core.terms import MINUS_ONE, ONE, PI, ZERO, Term, num
from ....kernel.proof import Proof
from ....toolkit.elementary import alike, by_exponentials, exp, facts_of, log, sqrt
from ....toolkit.mean_value import above_tangent
from ....toolkit.sequents import assumed, cases_of, conditional, equal_holes, hence, law
from ....toolkit.steps import axiom, instance
from ....toolkit.unknowns import unknown
from .expansions import Expansion
from .far import Approach, Stuck
from .terms import ElementaryExpander

_SLOW = 3  # a bounded term vanishes beside the logarithm taken so many times
_BEYOND_EXPANSIONS = 12  # a run below this power of the place is lost in the error of any expansion
_CONCAVE_FAR_OUT = ("erf", "atan")  # and rising


class Expander(ElementaryExpander):
    def _from_parts(self, term: Term) -> Expansion:
        rule = _RULES.get(term.op)
        return (rule and rule(self, term)) or super()._from_parts(term)


def _by_cases(expander: Expander, term: Term) -> Expansion:
    first = term.args[0]
    if term.op == "ite":
        test, branches = first, term.args[1:]
    elif term.op == "abs":
        test, branches = first >= 0, (first, -first)
    else:
        branches = first, build(term.op, *term.args[1:])
        test = first <= branches[1] if term.op == "min" else branches[1] <= first
    truth = expander.truth(test)
    chosen = branches[truth.goal.conclusion is not test]
    return expander.rewritten(term, chosen, truth, *([cases_of(term)] if term.op == "ite" else []))


def _sign(expander: Expander, term: Term) -> Expansion:
    sign = expander.sign(argument := term.args[0])
    return expander.rewritten(
        term, num(sign), assumed(sign * argument > 0 if sign else eq(argument, 0)), facts_of(term)
    )


def _bounded(expander: Expander, term: Term, *premises: Proof) -> Expansion:
    """The premises show that it is between -1 and 1."""
    far, scales, hole = expander.far, expander.scales, unknown("small")
    slow = scales.made({_SLOW: ONE})
    high = scales.vanishes(scales.inverse(slow))
    rule = law(
        lambda t, s: implies(and_(t >= -1, t <= 1, s > 0), and_(-s <= t * s, t * s <= s)),
        term,
        high.term,
        as_reals=True,
    )
    bounds = hence(and_(term >= -1, term <= 1), *premises)
    rest = far.squeezed(
        far.of_expression(-hole, {hole: high}), term * high.term, high, bounds, facts_of(high.term), rule
    )
    expander.vanishing[term] = Expansion(term, {}, slow, rest.proof)
    return expander.vanishing[term]


def _wave(expander: Expander, term: Term) -> Expansion | None:
    return None if expander.is_finite(term.args[0]) else _bounded(expander, term, facts_of(term))


def _tangent(expander: Expander, term: Term) -> Expansion:
    sine, cosine = (build(op, term.args[0]) for op in ("sin", "cos"))
    rule = law(lambda t, s, c: implies(and_(ne(c, 0), eq(t * c, s)), eq(t, s / c)), term, sine, cosine)
    return expander.rewritten(term, sine / cosine, assumed(ne(cosine, 0)), facts_of(term), rule)


def _hyperbolic(expander: Expander, term: Term) -> Expansion | None:
    if expander.is_finite(term.args[0]):
        return None
    rule = axiom("hyperbolic", term.args[0])
    return expander.rewritten(term, next(x.args[1] for x in rule.goal.conclusion.args if x.args[0] is term), rule)


def _rounded(expander: Expander, term: Term) -> Expansion:
    (argument,), sign = term.args, 1 if term.op == "floor" else -1
    if not expander.is_finite(argument):
        small = _bounded(expander, term - argument, facts_of(term))
        return expander.algebra.alike(term, expander.algebra.combined("add", [expander.of(argument), small]))
    if (near := build(term.op, expander.centre(argument))).op != "num":
        raise Stuck(f"the limit of `{argument}` is not known to be near an integer")
    truth = expander.truth(test := sign * near <= sign * argument)
    value = near if truth.goal.conclusion is test else near - sign
    bounds = (assumed(bound) for bound in (sign * value <= sign * argument, sign * argument < sign * value + 1))
    rule = law(
        lambda t: implies(and_(sign * value <= sign * t, sign * t < sign * value + 1), eq(build(term.op, t), value)),
        argument,
        as_reals=True,
    )
    return expander.rewritten(term, value, *bounds, rule)


def _odd(expander: Expander, term: Term, *premises: Proof) -> Expansion | None:
    """Toward minus infinity, an odd function is the opposite of its value at the opposite."""
    if expander.sign(term.args[0]) > 0:
        return None
    return expander.rewritten(term, -build(term.op, -term.args[0]), *premises)


def _arctangent(expander: Expander, term: Term) -> Expansion | None:
    if expander.is_finite(t := term.args[0]):
        return None
    mirrored = _odd(expander, term, axiom("arctangent", t))
    return mirrored or expander.rewritten(term, PI / 2 - build("atan", 1 / t), axiom("arctangent_of_reciprocal", t))


def _error_function(expander: Expander, term: Term) -> Expansion | None:
    if expander.is_finite(t := term.args[0]):
        return None
    if mirrored := _odd(expander, term, facts_of(term)):
        return mirrored
    size = sqrt(PI) * t * exp(t**2)
    tail = expander.vanishes(expander.far.approach((1 - term) * size - 1, ZERO, expander.growth(t)))
    rule = law(lambda e, s: implies(ne(s, 0), eq(e, 1 - (1 + ((1 - e) * s - 1)) * (1 / s))), term, size)
    rest = expander.algebra.combined("add", [expander.of(ONE), expander.vanishing[tail]])
    whole = expander.algebra.combined("mul", [rest, expander.of(-1 / size)])
    whole = expander.algebra.combined("add", [expander.of(ONE), whole])
    return expander.algebra.alike(term, whole, assumed(ne(size, 0)), rule)


def _gamma(expander: Expander, term: Term) -> Expansion | None:
    if expander.is_finite(t := term.args[0]):
        if expander.centre(t) is not ZERO:
            return None
        later, rule = (
            build("gamma", t + 1),
            law(lambda g, h, u: implies(and_(u > 0, eq(h, u * g)), eq(g, h / u)), term, build("gamma", t + 1), t),
        )
        return expander.rewritten(term, later / t, axiom("gamma_recurrence", t), rule)
    main = (2 * t - 1) * log(t) / 2 - t + log(2 * PI) / 2
    rest = expander.vanishes(expander.far.approach(log(term) - main, ZERO, expander.growth(t)))
    whole = expander.algebra.combined("add", [expander.of(main), expander.vanishing[rest]])
    expander.vanishing[log(term)] = expander.algebra.alike(log(term), whole)
    steps = hence(term > 0, assumed(t > 0), facts_of(term)), axiom("exp_of_log", term)
    return expander.rewritten(term, exp(log(term)), *steps)


def _factorial(expander: Expander, term: Term) -> Expansion:
    return expander.rewritten(term, build("gamma", term.args[0] + 1), axiom("factorial_by_gamma", term.args[0]))


def _binomial(expander: Expander, term: Term) -> Expansion:
    n, k = term.args
    whole, first, second = (build("factorial", x) for x in (n, k, n - k))
    rule = law(
        lambda b, w, p, q: implies(and_(p >= 1, q >= 1, eq(b * p * q, w)), eq(b, w / (p * q))),
        term,
        whole,
        first,
        second,
        as_reals=True,
    )
    steps = axiom("binomial_by_factorials", n, k), facts_of(first), facts_of(second), rule
    return expander.rewritten(term, whole / (first * second), *steps)


def _whole_power(expander: Expander, term: Term) -> Expansion | None:
    """Of a constant that may not be positive: it vanishes beside that of a number between its size and 1."""
    (base, count), far, algebra = term.args, expander.far, expander.algebra
    if expander.x in base.free or count.kind != "int" or far.scope.holds(base > 0):
        return None
    if base is MINUS_ONE:
        return _bounded(expander, term, axiom("half_turns", count))
    if far.scope.holds(base < 0):
        steps = hence(ne(base, 0), assumed(base < 0)), axiom("power_of_product", MINUS_ONE, -base, count)
        return expander.rewritten(term, MINUS_ONE**count * (-base) ** count, *steps)
    larger, grows = (1 + build("abs", base)) / 2, expander.limit(count)
    if isinstance(grows, Approach) or grows.sign < 0:
        raise Stuck(f"`{count}` does not tend to infinity")
    rule = axiom("vanishing_powers", base / larger, far.function(count))
    small = expander.vanishes(far.approach((base / larger) ** count, ZERO, far.by_axiom(rule, grows.proof)))
    steps = assumed(count >= 0), axiom("power_of_product", base / larger, larger, count)
    same = law(lambda b: eq(b / ((1 + build("abs", b)) / 2) * ((1 + build("abs", b)) / 2), b), base, as_reals=True)
    whole = algebra.combined("mul", [expander.of(small), expander.of(larger**count)])
    power = alike(lambda b: b**count, base / larger * larger, base)
    return algebra.alike(term, whole, steps[0], conditional(steps[1]), same, power)


def _difference(expander: Expander, term: Term) -> Expansion | None:
    """Of two values of one function, whose expansions may agree in infinitely many parts."""
    forms, parts = expander.far.scope.context.forms, linear_parts(term)
    if len(parts) != 2 or sum(parts.values()) != 0:
        return None
    (first, weight), (second, _) = parts.items()
    if first.op == second.op == "exp":
        product = weight * second * (exp(forms.of(first.args[0] - second.args[0])) - 1)
        return expander.rewritten(term, product, by_exponentials(term, product))
    if first.op == second.op and first.op in _CONCAVE_FAR_OUT:
        with suppress(Stuck):
            rise = _between_tangents(expander, first, second)
            return expander.algebra.alike(term, expander.algebra.combined("mul", [expander.of(num(weight)), rise]))
    return None


def _between_tangents(expander: Expander, first: Term, second: Term) -> Expansion:
    """`first - second` is like the run times the slope, if the slopes at its two ends are alike."""
    far, (z, a, b) = expander.far, map(unknown, ("place", "one end", "other end"))
    ends, f = {a: first.args[0], b: second.args[0]}, build(first.op, z)
    run = ends[a] - ends[b]
    if any(map(expander.is_finite, ends.values())):
        raise Stuck("Taylor's theorem gives more parts")
    if first.op != "erf" and not expander.is_finite(run * ends[b] ** _BEYOND_EXPANSIONS):  # erf's has one part too
        raise Stuck("the two expansions give more parts")
    slope, other = (substitute(derivative(f, z), {z: ends[end]}) for end in (b, a))
    ratio = expander.limit(other / slope)
    if not isinstance(ratio, Approach) or ratio.value is not ONE:
        raise Stuck("the slopes differ")
    positive = far.scope.assuming(a > 0, b > 0)
    tangents = [above_tangent(positive, -f, z, *pair) for pair in ((a, b), (b, a))]
    if None in tangents:
        raise Stuck(f"`{f}` is not shown to be concave")
    rise, linear, side = first - second, slope * run, expander.sign(run)
    steps = *(instance(proof, ends) for proof in filter(None, tangents)), assumed(slope > 0), assumed(side * run > 0)
    low, high = (ratio, far.of_expression(ONE, {}))[:: side or 1]
    order = law(partial(_of_slopes, side), rise, run, slope, other, as_reals=True)
    share = far.squeezed(low, rise / linear, high, *steps, order)
    whole = expander.algebra.combined("mul", [expander.algebra.near(share), expander.of(linear)])
    return expander.algebra.alike(rise, whole, assumed(ne(slope, 0)), assumed(ne(run, 0)))


def _of_slopes(side: int, rise: Term, run: Term, slope: Term, other: Term) -> Term:
    given = and_(other * run <= rise, rise <= slope * run, slope > 0, side * run > 0)
    share = rise / (slope * run)
    return implies(given, and_(side * (other / slope) <= side * share, side * share <= side))


def _partial_sum(expander: Expander, term: Term) -> Expansion:
    """By the theorem of Stolz and Cesàro, if its terms are like a power of the index whose sums grow."""
    far, scales, (index, start, stop, body, _) = expander.far, expander.scales, term.args
    if stop is not expander.x or expander.x in start.free | body.free:
        raise Stuck(f"`{term}` is no partial sum")
    last = substitute(body, {index: stop})
    if (size := expander.of(last).size) is None or set(size.weights) - {0}:
        raise Stuck(f"the terms of `{term}` are like no power")
    degree = far.scope.context.forms.of(size.weights.get(0, ZERO) + 1)
    if degree is not ZERO and scales.sign(degree) < 0:
        raise Stuck(f"`{term}` does not grow")
    bottom = log(stop) if degree is ZERO else stop**degree
    run = substitute(bottom, {stop: stop + 1}) - bottom
    ratio, grows, later = expander.limit(last / run), expander.limit(bottom), substitute(term, {stop: stop + 1})
    if not isinstance(ratio, Approach) or isinstance(grows, Approach):
        raise Stuck(f"the terms of `{term}` are like no power")
    hole = unknown("small")
    rise = hence(eq(later - term, last), axiom("last_term", later))
    ratio = far.alike((later - term) / run, ratio, rise, equal_holes(hole / run, {hole: (later - term, last)}))
    rule = axiom("ratio_of_differences", far.function(term), far.function(bottom), ratio.value)
    share = expander.algebra.near(
        far.approach(term / bottom, ratio.value, far.by_axiom(rule, grows.proof, ratio.proof))
    )
    whole = expander.algebra.combined("mul", [share, expander.of(bottom)])
    return expander.algebra.alike(term, whole, assumed(ne(bottom, 0)))


_RULES: dict[str, Callable[[Expander, Term], Expansion | None]] = {
    **dict.fromkeys(("ite", "abs", "min", "max"), _by_cases),
    **dict.fromkeys(("sin", "cos"), _wave),
    **dict.fromkeys(("sinh", "cosh", "tanh"), _hyperbolic),
    **dict.fromkeys(("floor", "ceil"), _rounded),
    "add": _difference,
    "atan": _arctangent,
    "binomial": _binomial,
    "erf": _error_function,
    "factorial": _factorial,
    "gamma": _gamma,
    "pow": _whole_power,
    "sign": _sign,
    "sum": _partial_sum,
    "tan": _tangent,
}
