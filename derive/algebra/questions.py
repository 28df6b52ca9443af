"""What the solver and the judge may ask besides proofs. No answer is a guess."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from derive.algebra.core import normal
from derive.algebra.core.arrays import matrices
from derive.algebra.core.scalars import rational, signs
from derive.algebra.deciding import conditions, inequalities
from derive.algebra.deciding.conditions import Conditions
from derive.algebra.form.poly import Poly, only, walk
from derive.algebra.form.workspace import BUDGET, GiveUp, Workspace, working_in
from derive.algebra.preparing import attempts
from derive.algebra.readback import Reader
from derive.terms import Facts, ShapeError, Term, shape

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

    def rules(self) -> Conditions:
        return Conditions(e for fact in self.stated for e in conditions.equations(fact, {}))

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
