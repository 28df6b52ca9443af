"""Named distributions, by themselves as in `N(m, v)`, and as densities, `N(x | m, v)`."""

from __future__ import annotations

import re

from derive.reading.notation.grammar import Grammar
from derive.reading.notation.matrices import column
from derive.reading.notation.punctuation import has_separators, is_bracket
from derive.reading.notation.symbols import letter, spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, span_of
from derive.terms import ONE, Term, call, contains
from derive.terms.distributions import DISTRIBUTIONS

# The key of each law, by a name and a number of parameters. The first to claim a pair keeps it.
_KEYS = {
    (name, len(law.parameters)): key
    for key, law in reversed(DISTRIBUTIONS.items())
    for name in law.names
}
_NAMES = {name for name, _ in _KEYS}
_OF_ARRAYS = (
    "normal",
    "located_t",
    "dirichlet",
    "multinomial",
    "matrix_normal",
    "wishart",
    "inverse_wishart",
)
_SHORT_NAMES = re.compile(r"[a-z]|exp|be|po|du|chi\^2")  # a law only in the right font or place


def takes(key: str, role: str) -> str:
    """The name of the choice that gives one parameter of a law another role."""
    return f"the {key.removesuffix('_law').replace('_', ' ')} distribution takes its {role}"


def distribution(reader: Grammar, atoms: Atoms, by_itself: bool = False) -> Term | None:
    """`N(m, v)`, `\\chi^2_k` and their like. `by_itself` says that no tilde announces a law."""
    heads, parameters = _heads_and_parameters(atoms)
    name = "".join(atom.sign or _name(atom) for atom in heads)
    if name not in _NAMES or (by_itself and not _is_unmistakable(name, heads[0])):
        return None
    values = reader.items(parameters)
    if len(values) > 2 and name in DISTRIBUTIONS["dirichlet"].names:
        values = [column(values)]
    law = _law(reader, name, values)
    if law and len(atoms) > 1:
        _check_subscript(heads[-1], law)
    return law and law.at(span_of(atoms))


def _check_subscript(head: Atom, law: Term) -> None:
    """It may give a dimension. Anything else, as in `N_+` or `t_5(c)`, names another law."""
    if head.sub and not (law.op in _OF_ARRAYS and head.sub[0].kind in ("letter", "number")):
        raise Unreadable("a subscript on a distribution is not read")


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


def density(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    name = _name(head)
    if name not in _NAMES or not has_separators(group):
        return None
    styled = head.text.startswith(r"\mathcal") or head.kind == "word" or name in ("n", "chi^2")
    styled |= name == "t" and has(group.parts[0], ";", "|") and reader.vocabulary.speaks_of("t law")
    if not styled or head.text == "n":
        return None
    values = reader.items(group.parts[0])
    alone = None if has(group.parts[0], "|", ";") else _law(reader, name, values)
    if law := alone or _law(reader, name, values[1:]):
        _check_subscript(head, law)
    # With no value, its variable is the one on the other side.
    return alone or (law and call("density", law, values[0]))


def _name(head: Atom) -> str:
    power = "^" + spell(head.sup) if head.sup else ""
    return (letter(head).lstrip("\\") + power).lower()


def _law(reader: Grammar, name: str, parameters: list[Term]) -> Term | None:
    key = _KEYS.get((name, len(parameters)))
    if key is None:
        return None
    if key == "uniform" and reader.vocabulary.speaks_of("discrete uniform"):
        key = "discrete_uniform"
    for place, role, convert in DISTRIBUTIONS[key].alternatives:
        given = parameters[place]
        if not _shows_its_role(given, role) and reader.choose(takes(key, role)):
            return call(key, *parameters[:place], convert(given), *parameters[place + 1 :])
    return call(key, *parameters)


def _shows_its_role(parameter: Term, other_role: str) -> bool:
    """One is one in every role, a square is a variance, and a matrix no standard deviation."""
    if other_role == "standard deviation":
        return parameter == ONE or contains(parameter, "pow", "identity")
    return parameter == ONE or (other_role == "precision" and contains(parameter, "pow"))
