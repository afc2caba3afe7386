"""LaTeX, Markdown and notebooks to claims.

documents  files to pieces: prose, formulas with their macros expanded, and structure
formulas   a formula's tokens to chains of shapes
context    which chains are claims, and what the text says of their letters: passages
stretches  the same, a stretch at a time through the cache: excerpts, which are packed passages
readings   a passage to the claims that it may mean, by `rewriting` its shapes and their `translation`
trial      those claims to the checker, until one holds
excuses    what a step that fails is called, and `rescues` what would make it true
verdicts   each step in the light of its repairs and of its chain
"""

from proofcheck.notes.excerpt import Excerpt
from proofcheck.notes.passage import Passage
from proofcheck.notes.reader import read, read_excerpts
from proofcheck.notes.single import parse_latex
from proofcheck.notes.verdicts import check_passage

__all__ = ["Excerpt", "Passage", "check_passage", "parse_latex", "read", "read_excerpts"]
