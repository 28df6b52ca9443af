"""Inverses, powers and determinants, and what is known about a matrix's definiteness.

The inverse or determinant of a product of square matrices is taken apart. That of anything else
is kept, with its scale pulled out, as a `table`.
"""

from __future__ import annotations

from functools import reduce

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import words
from derive.algebra.core.calculus import sums
from derive.algebra.core.scalars import indicators, powers, rational, signs
from derive.algebra.form import letters
from derive.algebra.form.letters import Entries, Letter, Word, Words
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Poly,
    Rational,
    absolute,
    add,
    atom,
    index_up_to,
    multiply,
    number,
    only,
)
from derive.algebra.form.rewriting import Change, at, builds, rebuilds
from derive.algebra.form.workspace import GiveUp, Undefined, remembered, workspace

LARGEST_WRITTEN_OUT = 4
HIGHEST_POWER = 12


def product(left: Entries, size: Poly, right: Entries) -> Entries:
    def entries(i: Poly, j: Poly) -> Poly:
        k = index_up_to(size)
        return sums.total([k], left(i, k.poly) * right(k.poly, j))

    return entries


def tabulate(matrix: Entries, size: Poly) -> Atom:
    i, j = index_up_to(size), index_up_to(size)
    return letters.table((i, j), matrix(i.poly, j.poly))


def _diagonal_of(matrix: Atom) -> Poly | None:
    """The diagonal entry in the first index, if a table is zero elsewhere."""
    i, j = matrix.bound
    return at(matrix.args[0], j, i.poly) if letters.is_diagonal(matrix) else None


def _grid(matrix: Atom) -> list[list[Poly]] | None:
    size = matrix.shape[0].number
    if not workspace().by_entries or size is None or size > LARGEST_WRITTEN_OUT:
        return None
    places = [number(k + 1) for k in range(int(size))]
    return [[words.element(matrix, (i, j)) for j in places] for i in places]


def _cofactor(grid: list[list[Poly]], i: int, j: int) -> Poly:
    minor = [row[:j] + row[j + 1 :] for row in grid[:i] + grid[i + 1 :]]
    return _expanded_det(minor) * (-1 if (i + j) % 2 else 1)


def _expanded_det(grid: list[list[Poly]]) -> Poly:
    return add(x * _cofactor(grid, 0, j) for j, x in enumerate(grid[0]) if x) if grid else UNIT


def _word_order(word: Word) -> tuple[int, list[tuple[int, Rational, bool]]]:
    return len(word), [(letter.base.rank, letter.power, letter.transposed) for letter in word]


def _is_square(letter: Letter) -> bool:
    return letter.rows == letter.columns


def _standard(matrix: Words, size: Poly) -> tuple[Poly, Letter]:
    """A scale and a table whose product is the matrix; the same for multiples and transposes."""
    choices = []
    for transposed in (False, True):
        turned = {letters.transpose(w) if transposed else w: c for w, c in matrix.items()}
        scale = turned[max(turned, key=_word_order)]
        scaled = {word: rational.divide(weight, scale) for word, weight in turned.items()}
        base = tabulate(lambda i, j: words.from_words(scaled, i, j), size)  # noqa: B023
        choices.append((scale, Letter(base, transposed and not letters.is_symmetric(base))))
    return min(choices, key=lambda choice: (choice[1].base.rank, choice[1].base.id))


@remembered
def _factorised(matrix: Atom) -> tuple[Poly, Word]:
    """A table as a scale times square letters."""
    found, size = words.content(Letter(matrix)), matrix.shape[0]
    if found is None:
        scale, body = rational.primitive(matrix.args[0])
        bases = [letters.table(order, body) for order in (matrix.bound, matrix.bound[::-1])]
        base = min(bases, key=lambda base: (base.rank, base.id))
        return number(scale), (Letter(base, base is not bases[0]),)
    if not found:
        return NIL, ()
    before: Word = ()
    after: Word = ()
    while all(found) and len(ends := {w[0] for w in found}) == 1 and _is_square(*ends):
        before, found = (*before, *ends), {w[1:]: c for w, c in found.items()}
    while all(found) and len(ends := {w[-1] for w in found}) == 1 and _is_square(*ends):
        after, found = (*ends, *after), {w[:-1]: c for w, c in found.items()}
    if list(found) == [()]:
        return found[()], before + after
    weight, middle = _standard(found, size)
    return weight, (*before, middle, *after)


def power(matrix: Entries, size: Poly, exponent: Rational) -> Entries:
    """A whole power of a matrix, or any power of a positive definite one."""
    if absolute(exponent) > HIGHEST_POWER:
        raise GiveUp
    if exponent.denominator == 1 and exponent != -1:
        step = matrix if exponent >= 0 else power(matrix, size, -1)
        if not exponent:
            return lambda i, j: indicators.is_zero(i - j)
        return reduce(lambda a, b: product(a, size, b), [step] * abs(int(exponent)))
    whole = tabulate(matrix, size)
    if (diagonal := _diagonal_of(whole)) is not None:
        value = powers.rational_power(diagonal, exponent)
        return lambda i, j: indicators.is_zero(i - j) * at(value, whole.bound[0], i)
    if exponent == -1 and (grid := _grid(whole)):
        return _adjugate_over_det(grid)
    scale, word = _factorised(whole)
    if not scale or (exponent < 0 and _is_narrow(whole)):
        raise Undefined
    if exponent == -1:
        word = tuple(letter.inverse for letter in reversed(word))
    elif len(word) == 1 and signs.is_nonnegative(scale):
        word = letters.powered(word[0], word[0].power * exponent)
    else:
        scale, word = UNIT, letters.powered(Letter(whole), exponent)
    workspace().invertible.update(letter.base for letter in word if letter.power < 0)
    scale = powers.rational_power(scale, exponent)
    return lambda i, j: scale * words.entry(word, i, j)


def _is_narrow(matrix: Atom) -> bool:
    """Is it one product that passes through a smaller size, and so singular?"""
    found = words.content(Letter(matrix)) or {}
    gaps = (matrix.shape[0] - letter.rows for word in found for letter in word[1:])
    return len(found) == 1 and any(signs.sign(gap) == signs.POSITIVE for gap in gaps)


def _adjugate_over_det(grid: list[list[Poly]]) -> Entries:
    scale, places = rational.reciprocal(_expanded_det(grid)), range(len(grid))
    return lambda i, j: (
        scale
        * add(
            delta * _cofactor(grid, c, r)
            for r in places
            for c in places
            if (delta := indicators.is_zero(i - (r + 1)) * indicators.is_zero(j - (c + 1)))
        )
    )


def det(matrix: Atom) -> Poly:
    """The determinant of a table."""
    if (diagonal := _diagonal_of(matrix)) is not None:
        return sums.product(matrix.bound[0], diagonal)
    if grid := _grid(matrix):
        return _expanded_det(grid)
    scale, word = _factorised(matrix)
    return multiply([powers.power(scale, matrix.shape[0]), *map(_letter_det, word)])


def _letter_det(letter: Letter) -> Poly:
    base = letter.base
    if base.op == "table" and (diagonal := _diagonal_of(base)) is not None:
        value = sums.product(base.bound[0], diagonal)
    elif letters.has(base, "lower_triangular") or letters.has(base, "upper_triangular"):
        k = index_up_to(letter.rows)
        value = sums.product(k, words.entry((Letter(base),), k.poly, k.poly))
    elif letters.has(base, "orthonormal"):
        value = atom("parity", atom("is_positive", -atom("det", base.poly).poly).poly).poly
    else:
        value = atom("det", base.poly).poly
    return powers.rational_power(value, letter.power)


def base_entries(base: Atom) -> Entries:
    if base.op == "table":
        return lambda i, j: words.element(base, (i, j))
    return words.entries_of(Letter(base))


@rebuilds("det")
def _rebuild_det(old: Atom, change: Change) -> Poly:
    base = only(old.args[0])
    entries = base_entries(base)
    return det(tabulate(lambda i, j: change(entries(i, j)), base.shape[0]))


def rank(array: Poly) -> Poly:
    matrix = only(array)
    if len(matrix.shape) == 2 and len(found := words.content(Letter(matrix)) or {}) == 1:
        ((word, weight),) = found.items()
        if signs.is_nonzero(weight) and all(is_invertible(letter.base) for letter in word):
            return matrix.shape[0]
    return atom("rank", array).poly


def is_invertible(base: Atom) -> bool:
    if base.shape[0] != base.shape[1]:
        return False
    if base in workspace().invertible or letters.has(base, "invertible"):
        return True
    return letters.has(base, "full_rank") or definiteness_of(base) == signs.POSITIVE


def is_invertible_table(matrix: Atom) -> bool:
    scale, word = _factorised(matrix)
    return signs.is_nonzero(scale) and all(is_invertible(letter.base) for letter in word)


@remembered
def definiteness_of(base: Atom) -> int:
    """The signs of v^T M v for v other than zero, if M is symmetric."""
    if base.op != "table":
        if letters.has(base, "definite"):
            return signs.POSITIVE
        projects = letters.has(base, "idempotent") and letters.has(base, "symmetric")
        return signs.NOT_NEGATIVE if projects or letters.has(base, "semidefinite") else signs.ANY
    if (diagonal := _diagonal_of(base)) is not None:
        found = signs.sign(diagonal)
        return signs.plus(found, found)
    parts = words.content(Letter(base))
    if parts is None:
        return signs.ANY
    terms = (signs.times(signs.sign(weight), definiteness(word)) for word, weight in parts.items())
    return reduce(signs.plus, terms, signs.ZERO)


def definiteness(word: Word) -> int:
    """The signs of the quadratic form of a word B^T M B."""
    if not word:
        return signs.POSITIVE
    if word != letters.transpose(word):
        return signs.ANY
    half = len(word) // 2
    found = signs.POSITIVE
    if len(word) % 2:
        middle = word[half]
        found = definiteness_of(middle.base)
        if middle.power < 0 and found != signs.ANY:
            found &= signs.NOT_ZERO
    return found if all(map(_is_injective, word[len(word) - half :])) else found | signs.ZERO


def _is_injective(letter: Letter) -> bool:
    if letter.base.op in ("ones", "unit"):
        return not letter.transposed
    if _is_square(letter):
        return letter.power < 0 or is_invertible(letter.base)
    tall = signs.is_nonnegative(letter.rows - letter.columns)
    return tall and letters.has(letter.base, "full_rank")


def sign_of(of: Atom) -> int:
    """The signs that an entry, a trace or a determinant can have."""
    if of.op == "det":
        base = only(of.args[0])
        found = definiteness_of(base)
        found = signs.ANY if found & signs.NEGATIVE else found
        return found & signs.NOT_ZERO if is_invertible(base) else found
    word = letters.word_of(of)
    found = reduce(signs.times, map(_entrywise_sign, word))
    if found & signs.NOT_ZERO == signs.NOT_ZERO and len(word) > 1:
        found = signs.ANY
    turns = letters.rotations(word) if of.op == "trace" else [word] * (of.args[0] == of.args[1])
    return reduce(lambda a, turned: a & definiteness(turned) or a, turns, found)


def _entrywise_sign(letter: Letter) -> int:
    if letter.base.op == "ones":
        return signs.POSITIVE
    if letter.base.op != "slice" or letter.power != 1:
        return signs.ANY
    return knowledge.entry_sign(letters.variable_of(letter))


def determinant_lemma(of: Atom) -> Poly | None:
    """det(A + c U V) = det(A) det(I + c V A^-1 U), with the last word turned a standard way."""
    if of.op != "det":
        return None
    base = only(of.args[0])
    found = words.content(Letter(base)) if base.op == "table" else None
    if not found or len(found) < 2:
        return None
    choices = []
    for word, weight in found.items():
        if all(_is_square(x) and is_invertible(x.base) for x in word) and signs.is_nonzero(weight):
            inverse = tuple(letter.inverse for letter in reversed(word))
            rest = {inverse + w: rational.divide(c, weight) for w, c in found.items() if w != word}
            outer = multiply([powers.power(weight, base.shape[0]), *map(_letter_det, word)])
            choices += [(outer, turned) for turned in _turns(rest)]
    if not choices:
        return None
    outer, rest = min(choices, key=lambda choice: _turn_order(choice[1]))
    size = next((word[0].rows for word in rest if word), base.shape[0])
    if size == UNIT:
        return outer * (words.from_words(rest, UNIT, UNIT) + 1)
    return outer * det(
        tabulate(lambda i, j: indicators.is_zero(i - j) + words.from_words(rest, i, j), size)
    )


def _turns(matrix: Words) -> list[Words]:
    """Matrices M for which det(I + M) is the same."""
    if len(matrix) > 1:
        plain = {words.shortened(word): weight for word, weight in matrix.items()}
        return [plain, {letters.transpose(word): weight for word, weight in plain.items()}]
    ((word, weight),) = matrix.items()
    for turned in letters.rotations(word):
        if 0 < len(shorter := words.shortened(turned)) < len(word):
            return _turns({shorter: weight})
    turns = letters.rotations(word) + letters.rotations(letters.transpose(word))
    return [{turned: weight} for turned in turns]


def _turn_order(matrix: Words) -> tuple[bool, list[tuple[int, list[tuple[int, Rational, bool]]]]]:
    is_scalar = any(word and word[0].rows == UNIT for word in matrix)
    return not is_scalar, sorted(map(_word_order, matrix))


builds("rank")(rank)
