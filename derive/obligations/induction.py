"""A formula for any member of a recurrence, or for any number of its steps, holds by induction."""

from __future__ import annotations

from derive.context.context import Context
from derive.context.heads import key_of
from derive.context.hypotheses import Definition
from derive.context.members import members_in, shifted, time_of
from derive.context.recurrences import is_recurrent
from derive.obligations.goal import Goal
from derive.terms import ZERO, Sym, Term, call, free_symbols, fresh, name_of, rewrite, substitute

MAX_ORDER = 3


def by_induction(left: Term, right: Term, context: Context) -> Goal | None:
    sides = call("tuple", left, right)
    rules = (rule for name in free_symbols(sides) for rule in context.definitions.get(name, ()))
    rule = next((r for r in rules if r.standing == "sound" and is_recurrent(r, context)), None)
    if rule is None:
        return None
    bases = [time_of(member)[0] for member in members_in(right, name_of(rule.head))]
    if all(base == ZERO for base in bases):
        return _closed_form(left, right, rule, context)
    counts = free_symbols(call("tuple", *bases)).keys() & free_symbols(right).keys()
    counts -= free_symbols(left).keys()
    return _unrolled(Sym(counts.pop())) if len(counts) == 1 else None


def _unrolled(count: Sym) -> Goal:
    """x_t = a^k x_{t-k} + ... holds for one step, and another step changes nothing."""

    def build(left: Term, right: Term) -> Term:
        first, later = (substitute(right, {count.name: k}) for k in (shifted(ZERO, 1), count + 1))
        return call("and", call("=", left, first), _for_all(count, call("=", right, later)))

    return Goal("equal", build, f"by induction on ${count.name}$")


def _closed_form(left: Term, right: Term, rule: Definition, context: Context) -> Goal | None:
    """It gives the first members after the initial one, and obeys the recurrence."""
    family = name_of(rule.head)
    if members_in(left, family)[:1] != [left] or not isinstance(time_of(left)[0], Sym):
        return None
    (count, ahead), (time, own) = time_of(left), time_of(rule.head)
    past = [time_of(member) for member in members_in(rule.body, family)]
    known = [*members_in(right, family), *(r.head for r in context.definitions[key_of(rule.head)])]
    starts = [time_of(one)[1] for one in known if members_in(one) and time_of(one)[0] == ZERO]
    if (
        not past
        or not starts
        or any(base != time or not 0 < own - n <= MAX_ORDER for base, n in past)
    ):
        return None
    order, name = own - min(number for _, number in past), name_of(count)
    if name in free_symbols(rule.body).keys() - {name_of(time)}:
        return None

    def build(_: Term, formula: Term) -> Term:
        def value(index: Term) -> Term:
            return substitute(formula, {name: shifted(index, -ahead)})

        def by_formula(part: Term) -> Term:
            return value(part.args[1]) if part.op == "index" and name_of(part) == family else part

        firsts = (shifted(ZERO, min(starts) + 1 + n) for n in range(order))
        bases = (call("=", call("index", left.args[0], n), value(n)) for n in firsts)
        now = shifted(count, min(starts) + order)
        step = rewrite(substitute(rule.body, {name_of(time): shifted(now, -own)}), by_formula)
        return call("and", *bases, _for_all(count, call("=", step, value(now))))

    return Goal("equal", build, f"by induction on ${name}$")


def _for_all(count: Term, proposition: Term) -> Term:
    last = fresh(Sym("N"), free_symbols(proposition))
    return call("forall", count, call("range", 1, last), proposition)
