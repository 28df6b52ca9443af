"""Equality up to a constant: which symbols are the constant, and what it is constant in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from derive.context.context import Context
from derive.context.heads import values_of, variables_of
from derive.context.relevance import sizes_in
from derive.obligations.distributions import with_values
from derive.obligations.goal import Goal, Proviso
from derive.reading.model import Claim
from derive.reading.notation.special import CONSTANT
from derive.reading.quantify import MOMENTS, free_indices
from derive.terms import (
    ZERO,
    Call,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    operands,
    rewrite,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import is_function

Variables = tuple[Sym, ...]
MAX_CHOICES = 4
_SUM = dict.fromkeys(["add", "neg"])
_USUAL_CONSTANTS = re.compile(r"[CcKk]'*(?:_\d)?")
_DATA = re.compile(r"(?!w)(?:\\\w+\{)?[A-Za-z]")  # Latin letters, but w is for weights


def goals(
    claim: Claim, relations: Iterable[str], choices: Sequence[Variables], constants: set[Term]
) -> tuple[Goal, ...]:
    """A density or an objective must keep its sign, though a gradient need not."""
    head = _core(claim.head) if claim.head else ZERO
    signed = head.op == "conditional" or bool({"likelihood", "maximum", "minimum"} & claim.moods)
    signed &= head.op != "derivative"
    return tuple(up_to(kind, xs, constants, signed) for kind in relations for xs in choices)


def up_to(relation: str, variables: Variables, constants: set[Term], signed: bool = False) -> Goal:
    """The relation is "offset" or "proportional"."""

    def without_constants(term: Term) -> Term:
        if term.op != "add" or constants.isdisjoint(term.args):
            return term
        return Call("add", tuple(part for part in term.args if part not in constants) or (ZERO,))

    def sides(left: Term, right: Term) -> list[Term]:
        return [rewrite(side, without_constants) for side in with_values(left, right)]

    def same_sign(left: Term, right: Term) -> Term:
        a, b = sides(left, right)
        return call("<=", 0, 0 if shape(a) else a * b)

    kind = "a constant" if relation == "offset" else "a factor"
    positive = Proviso(same_sign, "the two sides have opposite signs", all_positive=True)
    return Goal(
        "up to a constant",
        lambda left, right: call(relation, *sides(left, right), *variables),
        f"up to {kind} free of " + ", ".join(f"${variable.name}$" for variable in variables),
        frozenset(variable.name for variable in variables),
        provisos=(positive,) if signed and relation == "proportional" else (),
    )


def relation_of(claim: Claim, left: Term, right: Term, constants: set[Term]) -> str:
    """Whether the sides differ by a term or by a factor. Between logarithms, ∝ means a term."""
    if any(part in constants for side in (left, right) for part in operands(side, _SUM)):
        return "offset"
    rows = list(claim.rows_above())
    to_a_density = right.op in ("density", *DISTRIBUTIONS)
    if claim.sign == r"\propto" or (to_a_density and any(r.sign == r"\propto" for r in rows)):
        logarithmic = any(part.op == "log" for part in operands(claim.head or left, _SUM))
        return "offset" if logarithmic or "log-likelihood" in claim.moods else "proportional"
    if constants or "factor" in claim.moods:
        return "proportional"
    return "offset" if "constant" in claim.moods else ""


def may_drop_constants(claim: Claim, left: Term) -> bool:
    """Authors drop the constants of a density or an objective without a word."""
    is_density = _core(claim.head or left).op == "conditional"
    return is_density or bool(claim.moods & {"rescaled", "likelihood"})


def constants_in(claim: Claim, left: Term, right: Term, context: Context) -> set[Term]:
    """Symbols that stand for "whatever does not matter here". A letter is one only if its chain
    did not open with it."""
    opening = free_symbols(claim.head or left)
    return {
        symbol
        for side, other in ((left, right), (right, left))
        for symbol in free_symbols(side).values()
        if symbol == CONSTANT
        or (symbol.name not in opening and _is_constant(symbol, side, other, context))
    }


def _is_constant(symbol: Sym, side: Term, other: Term, context: Context) -> bool:
    """The C of `... + C`, or of `C ...` where the prose calls it a constant."""
    name = symbol.name
    called, usual = name in context.passage.constants, bool(_USUAL_CONSTANTS.fullmatch(name))
    if side.op == "add" and side.args[-1] == symbol:
        likely = called or (usual and name not in context.introduced)
        before_it = other.args[:-1] if other.args[-1:] == (symbol,) else [other]
        elsewhere = any(name in free_symbols(part) for part in before_it)
    elif side.op == "mul" and side.args[0] == symbol:
        likely, elsewhere = called and usual, name in free_symbols(other)
    else:
        return False
    once = sum(part == symbol for part in subterms(side)) == 1
    return likely and once and not elsewhere and not context.defines(symbol)


def variables_of_constant(
    claim: Claim, left: Term, right: Term, constants: set[Term]
) -> list[Variables]:
    """What the constant is constant in: what the prose says, else all that the chain's head is a
    function of. After that come the other things that the author may have meant."""
    both = call("tuple", left, right)
    last = {side.args[-1] for side in (left, right) if side.op == "add"}
    constants = constants | {s for s in last if _USUAL_CONSTANTS.fullmatch(name_of(s))}
    free = {s.name: s for s in _values_in(both) if not is_function(s.name) and s not in constants}
    if named := tuple(free[name] for name in claim.variables if name in free):
        return [named]
    head = _core(claim.head or left)
    own = _among(free, _arguments(claim, head))
    if own and head.op == "conditional":
        choices = _of_density(own, _among(free, values_of(head.args[2])), both)
    elif own:
        choices = [own, *((symbol,) for symbol in own)]
    else:
        choices = _without_a_head(claim, free, right)
    return list(dict.fromkeys(filter(None, choices)))[:MAX_CHOICES]


def can_vary(variables: Variables, left: Term, right: Term, context: Context) -> bool:
    """Any two moments of a random variable differ by a constant that is free of it."""

    def held(part: Term) -> Term:
        return call("tuple", *part.args[1 + (part.op == "covariance") :])

    outside = rewrite(call("tuple", left, right), lambda p: held(p) if p.op in MOMENTS else p)
    return any(not context.is_random(x.name) or x.name in free_symbols(outside) for x in variables)


def _arguments(claim: Claim, head: Term) -> list[Term]:
    """Not the data: what stands after a semicolon or, beside Greek parameters, in Latin letters."""
    arguments, side = variables_of(head), claim.opening.left
    if head.op != "apply":
        return arguments
    cut = side.offset_of(";")
    arguments = [a for a in arguments if not (cut and a.span and a.span[0] > cut)]
    greek = [a for a in arguments if any(map(_is_greek, free_symbols(a).values()))]
    is_likelihood = "likelihood" in claim.opening.moods
    return greek if greek and is_likelihood else arguments


def _without_a_head(claim: Claim, free: dict[str, Sym], right: Term) -> list[Variables]:
    """The symbol that the sentence speaks of, else those that the right side has most often."""
    kept = [s for name, s in free.items() if name in free_symbols(right).keys() - sizes_in(right)]
    uses = Counter(part for part in subterms(right) if part in kept)
    greek = [s for s in kept if _is_greek(s)] or kept
    commonest = tuple(s for s in greek if uses[s] == max(uses[other] for other in greek))
    spoken = tuple(s for s in kept if s.name in claim.mentioned)
    first = spoken if len(spoken) == 1 else commonest
    return [first, *((s,) for s in sorted(kept, key=lambda s: (-uses[s], not _is_greek(s))))]


def _core(head: Term) -> Term:
    """The p(x) of -2 log p(x)."""
    match head:
        case Call("log" | "neg", (*_, inner)):
            return _core(inner)
        case Call("mul", (factor, inner)) if inner.args and not factor.args:
            return _core(inner)
    return head


def _of_density(own: Variables, given: Variables, both: Term) -> list[Variables]:
    """p(x | theta) is a function of x, unless it is a likelihood, as it is for a whole sample."""
    likelihood = all(_DATA.match(symbol.name) for symbol in own) and any(map(_is_greek, given))
    if not likelihood:
        return [own, *((symbol,) for symbol in own)]
    parameters = [given, *((symbol,) for symbol in given)]
    sample = any(part.op == "index" and part.args[0] in own for part in subterms(both))
    return [*parameters, own] if sample else [own, *parameters]


def _values_in(term: Term) -> list[Sym]:
    indices = free_indices(term)
    return [symbol for symbol in free_symbols(term).values() if symbol not in indices]


def _among(free: dict[str, Sym], terms: list[Term]) -> Variables:
    names = dict.fromkeys(symbol.name for term in terms for symbol in _values_in(term))
    return tuple(free[name] for name in names if name in free)


def _is_greek(symbol: Sym) -> bool:
    return symbol.name[0] == "\\"
