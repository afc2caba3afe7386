"""What a goal ranges over: shapes of model, and the way from raw numbers to each."""
