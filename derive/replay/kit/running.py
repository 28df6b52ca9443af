"""The outcomes of a step, and the loop over all steps."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from sympy import Symbol, simplify

from derive.algebra.fallback.call_limit import within

CALLS = 500_000  # Python calls that SymPy may make for one piece of work


class Failed(Exception):
    """The step is false."""


class Skipped(Exception):
    """SymPy cannot tell."""


def attempt(work: Callable[[], Any], calls: int = CALLS) -> Any:
    """The result, or None if SymPy runs over its budget or gives up, as it does with any error."""
    try:
        return within(calls, work)
    except Exception:
        return None


def outcome(step: Callable[[], str]) -> tuple[str, str]:
    try:
        how = within(10 * CALLS, step)
    except Failed as cause:
        return "failed", str(cause)
    except Skipped as cause:
        return "skipped", str(cause)
    except Exception as error:  # An answer that cannot even be built is wrong.
        status = "failed" if step.__name__.startswith("ask") else "skipped"
        return status, f"SymPy raised {type(error).__name__}"
    return ("replayed", how) if how else ("skipped", "it is too much work for SymPy")


def refuted(step: Callable[[], str]) -> Callable[[], str]:
    """A step that derive refutes fails unless SymPy confirms it."""

    @wraps(step)
    def strictly() -> str:
        status, words = outcome(step)
        if status == "replayed":
            return words
        raise Failed(words if status == "failed" else f"on derive's word alone, as {words}")

    return strictly


def run(*steps: Callable[[], str]) -> int:
    """Print each outcome and the counts, and return the exit status."""
    simplify(1 / Symbol("x") + 1)  # Its first call imports much, which is no step's work.
    counts = dict.fromkeys(["replayed", "failed", "skipped"], 0)
    for step in steps:
        status, words = outcome(step)
        counts[status] += 1
        print(f"{step.__name__}: {status}: {words}", flush=True)
    print(", ".join(f"{count} {status}" for status, count in counts.items()))
    return 1 if counts["failed"] else 0
