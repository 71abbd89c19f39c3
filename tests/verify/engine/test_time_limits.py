import math
from contextlib import closing

import pytest
from command import claim_table

import lemmata
from lemmata.verify.engine.pool import CRASHED, Pool, Reply
from lemmata.verify.engine.runner import DEFAULT_TIMEOUT, Checker, Settings
from lemmata.verify.toolkit.budget import Deadline, wall_clock_limit


class Recorder(Pool):
    """Notes the processor time and the wall-clock time that each job is given, and runs none."""

    def __init__(self, reply):
        self.reply, self.limits = reply, []

    def call(self, function, task, seconds, wall_seconds):
        assert task.timeout == seconds
        self.limits.append((seconds, wall_seconds))
        return self.reply


def load(tmp_path, text):
    (tmp_path / "a.toml").write_text(text)
    return lemmata.load(tmp_path / "a.toml")[0]


@pytest.mark.parametrize(
    ("own", "explicit", "limits", "to_raise"),
    [
        ("", None, (DEFAULT_TIMEOUT, math.inf), "`--timeout`"),
        ("", 60, (60, 60), "`--timeout`"),
        ("timeout = 90", None, (90, math.inf), "the claim's `timeout`"),
        ("timeout = 90", 5, (5, 5), "`--timeout`"),
        ("timeout = 2", 5, (2, 5), "the claim's `timeout`"),
    ],
)
def test_a_claim_sets_its_own_budget_within_an_explicit_timeout(tmp_path, own, explicit, limits, to_raise):
    pool = Recorder(Reply(None, 1.0, "it ran out of time", timed_out=True))
    result = Checker(pool, Settings(explicit)).check(load(tmp_path, claim_table("a", "x**2 >= 0", own)))
    assert (pool.limits, result.hint) == ([limits], f"raise {to_raise}")


@pytest.mark.parametrize(("crash_after", "limits"), [(2, [(5, 5), (3, 3)]), (5, [(5, 5)])])
def test_a_crash_does_not_extend_an_explicit_timeout(tmp_path, crash_after, limits):
    pool = Recorder(Reply(None, crash_after, CRASHED))
    Checker(pool, Settings(5)).check(load(tmp_path, claim_table("a", "x**2 >= 0")))
    assert pool.limits == limits


@pytest.mark.parametrize("value", ["0", "-1", "inf", "nan", "true", '"5"'])
def test_a_claim_s_timeout_is_a_positive_number(tmp_path, value):
    with pytest.raises(lemmata.SpecError, match="`timeout` must be a positive number"):
        load(tmp_path, claim_table("a", "x**2 >= 0", f"timeout = {value}"))


def test_waiting_uses_none_of_the_budget():
    with closing(Pool()) as pool:
        assert pool.call("probes:has_time_after_sleeping", 1.7, 0.5).value is True


def test_a_wall_clock_limit_ends_a_job_that_has_budget_left():
    with closing(Pool()) as pool:
        reply = pool.call("probes:has_time_after_sleeping", 60, 100, wall_seconds=0.1)
    assert (reply.value, reply.timed_out) == (None, True)


def test_a_wall_clock_limit_ends_every_deadline():
    with wall_clock_limit(0):
        assert Deadline(100).left == 0
    assert Deadline(100).left > 0


def test_a_budget_ends_a_job_that_ignores_it():
    with closing(Pool()) as pool:
        reply = pool.call("probes:work_for", 10, 0.1)
    assert (reply.value, reply.timed_out) == (None, True)
