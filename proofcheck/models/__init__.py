"""What a claim ranges over, and the one evaluator for it."""
