"""The axioms on means and independence hold on a table of four equally likely outcomes, and need their conditions."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from checking import claim
from four_outcomes import TotalFourOutcomes, some_tables

from lemmata.spec.language.core.algebra import build, eq
from lemmata.spec.language.core.binders import close_function, replace
from lemmata.spec.language.core.chance import OUTCOME, at_outcome, of_outcome
from lemmata.spec.language.core.ranges import Ranges
from lemmata.spec.language.core.terms import make, num, var
from lemmata.spec.language.core.totality import Totality
from lemmata.verify.kernel.axioms import AXIOMS, independence, means
from lemmata.verify.kernel.axioms.schemas import stated
from lemmata.verify.kernel.errors import Rejected

TYPES = {"X": "random real", "Y": "random real", "Z": "random real", "V": "random real[2]"}
K, HOLE, U = var("k", "int"), var("hole"), var("u")


def read(text):
    statement = claim(text, **{name: kind for name, kind in TYPES.items() if name in text}).statement
    return Totality(Ranges()).total(statement.show)


def values(*texts):
    return [at_outcome(read(f"same_law({text}, {text})").args[0]) for text in texts]


def functions(*texts):
    return list(map(of_outcome, values(*texts)))


def conditionals(bodies, *conditions):
    return [make("conditional", body, OUTCOME, *functions(*given)) for body in bodies for given in conditions]


def expectations(bodies):
    return [make("expectation", body) for body in bodies]


PLAIN = functions("X", "Y", "X*Y", "X + Z", "Z**2")
ENTRIES = functions("V[0]", "V[1]**2", "V[0] + V[1]", "X")
SUMS = functions("sum(V[i]*X for i in range(2))", "sum(Y for i in range(floor(X)))")
PRODUCTS = functions(
    "prod(V[i] + 1 for i in range(2))", "prod(V[0] + i for i in range(2))", "exp(sum(V[i] for i in range(2)))"
)
GIVEN = (["X"], ["Y"], ["X", "Z"], ["X + Y"], ["V[:1]"], ["V"])
MEANS = [*expectations(PLAIN), *conditionals(PLAIN, *GIVEN[:4])]
PATTERNS = [2 * HOLE + 1, HOLE**2, HOLE / 2, 1 / HOLE, build("abs", HOLE)]
FILLED = [((HOLE, function),) for function in PLAIN + ENTRIES]
FAMILIES = list(map(read, ["independent(X, Y)", "independent(X, Y, Z)", "independent(X + Z, Y)", "independent(V)"]))
CHOSEN = [close_function(K, test) for test in (eq(K, 0), K >= 1, K <= 1)]
SURE = list(map(read, ["X >= 0", "Y <= X", "Y <= 1", "X*Y >= 0"]))
CASES = {
    "linearity": (MEANS, PATTERNS, FILLED),
    "termwise": ([*expectations(SUMS), *conditionals(SUMS, ["Z"])],),
    "equal_means": (MEANS, PLAIN),
    "nonnegative_mean": ([*MEANS, *expectations(functions("X - Y"))],),
    "vanishing_mean": (expectations(functions("X", "X - Y", "X*Y")),),
    "known_factors": (
        conditionals(PLAIN[:1], *GIVEN),
        [x * HOLE + x for x in values("X", "Y", "V[0]", "V[1]")],
        FILLED,
    ),
    "tower": (conditionals(PLAIN + ENTRIES, *GIVEN), [MEANS[0], *conditionals(PLAIN[:1], *GIVEN)]),
    "almost_equal": ([*SURE, *FAMILIES, MEANS[2] > 0], [PLAIN[0].args[1].args[0]], PLAIN),
    "consequence": (SURE, [(), (SURE[0],), tuple(SURE[:2])]),
    "independent_functions": (FAMILIES, CHOSEN, PLAIN + ENTRIES, PLAIN + ENTRIES),
    "independent_conditioning": (FAMILIES, CHOSEN, conditionals(PLAIN + ENTRIES, *GIVEN)),
    "mean_of_product": (PLAIN + functions("V"), PLAIN + functions("V")),
    "mean_of_factors": (FAMILIES[-1:], expectations(PRODUCTS)),
    "identical_parts": ([read("iid(V)")], ENTRIES, list(map(num, range(3))), list(map(num, range(3)))),
    "functions_of_one_law": ([read("same_law(X, Y)")], [close_function(U, U**2), close_function(U, U > 0)]),
    "decided_by_law": ([*expectations(PLAIN), *SURE], PLAIN + [fact.args[0] for fact in SURE]),
    "equal_values": (PLAIN, PLAIN),
}


def at_a_table(goal, random):
    tables = some_tables({x for term in goal.terms for x in term.free}, random)
    return [TotalFourOutcomes({}).value(replace(term, tables)) for term in (*goal.assumptions, goal.conclusion)]


def test_each_axiom_has_its_cases():
    names = {name for name in AXIOMS if name in vars(means) or name in vars(independence)}
    assert names == {*CASES, "independent_draws"}  # `test_laws.py` has that one


@pytest.mark.parametrize("name", CASES)
def test_an_axiom_holds_wherever_its_side_conditions_do(name):
    random, outcomes = Random(name), Counter()
    for count in range(3_000):
        with suppress(Rejected):
            goal = stated(AXIOMS[name], [random.choice(choices) for choices in CASES[name]])
            *conditions, conclusion = at_a_table(goal, random)
            assert conclusion or not all(conditions), goal
            outcomes[all(conditions), conclusion] += 1
        if count >= 100 and outcomes[True, True] >= 8:
            break
    assert outcomes[True, True] >= 8
    assert outcomes[False, False] or name in ("linearity", "termwise")  # a table has all its moments
