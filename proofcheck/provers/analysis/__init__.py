"""Moved: import `proofcheck.provers.calculus`."""
