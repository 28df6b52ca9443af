"""Terms: the one language that reading produces and both engines consume.

There are four constructors. `operators.py` lists what a `Call` can be. Terms are immutable and
keep the author's order and brackets. They compare by structure; `span` takes no part in that.

A term may use one part many times, as when definitions are put into each other, and so be far
larger written out than in memory. Nothing here follows a shared part twice: a term is compared by
a digest of its structure, and `size` says what a walk over all of it would cost.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from itertools import count
from operator import is_
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]
Shape: TypeAlias = "tuple[Term, ...]"
Operand: TypeAlias = "Term | int | Fraction"

LARGEST_PRINTED = 20_000  # a term of greater size is printed as dots
_MARKS = {"": 1}  # the bit of each operator that has been met
_NEW_MARK = count(1)


class Term:
    """Arithmetic on terms builds calls, without simplifying."""

    __slots__ = ("digest", "span")
    __match_args__: tuple[str, ...] = ()
    digest: bytes
    span: Span | None
    op: str = ""
    args: tuple[Term, ...] = ()
    size: int = 1  # its nodes, with a shared part counted each time that it is used
    marks: int = 1  # a bit for the `op` of each of those

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.digest == other.digest

    def _fields(self) -> list[object]:
        return [getattr(self, name) for name in self.__match_args__]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (*self._fields(), self.span)

    def at(self, span: Span | None) -> Term:
        """The same term, written at another place."""
        return type(self)(*self._fields(), span)  # type: ignore[call-arg]

    def __add__(self, other: Operand) -> Term:
        return call("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return call("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return call("add", self, call("neg", other))

    def __rsub__(self, other: Operand) -> Term:
        return call("add", other, -self)

    def __mul__(self, other: Operand) -> Term:
        return call("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return call("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return call("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return call("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return call("pow", self, other)

    def __rpow__(self, other: Operand) -> Term:
        return call("pow", other, self)

    def __neg__(self) -> Term:
        return call("neg", self)

    @property
    def T(self) -> Term:
        return call("transpose", self)


class Num(Term):
    """An exact rational number. Zero also stands for a zero vector or matrix."""

    __slots__ = ("ratio", "value")
    __match_args__ = ("value",)

    def __init__(self, value: int | Fraction, span: Span | None = None) -> None:
        self.value = value if isinstance(value, Fraction) else Fraction(value)
        self.ratio = value.as_integer_ratio()
        self.digest, self.span = _digest_of_leaf("number {:x}/{:x}".format(*self.ratio)), span

    def __repr__(self) -> str:
        return str(self.value)


class Sym(Term):
    """A real variable, named by its LaTeX. Within one claim a name has one shape.

    Shapes are as in numpy: `()` a scalar, `(d,)` a column, `(m, n)` a matrix. A family is an
    array with its indices first, so vectors x_1..x_n have shape `(n, d)`.
    """

    __slots__ = ("name", "shape")
    __match_args__ = ("name", "shape")

    def __init__(self, name: str, shape: Shape = (), span: Span | None = None) -> None:
        self.name, self.shape = name, shape
        self.digest, self.span = _digest_of_leaf("symbol " + name, *shape), span

    def __repr__(self) -> str:
        return self.name


class Label(Term):
    """A name that stands for no value, so substitution passes it by."""

    __slots__ = ("name",)
    __match_args__ = ("name",)

    def __init__(self, name: str, span: Span | None = None) -> None:
        self.name = name
        self.digest, self.span = _digest_of_leaf("label " + name), span

    def __repr__(self) -> str:
        return f"'{self.name}'"


class Call(Term):
    """An operator applied to terms. It remembers its subterms, shape and symbols."""

    __slots__ = ("args", "known_parts", "known_shape", "known_symbols", "marks", "op", "size")
    __match_args__ = ("op", "args")

    def __init__(self, op: str, args: tuple[Term, ...] = (), span: Span | None = None) -> None:
        marks = _MARKS.get(op) or _MARKS.setdefault(op, 1 << next(_NEW_MARK))
        size, text = 1, f"call {op}:".encode()
        for arg in args:
            size += arg.size
            marks |= arg.marks
            text += arg.digest
        self.op, self.args, self.span, self.size, self.marks = op, args, span, size, marks
        self.digest = blake2b(text, digest_size=16).digest()
        self.known_parts: tuple[Term, ...] | None = None
        self.known_shape: Shape | None = None
        self.known_symbols: dict[str, Sym] | None = None

    def __repr__(self) -> str:
        args = ["..."] if self.size > LARGEST_PRINTED else map(repr, self.args)
        return f"{self.op}({', '.join(args)})"


@lru_cache(maxsize=4096)
def _digest_of_leaf(head: str, *sizes: Term) -> bytes:
    text = f"{len(sizes)} {head}".encode(errors="surrogatepass")
    return blake2b(text + b"".join([size.digest for size in sizes]), digest_size=16).digest()


@lru_cache(maxsize=4096)
def _marked(marks: int) -> frozenset[str]:
    return frozenset([op for op, mark in list(_MARKS.items()) if mark & marks])


def call(op: str, *args: Operand, span: Span | None = None) -> Call:
    """Build a call, turning plain numbers into terms."""
    return Call(op, tuple([a if isinstance(a, Term) else Num(a) for a in args]), span)


def subterms(term: Term) -> tuple[Term, ...]:
    """The term and all inside it, outermost and leftmost first. A shared call is listed once."""
    if not isinstance(term, Call):
        return (term,)
    if term.known_parts is None:
        found: list[Term] = []
        pending, seen = list(term.args[::-1]), set()
        while pending:
            if id(current := pending.pop()) not in seen:
                found.append(current)
                if current.args:
                    seen.add(id(current))
                    pending += current.args[::-1]
        term.known_parts = tuple(found)
    return (term, *term.known_parts)


def operators_in(term: Term) -> frozenset[str]:
    """The `op` of each subterm, which is empty for numbers, symbols and labels."""
    return _marked(term.marks)


def operands(term: Term, operators: Mapping[str, int | None]) -> list[Term]:
    """The distinct terms that these operators join, at any depth, leftmost first. Under each
    operator stands how many of its arguments count, or None for all."""
    found: dict[Term, bool] = {}
    pending = [term]
    while pending:
        if (current := pending.pop()) not in found:
            found[current] = current.op not in operators
            pending += current.args[: operators.get(current.op, 0)][::-1]
    return [part for part, is_operand in found.items() if is_operand]


def summands(term: Term) -> list[Term]:
    """Each with its sign: a, -b and c for `a - (b - c)`."""
    if term.op == "neg":
        return [x.args[0] if x.op == "neg" else -x for x in summands(term.args[0])]
    return [x for arg in term.args for x in summands(arg)] if term.op == "add" else [term]


def contains(term: Term, *operators: str) -> bool:
    return not _marked(term.marks).isdisjoint(operators)


def map_args(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with each direct argument changed."""
    if not term.args:
        return term
    args = tuple(map(change, term.args))
    return term if all(map(is_, args, term.args)) else Call(term.op, args, term.span)


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """Change every subterm, innermost first. This ignores binding: see `substitute`."""
    return _rewritten(term, change, {})


def _rewritten(term: Term, change: Callable[[Term], Term], done: dict[int, Term]) -> Term:
    if not term.args:
        return change(term)
    if id(term) not in done:
        done[id(term)] = change(map_args(term, lambda arg: _rewritten(arg, change, done)))
    return done[id(term)]


ZERO, ONE, TWO = Num(0), Num(1), Num(2)
PI, INFINITY, TRUE = Call("pi"), Call("infinity"), Call("true")
SUPPORT, REALS = Call("support"), Call("interval", (-INFINITY, INFINITY))
