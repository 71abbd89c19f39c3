import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import jsonschema
import psutil
import pytest
from command import claim_table, lemmata

from lemmata.verify import reports

SCHEMA = json.loads((Path(reports.__file__).parent / "assets" / "schema.json").read_text())
TRUE, FALSE = claim_table("good", "x**2 >= 0"), claim_table("bad", "x**2 > 0")
HARD = """[[claim]]
id = "hard"
vars = { a = "int", b = "int", c = "int" }
assume = ["a >= 1", "b >= 1", "c >= 1"]
show = "a**3 + b**3 != c**3"
"""


def check(tmp_path, text, *arguments, **environment):
    (tmp_path / "a.claims.toml").write_text(text)
    return lemmata("check", "a.claims.toml", *arguments, cwd=tmp_path, **environment)


def test_json_is_the_only_output_and_follows_the_schema(tmp_path):
    done = check(tmp_path, TRUE + FALSE, "--json", "--audit", "--report", "r.json", GITHUB_ACTIONS="true")
    document = json.loads(done.stdout)
    for instance in (document, json.loads((tmp_path / "r.json").read_text())):
        jsonschema.validate(instance, SCHEMA)
    rows = [(row["id"], row["verdict"], row["ok"], row["witness"]) for row in document["results"]]
    assert rows == [("good", "proved", True, None), ("bad", "refuted", False, {"x": "0"})]
    assert done.returncode == 1
    assert "::error file=a.claims.toml,line=9," in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [".lemmata_cache", "a.claims.toml", "r.json"]


def test_a_failure_shows_the_witness_and_each_side(tmp_path):
    done = check(tmp_path, claim_table("bad", "x + 1 < 2*x", 'assume = ["x >= 1"]'))
    assert all(text in done.stdout for text in ("a.claims.toml:4", "witness: x = 1", "x + 1 = 2", "2*x = 2"))
    assert ("\x1b" in done.stdout, done.stderr) == (False, "")


def test_an_inconclusive_claim_exits_3_and_says_why(tmp_path):
    done = check(tmp_path, HARD, "--timeout", "2")
    assert done.returncode == 3
    assert "hint: raise `--timeout`" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    ["missing.toml", "--only nothing", "--timeout 0", "--timeout nan", "--jobs 0", "--shard 3/2", "--report r.pdf",
     "--report a.claims.toml/r.md", "--locked"],
)  # fmt: skip
def test_bad_arguments_exit_2_before_anything_is_checked(tmp_path, arguments):
    done = check(tmp_path, TRUE, *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")


def test_shards_cover_every_claim_once(tmp_path):
    runs = [check(tmp_path, TRUE + FALSE, "--json", "--shard", f"{part}/3") for part in (1, 2, 3)]
    assert [[row["id"] for row in json.loads(run.stdout)["results"]] for run in runs] == [["good"], ["bad"], []]
    assert [run.returncode for run in runs] == [0, 1, 0]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_progress_and_colour_unless_it_declines(tmp_path, no_color, coloured):
    (tmp_path / "a.toml").write_text(TRUE)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    command = [sys.executable, "-m", "lemmata", "check", "a.toml"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        screen = b""
        while b"as expected" not in screen:
            screen += os.read(ours, 65536)
    os.close(ours)
    assert b"checking" in screen
    assert (b"\x1b[32" in screen) == coloured


@pytest.mark.parametrize(("redirection", "status"), [(">&-", 0), (">/dev/full", 2), ("| true; exit $PIPESTATUS", 141)])
def test_output_that_cannot_be_written_is_not_a_false_claim(tmp_path, redirection, status):
    (tmp_path / "a.toml").write_text(TRUE)
    script = f"'{sys.executable}' -m lemmata check a.toml {redirection}"
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process_behind(tmp_path, ending):
    (tmp_path / "a.toml").write_text(HARD + HARD.replace("hard", "harder"))
    command = [sys.executable, "-m", "lemmata", "check", "a.toml", "--timeout", "200", "--jobs", "2"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        while len(family := process.children(recursive=True)) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(ending)
        assert process.wait(60) == 128 + ending
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_help_and_import_load_no_solver():
    script = (
        "import sys, lemmata, lemmata.pytest_plugin, lemmata.cli.main as m\n"
        "for words in (['--help'], ['check', '--help']): m.main(words, standalone_mode=False)\n"
        "print(sorted({'z3', 'cvc5', 'sympy', 'numpy', 'scipy', 'hypothesis', 'flint'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"


def test_init_writes_a_file_that_passes_and_never_replaces_one(tmp_path):
    assert lemmata("init", cwd=tmp_path).returncode == 0
    assert lemmata("check", ".", cwd=tmp_path).returncode == 0
    (tmp_path / "lemmas.claims.toml").write_text("mine")
    assert lemmata("init", cwd=tmp_path).returncode == 2
    assert (tmp_path / "lemmas.claims.toml").read_text() == "mine"


def test_the_audit_names_needed_and_idle_assumptions_and_attained_bounds(tmp_path):
    text = claim_table("a", "x + 1/x >= 2 and x >= -1", 'assume = ["x > 0", "x < 9"]')
    (row,) = json.loads(check(tmp_path, text, "--audit", "--json").stdout)["results"]
    assert [item["answer"] for item in row["audit"]] == ["needed", "not needed", "attained", "never attained"]
    assert row["audit"][0]["witness"]["x"] in ("0", "-1")
    assert row["audit"][2]["witness"] == {"x": "1"}


def test_the_audit_shows_with_a_closed_form_that_a_property_is_needed(tmp_path):
    text = """[[claim]]
id = "a"
vars = { f = "real -> real" }
assume = ["increasing(f)", "convex(f)"]
show = "f(0) <= f(1)"
"""
    (row,) = json.loads(check(tmp_path, text, "--audit", "--json").stdout)["results"]
    assert [item["answer"] for item in row["audit"]] == ["needed", "not needed", "attained"]
    assert [row["audit"][k]["witness"] for k in (0, 2)] == [{"f": "u -> -u"}, {"f": "u -> 0"}]


def test_exported_obligations_replay_in_another_solver(tmp_path):
    from lemmata.verify.toolkit.solvers import ask_cvc5

    text = claim_table("../up\\n(x)", "x//2 <= x/2 and sqrt(x**2) >= x") + FALSE
    done = check(tmp_path, text, "--smtlib", "out", "--second-opinion")
    answers = {path.name: ask_cvc5(path.read_text(), 30) for path in (tmp_path / "out").iterdir()}
    assert answers.pop("bad.1.smt2") == "sat"
    assert list(answers.values()) == ["unsat"] * 3
    assert "cvc5" in done.stdout


def test_what_python_prints_as_it_starts_does_not_stop_a_worker(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('hello', flush=True)")
    (tmp_path / "a.toml").write_text('[[claim]]\nid = "long"\nvars = { x = "real[100000]" }\nshow = "x[0]**2 >= 0"')
    command = [sys.executable, "-m", "lemmata", "check", "a.toml", "--no-cache"]
    done = subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path)}, capture_output=True)
    assert (done.returncode, b"proved" in done.stdout) == (0, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a full disk")
def test_help_on_a_full_disk_is_an_error_line():
    with open("/dev/full", "w") as full:
        done = subprocess.run([sys.executable, "-m", "lemmata", "--help"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n"), done.stderr[:6]) == (2, 1, b"error:")
