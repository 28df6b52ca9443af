"""A budget for code that is not ours, counted in Python calls. It needs no process or clock.

It cannot stop one long call into C, so callers must keep the numbers that they pass small.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any, TypeVar

Result = TypeVar("Result")
GRACE = 5000  # calls for cleaning up, before the work is interrupted again


class _Exhausted(BaseException):
    """No `except Exception` catches it."""


def within(calls: int, work: Callable[[], Result]) -> Result | None:
    """The result of the work, or None if it makes more calls than this."""

    def count(frame: FrameType, event: str, argument: Any) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0 and not frame.f_code.co_flags & CO_GENERATOR:
            calls = GRACE
            sys.setprofile(resume)
            raise _Exhausted

    def resume(frame: FrameType, event: str, argument: Any) -> None:
        """Python drops a tracer that raises, and a bare `except` may swallow what it raised."""
        sys.settrace(count)

    tracer, profiler = sys.gettrace(), sys.getprofile()
    sys.settrace(count)
    try:
        result = work()
        return None if sys.getprofile() is resume else result
    except _Exhausted:
        return None
    finally:
        if sys.getprofile() is resume:
            sys.setprofile(profiler if callable(profiler) else None)
        sys.settrace(tracer)
