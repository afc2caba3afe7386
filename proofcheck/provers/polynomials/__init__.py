"""Certificates for polynomial inequalities. Nothing here knows what the atoms stand for."""
