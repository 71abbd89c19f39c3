"""Prove lemmas of the library, and store their proofs for provers to cite.

Usage: python benchmarks/store_library_proofs.py [NAME ...]. With no name, every stored proof is made again.
"""

import json
import sys

import lemmata
from lemmata.base.files import write_atomically
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.text.loader import library
from lemmata.verify.engine.citations import step_name
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.toolkit.library import stored_proof_path
from lemmata.verify.toolkit.proof_data import to_data
from lemmata.verify.toolkit.steps import map_steps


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
    with deep_recursion():
        proof = result.proof and with_steps_written_out(result.proof, result)
    own = [step for step in (proof.walk() if proof else ()) if step.arguments[:1] == (name,)]
    if not proof or result.verdict != "proved" or own or any("method:" in item for item in result.trusts):
        sys.exit(
            f"{name} is {result.verdict}, trusting {result.trusts}: it needs a checked proof that does not cite it"
        )
    with deep_recursion():
        write_atomically(stored_proof_path(name), json.dumps(to_data(proof), separators=(",", ":")) + "\n")
    print(f"{name}: {stored_proof_path(name).stat().st_size:,} bytes, trusting {list(result.trusts)}")


def with_steps_written_out(proof: Proof, result: lemmata.Result) -> Proof:
    """A stored proof stands alone, so it holds the proof of each step that it cites."""
    steps = {(step_name(number),): step.proof for number, step in enumerate(result.steps, 1) if step.proof}
    done: dict[Proof, Proof] = {}

    def written_out(part: Proof) -> Proof:
        cites_step = part.rule == "lemma" and part.arguments in steps
        return map_steps(steps[part.arguments], written_out, done) if cites_step else part

    return map_steps(proof, written_out, done)


if __name__ == "__main__":
    main(sys.argv[1:])
