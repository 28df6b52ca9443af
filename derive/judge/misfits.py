"""Steps whose shapes do not fit. Shapes are often inferred, so that alone shows little."""

from __future__ import annotations

from typing import NamedTuple

from derive.context.context import letter_of
from derive.context.unfolding import Unfolding
from derive.judge.repairs import Repair, Repairer
from derive.judge.trials import Trial
from derive.numeric import Undecided
from derive.obligations import Obligation
from derive.obligations.forms import Form
from derive.obligations.goal import EQUAL
from derive.reading.notation.opaque import cause_of
from derive.terms import ONE, ShapeError, Term, call, contains, free_symbols, shape, subterms
from derive.terms.latex import latex

_KINDS = ["a transpose", "the order", "a matrix factor", "a subscript, prime or accent", "a symbol"]


class Misfit(NamedTuple):
    shapes: str  # in words
    declared: bool  # the passage states every shape involved
    grave: bool  # they cannot be meant loosely
    repairs: list[Repair]

    @property
    def is_sure(self) -> bool:
        return self.declared and self.grave


def misfit(obligation: Obligation, text: str) -> Misfit | None:
    claim, written = obligation.claim, call("=", obligation.left, obligation.right)
    if claim.sign != "=" or not claim.display or cause_of(written):
        return None
    try:
        shape(written)
    except ShapeError as error:
        part = error.term
    else:
        return None
    *others, last = (_in_words(shape(arg)) for arg in part.args)
    declared, grave = _is_stated(part, obligation), _is_grave(part)
    return Misfit(
        f"{', '.join(others)} and {last}", declared, grave, _repairs(obligation, part, text)
    )


def _repairs(obligation: Obligation, part: Term, text: str) -> list[Repair]:
    claim, written = obligation.claim, call("=", obligation.left, obligation.right)
    on_left = any(other is part for other in subterms(obligation.left))
    if part.op == "pow" or (on_left and claim.previous):
        return []
    form = Form(obligation, EQUAL, Unfolding(obligation.context), written, (), {}, whole=False)
    repairer = Repairer(Trial(form, Undecided("")), text)
    found = repairer.of_side(claim.left if on_left else claim.right, _KINDS)
    return [repair for repair in found if not repair.is_trivial]


def _is_grave(part: Term) -> bool:
    """Authors add a scalar to a vector, and equate a row with a column, on purpose."""
    shapes = [shape(arg) for arg in part.args]
    has_matrix = sorted(map(len, shapes)) in ([0, 2], [2, 2])
    unequal = part.op == "=" and has_matrix and all(ONE not in s for s in shapes)
    return (part.op == "mul" or unequal) and not contains(part, "derivative")


def _is_stated(part: Term, obligation: Obligation) -> bool:
    context, passage = obligation.context, obligation.context.passage
    arrays = {n for n, s in free_symbols(part).items() if s.shape and not context.defines(s)}
    spelled_out = contains(part, "matrix", "identity")
    followed = context.entangled.isdisjoint(map(letter_of, free_symbols(part)))
    return arrays <= passage.redeclared & passage.declared and followed and not spelled_out


def _in_words(sizes: tuple[Term, ...]) -> str:
    if not sizes:
        return "a scalar"
    if any(size.args for size in sizes):
        return "an array"
    return "$" + r" \times ".join(map(latex, sizes if len(sizes) > 1 else (*sizes, ONE))) + "$"
