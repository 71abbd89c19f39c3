import pytest

from lemmata import Claim, SpecError, load

HEAD = '[vars]\nx = "real"\nn = "size"\nv = "real[n]"\nA = "real[n,2]"\n\n[[claim]]\nid = "a"\n'
DOUBLING = "".join(f'"f{k + 1}(t)" = "f{k}(f{k}(t))"\n' for k in range(40))


def error_for(tmp_path, text):
    path = tmp_path / "broken.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(SpecError) as caught:
        load(path)
    return caught.value


@pytest.mark.parametrize(
    ("text", "line", "marked", "words"),
    [
        (HEAD + 'show = "x +* 1"', 9, "*", "syntax error"),
        (HEAD + 'show = "x = 1"', 9, "=", "`==`"),
        (HEAD + 'show = "2x > 1"', 9, "x", "2*x"),
        (HEAD + 'show = "x > 1 # or not"', 9, "#", "comment"),
        (HEAD + 'show = "\\u0078 > sqr(x)"', 9, "sqr", "did you mean `sqrt`"),
        (HEAD + 'show = """\nx > 0 and\n  x > zz"""', 11, "zz", "unknown name"),
        (HEAD + 'show = "x > 0"\nassume = [\n  "x > 1", # so\n  \'w > 1\']', 12, "w", "unknown name"),
        (HEAD + 'shwo = "x > 0"', 9, "shwo", "did you mean `show`"),
        (HEAD + 'show = "x + 1"', 9, "x + 1", "truth value"),
        (HEAD + 'show = "x + (x > 0) > 0"', 9, "x > 0", "a number"),
        (HEAD + 'show = "v[x] > 0"', 9, "x", "an integer"),
        (HEAD + 'show = "A @ A == A"', 9, "A @ A", "inner lengths"),
        (HEAD + 'show = "det(A) > 0"', 9, "A", "square"),
        (HEAD + 'show = "v + 1 == v"', 9, "v + 1", "does not match"),
        (HEAD + 'show = "diff(x, n) > 0"', 9, "n", "real variable"),
        (HEAD + 'show = "log(x, 2) > 0"', 9, "log(x, 2)", "takes 1 argument"),
        (HEAD + 'show = "x > 0"\nvars = { y = "rael" }', 10, "rael", "did you mean `real`"),
        (HEAD + 'show = "x > 0"\nvars = { y = "real[x]" }', 10, "x", "not a `size`"),
        (HEAD + 'show = "x > 0"\nvars = { pi = "real" }', 10, "pi", "built-in"),
        (HEAD + 'show = "x > 0"\nvars = { "µ" = "real", "μ" = "int" }', 10, '"μ"', "normalisation"),
        (HEAD + 'show = "x > 0"\nassume = 1', 10, "1", "list of strings"),
        (HEAD + 'show = "x > 0"\nexpect = 0', 10, "0", "quotes"),
        (HEAD + 'show = "x > 0"\n[[claim]]\nid = "a"\nshow = "x > 1"', 11, '"a"', "duplicate id"),
        (HEAD + 'show = "x > 0"\n[claim.let]\nf = "g"\ng = "f"', 11, "g", "circular"),
        (HEAD + 'show = "x > 0"\nuses = ["a"]', 10, '["a"]', "circular `uses`"),
        (HEAD + 'show = "x > 0"\nuses = ["nothing(x=1)"]', 10, '"nothing(x=1)"', "unknown claim"),
        (HEAD + 'show = "x >= x"\n[[claim]]\nid = "b"\nshow = "x > 1"\nuses = ["a(y=1)"]', 13, "y", "no variable"),
        (HEAD + 'show = "n > 0"\n[[claim]]\nid = "b"\nshow = "x > 1"\nuses = ["a(n=x)"]', 13, "x", "integers"),
        (
            '[vars]\n"µ" = "real"\n[[claim]]\nid = "a"\nshow = "1 > 0"\nvars = { "μ" = "int" }',
            6,
            '"μ"',
            "normalisation",
        ),
        (HEAD.replace("real[n]", "real[m]") + 'show = "x > 0"', 4, "m", "not a `size`"),
        (HEAD, 7, "[[claim]]", "no `show`"),
        ('[let]\nf = "gama"\n' + HEAD + 'show = "x > 0"', 2, "gama", "unknown name"),
        ("format = 2\nnew = 1\n" + HEAD, 1, "2", "upgrade"),
        (HEAD + "show = x > 0", 9, "x", "invalid TOML"),
        ('title = "t"', 1, "t", "no claims"),
        (HEAD + 'show = "x < 1e1001"', 9, "1e1001", "limit"),
        (HEAD + 'show = "x**10000000 > 0"', 9, "10000000", "limit"),
    ],
)
def test_an_error_points_at_its_cause(tmp_path, text, line, marked, words):
    error = error_for(tmp_path, text)
    *_, source, carets, hint = str(error).splitlines()
    assert (error.line, source[carets.index("^") : len(carets)]) == (line, marked)
    assert f"broken.toml:{line}:" in str(error)
    assert words in str(error)
    assert "= hint: " in hint


@pytest.mark.parametrize(
    "text",
    [
        HEAD + f'show = "{"(" * 5000}x{")" * 5000} > 0"',
        HEAD + f'show = "{"-" * 10000}x > 0"',
        HEAD + f'show = "x{"/x" * 2000} > 0"',
        HEAD + f'show = "x{" + x" * 20000} > 0"',
        HEAD + f'show = "{"9" * 5000} > 0"',
        HEAD + 'show = "x > 0"\nvars = { B = "real[99999,99999]" }',
        HEAD + f"tags = {'[' * 50000}",
        '[let]\n"f0(t)" = "t*t"\n' + DOUBLING + HEAD + 'show = "f40(x) > 0"',
        "#" * 9 * 2**20,
    ],
    ids=lambda text: str(len(text)),
)
def test_input_past_a_limit_is_refused(tmp_path, text):
    message = str(error_for(tmp_path, text))
    assert "limit" in message
    assert len(message) < 1000


def test_long_but_real_input_is_read():
    assert (
        Claim(vars={"x": "real"}, show=" + ".join(f"x**{k}" for k in range(3000)) + " > 0").statement.show.size > 3000
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    path = tmp_path / "any name"
    path.write_bytes((HEAD + 'vars = { "ρ" = "real" }\nshow = "ρ ≥ x"\n').replace("\n", newline).encode(encoding))
    (claim,) = load(path)
    assert (claim.show, claim.line, [variable.name for variable in claim.statement.variables]) == (
        "ρ ≥ x",
        10,
        ["x", "ρ"],
    )


def test_a_file_s_definitions_keep_their_meaning_under_a_claim_s(tmp_path):
    path = tmp_path / "scope.toml"
    path.write_text('[let]\nc = "1"\nd = "c + 1"\n[[claim]]\nid = "a"\nlet = { c = "c + 9" }\nshow = "c == d"')
    assert repr(load(path)[0].statement.show) == "1 + 9 == 1 + 1"


def test_a_folder_stands_for_its_claim_files(tmp_path):
    for name in ("b.claims.toml", "sub/a.claims.toml", "other.toml", ".venv/c.claims.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f'[[claim]]\nid = "{name}"\nshow = "1 > 0"')
    assert [claim.id for claim in load(tmp_path)] == ["b.claims.toml", "sub/a.claims.toml"]


def test_a_claim_made_in_python_is_checked_at_once():
    with pytest.raises(SpecError, match=r"unknown name `y`[\s\S]*x > y\n.*\^"):
        Claim(vars={"x": "real"}, show="x > y")
