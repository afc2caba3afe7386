"""Real inequalities: polynomial certificates, calculus in one variable, and tactics that use them."""

# The tactics here and the search for derivations call each other, and the search must be loaded first.
import proofcheck.provers.derivation  # noqa: F401
