"""A language server: findings as the author types, a verdict under the cursor, and repairs.

Notes are checked in another process, so the server always answers, and an edit can end a check
that it has made stale.
"""

from __future__ import annotations

import asyncio
import os
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import TypeAlias

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from derive.notes import SUFFIXES
from derive.project.workers import KILLED, Worker, warm_context
from derive.render.findings import Findings
from derive.server.checking import Job, check_unsaved
from derive.server.view import View

# The pauses in typing before a check starts, and before a stale one is ended with its process.
PAUSE_TO_START, PAUSE_TO_END = 0.03, 0.15
POLL_SECONDS = 0.005

_Change: TypeAlias = lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("derive", version("derive"), lsp.TextDocumentSyncKind.Full)
        self.views: dict[str, View] = {}  # by URI, for the documents whose check is up to date
        self.worker = Worker(check_unsaved, warm_context("derive.server.checking", "derive.judge"))
        self._stale: list[str] = []  # URIs, the most urgent first
        self._edited_at = 0.0
        self._checker: asyncio.Task[None] | None = None

    def touched(self, uri: str, affects: Callable[[str], bool]) -> None:
        """Check a document again, and after it the other open notes whose paths it `affects`."""
        notes = {u: _path(d) for u, d in self.workspace.text_documents.items() if _is_note(d)}
        affected = [other for other, path in notes.items() if affects(path)]
        self._stale = [u for u in dict.fromkeys([uri, *self._stale, *affected]) if u in notes]
        self.views = {u: v for u, v in self.views.items() if u in notes and u not in self._stale}
        self._edited_at = time.monotonic()
        if self._checker is None or self._checker.done():
            self._checker = asyncio.create_task(self._check_stale())

    async def _check_stale(self) -> None:
        while self._stale:
            if not self._has_paused(PAUSE_TO_START):
                await asyncio.sleep(POLL_SECONDS)
                continue
            documents, as_of = dict(self.workspace.text_documents), self._edited_at
            latex = [uri for uri in self._stale if _is_latex(_path(documents[uri]))]
            uris = latex if self._stale[0] in latex else self._stale[:1]  # a book is judged once
            unsaved = {_path(document): document.source for document in documents.values()}
            findings = await self._run(Job([_path(documents[uri]) for uri in uris], unsaved), as_of)
            if self._edited_at == as_of:
                for uri in uris:
                    self._stale.remove(uri)
                    self._publish(documents[uri], findings, unsaved)

    async def _run(self, job: Job, as_of: float) -> Findings:
        """A short check is left to finish even if it is stale, as its process stays warm."""
        pipe = await asyncio.to_thread(self.worker.send, job)
        while not pipe.poll():
            await asyncio.sleep(POLL_SECONDS)
            if self._edited_at != as_of and self._has_paused(PAUSE_TO_END):
                self.worker.stop()
                return Findings((), {})
        return self.worker.receive() or Findings((), {}, dict.fromkeys(job.paths, KILLED))

    def _has_paused(self, seconds: float) -> bool:
        return time.monotonic() - self._edited_at >= seconds

    def _publish(self, document: TextDocument, findings: Findings, unsaved: dict[str, str]) -> None:
        view = self.views[document.uri] = View(document, _path(document), findings, unsaved)
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(document.uri, view.diagnostics(), document.version)
        )


def _path(document: TextDocument) -> str:
    """A document that was never saved gets a name that tells its format."""
    if document.uri.startswith("file:"):
        return document.path
    suffix = ".tex" if document.language_id in ("latex", "tex") else ".md"
    return f"<{document.uri.replace('/', ' ')}>{suffix}"


def _is_note(document: TextDocument) -> bool:
    return _path(document).lower().endswith(SUFFIXES)


def _is_latex(path: str) -> bool:
    return path.lower().endswith(".tex")


def _edited(server: Server, params: _Change | lsp.DidCloseTextDocumentParams) -> None:
    """LaTeX may be a chapter of another open file, and a file that is no note may hold macros."""
    uri = params.text_document.uri
    suffix = os.path.splitext(uri)[1].lower()
    is_note = suffix in SUFFIXES or not uri.startswith("file:")
    server.touched(uri, lambda path: not is_note or (suffix == ".tex" and _is_latex(path)))


def serve() -> None:
    """Speak the protocol on standard input and output, until the client leaves."""
    server = Server()

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        _edited(server, params)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: lsp.DidChangeTextDocumentParams) -> None:
        _edited(server, params)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        server.touched(params.text_document.uri, lambda path: True)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        _edited(server, params)
        cleared = lsp.PublishDiagnosticsParams(params.text_document.uri, [])
        server.text_document_publish_diagnostics(cleared)

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        view = server.views.get(params.text_document.uri)
        return view.hover(params.position) if view else None

    @server.feature(
        lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
    )
    async def actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        view = server.views.get(uri := params.text_document.uri)
        found = await asyncio.to_thread(view.actions, params.range) if view else []
        return found if server.views.get(uri) is view else []

    try:
        server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))  # pygls closes it
    finally:
        server.worker.stop()
