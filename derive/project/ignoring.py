"""Patterns as git reads them in `.gitignore`.

A pattern speaks of a path itself, never of what lies below it, and nothing below an ignored
folder can be taken back. Libraries that match whole paths get both wrong for `*` and `!*/`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

_CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "a-zA-Z", "space": " \t"}
_CLASSES |= {"alnum": "a-zA-Z0-9", "xdigit": "0-9a-fA-F", "blank": " \t", "punct": "!-/:-@[-`{-~"}
_LINE = re.compile(r"(?!#)(?P<negated>!?)(?P<glob>(?:\\.|[^\\ ]| +(?=[^ ]))+) *")
_SPECIAL = re.compile(r"\\(?P<literal>.)|\[(?P<negated>[!^]?+)(?P<set>\]?+(?:\[:\w+:\]|[^]])*+)\]")


class Pattern(NamedTuple):
    folder: Path  # that it is relative to
    parts: tuple[str, ...]  # for `fnmatch`, or `**` for any number of folders
    negated: bool
    folders_only: bool

    def matches(self, path: Path, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or self.folder not in path.parents:
            return False
        names = path.parts[len(self.folder.parts) :]
        reached = {0}  # how many names the parts so far can cover
        for part in self.parts:
            if part == "**" and reached:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
        return len(names) in reached


def patterns(folder: Path, lines: Iterable[str]) -> list[Pattern]:
    """A line that is malformed matches nothing."""
    found = []
    for line in filter(None, map(_LINE.fullmatch, lines)):
        glob = line["glob"].removesuffix("/")
        parts = glob.removeprefix("/").split("/") if "/" in glob else ["**", glob]
        if parts[-1] == "**":
            parts.append("*")
        translated = tuple(_SPECIAL.sub(_for_fnmatch, part) for part in parts)
        found.append(Pattern(folder, translated, bool(line["negated"]), glob != line["glob"]))
    return found


def _for_fnmatch(special: re.Match[str]) -> str:
    if literal := special["literal"]:
        return f"[{literal}]" if literal in "*?[" else literal
    members = re.sub(r"\[:(\w+):\]", lambda name: _CLASSES.get(name[1], ""), special["set"])
    return f"[{'!' * bool(special['negated'])}{members}]"


def is_ignored(path: Path, rules: Sequence[Pattern], *, is_folder: bool) -> bool:
    """The last pattern that speaks of a path decides."""
    return next(
        (not rule.negated for rule in reversed(rules) if rule.matches(path, is_folder)), False
    )


def is_within_ignored(path: Path, rules: Sequence[Pattern]) -> bool:
    """Whether a path or any folder above it is ignored."""
    above = (is_ignored(folder, rules, is_folder=True) for folder in path.parents)
    return bool(rules) and (is_ignored(path, rules, is_folder=path.is_dir()) or any(above))
