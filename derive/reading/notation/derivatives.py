"""Derivatives: as a fraction, with a slash, or after a nabla. `calls.py` reads `f'(x)`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from derive.reading.notation import calls
from derive.reading.notation.grammar import TOO_DEEP, Grammar, Read
from derive.reading.notation.products import touches
from derive.reading.notation.punctuation import has_separators, is_bracket
from derive.reading.notation.reach import summand_end
from derive.reading.notation.symbols import is_symbol, letter, plain_name, spell, unwrap
from derive.reading.notation.unreadable import Garbled, Unreadable
from derive.syntax import Atom, Atoms, following, has, span_of, walk
from derive.syntax.spellings import ADDITIVE, TIMES
from derive.terms import (
    Call,
    Num,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    fresh,
    name_of,
    rename,
    rewrite,
    subterms,
)
from derive.terms.kinds import is_function

_TIED = "the two copies of an entry in a symmetric matrix are one variable"
_OTHER_LAYOUT = "derivatives are laid out the other way"
_VARIABLES = ("x", "t", "z", "u", "s")
_MOST_NESTED = 8
_LONGEST_TOP = 4  # atoms before the slash of dy/dx
_CALL_IN_A_SUBSCRIPT = re.compile(r"_\{[^{}]*\w\(")
_CONSTANT_NAME = re.compile(r"[a-n]|\\(?:alpha|beta|lambda|mu|sigma)")


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    atom = atoms[place]
    if atom.sign == r"\nabla" or (atom.sign == r"\partial" and atom.sub):
        found: Read | None = _gradient(reader, atoms, place)
    elif _is_d(atom):
        found = _slash(reader, atoms, place)
    elif atom.text == r"\frac" and all(part and _is_d(part[0]) for part in atom.parts):
        found = _fraction(reader, atom, atoms, place + 1)
    else:
        return None
    if found and sum(1 for _ in _nested(found[0])) > _MOST_NESTED:
        raise Garbled(TOO_DEEP)
    return found and (found[0].at(span_of(atoms[place : found[1]])), found[1])


def _nested(term: Term) -> Iterator[Term]:
    """The derivatives that stand one directly inside the other."""
    while term.args:
        if term.op == "derivative":
            yield term
        term = term.args[-1] if term.op in ("mul", "at") else term.args[0]


def primed(reader: Grammar, body: Term, primes: int) -> Term:
    """`(a x^2)'`, where one symbol is plainly the variable."""
    symbols = free_symbols(body)
    variables = [name for name in symbols if not (is_function(name) or _CONSTANT_NAME.match(name))]
    unsure = symbols.keys() & {"f", "g", "h"} or contains(body, "index", "matrix")
    if len(variables) != 1 or variables[0] not in _VARIABLES or unsure:
        raise Unreadable("a prime on a bracket is not read")
    if variables[0] != "x":
        reader.doubt(f"${variables[0]}$ is a function of another variable")
    return calls.differentiated(body, symbols[variables[0]], primes)


def _is_d(atom: Atom) -> bool:
    return atom.sign == r"\partial" or (letter(atom) == "d" and atom.sub is None)


def _slash(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    """`dy/dx`."""
    near = range(place + 1, min(place + 1 + _LONGEST_TOP, len(atoms) - 2))
    slash = next((n for n in near if atoms[n].sign), None)
    if not slash or atoms[slash].sign != "/":
        return None
    top, bottom = atoms[place:slash], atoms[slash + 1 : slash + 3]
    if not _is_d(bottom[0]) or not is_symbol(bottom[1]):
        return None
    fraction = Atom("command", r"\frac", top[0].start, bottom[-1].end, [top, bottom])
    return _fraction(reader, fraction, atoms, slash + 3)


def _fraction(reader: Grammar, fraction: Atom, atoms: Atoms, after: int) -> Read | None:
    """`dy/dx`, or `d/dx` with what stands from `after` on. None if d is only a number."""
    top, bottom = fraction.parts
    if len(bottom) < 2 or (bottom[1].sign and bottom[0].sign != r"\partial"):
        return None
    if top[0].kind == "letter" and has(top[1:2], *ADDITIVE):
        return None
    if len(top) == len(bottom) == 2 and all(map(_is_a_tuple, (top[1], bottom[1]))):
        return reader.scripted(_jacobian(reader, top[1], bottom[1]), fraction), after
    variables = _differentials(reader, bottom, order=spell(top[0].sup))
    bracket = len(top) == 2 and after < len(atoms) and atoms[after].text == "[]"
    if len(top) == 1 or (bracket and reader.choose("a derivative acts on the bracket after it")):
        if not fraction.bare:
            raise Unreadable("a script on a derivative's sign is not read")
        body, end = _operand(reader, atoms, after)
        return _derivative(reader, body, variables), end
    if (
        len(top) == 2
        and is_symbol(top[1])
        and fraction.bare
        and _is_point(following(atoms, after - 1))
    ):
        return _at_point(reader, unwrap(top[1]), atoms[after], variables), after + 1
    term = _derivative(reader, reader.expression(top[1:]), variables)
    return reader.scripted(term, fraction), after


def _is_a_tuple(atom: Atom) -> bool:
    return atom.text == "()" and atom.bare and has(atom.parts[0], ",")


def _jacobian(reader: Grammar, top: Atom, bottom: Atom) -> Term:
    """`\\partial(x, y) / \\partial(r, t)`."""
    outputs, variables = (reader.items(group.parts[0]) for group in (top, bottom))
    if contains(call("tuple", *outputs, *variables), "array"):
        raise Unreadable("a Jacobian with dots is not read")
    rows = (call("tuple", *(call("derivative", y, x) for x in variables)) for y in outputs)
    matrix = call("matrix", *rows)
    if len(outputs) != len(variables) or reader.choose("a Jacobian is a matrix"):
        return matrix
    return call("det", matrix)


def _is_point(atom: Atom | None) -> bool:
    """Nobody puts a factor in brackets that is one plain symbol, or a list."""
    if atom is None or atom.text != "()" or not atom.bare:
        return False
    inner = atom.parts[0]
    single = len(inner) == 1 and inner[0].kind in ("letter", "number") and not inner[0].sup
    return single or has_separators(atom)


def _at_point(reader: Grammar, function: Atom, point: Atom, variables: list[Term]) -> Term:
    """`df/dx (a)`. Among several arguments, each variable must stand as itself."""
    value = calls.application(reader, function, point)
    if value.op == "apply" and set(variables) <= set(value.args):
        return _derivative(reader, value, variables)
    match value, list(set(variables)):
        case Call("apply", (name, argument)), [Sym() as variable]:
            slope = _derivative(reader, call("apply", name, variable), variables)
            return call("at", variable, argument, slope)
    raise Unreadable("the point at which a derivative is taken is not clear")


def _differentials(reader: Grammar, bottom: Atoms, order: str) -> list[Term]:
    """`\\partial x^2` is twice in x under `\\partial^2`, and once in x^2 otherwise."""
    starts = [place for place, atom in enumerate(bottom[:-1]) if _is_d(atom)]
    variables = [reader.expression(bottom[a + 1 : b]) for a, b in pairwise([*starts, len(bottom)])]
    if not order:
        return variables
    if not order.isdecimal() or len(order) > 1 or order == "0":
        raise Unreadable("a derivative of symbolic order is not read")
    spread = [copy for variable in variables for copy in _copies(variable)]
    repeated = variables * int(order) if spell(bottom[0].sup) == order else []  # d^2 y / d^2 x
    for reading in (variables, spread, repeated):
        if len(reading) == int(order):
            return reading
    raise Unreadable("the order of a derivative is not clear")


def _copies(variable: Term) -> list[Term]:
    match variable:
        case Call("pow", (root, Num(times))) if times in range(2, 10):
            return [root] * int(times)
    return [variable]


def _operand(reader: Grammar, atoms: Atoms, place: int) -> Read:
    """An operator acts on the rest of its product, or only on the factor that follows it."""
    place += has(atoms[place : place + 1], r"\cdot")
    if place == len(atoms):
        raise Unreadable("a derivative has nothing to act on")
    if atoms[place].sign in ADDITIVE:
        return reader.tight_product(atoms, place, touches)
    end = summand_end(atoms, place)
    if bar := next((n for n in range(place, end) if atoms[n].sign == "|"), None):
        return reader.expression(atoms[place:bar]), bar
    first, after = reader.factor(atoms, place)
    if after >= end:
        return first, after
    # A named function is all the operand if a space or another derivative follows it.
    named = is_symbol(atoms[place]) and atoms[place].kind != "word" and not atoms[place].sup
    apart = atoms[after].space > 0 or any(map(_differentiates, walk(atoms[after:end])))
    called = (first.args[0] if first.op == "T" else first).op == "apply"
    of_a_name = atoms[place - 1].sign == r"\nabla" and called
    enclosed = is_bracket(atoms[place]) and atoms[place].bare and after == place + 1
    needless = enclosed and not has(atoms[place].parts[0], *ADDITIVE)  # but to show the operand
    parted = (called or enclosed) and atoms[after].sign in TIMES
    alone = (named and apart) or of_a_name or needless or parted
    one, every = "a derivative acts on one factor only", "a derivative acts on all its product"
    if reader.either(alone, one, every):
        return first, after
    return reader.product(atoms, place, (first, after))


def _differentiates(atom: Atom) -> bool:
    return atom.sign in (r"\nabla", r"\partial")


def _gradient(reader: Grammar, atoms: Atoms, place: int) -> Read:
    sign = atoms[place]
    times = {"": 1, "2": 2}.get(spell(sign.sup))
    if not times or sign.primes or has(atoms[place + 1 : place + 2], *TIMES):
        raise Unreadable("a divergence, a curl or a script on a gradient is not read")
    if times == 2 and sign.sign == r"\nabla" and reader.vocabulary.speaks_of("laplacian"):
        raise Unreadable("a Laplacian is not read")
    body, end = _operand(reader, atoms, place + 1)
    if (
        body.op == "T" and body.args[0].op == "apply"
    ):  # in `\nabla f(x)^T` the gradient is transposed
        gradient = _gradient_of(reader, sign, body.args[0], times)
        return call("T", gradient, *body.args[1:]), end
    return _gradient_of(reader, sign, body, times), end


def _gradient_of(reader: Grammar, sign: Atom, body: Term, times: int) -> Term:
    variables = reader.items(sign.sub) if sign.sub else [_first_argument(reader, body)]
    if len(variables) != 1:
        raise Unreadable("a gradient is read in one variable only")
    point = variables[0]
    if sign.sub or isinstance(point, Sym):
        return _derivative(reader, body, [point] * times)
    variable = fresh(Sym(r"\mathsf{u}"), free_symbols(body))
    general = rewrite(body, lambda part: variable if part == point else part)
    return call("at", variable, point, _derivative(reader, general, [variable] * times))


def _first_argument(reader: Grammar, body: Term) -> Term:
    """The variable of a gradient that names none."""
    for part in subterms(body):
        if part.op == "derivative" or (part.op == "apply" and _has_one_argument(reader, part)):
            return part.args[-1]
        brackets = reader.vocabulary.functions.get(part.name) if isinstance(part, Sym) else None
        if brackets and len(arguments := reader.items(brackets.parts[0])) == 1:
            return arguments[0]
    raise Unreadable("the variable of a gradient is not clear")


def _has_one_argument(reader: Grammar, value: Term) -> bool:
    """Those in its subscript aside."""
    spans = [arg.span for arg in value.args[1:][-2:] if arg.span]
    return len(value.args) == 2 or (
        len(spans) == 2 and "(" in reader.text[spans[0][1] : spans[1][0]]
    )


def _derivative(reader: Grammar, body: Term, variables: list[Term]) -> Term:
    layout = reader.vocabulary.layout
    for variable in variables:
        row = variable.op == "T"
        if variable.op == "index" and any(_may_be(variable, p, reader) for p in subterms(body)):
            raise Unreadable("it is not known which member a function in a subscript picks")
        body = _at_estimate(body, variable.args[0] if row else variable)
        if len(variables) == 1 and (row or layout or reader.choose(_OTHER_LAYOUT)):
            body = call("transpose" if row else layout or "other layout", body)
        if _may_be_tied(reader, variable) and reader.choose(_TIED):
            body = call("tied", body)
    return body


def _may_be(member: Term, part: Term, reader: Grammar) -> bool:
    """`z_{a(i)}` is read as a family of its own, but it may be `z_j`."""
    is_kin = part.op == "index" and name_of(part).startswith(f"{name_of(member)}_")
    return is_kin and bool(part.span and _CALL_IN_A_SUBSCRIPT.search(reader.text, *part.span))


def _may_be_tied(reader: Grammar, variable: Term) -> bool:
    capital = name_of(variable).lstrip("\\")[:1].isupper()
    return capital and (
        "diag" in reader.vocabulary.words or reader.vocabulary.speaks_of("symmetry")
    )


def _at_estimate(body: Term, variable: Term) -> Term:
    """In dL(\\hat x)/dx the estimate goes in after the derivative is taken."""
    root = next((part for part in subterms(variable) if isinstance(part, Sym)), None)
    free = free_symbols(body)
    if root and root.name not in free:
        functions = (part for part in subterms(body) if part.op in ("apply", "conditional"))
        for name, estimate in free_symbols(call("tuple", *functions)).items():
            if plain_name(name) == root.name and name in free:
                inner = call("derivative", rename(body, name, root), variable)
                return call("at", root, estimate, inner)
    return call("derivative", body, variable)
