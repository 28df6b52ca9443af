"""Derivatives in one scalar or one entry. Steps such as indicators count as constant."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.calculus import sums
from derive.algebra.core.probability import expectations
from derive.algebra.core.scalars import functions, indicators
from derive.algebra.form.letters import Entries, Letter, has, variable_of, word_of
from derive.algebra.form.poly import (
    HALF,
    NIL,
    STEPS,
    UNIT,
    Atom,
    Poly,
    add,
    atom,
    domain_of,
    index_up_to,
    is_smooth,
    monomial,
    multiply,
    number,
    only,
)
from derive.algebra.form.rewriting import Change, at, opened, substitute
from derive.algebra.form.workspace import GiveUp, workspace


def derivative(poly: Poly, variable: Atom, indices: Sequence[Poly] = ()) -> Poly:
    """In a symmetric matrix, the symmetrised gradient."""
    found = _Direction(variable, tuple(indices)).of(poly)
    if len(indices) > 1 and has(variable, "symmetric"):
        mirrored = (*indices[:-2], indices[-1], indices[-2])
        return (found + _Direction(variable, mirrored).of(poly)) * HALF
    return found


def applied(function: Atom, arguments: Sequence[Poly], component: Sequence[Poly]) -> Poly:
    """A value of an unknown function. Its first argument lists the derivatives taken."""
    if knowledge.is_random(function):
        raise GiveUp
    return atom("apply", UNIT, *arguments, *component, name=(function.name, len(arguments))).poly


@dataclass
class _Direction:
    variable: Atom
    indices: tuple[Poly, ...]
    known: dict[Atom, Poly] = field(default_factory=dict)

    def of(self, poly: Poly) -> Poly:
        workspace().spend(len(poly.terms))
        return add(
            monomial((*factors, (base, -1)), weight * exponent) * slope
            for factors, weight in poly.terms.items()
            for base, exponent in factors
            if self.variable.name in base.free and (slope := self._of_atom(base))
        )

    def _of_atom(self, base: Atom) -> Poly:
        if base not in self.known:
            self.known[base] = self._work_out(base)
        return self.known[base]

    def _work_out(self, base: Atom) -> Poly:
        if base.op in STEPS:
            return NIL
        if base.op in functions.SLOPES and all(self._is_constant(x) for x in base.args[:-1]):
            return functions.SLOPES[base.op](*base.args) * self.of(base.args[-1])
        match base.op:
            case "variable":
                return UNIT
            case "entry" | "trace":
                return self._of_word(base)
            case "det":
                return base.poly * self._of_log_det(only(base.args[0]))
            case "sum":
                return self._of_sum(base)
            case "apply":
                return self._of_function(base)
            case "joint":
                return self._of_density(base)
            case "expect" if all(map(self._is_constant, base.args[1:])):
                if is_smooth(base.args[0], self.variable.name):
                    return expectations.expect(self.of(base.args[0]), base.args[1])
        raise GiveUp

    def _is_constant(self, poly: Poly) -> bool:
        return self.variable.name not in poly.free

    def _of_word(self, base: Atom) -> Poly:
        if base.op == "entry" and not all(map(self._is_constant, base.args[:2])):
            raise GiveUp
        word = word_of(base)
        parts = []
        for place, letter in enumerate(word):
            if self.variable.name in letter.base.free:
                changed = self._of_letter(letter)
                k, m = index_up_to(letter.rows), index_up_to(letter.columns)
                before, after = word[:place], word[place + 1 :]
                if base.op == "trace":
                    around = words.entry(after + before, m.poly, k.poly)
                    parts.append(sums.total([k, m], around * changed(k.poly, m.poly)))
                    continue
                i, j = (k.poly if before else base.args[0]), (m.poly if after else base.args[1])
                left = words.entry(before, base.args[0], i) if before else UNIT
                right = words.entry(after, j, base.args[1]) if after else UNIT
                bound = [k] * bool(before) + [m] * bool(after)
                parts.append(sums.total(bound, left * changed(i, j) * right))
        return add(parts)

    def _of_letter(self, letter: Letter) -> Entries:
        plain = self._of_base(letter.base)
        changed = (lambda i, j: plain(j, i)) if letter.transposed else plain
        if letter.power == 1:
            return changed
        if letter.power != -1:
            raise GiveUp
        inverse, size = words.entries_of(letter), letter.rows
        both = matrices.product(matrices.product(inverse, size, changed), size, inverse)
        return lambda i, j: -both(i, j)

    def _of_base(self, base: Atom) -> Entries:
        if base.op == "table":
            bound, (body,) = opened(base)
            slope = self.of(body)
            return lambda i, j: substitute(slope, {bound[0].name: i, bound[1].name: j})
        if variable_of(Letter(base)) is not self.variable:
            raise GiveUp

        def entries(i: Poly, j: Poly) -> Poly:
            pairs = zip((*base.args[1:], i, j), self.indices, strict=False)
            return multiply(indicators.is_zero(a - b) for a, b in pairs)

        return entries

    def _of_log_det(self, base: Atom) -> Poly:
        size = base.shape[0]
        inverse = matrices.power(matrices.base_entries(base), size, -1)
        both = matrices.product(inverse, size, self._of_base(base))
        return sums.over("range", UNIT, size, lambda k: both(k, k))

    def _of_sum(self, base: Atom) -> Poly:
        bound, (body,) = opened(base)
        is_discrete = all(domain_of(variable).kind == "range" for variable in bound)
        if not is_discrete and not is_smooth(body, self.variable.name):
            raise GiveUp
        parts = [sums.total(bound, self.of(body))]
        for variable in bound:
            kind, ends, _ = domain_of(variable)
            for end, direction in zip(ends, (-1, 1), strict=False):
                if not self._is_constant(end):
                    if kind != "interval" or variable.shape:
                        raise GiveUp
                    others = [other for other in bound if other is not variable]
                    edge = sums.total(others, at(body, variable, end))
                    parts.append(edge * self.of(end) * direction)
        return add(parts)

    def _chain_rule(self, argument: Poly, label: Poly, outer: Change) -> Poly:
        """The part of a derivative that passes through one argument, a scalar or a table."""
        if self._is_constant(argument):
            return NIL
        array = argument.atom
        if array is None or array.op != "table":
            return outer(atom("partial", label).poly) * self.of(argument)
        bound, (body,) = opened(array)
        partial = atom("partial", label, *(index.poly for index in bound))
        return sums.total(bound, outer(partial.poly) * self.of(body))

    def _of_function(self, base: Atom) -> Poly:
        taken, *rest = base.args

        def outer(partial: Poly) -> Poly:
            return atom("apply", taken * partial, *rest, name=base.name).poly

        arguments = enumerate(rest[: base.name[1]])
        return add(self._chain_rule(argument, number(n), outer) for n, argument in arguments)

    def _of_density(self, base: Atom) -> Poly:
        outcomes, taken = base.args

        def outer(partial: Poly) -> Poly:
            return atom("joint", outcomes, taken * partial, name=base.name).poly

        labels = {o: atom("outcome", NIL, *o.args[1:], name=o.name) for o in outcomes.atoms()}
        return add(self._chain_rule(o.args[0], label.poly, outer) for o, label in labels.items())
