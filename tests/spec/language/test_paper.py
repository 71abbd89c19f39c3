"""The keys that only reports read."""

import pytest

import lemmata
from lemmata.verify.gate.statements import statement_of

CLAIM = '[[claim]]\nid = "a"\nvars = { x = "real" }\nshow = "x > 0"\n'


def loaded(folder, text):
    (folder / "a.toml").write_text(text, encoding="utf-8")
    return lemmata.load(folder / "a.toml")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('paper = "gone.toml"\n' + CLAIM, 1, "names no file"),
        ('paper = "a.toml"\n' + CLAIM, 1, "has no `[paper]` table"),
        ("paper = 3\n" + CLAIM, 1, "a table or a path"),
        ('[paper]\nauthors = ["A"]\n' + CLAIM, 1, "no `title`"),
        ('[paper]\ntitle = "T"\nauthor = "A"\n' + CLAIM, 3, "did you mean `authors`"),
        ('[meaning]\ny = "a length"\n' + CLAIM, 2, "unknown name `y`"),
        (CLAIM + 'meaning = { y = "a length" }', 5, "unknown name `y`"),
        (CLAIM + 'erratum = "slip"', 5, "expected to hold"),
        (CLAIM + 'expect = "false"\nerratum = "slips"', 6, "did you mean `slip`"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, line, cause):
    with pytest.raises(lemmata.SpecError) as raised:
        loaded(tmp_path, text)
    assert (raised.value.line, cause in str(raised.value)) == (line, True)


def test_they_are_no_part_of_a_locked_statement(tmp_path):
    (plain,) = loaded(tmp_path, CLAIM + 'expect = "false"')
    keys = 'expect = "false"\nerratum = "slip"\nprinted = "$\\theta > 0$"\nmeaning = { x = "an angle" }'
    (described,) = loaded(tmp_path, '[paper]\ntitle = "T"\nauthors = "A"\n' + CLAIM + keys)
    assert (described.printed, described.paper.authors) == (r"$\theta > 0$", ("A",))
    assert statement_of(described) == statement_of(plain)


def test_the_file_s_meaning_does_not_reach_a_name_that_shadows_the_file_s(tmp_path):
    shared = 'vars = { x = "int", y = "int" }\nmeaning = { x = "a count", y = "another", z = "a third" }\n'
    (made,) = loaded(tmp_path, shared + CLAIM.replace('"real"', '"real", z = "real"'))
    assert list(map(made.meaning_of, made.compiled.scope.variables.values())) == ["", "another", "a third"]
