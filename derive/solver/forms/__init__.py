"""Algebra that keeps the brackets and sums of the author, so that its results can be shown."""
