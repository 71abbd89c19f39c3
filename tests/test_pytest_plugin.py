import subprocess
import sys

import pytest
from command import claim_table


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


def test_a_broken_file_is_a_collection_error_without_a_traceback(tmp_path):
    (tmp_path / "a.claims.toml").write_text(claim_table("a", "y > 0"))
    done = run_pytest(tmp_path)
    assert (done.returncode, "unknown name `y`" in done.stdout, "loader.py" in done.stdout) == (2, True, False)
