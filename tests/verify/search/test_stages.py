import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from searching import searched, statement

import lemmata
from lemmata.spec.language.meaning.replay import Outcome
from lemmata.verify import search

TRAPS = lemmata.load(Path(__file__).parents[2] / "corpus" / "traps.toml")
OUTCOMES = {"false": Outcome.FALSE, "undefined": Outcome.UNDEFINED}


@pytest.mark.parametrize("trap", [trap for trap in TRAPS if trap.expect in OUTCOMES], ids=lambda trap: trap.id)
def test_the_search_alone_finds_the_witness_of_every_trap(trap):
    assert list(searched(trap.statement).witnesses) == [OUTCOMES[trap.expect]]


HIDDEN = {
    "eighth digit": ("x", "x > 0", "x**x >= 0.69220063"),
    "twentieth digit": ("x", "x > 0", "log(x)/sqrt(x) <= 0.73575888234288464319"),
    "where floats cancel": ("x", "0 < x < 1", "log(1 + x) <= x - x**2/2 + x**3/3 - x**4/4 + 0.19999999*x**5"),
    "at one angle": ("a,b,c", "a > 0; b > 0; c > 0; a + b + c == pi", "cos(a)*cos(b)*cos(c) < 1/8"),
    "on a spike": ("x,y", "0 <= x <= 1; 0 <= y <= 1", "exp(-1e12*((x - 0.31)**2 + (y - 0.77)**2)) < 0.5"),
    "on a curve": ("x,y", "x > 2; y > x", "log(abs(y**2 - x**3 - 17.3)) > -1000"),
    "far out": ("x", "x > 0", "x**2*exp(-x/1e8) <= 5.41341e15"),
    "at a large size": ("n:size x:real[n]", "", "sum(x)**2 <= 100*(x @ x)"),
    "on a long wave": (
        "n:size x:real[n]",
        "sum(x) == 0",
        "x @ x <= 40*sum((x[i + 1] - x[i])**2 for i in range(n - 1))",
    ),
    "at a large integer": ("n:int", "n >= 2", "1.001**n <= n**2"),
    "after many terms": ("n:size", "", "sum(1/k for k in range(1, n + 1)) <= 9"),
    "among correlations": (
        "A:real[3,3]",
        "psd(A); all(A[i, i] == 1 for i in range(3))",
        "A[0, 1] + A[0, 2] + A[1, 2] >= -1.4999",
    ),
    "among matrices": ("A,B:real[2,2]", "A == A.T; B == B.T", "trace(A @ B @ A @ B) >= -0.999*trace(A @ A @ B @ B)"),
}


@pytest.mark.parametrize("case", HIDDEN.values(), ids=list(HIDDEN))
def test_hidden_failures_are_found(case):
    assert searched(statement(*case)).witnesses


def test_scipy_is_named_when_it_finds_the_witness():
    ledger = searched(statement("x,y", "", "sin(x) + sin(y) + sin(x + y) <= 2.598076"), [search.deep_search])
    assert list(ledger.finders) == ["scipy"]


def test_a_search_repeats():
    subject = statement("x,y", "x > 0; y > x", "log(y) - log(x) <= y/x - 1")
    first, second = (searched(subject, [search.quick_search, search.spot_check, search.main_search]) for _ in range(2))
    assert not first.witnesses
    assert first.passed["hypothesis"] > 0
    assert first.valid == second.valid


def test_quick_search_is_light_and_spot_check_leaves_no_file(tmp_path):
    script = """
import sys
from lemmata import Claim
from lemmata.verify import search
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.search.points import Ledger
ledger = Ledger(Claim(show="p[0] <= 1", vars={"n": "size", "p": "simplex[n]"}).statement)
search.quick_search(ledger, Deadline(60), 0)
assert ledger.valid and not {"numpy", "scipy", "hypothesis"} & sys.modules.keys()
search.spot_check(ledger, Deadline(60), 0)
assert ledger.passed["hypothesis"]
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HYPOTHESIS")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert not list(tmp_path.iterdir())


def test_nothing_of_a_search_outlives_its_ledger():
    ledger = searched(statement("x", "x > 0", "log(x) <= x"), [search.quick_search, search.main_search])
    kept = [weakref.ref(part) for part in (ledger, *ledger.samplers.values())]
    del ledger
    gc.collect()
    assert len(kept) > 1
    assert not any(reference() for reference in kept)
