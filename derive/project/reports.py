"""Keep a folder of reports up to date."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from derive.project.files import ProjectError

_SIGNATURE = b"% Written by `derive report`"


def is_latex_report(path: Path) -> bool:
    """Whether a file is LaTeX that derive wrote, and so no note."""
    if path.suffix != ".tex":
        return False
    try:
        with path.open("rb") as file:
            return file.read(len(_SIGNATURE)) == _SIGNATURE
    except OSError:
        return False


def stale_files(contents: Mapping[Path, bytes]) -> list[Path]:
    """Those of the files that are missing or hold something else."""
    return [
        path for path, data in contents.items() if not path.is_file() or path.read_bytes() != data
    ]


def refuse_to_overwrite(targets: Iterable[Path], folder: Path, sources: Iterable[str]) -> None:
    """Stop before a report lands on a note, or outside its folder by way of a link."""
    notes = {Path(source).resolve() for source in sources}
    for target in targets:
        if not target.resolve().is_relative_to(folder.resolve()):
            raise ProjectError(f"{target}: this links to a place outside {folder}")
        is_other_latex = target.suffix == ".tex" and target.exists() and not is_latex_report(target)
        if is_other_latex or target.resolve() in notes:
            raise ProjectError(f"{target}: the report would overwrite this note; use --output")
