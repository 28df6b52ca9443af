"""What a claim and its facts ask of each symbol, found once before any point is drawn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from derive.numeric.needs.assumptions import (
    conclusion_of,
    conjuncts,
    facts_of_law,
    related,
    simplified,
    stated_moment,
)
from derive.numeric.needs.uses import Style, Use, uses
from derive.numeric.numbers.failures import Unsupported
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Facts,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    operands,
    operators_in,
    shape,
    subterms,
)
from derive.terms.facts import Domain
from derive.terms.flaws import fitting, flaw
from derive.terms.operators import AVERAGES, MATRIX_TRAITS

ABOUT_LAWS = AVERAGES | {"joint", "conditional"}
_UNRESTRICTED = Domain()


class Survey:
    def __init__(self, claim: Term, facts: Facts, premise: Term | None = None) -> None:
        self.premises = list(conjuncts(premise)) if premise else []
        both = call("and", claim, *self.premises)
        if reason := flaw(both):
            raise Unsupported(reason)
        facts, self.doubt = _meaningful(facts, both)
        implied = _implied(both, facts)
        relevant, self.unrelated = related(both, facts.propositions)
        self.stated, given = facts, [_as_certain(fact, facts) for fact in relevant] + self.premises
        if invented := _continuous_laws(given, both):
            implied += invented
            self.doubt = "a continuous distribution is not described"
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
        events = (part for part in subterms(both) if part.op == "indicator")
        self.compared = {name for e in events if contains(e, "<", "<=") for name in free_symbols(e)}
        for term in (both, *self.facts.propositions):
            for name, symbol in free_symbols(term).items():
                self.symbols.setdefault(name, symbol)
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
        return self.facts.domains.get(name) or self.stated.domains.get(name) or _UNRESTRICTED

    def is_whole(self, name: str) -> bool:
        return name in self.wholes or "integer" in self.domain(name).traits

    def has_few_values(self) -> bool:
        """Is there a symbol that a few draws could well give the same value each time?"""
        drawn = (name for name in self.symbols if name not in self.counts and name not in self.axes)
        return any(self.is_whole(name) or self.domain(name).values for name in drawn)

    def is_outcome(self, name: str) -> bool:
        """Is it drawn from the few values of an abstract random variable? Unless those are summed
        over, a symbol that needs more freedom is a point of a smooth density."""
        label, symbol = self.labels.get(name), self.symbols.get(name)
        if not (label and symbol) or label in self.facts.laws or name in self.sizes:
            return False
        if name in _names(self.equations) or self.domain(name).traits & MATRIX_TRAITS:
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
        tying = [fact for fact in given if self._entangles(fact)]
        self.certain = [fact for fact in tying if self._can_be_conditioned_on(fact)]
        self.entangled = _names(fact for fact in tying if fact not in self.certain)

    def _can_be_conditioned_on(self, fact: Term) -> bool:
        """Is it about variables with listed values, of which nothing else is said?"""
        others = {*self.facts.laws, *(name for group in self.facts.independent for name in group)}
        return others.isdisjoint(symbols := free_symbols(fact)) and all(
            self.facts.has(name, "random") and self.domain(name).values and not symbol.shape
            for name, symbol in symbols.items()
        )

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


def _meaningful(facts: Facts, claim: Term) -> tuple[Facts, str]:
    """The facts that have a meaning beside the claim. Losing one that bears on it is a doubt."""
    kept, dropped = fitting(facts.propositions, claim)
    if not dropped:
        return facts, ""
    relevant = set(related(claim, facts.propositions)[0])
    reasons = (why for fact, why in dropped.items() if relevant & set(conjuncts(fact)))
    return Facts(kept), next((f"an assumption could not be met: {why}" for why in reasons), "")


def _as_certain(fact: Term, facts: Facts) -> Term:
    """If an event has no chance, or a product of events no mean, it never happens."""
    match fact:
        case Call("=", (Call("expect", (body,)), zero)) if zero == ZERO:
            factors = operands(body, {"mul": None})
            domains = [facts.domains.get(name) for name in free_symbols(body)]
            binary = all(domain and domain.values == (ZERO, ONE) for domain in domains)
            if binary and all(x.op == "indicator" or isinstance(x, Sym) for x in factors):
                return call("=", body, 0)
    return fact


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
