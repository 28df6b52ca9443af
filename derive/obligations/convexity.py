"""An inequality for any convex function, such as Jensen's.

Each convex function is a line plus a mixture of kinks |s u - c|. So an inequality that is linear
in the function holds for all of them if it holds for a line plus one kink.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.context.context import Context
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.terms import Sym, Term, call, free_symbols, fresh, name_of, rewrite, shape, subterms
from derive.terms.kinds import spelling

_SIDES = {"convex": 1, "concave": -1}
_LINEAR_IN = {"div": 0, "expect": 0, "sum": 2, "integral": 2}  # in this argument alone


def for_convex(
    claim: Claim, sides: Term, order: Callable[[Term, Term], Term], context: Context
) -> Goal | None:
    calls = [part for part in subterms(sides) if part.op == "apply" and not context.defines(part)]
    if len({name_of(part) for part in calls}) != 1 or claim.sign not in (r"\le", r"\ge"):
        return None
    name = name_of(calls[0])
    said = {
        (found.name, found.affirmed)
        for found in claim.suggestions
        if found.name in _SIDES and spelling(name) in map(spelling, found.symbols)
    }
    scalar = all(len(part.args) == 2 and not any(map(shape, part.args)) for part in calls)
    if len(said) != 1 or not scalar or not min(said)[1]:
        return None
    kind = min(said)[0]

    def build(left: Term, right: Term) -> Term:
        inequality = order(left, right)
        if not all(_is_linear(side, name) for side in inequality.args):
            return inequality
        taken = {*context.symbols, *map(name_of, subterms(inequality))}
        a, b, s, c = (fresh(Sym(rf"{letter}_{{{spelling(name)}}}"), taken) for letter in "absc")

        def kinked(part: Term) -> Term:
            if part.op != "apply" or name_of(part) != name:
                return part
            return a * part.args[1] + b + _SIDES[kind] * call("abs", s * part.args[1] - c)

        return rewrite(inequality, kinked)

    return Goal("ordered", build, f"for a {kind} ${spelling(name)}$, as a line with a kink")


def _is_linear(term: Term, name: str) -> bool:
    varying = [place for place, arg in enumerate(term.args) if name in free_symbols(arg)]
    if term.op == "apply" or not varying:
        return varying in ([], [0])
    alone = len(varying) == 1 and (term.op == "mul" or _LINEAR_IN.get(term.op) == varying[0])
    return (alone or term.op in ("add", "neg")) and all(
        _is_linear(term.args[n], name) for n in varying
    )
