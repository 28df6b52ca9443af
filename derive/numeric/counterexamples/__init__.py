"""A point where a claim fails: made simple, and written out."""
