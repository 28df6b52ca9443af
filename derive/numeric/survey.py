"""What a claim and its facts ask of each symbol, found once before any point is drawn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import Literal, NamedTuple

from derive.numeric.assumptions import (
    AVERAGES,
    conclusion_of,
    conjuncts,
    facts_of_law,
    is_whole_support,
    label_of,
    on_whole_symbols,
    operators_in,
    related,
    simplified,
    stated_moment,
)
from derive.numeric.propositions import MATRIX_TRAITS
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Call,
    Facts,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.facts import Domain
from derive.terms.operators import BINDERS

ABOUT_LAWS = AVERAGES | {"joint", "conditional"}


class Style(Enum):
    """Where to look for a value, as far as the facts allow: the ends of an interval."""

    ANY = (None, None)
    POSITIVE = (0, None)
    FRACTION = (0, 1)
    LARGE = (4, None)
    NEGATIVE = (None, 0)
    FEW = (-1, 4)
    DEFINITE = (0, 3)  # and a square matrix is positive definite


Role = Literal[
    "size",  # it stands in a shape
    "count",  # it ends a range
    "whole",
    "index",  # of an axis of the size `detail`
    "depth",  # it carries that many indices
    "style",
    "outcome",  # it is a value of the random variable `detail`
    "listed",  # the random variable takes the values in the domain `detail`
    "summed",  # all values of the random variable are summed over
    "continuous",  # the random variable has a density
    "fact",  # the proposition `detail` must hold
]


class Use(NamedTuple):
    """One thing that a term says about a symbol."""

    role: Role
    name: str
    detail: Term | Style | int | str | None = None


class Survey:
    def __init__(self, claim: Term, facts: Facts, premise: Term | None = None) -> None:
        self.stated = facts
        self.premises = list(conjuncts(premise)) if premise else []
        both = call("and", claim, *self.premises)
        implied = _implied(both, facts)
        relevant, self.unrelated = related(both, facts.propositions)
        given = [*relevant, *self.premises]
        self.invented_laws = _continuous_laws(given, both)
        implied += self.invented_laws
        self.facts = Facts(part for fact in (*given, *implied) for part in simplified(fact))
        self.symbols: dict[str, Sym] = {}
        self.sizes: list[str] = []
        self.counts: list[str] = []  # the sizes, then the upper ends of ranges
        self.wholes: set[str] = set()
        self.axes: defaultdict[str, list[Term]] = defaultdict(list)
        self.depths: dict[str, int] = {}  # how many axes of a family number its members
        self.styles: dict[str, Style] = {}
        self.labels: dict[str, str] = {}  # the random variable whose outcome a symbol is
        self.listed: defaultdict[str, list[Term]] = defaultdict(list)  # outcomes, by variable
        self.summed: set[str] = set()
        for term in (both, *self.facts.propositions):
            self.symbols.update(free_symbols(term))
            for use in uses(term):
                self._note(use)
        tall = [s.shape[0] for s in self.symbols.values() if len(set(s.shape)) > 1]
        self.sizes.sort(key=lambda name: self.symbols[name] not in tall)
        self.counts = list(dict.fromkeys(self.sizes + self.counts))
        self.wholes.update(self.counts, self.axes)
        self._sort_conditions(given)
        if operators_in(claim) & {"<", "<="}:  # Off the support, a mass may exceed one.
            self.summed.update(self.labels.values())

    def domain(self, name: str) -> Domain:
        return self.facts.domains.get(name) or self.stated.domains.get(name) or Domain()

    def is_whole(self, name: str) -> bool:
        return name in self.wholes or "integer" in self.domain(name).traits

    def is_outcome(self, name: str) -> bool:
        """Is it drawn from the few values of an abstract random variable? Unless those are summed
        over, a symbol that needs more freedom is a point of a smooth density."""
        label, symbol = self.labels.get(name), self.symbols.get(name)
        if not (label and symbol) or label in self.facts.laws or name in self.sizes:
            return False
        if name in _names(self.equations) or self.domain(name).traits & MATRIX_TRAITS.keys():
            return False
        return label in self.summed or not (symbol.shape or name in _names(self.checks))

    def couples_laws(self, fact: Term) -> bool:
        """Is it about a mixed moment of named laws, which are only ever drawn independently?"""
        named = {part for part in subterms(fact) if name_of(part) in self.facts.laws}
        members = {part for part in named if part.op == "index"} or named
        return len(members) > 1 and bool(operators_in(fact) & AVERAGES)

    def _note(self, use: Use) -> None:
        match use:
            case ("size", name, Sym() as size) if name not in self.sizes:
                self.sizes.append(name)
                self.symbols[name] = size
            case ("count", name, _) if not self.facts.has(name, "real"):
                self.counts.append(name)
            case ("whole", name, _) if not self.facts.has(name, "real"):
                self.wholes.add(name)
            case ("index", name, Term() as size):
                self.axes[name].append(size)
            case ("depth", name, int(depth)):
                self.depths[name] = min(depth, self.depths.get(name, depth))
            case ("style", name, Style() as style) if self.styles.get(name) in (
                None,
                Style.POSITIVE,
            ):
                self.styles[name] = style
            case ("outcome", name, str(label)):
                self.labels.setdefault(name, label)
            case ("summed", label, _):
                self.summed.add(label)
            case ("listed", label, Term() as domain):
                self.listed[label].append(domain)

    def _sort_conditions(self, given: list[Term]) -> None:
        """Moments are built to order, equations are solved, and the rest is checked."""
        facts = self.facts
        self.moments = [fact for fact in facts.conditions if self._can_be_built(fact)]
        self.with_moments = {
            name: symbol
            for fact in self.moments
            for name, symbol in free_symbols(fact).items()
            if facts.has(name, "random")
        }
        self.moment_parameters = _names(self.moments) - self.with_moments.keys() - self.wholes
        others = [fact for fact in facts.conditions if fact not in self.moments]
        self.equations = [fact for fact in others if "=" in _relations(fact)]
        bounds = [f for f in facts.propositions if f.op in ("<", "<=", "in") and f not in others]
        self.built_in = [fact for fact in bounds if len(free_symbols(fact)) == 1]
        self.checks = [
            fact for fact in bounds + others if fact not in self.equations + self.built_in
        ]
        self.parameters = self.moment_parameters.union(
            *(
                _names([law.distribution]) - _names(law.variable.args[1:])
                for law in facts.laws.values()
            )
        )
        self.entangled = _names(fact for fact in given if self._entangles(fact))

    def _can_be_built(self, fact: Term) -> bool:
        if (moment := stated_moment(conclusion_of(fact))) is None:
            return False
        domains = {name_of(member): self.domain(name_of(member)) for member in moment.of}
        return not any(
            self.facts.has(name, "random") for name in free_symbols(moment.value)
        ) and all(
            name not in self.facts.laws
            and "random" in domain.traits
            and not (domain.lower or domain.upper or domain.values or self.is_whole(name))
            for name, domain in domains.items()
        )

    def _entangles(self, fact: Term) -> bool:
        """Does it restrict random variables in a way that their distribution knows nothing of?"""
        inner = conclusion_of(fact)
        if inner.op not in ("=", "<", "<=", "or") or operators_in(fact) & ABOUT_LAWS:
            return False
        random = [name for name in free_symbols(fact) if self.facts.has(name, "random")]
        if len(random) != 1:
            return bool(random)
        if law := self.facts.laws.get(random[0]):
            implied = facts_of_law(law.distribution, law.variable)
            return inner.op == "=" and not any(other.op == "=" for other in implied)
        return any(part in self.facts.conditions for part in simplified(fact))


def _implied(claim: Term, facts: Facts) -> list[Term]:
    """A value lies in the support of the law whose density is taken there."""
    found = []
    for role, name, detail in uses(claim):
        if role == "fact" and isinstance(detail, Term):
            found.append(detail)
        elif role == "outcome" and (law := facts.laws.get(str(detail))):
            x = free_symbols(claim)[name]
            own = (fact for fact in facts_of_law(law.distribution, x) if name in free_symbols(fact))
            found += own if law.variable.op != "index" and x.shape == shape(law.variable) else ()
    return found


def _continuous_laws(given: list[Term], claim: Term) -> list[Term]:
    """Laws for the scalars that a finite distribution cannot stand for, as in F' = f."""
    found = [use for term in (claim, *given) for use in uses(term)]
    names = dict.fromkeys(use.name for use in found if use.role == "continuous")
    if not names:
        return []
    facts, symbols = Facts(given), free_symbols(call("and", claim, *given))
    labels = {use.detail for use in found if use.role == "outcome"}
    laws: list[Term] = []
    centre: Term = ONE / 3
    for name in names:
        x = symbols.get(name, Sym(name))
        is_random = facts.has(name, "random") or name in labels or name not in symbols
        if is_random and name not in facts.laws and not x.shape:
            laws.append(call("~", x, call("normal", centre, 2)))
            centre = centre if facts.independent else x / 2
    return laws


def _relations(fact: Term) -> set[str]:
    inner = conclusion_of(fact)
    return {part.op for part in inner.args} if fact.op == "or" else {inner.op}


def _names(terms: Iterable[Term]) -> set[str]:
    return {name for term in terms for name in free_symbols(term)}


@lru_cache(maxsize=16384)
def uses(term: Term) -> tuple[Use, ...]:
    """What the term says about its free symbols."""
    if isinstance(term, Sym):
        sizes = (symbol for size in term.shape for symbol in free_symbols(size).values())
        return tuple(Use("size", symbol.name, symbol) for symbol in sizes)
    found = [use for arg in term.args for use in uses(arg)]
    if term.op in BINDERS:
        found = _without_bound(found, term)
    return tuple(dict.fromkeys([*found, *_own_uses(term)]))


def _without_bound(found: list[Use], binder: Term) -> list[Use]:
    name, domain = name_of(binder.args[0]), binder.args[1]
    kept = []
    for use in found:
        if use.role == "fact" and isinstance(use.detail, Term):
            if lifted := on_whole_symbols(use.detail, {name}):
                kept.append(use._replace(detail=lifted))
            elif name not in free_symbols(use.detail):
                kept.append(use)
        elif use.role == "outcome" and use.name == name:
            kept.append(Use("summed", str(use.detail)))
            if domain.op == "interval" and not is_whole_support(domain):
                kept.append(Use("continuous", str(use.detail)))
            elif domain.op in ("range", "set", "interval"):
                kept.append(Use("listed", str(use.detail), domain))
        elif use.role in ("listed", "summed", "continuous") or (
            use.name != name and name not in _names_of(use.detail)
        ):
            kept.append(use)
    return kept


def _names_of(detail: object) -> Iterable[str]:
    return free_symbols(detail) if isinstance(detail, Term) else ()


def _summands(term: Term) -> list[str]:
    """The symbols that make this a whole number, if they are whole."""
    if term.op in ("add", "neg", "mul"):
        return [name for arg in term.args for name in _summands(arg)]
    return [name_of(term)] if name_of(term) and term.op != "apply" else []


def _positive(term: Term, style: Style = Style.POSITIVE) -> list[Use]:
    """Styles under which the term is plainly positive."""
    match term:
        case Call("add", (one, Call("neg", (p,)))) if one == ONE and name_of(p):
            return [Use("style", name_of(p), Style.FRACTION)]
        case Call("add", (x, Call("neg", (Num(),)))) if name_of(x):
            return [Use("style", name_of(x), Style.LARGE)]
        case _ if name_of(term):
            return [Use("style", name_of(term), style)]
    return []


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "div", "pow"):
        return [
            part for arg in term.args[: 1 if term.op == "pow" else None] for part in _factors(arg)
        ]
    return [term]


def _law_uses(law: Term) -> list[Use]:
    """A variance such as s^2 V is made of positive parts."""
    row = DISTRIBUTIONS[law.op]
    conditions = row.conditions(Sym("", row.shape(*law.args)), *law.args)
    scales = (fact.args[-1] for fact in conditions if fact.op == "definite" or fact.args[0] == ZERO)
    parts = [part for scale in scales for part in _factors(scale)]
    return [
        use
        for part in parts
        for use in _positive(part, Style.DEFINITE if shape(part) else Style.POSITIVE)
    ]


def _coincidences(conditions: Iterable[Term]) -> list[Use]:
    """Symbols that are tested for equality take few values, so that the test may come out true."""
    tests = (test for condition in conditions for test in conjuncts(condition))
    sides = (test.args for test in tests if test.op in ("=", "!="))
    names = [
        name_of(side)
        for pair in sides
        if all(side.op != "apply" and (name_of(side) or side in (ZERO, ONE, TWO)) for side in pair)
        for side in filter(name_of, pair)
    ]
    return [use for name in names for use in (Use("whole", name), Use("style", name, Style.FEW))]


def _own_uses(term: Term) -> list[Use]:
    match term.op, term.args:
        case "index", (family, *indices):
            axes = zip(indices, shape(family), strict=False)
            return [
                Use("depth", name_of(family), len(indices)),
                *(Use("index", i.name, size) for i, size in axes if isinstance(i, Sym)),
                *(Use("whole", name) for i in indices for name in _summands(i)),
            ]
        case "identity" | "ones", sizes:
            return [Use("size", s.name, s) for size in sizes for s in free_symbols(size).values()]
        case "range", (low, high):
            return [Use("whole", name) for name in _summands(low)] + [
                Use("count", name) for name in _summands(high)
            ]
        case ("factorial", (n,)) | ("binomial", (_, n)) | ("multigamma", (n, _)):
            return [Use("whole", name) for name in _summands(n)] + _positive(n)
        case "pow", (base, exponent) if shape(base) or base.op == "neg" or base == Num(-1):
            if free_symbols(exponent):
                return [Use("whole", name) for name in _summands(exponent)]
            return _positive(base, Style.DEFINITE) if exponent.op == "div" else []
        case "log" | "gamma" | "sqrt", (x,):
            return _positive(x)
        case "outcome", (_, value, *indices):
            label = label_of(term)
            found = [Use("whole", name) for i in indices for name in _summands(i)]
            if name_of(value) and value.op != "apply":
                return [*found, Use("outcome", name_of(value), label)]
            return (
                [*found, Use("listed", label, call("set", value))]
                if not free_symbols(value)
                else found
            )
        case ("expect", (_, *held)) | ("variance", (_, *held)) | ("covariance", (_, _, *held)):
            return [Use("outcome", name_of(member), name_of(member)) for member in held] + [
                Use("summed", name) for name in free_symbols(term)
            ]
        case "indicator" | "cases", parts:
            return _coincidences(parts if term.op == "indicator" else parts[1::2])
        case "derivative", (body, _) if {"expect", "indicator"} <= operators_in(body):
            averaged = (part for part in subterms(body) if part.op == "expect")
            return [Use("continuous", name) for part in averaged for name in free_symbols(part)]
        case "density", (law, x):
            return [Use("fact", "", fact) for fact in facts_of_law(law, x) if free_symbols(fact)]
        case op, _ if op in DISTRIBUTIONS:
            return _law_uses(term)
    return []
