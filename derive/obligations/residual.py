"""Cancel what the two sides of a step share. What is left is the identity that the author used."""

from __future__ import annotations

from contextlib import suppress

from derive.terms import ONE, ZERO, Call, ShapeError, Term, shape
from derive.terms.operators import BINDERS

_NEUTRAL = {"add": ZERO, "mul": ONE}
_OPEN = frozenset({"neg", "div", "exp", "log", "sqrt", "trace", "det", "expect", "pow", *BINDERS})


def residual(left: Term, right: Term) -> tuple[Term, Term]:
    """If these two are equal, whatever the variables bound around them are, so are the sides."""
    if left == right:
        return left, right
    for op, neutral in _NEUTRAL.items():
        if op in (left.op, right.op):
            ours, theirs = _operands(left, op), _operands(right, op)
            a, b = _cancelled(ours, theirs, op)
            if len(a) < len(ours):
                return residual(*(_joined(op, rest) if rest else neutral for rest in (a, b)))
    if left.op == right.op and left.op in _OPEN and len(left.args) == len(right.args):
        differing = [pair for pair in zip(left.args, right.args, strict=True) if len(set(pair)) > 1]
        same_range = left.op not in BINDERS or left.args[:2] == right.args[:2]
        if len(differing) == 1 and same_range:
            return residual(*differing[0])
    return left, right


def _operands(term: Term, op: str) -> list[Term]:
    return [part for arg in term.args for part in _operands(arg, op)] if term.op == op else [term]


def _cancelled(ours: list[Term], theirs: list[Term], op: str) -> tuple[list[Term], list[Term]]:
    """Matrices in a product stay, for their order matters."""
    kept, left_over = [], list(theirs)
    for part in ours:
        if part in left_over and (op == "add" or _is_scalar(part)):
            left_over.remove(part)
        else:
            kept.append(part)
    return kept, left_over


def _is_scalar(term: Term) -> bool:
    with suppress(ShapeError):
        return not shape(term)
    return False


def _joined(op: str, parts: list[Term]) -> Term:
    return Call(op, tuple(parts)) if parts[1:] else parts[0]
