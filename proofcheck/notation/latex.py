"""A tree as LaTeX."""

from proofcheck.notation.text import to_text
from proofcheck.notation.tree import Node


def to_latex(node: Node) -> str:
    return to_text(node)
