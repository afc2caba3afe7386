"""Derivations: proofs about sums, expectations and real algebra, for sets and horizons of every size."""

from proofcheck.kernel.derivation.rules import Derivation, check

__all__ = ["Derivation", "check"]
