"""Slips in what stands raised: a power, an inverse, a transpose."""

from __future__ import annotations

import re

from derive.judge.repairs.editor import Change, Changes, Editor, insertion
from derive.judge.repairs.sites import Site
from derive.terms import ONE, Call, Num, Sym, call, shape

_INVERSE = "^{-1}"
_INVERSE_FUNCTIONS = {"erf": "erfinv", "erfinv": "erf"}
_EXPONENT = re.compile(r"\^(?:\{[^{}]*\}|\w)")
_OPENING_BRACKET = re.compile(r"(?:\\left|\\[bB]igg?l?)?[(\[]")
_TRANSPOSE = re.compile(r"\^(?:\{?\\(?:top|intercal|(?:mathrm|mathsf|text)\{T\})\}?|\{T\}|T)")
_SCRIPTED = ("pow", "transpose", "index")


def power(editor: Editor, site: Site) -> Changes:
    """A power or root taken off, or a square, inverse or root put on."""
    yield from _lowered(editor, site)
    if _may_be_raised(editor, site):
        yield from _raised(editor, site)


def _lowered(editor: Editor, site: Site) -> Changes:
    term = site.term
    if term.op not in ("pow", "sqrt") or not (base := term.args[0]).span:
        return
    if base.span != site.span:
        bare = term.op == "pow" or site.is_summand
        text = editor.typed(base) if bare else editor.bracketed(base)
        yield Change(base, editor.replace(site, text))
    elif text := _EXPONENT.sub("", editor.typed(term), count=1):  # it stands inside, as in x^2_i
        yield Change(base, editor.replace(site, text))


def _may_be_raised(editor: Editor, site: Site) -> bool:
    term = site.term
    if isinstance(term, Num) or term.op in ("neg", "pow", "transpose", "exp"):
        return False
    is_base = site.position == 0 and site.under in _SCRIPTED
    is_whole_sum = site.parent is None and term.op == "add"
    if is_base or is_whole_sum or site.under in ("index", "outcome", "range"):
        return False
    return term.op not in ("mul", "div", "matrix") or editor.bracketed(term) == editor.typed(term)


def _raised(editor: Editor, site: Site) -> Changes:
    term, typed = site.term, editor.typed(site.term)
    base = typed if term.op in ("expect", "variance", "apply") else editor.bracketed(term)
    rank = len(shape(term))
    if rank == 0:
        yield Change(term**2, editor.replace(site, base + "^2"))
    if rank == 2 or site.under in ("mul", "normal"):
        yield Change(term**-ONE, editor.replace(site, base + _INVERSE))
    if rank == 0 and site.under in ("mul", "div") and not term.args:
        yield Change(call("sqrt", term), editor.replace(site, rf"\sqrt{{{typed}}}"))


def inverse(editor: Editor, site: Site) -> Changes:
    """A function in the place of its inverse."""
    term, typed = site.term, editor.typed(site.term)
    if term.op == "apply" and isinstance(function := term.args[0], Sym):
        inverted = _INVERSE in function.name
        name = function.name.replace(_INVERSE, "") if inverted else function.name[:-1] + "^{-1}}"
        changed = Call("apply", (Sym(name, function.shape), *term.args[1:]))
    elif term.op in _INVERSE_FUNCTIONS:
        inverted = term.op == "erfinv"
        changed = Call(_INVERSE_FUNCTIONS[term.op], term.args)
    else:
        return
    if inverted and _INVERSE in typed:
        yield Change(changed, editor.replace(site, typed.replace(_INVERSE, "", 1)))
    elif not inverted and (bracket := _OPENING_BRACKET.search(typed)):
        yield Change(changed, [insertion(site.span[0] + bracket.start(), _INVERSE)])


def transpose(editor: Editor, site: Site) -> Changes:
    term = site.term
    if term.op == "transpose" and (base := term.args[0]).span and base.span != site.span:
        yield Change(base, editor.replace(site, editor.typed(base)))
    elif term.op in ("", "index", "add") and shape(term) and site.under not in _SCRIPTED:
        text = editor.bracketed(term) + _transpose_mark(editor, site)
        yield Change(term.T, editor.replace(site, text))


def _transpose_mark(editor: Editor, site: Site) -> str:
    """The one that the author uses nearby."""
    start, end = site.span
    marks: list[str] = _TRANSPOSE.findall(editor.text[max(0, start - 2000) : end + 2000])
    return next((mark for mark in marks if mark.count("{") == mark.count("}")), r"^\top")
