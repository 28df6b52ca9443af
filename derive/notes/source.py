"""Files as text, and positions in them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.results import Region

MAX_MEGABYTES = 10
MAX_NOTEBOOK_MEGABYTES = 100  # notebooks carry their pictures

LINE_END = re.compile(r"\r\n?|\n")
_UNDECODED = re.compile("[\ud800-\udfff]")
_ODD_SPACE = re.compile("[\r\v\f\x85\xa0\u2000-\u200d\u2028\u2029\u202f\u205f\u2060\u3000\ufeff]")


class NoteError(Exception):
    """A file cannot be read as a note. The message is one line and names the file."""


def decode(data: bytes) -> str:
    """Bytes as text, such that `encode(errors="surrogateescape")` gives them back."""
    return data.decode("utf-8", errors="surrogateescape")


def read_text(path: str) -> str:
    """The decoded content of a file that is small enough to be a note."""
    limit = MAX_NOTEBOOK_MEGABYTES if path.lower().endswith(".ipynb") else MAX_MEGABYTES
    try:
        with open(path, "rb") as file:
            data = file.read(limit * 2**20 + 1)
    except OSError as error:
        raise NoteError(f"{path}: {error.strerror}") from error
    if len(data) > limit * 2**20:
        raise NoteError(f"{path}: the file is larger than the limit of {limit} MB")
    return decode(data)


def plain(text: str) -> str:
    """The text with each odd space and undecodable byte replaced by one ordinary character."""
    return _ODD_SPACE.sub(" ", _UNDECODED.sub("\ufffd", text))


@dataclass(frozen=True)
class File:
    """A file's text with `\\n` for line ends and no byte-order mark. Positions stay the same."""

    path: str
    raw: str

    @classmethod
    def of(cls, path: str, content: str) -> File:
        if "\0" in content:
            raise NoteError(f"{path}: this is a binary file, or text that must be saved as UTF-8")
        return cls(path, plain(LINE_END.sub("\n", content.removeprefix("\ufeff"))))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.raw))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1


@dataclass(frozen=True, eq=False)
class Source:
    """What an author sees in the editor: a whole file, or one cell of a notebook."""

    file: File
    text: str
    cell: int | None = None
    spans: Sequence[tuple[int, int]] = ()  # for a cell, where each character stands in the JSON

    def region(self, start: int, end: int) -> Region:
        if self.spans:
            first = self.spans[start][0] if start < len(self.spans) else self.spans[-1][1]
            start, end = first, self.spans[end - 1][1] if end > start else first
        return Region(*self.file.position(start), *self.file.position(end))
