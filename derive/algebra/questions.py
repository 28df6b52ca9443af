"""What the solver and the judge may ask besides proofs. No answer is a guess."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from derive.algebra import solving
from derive.algebra.core import normal
from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.scalars import rational, signs
from derive.algebra.deciding import conditions, inequalities, zero
from derive.algebra.deciding.conditions import Conditions
from derive.algebra.form.poly import Poly, only, walk
from derive.algebra.form.poly import collect as collect_poly
from derive.algebra.form.workspace import BUDGET, GiveUp, Workspace, working_in
from derive.algebra.preparing import attempts
from derive.algebra.readback import Reader
from derive.terms import Facts, ShapeError, Sym, Term, free_symbols, name_of, shape

Answer = TypeVar("Answer")


class _Question:
    """A term's general entry, with all that is known about it."""

    def __init__(self, term: Term) -> None:
        self.term = attempts.prepare(term)
        self.stated = attempts.facts_about(self.term)
        attempts.learn(self.term, self.stated)
        self.reader = Reader(self.term)
        self.indices = normal.indices_for(shape(self.term))

    def entry(self) -> Poly:
        return normal.array(self.term)(normal.place_of(self.indices))

    def rules(self, about: Callable[[Term], bool] = bool) -> Conditions:
        return Conditions(
            e for fact in self.stated if about(fact) for e in conditions.equations(fact, {})
        )

    def written(self, poly: Poly) -> Term:
        return self.reader.array(poly, self.indices)


def _ask(
    term: Term, facts: Facts, answer: Callable[[_Question], Answer], otherwise: Answer
) -> Answer:
    with suppress(GiveUp, RecursionError, ShapeError):
        if attempts.is_tractable(term):
            with working_in(Workspace(attempts.usable(facts, term), budget=4 * BUDGET)):
                return answer(_Question(term))
    return otherwise


def simplify(term: Term, facts: Facts) -> Term:
    """An equal term, with derivatives, expectations, sums and integrals worked out where possible.

    Stated moments are put in. Other equations among the facts are used if that is shorter.
    """

    def answer(question: _Question) -> Term:
        poly = question.entry()
        if not rational.numerator(poly):
            poly -= poly
        if not question.stated:
            return question.written(poly)
        reduced = question.rules().apply(poly)
        return question.written(min(poly, reduced, key=_clumsiness))

    return _ask(term, facts, answer, term)


def _clumsiness(poly: Poly) -> tuple[int, int]:
    atoms = list(walk(poly))
    return sum(base.op == "expect" for base in atoms), len(atoms) + len(poly.terms)


def collect(term: Term, symbols: Iterable[Term], facts: Facts) -> dict[Term, Term] | None:
    """A scalar as a sum: each product that depends on the symbols, with its coefficient.

    The part that does not depend on them stands under the key 1.
    """
    names = set(map(name_of, symbols))

    def answer(question: _Question) -> dict[Term, Term] | None:
        parts = collect_poly(question.entry(), lambda base: not names.isdisjoint(base.free))
        write = question.reader.scalar
        return {write(Poly({m: 1})): write(c) for m, c in parts.items() if rational.numerator(c)}

    return None if shape(term) else _ask(term, facts, answer, None)


def depends_on(term: Term, symbols: Iterable[Term], facts: Facts) -> bool:
    """False only if the term is shown not to depend on any of the symbols."""
    names = set(map(name_of, symbols))
    if names.isdisjoint(free_symbols(term)) and not facts.laws:
        return False
    return _ask(term, facts, lambda q: not zero.is_constant(q.entry(), names, Conditions([])), True)


def _has_sign(term: Term, facts: Facts, allowed: int) -> bool:
    def answer(question: _Question) -> bool:
        if not inequalities.sign_of_term(question.term) & ~allowed:
            return True
        return inequalities.has_sign(question.entry(), allowed, question.rules())

    return _ask(term, facts, answer, False)


def is_positive(term: Term, facts: Facts) -> bool:
    """Is every entry shown to be above zero?"""
    return _has_sign(term, facts, signs.POSITIVE)


def is_nonnegative(term: Term, facts: Facts) -> bool:
    return _has_sign(term, facts, signs.NOT_NEGATIVE)


def _is_form(term: Term, facts: Facts, allowed: int) -> bool:
    def answer(question: _Question) -> bool:
        return not matrices.definiteness_of(only(normal.argument(question.term, {}))) & ~allowed

    return _ask(term, facts, answer, False) if shape(term) else _has_sign(term, facts, allowed)


def is_definite(term: Term, facts: Facts) -> bool:
    """Is a square matrix shown to be symmetric positive definite, or a scalar positive?"""
    return _is_form(term, facts, signs.POSITIVE)


def is_semidefinite(term: Term, facts: Facts) -> bool:
    return _is_form(term, facts, signs.NOT_NEGATIVE)


def solve(equation: Term, unknown: Term, facts: Facts) -> list[Term]:
    """The values of a symbol, or of index(symbol, ...), that solve an equation, if any are found.

    A value for one member of a family may mention the family, as in a sum over all of it.
    """
    family, *member = unknown.args or (unknown,)
    assert isinstance(family, Sym)

    def answer(question: _Question) -> list[Term]:
        x, place = normal.variable(family), [normal.scalar(index) for index in member]
        residual, indices = question.entry(), question.indices
        if not shape(unknown):
            found = solving.roots(residual, only(words.element(x, place)))
            return [
                question.reader.scalar(root)
                for root in found
                if not any(i.name in root.free for i in indices)
            ]
        if len(indices) != len(shape(unknown)) or len(indices) > 2:
            return []
        if len(indices) == 1:
            value = solving.solve_vector(residual, indices[0], x, place)
        else:
            value = solving.solve_matrix(residual, indices[0], indices[1], x, place)
        return [] if value is None else [question.written(value)]

    return _ask(attempts.difference(*equation.args), facts, answer, [])
