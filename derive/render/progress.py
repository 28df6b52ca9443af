"""A progress bar that appears on a terminal once a run has taken a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE_SECONDS = 1


@contextmanager
def progress_bar() -> Iterator[Callable[[float, int], None]]:
    """Gives a function to call with the number of notes that are done, and of all."""
    started = time.monotonic()

    @cache
    def bar() -> Progress:
        from rich.console import Console
        from rich.progress import Progress

        progress = Progress(console=Console(stderr=True), transient=True)
        progress.add_task("Checking")
        return stack.enter_context(progress)

    def advance(done: float, total: int) -> None:
        if sys.stderr.isatty() and time.monotonic() - started >= PATIENCE_SECONDS:
            bar().update(bar().task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield advance
