"""Fractions, powers, other functions of a scalar, and signs."""
