"""Derived rules, from Cauchy-Schwarz to the descent lemma. They build proofs, and search for nothing."""
