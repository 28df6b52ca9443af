"""What authors leave unsaid. A convention may confirm a step. Any other hypothesis here only
rescues a failing step, unless the words near the step suggest it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, islice
from typing import NamedTuple

from derive.context.binding import replaced
from derive.context.hypotheses import Hypothesis, core
from derive.context.relevance import sizes_in
from derive.obligations.obligation import Obligation
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, free_indices
from derive.terms import (
    ONE,
    PI,
    Facts,
    Num,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    rewrite,
    substitute,
    subterms,
)
from derive.terms.distributions import parametrisations
from derive.terms.kinds import is_function, is_internal
from derive.terms.latex import latex
from derive.terms.operators import MATRIX_TRAITS

Known = tuple[Term, ...]
MAX_OF_A_KIND = 4
_ALWAYS_POSITIVE = re.compile(r"(?:[nN]|\\sigma)(?![a-z])")
_USUALLY_POSITIVE = re.compile(
    r"(?:[mMkKdsrhpqT]|\\(?:tau|lambda|nu|alpha|beta|gamma|kappa|omega|(?:var)?epsilon|delta|eta))"
    r"(?![a-z])"
)
_USUALLY_DEFINITE = re.compile(r"(?:\\boldsymbol\{)?\\(?:Sigma|Lambda|Psi|Omega)")
_TAKES_ANY_SIGN = ("abs", "max", "min", "sign")  # who writes these expects both signs
_NEEDS_A_SIGN = {"sqrt", "log", "gamma", "density", "integral", "<", "<=", "implies"}
_STEPWISE, _PERIODIC = ("indicator", "floor", "ceil"), ("sin", "cos", "tan")
_MAY_BE_WHOLE = re.compile(r"[i-nstK-NT]|\\(?:tau|ell)")
_BLOCK = re.compile(r"_\{(\w)(\w)\}")
_BARE_LOG = re.compile(r"log(?!\}? *_)")
_CONSTANTS = {"e": call("exp", ONE), r"\pi": PI}


class Possibility(NamedTuple):
    name: str  # the property, as the lexicon calls it
    words: str  # "$X$ and $Y$ are independent"
    facts: Known = ()
    symbols: frozenset[str] = frozenset()
    change: Callable[[Term], Term] | None = None  # to the proposition and all that is known
    by_name: bool = False  # the letters suggest it, so it needs no word


@dataclass
class _Step:
    """The symbols of a proposition, by kind."""

    proposition: Term
    known: Known
    obligation: Obligation

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.known)

    @cached_property
    def symbols(self) -> list[Sym]:
        fixed = {*sizes_in(self.proposition), *(i.name for i in free_indices(self.proposition))}
        free = free_symbols(self.proposition)
        return [s for name, s in free.items() if not is_function(name) and name not in fixed]

    @cached_property
    def random(self) -> list[Sym]:
        averaged = contains(self.proposition, *MOMENTS)
        return [s for s in self.symbols if averaged and self.has(s, "random")]

    @cached_property
    def matrices(self) -> list[Sym]:
        return [s for s in self.symbols if len(s.shape) == 2 and not self.has(s, "random")]

    @cached_property
    def squares(self) -> list[Sym]:
        return [s for s in self.symbols if len(s.shape) >= 2 and s.shape[-1] == s.shape[-2]]

    @cached_property
    def vectors(self) -> list[Sym]:
        return [s for s in self.symbols if len(s.shape) == 1 and not self.has(s, "random")]

    def has(self, symbol: Sym, *traits: str) -> bool:
        return not self.facts.domains[symbol.name].traits.isdisjoint(traits)

    def is_unbounded(self, symbol: Sym) -> bool:
        domain = self.facts.domains[symbol.name]
        return not (domain.lower or domain.upper or domain.values)

    def of_unknown_sign(self, matters: Callable[[Term], bool]) -> list[Sym]:
        parts = filter(matters, subterms(self.proposition))
        names = {name for part in parts for name in free_symbols(part)}
        signed = (s for s in self.symbols if s.name in names and s not in self.squares)
        return [s for s in signed if self.is_unbounded(s) and not self.has(s, "real", "random")]


def conventional(proposition: Term, known: Known, obligation: Obligation) -> Iterator[Hypothesis]:
    """A σ is positive and a Σ positive definite, unless the note says otherwise. So is what the
    words near the step suggest, if they leave no doubt of which symbols they speak."""
    step, described = _Step(proposition, known, obligation), obligation.context.described
    signed = step.of_unknown_sign(lambda term: term.op in _TAKES_ANY_SIGN)
    found: list[Term] = [
        call("<", 0, s)
        for s in step.of_unknown_sign(_needs_a_sign)
        if _ALWAYS_POSITIVE.match(name := plain_name(s.name))
        or (
            _USUALLY_POSITIVE.match(name) and s not in signed and not _is_rooted(s, step, described)
        )
    ]
    spreads = (s for s in step.squares if _USUALLY_DEFINITE.match(plain_name(s.name)))
    found += [call("definite", s) for s in spreads if not step.has(s, "real", "symmetric")]
    yield from (Hypothesis(fact, "conventional") for fact in found)
    bare = replace(step, known=tuple(f for f in known if core(f).op not in MATRIX_TRAITS))
    heeded = () if obligation.in_general else obligation.claim.suggestions
    for name, affirmed, symbols in dict.fromkeys(heeded):
        if affirmed and name in _KINDS and not is_denied(name, obligation):
            spoken_of = symbols & {symbol.name for symbol in step.symbols}
            if name == "idempotent" and not symbols:  # some matrix is a projection, but which?
                symbols = spoken_of = frozenset(matrix.name for matrix in step.matrices)
            fitting = [p for p in _KINDS[name](step) if not symbols or p.symbols == spoken_of]
            rivals = () if symbols else _KINDS[name](bare)  # the words may be about one of these
            if len(fitting) == 1 and all(p.symbols <= fitting[0].symbols for p in rivals):
                yield from (Hypothesis(fact, "suggested") for fact in fitting[0].facts)


def is_denied(name: str, obligation: Obligation) -> bool:
    """Whether the nearest words about a property deny it."""
    verdicts = (s.affirmed for s in obligation.claim.suggestions if s.name == name)
    return not next(verdicts, True)


def possibilities(proposition: Term, known: Known, obligation: Obligation) -> Iterator[Possibility]:
    step = _Step(proposition, known, obligation)
    for kind in _KINDS.values():
        yield from islice(kind(step), MAX_OF_A_KIND)


def all_positive(proposition: Term, known: Known, obligation: Obligation) -> Known:
    step = _Step(proposition, known, obligation)
    unsigned = (s for s in step.symbols if s not in step.squares and step.is_unbounded(s))
    return (*(call("<", 0, s) for s in unsigned), *(call("definite", s) for s in step.squares))


def _needs_a_sign(term: Term) -> bool:
    if term.op == "pow":
        return not isinstance(term.args[1], Num) and term.args[1] != -ONE
    return term.op in _NEEDS_A_SIGN


def _is_rooted(symbol: Sym, step: _Step, described: frozenset[str]) -> bool:
    """Whether the step takes the root of its square, and the note says something of it."""
    roots = (part for part in subterms(step.proposition) if part.op == "sqrt")
    return symbol.name in described and any(symbol**2 in subterms(root) for root in roots)


def _case(name: str, words: str, symbols: list[Sym], *facts: Term) -> Possibility:
    """`words` has the verb in the singular and the plural, as "is|are positive"."""
    *others, last = (f"${latex(symbol)}$" for symbol in symbols)
    verbs, _, rest = words.partition(" ")
    subject = f"{', '.join(others)} and {last}" if others else last
    verb = verbs.split("|")[-1 if others else 0]
    said = f"{subject} {verb} {rest}".strip()
    return Possibility(name, said, facts, frozenset(symbol.name for symbol in symbols))


def _positive(step: _Step) -> Iterator[Possibility]:
    if xs := step.of_unknown_sign(lambda t: _needs_a_sign(t) or t.op in _TAKES_ANY_SIGN):
        yield _case("positive", "is|are positive", xs, *(call("<", 0, x) for x in xs))


def _symmetric(step: _Step) -> Iterator[Possibility]:
    if xs := [s for s in step.squares if not step.has(s, "symmetric")]:
        yield _case("symmetric", "is|are symmetric", xs, *(call("symmetric", x) for x in xs))


def _definite(step: _Step) -> Iterator[Possibility]:
    xs = [s for s in step.squares if not step.has(s, "definite")]
    if xs and contains(step.proposition, "det", "<", "<=", "density", "sqrt", "log", "pow"):
        yield _case("symmetric", "is|are positive definite", xs, *(call("definite", x) for x in xs))


def _mirrored(step: _Step) -> Iterator[Possibility]:
    """The blocks 12 and 21 of a symmetric matrix."""
    for a, b in combinations(step.matrices, 2):
        if a.shape == b.shape[::-1] and a.name == _BLOCK.sub(r"_{\2\1}", b.name):
            case = _case("symmetric", "are transposes of each other", [a, b], call("=", a, b.T))
            yield case._replace(by_name=True)


def _commuting(step: _Step) -> Iterator[Possibility]:
    for a, b in combinations(step.squares, 2):
        if a.shape == b.shape and len(a.shape) == 2:
            yield _case("commuting", "commute", [a, b], call("=", a * b, b * a))


def _orthogonal(step: _Step) -> Iterator[Possibility]:
    for x in step.matrices:
        if not step.has(x, "orthonormal"):
            yield _case("orthogonal", "has orthonormal columns", [x], call("orthonormal", x))
    for a, b in combinations(step.vectors, 2):
        if a.shape == b.shape:
            yield _case("orthogonal", "are orthogonal", [a, b], call("=", a.T * b, 0))


def _idempotent(step: _Step) -> Iterator[Possibility]:
    inverses = (p for p in subterms(step.proposition) if p.op == "pow" and p.args[1] == -ONE)
    inverted = {name for inverse in inverses for name in free_symbols(inverse)}
    for x in step.squares:
        if not step.has(x, "idempotent", "invertible"):
            facts = call("idempotent", x), call("symmetric", x)
            yield _case("idempotent", "is symmetric and idempotent", [x], *facts)
        if not step.has(x, "orthonormal") and x.name in inverted:
            facts = call("orthonormal", x), call("symmetric", x)
            yield _case("involution", "is symmetric and orthogonal", [x], *facts)


def _unit_length(step: _Step) -> Iterator[Possibility]:
    if xs := list(filter(step.is_unbounded, step.vectors)):
        yield _case("unit length", "has|have unit length", xs, *(call("=", x.T * x, 1) for x in xs))


def _total(name: str, words: str, total: int, step: _Step) -> Iterator[Possibility]:
    for x in step.vectors if contains(step.proposition, "sum", "ones") else ():
        if total or step.is_unbounded(x):
            yield _case(name, words, [x], call("=", call("ones", *x.shape).T * x, total))


def _binary(step: _Step) -> Iterator[Possibility]:
    """Bits, spins and labels have Latin letters, and nobody declares them real or varies them."""
    parts = subterms(step.proposition)
    smooth = {part.args[1] for part in parts if part.op == "derivative"}
    for x in filter(step.is_unbounded, step.symbols):
        is_label = plain_name(x.name)[0].isalpha() and x.name in step.obligation.context.described
        squared = any(name_of(p.args[0]) == x.name for p in parts if p.op in ("pow", "abs"))
        if (
            is_label
            and (squared or x.shape)
            and len(x.shape) < 2
            and x not in smooth
            and not step.has(x, "real")
        ):
            for low in (0, -1):
                yield _case("binary", f"is {low} or 1", [x], call("in", x, call("set", low, 1)))


def _whole(step: _Step) -> Iterator[Possibility]:
    """Between whole numbers, k > t means k - 1 >= t, and a sine has its period."""
    parts = subterms(step.proposition)
    matters = (p for p in parts if p.op in _STEPWISE or (p.op in _PERIODIC and PI in subterms(p)))
    names = {name for part in matters for name in free_symbols(part)}
    xs = [s for s in step.symbols if s.name in names and not step.has(s, "integer", "real")]
    if xs := [s for s in xs if _MAY_BE_WHOLE.fullmatch(plain_name(s.name)) and not s.shape]:
        yield _case("whole", "is|are whole", xs, *(call("integer", x) for x in xs))


def _independent(step: _Step) -> Iterator[Possibility]:
    """So are the members of a family, but not the entries of a vector."""
    members = {part.args[0] for part in subterms(step.proposition) if part.op == "index"}
    facts = [call("independent", x) for x in step.random if x in members]
    facts += [call("independent", *step.random)] if len(step.random) > 1 else []
    related = any(
        contains(fact, "covariance") and free_symbols(core(fact).args[-1]) for fact in step.known
    )
    if not related and (new := [fact for fact in facts if fact not in step.known]):
        words = "are independent" if step.random[1:] else "has independent members"
        yield _case("independent", words, step.random, *new)


def _uncorrelated(step: _Step) -> Iterator[Possibility]:
    indexed = {part.args[0] for part in subterms(step.proposition) if part.op == "index"}
    for a, b in combinations((x for x in step.random if x not in indexed), 2):
        yield _case(
            "uncorrelated", "are uncorrelated", [a, b], call("=", call("covariance", a, b), 0)
        )


def _zero_mean(step: _Step) -> Iterator[Possibility]:
    xs = [x for x in step.random if x.name not in step.facts.laws]
    for group in ([x] for x in xs) if len(xs) < 2 else (xs, *([x] for x in xs)):
        means = (call("=", call("expect", x), 0) for x in group)
        yield _case("zero mean", "has|have mean zero", group, *means)


def _disjoint(step: _Step) -> Iterator[Possibility]:
    events = [x for x in step.random if step.facts.domains[x.name].values]
    for a, b in combinations(events, 2):
        yield _case("disjoint", "are disjoint", [a, b], call("=", call("expect", a * b), 0))


def _sizes(step: _Step) -> Iterator[Possibility]:
    """Notes write (2π)^{-d/2}, and leave it to the reader that d is the length of the vectors."""
    sizes = sizes_in(step.proposition)
    unnamed = [size for name, size in sizes.items() if is_internal(name)]
    left, right = (free_symbols(side).keys() for side in step.proposition.args[:2])
    letters = [s for s in step.symbols if s.name in left ^ right and not s.shape]
    for size in unnamed:
        for letter in (s for s in letters if len(s.name) == 1):
            change = partial(substitute, values={letter.name: size})
            yield Possibility("size", f"${letter.name}$ is the dimension", change=change)
    if unnamed and len(sizes) > 1:
        yield Possibility("size", "all the arrays have one length", change=partial(_resized, sizes))


def _resized(sizes: dict[str, Sym], term: Term) -> Term:
    one = dict.fromkeys(sizes, min(sizes.values(), key=lambda s: is_internal(s.name)))

    def resized(part: Term) -> Term:
        if not isinstance(part, Sym):
            return part
        shape = tuple(substitute(size, one) for size in part.shape)
        return one.get(part.name) or Sym(part.name, shape)

    return rewrite(term, resized)


def _parametrised(step: _Step) -> Iterator[Possibility]:
    """N(0, s) may be N(0, s^2), unless the prose says what s is."""
    written = (part.args[0] for part in subterms(step.proposition) if part.op == "density")
    called = step.obligation.context.passage.called
    for law in dict.fromkeys([*(law.distribution for law in step.facts.laws.values()), *written]):
        if name_of(law.args[-1]) not in called and not contains(law.args[-1], "pow"):
            for role, other in parametrisations(law).items():
                words = f"${latex(law)}$ is given by its {role}"
                yield Possibility("parameter", words, change=partial(replaced, old=law, new=other))


def _constants(step: _Step) -> Iterator[Possibility]:
    values: dict[str, Term] = {}
    for symbol in step.symbols:
        if symbol.name in _CONSTANTS and not symbol.shape and not step.has(symbol, "random"):
            values[symbol.name] = _CONSTANTS[symbol.name]
        elif symbol.name == "I" and symbol in step.squares:
            values["I"] = call("identity", symbol.shape[0])
    if values:
        words = " and ".join(f"${name}$" for name in values) + " has its usual meaning"
        yield Possibility("constant", words, change=partial(substitute, values=values))


def _bases(step: _Step) -> Iterator[Possibility]:
    def in_base(base: int, part: Term) -> Term:
        return part / call("log", base) if part.op == "log" else part

    claim = step.obligation.claim
    for base in (2, 10) if _BARE_LOG.search(claim.left.text() + claim.right.text()) else ():
        change = partial(rewrite, change=partial(in_base, base))
        yield Possibility("base", f"logarithms are to base {base}", change=change)


_KINDS: dict[str, Callable[[_Step], Iterator[Possibility]]] = {
    "positive": _positive,
    "symmetric": _symmetric,
    "mirrored": _mirrored,
    "definite": _definite,
    "uncorrelated": _uncorrelated,
    "independent": _independent,
    "zero mean": _zero_mean,
    "disjoint": _disjoint,
    "commuting": _commuting,
    "orthogonal": _orthogonal,
    "idempotent": _idempotent,
    "unit length": _unit_length,
    "sum to one": partial(_total, "sum to one", "sums to one", 1),
    "centred": partial(_total, "centred", "sums to zero", 0),
    "binary": _binary,
    "whole": _whole,
    "size": _sizes,
    "parameter": _parametrised,
    "constant": _constants,
    "base": _bases,
}
