"""The kernel: it checks proofs, and is the only maker of a theorem. It imports only the term core.

Read `goals` and `proof` for what is checked, `checker` and `rules` for how, and `axioms` for what is taken as given.
"""
