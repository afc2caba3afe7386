"""Decides claims with matrices, calculus and named laws, by one normal form.

polynomials, scope         the normal form of numbers, and their signs
numbers, matrices, sums, integrals, limits, means    that of each kind of term
balls                      enclosures of constants
counterexample             the normal form at a model's numbers
lemmas, reals, proofs      the normal form for all models, with what it takes to finish an inequality
"""

from proofcheck.kernel.analysis import integrals, means  # noqa: F401  (they add their rules)
from proofcheck.kernel.analysis.counterexample import Point, Refutation, inspect, refute
from proofcheck.kernel.analysis.proofs import Analytic, Replay, Theorem, prove

__all__ = ["Analytic", "Point", "Refutation", "Replay", "Theorem", "inspect", "prove", "refute"]
