"""Proposes counterexamples, for the kernel to confirm, and shrinks them."""

from proofcheck.search.engine import Findings, Search
from proofcheck.search.samples import sample

__all__ = ["Findings", "Search", "sample"]
