"""Entropy, mutual information and divergence. `context/densities.py` spells them out."""

from __future__ import annotations

from derive.reading.notation import distributions
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.symbols import letter, spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, split
from derive.terms import ONE, Sym, Term, call


def measure(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    name, inner = letter(head), group.parts[0]
    if head.sup and "KL" not in spell(head.sup):
        return None
    if "KL" in name + spell(head.sub) or (
        name == "D" and not head.sub and len(split(inner, [r"\|"])) == 2
    ):
        return _divergence(reader, inner)
    styled = head.kind == "word" or head.text.startswith("\\")
    if name in ("H", "h", "I") and not head.sub and (styled or reader.vocabulary.speaks_of_entropy):
        return _entropy(reader, inner, mutual=name == "I")
    return None


def _divergence(reader: Grammar, inner: Atoms) -> Term:
    sides = split(inner, [r"\|"])
    sides = sides if len(sides) == 2 else split(inner, [",", "|", ";"])
    if len(sides) != 2:
        raise Unreadable("a divergence needs two distributions")
    read = (distributions.distribution(reader, side) or reader.expression(side) for side in sides)
    pair = [side.args[0] if side.op == "density" else side for side in read]
    return call("divergence", *pair)


def _entropy(reader: Grammar, inner: Atoms, mutual: bool) -> Term | None:
    of, given, *_ = *split(inner, ["|"]), []
    variables, held = reader.items(of), reader.items(given)
    if not variables or not all(map(_is_random_variable, variables + held)):
        return None
    base = reader.vocabulary.entropy_base
    unit = call("log", reader.expression(base)) if base else ONE

    def entropy(*members: Term) -> Term:
        return call("entropy", call("tuple", *members), call("tuple", *held), unit)

    if not mutual:
        return entropy(*variables)
    if len(variables) != 2:
        return None
    return call("information", entropy(variables[0]), entropy(variables[-1]), entropy(*variables))


def _is_random_variable(term: Term) -> bool:
    """A capital, but for those that name distributions."""
    return isinstance(term, Sym) and term.name[0].isupper() and term.name[0] not in "PQ"
