"""What a step may use, and what the text only puts forward. No claim is checked here."""

import pytest

from lemmata.review.context.assertions import assertions_of
from lemmata.review.context.facts import Library, Surroundings
from lemmata.review.source.document import open_document


@pytest.fixture
def library(write):
    return lambda text, name="paper.tex": Library(assertions_of(open_document(write(text, name)).passages))


def offered(library, *, step=-1, unsound=()):
    """The lines of all that one step is offered."""
    step = [assertion for assertion in library.assertions if assertion.is_step][step]
    surroundings = Surroundings(step, library, lambda other: other.at.line not in unsound)
    return {other.at.line for context in surroundings.contexts() for other in context.members}


@pytest.mark.parametrize(
    ("text", "are_given"),
    [
        ("Let $$a = b + 1 = 1 + b$$", [True, False]),
        ("Let $b$ be real. Then $$a = b + 1$$", [False]),
        (r"Hence $$a := b, \quad a + 1 = 1 + b \quad \text{for } b > 0$$", [True, False, True]),
        ("Suppose that $$x^2 + x = 2$$", [True]),
        (r"We solve the system of equations \begin{align} x + y &= 1 \\ 2x - 2y &= 2 \end{align}", [True, True]),
        (r"\begin{theorem} Under this model, the risk is $$r = 2s$$ \end{theorem}", [False]),
        (
            r"\begin{theorem} Then the score of a null model is $$r = 2s$$ and also $$s = r/2$$ \end{theorem}",
            [False] * 2,
        ),
        (r"\begin{theorem} The risk satisfies $$r = 2s$$ \end{theorem}", [False]),
        (r"\begin{theorem} Suppose that the model satisfies $$r = 2s$$ \end{theorem}", [True]),
    ],
)
def test_what_is_put_forward(library, text, are_given):
    assert [step.is_given for step in library(text).assertions if step.is_step] == are_given


@pytest.mark.parametrize(
    ("name", "theorem", "proof"),
    [("p.tex", r"\begin{lemma}", r"\end{lemma}\begin{proof}"), ("p.md", "**Lemma 2.**", "*Proof.*")],
)
def test_a_proof_has_its_theorems_hypotheses_and_not_its_conclusion(library, name, theorem, proof):
    text = f"{theorem} Let $a > 0$.\nThen $$a = 2b \\label{{t}}$$\n{proof} By \\eqref{{t}}, $$a/2 = b$$"
    assert offered(library(text, name)) == {1}


def test_a_proof_that_stands_apart_uses_no_theorems_conclusion(library):
    text = r"\begin{theorem} $$a = 2b \label{t}$$ \end{theorem} \section{Proofs}\begin{proof} By \eqref{t}, $$a/2 = b$$"
    assert offered(library(text)) == set()


def test_hypotheses_end_with_the_proof(library):
    text = "\\begin{lemma} Let $a > 0$. \\end{lemma}\\begin{proof} Clear. \\end{proof}\nSo $$|a| = a$$"
    assert offered(library(text)) == set()


def test_a_case_ends_with_its_display(library):
    text = "If $a > 0$, then\n$$|a| = a.$$\nIn general, $$|a| = -a.$$"
    assert offered(library(text), step=0) == {1}
    assert 1 not in offered(library(text))


def test_a_definition_may_follow_after_where(library):
    assert offered(library("Then $$2c = a + a$$\nwhere $$c = a.$$\nLet $$a = 1.$$"), step=0) == {2}


def test_neither_an_error_nor_the_step_itself_is_used(library):
    text = "So $$a + 1 = b.$$\nSo $$a = b - 1.$$\nSo $$b = a + 1.$$"
    assert offered(library(text)) == {2}
    assert offered(library(text), unsound=[2]) == set()


def test_a_law_gives_the_range_of_its_parameters(library):
    assert offered(library("Let $X \\sim \\mathcal{N}(\\mu, \\sigma^2)$.\nThen $$\\sqrt{\\sigma^2} = \\sigma$$")) == {1}
