"""Terms: the one language that reading produces and both engines consume.

There are four constructors. `operators.py` lists what a `Call` can be. Terms are immutable and
keep the author's order and brackets. They compare by structure; `span` takes no part in that.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from operator import is_
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]
Shape: TypeAlias = "tuple[Term, ...]"
Operand: TypeAlias = "Term | int | Fraction"


class Term:
    """Arithmetic on terms builds calls, without simplifying."""

    __slots__ = ("_hash", "_key", "span")
    _key: tuple[object, ...]
    _hash: int
    span: Span | None
    op: str = ""
    args: tuple[Term, ...] = ()

    def _identify(self, key: tuple[object, ...], span: Span | None) -> None:
        self._key, self._hash, self.span = key, hash(key), span

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Term) and self._hash == other._hash and self._key == other._key
        )

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (*self._key[1:], self.span)

    def at(self, span: Span | None) -> Term:
        """The same term, written at another place."""
        return type(self)(*self._key[1:], span)  # type: ignore[call-arg]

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

    __slots__ = ("value",)
    __match_args__ = ("value",)

    def __init__(self, value: int | Fraction, span: Span | None = None) -> None:
        self.value = Fraction(value)
        whole = value.denominator == 1  # an int is much quicker to hash and compare
        self._identify((0, value.numerator if whole else value), span)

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
        self._identify((1, name, shape), span)

    def __repr__(self) -> str:
        return self.name


class Label(Term):
    """A name that stands for no value, so substitution passes it by."""

    __slots__ = ("name",)
    __match_args__ = ("name",)

    def __init__(self, name: str, span: Span | None = None) -> None:
        self.name = name
        self._identify((2, name), span)

    def __repr__(self) -> str:
        return f"'{self.name}'"


class Call(Term):
    """An operator applied to terms. It remembers its `subterms`, `shape` and `free_symbols`."""

    __slots__ = ("args", "known_parts", "known_shape", "known_symbols", "op")
    __match_args__ = ("op", "args")

    def __init__(self, op: str, args: tuple[Term, ...] = (), span: Span | None = None) -> None:
        self.op, self.args = op, args
        self.known_parts: tuple[Term, ...] | None = None
        self.known_shape: Shape | None = None
        self.known_symbols: dict[str, Sym] | None = None
        self._identify((3, op, args), span)

    def __repr__(self) -> str:
        return f"{self.op}({', '.join(map(repr, self.args))})"


def call(op: str, *args: Operand, span: Span | None = None) -> Call:
    """Build a call, turning plain numbers into terms."""
    return Call(op, tuple([a if isinstance(a, Term) else Num(a) for a in args]), span)


def subterms(term: Term) -> tuple[Term, ...]:
    """The term and all inside it, outermost and leftmost first."""
    if not isinstance(term, Call):
        return (term,)
    if term.known_parts is None:
        found: list[Term] = []
        pending = list(term.args[::-1])
        while pending:
            found.append(current := pending.pop())
            if isinstance(current, Call):
                if current.known_parts is None:
                    pending += current.args[::-1]
                else:
                    found += current.known_parts
        term.known_parts = tuple(found)
    return (term, *term.known_parts)


def contains(term: Term, *operators: str) -> bool:
    return any(part.op in operators for part in subterms(term))


def map_args(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with each direct argument changed."""
    if not term.args:
        return term
    args = tuple(map(change, term.args))
    return term if all(map(is_, args, term.args)) else Call(term.op, args, term.span)


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """Change every subterm, innermost first. This ignores binding: see `substitute`."""
    return change(map_args(term, lambda arg: rewrite(arg, change)))


ZERO, ONE, TWO = Num(0), Num(1), Num(2)
PI, INFINITY, TRUE = Call("pi"), Call("infinity"), Call("true")
SUPPORT, REALS = Call("support"), Call("interval", (-INFINITY, INFINITY))
