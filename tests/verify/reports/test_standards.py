"""Outputs keep to their formats, also where the usual readers are lenient."""

from xml.etree import ElementTree

import cvc5
import pytest
from checking import claim

import lemmata
from lemmata.verify.engine.runner import Settings
from lemmata.verify.kernel.smtlib import encode
from lemmata.verify.kernel.statements import truth
from lemmata.verify.reports import junit, latex
from lemmata.verify.reports.model import Run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "a.toml"
    text = 'id = "a"\nshow = "1 > 0"\ntitle = "Åström, Nguyễn, ğ ż Æ x² ℓ → ∞ ∈ …"\nsource = "§2 ' + "x" * 40 + '"'
    path.write_text(f"[[claim]]\n{text}", encoding="utf-8")
    return Run(list(map(lemmata.check, lemmata.load(path))), Settings(), 0)


def test_junit_has_only_the_attributes_of_its_schema(run):
    root = ElementTree.fromstring(junit.render(run))
    assert set(root.attrib) <= {"name", "time", "tests", "failures", "errors"}
    assert set(root.find("*/testcase").attrib) == {"name", "classname", "time"}


def test_latex_has_commands_for_letters_and_signs_and_can_break_a_long_word(run):
    text = latex.render(run)
    assert text.isascii()
    assert r"\r{A}str\"{o}m, Nguy\~{\^{e}}n" in text
    assert "U+" not in text
    assert "x" * 13 not in text


@pytest.mark.parametrize("show", ["2*(n // 2) + n % 2 == n", "x + n % 2 >= x"])
def test_a_strict_reader_takes_a_script_with_remainders(show):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("strict-parsing", "true")
    parser = cvc5.InputParser(solver, symbols)
    script = encode(truth(claim(show, n="int", x="real").statement))
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script.text, "goal")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers.append(command.invoke(solver, symbols).strip())
    assert answers[-1] == "unsat"
