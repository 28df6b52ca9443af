"""Each kind of claim, reduced to the question whether a normal form is zero or has a sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from itertools import permutations, product

from derive.algebra.core import knowledge, normal
from derive.algebra.core.calculus import optima
from derive.algebra.core.normal import NO_SCOPE, Scope
from derive.algebra.core.scalars import powers, rational, signs
from derive.algebra.deciding import conditions, implications, inequalities, standard, zero
from derive.algebra.deciding.conditions import Conditions, Equation
from derive.algebra.form.poly import Atom, Poly, domain_of, number, split
from derive.algebra.form.workspace import GiveUp, workspace
from derive.algebra.preparing import attempts
from derive.terms import TRUE, Sym, Term, call, free_symbols, name_of, shape

LONGEST_LISTED_AXIS = 6

# Operators whose values are equal if their arguments are, and that add up their last argument.
_AVERAGES = ("sum", "integral")
_CONGRUENT = (*_AVERAGES, "product", "limit", "maximum", "minimum", "argmax", "argmin", "array")


def holds(claim: Term) -> bool:
    claim = attempts.prepare(claim)
    if optima.drops_a_sign(claim):
        attempts.learn(TRUE, attempts.facts_about(claim))
        if optima.drops_a_sign(claim):  # even with the signs that the facts state
            return False
    if claim.op == "=" and not any(map(rational.numerator, _gaps(claim, NO_SCOPE))):
        return True
    stated = attempts.facts_about(claim)
    attempts.learn(claim, stated)
    if signs.is_contradictory():
        return False
    return _Prover(stated).holds(claim, NO_SCOPE)


def _sides(claim: Term, scope: Scope) -> Iterator[tuple[Poly, Poly]]:
    """Both sides at a general entry, or at each entry along short axes."""
    indices = normal.indices_for(max(map(shape, claim.args[:2]), key=len), scope)
    left, right = (normal.array(side, scope) for side in claim.args[:2])
    for place in product(*map(_places, indices)):
        yield left(place), right(place)


def _places(index: Atom) -> list[Poly]:
    length = domain_of(index).ends[1].number
    if length == 1 or (workspace().by_entries and length and length <= LONGEST_LISTED_AXIS):
        return [number(k + 1) for k in range(int(length))]
    return [index.poly]


def _gaps(claim: Term, scope: Scope) -> Iterator[Poly]:
    return (right - left for left, right in _sides(claim, scope))


class _Prover:
    def __init__(self, stated: Sequence[Term], premises: Sequence[Equation] = ()) -> None:
        self.stated, self.premises = stated, premises

    @cached_property
    def equations(self) -> list[Equation]:
        found = list(self.premises)
        for fact in self.stated:
            with suppress(GiveUp):
                found += conditions.equations(fact, {})
        return found

    @cached_property
    def rules(self) -> Conditions:
        return Conditions(self.equations)

    def holds(self, claim: Term, scope: Scope) -> bool:
        match claim.op:
            case "and":
                return all(self.holds(part, scope) for part in claim.args)
            case "forall":
                name, bound = normal.bind(claim, scope)
                return self.holds(claim.args[2], {**scope, name: bound})
            case "=":
                return self._are_equal(claim, scope)
            case "<" | "<=" | "!=":
                return self._are_ordered(claim, scope)
            case "proportional" | "offset":
                return self._differ_by_a_constant(claim, scope)
            case "implies":
                return self._follows(claim, scope)
            case "or":
                return any(self.holds(part, scope) for part in claim.args)
        return claim.op == "true"

    def _are_equal(self, claim: Term, scope: Scope) -> bool:
        gaps = list(_gaps(claim, scope))
        if not any(map(rational.numerator, gaps)):
            return True
        if all(zero.vanishes(gap, self.rules) for gap in gaps):
            return True
        return self._is_optimum(claim, scope) or self._holds_inside(claim, scope, _CONGRUENT)

    def _is_optimum(self, claim: Term, scope: Scope) -> bool:
        for search, value in permutations(claim.args):
            if search.op in ("argmax", "argmin") and not value.op.startswith("arg"):
                name, x = normal.bind(search, scope)
                if (x.shape and not shape(value)) or self._is_constrained(name):
                    return False
                objective = normal.scalar(search.args[2], {**scope, name: x})
                objective *= 1 if search.op == "argmax" else -1
                vanishes = partial(zero.vanishes, conditions=self.rules)
                return optima.is_peak(x, objective, normal.argument(value, scope), vanishes)
        return False

    def _is_constrained(self, name: str) -> bool:
        return any(name in free_symbols(fact) for fact in workspace().facts.conditions)

    def _holds_inside(self, claim: Term, scope: Scope, binders: Sequence[str]) -> bool:
        """Compare the bodies of two like binders, or of two expectations."""
        left, right = claim.args
        if left.op != right.op:
            return False
        if left.op == "expect" and left.args[1:] == right.args[1:] and claim.op != "!=":
            return self.holds(call(claim.op, left.args[0], right.args[0]), scope)
        if left.op not in binders or left.args[:2] != right.args[:2]:
            return False
        name, bound = normal.bind(left, scope)
        kind, ends, _ = domain_of(bound)
        if claim.op != "=" and kind == "interval" and not knowledge.is_ordered(*ends):
            return False
        return self.holds(call(claim.op, left.args[2], right.args[2]), {**scope, name: bound})

    def _are_ordered(self, claim: Term, scope: Scope) -> bool:
        allowed = {"<": signs.POSITIVE, "<=": signs.NOT_NEGATIVE, "!=": signs.NOT_ZERO}[claim.op]
        gap = attempts.difference(*claim.args[::-1])
        if not inequalities.sign_of_term(gap, scope) & ~allowed:
            return True
        if all(inequalities.has_sign(part, allowed, self.rules) for part in _gaps(claim, scope)):
            return True
        if claim.op != "<=":
            return False
        if not shape(gap) and inequalities.is_mean_of_nonnegative(normal.scalar(gap, scope)):
            return True
        bounds = () if shape(gap) else inequalities.tangent_bounds(gap, scope)
        return (
            self._holds_inside(claim, scope, _AVERAGES)
            or any(
                inequalities.has_sign(normal.scalar(bound, scope), allowed, self.rules)
                for bound in bounds
            )
            or (not shape(gap) and self._is_standard(gap, scope))
        )

    def _is_standard(self, gap: Term, scope: Scope) -> bool:
        """Is the gap not negative, given the standard inequalities for its parts?"""
        known = list(standard.instances(gap, scope))
        with ExitStack() as cases:
            for term in known:
                value = self.rules.apply(normal.scalar(term, scope))
                cases.enter_context(signs.supposing(value, signs.NOT_NEGATIVE))
            return bool(known) and inequalities.has_sign(
                normal.scalar(gap, scope), signs.NOT_NEGATIVE, self.rules
            )

    def _differ_by_a_constant(self, claim: Term, scope: Scope) -> bool:
        if not all(isinstance(x, Sym) or x.op == "index" for x in claim.args[2:]):
            return False
        written = [name_of(x) for x in claim.args[2:]]
        names = {scope[name].name if name in scope else name for name in written}
        rules, sides = Conditions(self.equations, names), list(_sides(claim, scope))
        if claim.op == "offset":
            return all(zero.is_constant(a - b, names or (a - b).free, rules) for a, b in sides)
        if len(sides) != 1 or not all(sides[0]):
            return False
        left, right = sides[0]
        names |= {name for name in left.free | right.free if name[0] == "#" or not written}
        names -= {v.name for name, v in scope.items() if name not in written}
        return any(
            _is_constant_factor(rational.divide(a, b), names, rules)
            for a, b in dict.fromkeys([(left, right), (rules.apply(left), rules.apply(right))])
            if a and b
        )

    def _follows(self, claim: Term, scope: Scope) -> bool:
        premise, conclusion, *unknowns = claim.args
        for side in (premise, conclusion):
            knowledge.learn_from(side, scope)
        knowledge.learn_condition(premise, scope)
        given = [
            Equation(e.residual, tuple(v for v in e.variables if v not in scope.values()), e.guard)
            for e in conditions.equations(premise, scope)
        ]
        names = {name_of(unknown) for unknown in unknowns}
        if conclusion.op == "=" and premise.op == "=" and self._is_rearranged(claim, names, scope):
            return True
        for equations in implications.forms(given, names):
            if _Prover(self.stated, [*equations, *self.premises]).holds(conclusion, scope):
                return True
        return False

    def _is_rearranged(self, claim: Term, names: Set[str], scope: Scope) -> bool:
        """Is the conclusion's residual the premise's times a factor, perhaps after taking logs?"""
        premise, conclusion = claim.args[:2]
        if any(map(shape, (*premise.args, *conclusion.args))):
            return False
        before, after = (
            implications.residuals(*next(_sides(c, scope))) for c in (premise, conclusion)
        )
        return any(
            implications.is_multiple(self.rules.apply(b), self.rules.apply(a), names)
            for a in before
            for b in after
        )


def _is_constant_factor(ratio: Poly, names: Set[str], rules: Conditions) -> bool:
    for form in zero.stages(ratio, rules):
        weight, factors = rational.factorise(form)
        varying, _ = split(factors, lambda base: not names.isdisjoint(base.free))
        if (
            weight
            and all(
                base.op == "exp" or signs.atom_sign(base) == signs.POSITIVE for base, _ in varying
            )
            and zero.is_constant(powers.exponent_of(varying), names, rules)
        ):
            return True
    return False
