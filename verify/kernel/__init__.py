"""The kernel: it checks proofs, and is the only maker of a theorem."""
