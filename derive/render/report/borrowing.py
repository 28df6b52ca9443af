"""Macros for a report that its note uses and does not load.

A chapter may have lost its root file, or a site may add its macros in a way that derive cannot
follow. Checking leaves such a command unread, as a guess could give a wrong verdict. A report
takes it from the project's files, if they agree on it, and says so.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from glob import escape, glob
from typing import NamedTuple

from derive.notes import Note
from derive.notes.expander import Scope
from derive.notes.folder import Folder
from derive.notes.macros import DEFINER, Macro
from derive.render.report.maths.parsing import is_known

MAX_BYTES = 300_000  # of a file of macros

_FORMULAS = ("inline", "display")
_SUFFIXES = (".tex", ".sty", ".cls", ".html")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_COMMENT = re.compile(r"(?<!\\)%.*")
_OURS = re.compile(r"\A% Written by `derive report`|checked by derive</div>")
_LOADED = re.compile(
    r"\\(?:usepackage|RequirePackage|documentclass|require)(?:\[[^]]*\])?\{([\w\s,-]*)\}"
)
# Packages whose commands mean something else, or nothing, without them.
_PACKAGES = {
    "physics": r"""
        \def\tr{\operatorname{tr}} \def\Tr{\operatorname{Tr}} \def\rank{\operatorname{rank}}
        \def\erf{\operatorname{erf}} \def\Res{\operatorname{Res}} \def\var{\delta}
        \def\grad{\boldsymbol\nabla} \def\curl{\boldsymbol\nabla\times} \def\laplacian{\nabla^2}
        \def\vdot{\boldsymbol\cdot} \def\cross{\boldsymbol\times} \def\vu#1{\hat{\mathbf{#1}}}
        \def\va#1{\vec{\mathbf{#1}}} \def\order#1{\mathcal{O}\left(#1\right)}
        \def\eval#1{\left.#1\right|} \def\comm#1#2{\left[#1,#2\right]}""",
    "trfsigns": r"""
        \def\e{\mathrm{e}} \def\im{\mathrm{j}}
        \def\laplace{\mathrel{{\circ}\!{-}\!{\bullet}}} \def\fourier{\mathrel{{\circ}\!{-}}}
        \def\Laplace{\mathrel{{\bullet}\!{-}\!{\circ}}} \def\Fourier{\mathrel{{-}\!{\circ}}}""",
    "units": r"""
        \newcommand\unit[2][]{\ensuremath{#1\,\mathrm{#2}}}
        \newcommand\unitfrac[3][]{\ensuremath{#1\,\mathrm{#2}/\mathrm{#3}}}""",
    "ximera": r"""
        \newcommand\answer[2][]{\boxed{#2}} \newcommand\graph[2][]{\text{a graph of }#2}""",
}


class Definition(NamedTuple):
    meaning: Macro
    text: str
    file: str  # nothing for a package's


Definitions = dict[str, list[Definition]]  # by command


class Lender:
    """Reads each file once."""

    def __init__(self) -> None:
        self._in_folder = cache(_in_folder)

    def lend(self, note: Note, folder: Folder) -> tuple[list[str], list[str]]:
        """Definitions to read a note with, and a warning for each file that they come from."""
        lent, names = self._needed(note, folder), defaultdict(list)
        for name, definition in lent.items():
            names[definition.file].append(name)
        warnings = [
            f"{file}: the note does not load this file, so checking does not know"
            f" {', '.join(commands)}; list the file in the setting “macros”"
            for file, commands in names.items()
            if file
        ]
        return [definition.text for definition in lent.values()], warnings

    def _needed(self, note: Note, folder: Folder) -> dict[str, Definition]:
        """The unknown commands of a note's formulas, and those that their definitions use."""
        formulas = (note.text[b.start : b.end] for b in note.blocks if b.kind in _FORMULAS)
        wanted = _unknown("\n".join(formulas))
        if not wanted:
            return {}
        offers = self._offers(note, folder)
        lent: dict[str, Definition] = {}
        while wanted:
            name = wanted.pop(0)
            if name not in lent and len({offer.meaning for offer in offers[name]}) == 1:
                lent[name] = offers[name][0]
                wanted += _unknown(lent[name].text)
        return lent

    def _offers(self, note: Note, folder: Folder) -> Definitions:
        """Those of its packages, or else of the folders above a note and one level below them."""
        offers: Definitions = defaultdict(list)
        for directory in folder.ancestors(note.path):
            for name, definition in self._in_folder(directory, folder.root):
                if definition.file not in note.files:
                    offers[name].append(definition)
        texts = {*note.files.values(), *(passage.source.text for passage in note.transcript)}
        loaded = {
            name.strip()
            for text in texts
            for names in _LOADED.findall(_COMMENT.sub("", text))
            for name in names.split(",")
        }
        for package in sorted(loaded & _PACKAGES.keys()):
            for name, definition in _definitions(_PACKAGES[package], ""):
                offers[name] = [definition]
        return offers


def _unknown(text: str) -> list[str]:
    return [name for name in dict.fromkeys(_COMMAND.findall(text)) if not is_known(name)]


def _in_folder(directory: str, root: str | None) -> list[tuple[str, Definition]]:
    patterns = (os.path.join(escape(directory), below, "*.*") for below in ("", "*"))
    paths = [
        path
        for pattern in patterns
        for path in sorted(glob(pattern))
        if path.endswith(_SUFFIXES) and os.path.isfile(path) and os.path.getsize(path) < MAX_BYTES
    ]
    return [
        found
        for file in Folder(root).readable(paths)
        if not _OURS.search(file.raw)
        for found in _definitions(_COMMENT.sub("", file.raw), file.path)
    ]


def _definitions(text: str, file: str) -> Iterator[tuple[str, Definition]]:
    scope, end = Scope({}), 0
    for match in DEFINER.finditer(text):
        if match.start() >= end:
            scope.macros.clear()
            end = scope.define_at(text, match.start())
            for name, meaning in scope.macros.items():
                yield name, Definition(meaning, text[match.start() : end], file)
