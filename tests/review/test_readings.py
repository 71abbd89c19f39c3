"""How formulas are read. No claim is checked here."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_papers import reading_of, shown, steps_in

from lemmata.base.errors import InputError
from lemmata.review.formulas.translator import Translator
from lemmata.review.source.tokens import words

ARRAYS = r"Let $A \in \mathbb{R}^{n \times n}$ and $x, y \in \mathbb{R}^n$. "


@pytest.mark.parametrize(
    ("tex", "reading"),
    [
        (r"a(b + c) = ab + ac", "a*(b + c) == a*b + a*c"),
        (r"g(x + y) = g(x) + g(y)", "g(x + y) == g(x) + g(y)"),
        (r"x^23 = \frac12 x_0", "x**2*3 == 1/2*x_0"),
        (r"-x^2 = {-x}^2", "Ambiguous: braces around a sum do not show in print"),
        (r"\hat\beta_{\text{MAP}} = \bigl( \sigma^2_y \bigr) \, w^\star", "β_hat_MAP == σ_y**2*w_star"),
        (r"\gamma \Gamma(\gamma) = \Gamma(\gamma + 1)", "γ*gamma(γ) == gamma(γ + 1)"),
        (r"\epsilon = \varepsilon", "ε == ε_"),
        (r"e^{-x} = \exp[-x]", "exp(-x) == exp(-x)"),
        (r"\ln 2\pi = \log_2 x + \sin^2 x", "log(2*pi) == log(x)/log(2) + sin(x)**2"),
        (r"|a| |b| = \left| ab \right|", "abs(a)*abs(b) == abs(a*b)"),
        (r"\binom{n}{k} = \frac{n!}{k! (n-k)!}", "binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))"),
        (r"\sum_{i=1}^n a_i + b = 0", "sum(a[i - 1] for i in range(1, n + 1)) + b == 0"),
        (r"\sum_{t=0}^T w_{t+1} = w_0", "sum(w[t + 1] for t in range(0, T + 1)) == w[0]"),
        (r"\frac{\partial}{\partial x} (ax^2) = 2ax", "diff(a*x**2, x) == 2*a*x"),
        (r"\frac{dy}{dx} = 0", "d_y_d_x == 0"),
        (r"p(y|x) p(x) = p(x,y)", "p_y_given_x*p_x == p_x_y"),
        (r"(UV)^T = V^T U^T", "(U @ V).T == V.T @ U.T"),
        (r"(UV)^{-1} = U^{-1} V^{-1}", "inv(U @ V) == inv(U) @ inv(V)"),
        (r"\mathrm{tr}(UV) = \det(U)", "trace(U @ V) == det(U)"),
        (r"\mathbf{UV} = 1", "UV == 1"),
    ],
)
def test_formulas(read, tex, reading):
    assert read(f"$${tex}$$") == [reading]


@pytest.mark.parametrize(
    ("tex", "reading"),
    [
        (r"x^\top A y = \langle x, Ay \rangle", "x @ A @ y == x @ (A @ y)"),
        (r"x y^T = A^{-1} + I", "outer(x, y) == inv(A) + eye(n)"),
        (r"A x^\top y = A", "A*(x @ y) == A"),
        (r"\|x\|_1 \ge |A|", "norm(x, 1) >= det(A)"),
        (r"AB = BA", "A @ B == B @ A"),
        (r"Ax - y = 0", "A @ x - y == zeros(n)"),
        (r"\sum_{i=1}^n x_i^2 = x \cdot x", "sum(x[i - 1]**2 for i in range(1, n + 1)) == x @ x"),
    ],
)
def test_arrays(read, tex, reading):
    assert read(f"{ARRAYS} $${tex}$$") == [reading]


@pytest.mark.parametrize(
    "tex",
    [r"a/bc", r"\log x y", r"\log(x)^2", r"\sum_{i=1}^n a_i + b_i", r"\prod_{i=1}^n a_i \cdot b", r"T + (PQ)^T"],
)
def test_two_readings_are_not_chosen_between(read, tex):
    assert read(f"$${tex} = z$$")[0].startswith("Ambiguous")


@pytest.mark.parametrize(
    ("rows", "readings"),
    [
        (r"a &= b + \\ &\quad c \\ &= d", ["a == b + c", "b + c == d"]),
        (r"a &= \left( b \right. \\ &\left. - c \right) d", ["a == (b - c)*d"]),
        (r"a &= b & c &= d", ["a == b", "c == d"]),
        (r"a &= b \\ -c &= d", ["a == b", "-c == d"]),
        (r"a &= b && \text{by symmetry} \\ &\le c, \quad \text{for } x > 0", ["a == b", "b <= c", "x > 0"]),
        (r"a &= b \intertext{and so} &= c", ["a == b", "b == c"]),
        (r"a &\approx b \overset{\eqref{e}}{=} c \in S", ["b == c"]),
    ],
)
def test_rows(read, rows, readings):
    assert read(rf"\begin{{align}} {rows} \end{{align}}") == readings


def test_both_sides_are_assumed_defined_and_no_more(write):
    (step,) = steps_in(write(r"$$\sum_{i=1}^n \log x_i = \frac{\sqrt{a}}{b n}$$"))
    assert reading_of(step).conditions == ("all(x[i - 1] > 0 for i in range(1, n + 1))", "a >= 0", "b*n != 0")


def test_an_unknown_changes_with_the_index_that_it_mentions(read):
    (reading,) = read(r"$$\sum_{i=1}^n p(y_i|m) = n \, p(y|m)$$")
    assert reading == "sum(p_y_i_given_m[i - 1] for i in range(1, n + 1)) == n*p_y_given_m"


def test_a_close_reading_spells_out_moments_and_integrals(write):
    text = r"Let $X \sim \mathrm{Exp}(\lambda)$. Then $$\mathrm{E}[aX/\lambda] = \int_0^\infty a e^{-t} \, dt$$"
    (step,) = steps_in(write(text))
    writer = Translator(step.vocabulary, step.ranks, is_close=True)
    assert writer.statement(step.tree) == "E(a*X/λ) == integral(a*exp(-t), t, 0, inf)"
    assert {variable.name for variable in writer.variables.values() if variable.is_random} == {"X", "a"}


PIECES = sorted(
    words(
        r"x y A i n 1 0 2.5 e d T I + - = < / ^ _ { } ( ) [ ] | \| , . & \\ ' ! $ $$ % \frac \sqrt \sum_{i=1}^n \prod_i"
        r" \int \left( \right) \hat \mathbf \mathrm{E} \text{if} \log \nabla \partial \in \sim \mathbb{R} \quad \dots"
        r" \begin{matrix} \end{matrix} \begin{align} \def \newcommand # \langle \rangle \min \lim \to \binom \infty"
    )
)


@settings(max_examples=250, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9), st.lists(st.sampled_from(PIECES), max_size=5), st.booleans())
def test_any_text_is_read_or_refused(tmp_path_factory, left, right, is_markdown):
    path = tmp_path_factory.getbasetemp() / ("fuzzed.md" if is_markdown else "fuzzed.tex")
    path.write_text(f"$$ {' '.join(left)} = {' '.join(right)} $$")
    try:
        steps = steps_in(path)
    except InputError as error:
        assert "loops" in str(error)
    else:
        assert all(shown(step) and step.at.line == 1 for step in steps)
