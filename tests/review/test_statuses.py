"""Statuses, from the real engine."""

from contextlib import closing

import pytest

from lemmata.review.checking.engine import Engine
from lemmata.review.reviewer import review
from lemmata.verify.engine.runner import Settings


@pytest.fixture(scope="module")
def engine():
    with closing(Engine(Settings())) as engine:
        yield engine


@pytest.fixture
def last(write, engine):
    return lambda text: review(write(text), engine, jobs=1).findings[-1]


def test_a_step_that_holds_lists_what_it_used(last):
    step = last("Let $c > 0$ and $$d := 5.$$\nThen $$a = 2b.$$\nSo $$\\frac{a}{b} = 2.$$")
    assert step.status == "holds"
    assert [(x.text, x.line) for x in step.given] == [("a == 2*b", 2), ("b != 0", 0)]


def test_an_open_premise_is_marked(last):
    step = last("Then $$a + c = 2b.$$\nSo $$a + c - b = b.$$")
    assert (step.status, [x.is_unproved for x in step.given]) == ("holds", [True])


@pytest.mark.parametrize(
    ("tex", "suggestion"),
    [
        ("(a - b)^2 = a^2 + 2ab + b^2", "a**2 - 2*a*b + b**2"),
        (r"\sum_{i=1}^n (x_i + 1) = \sum_{i=1}^n x_i + 2n", "sum(x[i - 1] for i in range(1, n + 1)) + n"),
        (r"a^2 + b^2 \le 2ab", "a**2 + b**2 >= 2*a*b"),
        (r"(p(x|y) - 1)^2 = p(x|y)^2 + 2 p(x|y) + 1", "p_x_given_y**2 - 2*p_x_given_y + 1"),
        ("2(a + b) = 2a + 2c", "2*a + 2*b"),  # the text has no other `c`
        (r"\int_0^1 e^{x + 2a} \, dx = e^{a} \int_0^1 e^x \, dx", "exp(a)**2*exp(x)"),
        (r"\frac{a}{c} + \frac{b}{c} + c = \frac{a + 1}{c^2} + \frac{b - 1}{c^2} + c", "(a + 1)/c + (b - 1)/c + c"),
    ],
)
def test_a_slip_is_an_error(last, tex, suggestion):
    step = last(f"So $${tex}$$")
    assert (step.status, step.suggestion) == ("error", suggestion) and step.witness


@pytest.mark.parametrize(
    "text",
    [
        "So $$(a + b)^2 = a^2 + b^2$$",  # no one edit mends it
        "So $$p - p^2 = 0$$",  # an equation to solve
        "Call them $b$ and $c$. So $$2(a + b) = 2a + 2c$$",  # `c` may be `b`
        "Call them b and c. So $$2(a + b) = 2a + 2c$$",
        r"So $$w = \Pr(2t + 2 \le u) = \Pr(2(t - 1) \le u)$$",  # an operator need not tell its arguments apart
        r"So $$\int_A (x + x) \, dx = 3 \int_A x \, dx$$",  # the integral may be 0
        r"So $$\int_A e^{x} e^{x} \, dx = \int_A e^{-2x} \, dx$$",  # the set may be symmetric
        r"So $$ab \le \frac{a^2 + b^2}{4}$$",  # a bound that may rest on something unsaid
        r"So $$\sqrt{s^2} + 2s = 3s$$",  # true for positive numbers
        r"So $$(a + ib)(a - ib) = a^2 + b^2$$",
        r"So $$x^T (A + A^T) y = 2 x^T A y$$",  # true if `A` is symmetric
        r"So $$(p(x|y) - p(y))^2 = p(x|y)^2 - 2 p(x|y) p(x) + p(y)^2$$",  # two unknown quantities may be equal
        r"So $$\mathrm{Gam}(x; 1, b) = b e^{bx}$$",  # a law's parameters may be meant otherwise
        r"Let $$y = 2(x + 1).$$ In the next example, we have $$y = 2x - 2.$$",
        r"Let $A \in \mathbb{R}^{n \times m}$. Then $$\mathrm{tr}(A + A) = 2 \mathrm{tr}(A)$$",  # only if `n` is `m`
    ],
)
def test_a_step_that_may_lack_context_is_open(last, text):
    assert last(text).status == "open"


def test_the_author_may_declare_the_context_complete(last):
    step = last("% lemmata: $a > 0$, and the context is complete\nSo $$(a + b)^2 = a^2 + b^2$$")
    assert (step.status, step.suggestion, [x.text for x in step.given]) == ("error", "", ["a > 0"])


def test_a_function_of_a_hidden_variable_is_not_a_definition(last):
    assert last("Let $$y = x^2, \\quad f(x) = x + y.$$ Then $$f(0) = x^2.$$").status != "holds"


@pytest.mark.parametrize(
    ("tex", "holds"),
    [
        (r"\int_0^1 (2x + 2) \, dx = 2 \int_0^1 (x + 1) \, dx", True),
        (r"\int_0^1 x^2 \, dx = x \int_0^1 x \, dx", False),
        (r"\int_0^1 x \, dx = \int_0^2 x \, dx", False),
        (r"\int_A \int_B f(x, y) \, dy \, dx = \int_B \int_A f(x, y) \, dx \, dy", True),
        (r"\int_0^1 \int_0^x f(x, y) \, dy \, dx = \int_0^x \int_0^1 f(x, y) \, dx \, dy", False),
        (r"\iint 2 f(x, y) \, dx \, dy = 2 \iint f(x, y) \, dx \, dy", True),
        (r"\iint_A f(x, y) \, dx \, dy = \iint_B f(x, y) \, dx \, dy", False),
        (r"\langle \log u \rangle_{q(u)} = \int_U q(u) \log u \, du", True),
        (r"\langle \log u \rangle_{q(u)} = \int_A q(u) \log u \, du", False),
        (r"\langle \log u \rangle_{q(u)} = \int_U p(u) \log u \, du", False),
        (r"\mathrm{E}[X^2] = \mathrm{E}[X] \, \mathrm{E}[X]", False),
        (r"\mathrm{E}[XY] = X \, \mathrm{E}[Y]", False),
    ],
)
def test_integrands_are_compared_only_where_that_is_sound(last, tex, holds):
    assert (last(f"Let $X$ be a random variable. Then $${tex}$$").status == "holds") == holds


@pytest.mark.parametrize(
    "text",
    [
        r"So $$\mathrm{Poiss}(k; 2a) = \frac{(2a)^k}{k!} e^{-2a}$$",
        r"So $$\int_0^b x \, dx = \left[ \frac{x^2}{2} \right]_0^b = \frac{b^2}{2}$$",
        r"Let $$f(t) = t^3.$$ Then $$f''(1) = 6$$",
        r"So $$\sum_{i=1}^n (x_i - \bar{x}) = 0$$",
        r"So $$\mathrm{Var}(X) = \mathrm{E}(X^2) - \mathrm{E}(X)^2$$",
        r"Let $X \sim \mathrm{Exp}(b)$. Then $$b \, \mathrm{E}(X) = 1$$",
        r"So $$\langle \log (p(x) q(x)) \rangle_q = \langle \log p(x) \rangle_q + \langle \log q(x) \rangle_q$$",
        r"So $$\frac{p(a|y)}{p(b|y)} = \frac{p(y|a)}{p(y|b)} \cdot \frac{p(a)}{p(b)}$$",
        r"So $$w = \int p(y|u) \, p(u) \, du = \int p(y, u) \, du$$",
        r"Let $$u = 2v.$$ So $$\Pr(u \le 1) = \Pr(v + v \le 1)$$",
        r"We get $$J = \int_A (x + x) \, dx.$$ So $$J = 2 \int_A x \, dx$$",
        r"We get $$J = a + \ldots + b = c + c.$$ So $$J = 2c$$",
        r"Let $X$ be random, and $$g(X) = cX.$$ Then $$g(y) + g(y) = 2cy$$",
        r"So $$\prod_{i=1}^n (2 x_i) \, a \, b = a \, b \prod_{i=1}^n 2 x_i$$",
        r"We get $$\log z = a + c - c.$$ So $$\log z = a$$",
    ],
)
def test_usual_notation_is_understood(last, text):
    assert last(text).status == "holds"


def test_a_convention_is_listed(last):
    step = last(r"So $$\sum_{i=1}^n (x_i - \bar{x}) = 0$$")
    assert [x.text.split(" ==")[0] for x in step.given if x.origin == "by convention"] == ["x_bar"]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $Z$ be random and $$Z = U + V.$$ Then $$\mathrm{E}(Z^2) - \mathrm{E}(Z)^2 = 0$$",
        r"Let $$y = x^2.$$ Then $$2 \int_0^1 y \, dx = 2y$$",
        r"Let $$\bar{x} = 5.$$ Then $$\sum_{i=1}^n (x_i - \bar{x}) = 0$$",
        r"So $$p(a|b) = p(b|a)$$",
        r"So $$p(a, b) = p(a|b) \, p(b)$$",  # the rule is not its own proof
        r"So $$p(a, b) \, p(a) = p(b, a) \, p(a)$$",
        r"Let $$u = 2v.$$ So $$p(u) = p(2v)$$",  # the names of densities
        r"Let $$u = 2v.$$ So $$\Pr(u < 1) = \Pr(2v \le 1)$$",
        r"Let $$t = 2.$$ So $$\mathrm{G}_t(t; 1) = \mathrm{G}_t(2; 1)$$",
        r"Consider the special case that $b = 1$. We get $$u = v.$$ Then $$w = z.$$ In general $$a b = a$$",
        r"So $$\langle x \rangle_p = \langle x \rangle_q$$",
    ],
)
def test_a_close_reading_proves_no_more_than_is_true(last, text):
    assert last(text).status != "holds"


@pytest.mark.parametrize(
    "words",
    [
        "The weight scales with a constant:",
        "The weight of a set is this:",
        "Given a model $$y = b,$$ the weights are given by",
        "Then, 1) the mean is $$m = b$$ where $$b = 1$$ 2) and more precisely:",
    ],
)
def test_a_conclusion_is_not_given_to_its_proof(last, words):
    statement = rf"\begin{{theorem}} {words} $$w = 3c.$$ \end{{theorem}}"
    assert last(rf"{statement} \begin{{proof}} So $$w - c = 2c.$$ \end{{proof}}").status == "open"


def test_the_line_that_a_step_goes_on_from_is_listed(last):
    step = last(r"We get $$J + 1 = \int_A (x + x) \, dx.$$" "\n" r"So $$J + 1 = 2 \int_A x \, dx$$")
    assert (step.status, [(x.line, x.is_unproved) for x in step.given]) == ("holds", [(1, True)])


def test_an_error_is_not_used_by_a_step_that_is_judged_beside_it(write, engine):
    paper = write("So $$w = (a - 3b)^2 = a^2 + 6ab + 9b^2.$$ Then $$w - a^2 = 6ab + 9b^2.$$")
    beside, alone = ([x.status for x in review(paper, engine, jobs).findings] for jobs in (2, 1))
    assert alone == beside and beside[1] == "error" and beside[2] != "holds"


def test_a_parameter_may_have_the_name_of_a_defined_symbol(last):
    text = r"Let $$f(u) = u^2, \quad u = f(v) + 1.$$ Then $$\mathrm{E}(u) - \mathrm{E}(f(v)) = 1$$"
    assert last(text).status in ("holds", "open")


def test_a_step_does_not_follow_from_its_own_copy_by_way_of_another_line(last):
    assert last("We get $$u + v = ab.$$ We also get $$u + v = cd.$$ So $$u + v = ab.$$").status == "open"
