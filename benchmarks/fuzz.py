"""A coverage-guided fuzzer for claim files and expressions. Anything but a `SpecError` is a finding.

pip install atheris && python benchmarks/fuzz.py -max_total_time=300
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lemmata"]):
    from lemmata import Claim, SpecError, load
    from lemmata.spec.language.text.operations import BUILT_IN
    from lemmata.spec.language.text.unparse import canonical
    from lemmata.verify.kernel.statements import obligations
    from lemmata.verify.reports.mathml import formula

ROOT = Path(__file__).resolve().parents[1]
TYPES = {"x": "real", "y": "real", "k": "int", "b": "bool", "n": "size", "v": "real[n]", "A": "real[n,n]"}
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


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    scratch = Path(tempfile.mkdtemp())
    (seeds := scratch / "seeds").mkdir()
    for file in (ROOT / "tests/corpus/traps.toml", ROOT / "benchmarks/corpus/lemmas.toml"):
        for claim, table in zip(load(file), file.read_text(encoding="utf-8").split("[[claim]]")[1:], strict=True):
            (seeds / claim.id).write_text(claim.show, encoding="utf-8")
            (seeds / f"{claim.id}.toml").write_text(f"[[claim]]{table}", encoding="utf-8")
    (scratch / "words").write_text("".join(f'"{word}"\n' for word in WORDS))
    options = [f"-dict={scratch / 'words'}", f"-artifact_prefix={scratch}/", "-timeout=10", "-max_len=600"]
    atheris.Setup([*sys.argv, *options, str(seeds)], one_input)
    atheris.Fuzz()
