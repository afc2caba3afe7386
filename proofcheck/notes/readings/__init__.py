"""A step of a passage to the claims that it may mean."""
