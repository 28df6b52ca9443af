"""What words say of how arrays are made: rows and columns, counts, eigenpairs, factorisations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from derive.reading.lexicon import words
from derive.reading.lexicon.properties import is_hedged
from derive.reading.notation.events import event
from derive.reading.notation.unreadable import Unreadable
from derive.reading.prose.mentions import Description
from derive.reading.statements import Said, member
from derive.syntax import split
from derive.terms import ONE, Sym, Term, call, free_symbols, name_of, subterms
from derive.terms.kinds import size_to_find

_SAME = "the same"  # in the place of a factor that stands twice


def add(said: Said, description: Description) -> None:
    text = description.sentence.text
    for cue, read in _PHRASES if words.STRUCTURE.search(text) else ():
        if (found := cue.search(text)) and not is_hedged(text[: found.start()]):
            with suppress(Unreadable):
                read(said, description, found)


def _subject(description: Description, number: str | None) -> Term:
    subjects = description.subjects(int(number)) if number else []
    if len(subjects) != 1:
        raise Unreadable("it names no single thing")
    return subjects[0]


def _untransposed(term: Term) -> Term:
    return term.args[0] if term.op == "T" else term


def _listed(term: Term) -> Term:
    """`x_1, ..., x_n`, or the general `x_i`, as an array."""
    if term.op == "array":
        return call("array", *term.args[:2], _untransposed(term.args[2]))
    indices = {i for part in subterms(term) if part.op == "index" for i in part.args[1:]}
    if len(indices) != 1 or not isinstance(index := indices.pop(), Sym):
        raise Unreadable("it has no one index")
    members = call("range", 1, size_to_find(term.span))
    return call("array", index, members, _untransposed(term))


def _stack(said: Said, description: Description, found: re.Match[str]) -> None:
    matrix = _subject(description, found["matrix"])
    lines = _listed(_subject(description, found["lines"]))
    if isinstance(matrix, Sym) and matrix.name not in free_symbols(lines):
        said.uses.append(call("norm", member(lines), 2))
        said.named.append((matrix, lines if found["axis"] == "row" else lines.T))


def _basis(said: Said, description: Description, found: re.Match[str]) -> None:
    vector = member(_subject(description, found[1] or found[2]))
    if vector.op == "index" and [type(part) for part in vector.args] == [Sym, Sym]:
        identity = call("identity", size_to_find(vector.span))
        said.named.append((vector, call("line", identity, 2, vector.args[1])))
        said.uses.append(call("=", _listed(vector), identity))


def _count(said: Said, description: Description, found: re.Match[str]) -> None:
    formula = description.sentence.formulas[int(found["test"])]
    if found["value"]:
        value = 0 if found["value"] in ("zero", "0") else 1
        holds: Term = call("=", _subject(description, found["test"]), value)
    elif formula.has("=") or formula.has(">") or formula.has("<"):
        holds = event(description.reader(formula), formula.atoms)
    else:
        return
    index, members, _ = _listed(holds.at((formula.start, formula.end))).args
    counted = call("indicator", holds)
    for number, each in ((found["count"], counted), (found["others"], 1 - counted)):
        if number and name_of(count := _subject(description, number)):
            said.named.append((count, call("sum", index, members, each)))


def _eigen(said: Said, description: Description, found: re.Match[str]) -> None:
    matrix, text = _subject(description, found[1]), description.sentence.text
    named = (cue.search(text) for cue in (words.EIGENVALUE, words.EIGENVECTOR))
    values, vectors = (hit and _subject(description, hit[1] or hit[2]) for hit in named)
    if not values or not name_of(member(values)) or matrix.op == "array":
        return
    if vectors:
        value, vector = member(values), member(vectors)
        if name_of(vector) and value.args[1:] == vector.args[1:]:
            said.facts.append(call("=", matrix * vector, value * vector))
            said.uses += [call("norm", vector, 2), call("trace", matrix), 1 / value]
    elif words.ALL_EIGENVALUES.search(text):
        spectrum = _listed(values)
        said.uses.append(call("=", matrix, call("diag", spectrum)))
        for whole, binder in (("trace", "sum"), ("det", "product")):
            said.facts.append(call("=", call(whole, matrix), call(binder, *spectrum.args)))


# By the name of a factorisation and its form, the traits of its factors.
_FACTORS: dict[tuple[str, tuple[str, ...]], tuple[str, ...]] = {
    ("singular", ("", "", "T")): ("orthonormal", "is_diagonal", "orthonormal"),
    ("eigen", ("", "", "T")): ("orthonormal", "is_diagonal", _SAME),
    ("eigen", ("T", "", "")): ("orthonormal", "is_diagonal", _SAME),
    ("eigen", ("", "", "pow")): ("invertible", "is_diagonal", _SAME),
    ("qr", ("", "")): ("orthonormal", "upper_triangular"),
    ("cholesky", ("", "T")): ("lower_triangular", _SAME),
    ("cholesky", ("T", "")): ("upper_triangular", _SAME),
}


def _products(description: Description) -> Iterator[tuple[Term, ...]]:
    """The factors on the right of each equation for one symbol."""
    for formula in description.sentence.formulas:
        sides = split([a for a in formula.atoms if a.sign not in ("&", ".", ",")], ["="])
        if len(sides) == 2 and len(sides[0]) == 1 and 1 < len(sides[1]) < 4:
            yield description.reader(formula).expression(sides[1]).args


def _factorisation(said: Said, description: Description, found: re.Match[str]) -> None:
    """Every factor but the first is square, unless the note says that it is cut down."""
    for factors in _products(description):
        traits = _FACTORS.get((found.lastgroup or "", tuple(factor.op for factor in factors)), ())
        matrices = [factor.args[0] if factor.args else factor for factor in factors]
        powers = {factor.args[1] for factor in factors if factor.op == "pow"}
        if not traits or any(matrix.args for matrix in matrices) or powers - {-ONE}:
            continue
        if (_SAME in traits) != (matrices[0] == matrices[-1]):
            continue
        pairs = zip(traits, matrices, strict=True)
        said.facts += [call(trait, matrix) for trait, matrix in pairs if trait != _SAME]
        square = matrices[1:2] if words.CUT_DOWN.search(description.sentence.text) else matrices[1:]
        said.uses += [call("trace", matrix) for matrix in square]
        said.tied.update(map(name_of, matrices))
        return


_PHRASES: tuple[tuple[re.Pattern[str], Callable[[Said, Description, re.Match[str]], None]], ...] = (
    *((cue, _stack) for cue in words.STACKS),
    (words.BASIS, _basis),
    (words.COUNT, _count),
    (words.EIGEN_OF, _eigen),
    (words.FACTORISATION, _factorisation),
)
