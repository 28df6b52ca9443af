"""Terms as Python source, in the author's order and brackets.

SymPy's objects cannot be printed instead: they simplify as they are built, so both sides of a
step would often print alike. Functions and relations take SymPy's names from `to_sympy`; arrays
and binders call the helpers in `kit`. No character of a note reaches the source but through
`Names`, which gives plain identifiers.
"""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Sequence
from itertools import count

from derive.replay.assembly import helper_names
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Call,
    Label,
    Num,
    Sym,
    Term,
    call,
    contains,
    shape,
)
from derive.terms.kinds import spelling
from derive.terms.to_sympy import NAMESAKES

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a piece of source binds
_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|text[a-z]*|operatorname)")
_OURS = """left right given premise answer objective constraints lagrangian multipliers conditions
    candidates derived posterior gap E S ImmutableMatrix Tuple Function Symbol Rational
    Piecewise pi oo eye ones diag kronecker_product sum abs map"""

# The source of a call, with its arguments in the braces.
_HELPED = {
    "pi": "pi",
    "infinity": "oo",
    "true": "True",
    "indicator": "indicator({})",
    "derivative": "derivative({}, {})",
    "identity": "ImmutableMatrix(eye({}))",
    "hadamard": "({}).multiply_elementwise({})",
    "kron": "ImmutableMatrix(kronecker_product({}, {}))",
    "diag": "ImmutableMatrix(diag(*{}))",
    "diagonal": "({}).diagonal().T",
    "vec": "({}).vec()",
    "definite": "definite({})",
    "semidefinite": "definite({})",
    "invertible": "Ne(det({}), 0)",
}
_ON_MATRICES = {"transpose": "{}.T", "trace": "{}.trace()"}
_OVER_A_RANGE = {
    "sum": "total({}, {}, {})",
    "product": "product({}, {}, {})",
    "array": "stack({}, {}, {})",
    "forall": "And(*map({}, span({}, {})))",
    "maximum": "Max(*map({}, span({}, {})))",
    "minimum": "Min(*map({}, span({}, {})))",
}


class Unwritable(Exception):
    """Why a step is skipped."""


class Names(dict[str, str]):
    """An identifier for each name in a note. No two are alike, and none hides a helper."""

    def __missing__(self, name: str) -> str:
        plain = _FONTS.sub("", spelling(name)).replace("'", " prime ")
        letters = (c if c.isascii() else f" {_letter_name(c)} " for c in plain)
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", "".join(letters)))[:30]
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        taken = {
            *self.values(),
            *keyword.kwlist,
            *_OURS.split(),
            *NAMESAKES.values(),
            *helper_names(),
        }
        self[name] = next(stem + "_" * k for k in count() if stem + "_" * k not in taken)
        return self[name]


def _letter_name(character: str) -> str:
    return unicodedata.name(character, "x").split()[-1].lower()


class Printer:
    """Prints terms that were lowered. Raises Unwritable and ShapeError."""

    def __init__(self) -> None:
        self.names = Names()
        self.symmetric: set[str] = set()  # the matrices that are

    def __call__(self, term: Term, context: int = SUM) -> str:
        source, binding = self._source(term)
        return source if binding >= context else f"({source})"

    def listed(self, terms: Sequence[Term]) -> str:
        return ", ".join(map(self, terms))

    def _exactly(self, left: str, sign: str, right: str) -> str:
        """Python's own division and powers would make floats of whole numbers."""
        return (
            f"{left}{sign}{right}"
            if re.search("[A-Za-z]", left + right)
            else f"S({left}){sign}{right}"
        )

    def _source(self, term: Term) -> tuple[str, int]:
        match term:
            case Num(value):
                if value.denominator == 1:
                    return str(value), ATOM if value >= 0 else SUM
                return f"Rational({value.numerator}, {value.denominator})", ATOM
            case Sym(name):
                return self.names[name], ATOM
            case Call("add", parts):
                first, *rest = [p for p in parts if p not in (ZERO, -ZERO)] or [ZERO]
                signed = (
                    f" - {self(p.args[0], PRODUCT)}" if p.op == "neg" else f" + {self(p, PRODUCT)}"
                    for p in rest
                )
                return self(first) + "".join(signed), SUM
            case Call("neg", (part,)):
                return "-" + self(part, PRODUCT), SUM
            case Call("mul", factors):
                return self._product(factors), PRODUCT
            case Call("div", (top, bottom)):
                return self._exactly(self(top, PRODUCT), "/", self(bottom, POWER)), PRODUCT
            case Call("pow", (base, exponent)):
                return self._power(base, exponent), POWER
            case Call("<" | "<=" as order, (low, high)) if not shape(low) and not shape(high):
                return f"{self(low)} {order} {self(high)}", SUM
        return self._call(term), ATOM

    def _product(self, factors: Sequence[Term]) -> str:
        """SymPy keeps a 1 x 1 matrix apart from a scalar, so each is taken out as it closes."""
        pieces: list[str] = []
        arrays: list[Term] = []
        for factor in factors:
            pieces.append(self(factor, POWER if pieces else PRODUCT))
            arrays += [factor] if shape(factor) or arrays else []
            if arrays and not shape(call("mul", *arrays)):
                pieces[-len(arrays) :] = [f"({'*'.join(pieces[-len(arrays) :])})[0]"]
                arrays = []
        return "*".join(pieces)

    def _power(self, base: Term, exponent: Term) -> str:
        if not shape(base):
            return self._exactly(self(base, ATOM), "**", self(exponent, ATOM))
        if exponent in (-ONE, Num(-1)):
            return f"inverse({self(base)})"
        if contains(exponent, "div"):
            raise Unwritable("it takes a root of a matrix")
        return f"{self(base, ATOM)}**{self(exponent, ATOM)}"

    def _call(self, term: Term) -> str:
        op, args = term.op, term.args
        has_arrays = any(map(shape, args))
        match term:
            case Call("index", (family, *indices)) if len(shape(family)) > 2 and indices[1:]:
                return self(call("index", call("index", family, indices[0]), *indices[1:]))
            case Call("index", (family, *indices)):
                helper = "row" if len(shape(family)) - len(indices) == 1 else "entry"
                return f"{helper}({self.listed(args)})"
            case Call("cases"):
                cases = (f"({self.listed(args[k : k + 2])})" for k in range(0, len(args), 2))
                return f"Piecewise({', '.join(cases)})"
            case Call("in", (member, Call("set", values))):
                return f"among({self(member)}, [{self.listed(values)}])"
            case Call("in", (member, Call("range" | "interval" as kind, (low, high)))):
                order = "<=" if kind == "range" else "<"
                ends = [call(order, low, member)] * (low != -INFINITY)
                return self(call("and", *ends, *[call(order, member, high)] * (high != INFINITY)))
            case Call("implies", (premise, conclusion, *_)):
                return self(call("or", call("not", premise), conclusion))
            case Call("apply", (Sym(name, ()), *arguments)):
                spread = (f"*{self(a, ATOM)}" if shape(a) else self(a) for a in arguments)
                return f"{self.names[name]}({', '.join(spread)})"
            case Call("expect", (body,)):
                return f"E({self(body)})"
            case Call("joint", (Label(label), *outcomes)):
                named = {self.outcome(one): self(one.args[1]) for one in outcomes}
                if len(named) == len(outcomes):
                    keywords = ", ".join(f"{name}={value}" for name, value in named.items())
                    return f"{self.density(label)}({keywords})"
            case Call("ones", sizes):
                return f"ImmutableMatrix(ones({self.listed([*sizes, ONE][:2])}))"
            case Call("norm", (array, p)) if p != INFINITY:
                return f"norm({self(array)}, {self(p)})"
            case Call("matrix", rows):
                return self._blocks(rows) + "[0]" * (not shape(term))
            case Call("array", (variable, Call("range", ends), body)) if len(shape(body)) > 1:
                return f"Tuple(*map({self._lambda(variable, body)}, span({self.listed(ends)})))"
            case Call("limit", (variable, point, body)):
                return f"limit({self._lambda(variable, body)}, {self(point)})"
            case Call("at", (Sym() as variable, value, body)):
                like = (
                    f'array("t", {self.listed(variable.shape)})'
                    if variable.shape
                    else 'Symbol("t")'
                )
                if variable.name in self.symmetric:
                    like = f"symmetric({like})"
                return f"where({self._lambda(variable, body)}, {like}, {self(value)})"
            case Call("integral", (Sym(_, ()) as variable, Call("interval", ends), body)):
                return f"integral({self._lambda(variable, body)}, {self.listed(ends)})"
            case Call(_, (Sym(_, ()) as variable, Call("range", ends), body)) if (
                op in _OVER_A_RANGE and len(shape(term)) < 3
            ):
                return _OVER_A_RANGE[op].format(self._lambda(variable, body), *map(self, ends))
            case Call("sum", (variable, Call("set", values), body)):
                return f"sum(map({self._lambda(variable, body)}, entries([{self.listed(values)}])))"
            case Call("det", (matrix,)):
                return f"det({self(matrix)})" if has_arrays else self(matrix, ATOM)
            case _ if op in _ON_MATRICES:
                return (
                    _ON_MATRICES[op].format(self(args[0], ATOM))
                    if has_arrays
                    else self(args[0], ATOM)
                )
            case _ if op in _HELPED and len(args) == _HELPED[op].count("{}"):
                return _HELPED[op].format(*map(self, args))
            case Call("=" | "!=" | "<" | "<=") if has_arrays:
                return f"each({NAMESAKES[op]}, {self.listed(args)})"
            case Call(_, (array,)) if op in NAMESAKES and has_arrays:
                return f"{self(array, ATOM)}.applyfunc({NAMESAKES[op]})"
            case _ if op in NAMESAKES and not has_arrays:
                return f"{NAMESAKES[op]}({self.listed(args)})"
        raise Unwritable(f"this use of `{op}` has no counterpart in the script")

    def _blocks(self, rows: Sequence[Term]) -> str:
        """SymPy takes blocks or scalars, but not both."""
        is_mixed = any(shape(block) for row in rows for block in row.args)
        scalar = "ImmutableMatrix([{}])" if is_mixed else "{}"
        lines = (
            ", ".join(self(b) if shape(b) else scalar.format(self(b)) for b in row.args)
            for row in rows
        )
        return f"ImmutableMatrix([{', '.join(f'[{line}]' for line in lines)}])"

    def _lambda(self, variable: Term, body: Term) -> str:
        return f"lambda {self(variable)}: {self(body)}"

    def density(self, label: str) -> str:
        return self.names[f"density {label}"]

    def outcome(self, outcome: Term) -> str:
        if len(outcome.args) != 2 or not isinstance(label := outcome.args[0], Label):
            raise Unwritable("it has an unknown density of a family")
        return self.names[label.name]
