"""A bug planted in each part of the solver, or in a claim file, must fail the check that covers it."""

import re
import shutil
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import pytest

from lemmata import Verdict
from lemmata.papers.control.checks import PROCEDURES, derivations, files
from lemmata.solvers import control
from lemmata.solvers.control import linear, loop, solve
from lemmata.spec.language.text.loader import BUILT_IN_FOLDER, load
from lemmata.verify.search import hypothesis_runner

BY_ID = {procedure.id: procedure for procedure in PROCEDURES}


def distorted(function, change):
    return lambda *arguments: change(function(*arguments))


@pytest.mark.parametrize(
    ("check", "owner", "name", "change"),
    [
        ("riccati", linear, "regulator", lambda found: found._replace(value=found.value * 1.0001)),
        ("covariance", loop, "closed_loop", lambda pair: (pair[0].T, pair[1])),
        ("information", loop, "information", lambda bits: bits * 0.6931),
        ("loss", control, "evaluate", lambda found: replace(found, loss=found.loss - found.action_cost)),
        ("loss", loop, "raised_cost", lambda cost: cost * 1.001),
        ("general-loss", loop, "_shared_bits", lambda bits: bits * 1.001),
        ("optimum", solve, "solve_scalar", lambda found: found._replace(gain=found.gain * 0.999)),
        ("spike-offset", control, "minimum_offset", lambda count: 4 * count),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::lemmata.solvers.control.ConvergenceWarning")
def test_a_planted_bug_is_caught(monkeypatch, check, owner, name, change):
    monkeypatch.setattr(hypothesis_runner, "_MAX_SHRINKING_TRIES", 0)  # any witness will do
    monkeypatch.setattr(owner, name, distorted(getattr(owner, name), change))
    evidence = BY_ID[f"control-solver-{check}"].execute()
    assert evidence.verdict is Verdict.REFUTED
    assert "Error" not in evidence.reason


def test_a_sampled_failure_is_not_called_a_refutation(monkeypatch):
    member = control.Family.member
    monkeypatch.setattr(control.Family, "member", distorted(member, lambda c: c._replace(Psi=c.Psi * 0.999)))
    evidence = BY_ID["control-sampled-family"].execute()
    assert evidence.verdict is Verdict.UNKNOWN
    assert "fails in floating point" in evidence.reason


def test_a_derivation_catches_a_wrong_formula(monkeypatch, tmp_path):
    wrong = shutil.copytree(BUILT_IN_FOLDER / "control", tmp_path / "control") / "loop.claims.toml"
    wrong.write_text(files.claim_file("loop").read_text("utf-8").replace("Gamma + b*Psi]]", "Gamma + Psi]]"), "utf-8")
    monkeypatch.setattr(derivations, "claim_file", lambda name: wrong)
    assert BY_ID["control-derive-augmented-system"].execute().verdict is Verdict.REFUTED


def test_errata_come_in_pairs_and_the_manual_lists_everything():
    claims = {claim.id: claim for claim in [*load(BUILT_IN_FOLDER / "control"), *PROCEDURES]}
    manual = (Path(__file__).parents[3] / "docs" / "control-paper.md").read_text("utf-8")
    listed = re.findall(r"`([a-z0-9][a-z0-9*-]+)`", manual)
    for name, claim in claims.items():
        assert name.startswith("control-")
        assert claim.source and claim.title and claim.tags
        assert ("erratum" in claim.tags) == name.endswith("-printed") == (claim.expect != "true")
        assert ("mended" in claim.tags) == name.endswith("-mended")
        if name.endswith("-printed"):
            assert name.removesuffix("printed") + "mended" in claims
        assert any(fnmatch(re.sub("^control-|-printed$|-mended$", "", name), pattern) for pattern in listed), name
