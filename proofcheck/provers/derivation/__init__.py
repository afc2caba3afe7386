"""Proposes derivations, and says in words what they do."""

from proofcheck.provers.derivation.explanation import explain
from proofcheck.provers.derivation.reasons import reason_notes
from proofcheck.provers.derivation.strategy import prove

__all__ = ["explain", "prove", "reason_notes"]
