"""Search for a small edit that makes a failing step hold. None is offered before it checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from derive.judge.repairs.editor import Editor
from derive.judge.repairs.kinds import KINDS, TELLING, Mending, mendings
from derive.judge.trials import Bench, Trial
from derive.reading.definitions import Option, Rule, solved_for_head
from derive.reading.model import Claim, Side
from derive.reading.unfolding import Options, Pick, TooDeep, Unfolding
from derive.terms import ShapeError, Term, call, free_symbols, shape

MAX_CANDIDATES = 300
MAX_FULL_CHECKS = 6


@dataclass(eq=False)
class Repair:
    claim: Claim  # whose side is edited
    side: Side
    mending: Mending
    mended: Side
    term: Term
    trial: Trial  # that confirms it


class Repairer:
    """A candidate gets a `quick` test at the counterexample, and only then a full `check`."""

    def __init__(self, bench: Bench, text: str, claim: Claim, failure: Trial) -> None:
        self.bench, self.text, self.claim, self.failure = bench, text, claim, failure
        self.full_checks = MAX_FULL_CHECKS

    def of_side(self, side: Side, kinds: list[str]) -> list[Repair]:
        failure, on_right = self.failure, side is self.claim.right
        own, other = (failure.right, failure.left) if on_right else (failure.left, failure.right)

        def sides(term: Term) -> tuple[Term, Term]:
            return (other, term) if on_right else (term, other)

        def quick(term: Term) -> bool:
            trivial = term == other or other in term.args
            return not trivial and self._holds(failure.unfolding, *sides(term))

        def check(term: Term) -> Trial | None:
            return self.bench.best(failure.meaning, *sides(term), failure.reading)

        return self._search(self.claim, side, own, other, kinds, quick, check)

    def of_rule(self, rule: Rule, kinds: list[str]) -> list[Repair]:
        """A slip in a definition that the failing step relies on."""
        source, failure = rule.claim, self.failure
        head = source and source.term(source.opening.left)
        own = source and source.term(source.right)
        if not (source and head and own):
            return []

        def pick_with(term: Term) -> Pick:
            solved = solved_for_head(head, term)

            def pick(options: Options) -> Option | None:
                found = failure.unfolding.pick(options)
                if not found or found.rule is not rule or not solved:
                    return found
                return found._replace(value=found.instance(solved[1]), body=solved[1])

            return pick

        def quick(term: Term) -> bool:
            unfolding = failure.unfolding.only(failure.unfolding.opens)
            unfolding.pick = pick_with(term)
            return self._holds(unfolding, failure.left, failure.right)

        def check(term: Term) -> Trial | None:
            before = self.bench.once(failure.meaning, failure.left, failure.right, pick_with(own))
            after = self.bench.once(failure.meaning, failure.left, failure.right, pick_with(term))
            return after if before and before.failed else None

        step = call("tuple", failure.left, failure.right)
        return self._search(source, source.right, own, step, kinds, quick, check)

    def _holds(self, unfolding: Unfolding, left: Term, right: Term) -> bool:
        """At the point where the step failed. A step that is ill shaped has none."""
        meaning = self.failure.meaning
        try:
            shape(proposition := unfolding(meaning.build(left, right), meaning.varying))
        except (ShapeError, TooDeep):
            return False
        point = self.failure.point
        return point.holds(proposition) if point else True

    def _search(
        self,
        claim: Claim,
        side: Side,
        own: Term,
        other: Term,
        kinds: list[str],
        quick: Callable[[Term], bool],
        check: Callable[[Term], Trial | None],
    ) -> list[Repair]:
        """The repairs of the first kind that has any."""
        sources = [
            *(rule.body for rule in self.failure.rules if rule.head == self.failure.left),
            self.failure.proposition,
        ]
        nearby = list(free_symbols(call("tuple", *sources)).values())
        editor = Editor(self.text, own, other, nearby)
        budget = iter(range(MAX_CANDIDATES))  # shared by the rounds
        for kind, shared in _rounds(kinds):
            candidates = zip(mendings(editor, kind, shared), budget, strict=False)
            passing = (mending for mending, _ in candidates if quick(mending.term))
            repairs = self._checked(claim, side, passing, check)
            if found := list(islice(repairs, KINDS[kind].offers)):
                return found
        return []

    def _checked(
        self,
        claim: Claim,
        side: Side,
        candidates: Iterator[Mending],
        check: Callable[[Term], Trial | None],
    ) -> Iterator[Repair]:
        """What counts is the edited text, read afresh."""
        for mending in candidates:
            if not self.full_checks:
                return
            self.full_checks -= 1
            self.bench.patience = max(self.bench.patience, 2)
            mended = side.edited(mending.edits)
            term = claim.term(mended, self.failure.reading)
            if term is not None and (trial := check(term)) and trial.confirmed:
                yield Repair(claim, side, mending, mended, term, trial)


def _rounds(kinds: list[str]) -> list[tuple[str, bool]]:
    """Telling kinds come first. In each group, what both sides share is edited last."""
    telling = [kind for kind in kinds if kind in TELLING]
    others = [kind for kind in kinds if kind not in TELLING]
    return [
        (kind, shared) for group in (telling, others) for shared in (False, True) for kind in group
    ]
