"""Time derive after a one-character edit, and print a Markdown table.

    python benchmarks/editing.py FOLDER:NOTE... [--edits N]

NOTE is a long note or the root of a book, in a FOLDER that is copied. Each edit turns one plus
of a confirmed step, drawn with a fixed seed, into a minus. Edits are timed by their median.
"""

import argparse
import asyncio
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from run import DERIVE, Case, environment, measure


def edits(note, count, scratch):
    """Each is a file with its new text."""
    command = [*DERIVE, "check", "--format", "json", note]
    done = subprocess.run(command, env=environment(True, scratch), capture_output=True, check=False)
    places = []
    for file in json.loads(done.stdout)["files"]:
        lines = Path(file["path"]).read_text(encoding="utf-8").split("\n")
        for step in file["steps"]:
            row, start = step["line"] - 1, step["column"]
            end = step["end_column"] - 1 if step["end_line"] == step["line"] else None
            if step["verdict"] == "proved" and (column := lines[row].find("+", start, end)) > 0:
                places.append((Path(file["path"]), lines, row, column))
    for path, lines, row, column in random.Random(0).sample(places, count):
        line = f"{lines[row][:column]}-{lines[row][column + 1 :]}"
        yield path, "\n".join([*lines[:row], line, *lines[row + 1 :]])


def check_after(path, text, case, scratch):
    original = path.read_bytes()
    path.write_text(text, encoding="utf-8")
    seconds, _ = measure(case, scratch)
    path.write_bytes(original)
    measure(case, scratch)
    return seconds


async def server_after(changes, scratch):
    """The seconds from each edit of an open file to its diagnostics."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def on_diagnostics(params):
        if params.version:
            published.put_nowait(params)

    await client.start_io(*DERIVE, "server", env=environment(True, scratch))
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    times = []
    for path, text in changes:
        uri = path.absolute().as_uri()
        document = lsp.TextDocumentItem(uri, "", 1, path.read_text(encoding="utf-8"))
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(document))
        await published.get()
        started = time.perf_counter()
        whole = [lsp.TextDocumentContentChangeWholeDocument(text)]
        version = lsp.VersionedTextDocumentIdentifier(2, uri)
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(version, whole))
        await published.get()
        times.append(time.perf_counter() - started)
        closed = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
        client.text_document_did_close(closed)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def row(note, count, scratch):
    command = [*DERIVE, "check", note]
    cold, megabytes = measure(Case(note, command), scratch)
    shared, _ = measure(Case(note, command, cores=2), scratch)
    changes, cached = list(edits(note, count, scratch)), Case(note, command, cached=True)
    again = statistics.median(check_after(*change, cached, scratch) for change in changes)
    answer = statistics.median(asyncio.run(server_after(changes, scratch)))
    cells = (
        f"{cold:.1f}",
        f"{megabytes:.0f}",
        f"{cold / shared:.2f}",
        f"{again:.2f}",
        f"{answer:.2f}",
    )
    return f"| {Path(note).name} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("notes", nargs="+", metavar="FOLDER:NOTE")
    parser.add_argument("--edits", type=int, default=5)
    options = parser.parse_args()

    print("| Note | Cold | MB | Gain of two cores | `check` after an edit | Server |")
    print("|---|---:|---:|---:|---:|---:|")
    for folder, _, note in (name.rpartition(":") for name in options.notes):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(folder, Path(scratch, "notes"), copy_function=shutil.copyfile)
            with chdir(copy):
                print(row(note, options.edits, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
