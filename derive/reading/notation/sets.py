"""Sets: the domain that one allows each entry of a member, and what it means to be in it."""

from __future__ import annotations

import re

from derive.reading.notation.grammar import Grammar
from derive.reading.notation.symbols import is_symbol, letter, spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, split, written
from derive.syntax.spellings import SET_SIGNS
from derive.terms import INFINITY, REALS, SUPPORT, TRUE, Call, Sym, Term, call, name_of
from derive.terms.kinds import function

_NONNEGATIVE = re.compile(r"^\+|\+$|>|\\ge")
_NEGATIVE = re.compile(r"^-|-$|<")
_ALL_VALUES = ("val", "dom", "supp", "support", "range")  # of a random variable: Val(X)
_UNREAD = "this set is not read"


def domain(reader: Grammar, atoms: Atoms) -> Term:
    """A domain that holds the set. One that only has a name allows all that its member can be."""
    if len(parts := split(atoms, [r"\setminus"])) == 2:
        return domain(reader, parts[0])
    if _is_named(atoms):
        return _numbers(atoms[0]) or SUPPORT
    if len(atoms) != 1 or atoms[0].kind != "group" or has(atoms[0].parts[0], "|", ":"):
        raise Unreadable(_UNREAD)
    return _listed(atoms[0].text, reader.items(atoms[0].parts[0]))


def membership(reader: Grammar, member: Term, atoms: Atoms) -> Term:
    """The proposition that says exactly that the member is in the set."""
    for sign, op in ((r"\cup", "or"), (r"\cap", "and"), (r"\setminus", "")):
        if len(parts := split(atoms, [sign])) > 1:
            first, *rest = (membership(reader, member, part) for part in parts)
            return (
                call(op, first, *rest)
                if op
                else call("and", first, *(call("not", r) for r in rest))
            )
    within = domain(reader, atoms)
    if within == SUPPORT:
        return _in_named(reader, member, atoms)
    if within.op != "interval" or within == REALS:
        return call("in", member, within)
    low, high = within.args
    brackets = atoms[0].text if atoms[0].kind == "group" else "()"
    closed = (brackets[0] == "[" or r"\ge" in _marks(atoms[0]), brackets[1] == "]")
    ends = zip(closed, ((low, member), (member, high)), strict=True)
    bounds = [call("<=" if shut else "<", *pair) for shut, pair in ends if _are_finite(pair)]
    return bounds[0] if len(bounds) == 1 else call("and", *bounds) if bounds else TRUE


def ranged(reader: Grammar, variable: Term, atoms: Atoms) -> tuple[Term, list[Term]]:
    """The domain of a variable that runs over the set, and what else it must satisfy."""
    if has(atoms, *SET_SIGNS):
        whole = SUPPORT if has(atoms, r"\cup", r"\cap") else domain(reader, atoms)
        return whole, [membership(reader, variable, atoms)]
    within = domain(reader, atoms)
    if within != SUPPORT or _is_everything(reader, variable, atoms):
        return within, []
    return within, [_in_named(reader, variable, atoms)]


def _are_finite(ends: tuple[Term, Term]) -> bool:
    return {INFINITY, -INFINITY}.isdisjoint(ends)


def _is_named(atoms: Atoms) -> bool:
    """`S`, `N(i)` or `Val(X)`."""
    if atoms[1:] and atoms[-1].text == "()":
        return all(map(is_symbol, atoms[:-1])) and (len(atoms) == 2 or _are_all_values(atoms))
    return len(atoms) == 1 and is_symbol(atoms[0])


def _are_all_values(atoms: Atoms) -> bool:
    return spell(atoms[:-1]).lower() in _ALL_VALUES


def _is_everything(reader: Grammar, variable: Term, atoms: Atoms) -> bool:
    """As Theta is for theta. An index is never taken to run over all its values."""
    name, own = name_of(variable), letter(atoms[0])
    if _are_all_values(atoms):
        return True
    if name in reader.vocabulary.indexing.letters or atoms[1:]:
        return False
    namesake = own.lower() == name.rstrip("'").lower()
    styled = atoms[0].text.startswith(r"\mathcal") or own in (r"\Omega", r"\Theta", "R")
    if namesake and styled and atoms[0].bare:
        return True
    of_it = spell(atoms[0].sub).lower() == name.lower()  # the range R_X of X
    likely = of_it if atoms[0].sub else namesake or styled
    whole = f"${written(atoms)}$ holds"
    return reader.either(likely, f"{whole} all possible values", f"{whole} only some values")


def _in_named(reader: Grammar, member: Term, atoms: Atoms) -> Term:
    """A set that only has a name is known by its indicator: an unknown family or function."""
    if _are_all_values(atoms):
        return TRUE
    named = reader.expression(atoms)
    if not name_of(named):
        raise Unreadable(_UNREAD)
    name, others = rf"\mathbb{{1}}_{{{name_of(named)}}}", named.args[1:]
    members = member.args if member.op == "tuple" else [member]
    if name_of(member) in reader.vocabulary.indexing.letters and named.op != "apply":
        return call("<", 0, call("index", Sym(name), member, *others))
    return call("<", 0, call("apply", function(name), *members, *others))


def _marks(atom: Atom) -> str:
    return spell((atom.sub or []) + (atom.sup or []))


def _numbers(atom: Atom) -> Term | None:
    marks = _marks(atom)
    if atom.text == r"\mathbb{R}" or (letter(atom) == "R" and (atom.bold or atom.sup)):
        if _NEGATIVE.search(marks):
            return call("interval", -INFINITY, 0)
        return call("interval", 0, INFINITY) if _NONNEGATIVE.search(marks) else REALS
    if atom.text == r"\mathbb{N}":
        return call("range", 0 if marks.startswith("0") else 1, INFINITY)
    if atom.text == r"\mathbb{Z}":
        low = 0 if r"\ge" in marks else 1 if marks.startswith(("+", ">")) else -INFINITY
        return call("range", low, INFINITY)
    return None


def _listed(brackets: str, members: list[Term]) -> Term:
    is_a_set = brackets == r"\{\}" or (not brackets and len(members) > 1)  # braces left unescaped
    match members:
        case [Call("array", (index, counted, member))] if member == index:
            return counted
        case _ if is_a_set and all(member.op != "array" for member in members):
            return call("set", *members)
        case [low, high] if brackets.startswith(("(", "[")):
            return call("interval", low, high)
        case [last] if brackets == "[]":
            return call("range", 1, last)
    raise Unreadable(_UNREAD)
