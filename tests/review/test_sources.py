"""Files as people write them, and files that must be refused."""

import os

import pytest
from small_papers import steps_in

from lemmata.base.errors import InputError
from lemmata.review.source.document import open_document

ALIGN = "Thus\n\\begin{align}\n  a + b &= b + a \\label{one} \\\\\n  &\\le c\n\\end{align}\n"


def places(steps):
    return [(step.at.file, step.at.line) for step in steps]


@pytest.mark.parametrize(
    "content",
    [ALIGN.encode(), ALIGN.replace("\n", "\r\n").encode(), ALIGN.encode("utf-8-sig"), ALIGN.encode("utf-16")],
)
def test_a_step_stands_at_its_sign_however_the_file_is_saved(tmp_path, content):
    (tmp_path / "p.tex").write_bytes(content)
    assert places(steps_in(tmp_path / "p.tex")) == [("p.tex", 3), ("p.tex", 4)]


def test_macros_and_inputs_are_followed(tmp_path, read):
    (tmp_path / "parts").mkdir()
    (tmp_path / "own.sty").write_text(r"\def\be{\begin{equation}}\def\ee{\end{equation}}\newcommand\dir{parts}")
    (tmp_path / "parts/one.tex").write_text("\n\\be \\sq{a} + \\sq[3]{b} = \\abs*{c} + \\old{1}{2} \\ee")
    preamble = (
        r"\usepackage{amsmath,own}\newcommand{\sq}[2][2]{#2^{#1}}\DeclarePairedDelimiter\abs{\lvert}{\rvert}"
        r"\let\old\frac \input{\dir/one}"
    )
    assert read(preamble) == ["a**2 + b**3 == abs(c) + 1/2"]
    assert places(steps_in(tmp_path / "paper.tex")) == [("parts/one.tex", 2)]


def test_what_does_not_print_is_not_read(read):
    hidden = (
        "% $$a = 1$$\n\\iffalse $$a = 2$$ \\fi \\verb|$$a = 3$$| \\begin{verbatim}$$a = 4$$\\end{verbatim} \\$ 5\\%"
        " $$a = 5$$ \\end{document} $$a = 6$$"
    )
    assert read(hidden) == ["a == 5"]


def test_markdown(tmp_path, read):
    text = "---\ntitle: $$a = 1$$\n---\n5% of $3 or $4.\n\n```\n$$a = 2$$\n```\n$$\na = 3\n$$\n```math\nb = 4\n```\n"
    assert read(text + "<!-- $$a = 5$$ -->", "paper.md") == ["a == 3", "b == 4"]
    assert [line for _, line in places(steps_in(tmp_path / "paper.md"))] == [10, 13]


@pytest.mark.parametrize("broken", [r"\[ \frac{a}{ = 1 \]", "$$ a = (b\n\n", r"\[ a = \mystery{b} \]", "$ a\n\n"])
def test_one_broken_formula_costs_only_itself(read, broken):
    assert read(broken + r" \[ x = y \]")[-1] == "x == y"


def test_nothing_outside_the_folder_is_opened_and_nothing_is_run(tmp_path):
    folder = tmp_path / "paper"
    folder.mkdir()
    (tmp_path / "secret.tex").write_text("$$a = 1$$")
    (folder / "link.tex").symlink_to(tmp_path / "secret.tex")
    os.mkfifo(folder / "pipe.tex")
    ran = tmp_path / "ran"
    (folder / "p.tex").write_text(
        f"\\input{{../secret}} \\input{{{tmp_path}/secret}} \\input link \\input{{pipe}}"
        f"\\input{{|touch {ran}}} \\immediate\\write18{{touch {ran}}}"
    )
    document = open_document(folder / "p.tex")
    causes = [note.rpartition(": ")[2] for note in document.files.notes]
    assert causes == [*["it is outside the paper's folder"] * 3, "no such file", "it is a command"]
    assert list(document.files.lines) == ["p.tex"] and not ran.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\\def\\a{\\a}\n\\a", r"paper.tex:2: `\\a` loops"),
        (r"\newcommand{\a}[1]{\a{#1#1}} \a{x}", "loops, or expands past the limit"),
        (r"\input{paper}", "includes itself"),
        ("x" * (4 * 2**20 + 1), "larger than the limit"),
        ("%PDF \0\0\0 binary", "not a text file"),
    ],
    ids=["loop", "explosion", "circle", "size", "binary"],
)
def test_refusals(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
