"""Shapes to the notation's trees.

`letters` finds what each letter is, the `translator` builds trees, and its `ledger` declares what they use.
"""
