import runpy
from typing import NamedTuple

import pytest


class Run(NamedTuple):
    status: int
    outcomes: list[str]  # for each function, without its name
    summary: str


@pytest.fixture
def run(tmp_path, capsys):
    def run(source):
        (script := tmp_path / "note.replay.py").write_text(source, encoding="utf-8")
        with pytest.raises(SystemExit) as end:
            runpy.run_path(str(script), run_name="__main__")
        *lines, summary = capsys.readouterr().out.splitlines()
        outcomes = [line.split(": ", 1)[1] for line in lines if not line.startswith(" ")]
        return Run(end.value.code, outcomes, summary)

    return run
