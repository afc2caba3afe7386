"""Small edits to a step: forwards they repair a slip, backwards they plant one for an exercise."""
