"""Calls of the author's own functions, and how to tell `f(a + b)` from the product `c(a + b)`."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reading.notation.punctuation import (
    has_separators,
)
from derive.reading.notation.symbols import (
    TRANSPOSES,
    is_mark,
    is_symbol,
    spell,
    stem,
    unwrap,
    upper_index,
)
from derive.syntax import Atom, Atoms, has
from derive.terms import (
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Reader

from derive.reading.notation.names import unraised

DUMMY = Sym(r"\mathsf{t}")  # the variable in which a prime differentiates

_USUAL_FUNCTIONS = ("f", "g", "h")
_PARAMETER = re.compile(r"\\(?:theta|phi|hat)")  # f_\theta(x) is f(\theta, x)


def is_call(reader: Reader, head: Atom, group: Atom) -> bool:
    if group.text not in ("()", "[]") or not group.parts[0]:
        return False
    inner = group.parts[0]
    if has_separators(group):
        return group.sup is None or not has(inner, r"\dots")
    if head.sup and not _belongs_to_name(head, head.sup):
        squared = spell(head.sup) == "2" and len(inner) == 1
        called = stem(head) in reader.vocabulary.functions and stem(head) not in reader.operands
        return squared and called
    return not _is_transposed(reader, head, group) and _is_call_by_habit(reader, head, group)


def _belongs_to_name(head: Atom, sup: Atoms) -> bool:
    return spell(sup) == "-1" or is_mark(sup) or bool(upper_index(head))


def _is_transposed(reader: Reader, head: Atom, group: Atom) -> bool:
    vocabulary, name = reader.vocabulary, stem(head)
    if group.sup and group.sup[-1].text in TRANSPOSES and name not in vocabulary.functions:
        return True
    return bool(head.primes) and vocabulary.prime_transposes and name not in _USUAL_FUNCTIONS


def _is_call_by_habit(reader: Reader, head: Atom, group: Atom) -> bool:
    """Go by whether the letter is called elsewhere, and whether it is a value here or elsewhere."""
    name, inner = stem(head), group.parts[0]
    called = name in reader.vocabulary.functions
    value_here = name in reader.operands and not head.sub and head.kind != "word"
    value_elsewhere = name in reader.vocabulary.values
    if len(inner) == 1 and inner[0].kind != "group" and not head.sup:
        return called or not value_here
    if value_here and any(is_symbol(atom) and stem(unwrap(atom)) == name for atom in inner):
        return False
    if not called:
        likely = head.kind == "word" or name in _USUAL_FUNCTIONS
        return likely and group.text == "()" and not value_elsewhere and not head.sub
    product_first = value_here or group.text == "[]"
    if product_first or value_elsewhere:
        return product_first == reader.choose("brackets after a letter are read the other way")
    return True


def application(reader: Reader, head: Atom, group: Atom) -> Term:
    """f(x), f_i(x), f'(x) or f^{-1}(x). A function's name is braced to keep it from a value's."""
    sub, power = head.sub or [], spell(head.sup)
    parametrised = len(sub) == 1 and _PARAMETER.match(sub[0].text)
    named, _ = unraised(reader, replace(head, sub=None) if parametrised else head)
    symbol, *arguments = named.args or [named]
    arguments += [reader.expression(sub)] if parametrised else []
    arguments += reader.items(group.parts[0])
    inverse = "^{-1}" if power == "-1" else ""
    function = Sym(f"{{{name_of(symbol)}{inverse}}}", span=symbol.span)
    if head.primes and arguments:
        return _primed(function, arguments, head.primes)
    value = call("apply", function, *arguments, span=(head.start, group.core_end))
    return value**2 if power == "2" else value


def _primed(function: Sym, arguments: list[Term], primes: int) -> Term:
    """A prime differentiates in the last argument."""
    *fixed, point = arguments
    taken = free_symbols(call("tuple", *fixed))
    variable = point if isinstance(point, Sym) else fresh(DUMMY, taken)
    term = differentiated(call("apply", function, *fixed, variable), variable, primes)
    return term if variable is point else call("at", variable, point, term)


def differentiated(term: Term, variable: Term, times: int) -> Term:
    for _ in range(times):
        term = call("derivative", term, variable)
    return term
