"""Reading `[setting.NAME]`, `steps`, `mends`, and `uses` across files."""

import pytest
from command import claim_table

from lemmata import Claim, SpecError, load
from lemmata.verify.gate.statements import statement_of

SETTING = '[setting.s]\nvars = { y = "real", idle = "int" }\nlet = { m = "(x + y)/2" }\nassume = ["y > 0"]\n'
LEMMA = claim_table("lemma", "x**2 >= 0")


def write(folder, **files):
    for name, text in files.items():
        path = folder / f"{name.replace('_', '/')}.claims.toml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return folder / "a.claims.toml"


def test_a_setting_is_as_if_written_out_before_the_claim_s_own_parts(tmp_path):
    (claim,) = load(write(tmp_path, a=SETTING + claim_table("a", "m > 0", 'setting = "s"\nassume = ["x > 1/y"]')))
    plain = Claim(vars={"y": "real", "x": "real"}, let={"m": "(x + y)/2"}, assume=["y > 0", "x > 1/y"], show="m > 0")
    assert claim.statement == plain.statement
    assert statement_of(claim) == statement_of(plain)


def test_steps_are_no_part_of_the_statement(tmp_path):
    shared = '[vars]\nn = "size"\nv = "simplex[n]"\n[let]\nfirst = "v[0]"\n'
    tables = claim_table("a", "x**2 >= 0") + claim_table("b", "x**2 >= 0", 'steps = ["first <= 1"]\nmends = "a"')
    bare, stepped = load(write(tmp_path, a=shared + tables))
    assert (stepped.statement, statement_of(stepped)) == (bare.statement, statement_of(bare))
    assert [variable.name for variable in stepped.compiled.steps[0].statement.variables] == ["n", "v", "x"]


def test_a_path_starts_at_the_citing_file_and_a_claim_is_loaded_once(tmp_path):
    write(
        tmp_path,
        a=claim_table("top", "x**4 >= 0", 'uses = ["sub/b.claims.toml:middle(x=x**2)"]') + LEMMA,
        sub_b=claim_table("middle", "x**2 >= 0", 'uses = ["../a.claims.toml:lemma"]\nmends = "../a.claims.toml:top"'),
    )
    top, lemma, middle = load(tmp_path)
    assert (top.compiled.cited, middle.compiled.cited) == ((middle,), (lemma,))


def test_an_id_that_looks_like_a_path_keeps_its_meaning(tmp_path):
    text = claim_table("b.toml:c", "x**2 >= 0") + claim_table("a", "x**2 >= 0", 'uses = ["b.toml:c"]')
    cited, user = load(write(tmp_path, a=text))
    assert user.compiled.cited == (cited,)


def user(extra):
    return claim_table("a", "x > 0", extra)


@pytest.mark.parametrize(
    ("text", "message", "marked", "hint"),
    [
        (SETTING + user('setting = "ss"'), "unknown setting `ss`", '"ss"', "did you mean `s`?"),
        (SETTING + user('setting = ["s"]'), "`setting` must be a string", '["s"]', "quotes"),
        (SETTING + user('setting = "s"\nlet = { y = "1" }'), "already declares `y`", "y", "another name"),
        (SETTING + user('setting = "s"\nlet = { m = "1" }'), "already declares `m`", "m", "another name"),
        ('setting = "s"\n' + user(""), "a table of settings", "setting", "under a `[[claim]]`"),
        ('[setting]\nvars = { y = "real" }\n' + user(""), "needs a name", "vars", "[setting.NAME]"),
        ('[[setting]]\nid = "s"\n' + user(""), "a table of settings", "setting", "[setting.NAME]"),
        ('[setting.s]\nasume = ["x > 0"]\n' + user(""), "unknown key `asume`", "asume", "did you mean `assume`?"),
        ("[setting.s]\nassume = 1\n" + user(""), "a list of strings", "1", "write"),
        ('[setting.s]\nlet = { m = "2*q" }\n' + user(""), "unknown name `q`", "q", "declare it"),
        ('[setting.s]\nassume = ["q > 0"]\n' + user('setting = "s"'), "unknown name `q`", "q", "declare it"),
        (user("steps = 1"), "a list of strings", "1", "write"),
        (user('steps = ["x > 1", "x > q"]'), "unknown name `q`", "q", "declare it"),
        (user("steps = [" + '"x > 1", ' * 101 + "]"), "past the limit of 100", "steps", "a claim of its own"),
        (LEMMA + user('mends = "lema"'), "unknown claim `lema`", '"lema"', "did you mean `lemma`?"),
        (user('mends = "a"'), "cannot mend itself", '"a"', "that it corrects"),
        (user('mends = "b.claims.toml:lema"'), "has no claim `lema`", "lema", "did you mean `lemma`?"),
        (user('uses = ["c.claims.toml:lemma"]'), "there is no file", "c.claims.toml", "this file's folder"),
        (user('uses = ["/b.claims.toml:lemma"]'), "not relative", "/b.claims.toml", "this file's folder"),
        (user('uses = ["b.claims.toml:lema(x=1)"]'), "has no claim `lema`", "lema", "did you mean `lemma`?"),
        (user('uses = ["b.claims.toml:lemma(q=1)"]'), "no variable `q`", "q", "its variables are: x"),
        (user('uses = ["b.claims.toml:back"]'), "`a` -> `b.claims.toml:back` -> `a`", '["b.claims.toml:back"]', "rest"),
    ],
)
def test_a_mistake_has_its_file_line_caret_and_hint(tmp_path, text, message, marked, hint):
    path = write(tmp_path, a=text, b=LEMMA + claim_table("back", "x > 0", 'uses = ["a.claims.toml:a"]'))
    with pytest.raises(SpecError) as caught:
        load(path)
    error = caught.value
    first, *_, carets, last = str(error).splitlines()
    assert (error.path, message in first, hint in last) == (str(path), True, True), error
    assert text.splitlines()[error.line - 1][error.column - 1 :][: carets.count("^")] == marked


def test_a_mistake_in_a_cited_file_is_shown_there(tmp_path):
    path = write(tmp_path, a=user('uses = ["b.claims.toml:lemma"]'), b=claim_table("lemma", "q > 0"))
    with pytest.raises(SpecError, match=r"b\.claims\.toml:4:9"):
        load(path)
