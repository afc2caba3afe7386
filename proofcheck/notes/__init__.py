"""Checks LaTeX, Markdown and notebooks as they are written. The stages, in order:

documents    cuts files into prose, formulas with their macros expanded, and structure
formulas     parses a formula into chains of relations between shapes, which are untyped syntax trees
context      finds the chains that are asserted, and what the text says of their letters: passages
incremental  does that a chunk at a time through the cache; `excerpts` adds the lines that each may use
sampling     tries a step on numbers, and `slips` looks for evidence that a false one is a slip
readings     builds the claims that a step may mean, by `rewriting` its shapes and their `translation`
trial        puts those to the checker until one holds; `hypotheses` are what would make a false one true
verdicts     gives one to each of the `steps` of a passage, from its `outcomes` and `failures`

Only the reading is imported here, since a document whose verdicts are all in the cache needs no more.
"""

from proofcheck.notes.excerpts import Excerpt
from proofcheck.notes.passage import Passage
from proofcheck.notes.reader import Reader, read, read_notes

__all__ = ["Excerpt", "Passage", "Reader", "read", "read_notes"]
