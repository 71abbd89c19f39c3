"""The exact meaning of spectra, powers, blocks and the gamma function, and the errors for their misuse."""

import pytest
from checking import claim

from lemmata.base.errors import InputError
from lemmata.spec.language.core.printer import to_text
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.exact.reals import Undefined

TYPES = {"n": "size", "m": "size", "A": "real[n,n]", "X": "real[m,n]", "x": "real[n]", "t": "real"}


@pytest.mark.parametrize(
    "text",
    [
        "eigmax([[2, 1, 0], [1, 2, 1], [0, 1, 2]]) == 2 + sqrt(2) == 4 - eigmin([[2, 1, 0], [1, 2, 1], [0, 1, 2]])",
        "eigmin([[1 + 1e-60, 1e-60, 1e-60], [1e-60, 1 + 1e-60, 1e-60], [1e-60, 1e-60, 1 + 1e-60]]) == 1",
        "eigmax([[1 + 1e-60, 1e-60, 1e-60], [1e-60, 1 + 1e-60, 1e-60], [1e-60, 1e-60, 1 + 1e-60]]) == 1 + 3e-60",
        "spectral_radius([[0, -2], [2, 0]]) == 2 and spectral_radius([[0, 5], [0, 0]]) == 0",
        "spectral_radius([[0, 0, -8], [1, 0, 0], [0, 1, 0]]) == 2",
        "norm([[3, 4]], 2) == 5 and norm([[0, 5], [0, 0]], 2) == 5",
        "sqrtm([[5, 4, 1], [4, 6, 4], [1, 4, 5]]) == [[2, 1, 0], [1, 2, 1], [0, 1, 2]]",
        "sqrtm([[3, 3, 3], [3, 3, 3], [3, 3, 3]]) == [[1, 1, 1], [1, 1, 1], [1, 1, 1]]",
        "rank([[1, 2, 3], [2, 4, 6]]) == 1 and rank([[sqrt(2), 2], [1, sqrt(2)]]) == 1",
        "[[0, 0], [0, 0]]**0 == eye(2) and [[1, 1], [0, 1]]**-3 == [[1, -3], [0, 1]]",
        "block([[eye(2), [5, 6]], [0, 7]]) == [[1, 0, 5], [0, 1, 6], [0, 0, 7]] and block([[1, 2], 3]) == [1, 2, 3]",
        "gamma(5) == 24 and gamma(-1/2) == -2*sqrt(pi) and digamma(3) == digamma(1) + 3/2",
    ],
)
def test_exact_values(text):
    assert evaluate(claim(text).statement.show, {}) is True


@pytest.mark.parametrize(
    "text", ["eigmin([[0, 1], [0, 0]])", "trace(sqrtm([[-1]]))", "trace([[0]]**-1)", "gamma(0)", "digamma(-2)"]
)
def test_undefined_values(text):
    with pytest.raises(Undefined):
        evaluate(claim(f"{text} > 0").statement.show, {})


@pytest.mark.parametrize("text", ["rank(block([[A, X.T], [X, X @ X.T]])) > 0", "norm(sqrtm(A)**m, 2) > 0"])
def test_the_printed_text_is_what_was_written(text):
    assert to_text(claim(text, **TYPES).statement.show) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X**2 == X", "a square matrix"),
        ("A**t == A", "an integer"),
        ("rank(x) > 0", "a matrix"),
        ("block(A) == A", "a list that is written out"),
        ("rank(block([[A, X]])) > 0", "a block with n rows"),
        ("rank(block([[A], [X.T]])) > 0", "has m columns"),
        ("diff(eigmax(t*A), t) > 0", "no rule for `eigmax`"),
    ],
)
def test_misuse_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        claim(text, **TYPES).statement  # noqa: B018


def test_a_file_keeps_its_own_names():
    assert claim("rank + gamma*block > 0", rank="real", gamma="real", block="real").statement
