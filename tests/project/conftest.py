import signal
from pathlib import Path

import pytest

from derive.cli import main


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working folder, with a cache of its own beside it."""
    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")
    monkeypatch.setenv("DERIVE_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("DERIVE_NO_CACHE", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "book"


@pytest.fixture
def write():
    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write


@pytest.fixture
def derive(capsys):
    """Runs the command here. Gives its status, and all that it printed."""

    def run(command):
        status = main(command.split())
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture(autouse=True, scope="session")
def children_can_be_interrupted():
    """A shell starts a background job with Ctrl-C ignored, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
