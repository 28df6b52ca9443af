"""The places in one side of a step where an edit can be made."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.terms import Call, Span, Sym, Term, free_symbols, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import BINDERS

Path = tuple[int, ...]  # the argument to take at each level

_NOT_VALUES = {"outcome", "tuple", "range", "interval", "set", *DISTRIBUTIONS}
_ASIDES = ("index", "range", "interval", "apply", "conditional", "indicator")
_HOLD_SUMMANDS = ("", "add", "neg", "exp", "sum", "integral", "tuple", "cases")


@dataclass
class Site:
    """A subterm with a place in the text."""

    term: Term
    span: Span
    parent: Term | None
    path: Path
    context: Term  # the summand around it
    bound: tuple[Sym, ...]
    shared: bool  # it lies strictly inside something that the other side has too
    is_aside: bool  # it lies in an index, a limit or the argument of an unknown function

    @property
    def under(self) -> str:
        """The operator that it is an argument of. The whole side has none."""
        return self.parent.op if self.parent else ""

    @property
    def position(self) -> int:
        return self.path[-1] if self.path else 0

    @property
    def is_exponent(self) -> bool:
        return self.under == "pow" and self.position == 1

    @property
    def is_index(self) -> bool:
        return self.under == "index" and self.position > 0

    @property
    def is_later_summand(self) -> bool:
        return self.under == "add" and self.position > 0

    @property
    def is_summand(self) -> bool:
        """Whether a product can stand here without brackets."""
        return self.under in _HOLD_SUMMANDS or self.is_exponent


def sites(side: Term, other: Term) -> Iterator[Site]:
    """Outermost and leftmost first. The name of a function or bound variable is no site."""
    in_other = set(subterms(other))

    def within(
        term: Term,
        parent: Term | None,
        path: Path,
        context: Term,
        bound: tuple[Sym, ...],
        shared: bool,
        is_aside: bool,
    ) -> Iterator[Site]:
        if term.span and term.op not in _NOT_VALUES:
            yield Site(term, term.span, parent, path, context, bound, shared, is_aside)
        if term.op in BINDERS and isinstance(variable := term.args[0], Sym):
            bound = (*bound, variable)
        shared = shared or term in in_other
        is_aside = is_aside or term.op in _ASIDES
        splits = term.op in ("add", "neg") and context is term
        first = int(term.op in BINDERS or term.op == "apply")
        for place, arg in enumerate(term.args[first:], first):
            summand = arg if splits and len(free_symbols(arg)) > 1 else context
            yield from within(arg, term, (*path, place), summand, bound, shared, is_aside)

    return within(side, None, (), side, (), False, False)


def with_subterm(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    args = list(term.args)
    args[path[0]] = with_subterm(args[path[0]], path[1:], new)
    return Call(term.op, tuple(args))
