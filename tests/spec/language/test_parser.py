import ast
from random import Random

import pytest
from random_claims import random_claim

from lemmata import Claim, SpecError
from lemmata.spec.language.text.errors import ExpressionError
from lemmata.spec.language.text.parser import parse
from lemmata.spec.language.text.unparse import canonical

PIECES = [*"xy1()[],.+-*/%@<^ ", "**", "//", "==", "<=", " and ", " or ", "not ", " if ", " else ", "2", "x", "y", "f("]


def without_brackets(text):
    """Python's own reading of the text, which the parser must share."""
    return ast.unparse(ast.parse(text.replace("^", "**").strip(), mode="eval"))


def test_whatever_parses_means_what_python_reads():
    random, parsed = Random(0), 0
    for _ in range(30_000):
        text = " ".join(random.choices(PIECES, k=random.randint(1, 9)))
        try:
            tree = parse(text)
        except ExpressionError:
            continue
        if "[ ]" not in " ".join(text.split()) and "." not in text:
            assert tree == parse(without_brackets(text)), text
            parsed += 1
    assert parsed > 500


@pytest.mark.parametrize("seed", range(0, 400, 100))
def test_dropping_redundant_brackets_changes_nothing(seed):
    for text in (random_claim(number).show for number in range(seed, seed + 100)):
        assert canonical(without_brackets(text)) == canonical(text) == canonical(canonical(text))


@pytest.mark.parametrize(
    ("first", "second"),
    [("a - (b - c)", "a - b - c"), ("a/(b*c)", "a/b*c"), ("(a < b) == c", "a < b == c"), ("(-a)**2", "-a**2"),
     ("(a**b)**c", "a**b**c"), ("a*(b//c)", "a*b//c"), ("a/-(b*c)", "a/-b*c"), ("-(a//b)", "-a//b"),
     ("A @ (x @ y)", "A @ x @ y"), ("0.1", "0.10000000000000000001")],
)  # fmt: skip
def test_brackets_and_digits_that_matter_are_kept(first, second):
    assert canonical(first) != canonical(second)


def test_brackets_that_only_regroup_a_sum_or_product_are_dropped():
    assert canonical("-(x*y) + (a - b)*(c/d) + (e - f)") == canonical("-x*y + (a - b)*c/d + e - f")


def test_signs_as_people_type_them():
    assert parse("2·x^2 − a×b ≤ 1e−2 ≠ y\n ≥ 1_0") == parse("2*x**2 - a*b <= 0.01 != y >= 10")


def test_mangled_claims_give_only_spec_errors():
    random = Random(1)
    rejected = 0
    for seed in range(600):
        claim = random_claim(seed)
        cut = random.randrange(len(claim.show))
        text = (
            claim.show[:cut] + random.choice([*PIECES, *"#=²\x1bnvAi", ""]) + claim.show[cut + random.randint(0, 3) :]
        )
        try:
            Claim(vars=claim.vars, show=text)
        except SpecError:
            rejected += 1
    assert 300 < rejected < 600
