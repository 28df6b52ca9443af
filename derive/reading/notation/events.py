"""Conditions and events: comparisons and memberships, joined by commas, words or set signs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from derive.reading.notation import sets
from derive.reading.notation.binders import plain_variable
from derive.reading.notation.dots import DOTS
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.punctuation import is_dots
from derive.reading.notation.symbols import is_symbol, spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, relates, span_of, split, walk
from derive.syntax.spellings import RELATIONS, SET_SIGNS
from derive.terms import Term, call

COMPARISONS: dict[str, Callable[[Term, Term], Term]] = {
    "=": lambda a, b: call("=", a, b),
    r"\ne": lambda a, b: call("!=", a, b),
    "<": lambda a, b: call("<", a, b),
    ">": lambda a, b: call("<", b, a),
    r"\le": lambda a, b: call("<=", a, b),
    r"\ge": lambda a, b: call("<=", b, a),
}

_JOINERS = {r"\cup": "or", r"\cap": "and"}  # the looser one first
_WORDS = {word: Atom("sign", sign, 0, 0) for sign, word in {**_JOINERS, r"\neg": "not"}.items()}
_LOGIC = {r"\vee": "or", r"\wedge": "and"}
_TRIVIAL = {r"\Omega": call("<", 0, 1), r"\emptyset": call("<", 1, 1)}
_UNREAD = "this event is not read"


def event(reader: Grammar, atoms: Atoms) -> Term:
    atoms = [_WORDS.get(a.text, a) if a.kind in ("text", "word") else a for a in atoms]
    atoms = [_WORDS.get(_LOGIC.get(atom.sign, ""), atom) for atom in atoms]
    if atoms and atoms[0].sign in _JOINERS and atoms[0].sub:  # \cup_i for \bigcup_i
        atoms[0] = replace(atoms[0], text=atoms[0].sign.replace("\\", "\\big"))
    while atoms and (atoms[0].sign == "," or (_introduces(atoms[0]) and relates(atoms))):
        atoms = atoms[1:]
    while has(atoms[-1:], ","):
        atoms = atoms[:-1]
    for sign, op in _JOINERS.items():
        parts = split(atoms, [sign])
        if len(parts) > 1 and not _is_one_set(parts):
            return _joined(reader, op, parts)
    if len(parts := split(atoms, [r"\setminus"])) == 2 and not _is_one_set(parts):
        return call("and", event(reader, parts[0]), call("not", event(reader, parts[1])))
    clauses = list(filter(None, split(atoms, [","])))
    kinds = {relates(clause) for clause in clauses if not is_dots(clause)}
    if len(clauses) > 1 and len(kinds) == 1:  # not so `a, b > 0`
        return _joined(reader, "and", clauses)
    return _chain(reader, atoms) if relates(atoms) else _named(reader, atoms)


def _is_one_set(parts: list[Atoms]) -> bool:
    """`x \\in A \\cup B` joins sets, and no events."""
    return has(parts[0], r"\in", r"\notin") and not any(map(relates, parts[1:]))


def _introduces(atom: Atom) -> bool:
    """One word, such as "if", in any language. "Unless" would turn the condition round."""
    words = atom.text.lower().split()
    return atom.kind == "text" and (len(words) == 1 or words[0] == "for") and words != ["unless"]


def indicator(reader: Grammar, atoms: Atoms) -> Term:
    return call("indicator", event(reader, atoms))


def as_indicator(reader: Grammar, atoms: Atoms) -> Term | None:
    """A set that is built from events. Two are equal where their indicators are."""
    if not has(atoms, *SET_SIGNS):
        return None
    if any(atom.text == r"\{\}" and not relates(atom.parts[0]) for atom in walk(atoms)):
        raise Unreadable("sets are not read as values")
    return indicator(reader, atoms).at(span_of(atoms))


def _joined(reader: Grammar, op: str, parts: list[Atoms]) -> Term:
    listed = [DOTS if is_dots(part) else event(reader, part) for part in parts]
    filled = reader.fill("array", listed)
    return call(op, *(_for_range(op, *t.args) if t.op == "array" else t for t in filled))


def _for_range(op: str, index: Term, domain: Term, member: Term) -> Term:
    """All hold if their indicators multiply to one; some do if their complements' give zero."""
    every = op == "and"
    factor = call("indicator", member) if every else 1 - call("indicator", member)
    return call("=", call("product", index, domain, factor), int(every))


def _chain(reader: Grammar, atoms: Atoms) -> Term:
    signs = [atom.sign for atom in atoms if atom.sign in RELATIONS]
    links = zip(signs, pairwise(split(atoms, RELATIONS)), strict=True)
    found = [term for sign, sides in links for term in _compared(reader, sign, *sides)]
    return found[0] if len(found) == 1 else call("and", *found)


def _compared(reader: Grammar, sign: str, left: Atoms, right: Atoms) -> list[Term]:
    """Either side may be a list. `i = 1, 2, 3` is a membership."""
    if sign == "=" and has(right, ","):
        sign, right = r"\in", [Atom("group", r"\{\}", 0, 0, [right])]
    if sign in (r"\in", r"\notin"):
        inside = (sets.membership(reader, item, right) for item in reader.items(left))
        return [member if sign == r"\in" else call("not", member) for member in inside]
    if sign not in COMPARISONS:
        raise Unreadable(f"${sign}$ is not read in a condition")
    return [COMPARISONS[sign](a, b) for a in reader.items(left) for b in reader.items(right)]


def _named(reader: Grammar, atoms: Atoms) -> Term:
    """An event with a name is a random variable that is one where it holds, and else zero."""
    match atoms:
        case [Atom(sign=r"\neg"), atom]:
            return call("not", event(reader, [atom]))
        case [Atom(sign=r"\bigcup" | r"\bigcap") as sign, *member] if sign.sup:
            return _some_or_all(reader, sign, event(reader, member))
        case [atom] if spell(atom.sup) in ("c", "C", r"\complement"):
            return call("not", event(reader, [replace(atom, sup=None)]))
        case [Atom(text=r"\bar", parts=[inner])]:
            return call("not", event(reader, inner))
        case [Atom(kind="group", text="" | "()" | "[]" | r"\{\}", parts=[inner]) as one] if (
            one.bare
        ):
            return event(reader, inner)
        case [atom] if is_symbol(atom) or atom.text in _TRIVIAL:
            return _TRIVIAL.get(atom.text) or call("event", reader.expression(atoms))
        case [first, *rest] if rest and {a.text for a in atoms} <= {
            *reader.vocabulary.events,
            r"\neg",
        }:
            cut = 1 + (first.sign == r"\neg")  # AB is A and B
            return call("and", _named(reader, atoms[:cut]), _named(reader, atoms[cut:]))
    raise Unreadable(_UNREAD)


def _some_or_all(reader: Grammar, sign: Atom, member: Term) -> Term:
    start = split(sign.sub or [], ["="])
    if len(start) != 2:
        raise Unreadable(_UNREAD)
    index, first, last = map(reader.expression, (*start, sign.sup or []))
    op = "and" if sign.sign == r"\bigcap" else "or"
    return _for_range(op, plain_variable(index), call("range", first, last), member)
