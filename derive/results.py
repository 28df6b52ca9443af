"""What a check finds: plain data that every output format and the cache share.

Positions are 1-based characters of the raw file; an end column is exclusive.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["proved", "tested", "refuted", "given", "unchecked"]
VERDICTS: tuple[Verdict, ...] = ("refuted", "proved", "tested", "given", "unchecked")
OUR_BUG = "this is a bug in derive"


def our_bug(fault: Exception) -> str:
    """The reason given for a step that we failed on."""
    return f"{OUR_BUG}: {type(fault).__name__}: {fault}"


@dataclass(frozen=True)
class Region:
    """A stretch of a file."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Edit(Region):
    """Replace the region by `text`, which is already escaped as the file needs."""

    text: str


@dataclass(frozen=True)
class Fix:
    """A repair that was checked before it was offered."""

    edits: tuple[Edit, ...]
    latex: str  # the mended side of the step
    hint: str  # what changes, in words
    verdict: Literal["proved", "tested"]
    carried: tuple[Edit, ...] = ()  # the same repair where other lines copy the slip
    safe: bool = False  # the note bears it out, so plain `derive fix` applies it


@dataclass(frozen=True)
class Counterexample:
    """A point where a step fails. Values read like `-1/2` or `[[1, 0], [0, 2]]`."""

    values: dict[str, str]  # by each symbol's LaTeX
    left: str
    right: str


@dataclass(frozen=True)
class Curve:
    """Two quantities against one variable, for a plot."""

    variable: str  # LaTeX
    points: tuple[float, ...]
    left: tuple[float, ...]
    right: tuple[float, ...]


@dataclass(frozen=True)
class Step(Region):
    """One relation between neighbours in a chain, from its sign to the end of its right side."""

    verdict: Verdict
    left: str  # LaTeX, with macros expanded
    relation: str
    right: str
    reason: str  # the method, the test, the fault or the obstacle; maths stands in `$...$`
    assumes: tuple[str, ...] = ()  # likewise
    suspect: bool = False  # unchecked, but it fails as read; `reason` then asks the one question
    answer: str | None = None  # for a suspect: what to `assume` in a comment if the answer is yes
    counterexample: Counterexample | None = None  # wherever a step fails as read
    fix: Fix | None = None
    other_fixes: tuple[Fix, ...] = ()  # different repairs that would do as well
    survives: bool | None = None  # for a refuted step: is its chain's result right anyway?
    curve: Curve | None = None
    left_region: Region | None = None
    cell: int | None = None  # in a notebook, 1-based
    cell_line: int | None = None


@dataclass(frozen=True)
class FileResult:
    """The steps of one file, in reading order."""

    path: str
    steps: tuple[Step, ...]
