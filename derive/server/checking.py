"""What the server's worker does."""

from __future__ import annotations

from typing import NamedTuple

from derive.api import check
from derive.project.files import ProjectError
from derive.render.findings import Findings
from derive.results import our_bug


class Job(NamedTuple):
    paths: list[str]
    unsaved: dict[str, str]  # every open document, by path


def check_unsaved(job: Job) -> Findings:
    try:
        return check(*job.paths, unsaved=job.unsaved, keep_going=True)
    except Exception as error:  # the next edit may mend it
        text = str(error) if isinstance(error, ProjectError) else our_bug(error)
        return Findings((), {}, dict.fromkeys(job.paths, text))
