"""The normal form: a polynomial over the rationals, in atoms with rational exponents.

Everything is a scalar. An array is its entry at indices that stand for any. Atoms are interned
up to the names of bound variables, so equal polynomials are equal as dictionaries.

Invariant: wherever a term has a value, its normal form has the same one, or tends to it.
Blind spot: atoms may be related, so different forms refute nothing. `zero.py` looks further.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby, islice, permutations, product
from typing import Any, NamedTuple, TypeAlias
from zlib import crc32

from derive.algebra.form.workspace import GiveUp, workspace

Rational: TypeAlias = int | Fraction
Monomial: TypeAlias = "tuple[tuple[Atom, Rational], ...]"
Form: TypeAlias = "tuple[Any, tuple[Poly, ...]]"

MOST_BITS = 40_000
MOST_LABELLINGS = 48
INDICATORS = ("is_zero", "is_positive")
STEPS = (*INDICATORS, "parity", "floor")  # constant between their jumps


class Domain(NamedTuple):
    """Where a variable runs: a `range`, `interval`, `set`, its `support`, or near a `point`."""

    kind: str
    ends: tuple[Poly, ...] = ()
    like: str = ""  # the symbol whose facts say what the support is


class Atom:
    """What the polynomials do not look into. `forms` are its equal (name, args) spellings."""

    def __init__(self, op: str, forms: Sequence[Form], bound: tuple[Atom, ...] = ()) -> None:
        self.op, self.forms, self.bound = op, forms, bound
        self.name, self.args = forms[0]
        self.id = workspace().spend()
        self.poly = Poly({((self, 1),): 1})
        self.shape: tuple[Poly, ...] = ()
        self.domain: Domain | None = None
        self.free: frozenset[str] = frozenset().union(*[part.free for part in self.parts])
        if bound:
            self.free -= {variable.name for variable in bound}
        # An order that ignores the names of bound variables, and the hash seed.
        self.rank: int = min(
            [hash((_checksum(op, name), *[arg.rank for arg in args])) for name, args in forms]
        )

    @property
    def parts(self) -> tuple[Poly, ...]:
        """The arguments, and the ends of the domains of what it binds."""
        if not self.bound:
            return self.args
        return (*self.args, *(end for v in self.bound for end in domain_of(v).ends))

    def __repr__(self) -> str:
        if self.op == "variable":
            return str(self.name)
        return f"{self.op}{self.name or ''}{list(self.bound) or ''}{self.args}"


@lru_cache(maxsize=4096)
def _checksum(op: str, name: Hashable) -> int:
    return crc32(f"{op}{name}".encode())


def domain_of(variable: Atom) -> Domain:
    return variable.domain or Domain("support")


class Poly:
    """Immutable. Monomials are sorted by atom, and no coefficient or exponent is zero."""

    __slots__ = ("_free", "_hash", "_rank", "terms")

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._rank: int | None = None
        self._free: frozenset[str] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        rows = ([f"{c}", *(f"{a}^{e}" for a, e in m)] for m, c in self.terms.items())
        return " + ".join(" ".join(row) for row in rows) or "0"

    @property
    def free(self) -> frozenset[str]:
        if self._free is None:
            self._free = frozenset().union(*(a.free for m in self.terms for a, _ in m))
        return self._free

    @property
    def rank(self) -> int:
        if self._rank is None:
            self._rank = sum(hash((rank_of(m), 2 * c)) for m, c in self.terms.items())
        return self._rank

    @property
    def number(self) -> Rational | None:
        """The value, if it is a rational number."""
        return None if len(self.terms) > 1 else self.terms.get(()) if self.terms else 0

    @property
    def constant(self) -> Rational:
        return self.terms.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The atom, if that is all there is."""
        if len(self.terms) == 1:
            ((factors, weight),) = self.terms.items()
            if weight == 1 and len(factors) == 1 and factors[0][1] == 1:
                return factors[0][0]
        return None

    def atoms(self) -> list[Atom]:
        return list({atom: None for factors in self.terms for atom, _ in factors})

    def __add__(self, other: Poly | Rational) -> Poly:
        return add((self, other if isinstance(other, Poly) else number(other)))

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __neg__(self) -> Poly:
        return Poly({m: -c for m, c in self.terms.items()})

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            if other == 1:
                return self
            return Poly({m: _short(c * other) for m, c in self.terms.items()} if other else {})
        if (scale := other.number) is not None:
            return self * scale
        if (scale := self.number) is not None:
            return other * scale
        workspace().spend(pairs := len(self.terms) * len(other.terms))
        if pairs == 1:
            ((these, a),), ((those, b),) = self.terms.items(), other.terms.items()
            return monomial(these + those, a * b)
        return add(
            monomial(these + those, a * b)
            for these, a in self.terms.items()
            for those, b in other.terms.items()
        )

    def __pow__(self, times: int) -> Poly:
        """A whole power that is not negative, multiplied out."""
        if len(self.terms) == 1:
            ((factors, weight),) = self.terms.items()
            return monomial([(a, e * times) for a, e in factors], raised(weight, times))
        workspace().spend(times)
        return multiply([self] * times)


def tidy(value: Rational) -> Rational:
    return value.numerator if value.denominator == 1 else value


def _short(value: Rational) -> Rational:
    """Work on a number grows with its length, and is not counted."""
    if value.numerator.bit_length() > MOST_BITS or value.denominator.bit_length() > MOST_BITS:
        raise GiveUp
    return tidy(value)


def absolute(value: Rational) -> Rational:
    return -value if value < 0 else value


def raised(base: Rational, times: int) -> Rational:
    size = max(abs(base.numerator), base.denominator)
    if size > 1 and size.bit_length() * abs(times) > MOST_BITS:
        raise GiveUp
    return tidy(base**times if times >= 0 else Fraction(base) ** times)


def number(value: Rational) -> Poly:
    return Poly({(): tidy(value)} if value else {})


Place: TypeAlias = tuple[Poly, ...]  # the indices of an entry
NIL, UNIT = number(0), number(1)
HALF = Fraction(1, 2)


def rank_of(factors: Monomial) -> int:
    return sum(hash((atom.rank, 2 * exponent)) for atom, exponent in factors)


def add(parts: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for part in parts:
        for factors, weight in part.terms.items():
            if factors not in terms:
                terms[factors] = weight
            elif joined := terms[factors] + weight:
                terms[factors] = tidy(joined)
            else:
                del terms[factors]
    return Poly(terms)


def multiply(parts: Iterable[Poly]) -> Poly:
    result = UNIT
    for part in parts:
        result *= part
    return result


def monomial(factors: Iterable[tuple[Atom, Rational]], weight: Rational = 1) -> Poly:
    """The product of powers of atoms."""
    powers: dict[Atom, Rational] = {}
    for base, exponent in factors:
        powers[base] = powers[base] + exponent if base in powers else exponent
    kept, carried = [], []
    for base, exponent in powers.items():
        if base.op in _CARRIES and (carry := _CARRIES[base.op](base, exponent)):
            exponent = carry[0]
            carried.append(carry[1])
        if exponent:
            kept.append((base, tidy(exponent)))
    if len(kept) > 1:
        kept.sort(key=lambda factor: factor[0].id)
    result = Poly({tuple(kept): _short(weight)})
    return multiply([result, *carried]) if carried else result


def _carry_sine(sine: Atom, e: Rational) -> tuple[Rational, Poly] | None:
    return (e % 2, (UNIT - atom("cos", *sine.args).poly ** 2) ** (e // 2)) if e >= 2 else None


def _carry_magnitude(magnitude: Atom, e: Rational) -> tuple[Rational, Poly] | None:
    return (e % 2, monomial([(only(magnitude.args[0]), e - e % 2)])) if e // 2 else None


# Powers of these atoms are reduced: each row gives the exponent that stays, and a new factor.
_CARRIES: dict[str, Callable[[Atom, Rational], tuple[Rational, Poly] | None]] = {
    "group": lambda a, e: (e % 1, a.args[0] ** (e // 1)) if e >= 1 else None,
    "prime": lambda a, e: (e % 1, number(raised(a.name, e // 1))) if e // 1 else None,
    "parity": lambda a, e: (e % 2, UNIT) if e // 2 else None,
    "abs": _carry_magnitude,
    "sin": _carry_sine,
    **dict.fromkeys(INDICATORS, lambda a, e: (1, UNIT) if e not in (0, 1) else None),
}


def only(poly: Poly) -> Atom:
    """The atom that an argument is known to be."""
    if (found := poly.atom) is None:
        raise GiveUp
    return found


def split(factors: Monomial, inside: Callable[[Atom], object]) -> tuple[Monomial, Monomial]:
    """The factors whose atoms pass a test, and the others."""
    these: list[tuple[Atom, Rational]] = []
    others: list[tuple[Atom, Rational]] = []
    for factor in factors:
        (these if inside(factor[0]) else others).append(factor)
    return tuple(these), tuple(others)


def collect(poly: Poly, inside: Callable[[Atom], object]) -> dict[Monomial, Poly]:
    """The coefficient of each product of the atoms that pass a test."""
    found: dict[Monomial, dict[Monomial, Rational]] = {}
    for factors, weight in poly.terms.items():
        these, others = split(factors, inside)
        found.setdefault(these, {})[others] = weight
    return {these: Poly(terms) for these, terms in found.items()}


def split_terms(poly: Poly, names: Set[str]) -> tuple[Poly, Poly]:
    """The terms that depend on the named variables, and the others."""
    fixed = {m: c for m, c in poly.terms.items() if all(names.isdisjoint(a.free) for a, _ in m)}
    return Poly({m: c for m, c in poly.terms.items() if m not in fixed}), Poly(fixed)


def coefficients(poly: Poly, base: Atom) -> dict[Rational, Poly]:
    """The coefficient of each power of an atom."""
    return {m[0][1] if m else 0: c for m, c in collect(poly, lambda a: a is base).items()}


def linear(poly: Poly, variable: Atom) -> tuple[Poly, Poly] | None:
    """Slope and intercept, if the polynomial is of the first degree in the variable."""
    parts = coefficients(poly, variable)
    if parts.keys() - {0} != {1} or any(variable.name in part.free for part in parts.values()):
        return None
    return parts[1], parts.get(0, NIL)


def walk(poly: Poly) -> Iterator[Atom]:
    """Every atom at any depth, once."""
    seen: set[Atom] = set()
    pending = poly.atoms()[::-1]
    while pending:
        if (current := pending.pop()) not in seen:
            seen.add(current)
            yield current
            pending.extend(inner for part in current.parts for inner in part.atoms())


def is_smooth(poly: Poly, name: str) -> bool:
    """Is there no jump or kink that moves with the named variable?"""
    return not any(a.op in (*STEPS, "abs") and name in a.free for a in walk(poly))


def atom(op: str, *args: Poly, name: Hashable = None) -> Atom:
    return atom_of_forms(op, [(name, args)])


def atom_of_forms(op: str, forms: Sequence[Form]) -> Atom:
    atoms = workspace().atoms
    if (found := atoms.get((op, forms[0]))) is None:
        found = Atom(op, forms)
        atoms.update({(op, form): found for form in forms})
    return found


def symbol(name: str, shape: tuple[Poly, ...] = ()) -> Atom:
    found = atom("variable", name=name)
    found.free, found.shape = frozenset([name]), shape or found.shape
    return found


def dummy(domain: Domain, shape: tuple[Poly, ...] = ()) -> Atom:
    """A variable that was never used before."""
    found = Atom("variable", [("#", ())])
    found.name = f"#{found.id}"
    found.free, found.shape, found.domain = frozenset([found.name]), shape, domain
    return found


def index_up_to(size: Poly) -> Atom:
    return dummy(Domain("range", (UNIT, size)))


def binder(op: str, bound: Sequence[Atom], *args: Poly) -> Atom:
    """An atom that binds variables. Only a `sum` takes them in any order."""
    made = Atom(op, [(None, args)], tuple(bound))
    return workspace().atoms.setdefault(_binder_key(made, {}, 0), made)


# A key is a number for a polynomial in which the variables in `labels` have lost their names.
Labels: TypeAlias = Mapping[str, Hashable]


def _numbered(thing: Hashable) -> int:
    numbers = workspace().numbers
    return numbers.setdefault(thing, len(numbers))


def key(poly: Poly, labels: Labels, depth: int = 0) -> int:
    if poly.free.isdisjoint(labels):
        return _numbered(poly)
    workspace().spend(len(poly.terms))
    return _numbered(
        frozenset(
            (tuple(sorted((_atom_key(a, labels, depth), e) for a, e in factors)), weight)
            for factors, weight in poly.terms.items()
        )
    )


def _atom_key(of: Atom, labels: Labels, depth: int) -> int:
    if of.free.isdisjoint(labels):
        return -of.id
    if of.op == "variable":
        return _numbered(("bound", labels[of.name]))
    if of.bound:
        return _binder_key(of, labels, depth + 1)
    return min(
        _numbered((of.op, name, *(key(arg, labels, depth) for arg in args)))
        for name, args in of.forms
    )


def _binder_key(of: Atom, labels: Labels, depth: int) -> int:
    def marked(marks: Mapping[Atom, Hashable]) -> int:
        inner = {**labels, **{v.name: (depth, mark) for v, mark in marks.items()}}
        return _numbered(tuple(key(arg, inner, depth) for arg in of.args))

    def kind(variable: Atom) -> int:
        name, ends, like = domain_of(variable)
        return _numbered((name, like, variable.shape, *(key(end, labels, depth) for end in ends)))

    kinds = {v: kind(v) for v in of.bound}
    orders: Iterable[Iterable[Atom]] = [of.bound]
    if of.op == "sum" and len(of.bound) > 1:
        colours = {v: (kinds[v], marked({**kinds, v: "this"})) for v in of.bound}
        ties = groupby(sorted(of.bound, key=colours.__getitem__), key=colours.__getitem__)
        choices = [list(islice(permutations(tied), MOST_LABELLINGS)) for _, tied in ties]
        orders = map(chain.from_iterable, islice(product(*choices), MOST_LABELLINGS))
    return min(
        _numbered((of.op, marked({v: at for at, v in enumerate(order)}), *map(kinds.get, order)))
        for order in map(tuple, orders)
    )
