"""The comments that ask for a result, each with the model that the note has stated by then."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from derive.notes import Block, Note
from derive.reading.definitions import Rule, is_name, solved_for_head
from derive.reading.document import read
from derive.reading.model import Claim, Fact, Request
from derive.reading.quantify import for_all
from derive.reading.scope import Scope
from derive.reading.sentences import PLACEHOLDER
from derive.reading.unfolding import Unfolding
from derive.terms import (
    Facts,
    Label,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

Named = tuple[str, Term]  # as typed, and as read


class Statement(NamedTuple):
    """The first relation of a chain, as it is read, with no definition put in."""

    left: Term
    sign: str
    right: Term
    head: str  # the left side as typed
    concluded: bool  # it follows "so", "hence" or an arrow


@dataclass(frozen=True)
class Ask:
    verb: str  # the comment's first word, which may be no verb that we know
    block: Block
    targets: tuple[Named, ...]
    over: tuple[Named, ...]
    unknown: tuple[str, ...]  # what the ask names, but the note does not or we cannot read
    facts: Facts
    unfold: Callable[[Term], Term]
    statements: tuple[Statement, ...]  # since their symbols were last declared
    symbols: dict[str, Sym]


def asks(note: Note) -> list[Ask]:
    """An ask takes the note at its word: nothing is checked here."""
    if all(block.kind != "comment" for block in note.blocks):
        return []
    scope, found = Scope(), []
    mentioned: set[str] = set()
    statements: list[Statement] = []
    for passage in read(note):
        scope.enter(passage)
        mentioned |= passage.introduced | passage.tied
        statements = [s for s in statements if passage.redeclared.isdisjoint(free_symbols(s.left))]
        for item in passage.items:
            if isinstance(item, Fact):
                scope.add(item)
                mentioned |= free_symbols(item.proposition).keys() if item.start else set()
            elif isinstance(item, Claim):
                mentioned |= _accept(scope, item, statements)
            else:
                found.append(_ask(scope, item, mentioned, statements))
    return found


def _accept(scope: Scope, claim: Claim, statements: list[Statement]) -> set[str]:
    """Take the claim as true, and return the names in it."""
    left, right = claim.term(claim.left), claim.term(claim.right)
    if left is None or right is None:
        return set()
    if not claim.previous and "denied" not in claim.moods:
        concluded = claim.role == "conclude"
        statements.append(Statement(left, claim.sign, right, claim.left.text(), concluded))
    with suppress(ShapeError):
        _assume(scope, claim, left, right)
    return {name.strip("{}") for name in free_symbols(call("tuple", left, right))}


def _assume(scope: Scope, claim: Claim, left: Term, right: Term) -> None:
    def add(proposition: Term) -> None:
        scope.add(Fact(for_all(proposition), claim.sign_span[0], claim.paragraph, False))

    solved = solved_for_head(left, right)
    if claim.sign == r"\sim" and name_of(left) and right.op in DISTRIBUTIONS:
        add(call("~", left, right))
    elif claim.sign in ("=", ":=", r"\equiv") and not claim.previous:
        if solved and is_name(solved[0]) and (claim.role != "assume" or solved[0].args):
            scope.definitions.add(Rule(*solved, claim, passage=scope.number), afresh=True)
        elif claim.role != "conclude":
            shape(equation := call("=", left, right))
            add(equation)


def _ask(scope: Scope, request: Request, mentioned: set[str], statements: list[Statement]) -> Ask:
    scope = scope.copy()
    before, _, after = request.text.partition(" over ")
    (targets, unread), (over, unread_over) = _named(request, before), _named(request, after)
    known = {name.strip("{}") for name in mentioned}
    known |= {part.name for s in statements for part in subterms(s.left) if isinstance(part, Label)}
    names = (name for _, term in (*targets, *over) for name in free_symbols(term))
    strangers = [name for name in names if name.strip("{}") not in known]
    varying = frozenset(name for _, term in over for name in free_symbols(term))
    facts = (Unfolding(scope).fact(f.proposition, varying) for f in scope.about(scope.symbols))
    return Ask(
        verb=re.split(r"\W", request.text)[0],
        block=request.block,
        targets=targets,
        over=over,
        unknown=(*unread, *unread_over, *strangers),
        facts=Facts(filter(None, facts)),
        unfold=lambda term: Unfolding(scope)(term),
        statements=tuple(statements),
        symbols=dict(scope.symbols),
    )


def _named(request: Request, words: str) -> tuple[tuple[Named, ...], list[str]]:
    """The terms in a part of the request, and the texts that we cannot read."""
    listed = [
        named for number in PLACEHOLDER.findall(words) for named in request.terms[int(number)]
    ]
    unread = [text for text, term in listed if term is None]
    return tuple((text, term) for text, term in listed if term), unread
