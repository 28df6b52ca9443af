"""From terms to normal forms. `normal.py` is the way in, and each room builds one kind of atom.

This is the one import cycle of the prover, because its mathematics is recursive: a sum is reduced
by signs, a sign may need the normal form of a bound, and that may hold a sum.
"""
