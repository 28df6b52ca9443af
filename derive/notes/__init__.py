"""Turn Markdown, LaTeX and notebooks into prose and formulas with exact places."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive.notes.book import read_latex
from derive.notes.builder import Builder
from derive.notes.excerpts import Excerpt, Part
from derive.notes.expander import Scope
from derive.notes.folder import Folder
from derive.notes.latex import Document
from derive.notes.model import Block, Note, Place
from derive.notes.notebook import markdown_cells
from derive.notes.site import learn_configuration, learn_site
from derive.notes.source import File, NoteError, Source

__all__ = [
    "SUFFIXES",
    "Block",
    "Excerpt",
    "Note",
    "NoteError",
    "Part",
    "Place",
    "note_from_text",
    "read_note",
]

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".tex")
_FOREIGN = {".rst": "reStructuredText", ".adoc": "AsciiDoc", ".org": "Org", ".typ": "Typst"}


def read_note(
    path: str | os.PathLike[str],
    *,
    root: str | os.PathLike[str] | None = None,
    macros: Sequence[str] = (),
    unsaved: Mapping[str, str] | None = None,
) -> Note:
    """Read a note. A file whose suffix is neither `.tex` nor `.ipynb` is Markdown.

    Includes and macro files are read only inside `root`. By default that is the working folder
    or, for a note outside it, the note's own. `macros` are texts with further definitions.
    `unsaved` gives, by path, content to read in place of what is on disk.
    """
    path = os.fspath(path)
    if root is None:
        home = os.path.dirname(os.path.abspath(path))
        root = os.curdir if Folder(os.path.realpath(os.curdir)).holds(home) else home
    folder = Folder(os.path.realpath(root), unsaved or {})
    return _read(folder.read(path), folder, macros)


def note_from_text(text: str, name: str = "<text>.md", *, macros: Sequence[str] = ()) -> Note:
    """Read a note that is in no file, in the format that `name` suggests. No file is opened."""
    return _read(File.of(name, text), Folder(None), macros)


def _read(file: File, folder: Folder, macros: Sequence[str]) -> Note:
    out, scope = Builder(Source(file, file.raw)), Scope()
    suffix = os.path.splitext(file.path)[1].lower()
    for text in macros:
        learn_configuration(text, scope)
    if suffix == ".tex":
        read_latex(file, out, folder, scope)
        return out.note()
    from derive.notes.markdown import MarkdownReader  # LaTeX need not wait for markdown-it

    if suffix in _FOREIGN:
        out.warn(0, f"{_FOREIGN[suffix]} is read as Markdown, so some formulas may not be checked")
    sources = markdown_cells(file) if suffix == ".ipynb" else [out.source]
    learn_site(file, sources[0].text if sources else "", folder, scope)
    for source in sources:
        out.source = source
        MarkdownReader(Document(out, scope, folder, [os.path.dirname(file.path)])).read()
    return replace(out.note(), macros=scope.macros)
