"""Find what is worse than at a git revision.

The notes are judged again as they were then, and each step is paired with its earlier self: by
its formula wherever that has moved, or else with the likest of the steps that have gone.
"""

from __future__ import annotations

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from derive.notes import SUFFIXES
from derive.project.checking import Checked, Library, check_documents, check_paths, gather
from derive.project.docket import Known
from derive.project.files import ProjectError
from derive.project.git import Revision
from derive.project.identity import as_typed, signs
from derive.project.search import SOURCES, is_excluded
from derive.render.findings import Findings, claim
from derive.results import Step

# The share of its signs that a step must keep to count as edited, and not as replaced.
ALIKE = 0.75
ALIKE_WITH_ONE_SIDE_KEPT = 0.5


@dataclass(frozen=True, eq=False)
class _Placed:
    name: str  # of its file, from the top of the repository
    key: tuple[str, int]  # its path as typed, and its index there
    step: Step
    formula: tuple[str, ...]
    typed: tuple[str, ...]


def _holds(step: Step) -> bool:
    return step.verdict in ("proved", "tested")


def _fails(step: Step) -> bool:
    return step.verdict == "refuted" or (step.counterexample is not None and not _holds(step))


def _gravity(step: Step) -> int:
    return 3 if step.verdict == "refuted" else 2 if step.suspect else step.verdict == "unchecked"


def compare(
    findings: Findings, checked: Sequence[Checked], known: Known, revision: Revision, jobs: int
) -> Findings:
    """The findings, with those of the revision marked as known, and what held there as broken."""
    entries = {
        (file.path, i): e for file in findings.files for i, e in enumerate(findings.entries(file))
    }
    doubtful = {
        key for key, e in entries.items() if e.is_finding or (_fails(e.step) and not e.baselined)
    }
    if not doubtful:
        return findings
    changed = [name for name in revision.changed() if name.lower().endswith(SUFFIXES)]
    names = sorted({*changed, *(_name(path, revision.top) for path, _ in doubtful)})
    then = _steps_then(names, checked, Library(known=known), revision, jobs)
    now = _placed(findings, revision.top)
    unasked = set(changed) - {_name(path, revision.top) for path in findings.sources}
    now += _other_steps(unasked, Library(known=known), revision, jobs)
    same = _same_steps(now, then)
    gone, come = set(then) - set(same.values()), [new for new in now if new not in same]
    baselined, broken = set(findings.baselined), {}
    for new in (new for new in now if new.key in doubtful):
        old = same.get(new)
        if old and entries[new.key].is_finding and _gravity(old.step) >= _gravity(new.step):
            baselined.add(new.key)
        elif _fails(new.step):
            old = old or _edited_from(new, [old for old in then if old in gone], come)
            if old and _holds(old.step):
                broken[new.key] = old.step
    return replace(findings, baselined=frozenset(baselined), broken=broken)


def _name(path: str, top: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(path), top)).as_posix()


def _placed(findings: Findings, top: Path) -> list[_Placed]:
    placed = []
    for file in findings.files:
        name, lines = _name(file.path, top), findings.sources[file.path].split("\n")
        placed += [
            _Placed(
                name, (file.path, index), step, signs(claim(step)), signs(as_typed(step, lines))
            )
            for index, step in enumerate(file.steps)
        ]
    return placed


def _notes_named(names: Sequence[str], top: Path, library: Library) -> list[str]:
    paths = (str(top / name) for name in names if not name.startswith("../"))
    return [p for p in paths if os.path.isfile(p) and not is_excluded(p, library.settings(p))]


def _other_steps(names: set[str], library: Library, revision: Revision, jobs: int) -> list[_Placed]:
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
) -> list[_Placed]:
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


def _state(placed: _Placed) -> Hashable:
    return _gravity(placed.step), _holds(placed.step), _fails(placed.step)


# What two steps must share to be the same one, from the surest sign to the least sure.
_TRAITS: tuple[Callable[[_Placed], Hashable], ...] = (
    lambda placed: (placed.name, placed.formula, _state(placed)),
    lambda placed: (placed.name, placed.typed, _state(placed)),
    lambda placed: (placed.formula, _state(placed)),
    lambda placed: (placed.name, placed.formula),
    lambda placed: (placed.name, placed.typed),
    lambda placed: placed.formula,
    lambda placed: placed.typed,
)


def _same_steps(now: list[_Placed], then: list[_Placed]) -> dict[_Placed, _Placed]:
    """The earlier self of each step whose formula has stayed."""
    same: dict[_Placed, _Placed] = {}
    for trait in _TRAITS:
        taken = set(same.values())
        waiting: dict[Hashable, deque[_Placed]] = defaultdict(deque)
        for old in then:
            if old not in taken:
                waiting[trait(old)].append(old)
        for new in now:
            if new not in same and (found := waiting.get(trait(new))):
                same[new] = found.popleft()
    return same


def _edited_from(new: _Placed, gone: list[_Placed], come: list[_Placed]) -> _Placed | None:
    """The step that has gone and is most like a new one, unless it is more like another."""
    for likeness, old in sorted(_alike(new, gone), key=lambda pair: -pair[0]):
        if all(other <= likeness for other, _ in _alike(old, come)):
            return old
    return None


def _alike(placed: _Placed, others: list[_Placed]) -> Iterator[tuple[float, _Placed]]:
    matcher, step = SequenceMatcher(None, (), placed.formula, autojunk=False), placed.step
    for other in others:
        keeps_a_side = other.step.left == step.left or other.step.right == step.right
        least = ALIKE_WITH_ONE_SIDE_KEPT if keeps_a_side else ALIKE
        matcher.set_seq1(other.formula)
        if matcher.quick_ratio() >= least and (likeness := matcher.ratio()) >= least:
            yield likeness, other
