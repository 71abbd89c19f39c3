"""What the proofs rest on, and how much code is trusted: python benchmarks/trusts.py [FILE ...]

Without a file it takes the lemmas and the built-in suite.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from settled import LEMMAS

import lemmata
from lemmata.papers.suite import built_in_suite
from lemmata.verify.engine.runner import Checkable, Settings, check_all
from lemmata.verify.outcomes.results import Status

ROOT = Path(lemmata.__file__).parent
TRUSTED = {
    "The kernel, without its axioms": ["verify/kernel/*.py"],
    "The axioms": ["verify/kernel/axioms/*.py"],
    "The term core, with the operators' records": ["spec/language/core/**/*.py"],
    "The parser and type checker": ["spec/language/text/*.py"],
    "The exact evaluator": ["spec/language/meaning/**/*.py"],
    "Asking solvers, and issuing verdicts": [
        "verify/toolkit/oracle.py",
        "verify/toolkit/solvers.py",
        "verify/engine/verdicts.py",
    ],
}


def row(name: str, claims: Sequence[Checkable]) -> bool:
    """Print one suite's row and what it leaves. False if a verdict is wrong or a method failed."""
    results = list(check_all(claims, Settings()))
    proofs = [result.trusts for result in results if result.verdict == "proved" and result.theorem]
    checked = sum(not any(item.startswith("method:") for item in trusts) for trusts in proofs)
    counts = (len(claims), sum(result.ok for result in results), len(proofs), checked, proofs.count(()))
    print(f"| {name} | {' | '.join(map(str, counts))} |")
    print("  trusted:", dict(Counter(item for trusts in proofs for item in trusts).most_common()), file=sys.stderr)
    left = [result for result in results if not result.ok or result.faults]
    print("  left:", [(result.id, str(result.verdict), *result.faults) for result in left], file=sys.stderr)
    return not any(result.status is Status.CONTRADICTED or result.faults for result in results)


def main(files: list[str]) -> int:
    suites: dict[str, Sequence[Checkable]] = {Path(file).name: lemmata.load(file) for file in files or [LEMMAS]}
    suites |= {} if files else {"Built-in": built_in_suite()}
    print(f"| Claims from | Claims | As expected | Proved | With no `method:` | With empty `trusts` |\n|{' --- |' * 6}")
    sound = [row(name, claims) for name, claims in suites.items()]
    print("\n| Trusted code | Lines |\n| --- | --- |")
    for part, patterns in TRUSTED.items():
        paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
        print(f"| {part} | {sum(len(path.read_bytes().splitlines()) for path in paths):,} |")
    return int(not all(sound))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
