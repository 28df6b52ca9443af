"""Linear recurrences with constant coefficients: a closed form, and its proof by induction."""

from __future__ import annotations

from derive.context.asks import Statement
from derive.solver.checks import confirm, without_chance
from derive.solver.forms.equations import closed_values, eliminations, isolate, linear_parts
from derive.solver.forms.products import chain, free_letter, mentions, replace
from derive.solver.forms.scalars import factored, neatest
from derive.solver.forms.tidy import Tidy
from derive.solver.models.model import Model
from derive.solver.models.statements import initial_values
from derive.solver.obstacles import Unsolved
from derive.solver.working import Row, Working
from derive.terms import (
    ONE,
    ZERO,
    Facts,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    rewrite,
    shape,
    substitute,
    subterms,
)

_NO_METHOD = (
    "Only a linear recurrence with constant coefficients, of order one or two, is unrolled."
)


def unrolled(working: Working, model: Model, rule: Statement, member: Term) -> Term:
    """The member, from the first ones and from what each step adds."""
    family, tidy = member.args[0], model.tidy
    assert isinstance(family, Sym)
    k, weights, push = _parts(model, rule)
    starts = initial_values(model.ask, family.name)
    if not starts and len(weights) == 1:
        first = 0 if model.wording.has_origin(family.name) else 1
        starts = {Num(first): Sym(f"{family.name}_{first}", shape(member))}
    if len(starts) != len(weights):
        raise Unsolved("A recurrence needs one known member for each member that it looks back.")
    is_plain = not shape(member) and not mentions(push, {k.name})
    closed = (_by_roots if is_plain else _by_steps)(tidy, k, weights, push, starts)
    name = working.name("g", "h", "G", shape=shape(member))
    working.say(
        "Unrolling the recurrence suggests that we define", Row(call("apply", name, k), closed)
    )
    starting = (Row(call("apply", name, place), value) for place, value in starts.items())
    working.say("It has the right start, as", *starting)
    earlier = (weight * call("apply", name, k - lag) for lag, weight in enumerate(weights, 1))
    step = call("add", *earlier, *[push] * (push != ZERO))
    working.say(
        "It also follows the rule, so by induction it gives every member. Indeed,",
        Row(step, call("apply", name, k)),
    )

    def put_in(term: Term) -> Term:
        return substitute(closed, {k.name: term.args[1]}) if term.args[:1] == (name,) else term

    rules = [(step, closed), *((call("apply", name, p), value) for p, value in starts.items())]
    others = (f for f in without_chance(model.facts).propositions if not mentions(f, {k.name}))
    facts = Facts([*others, call("in", k, call("range", 3, 6))])
    confirm(rewrite(call("and", *(call("=", *rule) for rule in rules)), put_in), facts)
    return tidy(put_in(call("apply", name, member.args[1])))


def _parts(model: Model, rule: Statement) -> tuple[Sym, list[Term], Term]:
    """The index k, and a, b and c of x_k = a x_{k-1} + b x_{k-2} + c."""
    tidy, (family, place) = model.tidy, rule.left.args[:2]
    k = next(iter(free_symbols(place).values()), None)
    if k is None or len(rule.left.args) != 2:
        raise Unsolved(_NO_METHOD)
    push = tidy(substitute(rule.right, {k.name: 2 * k - place}))
    earlier = [Sym(f"#{lag}", shape(rule.left)) for lag in (1, 2)]
    for lag, symbol in enumerate(earlier, 1):
        push = replace(push, tidy(call("index", family, k - lag)), symbol)
    if family in subterms(push):
        raise Unsolved(_NO_METHOD)
    push, weights = model.ask.unfold(push), []
    for symbol in earlier[: 1 + mentions(push, {"#2"})]:
        weight, push = linear_parts(tidy, push, symbol) or (ZERO, push)
        weights.append(weight)
    if mentions(call("tuple", push, *weights), {"#1", "#2"}) or any(
        mentions(w, {k.name}) for w in weights
    ):
        raise Unsolved(_NO_METHOD)
    return k, weights, tidy(push)


def _by_steps(
    tidy: Tidy, k: Sym, weights: list[Term], push: Term, starts: dict[Term, Term]
) -> Term:
    """What a step adds is multiplied once in each later step."""
    if len(weights) > 1:
        raise Unsolved(_NO_METHOD)
    (weight,), ((first, start),), j = weights, starts.items(), free_letter(push, k, *weights)
    added = weight ** (k - j) * substitute(push, {k.name: j})
    total = call("sum", j, call("range", tidy(first + 1), k), added) if push != ZERO else ZERO
    return tidy(weight ** (k - first) * start + total)


def _by_roots(
    tidy: Tidy, k: Sym, weights: list[Term], push: Term, starts: dict[Term, Term]
) -> Term:
    """Powers of the roots of the characteristic equation, beside one particular solution."""
    x, (a, b) = Sym("#root"), (*weights, ZERO)[:2]
    roots = list(dict.fromkeys(isolate(tidy, x**2 - a * x - b, x))) if weights[1:] else [a]
    if not roots:
        raise Unsolved("The characteristic equation of the recurrence has no real root.")
    basis = [ONE if root == ONE else root**k for root in roots]
    basis += [k * basis[0]] * (len(weights) - len(roots))
    opened = tidy.opening(free_symbols(a + b))
    divisors = enumerate(opened(divisor) for divisor in (1 - a - b, a + 2 * b, -a - 4 * b))
    particular = next(
        chain([k] * power) * push / d for power, d in divisors if factored(tidy, d) != ZERO
    )
    constants = [Sym(f"#c{count}") for count, _ in enumerate(basis)]
    general = call("add", *map(Term.__mul__, constants, basis), particular)
    equations = (tidy(substitute(general, {k.name: p}) - value) for p, value in starts.items())
    for steps in eliminations(tidy, dict(enumerate(equations)), constants):
        values = closed_values(tidy, steps)
        return tidy(
            substitute(general, {n: neatest(v, factored(tidy, v)) for n, v in values.items()})
        )
    raise Unsolved("The known members do not settle the recurrence.")
