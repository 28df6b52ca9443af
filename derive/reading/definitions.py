"""Definitions as rewrite rules: what can be defined, when a rule applies, and unfolding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from derive.reading.model import Claim
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, free_indices
from derive.terms import (
    ONE,
    Call,
    Label,
    Num,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

Standing: TypeAlias = Literal["sound", "unchecked", "refuted"]
Bindings = dict[Term, Term]

NORMALISER = r"{Z_{"  # how the unknown constant of a proportionality is named
_QUANTITIES = (*MOMENTS, "entropy", "information", "divergence", "distribution_function")
# A left side of this form defines its first argument, by this inverse.
_INVERSES: dict[tuple[str, tuple[Term, ...]], Callable[[Term], Term]] = {
    ("log", ()): lambda value: call("exp", value),
    ("neg", ()): lambda value: -value,
    ("pow", (Num(2),)): lambda value: call("sqrt", value),
    ("pow", (-ONE,)): lambda value: value**-ONE,
}


@dataclass(frozen=True, eq=False)
class Rule:
    """`head = body`. A rule without a claim is a convention, such as a bar for a mean."""

    head: Term
    body: Term
    claim: Claim | None = None
    standing: Standing = "sound"
    passage: int = 0
    fixed: bool = False  # a solution or an observation: it does not vary under a derivative

    @property
    def start(self) -> int:
        return self.claim.sign_span[0] if self.claim else -1


class Option(NamedTuple):
    """A rule that applies to a term."""

    rule: Rule
    value: Term
    instance: Callable[[Term], Term]  # turns the body into the value
    body: Term  # the rule's, or one that is tried in its place


def is_name(term: Term) -> bool:
    """Whether the term has no value until somebody defines it."""
    return bool(name_of(term)) or term.op == "conditional"


def is_head(term: Term) -> bool:
    """Whether `term = ...` tells the value of one named quantity."""
    if term.op in ("derivative", "at"):
        return is_head(term.args[0 if term.op == "derivative" else 2])
    return is_name(term) or term.op in _QUANTITIES


def solved_for_head(left: Term, right: Term) -> tuple[Term, Term] | None:
    """`\\log L = x` defines L."""
    while (inverse := _INVERSES.get((left.op, left.args[1:]))) and not (
        left.args[1:] == (Num(2),) and _is_array(left.args[0])
    ):
        left, right = left.args[0], inverse(right)
    if right.op in DISTRIBUTIONS and left.op in ("conditional", "apply"):
        right = call("density", right, variables_of(left)[0])
    return (
        (left, right) if is_head(left) and all(part != left for part in subterms(right)) else None
    )


def _is_array(term: Term) -> bool:
    return any(symbol.shape for symbol in free_symbols(term).values()) and term.op in ("", "apply")


def variables_of(head: Term) -> list[Term]:
    """What a density or function is a function of."""
    if head.op == "conditional":
        return [outcome.args[1] for outcome in head.args[1].args]
    return list(head.args[1:]) if head.op == "apply" else []


def up_to_a_factor(head: Term, body: Term, number: int) -> Term:
    """The value of a head that is only proportional to the body."""
    variables = {name for variable in variables_of(head) for name in free_symbols(variable)}
    others = [
        s for name, s in free_symbols(head).items() if name not in variables and name[0] != "{"
    ]
    return call("exp", call("apply", Sym(f"{NORMALISER}{number}}}}}"), *others or [ONE])) * body


def key_of(head: Term) -> object:
    if head.op == "conditional":
        return head.args[0]
    return name_of(head).strip("{}") if head.op == "apply" else name_of(head).strip("{}") or head.op


def _arguments(term: Term) -> list[Term]:
    if term.op == "conditional":
        return [outcome.args[1] for part in term.args[1:] for outcome in part.args]
    return list(term.args[1:])


def labels(outcomes: Term) -> list[str]:
    return [label.name.lower() for o in outcomes.args if isinstance(label := o.args[0], Label)]


def _bind(pattern: Term, actual: Term, bindings: Bindings, variables: set[str]) -> bool:
    """Extend the bindings so that the pattern becomes the actual term."""
    if isinstance(pattern, Sym) and pattern.name in variables:
        return (
            len(shape(pattern)) == len(shape(actual))
            and bindings.setdefault(pattern, actual) == actual
        )
    if pattern.args and pattern.op == actual.op and len(pattern.args) == len(actual.args):
        trial = dict(bindings)
        if all(
            _bind(p, a, trial, variables) for p, a in zip(pattern.args, actual.args, strict=True)
        ):
            bindings.update(trial)
            return True
    return pattern == actual


def _bind_argument(pattern: Term, actual: Term, bindings: Bindings) -> bool:
    """Any symbol that a function is defined on is a parameter, and so are x_i and sigma^2."""
    if pattern.op == "index" and actual.op == "index" and pattern.args[0] == actual.args[0]:
        return _bind(pattern, actual, bindings, {index.name for index in free_indices(pattern)})
    if _bind(
        pattern,
        actual,
        bindings,
        set(free_symbols(pattern)) if pattern.op in ("", "pow") else set(),
    ):
        return True
    if pattern.op == "pow" and isinstance(pattern.args[0], Sym) and not shape(actual):
        return _bind_argument(pattern.args[0], actual ** (ONE / pattern.args[1]), bindings)
    if pattern.op == "index" and free_indices(pattern) and shape(pattern) == shape(actual):
        return bindings.setdefault(pattern, actual) == actual
    return False


def _bound(bindings: Bindings, body: Term) -> Term:
    values = {
        p.name: actual for p, actual in bindings.items() if isinstance(p, Sym) and p != actual
    }
    for pattern, actual in bindings.items():
        if not isinstance(pattern, Sym):
            stand_in = fresh(Sym(r"\mathsf{w}", shape(pattern)), {*free_symbols(body), *values})
            body = rewrite(body, lambda t, p=pattern, s=stand_in: s if t == p else t)  # type: ignore[misc]
            values[stand_in.name] = actual
    return substitute(body, values)


def _by_position(patterns: list[Term], actuals: list[Term]) -> Bindings | None:
    bindings: Bindings = {}
    if len(patterns) == len(actuals) and all(
        _bind_argument(p, a, bindings) for p, a in zip(patterns, actuals, strict=True)
    ):
        return bindings
    return None


def _by_name(rule: Rule, actuals: list[Term]) -> Bindings | None:
    """`L(\\hat\\theta)` for an L that was defined with other arguments, or none."""
    free = free_symbols(rule.body)
    bindings: Bindings = {}
    for actual in actuals:
        root = actual.args[0] if actual.op == "pow" else actual
        if not isinstance(root, Sym):
            return None
        if root.name not in free and (own := free.get(plain_name(root.name))):
            if own.shape != root.shape:
                return None
            bindings[own] = root
    return (
        bindings
        if any(plain_name(name_of(a.args[0] if a.op == "pow" else a)) in free for a in actuals)
        else None
    )


def _density_bindings(rule: Rule, term: Term, only: bool) -> Bindings | None:
    """The names of its arguments say which density p is. A note that has only one may call it
    by position."""
    own = [dict(zip(labels(part), part.args, strict=True)) for part in rule.head.args[1:]]
    called = [dict(zip(labels(part), part.args, strict=True)) for part in term.args[1:]]
    if own[0].keys() == called[0].keys() and len(own[0]) == len(rule.head.args[1].args):
        shared = [name for name in own[1] if name in called[1]]
        extra = {
            name_of(o.args[1]) or name
            for name, o in (*own[1].items(), *called[1].items())
            if name not in shared
        }
        unnamed = any(name[0] == "?" for name in (*own[1], *called[1]))
        used = set(free_symbols(rule.body))
        missing = {
            n for name, o in own[1].items() if name not in shared for n in free_symbols(o.args[1])
        }
        added = {
            n
            for name, o in called[1].items()
            if name not in shared
            for n in free_symbols(o.args[1])
        }
        if not unnamed and (not extra or (added <= used | {"m"} and not (missing - {"m"}))):
            pairs = [(own[0][n], called[0][n]) for n in own[0]] + [
                (own[1][n], called[1][n]) for n in shared
            ]
            found = _by_position([p.args[1] for p, _ in pairs], [a.args[1] for _, a in pairs])
            if found is not None:
                return found
    names = [*own[0], *own[1]], [*called[0], *called[1]]
    permuted = set(names[0]) == set(names[1])
    computed = any(name[0] == "?" for name in names[1]) or (
        only and len(names[0]) > 1 and names[0][1:] == names[1][1:]
    )
    general_letter = repr(rule.head.args[0]).strip("'") in ("p", "P", "Pr", "q")
    if (
        not permuted
        and len(own[0]) == len(called[0])
        and (computed or (only and not general_letter and len(names[0]) > 2))
    ):
        return _by_position(_arguments(rule.head), _arguments(term))
    return None


class Definitions:
    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self._rules: defaultdict[object, list[Rule]] = defaultdict(list)
        self._matches: dict[Term, list[Option]] = {}  # until the rules change
        for rule in rules:
            self._rules[key_of(rule.head)].append(rule)

    def __iter__(self) -> Iterator[Rule]:
        return (rule for rules in self._rules.values() for rule in rules)

    def of(self, key: object) -> list[Rule]:
        return self._rules.get(key, [])

    def alternatives(self, rules: Iterable[Rule]) -> Iterator[Rule]:
        """All the rules for the same names."""
        return (other for key in {key_of(rule.head) for rule in rules} for other in self.of(key))

    def add(self, rule: Rule, afresh: bool = False) -> None:
        """A head keeps its first rule and its last few."""
        rules = self._rules[key_of(rule.head)]
        same = [o.rule for o in self.matches(rule.head) if o.rule.head.op == rule.head.op or afresh]
        for old in same if afresh else same[1:-3]:
            rules.remove(old)
        if afresh:
            self.forget_quantities_of(rule.head)
        rules.append(rule)
        del rules[:-40]
        self._matches.clear()

    def forget(
        self, unwanted: Callable[[Rule], bool], keys: Iterable[object] | None = None
    ) -> None:
        for key in self._rules.keys() & keys if keys is not None else list(self._rules):
            self._rules[key] = [rule for rule in self._rules[key] if not unwanted(rule)]
        self._matches.clear()

    def forget_quantities(self, unwanted: Callable[[Rule], bool]) -> None:
        """What a derivative or moment came to holds only while its symbols keep their meaning."""
        self.forget(unwanted, ["derivative", "at", *_QUANTITIES])

    def forget_quantities_of(self, head: Term) -> None:
        name = key_of(head)
        self.forget_quantities(lambda old: name in {n.strip("{}") for n in free_symbols(old.head)})

    def matches(self, term: Term) -> list[Option]:
        """The rules that give the term a value, oldest first, each with that value."""
        rules = self._rules.get(key_of(term)) if is_head(term) else None
        if rules and term not in self._matches:
            self._matches[term] = self._options(term, rules)
        return self._matches[term] if rules else []

    def _options(self, term: Term, rules: list[Rule]) -> list[Option]:
        found = []
        for rule in rules:
            try:
                instance = self._instance(rule, term, rules)
                if instance and len(shape(value := instance(rule.body))) == len(shape(term)):
                    found.append(Option(rule, value, instance, rule.body))
            except ShapeError:
                continue
        return found

    def _instance(self, rule: Rule, term: Term, rules: list[Rule]) -> Callable[[Term], Term] | None:
        head = rule.head
        bindings: Bindings | None = {}
        if head.op == term.op == "conditional":
            arity = len(_arguments(head))
            only = all(
                r.head == head or len(_arguments(r.head)) != arity
                for r in rules
                if r.head.op == head.op
            )
            bindings = _density_bindings(rule, term, only)
        elif head.op == term.op == "apply" and head.args[0].name == term.args[0].name:  # type: ignore[attr-defined]
            bindings = _by_position(_arguments(head), _arguments(term))
            if bindings is None and len(head.args) != len(term.args):
                bindings = _by_name(rule, _arguments(term))
        elif term.op == "apply" and isinstance(head, Sym):
            bindings = _by_name(rule, _arguments(term))
        elif head.op == "apply" and isinstance(term, Sym):
            bindings = {} if term.name[0] != "{" and term.name not in free_symbols(head) else None
        elif (
            head.op == "index"
            and term != head
            and name_of(term) == name_of(head)
            and len(term.args) < len(head.args)
        ):
            whole = (term.args[0] if term.args else term) == head.args[0]
            general = len(free_indices(head)) == len(head.args) - 1
            return partial(_stacked, head, term) if whole and general else None
        else:
            variables = {index.name for index in free_indices(head)}
            variables |= {name_of(head.args[1])} if head.op == "distribution_function" else set()
            bindings = (
                bindings
                if _bind(head, term, {} if bindings is None else bindings, variables)
                else None
            )
        changed = [
            p.name for p, actual in (bindings or {}).items() if isinstance(p, Sym) and p != actual
        ]
        subscripts = [name.partition("_")[2] for name in free_symbols(rule.body)]
        if bindings is None or any(
            name.isupper() and name in subscript for name in changed for subscript in subscripts
        ):
            return None  # as in f(X) = s_X, where the parameter hides in a name
        if any(name.isupper() and name not in free_symbols(rule.body) for name in changed) and (
            head.op == "conditional" or not free_symbols(rule.body)
        ):
            return None  # r(X, Y) = 0 speaks of those two variables alone
        return partial(_bound, bindings)


def _stacked(head: Term, term: Term, body: Term) -> Term:
    """An array whose entries are defined one by one."""
    ranges = free_indices(head)
    for index in reversed(head.args[1:]):
        assert isinstance(index, Sym)
        body = call("array", index, ranges[index], body)
    return Call("index", (body, *term.args[1:])) if term.args else body
