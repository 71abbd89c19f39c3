"""The command and its outputs."""

import json
import signal
import subprocess
import sys

import pytest
from command import lemmata

from lemmata import load

PAPER = (
    "Let $\\lambda > 0$. Then\n\\[ (a - \\lambda)^2\n = a^2 + 2a\\lambda + \\lambda^2 \\]\n\\[ x = \\odd <script> \\]\n"
)


def test_every_output(tmp_path, write):
    write(PAPER)
    outputs = "--json", "--report", "r.html", "--claims", "c.toml"
    done = lemmata("review", "paper.tex", "--jobs", 1, *outputs, cwd=tmp_path, GITHUB_ACTIONS="true")
    error, *others = json.loads(done.stdout)["steps"]
    assert done.returncode == 1
    assert [error[key] for key in ("file", "line", "status", "given")] == ["paper.tex", 3, "error", ["λ > 0"]]
    assert (error["suggestion"], set(error["witness"])) == ("a**2 - 2*a*λ + λ**2", {"a", "λ"})
    assert (others[0]["status"], others[0]["reason"]) == ("unread", "`\\odd` is not understood here")
    assert "::error file=paper.tex,line=3," in done.stderr
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<math" in page and "&lt;script&gt;" in page and "<script>" not in page
    (claim,) = load(tmp_path / "c.toml")
    assert (claim.show, claim.source) == (error["reading"], "paper.tex:3")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.tex"], "cannot read gone.tex"),
        (["paper.tex", "--claims", "own.toml"], "own.toml exists and is not from a review"),
    ],
)
def test_bad_input(tmp_path, write, arguments, cause):
    write(PAPER), write("mine", "own.toml")
    done = lemmata("review", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert (tmp_path / "own.toml").read_text() == "mine"


def test_watching_repeats_the_review_when_an_included_file_is_saved(tmp_path, write):
    write(r"\input{part}"), write("$$a := 1$$", "part.tex")
    command = [sys.executable, "-m", "lemmata", "review", "paper.tex", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            assert run.stdout.readline().startswith("1 step in") and "watching" in run.stdout.readline()
            write("$$a := 1, b := 2$$", "part.tex")
            assert run.stdout.readline().startswith("2 steps in")
        finally:
            run.send_signal(signal.SIGTERM)


def test_check_suggests_the_same_mend(tmp_path, write):
    write(
        '[[claim]]\nid = "c"\nvars = { a = "real", b = "real" }\nshow = "(a - b)**2 == a**2 + 2*a*b + b**2"', "c.toml"
    )
    done = lemmata("check", "c.toml", cwd=tmp_path)
    assert "hint: with one edit it is proved: `(a - b)**2 == a**2 - 2*a*b + b**2`" in done.stdout
