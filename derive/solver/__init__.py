"""Derive what a note asks for, and write the working as a note that the checker can prove."""

from derive.solver.solution import Derivation, Result, Solution
from derive.solver.verbs import AskError, solve

__all__ = ["AskError", "Derivation", "Result", "Solution", "solve"]
