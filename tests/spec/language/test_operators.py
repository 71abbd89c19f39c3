"""The fields of each operator's record agree with one another. A new function of numbers needs no entry here."""

import math
import random
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
import sympy
from checking import claim
from flint import arb, arb_series, ctx
from random_terms import TotalEvaluator

from lemmata.spec.language.core.algebra import build
from lemmata.spec.language.core.balls import decide, enclose
from lemmata.spec.language.core.binders import close_diff, fresh, replace
from lemmata.spec.language.core.calculus import derivative, regularity
from lemmata.spec.language.core.operators import (
    analysis,
    chance,
    domain,
    facts_about,
    functions,
    integrals,
    is_increasing,
    is_periodic,
    partial,
    preimages,
)
from lemmata.spec.language.core.operators.spectra import SPECTRAL
from lemmata.spec.language.core.printer import to_text
from lemmata.spec.language.core.sorts import is_well_formed
from lemmata.spec.language.core.table import OPERATORS, CannotTell, Undefined
from lemmata.spec.language.core.terms import PI, TYPINGS, UnknownOperator, as_term, make, num, operators, subterms, var
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.exact.reals import compare, to_float
from lemmata.verify.toolkit import symbolic
from lemmata.verify.toolkit.floats import Batch

BITS = 256
STEP = Fraction(1, 10**12)
EDGES = [Fraction(k, 2) for k in (0, 2, -2, 1, -1, 4, -4, 8)]
NUMERIC = [op for op, record in OPERATORS.items() if record.floats]
OF_ONE_NUMBER = [op for op in NUMERIC if OPERATORS[op].signature.operands == ("number",)]
# These have no derivative, ball or float value. `test_functions.py` holds their meaning to their conditions.
ON_FUNCTIONS = {
    record.name for family in (analysis, chance, functions, integrals, partial) for record in family.RECORDS
}
_STRUCTURAL = """
x < y; x <= y; x == y; not x < y; x < 0 and y < 0; x < 0 or y < 0; (x < y) == True; x if x < y else y*x; pi*x
[x, y*x][k]; [[x, 1], [y, x]][k, 1]; (x*[x, y])[0]; [x, y] @ [y, x]; outer([x, 1], [y, x])[0, 1]; [[x, y]].T[1, 0]
trace(x*eye(2)); diag([x, y])[0, 0]; det([[x, y], [1, x]]); inv([[x, y], [1, x]])[0, 1]; [x*i for i in range(3)][k]
psd([[x, 1], [1, y]]); pd([[x, 1], [1, y]]); sum(x*i for i in range(k)); prod(x + i for i in range(k))
all(x < i for i in range(k)); any(x < i for i in range(k)); min(x*i + y for i in range(k))
max(x*i for i in range(k) if i != 1)
([[x, y], [1, x]]**k)[0, 1]; block([[[[x, 1]], y], [eye(2), [y, x]]])[k, 2]; block([[x, y], y])[k]
eigmin([[x, 1], [y, 2]]); eigmax([[x, y, 0], [y, 1, 1], [0, 1, 2]]); norm([[x, y, 1], [0, 1, 2]], 2)
spectral_radius([[x, y], [1, 0]]); spectral_radius([[x, y, 1], [1, 0, 0], [0, 2, 1]]); rank([[x, y, 1], [1, x, y]])
sqrtm([[x, y], [y, 2]])[0, 1]; sqrtm([[x, 1, 1], [1, 2, 1], [1, 1, 2]])[0, 2]
sqrtm([[x, 1, 0], [1, 2, 1], [0, 1, y]] @ [[x, 1, 0], [1, 2, 1], [0, 1, y]] if x*y > 2 and x > 0 else eye(3))[0, 1]
"""
STRUCTURAL = [text.strip() for line in _STRUCTURAL.strip().splitlines() for text in line.split(";")]


def holds(formula, point):
    return TotalEvaluator(point).value(formula)


def value_at(term, point):
    try:
        return evaluate(term, point)
    except Undefined:
        return None


def written(text):
    """The term of an expression in x, y and k."""
    return claim(f"({text}) == ({text})", x="real", y="real", k="int").statement.show.args[0]


def applications(op):
    """To real variables, to integer ones, and with a constant last, since records tell these apart."""
    operands, rest, _, _ = OPERATORS[op].signature
    kinds = ["int" if sort == "integer" else "real" for sort in operands]
    unknowns = [var(name, kind) for name, kind in zip("xy", kinds, strict=False)]
    terms = [make(op, *unknowns), make(op, *(var(x.name, "int") for x in unknowns))]
    if len(unknowns) == 2:
        constants = [0, 2, 3, -1, -2, Fraction(1, 2), Fraction(3, 2)]
        if OPERATORS[op].regular:  # floats have no thirds, so they would misplace a jump
            constants += [Fraction(1, 3), Fraction(-2, 3)]
        terms += [make(op, unknowns[0], num(constant)) for constant in constants]
        terms += [make(op, unknowns[0], var("y", "int"))]
    if rest:
        terms.append(make(op, *unknowns, var("z")))
    return [term for term in dict.fromkeys(terms) if is_well_formed(term)]


def points(term):
    """Edges of domains, kinks and ties, and then seeded points."""
    generator, unknowns = random.Random(0), sorted(term.free, key=lambda x: x.name)
    rows = list(product(EDGES[: 8 if len(unknowns) < 2 else 5 if len(unknowns) < 3 else 3], repeat=len(unknowns)))
    rows += [[Fraction(generator.randint(-40, 40), generator.choice((8, 32))) for _ in unknowns] for _ in range(12)]
    for row in rows:
        yield {x.name: Fraction(math.floor(v)) if x.kind == "int" else v for x, v in zip(unknowns, row, strict=True)}


def ball(value):
    return enclose(as_term(value), {}, BITS)


def box(term, point):
    return {x: ball(point[x.name]) for x in term.free}


def slope_in(x, term):
    z = fresh("z")
    return close_diff(z, x, replace(term, {x: z}))


@pytest.fixture(params=[*NUMERIC, *STRUCTURAL])
def cases(request):
    """Each term with each point, and its exact value there, or None."""
    terms = applications(request.param) if request.param in NUMERIC else [written(request.param)]
    return [(term, point, value_at(term, point)) for term in terms for point in points(term)]


def test_every_record_has_a_case():
    reached = {part.op for part in subterms(*map(written, STRUCTURAL), into_binders=True)}
    # `diff` and its guard are in every test of a derivative, and `root` has a test of its own.
    assert set(OPERATORS) - reached - set(NUMERIC) <= {"diff", "guard", "root", *ON_FUNCTIONS}


def test_a_root_is_enclosed_and_solves_its_polynomial():
    root = make("root", data=((-1, -1, 0, 0, 0, 1), 0))
    assert is_well_formed(root)
    assert enclose(root**5 - root - 1, {}, BITS).contains(0)
    assert evaluate(make("eq", root**5, root + 1), {}) is True


def test_the_domain_is_where_the_value_exists(cases):
    for term, point, value in cases:
        parts = [part for part in subterms(term) if part.op != "guard"]
        assert all(holds(domain(part), point) for part in parts) == (value is not None), (term, point)


def test_facts_hold_inside_the_domain_and_outside(cases):
    for term, point, _ in cases:
        for fact in facts_about(term):
            assert holds(fact, point), (fact, point)


def test_a_ball_holds_the_value(cases):
    for term, point, value in cases:
        if term.kind == "bool":
            assert decide(term, box(term, point), BITS) in (None, value), (term, point)
            continue
        for radius in (0, 0.01, 1.5):
            around = {x: at + arb(0, radius if x.kind == "real" else 0) for x, at in box(term, point).items()}
            enclosure = enclose(term, around, BITS)
            assert not enclosure.is_finite() or (value is not None and enclosure.overlaps(ball(value))), (term, point)


def test_the_float_evaluator_is_near_the_value(cases):
    for term, point, value in cases:
        with np.errstate(all="ignore"):
            near = Batch({name: np.array([float(v)]) for name, v in point.items()}, 1).value(term).item()
        if value is None:
            assert not math.isfinite(near), (term, point)
        else:
            assert near == pytest.approx(value + 0 if isinstance(value, bool) else to_float(value)), (term, point)


def test_the_derivative_is_the_limit_of_difference_quotients(cases):
    for term, point, value in (case for case in cases if SPECTRAL.isdisjoint(operators(case[0]))):
        for x in (x for x in term.free if x.kind == "real" and term.kind != "bool"):
            slope = value_at(slope_in(x, term), point)
            if value is not None and all(holds(need, point) for need in regularity(term, [x], smooth=True)):
                assert slope is not None, (term, point)
            for step in (STEP, -STEP) if slope is not None else ():
                moved = evaluate(term, {**point, x.name: point[x.name] + step})
                quotient = (as_term(moved) - as_term(value)) / step
                assert to_float(quotient) == pytest.approx(to_float(slope), rel=1e-6, abs=1e-6), (term, point)


@pytest.mark.parametrize("op", NUMERIC)
def test_rational_float_and_sympy_values_are_the_exact_one(op):
    record = OPERATORS[op]
    for term in applications(op):
        for point in points(term):
            args, value = [evaluate(arg, point) for arg in term.args], value_at(term, point)
            rational = record.rational(*args) if record.rational else None
            with np.errstate(all="ignore"):
                many = record.floats.many(np, *(np.array([float(arg)]) for arg in args)).item()
            if value is None:
                assert rational is None
                assert not math.isfinite(many)
                with pytest.raises((ArithmeticError, ValueError)):
                    record.floats.one(*map(float, args))
                continue
            assert rational in (None, value)
            assert term.kind == "real" or value.denominator == 1
            assert [many, record.floats.one(*map(float, args))] == pytest.approx([to_float(value)] * 2)
            if record.sympy:
                function = getattr(sympy, record.sympy)
                assert float(function(*map(sympy.Rational, args))) == pytest.approx(to_float(value))


@pytest.mark.parametrize("op", [op for op in NUMERIC if OPERATORS[op].series])
def test_a_series_starts_with_the_value_and_the_derivatives(op):
    x = var("x")
    for term in (term for term in applications(op) if term.free == {x}):
        for point in points(term):
            if all(holds(need, point) for need in regularity(term, [x], smooth=True)):
                with ctx.workprec(BITS):
                    args = [arb_series([ball(evaluate(arg, point)), int(arg is x)], prec=3) for arg in term.args]
                    series = OPERATORS[op].series(term, *args)
                slope = derivative(term, x)
                for power, coefficient in enumerate((term, slope, derivative(slope, x) / 2)):
                    assert float(series[power]) == pytest.approx(to_float(evaluate(coefficient, point))), (term, point)


@pytest.mark.parametrize("op", OPERATORS)
def test_increasing_is_said_of_just_the_functions_that_increase(op):
    if op not in OF_ONE_NUMBER:
        assert not is_increasing(op)
        return
    term = make(op, var("x"))
    values = [value_at(term, {"x": x}) for x in sorted({point["x"] for point in points(term)})]
    values = [value for value in values if value is not None]
    assert is_increasing(op) == all(compare(a, b) < 0 for a, b in pairwise(values))


@pytest.mark.parametrize("op", OF_ONE_NUMBER)
def test_domain_and_facts_at_irrational_edges(op):
    term = make(op, var("x"))
    for x in (PI / 2, -PI / 2, PI, build("sqrt", 2), -build("sqrt", 2) / 2):
        assert holds(domain(term), {"x": x}) == (value_at(term, {"x": x}) is not None)
        for fact in facts_about(term):
            with suppress(CannotTell):  # an equation between transcendental numbers
                assert holds(fact, {"x": x}), (fact, x)


@pytest.mark.parametrize("op", [op for op, record in OPERATORS.items() if record.inverse])
def test_a_preimage_gives_the_value_back_just_where_its_condition_holds(op):
    y = var("y")
    for x, condition in preimages(op, y):
        for point, turns in product(points(y), range(1 + is_periodic(op))):
            back = value_at(make(op, x + 2 * turns * PI), point)
            assert holds(condition, point) == (back is not None and ball(back).overlaps(ball(point["y"]))), (x, point)


@pytest.mark.parametrize("op", NUMERIC)
def test_the_printed_text_reads_back(op):
    unknowns = [var("k", "int") if sort == "integer" else var("x") for sort in OPERATORS[op].signature.operands]
    term = make(op, *unknowns)
    assert written(to_text(term)) is term


@pytest.mark.parametrize(
    "use",
    [
        lambda term: make("atan", var("unseen")),
        lambda term: build("atan", 1),
        to_text,
        domain,
        facts_about,
        lambda term: is_increasing(term.op),
        lambda term: preimages(term.op, term),
        lambda term: evaluate(term, {"x": Fraction(1)}),
        lambda term: enclose(term, {var("x"): arb(1)}, BITS),
        lambda term: derivative(term, var("x")),
        lambda term: regularity(term, [var("x")], smooth=True),
        lambda term: Batch({"x": np.ones(1)}, 1).value(term),
        lambda term: symbolic.derive(slope_in(var("x"), term), []),
    ],
)
def test_an_operator_without_a_record_is_an_error(use, monkeypatch):
    term = make("atan", var("x"))
    with monkeypatch.context() as patch:
        patch.delitem(OPERATORS, "atan")
        patch.delitem(TYPINGS, "atan")
        assert not is_well_formed(term)
        with pytest.raises(UnknownOperator, match="atan"):
            use(term)
