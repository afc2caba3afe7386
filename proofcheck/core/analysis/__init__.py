"""The meaning of claims with vectors, matrices, derivatives, integrals, series, limits or named laws.

terms        their terms, each a matrix of some shape
functions    the one table of functions of numbers
derivatives  the chain rule
laws         the one table of named laws, and means under them
goals        declarations and statements
scope, operators, chance, information, families, statements, elaborate    from the tree to a goal
unrolling    a term at given sizes, entry by entry
"""
