"""A linter for mathematical derivations."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.api import (
        CheckResult,
        assert_holds,
        assert_matches,
        check,
        fix,
        formula,
        replay_script,
        report,
        solve,
    )
    from derive.notes import NoteError
    from derive.project.files import ProjectError

__all__ = [
    "CheckResult",
    "NoteError",
    "ProjectError",
    "assert_holds",
    "assert_matches",
    "check",
    "fix",
    "formula",
    "replay_script",
    "report",
    "solve",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        """Load the interface on first use: pytest imports this package at every start."""
        if name in __all__:
            return getattr(import_module("derive.api"), name)
        raise AttributeError(f"module 'derive' has no attribute {name!r}")

    def __dir__():
        return __all__
