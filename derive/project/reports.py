"""Keep a folder of reports up to date."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from derive.project.files import ProjectError


def stale_files(contents: Mapping[Path, bytes]) -> list[Path]:
    """Those of the files that are missing or hold something else."""
    return [
        path for path, data in contents.items() if not path.is_file() or path.read_bytes() != data
    ]


def refuse_to_overwrite(targets: Iterable[Path], sources: Iterable[str]) -> None:
    """Stop before a report is written over a note."""
    notes = {_identity(source) for source in sources}
    for target in targets:
        if target.exists() and _identity(target) in notes:
            raise ProjectError(f"{target}: the report would overwrite this note; use --output")


def _identity(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
