"""Rewrites keep values and facts are true, on random terms at small points."""

import random
from fractions import Fraction

import pytest
from checking import claim

from lemmata.spec.language.core.terms import var
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.exact.reals import CannotTell, Undefined
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers.integers.linear import Bounds
from lemmata.verify.provers.integers.unfolding.facts import row_facts, scalar_facts
from lemmata.verify.provers.integers.unfolding.rewriting import Rewriter

ROUNDS = 30
M, K = var("m", "int"), var("k", "int")


def random_sides(rng):
    def count():
        return f"{rng.choice(['m', 'm', 'm', 'k', '2*m', 'm + k', 'm - k', '-m', '0'])} + {rng.randint(-2, 2)}"

    def atom():
        base = rng.choice(["a", "a", "2", "4", "(1/2)", "(-1)", "(2*a)", "(a/3)", "(m + 1)", "m"])
        body = rng.choice(["x[i + 9]", "x[i + 10]", "i**2", "a", "a**(m - i)", "(x[i + 9] - m)**2", "1/(m + i)", "i*m"])
        fold = f"{rng.choice(['sum', 'sum', 'prod', 'max'])}({body} for i in range({count()}, {count()}))"
        others = [f"factorial({count()})", f"binomial({count()}, {count()})", f"({count()})//2", f"abs({count()})"]
        return rng.choice([f"{base}**({count()})"] * 3 + [fold] * 3 + others)

    text = f"{atom()} + {atom()}*{atom()} <= {atom()} + {atom()}"
    return obligations(claim(text, m="int", k="int", a="real", x="real[24]").statement)[-1].goal.conclusion.args


def value(term, point):
    try:
        return evaluate(term, point)
    except (Undefined, CannotTell):
        return None


@pytest.mark.parametrize("spread", [False, True])
def test_rewrites_and_facts_hold(spread):
    rng, compared = random.Random(spread), 0
    for _ in range(ROUNDS):
        sides, low = random_sides(rng), rng.randint(-1, 2)
        given = [low <= M, K >= 0, *([K <= M] if rng.random() < 0.5 else [])]
        rewritten = Rewriter(given, lambda _, __: False, spread=spread).rewrite(sides)
        facts = [*row_facts(sides), *scalar_facts(sides, (), Bounds(given), rich=True)]
        for _ in range(6):
            point = {"m": Fraction(low + rng.randint(0, 2)), "k": Fraction(rng.randint(0, 2))}
            point |= {"a": Fraction(rng.randint(-4, 4), 2), "x": tuple(Fraction(rng.randint(-5, 5)) for _ in range(24))}
            if all(value(fact, point) for fact in given):
                assert [fact for fact in facts if value(fact, point) is False] == []
                for before, after in zip(sides, rewritten, strict=True):
                    pair = value(before, point), value(after, point)
                    if None not in pair:
                        compared += 1
                        assert pair[0] == pair[1], (before, after, point)
    assert compared > ROUNDS
