"""Say what an ask's notation means, in sums, integrals, derivatives and plain expectations."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from derive.solver.models.factors import named_factor
from derive.solver.models.model import Model
from derive.solver.models.statements import EQUALS, letter_of, recurrence
from derive.solver.obstacles import Unsolved
from derive.solver.optima.objectives import best_value
from derive.solver.quantities.gaussians import (
    are_gaussian,
    law_given,
    stacked_moments,
    stacked_names,
)
from derive.solver.quantities.probability import Joint, is_further
from derive.solver.quantities.recurrences import unrolled
from derive.solver.working import Working
from derive.terms import (
    ONE,
    SUPPORT,
    Sym,
    Term,
    call,
    free_symbols,
    map_args,
    name_of,
    rewrite,
    substitute,
    subterms,
)
from derive.terms.operators import AVERAGES

_OPTIMA = ("maximum", "minimum", "argmax", "argmin")
_OWN = ("conditional", "entropy", "divergence", "information", *_OPTIMA)


class Spelling:
    """Call it on a term. `was_needed` says whether more than definitions went in."""

    def __init__(self, working: Working, model: Model) -> None:
        self.working, self.unfold = working, model.ask.unfold
        self.joint = Joint(working, model.knowing(*stacked_moments(model)))
        self.was_needed = False
        self._once = cache(self._spelled)

    @property
    def model(self) -> Model:
        return self.joint.model

    def __call__(self, term: Term) -> Term:
        return self._once(term)

    def _spelled(self, term: Term) -> Term:
        if rule := self._rule(term):
            self.was_needed = True
            return rule(term)
        if any(map(self._rule, subterms(term))):
            return map_args(term, self)
        opened = self.unfold(term)
        return self(opened) if opened != term and any(map(self._rule, subterms(opened))) else opened

    def _rule(self, term: Term) -> Callable[[Term], Term] | None:
        if term.op == "conditional":
            return self._density
        if term.op in ("entropy", "divergence", "information"):
            return self._information
        if term.op in _OPTIMA and term.args[1].op not in ("range", "set"):
            return self._optimum
        if term.op == "index" and recurrence(self.model.ask, name_of(term)):
            return self._unrolled
        if term.op in ("integral", "sum") and term.args[1] == SUPPORT and _weight(term):
            return self._weighted
        if term.op in AVERAGES and (_held(term) or self._has_written_law(term)):
            return self._moment
        return self._named if self._meaning(term) else None

    def _meaning(self, term: Term) -> Term | None:
        """The definition of a name, if it is in notation that is spelled out here."""
        for left, sign, right, *_ in reversed(self.model.ask.statements) if name_of(term) else ():
            function = letter_of(left.args[0]) if left.op == "apply" else None
            if sign in EQUALS and (left == term or (function == name_of(term) and not term.args)):
                return right if any(part.op in _OWN for part in subterms(right)) else None
        return None

    def _named(self, term: Term) -> Term:
        return self(self._meaning(term) or term)

    def _has_written_law(self, term: Term) -> bool:
        own = self.joint.ancestry(free_symbols(term))
        return any(factor.name not in self.model.facts.laws for factor in own)

    def _optimum(self, term: Term) -> Term:
        value, conditions = best_value(self.working, self.model, term)
        self.joint.conditions += conditions
        return value

    def _unrolled(self, term: Term) -> Term:
        rule = recurrence(self.model.ask, name_of(term))
        assert rule is not None
        return unrolled(self.working, self.model, rule, term)

    def _information(self, term: Term) -> Term:
        if term.op == "divergence":
            return self.joint.divergence(*term.args)
        if term.op == "information":
            return self(term.args[0]) + self(term.args[1]) - self(term.args[2])
        of, given, unit = term.args
        value = self.joint.entropy([*given.args, *of.args])
        value = value - self.joint.entropy(given.args) if given.args else value
        return value if unit == ONE else value / unit

    def _weighted(self, term: Term) -> Term:
        """An expectation whose subscript names the distribution."""
        weight = _weight(term)
        assert weight is not None
        while term.op in ("integral", "sum") and term.args[1] == SUPPORT:
            term = term.args[2]
        body = self(call("mul", *term.args[1:]) if term.args[2:] else term.args[1])
        if weight.args[2].args and letter_of(weight.args[0]) != "q":
            asked, given = (self.joint.values(group.args) for group in weight.args[1:])
            return self.joint.mean_given(asked, given)(body)
        return self.joint.average(self.joint.distribution(weight), body)

    def _density(self, term: Term) -> Term:
        letter, of, given = letter_of(term.args[0]), term.args[1].args, term.args[2].args
        asked, held = self.joint.values(of), self.joint.values(given)
        symbols = [self.model.ask.symbols.get(name, Sym(name)) for name in (*asked, *held)]
        is_stated = [factor.name for factor in self.joint.linked(asked, held)] == [*asked]
        is_stated &= not stacked_names(self.model)
        if (
            letter != "q"
            and len(asked) == 1
            and not is_stated
            and (law := self._gaussian(*symbols))
        ):
            return substitute(named_factor(asked.popitem()[1], law).density, held)
        value = self.joint.density(letter, of, given)
        return rewrite(value, lambda part: self(part) if part.op == "conditional" else part)

    def _gaussian(self, asked: Term, *given: Term) -> Term | None:
        """The law of one Gaussian quantity given at most one other."""
        held = [term for term in given if self._is_random(term)]
        terms = call("tuple", *map(self.unfold, (asked, *held)))
        ancestry = self.joint.ancestry(free_symbols(terms))
        if held[1:] or not are_gaussian(self.model, terms.args, ancestry):
            return None
        self.joint.model = with_independence(self.working, self.model, terms)
        return law_given(self.working, self.model, asked, next(iter(held), None))

    def _moment(self, term: Term) -> Term:
        bodies, joint = term.args[: 1 + (term.op == "covariance")], self.joint
        held = [one for one in _held(term) if self._is_random(one)]
        if len(bodies) == 1 and held and (law := self._gaussian(bodies[0], *held)):
            return law.args[term.op == "variance"]
        if not all(name_of(one) in joint.factors for one in held):
            return map_args(term, self.unfold)  # The algebra may know what to do.
        given = [joint.member(one).name if one.op == "index" else name_of(one) for one in held]
        by_members = any(one.op == "index" for one in held)
        x, y = (self._with_members(self(body), by_members) for body in (bodies[0], bodies[-1]))
        symbols = [s for s in free_symbols(call("tuple", x, y)).values() if self._is_random(s)]
        if lawless := [symbol for symbol in symbols if symbol.name not in joint.factors]:
            raise Unsolved(f"The note gives no distribution for {self.working.maths(lawless)}.")
        mean = joint.mean_given([symbol.name for symbol in symbols], given)
        return mean(x) if term.op == "expect" else mean(x * y.T) - mean(x) * mean(y).T

    def _is_random(self, term: Term) -> bool:
        names, facts = free_symbols(self.unfold(term)), self.model.facts
        return any(facts.has(name, "random") or name in self.joint.factors for name in names)

    def _with_members(self, body: Term, always: bool) -> Term:
        """Members of a family as variables of their own: further draws, or else all of them."""
        factor = self.joint.factors.get(name_of(body)) if body.op == "index" else None
        if factor and factor.ranges and (always or is_further(body.args[1])):
            return self.joint.member(body)
        return map_args(body, lambda part: self._with_members(part, always))


def _held(moment: Term) -> tuple[Term, ...]:
    return moment.args[1 + (moment.op == "covariance") :]


def _weight(term: Term) -> Term | None:
    """The q(z) of a sum or an integral of q(z) f(z) over all z."""
    variable = term.args[0]
    while term.op in ("integral", "sum") and term.args[1] == SUPPORT:
        term = term.args[2]
    first = term.args[0] if term.op == "mul" else term
    is_weight = first.op == "conditional" and first != term and variable in subterms(first.args[1])
    return first if is_weight else None


def with_independence(working: Working, model: Model, term: Term) -> Model:
    """Variables with laws of their own are independent if the words say so of all but one."""
    laws, names = model.facts.laws, list(free_symbols(term))
    for name in names:
        parents = free_symbols(laws[name].distribution) if name in laws else ()
        names += [parent for parent in parents if parent not in names]
    own = [laws[name].variable for name in names if name in laws]
    wanted = {name_of(variable) for variable in own}
    if len(own) < 2 or any(wanted <= {*group} for group in model.facts.independent):
        return model
    roots = [v for v in own if laws.keys().isdisjoint(free_symbols(laws[name_of(v)].distribution))]
    if roots[1:] and sum(not model.wording.says_independent(name_of(v)) for v in roots) < 2:
        working.say(f"Here {working.maths(roots)} are independent.")
        return model.knowing(
            call("independent", *(model.ask.symbols.get(name_of(v), v) for v in roots))
        )
    return model
