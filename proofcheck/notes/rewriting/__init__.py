"""Shapes to shapes: dots, scopes, shorthands and definitions, each given one spelling."""
