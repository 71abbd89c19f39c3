"""How much of real documents `lemmata review` settles, beside sympy's LaTeX parser with `simplify`.

    python benchmarks/review.py FOLDER [--only GLOB] [--part I/N] [--peer] [--save FILE]

It reviews each .md file and each main.tex of FOLDER. If FOLDER has an answers.json, which lists known mistakes by
`file`, `first_line`, `last_line` and `also`, it counts those that are found. Every other error is printed, for a
person to judge. The peer needs `pip install "antlr4-python3-runtime==4.11.*"`.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from lemmata.review.checking.engine import Engine
from lemmata.review.context.outline import outline
from lemmata.review.formulas.layout import written
from lemmata.review.formulas.tree import spelling
from lemmata.review.output.data import document
from lemmata.review.reviewer import review
from lemmata.review.source.document import open_document
from lemmata.verify.engine.certificates.store import Store
from lemmata.verify.engine.runner import Settings
from lemmata.verify.toolkit.budget import OutOfTime, interrupting

PEER_SECONDS = 3


def equations(paper: Path) -> Iterator[tuple[str, str]]:
    """The sides of each displayed `=`. The peer gets them without spacing, sizing and labels, which it cannot read."""
    from pylatexenc.latexencode import unicode_to_latex

    def tex(side: list[Any]) -> str:
        encoded = (unicode_to_latex(text) if not text.isascii() else text for text in written(side) if text != "\\,")
        bare = (text.removeprefix("\\ensuremath{")[:-1] if "ensuremath" in text else text for text in encoded)
        spelled = spelling(tuple("\\cdot" if "period" in text else text for text in bare))
        for name in ("exp", "log", "ln", "sin", "cos"):
            spelled = spelled.replace(f"\\mathrm{{{name}}}", f"\\{name} ")
        return spelled.replace("[", "(").replace("]", ")")

    for occurrence in outline(open_document(paper).passages):
        for chain in occurrence.chains if occurrence.is_displayed else ():
            for sign, left, right in zip(chain.signs, chain.sides, chain.sides[1:], strict=False):
                if sign.text == "=":
                    yield tex(left), tex(right)


def by_sympy(left: str, right: str) -> str:
    import sympy
    from sympy.parsing.latex import parse_latex

    try:
        with interrupting(PEER_SECONDS):
            difference = parse_latex(left) - parse_latex(right)
            return "equal" if sympy.simplify(difference) == 0 else "different"
    except OutOfTime:
        return "out of time"
    except Exception:
        return "unread"


def is_at(step: dict[str, Any], answer: dict[str, Any]) -> bool:
    spans = [(answer["first_line"], answer["last_line"]), *answer.get("also", ())]
    return step["file"] == answer["file"] and any(first <= step["line"] <= last for first, last in spans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", metavar="GLOB")
    parser.add_argument("--part", default="1/1", metavar="I/N", help="every N-th document, from the I-th")
    parser.add_argument("--peer", action="store_true", help="run sympy instead")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--certificates", type=Path)
    parser.add_argument("--save", type=Path, metavar="FILE", help="write each step as a line of JSON")
    options = parser.parse_args()
    first, stride = map(int, options.part.split("/"))
    papers = sorted(path for path in options.folder.iterdir() if path.suffix == ".md" or path.name == "main.tex")
    papers = [path for path in papers if path.name != "CREDIT.md"][first - 1 :: stride]
    papers = [path for path in papers if any(map(path.match, options.only or ["*"]))]
    start, steps = time.monotonic(), []
    if options.peer:
        counts = Counter(by_sympy(*sides) for paper in papers for sides in equations(paper))
    else:
        with closing(Engine(Settings(certificates=options.certificates and Store(options.certificates)))) as engine:
            for paper in papers:
                steps += document(review(paper, engine, options.jobs))["steps"]
                if options.save:
                    options.save.write_text("".join(json.dumps(step) + "\n" for step in steps))
        counts = Counter(step["status"] for step in steps)
    print(f"{len(papers)} documents, {counts.total()} steps, {time.monotonic() - start:.0f} s")
    for status, count in counts.most_common():
        print(f"{status:<12} {count:5} {count / counts.total():6.1%}")
    key, errors = options.folder / "answers.json", [step for step in steps if step["status"] == "error"]
    answers = json.loads(key.read_text()) if key.exists() else []
    if answers and steps:
        found = sum(any(is_at(step, answer) for step in errors) for answer in answers)
        print(f"known mistakes found: {found} of {len(answers)}")
    for step in errors:
        known = "known" if any(is_at(step, answer) for answer in answers) else "NOT KNOWN"
        print(f"{step['file']}:{step['line']}: {known}: {step['reason']}")


if __name__ == "__main__":
    main()
