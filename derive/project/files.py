"""Write files so that a reader sees the old content or the new, and never a part."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


class ProjectError(Exception):
    """A setting, baseline or path cannot be used. The message is one line."""


def write_atomically(path: str | Path, data: bytes) -> None:
    """Replace a file's content. Its owner and permissions stay, and so does any link to it.

    Where a new file could not keep all that, the old one is overwritten instead, once the
    content is safe in a scratch file.
    """
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".derive-{os.urandom(8).hex()}.tmp")
    try:
        status = target.stat() if target.exists() else None
        if status and not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
            raise ProjectError(f"{path}: cannot write: the file is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            scratch.touch()
            is_alike = status is None or _make_alike(scratch, target, status)
            scratch.write_bytes(data)
            if is_alike:
                scratch.replace(target)
            else:
                _overwrite(target, data, scratch)
        except (OSError, KeyboardInterrupt):
            scratch.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise ProjectError(f"{path}: cannot write: {error.strerror}") from error


def _make_alike(scratch: Path, target: Path, status: os.stat_result) -> bool:
    """Give a new file all that an old one has but its content. Tells whether that worked."""
    own = scratch.stat()
    try:
        shutil.copystat(target, scratch)
        if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
            os.chown(scratch, status.st_uid, status.st_gid)
    except OSError:
        return False
    return status.st_nlink == 1


def _overwrite(target: Path, data: bytes, scratch: Path) -> None:
    try:
        with target.open("r+b") as file:
            file.write(data)
            file.truncate()
    except (OSError, KeyboardInterrupt) as error:
        raise ProjectError(f"{target}: cannot write; the new content is in {scratch}") from error
    scratch.unlink()
