"""What an author does with a report: asks about a line, mends the flags, and keeps the steps as tests.

checked      a document with its results, and the hints that were tried on them
explanation  one line's story, with the `symbols` of its steps
fixes        the edits that settle a flag; `saving` writes one, and `flags` walks through them
extraction   notes as a claims file
"""
