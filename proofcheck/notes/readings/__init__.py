"""A step of a passage to the claims that it may mean.

Shapes are rewritten by `definitions`, `scopes`, `ellipses` and `sequences`; `letters` finds what each letter
is; the `translator` makes the notation's trees of them, and its `ledger` then declares what they use.
"""
