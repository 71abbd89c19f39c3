"""The HTML report as a referee meets it."""

import json
import re
from dataclasses import replace
from html import unescape

import browsers
import pytest

import lemmata
from lemmata import Claim, Verdict
from lemmata.spec.language.text.loader import library
from lemmata.verify.engine.runner import Settings
from lemmata.verify.reports import data, html, markdown
from lemmata.verify.reports.contents import Contents
from lemmata.verify.reports.model import Run

PAPER = """
[paper]
title = "On means"
authors = ["A. One", "B. Two"]
order = ["Remark 1", "Lemma 2", "Theorem 1", "Theorem 12"]
"""
FIRST = r"""
paper = "paper.toml"
vars = { x = "real", y = "real" }
let = { mean = "(x + y)/2", product = "x*y", gap = "x - y" }
meaning = { x = "a length", mean = "the mean", product = "the product" }

[[claim]]
id = "late"
source = "Theorem 12"
uses = ["square"]
show = "sqrt(1 + (x/2)**2/(1 + (y/3)**2/2)) >= 1"

[[claim]]
id = "square"
source = "Lemmas 2 and 3"
tags = ["easy"]
show = "(1/2 if x > 0 else 1/3)*x**2 >= 0"

[[claim]]
id = "typo"
source = "Remark 1"
assume = ["x == 0"]
show = "x > 0"
expect = "false"
erratum = "slip"

[[claim]]
id = "wrong"
source = "Theorem 1"
printed = 'for all $\bar{x}$, $\frac{x + y}{2} \geq xy$'
assume = ["gap == 1", "y == 2"]
show = "mean >= product"
expect = "false"
erratum = "result"

[[claim]]
id = "aside"
source = "Remark 1"
assume = ["x == 0"]
show = "x < 0"
expect = "false"
erratum = "none"
"""
SECOND = """
paper = "paper.toml"

[[claim]]
id = "right ρ/1"
source = "Theorem 1"
mends = "first.claims.toml:wrong"
vars = { x = "real", y = "real", v = "real[2]" }
show = "((x + y)/2)**2 + v[0]**2 >= x*y"
"""
RIGHT = "right%20%CF%81%2F1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    for name, text in {"paper.toml": PAPER, "first.claims.toml": FIRST, "second.claims.toml": SECOND}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def run(folder):
    return Run([lemmata.check(claim) for claim in lemmata.load(folder)], Settings(), 1.0)


@pytest.fixture(scope="module")
def page(run):
    return html.render(run)


def reading(markup):
    return " ".join(unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", markup)).split())


def card(page, anchor):
    return re.search(rf'(?s)<article [^>]*id="{anchor}".*?</article>', page)[0]


def test_claims_stand_by_kind_and_then_in_the_paper_s_order(run, page):
    (chapter,) = Contents(run.results).chapters
    assert [(section.kind, [entry.result.id for entry in section.entries]) for section in chapter.sections] == [
        ("result", ["wrong"]),
        ("slip", ["typo"]),
        ("none", ["aside"]),
        ("holds", ["square", "late"]),
    ]
    assert re.findall(r'<article [^>]*id="([^"]*)"', page) == ["wrong", RIGHT, "typo", "aside", "square", "late"]
    assert "On means A. One and B. Two" in reading(page)


def test_a_mended_form_that_fails_stands_among_the_failures(run):
    *others, right = run.results
    (chapter,) = Contents([*others, replace(right, verdict=Verdict.REFUTED)]).chapters
    assert (chapter.sections[0].kind, chapter.sections[0].entries[0].result.id) == ("failure", right.id)
    assert len(chapter.results) == len(run.results)


def test_what_is_no_erratum_is_not_called_one(run, page):
    assert "no erratum" in card(page, "aside")
    assert [row.split(" | ")[0] for row in markdown.render(run).splitlines() if "| aside" in row] == ["| as expected"]
    rows = json.loads(data.render(run))["results"]
    assert (rows[4]["erratum"], rows[4]["paper"]["authors"]) == ("none", ["A. One", "B. Two"])


def test_links_go_both_ways_and_all_arrive(page):
    for one, other in (("wrong", RIGHT), ("late", "square")):
        assert f'href="#{other}"' in card(page, one)
        assert f'href="#{one}"' in card(page, other)
    anchors = re.findall(r' id="([^"]*)"', page)
    assert len(set(anchors)) == len(anchors)
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(anchors)


def test_namesakes_get_links_of_their_own(run):
    twins = [replace(run.results[1], claim=Claim(id="square", show="True")) for _ in range(2)]
    anchors = Contents([run.results[1], *twins]).anchors
    assert list(anchors.values()) == ["first.claims.toml:square", "square", "square+2"]


def test_a_counterexample_speaks_in_the_author_s_words(page):
    text = reading(card(page, "wrong"))
    assert "the product = 6, the mean = 5/2" in text
    assert "gap = 1" in text  # which only an assumption mentions
    assert "x ∈ ℝ a length" in text
    assert "<mfrac>" in re.search(r'printed">.*?</dd>', card(page, "wrong"))[0]


def test_the_page_claims_no_more_than_is_proved_and_names_no_folder(page, folder):
    assert "of every size" not in page
    assert "covers only the stated length of v" in reading(card(page, RIGHT))
    assert folder.name not in page
    assert "first.claims.toml:" in page


def test_a_library_lemma_is_not_shown_as_following_from_itself():
    text = html.render(Run([lemmata.check(library()["log-linear"])], Settings(), 1.0))
    assert "(log-linear)" not in text
    assert "<b>(1)</b>" in text


def test_a_notebook_shows_the_same_card(run, page):
    shown = run.results[3]._repr_html_()
    assert reading(shown) == reading(card(page, "wrong")).removesuffix(" Mended by right ρ/1")
    assert not re.search("<script|<noscript| id=|href=", shown + run.results[0]._repr_html_())


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture(scope="module")
def address(page, folder):
    (folder / "report.html").write_text(page, encoding="utf-8")
    return (folder / "report.html").as_uri()


def shows(browser, *anchors):
    visible = "[...document.querySelectorAll('article')].filter(x => x.offsetHeight).map(x => x.id).join()"
    browser.wait_for(f"{visible} === {json.dumps(','.join(anchors))}")


def is_at(browser, anchor):
    browser.wait_for(f"Math.abs(document.getElementById('{anchor}').getBoundingClientRect().top) < innerHeight")


def test_filters_search_and_links_live_in_the_address(browser, address):
    browser.open(address)
    browser.choose("[name=verdict]", "refuted")
    shows(browser, "wrong", "typo", "aside")
    browser.type("[name=q]", "theorem 1")
    shows(browser, "wrong")
    browser.click(f'#wrong a[href="#{RIGHT}"]')
    shows(browser, "wrong", RIGHT)
    is_at(browser, RIGHT)
    assert browser.run("location.search + location.hash") == f"?q=theorem+1&verdict=refuted#{RIGHT}"
    for earlier in (["wrong"], ["wrong", "typo", "aside"], ["wrong", RIGHT, "typo", "aside", "square", "late"]):
        browser.back()
        shows(browser, *earlier)
    for query, found in (("?q=theorem+1", ["wrong", RIGHT]), ("?tag=easy&verdict=odd", ["square"])):
        browser.open(address + query)
        shows(browser, *found)
    browser.open(address + "?kind=slip#late")
    shows(browser, "typo", "late")
    is_at(browser, "late")


def test_routine_steps_become_elements_when_they_are_opened(browser, address):
    browser.open(address + "#late")
    assert browser.run("document.querySelectorAll('#late .routine *:not(summary, noscript)').length") == 0
    browser.click("#late > details > summary")
    browser.click("#late .routine > summary")
    browser.wait_for("document.querySelector('#late .routine math')")
    assert "The kernel checked" in browser.run("document.querySelector('#late .routine').innerText")


def test_roots_and_braces_stretch_with_no_font_but_the_page_s_own(browser, address):
    browser.open(address)
    browser.run("document.querySelectorAll('math').forEach(x => { x.style.fontFamily = '\"lemmata math\"' })")
    browser.wait_for("[...document.fonts].some(font => font.status === 'loaded')")

    def box(selector):
        return browser.run(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    outer = "#late .show msqrt > mrow > mfrac"
    assert box(f"{outer} > :first-child")["bottom"] <= box(f"{outer} > :last-child")["top"]
    assert box("#late .show msqrt")["height"] > box("#late .show mfrac")["height"]
    assert box("#square .show mo:has(+ mtable)")["height"] >= 0.9 * box("#square .show mtable")["height"]
