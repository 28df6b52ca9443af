"""Judge excerpts here or in other processes, and leave none of those behind."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from derive.notes import Excerpt
from derive.results import OUR_BUG
from derive.rulings import Ruling

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.context import ForkServerContext, SpawnContext
    from multiprocessing.process import BaseProcess

    Context: TypeAlias = ForkServerContext | SpawnContext

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

Judged: TypeAlias = list[Ruling] | str  # or why there are none

ATTEMPTS = 2
KILLED = "not checked; the process that judged it was killed, perhaps for lack of memory"


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def collect_seldom() -> None:
    """Points and proofs leave cycles that die young. Older objects are mostly cached terms."""
    gc.set_threshold(2000, 1000, 30)


def judge_all(excerpts: Iterator[Excerpt], jobs: int) -> Iterator[tuple[Excerpt, Judged]]:
    """In no particular order."""
    first = list(islice(excerpts, min(jobs, 61)))  # Windows allows no more workers
    if len(first) > 1:
        yield from _in_parallel(chain(first, excerpts), len(first))
    else:
        yield from ((excerpt, _judge(excerpt)) for excerpt in chain(first, excerpts))


def _judge(excerpt: Excerpt) -> Judged:
    from derive.judge import rule_on

    try:
        return rule_on(excerpt)
    except Exception as error:  # the other files are still checked
        return f"not checked; {OUR_BUG}: {error!r}"


def _judge_once(excerpt: Excerpt) -> Judged:
    from derive.judge import forget

    forget()
    return _judge(excerpt)


def _in_parallel(excerpts: Iterator[Excerpt], jobs: int) -> Iterator[tuple[Excerpt, Judged]]:
    """A worker has one at a time, so its death costs no other. That one gets a second try."""
    from multiprocessing.connection import wait

    workers = [Worker(_judge_once) for _ in range(jobs)]
    idle = list(workers)
    busy: dict[object, tuple[Worker[Excerpt, Judged], Excerpt, int]] = {}  # by pipe
    try:
        upcoming = next(excerpts, None)
        while upcoming or busy:
            if upcoming and idle:
                worker = idle.pop()
                busy[worker.send(upcoming)] = worker, upcoming, 1
                upcoming = next(excerpts, None)
                continue
            for pipe in wait([worker.pipe for worker, *_ in busy.values()]):
                worker, excerpt, attempt = busy.pop(pipe)
                outcome = worker.receive()
                if outcome is None and attempt < ATTEMPTS:
                    busy[worker.send(excerpt)] = worker, excerpt, attempt + 1
                else:
                    idle.append(worker)
                    yield excerpt, KILLED if outcome is None else outcome
    finally:
        for worker in workers:
            worker.stop()


def warm_context(*modules: str) -> Context:
    """For a caller with threads: start workers from a process that has imported some modules."""
    from multiprocessing import get_context

    if sys.platform == "win32":
        return get_context("spawn")
    context = get_context("forkserver")
    context.set_forkserver_preload(list(modules))
    return context


class Worker(Generic[Task, Outcome]):
    """A process that calls a function. It is started when it is needed, and again if it dies."""

    pipe: Connection

    def __init__(self, function: Callable[[Task], Outcome], context: Context | None = None) -> None:
        self._function, self._context = function, context
        self._process: BaseProcess | None = None

    def send(self, task: Task) -> Connection:
        if self._process is None:
            self._start()
        with suppress(OSError):  # `receive` will find that it has died
            self.pipe.send(task)
        return self.pipe

    def receive(self) -> Outcome | None:
        """The answer to the task that was sent, or None if the process has died."""
        try:
            outcome: Outcome = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            return None
        return outcome

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self.pipe.close()
            self._process = None

    def _start(self) -> None:
        from multiprocessing import Pipe, get_context

        self.pipe, far_end = Pipe()
        context = self._context or get_context()
        process = context.Process(target=_serve, args=(self._function, far_end), daemon=True)
        # A spawned process would run the user's script again. It needs nothing from there.
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            process.start()
        finally:
            sys.modules["__main__"] = script
        self._process = process
        far_end.close()


def _serve(function: Callable[[Any], object], pipe: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it does."""
    from multiprocessing import parent_process
    from threading import Thread

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(function(pipe.recv()))
