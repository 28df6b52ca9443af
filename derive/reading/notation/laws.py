"""Named distributions, by themselves as in `N(m, v)`, and as densities, `N(x | m, v)`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from derive.reading.notation.punctuation import (
    has_separators,
    is_bracket,
)
from derive.reading.notation.symbols import (
    letter,
    spell,
)
from derive.syntax import Atom, Atoms, has, span_of
from derive.terms import (
    ONE,
    Term,
    call,
    contains,
)
from derive.terms.distributions import DISTRIBUTIONS

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Reader

from derive.reading.notation.matrices import column

# The key of each law, by a name and a number of parameters. The first to claim a pair keeps it.
_KEYS = {
    (name, len(law.parameters)): key
    for key, law in reversed(DISTRIBUTIONS.items())
    for name in law.names
}
_NAMES = {name for name, _ in _KEYS}
_SHORT_NAMES = re.compile(r"[a-z]|exp|be|po|du|chi\^2")  # a law only in the right font or place


class _Alternative(NamedTuple):
    """The other way to give one parameter of a law."""

    reading: str
    place: int
    convert: Callable[[Term], Term]


_ALTERNATIVES = {
    "normal": _Alternative("a normal takes its standard deviation", 1, lambda sd: sd**2),
    "gamma_law": _Alternative("a gamma takes its scale", 1, lambda scale: 1 / scale),
    "exponential": _Alternative("an exponential takes its scale", 0, lambda scale: 1 / scale),
}


def distribution(reader: Reader, atoms: Atoms, by_itself: bool = False) -> Term | None:
    """`N(m, v)`, `\\chi^2_k` and their like. `by_itself` says that no tilde announces a law."""
    heads, parameters = _heads_and_parameters(atoms)
    name = "".join(atom.sign or _name(atom) for atom in heads)
    if name not in _NAMES or (by_itself and not _is_unmistakable(name, heads[0])):
        return None
    values = reader.items(parameters)
    if len(values) > 2 and name in DISTRIBUTIONS["dirichlet"].names:
        values = [column(values)]
    law = _law(reader, name, values)
    return law and law.at(span_of(atoms))


def _heads_and_parameters(atoms: Atoms) -> tuple[Atoms, Atoms]:
    match atoms:
        case [Atom(kind="letter", sub=sub)] if sub:
            return atoms, sub
        case [*heads, last] if is_bracket(last) and last.bare and not has(last.parts[0], "|", ";"):
            return heads, last.parts[0]
    return [], []


def _is_unmistakable(name: str, head: Atom) -> bool:
    if name in ("n", "lnn"):
        return head.text != "n"
    return not _SHORT_NAMES.fullmatch(name) and not head.text.startswith("\\")


def density(reader: Reader, head: Atom, group: Atom) -> Term | None:
    name = _name(head)
    if name not in _NAMES or not has_separators(group):
        return None
    styled = head.text.startswith(r"\mathcal") or head.kind == "word" or name in ("n", "chi^2")
    if not styled or head.text == "n":
        return None
    values = reader.items(group.parts[0])
    if not has(group.parts[0], "|", ";") and (law := _law(reader, name, values)):
        return law  # its variable is the one on the other side
    law = _law(reader, name, values[1:])
    return law and call("density", law, values[0])


def _name(head: Atom) -> str:
    power = "^" + spell(head.sup) if head.sup else ""
    return (letter(head).lstrip("\\") + power).lower()


def _law(reader: Reader, name: str, parameters: list[Term]) -> Term | None:
    key = _KEYS.get((name, len(parameters)))
    if key is None:
        return None
    if key == "uniform" and reader.vocabulary.discrete_uniform:
        key = "discrete_uniform"
    if other := _ALTERNATIVES.get(key):
        given = parameters[other.place]
        sure = given == ONE or (key == "normal" and _looks_like_a_variance(given))
        if not sure and reader.choose(other.reading):
            parameters[other.place] = other.convert(given)
    return call(key, *parameters)


def _looks_like_a_variance(spread: Term) -> bool:
    return contains(spread, "pow", "identity")
