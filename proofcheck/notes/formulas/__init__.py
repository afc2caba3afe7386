"""Tokens to shapes: what a formula looks like, before anything is known of what its letters mean."""
