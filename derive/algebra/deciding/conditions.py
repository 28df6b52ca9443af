"""Equations among the facts, as rules that eliminate one atom each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, permutations

from derive.algebra.core import knowledge, normal
from derive.algebra.core.arrays import words
from derive.algebra.core.calculus import sums
from derive.algebra.core.scalars import indicators, powers, rational, signs
from derive.algebra.form.letters import Words, as_element, table
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Monomial,
    Poly,
    Rational,
    add,
    binder,
    coefficients,
    domain_of,
    monomial,
    multiply,
    split,
    walk,
)
from derive.algebra.form.rewriting import at, opened, substitute, transform
from derive.algebra.form.workspace import Contradiction, Undefined, workspace
from derive.terms import Term, shape

PASSES = 4
Binding = dict[str, Poly]

# Which atoms are eliminated first.
_PREFERENCE = {"expect": 5, "joint": 5, "apply": 4, "sum": 3, "entry": 2, "trace": 2, "det": 2}


@dataclass(frozen=True)
class Equation:
    """The residual is zero for all values of the variables at which the guard is one."""

    residual: Poly
    variables: tuple[Atom, ...] = ()
    guard: Poly = UNIT


def equations(fact: Term, scope: normal.Scope, guard: Poly = UNIT) -> Iterator[Equation]:
    if fact.op == "forall":
        name, bound = normal.bind(fact, scope)
        yield from equations(fact.args[2], {**scope, name: bound}, guard)
    elif fact.op == "and":
        for part in fact.args:
            yield from equations(part, scope, guard)
    elif fact.op == "implies":
        yield from equations(fact.args[1], scope, guard * normal.scalar(fact.args[0], scope))
    elif fact.op == "or" and len(fact.args) == 2:
        for case, other in permutations(fact.args):
            if not any(map(shape, case.args)):
                yield from equations(other, scope, guard * (UNIT - normal.scalar(case, scope)))
    elif fact.op == "=":
        indices = normal.indices_for(max(map(shape, fact.args), key=len), scope)
        left, right = (normal.array(side, scope)(normal.place_of(indices)) for side in fact.args)
        residual = left - right
        if (excluded := (UNIT - guard).atom) is not None:
            residual = transform(residual, lambda base: NIL if base is excluded else None)
        yield Equation(residual, (*scope.values(), *indices), guard)


@dataclass(frozen=True)
class _Rule:
    """pivot^degree = value."""

    pivot: Atom
    degree: Rational
    value: Poly
    variables: tuple[Atom, ...]
    guard: Poly

    def instance(self, target: Atom) -> tuple[Poly, Poly] | None:
        """The value for an atom that the pivot matches, and the indicator of where that holds."""
        if not self.variables:
            return (self.value, self.guard) if target is self.pivot else None
        names = {variable.name for variable in self.variables}
        if target.op != self.pivot.op or not self.pivot.free - names <= target.free:
            return None
        for binding in _match_atoms(self.pivot, target, names, {}):
            values = {name: value for name, value in binding.items() if name in names}
            if values.keys() == names and substitute(self.pivot.poly, values) == target.poly:
                inside = multiply(_in_domain(v, values) for v in self.variables)
                if guard := inside * substitute(self.guard, values):
                    return substitute(self.value, values), guard
        return None


def _in_domain(variable: Atom, values: Binding) -> Poly:
    kind, ends, like = domain_of(variable)
    value, ends = values[variable.name], tuple(substitute(end, values) for end in ends)
    if kind == "range":
        return indicators.within(value, *ends) if signs.is_integer(value) else NIL
    if kind == "interval":
        return indicators.is_positive(value - ends[0]) * indicators.is_positive(ends[1] - value)
    if kind == "support":
        alike = (other := value.atom) and like in (other.name, domain_of(other).like)
        return UNIT if alike or not like or not knowledge.bounds(variable) else NIL
    return UNIT if value in ends else NIL


def _match(pattern: Poly, target: Poly, names: Set[str], found: Binding) -> Iterator[Binding]:
    """Candidate values for the named variables. The caller checks them."""
    if pattern.free.isdisjoint(names):
        yield from [found] * (pattern == target)
    elif (single := pattern.atom) and single.op == "variable":
        if found.get(single.name, target) == target:
            yield {**found, single.name: target}
    elif len(pattern.terms) == len(target.terms) == 1:
        (these,), (those,) = pattern.terms, target.terms
        yield from _match_factors(these, those, names, found)
    elif (single := (pattern - pattern.constant).atom) and single.op == "variable":
        yield from _match(single.poly, target - pattern.constant, names, found)
    else:
        yield found


def _match_factors(
    these: Monomial, those: Monomial, names: Set[str], found: Binding
) -> Iterator[Binding]:
    if not these or len(these) != len(those):
        yield from [found] * (len(these) == len(those))
        return
    for place, (base, exponent) in enumerate(those):
        if exponent == these[0][1]:
            for more in _match_atoms(these[0][0], base, names, found):
                yield from _match_factors(
                    these[1:], those[:place] + those[place + 1 :], names, more
                )


def _match_atoms(pattern: Atom, target: Atom, names: Set[str], found: Binding) -> Iterator[Binding]:
    workspace().spend()
    if pattern.op == "variable" or pattern.free.isdisjoint(names):
        yield from _match(pattern.poly, target.poly, names, found)
    elif pattern.op == target.op and len(pattern.args) == len(target.args):
        names = names | {variable.name for variable in pattern.bound}
        for name, args in target.forms:
            bindings = [found] * (name == pattern.name)
            for a, b in zip(pattern.args, args, strict=True):
                bindings = [more for known in bindings for more in _match(a, b, names, known)]
            yield from bindings


class Conditions:
    """Rules for scalars, and the equations between words that `word_rules.py` completes."""

    def __init__(self, given: Iterable[Equation], kept: Set[str] = frozenset()) -> None:
        """No rule eliminates a variable named in `kept`."""
        self.rules: list[_Rule] = []
        self.words: list[Words] = []
        self.kept = kept
        for equation in sorted(given, key=lambda e: len(list(walk(e.residual)))):
            with suppress(Undefined):
                self._add(equation)

    def _add(self, equation: Equation) -> None:
        residual, guard = self.apply(equation.residual), equation.guard
        if guard == UNIT and residual and signs.is_nonzero(residual):
            raise Contradiction
        variables = tuple(v for v in equation.variables if v.name in residual.free | guard.free)
        if not residual or self._add_array(residual, variables, guard):
            return
        if rule := self._solved(residual, variables, guard):
            self.rules.append(rule)
        for a, b in combinations(variables, 2):
            if (
                a.domain == b.domain
                and domain_of(a).kind == "range"
                and rule
                and rule.pivot.op != "entry"
            ) and (same := at(guard, b, a.poly)):
                self._add(Equation(at(equation.residual, b, a.poly), variables, same))

    def _add_array(self, residual: Poly, variables: tuple[Atom, ...], guard: Poly) -> bool:
        """Eliminate a whole array if that is possible, or else note an equation between words."""
        if not variables or guard != UNIT or any(domain_of(v).kind != "range" for v in variables):
            return False
        if not any(base.op in ("expect", "joint") for base in walk(residual)):
            for pivot, degree, value in self._pivots(residual):
                array, place = as_element(pivot) or (None, ())
                indices = [index.atom for index in place]
                if (
                    array
                    and degree == 1
                    and array.name not in value.free
                    and set(indices) == set(variables)
                ):
                    bound = [index for index in indices if index]
                    whole = [(UNIT, size) for size in array.shape] == [
                        domain_of(v).ends for v in bound
                    ]
                    if whole and len(bound) == len(variables):
                        self.rules.append(_Rule(array, 1, table(bound, value).poly, (), UNIT))
                        return True
        if (
            len(variables) <= 2
            and all(domain_of(v).ends[0] == UNIT for v in variables)
            and (found := words.as_words(residual, *(*variables, None)[:2]))
        ):
            self.words.append(found)
            return True
        return False

    def _pivots(self, residual: Poly) -> list[tuple[Atom, Rational, Poly]]:
        found = []
        for poly in dict.fromkeys((residual, rational.numerator(residual))):
            for base in poly.atoms():
                parts = coefficients(poly, base)
                degree = max(parts)
                scale = parts.pop(degree)
                if (
                    base.op in ("group", "prime", "pi")
                    or not base.free
                    or min([degree, *parts]) < 0
                ):
                    continue
                if (element := as_element(base)) and element[0].name in self.kept:
                    continue
                nested = any(base in walk(part) for part in (scale, *parts.values()))
                if not nested and signs.is_nonzero(scale):
                    rest = add(monomial([(base, e)]) * part for e, part in parts.items())
                    found.append((base, degree, -rest * rational.reciprocal(scale)))
        return sorted(found, key=_usefulness, reverse=True)

    def _solved(self, residual: Poly, variables: tuple[Atom, ...], guard: Poly) -> _Rule | None:
        for pivot, degree, value in self._pivots(residual):
            if all(variable.name in pivot.free for variable in variables):
                return _Rule(pivot, degree, value, variables, guard)
        return None

    def apply(self, poly: Poly) -> Poly:
        for _ in range(PASSES if self.rules else 0):
            poly, before = transform(poly, self._of_atom, self._of_powers), poly
            if poly == before or not poly:
                break
        return poly

    def _of_atom(self, target: Atom) -> Poly | None:
        for rule in self.rules:
            if rule.degree == 1 and (found := rule.instance(target)):
                value, guard = found
                return value if guard == UNIT else guard * value + (UNIT - guard) * target.poly
        if (
            len(target.bound) > 1
            and target.op == "sum"
            and any(r.pivot.op == "sum" for r in self.rules)
        ):
            return self._of_inner_sum(target)
        if any(rule.pivot.shape and rule.pivot.name in target.free for rule in self.rules):
            return target.poly if words.may_overrun(target) else None
        return None

    def _of_inner_sum(self, target: Atom) -> Poly | None:
        bound, (body,) = opened(target)
        for variable in bound if len(body.terms) == 1 else ():
            ((factors, weight),) = body.terms.items()
            inside, outside = split(factors, lambda base: variable.name in base.free)  # noqa: B023
            if (value := self._of_atom(binder("sum", [variable], Poly({inside: 1})))) is not None:
                return sums.total(
                    [v for v in bound if v is not variable], value * Poly({outside: weight})
                )
        return None

    def _of_powers(self, poly: Poly) -> Poly:
        for rule in self.rules:
            for base in poly.atoms() if rule.degree != 1 else ():
                if (found := rule.instance(base)) and found[1] == UNIT:
                    poly = add(
                        part
                        * monomial([(base, e - times * rule.degree)])
                        * powers.rational_power(found[0], times)
                        for e, part in coefficients(poly, base).items()
                        for times in [e // rule.degree if e > 0 or len(found[0].terms) == 1 else 0]
                    )
        return poly


def _usefulness(row: tuple[Atom, Rational, Poly]) -> tuple[bool, bool, int, bool, int, int]:
    pivot, degree, value = row
    is_plain = all(e > 0 for factors in value.terms for _, e in factors)
    preference = _PREFERENCE.get(pivot.op, int(pivot.op == "variable"))
    if pivot.op == "variable" and pivot.name in workspace().sizes:
        preference = -1
    size = len(list(walk(pivot.poly))) + sum(e for a in pivot.args for m in a.terms for _, e in m)
    return (
        preference == 5,
        degree == 1,
        preference,
        is_plain or preference == 5,
        int(size),
        pivot.rank,
    )
