"""Signs that a step fails for no fault of the author's. Any one of them bars a refutation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from math import isclose

from derive.judge.evidence import weigh
from derive.judge.rounding import ROUGHLY
from derive.judge.trials import Trial, is_borrowed
from derive.judge.unsaid import COUNTED_TWO_WAYS
from derive.numeric import Disagreement, Undecided, constant
from derive.reading.definitions import is_head
from derive.reading.quantify import MOMENTS, free_indices
from derive.reading.scope import Scope
from derive.terms import (
    ONE,
    PI,
    Facts,
    Num,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)

_CONSTANTS = {"e": call("exp", ONE), r"\pi": PI}


def is_doubtful(failure: Trial, scope: Scope) -> bool:
    return any(doubt(failure, scope) for doubt in _DOUBTS)


def _counts_two_ways(failure: Trial, scope: Scope) -> bool:
    """A geometric variable counts trials for some authors and failures for others."""
    return is_head(failure.left) and any(contains(f, *COUNTED_TWO_WAYS) for f in failure.known)


def _differs_only_in_integrands(failure: Trial, scope: Scope) -> bool:
    """Definite integrals can agree where their integrands do not."""
    suspected = isinstance(failure.evidence, Undecided)
    return suspected and not contains(failure.proposition, "apply", "support")


def _has_an_antiderivative(failure: Trial, scope: Scope) -> bool:
    """An integral without limits is not over everything if its variable stands outside it too."""
    both = call("tuple", failure.left, failure.right)
    open_ended = (p for p in subterms(both) if p.op == "integral" and p.args[1].op == "support")
    return any(
        name_of(variable) in free_symbols(both) or not free_symbols(body)
        for variable, _, body in (integral.args for integral in open_ended)
    )


def _borrows_a_function(failure: Trial, scope: Scope) -> bool:
    return any(is_borrowed(rule, scope) for rule in failure.rules)


def _has_a_function_of_a_matrix(failure: Trial, scope: Scope) -> bool:
    """We take e^A entry by entry, and the 21 of Σ^{21} for a power."""
    for part in subterms(call("tuple", failure.left, failure.right)):
        exponent = part.args[-1] if part.op == "pow" else None
        label = isinstance(exponent, Num) and exponent.value > 9
        if (label or part.op in ("exp", "log")) and not free_indices(part):
            sizes = shape(part.args[0])
            if len(sizes) == 2 and sizes[0] == sizes[1] != ONE:
                return True
    return False


def _may_sum_silently(failure: Trial, scope: Scope) -> bool:
    """In Einstein's convention a product that has an index twice is summed over it."""
    for side, other in ((failure.left, failure.right), (failure.right, failure.left)):
        if contains(call("tuple", side, other), "sum", "product"):
            return False
        lone = free_indices(side).keys() - set(free_symbols(other).values())
        entries = [part for part in subterms(side) if part.op == "index"]
        uses = Counter(index for entry in entries for index in entry.args[1:])
        if lone and all(uses[index] > 1 for index in lone):
            return True
    return False


def _averages_over_the_unknown(failure: Trial, scope: Scope) -> bool:
    """Var(p) of a constant p may name a function, and E[Pr(...)] averages over something unsaid."""
    drawn = ("random", "identical", "~", "independent")
    random = {n for fact in failure.known if contains(fact, *drawn) for n in free_symbols(fact)}
    random = {name for name in random if scope.is_random(name)}
    bodies = [part.args[0] for part in subterms(failure.proposition) if part.op in MOMENTS]
    return any(
        not free_symbols(body)
        or (not body.args and random.isdisjoint(free_symbols(body)))
        or (body.op == "expect" and contains(body, "indicator"))
        for body in bodies
    )


def _may_mean_another_base(failure: Trial, scope: Scope) -> bool:
    """log 8 = 3 is in bits."""
    closed = failure.proposition.op == "=" and not free_symbols(failure.proposition)
    if not closed or not contains(failure.proposition, "log"):
        return False

    def values(base: int) -> Iterator[float | None]:
        for side in failure.proposition.args:
            yield constant(rewrite(side, partial(_in_base, base)), Facts())

    pairs = (list(values(base)) for base in (2, 10))
    return any(a and b and isclose(a, b, rel_tol=ROUGHLY) for a, b in pairs)


def _in_base(base: int, part: Term) -> Term:
    return part / call("log", base) if part.op == "log" else part


def _may_mean_a_constant(failure: Trial, scope: Scope) -> bool:
    """It fails only since e, π or I was read as a variable."""
    values: dict[str, Term] = {}
    for name, symbol in free_symbols(call("tuple", failure.proposition, *failure.known)).items():
        if name in _CONSTANTS and not symbol.shape and not scope.is_random(name):
            values[name] = _CONSTANTS[name]
        elif name == "I" and len(set(symbol.shape)) < len(symbol.shape):
            values[name] = call("identity", symbol.shape[0])
    if not values:
        return False
    known = (substitute(fact, values) for fact in failure.known)
    kept = tuple(fact for fact in known if free_symbols(fact))
    return not isinstance(weigh(substitute(failure.proposition, values), kept), Disagreement)


_DOUBTS = (
    _counts_two_ways,
    _differs_only_in_integrands,
    _has_an_antiderivative,
    _borrows_a_function,
    _has_a_function_of_a_matrix,
    _may_sum_silently,
    _averages_over_the_unknown,
    _may_mean_another_base,
    _may_mean_a_constant,
)
