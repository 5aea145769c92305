"""What the built-in problems' `plot` hooks draw. Each picture turns into a summary when it would be too crowded."""
