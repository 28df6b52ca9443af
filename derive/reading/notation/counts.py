"""A little arithmetic on the whole-number terms that count things: `3`, `n - 1`, `2k + 1`."""

from __future__ import annotations

from fractions import Fraction

from derive.reading.notation.unreadable import Unreadable
from derive.terms import ONE, ZERO, Call, Num, Sym, Term, call, rewrite


def is_count(term: Term) -> bool:
    if term.op == "mul":
        return isinstance(term.args[0], Num) and all(map(is_count, term.args))
    if term.op in ("add", "neg"):
        return all(map(is_count, term.args))
    return isinstance(term, Sym | Num)


def offset(term: Term) -> tuple[Term, Fraction]:
    """A term as something plus a number."""
    match term:
        case Num(value):
            return ZERO, value
        case Call("neg", (Num(value),)):
            return ZERO, -value
        case Call("add", summands):
            bases, shifts = zip(*map(offset, summands), strict=True)
            rest = [t for base in bases for t in (base.args if base.op == "add" else [base])]
            rest = [summand for summand in rest if summand != ZERO] or [ZERO]
            return (call("add", *rest) if rest[1:] else rest[0]), sum(shifts, Fraction())
    return term, Fraction()


def tidy(term: Term) -> Term:
    """Work out the numbers in sums, and the powers 0 and 1."""

    def fold(part: Term) -> Term:
        if part.op == "pow" and part.args[1] in (ZERO, ONE):
            return part.args[0] if part.args[1] == ONE else ONE
        base, shift = offset(part)
        if base == ZERO:
            return Num(shift)
        return base + shift if shift > 0 else base - -shift if shift else base

    return rewrite(term, fold)


def divided(count: Term, by: int) -> Term | None:
    """The quotient, if the count shows that there is no remainder: `2n + 4` gives `n + 2`."""
    base, shift = offset(count)
    if shift % by:
        return None
    match base:
        case Num():
            return Num(shift / by)
        case Call("mul", (Num(factor), rest)) if factor == by:
            return tidy(rest + shift / by)
    return None


def double_factorial(count: Term) -> Term:
    if half := divided(count, 2):
        return 2**half * call("factorial", half)
    if half := divided(count + 1, 2):
        return call("factorial", 2 * half) / (2**half * call("factorial", half))
    raise Unreadable("a double factorial is read only of a number that is plainly even or odd")
