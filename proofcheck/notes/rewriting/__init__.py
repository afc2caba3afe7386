"""Normalises shapes: dots, scopes, shorthands and definitions are each given one spelling."""
