"""The checker in an editor.

server     the protocol's messages
session    which claim to check next, and when to give up stale work
worker     a process that reads or checks, so that the server stays free to answer
document   an open file, and what is known of its claims
edits      where an edit leaves what was known
formulas   notes, read in full or one formula at a time
"""
