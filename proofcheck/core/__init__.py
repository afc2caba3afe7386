"""What a claim means: typed, and unfolded into the few operators that evaluator and provers share."""
