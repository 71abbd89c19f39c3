"""Every check must be able to fail: each is run against a planted bug."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lemmata.papers.regret.checks import PROCEDURES, definitions, enumerations
from lemmata.solvers.regret import floor, margins, measurable, minimal, multiclass, results, tally
from lemmata.spec.language.text.loader import BUILT_IN_FOLDER, load
from lemmata.verify.outcomes.evidence import Verdict

BY_ID = {procedure.id.removeprefix("regret-"): procedure for procedure in PROCEDURES}


def unnormalised(honest):
    return lambda p: 2 * p - 1


def scaled(factor):
    return lambda honest: lambda *arguments: honest(*arguments) * factor


# By check: where to plant the bug, and a function from the honest attribute to the faulty one.
BUGS = {
    "solver-floor": (floor, "cell_keys", lambda honest: lambda cell, test, rows: honest(cell, None, rows)),
    "solver-decomposition": (tally, "signed_margin_weights", unnormalised),
    "solver-informative": (tally, "_checked_gamma", scaled(Fraction(101, 100))),
    "solver-weakness": (results.CellCosts, "weakness", lambda honest: property(lambda self: self.ones.sum())),
    "solver-stability": (margins, "signed_margin_weights", lambda honest: lambda p: abs(honest(p))),
    "solver-multiclass": (multiclass, "masses", lambda honest: lambda w, rows, exact: honest(None, rows, exact=exact)),
    "solver-measurable": (measurable, "min", lambda honest: max),
    "solver-minimal": (minimal, "fewest_colours", lambda honest: lambda graph, deadline: list(range(len(graph)))),
    "solver-coordination": (minimal, "_conflicts", lambda honest: lambda bets: np.zeros_like(honest(bets))),
    "theorem-1-enumerated": (definitions, "rho", lambda honest: lambda p: abs(2 * p - 1)),
    "theorem-3-colouring": (definitions, "free_of_regret", lambda honest: lambda bets: honest([b[:1] for b in bets])),
    "theorem-3-unique-enumerated": (definitions, "refines", lambda honest: lambda s, t: honest(t, s)),
    "proposition-3-rate": (enumerations, "comb", scaled(2)),
    "proposition-4-worst-case": (definitions, "free_of_regret", lambda honest: lambda bets: [(0,) * len(bets)]),
    "corollary-1-drawn": (definitions, "rho", scaled(Fraction(1, 2))),
    "corollary-2-drawn": (definitions, "least_regret", scaled(2)),
    "proposition-3-drawn": (definitions, "forgetting_cost", scaled(9)),
}


@pytest.mark.parametrize("name", BY_ID)
def test_a_planted_bug_is_caught(name, monkeypatch):
    home, attribute, spoil = BUGS[name]
    monkeypatch.setattr(home, attribute, spoil(getattr(home, attribute, None)), raising=False)
    evidence = BY_ID[name].execute()
    assert evidence.verdict is Verdict.REFUTED
    assert evidence.witness


def test_the_checks_pass_without_a_bug():
    assert {procedure.id: procedure.execute().verdict for procedure in PROCEDURES} == {
        procedure.id: procedure.accept for procedure in PROCEDURES
    }


def test_each_erratum_is_mended_and_the_manual_names_every_claim():
    checks = [*load(BUILT_IN_FOLDER / "regret"), *PROCEDURES]
    ids = [check.id for check in checks]
    assert len(set(ids)) == len(ids)
    printed = {check.id for check in checks if "erratum" in check.tags and check.expect != "true"}
    mended = {check.id for check in checks if "mended" in check.tags and check.expect == "true"}
    assert {name.replace("-printed", "-mended") for name in printed} == mended

    page = (Path(__file__).parents[3] / "docs/regret-paper.md").read_text(encoding="utf-8")
    listed = page.split("## Statements")[1]
    patterns = [f"regret-{name}".replace("*", ".*") for name in re.findall(r"`([a-z][\w*-]*-[\w*-]+)`", listed)]
    assert [name for name in ids if not any(re.fullmatch(pattern, name) for pattern in patterns)] == []
    assert [pattern for pattern in patterns if "*" not in pattern and pattern not in ids] == []
