"""Probabilities of events, and densities such as `p(x | y)`, whose arguments say which is meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derive.reading.notation import calls, distributions, events, information
from derive.reading.notation.binders import family_of
from derive.reading.notation.dots import DOTS
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.punctuation import (
    COMMA,
    commas_around_dots,
    has_separators,
    is_bracket,
    is_dots,
    with_commas,
)
from derive.reading.notation.symbols import is_symbol, letter, plain_name, spell, stem, unwrap
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, relates, split
from derive.syntax.spellings import RELATIONS, SET_SIGNS
from derive.terms import Call, Label, Sym, Term, call, name_of

_ALWAYS = ("p", "P", "Pr", "Prob", "q")
_SOMETIMES = ("f", r"\pi", "Q", "g")  # where they are conditioned, or f names its variable
LETTERS = (*_ALWAYS, *_SOMETIMES)

_ACCENTED = re.compile(r"\\(?:hat|bar|tilde)\{([pPq])\}")
_NEAREST_CALLS = 3
_ANY_MEMBER = Atom("sign", r"\cdot", 0, 0)


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    group = following(atoms, place)
    if not (group and is_bracket(group) and group.parts[0] and is_symbol(atoms[place])):
        return None
    head = unwrap(atoms[place])
    for notation in (
        distributions.density,
        information.measure,
        _distribution_function,
        _probability,
    ):
        if term := notation(reader, head, group):
            return reader.called(term, head, group), place + 2
    return None


def label_of(head: Atom) -> Label:
    """The name of the distribution that `p`, `q_0` or `\\hat p` stands for."""
    name = letter(head) if letter(head) in LETTERS else stem(head)
    marks = "" if _variables_under(head) else spell(head.sub)
    return Label(name + "'" * head.primes + (f"_{{{marks}}}" if marks else "") + spell(head.sup))


def density_of(reader: Grammar, label: Label, of: list[Term], given: list[Term]) -> Term:
    """The density at values that name their own variables."""
    outcomes = ([_outcome(reader, value, value) for value in values] for values in (of, given))
    return _conditional(label, *outcomes)


def between_brackets(reader: Grammar, atoms: Atoms) -> Term | None:
    """The density p(...) of these arguments."""
    of, *given = split(atoms, ["|"])
    return _density(reader, Atom("letter", "p", 0, 0), of, with_commas(given))


def as_used(reader: Grammar, head: Atom) -> Term | None:
    """The density that a bare `q` or `q_1` is where the note last called it, or first will."""
    calls = reader.vocabulary.calls.get((stem(head), spell(head.sub) + spell(head.sup)), [])
    before = [group for group in calls if group.start < head.start]
    for group in (*before[::-1], *calls[len(before) :])[:_NEAREST_CALLS]:
        with suppress(Unreadable):
            found = _probability(reader, head, group)
            values = (
                [o.args[1] for o in found.args[1].args]
                if found and found.op == "conditional"
                else []
            )
            if values and all(name_of(family_of(value)) for value in values):
                return found
    return None


def factorisation(reader: Grammar, one: list[Term], other: list[Term], given: list[Term]) -> Term:
    """What conditional independence says, at the values that the note writes for its variables."""

    def value(variable: Term) -> Term:
        small = name_of(variable).lower()
        return Sym(small) if small in reader.vocabulary.stems and not variable.args else variable

    def density(variables: list[Term]) -> Term:
        return density_of(reader, Label("p"), list(map(value, variables)), list(map(value, given)))

    return call("=", density(one + other), density(one) * density(other))


def _conditional(label: Label, of: list[Term], given: list[Term]) -> Term:
    return call("conditional", label, call("tuple", *of), call("tuple", *given))


def _variables_under(head: Atom) -> Atoms:
    """The `X | Y` of `p_{X | Y}`."""
    sub = head.sub or []
    named = all(a.sign in (",", "|") or (a.kind == "letter" and a.text[0].isupper()) for a in sub)
    return sub if named else []


def _distribution_function(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    """`F_X(x)`."""
    if letter(head) != "F" or head.sup or head.primes or has_separators(group):
        return None
    if len(variable := _variables_under(head)) != 1:
        return None
    return call("distribution_function", *map(reader.expression, (variable, group.parts[0])))


def _probability(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    if not _is_probability(reader, head, group):
        return None
    of, *rest = split(group.parts[0], ["|", ";", r"\|"])
    given = with_commas(rest)
    if is_event(reader, of) or is_event(reader, given):
        return _of_an_event(reader, head, of, given)
    return _density(reader, head, of, given)


def contrasted(reader: Grammar, sub: Atoms) -> set[str]:
    """The letters of the other subscripts that expectations and probabilities have here."""
    others = reader.vocabulary.contrasted.get(spell(sub), set())
    return {name for name in others if f"_{name}" in reader.operands}


def _of_an_event(reader: Grammar, head: Atom, of: Atoms, given: Atoms) -> Term:
    """There is one measure, so a letter or script that may name another is not passed over."""
    if letter(head) not in _ALWAYS[:-1] or head.sup or contrasted(reader, head.sub or []):
        raise Unreadable("the probability of an event is read under one distribution only")
    if head.sub:
        reader.doubt("the subscript of a probability changes its meaning")
    pieces = list(filter(None, split(given, [","])))
    values = [reader.expression(piece) for piece in pieces if _is_a_value(piece)]
    happened = with_commas([piece for piece in pieces if not _is_a_value(piece)])

    def chance(*all_of: Atoms) -> Term:
        together = call("and", *(events.event(reader, atoms) for atoms in all_of))
        return call("expect", call("indicator", together), *values)

    return chance(of, happened) / chance(happened) if happened else chance(of)


def _is_probability(reader: Grammar, head: Atom, group: Atom) -> bool:
    name, inner = _ACCENTED.sub(r"\1", letter(head)), group.parts[0]
    if head.primes or name not in LETTERS:
        return False
    conditioned = name in reader.vocabulary.conditioned or (name == "f" and _variables_under(head))
    if name in _SOMETIMES and not conditioned:
        return False
    if _members(reader, head) and not has(inner, "|") and name not in ("p", "q"):
        return False
    if relates(inner) or has(inner, *SET_SIGNS):
        return True
    if spell(head.sup).isdecimal() and head.sup:
        return False
    return spell(head.sup) != "-1" and calls.is_call(reader, head, replace(group, text="()"))


def _members(reader: Grammar, head: Atom) -> list[Atoms]:
    """The `k` of `p_k`, one of a family of densities."""
    return reader.vocabulary.indexing.subscript(stem(head), head.sub)[1] if head.sub else []


def is_event(reader: Grammar, atoms: Atoms) -> bool:
    """Anything but a list of values, or of variables with their values."""
    computed = has(atoms, "=") and has(split(atoms, ["="])[0], "+", "-")
    compared = any(atom.sign in RELATIONS and atom.sign != "=" for atom in atoms)
    known = reader.vocabulary.events
    named = any(
        atom.sign in (*SET_SIGNS, r"\wedge", r"\vee")
        or (atom.kind != "word" and atom.text in known)
        or (atom.kind == "group" and relates(atom.parts[0]))
        for atom in _unscripted(atoms)
    )
    return computed or compared or named


def _unscripted(atoms: Atoms) -> Iterator[Atom]:
    for atom in atoms:
        yield atom
        for part in atom.parts:
            yield from _unscripted(part)


def _is_a_value(atoms: Atoms) -> bool:
    """Events are named by capitals, so the `\\theta` of `P(X > 0 | \\theta)` is none."""
    if len(atoms) != 1 or atoms[0].kind != "letter" or atoms[0].sup:
        return False
    return letter(atoms[0]).islower() or atoms[0].bold or atoms[0].text.startswith(r"\mathcal")


def _density(reader: Grammar, head: Atom, of: Atoms, given: Atoms) -> Term | None:
    """The index of a family of densities, and a Greek parameter, count among what is given."""
    named = [*_named_variables(reader, head), []]
    own, held = _outcomes(reader, of, named[0]), _outcomes(reader, given, named[1])
    variables = [(outcome.args[0], outcome.args[2:]) for outcome in own + held]
    if len(set(variables)) < len(variables):
        return None  # a kernel such as q(x' | x)
    if members := _members(reader, head):
        shown = [index for outcome in own for index in outcome.args[2:]]
        indices = [index for index in map(reader.expression, members) if index not in shown]
        held += [call("outcome", Label(f"?member{n}"), index) for n, index in enumerate(indices)]
        head = replace(head, sub=[_ANY_MEMBER])
    elif head.sub and head.sub[0].text.startswith("\\") and is_symbol(head.sub[0]):
        held += [_outcome(reader, value, value) for value in reader.items(head.sub)]
        head = replace(head, sub=None)
    return _conditional(label_of(head), own, held)


def _named_variables(reader: Grammar, head: Atom) -> list[list[Term]]:
    """Those before and those after the bar in `p_{X, Y | Z}`. `p_{XY}` has two."""
    sub = _variables_under(head)
    if len(sub) == 2 and not has(sub, ",", "|"):
        return [[reader.expression([atom]) for atom in sub]]
    return [reader.items(part) for part in split(sub, ["|"])]


def _outcomes(reader: Grammar, atoms: Atoms, variables: list[Term]) -> list[Term]:
    """A list of values, some of which may be written `X = x`."""
    if phrases := _phrases(atoms):
        return [call("outcome", Label(phrase.name), phrase) for phrase in phrases]
    if not has(atoms, "="):
        values = reader.items(atoms)
        pairs = zip(variables if len(variables) == len(values) else values, values, strict=True)
        return [_outcome(reader, *pair, place=place) for place, pair in enumerate(pairs)]
    equations, loose = _equations(reader, atoms)
    outcomes = [_outcome(reader, *_sides(term)) for term in reader.fill("array", equations)]
    return outcomes + _outcomes(reader, with_commas(loose), [])


def _phrases(atoms: Atoms) -> list[Sym]:
    """Events in words, such as "the test is positive". Each equals only itself."""
    pieces = list(filter(None, split(atoms, [",", r"\&"])))
    if not all(len(piece) == 1 and piece[0].kind == "text" for piece in pieces):
        return []
    return [Sym(rf"\text{{{piece[0].text.strip().lower()}}}") for piece in pieces]


def _equations(reader: Grammar, atoms: Atoms) -> tuple[list[Term], list[Atoms]]:
    """The equations in a list, with any dots that follow one, and the other items."""
    atoms = [COMMA if (atom.kind, atom.text) == ("text", "and") else atom for atom in atoms]
    equations: list[Term] = []
    loose: list[Atoms] = []
    for before, piece in pairwise([[], *filter(None, split(commas_around_dots(atoms), [","]))]):
        sides = split(piece, ["="])
        if len(sides) > 2:
            raise Unreadable("a chain of equations is not read as an outcome")
        if len(sides) == 2:
            equations.append(call("=", *map(reader.expression, sides)))
        elif is_dots(piece) and has(before, "="):
            equations.append(DOTS)
        else:
            loose.append(piece)
    return equations, loose


def _sides(equation: Term) -> tuple[Term, ...]:
    """`X_1 = x_1, ..., X_n = x_n` equates two arrays."""
    match equation:
        case Call("=", sides):
            return sides
        case Call("array", (index, domain, Call("=", sides))):
            return tuple(call("array", index, domain, side) for side in sides)
    raise Unreadable("the dots follow no pattern")


def _outcome(reader: Grammar, variable: Term, value: Term, *, place: int = 0) -> Term:
    """A value may name its own variable: x is a value of X, and x_i of its member i."""
    self_named, variable = variable is value, family_of(variable)
    if self_named and variable.op == "pow":
        variable = variable.args[0]
    name = _variable_name(reader, variable) or (f"?{place}" if self_named else repr(variable))
    indices = variable.args[1:] if variable.op == "index" else ()
    return call("outcome", Label(name), value, *indices, span=value.span)


def _variable_name(reader: Grammar, variable: Term) -> str:
    """A prime or hat marks another value of the same variable, but a tilde another variable."""
    name, vocabulary = name_of(variable), reader.vocabulary
    if not name or variable.op == "apply":
        return ""
    if not name.startswith(r"\tilde"):
        name = plain_name(name).replace("'", "")
    if name[:1].upper() in vocabulary.stems and name[0] not in vocabulary.drawn:
        return name[0].upper() + name[1:]
    return name
