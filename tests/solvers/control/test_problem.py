import json

import numpy as np
import pytest
from control_cases import BEST_KNOWN, UNIT, known, scalar

from lemmata.base.errors import InputError
from lemmata.solvers import ControlProblem
from lemmata.solvers.control import load_problem

TOML = "".join(f"{name} = {value}\n" for name, value in UNIT.items())


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("A", [[1, 2, 3], [4, 5, 6]], "square"),
        ("A", [[1, 2], [3]], "square"),
        ("A", [1, 2], "list of rows"),
        ("A", [], "list of rows"),
        ("A", np.zeros((2, 2, 2)), "real number"),
        ("A", np.eye(65), "limit of 64"),
        ("A", [[1, float("nan")], [0, 1]], "finite number in row 1, column 2"),
        ("A", 1j * np.eye(2), "real number"),
        ("B", 1, "must be 2 by 2"),
        ("B", [[], []], "list of rows"),
        ("B", np.ones((2, 65)), "limit of 64"),
        ("C", [[1, 0, 0]], "must have 2, one for each state"),
        ("Cu", 1, "must be 2 by 2 for the columns of B"),
        ("R", 1, "unless `C` says what is measured"),
        ("B", [[1, "2"], [0, 1]], "without quotes"),
        ("Q", [[1, 2], [2, 1]], "negative eigenvalue"),
        ("R", [[1, 1], [1, 1]], "singular"),
        ("R", [[1, 0], [0, 0]], "positive definite"),
        ("R", [[1e-12, 1e-13], [0, 1e-12]], "symmetric"),
        ("Cx", [[0, 1], [1, 5]], "semidefinite"),
        ("Cu", [[1e99, 0], [0, 1]], "limit"),
        ("cn", -1, "negative"),
        ("cn", True, "real number"),
        ("cn", 10**400, "finite"),
        ("cn", None, "real number"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_fields_are_named(field, value, cause):
    with pytest.raises(InputError, match=f"(?s)`{field}` .*{cause}"):
        known("2d-coupled-lqg", **{field: value})


def test_units_do_not_make_a_matrix_singular():
    known("2d-coupled-lqg", B=[[1e-12, 1], [1, 2e12]], Q=[[1e-20, 0.5], [0.5, 1e20]])


def test_a_problem_keeps_its_own_copy():
    A = np.array([[1.1]])
    problem = scalar(A=A)
    A[0, 0] = 7
    assert problem.A[0, 0] == 1.1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["p.toml", "p.json", "p"])
def test_files_are_read_as_people_save_them(tmp_path, encoding, name):
    fields = BEST_KNOWN["2d-coupled-lqg"]["problem"]
    for text in (
        json.dumps(fields, indent=1),
        "\n".join(f"{key} = {value}" for key, value in fields.items()),
    ):
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
        np.testing.assert_array_equal(load_problem(tmp_path / name).B, ControlProblem(**fields).B)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOML.replace("R = 1", "R = -1"), r"p:4: `R` must be positive definite"),
        (TOML.replace("R = 1", "R = nan"), r"p:4: `R` needs a finite"),
        (TOML.replace("1.1", "1,1"), r"(?s)p:1:6: invalid TOML.*decimal point"),
        (TOML.replace("Cx", "cx"), r"(?s)p:5: `cx` is not a field.*did you mean `Cx`"),
        (TOML.replace("cn = 5\n", ""), "missing `cn`"),
        (TOML + "A = [", "invalid TOML"),
        ('{"A": 1,\n "A": 2}', "`A` is given twice"),
        ('{"A": 1,\n}', "p:2:1: invalid JSON"),
        ('{"A": ' + "[" * 5000 + "]" * 5000 + "}", "nested too deeply"),
        ("A = " + "9" * 5000, "too many digits"),
        ("", "missing `A`"),
    ],
    ids=range(11),
)
def test_bad_files_say_where_and_why(tmp_path, text, message):
    (tmp_path / "p").write_text(text)
    with pytest.raises(InputError, match=message):
        load_problem(tmp_path / "p")
