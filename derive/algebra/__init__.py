"""Symbolic algebra for any size: proofs, simplification and solving, by one normal form.

Read `form/poly.py` for the form, `core/normal.py` for the way into it and `deciding/zero.py` for
what happens when two forms differ. All work is counted, so no answer depends on the machine.
"""

from derive.algebra.proof import Proof, prove
from derive.algebra.questions import (
    collect,
    depends_on,
    is_definite,
    is_nonnegative,
    is_positive,
    is_semidefinite,
    simplify,
    solve,
)

__all__ = [
    "Proof",
    "collect",
    "depends_on",
    "is_definite",
    "is_nonnegative",
    "is_positive",
    "is_semidefinite",
    "prove",
    "simplify",
    "solve",
]
