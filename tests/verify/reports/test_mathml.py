from xml.etree import ElementTree

import pytest
from checking import claim

from lemmata.verify.reports.mathml import Typesetter, formula
from lemmata.verify.reports.tex_math import with_latex


def tree(markup):
    return ElementTree.fromstring(f"<p>{markup}</p>")


def reading(markup):
    return "".join("".join(tree(markup).itertext()).split())


@pytest.mark.parametrize(
    ("text", "reads"),
    [("(a + b)*c", "(a+b)c"), ("a - (b - c)", "a−(b−c)"), ("(-x)**2", "(−x)2"), ("2*3", "2·3"),
     ("a*(b % c)", "a·(bmodc)"), ("(1 if p else 2)*a", "{1ifp2otherwise}a"), ("(1 if p else 0)*a", "𝟙[p]a"),
     ("not (a or b)", "¬(a∨b)"), ("sum(v[i] for i in range(n))*c", "(∑0≤i<nvi)c"), ("rho_1 >= 1e-3", "ρ1≥10−3"),
     ("is_pure(eta) == eye", "is_pure(η)=𝐈"), ("rho + ρ + Eta", "rho+ρ+Eta"), ("(1/2)**x", "(12)x")],
)  # fmt: skip
def test_typeset_mathematics_keeps_its_grouping_and_names(text, reads):
    assert reading(formula(text)) == reads


def test_names_that_differ_look_different():
    setter = Typesetter.of(claim("x[1] == x1 + x_1 + y_1", x="real[2]", x1="real", x_1="real", y_1="real"))
    entry, numbered, underscored, alone = (tree(setter.formula(text)) for text in ("x[1]", "x1", "x_1", "y_1"))
    assert [part.find(".//msub") is not None for part in (entry, numbered, underscored, alone)] == [1, 0, 0, 1]
    assert ["".join(part.itertext()) for part in (numbered, underscored)] == ["x1", "x_1"]


def test_a_file_s_own_function_is_not_drawn_as_the_built_in_one():
    setter = Typesetter.of(claim("norm(x) > 0", let={"norm(u)": "u + 1"}, x="real"))
    assert (reading(setter.formula("norm(x)")), reading(formula("norm(x)"))) == ("norm(x)", "‖x‖")


def test_a_long_formula_is_cut_into_pieces_and_loses_nothing():
    terms = "+".join("abcdefghijklmnopqrstuvwxyz" * 2)
    shown = formula(f"({terms})**2*({terms})/(1 + y)*z")
    assert max(len("".join(piece.itertext())) for piece in tree(shown)) < 20
    assert reading(shown) == f"(({terms})2·({terms})∕(1+y))z"


def test_an_author_s_backticks_are_mathematics_only_if_the_claim_knows_the_names():
    shown = tree(Typesetter.of(claim("gain > 0", gain="real")).remark("`gain*eta`, `other-claim`, and one ` <b>"))
    assert ([part.tag for part in shown], shown[1].tail) == (["math", "code"], ", and one ` <b>")


@pytest.mark.parametrize(
    ("declared", "reads"),
    [("real[inf,2]", "ℝ∞×2"), ("(real[2] -> int)[3]", "(ℝ2→ℤ)3"), ("set[real[2]]", "𝒫(ℝ2)"), ("simplex[n+1]", "Δn+1")],
)
def test_every_kind_of_type_is_a_set(declared, reads):
    assert reading(Typesetter().domain(declared)) == reads


@pytest.mark.parametrize(
    "latex", [r"\href{https://a.invalid}{x}", r"\style{color:red}{x}", r"\text{<script>}", r"\class{a}{x}", r"a<b&c"]
)
def test_printed_latex_adds_no_markup_of_its_own(latex):
    parts = list(tree(with_latex(f"<i>${latex}$")).iter())[1:]
    assert all(part.tag.startswith("m") or part.tag == "code" for part in parts)
    assert not any({"href", "style", "class"} & set(part.attrib) for part in parts)


@pytest.mark.parametrize("latex", [r"\ourmacro{x}", r"\left( x", r"x^", r"\def\a{\a\a}\a"])
def test_printed_latex_that_cannot_be_set_is_shown_as_typed(latex):
    assert tree(with_latex(f"${latex}$")).find("code").text == f"${latex}$"
