"""Findings for programs: JSON, GitHub annotations, SARIF 2.1.0 and JUnit XML."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from derive.render.findings import (
    INTERNAL_FAULT,
    RULES,
    Entry,
    Findings,
    claim,
    holds,
    placed,
    printable,
    repairs,
)
from derive.results import Fix, Region

JSON_VERSION = 1


def render_json(findings: Findings) -> str:
    files = [
        {"path": file.path, "steps": [_json_step(entry) for entry in findings.entries(file)]}
        for file in findings.files
    ]
    errors = [{"path": path, "message": text} for path, text in findings.errors.items()]
    document = {"version": JSON_VERSION, "files": files, "errors": errors}
    summary = findings.counts | {"suspect": len(findings.suspects)}
    rest = {"warnings": findings.warnings, "summary": summary}
    return json.dumps(document | rest, default=vars) + "\n"


def _json_step(entry: Entry) -> dict[str, object]:
    fields = {key: value for key, value in vars(entry.step).items() if key != "curve"}
    is_lost = entry.was is not None and not entry.is_broken
    return fields | {"baselined": entry.baselined, "broken": entry.is_broken, "lost": is_lost}


def render_github(findings: Findings) -> str:
    """Workflow commands, which put each finding on its line of a pull request."""
    lines = [
        _command("error", text, file=_relative(path)) for path, text in findings.errors.items()
    ]
    for warning in findings.warnings:
        path, line, _ = placed(warning)
        lines.append(_command("warning", warning, file=_relative(path), line=line))
    for entry in findings.entries():
        if entry.is_finding:
            step = entry.step
            place = {"line": step.line, "endLine": step.end_line}
            if step.line == step.end_line:  # GitHub takes columns within one line only
                place |= {"col": step.column, "endColumn": step.end_column}
            title, file = f"derive ({entry.rule.name})", _relative(entry.path)
            text = f"{file}:{step.line}{entry.cell}: {entry.message()}"  # the log shows only this
            lines.append(_command(entry.level, text, title=title, file=file, **place))
    if findings.shortfall:
        lines.append(_command("error", findings.shortfall, title="derive (min-checked)"))
    return "\n".join([*lines, findings.summary(), ""])


_GITHUB_DATA = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_GITHUB_PROPERTY = _GITHUB_DATA | {ord(":"): "%3A", ord(","): "%2C"}


def _command(level: str, text: str, /, **properties: object) -> str:
    pairs = (f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in properties.items())
    return printable(f"::{level} {','.join(pairs)}::{text.translate(_GITHUB_DATA)}")


def _relative(path: str) -> str:
    """A path from the top of its repository, or else from the working folder."""
    file, here = Path(os.path.abspath(path)), Path.cwd()
    folders = (here, *here.parents, *file.parents)
    tops = (top for top in folders if file.is_relative_to(top) and os.path.exists(top / ".git"))
    top = next(tops, here)
    return Path(os.path.relpath(file, top) if file.drive == top.drive else path).as_posix()


def render_sarif(findings: Findings) -> str:
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": f"{rule.summary} {rule.help}"},
            "help": {"text": rule.help},
        }
        for rule in RULES
    ]
    errors = filter(None, [*findings.errors.values(), findings.shortfall])
    complaints = {"error": errors, "warning": findings.warnings}
    invocation = {
        "executionSuccessful": not findings.errors,
        "toolExecutionNotifications": [
            {"level": level, "message": _sarif_message(text)}
            for level, texts in complaints.items()
            for text in texts
        ],
    }
    run = {
        "tool": {"driver": {"name": "derive", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": [_sarif_result(entry) for entry in findings.entries() if entry.is_finding],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_message(text: str) -> dict[str, str]:
    """Braces would be placeholders, and `[text](target)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _sarif_region(region: Region) -> dict[str, int]:
    return {
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    }


def _sarif_result(entry: Entry) -> dict[str, object]:
    step = entry.step
    artifact = {"uri": quote(os.fsencode(_relative(entry.path)))}
    place = {"artifactLocation": artifact, "region": _sarif_region(step)}
    cell = entry.cell and f"{entry.cell.strip(' ()')}: "
    return {
        "ruleId": entry.rule.name,
        "ruleIndex": RULES.index(entry.rule),
        "level": entry.level,
        "message": _sarif_message(f"{cell}{entry.message()}"),
        "locations": [{"physicalLocation": place}],
        "fixes": [_sarif_fix(fix, artifact) for fix in repairs(step)],
    }


def _sarif_fix(fix: Fix, artifact: dict[str, str]) -> dict[str, object]:
    replacements = [
        {"deletedRegion": _sarif_region(edit), "insertedContent": {"text": edit.text}}
        for edit in (*fix.edits, *fix.carried)
    ]
    return {
        "description": _sarif_message(fix.hint),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
    }


def render_junit(findings: Findings) -> str:
    """A suite for each file and a case for each claim."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    def add_suite(name: str, cases: list[tuple[str, str | None, str]]) -> None:
        suite = SubElement(root, "testsuite", name=printable(name))
        for title, outcome, text in cases:
            case = SubElement(suite, "testcase", name=printable(title), classname=printable(name))
            if outcome:
                first_line = printable(text.partition("\n")[0])
                SubElement(case, outcome, message=first_line).text = printable(text)

    root = Element("testsuites", name="derive")
    for file in findings.files:
        claims = [entry for entry in findings.entries(file) if entry.step.verdict != "given"]
        add_suite(file.path, [_junit_case(entry) for entry in claims])
    for path, text in findings.errors.items():
        add_suite(path, [("read the file", "error", text)])
    if findings.shortfall:
        add_suite("derive", [("min-checked", "failure", findings.shortfall)])
    for element in (root, *root):
        for total, tag in _JUNIT_TOTALS.items():
            element.set(total, str(len(list(element.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


_JUNIT_TOTALS = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


def _junit_case(entry: Entry) -> tuple[str, str | None, str]:
    """The name of a case, the tag for its outcome unless it passed, and that tag's text."""
    step = entry.step
    outcome: str | None
    if entry.rule is INTERNAL_FAULT:
        outcome = "error"
    elif entry.fails:
        outcome = "failure"
    else:
        outcome = None if holds(step) else "skipped"
    text = f"{'suspect: ' * step.suspect}{entry.message()}"
    return f"{step.line}:{step.column}{entry.cell} {claim(step)[:200]}", outcome, text


FORMATS: dict[str, Callable[[Findings], str]] = {
    "json": render_json,
    "github": render_github,
    "sarif": render_sarif,
    "junit": render_junit,
}
