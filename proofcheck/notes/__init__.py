"""LaTeX, Markdown and notebooks to claims.

documents  files to pieces: prose, formulas with their macros expanded, and structure
formulas   a formula's tokens to chains of shapes
context    which chains are claims, and what the text says of their letters: passages
readings   a passage to the claims that it may mean
verdicts   the checker's verdicts on those claims to one verdict
"""

from proofcheck.notes.passage import Passage
from proofcheck.notes.reader import read
from proofcheck.notes.single import parse_latex
from proofcheck.notes.verdicts import check_passage

__all__ = ["Passage", "check_passage", "parse_latex", "read"]
