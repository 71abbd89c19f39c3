"""Whole powers of a matrix: their laws, and induction on an exponent."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations, product

from .....spec.language.core.algebra import eq, ne, substitute
from .....spec.language.core.binders import open_fold
from .....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Term, make, num, subterms
from ....kernel.axioms.spectra import power
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.equations import Equation, unchanged
from ....toolkit.induction import Induction
from ....toolkit.scheduler import Context
from ....toolkit.sequents import hence
from ....toolkit.steps import axiom, follows, told
from ..laws import entries, inverses
from ..laws.equality import combined, equal, mapped, plus, reverse, times, transposed, zero_like
from .known import Known, new_variable, onward, parts_with

_MAX_FACTORS = 12
_SHARE = 0.2
_BRIEF_SECONDS = 1.0
_BARRED = "matrix induction"


def prove(goal: Goal, context: Context) -> Proof | None:
    counters = [] if goal in context.memo(_BARRED) else list(_counters(goal))
    if not counters:
        return _by_laws(goal, context, 1)
    # Without induction the goal is often false, and finding that out can take all the time that there is.
    brief = _by_laws(goal, context, min(_SHARE, _BRIEF_SECONDS / max(context.left, _BRIEF_SECONDS)))
    attempts = (_by_induction(goal, counter, depth, context) for depth in (1, 2) for counter in counters)
    return brief or next(filter(None, attempts), None) or _by_laws(goal, context, 1)


def _by_laws(goal: Goal, context: Context, share: float) -> Proof | None:
    known = Known(goal, context)
    sums = _relate_sums(known)
    powers = parts_with(("matrix_power",), *known.goal.terms)
    if not powers and not sums:
        return None
    for term in powers:
        _relate(known, term, powers)
    if parts_with(("spectral_norm",), *goal.terms):
        _bound_norms(known, powers)
    _relate_numbers(known)
    named = [*parts_with(("matrix_power",), *known.goal.terms), *sums]
    proof = known.by_naming(named, lambda inner: onward(inner, context, share))
    return proof and told(proof, "matrix powers", "`A**(j + k) == A**j @ A**k`, and `A**0` is the identity.")


# Laws


def _product(known: Known, base: Term, j: Term, k: Term) -> Equation | None:
    """`A**(j + k) == A**j @ A**k`, with small literal powers written out."""
    law = axiom("matrix_powers", base, j, k)
    needs = [known.shows(need) for need in law.goal.assumptions]
    if None in needs:
        return None
    shown = hence(law.goal.conclusion, *filter(None, needs), law)
    whole = equal(power(base, j + k), times(power(base, j), power(base, k)), shown)
    factors = [_literal(known, base, x) or unchanged(power(base, x)) for x in (j, k)]
    written = mapped(times, *factors)
    return combined(whole.before, written.after, whole, written)


def _literal(known: Known, base: Term, exponent: Term) -> Equation | None:
    if exponent.op != "num" or abs(exponent.data) > _MAX_FACTORS:
        return None
    if exponent in (ZERO, ONE):
        value = base if exponent is ONE else inverses.eye_like(base)
        return equal(power(base, exponent), value, axiom("matrix_powers", base, ZERO, ZERO))
    if exponent is not MINUS_ONE:
        step = ONE if exponent.data > 0 else MINUS_ONE
        return _product(known, base, exponent - step, step)
    if (regular := known.shows(ne(inverses.det(base), 0))) is None:
        return None
    law, term = (
        hence((x := axiom("matrix_powers", base, ONE, MINUS_ONE)).goal.conclusion, regular, x),
        power(base, exponent),
    )
    parts = (
        equal(power(base, ZERO), times(power(base, ONE), term), law),
        equal(power(base, ZERO), inverses.eye_like(base), law),
    )
    first = mapped(lambda x: times(x, term), equal(power(base, ONE), base, law))
    unit = combined(times(base, term), inverses.eye_like(base), (-1, first), (-1, parts[0]), parts[1])
    return reverse(inverses.unique_inverse(base, regular, term, unit))


def _relate(known: Known, term: Term, powers: list[Term]) -> None:
    base, exponent = term.args

    def add(equation: Equation | None) -> bool:
        return equation is not None and known.add(equation.proof)

    if add(_literal(known, base, exponent)):
        return
    if inverses.det(term) in subterms(*known.goal.terms):
        known.cite("det-of-power", A=base, k=exponent)
    if base.op == "transpose" or (base.op == "var" and known.shows(eq(base, transposed(base)))):
        law = axiom("matrix_powers", inner := base.args[0] if base.op == "transpose" else base, ZERO, exponent)
        turned = equal(power(transposed(inner), exponent), transposed(power(inner, exponent)), law)
        if inner is base and (symmetry := known.shows(eq(base, transposed(base)))):
            same = mapped(lambda x: power(x, exponent), equal(base, transposed(base), symmetry))
            turned = combined(term, turned.after, same, turned)
        add(turned)
    exponents = [x.args[1] for x in powers if x.args[0] is base and x.args[1].op != "num"]
    lower = [x for x in exponents if (exponent - x).op == "num" and 0 < (exponent - x).data <= _MAX_FACTORS]
    splits = [(x, exponent - x) for x in lower[:1]]
    splits += [(x, y) for x, y in combinations_with_replacement(exponents, 2) if x + y - exponent is ZERO]
    for j, k in splits:
        add(_product(known, base, j, k))
    for other in (
        (ONE, *(x for x in exponents[: exponents.index(exponent)] if (exponent - x).op != "num"))
        if not lower and exponent in exponents
        else ()
    ):
        one, two = _product(known, base, exponent, other), _product(known, base, other, exponent)
        add(one and two and combined(one.after, two.after, (-1, one), two))


def _bound_norms(known: Known, powers: list[Term]) -> None:
    for base, exponent in (term.args for term in powers):
        norm = make("spectral_norm", base)
        bounds = [x.args[1] for x in known.goal.assumptions if x.op in ("le", "lt") and x.args[0] is norm]
        for bound in [*bounds, norm] if exponent.op != "num" and norm in subterms(*known.goal.terms) else ():
            if bound is not norm or not bounds or norm in subterms(known.goal.conclusion):
                known.cite("norm-of-power", A=base, k=exponent, a=bound)


def _relate_numbers(known: Known) -> None:
    """The same law for the powers of numbers that bound those of matrices."""
    powers = [x for x in parts_with(("pow",), *known.goal.terms) if x.args[1].op != "num" and x.args[1].kind == "int"]
    for high, low in permutations(powers, 2):
        step = high.args[1] - low.args[1]
        if high.args[0] is low.args[0] and step.op == "num" and 0 < step.data <= _MAX_FACTORS:
            known.add(axiom("power_of_sum", *low.args, step))


# Sums of arrays


def _inner_sum(array: Term) -> Term | None:
    """The sum inside `sum(matrices ...)`, which is an array of sums of entries."""
    body = array
    while body.op == "array":
        body = body.args[3]
    is_sum = body is not array and body.op == "sum" and body.args[3].op == "index"
    return body if is_sum and body.args[3].args[0].free <= array.free | {body.args[0]} else None


def _up_to(array: Term, stop: Term) -> Term:
    each = open_fold(array)
    return (
        each._replace(body=_up_to(each.body, stop)).close() if array.op == "array" else each._replace(stop=stop).close()
    )


def _relate_sums(known: Known) -> list[Term]:
    """Take the last term off each sum of arrays that is a little longer than another, or than nothing."""
    sums = {x: inner for x in parts_with(("array",), *known.goal.terms) if (inner := _inner_sum(x)) is not None}
    waiting = list(sums)
    for array in waiting:
        index, start, stop, body, _ = _parts(array)
        ends = [start, *(x.args[2] for other, x in sums.items() if _up_to(other, stop) is array)]
        if stop is start:
            known.add(_by_entries(known, array, zero_like(array), "empty_range"))
        elif any((stop - end).op == "num" and 0 < (stop - end).data <= _MAX_FACTORS for end in ends):
            shorter = _up_to(array, stop - 1)
            if known.add(
                _by_entries(known, array, plus(shorter, substitute(body.args[0], {index: stop - 1})), "last_term")
            ):
                waiting += [shorter] * (shorter not in waiting)
    return waiting


def _parts(array: Term) -> tuple[Term, ...]:
    return _parts(array.args[3]) if array.op == "array" else array.args


def _by_entries(known: Known, array: Term, value: Term, law: str) -> Proof | None:
    _, start, stop, *_ = _parts(array)
    if (in_order := known.shows(start < stop if law == "last_term" else stop <= start)) is None:
        return None

    def hints(index: Term, body: Term) -> list[Proof]:
        laws = (axiom(law, x) for x in parts_with(("sum",), body) if x.args[1:3] == (start, stop))
        return [hence(x.goal.conclusion, in_order, x) for x in laws]

    return entries.entrywise(array, value, hints).proof


# Induction


def _counters(goal: Goal) -> Iterator[Term]:
    """Integer variables in an exponent of the conclusion, on which no length depends."""
    parts = list(subterms(goal.conclusion, into_binders=True))
    places = [x.args[1] for x in parts if x.op == "matrix_power"] + [x.args[2] for x in parts if x.op == "sum"]
    lengths = {size for x in goal.variables for length in x.shape for size in length.free}
    for x in goal.variables:
        if x.kind == "int" and not x.shape and x not in lengths and any(x in place.free for place in places):
            yield x


def _by_induction(goal: Goal, counter: Term, depth: int, context: Context) -> Proof | None:
    """Upwards from the least value. Of what else is assumed of the counter, each case tries to show its guards."""
    known = Known(goal, context)
    first = next((x for x in map(num, (2, 1, 0)) if known.add(known.shows(counter >= x))), None)
    if first is None:
        return None
    given = tuple(x for x in goal.assumptions if counter not in x.free)
    k = new_variable(counter.name, counter, goal.variables)
    rule = Induction(given, k, substitute(goal.conclusion, {counter: k}), first, counter, depth=depth)
    guards = [x for x in goal.assumptions if counter in x.free and parts_with(("det", "matmul", "trace"), x)]

    def settle(case: Goal) -> Proof | None:
        inner = Known(Goal(tuple(x for x in case.assumptions if counter not in x.free), case.conclusion), context)
        places = [k + x for x in range(depth + 1)] if case == rule.step else [first + x for x in range(depth)]
        for guard, place in product(guards, places):
            inner.add(onward(Goal((*given, place >= first), substitute(guard, {counter: place})), context, _SHARE))
        context.memo(_BARRED)[inner.goal] = True
        proof = inner.closing(onward(inner.goal, context))
        return proof and follows(case, proof)

    proof = rule.prove(settle)
    return proof and known.closing(follows(known.goal, rule.last_case(proof)))
