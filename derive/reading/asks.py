"""The comments that ask for a result, each with the model that the note has stated by then."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from derive.notes import Block, Note
from derive.reading.definitions import Rule, is_name, solved_for_head, variables_of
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
    left, right = claim.term(claim.left), claim.term(claim.right)
    if left is None or right is None:
        return set()
    try:
        solved = solved_for_head(left, right)
        if claim.sign == r"\sim" and name_of(left) and right.op in DISTRIBUTIONS:
            scope.add(
                Fact(for_all(call("~", left, right)), claim.sign_span[0], claim.paragraph, False)
            )
        elif claim.sign in ("=", ":=", r"\equiv") and not claim.previous:
            if solved and is_name(solved[0]) and (claim.role != "assume" or solved[0].args):
                scope.definitions.add(Rule(*solved, claim, passage=scope.number), afresh=True)
            elif claim.role != "conclude":
                shape(equation := call("=", left, right))
                scope.add(Fact(for_all(equation), claim.sign_span[0], claim.paragraph, False))
    except ShapeError:
        pass
    return {name.strip("{}") for name in free_symbols(call("tuple", left, right))}


def _ask(scope: Scope, request: Request, mentioned: set[str]) -> Ask:
    scope = scope.copy()
    before, _, after = request.text.partition(" over ")
    groups = [
        [named for n in PLACEHOLDER.findall(part) for named in request.terms[int(n)]]
        for part in (before, after)
    ]
    everything = [*groups[0], *groups[1]]
    unknown = [text for text, term in everything if term is None]
    known = {name.strip("{}") for name in mentioned}
    unknown += [
        n
        for _, term in everything
        if term
        for n in free_symbols(term)
        if n.strip("{}") not in known
    ]
    targets, over = (tuple((text, term) for text, term in group if term) for group in groups)
    symbols = {name: s for name, s in scope.symbols.items()}
    varying = frozenset(name for _, term in over for name in free_symbols(term))
    facts = Facts(
        filter(None, (Unfolding(scope).fact(f.proposition, varying) for f in scope.about(symbols)))
    )
    densities = tuple(
        Density(
            rule.claim.left.text(),
            variables_of(rule.head)[0],
            _parameters(rule.head),
            Unfolding(scope)(rule.body),
        )
        for rule in sorted(scope.definitions, key=lambda rule: rule.start)
        if rule.claim and rule.head.op in ("conditional", "apply") and variables_of(rule.head)
    )
    verb = re.split(r"\W", request.text)[0]
    return Ask(
        verb,
        request.block,
        targets,
        over,
        tuple(unknown),
        facts,
        lambda term: Unfolding(scope)(term),
        densities,
        symbols,
    )


def _parameters(head: Term) -> tuple[Term, ...]:
    if head.op == "apply":
        return head.args[2:]
    return tuple(outcome.args[1] for outcome in (*head.args[1].args[1:], *head.args[2].args))
