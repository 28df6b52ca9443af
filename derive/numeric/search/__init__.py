"""Finding points that satisfy the facts, and comparing the sides of a claim there."""
