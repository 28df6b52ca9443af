"""From claims to verdicts, blame and repairs."""

from derive.judge.steps import judge

__all__ = ["judge"]
