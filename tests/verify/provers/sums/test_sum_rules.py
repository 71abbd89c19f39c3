"""The rules, called directly, so that no sample turns a bad guess away. The kernel checks what they give."""

import random
from fractions import Fraction

import pytest
from checking import claim

from lemmata.spec.language.core.algebra import build, eq
from lemmata.spec.language.core.binders import fresh
from lemmata.spec.language.core.terms import TRUE, ZERO, make, num, var
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.exact.reals import CannotTell, Undefined, to_float
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers.sums.rules import convexity, lemmas
from lemmata.verify.provers.sums.rules.normal import normaliser
from lemmata.verify.provers.sums.rules.scope import Background, SumScope
from lemmata.verify.provers.sums.rules.steps import by_normal_form
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Context, Session
from lemmata.verify.toolkit.sequents import hence
from lemmata.verify.toolkit.steps import follows

N = var("n", "int")
TERMS = 30


def scope_of(*facts):
    return SumScope(facts, Background(Context(Session(()), Deadline(120))))


def prover(scope, statement):
    return by_normal_form(scope, statement, 10)


def checked(scope, proof):
    """The conclusion, once the kernel has checked that it follows from the scope's facts."""
    claim = proof.goal.conclusion
    return scope.context.session.checked(follows(scope.goal(claim), proof), scope.context.deadline).goal.conclusion


def holds(domain, lemma):
    proof = lemma.prove(prover)
    return proof is not None and checked(domain.outer, proof) is lemma.statement


@pytest.fixture
def line():
    domain = lemmas.Domain(scope_of(N >= 1), [(ZERO, N)])
    return domain, *(make("index", var(name, shape=(N,)), domain.indices[0]) for name in "xy")


def test_only_what_holds_of_every_term_is_added_up(line):
    domain, x, y = line
    assert holds(domain, lemmas.summed(domain, 2 * x * y <= x**2 + y**2))
    assert not holds(domain, lemmas.summed(domain, 2 * x * y < x**2 + y**2))


def test_cauchy_schwarz_needs_signs_and_the_bound_on_terms(line):
    domain, x, y = line
    assert holds(domain, lemmas.cauchy_schwarz(domain, x**2, y**2, x * y))
    assert not holds(domain, lemmas.cauchy_schwarz(domain, x, x, x))
    assert not holds(domain, lemmas.cauchy_schwarz(domain, x**2, y**2, 2 * x * y))


def test_a_zero_sum_needs_terms_of_one_sign(line):
    domain, x, y = line
    assert holds(domain, lemmas.vanishing(domain, x**2, x * y))
    assert not holds(domain, lemmas.vanishing(domain, x, x * y))
    assert not holds(domain, lemmas.vanishing(domain, x**2, y))


def test_only_a_square_is_mirrored():
    with pytest.raises(ValueError, match="square"):
        lemmas.symmetrised(lemmas.Domain(scope_of(), [(ZERO, N), (ZERO, N + 1)]), "le", N)


def test_convexity_needs_smoothness_and_the_sign_on_the_whole_interval():
    u = fresh("u")
    assert convexity.convex(scope_of(), u, u**3, u >= 0, prover)
    assert not convexity.convex(scope_of(), u, u**3, u >= -1, prover)
    assert not convexity.convex(scope_of(), u, -build("abs", u), TRUE, prover)
    assert not convexity.convex(scope_of(), u, 1 / u**2, TRUE, prover)


def test_tangents_and_chords_need_weights_and_points_in_range(line):
    domain, x, y = line
    u = fresh("u")
    square, cube = (convexity.convex(domain.outer, u, *pair, prover) for pair in ((u**2, TRUE), (u**3, u >= 0)))
    assert holds(domain, convexity.tangent(domain, square, y**2 * x**2, y**2, y**2 * x))
    assert not holds(domain, convexity.tangent(domain, square, y * x**2, y, y * x))
    assert not holds(domain, convexity.tangent(domain, cube, x**3, num(1), x))
    size = build("abs", x)
    assert holds(
        domain,
        convexity.chord(
            domain, square, y**2 * (size / (1 + size)) ** 2, y**2, y**2 * size / (1 + size), (num(0), num(1))
        ),
    )
    assert not holds(domain, convexity.chord(domain, square, x**2, num(1), x, (num(0), num(1))))


def random_text(draw, indices, depth):
    """`p` is positive, `w` not negative, and `x` and `a` anything."""
    place = draw.choice([*indices, *indices, "0"])
    if not depth:
        return draw.choice([f"x[{place}]", f"p[{place}]", f"w[{place}]", f"p[n - 1 - {place}]", "a", "2", "k", place])
    index = "ijl"[len(indices) % 3]
    if len(indices) < 3 and draw.random() < (0.4 if indices else 0.8):
        span = draw.choice(["n", "n", "1, n", "n - 1", "k", place, f"{place}, n"])
        keep = draw.choice(["", "", "", f" if {index} != {place}", f" if c[{index}] == {place}", f" if w[{index}] > 0"])
        body = random_text(draw, [*indices, index], depth - (draw.random() < 0.5))
        return f"{draw.choice(['sum'] * 6 + ['prod'] * (not keep))}({body} for {index} in range({span}){keep})"
    forms = ["({} + {})", "({} - {})", "({}*{})", "({}*{})", "({}/{})", "({})**2", "sqrt({})", "log({})", "abs({})"]
    forms += [
        "exp({}/4)",
        "xlogy({}, {})",
        "({})**(3/2)",
        "({})**a",
        "({} if {} > 0 else 0)",
        "({})**-1",
        "max({}, {})",
    ]
    return draw.choice(forms).format(*(random_text(draw, indices, depth - 1) for _ in range(2)))


def test_a_normal_form_is_proved_equal_to_its_term_and_has_its_value():
    draw, compared = random.Random(5), 0
    types = {"n": "size", "k": "int", "a": "real", "c": "int[n]", **dict.fromkeys("xpw", "real[n]")}
    known = "all(p[i] > 0 and w[i] >= 0 for i in range(n))"
    for _ in range(TERMS):
        text = random_text(draw, [], 3)
        statement = claim(f"{text} == a + 1/7", known, **types).statement
        term, goal = statement.show.args[0], obligations(statement)[0].goal  # no guard is assumed yet
        scope, total = scope_of(*goal.assumptions), obligations(statement)[-1].goal.conclusion.args[0]
        _, normal, proof = normaliser(scope).equation(total)
        assert checked(scope, hence(eq(total, normal), proof)) is eq(total, normal)
        for _ in range(8):
            n = draw.randint(1, 3)
            choices = {"x": (-2, -1, 0, 3), "p": (1, 2, 5), "w": (0, 0, 1, 3), "c": (-1, 0, 1, 2)}
            point = {name: tuple(Fraction(draw.choice(values)) for _ in range(n)) for name, values in choices.items()}
            point |= {"n": Fraction(n), "k": Fraction(draw.randint(-1, n)), "a": Fraction(draw.randint(-2, 4), 2)}
            try:
                expected, found = to_float(evaluate(term, point)), to_float(evaluate(normal, point))
            except (Undefined, CannotTell):
                continue
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-9), (text, normal, point)
            compared += 1
    assert compared > 100
