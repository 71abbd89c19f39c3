"""The linear reasoning behind every side condition, against enumeration."""

import random
from itertools import product

from lemmata.spec.language.core.algebra import build, substitute
from lemmata.spec.language.core.terms import TRUE, var
from lemmata.verify.toolkit.bounds import Bounds

A, B = var("a", "int"), var("b", "int")


def test_what_is_proved_holds_at_every_point():
    rng, proved = random.Random(0), 0

    def comparison():
        extra = rng.choice([0, 0, build("floordiv", A, 2), build("mod", B, 3), build("abs", A), A * B])
        side = rng.randint(-3, 3) * A + rng.randint(-3, 3) * B + extra
        return build(rng.choice(["lt", "le", "le", "eq"]), side, rng.randint(-4, 4))

    for _ in range(400):
        facts, claim = [comparison() for _ in range(3)], comparison()
        if Bounds(facts).proves(claim):
            proved += 1
            for a, b in product(range(-4, 5), repeat=2):
                point = {A: a, B: b}
                assert any(substitute(fact, point) is not TRUE for fact in facts) or substitute(claim, point) is TRUE
    assert proved > 30


def test_a_power_is_whole_only_for_a_natural_exponent():
    assert Bounds([A >= 0]).nonnegative(build("pow", 2, A) - 1)
    assert not Bounds([A >= -1]).whole(build("pow", 2, A))
