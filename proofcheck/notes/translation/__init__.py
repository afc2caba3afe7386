"""Shapes to the notation's trees.

`letters` finds what each letter is. The `grammar` builds trees with a module for each kind of thing, whose
functions take the `translator` as `t`. Its `ledger` notes what the trees use, and `premises` declares that.
"""
