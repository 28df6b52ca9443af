"""Decide whether a failing step is the author's slip, or may be our ignorance.

A counterexample refutes only if nothing unread could explain it: either every symbol is
understood, or one small repair makes the step hold.
"""
