"""Remember each note's verdicts until anything that they depend on changes.

Reading is cheap, so a note is always read, and the key is made of what was read: that covers
includes, macros from anywhere, and settings. There is one entry per note, in the user's cache
folder, where a pull request cannot plant one.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

from derive.notes import Note
from derive.project.files import ProjectError, write_atomically
from derive.results import Counterexample, Curve, Edit, Fix, Region, Step

Judged: TypeAlias = list[tuple[str, Step]]  # each step with the path of the file it stands in

_ENGINES = ("sympy", "numpy", "flint")


def load(note: Note) -> Judged | None:
    """The steps that were stored for this very note. A damaged entry counts as none."""
    if (file := _entry(note)) is None:
        return None
    with suppress(OSError):
        seal, _, content = file.read_bytes().partition(b"\n")
        if seal == _seal(note, content):
            return [(path, _step(fields)) for path, fields in json.loads(content)]
    return None


def store(note: Note, steps: Judged) -> None:
    if (file := _entry(note)) is not None:
        content = json.dumps(steps, default=vars).encode()
        with suppress(ProjectError):  # a check works on a read-only disk too
            write_atomically(file, _seal(note, content) + b"\n" + content)


def _entry(note: Note) -> Path | None:
    if os.environ.get("DERIVE_NO_CACHE", "0") not in ("", "0") or not os.path.isfile(note.path):
        return None
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    default = os.path.join(home or os.path.expanduser("~/.cache"), "derive")
    name = sha256(os.fsencode(os.path.abspath(note.path))).hexdigest()[:32]
    return Path(os.environ.get("DERIVE_CACHE_DIR") or default, name)


def _seal(note: Note, content: bytes) -> bytes:
    """A digest that holds only for this content, this note and this code."""
    places = [(piece.start, piece.end, piece.low, piece.high) for piece in note.pieces]
    read = json.dumps([note.text, note.blocks, places, list(note.files.items())])
    return sha256(_code_version() + read.encode() + content).hexdigest().encode()


@cache
def _code_version() -> bytes:
    digest = sha256(sys.version.encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(file.read_bytes())
    for spec in filter(None, map(find_spec, _ENGINES)):
        digest.update(f"{spec.origin} {os.stat(spec.origin or '').st_mtime_ns}".encode())
    return digest.digest()


def _step(fields: dict[str, Any]) -> Step:
    for key, revive in _NESTED.items():
        if fields[key] is not None:
            fields[key] = revive(fields[key])
    return Step(**fields)


def _fix(fields: dict[str, Any]) -> Fix:
    edits: dict[str, Any] = {
        key: tuple(Edit(**edit) for edit in fields[key]) for key in ("edits", "carried")
    }
    return Fix(**fields | edits)


def _curve(fields: dict[str, Any]) -> Curve:
    return Curve(fields["variable"], *(tuple(fields[key]) for key in ("points", "left", "right")))


_NESTED: dict[str, Any] = {
    "assumes": tuple,
    "counterexample": lambda fields: Counterexample(**fields),
    "fix": _fix,
    "other_fixes": lambda fixes: tuple(map(_fix, fixes)),
    "curve": _curve,
    "left_region": lambda fields: Region(**fields),
}
