"""Symbolic algebra for any size: proofs, simplification and signs, by one normal form.

Read `form/poly.py` for the form, `core/normal.py` for the way into it and `deciding/zero.py` for
what happens when two forms differ. All work is counted, so no answer depends on the machine.
"""

from derive.algebra.proof import Proof, prove
from derive.algebra.questions import (
    is_definite,
    is_nonnegative,
    is_positive,
    is_semidefinite,
    simplify,
)

__all__ = [
    "Proof",
    "is_definite",
    "is_nonnegative",
    "is_positive",
    "is_semidefinite",
    "prove",
    "simplify",
]
