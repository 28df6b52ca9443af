"""The comments that ask for a result, each with the model that the note has stated by then."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from derive.context import learning
from derive.context.context import Context
from derive.context.heads import is_name, solved_for_head
from derive.context.hypotheses import Definition, Hypothesis
from derive.context.unfolding import Unfolding
from derive.notes import Block, Note
from derive.reading import read
from derive.reading.model import Claim, Fact, Request
from derive.reading.quantify import for_all
from derive.reading.sentences import PLACEHOLDER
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
from derive.terms.kinds import spelling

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
    context, found = Context(), []
    mentioned: set[str] = set()
    statements: list[Statement] = []
    for passage in read(note):
        context = learning.entering(context, passage)
        mentioned |= passage.introduced | passage.tied
        statements = [s for s in statements if passage.redeclared.isdisjoint(free_symbols(s.left))]
        for item in passage.items:
            if isinstance(item, Claim):
                mentioned |= _record(item, statements)
                with suppress(ShapeError):
                    context = _assuming(context, item)
            elif isinstance(item, Request):
                found.append(_ask(context, item, mentioned, statements))
            else:
                context = learning.told(context, item)
            if isinstance(item, Fact) and item.start:
                mentioned |= free_symbols(item.proposition).keys()
    return found


def _record(claim: Claim, statements: list[Statement]) -> set[str]:
    """Add what the claim states, and return the names in it."""
    left, right = claim.term(claim.left), claim.term(claim.right)
    if left is None or right is None:
        return set()
    if not claim.previous and "denied" not in claim.moods:
        concluded = claim.role == "conclude"
        statements.append(Statement(left, claim.sign, right, claim.left.text(), concluded))
    return {spelling(name) for name in free_symbols(call("tuple", left, right))}


def _assuming(context: Context, claim: Claim) -> Context:
    left, right = claim.term(claim.left), claim.term(claim.right)
    if left is None or right is None:
        return context
    solved, source = solved_for_head(left, right), (claim.start, claim.paragraph)
    if claim.sign == r"\sim" and name_of(left) and right.op in DISTRIBUTIONS:
        stated = call("~", left, right)
    elif claim.sign not in ("=", ":=", r"\equiv") or claim.previous:
        return context
    elif solved and is_name(solved[0]) and (claim.role != "assume" or _is_free(solved[0], context)):
        return context.with_definition(
            Definition(call("=", *solved), "stated", *source, afresh=True)
        )
    elif claim.role != "conclude":
        shape(stated := call("=", left, right))
    else:
        return context
    return context.with_fact(Hypothesis(for_all(stated), "stated", *source))


def _is_free(head: Term, context: Context) -> bool:
    """A function, a member, or a symbol that no earlier definition or fact speaks of."""
    used = (free_symbols(rule.body) for rule in context.local_definitions())
    is_known = context.about([name_of(head)]) or any(name_of(head) in names for names in used)
    return bool(head.args) or not is_known


def _ask(
    context: Context, request: Request, mentioned: set[str], statements: list[Statement]
) -> Ask:
    before, _, after = request.text.partition(" over ")
    (targets, unread), (over, unread_over) = _named(request, before), _named(request, after)
    known = {spelling(name) for name in mentioned}
    known |= {part.name for s in statements for part in subterms(s.left) if isinstance(part, Label)}
    names = (name for _, term in (*targets, *over) for name in free_symbols(_unindexed(term)))
    strangers = [name for name in names if spelling(name) not in known]
    varying = frozenset(name for _, term in over for name in free_symbols(term))
    facts = (
        Unfolding(context).fact(f.proposition, varying) for f in context.about(context.symbols)
    )
    return Ask(
        verb=re.split(r"\W", request.text)[0],
        block=request.block,
        targets=targets,
        over=over,
        unknown=(*unread, *unread_over, *strangers),
        facts=Facts(filter(None, facts)),
        unfold=lambda term: Unfolding(context)(term),
        statements=tuple(statements),
        symbols=dict(context.symbols),
    )


def _unindexed(term: Term) -> Term:
    """An ask may bring its own letter for a member, or for the square of one."""
    base = term.args[0] if term.op == "pow" else term
    return base.args[0] if base.op == "index" else term


def _named(request: Request, words: str) -> tuple[tuple[Named, ...], list[str]]:
    """The terms in a part of the request, and the texts that we cannot read."""
    listed = [
        named for number in PLACEHOLDER.findall(words) for named in request.terms[int(number)]
    ]
    unread = [text for text, term in listed if term is None]
    return tuple((text, term) for text, term in listed if term), unread
