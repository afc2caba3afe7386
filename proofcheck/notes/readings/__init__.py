"""Builds the claims that a step of a passage may mean, for the checker to decide."""
