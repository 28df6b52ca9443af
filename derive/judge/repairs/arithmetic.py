"""Slips of arithmetic: a sign, a number, a factor or a term too many or too few."""

from __future__ import annotations

from fractions import Fraction

from derive.judge.repairs.editor import Change, Changes, Editor, insertion
from derive.judge.repairs.sites import Site
from derive.terms import ONE, Call, Num, Term, free_symbols, shape
from derive.terms.kinds import is_function

_MAY_HOLD_ZERO = ("range", "interval", "index", "=")


def sign(editor: Editor, site: Site) -> Changes:
    """a - b for a + b, and the reverse. The minus of an inverse is no sign."""
    term, start = site.term, site.span[0]
    if term.op == "neg" and (inner := term.args[0].span):
        inverts = site.under == "pow" and term == -ONE
        if not inverts and (minus := editor.find("-−", start, inner[0])):
            yield Change(term.args[0], [(minus, "+" if site.is_later_summand else "")])
    elif site.parent and site.is_later_summand:
        before = site.parent.args[site.position - 1].span
        if before and (plus := editor.find("+", before[1], start)):
            yield Change(-term, [(plus, "-")])


def missing_sign(editor: Editor, site: Site) -> Changes:
    """-a for a, where no sign is written."""
    term = site.term
    leads = site.is_summand and site.under != "neg" and not site.is_later_summand
    in_fraction = site.under == "div" and term.op == "mul"
    if term.op not in ("add", "neg") and (leads or in_fraction):
        yield Change(-term, editor.replace(site, "-" + editor.typed(term)))


def number(editor: Editor, site: Site) -> Changes:
    """A whole number that is off by one, or by a factor of two."""
    term = site.term
    if not isinstance(term, Num) or term.value.denominator != 1:
        return
    if not editor.typed(term).strip("{}").isdigit() or _is_one_over_even(site):
        return
    n = term.value
    least = 0 if site.under in _MAY_HOLD_ZERO else 1
    one_is_idle = site.under in ("mul", "pow") or (site.under == "div" and site.position > 0)
    useless = (n, 1) if one_is_idle else (n,)
    for value in dict.fromkeys([n - 1, n + 1, 2 * n, n / 2, Fraction(1), Fraction(2)]):
        if value >= least and value.denominator == 1 and value not in useless:
            yield Change(Num(value), editor.replace(site, str(value)))


def _is_one_over_even(site: Site) -> bool:
    """The 1 of 1/4, which is better mended below the line."""
    match site.parent:
        case Call("div", (Num(1), Num(below))):
            return site.position == 0 and below % 2 == 0
    return False


def numeric_factor(editor: Editor, site: Site) -> Changes:
    """A factor 2 or 1/2 put in, or any numeric factor or divisor taken out."""
    yield from _without(site, "mul", numeric=True)
    term = site.term
    has_room = site.is_summand or site.under in ("div", "sqrt")
    if has_room and term.op != "neg" and not isinstance(term, Num):
        typed = editor.bracketed(term) if term.op == "add" else editor.typed(term)
        joint = r" \cdot " if typed[0].isdigit() else " "
        if term.op != "div" or not free_symbols(term.args[0]):
            yield Change(2 * term, editor.replace(site, "2" + joint + typed))
        if site.under != "div":
            yield Change(term / 2, editor.replace(site, r"\frac{1}{2}" + joint + typed))
    if term.op == "div":
        top, bottom = term.args
        if top.span and bottom.span and top != ONE and not free_symbols(bottom):
            yield Change(top, editor.replace(site, editor.bracketed(top)))


def symbolic_factor(editor: Editor, site: Site) -> Changes:
    """A factor taken out, or a scalar put in, such as the n of a sum of n equal terms."""
    yield from _without(site, "mul", numeric=False)
    term = site.term
    if not site.is_summand or term.op in ("neg", "add") or isinstance(term, Num):
        return
    others = [] if site.shared or editor.missing else editor.known[:6]
    for factor in dict.fromkeys([*editor.missing, *editor.sizes, *others]):
        if not factor.shape and not is_function(factor.name):
            text = f"{editor.spelling(factor)} {editor.typed(term)}"
            yield Change(factor * term, editor.replace(site, text), (factor.name,))


def matrix_factor(editor: Editor, site: Site) -> Changes:
    """A matrix that the other side has, put before one factor."""
    if site.term.op != "mul" and shape(site.term) and site.under == "mul":
        for factor in editor.matrices:
            edit = insertion(site.span[0], editor.typed(factor) + " ")
            yield Change(factor * site.term, [edit], tuple(free_symbols(factor)))


def extra_term(editor: Editor, site: Site) -> Changes:
    return _without(site, "add", numeric=False)


def constant_term(editor: Editor, site: Site) -> Changes:
    """A number taken out of a sum, or 1 added to or taken from a sum, limit, exponent or index."""
    yield from _without(site, "add", numeric=True)
    term = site.term
    if isinstance(term, Num) or shape(term):
        return
    counts = site.under == "range" or site.is_exponent or site.is_index
    for mark, changed in (("+", term + 1), ("-", term - 1)):
        if term.op == "add" and (last := term.args[-1].span):
            yield Change(changed, [insertion(last[1], f" {mark} 1")])
        elif counts:
            yield Change(changed, editor.replace(site, f"{editor.typed(term)}{mark}1"))


def _without(site: Site, op: str, numeric: bool) -> Changes:
    """A sum or product with one argument left out."""
    args = site.term.args if site.term.op == op else ()
    for place, arg in enumerate(args):
        neighbour = args[place - 1 if place else 1].span
        if arg.span and neighbour and numeric == (not free_symbols(arg)):
            rest = args[:place] + args[place + 1 :]
            gone = (neighbour[1], arg.span[1]) if place else (arg.span[0], neighbour[0])
            shorter: Term = Call(op, rest) if rest[1:] else rest[0]
            yield Change(shorter, [(gone, "")], tuple(free_symbols(arg)))
