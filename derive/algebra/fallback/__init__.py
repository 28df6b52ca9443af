"""SymPy under a budget, for what the normal form is blind to."""
