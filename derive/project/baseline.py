"""A list of known findings, so that an existing book fails only on new ones.

A finding is known by its file and its formula, not by its line, so it survives edits around it.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from derive.project.files import ProjectError, write_atomically
from derive.render.findings import Findings, claim
from derive.results import Step

VERSION = 1


def apply_baseline(findings: Findings, file: str) -> Findings:
    """The findings, with those that the baseline lists marked as known."""
    listed = _read(file)
    known = set()
    for result in findings.files:
        remaining = Counter(_key(**entry) for entry in listed.get(_name(result.path, file), []))
        for index, step in enumerate(result.steps):
            if remaining[key := _key(**_entry(step))]:
                remaining[key] -= 1
                known.add((result.path, index))
    return replace(findings, baselined=frozenset(known))


def update_baseline(findings: Findings, file: str) -> None:
    """List what fails now. Entries for other files stay, as long as those files exist."""
    folder = Path(file).parent
    listed = _read(file) if os.path.exists(file) else {}
    listed = {name: entries for name, entries in listed.items() if (folder / name).exists()}
    for result in findings.files:
        failing = [_entry(entry.step) for entry in findings.entries(result) if entry.fails]
        listed[_name(result.path, file)] = failing
    files = {name: entries for name, entries in sorted(listed.items()) if entries}
    write_atomically(
        file, f"{json.dumps({'version': VERSION, 'files': files}, indent=2)}\n".encode()
    )


def _name(path: str, baseline: str) -> str:
    folder = Path(baseline).resolve().parent
    return Path(os.path.relpath(Path(path).resolve(), folder)).as_posix()


def _entry(step: Step) -> dict[str, str]:
    return {"verdict": step.verdict, "step": claim(step)}


def _key(verdict: str, step: str) -> tuple[str, str]:
    return verdict, "".join(step.split())


def _read(file: str) -> dict[str, list[dict[str, str]]]:
    advice = "delete it and run `derive check --update-baseline`"
    try:
        document = json.loads(Path(file).read_bytes())
        if document["version"] != VERSION:
            raise ProjectError(f"{file}: the baseline is not of format version {VERSION}; {advice}")
        return {
            name: [{key: str(entry[key]) for key in ("verdict", "step")} for entry in entries]
            for name, entries in document["files"].items()
        }
    except OSError as error:
        raise ProjectError(f"{file}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ProjectError(f"{file}: the baseline is damaged; {advice}") from error
