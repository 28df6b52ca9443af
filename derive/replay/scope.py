"""The opening of a step in the script: its sizes, symbols, laws and facts."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product

from derive.reading.quantify import general
from derive.replay.code import Printer, Unwritable
from derive.solver.checks import holds
from derive.solver.forms.vectors import ranges_of
from derive.terms import (
    REALS,
    SUPPORT,
    Call,
    Facts,
    Label,
    Num,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    lower,
    name_of,
    rewrite,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.facts import Law
from derive.terms.kinds import is_function
from derive.terms.operators import AVERAGES, BINDERS, TRUE_LAW

LONGEST, MOST_DIGITS = 3000, 10_000  # subterms, and digits of a number, that a step may come to
MOST_VARIABLES = 6
_DECLARED = {"real", "integer", "random", "independent", "symmetric", "full_rank", "true"}
# How a matrix is made that has a trait. The first that fits is used, after `symmetric`.
_BUILT = {
    "is_diagonal": "ImmutableMatrix(diag(*{}.diagonal()))",
    "idempotent": "projection({})",
    "orthonormal": "orthonormal({})",
    "lower_triangular": "{}.lower_triangular()",
    "upper_triangular": "{}.upper_triangular()",
}


class Scope:
    """Raises Unwritable and ShapeError."""

    def __init__(
        self,
        terms: Sequence[Term],
        known: Sequence[Term],
        wishes: Mapping[str, Fraction] = {},
        small: Sequence[Term] = (),
    ) -> None:
        """Sizes take their values from `wishes`. Those in `small` get the smallest."""
        self.printer, self.doubt, self.wishes = Printer(), "", wishes
        whole = call("tuple", *terms)
        if (
            whole.size > LONGEST
            or lower(whole).size > LONGEST
            or _digits(lower(whole)) > MOST_DIGITS
        ):
            raise Unwritable("it is too large to be written out")
        stated = [part for fact in (*known, *_implied(whole)) for part in _parts(fact)]
        self.averages = contains(call("tuple", whole, *stated), *AVERAGES)
        relevant = _relevant(whole, stated)
        laws = Facts(relevant).laws.values()
        implied = [part for law in laws for fact in _implied_by(law) for part in _parts(fact)]
        self.facts = Facts([*relevant, *implied])
        self.everything = lower(call("tuple", whole, *self.facts.propositions))
        self.symbols = _symbols(self.everything)
        self.numbers = self._numbers(call("tuple", *small))
        self.printer.symmetric = {
            name for name in self.symbols if self.facts.has(name, "symmetric")
        }

    @cached_property
    def densities(self) -> dict[str, list[str]]:
        """The variables of each unknown density, by its label."""
        found: dict[str, list[str]] = {}
        for part in subterms(self.everything):
            match part:
                case Call("joint", (Label(label), *outcomes)):
                    variables = [*found.get(label, ()), *map(self.printer.outcome, outcomes)]
                    found[label] = list(dict.fromkeys(variables))
        return found

    def source(self, term: Term) -> str:
        return self.printer(lower(rewrite(term, self._with_a_domain)))

    def opening(self) -> Iterator[str]:
        names = self.printer.names
        if self.numbers:
            numbers = ", ".join(f"S({number})" for number in self.numbers.values())
            yield f"{', '.join(names[name] for name in self.numbers)} = {numbers}"
        for name, symbol in self.symbols.items():
            if name not in self.numbers:
                yield f"{names[name]} = {self._declaration(symbol)}"
        for label, variables in self.densities.items():
            if len(variables) > MOST_VARIABLES:
                raise Unwritable("it has an unknown density of too many variables")
            name, self.doubt = self.printer.density(label), "it has an unknown density"
            yield f"{name} = unknown_density({', '.join(map(json.dumps, [name, *variables]))})"
        if self.averages:
            yield f"E = expectation({', '.join(self._laws())})"
        yield f"given = [{', '.join(dict.fromkeys(self._given()))}]"

    def start(self) -> str:
        """The values that are wished for scalars, as a first point to try."""
        wished = (
            f"{self.printer(symbol)}: S({self.printer(Num(self.wishes[name]))})"
            for name, symbol in self.symbols.items()
            if name in self.wishes and name not in self.numbers and not symbol.shape
        )
        return ", ".join(wished)

    def _numbers(self, small: Term) -> dict[str, int]:
        """Small values for the sizes, the ends of sums and the indices. Tables are 3 by 2."""
        parts = subterms(self.everything)
        shapes = [part.shape for part in parts if isinstance(part, Sym)]
        shapes += [part.args for part in parts if part.op in ("identity", "ones")]
        last_axes = [size for sizes in shapes for size in sizes[1:]]
        ends = [
            end
            for p in parts
            if p.op in BINDERS and p.args[1].op == "range"
            for end in p.args[1].args[1:]
        ]
        sizes = free_symbols(call("tuple", *(size for of in shapes for size in of), *ends))
        widths = free_symbols(call("tuple", small, *last_axes))
        indices = free_symbols(
            call("tuple", *(i for p in parts if p.op == "index" for i in p.args[1:]))
        )
        options = {name: _from(2 if name in widths else 3) for name in sizes}
        options |= {name: _from(1 + k % 2) for k, name in enumerate(indices) if name not in sizes}
        options = {
            name: (int(self.wishes[name]), *values)
            if name in self.wishes and abs(self.wishes[name]) < 9
            else values
            for name, values in options.items()
            if name in self.symbols and not self.symbols[name].shape and not is_function(name)
            if not (self.averages and self.facts.has(name, "random"))
        }
        rules = [f for f in self.facts.propositions if free_symbols(f).keys() <= options.keys()]
        for values in islice(product(*options.values()), 300):
            numbers = dict(zip(options, values, strict=True))
            if all(holds(rule, numbers) is not False for rule in rules):
                return numbers
        raise Unwritable("no small sizes satisfy the facts")

    def _sign(self, name: str) -> str:
        bounds = [b for b in self.facts.domains[name].lower if isinstance(b.value, Num)]
        least = max(((b.value.value, b.strict) for b in bounds), default=(-1, False))  # type: ignore[attr-defined]
        return "positive" if least > (0, False) else "nonnegative" if least[0] == 0 else ""

    def _declaration(self, symbol: Sym) -> str:
        name, domain = self.printer.names[symbol.name], self.facts.domains[symbol.name]
        if is_function(symbol.name):
            return f'Function("{name}", real=True)'
        is_whole = "integer" in domain.traits or bool(
            domain.values
            and all(isinstance(v, Num) and v.value.denominator == 1 for v in domain.values)
        )
        traits = [*filter(None, ["integer" * is_whole, self._sign(symbol.name)])] or ["real"]
        assumptions = ", ".join(f"{trait}=True" for trait in traits)
        if not symbol.shape:
            return f'Symbol("{name}", {assumptions})'
        source = f'array("{name}", {self.printer.listed(symbol.shape)}, {assumptions})'
        steps = ["symmetric({})"] * ("symmetric" in domain.traits)
        steps += [form for trait, form in _BUILT.items() if trait in domain.traits][:1]
        for form in steps:
            if len(symbol.shape) > 2:
                source = f"Tuple(*({form.format('one')} for one in {source}))"
            else:
                source = form.format(source)
        return source

    def _given(self) -> Iterator[str]:
        """A fact that cannot be written is left out, and so a difference shows nothing."""
        for fact in self.facts.propositions:
            subject = name_of(fact.args[-1]) if fact.args else ""
            is_sign = (
                fact.op in ("<", "<=") and fact.args[0] == Num(0) and isinstance(fact.args[1], Sym)
            )
            is_met = free_symbols(fact).keys() <= self.numbers.keys()
            if fact.op in (*_DECLARED, *_BUILT) or contains(fact, "~") or is_sign or is_met:
                continue
            if (
                fact.op in ("definite", "semidefinite", "invertible")
                and len(shape(fact.args[0])) > 2
            ):
                member = call("index", fact.args[0], index := Sym(f"member of {subject}"))
                fact = call(
                    "forall", index, call("range", 1, shape(fact.args[0])[0]), call(fact.op, member)
                )
            try:
                if (source := self.source(fact)) != "And()":
                    yield source
            except Unwritable:
                self.doubt = "a fact of the note could not be written"

    def _laws(self) -> Iterator[str]:
        laws, lawless = self.facts.laws, []
        parents = {
            name: [p for p in free_symbols(law.distribution) if p in laws and p != name]
            for name, law in laws.items()
        }
        try:
            order = [*TopologicalSorter(parents).static_order()][::-1]
        except CycleError:
            raise Unwritable("its laws depend on each other") from None
        for name in order:
            if source := self._law(*laws[name]):
                yield source
            else:
                lawless.append(name)
        lawless += [
            n
            for n in self.symbols
            if self.facts.has(n, "random") and n not in laws and not is_function(n)
        ]
        names = self.printer.names
        tabled = [n for n in lawless if names[n] in self.densities.get(TRUE_LAW, ())]
        if tabled and tabled == lawless and not any(self.symbols[n].shape for n in tabled):
            variables = ", ".join(f"{names[name]}={names[name]}" for name in tabled)
            yield f"two_valued({self.printer.density(TRUE_LAW)}, {variables})"
        elif lawless:
            self.doubt = "the moments of a law are not known"
            groups = (
                f"[{', '.join(names[n] for n in group)}]"
                if group[1:]
                else self._members(self.symbols[group[0]])
                for group in self.facts.independent
                if set(group) <= set(lawless)
            )
            variables = ", ".join(names[name] for name in lawless)
            yield f"unknown_law({variables}, independent=[{', '.join(groups)}])"

    def _members(self, family: Sym) -> str:
        name = self.printer(family)
        return f"{name}.tolist()" if 0 < len(family.shape) < 3 else "[]"

    def _law(self, variable: Term, distribution: Term) -> str | None:
        row, x = DISTRIBUTIONS[distribution.op], self.source(variable)
        support = row.support(*distribution.args)
        if distribution.op == "normal" and len(shape(variable)) < 2:
            source = f"normal({x}, {', '.join(map(self.source, distribution.args))})"
        elif not shape(variable):
            density, ends = (
                self.source(call("density", distribution, variable)),
                map(self.source, support.args),
            )
            source = (
                f"law({x}, {density}, {'total' if row.discrete else 'integral'}, {', '.join(ends)})"
            )
        else:
            return None
        loops = (
            f" for {self.printer(i)} in span({self.printer.listed(over.args)})[::-1]"
            for i, over in ranges_of(variable)
        )
        return f"*[{source}{''.join(loops)}]" if ranges_of(variable) else source

    def _with_a_domain(self, term: Term) -> Term:
        """A sum or an integral over all values. Against an unknown density there are two."""
        if term.op not in ("sum", "integral"):
            return term
        is_tabled = contains(term, "joint", "conditional")
        if term.args[1] != SUPPORT and not (is_tabled and term.args[1] == REALS):
            return term
        variable, _, body = term.args
        self.doubt = self.doubt or "the note does not give the range of a sum or an integral"
        laws = (p.args[0] for p in subterms(body) if p.op == "density" and p.args[1] == variable)
        if law := next(laws, None):
            return call(term.op, variable, DISTRIBUTIONS[law.op].support(*law.args), body)
        if term.op == "sum" or is_tabled:
            return call("sum", variable, call("range", 1, 2), body)
        return call("integral", variable, REALS, body)


def _from(first: int) -> tuple[int, ...]:
    return first, *(other for other in (2, 3, 4, 1, 5, 0) if other != first)


def _parts(fact: Term) -> list[Term]:
    return [part for arg in fact.args for part in _parts(arg)] if fact.op == "and" else [fact]


def _symbols(term: Term) -> dict[str, Sym]:
    """The free symbols, after the sizes in any shape."""
    sizes = (size for part in subterms(term) if isinstance(part, Sym) for size in part.shape)
    return dict(free_symbols(call("tuple", *sizes, term)))


def _relevant(term: Term, facts: Sequence[Term]) -> list[Term]:
    """Those that bear on the term. A shared size is no tie."""
    found, before = list[Term](), -1
    while len(found) > before:
        before, whole = len(found), call("tuple", term, *found)
        names, ties = _symbols(whole).keys(), free_symbols(whole).keys() - _symbols_in_shapes(whole)
        found = [
            f for f in facts if free_symbols(f).keys() <= names or ties & free_symbols(f).keys()
        ]
    return found


def _symbols_in_shapes(term: Term) -> set[str]:
    sizes = (size for part in subterms(term) if isinstance(part, Sym) for size in part.shape)
    return set(free_symbols(call("tuple", *sizes)))


def _implied_by(law: Law) -> Iterator[Term]:
    """What the parameters and the value of a law must satisfy."""
    row, parameters = DISTRIBUTIONS[law.distribution.op], law.distribution.args
    for fact in (
        call("in", law.variable, row.support(*parameters)),
        *row.conditions(law.variable, *parameters),
    ):
        yield from general(fact)


def _implied(term: Term) -> Iterator[Term]:
    """What the densities in a term need to have a value."""
    free = _symbols(term).keys()
    for part in subterms(term):
        if part.op == "density":
            facts = _implied_by(Law(part.args[1], part.args[0]))
            yield from (fact for fact in facts if free_symbols(fact).keys() <= free)


def _digits(term: Term) -> float:
    """A rough bound on the length of its numbers. A count of calls cannot stop one huge power."""
    inner = [_digits(arg) for arg in term.args]
    if isinstance(term, Num):
        return math.log10(max(abs(term.value.numerator), term.value.denominator))
    if term.op in ("pow", "gamma"):
        return (inner[0] + 0.1) * 10 ** min(inner[-1], 9)
    return sum(inner) if term.op in ("mul", "div") else max(inner, default=0.1)
