"""Proves claims that are linear in entropies, from Shannon's inequalities and the copy lemma."""

from proofcheck.provers.shannon.explanation import explain
from proofcheck.provers.shannon.missing import missing_assumptions
from proofcheck.provers.shannon.prover import fair_bit, prove, remark

__all__ = ["explain", "fair_bit", "missing_assumptions", "prove", "remark"]
