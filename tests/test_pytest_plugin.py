import subprocess
import sys

import pytest
from command import claim_table

from lemmata.spec.language.text.loader import library


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=200)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["-n", "2"], ["1 failed, 2 passed", "witness: x = 0"]), (["-k", "good or erratum"], ["2 passed, 1 deselected"])],
)
def test_each_claim_is_a_test(tmp_path, arguments, words):
    erratum = claim_table("printed", "x > 0", 'expect = "false"\ntags = ["erratum"]')
    (tmp_path / "a.claims.toml").write_text(claim_table("good", "x**2 >= 0") + claim_table("bad", "x**2 > 0") + erratum)
    output = run_pytest(tmp_path, *arguments).stdout
    assert all(word in output for word in words), output


def test_certificates_are_written_only_on_request(tmp_path):
    (tmp_path / "a.claims.toml").write_text(claim_table("good", "x**2 >= 0"))
    assert run_pytest(tmp_path).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.claims.toml"]
    assert run_pytest(tmp_path, "--lemmata-certificates=kept").returncode == 0
    assert len(list(tmp_path.glob("kept/good-*.json"))) == 1


def test_a_broken_file_is_a_collection_error_without_a_traceback(tmp_path):
    (tmp_path / "a.claims.toml").write_text(claim_table("a", "y > 0"))
    done = run_pytest(tmp_path)
    assert (done.returncode, "unknown name `y`" in done.stdout, "loader.py" in done.stdout) == (2, True, False)


LOG_OF_CHECKS = """
from lemmata.verify.engine import runner

check_one = runner._check_one

def logged(pool, claim, *rest):
    with open("checked", "a") as log:
        print(claim.id, file=log)
    return check_one(pool, claim, *rest)

runner._check_one = logged
"""


@pytest.mark.parametrize("selection", ["", "not lemma_in_file"])
def test_each_cited_claim_is_checked_once(tmp_path, selection):
    (tmp_path / "conftest.py").write_text(LOG_OF_CHECKS)
    users = "".join(claim_table(name, "x**4 >= 0", 'uses = ["lemma_in_file(x=x**2)"]') for name in ("first", "second"))
    (tmp_path / "a.claims.toml").write_text(users + claim_table("lemma_in_file", "x**2 >= 0"))
    done = run_pytest(tmp_path, "-k", selection)
    assert done.returncode == 0, done.stdout
    assert (tmp_path / "checked").read_text().split() == ["lemma_in_file", "first", "second"]


def test_a_standard_lemma_is_checked_once_when_its_own_file_is_collected(tmp_path):
    (tmp_path / "conftest.py").write_text(LOG_OF_CHECKS)
    (tmp_path / "a.claims.toml").write_text(claim_table("user", "x**2 >= 0", 'uses = ["log-upper(t=x**2 + 1)"]'))
    (tmp_path / "b.claims.toml").symlink_to(library()["log-upper"].path)
    assert "2 passed" in run_pytest(tmp_path, "-k", "user or log-upper").stdout
    assert (tmp_path / "checked").read_text().split() == ["log-upper", "user"]


def test_a_bad_timeout_is_a_usage_error(tmp_path):
    (tmp_path / "a.claims.toml").write_text(claim_table("good", "x**2 >= 0"))
    done = run_pytest(tmp_path, "--lemmata-timeout", "0")
    assert (done.returncode, "must be a positive number" in done.stderr) == (4, True)
