"""Prove lemmas of the library, and store their proofs for provers to cite.

Usage: python benchmarks/store_library_proofs.py [NAME ...]. With no name, every stored proof is made again.
"""

import json
import sys

import lemmata
from lemmata.base.files import write_atomically
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.text.loader import library
from lemmata.verify.toolkit.library import stored_proof_path
from lemmata.verify.toolkit.proof_data import to_data


def main(names: list[str]) -> None:
    """The old proofs are set aside first, so that no lemma cites itself or a later one."""
    names = names or [name for name in library() if stored_proof_path(name).exists()]
    old = {path: path.read_text() for path in map(stored_proof_path, names) if path.exists()}
    try:
        for path in old:
            path.unlink()
        for name in names:
            store(name)
    finally:
        for path, text in old.items():
            if not path.exists():
                write_atomically(path, text)


def store(name: str) -> None:
    result = lemmata.check(library()[name], timeout=120)
    own = [step for step in (result.proof.walk() if result.proof else ()) if step.arguments[:1] == (name,)]
    if not result.proof or result.verdict != "proved" or own or any("method:" in item for item in result.trusts):
        sys.exit(
            f"{name} is {result.verdict}, trusting {result.trusts}: it needs a checked proof that does not cite it"
        )
    with deep_recursion():
        write_atomically(stored_proof_path(name), json.dumps(to_data(result.proof), separators=(",", ":")) + "\n")
    print(f"{name}: {stored_proof_path(name).stat().st_size:,} bytes, trusting {list(result.trusts)}")


if __name__ == "__main__":
    main(sys.argv[1:])
