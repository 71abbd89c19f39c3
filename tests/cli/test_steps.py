"""Settings, steps and other files, through the command."""

import json
from importlib.resources import files

import jsonschema
import pytest
from command import claim_table, lemmata

PAPER = """
[setting.positive]
vars = { x = "real" }
assume = ["x > 0"]

[[claim]]
id = "printed"
setting = "positive"
expect = "false"
steps = ["x >= 3"]
show = "x + 1/x > 2"

[[claim]]
id = "mended"
setting = "positive"
mends = "printed"
uses = ["basics.claims.toml:square(x=x - 1)"]
steps = [
  "x**2 + 1 >= 2*x",
  "1 <= x <= 7",
]
show = "x + 1/x >= 2"
"""
SUFFIXES = ("html", "md", "tex", "xml", "json")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.claims.toml").write_text(PAPER)
    (folder / "basics.claims.toml").write_text(claim_table("square", "x**2 >= 0"))
    return folder


@pytest.fixture(scope="module")
def done(folder):
    reports = [f"--report=r.{suffix}" for suffix in SUFFIXES]
    return lemmata("check", "paper.claims.toml", "--jobs", "1", *reports, cwd=folder, GITHUB_ACTIONS="true")


def test_a_failing_step_fails_the_run_and_is_pinned_to_its_line(done):
    assert done.returncode == 1
    assert all(
        text in done.stdout for text in ("step 1 is refuted: x >= 3", "step 2 is refuted: 1 <= x <= 7", "also at")
    )
    assert "::error file=paper.claims.toml,line=20," in done.stdout
    assert "line=10," not in done.stdout


def test_json_lists_the_steps_and_follows_the_schema(folder, done):
    document = json.loads((folder / "r.json").read_text())
    jsonschema.validate(document, json.loads((files("lemmata") / "verify/reports/assets/schema.json").read_text()))
    printed, mended = document["results"]
    assert [(row["ok"], row["mends"], row["assume"]) for row in (printed, mended)] == [
        (True, None, ["x > 0"]),
        (False, "printed", ["x > 0"]),
    ]
    steps = [(step["verdict"], step["witness"] is None, len(step["links"])) for step in mended["steps"]]
    assert (mended["verdict"], steps) == ("proved", [("proved", True, 0), ("refuted", False, 2)])


@pytest.mark.parametrize("suffix", SUFFIXES[:-1])
def test_every_report_names_the_failing_step_and_what_is_mended(folder, done, suffix):
    text = (folder / f"r.{suffix}").read_text()
    assert "step 2 fails" in text
    assert "mends printed" in text or 'Mends</span> <a href="#printed"' in text


def test_a_cited_file_and_each_step_have_certificates(folder, done):
    stems = {path.stem.rpartition("-")[0] for path in (folder / ".lemmata_cache").glob("*.json")}
    assert stems == {"square", "printed", "printed--step-1", "mended", "mended--step-1", "mended--step-2"}


def test_the_lock_holds_a_setting_and_not_the_steps(tmp_path):
    def run(*arguments, assume, step):
        table = claim_table("a", "x**2 >= 0", f'setting = "s"\nsteps = ["{step}"]')
        (tmp_path / "a.claims.toml").write_text(f'[setting.s]\nassume = ["{assume}"]\n{table}')
        return lemmata(*arguments, "a.claims.toml", "--jobs", "1", cwd=tmp_path)

    assert run("lock", assume="x > 0", step="x >= 0").returncode == 0
    assert run("check", "--locked", assume="x > 0", step="x > -1").returncode == 0
    changed = run("check", "--locked", assume="x > 1", step="x >= 0")
    assert (changed.returncode, "+ assume: x > 1" in changed.stdout) == (1, True)
