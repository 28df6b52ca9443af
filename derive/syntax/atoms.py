"""The syntax tree. As in TeX, a formula is a list of atoms, and each atom carries its scripts."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from derive.syntax.spellings import RELATIONS

Kind: TypeAlias = Literal[
    "number",
    "letter",  # x, \alpha, \mathcal{L}
    "word",  # an upright name, without its font: log, Var, RSS
    "text",  # prose; that of an `\intertext` has its formulas as parts
    "sign",  # operators, relations, punctuation, layout, and brackets that found no partner
    "group",  # `text` is the two brackets, empty for braces, or `.|` for a value at a point
    "command",  # \frac, \sqrt, an accent; its arguments are the parts
    "table",  # `text` is "matrix", "cases", or "rows" of neither; each part is a row
    "unknown",  # its parts are the braces that follow it
]

# Spaces, in eighteenths of a quad.
WIDE = 10  # enough to set two things apart
NEW_ROW = 1000


@dataclass(slots=True, eq=False)
class Atom:
    kind: Kind
    text: str
    start: int
    end: int  # with the scripts
    parts: list[Atoms] = field(default_factory=list)
    sub: Atoms | None = None
    sup: Atoms | None = None
    primes: int = 0
    bold: bool = False
    core_end: int = 0  # without the scripts
    space: int = 0  # typed before it
    braces: tuple[Brace, ...] = ()  # the labelled ones that begin with it
    sign: str = field(init=False)  # the text, if this is a sign

    def __post_init__(self) -> None:
        self.core_end = self.core_end or self.end
        self.sign = self.text if self.kind == "sign" else ""

    def respell(self, text: str) -> None:
        """Make a sign another sign."""
        self.text = self.sign = text

    @property
    def bare(self) -> bool:
        return self.sub is None and self.sup is None and not self.primes

    def take_scripts(self, other: Atom) -> None:
        self.sub = other.sub if other.sub is not None else self.sub
        self.sup = other.sup if other.sup is not None else self.sup
        self.primes += other.primes


Atoms: TypeAlias = list[Atom]


class Brace(NamedTuple):
    """`\\underbrace{held}_{label}`."""

    held: Atoms
    label: Atoms


def walk(atoms: Atoms) -> Iterator[Atom]:
    """Every atom, with those in parts and scripts."""
    for atom in atoms:
        yield atom
        for inner in (*atom.parts, atom.sub, atom.sup):
            if inner:
                yield from walk(inner)


def following(atoms: Atoms, place: int) -> Atom | None:
    return atoms[place + 1] if place + 1 < len(atoms) else None


def has(atoms: Atoms, *signs: str) -> bool:
    """Whether one of these signs stands outside all brackets and scripts."""
    return not {atom.sign for atom in atoms}.isdisjoint(signs)


def relates(atoms: Atoms) -> bool:
    return not RELATIONS.keys().isdisjoint([atom.sign for atom in atoms])


def span_of(atoms: Atoms) -> tuple[int, int]:
    return atoms[0].start, atoms[-1].end


def split(atoms: Atoms, signs: Container[str]) -> list[Atoms]:
    """The stretches between the given signs."""
    pieces: list[Atoms] = [[]]
    for atom in atoms:
        if atom.sign in signs:
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return pieces
