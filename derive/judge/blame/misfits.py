"""Steps whose shapes do not fit under any reading."""

from __future__ import annotations

from derive.judge.blame.understanding import Understanding
from derive.judge.case import Case
from derive.judge.findings import Finding
from derive.judge.repairs import SWAPS, Repair, Repairer
from derive.judge.trials import Trial, comparison
from derive.numeric import Undecided
from derive.reading.model import USUAL
from derive.reading.unfolding import Unfolding
from derive.terms import ONE, ShapeError, Term, call, contains, free_symbols, shape, subterms
from derive.terms.latex import latex

_KINDS = ["a transpose", "the order", "a matrix factor", *SWAPS[:2]]


def misfit(case: Case) -> Finding | None:
    """Refuted if a small repair makes it hold, or if the note states every shape involved."""
    written = call("=", case.left, case.right)
    try:
        shape(written)
    except ShapeError as error:
        part = error.term
    else:
        return None
    repairs = _repairs(case, written, part)
    has_layout = contains(written, "derivative")  # authors mix the two
    if not repairs and (has_layout or not _is_grave(part) or not _has_stated_shapes(case, part)):
        return None
    *others, last = (_in_words(shape(arg)) for arg in part.args)
    reason = f"the shapes do not fit: {', '.join(others)} and {last}"
    return Finding("refuted", reason, repairs=repairs)


def _repairs(case: Case, written: Term, part: Term) -> list[Repair]:
    claim = case.claim
    on_left = any(p is part for p in subterms(case.left))
    if claim.sign != "=" or not claim.display or part.op == "pow" or (on_left and claim.previous):
        return []
    sides = case.left, case.right
    failure = Trial(comparison("="), USUAL, *sides, Unfolding(case.scope), written, Undecided(""))
    repairer = Repairer(case.bench, case.record.text, claim, failure)
    return repairer.of_side(claim.left if on_left else claim.right, _KINDS)


def _is_grave(part: Term) -> bool:
    """Authors add a scalar to a vector, and equate a row with a column, on purpose."""
    shapes = [shape(arg) for arg in part.args]
    has_matrix = sorted(map(len, shapes)) in ([0, 2], [2, 2])
    return part.op == "mul" or (part.op == "=" and has_matrix and all(ONE not in s for s in shapes))


def _has_stated_shapes(case: Case, part: Term) -> bool:
    is_plain = Understanding(case).is_plain
    return all(
        name in case.scope.passage.declared or (not symbol.shape and is_plain(name))
        for name, symbol in free_symbols(part).items()
    )


def _in_words(sizes: tuple[Term, ...]) -> str:
    if not sizes:
        return "a scalar"
    return "$" + r" \times ".join(map(latex, sizes if len(sizes) > 1 else (*sizes, ONE))) + "$"
