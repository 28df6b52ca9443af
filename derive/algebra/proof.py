"""The only place where a `Proof` is made."""

from __future__ import annotations

from dataclasses import dataclass

from derive.algebra import claims, readback
from derive.algebra.setting import attempts
from derive.algebra.workspace import GiveUp, working_in
from derive.terms import ZERO, Facts, Term, call, shape, subterms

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


def prove(claim: Term, facts: Facts) -> Proof | None:
    """A proof that the claim holds wherever the facts do and its sides are defined, or None."""
    for space in attempts(claim, facts):
        with working_in(space):
            try:
                if claims.holds(claim):
                    reader = readback.Reader(claim)
                    orders = [call("<=", ZERO, reader.scalar(poly)) for poly in space.assumed]
                    divisors = [call("!=", reader.scalar(poly), ZERO) for poly in space.divisors]
                    return Proof(_method(claim), (*orders, *divisors))
            except (GiveUp, RecursionError):
                continue
    return None


def _method(claim: Term) -> str:
    used = {part.op for part in subterms(claim)}
    plain = "by matrix algebra" if any(map(shape, claim.args)) else "by algebra"
    return next((method for operators, method in _METHODS if operators & used), plain)
