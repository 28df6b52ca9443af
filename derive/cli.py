"""The `derive` command."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from derive import api
from derive.notes import NoteError
from derive.notes.source import File, decode
from derive.project.files import ProjectError
from derive.project.settings import settings_for
from derive.project.workers import available_cores, collect_seldom
from derive.render.findings import one_line, plural, printable
from derive.render.formats import FORMATS
from derive.render.progress import progress_bar
from derive.render.text import render_repair, render_text

PASSED, FAILED, TROUBLE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if sys.stdout is None:
        return _complain(["cannot write the output: standard output is closed"])
    _prepare_process()
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except (NoteError, ProjectError) as error:
        return _complain([str(error)])
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:  # such as a full disk under our output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        return _complain([f"{error.filename or 'cannot write the output'}: {error.strerror}"])
    return status


def _prepare_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are tiny
    collect_seldom()
    atexit.register(gc.freeze)  # no need to search for cycles on the way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def _complain(errors: Iterable[str], level: str = "error") -> int:
    """Print each message on a line of its own. Returns the exit status that they call for."""
    lines = [f"{level}: {printable(one_line(error))}\n" for error in errors]
    with suppress(OSError, AttributeError):  # with no way to say it, the status still tells
        sys.stderr.writelines(lines)
    return TROUBLE if lines else PASSED


def _use_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return is_terminal or bool(os.environ.get("FORCE_COLOR"))


def _standard_input(options: argparse.Namespace) -> dict[str, Any]:
    return {"text": decode(sys.stdin.buffer.read()), "name": options.stdin_filename}


def _check(options: argparse.Namespace) -> int:
    if options.watch:
        return _watch(options)
    result = _check_once(options)
    return TROUBLE if result.errors else PASSED if result.ok else FAILED


def _check_once(options: argparse.Namespace) -> api.CheckResult:
    with progress_bar() as progress:
        result = api.check(
            *(path for path in options.paths if path != "-"),
            **_standard_input(options) if "-" in options.paths else {},
            strict=options.strict,
            min_checked=options.min_checked,
            baseline=options.baseline,
            record_baseline=options.update_baseline,
            since=options.since,
            jobs=options.jobs,
            keep_going=True,
            progress=progress,
        )
    _complain(result.warnings, "warning")
    if not result.files and not result.errors:
        _complain(["no notes were found"], "warning")
    trouble = _complain(result.errors.values())
    if options.format != "text":
        sys.stdout.write(FORMATS[options.format](result))
    elif result.files or not trouble:
        sys.stdout.write(render_text(result, verbose=options.verbose, colour=_use_colour()))
    return result


def _watch(options: argparse.Namespace) -> int:
    from derive.project.watching import changes

    if "-" in options.paths or options.update_baseline:
        raise ProjectError("--watch goes with neither standard input nor --update-baseline")
    paths = options.paths or [os.curdir]
    read: set[str] = set()
    for _ in changes({settings_for(path).root for path in paths}, read):
        if sys.stdout.isatty():
            sys.stdout.write("\x1b[2J\x1b[H")
        try:
            for settings in map(settings_for, paths):
                named = map(settings.locate, [*settings.macros, settings.baseline])
                read.update(map(os.path.realpath, [*named, *filter(None, [options.baseline])]))
            read.update(map(os.path.realpath, _check_once(options).sources))
        except (NoteError, ProjectError) as error:  # the next save may mend it
            _complain([str(error)])
        sys.stdout.flush()
        print("Watching for changes. Ctrl-C ends.", file=sys.stderr, flush=True)
    return PASSED


def _fix(options: argparse.Namespace) -> int:
    if "-" in options.paths:
        raise ProjectError("fix changes files, so it cannot read standard input")
    result = api.fix(
        *options.paths,
        unsafe=options.unsafe,
        write=not options.diff,
        jobs=options.jobs,
        keep_going=True,
    )
    _complain(result.remaining.warnings, "warning")
    trouble = _complain(result.remaining.errors.values())
    fixes = plural(len(result.applied), "fix")
    more = 0 if options.unsafe else len(result.withheld)
    withheld = f"; --unsafe would apply {more} more" if more else ""
    if options.diff:
        sys.stdout.flush()
        sys.stdout.buffer.write(result.diff.encode(errors="surrogateescape"))
        print(f"{fixes} would be applied{withheld}", file=sys.stderr)
        return trouble or (FAILED if result.applied or not result.remaining.ok else PASSED)
    for path, step, fix, content in result.repairs:
        lines = File.of(path, content).raw.split("\n")
        sys.stdout.write(render_repair(path, step, fix, lines, _use_colour()))
    print(f"{fixes} applied{withheld}\n")
    sys.stdout.write(render_text(result.remaining, colour=_use_colour()))
    return trouble or (PASSED if result.remaining.ok else FAILED)


def _solve(options: argparse.Namespace) -> int:
    from derive.solver import AskError

    try:
        piped = options.note == "-"
        solution = api.solve(**_standard_input(options)) if piped else api.solve(options.note)
    except AskError as error:
        return _complain([str(error)])
    print(solution.render(options.format).rstrip("\n"))
    return PASSED


def _replay(options: argparse.Namespace) -> int:
    from derive.solver import AskError

    try:
        note = _standard_input(options) if options.note == "-" else {"path": options.note}
        sys.stdout.write(api.replay_script(**note))
    except AskError as error:
        return _complain([str(error)])
    return PASSED


def _report(options: argparse.Namespace) -> int:
    result = api.report(
        *options.paths,
        output=options.output,
        pdf=options.pdf,
        write=not options.check,
        jobs=options.jobs,
        keep_going=True,
    )
    changes = {"wrote": result.written, "removed": result.obsolete}
    if options.check:
        changes = {"stale": result.stale, "obsolete": result.obsolete}
    for change, files in changes.items():
        for file in files:
            print(printable(one_line(f"{change}: {file}")))
    fails = options.check and any(changes.values())
    if fails or not result.errors:
        print(f"The reports are {'stale; run `derive report`' if fails else 'up to date'}.")
    return _complain(result.errors.values()) or (FAILED if fails else PASSED)


def _server(options: argparse.Namespace) -> int:
    from derive.server import serve

    serve()
    return PASSED


def percentage(text: str) -> float:
    if not 0 <= (value := float(text.removesuffix("%"))) <= 100:
        raise ValueError(text)
    return value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise ValueError(text)
    return value


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"derive {version('derive')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("derive", description="A linter for mathematical derivations.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run, purpose, options in (
        ("check", _check, "decide every step of some notes", _CHECK_OPTIONS),
        ("fix", _fix, "apply the repairs that a note bears out", _FIX_OPTIONS),
        ("solve", _solve, "work out what a note's comments ask for", _SOLVE_OPTIONS),
        ("replay", _replay, "print a SymPy script that works through a note", _REPLAY_OPTIONS),
        ("report", _report, "typeset notes with their verdicts", _REPORT_OPTIONS),
        ("server", _server, "run a language server, for an editor", _SERVER_OPTIONS),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(run=run)
        for flags, keywords in options.items():
            command.add_argument(*flags.split(), **keywords)
    return parser


def _switch(purpose: str) -> dict[str, Any]:
    return {"action": "store_true", "help": purpose}


_NOTES: dict[str, dict[str, Any]] = {
    "paths": {"nargs": "*", "metavar": "PATH", "help": "a note or a folder of notes"},
    "-j --jobs": {
        "type": count,
        "default": available_cores(),
        "metavar": "N",
        "help": "notes to check at once (default: one per core)",
    },
}
_STDIN = {
    "--stdin-filename": {
        "default": "<stdin>",
        "metavar": "NAME",
        "help": "the file that the path `-` stands for; its suffix gives the format",
    }
}
_CHECK_OPTIONS: dict[str, dict[str, Any]] = {
    **_NOTES,
    "--format": {"choices": ["text", *FORMATS], "default": "text", "help": "(default: text)"},
    "-v --verbose": _switch("list every step with its reason"),
    "--strict": {"action": argparse.BooleanOptionalAction, "help": "fail on unchecked steps too"},
    "--min-checked": {
        "type": percentage,
        "metavar": "PERCENT",
        "help": "fail if a smaller share of the claims is decided",
    },
    "--since": {"metavar": "REV", "help": "fail only on what is worse than at this git revision"},
    "--baseline": {"metavar": "FILE", "help": "known findings (default: derive-baseline.json)"},
    "--update-baseline": _switch("record what fails now as known"),
    "--watch": _switch("check again whenever a file changes"),
    **_STDIN,
}
_FIX_OPTIONS = {
    **_NOTES,
    "--unsafe": _switch("also apply the repairs that nothing else in the note bears out"),
    "--diff": _switch("show the changes and write nothing"),
}
_SOLVE_OPTIONS: dict[str, dict[str, Any]] = {
    "note": {"metavar": "NOTE", "help": "a note that states a model and asks for a result"},
    "--format": {"choices": ["markdown", "latex", "json"], "help": "(default: the note's own)"},
    **_STDIN,
}
_REPLAY_OPTIONS = {"note": {"metavar": "NOTE", "help": "a note with steps or asks"}, **_STDIN}
_SERVER_OPTIONS = {"--stdio": _switch("use standard input and output (the only way there is)")}
_REPORT_OPTIONS = {
    **_NOTES,
    "-o --output": {"metavar": "DIR", "help": "where the reports go (default: reports)"},
    "--pdf": _switch("also compile the LaTeX"),
    "--check": _switch("write nothing, and fail if the reports are stale"),
}
