"""Cuts files into pieces: prose, formulas with their macros expanded, structure, and our own comments."""
