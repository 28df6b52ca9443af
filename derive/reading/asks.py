"""The comments that ask for a result, each with the model that the note has stated by then."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from derive.notes import Block, Note
from derive.reading.definitions import Rule, is_name, solved_for_head, values_of, variables_of
from derive.reading.document import read
from derive.reading.model import Claim, Fact, Request
from derive.reading.quantify import for_all
from derive.reading.scope import Scope
from derive.reading.sentences import PLACEHOLDER
from derive.reading.unfolding import Unfolding
from derive.terms import Facts, ShapeError, Sym, Term, call, free_symbols, name_of, shape
from derive.terms.distributions import DISTRIBUTIONS

Named = tuple[str, Term]  # as typed, and as read


class Density(NamedTuple):
    """A density that the note writes out."""

    head: str  # as typed
    variable: Term
    parameters: tuple[Term, ...]
    body: Term


@dataclass(frozen=True)
class Ask:
    verb: str  # the comment's first word, which may be no verb that we know
    block: Block
    targets: tuple[Named, ...]
    over: tuple[Named, ...]
    unknown: tuple[str, ...]  # what the ask names, but the note does not or we cannot read
    facts: Facts
    unfold: Callable[[Term], Term]
    densities: tuple[Density, ...]
    symbols: dict[str, Sym]


def asks(note: Note) -> list[Ask]:
    """An ask takes the note at its word: nothing is checked here."""
    if all(block.kind != "comment" for block in note.blocks):
        return []
    scope, found = Scope(), []
    mentioned: set[str] = set()
    for passage in read(note):
        scope.enter(passage)
        mentioned |= passage.introduced | passage.tied
        for item in passage.items:
            if isinstance(item, Fact):
                scope.add(item)
                mentioned |= free_symbols(item.proposition).keys() if item.start else set()
            elif isinstance(item, Claim):
                mentioned |= _accept(scope, item)
            else:
                found.append(_ask(scope, item, mentioned))
    return found


def _accept(scope: Scope, claim: Claim) -> set[str]:
    """Take the claim as true, and return the names in it."""
    left, right = claim.term(claim.left), claim.term(claim.right)
    if left is None or right is None:
        return set()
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


def _ask(scope: Scope, request: Request, mentioned: set[str]) -> Ask:
    scope = scope.copy()
    before, _, after = request.text.partition(" over ")
    (targets, unread), (over, unread_over) = _named(request, before), _named(request, after)
    known = {name.strip("{}") for name in mentioned}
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
        densities=tuple(_densities(scope)),
        symbols=dict(scope.symbols),
    )


def _named(request: Request, words: str) -> tuple[tuple[Named, ...], list[str]]:
    """The terms in a part of the request, and the texts that we cannot read."""
    listed = [
        named for number in PLACEHOLDER.findall(words) for named in request.terms[int(number)]
    ]
    unread = [text for text, term in listed if term is None]
    return tuple((text, term) for text, term in listed if term), unread


def _densities(scope: Scope) -> Iterator[Density]:
    for rule in sorted(scope.definitions, key=lambda rule: rule.start):
        if rule.claim and (variables := variables_of(rule.head)):
            body = Unfolding(scope)(rule.body)
            yield Density(rule.claim.left.text(), variables[0], _parameters(rule.head), body)


def _parameters(head: Term) -> tuple[Term, ...]:
    if head.op == "apply":
        return head.args[2:]
    return (*variables_of(head)[1:], *values_of(head.args[2]))
