"""Evidence that a step is a slip, rather than a truth that rests on something unread.

edits        the small changes that a tired author makes, and `near_misses` those that make a false step hold
forms        formulas that are ill-formed whatever their letters mean
"""
