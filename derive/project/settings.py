"""Settings from `derive.toml`, or from `[tool.derive]` in `pyproject.toml`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from derive.notes.source import read_text
from derive.project.files import ProjectError


@dataclass(frozen=True)
class Settings:
    """A project's root and its settings. Paths in them are relative to the root."""

    root: Path
    paths: Sequence[str] = ()
    exclude: Sequence[str] = ()
    macros: Sequence[str] = ()
    strict: bool = False
    min_checked: float = 0
    baseline: str = "derive-baseline.json"
    report_paths: Sequence[str] = ()
    report_output: str = "reports"

    def locate(self, name: str) -> str:
        """The path that a setting names, from the working folder."""
        if not (self.root / name).resolve().is_relative_to(self.root):
            raise ProjectError(f"{name}: a setting names a path outside the project {self.root}")
        return os.path.relpath(self.root / name)

    def macro_texts(self) -> list[str]:
        return [read_text(self.locate(name)) for name in self.macros]


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_percentage(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 100


KEYS: dict[str, tuple[Callable[[object], bool], str]] = {
    "paths": (_is_strings, "a list of paths"),
    "exclude": (_is_strings, "a list of patterns"),
    "macros": (_is_strings, "a list of paths"),
    "strict": (lambda value: isinstance(value, bool), "true or false"),
    "min-checked": (_is_percentage, "a number from 0 to 100"),
    "baseline": (lambda value: isinstance(value, str), "a path"),
    "report-paths": (_is_strings, "a list of paths"),
    "report-output": (lambda value: isinstance(value, str), "a path"),
}


def settings_for(path: str | Path) -> Settings:
    """The settings nearest to a file or folder. The search ends at the top of a git repository.

    Without either, the root is the working folder or, for a path outside it, the path's own.
    """
    start = Path(path).absolute()
    start = (start if os.path.isdir(start) else start.parent).resolve()
    for folder in (start, *start.parents):
        if (found := _settings_in(folder)) is not None:
            return found
        if os.path.exists(folder / ".git"):
            return Settings(folder)
    here = Path.cwd().resolve()
    return Settings(here if start.is_relative_to(here) else start)


def _settings_in(folder: Path) -> Settings | None:
    if os.path.isfile(file := folder / "derive.toml"):
        return _validated(file, _load(file))
    if os.path.isfile(file := folder / "pyproject.toml"):
        tools = _load(file).get("tool")
        if isinstance(tools, dict) and "derive" in tools:
            return _validated(file, tools["derive"])
    return None


def _load(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise ProjectError(f"{file}: {error}") from error


def _validated(file: Path, table: object) -> Settings:
    if not isinstance(table, dict):
        raise ProjectError(f"{file}: tool.derive must be a table")
    for key, value in table.items():
        if key not in KEYS:
            raise ProjectError(f"{file}: unknown setting `{key}`; there are {', '.join(KEYS)}")
        is_valid, wanted = KEYS[key]
        if not is_valid(value):
            raise ProjectError(f"{file}: `{key}` must be {wanted}")
    return Settings(file.parent, **{key.replace("-", "_"): value for key, value in table.items()})
