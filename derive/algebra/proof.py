"""The only place where a `Proof` is made."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from derive.algebra import readback
from derive.algebra.deciding import claims
from derive.algebra.fallback import with_sympy
from derive.algebra.form.workspace import GiveUp, Workspace, working_in
from derive.algebra.preparing.attempts import ways
from derive.terms import ZERO, Facts, ShapeError, Term, call, operators_in, shape

WORK, WORK_IF_THOROUGH = 2000, 8000  # shared by all attempts, though each gets a quarter

# The method named to the user: the first row with an operator that the claim uses.
_METHODS = (
    ({"implies"}, "by rearranging the equation"),
    ({"argmax", "argmin"}, "by comparing the objectives"),
    ({"limit"}, "by taking the limit"),
    ({"derivative"}, "by differentiation"),
    ({"expect", "variance", "covariance"}, "by the rules of expectation"),
    ({"joint", "conditional"}, "by the rules of probability"),
    ({"integral"}, "by integration"),
    ({"<", "<="}, "by the signs of its terms"),
    ({"transpose", "trace", "det", "matrix", "kron", "norm"}, "by matrix algebra"),
    ({"sum", "product"}, "by rearranging sums and products"),
    ({"log", "exp"}, "by the laws of logarithms and exponentials"),
)


@dataclass(frozen=True)
class Proof:
    """`conditions` are what the proof relied on beyond the facts and both sides being defined."""

    method: str
    conditions: tuple[Term, ...] = ()


def prove(claim: Term, facts: Facts, thorough: bool = False, effort: float = 1) -> Proof | None:
    """A proof that the claim holds wherever the facts do and its sides are defined, or None.

    A `thorough` search takes longer and ends with SymPy, so keep it for claims that seem true.
    `effort` scales the work of a plain one.
    """
    try:
        proof, ran_out = _search(claim, facts.propositions, int(effort * WORK))
        if thorough and ran_out and not proof:
            proof, _ = _search(claim, facts.propositions, WORK_IF_THOROUGH)
        if thorough and not proof and with_sympy.confirms(claim, facts):
            return Proof(f"{_method(claim)}, with SymPy")
    except (
        ShapeError,
        RecursionError,
    ):  # Lowering can show a misfit, as in a density's parameters.
        return None
    return proof


@lru_cache(maxsize=16)
def _search(claim: Term, known: tuple[Term, ...], work: int) -> tuple[Proof | None, bool]:
    """A proof by the normal form, and whether more work might find one."""
    left, ran_out = work, False
    for form, space in ways(claim, Facts(known)):
        space.budget = max(left, work // 4)
        with working_in(space), suppress(GiveUp, RecursionError):
            if claims.holds(form):
                space.budget += work  # to write the conditions down
                return Proof(_method(claim), (*space.granted, *_conditions(form, space))), False
        left -= space.spent
        ran_out |= space.spent > space.budget
    return None, ran_out


def _conditions(claim: Term, space: Workspace) -> tuple[Term, ...]:
    if not space.assumed and not space.divisors:
        return ()
    write = readback.Reader(claim).scalar
    orders = [call("<=", ZERO, write(poly)) for poly in list(space.assumed)]
    return *orders, *(call("!=", write(poly), ZERO) for poly in list(space.divisors))


def _method(claim: Term) -> str:
    used = operators_in(claim)
    plain = "by matrix algebra" if any(map(shape, claim.args)) else "by algebra"
    return next((method for operators, method in _METHODS if operators & used), plain)
