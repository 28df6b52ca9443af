"""Formulas as terms whose symbols have no shapes yet."""
