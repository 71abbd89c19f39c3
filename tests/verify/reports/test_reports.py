import json
import re
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import browsers
import pytest
from markdown_it import MarkdownIt

import lemmata
from lemmata import Claim, Verdict
from lemmata.cli.display import closing_lines, result_lines
from lemmata.verify.engine.certificates.store import Store
from lemmata.verify.engine.runner import Settings
from lemmata.verify.reports import github, write_report
from lemmata.verify.reports.model import Run

HOSTILE = "<script>window.hit=1</script> a|b 100% \\input{x} & $y$ *z* \x1b[31m\n::error::ρ"
SHOWN = "<script>window.hit=1</script> a|b 100% \\input{x} & $y$ *z* \\x1b[31m"


@pytest.fixture(scope="module")
def run():
    real = {"x": "real"}
    claims = [
        Claim(id="fine", vars=real, show="sqrt(x**2)/2 >= 0", tags=["kept"]),
        Claim(id="plane", vars={**real, "y": "real"}, show="x*y <= x + y", expect="false", tags=["kept"]),
        Claim(id=HOSTILE, title=HOSTILE, note=HOSTILE, source=HOSTILE, tags=[HOSTILE], vars=real, show="x**2 >= x"),
    ]
    results = [lemmata.check(claim) for claim in claims]
    weak = replace(results[0], claim=replace(claims[0], id="weak", tags=[]), verdict=Verdict.BOUNDED, size_limit=4)
    return Run([*results, weak], Settings(seed=7), 1.0)


def rendered(run, folder, suffix):
    write_report(run, folder / f"report{suffix}")
    text = (folder / f"report{suffix}").read_text(encoding="utf-8")
    assert "\x1b" not in text
    return text


def test_json_keeps_text_and_the_proof(run, tmp_path):
    document = json.loads(rendered(run, tmp_path, ".json"))
    assert (document["results"][2]["title"], document["seed"]) == (HOSTILE, 7)
    assert document["results"][0]["proof"][0]["premises"]


def test_junit_counts_and_keeps_text(run, tmp_path):
    suite = ElementTree.fromstring(rendered(run, tmp_path, ".xml")).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "1"]
    assert suite.find("testcase[failure]").get("name").startswith(SHOWN)


def test_markdown_keeps_its_table_and_text(run, tmp_path):
    tokens = MarkdownIt("commonmark").enable("table").parse(rendered(run, tmp_path, ".md"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert sum(token.type == "td_open" for token in tokens) == 4 * 5
    assert any(child.content.startswith(SHOWN) for child in inline)


def test_latex_escapes_everything(run, tmp_path):
    text = rendered(run, tmp_path, ".tex")
    assert r"a\ensuremath{|}b 100\% \textbackslash{}input\{x\} \& \$y\$" in text
    assert text.isascii()
    assert all(len(re.findall(r"(?<!\\)&", line)) == 3 for line in text.splitlines() if "tabular" in line)


def test_text_cannot_forge_a_terminal_line_or_an_annotation(run):
    lines = [*result_lines(run.results[2], 10), *github.annotations(run)]
    assert not any("\n" in line or "\x1b" in line for line in lines)
    assert [line.split()[0] for line in lines if line.lstrip().startswith("::")] == ["::error", "::warning"]


def test_html_in_a_real_browser(run, tmp_path):
    rendered(run, tmp_path, ".html")
    with browsers.chromium(tmp_path) as browser:
        page, requests, errors = browser.page, [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        titles = page.locator("article h4").all_text_contents()
        assert [text[:8] for text in titles] == ["<script>", "weak", "plane", "fine"]
        assert titles[0].startswith(SHOWN)
        assert page.locator("svg.plot:has(rect.false):has(rect.holds)").count() == 2
        assert page.locator("article.bounded .badge").text_content() == "bounded: only up to size 4"
        for width in (1200, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.select_option("[name=tag]", index=1)
        assert page.locator("article:visible h4").all_text_contents() == titles[:1]
        fetched = [address for address in requests if not address.startswith("data:")]
        assert (page.evaluate("window.hit"), len(fetched), errors) == (None, 1, [])


def with_trusts(result, *trusts):
    return replace(result, theorem=SimpleNamespace(trusts=trusts))


@pytest.mark.parametrize("suffix", [".html", ".md", ".tex", ".xml", "terminal"])
def test_every_report_says_what_proofs_trust(run, tmp_path, suffix):
    trusting = with_trusts(run.results[0], "method:signs", "method:sums", "solver:z3", "theorem:basel")
    trusting = replace(trusting, claim=replace(trusting.claim, id="trusting"), replayed=True)
    run = replace(run, results=[with_trusts(run.results[0]), trusting, run.results[1]])
    lines = [*(line for result in run.results for line in result_lines(result, 0)), *closing_lines(run)]
    text = "\n".join(lines) if suffix == "terminal" else rendered(run, tmp_path, suffix)
    text = re.sub("&#34;|``|''", '"', text)
    assert text.count("checked in full by the kernel") == 1
    assert text.count('trusts z3, the classical theorem "basel" and the unchecked methods "signs" and "sums"') == 1
    assert "The kernel checked 1 of 2 proofs in full. 1 result was replayed from the cache." in text


@pytest.mark.parametrize("suffix", [".html", ".md", ".tex", ".xml", ".json"])
def test_the_wording_of_a_stored_proof_stays_text(tmp_path, suffix):
    claim, store = Claim(vars={"x": "real"}, show="x**2 >= 0"), Store(tmp_path)
    found = lemmata.check(claim)
    odd = ("`sum()`", "`abs(1, 2)`", "`diff(x)`", "`sqrt`", "`all(x)`", "`" + "(" * 500, "\ud800", f"`{HOSTILE}`")
    store.write(claim, replace(found, proof=replace(found.proof, method=HOSTILE, steps=(HOSTILE, *odd), route=HOSTILE)))
    result = lemmata.check(claim, certificates=tmp_path)
    assert (result.replayed, result.proof.method, HOSTILE in result.routes) == (True, HOSTILE, False)
    text = rendered(Run([result], Settings(), 1.0), tmp_path, suffix)
    if suffix == ".json":
        assert json.loads(text)["results"][0]["proof"][0]["steps"][0] == HOSTILE
    else:
        assert "<script>window" not in text
        assert ("&lt;script&gt;window" in text) == (suffix == ".html")


def test_closed_forms_are_written_as_definitions_and_drawn(tmp_path):
    variables = {"f": "real -> real", "C": "set[real]", "x": "real"}
    example = Claim(id="a", vars=variables, assume=["x in argmin(f(u) for u in C)"], show="f(x) <= f(0)")
    run = Run([result := lemmata.check(example)], Settings(), 1.0)
    assert re.search(r"witness: f\(u\) = .*, C = \{u: .*\}, x = ", "\n".join(map(str, result_lines(result, 1))))
    picture = ElementTree.fromstring(re.search(r'<svg class="plot".*</svg>', rendered(run, tmp_path, ".html"))[0])
    assert {"curve curve-0", "holds member", "marker", "witness"} <= {part.get("class") for part in picture.iter()}
