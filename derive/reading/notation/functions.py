"""Named functions, special symbols such as I and 1, and calls of the author's own functions."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reading.notation import probability
from derive.reading.notation.dots import DOTS
from derive.reading.notation.symbols import could_be_index, letter, spell, stem, subscript_parts
from derive.reading.notation.unreadable import Unreadable
from derive.reading.notation.vocabulary import has_separators, is_bracket
from derive.syntax import Atom, Atoms
from derive.syntax.spellings import RELATIONS
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
)
from derive.terms.operators import FUNCTIONS

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


def _op(name: str) -> Callable[..., Term]:
    return lambda *args: call(name, *args)


# Words that take one argument, with or without brackets.
OPERATORS: dict[str, Callable[..., Term]] = {
    **{name: _op(name) for name, row in FUNCTIONS.items() if row.latex == "\\" + name},
    **dict.fromkeys(["log", "ln"], _op("log")),
    **dict.fromkeys(["tr", "Tr", "trace", "Trace"], _op("trace")),
    **dict.fromkeys(["rank", "rk"], _op("rank")),
    **dict.fromkeys(["sign", "sgn"], _op("sign")),
    **dict.fromkeys(["diag", "Diag"], _op("diag")),
    **{name: _op(name) for name in ("det", "vec", "erf", "abs")},
    **dict.fromkeys(["sigmoid", "expit"], _op("sigmoid")),
    "cot": lambda x: call("cos", x) / call("sin", x),
    "sec": lambda x: 1 / call("cos", x),
    "csc": lambda x: 1 / call("sin", x),
    "erfc": lambda x: 1 - call("erf", x),
    "logit": lambda p: call("log", p / (1 - p)),
}
_NUMBER_READINGS: dict[str, tuple[str, Callable[..., Term]]] = {  # of a plain number
    "log": ("the logarithm is to base 10", lambda x: call("log", x) / call("log", 10)),
    **{
        name: ("angles are in degrees", lambda x, op=name: call(op, x * PI / 180))
        for name in ("sin", "cos", "tan")
    },
}
INVERSES = {"erf": "erfinv", "sin": "arcsin", "cos": "arccos", "tan": "arctan"}

# Letters that name a function when they are called with this many arguments.
LETTERS: dict[tuple[str, int], Callable[..., Term]] = {
    (r"\Gamma", 1): _op("gamma"),
    ("B", 2): _op("beta_function"),
    (r"\gamma", 2): _op("lower_gamma"),
}
INDICATORS = ("I", "1", "ind", r"\delta", r"\chi")
CONSTANTS = ("const", "constant", "Const", "cst", "cte", "constants")
CONSTANT = Sym(r"\mathrm{const}")


def opens_an_operator(atom: Atom) -> bool:
    return atom.kind == "word" and atom.text in OPERATORS


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom = atoms[place]
    after = atoms[place + 1] if place + 1 < len(atoms) else None
    name = letter(atom) or (atom.text if atom.kind == "number" else "")
    span = (atom.start, atom.end)
    if atom.kind == "word" and name in CONSTANTS:
        return CONSTANT.at(span), place + 1
    if opens_an_operator(atom):
        return _operator(reader, atoms, place)
    if name in INDICATORS and after and is_bracket(after) and _states_an_event(after.parts[0]):
        inner = call("indicator", probability.event(reader, after.parts[0]))
        return reader.scripted(inner.at((atom.start, after.core_end)), after), place + 2
    if name in INDICATORS and atom.sub and _states_an_event(inner_sub := _unbracketed(atom.sub)):
        return call("indicator", probability.event(reader, inner_sub), span=span), place + 1
    if atom.text in ("[]",) and _states_an_event(atom.parts[0]):
        return call("indicator", probability.event(reader, atom.parts[0]), span=span), place + 1
    if special := _special_symbol(reader, atom, name, after):
        return reader.scripted(special.at(span), replace(atom, sub=None)), place + 1
    if (
        after
        and after.text in ("()", "[]", r"\{\}")
        and (known := _known_call(reader, atom, after))
    ):
        return reader.scripted(known.at((atom.start, after.core_end)), after, atom.start), place + 2
    return None


def _states_an_event(atoms: Atoms) -> bool:
    return any(atom.sign in RELATIONS for atom in atoms)


def _unbracketed(atoms: Atoms) -> Atoms:
    return atoms[0].parts[0] if len(atoms) == 1 and is_bracket(atoms[0]) else atoms


def _operator(reader: Reader, atoms: Atoms, place: int) -> Read:
    atom = atoms[place]
    build, power = OPERATORS[atom.text], atom.sup
    if power and spell(power) == "-1" and atom.text in INVERSES:
        build, power = _op(INVERSES[atom.text]), None
    group = atoms[place + 1] if place + 1 < len(atoms) else None
    outer = None
    if (
        group
        and (is_bracket(group) or (group.kind == "group" and not group.text))
        and _ends_argument(reader, atoms, place + 1)
    ):
        listed = atom.text == "diag" and has_separators(group)
        argument = reader.factor([group], 0)[0] if listed else reader.expression(group.parts[0])
        outer, place = group, place + 2
    else:
        argument, place = reader.tight_product(atoms, place + 1, "a function takes one factor only")
    if (
        isinstance(argument, Num)
        and argument.value >= 10
        and atom.text in _NUMBER_READINGS
        and not atom.sub
    ):
        reading, other = _NUMBER_READINGS[atom.text]
        build = other if reader.choose(reading) else build
    span = (atom.start, outer.core_end if outer else atoms[place - 1].end)
    variable = Sym(r"\mathsf{t}")
    term = build(variable if atom.primes else argument)
    for _ in range(atom.primes):
        term = call("derivative", term, variable)
    term = (call("at", variable, argument, term) if atom.primes else term).at(span)
    if atom.text == "log" and (atom.sub or reader.vocabulary.log_base):
        base = reader.expression(atom.sub) if atom.sub else reader.vocabulary.log_base
        term = call("div", term.at(None), call("log", base or 1), span=span)
    if power:
        term = reader.raised(term, power, span)
    return (reader.scripted(term, outer, atom.start) if outer else term), place


def _ends_argument(reader: Reader, atoms: Atoms, place: int) -> bool:
    """In `\\log (a)^2` and `\\log (a) b` the bracket may be only the start of the argument."""
    group, name = atoms[place], atoms[place - 1].text
    after = atoms[place + 1] if place + 1 < len(atoms) else None
    if after and after.sign == "!":
        return False
    if not group.bare:
        return (name not in ("log", "ln")) != reader.choose(
            "a power stands on the other side of a function"
        )
    goes_on = (
        name in ("log", "ln") and after and after.kind != "sign" and not opens_an_operator(after)
    )
    return not (goes_on and reader.choose("a logarithm reaches past its bracket"))


def _special_symbol(reader: Reader, atom: Atom, name: str, after: Atom | None) -> Term | None:
    """Identity matrices, vectors of ones or zeros, and Kronecker's delta."""
    vocabulary = reader.vocabulary
    unknown = Sym(f"?{atom.start}")
    parts = subscript_parts(atom.sub, pairs=True) if atom.sub else []
    if name == "0" and atom.sub:
        return ZERO
    if name == "1" and (atom.bold or atom.kind == "letter" or (atom.sub and len(parts) < 3)):
        return call("ones", *([reader.expression(part) for part in parts] or [unknown]))
    if name == r"\delta" and len(parts) == 2 and all(map(could_be_index, parts)):
        if r"\delta" not in vocabulary.defined and (None, None) in vocabulary.patterns[r"\delta"]:
            return call("indicator", call("=", *map(reader.expression, parts)))
    if (
        name != "I"
        or atom.primes
        or (atom.kind == "word" and not atom.sub)
        or "I" in vocabulary.defined
    ):
        return None
    called = after is not None and after.text == "()" and not atom.bold
    if called and after and (has_separators(after) or len(after.parts[0]) == 1):
        return None
    if not atom.sub or any(a.sign == r"\times" for a in atom.sub):
        return call("identity", unknown)
    if len(parts) == 1 and spell(atom.sub) not in ("0", "1", "i", "j"):
        return call("identity", reader.expression(atom.sub))
    return None


def _known_call(reader: Reader, head: Atom, group: Atom) -> Term | None:
    name = letter(head)
    if head.primes or head.sup or head.bold or not name:
        return None
    if name.lower() == "softmax" and len(arguments := reader.items(group.parts[0])) == 1:
        weights = call("softmax", *arguments)
        return call("index", weights, reader.expression(head.sub)) if head.sub else weights
    if head.kind == "word" and name in ("max", "min") and not head.sub and has_separators(group):
        return call(name, *reader.items(group.parts[0]))
    if head.kind == "letter" and stem(head) in reader.operands and not has_separators(group):
        return None
    if name == r"\Gamma" and head.sub:
        return call("multigamma", reader.expression(head.sub), reader.expression(group.parts[0]))
    arity = 1 + sum(atom.sign in (",", ";") for atom in group.parts[0])
    if (name, arity) in LETTERS and not head.sub:
        return LETTERS[name, arity](*reader.items(group.parts[0]))
    return None


def application(reader: Reader, head: Atom, group: Atom) -> Term:
    """f(x), f_i(x), f'(x) or f^{-1}(x). A function's name is braced to keep it from a value's."""
    inverse = bool(head.sup) and spell(head.sup or []) == "-1"
    parameter = (
        head.sub
        if head.sub and len(head.sub) == 1 and re.match(r"\\(?:theta|phi|hat)", head.sub[0].text)
        else None
    )
    named = reader.symbol(replace(head, sub=None) if parameter else head, as_function=True)
    symbol, *indices = named.args or [named]
    assert isinstance(symbol, Sym)
    function = Sym(f"{{{symbol.name}{'^{-1}' * inverse}}}", span=symbol.span)
    arguments = [
        *indices,
        *([reader.expression(parameter)] if parameter else []),
        *reader.items(group.parts[0]),
    ]
    span = (head.start, group.core_end)
    if not head.primes:
        value = call("apply", function, *arguments, span=span)
        return value**2 if spell(head.sup or []) == "2" else value
    *fixed, point = arguments
    variable = (
        point
        if isinstance(point, Sym)
        else fresh(Sym(r"\mathsf{t}"), free_symbols(call("tuple", *fixed)))
    )
    term: Term = call("apply", function, *fixed, variable)
    for _ in range(head.primes):
        term = call("derivative", term, variable)
    return (term if variable is point else call("at", variable, point, term)).at(span)


def norm(reader: Reader, group: Atom) -> Term:
    kind = spell(group.sub or [])
    inner = reader.expression(group.parts[0])
    if kind in ("", "2", "F"):
        return call("norm", inner, TWO)
    order = reader.expression(group.sub or [])
    if order in (ONE, INFINITY) or kind in ("p", "q"):
        return call("norm", inner, order)
    return call("sqrt", call("T", inner) * order * inner)


def binomial(top: Term, bottom: list[Term]) -> Term:
    """With several lower entries, the multinomial coefficient."""
    bottom = [entry.args[0] if entry.op == "list" else entry for entry in bottom]
    if len(bottom) == 1 and bottom[0].op != "array":
        return call("binomial", top, bottom[0])
    factorials = [
        call("product", *entry.args[:2], call("factorial", entry.args[2]))
        if entry.op == "array"
        else call("factorial", entry)
        for entry in bottom
    ]
    return call("factorial", top) / Call("mul", (ONE, *factorials))


def entry_indices(atom: Atom) -> list[Atoms]:
    """The `ij` of `[AB]_{ij}`."""
    parts = subscript_parts(atom.sub or [], pairs=True)
    if atom.kind != "group" or len(parts) > 2 or not all(map(could_be_index, parts)):
        raise Unreadable("a subscript on a bracket or number is not read")
    return parts


def dotted_matrix(reader: Reader, grid: list[list[Term]]) -> Term:
    """A matrix whose rows, columns or both are abbreviated by dots."""

    def array(entries: list[Term]) -> Term:
        filled = reader.fill("array", entries)
        if len(filled) != 1:
            return call("matrix", *(call("tuple", entry) for entry in filled))
        return filled[0]

    if len(grid) == 1:
        return call("transpose", array(grid[0]))
    rows = [
        DOTS if all(cell == DOTS for cell in row) else row[0] if len(row) == 1 else array(row)
        for row in grid
    ]
    return array(rows)
