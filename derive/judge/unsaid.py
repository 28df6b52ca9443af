"""What authors leave unsaid: conventions that may confirm a step, and excuses that stop us from
refuting one."""

from __future__ import annotations

import re
from collections.abc import Iterator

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
    rewrite,
    shape,
    subterms,
)

Known = tuple[Term, ...]

_USUALLY_POSITIVE = re.compile(
    r"(?:[nNmMkKdsrhpqT]|\\(?:sigma|tau|lambda|nu|alpha|beta|gamma|kappa|omega|(?:var)?epsilon|delta|eta))(?![a-z])"
)
_USUALLY_ORTHONORMAL = re.compile(r"[EOPQRUVW](?![A-Za-z])")
_USUALLY_DEFINITE = re.compile(r"(?:\\boldsymbol\{)?\\(?:Sigma|Lambda|Psi|Omega)")
_NEEDS_A_SIGN = (
    "sqrt",
    "abs",
    "log",
    "gamma",
    "density",
    "integral",
    "<",
    "<=",
    "implies",
    "max",
    "min",
)
# The other things that the last parameter of a law can mean.
_OTHER_PARAMETERS = {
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


def _of_unknown_sign(proposition: Term, facts: Facts) -> list[Sym]:
    """The symbols whose sign matters, and is not stated."""
    signed: set[str] = set()
    for part in subterms(proposition):
        fractional = part.op == "pow" and not isinstance(part.args[1], Num) and part.args[1] != -ONE
        if fractional or part.op in _NEEDS_A_SIGN:
            signed |= free_symbols(part).keys()
    domains = ((symbol, facts.domains[symbol.name]) for symbol in _free(proposition))
    return [
        symbol
        for symbol, domain in domains
        if symbol.name in signed and not _is_square(symbol) and domain.traits.isdisjoint(("real", "random"))
        and not (domain.lower or domain.upper or domain.values)
    ]  # fmt: skip


def conventions(proposition: Term, facts: Facts) -> Known:
    """A sigma is positive and a Sigma positive definite, unless the note says what they are."""
    positive = [
        s
        for s in _of_unknown_sign(proposition, facts)
        if _USUALLY_POSITIVE.match(plain_name(s.name))
    ]
    definite = [
        s
        for s in _free(proposition)
        if _is_square(s)
        and _USUALLY_DEFINITE.match(plain_name(s.name))
        and facts.domains[s.name].traits.isdisjoint(("real", "symmetric"))
    ]
    return (*(call("<", 0, s) for s in positive), *(call("definite", s) for s in definite))


def _may_be_binary(symbol: Sym, scope: Scope) -> bool:
    """Bits, spins and labels have Latin letters, and nobody declares them real."""
    latin = plain_name(symbol.name)[0].isalpha()
    return latin and scope.passage.english and not scope.has(symbol.name, "real")


def excuses(proposition: Term, known: Known, scope: Scope) -> Iterator[tuple[Known, Known]]:
    """Special cases that words we did not read may have meant: each as what it adds, and all
    that is then known. A symbol that the note declares in plain words has none."""
    facts = Facts(known)
    vague = [
        s
        for s in _free(proposition)
        if s.name not in scope.plain and "random" not in facts.domains[s.name].traits
    ]
    named = [s for s in _free(proposition) if _USUALLY_DEFINITE.match(plain_name(s.name))]
    squares = [s for s in dict.fromkeys(vague + named) if _is_square(s)]
    unsymmetric = [
        s
        for s in squares
        if not facts.has(s.name, "symmetric") and s.name not in scope.passage.transposed
    ]
    unbounded = [
        s
        for s in vague
        if not (domain := facts.domains[s.name]).lower and not domain.upper and not domain.values
    ]
    vectors = [s for s in vague if len(s.shape) == 1]
    smooth = {part.args[1] for part in subterms(proposition) if part.op == "derivative"}
    cases: list[list[Term]] = [
        [
            *(call("definite", s) for s in unsymmetric),
            *(call("<", 0, s) for s in _of_unknown_sign(proposition, facts)),
        ],
        *(
            [call("orthonormal", s)]
            for s in vague
            if len(s.shape) == 2 and s.name in scope.passage.transposed
            if _USUALLY_ORTHONORMAL.match(s.name)
        ),
        [call("=", s.T * s, 1) for s in vectors if s in unbounded],
        *(
            [call("in", s, call("set", low, 1))]
            for s in unbounded[:3]
            if s.name in scope.described
            and not s.shape[1:]
            and _may_be_binary(s, scope)
            and s not in smooth
            for low in (-1, 0)
        ),
        *(
            [call("=", call("ones", *s.shape).T * s, total)]
            for s in vectors[:3]
            if s.name not in scope.introduced or s in unbounded and s.name in scope.described
            for total in ((0, 1) if s.name in scope.passage.tied else (1,))
        ),
    ]
    yield from ((tuple(case), (*known, *case)) for case in cases if case)
    for law in dict.fromkeys(law.distribution for law in facts.laws.values()):
        last = law.args[-1]
        for convert in (
            _OTHER_PARAMETERS.get(law.op, ())
            if not last.args
            and not shape(last)
            and last != ONE
            and name_of(last) not in scope.passage.called
            else ()
        ):
            other = Call(law.op, (*law.args[:-1], convert(last)))
            changed = tuple(
                rewrite(fact, lambda part, old=law, new=other: new if part == old else part)
                for fact in known
            )  # type: ignore[misc]
            yield tuple(fact for fact in changed if fact not in known), changed
