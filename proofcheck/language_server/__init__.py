"""The checker in an editor.

server     the protocol's messages
session    which claim to check next, and when to give up stale work
worker     the process that checks, so that the server stays free to answer
document   an open file, and what is known of its claims
fixes      edits that mend a step
"""
