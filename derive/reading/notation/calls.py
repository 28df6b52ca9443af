"""Calls of the author's own functions, and how to tell `f(a + b)` from the product `c(a + b)`."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.reading.notation.grammar import Grammar
from derive.reading.notation.names import unraised
from derive.reading.notation.punctuation import has_separators, with_commas
from derive.reading.notation.symbols import (
    TRANSPOSES,
    is_mark,
    is_symbol,
    letter,
    member_name,
    spell,
    stem,
    unwrap,
    upper_index,
)
from derive.reading.notation.unreadable import Unreadable
from derive.reading.notation.vocabulary import COUNTERS
from derive.syntax import Atom, Atoms, has, split
from derive.syntax.spellings import ADDITIVE
from derive.terms import Sym, Term, call, free_symbols, fresh, name_of
from derive.terms.kinds import function, twin

DUMMY = Sym(r"\mathsf{t}")  # the variable in which a prime differentiates

_USUAL_FUNCTIONS = ("f", "g", "h", r"\Phi", r"\varphi")
_PARAMETER = re.compile(r"\\(?:theta|phi|hat)")
_MOST_PRIMES = 9


def is_call(reader: Grammar, head: Atom, group: Atom) -> bool:
    if group.text not in ("()", "[]") or not group.parts[0]:
        return False
    inner = group.parts[0]
    if _is_an_operator(reader, head) and group.text == "()":
        return True
    if stem(head) in reader.vocabulary.activations and group.text == "()" and not head.sup:
        return True
    if has_separators(group):
        if head.sup and head.sup[-1].text in TRANSPOSES and head.sup[-1].text != "t":
            return False
        return group.sup is None or not has(inner, r"\dots")
    if head.sup and not _belongs_to_name(head, head.sup):
        name, vocabulary = stem(head), reader.vocabulary
        called = name in vocabulary.functions and name not in reader.operands
        plain = len(inner) == 1 or (group.text == "()" and name not in vocabulary.values)
        return called and plain and head.sup[-1].text not in TRANSPOSES
    return not _is_transposed(reader, head, group) and _is_call_by_habit(reader, head, group)


def _is_an_operator(reader: Grammar, head: Atom) -> bool:
    """The O of an order of growth, and a Delta that is no value."""
    vocabulary, name = reader.vocabulary, letter(head)
    if head.sup or head.bold:
        return False
    if name in (r"\Theta", r"\Omega"):
        return vocabulary.speaks_of("asymptotics")
    return name in ("O", "o", r"\Delta") and stem(head) not in vocabulary.values


def _belongs_to_name(head: Atom, sup: Atoms) -> bool:
    return spell(sup) == "-1" or is_mark(sup) or bool(upper_index(head))


def _is_transposed(reader: Grammar, head: Atom, group: Atom) -> bool:
    vocabulary, name = reader.vocabulary, stem(head)
    if group.sup and group.sup[-1].text in TRANSPOSES and name not in vocabulary.functions:
        return True
    return bool(head.primes) and vocabulary.prime_transposes and name not in _USUAL_FUNCTIONS


def _is_call_by_habit(reader: Grammar, head: Atom, group: Atom) -> bool:
    """Go by whether the letter is called elsewhere, and whether it is a value here or elsewhere."""
    name, inner, vocabulary = stem(head), group.parts[0], reader.vocabulary
    called = name in vocabulary.functions
    of_a_sum = not head.sub or has(inner[1:], *ADDITIVE)  # only that would need its brackets
    value_here = member_name(head) in reader.operands and of_a_sum and head.kind != "word"
    value_elsewhere = name in vocabulary.values
    if len(inner) == 1 and inner[0].kind != "group" and not head.sup:
        needs_brackets = group.sub or (group.sup and head.sub and inner[0].kind == "number")
        return called or not (value_here or (needs_brackets and head.kind != "word"))
    if value_here and member_name(head) in (member_name(unwrap(a)) for a in inner if is_symbol(a)):
        return False
    calls, product = f"${name}$ is a function", f"${name}$ multiplies the bracket after it"
    if not called:
        # A product needs its brackets only for a sum or a script.
        needless = group.bare and not head.sub and not has(inner, *ADDITIVE)
        activation = name == r"\sigma" and vocabulary.speaks_of("activations")
        if name in reader.operands or (value_elsewhere and not (needless or activation)):
            return False
        if group.text == "[]":
            likely = len(inner) < 4 and inner[0].text in COUNTERS
        else:
            likely = (name in _USUAL_FUNCTIONS and not head.sub) or (needless and not head.bold)
        likely = (likely or head.kind == "word") and not value_elsewhere
        return reader.either(likely or activation, calls, product)
    product_first = value_here or (group.text == "[]" and vocabulary.functions[name].text != "[]")
    if product_first or value_elsewhere:
        return reader.either(not product_first, calls, product)
    return True


def application(reader: Grammar, head: Atom, group: Atom) -> Term:
    """f(x), f_i(x), f'(x) or f^{-1}(x)."""
    if order := _order_of_derivative(reader, head):
        head = replace(head, sup=None, primes=order)
    sub = head.sub or []
    parametrised = len(sub) == 1 and _is_a_parameter(reader, sub[0])
    named, power = unraised(reader, replace(head, sub=None) if parametrised else head)
    symbol, *arguments = named.args or [named]
    arguments += [reader.expression(sub)] if parametrised else []
    mark = spell(power)
    if power and not mark.isdecimal() and mark != "-1":
        reader.doubt("a superscript on a function is a power")
        arguments += reader.symbols_in(power)
    own = reader.items(_without_keywords(reader, group.parts[0]))
    name = name_of(symbol) + (f"^{{{mark}}}" if mark and not mark.isdecimal() else "")
    component = bool(named.args) and stem(head) in reader.vocabulary.called_bare  # f_i of f
    namesakes = 2 * (component and head.sub is not None) + _is_a_namesake(reader, head, group)
    called = function(twin(name, namesakes)).at(symbol.span)
    if head.bold and letter(head).islower():
        reader.bold.add((name_of(called), 0))
    value: Term = call("apply", called, *arguments, *own, span=(head.start, group.core_end))
    if head.primes and own:
        if own[1:]:
            reader.doubt("a prime differentiates in another argument")
        value = primed(called, arguments + own, head.primes)
    if power and mark.isdecimal():
        if mark != "2":
            reader.doubt("a superscript on a function is a label")
        return value ** reader.expression(power)
    return value


def _without_keywords(reader: Grammar, arguments: Atoms) -> Atoms:
    """The 3 of `f(x = 3)`. A capital there would name a random variable."""
    pieces = split(arguments, [","])
    named = [p for p in pieces if has(p[1:2], "=") and letter(p[0]).lstrip("\\").islower()]
    if not named or has(arguments, "|", ";"):
        return arguments
    reader.doubt("a named argument stands out of its place")
    return with_commas([piece[2:] if piece in named else piece for piece in pieces])


def activation(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    """A function of numbers that the note also applies to each entry of a vector."""
    name = stem(head)
    if name not in reader.vocabulary.activations or head.sub or head.sup or has_separators(group):
        return None
    called = function(name).at((head.start, head.core_end))
    return call("activation", called, head.primes, reader.expression(group.parts[0]))


def _order_of_derivative(reader: Grammar, head: Atom) -> int:
    """The 4 of `f^{(4)}(x)`, which may as well number a layer or a member."""
    order = spell(upper_index(head))
    if head.primes or spell(head.sup) != f"({order})" or order not in tuple("123456789"):
        return 0
    if not reader.vocabulary.speaks_of("derivative"):
        return 0
    likely = int(order) > 2 and not reader.vocabulary.speaks_of("activations")
    said = f"the superscript of ${stem(head)}$ is"
    return int(order) * reader.either(likely, f"{said} an order of derivative", f"{said} an index")


def _is_a_namesake(reader: Grammar, head: Atom, group: Atom) -> bool:
    """The sequence `x[n]` is not the function `x(t)`."""
    first = reader.vocabulary.functions.get(stem(head), group)
    return (
        head.kind == "letter" and head.text.islower() and {first.text, group.text} == {"()", "[]"}
    )


def _is_a_parameter(reader: Grammar, sub: Atom) -> bool:
    """`f_\\theta(x)` is `f(\\theta, x)`, for any Greek or bold letter that is a value too."""
    vocabulary = reader.vocabulary
    if _PARAMETER.match(sub.text):
        return True
    small = (
        sub.kind == "letter" and sub.text.lstrip("\\").islower() and sub.text in vocabulary.values
    )
    return (
        small and (sub.bold or sub.text[0] == "\\") and sub.text not in vocabulary.indexing.letters
    )


def primed(called: Term, arguments: list[Term], primes: int) -> Term:
    """A prime differentiates in the last argument."""
    if not primes:
        return call("apply", called, *arguments)
    *fixed, point = arguments
    taken = free_symbols(call("tuple", *fixed))
    variable = point if isinstance(point, Sym) else fresh(DUMMY, taken)
    term = differentiated(call("apply", called, *fixed, variable), variable, primes)
    return term if variable is point else call("at", variable, point, term)


def differentiated(term: Term, variable: Term, times: int) -> Term:
    if times > _MOST_PRIMES:
        raise Unreadable("a derivative of so high an order is not read")
    for _ in range(times):
        term = call("derivative", term, variable)
    return term
