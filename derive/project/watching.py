"""Wait for edits."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from watchfiles import DefaultFilter, watch

from derive.project.search import SOURCES


def changes(folders: Iterable[Path], others: Collection[str]) -> Iterator[None]:
    """Yields as soon as the folders are being watched, and again after each batch of edits.

    `others` are the real paths of further files that matter. The caller may change them meanwhile.
    """
    is_source = DefaultFilter()
    batches = watch(
        *folders,
        watch_filter=lambda change, path: (
            os.path.realpath(path) in others
            or (is_source(change, path) and path.lower().endswith(SOURCES))
        ),
        rust_timeout=100,
        yield_on_timeout=True,
    )
    for number, batch in enumerate(batches):
        if batch or number == 0:
            yield
