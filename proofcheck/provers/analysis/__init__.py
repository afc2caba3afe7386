"""Real inequalities: polynomial certificates, calculus in one variable, and tactics that use them."""
