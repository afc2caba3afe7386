"""Decides claims with matrices, calculus and named laws, by one normal form.

polynomials, signs, scope       the normal form of numbers, and what is known of them at one place
numbers, names                  that of arithmetic and functions, and of what is declared
matrices, spectra, gradients    that of matrices of any size
sums, series, integrals, limits, means    that of each binder
balls                           enclosures of constants
counterexample                  the normal form at a model's numbers
lemmas, reals, proofs           the normal form for all models, and what it takes to finish an inequality
"""

from proofcheck.kernel.analysis import gradients, integrals, means, spectra  # noqa: F401  (they add rules)
from proofcheck.kernel.analysis.counterexample import Point, Refutation, inspect, refute
from proofcheck.kernel.analysis.proofs import Analytic, Plan, Replay, Theorem, prove

__all__ = ["Analytic", "Plan", "Point", "Refutation", "Replay", "Theorem", "inspect", "prove", "refute"]
