"""A formula that the prose calls the likelihood, or the density, is a claim about the model."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge.meanings import Meaning, up_to
from derive.reading.definitions import variables_of
from derive.reading.factors import from_factors
from derive.reading.model import Claim
from derive.reading.scope import Scope
from derive.terms import Label, Sym, Term, call, free_symbols, shape, subterms


def described(claim: Claim, left: Term, right: Term, scope: Scope) -> Iterator[Meaning]:
    logarithm = left.op == "log"
    head = left.args[0] if logarithm else left
    if (
        claim.previous
        or claim.sign not in ("=", r"\propto")
        or head.op not in ("", "apply", "conditional")
    ):
        return
    if "likelihood" in claim.moods:
        data = [s for s in free_symbols(right).values() if s.shape or s not in variables_of(head)]
        sampled = [
            o.args[1].args[0]
            for t in subterms(right)
            if t.op == "conditional"
            for o in t.args[1].args
            if o.args[1].op == "index"
        ]
        known = [
            density
            for symbol in data
            if (density := _density(scope, symbol, symbol in sampled)) is not None
        ]
        logarithm |= "log-likelihood" in claim.moods
    elif "density" in claim.moods and head.op == "apply":
        known = [
            density for s in variables_of(head)[:1] if (density := _density(scope, s)) is not None
        ]
    else:
        return
    if len(known) != 1 or shape(right):
        return
    value = call("log", known[0]) if logarithm else known[0]
    value = -value if "negative" in claim.moods and logarithm else value
    if claim.sign == "=":
        yield Meaning(lambda _, b: call("=", value, b), "from the model", defines=True)
    own = {name for variable in variables_of(head) for name in free_symbols(variable)}
    parameters = tuple(
        s
        for name, s in free_symbols(right).items()
        if name in own and not s.shape[1:] and scope.law(s) is None
    )
    if parameters and "likelihood" in claim.moods:
        weak = up_to("offset" if logarithm else "proportional", parameters, set())
        yield Meaning(
            lambda _, b: weak.build(value, b),
            f"from the model, {weak.note}",
            weak.varying,
            exact=False,
            defines=True,
        )


def _density(scope: Scope, value: Term, observed: bool = False) -> Term | None:
    if not isinstance(value, Sym) or value.name[0] == "{":
        return None
    name = value.name.removesuffix("{}")
    label: Term = Label(name[0].upper() + name[1:] if name[0].isalpha() else name)
    written = {
        o.args[0]
        for rule in scope.definitions
        if rule.head.op == "conditional" and rule.passage == scope.number
        for o in rule.head.args[1].args
    }
    if len(written) == 1 and observed and not scope.law(label):  # one density, whatever its letter
        label = written.pop()
    outcomes = call("tuple", call("outcome", label, value))
    found = (
        from_factors(
            scope, call("conditional", Label(letter), outcomes, call("tuple")), parents_given=True
        )
        for letter in "pf"
    )
    return next(filter(None, found), None)
