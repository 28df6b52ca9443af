"""Entries and traces of words.

An `entry` atom is one entry of a word, so x^T A y is the only entry of its word. Summing over
an index that occurs once or twice splices words together, or closes one into a `trace`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from derive.algebra.core.arrays import matrices
from derive.algebra.core.calculus import sums
from derive.algebra.core.scalars import indicators
from derive.algebra.form.letters import (
    Entries,
    Letter,
    Word,
    Words,
    has,
    is_diagonal,
    ones,
    powered,
    rotations,
    shaped,
    table,
    transpose,
    unit,
    word_of,
)
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Form,
    Monomial,
    Poly,
    add,
    atom,
    atom_of_forms,
    collect,
    domain_of,
    index_up_to,
    linear,
    monomial,
    multiply,
    only,
    split,
)
from derive.algebra.form.rewriting import Change, opened, rebuilds, substitute
from derive.algebra.form.workspace import remembered, workspace


@rebuilds("table")
def _rebuild_table(old: Atom, change: Change) -> Poly:
    bound, (body,) = opened(old, change)
    return table(bound, change(body)).poly


def element(array: Atom, indices: Sequence[Poly]) -> Poly:
    """An entry of a variable or a table."""
    if array.op == "table":
        values = {v.name: index for v, index in zip(array.bound, indices, strict=True)}
        return substitute(array.args[0], values)
    if not indices:
        return array.poly
    base = shaped(atom("slice", array.poly, *indices[:-2]), *array.shape[-2:])
    i, j = indices[-2:] if len(indices) > 1 else (indices[0], UNIT)
    if workspace().by_entries and has(base, "is_diagonal"):
        return indicators.is_zero(i - j) * entry((Letter(base),), i, i)
    return entry((Letter(base),), i, j)


def _form(word: Word, *indices: Poly) -> Form:
    return tuple(letter[1:] for letter in word), (*indices, *(letter.base.poly for letter in word))


def shortened(word: Word) -> Word:
    """Cancel what neighbouring letters allow."""
    for at, (left, right) in enumerate(pairwise(word)):
        if left.base is right.base and (both := _joined(left, right)) is not None:
            return shortened(word[:at] + both + word[at + 2 :])
    for at, letter in enumerate(word):
        if letter.base.op == "table" and letter.power == -1 and (inner := _spelling(letter)):
            for start in (at - len(inner), at + 1):
                if start >= 0 and word[start : start + len(inner)] == inner:
                    start = min(start, at)
                    return shortened(word[:start] + word[start + len(inner) + 1 :])
    return word


def _joined(left: Letter, right: Letter) -> Word | None:
    if has(left.base, "orthonormal") and right == left.T:
        return () if left.transposed or left.rows == left.columns else None
    if left.transposed != right.transposed:
        return None
    if left.power == right.power == 1:
        return (left,) if has(left.base, "idempotent") else None
    both = powered(left, left.power + right.power)
    return None if both == (left, right) else both


@remembered
def _spelling(letter: Letter) -> Word | None:
    """The word that a table stands for, if it is a single one."""
    found = content(letter)
    return next(iter(found)) if found and list(found.values()) == [UNIT] else None


def content(letter: Letter) -> Words | None:
    i, j = letter.base.bound[::-1] if letter.transposed else letter.base.bound
    return as_words(letter.base.args[0], i, j)


def entry(word: Word, i: Poly, j: Poly) -> Poly:
    word = shortened(word)
    if not word:
        return indicators.is_zero(i - j)
    for at in range(1, len(word)):
        if word[at].rows == UNIT:
            return entry(word[:at], i, UNIT) * entry(word[at:], UNIT, j)
    first, last = word[0], word[-1]
    if last.base.op == "unit" and not last.transposed:
        return entry(word[:-1], i, last.base.args[1])
    if first.base.op == "unit" and first.transposed:
        return entry(word[1:], first.base.args[1], j)
    if all(letter.base.op == "ones" for letter in word):
        return first.columns if len(word) == 2 else UNIT
    if (
        len(word) == 1
        and first.base.op == "table"
        and first.power == 1
        and (workspace().by_entries or not is_diagonal(first.base))  # That is a letter of its own.
    ):
        return element(first.base, (j, i) if first.transposed else (i, j))
    return atom_of_forms("entry", [_form(word, i, j), _form(transpose(word), j, i)]).poly


def trace(word: Word, size: Poly) -> Poly:
    if not word:
        return size
    for turned in rotations(word):
        if turned[0].rows == UNIT:
            return entry(turned, UNIT, UNIT)
        if len(shorter := shortened(turned)) < len(word):
            return trace(shorter, turned[0].rows)
    if len(word) == 1 and word[0].base.op == "table" and word[0].power == 1:
        k = index_up_to(word[0].rows)
        return sums.total([k], element(word[0].base, (k.poly, k.poly)))
    turns = rotations(word) + rotations(transpose(word))
    return atom_of_forms("trace", [_form(turned) for turned in turns]).poly


def cut(
    of: Atom, chosen: Callable[[Letter], object], entries: Callable[[Letter], Entries]
) -> tuple[list[Atom], Poly]:
    """An entry or trace as a sum over new indices, with the chosen letters given by `entries`."""
    pieces: list[tuple[Word, bool]] = []
    for letter in word_of(of):
        if not (alone := bool(chosen(letter))) and pieces and not pieces[-1][1]:
            pieces[-1] = (*pieces[-1][0], letter), False
        else:
            pieces.append(((letter,), alone))
    inner = pieces if of.op == "trace" else pieces[1:]
    bound = [index_up_to(word[0].rows) for word, _ in inner]
    joints = [index.poly for index in bound]
    joints = [*joints, joints[0]] if of.op == "trace" else [of.args[0], *joints, of.args[1]]
    return bound, multiply(
        entries(word[0])(i, j) if alone else entry(word, i, j)
        for (word, alone), (i, j) in zip(pieces, pairwise(joints), strict=True)
    )


def may_overrun(of: Atom) -> bool:
    """Could this be a member such as x_{n+1}, which facts about the family do not cover?"""
    if of.op != "entry":
        return False
    word = word_of(of)
    for index, size in zip(of.args[:2], (word[0].rows, word[-1].columns), strict=True):
        if (index.number is None or index.number < 1) and indicators.within(
            index, UNIT, size
        ) != UNIT:
            return True
    return False


def entries_of(letter: Letter) -> Entries:
    return lambda i, j: entry((letter,), i, j)


@rebuilds("entry")
@rebuilds("trace")
def _rebuild(old: Atom, change: Change) -> Poly:
    word = word_of(old)
    new = {letter.base: _changed_base(letter.base, change) for letter in word}
    if old.op == "entry":
        i, j = map(change, old.args[:2])
        if all(entries is None for entries in new.values()):
            return entry(word, i, j)
        old = Atom("entry", [_form(word, i, j)])

    def entries(letter: Letter) -> Entries:
        plain = new[letter.base]
        assert plain is not None
        if letter.power != 1:
            plain = matrices.power(plain, letter.rows, letter.power)
        return (lambda i, j: plain(j, i)) if letter.transposed else plain

    return sums.total(*cut(old, lambda letter: new[letter.base], entries))


def _changed_base(base: Atom, change: Change) -> Entries | None:
    if base.op == "table":
        made = only(change(base.poly))
        return None if made is base else lambda i, j: element(made, (i, j))
    if base.op == "ones" or (args := tuple(map(change, base.args))) == base.args:
        return None
    array = only(args[0])
    return lambda i, j: element(array, (*args[1:], i, j)[: len(array.shape)])


def _ending_in(of: Atom, index: Atom) -> tuple[Word, Poly] | None:
    """The word and row of an entry, turned so that the index is its column and nothing else."""
    if of.op != "entry" or sum(index.name in arg.free for arg in of.args) != 1:
        return None
    word, (i, j) = word_of(of), of.args[:2]
    if i == index.poly:
        word, i, j = transpose(word), j, i
    fits = j == index.poly and domain_of(index).ends == (UNIT, word[-1].columns)
    return (word, i) if fits else None


def splice(index: Atom, factors: Monomial) -> Poly | None:
    """The sum over an index that joins two words, closes one, or ends one."""
    if [exponent for _, exponent in factors] not in ([1], [2], [1, 1]):
        return None
    size, first = domain_of(index).ends[1], factors[0][0]
    if factors == ((first, 1),) and first.op == "entry" and first.args[:2] == (index.poly,) * 2:
        word = word_of(first)
        whole = domain_of(index).ends == (UNIT, word[0].rows) == (UNIT, word[-1].columns)
        fixed = not any(index.name in letter.base.free for letter in word)
        return trace(word, size) if whole and fixed else None
    ends = [_ending_in(base, index) for base, times in factors for _ in range(int(times))]
    left, right, *_ = (*ends, ((ones(size).T,), UNIT))
    if left is None or right is None:
        return None
    return entry(left[0] + transpose(right[0]), left[1], right[1])


def with_diagonal(of: Atom) -> Poly | None:
    """A sum that joins two words with a weight on each term: the weights are a diagonal matrix."""
    if of.op != "sum" or len(of.args[0].terms) != 1:
        return None
    bound, (body,) = opened(of)
    ((factors, scale),) = body.terms.items()
    for index in bound:
        inside, outside = split(factors, lambda base: index.name in base.free)  # noqa: B023
        if (joined := _weighted_splice(index, inside)) is not None:
            return sums.total([v for v in bound if v is not index], joined * Poly({outside: scale}))
    return None


def _weighted_splice(index: Atom, factors: Monomial) -> Poly | None:
    bases = [base for base, times in factors if times in (1, 2) for _ in range(int(times))]
    ends = [(base, end) for base in bases if (end := _ending_in(base, index))]
    ends.sort(key=lambda pair: (len(pair[0].free), len(pair[1][0]), pair[0].rank))
    if len(ends) < 2:
        return None
    (first, (left, i)), (second, (right, j)) = ends[-2:]
    weight = monomial((*factors, (first, -1), (second, -1)))
    if any(name.startswith("#") for name in weight.free - {index.name}):
        return None
    diagonal = matrices.tabulate(
        lambda a, b: indicators.is_zero(a - b) * substitute(weight, {index.name: a}),
        domain_of(index).ends[1],
    )
    return entry((*left, Letter(diagonal), *transpose(right)), i, j)


def as_words(poly: Poly, i: Atom | None, j: Atom | None) -> Words | None:
    """The matrix with this entry at (i, j) as a sum of words. A missing index has size one."""
    names = {index.name for index in (i, j) if index}
    found: Words = {}
    for factors, weight in collect(poly, lambda a: not names.isdisjoint(a.free)).items():
        if (word := _as_word(factors, i, j)) is None:
            return None
        found[word] = found.get(word, NIL) + weight
    return found


def _as_word(factors: Monomial, i: Atom | None, j: Atom | None) -> Word | None:
    if i and j and any({i.name, j.name} <= base.free for base, _ in factors):
        if (single := Poly({factors: 1}).atom) is None:
            return None
        if single.poly == indicators.is_zero(i.poly - j.poly):
            return () if domain_of(i) == domain_of(j) else None
        found = _ending_in(single, j)
        return found[0] if found and _ending_in(single, i) else None
    left, right = (_as_row(factors, index) for index in (i, j))
    return None if left is None or right is None else transpose(left) + right


def _as_row(factors: Monomial, index: Atom | None) -> Word | None:
    if index is None:
        return ()
    size = domain_of(index).ends[1]
    mine = tuple(factor for factor in factors if index.name in factor[0].free)
    if not mine:
        return (ones(size).T,)
    if (single := Poly({mine: 1}).atom) is None:
        return None
    if single.op == "is_zero" and (line := linear(single.args[0], index)):
        place = -line[1] * line[0]
        fits = line[0] in (UNIT, -UNIT) and indicators.within(place, UNIT, size) == UNIT
        return (unit(size, place).T,) if fits else None
    if (found := _ending_in(single, index)) is None:
        return None
    word, row = found
    return word if word[0].rows == UNIT else (unit(word[0].rows, row).T, *word)


def from_words(matrix: Words, i: Poly, j: Poly) -> Poly:
    return add(weight * entry(word, i, j) for word, weight in matrix.items())
