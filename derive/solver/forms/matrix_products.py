"""Words: products of arrays, as tuples of their factors."""

from __future__ import annotations

from derive.solver.forms.products import MINUS_ONE, chain, key
from derive.terms import Term, call, shape
from derive.terms.shapes import rows_and_columns, same_size


def square_blocks(word: tuple[Term, ...]) -> list[Term]:
    """The factors if each is square, else the word as a whole."""
    square = all(same_size(*rows_and_columns(shape(factor))) for factor in word)
    return list(word) if square else [chain(word)]


def inverse(word: tuple[Term, ...]) -> tuple[Term, ...]:
    factors: list[Term] = []
    for block in reversed(square_blocks(word)):
        if block.op == "pow" and block.args[1] == MINUS_ONE:
            factors += _factors(block.args[0])
        elif block.op == "transpose":
            factors += [factor.T for factor in reversed(inverse(block.args))]
        else:
            factors.append(block if block.op == "identity" else block**-1)
    return tuple(factors)


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def cancelled(word: list[Term]) -> list[Term]:
    """Drop identities, and an inverse with its matrix beside it."""
    for place, factor in enumerate(word):
        if factor.op == "pow" and factor.args[1] == MINUS_ONE:
            length = len(_factors(factor.args[0]))
            for start in (place - length, place):
                beside = [f for f in word[start : start + length + 1] if f is not factor]
                if start >= 0 and key(chain(beside)) == key(factor.args[0]):
                    rest = word[:start] + word[start + length + 1 :]
                    return rest or [call("identity", shape(factor)[0])]
    return [factor for factor in word if factor.op != "identity"] or word[:1]
