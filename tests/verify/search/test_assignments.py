from fractions import Fraction
from random import Random

import numpy as np
import pytest
from searching import searched, statement

from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.verify import search
from lemmata.verify.search.arrays import flat, flat_position, lengths_of, shaped
from lemmata.verify.search.coordinates import Coordinates
from lemmata.verify.search.numbers import MODERATE
from lemmata.verify.search.sampler import Sampler

MODEL = "S,A,T:size P:simplex[S,A,S] r:real[S,A] g V:real[S] "
Q = "r[s,a] + g*P[s,a] @ V"
BEST = f"max({Q} for a in range(A))"
SIZES = {"S": Fraction(3), "A": Fraction(2), "T": Fraction(2)}


@pytest.mark.parametrize(
    ("more", "facts"),
    [
        ("M:simplex[S,S] b:real[S]", "0 <= b <= 1; V == b + g*M @ V"),
        ("", f"V == [{BEST} for s in range(S)]"),
        ("act:int[S]", f"all(act[s] in argmax({Q} for a in range(A)) for s in range(S))"),
        ("p:simplex[S,A]", f"all(sum(p[s,a]*({Q}) for a in range(A)) == {BEST} for s in range(S))"),
        ("Z:real[S,A]", f"all(V[s] == max(Z[s]) for s in range(S)); Z == [[{Q} for a in range(A)] for s in range(S)]"),
        ("X:real[T+1,S]", "X[T] == V; all(X[t] == V + P[:, 0] @ abs(X[t+1]) for t in range(T))"),
        ("Y:simplex[T+1,S,A,S]", "all(Y[t+1] == (Y[t] + P)/2 for t in range(T))"),
    ],
)
def test_equations_hold_as_drawn_in_exact_numbers_and_in_floats(more, facts):
    claim = statement(MODEL + more, f"0 < g < 1; {facts}")
    sampler, choose = Sampler(claim), Random(0).randint
    points = [sampler.attempt(choose, MODERATE, 3, SIZES, effort=0) for _ in range(3)]
    assert [replay(claim, sampler.domains.declared_point(point)) for point in points] == [Outcome.HOLDS] * 3
    random = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        coordinates = Coordinates(sampler.domains, SIZES, random)
        assert not coordinates.violation(coordinates.batch(random.normal(size=(8, coordinates.dimension)))).any()


def test_a_bound_that_loses_the_horizon_is_refuted():
    claim = statement(
        MODEL,
        f"0 <= g < 1; V == [{BEST} for s in range(S)]",
        "max(V) <= 9*max(abs(r[s,a]) for s in range(S) for a in range(A))",
    )
    assert Outcome.FALSE in searched(claim, (search.quick_search, search.main_search)).witnesses


def test_no_point_has_an_axis_without_entries():
    ledger = searched(statement("n:size x:real[n-1,2*n]", "", "x[0,0] >= x[0,0]"), (search.quick_search,))
    assert ledger.valid and all(point["n"] >= 2 for point in ledger.valid)


def test_flat_positions_on_four_axes():
    array = shaped(range(24), (2, 3, 1, 4))
    assert (lengths_of(array), flat(array)) == ((2, 3, 1, 4), list(range(24)))
    assert array[1][2][0][3] == flat_position((1, 2, 0, 3), (2, 3, 1, 4))
