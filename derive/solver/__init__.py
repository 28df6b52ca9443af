"""Derive what a note asks for, and write the working as a note that the checker can prove.

`verbs.py` is the way in. The methods (`optimum`, `posterior`, `closed_forms`) work on the sums of
products in `products.py`, which keep the author's brackets and sums. They leave signs, moments and
integrals to `derive.algebra`, and scalar equations to SymPy.
"""

from derive.context.asks import asks
from derive.notes import Note
from derive.solver.solution import AskError, Derivation, Result, Solution

__all__ = ["AskError", "Derivation", "Result", "Solution", "solve"]


def solve(note: Note) -> Solution:
    """Work out every ask of the note. Raises AskError."""
    if not (found := asks(note)):
        return Solution(note, ())
    from derive.solver.verbs import work_out  # SymPy loads only for a note that asks.

    return Solution(note, work_out(note, found))
