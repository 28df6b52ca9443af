"""What a relation sign may assert: an identity, or one up to a constant."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive.reading.definitions import NORMALISER, variables_of
from derive.reading.model import Claim
from derive.reading.notation.events import COMPARISONS
from derive.reading.notation.special import CONSTANT
from derive.reading.quantify import free_indices
from derive.reading.scope import Scope
from derive.terms import (
    ONE,
    SUPPORT,
    TRUE,
    ZERO,
    Call,
    Num,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    rewrite,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.latex import latex

EQUALS = ("=", ":=", "=:", r"\equiv")
_USUAL_CONSTANTS = re.compile(r"[CcKk]'*(?:_\d)?")
_ORDER = re.compile(r"\{(?:\\mathcal\{)?[Oo]\}?(?:_[pP])?\}")
_USUALLY_SMALL = re.compile(r"[hxtuz]|\\(?:(?:var)?epsilon|delta|eta)")
_DATA = re.compile(r"(?:\\\w+\{)?[A-Za-z]")


@dataclass(frozen=True)
class Meaning:
    """`build` makes a proposition of the two sides, before definitions are unfolded."""

    build: Callable[[Term, Term], Term]
    note: str = ""  # for the reason, such as "up to a constant in $x$"
    varying: frozenset[str] = frozenset()  # symbols that are not to be unfolded
    premise: Claim | None = None  # the equation that it follows from
    exact: bool = True
    defines: bool = False  # the left side is a name for what the right side is compared with
    sufficient: bool = True  # or only necessary, and so good for refuting alone


def _with_values(left: Term, right: Term) -> tuple[Term, Term]:
    """In `p(x) = N(m, v)` the distribution stands for its density."""

    def at_value(side: Term, other: Term) -> Term:
        densities = [part.args[1] for part in subterms(other) if part.op == "density"]
        values = variables_of(other) or densities
        return call("density", side, values[0]) if side.op in DISTRIBUTIONS and values else side

    return at_value(left, right), at_value(right, left)


def _is_order_term(term: Term) -> bool:
    return term.op == "apply" and len(term.args) == 2 and bool(_ORDER.fullmatch(name_of(term)))


def has_order_term(term: Term) -> bool:
    return any(map(_is_order_term, subterms(term)))


def _expansion(both: Term) -> Meaning | None:
    """With a remainder O(h^k) in a small h, the first k Taylor coefficients must agree."""
    orders = {part.args[1] for part in subterms(both) if _is_order_term(part)}
    order = orders.pop()
    small, power = order.args if order.op == "pow" else (order, ONE)
    if (
        orders
        or not isinstance(small, Sym)
        or small.shape
        or not _USUALLY_SMALL.fullmatch(small.name)
    ):
        return None
    if not isinstance(power, Num) or power.value not in range(1, 5):
        return None

    def build(left: Term, right: Term) -> Term:
        sides = [
            rewrite(side, lambda t: ZERO if _is_order_term(t) else t) for side in (left, right)
        ]
        coefficients = []
        for _ in range(int(power.value)):
            coefficients.append(call("=", *(call("at", small, 0, side) for side in sides)))
            sides = [call("derivative", side, small) for side in sides]
        return call("and", *coefficients, TRUE)

    return Meaning(build, f"up to order ${latex(order)}$", frozenset([small.name]))


def meanings(
    claim: Claim, left: Term, right: Term, scope: Scope, settled: frozenset[str]
) -> Iterator[Meaning]:
    """The likeliest first. `settled` has the variables of the chain's earlier proportionality."""
    if has_order_term(both := call("tuple", left, right)):
        yield from filter(None, [_expansion(both)] if claim.sign == "=" else [])
        return
    if claim.sign in COMPARISONS and claim.sign != "=":
        yield Meaning(COMPARISONS[claim.sign])
        return
    if (
        left.op == "integral"
        and left.args[1] == SUPPORT
        and name_of(left.args[0]) in free_symbols(right)
    ):
        yield Meaning(_antiderivative, "as an antiderivative")
        return
    if left.op == right.op and left.op in DISTRIBUTIONS:
        yield Meaning(_same_parameters)
        return
    constants = _constants(left, right, scope)
    proportional = _is_proportional(claim)
    added = any(part in constants for side in (left, right) for part in _summands(side))
    normalised = _has_normaliser(left, right, scope)
    if (
        claim.sign != r"\propto"
        and not normalised
        and not (added and constants - {*subterms(left)})
    ):
        yield Meaning(lambda a, b: call("=", *_with_values(a, b)))
    relations = ["offset"] * added + ["proportional"] * bool(
        proportional or (constants and not added)
    )
    logarithmic = any(
        part.op == "log" for part in _summands(claim.term(claim.opening.left) or left)
    )
    if (
        (proportional or "constant" in claim.moods)
        and not added
        and (logarithmic or not proportional)
    ):
        relations += ["offset"] + ["proportional"] * (not proportional)
    if not relations and normalised:
        relations = ["proportional"]
    for variables in _variables(claim, left, right, constants, settled) if relations else ():
        for relation in relations:
            yield up_to(relation, variables, constants)


def _antiderivative(left: Term, right: Term) -> Term:
    if left.op != "integral":
        raise ShapeError(left)
    return call("=", left.args[2], call("derivative", right, left.args[0]))


def _same_parameters(left: Term, right: Term) -> Term:
    if left.op != right.op:
        raise ShapeError(right)
    return call("and", *(call("=", *pair) for pair in zip(left.args, right.args, strict=True)))


def _is_proportional(claim: Claim | None) -> bool:
    """One sign of proportionality weakens the later signs of its chain."""
    for _ in range(50):
        if claim is None or claim.sign == r"\propto":
            break
        claim = claim.previous
    return claim is not None and claim.sign == r"\propto"


def _has_normaliser(left: Term, right: Term, scope: Scope) -> bool:
    """Two densities that are proportional are equal."""
    if not all(side.op in ("conditional", "density", *DISTRIBUTIONS) for side in (left, right)):
        return False
    values = (option.value for side in (left, right) for option in scope.definitions.matches(side))
    return any(name.startswith(NORMALISER) for value in values for name in free_symbols(value))


def _summands(term: Term) -> Iterator[Term]:
    if term.op in ("add", "neg"):
        for part in term.args:
            yield from _summands(part)
    else:
        yield term


def _constants(left: Term, right: Term, scope: Scope) -> set[Term]:
    """Symbols that stand for "whatever does not matter here"."""
    found: set[Term] = set()
    for side, other in ((left, right), (right, left)):
        for name, symbol in free_symbols(side).items():
            called = name in scope.passage.constants
            added = (
                side.op == "add"
                and side.args[-1] == symbol
                and (called or name not in scope.introduced)
            )
            leads = side.op == "mul" and side.args[0] == symbol and called
            elsewhere = name in free_symbols(other) and not (added and other.args[-1:] == (symbol,))
            usual = (
                (added and called) or (_USUAL_CONSTANTS.fullmatch(name) and (added or leads))
            ) and not elsewhere
            once = sum(part == symbol for part in subterms(side)) == 1
            if symbol == CONSTANT or (usual and once and not scope.definitions.matches(symbol)):
                found.add(symbol)
    return found


def up_to(relation: str, variables: tuple[Sym, ...], constants: set[Term]) -> Meaning:
    def build(left: Term, right: Term) -> Term:
        sides = (rewrite(s, lambda t: _without(t, constants)) for s in _with_values(left, right))
        return call(relation, *sides, *variables)

    kind = "a constant" if relation == "offset" else "a factor"
    note = f"up to {kind} free of " + ", ".join(f"${variable.name}$" for variable in variables)
    return Meaning(build, note, frozenset(variable.name for variable in variables), exact=False)


def _without(term: Term, constants: set[Term]) -> Term:
    if term.op != "add" or constants.isdisjoint(term.args):
        return term
    return Call("add", tuple(part for part in term.args if part not in constants) or (ZERO,))


def _variables(
    claim: Claim, left: Term, right: Term, constants: set[Term], settled: frozenset[str]
) -> list[tuple[Sym, ...]]:
    """What the constant must be constant in: as the prose says, else as the chain's head does."""
    both = call("tuple", left, right)
    free = {
        n: s
        for n, s in free_symbols(both).items()
        if n[0] != "{" and s not in constants and s not in free_indices(both)
    }
    head = claim.term(claim.opening.left) or left
    while head.op in ("log", "neg") or (
        head.op == "mul" and len(head.args) == 2 and not head.args[0].args and head.args[1].args
    ):
        head = head.args[-1]

    def symbols(terms: list[Term]) -> tuple[Sym, ...]:
        names = (
            n
            for term in terms
            for n, s in free_symbols(term).items()
            if s not in free_indices(term)
        )
        return tuple(free[name] for name in dict.fromkeys(names) if name in free)

    own = symbols(variables_of(head))
    candidates: list[tuple[Sym, ...]] = []
    if named := tuple(
        free[name] for name in claim.variables or sorted(settled if own else ()) if name in free
    ):
        candidates = [named]
    elif head.op == "conditional" and own:
        given = symbols([outcome.args[1] for outcome in head.args[2].args])
        likelihood = all(_DATA.match(s.name) and not s.name.startswith("w") for s in own) and any(
            s.name[0] == "\\" for s in given
        )
        parameters = [given, *((s,) for s in given)] if likelihood else []
        sample = any(part.op == "index" and part.args[0] in own for part in subterms(both))
        candidates = parameters if sample and parameters else [own, *parameters]
    elif head.op == "apply" and own:
        candidates = [own[:count] for count in range(len(own), 0, -1)] + [(s,) for s in own[1:]]
    else:
        kept = tuple(
            s
            for name, s in free.items()
            if name in free_symbols(right) and name not in _sizes(both)
        )
        candidates = [kept, *((s,) for s in sorted(kept, key=lambda s: s.name[0] != "\\"))]
    return list(dict.fromkeys(filter(None, candidates)))[:6]


def _sizes(term: Term) -> set[str]:
    return {name_of(size) for symbol in free_symbols(term).values() for size in symbol.shape}
