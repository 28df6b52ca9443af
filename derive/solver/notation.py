"""Print terms in the author's own symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.solver.forms.products import free_letter
from derive.terms import (
    Call,
    Sym,
    Term,
    call,
    free_symbols,
    map_args,
    name_of,
    rename,
    shape,
    substitute,
)
from derive.terms.latex import latex

_LETTER = r"\\[A-Za-z]+|[A-Za-z]"
_BOLD = re.compile(rf"(\\(?:mathbf|boldsymbol|bm))\s*\{{?\s*({_LETTER})")
_FIRST_LETTER = re.compile(rf"^((?:\\(?:hat|bar|tilde)\{{)*)({_LETTER})")


def _unshadowed(term: Term, in_use: set[str]) -> Term:
    """A sum gets another index where its own already means something."""
    if term.op not in ("sum", "product"):
        return map_args(term, lambda arg: _unshadowed(arg, in_use))
    index, domain, body = term.args
    if name_of(index) in in_use:
        other = free_letter(term, *map(Sym, in_use))
        index, body = other, rename(body, name_of(index), other)
    return call(term.op, index, domain, _unshadowed(body, in_use | {name_of(index)}))


class Notation:
    """Reading forgets bold type. This gives it back to the arrays whose letter the note sets so."""

    def __init__(self, text: str) -> None:
        self._fonts = {letter: font for font, letter in _BOLD.findall(text)}
        self.sizes: dict[str, Term] = {}  # letters for those that the note leaves unnamed
        self.families: set[str] = set()  # these are listed where a mean is conditioned on them

    def latex(self, term: Term) -> str:
        term = substitute(term, self.sizes)
        return latex(self._styled(_unshadowed(term, set(free_symbols(term)))))

    def maths(self, terms: Term | Sequence[Term]) -> str:
        """Terms for a sentence: `$a$, $b$ and $c$`."""
        *front, last = (
            f"${self.latex(t)}$" for t in ([terms] if isinstance(terms, Term) else terms)
        )
        return f"{', '.join(front)} and {last}" if front else last

    def _styled(self, term: Term) -> Term:
        if isinstance(term, Sym) and term.shape:
            return Sym(_FIRST_LETTER.sub(self._in_font, term.name), term.shape)
        if term.op == "expect":
            return call("expect", self._styled(term.args[0]), *map(self._held, term.args[1:]))
        if term.op == "index" and isinstance(term.args[0], Sym) and not shape(term):
            return term
        return map_args(term, self._styled) if isinstance(term, Call) else term

    def listed(self, family: Sym) -> str:
        first, last = (self.latex(call("index", family, place)) for place in (1, family.shape[0]))
        return rf"{first}, \dots, {last}"

    def _held(self, term: Term) -> Term:
        if isinstance(term, Sym) and term.name in self.families:
            return Sym(self.listed(term))
        return self._styled(term)

    def _in_font(self, found: re.Match[str]) -> str:
        font = self._fonts.get(found[2])
        return f"{found[1]}{font}{{{found[2]}}}" if font else found[0]
