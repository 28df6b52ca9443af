"""Densities, conditional moments, entropies and divergences, as sums, integrals and means.

All rest on the factors of the joint density. What is not asked for or given is averaged out, and
what is given below a hidden variable enters by Bayes' rule.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from derive.algebra import simplify
from derive.solver.checks import confirm, holds, without_chance
from derive.solver.forms.products import chain, mentions, replace, write
from derive.solver.forms.vectors import quantified, whole
from derive.solver.models.factors import Factor, named_factor, written_factor
from derive.solver.models.model import Model
from derive.solver.models.statements import densities, letter_of
from derive.solver.obstacles import Unsolved
from derive.solver.posterior import log_posterior, update
from derive.solver.working import Row, Working
from derive.terms import (
    INFINITY,
    ONE,
    Num,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    lower,
    name_of,
    operands,
    shape,
    substitute,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import AVERAGES

Mean = Callable[[Term], Term]


class Joint:
    """`model` gains the facts that the averages rest on."""

    def __init__(self, working: Working, model: Model) -> None:
        self.working, self.model = working, model
        self.factors = {factor.name: factor for factor in model.factors()}
        working.notation.families |= {name for name, f in self.factors.items() if f.ranges}
        self.conditions: list[Term] = []  # for the formulas to be right

    def ancestry(self, names: Collection[str]) -> list[Factor]:
        """The factors of these variables and of all above them, parents first."""
        found: dict[str, Factor] = {}

        def visit(name: str, path: tuple[str, ...]) -> None:
            if name in self.factors and name not in (*found, *path):
                for parent in free_symbols(self.factors[name].density):
                    visit(parent, (*path, name))
                found[name] = self.factors[name]

        for name in names:
            visit(name, ())
        return list(found.values())

    def linked(self, asked: Collection[str], given: Collection[str]) -> list[Factor]:
        """The factors that do not cancel: those tied to the asked variables by hidden ones."""
        pool, reached = self.ancestry([*asked, *given]), {*asked} - {*given}
        self.model.require_product(pool)
        for _ in pool:
            own = [f for f in pool if f.name in reached or mentions(f.density, reached)]
            tied = (name for f in own for name in (f.name, *free_symbols(f.density)))
            reached |= (self.factors.keys() & tied) - {*given}
        return [f for f in pool if f.name in reached or mentions(f.density, reached)]

    def conditioned(
        self, asked: Collection[str], given: Collection[str]
    ) -> tuple[list[Factor], Term]:
        """Factors whose product, over the divisor, is the density of the rest given these."""
        own = self.linked(asked, given)
        evidence = [factor for factor in own if factor.name in given]
        behind = self.ancestry([factor.name for factor in evidence])
        priors = [f for f in own if f not in evidence and (f in behind or not f.is_normalised)]
        if evidence:
            with self.working.attempt():
                posterior = self._posterior(priors, evidence)
                return [*posterior, *(f for f in own if f not in (*evidence, *priors))], ONE
        return own, self.average(priors, _product(evidence)) if priors else ONE

    def _posterior(self, priors: Sequence[Factor], evidence: Sequence[Factor]) -> list[Factor]:
        if not all(factor.law for factor in priors):
            raise Unsolved("A written density need not stay normalised.")
        unknowns = [symbol for f in priors if isinstance(symbol := whole(f.variable), Sym)]
        model = self.model.about(unknowns, [*evidence, *priors])
        return update(self.working, model, log_posterior(self.working, model)).factors

    def mean_given(self, asked: Collection[str], given: Collection[str]) -> Mean:
        own, divisor = self.conditioned(asked, given)
        weight = _product([factor for factor in own if factor.name in given])
        hidden = [factor for factor in own if factor.name not in given]
        return lambda body: _over(self.average(hidden, _times(body, weight)), divisor)

    def density(self, letter: str, of: Sequence[Term], given: Sequence[Term]) -> Term:
        """p(of | given), for outcomes."""
        if (stated := self._as_stated(letter, of, given)) is not None:
            return stated
        asked, held = self.values(of), self.values(given)
        if letter == "q" or not asked.keys() <= self.factors.keys():
            values = self.working.maths([outcome.args[1] for outcome in of])
            raise Unsolved(f"The note gives no distribution for {values}.")
        own = [self.factors[name] for name in (*asked, *held) if name in self.factors]
        if any(f.ranges for f in own) and any(
            o.args[2:] and not is_further(o.args[2]) for o in (*of, *given)
        ):
            raise Unsolved("There is no method here for one member beside a whole family.")
        for name, value in asked.items():
            factor = self.factors[name]
            if value != whole(factor.variable) and not shape(value):
                self._require_possible(letter, factor, value)
        own_factors, divisor = self.conditioned(asked, held)
        seen = [factor for factor in own_factors if factor.name in (*asked, *held)]
        hidden = [factor for factor in own_factors if factor not in seen]
        if divisor == ONE and (hidden[1:] or any(shape(f.variable) for f in hidden)):
            with self.working.attempt():
                return substitute(self._by_normalisers(hidden, seen), asked | held)
        weight = substitute(_product(seen), asked)
        return substitute(_over(self.average(hidden, weight), divisor), held)

    def _require_possible(self, letter: str, factor: Factor, value: Term) -> None:
        domain = self._domain(factor)
        if letter in ("P", "Pr") and domain.op == "interval" and isinstance(value, Num):
            raise Unsolved("A continuous variable takes no single value with positive probability.")
        self.conditions.append(inside := call("in", value, domain))
        if holds(inside, {}, closed=True) is False:
            raise Unsolved(f"The value {self.working.maths(value)} lies outside the support.")

    def _as_stated(self, letter: str, of: Sequence[Term], given: Sequence[Term]) -> Term | None:
        """The note's own formula, if it has one for just this density."""
        values = [outcome.args[1] for outcome in (*of, *given)]
        for written in densities(self.model.ask):
            groups = written.left.args[1:] if written.left.op == "conditional" else ()
            is_same = [_labels(group.args) for group in groups] == [_labels(of), _labels(given)]
            fits = written.is_normalised and shape(values[0]) == shape(written.variable)
            if written.letter == letter and is_same and fits:
                dummies = map(name_of, (written.variable, *written.parameters))
                return substitute(written.body, dict(zip(dummies, values, strict=True)))
        return None

    def values(self, outcomes: Sequence[Term]) -> dict[str, Term]:
        """By variable. A family that is named without an index stands for all its members."""
        found = {}
        for label, value, *indices in (outcome.args for outcome in outcomes):
            spellings = (letter_of(label), letter_of(label).swapcase())
            name = next((name for name in spellings if name in self.factors), spellings[0])
            symbol = whole(self.factors[name].variable) if name in self.factors else value
            if indices and name in self.factors:
                symbol = self.member(member := call("index", symbol, *indices))
                name, value = symbol.name, symbol if value == member else value
            found[name] = value if shape(value) == shape(symbol) else symbol
        return found

    def member(self, member: Term) -> Sym:
        """One member of a family as a variable of its own, such as a further draw."""
        symbol = Sym(self.working.notation.latex(member), shape(member))
        if symbol.name not in self.factors:
            factor = self.factors[name_of(member)]
            indices = dict(
                zip(map(name_of, factor.variable.args[1:]), member.args[1:], strict=True)
            )
            own = _renamed(factor.changed(indices), member, symbol)._replace(ranges=())
            for parent in free_symbols(own.density).keys() & self.factors.keys():
                if self.factors[parent].ranges:
                    theirs = call("index", whole(self.factors[parent].variable), *member.args[1:])
                    own = _renamed(own, theirs, self.member(theirs))
            self.factors[symbol.name] = own
            self.working.remember(symbol, member)
        return symbol

    def _by_normalisers(self, priors: Sequence[Factor], evidence: Sequence[Factor]) -> Term:
        """The joint density over the posterior is the evidence, at any value of the unknowns."""
        posterior, names = self._posterior(priors, evidence), {factor.name for factor in priors}
        logs = [call("add", *(f.log for f in group)) for group in ([*evidence, *priors], posterior)]
        facts = self.model.knowing(*(x for f in (*evidence, *priors, *posterior) for x in f.facts))
        products = facts.tidy.opening(names).spread(lower(logs[0] - logs[1]), names)
        constant = facts.tidy(write([p for p in products if not mentions(write([p]), names)]))
        self.working.say(
            "The joint density over the posterior is the density of the data. In logarithms,",
            Row(logs[0] - logs[1], constant),
        )
        claim = call("=", lower(logs[0] - logs[1]), constant)
        known = self.model.knowing(*(fact for f in (*evidence, *priors) for fact in f.facts))
        confirm(self.working.unfold(claim), without_chance(known.facts))
        return call("exp", constant)

    def distribution(self, term: Term) -> list[Factor]:
        """The factors of what a divergence, entropy or subscript names: q, q(z), X or a law."""
        if term.op in DISTRIBUTIONS:
            of = DISTRIBUTIONS[term.op].shape(*term.args)
            return [named_factor(Sym(self.working.unused("z", "x", "u"), of), term)]
        if name_of(term) in self.factors:
            return self.ancestry([name_of(term)])
        letter = letter_of(term.args[0] if term.args else term)
        labels = _labels(term.args[1].args) if term.op == "conditional" else None
        found = {
            name_of(written.variable): written_factor(self.model.ask, written)
            for written in densities(self.model.ask)
            if written.letter == letter and written.is_normalised
            if written.left.op != "conditional" or len(written.left.args[1].args) == 1
            if labels is None or letter_of(written.variable).lower() in labels
        }
        if not found and labels and letter != "q" and not term.args[2].args:
            return self.ancestry(self.values(term.args[1].args))
        if not found or len(found) < len(labels or ()):
            raise Unsolved(f"The note does not say what {self.working.maths(term)} is.")
        return list(found.values())

    def divergence(self, first: Term, second: Term) -> Term:
        ours, theirs = self.distribution(first), self.distribution(second)
        if len(ours) == len(theirs) == 1:
            theirs = [_renamed(theirs[0], theirs[0].variable, ours[0].variable)]
        if {factor.name for factor in ours} != {factor.name for factor in theirs}:
            raise Unsolved("The two distributions of the divergence have different variables.")
        self.model = self.model.knowing(*(fact for factor in theirs for fact in factor.conditions))
        supports = {factor.name: self._domain(factor) for factor in theirs}
        if not all(self._is_within(self._domain(own), supports[own.name]) for own in ours):
            raise Unsolved("The second distribution may vanish where the first does not.")
        return self.average(ours, _log(ours) - _log(theirs))

    def _is_within(self, inner: Term, outer: Term) -> bool:
        ends = ((outer.args[0], inner.args[0]), (inner.args[-1], outer.args[-1]))
        return inner.op == outer.op and all(
            low in (high, -INFINITY)
            or high == INFINITY
            or (
                not contains(high - low, "infinity")
                and self.model.tidy.signs.nonnegative(high - low)
            )
            for low, high in ends
        )

    def entropy(self, of: Sequence[Term]) -> Term:
        own = list({f.name: f for term in of for f in self.distribution(term)}.values())
        if len(own) > len(of) and all(name_of(term) in self.factors for term in of):
            raise Unsolved("There is no method here for the entropy of a marginal distribution.")
        return self.average(own, -_log(own))

    def average(self, own: Sequence[Factor], body: Term) -> Term:
        """The mean over these variables alone: a sum or an integral for each scalar, and for an
        array the expectation under its law."""
        for factor in reversed(own):
            needs = (*factor.conditions, *map(self.working.unfold, factor.conditions))
            self.model = self.model.knowing(*(f for f in needs if not mentions(f, {factor.name})))
            if (inner := self._given_parents(factor, body, own)) is not None:
                body = inner
                continue
            if shape(factor.variable) or factor.ranges:
                body = self._expectation(factor, body)
                continue
            dummy, domain = self._dummy(factor, body), self._domain(factor)
            summand = substitute(_times(body, factor.density), {factor.name: dummy})
            body = call("integral" if domain.op == "interval" else "sum", dummy, domain, summand)
        return body

    def _given_parents(self, factor: Factor, body: Term, own: Sequence[Factor]) -> Term | None:
        """The inner mean of the tower rule, where the variable's law settles it."""
        parents = [
            whole(f.variable) for f in own if f != factor and mentions(factor.density, {f.name})
        ]
        stated = self.model.facts.laws.get(factor.name)
        if factor.ranges or not (parents and stated) or contains(body, "product", *AVERAGES):
            return None
        return self._moment(body, call("~", *stated), parents)

    def _moment(self, body: Term, law: Term, held: Sequence[Term] = ()) -> Term | None:
        """The mean over the variable of this law, if it has a closed form."""
        facts = without_chance(self.model.facts).plus(*operands(law, {"and": None}))
        value = self.model.tidy(simplify(call("expect", body), facts))
        if contains(value, "integral", *AVERAGES):
            return None
        confirm(call("=", call("expect", body), value), facts)
        self.working.say("Then", Row(call("expect", body, *held), value))
        return value

    def _dummy(self, factor: Factor, body: Term) -> Sym:
        """The variable itself, but x for X, and a plain letter for a member."""
        name = factor.name.lower() if len(factor.name) == 1 else factor.name
        is_taken = name != factor.name and mentions(body * factor.density, {name})
        is_member = name_of(self.working.unfold(factor.variable)) != factor.name
        return Sym(self.working.unused("u", "t", "s") if is_taken or is_member else name)

    def _domain(self, factor: Factor) -> Term:
        if factor.law:
            return DISTRIBUTIONS[factor.law.op].support(*factor.law.args)
        domain = self.model.facts.plus(*factor.facts).domains[factor.name]
        if domain.values:
            return call("set", *domain.values)
        low, high = ({bound.value for bound in side} for side in (domain.lower, domain.upper))
        if len(low) > 1 or len(high) > 1:
            raise Unsolved(f"The range of {self.working.maths(factor.variable)} is not clear.")
        kind = "range" if "integer" in domain.traits else "interval"
        return call(kind, *(low or [-INFINITY]), *(high or [INFINITY]))

    def _expectation(self, factor: Factor, body: Term) -> Term:
        facts, symbol = self.model.facts, whole(factor.variable)
        if factor.law is None:
            raise Unsolved(
                f"There is no method here to integrate over {self.working.maths(symbol)}."
            )
        known = facts.laws.get(factor.name)
        is_changed = known and known.distribution != factor.law
        copy = self.working.accented(symbol, "tilde", "check") if is_changed else symbol
        body = substitute(body, {factor.name: copy})
        held = [s for n, s in free_symbols(body).items() if s != copy and facts.has(n, "random")]
        if known and not is_changed:
            return call("expect", body, *held)
        # Parameters that were computed from data stay letters until the mean is known.
        computed = [s for s in free_symbols(factor.law).values() if self.working.unfold(s) != s]
        letters = {s.name: self.working.name("c", "e", "f", shape=s.shape) for s in computed}
        law = substitute(call("~", factor.variable, factor.law), letters | {factor.name: copy})
        stated = [quantified(law, factor.ranges), *[call("independent", copy)] * len(factor.ranges)]
        apart = f", independently of {self.working.maths(held)}" if held else ""
        for vector in (letter for letter in letters.values() if len(letter.shape) == 1):
            self.working.say(
                f"Take any ${vector.name} = ({self.working.notation.listed(vector)})$."
            )
        self.working.say(f"Let {self.working.maths(law)}{apart}.")
        if not computed:
            self.model = self.model.knowing(*stated)
            return call("expect", body, *held)
        if (value := self._moment(body, call("and", *stated), held)) is None:
            raise Unsolved(
                f"No closed form was found for {self.working.maths(call('expect', body))}."
            )
        return substitute(value, {letters[s.name].name: s for s in computed})


def is_further(index: Term) -> bool:
    """As the n + 1 of a draw after x_1, ..., x_n."""
    return index.op == "add"


def _labels(outcomes: Sequence[Term]) -> list[str]:
    return [letter_of(outcome.args[0]).lower() for outcome in outcomes]


def _renamed(factor: Factor, old: Term, new: Term) -> Factor:
    return factor.mapped(lambda term: replace(term, old, new))


def _product(own: Sequence[Factor]) -> Term:
    return chain(quantified(factor.density, factor.ranges, "product") for factor in own)


def _log(own: Sequence[Factor]) -> Term:
    return call("add", *(factor.log for factor in own)) if own[1:] else own[0].log


def _times(body: Term, weight: Term) -> Term:
    return chain(term for term in (body, weight) if term != ONE)


def _over(top: Term, divisor: Term) -> Term:
    return top if divisor == ONE else top / divisor
