"""The Markdown cells of a Jupyter notebook, with each character's place in the JSON."""

from __future__ import annotations

import json
import re
from collections import defaultdict

from derive.notes.source import File, NoteError, Source, plain

_JSON = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<key>\s*:)?|[][{}]')
_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")


def markdown_cells(file: File) -> list[Source]:
    cells = _cells(file)
    strings = _source_strings(file.raw)
    sources = []
    for number, cell in enumerate(cells, start=1):
        if cell.get("cell_type") == "markdown":
            text = "".join(json.loads(string[0]) for string in strings[number])
            spans = [
                character.span()
                for string in strings[number]
                for character in _CHARACTER.finditer(file.raw, string.start() + 1, string.end() - 1)
            ]
            sources.append(Source(file, plain(text), number, spans))
    return [source for source in sources if source.text]


def _cells(file: File) -> list[dict[str, object]]:
    try:
        notebook = json.loads(file.raw) if file.raw.strip() else {"cells": []}
    except ValueError as error:
        raise NoteError(f"{file.path}: the notebook is not valid JSON: {error}") from error
    except RecursionError as error:
        raise NoteError(f"{file.path}: the JSON is nested too deeply for a notebook") from error
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise NoteError(f"{file.path}: this is not a notebook of format 4: it has no list of cells")
    return cells


def _source_strings(raw: str) -> dict[int, list[re.Match[str]]]:
    """The string literals under each cell's `source` key, by cell number."""
    strings = defaultdict(list)
    keys: list[str] = []  # the current key in each open object, and "" for each open array
    number = 0
    for match in _JSON.finditer(raw):
        if match["key"]:
            keys[-1] = match["string"]
        elif match["string"]:
            if keys[:3] == ['"cells"', "", '"source"']:
                strings[number].append(match)
        elif match[0] in "[{":
            number += keys == ['"cells"', ""]
            keys.append("")
        else:
            keys.pop()
    return strings
