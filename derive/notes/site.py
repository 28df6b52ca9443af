"""Macros that a Markdown page gets from its site: MathJax, KaTeX, Quarto, Jekyll and MyST.

Configurations come as JavaScript, YAML, HTML and Python. None is run or parsed as such: we
look for TeX definitions, and for `name: "TeX"` pairs after the word "macros".
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from glob import escape, glob

from derive.notes.delimiters import FRONT_MATTER
from derive.notes.expander import Scope
from derive.notes.folder import Folder
from derive.notes.macros import counted, define, macro
from derive.notes.source import File
from derive.notes.tokens import tokenize

CONFIGURATIONS = ("_config.yml", "_quarto.yml", "_output.yml", "myst.yml", "mkdocs.yml", "conf.py")
BOOK_SUFFIXES = (".rmd", ".qmd")  # bookdown and Quarto print a folder as one, index page first
TEMPLATE_FOLDERS = {"_layouts": "*.html", "_includes": "*.html", "_static": "*[mM]ath*.js"}

_NAMED_FILE = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.(?:tex|sty|html|js|yml)\b")
_INCLUDED = re.compile(r"\{\{< *include +([\w./-]+)|child *= *[\"']([\w./-]+)")
_SCRIPT = re.compile(r"<script\b[^<>]*>((?:[^<]|<(?!/?script))*+)</script>")
_TABLE = re.compile(r"[mM]acros|^ *math:", re.MULTILINE)
_ENTRY = re.compile(
    r"""
    (?<![\w\\])\\{0,2}(?P<name>[A-Za-z]++)["']?[ ]*:\s*+(?:[\[-]\s*+)?
    (?: "(?P<double>(?:[^"\\\n]|\\.)*+)" | '(?P<single>[^'\n]*+)' | (?P<bare>\\.*) )
    (?:\s*,\s*\d\s*,\s*["'](?P<default>[^"'\n]*)["'])?
    """,
    re.VERBOSE,
)


def learn_configuration(text: str, scope: Scope) -> None:
    """Take the macros from a style file, a template or a configuration."""
    scope.learn(_unescaped(text) if "\\\\newcommand" in text else text)
    table = _TABLE.search(text)
    for entry in _ENTRY.finditer(text, table.end()) if table else ():
        body = _unescaped(entry["double"] or entry["single"] or entry["bare"] or "")
        if re.search(r"[\\^{]|#\d", body):
            count = max(map(int, re.findall(r"#([1-9])", body)), default=0)
            meaning = macro(counted(count, entry["default"]), tokenize(body))
            define(scope.macros, {"\\" + entry["name"]: meaning})


def learn_site(page: File, opening: str, folder: Folder, scope: Scope) -> None:
    """Take the macros that are in force at the top of a page. The nearest definition wins.

    `opening` is the page's text or its first cell, where front matter would stand.
    """
    for directory in reversed(folder.ancestors(page.path)):
        for file in _site_files(directory, folder):
            learn_configuration(file.raw, scope)
    here, suffix = os.path.dirname(page.path), os.path.splitext(page.path)[1]
    if suffix.lower() in BOOK_SUFFIXES and os.path.basename(page.path) != f"index{suffix}":
        for index in folder.readable([os.path.join(here, f"index{suffix}")]):
            _learn_page(index, index.raw, folder, scope)
            scope.learn(index.raw)
    _learn_page(page, opening, folder, scope)


def _learn_page(page: File, opening: str, folder: Folder, scope: Scope) -> None:
    front_matter = found[0] if (found := FRONT_MATTER.match(opening)) else ""
    here = os.path.dirname(page.path)
    included = ("".join(names) for names in _INCLUDED.findall(page.raw))
    named = [os.path.join(here, name) for name in [*_NAMED_FILE.findall(front_matter), *included]]
    for file in folder.readable(dict.fromkeys(named)):
        learn_configuration(file.raw, scope)
    for text in [front_matter, *_SCRIPT.findall(page.raw)]:
        learn_configuration(text, scope)


def _site_files(directory: str, folder: Folder) -> Iterator[File]:
    for name, pattern in TEMPLATE_FOLDERS.items():
        if os.path.isdir(templates := os.path.join(directory, name)):
            yield from folder.readable(sorted(glob(os.path.join(escape(templates), pattern))))
    for configuration in folder.readable(os.path.join(directory, name) for name in CONFIGURATIONS):
        names = dict.fromkeys(_NAMED_FILE.findall(configuration.raw))
        homes = directory, os.path.join(directory, "docs")  # MkDocs names its scripts from there
        yield from folder.readable(os.path.join(home, name) for home in homes for name in names)
        yield configuration


def _unescaped(text: str) -> str:
    """The value of a string literal, in a language that doubles backslashes or one that doesn't."""
    return text.replace("\\\\", "\\") if re.search(r"\\\\[A-Za-z{|,]", text) else text
