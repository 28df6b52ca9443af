"""Whether a definition applies to a term: f(x) to f(2), p(x | w) to p(x | 0), x_i to x."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from derive.context.binding import (
    Bindings,
    bind,
    bound,
    by_name,
    by_position,
    changed_symbols,
)
from derive.context.heads import outcomes_by_label, values_of
from derive.context.hypotheses import Definition
from derive.context.members import (
    is_member,
    members_in,
    offset,
    shifted,
    time_of,
    with_plain_indices,
)
from derive.reading.quantify import free_indices
from derive.terms import Call, ShapeError, Sym, Term, call, free_symbols, name_of, shape, subterms
from derive.terms.kinds import is_function

Instance = Callable[[Term], Term]  # turns a definition's body into the value of one use

_GENERAL_LETTERS = ("p", "P", "Pr", "q")  # each names many densities
_WORDS = (r"\mathrm", r"\text")
_MODEL = {"m"}  # a condition that authors put in and leave out at will


class Option(NamedTuple):
    """A definition that applies to a term."""

    rule: Definition
    value: Term
    instance: Instance
    body: Term  # the definition's, or one that is tried in its place


@lru_cache(maxsize=2048)
def options(term: Term, rules: tuple[Definition, ...]) -> tuple[Option, ...]:
    """Those of the definitions of one name that give the term a value."""
    found = []
    for rule in rules:
        with suppress(ShapeError):
            use = _instance(rule.head, rule.body, term, (other.head for other in rules))
            if use and len(shape(value := use(rule.body))) == len(shape(term)):
                found.append(Option(rule, value, use, rule.body))
    return tuple(found)


def _instance(head: Term, body: Term, term: Term, namesakes: Iterable[Term]) -> Instance | None:
    """`namesakes` are all the heads that are defined under this name."""
    if head.op == "index" and _has_fewer_indices(term, head):
        whole = (term.args[0] if term.args else term) == head.args[0]
        indices = head.args[1:]
        general = set(indices) == set(free_indices(head)) and len(set(indices)) == len(indices)
        return partial(_stacked, head, term) if whole and general else None
    bindings = _bindings(head, body, term, namesakes)
    if bindings is None or _is_particular(head, body, bindings):
        return None
    return partial(bound, bindings)


def _has_fewer_indices(term: Term, head: Term) -> bool:
    return name_of(term) == name_of(head) and len(term.args) < len(head.args)


def _stacked(head: Term, term: Term, body: Term) -> Term:
    """An array whose entries are defined one by one."""
    ranges = free_indices(head)
    for index in reversed(head.args[1:]):
        assert isinstance(index, Sym)
        body = call("array", index, ranges[index], body)
    return Call("index", (body, *term.args[1:])) if term.args else body


def _bindings(head: Term, body: Term, term: Term, namesakes: Iterable[Term]) -> Bindings | None:
    if head.op == term.op == "conditional":
        found = _density_by_labels(head, body, term)
        return _density_by_position(head, term, namesakes) if found is None else found
    if head.op == term.op == "apply" and name_of(head) == name_of(term):
        if len(head.args) == len(term.args):
            return by_position(_arguments(head), _arguments(term))
        return by_name(body, _arguments(term))
    if term.op == "apply" and isinstance(head, Sym):
        return by_name(body, _arguments(term))
    if head.op == "apply" and isinstance(term, Sym):  # a bare L for L(w)
        return {} if not is_function(term.name) and term.name not in free_symbols(head) else None
    if is_member(head) and is_member(term) and members_in(body, name_of(head)):
        time, ahead = time_of(head)  # x_{t+1} = a x_t gives x_2 too
        if isinstance(time, Sym) and head.args[0] == term.args[0]:
            return {time: shifted(term.args[1], -ahead)}
    variables = {index.name for index in free_indices(head)}
    if head.op == "distribution_function":
        variables.add(name_of(head.args[1]))
    bindings: Bindings = {}
    return bindings if bind(head, term, bindings, variables) else None


def _is_particular(head: Term, body: Term, bindings: Bindings) -> bool:
    """Whether it speaks of its own random variables alone, as r(X, Y) = 0 does, or f(X) = s_X,
    where the parameter hides in a name."""
    if head.op in ("apply", "conditional") and not free_symbols(body) and changed_symbols(bindings):
        return True  # P(a) = 1/2 says nothing of P(b)
    if head.op == "conditional" and any(n.startswith(_WORDS) for n in changed_symbols(bindings)):
        return True  # nor does P(rain)
    capitals = [name for name in changed_symbols(bindings) if name.isupper()]
    names = free_symbols(body)
    if any(capital in name.partition("_")[2] for capital in capitals for name in names):
        return True
    unused = any(capital not in names for capital in capitals)
    return unused and (head.op == "conditional" or not names)


def _arguments(term: Term) -> list[Term]:
    if term.op == "conditional":
        return [value for outcomes in term.args[1:] for value in values_of(outcomes)]
    return list(term.args[1:])


def _density_by_labels(head: Term, body: Term, term: Term) -> Bindings | None:
    """The names of its arguments say which density p is. A use may add conditions that the body
    depends on: p(x | w) for p(x) = w x."""
    own, own_given = map(outcomes_by_label, head.args[1:])
    used, used_given = map(outcomes_by_label, term.args[1:])
    if own.keys() != used.keys():
        return None
    if any(map(_is_computed, (*own_given, *used_given))):
        return None
    added = _values_beyond(used_given, own_given)
    if _values_beyond(own_given, used_given) or not all(_uses(body, value) for value in added):
        return None
    pairs = [(own[name], used[name]) for name in own]
    pairs += [(own_given[name], used_given[name]) for name in own_given if name in used_given]
    if (indices := _members_meant(pairs)) is None:
        return None
    values = [(p.args[1], a.args[1]) for p, a in pairs]
    others = [(p, a) for p, a in values if not (p.op == "index" and _is_same(indices, p, a))]
    found = by_position([p for p, _ in others], [a for _, a in others])
    agrees = found is not None and all(found.get(i, value) == value for i, value in indices.items())
    return indices | found if found is not None and agrees else None


def _members_meant(pairs: list[tuple[Term, Term]]) -> Bindings | None:
    """The t + 1 that makes p(x_t | x_{t-1}) into p(x_{t+1} | x_t). None if no shift does."""
    found: Bindings = {}
    alike = (
        zip(p.args[2:], a.args[2:], strict=True) for p, a in pairs if len(p.args) == len(a.args)
    )
    for pattern, actual in chain.from_iterable(alike):
        base, number = offset(pattern)
        if isinstance(base, Sym):
            found.setdefault(base, shifted(actual, -number))
        if shifted(bound(found, pattern)) != shifted(actual):
            return None
    return found


def _is_same(indices: Bindings, pattern: Term, actual: Term) -> bool:
    return with_plain_indices(bound(indices, pattern)) == with_plain_indices(actual)


def _values_beyond(outcomes: dict[str, Term], others: dict[str, Term]) -> list[Term]:
    values = (outcome.args[1] for label, outcome in outcomes.items() if label not in others)
    return [value for value in values if free_symbols(value).keys() - _MODEL]


def _uses(body: Term, value: Term) -> bool:
    """A formula in x_{t-1} says nothing of what x_{t-2} may add."""
    if value.op == "index" and value.args[1].op == "add":
        return value in subterms(body)
    return free_symbols(value).keys() - _MODEL <= free_symbols(body).keys()


def _density_by_position(head: Term, term: Term, namesakes: Iterable[Term]) -> Bindings | None:
    """Where an argument has no name, or the note has only one density that could be meant."""
    own, own_given = map(outcomes_by_label, head.args[1:])
    used, used_given = map(outcomes_by_label, term.args[1:])
    ours, theirs = [*own, *own_given], [*used, *used_given]
    if set(ours) == set(theirs) or len(own) != len(used):
        return None
    rivals = (other for other in namesakes if other.op == head.op and other != head)
    only = all(len(_arguments(rival)) != len(_arguments(head)) for rival in rivals)
    same_conditions = len(ours) > 1 and ours[1:] == theirs[1:]
    own_letter = len(ours) > 2 and repr(head.args[0]).strip("'") not in _GENERAL_LETTERS
    unmistakable = only and (same_conditions or own_letter)
    if unmistakable or any(map(_is_computed, theirs)):
        return by_position(_arguments(head), _arguments(term))
    return None


def _is_computed(label: str) -> bool:
    """An argument such as the 0 of p(x | 0) names no variable."""
    return label[0] == "?"
