"""LaTeX, Markdown and notebooks to claims.

documents  files to pieces: prose, formulas with their macros expanded, and structure
formulas   a formula's tokens to chains of shapes
context    which chains are claims, and what the text says of their letters: passages
stretches  the same, a stretch at a time through the cache; `following` adds the lines that each may use
sampling   a step tried on numbers, and `slips` the evidence that a false one is a slip
readings   a step to the claims that it may mean, by `rewriting` its shapes and their `translation`
trial      those claims to the checker, until one holds; `hypotheses` are what would make a false one true
verdicts   one for each of the `steps` of a passage, from its `outcomes` and `failures`
"""

from proofcheck.notes.excerpt import Excerpt
from proofcheck.notes.passage import Passage
from proofcheck.notes.reader import Reader, read, read_notes
from proofcheck.notes.single import parse_latex
from proofcheck.notes.verdicts import check_passage

__all__ = ["Excerpt", "Passage", "Reader", "check_passage", "parse_latex", "read", "read_notes"]
