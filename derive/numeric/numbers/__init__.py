"""Exact and ball arithmetic, with derivatives, integrals and roots. It knows nothing of terms."""
