"""Translates shapes into the notation's trees.

`letters` finds what each letter is. The `grammar` builds trees with a module for each kind of thing, whose
functions take the `translator` as `t`. A table of `symbols` notes what the trees use, and `premises`
declares that.
"""
