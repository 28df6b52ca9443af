"""Find what is worse than at a git revision, by judging the notes again as they were then."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from derive.notes import SUFFIXES, note_from_text
from derive.project.checking import (
    Checked,
    Library,
    check_documents,
    check_note,
    check_paths,
    gather,
)
from derive.project.docket import Known
from derive.project.files import ProjectError
from derive.project.git import Revision
from derive.project.identity import as_typed, signs
from derive.project.pairing import Pairing, Placed
from derive.project.search import SOURCES, is_excluded
from derive.render.findings import Findings, claim, fails_somewhere, holds
from derive.results import Counterexample, Step


def compare(
    findings: Findings, checked: Sequence[Checked], known: Known, revision: Revision, jobs: int
) -> Findings:
    """The findings, with those of the revision marked as known, and with what held there."""
    top, entries = revision.top, {}
    changed = {name for name in revision.changed() if name.lower().endswith(SUFFIXES)}
    for file in findings.files:
        is_changed = _name(file.path, top) in changed
        for index, entry in enumerate(findings.entries(file)):
            is_open = fails_somewhere(entry.step) or (is_changed and not holds(entry.step))
            if entry.is_finding or (is_open and not entry.baselined):
                entries[file.path, index] = entry
    if not entries:
        return findings
    names = sorted({*changed, *(_name(path, top) for path, _ in entries)})
    then = _steps_then(names, checked, Library(known=known), revision, jobs)
    now = _placed(findings, top)
    unasked = changed - {_name(path, top) for path in findings.sources}
    pairing = Pairing(now + _other_steps(unasked, Library(known=known), revision, jobs), then)
    baselined, held, steps = set(findings.baselined), {}, {}
    for new in now:
        if new.key not in entries or not (old := pairing.earlier(new)):
            continue
        is_edited = new not in pairing.unedited
        if holds(old.step) and (is_edited or fails_somewhere(new.step)):
            held[new.key], steps[new.key] = old.step, _in_the_light_of(old.step, new.step)
        elif not is_edited and entries[new.key].is_finding and _is_no_worse(new.step, old.step):
            baselined.add(new.key)
    files = tuple(
        replace(f, steps=tuple(steps.get((f.path, i), step) for i, step in enumerate(f.steps)))
        for f in findings.files
    )
    return replace(findings, files=files, baselined=frozenset(baselined), held=held)


def _is_no_worse(new: Step, old: Step) -> bool:
    def gravity(step: Step) -> int:
        return (
            3 if step.verdict == "refuted" else 2 if step.suspect else step.verdict == "unchecked"
        )

    return gravity(new) <= gravity(old)


def _in_the_light_of(old: Step, new: Step) -> Step:
    """If an equation held and one side is kept, it fails wherever the other has a new value."""
    if fails_somewhere(new) or not old.relation == new.relation == "=":
        return new
    point = None
    if signs(old.left) == signs(new.left):
        point = _where_apart(old.right, new.right)
    elif signs(old.right) == signs(new.right):
        point = _where_apart(new.left, old.left)
    if not point:
        return new
    reason = "the edit changes the value of one side"
    return replace(new, verdict="unchecked", reason=reason, counterexample=point, assumes=())


def _where_apart(left: str, right: str) -> Counterexample | None:
    """Only of sides with the same letters, since what the note says of those is left out here."""
    if _letters(left) != _letters(right):
        return None
    text = f"Then \\[ 0 + {left} = {right} \\]"  # the zero keeps it from being a definition
    (file,) = check_note(note_from_text(text, "<edit>.tex")).files
    return file.steps[0].counterexample if len(file.steps) == 1 else None


def _letters(latex: str) -> set[str]:
    return {sign for sign in signs(latex) if sign.lstrip("\\").isalpha()}


def _name(path: str, top: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(path), top)).as_posix()


def _placed(findings: Findings, top: Path) -> list[Placed]:
    placed = []
    for file in findings.files:
        name, lines = _name(file.path, top), findings.sources[file.path].split("\n")
        above: tuple[str, ...] = ()
        for index, step in enumerate(file.steps):
            formula, typed = signs(claim(step)), signs(as_typed(step, lines))
            placed.append(Placed(name, (file.path, index), step, formula, typed, above))
            above = formula
    return placed


def _notes_named(names: Sequence[str], top: Path, library: Library) -> list[str]:
    paths = (str(top / name) for name in names if not name.startswith("../"))
    return [p for p in paths if os.path.isfile(p) and not is_excluded(p, library.settings(p))]


def _other_steps(names: set[str], library: Library, revision: Revision, jobs: int) -> list[Placed]:
    """The steps of changed notes that were not asked for. They tell a copy from a move."""
    paths = _notes_named(sorted(names), revision.top, library)
    placed = _placed(gather(check_paths(paths, library, jobs), paths, {}), revision.top)
    return [step for step in placed if step.name in names]


def _steps_then(
    names: Sequence[str],
    checked: Sequence[Checked],
    library: Library,
    revision: Revision,
    jobs: int,
) -> list[Placed]:
    macros = {
        _name(settings.locate(file), revision.top)
        for settings in (library.settings(document.note.path) for document in checked)
        for file in settings.macros
    }
    read = {_name(file, revision.top) for document in checked for file in document.note.files}
    needed = {*names, *macros, *read}

    def is_wanted(name: str) -> bool:
        return name in needed or (name.lower().endswith(SOURCES) and not name.endswith(".ipynb"))

    with revision.copy(is_wanted) as top:
        try:
            paths = _notes_named(names, top, library)
            documents = list(library.documents(paths))
        except ProjectError as error:
            raise ProjectError(
                str(error).replace(f"{top}{os.sep}", f"{revision.commit:.8}:")
            ) from error
    # The files are gone now, so the cache keeps no entry for them.
    return _placed(gather(check_documents(documents, library, jobs), paths, {}), top)
