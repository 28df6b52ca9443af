"""Entropy, mutual information and divergence. `context/densities.py` spells them out."""

from __future__ import annotations

from derive.reading.notation import distributions, probabilities
from derive.reading.notation.binders import bind
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.symbols import letter, spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, split
from derive.terms import ONE, SUPPORT, Sym, Term, call, contains, rewrite
from derive.terms.distributions import DISTRIBUTIONS


def measure(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    name, inner = letter(head), group.parts[0]
    if head.sup and "KL" not in spell(head.sup):
        return None
    if "KL" in name + spell(head.sub) or (
        name == "D" and not head.sub and len(split(inner, [r"\|"])) == 2
    ):
        return _divergence(reader, inner)
    styled = head.kind == "word" or head.text.startswith("\\")
    if name in ("H", "h") and not head.sub and (density := _named_density(reader, inner)):
        return _entropy_of(reader, density)
    if name in ("H", "h", "I") and not head.sub and (styled or reader.vocabulary.speaks_of_entropy):
        return _entropy(reader, inner, mutual=name == "I")
    return None


def _divergence(reader: Grammar, inner: Atoms) -> Term:
    sides = split(inner, [r"\|"])
    sides = sides if len(sides) == 2 else split(inner, [",", "|", ";"])
    if len(sides) != 2:
        raise Unreadable("a divergence needs two distributions")
    read = [distributions.distribution(reader, side) or reader.expression(side) for side in sides]
    heads = [atom for side in sides for atom in side if letter(atom) in ("p", "q")]
    if heads and not contains(call("tuple", *read), "conditional", "density", *DISTRIBUTIONS):
        used = {reader.expression([head]): probabilities.as_used(reader, head) for head in heads}
        variables = {density and density.args[1] for density in used.values()}
        if len(variables) == 1 and None not in variables:
            read = [rewrite(side, lambda part: used.get(part) or part) for side in read]
    pair = [side.args[0] if side.op == "density" else side for side in read]
    return call("divergence", *pair)


def _named_density(reader: Grammar, atoms: Atoms) -> Term | None:
    """`q` or `q(z)`."""
    if not atoms or letter(atoms[0]) not in ("p", "q"):
        return None
    found = reader.expression(atoms) if atoms[1:] else probabilities.as_used(reader, atoms[0])
    return found if found and found.op == "conditional" else None


def _entropy_of(reader: Grammar, density: Term) -> Term:
    total = density * call("log", density)
    for outcome in density.args[1].args:
        total = bind("integral", outcome.args[1], SUPPORT, total)
    return -total / _unit(reader)


def _unit(reader: Grammar) -> Term:
    base = reader.vocabulary.entropy_base
    return call("log", reader.expression(base)) if base else ONE


def _entropy(reader: Grammar, inner: Atoms, mutual: bool) -> Term | None:
    of, given, *_ = *split(inner, ["|"]), []
    variables, held = reader.items(of), reader.items(given)
    if not variables or not all(map(_is_random_variable, variables + held)):
        return None
    unit = _unit(reader)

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
