"""Text to an immutable tree with source spans, and the tree back to text and LaTeX."""

from proofcheck.notation.files import Parsed, parse_claim, parse_claims, parse_expression
from proofcheck.notation.latex import to_latex
from proofcheck.notation.reading import read_source
from proofcheck.notation.text import to_text
from proofcheck.notation.traversal import replace, walk

__all__ = [
    "Parsed",
    "parse_claim",
    "parse_claims",
    "parse_expression",
    "read_source",
    "replace",
    "to_latex",
    "to_text",
    "walk",
]
