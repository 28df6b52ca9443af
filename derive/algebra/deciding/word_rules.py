"""Equations between words, completed to rewrite rules by a bounded Gröbner procedure.

They come from what each inverse is the inverse of, from traits, and from the facts. This is what
proves Woodbury's identity and its kin.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count, product

from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.calculus import sums
from derive.algebra.core.scalars import rational, signs
from derive.algebra.form.letters import Entries, Letter, Word, Words, rotations, transpose, word_of
from derive.algebra.form.poly import HALF, NIL, UNIT, Atom, Poly, Rational, add, walk
from derive.algebra.form.rewriting import transform
from derive.algebra.form.workspace import workspace

MOST_RULES, LONGEST_OVERLAP, TRACE_DEPTH = 70, 9, 5

Order = tuple[int, int, list[tuple[bool, int, int, Rational, bool]]]


def _order(word: Word) -> Order:
    """Words with vectors come lower, because an entry is split where it passes through size one."""
    weight = sum(UNIT not in letter.base.shape for letter in word)
    names = [(x.base.op == "table", x.base.rank, x.base.id, x.power, x.transposed) for x in word]
    return weight, weight - len(word), names


def _plus(matrix: Words, word: Word, weight: Poly) -> None:
    if joined := rational.cancel(matrix.get(word, NIL) + weight):
        matrix[word] = joined
    else:
        matrix.pop(word, None)


class Rules:
    """Each rule rewrites a word to a sum of lower ones."""

    def __init__(self, relations: Sequence[Words], generic: bool) -> None:
        """With `generic`, a leading coefficient is divided by though it may vanish somewhere."""
        self.rules: dict[Word, Words] = {}
        tickets = count()
        pending = sorted((max(map(len, r)), next(tickets), r) for r in relations if r)
        for _ in range(4 * MOST_RULES):
            if not pending or len(self.rules) >= MOST_RULES:
                break
            if not (relation := self.reduce(heappop(pending)[2])):
                continue
            head = max(relation, key=_order)
            scale = relation.pop(head)
            is_endless = any(_find(head, word) is not None for word in relation) if head else True
            if is_endless or not (generic or signs.is_nonzero(scale)):
                continue
            for old in [word for word in self.rules if _find(head, word) is not None]:
                heappush(pending, (0, next(tickets), {old: -UNIT, **self.rules.pop(old)}))
            self.rules[head] = {w: -rational.divide(c, scale) for w, c in relation.items()}
            for other in self.rules:
                for length, overlap in (*self._overlaps(head, other), *self._overlaps(other, head)):
                    heappush(pending, (length, next(tickets), overlap))

    def _overlaps(self, left: Word, right: Word) -> Iterator[tuple[int, Words]]:
        for shared in range(1, min(len(left), len(right))):
            length = len(left) + len(right) - shared
            if left[-shared:] == right[:shared] and length <= LONGEST_OVERLAP:
                gap = {word + right[shared:]: c for word, c in self.rules[left].items()}
                for word, weight in self.rules[right].items():
                    _plus(gap, left[:-shared] + word, -weight)
                yield length, gap

    def reduce(self, matrix: Words) -> Words:
        pending, done = dict(matrix), {}
        while pending:
            workspace().spend(1 + sum(map(len, pending)) // 8)
            word = max(pending, key=_order)
            weight = pending.pop(word)
            for head, tail in self.rules.items():
                if (at := _find(head, word)) is not None:
                    for middle, scale in tail.items():
                        _plus(pending, word[:at] + middle + word[at + len(head) :], weight * scale)
                    break
            else:
                done[word] = weight
        return done

    def of_atom(self, of: Atom) -> Poly | None:
        if of.op == "trace":
            return self._trace(word_of(of), word_of(of)[0].rows, TRACE_DEPTH)
        if of.op != "entry" or words.may_overrun(of):
            return None
        # An entry has no preferred direction, so both are reduced.
        word, (i, j) = word_of(of), of.args[:2]
        forward, backward = (self.reduce({w: UNIT}) for w in (word, transpose(word)))
        return (words.from_words(forward, i, j) + words.from_words(backward, j, i)) * HALF

    def _trace(self, word: Word, size: Poly, depth: int) -> Poly:
        turns = rotations(word) + rotations(transpose(word))
        for turned in sorted(turns, key=_order) if depth else ():
            reduced = self.reduce({turned: UNIT})
            if all(_lowest_turn(other) < _lowest_turn(word) for other in reduced):
                rows = turned[0].rows
                return add(c * self._trace(other, rows, depth - 1) for other, c in reduced.items())
        return words.trace(word, size)


def _lowest_turn(word: Word) -> Order:
    return min(map(_order, [word, *rotations(word), *rotations(transpose(word))]))


def _find(part: Word, word: Word) -> int | None:
    for at in range(len(word) - len(part) + 1):
        if word[at] == part[0] and word[at : at + len(part)] == part:
            return at
    return None


def _alphabet(poly: Poly, stated: Sequence[Words]) -> list[Letter]:
    found = [x for a in walk(poly) if a.op in ("entry", "trace") for x in word_of(a)]
    found += [letter for relation in stated for word in relation for letter in word]
    letters: dict[Letter, None] = {}
    while found:
        if (letter := found.pop()) not in letters:
            letters[letter] = None
            found.append(letter.T)
            if (letter.power < 0 or (stated and matrices.is_invertible(letter.base))) and (
                letter.base.op != "table" or abs(letter.power) != 1
            ):
                found.append(letter.inverse)
            if letter.base.op == "table":
                found += [x for word in words.content(letter) or () for x in word]
            elif abs(letter.power) != 1:
                found.append(letter._replace(power=1))
    return list(letters)


def _definitions(letter: Letter) -> Iterator[Words]:
    """What ties the powers of a table to its content."""
    inside = words.content(letter) if letter.base.op == "table" else None
    if inside and letter.power == -1:
        yield {**{(*word, letter): c for word, c in inside.items()}, (): -UNIT}
        yield {**{(letter, *word): c for word, c in inside.items()}, (): -UNIT}
    elif inside:
        yield {**inside, (letter._replace(power=1),): -UNIT}


def reduce(poly: Poly, stated: Sequence[Words]) -> Poly:
    """Rewrite every word in a polynomial, given sums of words that are zero."""
    alphabet = _alphabet(poly, stated)
    relations = [relation for letter in alphabet for relation in _definitions(letter)]
    relations += [*stated, *({transpose(word): c for word, c in r.items()} for r in stated)]
    if not relations:
        return poly
    for pair in product(alphabet, repeat=2):
        if pair[0].base is pair[1].base and (shorter := words.shortened(pair)) != pair:
            relations.append({pair: UNIT, shorter: -UNIT})
    return transform(poly, Rules(relations, generic=not stated).of_atom)


def without_rank_one(of: Atom) -> Poly | None:
    """Sherman and Morrison's formula for the inverses in an entry or a trace."""
    if of.op not in ("entry", "trace") or not any(map(_rank_one_update, word_of(of))):
        return None
    return sums.total(*words.cut(of, _rank_one_update, _updated_inverse))


def _rank_one_update(letter: Letter) -> tuple[Words, Words] | None:
    """An inverted table as an invertible matrix and a multiple of one outer product."""
    inside = words.content(letter) if letter.base.op == "table" and letter.power == -1 else None
    outer = {w: c for w, c in (inside or {}).items() if any(x.rows == UNIT for x in w[1:])}
    if not inside or len(outer) != 1 or len(inside) == 1:
        return None
    rest = {word: weight for word, weight in inside.items() if word not in outer}
    whole = matrices.tabulate(lambda i, j: words.from_words(rest, i, j), letter.rows)
    return (rest, outer) if matrices.is_invertible_table(whole) else None


def _updated_inverse(letter: Letter) -> Entries:
    update = _rank_one_update(letter)
    assert update
    size = letter.rows
    rest, outer = (partial(words.from_words, part) for part in update)
    inverse = matrices.power(rest, size, -1)
    step = matrices.product(inverse, size, outer)
    scale = rational.reciprocal(sums.over("range", UNIT, size, lambda k: step(k, k)) + 1)
    return lambda i, j: inverse(i, j) - matrices.product(step, size, inverse)(i, j) * scale
