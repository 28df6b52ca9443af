"""Test claims at random points that satisfy the facts, with exact or ball arithmetic."""

from derive.numeric.counterexamples.disagreement import Disagreement
from derive.numeric.evaluation import constant, draw, evaluate, simulate
from derive.numeric.examination import Agreement, Undecided, examine

__all__ = [
    "Agreement",
    "Disagreement",
    "Undecided",
    "constant",
    "draw",
    "evaluate",
    "examine",
    "simulate",
]
