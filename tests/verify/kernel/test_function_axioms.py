"""The axioms on functions hold in a small world, and each definition tells the textbook's examples apart."""

from fractions import Fraction
from itertools import product

import pytest
from checking import claim
from small_worlds import NUMBERS, TotalSmallWorld

from lemmata.spec.language.core.algebra import build, eq
from lemmata.spec.language.core.binders import close_function
from lemmata.spec.language.core.functions import apply, exists, forall
from lemmata.spec.language.core.terms import FALSE, TRUE, make, num, var
from lemmata.verify.kernel.axioms import AXIOMS, WITNESSES
from lemmata.verify.kernel.axioms.schemas import stated
from lemmata.verify.kernel.checker import Checker
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.kernel.statements import truth
from lemmata.verify.toolkit.oracle import Oracle
from lemmata.verify.toolkit.steps import axiom, instance

U, X, K, N = var("u"), var("x"), var("k", "int"), var("n", "int")
SETS = [close_function(U, body) for body in (U >= 1, U * U >= 0, U * U < 0, U < X, eq(U, X))]
VALUES = [close_function(U, body) for body in (U, -U, build("abs", U - 1) / 2, build("min", U, X))]
QUANTIFIERS = [make(op, members) for op in ("forall", "exists") for members in SETS]
EXTREMES = [make(op, *pair) for op in ("supremum", "infimum") for pair in product(VALUES, SETS)]


def holds(formula, **point):
    return TotalSmallWorld(point).value(formula)


@pytest.mark.parametrize(("name", "terms"), [("at_point", QUANTIFIERS), ("extreme_is_bound", EXTREMES)])
def test_what_is_said_of_every_point_holds_at_each(name, terms):
    for term, x, place in product(terms, NUMBERS["real"][1:4], NUMBERS["real"]):
        assert holds(stated(AXIOMS[name], (term, num(place))).formula, x=x)


def test_a_point_that_is_said_to_exist_does():
    y = var("y")
    facts = [stated(WITNESSES["deciding_point"], (y, term)) for term in QUANTIFIERS]
    facts += [stated(WITNESSES["point_beyond"], (y, term, num(level))) for term in EXTREMES for level in (-1, 0, 1)]
    for fact, x in product(facts, NUMBERS["real"][1:4]):
        assert any(holds(fact, x=x, y=place) for place in NUMBERS["real"])


def test_functions_are_equal_only_if_all_their_values_are():
    for first, second in product(VALUES, repeat=2):
        needs = stated(AXIOMS["extensionality"], (first, second)).assumptions
        assert all(holds(need, x=Fraction(0)) for need in needs) == (first is second)


@pytest.mark.parametrize(
    ("text", "body", "expected"),
    [
        ("convex(f)", "abs(u)", True),
        ("convex(f)", "-u**2", False),
        ("concave(f)", "-u**2", True),
        ("concave(f)", "abs(u)", False),
        ("strongly_convex(f, 2)", "u**2", True),
        ("strongly_convex(f, 3)", "u**2", False),
        ("lipschitz(f, 2)", "2*abs(u)", True),
        ("lipschitz(f, 1)", "2*abs(u)", False),
        ("lipschitz(f, -1)", "0*u", False),
        ("increasing(f)", "max(u, 0)", True),
        ("increasing(f)", "abs(u)", False),
        ("subgradient(1/2, f, 0)", "abs(u)", True),
        ("subgradient(2, f, 0)", "abs(u)", False),
        ("convex(f)", "0 <= u < 1", True),
        ("convex(f)", "u != 1/2", False),
    ],
)
def test_a_definition_tells_examples_apart(text, body, expected):
    assert holds(truth(claim(text, let={"f(u)": body}).statement).conclusion) is expected


def test_a_point_must_have_the_type_of_the_quantifier():
    whole = forall(K, eq(build("mod", 2 * K, 2), 0))
    with pytest.raises(Rejected):
        stated(AXIOMS["at_point"], (whole, num(Fraction(1, 4))))
    with pytest.raises(Rejected):
        stated(WITNESSES["deciding_point"], (K, exists(U, eq(2 * U, 1))))


@pytest.mark.parametrize("value", [close_function(K, K), close_function(U, U > 0), num(1), var("v", "real", (N,))])
def test_a_function_takes_only_a_value_of_its_type(value):
    f = var("f", "function", (make("reals"), make("reals")))
    general = axiom("at_point", forall(U, apply(f, U) > 0), X)
    assert Checker(Oracle()).check(instance(general, {f: VALUES[1]})).goal.conclusion is (-X > 0)
    with pytest.raises(Rejected):
        Checker(Oracle()).check(Proof(Goal((FALSE,), TRUE), "instance", ((f, value),), (general,)))


def test_putting_in_a_length_keeps_a_variable_bound():
    w = var("w", "real", (N,))
    assert not Goal((), forall(w, make("index", w, num(0)) > 0)).where({N: 2}).variables
