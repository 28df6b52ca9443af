"""Bind the parameters of a definition to the arguments of a use, and put them in its body."""

from __future__ import annotations

from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import free_indices
from derive.reading.statements import base_of
from derive.terms import ONE, Num, Sym, Term, free_symbols, fresh, rewrite, shape, substitute

Bindings = dict[Term, Term]
_DIGITS = set("0123456789")


def replaced(term: Term, old: Term, new: Term) -> Term:
    """Unlike `substitute`, this replaces any subterm, such as x_i or sigma^2."""
    return rewrite(term, lambda part: new if part == old else part)


def changed_symbols(bindings: Bindings) -> dict[str, Term]:
    return {p.name: actual for p, actual in bindings.items() if isinstance(p, Sym) and p != actual}


def bound(bindings: Bindings, body: Term) -> Term:
    """All go in at once, so a parameter such as x_i first gives way to a symbol."""
    values = changed_symbols(bindings)
    values |= _members_named(body, values)
    for pattern, actual in bindings.items():
        if not isinstance(pattern, Sym):
            stand_in = fresh(Sym(r"\mathsf{w}", shape(pattern)), {*free_symbols(body), *values})
            body = replaced(body, pattern, stand_in)
            values[stand_in.name] = actual
    return substitute(body, values)


def _members_named(body: Term, values: dict[str, Term]) -> dict[str, Term]:
    """At k = 1, the μ_k that is no entry of any array is μ_1."""
    numbers = {k: repr(value) for k, value in values.items() if isinstance(value, Num)}
    digits = {f"_{k}": f"_{number}" for k, number in numbers.items() if number in _DIGITS}
    members = (s for name, s in free_symbols(body).items() if name[-2:] in digits)
    return {s.name: Sym(s.name[:-2] + digits[s.name[-2:]], s.shape) for s in members}


def bind(pattern: Term, actual: Term, bindings: Bindings, variables: set[str]) -> bool:
    """Extend the bindings so that the pattern becomes the actual term."""
    if isinstance(pattern, Sym) and pattern.name in variables:
        same_rank = len(shape(pattern)) == len(shape(actual))
        return same_rank and bindings.setdefault(pattern, actual) == actual
    if pattern.args and pattern.op == actual.op and len(pattern.args) == len(actual.args):
        trial, pairs = dict(bindings), zip(pattern.args, actual.args, strict=True)
        if all(bind(p, a, trial, variables) for p, a in pairs):
            bindings.update(trial)
            return True
    return pattern == actual


def by_position(patterns: list[Term], actuals: list[Term]) -> Bindings | None:
    if len(patterns) != len(actuals):
        return None
    bindings: Bindings = {}
    pairs = zip(patterns, actuals, strict=True)
    return bindings if all(_bind_argument(p, a, bindings) for p, a in pairs) else None


def _bind_argument(pattern: Term, actual: Term, bindings: Bindings) -> bool:
    """Any symbol that a function is defined on is a parameter, and so are x_i and sigma^2."""
    if pattern.op == actual.op == "index" and pattern.args[0] == actual.args[0]:
        return bind(pattern, actual, bindings, {index.name for index in free_indices(pattern)})
    variables = set(free_symbols(pattern)) if pattern.op in ("", "pow") else set()
    if bind(pattern, actual, bindings, variables):
        return True
    if pattern.op == "pow" and isinstance(pattern.args[0], Sym) and not shape(actual):
        return _bind_argument(pattern.args[0], actual ** (ONE / pattern.args[1]), bindings)
    if pattern.op == "index" and free_indices(pattern) and shape(pattern) == shape(actual):
        return bindings.setdefault(pattern, actual) == actual
    return False


def by_name(body: Term, actuals: list[Term]) -> Bindings | None:
    """`L(\\hat\\theta)` for an L that was defined with other arguments, or none. Two arguments
    cannot stand for one symbol, as those of `f(x, x)` or `f(x, \\hat x)` would."""
    free = free_symbols(body)
    stands_for: Bindings = {}
    any_used = False
    actuals = list(map(base_of, actuals))
    for actual in actuals:
        if not isinstance(actual, Sym):
            return None
        own = free.get(plain_name(actual.name))
        any_used |= own is not None
        if own and actual.name not in free:
            if own.shape != actual.shape:
                return None
            stands_for[actual] = own
    if not any_used or len({stands_for.get(actual, actual) for actual in actuals}) < len(actuals):
        return None
    return {own: actual for actual, own in stands_for.items()}
