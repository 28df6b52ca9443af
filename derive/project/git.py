"""Files as they were at a git revision. The repository and its index are only read."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from derive.project.files import ProjectError


@dataclass(frozen=True)
class Revision:
    """A commit. The names of files start at `top`, with forward slashes."""

    top: Path
    commit: str

    @classmethod
    def named(cls, name: str, folder: Path) -> Revision:
        """The revision of that name in the repository that holds a folder."""
        top = Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
        try:
            commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        except ProjectError as error:
            is_shallow = _git(top, "rev-parse", "--is-shallow-repository").strip() == "true"
            advice = "; this clone is shallow, so run `git fetch --unshallow`" * is_shallow
            raise ProjectError(f"--since: git knows no revision `{name}`{advice}") from error
        return cls(top, commit.strip())

    def changed(self) -> list[str]:
        """Its files that have since been edited, moved or deleted."""
        options = ("--name-only", "--no-renames", "--diff-filter=DMT", "-z")
        return _git(self.top, "diff", *options, self.commit, "--").split("\0")[:-1]

    @contextmanager
    def copy(self, wanted: Callable[[str], bool]) -> Iterator[Path]:
        """A temporary folder with some of its files."""
        with TemporaryDirectory(prefix="derive-") as scratch:
            folder, index = Path(scratch, "files").resolve(), os.path.join(scratch, "index")
            (folder / ".git").mkdir(parents=True)  # where the search for settings ends
            _git(self.top, "read-tree", self.commit, index=index)
            names = filter(wanted, _git(self.top, "ls-files", "-z", index=index).split("\0")[:-1])
            options = (f"--prefix={folder}/", "-z", "--stdin")
            _git(self.top, "checkout-index", *options, index=index, given="\0".join(names))
            yield folder


def _git(folder: Path, *arguments: str, index: str | None = None, given: str = "") -> str:
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-C", folder, *arguments],
            input=os.fsencode(given),
            capture_output=True,
            env=os.environ | ({"GIT_INDEX_FILE": index} if index else {}),
        )
    except OSError as error:
        raise ProjectError(f"--since needs git, which cannot be run: {error.strerror}") from error
    if done.returncode:
        raise ProjectError(f"--since needs a git repository: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
