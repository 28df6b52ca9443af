"""Derivatives that cannot be taken as written: of undefined symbols, or in compound variables."""

from __future__ import annotations

from derive.context.binding import replaced
from derive.context.context import Context, letter_of
from derive.context.densities import SPELLED_OUT
from derive.context.hypotheses import Definition
from derive.terms import (
    ONE,
    Call,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    fresh,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.kinds import spelling
from derive.terms.latex import latex

VARIABLES = frozenset("tuvwxyz")  # by custom, where other letters are constants


def dependences(term: Term, context: Context) -> dict[str, tuple[Term, ...]]:
    """A symbol that is differentiated by itself is a function of those variables, and so is one
    that the prose makes depend on others. With dz/dy and dy/dx, z depends on x only through y.
    Longer chains and circles give nothing."""
    if not contains(term, "derivative"):
        return {}
    found: dict[str, dict[Term, None]] = {}
    for part in subterms(term):
        match part:
            case Call("derivative", (Sym() as function, Sym() as variable)) if function != variable:
                found.setdefault(function.name, {})[variable] = None
            case Call("derivative", (body, variable)):
                for name in (context.passage.dependent - {name_of(variable)}) & {
                    *free_symbols(body)
                }:
                    found.setdefault(name, {})[variable] = None
    through = {
        name: {x for y in variables for x in found.get(name_of(y), ())}
        for name, variables in found.items()
    }
    if any(name_of(x) in found for indirect in through.values() for x in indirect):
        return {}
    return {name: tuple(x for x in xs if x not in through[name]) for name, xs in found.items()}


def hides_a_parameter(rule: Definition, use: Term, context: Context) -> bool:
    """`v(t) = dx/dt` and `h(x) = σ(z)` do not show how they vary, so give no value elsewhere.
    Nor does `m = h(x)`."""
    pairs = zip(rule.head.args, use.args, strict=False) if rule.head.op == "apply" else ()
    moved = {own.name for own, given in pairs if isinstance(own, Sym) and own != given}
    if not moved:
        return False
    slopes = (part.args for part in subterms(rule.body) if part.op == "derivative")
    bare = (x for y, x in slopes if isinstance(y, Sym) and not _has_a_formula(y, rule, context))
    shown = context.behind(rule.body)
    others = shown - free_symbols(rule.head).keys()
    varies = contains(rule.body, "index") or any(letter_of(name) in VARIABLES for name in others)
    opening = rule.claim and rule.claim.head
    varies |= bool(opening and name_of(rule.head) not in free_symbols(opening))
    return not moved.isdisjoint(map(name_of, bare)) or (varies and not moved <= shown)


def _has_a_formula(symbol: Sym, rule: Definition, context: Context) -> bool:
    """One that `rule` can use. A parameter has none, and `x(t) = ∫ v(t) dt` is none for v."""
    is_circular = spelling(name_of(rule.head)) in map(spelling, context.behind(symbol))
    return context.defines(symbol) and symbol not in rule.head.args and not is_circular


def as_unknown(derivative: Term) -> Term:
    """A derivative of something that is not defined is one more unknown, named by its LaTeX."""

    def printable(part: Term) -> Term:
        return Sym(repr(part)) if part.op in SPELLED_OUT and part.op != "conditional" else part

    symbol = Sym(f"{{{latex(rewrite(derivative, printable))}}}", shape(derivative))
    indices = [
        index for part in subterms(derivative) if part.op == "index" for index in part.args[1:]
    ]
    return call("apply", symbol, *indices) if indices else symbol


def in_compound(body: Term, root: Sym, variable: Term) -> Term | None:
    """A derivative in sigma^2 or Sigma^{-1}. None for other functions of an array."""
    stand_in = fresh(Sym(r"\mathsf{u}", shape(variable)), free_symbols(body))
    direct = replaced(body, variable, stand_in)
    if root.name not in free_symbols(direct):
        return call("at", stand_in, variable, call("derivative", direct, stand_in))
    if not shape(variable):
        inner = next(part for part in subterms(variable) if name_of(part))
        return call("derivative", body, inner) / call("derivative", variable, inner)
    if variable != root**-ONE:
        return None
    inverse = fresh(root, free_symbols(body))
    in_inverse = substitute(body, {root.name: inverse**-ONE})
    return call("at", inverse, variable, call("derivative", in_inverse, inverse))
