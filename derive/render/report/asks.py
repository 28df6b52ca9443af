"""Work out a note's asks, and check the working."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from derive.notes import Note
from derive.render.report.model import Plot
from derive.results import FileResult

if TYPE_CHECKING:
    from derive.solver import Derivation, Solution

Reader: TypeAlias = Callable[[str, Mapping[str, str], Sequence[str]], Note]


class Worked(NamedTuple):
    note: Note
    files: Sequence[FileResult]
    plots: Mapping[int, Sequence[Plot]]  # by the index of the block that they follow
    warnings: Sequence[str]  # each opens with its path and line
    derivations: Sequence[Derivation] = ()


def worked_out(
    note: Note, files: Sequence[FileResult], read: Reader, macros: Sequence[str] = ()
) -> Worked:
    """The note as `derive solve` prints it. An ask that is malformed is a warning.

    The further `macros` are for show: no verdict rests on them.
    """

    def shown(judged: Note) -> Note:
        return read(judged.path, judged.files, macros) if macros else judged

    if all(block.kind != "comment" for block in note.blocks):
        return Worked(shown(note), files, {}, note.warnings)

    from derive.judge import judge
    from derive.solver import AskError, solve

    try:
        solution = solve(note)
    except AskError as error:
        return Worked(shown(note), files, {}, [*note.warnings, str(error)])
    if not solution.derivations:
        return Worked(shown(note), files, {}, note.warnings)
    worked = read(note.path, {**note.files, **solution.files}, ())
    steps = judge(worked)
    results = [FileResult(p, tuple(s for home, s in steps if home == p)) for p in worked.files]
    worked = shown(worked)
    return Worked(worked, results, _plots(solution, worked), worked.warnings, solution.derivations)


def _plots(solution: Solution, worked: Note) -> dict[int, list[Plot]]:
    """Each spot check, by the index of the display that ends its working."""
    from derive.render.report.spot_check import spot_check

    displays = [index for index, block in enumerate(worked.blocks) if block.kind == "display"]
    plots, written = {}, 0
    for derivation in solution.derivations:
        written += sum(not isinstance(part, str) for part in derivation.working.parts)
        before = solution.note.blocks[: solution.note.blocks.index(derivation.block)]
        count = written + sum(block.kind == "display" for block in before)
        found = [
            spot_check(k, derivation.asked[k], result)
            for k, result in derivation.results.items()
            if k in derivation.asked
        ]
        if any(found) and count <= len(displays):
            plots[displays[count - 1]] = list(filter(None, found))
    return plots
