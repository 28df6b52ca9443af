"""A report as a tree, which the HTML and the LaTeX template both walk."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

from derive.results import Curve, Step

# A step's kind is its verdict, but that suspects are set apart from the other unchecked steps.
FAILURES = ("refuted", "suspect")
FINDINGS = (*FAILURES, "unchecked")
KINDS = (*FAILURES, "proved", "tested", "given", "unchecked")


class Piece(NamedTuple):
    """A stretch of a formula that no line break divides."""

    tex: str
    mathml: str
    width: float  # roughly, in letters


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


@dataclass(eq=False)
class Check:
    """What the report says of one step."""

    step: Step
    place: str  # its file and line
    claim: Formula
    reason: Phrase
    assumes: Phrase
    details: list[tuple[str, Sequence[Node]]]  # each with its label
    plot: Plot | None
    page: str = ""
    anchor: str = ""
    previous: Check | None = None  # the neighbouring findings of its kind
    following: Check | None = None

    @property
    def kind(self) -> str:
        return "suspect" if self.step.suspect else self.step.verdict

    @property
    def is_finding(self) -> bool:
        return self.kind in FINDINGS

    @property
    def fails(self) -> bool:
        return self.kind in FAILURES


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
    anchor: str = ""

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


@dataclass(frozen=True)
class Image:
    tag: ClassVar[str] = "image"
    address: str  # a `data:` address for the page
    file: tuple[str, bytes] | None  # the suffix and content of a file that pdflatex can show
    name: str
    description: str
    width: str  # as a share of the line, if the note says


@dataclass(eq=False)
class Element:
    """A paragraph, list, emphasis or the like. `prose/tree.py` lists the tags."""

    tag: str
    children: list[Node] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "")


Node: TypeAlias = str | Formula | Display | Remarks | Plot | Image | Element


@dataclass(eq=False)
class Page:
    """A note, or one chapter of a book."""

    name: str  # its path in the output folder, without a suffix
    title: list[Node]
    body: list[Node]
    byline: list[Node] = field(default_factory=list)
    anchor: str = ""
    checks: list[Check] = field(default_factory=list)

    @property
    def headings(self) -> list[Element]:
        return [heading for heading in elements(self.body) if heading.tag in ("h2", "h3")]


@dataclass(frozen=True)
class Report:
    source: str  # the note's path below the folder that the notes share
    pages: list[Page]  # the first holds what comes before the chapters
    warnings: list[Phrase]
    script: str  # in which SymPy replays the note

    @property
    def script_name(self) -> str:
        """Its path in the output folder. With two dots, it can hide no module that it imports."""
        return f"{self.pages[0].name}.replay.py"

    @property
    def checks(self) -> list[Check]:
        return [check for page in self.pages for check in page.checks]


def element(tag: str, *children: Node, **attributes: str) -> Element:
    return Element(tag, list(children), attributes)


def descendants(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes and all that is in them, in reading order."""
    for node in nodes:
        yield node
        if isinstance(node, Element):
            yield from descendants(node.children)


def elements(nodes: Iterable[Node]) -> Iterator[Element]:
    return (node for node in descendants(nodes) if isinstance(node, Element))


def plain(nodes: Iterable[Node]) -> str:
    """The words of some nodes, with formulas as their source."""
    leaves = (node.source if isinstance(node, Formula) else node for node in descendants(nodes))
    return "".join(leaf for leaf in leaves if isinstance(leaf, str))


def counts(checks: Iterable[Check]) -> dict[str, int]:
    """How many steps there are of each kind that occurs."""
    found = Counter(check.kind for check in checks)
    return {kind: found[kind] for kind in KINDS if found[kind]}
