"""Small edits to one side of a step, each as a new term and as a change to the author's text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import free_indices
from derive.terms import (
    ONE,
    Call,
    Num,
    ShapeError,
    Span,
    Sym,
    Term,
    call,
    free_symbols,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import BINDERS

TextEdit = tuple[Span, str]
_NOT_VALUES = {"outcome", "tuple", "range", "interval", "set", *DISTRIBUTIONS}


class Mending(NamedTuple):
    kind: str  # what changes, for the hint
    term: Term  # the whole side afterwards
    edits: tuple[TextEdit, ...]
    context: Term  # the summand in which it happens, as it was
    swapped: tuple[str, ...] = ()  # the symbols that come or go


@dataclass
class Site:
    """A subterm with a place in the text, and the way to put another there."""

    term: Term
    span: Span
    parent: Term | None
    position: int
    rebuild: Callable[[Term], Term]
    context: Term
    bound: tuple[Sym, ...]
    shared: bool  # it lies strictly inside something that the other side has too


class Editor:
    def __init__(self, text: str, side: Term, other: Term, nearby: list[Sym]) -> None:
        self.text, self.side = text, side
        self.spellings = {
            s.name: s
            for s in [
                *nearby,
                *(p for p in subterms(call("tuple", side, other)) if isinstance(p, Sym)),
            ]
            if s.span or s.name[0] != "{"
        }
        self.known = list({**free_symbols(other), **free_symbols(side)}.values())
        self.missing = [
            s for name, s in free_symbols(other).items() if name not in free_symbols(side)
        ]
        self.extra = [
            s for name, s in free_symbols(side).items() if name not in free_symbols(other)
        ]
        self.matrices = list(
            dict.fromkeys(part for part in subterms(other) if _is_matrix_factor(part))
        )[:6]
        self.indices = list(free_indices(call("tuple", side, other)))
        self.nearby = nearby
        self.sizes = [
            size
            for s in (*self.known, *nearby)
            for size in s.shape
            if isinstance(size, Sym) and "dim" not in size.name
        ]
        self.sites = list(
            _sites(side, set(subterms(other)), None, 0, lambda term: term, side, (), False)
        )
        self.copies = Counter((site.span, site.term) for site in self.sites)

    def mendings(self, kind: str, shared: bool) -> Iterator[Mending]:
        for site in self.sites[
            :: -1 if kind == "a power" else 1
        ]:  # a power mostly sits on a symbol
            if site.shared == shared:
                try:
                    for term, edits, *swapped in KINDS[kind](self, site):
                        yield Mending(
                            kind,
                            self._rebuilt(site, term),
                            tuple(edits),
                            site.context,
                            tuple(swapped),
                        )
                except ShapeError:
                    continue

    def _rebuilt(self, site: Site, new: Term) -> Term:
        """Some notation, such as [F(x)]_a^b, is read as two copies of one text."""
        if self.copies[site.span, site.term] == 1:
            return site.rebuild(new)
        return rewrite(
            self.side, lambda part: new if (part.span, part) == (site.span, site.term) else part
        )

    def typed(self, term: Term) -> str:
        return self.text[slice(*term.span)].strip() if term.span else repr(term)

    def spelling(self, symbol: Sym) -> str:
        """As the author typed it, where that was without a power or index."""
        typed = self.typed(self.spellings.get(symbol.name, symbol))
        extra = any(typed.count(mark) > symbol.name.count(mark) for mark in "^_")
        return symbol.name.replace("{}", "") if extra or typed[:1] in "([" else typed

    def replace(self, site: Site, new: str) -> list[TextEdit]:
        """A script of one token needs braces to grow."""
        before = self.text[max(0, site.span[0] - 8) : site.span[0]].rstrip()
        if len(new) > 1 and (before.endswith(("^", "_")) or re.search(r"\\[dt]?frac\d?$", before)):
            new = f"{{{new}}}"
        return [(site.span, new)]

    def find(self, characters: str, start: int, end: int) -> Span | None:
        found = max(self.text.rfind(character, start, end) for character in characters)
        return (found, found + 1) if found >= 0 else None

    def bracketed(self, term: Term) -> str:
        typed = self.typed(term)
        closed = (
            re.match(r"\\left|\\[bB]ig|[(\[]", typed)
            and re.search(r"[)\]}]$", typed)
            and all(
                arg.span and term.span and term.span[0] < arg.span[0] and arg.span[1] < term.span[1]
                for arg in term.args
            )
        )
        simple = not term.args or term.op in ("index", "det", "abs", "norm", "matrix")
        return typed if closed or simple else f"({typed})"


def _is_matrix_factor(term: Term) -> bool:
    inner = term.args[0] if term.op in ("transpose", "pow") else term
    return bool(term.span) and isinstance(inner, Sym) and len(inner.shape) == 2


def _sites(
    term: Term,
    others: set[Term],
    parent: Term | None,
    position: int,
    rebuild: Callable[[Term], Term],
    context: Term,
    bound: tuple[Sym, ...],
    shared: bool,
) -> Iterator[Site]:
    if term.span and term.op not in _NOT_VALUES:
        yield Site(term, term.span, parent, position, rebuild, context, bound, shared)
    if term.op in BINDERS and isinstance(variable := term.args[0], Sym):
        bound = (*bound, variable)
    for place, arg in enumerate(term.args):

        def put(new: Term, place: int = place) -> Term:
            return rebuild(Call(term.op, (*term.args[:place], new, *term.args[place + 1 :])))

        inner = (
            arg
            if term.op in ("add", "neg") and context is term and len(free_symbols(arg)) > 1
            else context
        )
        if not (term.op in BINDERS and place == 0) and not (term.op == "apply" and place == 0):
            yield from _sites(arg, others, term, place, put, inner, bound, shared or term in others)


Edits = Iterator[tuple]  # type: ignore[type-arg]  # the new subterm, its edits, and swapped names


def _parent_op(site: Site) -> str:
    return site.parent.op if site.parent else ""


def _is_summand(site: Site) -> bool:
    return _parent_op(site) in ("", "add", "neg", "exp", "sum", "integral", "tuple", "cases") or (
        _parent_op(site) == "pow" and site.position == 1
    )


def _sign(editor: Editor, site: Site) -> Edits:
    term, (start, _) = site.term, site.span
    later = site.parent is not None and site.parent.op == "add" and site.position > 0
    if term.op == "neg" and (inner := term.args[0].span):
        inverts = _parent_op(site) == "pow" and term == -ONE
        if not inverts and (minus := editor.find("-−", start, inner[0])):
            yield term.args[0], [(minus, "+" if later else "")]
    elif later and site.parent and (before := site.parent.args[site.position - 1].span):
        if plus := editor.find("+", before[1], start):
            yield -term, [(plus, "-")]


def _missing_sign(editor: Editor, site: Site) -> Edits:
    term = site.term
    leads = (
        _is_summand(site)
        and _parent_op(site) != "neg"
        and (_parent_op(site) != "add" or not site.position)
    )
    if term.op not in ("add", "neg") and (
        leads or (_parent_op(site) == "div" and term.op == "mul")
    ):
        yield -term, editor.replace(site, "-" + editor.typed(term))


def _number(editor: Editor, site: Site) -> Edits:
    if (
        isinstance(term := site.term, Num)
        and term.value.denominator == 1
        and editor.typed(term).strip("{}").isdigit()
    ):
        n = term.value
        if (
            site.parent
            and site.parent.op == "div"
            and not site.position
            and isinstance(below := site.parent.args[1], Num)
            and n == 1
            and below.value % 2 == 0
        ):
            return  # 1/4 is better mended below the line
        for value in dict.fromkeys([n - 1, n + 1, 2 * n, n / 2, Fraction(1), Fraction(2)]):
            if (
                value != n
                and value >= (_parent_op(site) not in ("range", "interval", "index", "="))
                and value.denominator == 1
                and (
                    value != 1
                    or _parent_op(site) not in ("mul", "pow")
                    and (_parent_op(site) != "div" or not site.position)
                )
            ):
                yield Num(value), editor.replace(site, str(value))


def _power(editor: Editor, site: Site) -> Edits:
    term = site.term
    if term.op in ("pow", "sqrt") and (base := term.args[0]).span:
        if base.span != site.span:
            yield (
                base,
                editor.replace(
                    site,
                    editor.typed(base)
                    if term.op == "pow" or _is_summand(site)
                    else editor.bracketed(base),
                ),
            )
        elif plain := re.sub(r"\^(?:\{[^{}]*\}|\w)", "", editor.typed(term), count=1):
            yield base, editor.replace(site, plain)
    raised = site.position == 0 and _parent_op(site) in ("pow", "transpose", "index")
    if (
        not raised
        and term.op not in ("neg", "pow", "transpose", "exp")
        and not isinstance(term, Num)
        and (
            term.op not in ("mul", "div", "matrix") or editor.bracketed(term) == editor.typed(term)
        )
    ):
        if _parent_op(site) not in ("index", "outcome", "range") and (
            site.parent or term.op != "add"
        ):
            base_text = (
                editor.typed(term)
                if term.op in ("expect", "variance", "apply")
                else editor.bracketed(term)
            )
            if not shape(term):
                yield term**2, editor.replace(site, base_text + "^2")
            if len(shape(term)) == 2 or _parent_op(site) in ("mul", "normal"):
                yield term**-ONE, editor.replace(site, base_text + "^{-1}")
            if not shape(term) and _parent_op(site) in ("mul", "div") and not term.args:
                yield call("sqrt", term), editor.replace(site, rf"\sqrt{{{editor.typed(term)}}}")


def _inverse(editor: Editor, site: Site) -> Edits:
    """A function in the place of its inverse."""
    term, typed = site.term, editor.typed(site.term)
    bracket = re.search(r"(?:\\left|\\[bB]igg?l?)?[(\[]", typed)
    if term.op == "apply" and isinstance(function := term.args[0], Sym):
        inverted = "^{-1}" in function.name
        name = function.name.replace("^{-1}", "") if inverted else function.name[:-1] + "^{-1}}"
        changed = Call("apply", (Sym(name, function.shape), *term.args[1:]))
    elif term.op in ("erf", "erfinv"):
        inverted, changed = (
            term.op == "erfinv",
            Call("erf" if term.op == "erfinv" else "erfinv", term.args),
        )
    else:
        return
    if inverted and "^{-1}" in typed:
        yield changed, editor.replace(site, typed.replace("^{-1}", "", 1))
    elif bracket and not inverted:
        yield changed, [((site.span[0] + bracket.start(),) * 2, "^{-1}")]


def _transpose(editor: Editor, site: Site) -> Edits:
    term = site.term
    if term.op == "transpose" and (base := term.args[0]).span and base.span != site.span:
        yield base, editor.replace(site, editor.typed(base))
    elif (
        term.op in ("", "index", "add")
        and shape(term)
        and _parent_op(site) not in ("transpose", "index", "pow")
    ):
        marks = re.findall(
            r"\^(?:\{?\\(?:top|intercal|(?:mathrm|mathsf|text)\{T\})\}?|\{T\}|T)",
            editor.text[max(0, site.span[0] - 2000) : site.span[1] + 2000],
        )
        yield (
            term.T,
            editor.replace(
                site,
                editor.bracketed(term)
                + next((m for m in marks if m.count("{") == m.count("}")), r"^\top"),
            ),
        )


def _swaps(editor: Editor, site: Site, candidates: list[Sym]) -> Edits:
    old = site.term
    assert isinstance(old, Sym)
    for new in dict.fromkeys(candidates):
        tautology = site.parent is not None and site.parent.op == "=" and new in site.parent.args
        if new != old and not tautology and new.shape == old.shape and new.name[0] != "{":
            typed, spelled = editor.typed(old), editor.spelling(new)
            if typed.count("^") > old.name.count("^"):  # a power or index stands inside the name
                spelled = re.sub(
                    r"_(\w|\{\w+\})",
                    lambda found: new.name.partition("_")[1] + new.name.partition("_")[2],
                    typed,
                    count=1,
                )
            if "'" in spelled and editor.text[site.span[1] :].startswith("^"):  # TeX wants it last
                spelled = spelled.replace("'", "") + "'" * spelled.count("'")
            yield new, editor.replace(site, spelled), old.name, new.name


def _stem(name: str) -> str:
    return (
        re.split(r"[_^']", plain_name(re.sub(r"\\(?:bar|mathcal|boldsymbol)", r"\\hat", name)))[0]
        .strip("{}")
        .lower()
    )


def _index(editor: Editor, site: Site) -> Edits:
    if _parent_op(site) == "index" and site.position:
        for index in dict.fromkeys([*site.bound, *editor.indices]):
            if index != site.term and not site.term.args and not index.shape:
                yield index, editor.replace(site, index.name)
    elif _parent_op(site) == "range" and site.position == 0 and isinstance(site.term, Sym):
        yield ONE, editor.replace(site, "1")


def _variant(editor: Editor, site: Site) -> Edits:
    """The same letter with another subscript, prime or accent."""
    if isinstance(old := site.term, Sym) and old not in site.bound:
        yield from _swaps(
            editor,
            site,
            [s for s in (*editor.known, *editor.nearby) if _stem(s.name) == _stem(old.name)],
        )


def _symbol(editor: Editor, site: Site) -> Edits:
    if isinstance(old := site.term, Sym) and not (_parent_op(site) == "index" and site.position):
        others = [
            s
            for s in (
                *editor.sizes * (old in editor.sizes),
                *editor.missing,
                *site.bound,
                *editor.known,
                *editor.nearby[:6],
            )
            if _stem(s.name) != _stem(old.name)
        ]
        yield from _swaps(
            editor,
            site,
            list(dict.fromkeys(others))[:8]
            if _parent_op(site) != "outcome" or old not in site.bound
            else [],
        )


def _every_symbol(editor: Editor, site: Site) -> Edits:
    """One that the other side lacks, in all its places."""
    for old in editor.extra if site.parent is None else ():
        places = [other for other in editor.sites if other.term == old and old not in other.bound]
        for new in (
            dict.fromkeys([*editor.missing, *editor.known, *editor.nearby[:6]])
            if len(places) > 1
            else ()
        ):
            edits = [
                edit
                for place in places
                for _, found, *_ in _swaps(editor, place, [new])
                for edit in found
            ]
            if edits:
                yield substitute(site.term, {old.name: new}), edits, old.name, new.name


def _matrix_factor(editor: Editor, site: Site) -> Edits:
    """A matrix that the other side has, put before one factor."""
    if site.term.op != "mul" and shape(site.term) and _parent_op(site) == "mul":
        for factor in editor.matrices:
            yield (
                factor * site.term,
                [((site.span[0], site.span[0]), editor.typed(factor) + " ")],
                *free_symbols(factor),
            )


def _bracket(editor: Editor, site: Site) -> Edits:
    """A power or factor that belongs to one term of a bracket, and not to all of it."""
    term = site.term
    if (
        term.op == "pow"
        and (base := term.args[0]).op == "add"
        and base.args[-1].span
        and isinstance(term.args[1], Num)
    ):
        *others, last = base.args
        inner = last.args[0] if last.op == "neg" else last
        if not inner.args and base.args[0].span and inner.span:
            raised = inner ** term.args[1]
            text = (
                f"{editor.text[base.args[0].span[0] : inner.span[1]]}^{editor.typed(term.args[1])}"
            )
            yield (
                Call("add", (*others, -raised if last.op == "neg" else raised)),
                editor.replace(site, text if site.parent is None else f"({text})"),
            )


def _without(editor: Editor, site: Site, op: str, numeric: bool) -> Edits:
    term = site.term
    for place, arg in enumerate(term.args if term.op == op else ()):
        neighbour = term.args[place - 1 if place else 1].span
        if arg.span and neighbour and numeric == (not free_symbols(arg)):
            rest = term.args[:place] + term.args[place + 1 :]
            gone = (neighbour[1], arg.span[1]) if place else (arg.span[0], neighbour[0])
            yield (Call(op, rest) if rest[1:] else rest[0]), [(gone, "")], *free_symbols(arg)


def _factor(editor: Editor, site: Site) -> Edits:
    yield from _without(editor, site, "mul", numeric=True)
    term = site.term
    if (
        (_is_summand(site) or _parent_op(site) in ("div", "sqrt"))
        and term.op != "neg"
        and not isinstance(term, Num)
    ):
        typed = editor.bracketed(term) if term.op == "add" else editor.typed(term)
        joint = r" \cdot " if typed[0].isdigit() else " "
        if term.op != "div" or not free_symbols(term.args[0]):
            yield 2 * term, editor.replace(site, "2" + joint + typed)
        if _parent_op(site) != "div":
            yield term / 2, editor.replace(site, r"\frac{1}{2}" + joint + typed)
    if (
        term.op == "div"
        and not free_symbols(term.args[1])
        and term.args[0].span
        and term.args[0] != ONE
        and term.args[1].span
    ):
        yield term.args[0], editor.replace(site, editor.bracketed(term.args[0]))


def _symbolic_factor(editor: Editor, site: Site) -> Edits:
    yield from _without(editor, site, "mul", numeric=False)
    term = site.term
    if _is_summand(site) and term.op not in ("neg", "add") and not isinstance(term, Num):
        for factor in dict.fromkeys(
            s
            for s in (
                *editor.missing,
                *editor.sizes,
                *([] if site.shared or editor.missing else editor.known[:6]),
            )
            if not s.shape and s.name[0] != "{"
        ):
            yield (
                factor * term,
                editor.replace(site, f"{editor.spelling(factor)} {editor.typed(term)}"),
                factor.name,
            )


def _term(editor: Editor, site: Site) -> Edits:
    yield from _without(editor, site, "add", numeric=False)


def _constant(editor: Editor, site: Site) -> Edits:
    yield from _without(editor, site, "add", numeric=True)
    term = site.term
    limit = (
        _parent_op(site) == "range"
        or (_parent_op(site) == "pow" and site.position == 1)
        or _parent_op(site) == "index"
        and site.position
    )
    if not isinstance(term, Num) and not shape(term):
        for sign, changed in (("+", term + 1), ("-", term - 1)):
            if term.op == "add" and (last := term.args[-1].span):
                yield changed, [((last[1], last[1]), f" {sign} 1")]
            elif limit:
                yield changed, editor.replace(site, f"{editor.typed(term)}{sign}1")


def _order(editor: Editor, site: Site) -> Edits:
    term = site.term
    for place in range(len(term.args) - 1 if term.op in ("mul", "div") else 0):
        a, b = term.args[place : place + 2]
        if a.span and b.span and (term.op == "div" or (shape(a) and shape(b))):
            swapped = Call(term.op, (*term.args[:place], b, a, *term.args[place + 2 :]))
            yield swapped, [(a.span, editor.typed(b)), (b.span, editor.typed(a))]
    if term.op == "conditional" and len(term.args[1].args) == len(term.args[2].args) == 1:
        a, b = term.args[1].args[0], term.args[2].args[0]
        if a.span and b.span and "=" not in editor.typed(term):
            yield (
                Call(term.op, (term.args[0], term.args[2], term.args[1])),
                [(a.span, editor.typed(b)), (b.span, editor.typed(a))],
            )
    if term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg":
        a, b = term.args[0], term.args[1].args[0]
        if a.span and b.span and a.op != "neg":
            yield b - a, [(a.span, editor.typed(b)), (b.span, editor.typed(a))]


def _operator(editor: Editor, site: Site) -> Edits:
    term = site.term
    for place in range(len(term.args) - 1 if term.op in ("mul", "add") else 0):
        a, b = term.args[place : place + 2]
        head, tail = term.args[: place + 1], term.args[place + 1 :]
        if (
            term.op == "mul"
            and a.span
            and b.span
            and _is_summand(site)
            and _parent_op(site) != "neg"
            and not isinstance(a, Num)
        ):
            for sign, second in (("+", Call("mul", tail)), ("-", -Call("mul", tail))):
                yield Call("mul", head) + second, [((a.span[1], b.span[0]), f" {sign} ")]
        elif term.op == "add" and a.span and (after := (b.args[0] if b.op == "neg" else b)).span:
            joined = Call("add", (*head[:-1], a * after, *tail[1:]))
            yield joined, [((a.span[1], after.span[0]), r" \cdot ")]


# In the order in which they are tried.
KINDS: dict[str, Callable[[Editor, Site], Edits]] = {
    "a sign": _sign,
    "a missing sign": _missing_sign,
    "a power": _power,
    "a number": _number,
    "an inverse": _inverse,
    "an index": _index,
    "a subscript, prime or accent": _variant,
    "a transpose": _transpose,
    "a numeric factor": _factor,
    "the order": _order,
    "a constant term": _constant,
    "a symbol": _symbol,
    "a symbol, each time": _every_symbol,
    "a factor": _symbolic_factor,
    "a matrix factor": _matrix_factor,
    "a bracket": _bracket,
    "an operator": _operator,
    "a term": _term,
}
