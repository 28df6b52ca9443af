"""Bring a term into a sum of products, with the steps that a lecturer takes without comment.

Like terms and like factors merge, transposes move inwards, factors leave the sums that they do not
depend on, and the logarithm of a product becomes a sum. Brackets stay shut, unless they hold a
symbol that the caller asks to open.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd

from derive.solver.forms.matrix_products import cancelled, inverse, square_blocks
from derive.solver.forms.products import (
    EULER,
    HALF,
    MINUS_ONE,
    Power,
    Product,
    chain,
    is_inner,
    key,
    mentions,
    write,
)
from derive.solver.forms.signs import Signs
from derive.solver.obstacles import Unsolved
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Facts,
    Num,
    Term,
    call,
    map_args,
    name_of,
    shape,
    substitute,
)
from derive.terms.shapes import rows_and_columns, same_size

Sum = list[Product]
_LARGEST_POWER = 40
_LARGEST_EXPANSION = 4  # the highest power of a bracket that is multiplied out


class Tidy:
    """Call it on a term, or ask for the term's `products`."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.signs = facts, Signs(facts)
        self.opened: frozenset[str] = frozenset()
        self.shut = self
        self._known: dict[Term, Sum] = {}

    def knowing(self, *propositions: Term) -> Tidy:
        return Tidy(self.facts.plus(*propositions))

    def opening(self, names: Iterable[str]) -> Tidy:
        """The same, but multiplying out the brackets that hold these symbols."""
        other = Tidy(self.facts)
        other.signs, other.opened, other.shut = self.signs, frozenset(names), self.shut
        return other

    def __call__(self, term: Term) -> Term:
        return write(self.products(term))

    def products(self, term: Term) -> Sum:
        if isinstance(term, Num):
            return [Product(term.value)] if term.value else []
        if term not in self._known:
            rule = _RULES.get(term.op)
            self._known[term] = (
                rule(self, *term.args) if rule else [_atom(map_args(term, self.shut))]
            )
        return self._known[term]

    def factor(self, term: Term) -> Product:
        """The term as one product, in brackets if need be."""
        return _bracketed(self.products(term))

    def scaled(self, term: Term, factor: Term) -> Term:
        """Each term of the sum, multiplied from the left."""
        return self(call("add", ZERO, *(factor * write([p]) for p in self.products(term))))

    def spread(self, term: Term, names: Collection[str]) -> Iterator[Product]:
        """The products, with each weight that is free of the names moved into its bracket."""
        for product in self.products(term):
            weight, rest = product.split(names)
            if (bracket := write([rest])).op == "add":
                yield from (self.times(weight, inner) for inner in self.spread(bracket, names))
            else:
                yield product

    def part(self, term: Term, names: Collection[str]) -> Term:
        """The terms of the sum that depend on the names."""
        return write([p for p in self.spread(term, names) if mentions(write([p]), names)])

    def grouped(self, term: Term, names: Collection[str]) -> list[tuple[Term, Product]]:
        """Each distinct way in which the term depends on the names, after its scalar weight."""
        groups: dict[Hashable, tuple[Sum, Product]] = {}
        for product in self.spread(term, names):
            weight, rest = product.split(names)
            groups.setdefault(self._key(rest), ([], rest))[0].append(weight)
        return [(write(weights), rest) for weights, rest in groups.values()]

    def as_map(self, product: Product, names: Collection[str]) -> Product:
        """Rewrite (x^T w) v as v x^T w, so that the factor with the names comes last."""
        if product.word and len(shape(product.word[-1])) != 1:
            return product
        for base, exponent in product.powers:
            if is_inner(base) and exponent == ONE and mentions(base, names):
                word = base.args if mentions(base.args[-1], names) else self.flipped(base.args)
                others = tuple(power for power in product.powers if power[0] != base)
                return Product(product.number, others, (*product.word, *word))
        return product

    def flipped(self, word: Sequence[Term]) -> tuple[Term, ...]:
        """The transpose of a word."""
        return tuple(self._transposed(factor) for factor in reversed(word))

    def _transposed(self, factor: Term) -> Term:
        if factor.op == "transpose":
            return factor.args[0]
        if factor.op == "sum" and len(shape(factor)) == 2:
            return call("sum", *factor.args[:2], self.shut(factor.args[2].T))
        return factor if self.is_symmetric(factor) else factor.T

    def is_symmetric(self, factor: Term) -> bool:
        if len(shape(factor)) != 2 or not same_size(*shape(factor)):
            return False
        if factor.op in ("pow", "sum"):
            return self.is_symmetric(factor.args[0 if factor.op == "pow" else 2])
        if factor.op in ("add", "mul", "neg"):
            mirrored = (p.scaled(-1) for p in self.shut.transposed_terms(factor))
            return not self._merged([*self.shut.products(factor), *mirrored])
        return factor.op in ("identity", "diag") or self.facts.has(name_of(factor), "symmetric")

    def _key(self, product: Product) -> Hashable:
        powers = frozenset((self.base_key(b), key(e)) for b, e in product.powers)
        return powers, self.word_key(product.word)

    def word_key(self, word: Sequence[Term]) -> Hashable:
        return tuple(map(key, word))

    def base_key(self, base: Term) -> Hashable:
        """A scalar equals its transpose, and a trace does not mind where its cycle starts."""
        if is_inner(base):
            return frozenset(key(chain(word)) for word in (base.args, self.flipped(base.args)))
        if base.op == "trace" and base.args[0].op == "mul":
            word = base.args[0].args
            cycles = (w[i:] + w[:i] for w in (word, self.flipped(word)) for i in range(len(w)))
            return "trace", frozenset(key(chain(cycle)) for cycle in cycles)
        return key(base)

    def _merged(self, products: Iterable[Product]) -> Sum:
        like: dict[Hashable, Product] = {}
        for product in products:
            first = like.get(name := self._key(product), product.scaled(0))
            like[name] = first._replace(number=first.number + product.number)
        return [product for product in like.values() if product.number]

    def times(self, left: Product, right: Product) -> Product:
        word, powers = list(left.word), [*left.powers, *right.powers]
        for factor in right.word:
            word = cancelled([*word, factor])
            rows = [i for i, f in enumerate(word) if rows_and_columns(shape(f))[0] == ONE]
            if rows and len(shape(word[-1])) == 1:
                powers.append((chain(word[rows[-1] :]), ONE))
                del word[rows[-1] :]
        like: dict[Hashable, Power] = {}
        for base, exponent in powers:
            first, so_far = like.get(name := self.base_key(base), (base, ZERO))
            like[name] = first, self.shut(so_far + exponent)
        number, kept = left.number * right.number, []
        for base, exponent in like.values():
            if isinstance(base, Num) and (whole := _whole(exponent)) is not None:
                number *= base.value**whole
            elif exponent != ZERO:
                kept.append((base, exponent))
        return Product(number, tuple(kept), tuple(word))

    def _add(self, *parts: Term) -> Sum:
        return self._merged(product for part in parts for product in self.products(part))

    def _neg(self, term: Term) -> Sum:
        return [product.scaled(-1) for product in self.products(term)]

    def _mul(self, *factors: Term) -> Sum:
        total = [Product()]
        for factor in factors:
            parts = (
                self.products(factor) if mentions(factor, self.opened) else [self.factor(factor)]
            )
            total = self._merged(self.times(left, right) for left in total for right in parts)
        return [part for product in total for part in self._unbracketed(product)]

    def _unbracketed(self, product: Product) -> Sum:
        """A bracket that nothing multiplies is no bracket."""
        factors = [*(b if e == ONE else ONE for b, e in product.powers), *product.word]
        if abs(product.number) == 1 and len(factors) == 1 and factors[0].op == "add":
            return [part.scaled(product.number) for part in self.products(factors[0])]
        return [product] if product.number else []

    def _pow(self, base: Term, exponent: Term) -> Sum:
        exponent = self.shut(exponent)
        whole = _whole(exponent) or 0
        if whole == 2 and base.op == "norm" and base.args[1] == TWO:
            return self._trace(base.args[0].T * base.args[0])
        if whole > 0 and (shape(base) or (whole <= _LARGEST_EXPANSION and self._opens(base))):
            return self._mul(*[base] * whole)
        product = self.shut.factor(base)
        if not product.number:
            return [] if whole > 0 else [_atom(ZERO**exponent)]
        if not shape(base):
            return self._unbracketed(self._raised(product, exponent))
        if exponent != MINUS_ONE:
            return (
                self._mul(*[base**-1] * -whole) if whole else [_atom(self.shut(base) ** exponent)]
            )
        scalars = self._raised(product._replace(word=()), exponent)
        return self._unbracketed(self.times(scalars, Product(word=inverse(product.word))))

    def _opens(self, term: Term) -> bool:
        return mentions(term, self.opened) and len(self.products(term)) > 1

    def _raised(self, product: Product, exponent: Term) -> Product:
        """Only a whole power passes to every factor; any power passes to the positive ones."""
        if (whole := _whole(exponent)) is not None:
            number, powers = product.number**whole, list(product.powers)
        else:
            number, powers = Fraction(1), self._positive_powers(product)
        raised = tuple((base, self.shut(power * exponent)) for base, power in powers)
        return self.times(Product(number), Product(powers=raised))

    def _positive_powers(self, product: Product) -> list[Power]:
        """A positive product, as powers of positive bases."""
        sure = [(b, e) for b, e in product.powers if _whole(e) is None or self.signs.positive(b)]
        size = abs(product.number)
        rest = Product(product.number / size, tuple(p for p in product.powers if p not in sure))
        numbers = [(Num(size.numerator), ONE), (Num(size.denominator), MINUS_ONE)]
        if rest.number == 1 and len(rest.powers) == 1 and (_whole(rest.powers[0][1]) or 0) % 2:
            return [power for power in (*numbers, *product.powers) if power[0] != ONE]
        return [power for power in (*numbers, *sure, (write([rest]), ONE)) if power[0] != ONE]

    def _exp(self, term: Term) -> Sum:
        """Each logarithm in the exponent comes down as a power."""
        if shape(term):
            return [_atom(call("exp", self.shut(term)))]
        kept, factors = [], []
        for product in self.shut.products(term):
            logs = [(b, e) for b, e in product.powers if b.op == "log" and e == ONE]
            if len(logs) == 1:
                weight = Product(product.number, tuple(p for p in product.powers if p != logs[0]))
                factors.append(logs[0][0].args[0] ** write([weight]))
            else:
                kept.append(product)
        rest = Product(powers=((EULER, write(kept)),) if kept else ())
        return self._unbracketed(self.times(self.factor(chain(factors)), rest))

    def _log(self, term: Term) -> Sum:
        product, parts = self.shut.factor(term), []
        if not product.number or shape(term):
            return [_atom(call("log", self.shut(term)))]
        for base, exponent in self._positive_powers(product):
            if base == EULER:
                parts += self.products(exponent)
            elif base.op == "product":
                index, domain, body = base.args
                parts += self.products(exponent * call("sum", index, domain, call("log", body)))
            else:
                parts.append(self.times(self.factor(exponent), _atom(call("log", base))))
        return self._merged(parts)

    def transposed_terms(self, term: Term) -> Sum:
        return [p._replace(word=self.flipped(p.word)) for p in self.products(term)]

    def _transpose(self, term: Term) -> Sum:
        if mentions(term, self.opened) or not shape(term):
            return self.transposed_terms(term)
        product = self.factor(term)
        return self._unbracketed(product._replace(word=self.flipped(product.word)))

    def _trace(self, term: Term) -> Sum:
        return self._merged(
            self.times(product._replace(word=()), self._trace_of(product.word))
            for product in self.products(term)
        )

    def _trace_of(self, word: tuple[Term, ...]) -> Product:
        for place, factor in enumerate(word):
            if len(shape(factor)) == 1:
                return self.factor(chain(word[place + 1 :] + word[: place + 1]))
        if word and word[0].op == "identity":
            return self.factor(word[0].args[0])
        return _atom(call("trace", chain(word))) if word else Product()

    def _hadamard(self, *factors: Term) -> Sum:
        left, right = map(self.shut.factor, factors)
        scalars = self.times(left._replace(word=()), right._replace(word=()))
        word = (call("hadamard", chain(left.word), chain(right.word)),)
        return [scalars._replace(word=word) if left.word else scalars] if scalars.number else []

    def _det(self, term: Term) -> Sum:
        if not shape(term):
            return self.products(term)
        product = self.shut.factor(term)
        total = self._raised(product._replace(word=()), shape(term)[0])
        for block in square_blocks(product.word):
            inverted = block.op == "pow" and block.args[1] == MINUS_ONE
            base = call("det", block.args[0] if inverted else block)
            if block.op != "identity":
                total = self.times(total, Product(powers=((base, MINUS_ONE if inverted else ONE),)))
        return [total]

    def _norm(self, term: Term, p: Term) -> Sum:
        if p != TWO:
            return [_atom(call("norm", self.shut(term), p))]
        return self._pow(call("trace", term.T * term), HALF)

    def _index(self, array: Term, *indices: Term) -> Sum:
        if array.op == "array":
            variable, _, body = array.args
            member = substitute(body, {name_of(variable): indices[0]})
            return self._index(member, *indices[1:]) if indices[1:] else self.products(member)
        if array.op == "ones":
            return [Product()]
        return [_atom(call("index", *map(self.shut, (array, *indices))))]

    def _sum(self, index: Term, domain: Term, body: Term) -> Sum:
        if domain.op != "range":
            return [_atom(call("sum", index, domain, self.shut(body)))]
        products = self.products(body)
        return self._merged(part for p in products for part in self._summed(index, domain, p))

    def _summed(self, index: Term, domain: Term, product: Product) -> Sum:
        """The sum of one product, with all that is free of the index taken outside."""
        names = {name_of(index)}
        outside, inside = self._with_exponential_split(product, names).split(names)
        inside = self.as_map(inside, self.opened)
        places = [i for i, factor in enumerate(inside.word) if mentions(factor, names)] or [0, -1]
        start, stop = places[0], places[-1] + 1
        core = write([inside._replace(word=inside.word[start:stop])])
        factors = *inside.word[:start], self._sum_of(index, domain, core), *inside.word[stop:]
        if factors[start].op != "sum" or factors[start].args[2] != core:
            return self._mul(write([outside]), *factors)
        return [reduce(self.times, map(_atom, factors), outside)]

    def _with_exponential_split(self, product: Product, names: Collection[str]) -> Product:
        powers = [power for power in product.powers if power[0] != EULER]
        for exponent in (e for base, e in product.powers if base == EULER):
            terms = list(self.shut.spread(exponent, names))
            for varies in (False, True):
                if some := [p for p in terms if mentions(write([p]), names) == varies]:
                    powers.append((EULER, write(some)))
        return product._replace(powers=tuple(powers))

    def _sum_of(self, index: Term, domain: Term, core: Term) -> Term:
        low, high = domain.args
        if core == ONE:
            return high - low + 1
        if shape(core)[:1] == (ONE,):
            return self._sum_of(index, domain, self.shut(core.T)).T
        if core.op == "add":
            return self(call("sum", index, domain, core))
        if core.op == "sum" and not mentions(core.args[1], {name_of(index)}):
            # The order changes if that frees a factor, as in counting the members of each class.
            inner = self(call("sum", index, domain, core.args[2]))
            if inner.op != "sum":
                return call("sum", *core.args[:2], inner)
        return call("sum", index, domain, core)


def _atom(term: Term) -> Product:
    return Product(word=(term,)) if shape(term) else Product(powers=((term, ONE),))


def _bracketed(products: Sum) -> Product:
    """A number that all terms share stands outside the bracket."""
    if len(products) <= 1:
        return products[0] if products else Product(Fraction(0))
    numerators, denominators = zip(*(p.number.as_integer_ratio() for p in products), strict=True)
    shared = Fraction(gcd(*numerators), gcd(*denominators)) * (-1 if max(numerators) < 0 else 1)
    return _atom(write([product.scaled(1 / shared) for product in products])).scaled(shared)


def _whole(term: Term) -> int | None:
    if isinstance(term, Num) and abs(term.value) > _LARGEST_POWER:
        raise Unsolved(f"An exponent is above the limit of {_LARGEST_POWER}.")
    return int(term.value) if isinstance(term, Num) and term.value.denominator == 1 else None


_RULES: dict[str, Callable[..., Sum]] = {
    "add": Tidy._add,
    "neg": Tidy._neg,
    "mul": Tidy._mul,
    "div": lambda tidy, top, bottom: tidy._mul(top, bottom**-1),
    "pow": Tidy._pow,
    "sqrt": lambda tidy, x: [_atom(call("sqrt", x))] if shape(x) else tidy._pow(x, HALF),
    "exp": Tidy._exp,
    "log": Tidy._log,
    "transpose": Tidy._transpose,
    "trace": Tidy._trace,
    "det": Tidy._det,
    "hadamard": Tidy._hadamard,
    "norm": Tidy._norm,
    "index": Tidy._index,
    "sum": Tidy._sum,
}
