"""A step tried on numbers, with every part that is not understood given an arbitrary meaning.

In `int f(x) (a + b) dx = (a + b) int f(x) dx`, the function is a random smooth one and the integral is a
sum over a few points. If the sides agree in several such interpretations, the step is tested. This costs
under a millisecond, so the same is done for each small edit of a step that fails. Nothing here proves or
refutes.

terms           the trees that are evaluated, which `resolving` makes of shapes
signature       what each letter of a step is; `ranks` tells vectors and matrices from numbers
interpretation  a value for each letter, and `evaluation`, `chance` and `analysis` one for each term
usual, laws     what some symbols and the named laws mean where the text does not say; `orders` follows `O(·)`
support         the definitions and earlier lines that may explain a step
comparison      whether a relation holds, and `attempts` the readings in which that is asked
"""
