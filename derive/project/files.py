"""Write files so that a reader sees the old content or the new, and never a part."""

from __future__ import annotations

import os
from pathlib import Path


class ProjectError(Exception):
    """A setting, baseline or path cannot be used. The message is one line."""


def write_atomically(path: str | Path, data: bytes) -> None:
    """Replace a file's content. Its permissions stay, and so does a link to it."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".derive-{os.urandom(8).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            scratch.write_bytes(data)
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise ProjectError(f"{path}: cannot write: {error.strerror}") from error
