"""Moved to `proofcheck.provers.calculus`."""

from proofcheck.provers.calculus import explain, prove

__all__ = ["explain", "prove"]
