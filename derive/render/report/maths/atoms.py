"""The parts of a formula, as a report spells them.

Invariant: an atom's `tex` is balanced, and holds only commands of `commands.py` and characters
that TeX does not obey. Nothing is copied from the note unexamined.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

ROW_END, TAB = r"\\", "&"

_ENDS_IN_NAME = re.compile(r"\\[A-Za-z]+\Z")


@dataclass(frozen=True)
class Atom:
    """A symbol, group or command, with its arguments and scripts."""

    tex: str
    start: int  # in the text that was parsed
    end: int
    width: float = 1  # roughly, in letters
    kind: Literal["symbol", "relation", "tag", "fence", "alignment", "rows"] = "symbol"
    parts: tuple[Atom, ...] = ()  # what may stand in place of a fence, an alignment or rows


def spell(atoms: Sequence[Atom]) -> str:
    parts = [""]
    for tex in (atom.tex for atom in atoms if atom.tex and atom.kind != "tag"):
        fuses = (tex[0].isalpha() or tex[0] == "*") and _ENDS_IN_NAME.search(parts[-1][-32:])
        is_option = parts[-1] == ROW_END and tex[0] in "[*"
        parts.append(f" {tex}" if fuses else f"{{}}{tex}" if is_option else tex)
    return "".join(parts)


def width(atoms: Sequence[Atom]) -> float:
    """That of the widest row."""
    rows = [0.0]
    for atom in atoms:
        rows[-1] += atom.width
        if atom.tex == ROW_END:
            rows.append(0)
    return max(rows)
