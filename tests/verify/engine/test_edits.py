"""The small edits that may mend a refuted statement."""

import pytest

from lemmata.spec.language.text.parser import parse
from lemmata.spec.language.text.unparse import to_text
from lemmata.verify.engine.slips.edits import edits_of


def edited(text, *symbols):
    return {to_text(edit.statement): edit.kind for edit in edits_of(parse(text), symbols)}


@pytest.mark.parametrize(
    ("kind", "wrong", "mended"),
    [
        ("sign", "a + b == c", "a - b == c"),
        ("direction", "a <= b", "a >= b"),
        ("exponent", "a**2 == b", "a**3 == b"),
        ("factor", "a == b", "a == 2*b"),
        ("index", "x[i] == a", "x[i + 1] == a"),
        ("bound", "sum(i for i in range(n)) == a", "sum(i for i in range(n + 1)) == a"),
        ("transpose", "A @ x == y", "A.T @ x == y"),
        ("symbol", "a*b == a", "a*b == b"),
    ],
)
def test_each_kind_of_edit_is_offered(kind, wrong, mended):
    assert edited(wrong, "a", "b")[mended] == kind


def test_no_edit_mends_a_sum_by_emptying_its_range():
    assert [text for text in edited("0 == sum(x[i] for i in range(1, n + 1))") if "-n" in text] == []
