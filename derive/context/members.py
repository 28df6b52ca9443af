"""Arithmetic on indices, which tells that x_{(t+1)-1} is x_t, and that y_{1:t} ends with y_t."""

from __future__ import annotations

from functools import lru_cache

from derive.terms import (
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    rewrite,
    subterms,
)
from derive.terms.kinds import family_of_run

Run = tuple[str, Term, Term]  # a family, with the first and last index


@lru_cache(maxsize=1024)
def offset(index: Term) -> tuple[Term, int]:
    """The t and -2 of t - 2. What is not a number stands in a fixed order, or is zero."""
    counts: dict[Term, int] = {}

    def gather(term: Term, sign: int) -> int:
        if term.op in ("add", "neg"):
            return sum(gather(part, -sign if term.op == "neg" else sign) for part in term.args)
        if isinstance(term, Num) and term.value.denominator == 1:
            return sign * int(term.value)
        counts[term] = counts.get(term, 0) + sign
        return 0

    number = gather(index, 1)
    ordered = sorted(counts.items(), key=lambda pair: (pair[1] < 0, repr(pair[0])))
    parts = [part if n > 0 else -part for part, n in ordered for _ in range(abs(n))]
    return (Call("add", tuple(parts)) if parts[1:] else parts[0] if parts else ZERO), number


def shifted(index: Term, by: int = 0) -> Term:
    """The index plus a number, as an author would write it."""
    base, number = offset(index)
    number += by
    if base == ZERO or not number:
        return Num(number) if base == ZERO else base
    parts = base.args if base.op == "add" else (base,)
    return call("add", *parts, Num(number) if number > 0 else -Num(-number))


def is_member(term: Term) -> bool:
    """Of a family with one index."""
    return term.op == "index" and len(term.args) == 2 and isinstance(term.args[0], Sym)


def is_numbered(term: Term) -> bool:
    """As the x_0 of a recurrence is: its indices are mere numbers."""
    return term.op == "index" and len(free_symbols(term)) == 1


def members_in(term: Term, family: str = "") -> list[Term]:
    return [part for part in subterms(term) if is_member(part) and family in ("", name_of(part))]


def time_of(member: Term) -> tuple[Term, int]:
    return offset(member.args[1])


def with_plain_indices(term: Term) -> Term:
    def plain(part: Term) -> Term:
        kept = {"index": 1, "outcome": 2}.get(part.op)
        if kept is None or not any(index.op == "add" for index in part.args[kept:]):
            return part
        return Call(part.op, (*part.args[:kept], *map(shifted, part.args[kept:])), part.span)

    return rewrite(term, plain) if contains(term, "index", "outcome") else term


def run_of(value: Term) -> Run | None:
    """Of `y_{1:t}`, of `y_1, ..., y_t`, or of the one member `y_t`."""
    match value:
        case Call("index", (family, first, last)) if family_of_run(name_of(family)):
            return family_of_run(name_of(family)), shifted(first), shifted(last)
        case Call("index", (family, only)):
            return name_of(family), shifted(only), shifted(only)
        case Call("array", (index, Call("range", ends), Call("index", (family, own)))):
            return (name_of(family), shifted(ends[0]), shifted(ends[1])) if own == index else None
    return None


def with_runs_cut(term: Term) -> Term:
    """Where the densities in a term have y_{1:t-1} and y_t, these take the place of y_{1:t}, so
    that the rules of probability see what they share."""
    outcomes = (part for part in subterms(term) if part.op == "outcome")
    known = {run: outcome for outcome in outcomes if (run := run_of(outcome.args[1]))}

    def pieces(outcome: Term, inside: tuple[Term, ...] = ()) -> list[Term]:
        run = run_of(outcome.args[1]) if outcome.op == "outcome" else None
        if not run or run[1] == run[2] or outcome in inside:
            return [outcome]
        for (family, first, middle), start in known.items():
            rest = known.get((family, shifted(middle, 1), run[2]))
            if rest and (family, first) == run[:2]:
                return [one for part in (start, rest) for one in pieces(part, (*inside, outcome))]
        return [outcome]

    def cut(part: Term) -> Term:
        if part.op != "tuple":
            return part
        return call("tuple", *(piece for outcome in part.args for piece in pieces(outcome)))

    return rewrite(term, cut) if len(known) > 2 else term
