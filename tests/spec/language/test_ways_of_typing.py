"""Mathematics as people type it: read as they mean it, or refused with a hint that is true."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from checking import claim, decide

import lemmata
from lemmata import SpecError

HEAD = '[[claim]]\nid = "a"\nvars = { u = "real", nu = "real", x = "real", xi = "real", y = "real" }\n'


@pytest.fixture
def load(tmp_path):
    def written(text):
        (tmp_path / "a.toml").write_text(text, encoding="utf-8")
        return lemmata.load(tmp_path / "a.toml")

    return written


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r'show = "u + \nu > 0"', r"`\nu` starts with a control"),
        (r'show = "x \times y > 0"', r"`\times`"),
        ('show = "c > 0"\n' + r'let = { c = "\beta" }', r"`\beta`"),
        ('show = "xᵢ > 0"', "would be read as `xi`"),
        ('show = """\nx >= 2\n-y <= 1\n"""', "continue the one above"),
        ('show = "np.exp(x) > 0"', "leave the prefix out"),
        ('show = "x in [0, 1]"', "`a <= x <= b`"),
        ('show = "cot(x) > 0"', "`cos(x)/sin(x)`"),
        ('show = "xy > 0"', "`x*y`"),
        ('show = "log x > 0"', "`log(...)`"),
        ('show = "x mod 2 == 0"', "`a % b`"),
        ('show = "x > 0 ⟹ y > 0"', "`implies(a, b)`"),
        ('show = "sum(i for i = 1 to 3) > 0"', "`for i in range(n)`"),
        ('let = {\n c = "1",\n}', "one line"),
        ('let = { c = "1", }', "no comma"),
        ("<<<<<<< HEAD", "merge conflict"),
        ('[claim.let]\nshow = "x > 0"', "move it above"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_cause(load, text, words):
    with pytest.raises(SpecError) as caught:
        load(HEAD + text + "\n")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ('show = """x +\nu > 0"""', "x + u > 0"),
        ('show = """x >= 2\n- y"""', "x >= 2 - y"),
        ('show = """x >= 2 -\ny <= 1"""', "x >= 2 - y <= 1"),
        ('show = """x >= 2\n - y\n >= 1"""', "x >= 2 - y >= 1"),
        ('show = "ln(x) ⩽ log10(y) ÷ π"', "log(x) <= log(y)/log(10)/pi"),
        ('show = "x > c"\nlet = { c = 2 }\nassume = "y > 0"\nexpect = false\ntags = "easy"', "x > 2"),
    ],
)
def test_plain_spellings_are_read(load, text, plain):
    assert load(HEAD + text)[0].statement.show is load(HEAD + f'show = "{plain}"')[0].statement.show


def test_a_name_that_is_declared_with_a_subscript_keeps_it():
    assert len(lemmata.Claim(show="xᵢ > π", vars={"xᵢ": "real", "π": "real"}).statement.show.free) == 2


def test_latex_in_a_title_stays_as_it_was_typed(load):
    (found,) = load(HEAD + 'show = "x > 0"\n' + r'title = "On $\theta$, $\nu$ and \beta\nu is next"')
    assert found.title == "On $\\theta$, $\\nu$ and \\beta\nu is next"


def test_one_run_reports_the_mistake_of_each_claim(load):
    with pytest.raises(SpecError) as caught:
        load(HEAD + 'show = "first > 0"\n' + HEAD.replace('"a"', '"b"') + 'show = "second > 0"\n')
    assert (caught.value.line, str(caught.value).count("unknown name")) == (4, 2)


def test_a_linked_folder_is_read_once(tmp_path):
    for name in ("paper", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere" / "a.claims.toml").write_text(HEAD + 'show = "x > 0"')
    (tmp_path / "paper" / "chapter").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "paper" / "loop").symlink_to(tmp_path / "paper")
    assert len(lemmata.load(tmp_path / "paper")) == 1


def test_an_unreadable_folder_is_an_error(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr("os.scandir", refuse)
    with pytest.raises(SpecError, match="cannot read the folder"):
        lemmata.load(tmp_path)


def test_threads_share_the_recursion_limit():
    lets, before = {"c0": "x", **{f"c{k}": f"c{k - 1} + 1" for k in range(1, 190)}}, sys.getrecursionlimit()
    with ThreadPoolExecutor(3) as threads:
        assert len(list(threads.map(lambda k: claim(f"c189 > {k}", let=lets, x="real"), range(12)))) == 12
    assert sys.getrecursionlimit() == before


@pytest.mark.parametrize("assume", [["all(x[i] > 0 for i in range(1, n + 1))"], []])
def test_counting_from_one_names_the_index(assume):
    reason = decide("sum(x[i]**2 for i in range(1, n + 1)) >= 0", *assume, n="size", x="real[n]").reason
    assert "indices start at 0" in reason


@pytest.mark.parametrize(
    ("show", "cause"),
    [
        ("X ~ Gaussian(0, 1)", "expected a law"),
        ("X ~ Normal(0)", "takes 2"),
        ("X ~ Normal(Y, 1)", "are not random"),
        ("0 < X ~ Normal(0, 1)", "cannot be chained"),
        ("E(X > 0) == 1", "`Pr(...)`"),
        ("iid(X)", "same_law"),
        ("E(X, Y) == 0", "1 argument"),
        ("Pr(all(any(X*u < v for v in real) for u in real)) == 1", "may not be measurable"),
        ("integral(u, 2*u, 0, 1) == 0", "name of a variable"),
        ('limit(1/u, u, inf, "+") == 0', "side of a finite point"),
        ("E(X) == inf", "a limit or a series"),
    ],
)
def test_broken_chance_and_analysis_get_a_caret_and_a_cause(show, cause):
    with pytest.raises(SpecError) as caught:
        claim(show, X="random real", Y="random real")
    assert cause in str(caught.value)
    assert "^" in str(caught.value)
