"""Impulses and convolutions."""

from __future__ import annotations

from derive.reading.notation.counts import weights
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.punctuation import has_separators
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atoms, following
from derive.terms import (
    INFINITY,
    REALS,
    SUPPORT,
    ZERO,
    Call,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    substitute,
    subterms,
)
from derive.terms.kinds import function, is_function

_DIRAC = function(r"\delta")
_NOT_AN_IMPULSE = r"$\delta$ is no impulse"
_PASSED_THROUGH = {"neg": 0, "div": 0, "sum": 2}  # with the place in which each is linear


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    """`\\delta[n]` is one at zero. `\\delta(t)` stays a function until an integral sifts."""
    head, group = atoms[place], following(atoms, place)
    if head.text != r"\delta" or not head.bare or not group or group.text not in ("()", "[]"):
        return None
    if has_separators(group) or r"\delta" in reader.operands:
        return None
    if not reader.vocabulary.speaks_of("impulses") or reader.choose(_NOT_AN_IMPULSE):
        return None
    time = reader.expression(group.parts[0])
    is_discrete = group.text == "[]"
    impulse = call("indicator", call("=", time, 0)) if is_discrete else call("apply", _DIRAC, time)
    return reader.called(impulse, head, group), place + 2


def sifted(reader: Grammar, variable: Term, domain: Term, body: Term) -> Term | None:
    """The integral over the line, if each term of the body has an impulse as a factor."""
    if _NOT_AN_IMPULSE not in reader.choices or domain not in (REALS, SUPPORT):
        return None
    return _sifted(name_of(variable), body, (), ()) if not variable.args else None


def _sifted(x: str, term: Term, before: tuple[Term, ...], after: tuple[Term, ...]) -> Term | None:
    """The term stands between these factors."""
    if term.op == "apply" and term.args[0] == _DIRAC:
        root = _root(term.args[1], x)
        return root and substitute(call("mul", *before, 1, *after), {x: root})
    if term.op == "add":
        parts = list(filter(None, (_sifted(x, arg, before, after) for arg in term.args)))
        return call("add", *parts) if len(parts) == len(term.args) else None
    if term.op in ("mul", "dot"):
        for n, factor in enumerate(term.args):
            if found := _sifted(
                x, factor, (*before, *term.args[:n]), (*term.args[n + 1 :], *after)
            ):
                return found
    if term.op not in _PASSED_THROUGH:
        return None
    n = _PASSED_THROUGH[term.op]
    others = (*term.args[:n], *term.args[n + 1 :])
    beside = free_symbols(call("tuple", *before, *after)) if term.op == "sum" else {}
    if any(x in free_symbols(other) or name_of(other) in beside for other in others):
        return None
    inner = _sifted(x, term.args[n], before, after)
    return inner and Call(term.op, (*others[:n], inner, *others[n:]))


def _root(time: Term, x: str) -> Term | None:
    """Where `x - a` or `a - x` vanishes."""
    varying = [(part, weight) for part, weight in weights(time).items() if x in free_symbols(part)]
    if len(varying) != 1 or varying[0][0].args or abs(varying[0][1]) != 1:
        return None
    rest = substitute(time, {x: ZERO})
    return -rest if varying[0][1] > 0 else rest


def convolution(reader: Grammar, left: Term, right: Term) -> Term:
    """Of two signals in one time. Square brackets show that it is discrete."""
    times = _times(left) & _times(right)
    if len(times) != 1:
        raise Unreadable("the variable of a convolution is not clear")
    (name,) = times
    time, both = Sym(name), call("tuple", left, right)
    lag = fresh(time, set(map(name_of, subterms(both))))
    body = substitute(left, {name: lag}) * substitute(right, {name: time - lag})
    reader.doubt("a convolution has other limits")
    if name in reader.vocabulary.discrete_times:
        return call("sum", lag, call("range", -INFINITY, INFINITY), body)
    return call("integral", lag, REALS, body)


def _times(signal: Term) -> set[str]:
    calls = (part for part in subterms(signal) if part.op == "apply" and part.args[1:])
    inside = {name for part in calls for name in free_symbols(part.args[-1])}
    return {name for name in inside & free_symbols(signal).keys() if not is_function(name)}
