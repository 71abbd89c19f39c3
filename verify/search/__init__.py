"""The search for counterexamples and valid points. It is untrusted: it only offers points to the ledger.

The engine calls these, each of which stops at its deadline and lets `WitnessFound` through.
"""

from .shrinking import simplest_witness
from .stages import dig, glance, probe, spot_check

__all__ = ["dig", "glance", "probe", "simplest_witness", "spot_check"]
