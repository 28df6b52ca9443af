"""Wait for edits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from watchfiles import DefaultFilter, watch

from derive.notes import SUFFIXES

# Notes, and whatever can hold their macros, settings or baseline.
WATCHED = (*SUFFIXES, ".txt", ".sty", ".cls", ".yml", ".html", ".js", ".toml", "baseline.json")


def changes(folders: Iterable[Path]) -> Iterator[None]:
    """Yields as soon as the folders are being watched, and again after each batch of edits."""
    is_source = DefaultFilter()
    batches = watch(
        *folders,
        watch_filter=lambda change, path: (
            is_source(change, path) and path.lower().endswith(WATCHED)
        ),
        rust_timeout=100,
        yield_on_timeout=True,
    )
    for number, batch in enumerate(batches):
        if batch or number == 0:
            yield
