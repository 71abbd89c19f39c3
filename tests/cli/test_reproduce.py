import json
import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner

from lemmata.cli.main import main
from lemmata.papers import catalogue
from lemmata.papers.experiment import Comparison, Outcome, new_figure


def reproduce(*arguments):
    return CliRunner().invoke(main, ["reproduce", *map(str, arguments)])


@pytest.fixture
def runs(monkeypatch, tmp_path):
    """Put a small experiment under every name, and collect the settings of each run."""
    seen = []

    def run(settings):
        seen.append(settings)
        data = {"array": np.array([[1.5, np.nan]]), "exact": Fraction(1, 3), "count": np.int64(2)}
        rows = [Comparison("loss", np.float32(0.5), "0.50", 0.125, "a note"), Comparison("gain", np.inf)]
        return Outcome("A title", data, new_figure(1, 1), rows, ["A finding."])

    monkeypatch.setattr(catalogue, "load", lambda name: run)
    monkeypatch.setattr(catalogue, "find_spec", lambda module: object())
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.chdir(tmp_path)
    return seen


def test_text_sets_our_figures_beside_the_printed_ones(runs):
    result = reproduce("regret/table3")
    assert (result.exit_code, result.stderr) == (0, "")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"loss 0.5 ± 0.12 0.50 a note", "gain inf -", "- A finding."} <= set(lines)
    assert "data: results/regret-table3.json" in lines


def test_json_is_strict_and_names_the_files_written(runs, tmp_path):
    result = reproduce("control/figure2", "--json", "--out", "new/folder", "--seed", 7, "--jobs", 3)
    summary = json.loads(result.stdout, parse_constant=pytest.fail)
    record = json.loads((tmp_path / summary["files"]["data"]).read_text(), parse_constant=pytest.fail)
    assert record["data"] == {"array": [[1.5, None]], "exact": "1/3", "count": 2}
    assert record["comparisons"] == summary["comparisons"]
    assert (tmp_path / summary["files"]["plot"]).read_bytes().startswith(b"\x89PNG")
    assert len(list((tmp_path / "new/folder").iterdir())) == 2
    assert (runs[0].seed, runs[0].jobs, runs[0].quick) == (7, 3, False)


def test_all_prints_one_object(runs):
    summaries = json.loads(reproduce("all", "--json").stdout)["experiments"]
    assert [summary["name"] for summary in summaries] == list(catalogue.NAMES)
    assert len(runs) == 10


def test_jax_is_held_to_one_thread(runs):
    reproduce("regret/auxiliary", "--jobs", 2)
    assert os.environ["PJRT_NPROC"] == "1"


def test_a_quick_run_leaves_a_full_run_alone(runs, tmp_path):
    reproduce("regret/table4")
    reproduce("regret/table4", "--quick")
    assert not json.loads((tmp_path / "results/regret-table4.json").read_text())["quick"]
    assert json.loads((tmp_path / "results/regret-table4-quick.json").read_text())["quick"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table3"], "did you mean `regret/table3`"),
        (["regret/summary"], "no experiment is named"),
        (["\x1b[2J"], "`\\x1b[2J`"),
        (["regret/table3", "--out", "taken"], "cannot write to taken: it is not a folder"),
        (["regret/table3", "--out", "taken/below"], "cannot write to taken/below"),
        (["regret/table3", "--seed", "-1"], "--seed"),
        (["regret/table3", "--jobs", "0"], "--jobs"),
    ],
)
def test_bad_input_exits_2_before_any_work(runs, tmp_path, arguments, message):
    (tmp_path / "taken").write_text("mine")
    result = reproduce(*arguments, "--json")
    assert (result.exit_code, result.stdout, runs) == (2, "", [])
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


@pytest.mark.parametrize("name", ["regret/table4", "regret/auxiliary", "all"])
def test_a_missing_extra_says_how_to_add_it(runs, monkeypatch, name):
    monkeypatch.setattr(catalogue, "find_spec", lambda module: None)
    result = reproduce(name)
    assert (result.exit_code, runs) == (2, [])
    assert 'pip install ".[experiments]"' in result.stderr


def test_table3_runs_without_the_extra(tmp_path):
    script = (
        "import sys; sys.modules.update(jax=None, optax=None, gymnasium=None);"
        "from lemmata.cli.main import main; main(['reproduce', 'regret/table3', '--json'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["name"] == "regret/table3"
    assert json.loads((tmp_path / "results/regret-table3.json").read_text())["data"]["agreements"] == 600
