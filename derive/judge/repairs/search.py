"""Search for a small edit that makes a failing step hold. None is offered before it checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from derive.context.heads import solved_for_head
from derive.context.hypotheses import Definition
from derive.context.matching import Option
from derive.context.unfolding import TooDeep, Unfolding
from derive.judge.repairs.editor import Editor, TextEdit
from derive.judge.repairs.kinds import KINDS, Mending, mendings
from derive.judge.trials import Trial, attempt, tried_once
from derive.obligations.forms import form_of, over_the_reals
from derive.obligations.residual import residual
from derive.reading.model import Claim, Side
from derive.terms import ZERO, Num, ShapeError, Term, call, free_symbols, operands, shape

MAX_CANDIDATES = 250
MAX_FULL_CHECKS = 4
MAX_PAIRED = 24  # single edits that are tried two at a time
SHORTEST_PAIR = 14  # two edits make almost any shorter step hold
PAIRED = ("a sign", "a number", "a power")
_ENTRIES = dict.fromkeys(["matrix", "tuple"])


@dataclass(eq=False)
class Repair:
    claim: Claim  # whose side is edited
    side: Side
    mending: Mending
    mended: Side
    term: Term
    failure: Trial  # that it mends
    trial: Trial  # that confirms it
    copies: tuple[TextEdit, ...] = ()  # the same edit where other lines copy the slip
    vanishes: bool = False  # it makes both sides zero

    @property
    def is_trivial(self) -> bool:
        """Whether it only makes the two sides read alike or vanish, or changes a lone number."""
        mended = self.trial.form.obligation
        is_zero = operands(self.failure.form.obligation.right, _ENTRIES) == [ZERO]
        in_zeros = is_zero and self.side is self.claim.right
        lone = (isinstance(self.term, Num) or in_zeros) and free_symbols(mended.left - mended.right)
        return mended.left == mended.right or self.vanishes or bool(lone)

    def undoes(self, kinds: Iterable[str]) -> bool:
        """Whether each slip that it mends is of one of these kinds."""
        return {*self.mending.parts} <= {*kinds}

    @property
    def is_by_chance(self) -> bool:
        """Among all pairs of edits, one is likely to make two numbers equal."""
        return len(self.mending.parts) > 1 and not free_symbols(self.trial.form.proposition)

    @property
    def weight(self) -> int:
        """The size of the identity that it brings about, as the author wrote it."""
        mended = self.trial.form.obligation
        sides = residual(mended.left, mended.right)
        premise = self.trial.form.goal.premise
        both = (*sides, *(premise.sides if premise else ()))
        return 0 if self.is_trivial else sum(side.size for side in both)


class Repairer:
    """A candidate gets a `quick` test at the counterexample, and only then a full `check`."""

    def __init__(self, failure: Trial, text: str) -> None:
        self.failure, self.form, self.text = failure, failure.form, text
        self.obligation = self.form.obligation
        self.full_checks = MAX_FULL_CHECKS

    def of_side(self, side: Side, kinds: list[str]) -> list[Repair]:
        obligation = self.obligation
        on_right = side is obligation.claim.right
        own, other = (obligation.left, obligation.right)[:: -1 if on_right else 1]

        def sides(term: Term) -> tuple[Term, Term]:
            return (other, term) if on_right else (term, other)

        def quick(term: Term) -> bool:
            return other not in term.args and self._holds(self.form.unfolding, *sides(term))

        def check(term: Term) -> Trial | None:
            return attempt(obligation.between(*sides(term)), self.form.goal).success

        return self._search(obligation.claim, side, own, other, kinds, quick, check)

    def of_two_slips(self, side: Side) -> list[Repair]:
        """Two of the commonest slips at once, in the right side."""
        obligation, claim = self.obligation, self.obligation.claim
        editor = Editor(self.text, obligation.right, obligation.left, [])
        singles = [
            m for kind in PAIRED for shared in (False, True) for m in mendings(editor, kind, shared)
        ]

        def passing() -> Iterator[Mending]:
            for count, b in enumerate(singles[:MAX_PAIRED]):
                for both in filter(None, (a.joined(b) for a in singles[:count])):
                    if self._holds(self.form.unfolding, obligation.left, both.term):
                        yield both

        def check(term: Term) -> Trial | None:
            return attempt(obligation.between(obligation.left, term), self.form.goal).success

        found = islice(self._checked(claim, side, passing(), check), 1)
        return [repair for repair in found if repair.weight >= SHORTEST_PAIR]

    def of_definition(self, rule: Definition, kinds: list[str]) -> list[Repair]:
        """A slip in a definition that the failing step relies on."""
        source, obligation = rule.claim, self.obligation
        head, own = (source.head, source.term(source.right)) if source else (None, None)
        if not (source and head and own):
            return []

        def unfolding_with(term: Term) -> Unfolding:
            solved = solved_for_head(head, term)

            def pick(options: Sequence[Option]) -> Option | None:
                found = self.form.unfolding.pick(options)
                if not found or found.rule is not rule or not solved:
                    return found
                return found._replace(value=found.instance(solved[1]), body=solved[1])

            return self.form.unfolding.anew(pick=pick)

        def quick(term: Term) -> bool:
            return self._holds(unfolding_with(term), obligation.left, obligation.right)

        def check(term: Term) -> Trial | None:
            with suppress(ShapeError, TooDeep):
                trial = tried_once(form_of(obligation, self.form.goal, unfolding_with(term)))
                return trial if trial.confirmed else None
            return None

        step = call("tuple", obligation.left, obligation.right)
        return self._search(source, source.right, own, step, kinds, quick, check)

    def _holds(self, unfolding: Unfolding, left: Term, right: Term) -> bool:
        """At the point where the step failed. A step that is ill shaped has none."""
        goal, point = self.form.goal, self.failure.point
        try:
            shape(proposition := unfolding(goal.build(left, right), goal.varying))
            proposition, _ = over_the_reals(self.obligation, goal, proposition)
        except (ShapeError, TooDeep):
            return False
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
        """The repairs of the first kind that has any. What both sides share is edited last."""
        left = self.obligation.left
        sources = [rule.body for rule in self.form.definitions if rule.head == left]
        nearby = list(free_symbols(call("tuple", *sources, self.form.proposition)).values())
        editor = Editor(self.text, own, other, nearby)
        budget = iter(range(MAX_CANDIDATES))  # shared by the rounds
        for shared, kind in ((shared, kind) for shared in (False, True) for kind in kinds):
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
            mended = side.edited(mending.edits)
            term = claim.term(mended, self.obligation.reading)
            if term is not None and (trial := check(term)):
                repair = Repair(claim, side, mending, mended, term, self.failure, trial)
                own = claim is self.obligation.claim and mending.kind != "a sign"
                repair.vanishes = own and self._vanishes(trial)
                yield repair

    def _vanishes(self, mended: Trial) -> bool:
        """Many edits make a product zero. Then the step would hold with a side doubled too."""
        left, right = mended.form.obligation.left, mended.form.obligation.right
        if self.form.goal.kind == "up to a constant":
            return False
        doubled = (2 * left, right) if right == ZERO else (left, 2 * right)
        return bool(self.failure.point) and self._holds(self.form.unfolding, *doubled)
