"""The verdicts on one version of one document, in the terms of the protocol."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from os.path import realpath

from lsprotocol import types as lsp
from pygls.workspace import TextDocument

from derive.notes import Note, NoteError
from derive.notes.source import LINE_END
from derive.project.checking import Library
from derive.project.files import ProjectError
from derive.render.findings import Entry, Findings, comment, is_applied, one_line, placed, repairs
from derive.results import Edit, Region

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_MARGIN = re.compile(r"(?:[ \t>]|(?:[-+*:]|\(?\w{1,3}[.)]) )*")  # of quotes and lists


class View:
    def __init__(
        self, document: TextDocument, path: str, findings: Findings, unsaved: Mapping[str, str]
    ) -> None:
        self.uri, self.path, self.findings, self.unsaved = document.uri, path, findings, unsaved
        self.codec = document.position_codec
        self.lines = LINE_END.split(document.source)
        self.entries = [entry for entry in findings.entries() if entry.path == path]

    def diagnostics(self) -> list[lsp.Diagnostic]:
        remarks = [
            (line, text, "warning")
            for path, line, text in map(placed, self.findings.warnings)
            if realpath(path) == realpath(self.path)
        ]
        if error := self.findings.errors.get(self.path):
            remarks.append((1, error, "error"))
        return [self._diagnostic(entry) for entry in self.entries if entry.is_finding] + [
            lsp.Diagnostic(self._whole_line(line), text, _SEVERITIES[level], source="derive")
            for line, text, level in remarks
        ]

    def hover(self, position: lsp.Position) -> lsp.Hover | None:
        """Of the step whose sign or right side is there, or else whose left side is."""
        regions = [(entry.step, entry) for entry in self.entries]
        lefts = [(left, entry) for step, entry in regions if (left := step.left_region)]
        for region, entry in [*regions, *lefts]:
            if (span := self._range(region)).start <= position < span.end:
                text = (
                    f"{'suspect' if entry.step.suspect else entry.step.verdict}: {entry.message()}"
                )
                return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), span)
        return None

    def actions(self, wanted: lsp.Range) -> list[lsp.CodeAction]:
        """For the findings on some lines."""
        first, last = wanted.start.line + 1, wanted.end.line + 1
        return [
            action
            for entry in self.entries
            if entry.is_finding and entry.step.line <= last and first <= entry.step.end_line
            for action in self._actions(entry)
        ]

    def _actions(self, entry: Entry) -> Iterator[lsp.CodeAction]:
        step = entry.step
        for fix in repairs(step):
            title = f"{'Fix' if is_applied(step) else 'Possible fix'}: {one_line(fix.latex)}"
            yield self._action(title, entry, (*fix.edits, *fix.carried), is_applied(step))
        if self._note and not step.cell and (found := self._note.opening(self.path, step)):
            opening, is_display = found
            if step.answer:
                edit = self._comment(f"assume {step.answer}", opening, is_display)
                yield self._action(f"Assume {one_line(step.answer)}", entry, [edit])
            if is_display:
                edit = self._comment("skip", opening, is_display)
                yield self._action("Skip this display", entry, [edit])

    @cached_property
    def _note(self) -> Note | None:
        with suppress(NoteError, ProjectError):
            return Library(self.unsaved).read(self.path)
        return None

    def _comment(self, said: str, opening: Region, is_display: bool) -> Edit:
        """Put a comment just before a formula, and leave that in its quote, item or sentence."""
        margin = _MARGIN.match(self.lines[opening.line - 1], 0, opening.column - 1)
        assert margin is not None
        text = comment(said, self.path)
        is_own_line = is_display or text.startswith("%")
        text += "\n" + re.sub(r"[^\t>]", " ", margin[0]) if is_own_line else " "
        return Edit(opening.line, opening.column, opening.line, opening.column, text)

    def _action(
        self, title: str, entry: Entry, edits: Iterable[Edit], preferred: bool = False
    ) -> lsp.CodeAction:
        changes = [lsp.TextEdit(self._range(edit), edit.text) for edit in dict.fromkeys(edits)]
        return lsp.CodeAction(
            title,
            lsp.CodeActionKind.QuickFix,
            diagnostics=[self._diagnostic(entry)],
            is_preferred=preferred,
            edit=lsp.WorkspaceEdit(changes={self.uri: changes}),
        )

    def _diagnostic(self, entry: Entry) -> lsp.Diagnostic:
        span, severity = self._range(entry.step), _SEVERITIES[entry.level]
        return lsp.Diagnostic(span, entry.message(), severity, entry.rule.name, source="derive")

    def _whole_line(self, line: int) -> lsp.Range:
        return self._range(Region(line, 1, line, len(self.lines[line - 1]) + 1))

    def _range(self, region: Region) -> lsp.Range:
        start, end = (region.line, region.column), (region.end_line, region.end_column)
        return lsp.Range(self._position(*start), self._position(*end))

    def _position(self, line: int, column: int) -> lsp.Position:
        """In the client's units. Our columns leave out a byte-order mark."""
        text = self.lines[line - 1]
        before = text[: column - 1 + (line == 1 and text.startswith("\ufeff"))]
        return lsp.Position(line - 1, self.codec.client_num_units(before))
