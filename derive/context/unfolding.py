"""Put definitions in, and spell out the notation that the engines do not know."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from derive.context import densities, derivatives, recurrences
from derive.context.context import Context
from derive.context.heads import is_name
from derive.context.hypotheses import Definition, unquantified
from derive.context.matching import Option
from derive.context.members import is_numbered, with_plain_indices, with_runs_cut
from derive.reading.notation.opaque import cause_of, is_exposed, under_binders
from derive.reading.quantify import MOMENTS
from derive.terms import (
    ONE,
    Call,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    fresh,
    map_args,
    name_of,
    shape,
    substitute,
    subterms,
)
from derive.terms.kinds import function, is_function
from derive.terms.operators import BINDERS, TRAITS

Pick = Callable[[Sequence[Option]], Option | None]
MAX_APPLICATIONS = 400  # of definitions, in one unfolding
MAX_SIZE = 4000  # of what a definition unfolds to
MAX_DEPTH = 24  # of definitions inside each other
_RANDOM, _DERIVATIVE = "under an expectation", "under a derivative"  # marks among the held names


class TooDeep(Exception):
    """The definitions multiply without end, or hold what cannot be put in this place."""


def oldest(options: Sequence[Option]) -> Option | None:
    return next((option for option in options if option.rule.standing != "failing"), None)


def newest(options: Sequence[Option]) -> Option | None:
    return oldest(options[::-1])


def as_copied(options: Sequence[Option]) -> Option | None:
    """As an author would who has not noticed a slip."""
    slips = [option for option in options if option.rule.standing == "failing"]
    return (slips or options)[-1] if options else None


def _innermost(options: list[Option]) -> list[Option]:
    """A definition inside a case or an example hides those outside it, but a recurrence does not
    hide the first members that are given with it."""
    last = max((n for n, option in enumerate(options) if option.rule.afresh), default=0)
    return [o for n, o in enumerate(options) if n >= last or _starts(o.rule, options[last].rule)]


def _starts(member: Definition, family: Definition) -> bool:
    is_beside = member.head != family.head and member.paragraph == family.paragraph
    return is_beside and is_numbered(member.head)


@dataclass
class Unfolding:
    """One way to unfold. `pick` chooses among the values of a head, and `opens` says which heads
    to unfold at all. A closed head is a mere symbol, so one that hides a dependence on the
    variable of a sum, derivative or expectation is opened regardless."""

    context: Context
    pick: Pick = oldest
    opens: Callable[[Definition], bool] = lambda rule: True
    opens_laws: bool = True  # whether p(x) becomes the density of the law of x
    holds_fixed: bool = False  # whether defined symbols are constant under a derivative

    def __post_init__(self) -> None:
        self.used: dict[Definition, None] = {}
        self.closed: dict[Term, Definition] = {}
        self.closed_laws: set[Term] = set()
        self.factoring: set[Term] = set()
        self.varying: frozenset[str] = frozenset()  # what a constant is constant in
        self.guessed = False  # something of unknown meaning was taken as a symbol
        self._stack: list[Definition] = []
        self._dependent: dict[str, tuple[Term, ...]] = {}
        self._moving: set[str] = set()  # all that stands under a derivative
        self._differentiated: set[Term] = set()
        self._kept_random: set[str] = set()  # so the facts about them stay facts about them
        self._horizons: recurrences.Horizons = {}
        self._data: set[str] = set()  # series that a derivative holds fixed, which stay so
        self._budget = MAX_APPLICATIONS
        self._memo: dict[tuple[object, ...], Term] = {}

    def __call__(self, term: Term, varying: frozenset[str] = frozenset()) -> Term:
        self._budget, self.varying = MAX_APPLICATIONS, varying
        for name, variables in derivatives.dependences(term, self.context).items():
            if (
                self._dependent.keys().isdisjoint(map(name_of, variables))
                or name not in self._inner
            ):
                self._dependent.setdefault(name, variables)
        if self._dependent:
            slopes = (part for part in subterms(term) if part.op == "derivative")
            self._moving.update(self._dependent, (name_of(slope.args[0]) for slope in slopes))
        self._horizons = recurrences.horizons(term, self.context) | self._horizons
        data, unfolded = len(self._data), self.unfold(term, varying)
        hidden = recurrences.horizons(unfolded, self.context) if self.used else {}
        if len(self._data) > data or hidden.keys() - self._horizons.keys():
            self._horizons = hidden | self._horizons
            self._memo.clear()
            unfolded = self.unfold(term, varying)
        if self._horizons or contains(unfolded, "conditional"):
            unfolded = with_runs_cut(with_plain_indices(unfolded))
        if not any(cause_of(rule.body) for rule in self.used):
            return unfolded
        if any(map(is_exposed, unfolded.args if unfolded.op == "=" else [unfolded])):
            raise TooDeep
        return under_binders(unfolded)

    @property
    def _inner(self) -> set[str]:
        """What the dependent symbols depend on. One of these must not depend on them in turn."""
        return {name_of(x) for variables in self._dependent.values() for x in variables}

    def fact(self, proposition: Term, varying: frozenset[str] = frozenset()) -> Term | None:
        """None for a law or trait of a symbol that unfolds: that would be about nothing."""
        unfolded = self(proposition, varying | self._kept_random)
        inner = unquantified(unfolded)
        subjects = inner.args[:1] if inner.op == "~" else ()
        if inner.op in (*TRAITS, "independent"):
            subjects = inner.args
        return unfolded if all(map(name_of, subjects)) else None

    def unfold(self, term: Term, held: frozenset[str]) -> Term:
        """`held` names the symbols that vary here, and so keep no definition of their own."""
        if not term.args and not isinstance(term, Sym):
            return term
        key = term, held, *self._stack
        if (found := self._memo.get(key)) is None:
            found = self._memo[key] = self._unfold(term, held)
        return found

    def _unfold(self, term: Term, held: frozenset[str]) -> Term:
        if isinstance(term, Sym) and self._is_undefined_function(term, held):
            self.guessed = True
            variables = (self.unfold(x, held) for x in self._dependent[term.name])
            return call("apply", function(term.name, term.shape), *variables)
        if (value := self._defined(term, held)) is not None:
            return value
        if term.op in BINDERS:
            variable, domain, body = term.args
            inner = self.unfold(body, held | {name_of(variable)})
            functions = (rule for rule in self.used if rule.domain)
            if any(rule.domain.is_left_by(term, rule.head.args[0]) for rule in functions):
                raise TooDeep
            return densities.over_support(
                self.context, Call(term.op, (variable, self.unfold(domain, held), inner))
            )
        if term.op == "derivative":
            return self._derivative(term, held)
        if term.op == "apply":
            arguments = [self.unfold(arg, held) for arg in term.args[1:]]
            lifted = self._on_each_entry(term.args[0], arguments, held)
            return lifted or Call("apply", (term.args[0], *arguments))
        if term.op in densities.SPELLED_OUT:
            return densities.SPELLED_OUT[term.op](self, term, held)
        if term.op in MOMENTS and (spelled := densities.under_written_density(self, term)):
            return self.unfold(spelled, held)
        held = held | {_RANDOM} if term.op in MOMENTS else held
        return map_args(term, lambda arg: self.unfold(arg, held))

    def _on_each_entry(self, f: Term, arguments: list[Term], held: frozenset[str]) -> Term | None:
        """A function that is defined for numbers, at a vector and with the shape of that."""
        if len(shape(f)) != 1 or [shape(argument) for argument in arguments] != [shape(f)]:
            return None
        x = Sym("#entry")
        if (value := self._defined(call("apply", Sym(name_of(f)), x), held)) is None:
            return None
        if value in (call("sigmoid", x), ONE / (1 + call("exp", -x))):
            return call("sigmoid", *arguments)
        index = fresh(Sym("j"), free_symbols(call("tuple", value, *arguments, *shape(f))))
        entry = substitute(value, {x.name: call("index", *arguments, index)})
        return call("array", index, call("range", 1, *shape(f)), entry)

    def _is_undefined_function(self, symbol: Sym, held: frozenset[str]) -> bool:
        """As y is where dy/dx is written, and no definition leads from y to x."""
        if symbol.name not in self._dependent or symbol.name in held:
            return False
        varying = {*map(name_of, self._dependent[symbol.name]), *self._moving} - {symbol.name}
        values = (option.value for option in self.context.values_of(symbol))
        return all(varying.isdisjoint(self.context.behind(value)) for value in values)

    def option(self, term: Term) -> Option | None:
        options = self.context.values_of(term)
        if not options:
            return None
        if (
            usable := recurrences.unrolled(
                term, _innermost(list(options)), self._horizons, self.context
            )
        ) is not None:
            return self.pick([o for o in usable if o.value != term])
        # A recurrence gives no whole array, and a member only once its horizon is known.
        options = tuple(o for o in options if not recurrences.is_recurrent(o.rule, self.context))
        open_heads = [rule.head for rule in self._stack]
        return self.pick(_innermost([o for o in options if o.rule.head not in open_heads]))

    def _defined(self, term: Term, held: frozenset[str]) -> Term | None:
        option = self.option(term)
        if not option or (term.op != "apply" and name_of(term) in held):
            return None
        if name_of(term) in self.context.observed | self._data and _RANDOM not in held:
            return None
        rule, value, instance, body = option
        value = with_plain_indices(value) if self._horizons else value
        is_alias = isinstance(term, Sym) and isinstance(value, Sym)
        if is_alias and name_of(value) in (held if rule.passing else held - self.varying):
            return None  # the k of "if i = k" is not the k that a sum runs over
        if derivatives.hides_a_parameter(rule, term, self.context):
            self.guessed = True
            return None
        if self.context.is_piecewise(rule, held & free_symbols(term).keys()):
            return None
        is_held = self.holds_fixed and isinstance(term, Sym) and term not in self._differentiated
        if (rule.fixed or is_held) and _DERIVATIVE in held:
            if recurrences.is_recurrent(rule, self.context):
                self._data.add(name_of(term))
            return None  # it goes in afterwards
        self._budget -= 1
        if self._budget < 0 or len(self._stack) > MAX_DEPTH:
            raise TooDeep
        if not self.opens(rule) and not (held and self._hides(term, value, held)):
            self.closed[term] = rule
            return None
        if rule.domain.excludes(term):
            raise TooDeep
        used, self.used = self.used, self.used | {rule: None}
        self._stack.append(rule)
        try:
            if value != rule.body and rule.head.op in ("apply", "conditional"):
                # What the body names may depend on the parameters too.
                parameters = {name for name in free_symbols(rule.head) if not is_function(name)}
                value = instance(self.unfold(body, held | parameters))
            if (value := self.unfold(value, held)).size > MAX_SIZE:
                raise TooDeep
            if _RANDOM in held and self._loses_randomness(term, value):
                self.guessed, self.used = True, used
                self._kept_random.add(name_of(term))
                self._memo.clear()
                return None
            return value
        finally:
            self._stack.pop()

    def _loses_randomness(self, term: Term, value: Term) -> bool:
        """A variable that is averaged stays a variable, though we know none in it to be random."""
        context = self.context
        if not context.is_random(name_of(term)):
            return False
        if not (inner := free_symbols(value)):  # as in "if X = 1"
            return isinstance(term, Sym) and bool(context.law(term))
        closed = set(map(name_of, self.closed))
        return not any(context.is_random(name) or name in closed for name in inner)

    def anew(self, **changes: Any) -> Unfolding:
        """A fresh one, with some settings changed."""
        other = replace(self, **changes)
        if "pick" not in changes:
            other._thorough = self._thorough
        return other

    def forget(self) -> None:
        """What it has worked out, which is most of what a long note keeps in memory."""
        self._memo.clear()
        self.__dict__.pop("_thorough", None)

    @cached_property
    def _thorough(self) -> Unfolding:
        return Unfolding(self.context, self.pick)

    def _hides(self, term: Term, value: Term, held: frozenset[str]) -> bool:
        hidden = free_symbols(self._thorough(value, held)).keys() - free_symbols(term).keys()
        random = _RANDOM in held and not self.context.is_random(name_of(term))
        return bool(hidden & held) or (random and any(map(self.context.is_random, hidden)))

    def _derivative(self, term: Term, held: frozenset[str]) -> Term:
        written, variable = term.args
        root = next((part for part in subterms(variable) if isinstance(part, Sym)), None)
        if root is None or variable.op == "apply":
            return self._unknown(term)
        self._differentiated.add(written)
        arguments = written.args[1:] if written.op == "apply" else ()
        parameters = {arg.name for arg in arguments if isinstance(arg, Sym)}
        varying = parameters if root.name in parameters else {root.name}
        body = self.unfold(written, held | varying | {_DERIVATIVE})
        if root.name not in free_symbols(body) and self._may_vary(written):
            return self._unknown(term)
        if not name_of(variable):
            found = derivatives.in_compound(body, root, variable)
        else:
            indices = [self.unfold(index, held) for index in variable.args[1:]]
            found = call(
                "derivative", body, call("index", root, *indices) if variable.args else root
            )
        if found is None:
            raise TooDeep
        in_part = variable.op not in ("", "pow")  # such as one entry, where no point can go in
        kept = [s for s in free_symbols(found).values() if not (in_part and s == root)]
        points = {s.name: point for s in kept if (point := self.unfold(s, held)) != s}
        return substitute(found, points)

    def _may_vary(self, written: Term) -> bool:
        """Whether it may depend on a variable that it does not show."""
        if is_name(written):
            return True
        return any(
            part.op == "apply" or name_of(part) not in self.context.introduced
            for part in subterms(written)
            if part.op in ("", "apply") and is_name(part)
        )

    def _unknown(self, derivative: Term) -> Term:
        self.guessed = True
        return derivatives.as_unknown(derivative)
