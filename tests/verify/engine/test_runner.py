import subprocess
import sys
from contextlib import closing

from checking import claim

import lemmata
from lemmata.verify.engine.pool import CRASHED, Pool, Reply
from lemmata.verify.engine.runner import Checker, Settings, check_all
from lemmata.verify.outcomes.procedures import Procedure


def test_a_hang_crash_or_blow_up_costs_that_check_only():
    names = ("hang", "crash", "exhaust_memory", "chatter")
    checks = [*(Procedure(id=name, run=f"misbehaving:{name}", show=name) for name in names), claim("1 < 2")]
    results = list(check_all(checks, Settings(timeout=3), jobs=2))
    assert [result.verdict for result in results] == ["unknown", "unknown", "unknown", "tested", "proved"]
    assert [result.timed_out for result in results[:3]] == [True, False, False]
    assert "memory" in results[2].reason


def test_a_claim_is_tried_again_after_a_crash():
    class CrashesOnce(Pool):
        def call(self, function, task, *limits):
            return super().call(function, task, *limits) if task.after_crash else Reply(None, 1.0, CRASHED)

    with closing(CrashesOnce()) as pool:
        result = Checker(pool, Settings()).check(claim("x**2 + 1 >= 2*x", x="real"))
    assert (result.verdict, result.seconds > 1, result.faults) == ("proved", True, ())


def test_a_script_needs_no_main_guard_and_may_sit_beside_any_module(tmp_path):
    (tmp_path / "z3.py").write_text("raise ImportError")
    (tmp_path / "script.py").write_text(
        'import lemmata\nprint(lemmata.check(lemmata.Claim(vars={"x": "real"}, show="x**2 >= 0")).verdict)'
    )
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True) == "proved\n"


def cited_pair(tmp_path, lemma, show, use, assume="[]"):
    path = tmp_path / "uses.toml"
    path.write_text(
        '[vars]\nx = "real"\ny = "real"\nn = "size"\nv = "real[n]"\n'
        f'[[claim]]\nid = "user"\nshow = "{show}"\nassume = {assume}\nuses = ["{use}"]\n'
        f'[[claim]]\nid = "lemma"\n{lemma}'
    )
    return lemmata.check(lemmata.load(path)[0], timeout=10)


def test_a_proved_lemma_is_cited_in_the_proof(tmp_path):
    lemma = 'assume = ["x > 0"]\nshow = "x + 1/x >= 2"'
    result = cited_pair(tmp_path, lemma, "exp(y) + 1/exp(y) >= 2", "lemma(x=exp(y))")
    assert result.verdict == "proved"
    assert "citation" in [step.method for step in result.proof.walk()]


def test_a_false_lemma_is_not_assumed(tmp_path):
    result = cited_pair(tmp_path, 'show = "x**2 > 0"', "(y**2 - 2)**2 > 0", "lemma(x=y**2 - 2)")
    assert (result.verdict, result.internal_error) == ("refuted", "")


def test_a_lemma_s_assumptions_must_be_met(tmp_path):
    result = cited_pair(tmp_path, 'assume = ["x != 0"]\nshow = "x**2 > 0"', "(y**2 - 2)**2 > 0", "lemma(x=y**2 - 2)")
    assert (result.verdict, result.internal_error) == ("refuted", "")
