"""Slips in how the right parts are put together: their order, a bracket, an operator."""

from __future__ import annotations

from itertools import pairwise

from derive.judge.repairs.editor import Change, Changes, Editor
from derive.judge.repairs.sites import Site
from derive.terms import Call, Num, Term, shape


def unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term


def order(editor: Editor, site: Site) -> Changes:
    """BA for AB, b/a for a/b, p(y | x) for p(x | y), b - a for a - b."""

    def exchanged(a: Term, b: Term, result: Term) -> Changes:
        if a.span and b.span:
            yield Change(result, [(a.span, editor.typed(b)), (b.span, editor.typed(a))])

    match site.term:
        case Call("mul" | "div" as op, args):
            for place, (a, b) in enumerate(pairwise(args)):
                if a.span and b.span and (op == "div" or (shape(a) and shape(b))):
                    yield from exchanged(a, b, Call(op, (*args[:place], b, a, *args[place + 2 :])))
        case Call("conditional", (label, Call(_, (a,)) as of, Call(_, (b,)) as given)):
            if "=" not in editor.typed(site.term):
                yield from exchanged(a, b, Call("conditional", (label, given, of)))
        case Call("add", (a, Call("neg", (b,)))) if a.op != "neg":
            yield from exchanged(a, b, b - a)


def bracket(editor: Editor, site: Site) -> Changes:
    """A power that belongs to the last term of a bracket: a + b^2 for (a + b)^2."""
    match site.term:
        case Call("pow", (Call("add", (*others, last)) as base, Num() as exponent)) if last.span:
            first, inner = base.args[0], unsigned(last)
            if first.span and inner.span and not inner.args:
                raised = inner**exponent
                changed = Call("add", (*others, -raised if last.op == "neg" else raised))
                text = f"{editor.text[first.span[0] : inner.span[1]]}^{editor.typed(exponent)}"
                yield Change(changed, editor.replace(site, f"({text})" if site.parent else text))


def operator(editor: Editor, site: Site) -> Changes:
    """A sum or difference for a product, and the reverse."""
    if site.term.op == "add":
        yield from _multiplied(site.term.args)
    elif site.term.op == "mul" and site.is_summand and site.under != "neg":
        yield from _added(site.term.args)


def _added(factors: tuple[Term, ...]) -> Changes:
    for cut, (a, b) in enumerate(pairwise(factors), 1):
        if a.span and b.span and not isinstance(a, Num):
            head, tail = Call("mul", factors[:cut]), Call("mul", factors[cut:])
            for sign, changed in (("+", head + tail), ("-", head - tail)):
                yield Change(changed, [((a.span[1], b.span[0]), f" {sign} ")])


def _multiplied(summands: tuple[Term, ...]) -> Changes:
    for place, (a, signed) in enumerate(pairwise(summands)):
        if a.span and (b := unsigned(signed)).span:
            changed = Call("add", (*summands[:place], a * b, *summands[place + 2 :]))
            yield Change(changed, [((a.span[1], b.span[0]), r" \cdot ")])
