"""The manual's examples, run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lemmata

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def test_the_tutorial(tmp_path):
    environment = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]), "LANG": "C.UTF-8"}
    statuses = []
    for language, text in blocks("docs/tutorial.md"):
        if language == "toml":
            (tmp_path / "paper.claims.toml").write_text(text)
        for transcript in text.split("$ ")[1:]:
            command, *shown = transcript.splitlines()
            done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
            printed = (done.stdout + done.stderr).splitlines()
            assert [line for line in shown if not any(real.startswith(line) for real in printed)] == [], printed
            statuses.append(done.returncode)
    assert statuses == [1, 0, 0, 0, 0, 1, 3, 0]
    assert "<math" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "code",
    [
        text
        for page in ("checking", "internals")
        for language, text in blocks(f"docs/{page}.md")
        if language == "python"
    ],
)
def test_python_examples(code):
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@pytest.mark.parametrize("text", [text for language, text in blocks("docs/claims.md") if language == "toml"])
def test_claim_examples(text, tmp_path):
    (tmp_path / "example.toml").write_text(text)
    results = [lemmata.check(claim) for claim in lemmata.load(tmp_path / "example.toml")]
    assert [result.id for result in results if not result.ok] == []
    assert {part.verdict for part in (results[-1], *results[-1].steps)} == {"proved"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))  # `f[t](x)` is no link
    targets = re.findall(r"\]\((?!http|#)([\w./-]+)[#)]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readme_s_test_command():
    (command,) = [line for _, text in blocks("README.md") for line in text.splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()
