"""A list of known findings, so that an existing book fails only on new ones.

A finding is known by its file and its formula, not by its line, so it survives edits around it.
"""

from __future__ import annotations

import json
import os
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TypeAlias

from derive.project.files import ProjectError, write_atomically
from derive.project.identity import as_typed, signs
from derive.render.findings import Findings, claim
from derive.results import FileResult

VERSION = 1

Record: TypeAlias = dict[str, str]  # a step's verdict, and its formula expanded and as typed

_EXCUSES = (("refuted", "refuted"), ("unchecked", "unchecked"), ("refuted", "unchecked"))


def apply_baseline(findings: Findings, file: str) -> Findings:
    """The findings, with those that the baseline lists marked as known."""
    listed = _read(file)
    known = {
        (result.path, index)
        for result in findings.files
        for index in _known(_records(findings, result), listed.get(_name(result.path, file), []))
    }
    return replace(findings, baselined=findings.baselined | known)


def update_baseline(findings: Findings, file: str) -> None:
    """List what fails now, and the suspects.

    Entries stay for steps that are still unchecked, and for other files as long as those exist.
    """
    folder = Path(file).parent
    listed = _read(file) if os.path.exists(file) else {}
    listed = {name: entries for name, entries in listed.items() if (folder / name).exists()}
    for result in findings.files:
        name, records = _name(result.path, file), _records(findings, result)
        known = _known(records, listed.get(name, []))
        listed[name] = [
            records[index]
            for index, entry in enumerate(findings.entries(result))
            if entry.fails or entry.step.suspect or index in known
        ]
    files = {name: entries for name, entries in sorted(listed.items()) if entries}
    write_atomically(
        file, f"{json.dumps({'version': VERSION, 'files': files}, indent=2)}\n".encode()
    )


def _records(findings: Findings, result: FileResult) -> dict[int, Record]:
    """By index, the steps that a baseline could list."""
    lines = findings.sources[result.path].split("\n")
    return {
        index: {"verdict": step.verdict, "step": claim(step), "typed": as_typed(step, lines)}
        for index, step in enumerate(result.steps)
        if step.verdict in ("refuted", "unchecked")
    }


def _known(records: dict[int, Record], listed: list[Record]) -> set[int]:
    """Which steps are listed. An entry excuses one step, and no worse a verdict than its own."""
    known: set[int] = set()
    unused = dict(enumerate(listed))
    for (was, now), key in product(_EXCUSES, ("step", "typed")):
        waiting = defaultdict(list)
        for number, entry in unused.items():
            if entry["verdict"] == was and key in entry:
                waiting[signs(entry[key])].append(number)
        for index, record in records.items() if waiting else ():
            is_open = index not in known and record["verdict"] == now
            if is_open and (numbers := waiting.get(signs(record[key]))):
                del unused[numbers.pop()]
                known.add(index)
    return known


def _name(path: str, baseline: str) -> str:
    folder = Path(baseline).resolve().parent
    return Path(os.path.relpath(Path(path).resolve(), folder)).as_posix()


def _record(verdict: object, step: object, typed: object = "", **_: object) -> Record:
    return {"verdict": str(verdict), "step": str(step)} | ({"typed": str(typed)} if typed else {})


def _read(file: str) -> dict[str, list[Record]]:
    advice = "delete it and run `derive check --update-baseline`"
    try:
        document = json.loads(Path(file).read_bytes())
        if document["version"] != VERSION:
            raise ProjectError(f"{file}: the baseline is not of format version {VERSION}; {advice}")
        return {
            name: [_record(**entry) for entry in entries]
            for name, entries in document["files"].items()
        }
    except OSError as error:
        raise ProjectError(f"{file}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ProjectError(f"{file}: the baseline is damaged; {advice}") from error
