"""Remember the rulings on each part of a note until its text changes.

Reading is cheap, so a note is always read, and a part is known by what was read: that covers
includes, macros from anywhere, and settings. There is one entry per note, in the user's cache
folder, where a pull request cannot plant one.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from derive.notes import Excerpt
from derive.project.files import ProjectError, write_atomically
from derive.results import Counterexample, Curve, Fix, Step
from derive.rulings import Change, Proposal, Ruling

_ENGINES = ("sympy", "numpy", "flint")


def load(path: str, excerpts: Iterable[Excerpt]) -> dict[Excerpt, list[Ruling]]:
    """What was stored for these parts of a note. A damaged entry counts as none."""
    if (file := _entry(path)) is None:
        return {}
    with suppress(OSError):
        seal, _, content = file.read_bytes().partition(b"\n")
        if seal == _seal(content):
            stored = json.loads(content)
            found = ((excerpt, stored.get(_key(excerpt))) for excerpt in excerpts)
            return {excerpt: [*map(_ruling, rows)] for excerpt, rows in found if rows is not None}
    return {}


def store(path: str, rulings: Mapping[Excerpt, list[Ruling]]) -> None:
    if (file := _entry(path)) is not None:
        keyed = {_key(excerpt): found for excerpt, found in rulings.items()}
        content = json.dumps(keyed, default=vars).encode()
        with suppress(ProjectError):  # a check works on a read-only disk too
            write_atomically(file, _seal(content) + b"\n" + content)


def _entry(path: str) -> Path | None:
    if os.environ.get("DERIVE_NO_CACHE", "0") not in ("", "0") or not os.path.isfile(path):
        return None
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    default = os.path.join(home or os.path.expanduser("~/.cache"), "derive")
    name = sha256(os.fsencode(os.path.abspath(path))).hexdigest()[:32]
    return Path(os.environ.get("DERIVE_CACHE_DIR") or default, name)


def _key(excerpt: Excerpt) -> str:
    return sha256(json.dumps(excerpt).encode()).hexdigest()


def _seal(content: bytes) -> bytes:
    """A digest that holds only for this content and this code."""
    return sha256(_code_version() + content).hexdigest().encode()


@cache
def _code_version() -> bytes:
    digest = sha256(sys.version.encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(file.read_bytes())
    for spec in filter(None, map(find_spec, _ENGINES)):
        digest.update(f"{spec.origin} {os.stat(spec.origin or '').st_mtime_ns}".encode())
    return digest.digest()


def _ruling(fields: dict[str, Any]) -> Ruling:
    step = fields["step"]
    step |= {key: revive(step[key]) for key, revive in _NESTED.items() if step[key] is not None}
    proposals = tuple(map(_proposal, fields["proposals"]))
    return Ruling(Step(**step), tuple(fields["span"]), tuple(fields["left_span"]), proposals)


def _proposal(fields: dict[str, Any]) -> Proposal:
    return Proposal(Fix(**fields["fix"]), _changes(fields["changes"]), _changes(fields["carried"]))


def _changes(rows: list[Any]) -> tuple[Change, ...]:
    return tuple(((start, end), text) for (start, end), text in rows)


def _curve(fields: dict[str, Any]) -> Curve:
    return Curve(fields["variable"], *(tuple(fields[key]) for key in ("points", "left", "right")))


_NESTED: dict[str, Any] = {
    "assumes": tuple,
    "counterexample": lambda fields: Counterexample(**fields),
    "curve": _curve,
}
