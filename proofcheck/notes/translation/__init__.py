"""Shapes to the notation's trees.

`letters` finds what each letter is, and the `translator` builds trees with a module for each kind of thing,
whose functions take it as `t`. Its `ledger` notes what the trees use, and `premises` declares that.
"""
