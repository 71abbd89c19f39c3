from contextlib import closing

import pytest
from checking import claim

from lemmata.verify.engine.pool import Pool
from lemmata.verify.engine.runner import Checker, Settings

VECTOR = {"n": "size", "v": "real[n]"}
ONE_OF_EACH_KIND = [
    (claim("sum(v[i] for i in range(n))**2 <= n*sum(v[i]**2 for i in range(n))", **VECTOR), "proved"),
    (claim("sum(v[i]**2 for i in range(n)) <= sum(v[i] for i in range(n))**2", **VECTOR), "refuted"),
    (claim("log(1 + x) >= x/(1 + x)", "x > 0", x="real"), "proved"),
    (claim("2**k >= k + 1", "k >= 0", k="int"), "proved"),
    (claim("diff(x**3, x) >= 0", x="real"), "proved"),
    (claim("trace(A.T @ A) >= 0", n="size", A="real[n, n]"), "proved"),
]


@pytest.fixture
def pool():
    with closing(Pool()) as pool:
        yield pool


def test_claims_leave_nothing_behind_in_their_worker(pool):
    assert not pool.call("probes:import_everything", None, 20).failure
    before = pool.call("probes:module_state", None, 20).value
    assert before
    for example, verdict in ONE_OF_EACH_KIND:
        assert Checker(pool, Settings()).check(example).verdict == verdict
        assert pool.call("probes:module_state", None, 20).value == before


def test_the_first_claim_to_need_a_library_does_not_pay_for_it(pool, tmp_path):
    library = tmp_path / "heavy.py"
    library.write_text("import time\nend = time.process_time() + 1.7\nwhile time.process_time() < end: pass")
    assert pool.call("probes:has_time_after_importing", library, 0.5).value is True
