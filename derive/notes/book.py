"""A chapter gets its macros from the root file that includes it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from glob import escape, glob

from derive.notes.builder import Builder
from derive.notes.expander import Scope
from derive.notes.folder import Folder
from derive.notes.latex import BEGIN_DOCUMENT, Document
from derive.notes.macros import DEFINER
from derive.notes.source import File, Source

_INCLUDE = re.compile(r"%.*|\\(?:input|include|subfile)(?:\s*\{| +)([^{}\\\n]*[^{}\\\s])")
_IS_SUBFILE = re.compile(r"\\documentclass\[[^]]*\]\{subfiles\}")
_HAS_SECTIONS = re.compile(r"\\(?:chapter|(?:sub)*section)\*?\{|\\begin\{(?:equation|align)")


def read_latex(file: File, out: Builder, folder: Folder, scope: Scope) -> None:
    document = Document(out, scope, folder, [os.path.dirname(file.path)])
    is_chapter = not BEGIN_DOCUMENT.search(file.raw) or _IS_SUBFILE.search(file.raw)
    if is_chapter and (root := _root_file(file, folder)):
        document.search_path.insert(0, os.path.dirname(root.path))
        before = replace(document, out=Builder(Source(root, root.raw)), follows=_is_set_up)
        before.seen = {os.path.realpath(file.path)}
        before.read(root, silent=True)
    document.search_path += folder.ancestors(file.path)
    document.read(file)


def _is_set_up(file: File) -> bool:
    """Whether a file is part of the set-up, and not another chapter with macros of its own."""
    definitions = len(DEFINER.findall(file.raw))
    return definitions >= len(_HAS_SECTIONS.findall(file.raw))


def _root_file(chapter: File, folder: Folder) -> File | None:
    """The nearest document that includes a chapter, else the only one that is near.

    It is cut off where it reaches the chapter, as later definitions do not apply.
    """
    target = os.path.realpath(chapter.path)
    nearest: list[File] = []
    for directory in folder.ancestors(chapter.path):
        paths = sorted(glob(os.path.join(escape(directory), "*.[tT][eE][xX]")))
        files = folder.readable(path for path in paths if _may_be_root(path, folder))
        roots = [file for file in files if os.path.realpath(file.path) != target]
        for root in roots:
            seen: set[str] = set()
            for offset, path in _includes(root, root, folder):
                if _leads_to(target, path, root, folder, seen):
                    return File(root.path, root.raw[:offset])
        nearest = nearest or roots
    return nearest[0] if len(nearest) == 1 else None


def _may_be_root(path: str, folder: Folder) -> bool:
    if not os.path.isfile(path):
        return False
    status = os.stat(path)
    return _is_document(os.path.abspath(path), folder.root, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4096)
def _is_document(path: str, root: str | None, *version: int) -> bool:
    """Remembered by time and size, as every chapter in a folder asks about all the others."""
    texts = (file.raw for file in Folder(root).readable([path]))
    return any(BEGIN_DOCUMENT.search(text) and not _IS_SUBFILE.search(text) for text in texts)


def _includes(file: File, root: File, folder: Folder) -> Iterator[tuple[int, str]]:
    """The offset of each include in a file, and the real path that it names."""
    folders = [os.path.dirname(root.path), os.path.dirname(file.path)]
    for match in _INCLUDE.finditer(file.raw):
        if match[1] and (path := folder.find([f"{match[1]}.tex", match[1]], folders)):
            yield match.start(), os.path.realpath(path)


def _leads_to(target: str, start: str, root: File, folder: Folder, seen: set[str]) -> bool:
    """Whether a file is the target or includes it, however indirectly."""
    paths = [start]
    while paths and target not in paths:
        fresh = sorted(set(paths) - seen)
        seen.update(fresh)
        files = folder.readable(fresh)
        paths = [path for file in files for _, path in _includes(file, root, folder)]
    return bool(paths)
