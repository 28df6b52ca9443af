"""Judge notes here or in other processes, and leave none of those behind."""

from __future__ import annotations

import gc
import os
import signal
from collections.abc import Iterator
from itertools import chain, islice

from derive.notes import Note, NoteError
from derive.project import cache
from derive.project.cache import Judged
from derive.results import OUR_BUG


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def judge_note(note: Note) -> Judged | NoteError:
    """The steps of a note, which are also stored in the cache."""
    from derive.judge import judge

    try:
        steps = judge(note)
    except Exception as error:  # the other files are still checked
        return _fault(note, error)
    cache.store(note, steps)
    gc.collect(1)  # a note's points and proofs all die now, so this is the cheapest moment
    return steps


def judge_notes(notes: Iterator[Note], jobs: int) -> Iterator[tuple[Note, Judged | NoteError]]:
    """Each note with its steps, in no particular order."""
    first = list(islice(notes, min(jobs, 61)))  # Windows allows no more workers
    if len(first) > 1:
        yield from _in_parallel(chain(first, notes), len(first))
    else:
        yield from ((note, judge_note(note)) for note in chain(first, notes))


def _in_parallel(notes: Iterator[Note], jobs: int) -> Iterator[tuple[Note, Judged | NoteError]]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    others = set(active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        futures = {}
        for note in notes:
            try:
                futures[pool.submit(judge_note, note)] = note
            except BrokenExecutor as error:
                yield note, _fault(note, error)
        for future in as_completed(futures):
            note, failure = futures.pop(future), future.exception()
            yield note, _fault(note, failure) if failure else future.result()
    finally:
        for worker in set(active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when it does."""
    from multiprocessing import parent_process
    from threading import Thread

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()


def _fault(note: Note, error: BaseException) -> NoteError:
    return NoteError(f"{note.path}: not checked; {OUR_BUG}: {error!r}")
