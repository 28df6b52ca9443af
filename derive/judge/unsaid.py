"""What authors leave unsaid: conventions that may confirm a step, and excuses that stop us from
refuting one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from derive.reading.definitions.binding import replaced
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import free_indices
from derive.reading.scope import Scope, sizes_in
from derive.terms import (
    ONE,
    Call,
    Facts,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    shape,
    subterms,
)

Known = tuple[Term, ...]

_USUALLY_POSITIVE = re.compile(
    r"(?:[nNmMkKdsrhpqT]|\\(?:sigma|tau|lambda|nu|alpha|beta|gamma|kappa|omega"
    r"|(?:var)?epsilon|delta|eta))(?![a-z])"
)
_USUALLY_ORTHONORMAL = re.compile(r"[EOPQRUVW](?![A-Za-z])")
_USUALLY_DEFINITE = re.compile(r"(?:\\boldsymbol\{)?\\(?:Sigma|Lambda|Psi|Omega)")
_NEEDS_A_SIGN = {"sqrt", "abs", "log", "gamma", "density", "integral", "max", "min"}
_COMPARES = {"<", "<=", "implies"}
# The other things that the last parameter of a law can mean.
_OTHER_PARAMETERS: dict[str, tuple[Callable[[Term], Term], ...]] = {
    "normal": (lambda p: p**2, lambda p: ONE / p),
    "gamma_law": (lambda p: ONE / p,),
    "exponential": (lambda p: ONE / p,),
}
COUNTED_TWO_WAYS = ("geometric", "negative_binomial")


def _free(proposition: Term) -> list[Sym]:
    fixed = {*sizes_in(proposition), *(index.name for index in free_indices(proposition))}
    return [
        s for name, s in free_symbols(proposition).items() if name[0] != "{" and name not in fixed
    ]


def _is_square(symbol: Sym) -> bool:
    return len(symbol.shape) >= 2 and symbol.shape[-1] == symbol.shape[-2]


def _is_unbounded(symbol: Sym, facts: Facts) -> bool:
    domain = facts.domains[symbol.name]
    return not (domain.lower or domain.upper or domain.values)


def _lacks(symbol: Sym, facts: Facts, *traits: str) -> bool:
    return facts.domains[symbol.name].traits.isdisjoint(traits)


def _looks_definite(symbol: Sym) -> bool:
    return _is_square(symbol) and bool(_USUALLY_DEFINITE.match(plain_name(symbol.name)))


def _minds_signs(term: Term) -> bool:
    if term.op == "pow":
        return not isinstance(term.args[1], Num) and term.args[1] != -ONE
    return term.op in _NEEDS_A_SIGN or term.op in _COMPARES


def _of_unknown_sign(proposition: Term, facts: Facts) -> list[Sym]:
    """The symbols whose sign matters, and is not stated."""
    parts = filter(_minds_signs, subterms(proposition))
    names = {name for part in parts for name in free_symbols(part)}
    signed = (s for s in _free(proposition) if s.name in names and not _is_square(s))
    return [s for s in signed if _is_unbounded(s, facts) and _lacks(s, facts, "real", "random")]


def conventions(proposition: Term, facts: Facts) -> Known:
    """A sigma is positive and a Sigma positive definite, unless the note says what they are."""
    unsigned, spreads = (
        _of_unknown_sign(proposition, facts),
        filter(_looks_definite, _free(proposition)),
    )
    return (
        *(call("<", 0, s) for s in unsigned if _USUALLY_POSITIVE.match(plain_name(s.name))),
        *(call("definite", s) for s in spreads if _lacks(s, facts, "real", "symmetric")),
    )


def excuses(proposition: Term, known: Known, scope: Scope) -> Iterator[tuple[Known, Known]]:
    """Special cases that words we did not read may have meant: each as what it adds, and all
    that is then known. A symbol that the note declares in plain words has none."""
    facts = Facts(known)
    vague = [
        s for s in _free(proposition) if s.name not in scope.plain and _lacks(s, facts, "random")
    ]
    unbounded = [s for s in vague if _is_unbounded(s, facts)]
    cases: list[Known] = [
        _all_positive(proposition, vague, facts, scope),
        *_orthonormal(vague, scope),
        tuple(call("=", s.T * s, 1) for s in unbounded if len(s.shape) == 1),
        *_binary(proposition, unbounded, scope),
        *_fixed_totals(vague, unbounded, scope),
    ]
    yield from ((case, (*known, *case)) for case in cases if case)
    for law, other in _other_laws(facts, scope):
        changed = tuple(replaced(fact, law, other) for fact in known)
        yield tuple(fact for fact in changed if fact not in known), changed


def _all_positive(proposition: Term, vague: list[Sym], facts: Facts, scope: Scope) -> Known:
    """But a matrix that the author bothers to transpose is not meant to be symmetric."""
    spreads = filter(_looks_definite, _free(proposition))
    squares = filter(_is_square, dict.fromkeys([*vague, *spreads]))
    untransposed = (s for s in squares if s.name not in scope.passage.transposed)
    return (
        *(call("definite", s) for s in untransposed if not facts.has(s.name, "symmetric")),
        *(call("<", 0, s) for s in _of_unknown_sign(proposition, facts)),
    )


def _orthonormal(vague: list[Sym], scope: Scope) -> Iterator[Known]:
    for symbol in vague:
        transposed = len(symbol.shape) == 2 and symbol.name in scope.passage.transposed
        if transposed and _USUALLY_ORTHONORMAL.match(symbol.name):
            yield (call("orthonormal", symbol),)


def _binary(proposition: Term, unbounded: list[Sym], scope: Scope) -> Iterator[Known]:
    """Bits, spins and labels have Latin letters, and nobody declares them real or varies them."""
    smooth = {part.args[1] for part in subterms(proposition) if part.op == "derivative"}
    for symbol in unbounded[:3]:
        latin = scope.passage.english and plain_name(symbol.name)[0].isalpha()
        continuous = symbol in smooth or scope.has(symbol.name, "real")
        if latin and not continuous and symbol.name in scope.described and len(symbol.shape) < 2:
            yield from ((call("in", symbol, call("set", low, 1)),) for low in (-1, 0))


def _fixed_totals(vague: list[Sym], unbounded: list[Sym], scope: Scope) -> Iterator[Known]:
    """Weights sum to 1, and centred data to 0."""
    for vector in [s for s in vague if len(s.shape) == 1][:3]:
        unread = vector in unbounded and vector.name in scope.described
        if unread or vector.name not in scope.introduced:
            for total in (0, 1) if vector.name in scope.passage.tied else (1,):
                yield (call("=", call("ones", *vector.shape).T * vector, total),)


def _other_laws(facts: Facts, scope: Scope) -> Iterator[tuple[Term, Term]]:
    """Each law with what else it may mean: N(0, s) with N(0, s^2), unless the prose names s."""
    for law in dict.fromkeys(law.distribution for law in facts.laws.values()):
        *others, last = law.args
        bare = not last.args and not shape(last) and last != ONE
        if bare and name_of(last) not in scope.passage.called:
            for convert in _OTHER_PARAMETERS.get(law.op, ()):
                yield law, Call(law.op, (*others, convert(last)))
