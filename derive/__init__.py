"""A linter for mathematical derivations."""
