"""A little arithmetic on the whole-number terms that count things: `3`, `n - 1`, `2k + 1`."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from derive.reading.notation.unreadable import Unreadable
from derive.terms import ONE, ZERO, Call, Num, Sym, Term, call, free_symbols, rewrite


def is_count(term: Term) -> bool:
    if term.op == "mul":
        return isinstance(term.args[0], Num) and all(map(is_count, term.args))
    if term.op in ("add", "neg"):
        return all(map(is_count, term.args))
    return isinstance(term, Sym | Num)


def weights(count: Term) -> dict[Term, Fraction]:
    """A term as a weighted sum, with its number under `ONE`. No weight is zero."""
    match count:
        case Num(value):
            return {ONE: value} if value else {}
        case Call("neg", (part,)):
            return {term: -weight for term, weight in weights(part).items()}
        case Call("mul", (Num(value), part)) if value:
            return {term: value * weight for term, weight in weights(part).items()}
        case Call("add", parts):
            total: defaultdict[Term, Fraction] = defaultdict(Fraction)
            for term, weight in (item for part in parts for item in weights(part).items()):
                total[term] += weight
            return {term: weight for term, weight in total.items() if weight}
    return {count: Fraction(1)}


def _summed(weighted: dict[Term, Fraction]) -> Term:
    """What is added comes first, and the number last."""
    order = sorted(weighted.items(), key=lambda item: (item[0] == ONE, item[1] < 0, repr(item[0])))
    if len(order) == 1 and ONE in weighted:
        return Num(weighted[ONE])
    sizes = [Num(abs(w)) if t == ONE else t if abs(w) == 1 else abs(w) * t for t, w in order]
    terms = [size if weight > 0 else -size for size, (_, weight) in zip(sizes, order, strict=True)]
    return call("add", *terms) if terms[1:] else terms[0] if terms else ZERO


def tidy(term: Term) -> Term:
    """Work out sums of counts, the powers and factorials of 0 and 1, and the factors 1."""

    def fold(part: Term) -> Term:
        if part.op == "pow" and part.args[1] in (ZERO, ONE):
            return part.args[0] if part.args[1] == ONE else ONE
        if part.op == "factorial" and part.args[0] in (ZERO, ONE):
            return ONE
        if part.op == "div" and part.args[1] == ONE:
            return part.args[0]
        if part.op == "mul" and ONE in part.args:
            rest = [factor for factor in part.args if factor != ONE] or [ONE]
            return call("mul", *rest) if rest[1:] else rest[0]
        return _summed(weights(part)) if part.args and is_count(part) else part

    return rewrite(term, fold)


def divided(count: Term, by: int) -> Term | None:
    """The quotient, if the count shows that there is no remainder: `2n + 4` gives `n + 2`."""
    weighted = weights(count)
    if any(weight % by for weight in weighted.values()):
        return None
    return _summed({term: weight / by for term, weight in weighted.items()})


def degree(term: Term, variable: Sym) -> int | None:
    """The power of the variable in a product. None if it also stands there in another way."""
    if variable.name not in free_symbols(term) or term == variable:
        return int(term == variable)
    found = [degree(arg, variable) for arg in term.args]
    powers = [power for power in found if power is not None]
    if len(powers) < len(found):
        return None
    if term.op == "pow" and isinstance(power := term.args[1], Num) and power.value.denominator == 1:
        return powers[0] * int(power.value)
    if term.op == "div":
        return powers[0] - powers[1]
    return sum(powers) if term.op in ("mul", "dot", "times", "neg") else None


def double_factorial(count: Term) -> Term:
    if half := divided(count, 2):
        return 2**half * call("factorial", half)
    if half := divided(count + 1, 2):
        return call("factorial", 2 * half) / (2**half * call("factorial", half))
    raise Unreadable("a double factorial is read only of a number that is plainly even or odd")
