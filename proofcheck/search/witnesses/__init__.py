"""Making a model small and readable."""
