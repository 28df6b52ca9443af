"""A report as a tree, which the HTML and the LaTeX template both walk."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

from derive.results import VERDICTS, Curve, Step, Verdict


class Piece(NamedTuple):
    """A stretch of a formula that no line break divides."""

    tex: str
    mathml: str
    wide: bool  # it may not fit a phone


@dataclass(frozen=True)
class Formula:
    tag: ClassVar[str] = "formula"
    source: str
    pieces: tuple[Piece, ...] = ()  # none if it cannot be typeset
    display: bool = False  # whether it has the large style of a display
    checks: tuple[Check, ...] = ()  # its steps, if it stands in a sentence

    @property
    def tex(self) -> str:
        return " ".join(piece.tex.removeprefix(r"{}\,") for piece in self.pieces)


Phrase: TypeAlias = list[str | Formula]


@dataclass(frozen=True)
class Plot:
    """The left of a curve as a solid line, and its right dashed or, if simulated, as dots."""

    tag: ClassVar[str] = "plot"
    curve: Curve
    variable: Formula
    caption: Phrase
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class Check:
    """What the report says of one step."""

    anchor: str
    step: Step
    claim: Formula
    reason: Phrase
    assumes: Phrase
    details: list[tuple[str, Phrase]]  # each with its label
    plot: Plot | None

    @property
    def verdict(self) -> Verdict:
        return self.step.verdict

    @property
    def is_finding(self) -> bool:
        return self.verdict in ("refuted", "unchecked")


@dataclass(frozen=True)
class Row:
    """A line of a display. Without a left side it spans both columns."""

    left: Formula | None
    right: Formula
    number: Formula | None
    line: int
    checks: list[Check]  # the steps whose sign is here
    continues: bool = False  # whether it only finishes a step of the row above


@dataclass(frozen=True)
class Display:
    tag: ClassVar[str] = "display"
    rows: list[Row]

    @property
    def groups(self) -> list[list[Row]]:
        """Each row with those that continue it. Remarks on its steps follow them all."""
        groups: list[list[Row]] = []
        for row in self.rows:
            if not (row.continues and groups):
                groups.append([])
            groups[-1].append(row)
        return groups


@dataclass(frozen=True)
class Remarks:
    """The steps inside the sentences of a paragraph."""

    tag: ClassVar[str] = "remarks"
    checks: list[Check]


@dataclass(eq=False)
class Element:
    """A paragraph, list, emphasis or the like, under its name in HTML."""

    tag: str
    label: str = ""  # a theorem's kind, an item's number or a paragraph's line
    children: list[Node] = field(default_factory=list)


Node: TypeAlias = str | Formula | Display | Remarks | Plot | Element


@dataclass(frozen=True)
class Report:
    source: str  # the note's file name
    title: list[Node]
    body: list[Node]
    checks: list[Check]
    warnings: list[Phrase]

    @property
    def plain_title(self) -> str:
        return plain(self.title)

    @property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(check.verdict for check in self.checks)
        return {verdict: found[verdict] for verdict in VERDICTS}


def plain(nodes: list[Node]) -> str:
    """The words of some nodes, with formulas as their source."""
    words = []
    for node in nodes:
        match node:
            case str(text) | Formula(source=text):
                words.append(text)
            case Element(children=children):
                words.append(plain(children))
    return "".join(words)
