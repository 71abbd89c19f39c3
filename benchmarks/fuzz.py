"""A coverage-guided fuzzer for the readers. Anything but a refusal of the input is a finding.

pip install atheris && python benchmarks/fuzz.py -max_total_time=300    claim files and expressions
python benchmarks/fuzz.py PAPER... -max_total_time=300                  LaTeX and Markdown, starting from these
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lemmata"]):
    from lemmata import Claim, SpecError, load
    from lemmata.base.errors import InputError
    from lemmata.review.context.assertions import assertions_of
    from lemmata.review.formulas.reading import read
    from lemmata.review.formulas.tree import Unreadable
    from lemmata.review.source.document import open_document
    from lemmata.spec.language.text.operations import BUILT_IN
    from lemmata.spec.language.text.unparse import canonical
    from lemmata.verify.kernel.statements import obligations
    from lemmata.verify.reports.mathml import formula

ROOT = Path(__file__).resolve().parents[1]
TYPES = {"x": "real", "y": "real", "k": "int", "b": "bool", "n": "size", "v": "real[n]", "A": "real[n,n]"}
TYPES |= {"X": "random real", "Y": "random real[n]"}
WORDS = [*BUILT_IN, " for i in range(n)", " if ", " else ", " and ", " or ", "not ", "**", "//", ".T", "uses", "[let]"]


def one_input(data: bytes) -> None:
    with suppress(SpecError):
        if b"[claim" in data:
            (scratch / "input").write_bytes(data)
            claims = load(scratch / "input")
        else:
            claims = [Claim(vars=TYPES, show=data.decode("utf-8", "replace"))]
        for claim in claims:
            assert canonical(canonical(claim.show)) == canonical(claim.show)
            assert formula(claim.show)
            assert all(str(part.goal) for part in obligations(claim.statement))


def one_paper(data: bytes) -> None:
    (paper := scratch / ("input.tex" if len(data) % 2 else "input.md")).write_bytes(data)
    with suppress(InputError):
        for assertion, is_close in product(assertions_of(open_document(paper).passages), (False, True)):
            with suppress(Unreadable):
                if assertion.tree:
                    read(assertion.tree, assertion.vocabulary, assertion.ranks, is_close=is_close)


def claim_seeds() -> Iterator[str]:
    for name in ("tests/corpus/traps", "benchmarks/corpus/lemmas", "benchmarks/corpus/held-out-probability"):
        tables = (file := ROOT / f"{name}.toml").read_text(encoding="utf-8").split("[[claim]]")[1:]
        for claim, table in zip(load(file), tables, strict=True):
            yield from (claim.show, f"[[claim]]{table}")


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    scratch, papers = Path(tempfile.mkdtemp()), [Path(x) for x in sys.argv[1:] if not x.startswith("-")]
    (seeds := scratch / "seeds").mkdir()
    paragraphs = (part for paper in papers for part in paper.read_text(encoding="utf-8").split("\n\n") if "$" in part)
    for number, seed in enumerate(paragraphs if papers else claim_seeds()):
        (seeds / str(number)).write_text(seed, encoding="utf-8")
    (scratch / "words").write_text("".join(f'"{word}"\n' for word in WORDS if word.isascii()))
    options = [f"-dict={scratch / 'words'}", f"-artifact_prefix={scratch}/", "-timeout=10", "-max_len=600"]
    flags = [argument for argument in sys.argv[1:] if argument.startswith("-")]
    atheris.Setup([sys.argv[0], *flags, *options, str(seeds)], one_paper if papers else one_input)
    atheris.Fuzz()
