"""Guessing which inequalities bear on a goal. Each is proved only if the goal's proof turns out to use it."""
