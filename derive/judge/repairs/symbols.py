"""Slips that put one symbol or index for another."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.judge.repairs.editor import Change, Changes, Editor
from derive.judge.repairs.sites import Site
from derive.reading.notation.symbols import plain_name
from derive.terms import ONE, Sym, substitute
from derive.terms.kinds import is_function


def index(editor: Editor, site: Site) -> Changes:
    """x_j for x_i, or 1 for the lower limit of a sum."""
    if site.is_index:
        for new in dict.fromkeys([*site.bound, *editor.indices]):
            if new != site.term and not site.term.args and not new.shape:
                yield Change(new, editor.replace(site, new.name))
    elif site.under == "range" and site.position == 0 and isinstance(site.term, Sym):
        yield Change(ONE, editor.replace(site, "1"))


def variant(editor: Editor, site: Site) -> Changes:
    """The same letter with another subscript, prime or accent."""
    if isinstance(old := site.term, Sym) and old not in site.bound:
        alike = [new for new in (*editor.known, *editor.nearby) if _stem(new) == _stem(old)]
        yield from _swaps(editor, site, old, alike)


def symbol(editor: Editor, site: Site) -> Changes:
    """Another letter. A size is likeliest to be mistaken for another size."""
    old = site.term
    if not isinstance(old, Sym) or site.is_index:
        return
    if site.under == "outcome" and old in site.bound:
        return
    sizes = editor.sizes if old in editor.sizes else []
    candidates = dict.fromkeys(
        [*sizes, *editor.missing, *site.bound, *editor.known, *editor.nearby[:6]]
    )
    others = [new for new in candidates if _stem(new) != _stem(old)]
    yield from _swaps(editor, site, old, others[:8])


def every_symbol(editor: Editor, site: Site) -> Changes:
    """One that the other side lacks, in all its places."""
    if site.parent is not None:
        return
    for old in editor.extra:
        places = [place for place in editor.sites if place.term == old and old not in place.bound]
        if len(places) < 2:
            continue
        for new in dict.fromkeys([*editor.missing, *editor.known, *editor.nearby[:6]]):
            swaps = (swap for place in places for swap in _swaps(editor, place, old, [new]))
            if edits := [edit for swap in swaps for edit in swap.edits]:
                yield Change(substitute(site.term, {old.name: new}), edits, (old.name, new.name))


def _swaps(editor: Editor, site: Site, old: Sym, candidates: Iterable[Sym]) -> Changes:
    """The other side of a condition is no candidate: i = j would become j = j."""
    equated = site.parent.args if site.parent and site.under == "=" else ()
    for new in dict.fromkeys(candidates):
        if new not in (old, *equated) and new.shape == old.shape and not is_function(new.name):
            text = _respelled(editor, site, new, old.name)
            yield Change(new, editor.replace(site, text), (old.name, new.name))


def _respelled(editor: Editor, site: Site, new: Sym, old_name: str) -> str:
    typed, spelled = editor.typed(site.term), editor.spelling(new)
    if typed.count("^") > old_name.count("^"):  # a power or index stands inside the name
        subscript = "".join(new.name.partition("_")[1:])
        spelled = re.sub(r"_(\w|\{\w+\})", lambda _: subscript, typed, count=1)
    if editor.text.startswith("^", site.span[1]):  # TeX wants the primes last
        spelled = spelled.replace("'", "") + "'" * spelled.count("'")
    return spelled


def _stem(symbol: Sym) -> str:
    """The bare letter: x for \\bar{X}_1."""
    unstyled = re.sub(r"\\(?:bar|mathcal|boldsymbol)", r"\\hat", symbol.name)
    return re.split(r"[_^']", plain_name(unstyled))[0].strip("{}").lower()
