"""Sums, integrals, limits, derivatives and optima."""
