"""What is not read is unknown: an opaque atom stands for a piece that has no sure meaning.

It is an unknown function, named by the piece's spelling, of the symbols in the piece. So it may
depend on any of them, it equals only itself, and the engines need no rule for it.

More is unknown than that says. The piece may be a matrix, a macro in it may hide a variable, and
it may be random. So an atom is kept only where none of this matters: `is_exposed` tells where the
reader must take more into it, and `under_binders` lets it depend on every variable bound around it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from derive.terms import Call, Shape, Term, call, free_symbols, map_args, name_of, subterms
from derive.terms.kinds import Piece, Sure, opaque_function, piece_of
from derive.terms.operators import BINDERS, FUNCTIONS

_PRODUCTS = ("mul", "dot", "times")
# What these give has the rank of what they take, or they take scalars alone.
_KEEP_RANK = frozenset({"add", "neg", "div", "pow", *_PRODUCTS, "sum", "product", "integral"})
_OF_SCALARS = frozenset({*FUNCTIONS, "factorial", "limit"})
_OF_REALS = frozenset({"norm", "sqrt", "log", "max", "min", "variance", "<", "<="})
_LIKE_AN_ARRAY = re.compile(r"(?:\\[a-z]+\{)*\\?[A-Z]|\\boldsymbol")
_ARRAY_OPS = frozenset({"T", "transpose", "matrix", "list", "identity", "ones", "diag"})


def opaque(piece: Piece, symbols: Iterable[Term], shape: Shape = ()) -> Term:
    return call("apply", opaque_function(piece, shape), *dict.fromkeys(symbols))


def is_opaque(term: Term) -> bool:
    """True of an atom, and of the symbol that names its function."""
    return piece_of(name_of(term)) is not None


def opaque_parts(term: Term) -> list[Term]:
    """The atoms in a term, each once."""
    return list(dict.fromkeys(p for p in subterms(term) if p.op == "apply" and is_opaque(p)))


def cause_of(term: Term) -> str:
    """Why the first atom in a term was not read. Empty if there is none."""
    return next((piece.cause for piece in _pieces(term)), "")


def _pieces(term: Term) -> Iterator[Piece]:
    return filter(None, map(piece_of, free_symbols(term)))


def is_exposed(term: Term) -> bool:
    """Whether a rule could be used on the term that an atom in it may not obey."""
    if is_opaque(term) or not cause_of(term):
        return False
    if all(piece.is_fixed for piece in _pieces(term)):
        return term.op in _OF_REALS or any(map(is_exposed, term.args))
    if term.op not in _KEEP_RANK | _OF_SCALARS:
        return True
    if term.op in BINDERS and cause_of(term.args[1]):
        return True
    return _order_may_matter(term) or any(map(is_exposed, term.args))


def _order_may_matter(term: Term) -> bool:
    factors = term.args if term.op in _PRODUCTS else ()
    return any(map(_has_unknown_rank, factors)) and sum(map(may_be_an_array, factors)) > 1


def _has_unknown_rank(term: Term) -> bool:
    if piece := piece_of(name_of(term)):
        return piece.sure is Sure.NOTHING
    return any(map(_has_unknown_rank, _ranked_parts(term)))


def may_be_an_array(term: Term) -> bool:
    if is_opaque(term):
        return _has_unknown_rank(term)
    if term.op in _ARRAY_OPS or _LIKE_AN_ARRAY.match(name_of(term)):
        return True
    return any(map(may_be_an_array, _ranked_parts(term)))


def _ranked_parts(term: Term) -> tuple[Term, ...]:
    """The arguments from which a call has its rank."""
    if term.op not in _KEEP_RANK:
        return ()
    if term.op in BINDERS:
        return term.args[2:]
    return term.args[:1] if term.op in ("div", "pow") else term.args


def under_binders(term: Term, bound: tuple[Term, ...] = ()) -> Term:
    """The term, with each atom also a function of the variables that are bound around it."""
    if all(piece.is_fixed for piece in _pieces(term)):
        return term
    if term.op == "apply" and is_opaque(term):
        return Call("apply", tuple(dict.fromkeys((*term.args, *bound))), term.span)
    inner = (*bound, term.args[0]) if term.op in BINDERS else bound
    return map_args(term, lambda arg: under_binders(arg, inner))
