"""From normal forms back to terms that a person can read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, count

from derive.algebra.core import normal
from derive.algebra.core.arrays import words
from derive.algebra.core.scalars import indicators, powers, rational, signs
from derive.algebra.form.letters import (
    Letter,
    Word,
    as_element,
    rotations,
    transpose,
    unit,
    variable_of,
    word_of,
)
from derive.algebra.form.poly import (
    HALF,
    UNIT,
    Atom,
    Monomial,
    Poly,
    Rational,
    add,
    collect,
    domain_of,
    index_up_to,
    monomial,
    only,
    split,
)
from derive.algebra.form.rewriting import at as at_value
from derive.algebra.form.rewriting import opened
from derive.algebra.form.workspace import GiveUp, workspace
from derive.terms import (
    ONE,
    SUPPORT,
    ZERO,
    Label,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    shape,
    subterms,
)
from derive.terms.operators import BINDERS, EIGENVALUES, FUNCTIONS

Index = Atom | None


def _sum(terms: Sequence[Term]) -> Term:
    ordered = sorted(terms, key=lambda term: term.op == "neg")
    return ZERO if not terms else ordered[0] if len(terms) == 1 else call("add", *ordered)


def _product(terms: Sequence[Term]) -> Term:
    flat = [
        x
        for term in terms
        for x in (term.args if term.op == "mul" and not any(map(shape, term.args)) else [term])
        if x != ONE
    ]
    return ONE if not flat else flat[0] if len(flat) == 1 else call("mul", *flat)


def _scaled(scale: Term, term: Term) -> Term:
    if scale.op == "neg":
        return -_scaled(scale.args[0], term)
    if term.op == "neg":
        return -_scaled(scale, term.args[0])
    return _product([scale, term])


def _power(base: Term, exponent: Rational) -> Term:
    if exponent == HALF and not shape(base):
        return call("sqrt", base)
    return base if exponent == 1 else base ** Num(exponent)


class Reader:
    """Writes normal forms with the symbols, the families and the index names of a term."""

    def __init__(self, source: Term) -> None:
        parts = list(subterms(call("tuple", source, *workspace().facts.propositions)))
        symbols = [part for part in parts if isinstance(part, Sym)]
        symbols += [
            s for part in symbols for size in part.shape for s in free_symbols(size).values()
        ]
        free = free_symbols(source)
        self.symbols: dict[str, Sym] = {part.name: part for part in reversed(symbols)} | dict(free)
        self.order = {name: at for at, name in enumerate(free)}
        self.taken = {
            *free,
            *(s.name for p in symbols for size in p.shape for s in free_symbols(size).values()),
        }
        self.habits = [part.args[:2] for part in parts if part.op in BINDERS]
        own = [
            part
            for part in subterms(source)
            if part.op != "index" and part.op not in ("derivative", "at")
        ]
        bare = {arg.name for part in own for arg in part.args if isinstance(arg, Sym)}
        self.families = {
            part.args[0].name
            for part in parts
            if part.op == "index" and isinstance(part.args[0], Sym)
        } - bare

    def array(self, poly: Poly, indices: Sequence[Atom]) -> Term:
        """The array with this entry at the indices."""
        if not indices or not poly:
            return self.scalar(poly)
        if len(indices) > 2:
            return self._bound("array", indices[0], lambda: self.array(poly, indices[1:]))
        i, j = (
            None if domain_of(k).ends[1] == UNIT else k for k in (*indices, index_up_to(UNIT))[:2]
        )
        names = {index.name for index in indices}
        parts = collect(poly, lambda base: not names.isdisjoint(base.free))
        terms = []
        for factors, weight in parts.items():
            if (matrix := self._matrix(factors, i, j)) is None:
                return self._bound("array", indices[0], lambda: self.array(poly, indices[1:]))
            terms.append(_scaled(self.scalar(weight), matrix))
        return _sum(terms)

    def scalar(self, poly: Poly) -> Term:
        if len(poly.terms) > 1 and not any(
            a.op in ("log", "sum", "entry", "trace") for a in poly.atoms()
        ):
            weight, factors = rational.factorise(poly)
            factored, plain = self._monomial(factors, weight), self._expanded(poly)
            return min(plain, factored, key=lambda term: term.size)
        return self._expanded(poly)

    def _expanded(self, poly: Poly) -> Term:
        def is_compound(base: Atom) -> bool:
            return base.op in ("log", "sum", "entry", "trace", "expect") and not as_element(base)

        terms = []
        for factors, weight in collect(poly, is_compound).items():
            if factors and len(weight.terms) > 1:
                terms.append(_scaled(self.scalar(weight), self._monomial(factors, 1)))
            else:
                ordered = sorted(weight.terms.items(), key=lambda term: not term[0])
                terms += [self._monomial(rest + factors, scale) for rest, scale in ordered]
        return _sum(terms)

    def _monomial(self, factors: Monomial, weight: Rational) -> Term:
        exponentials, others = split(factors, lambda base: base.op in ("exp", "parity"))
        others = tuple(sorted(others, key=self._precedence))
        compound, plain = split(
            others, lambda base: base.op in ("sum", "entry", "trace") and not as_element(base)
        )
        above = [_power(self._atom(a), e) for a, e in plain if e > 0]
        below = [_power(self._atom(a), -e) for a, e in others if e < 0]
        top = _product([Num(abs(weight.numerator)), *above, *self._exponentials(exponentials)])
        bottom = _product([Num(weight.denominator), *below])
        scale = top if bottom == ONE else top / bottom
        tail = [_power(self._atom(a), e) for a, e in compound if e > 0]
        term = _product([scale, *tail])
        if tail and any(e < 0 for _, e in compound):
            term = _product([top, *tail]) / bottom
        return -term if weight < 0 else term

    def _precedence(self, factor: tuple[Atom, Rational]) -> tuple[int, int]:
        base = factor[0]
        kind = {"prime": 0, "pi": 1, "variable": 2, "entry": 3, "group": 4}.get(base.op, 5)
        return kind, min((self.order.get(name, -1) for name in base.free), default=-1)

    def _exponentials(self, factors: Monomial) -> list[Term]:
        """Powers with symbolic exponents, then what is left of the exponential."""
        flips, growth = split(factors, lambda base: base.op == "parity")
        flipped = add(base.args[0] for base, _ in flips)
        terms, rest = [], []
        for logs, weight in collect(powers.exponent_of(growth), lambda a: a.op == "log").items():
            if (log := Poly({logs: 1}).atom) is None:
                rest.append(weight * Poly({logs: 1}))
                continue
            base = only(log.args[0])
            sign = weight * powers.count_negative(1, ((base, 1),))
            if sign.terms.keys() <= flipped.terms.keys() and signs.is_integer(sign):
                flipped -= Poly(dict.fromkeys(sign.terms, 1))
                terms.append(self._atom(base) ** self.scalar(weight))
            else:
                terms.append(self._unsigned(base) ** self.scalar(weight))
        if flipped:
            terms.append(Num(-1) ** self.scalar(flipped))
        return [*terms, call("exp", self.scalar(add(rest)))] if rest else terms

    def _unsigned(self, base: Atom) -> Term:
        term = self._atom(base)
        return call("abs", term) if signs.atom_sign(base) & signs.NEGATIVE else term

    def _atom(self, base: Atom) -> Term:
        if base.op == "log":
            return call("log", self._unsigned(only(base.args[0])))
        if base.op in (*FUNCTIONS, "pow", "pi", "infinity", "rank", *EIGENVALUES):
            return call(base.op, *map(self._argument, base.args))
        if base.op not in _WRITERS:
            raise GiveUp
        return _WRITERS[base.op](self, base)

    def _argument(self, poly: Poly) -> Term:
        if (array := poly.atom) and array.op == "table":
            bound, (body,) = opened(array)
            return self.array(body, bound)
        return self.scalar(poly)

    def _variable(self, base: Atom) -> Term:
        if base.name not in self.symbols:
            raise GiveUp
        return self.symbols[base.name]

    def _bound(self, op: str, variable: Atom, body: Callable[[], Term]) -> Term:
        kind, ends, like = domain_of(variable)
        domain: Term = SUPPORT if kind == "support" else call(kind, *map(self.scalar, ends))
        if kind == "point":
            domain = domain.args[0]
        usual = [x.name for x, where in self.habits if where == domain and isinstance(x, Sym)]
        letters = "ijkl" if kind == "range" else "xtuv"
        spare = (letter + "'" * primes for primes in count() for letter in letters)
        name = like or next(n for n in chain(usual, spare) if n not in self.taken)
        written = self.symbols[variable.name] = Sym(name, tuple(map(self.scalar, variable.shape)))
        before, self.taken = self.taken, self.taken | {name}
        inner = body()
        self.taken = before
        binder = "integral" if (op, kind) == ("sum", "interval") else op
        return call(binder, written, domain, inner)

    def _nested(self, bound: Sequence[Atom], body: Callable[[], Term]) -> Term:
        if not bound:
            return body()
        return self._bound("sum", bound[0], lambda: self._nested(bound[1:], body))

    def _binder(self, base: Atom) -> Term:
        bound, (body, *place) = opened(base)
        if base.op == "sum":
            return self._nested(*self._summand(bound, body, None, None))
        term = self._bound(base.op, bound[0], lambda: self.scalar(body))
        return call("index", term, *map(self.scalar, place)) if place else term

    def _summand(
        self, bound: list[Atom], body: Poly, i: Index, j: Index
    ) -> tuple[list[Atom], Callable[[], Term]]:
        indices = [k or index_up_to(UNIT) for k in (i, j)][: 2 if j else int(bool(i))]
        return bound, lambda: self.array(body, indices)

    def _is_family(self, letter: Letter) -> bool:
        """Do the rows of this letter's base count the members of a family?"""
        variable = variable_of(letter)
        return variable.name in self.families and len(variable.shape) <= 2 and letter.power == 1

    def _over_members(self, base: Atom) -> tuple[list[Atom], Poly]:
        """An entry or a trace, cut where it sums over the members of a family."""
        word = word_of(base)
        pairs = zip(word, word[1:] + word[:1] * (base.op == "trace"), strict=False)
        for at, (left, right) in enumerate(pairs, 1):
            if (self._is_family(left) and left.transposed) or (
                self._is_family(right) and not right.transposed
            ):
                k = index_up_to(left.columns)
                if base.op == "trace":
                    return [k], words.entry(word[at:] + word[:at], k.poly, k.poly)
                i, j = base.args[:2]
                return [k], words.entry(word[:at], i, k.poly) * words.entry(word[at:], k.poly, j)
        return [], base.poly

    def _matrix(self, factors: Monomial, i: Index, j: Index) -> Term | None:
        """A product of atoms that all depend on i or j, as a matrix."""
        for base, times in factors:
            if times == 1 and base.op in ("entry", "sum"):
                bound, inner = self._over_members(base) if base.op == "entry" else _open(base)
                if bound and self._keeps_out(bound, i, j):
                    body = inner * monomial((*factors, (base, -1)))
                    if (
                        base.op == "entry"
                        and len(word_of(base)) > 2
                        and (word := self._as_word(factors, i, j))
                    ):
                        return self._word(word)
                    return self._nested(*self._summand(bound, body, i, j))
        word = self._as_word(factors, i, j)
        if word is not None:
            return self._word(word) if word else call("identity", self.scalar(domain_of(i).ends[1]))  # type: ignore[arg-type]
        return self._special(factors, i, j)

    def _keeps_out(self, bound: list[Atom], i: Index, j: Index) -> bool:
        names = {index.name for index in (i, j) if index}
        return all(names.isdisjoint(end.free) for v in bound for end in domain_of(v).ends)

    def _as_word(self, factors: Monomial, i: Index, j: Index) -> Word | None:
        found = words.as_words(Poly({factors: 1}), i, j)
        return next(iter(found)) if found else None

    def _special(self, factors: Monomial, i: Index, j: Index) -> Term | None:
        """A diagonal matrix, or the expectation of a matrix."""
        if i and j and domain_of(i) == domain_of(j):
            delta = only(indicators.is_zero(i.poly - j.poly))
            if (delta, 1) in factors:
                return call("diag", self.array(at_value(Poly({factors: 1}), j, i.poly), [i]))
        if i and j and not any({i.name, j.name} <= base.free for base, _ in factors):
            left, right = split(factors, lambda base: i.name in base.free)
            return self.array(Poly({left: 1}), [i]) * self.array(Poly({right: 1}), [j]).T
        if (single := Poly({factors: 1}).atom) and single.op == "expect":
            inner = self._summand([], single.args[0], i, j)[1]()
            return call("expect", inner, *self._held(single))
        return None

    def _held(self, expectation: Atom) -> list[Term]:
        return [self._argument(one.args[0]) for one in expectation.args[1].atoms()]

    def _word(self, word: Word) -> Term:
        """Neighbours that pick a member of a family, or sum over its members, are read together."""
        terms: list[Term] = []
        at = 0
        while at < len(word):
            pair = word[at : at + 2]
            joined = self._pair(*pair) if len(pair) == 2 else None
            terms.append(self._letter(word[at]) if joined is None else joined)
            at += 1 if joined is None else 2
        return terms[0] if len(terms) == 1 else call("mul", *terms)

    def _pair(self, left: Letter, right: Letter) -> Term | None:
        if left.base.op == "unit" and left.transposed and right.columns != UNIT:
            column = self._pair(right.T, left.T)
            return column.T if column else None
        if right.base.op == "unit" and not right.transposed and left.transposed and left.power == 1:
            return call("index", self._letter(left.T), self.scalar(right.base.args[1]))
        if not (
            (self._is_family(left) and left.transposed)
            or (self._is_family(right) and not right.transposed)
        ):
            return None
        k, i, j = (index_up_to(size) for size in (left.columns, left.rows, right.columns))
        a, b = normal.place_of([i, j])
        body = words.entry((left,), a, k.poly) * words.entry((right,), k.poly, b)
        if a == UNIT and b != UNIT:
            return self._bound("sum", k, lambda: self.array(body, [j])).T
        return self._bound("sum", k, lambda: self.array(body, [i, j][: (a != UNIT) + (b != UNIT)]))

    def _letter(self, letter: Letter) -> Term:
        base = letter.base
        if base.op == "table":
            term = self._argument(base.poly)
        elif base.op == "ones":
            term = call("ones", self.scalar(base.args[0]))
        elif base.op == "unit":
            term = call(
                "index", call("identity", self.scalar(base.args[0])), self.scalar(base.args[1])
            )
        else:
            term = self._variable(only(base.args[0]))
            term = call("index", term, *map(self.scalar, base.args[1:])) if base.args[1:] else term
        return _power(term.T if letter.transposed else term, letter.power)

    def _entry(self, base: Atom) -> Term:
        if element := as_element(base):
            return call("index", self._variable(element[0]), *map(self.scalar, element[1]))
        bound, body = self._over_members(base)
        if bound:
            return self._nested(bound, lambda: self.scalar(body))
        word = word_of(base)
        if base.op == "trace":
            turns = rotations(word) + rotations(transpose(word))
            return call("trace", self._word(min(turns, key=self._ugliness)))
        i, j = base.args[:2]
        if word[0].rows != UNIT and self._is_family(word[0]):
            word, i = (unit(word[0].rows, i).T, *word), UNIT
        if word[-1].columns != UNIT and self._is_family(word[-1]):
            word, j = (*word, unit(word[-1].columns, j)), UNIT
        if word[0].rows == UNIT and (
            word[-1].columns != UNIT or self._ugliness(transpose(word)) < self._ugliness(word)
        ):
            word, i, j = transpose(word), j, i
        place = [k for k, size in ((i, word[0].rows), (j, word[-1].columns)) if size != UNIT]
        return (
            call("index", self._word(word), *map(self.scalar, place)) if place else self._word(word)
        )

    def _ugliness(self, word: Word) -> tuple[int, list[int]]:
        names = (variable_of(letter).name for letter in word)
        return sum(x.transposed for x in word), [self.order.get(name, 0) for name in names]

    def _indicator(self, base: Atom) -> Term:
        (gap,) = base.args
        above = Poly({factors: c for factors, c in gap.terms.items() if c > 0})
        order = "=" if base.op == "is_zero" else "<"
        return call("indicator", call(order, self.scalar(above - gap), self.scalar(above)))

    def _apply(self, base: Atom) -> Term:
        (name, arity), (taken, *args) = base.name, base.args
        if taken != UNIT or name not in self.symbols:
            raise GiveUp
        term = call("apply", self.symbols[name], *map(self._argument, args[:arity]))
        return call("index", term, *map(self.scalar, args[arity:])) if args[arity:] else term

    def _joint(self, base: Atom) -> Term:
        if base.args[1] != UNIT:
            raise GiveUp
        outcomes = base.args[0].atoms()
        parts = (call("outcome", Label(o.name), *map(self._argument, o.args)) for o in outcomes)
        return call("joint", Label(base.name), *parts)


def _open(base: Atom) -> tuple[list[Atom], Poly]:
    bound, (body,) = opened(base)
    return bound, body


_WRITERS: dict[str, Callable[[Reader, Atom], Term]] = {
    "variable": Reader._variable,
    "prime": lambda reader, base: Num(base.name),
    "group": lambda reader, base: reader._expanded(base.args[0]),
    "det": lambda reader, base: call("det", reader._letter(Letter(only(base.args[0])))),
    "expect": lambda reader, base: call("expect", reader.scalar(base.args[0]), *reader._held(base)),
    "apply": Reader._apply,
    "joint": Reader._joint,
    **dict.fromkeys(["entry", "trace"], Reader._entry),
    **dict.fromkeys(["is_zero", "is_positive"], Reader._indicator),
    **dict.fromkeys(["sum", "product", "limit", "maximum", "argmax"], Reader._binder),
}
