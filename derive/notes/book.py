"""Find the root file that includes a chapter, and what it has defined by then."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from glob import escape, glob
from pathlib import PurePath
from typing import NamedTuple

from derive.notes.builder import Builder
from derive.notes.expander import Scope
from derive.notes.folder import Folder
from derive.notes.latex import BEGIN_DOCUMENT, Document
from derive.notes.macros import DEFINER
from derive.notes.source import File, Source

_NAMED = re.compile(r"%.*|[{/]([^{}/\\\n]+?)(?:\.tex)?[\" ]*\}|\\input +(?:\S*/)?([\w-]+)")
_IS_SUBFILE = re.compile(r"\\documentclass\[[^]]*\]\{subfiles\}")
_HAS_SECTIONS = re.compile(r"\\(?:chapter|(?:sub)*section)\*?\{|\\begin\{(?:equation|align)")


def read_latex(file: File, out: Builder, folder: Folder, scope: Scope) -> None:
    document = Document(out, scope, folder, [os.path.dirname(file.path)])
    if not _is_root(file) and (before := _read_up_to(file, document)):
        out.transcript += before.out.transcript
        document = replace(before, out=out, follows=document.follows, seen=set(), depth=0)
    document.search_path += [os.path.dirname(file.path), *folder.ancestors(file.path)]
    document.read(file)


class _Reached(Exception):
    """Reading has come to the chapter."""


def _read_up_to(chapter: File, document: Document) -> Document | None:
    """The nearest book that includes a chapter, read as far as that. Else the only one near."""
    folder, target = document.folder, os.path.realpath(chapter.path)

    def opened(root: File) -> Document:
        scope = Scope(dict(document.scope.macros))
        return Document(
            Builder(Source(root, root.raw)), scope, folder, [os.path.dirname(root.path)]
        )

    def stop_at_chapter(file: File) -> bool:
        if os.path.realpath(file.path) == target:
            raise _Reached
        return True

    for root in folder.readable(possible_roots(chapter.path, folder)):
        book = replace(opened(root), follows=stop_at_chapter)
        try:
            book.read(root, silent=True)
        except _Reached:
            return book
    for directory in folder.ancestors(chapter.path):
        if roots := [near.path for near in _outlines(directory, "", folder) if near.is_root]:
            for root in folder.readable(roots if len(roots) == 1 else []):
                book = replace(opened(root), follows=_is_set_up, seen={target})
                book.read(root, silent=True)
                return book
            break
    return None


def _is_set_up(file: File) -> bool:
    """Whether a file is part of the set-up, and not another chapter with macros of its own."""
    definitions = len(DEFINER.findall(file.raw))
    return definitions >= len(_HAS_SECTIONS.findall(file.raw))


def possible_roots(path: str, folder: Folder) -> Iterator[str]:
    """The root files that name a chapter, or name a file that does, nearest first.

    They are sought in the folders above it and one level below those. Only reading one tells
    whether it does include the chapter.
    """
    if (own := _outline(path, folder)) is None or own.is_root:
        return
    wanted = {PurePath(path).stem}
    others: dict[str, _Outline] = {}
    for directory in folder.ancestors(path):
        for below in ("", "*"):
            others |= {near.path: near for near in _outlines(directory, below, folder)}
            while naming := [near for near in others.values() if near.names & wanted]:
                for near in naming:
                    del others[near.path]
                    if near.is_root:
                        yield near.path
                    else:
                        wanted.add(PurePath(near.path).stem)


class _Outline(NamedTuple):
    path: str
    is_root: bool
    names: frozenset[str]  # all that could be the name of an included file


def _is_root(file: File) -> bool:
    return bool(BEGIN_DOCUMENT.search(file.raw)) and not _IS_SUBFILE.search(file.raw)


def _outlines(directory: str, below: str, folder: Folder) -> Iterator[_Outline]:
    paths = sorted(glob(os.path.join(escape(directory), below, "*.[tT][eE][xX]")))
    return filter(None, (_outline(os.path.normpath(path), folder) for path in paths))


def _outline(path: str, folder: Folder) -> _Outline | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _remembered(path, folder.root, status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4096)
def _remembered(path: str, root: str | None, *version: int) -> _Outline | None:
    """Kept by time and size, as every chapter in a folder asks about all the others."""
    for file in Folder(root).readable([path]):
        names = frozenset(map("".join, _NAMED.findall(file.raw)))
        return _Outline(path, _is_root(file), names)
    return None
