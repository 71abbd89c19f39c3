"""The value of an integral: piece by piece, from an antiderivative, as one of Euler's, or by a symmetry."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from .....spec.language.core.algebra import add, build, not_, substitute
from .....spec.language.core.calculus import derivative
from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import FAR_LEFT, FAR_RIGHT, inside, is_finite, precedes
from .....spec.language.core.table import OPERATORS
from .....spec.language.core.terms import COMPARISONS, NUMERIC, ONE, ZERO, Term, make, subterms
from ....kernel.proof import Proof
from ....toolkit.equations import Equation, equal
from ....toolkit.means import by_monomials
from ....toolkit.rewriting import rewritten_where
from ....toolkit.scope import Scope, remembered
from ....toolkit.sequents import cases_of
from ....toolkit.solve_for import solutions
from ....toolkit.steps import axiom, told
from ..asymptotics.far import Stuck
from .antiderivatives import from_antiderivative, may_divide_by_zero
from .convergence import convergence
from .interval import Integrated, Interval

_PIECEWISE = ("abs", "min", "max", "ite", "sign")
_MAX_POINTS = 6


def integrated(scope: Scope, term: Term, *, may_split: bool = True) -> Integrated:
    """Its value is the term itself if it is only known to exist. Raises `Stuck`."""
    return remembered(scope, "integrals", term, lambda: _in_some_way(scope, term, may_split))


def _in_some_way(scope: Scope, term: Term, may_split: bool) -> Integrated:
    interval, reason = Interval(scope, term), f"nothing shows that `{term}` exists"
    ways: list[Callable[[Interval], Integrated | None]] = [_turned_round, _in_pieces, _without_cases]
    if interval.body.has_functions:
        ways += [_of_a_gradient]
    else:
        is_special = any(x.op == "pow" and x.args[1].op != "num" for x in subterms(interval.body))
        ways += [_as_eulers, _by_antiderivative] if is_special else [_by_antiderivative, _as_eulers]
    ways += [_term_by_term] * may_split + [_by_symmetry] * may_split + [_unnamed]
    for way in ways:
        with suppress(Stuck):
            if found := way(interval):
                return found
    raise Stuck(reason)


def special_points(scope: Scope, x: Term, *terms: Term) -> list[Term]:
    """Where a case may switch or a part be undefined. There may be others."""
    margins = []
    for part in (part for part in subterms(*terms) if x in part.free and part.op != "var"):
        if part.op in ("abs", "sign"):
            margins.append(part.args[0])
        elif part.op in ("min", "max"):
            margins.append(part.args[0] - part.args[1])
        conditions = [part] if part.op in COMPARISONS else subterms(OPERATORS[part.op].domain(part, lambda _: False))
        margins += [
            c.args[0] - c.args[1]
            for c in conditions
            if c.op in COMPARISONS and c.args[0].kind in NUMERIC and not c.args[0].shape
        ]
    bare = (_bare(margin) for margin in dict.fromkeys(margins) if x in margin.free)
    found = (scope.context.forms.of(zero.value) for margin in bare for zero in solutions(margin, x))
    return [point for point in dict.fromkeys(found) if x not in point.free][:_MAX_POINTS]


def _bare(margin: Term) -> Term:
    """What vanishes with it, under any root or absolute value."""
    while margin.op in ("abs", "sqrt"):
        margin = margin.args[0]
    return margin


def _turned_round(interval: Interval) -> Integrated | None:
    scope, (function, low, high) = interval.scope, interval.term.args
    if low is high:
        return interval.found(ZERO, interval.with_integrand(ZERO), interval.linear([]))
    if interval.order or not scope.holds(precedes(high, low)):
        return None
    value, proof = integrated(scope, make("integral", function, high, low))
    return interval.found(None if value is None else -value, proof, axiom("reversed_interval", interval.term))


def _in_pieces(interval: Interval) -> Integrated | None:
    scope, low, high = interval.scope, interval.low, interval.high
    for point in special_points(scope, interval.x, interval.body):
        if is_inside := scope.holds(inside(point, low, high)):
            return _split(interval, point, is_inside)
    return None


def _split(interval: Interval, point: Term, *premises: Proof) -> Integrated:
    function, low, high = interval.term.args
    rule, values, proofs = axiom("split_interval", interval.term, point), [], []
    for ends in ((low, point), (point, high)):
        value, proof = integrated(interval.scope, make("integral", function, *ends))
        if value is None:
            return interval.found(None, *premises, proof, rule)
        values.append(value)
        proofs.append(proof)
    return interval.found(add(*values), *premises, *proofs, rule)


def without_cases(scope: Scope, term: Term) -> Equation:
    """With each case that the scope decides taken."""

    def rule(scope: Scope, part: Term) -> Equation | None:
        first, rest = part.args[0], part.args[1:]
        if part.op == "ite":
            options = [(first, rest[0]), (not_(first), rest[1])]
        elif part.op in ("abs", "sign"):
            options = [
                (side * first >= 0, side * first) if part.op == "abs" else (side * first > 0, side * ONE)
                for side in (1, -1)
            ]
        else:
            pairs = (first, other := build(part.op, *rest)), (other, first)
            options = [(a <= b if part.op == "min" else b <= a, a) for a, b in pairs]
        for test, value in options:
            if proof := scope.holds(test):
                return equal(
                    scope, part, value, proof, cases_of(part) if part.op == "ite" else axiom("operator_facts", part)
                )
        return None

    return rewritten_where(
        scope, term, lambda part: part.op in _PIECEWISE and part.kind in NUMERIC and not part.shape, rule
    )


def _without_cases(interval: Interval) -> Integrated | None:
    _, plain, proof = without_cases(interval.inner, interval.body)
    if plain is interval.body:
        return None
    value, found = integrated(interval.scope, interval.of(plain))
    return interval.found(value, found, interval.with_integrand(plain, proof))


def _by_antiderivative(interval: Interval) -> Integrated | None:
    for guess in _antiderivatives(interval):
        if may_divide_by_zero(interval, guess):
            break  # and so would the next
        with suppress(Stuck):
            return from_antiderivative(interval, guess)
    return None


def _antiderivatives(interval: Interval) -> Iterator[Term]:
    if interval.x not in interval.body.free:
        yield interval.body * interval.x
        return
    from .proposals import Proposals

    yield from Proposals(interval).antiderivatives()


def _of_a_gradient(interval: Interval) -> Integrated | None:
    body = interval.body
    if body.op != "grad" or body.args[1] is not interval.x or interval.x in body.args[0].free:
        return None
    if not (is_finite(interval.low) and is_finite(interval.high)):
        return None
    exists = convergence(interval)
    proof = interval.by_axiom(axiom("fundamental_theorem", interval.term, body.args[0]))
    return interval.found(apply(body.args[0], interval.high) - apply(body.args[0], interval.low), exists, proof)


def _as_eulers(interval: Interval) -> Integrated | None:
    from .proposals import Proposals

    x = interval.x
    if interval.low is FAR_LEFT and interval.high is FAR_RIGHT:
        return _split(interval, ZERO)
    if interval.low is FAR_LEFT:
        return _mirrored(interval)
    for point, factor, parameters in Proposals(interval).euler() if interval.order else ():
        with suppress(Stuck):
            table = interval.by_axiom(axiom("euler_beta" if parameters[1:] else "euler_gamma", *parameters))
            kernel, value = table.goal.conclusion.args[1].args
            changed, same = _substituted(interval, point, *kernel.args[1:])
            body = apply(kernel.args[0], changed.x)
            steps = changed.with_integrand(factor * body), changed.linear([(factor, body)], table)
            why = f"With `{point}` for `{x}`, it is `{factor}` times Euler's integral for `{value}`."
            found = interval.found(factor * value, table, same, *steps)
            return found._replace(proof=told(found.proof, "substitution", why))
    return None


def _substituted(
    interval: Interval, point: Term, low: Term, high: Term, term: Term | None = None
) -> tuple[Interval, Proof]:
    """The integral with `point` for its variable, over a new interval, and that it is the same."""
    x = interval.x
    body = substitute(interval.body, {x: point}) * derivative(point, x)
    changed = Interval(interval.scope, make("integral", interval.function(body), low, high))
    rule = axiom("change_of_variable", interval.term if term is None else term, interval.function(point), low, high)
    return changed, changed.by_axiom(rule)


def _turned(interval: Interval, image: Term, low: Term, high: Term) -> tuple[Interval, list[Proof]]:
    """For a falling map, with which the integral changes its sign."""
    back = make("integral", interval.term.args[0], interval.high, interval.low)
    changed, same = _substituted(interval, image, low, high, back)
    return changed, [same, axiom("reversed_interval", interval.term)]


def _mirrored(interval: Interval) -> Integrated | None:
    changed, steps = _turned(interval, -interval.x, -interval.high, FAR_RIGHT)
    value, proof = integrated(interval.scope, changed.term)
    return None if value is changed.term else interval.found(None if value is None else -value, proof, *steps)


def _term_by_term(interval: Interval) -> Integrated | None:
    parts = by_monomials(interval.body, interval.x, interval.scope.context.forms)
    if [weight for weight, _ in parts] == [ONE]:
        return None
    found = [integrated(interval.scope, interval.of(body), may_split=False) for _, body in parts]
    values = [weight * value for (weight, _), (value, _) in zip(parts, found, strict=True) if value is not None]
    if len(values) < len(parts):
        return None
    proofs = [proof for _, proof in found]
    same = interval.linear(parts, *proofs)
    return interval.found(add(*values), *proofs, same)


def _by_symmetry(interval: Interval) -> Integrated | None:
    from .proposals import Proposals

    for image, both in Proposals(interval).symmetries() if interval.order and not interval.body.has_functions else ():
        value, proof = integrated(interval.scope, interval.of(both), may_split=False)
        if value is not None and not value.has_functions:
            exists = convergence(interval)
            changed, steps = _turned(interval, image, interval.low, interval.high)
            other = substitute(changed.body, {changed.x: interval.x})
            twice = Interval(interval.scope, interval.of(interval.body - other))
            steps += [twice.with_integrand(substitute(both, {interval.x: twice.x}))]
            steps += [interval.linear([(ONE, interval.body), (-ONE, other)], exists, *steps[:2])]
            why = f"With `{image}` for `{interval.x}` it stays the same, and the two integrands add up to `{both}`."
            found = interval.found(value / 2, exists, proof, *steps)
            return found._replace(proof=told(found.proof, "symmetry", why))
    return None


def _unnamed(interval: Interval) -> Integrated:
    return interval.found(interval.term, convergence(interval))
