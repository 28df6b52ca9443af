"""The Python interface. The command and the pytest plugin are thin shells over it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.notes import NoteError, note_from_text
from derive.project.baseline import apply_baseline, update_baseline
from derive.project.checking import Library, check_note, check_paths, gather
from derive.project.files import ProjectError
from derive.project.reports import Output, ReportResult
from derive.project.search import notes_at
from derive.project.settings import settings_for
from derive.render.findings import Findings, holds, is_applied
from derive.render.text import render_text
from derive.results import Step

if TYPE_CHECKING:
    from derive.project.fixing import Repair
    from derive.solver import Result, Solution

PathLike: TypeAlias = str | os.PathLike[str]
TEXT_NAME = "<text>.md"


class CheckResult(Findings):
    """Every step that was checked: `.files`, `.steps`, `.counts` and `.ok`."""

    def __str__(self) -> str:
        return render_text(self)

    def __repr__(self) -> str:
        return f"<CheckResult: {self.summary()}>"

    def _repr_html_(self) -> str:
        from derive.render.jupyter import render_html

        return render_html(self)


@dataclass(frozen=True)
class FixResult:
    """What `fix` mended, and the verdicts after that."""

    repairs: tuple[Repair, ...] = field(repr=False)
    diff: str
    remaining: CheckResult

    @property
    def applied(self) -> tuple[tuple[str, Step], ...]:
        """Each step that was mended, with its file."""
        return tuple((repair.path, repair.step) for repair in self.repairs)

    @property
    def withheld(self) -> tuple[tuple[str, Step], ...]:
        """Each step that is left and has a repair that only `unsafe` applies, with its file."""
        return tuple(
            (path, step)
            for path, step, *_ in self.remaining.entries()
            if is_applied(step, unsafe=True) and not is_applied(step)
        )


def check(
    *paths: PathLike,
    text: str | None = None,
    name: str = TEXT_NAME,
    unsaved: Mapping[str, str] | None = None,
    strict: bool | None = None,
    min_checked: float | None = None,
    baseline: PathLike | None = None,
    record_baseline: bool = False,
    since: str | None = None,
    jobs: int = 1,
    keep_going: bool = False,
    progress: Callable[[float, int], None] = lambda done, total: None,
) -> CheckResult:
    """Check files, folders, or `text` as if it were the content of the file `name`.

    `unsaved` has, by path, texts to read in place of any file, includes too.
    An option that is None comes from the project's settings. An unreadable file raises
    `NoteError`, unless `keep_going` is set: then it is listed in the result's `errors`.
    """
    given = {} if text is None else {name: text}
    notes, settings = notes_at([*paths, *given])
    if since is not None:
        from derive.project.git import Revision
        from derive.project.since import compare

        revision = Revision.named(since, settings.root)
    library = Library({**(unsaved or {}), **given})
    checked = check_paths(notes, library, jobs, progress)
    findings = replace(
        gather(checked, notes, library.errors),
        strict=settings.strict if strict is None else strict,
        min_checked=settings.min_checked if min_checked is None else min_checked,
    )
    known = os.fspath(baseline or settings.locate(settings.baseline))
    if record_baseline:
        update_baseline(findings, known)
    if baseline or os.path.exists(known):
        findings = apply_baseline(findings, known)
    if since is not None:
        findings = compare(findings, checked, library.known, revision, jobs)
    return _result(findings, keep_going)


def assert_holds(claim: str, given: str | Sequence[str] = ()) -> None:
    """Fail unless every step of a LaTeX claim is proved or tested.

    Each fact in `given` is a formula or, if it holds a `$`, a sentence with formulas in it.
    """
    __tracebackhide__ = True
    facts = [given] if isinstance(given, str) else given
    sentences = [fact if "$" in fact else f"Assume ${fact.strip()}$." for fact in facts if fact]
    premises = "".join(f"{sentence}\n\n" for sentence in sentences)
    note = note_from_text(f"{premises}Then\n\n$$\n{claim.strip().strip('$')}\n$$\n", "<claim>.md")
    findings = gather([check_note(note)], [], {})
    (file,) = findings.files
    steps = tuple(step for step in file.steps if step.line > premises.count("\n"))
    if not steps:
        raise AssertionError(f"there is no step to check in {claim}")
    if not all(map(holds, steps)):
        shown = replace(findings, files=(replace(file, steps=steps),), strict=True)
        raise AssertionError(f"not every step holds\n\n{render_text(shown, verbose=True)}")


def fix(
    *paths: PathLike,
    unsafe: bool = False,
    write: bool = True,
    jobs: int = 1,
    keep_going: bool = False,
) -> FixResult:
    """Apply each repair that the note bears out, and check again.

    With `unsafe`, apply every repair that has no rival, those of suspects too.
    """
    from derive.project.fixing import Fixer

    notes, _ = notes_at(paths)
    library = Library()
    checked = check_paths(notes, library, jobs)
    _result(gather([], notes, library.errors), keep_going)
    fixer = Fixer(library, unsafe=unsafe, write=write)
    mended = [fixer.fix(document) for document in checked]
    remaining = _result(gather(mended, notes, library.errors), keep_going)
    return FixResult(tuple(fixer.applied), "".join(fixer.diffs), remaining)


def solve(
    path: PathLike | None = None, *, text: str | None = None, name: str = TEXT_NAME
) -> Solution:
    """Work out what the comments of a note ask for. The note is a file, or `text`."""
    from derive import solver

    if (path is None) == (text is None):
        raise TypeError("give either a path or text")
    library = Library({} if text is None else {name: text})
    return solver.solve(library.read(os.fspath(path or name)))


def replay_script(
    path: PathLike | None = None, *, text: str | None = None, name: str = TEXT_NAME
) -> str:
    """A Python script in which SymPy and numpy work through a note: a file, or `text`."""
    from derive.replay import script

    solution = solve(path, text=text, name=name)
    return script(solution.note, solution.derivations)


def formula(expression: str, *, note: PathLike) -> Result:
    """A LaTeX expression in the terms of a note, with its definitions put in and worked out."""
    from derive.solver import formulas

    library, path = Library(), os.fspath(note)
    asking = formulas.with_ask(library.read(path), expression)
    return formulas.formula(library.read(path, {path: asking}), expression)


def assert_matches(
    function: Callable[[Mapping[str, Any]], object],
    expression: str,
    *,
    note: PathLike,
    rtol: float = 1e-6,
    atol: float = 1e-9,
) -> None:
    """Fail, with the smallest input found, unless the function computes the expression.

    It is called with values that satisfy the note's facts, by each symbol's LaTeX.
    """
    __tracebackhide__ = True
    from derive.solver import formulas

    formulas.assert_matches(function, formula(expression, note=note), rtol, atol)


def report(
    *paths: PathLike,
    output: PathLike | None = None,
    pdf: bool = False,
    write: bool = True,
    jobs: int = 1,
    keep_going: bool = False,
) -> ReportResult:
    """Write HTML and LaTeX reports. Without paths, those that the settings name."""
    from derive.render.report import ReportError, build_reports, render_reports

    if not paths:
        settings = settings_for(os.curdir)
        paths = tuple(map(settings.locate, settings.report_paths))
    if not paths:
        raise ProjectError("name the notes to report on, or list them in the setting report-paths")
    notes, settings = notes_at(paths)
    folder = Path(output or settings.locate(settings.report_output))
    library = Library()
    checked = check_paths(notes, library, jobs)
    findings = _result(gather(checked, notes, library.errors), keep_going)
    documents = [part for item in checked for part in library.parts(item)]
    reports = build_reports(documents, library.read, lambda note: library.settings(note).root)
    contents = {folder / name: data for name, data in render_reports(reports).items()}
    named = [os.fspath(path) for path in paths]
    target = Output(folder, contents, findings.sources, named, dict(findings.errors))
    result = target.update(write=write, pdf=pdf)
    if result.errors and not keep_going:
        raise ReportError("\n".join(result.errors.values()))
    return result


def _result(findings: Findings, keep_going: bool) -> CheckResult:
    if findings.errors and not keep_going:
        raise NoteError("\n".join(findings.errors.values()))
    return CheckResult(**vars(findings))
