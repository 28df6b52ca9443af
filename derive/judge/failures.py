"""What can be learnt about a step that fails: what changed, and how much it looks like a slip."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from derive.context.context import letter_of
from derive.context.hypotheses import Definition
from derive.context.learning import Outcome
from derive.context.relevance import symbols_in
from derive.context.unfolding import TooDeep
from derive.judge.choices import OtherReading
from derive.judge.evidence import spot_check
from derive.judge.repairs import (
    ALL_KINDS,
    COMMONEST,
    PAIRED,
    SUREST,
    TELLING,
    VARIANTS,
    Repair,
    Repairer,
)
from derive.judge.trials import Attempt, Trial, attempt, holds
from derive.numeric import Agreement, Disagreement
from derive.obligations import Obligation
from derive.obligations.forms import form_of
from derive.obligations.possible import Possibility, possibilities
from derive.obligations.residual import residual
from derive.reading.notation.grammar import PLUS_MINUS
from derive.reading.quantify import free_indices
from derive.terms import ZERO, ShapeError, Sym, Term, call, contains, free_symbols, shape

LONG = 18  # subterms of an identity that one small edit does not bring about by chance
SHORT_SIDE = 7  # a shorter left side names what is worked out, and has no slip
TINY_SIDE = 4
MAX_RULES = 6
MAX_FOR_TWO_SLIPS = 60  # subterms of a side in which pairs of edits are tried
_TOO_EASILY_MENDED = ("ordered", "has a law")  # too many edits make these goals true


class Failure:
    """One goal of an obligation that fails. All that is costly is found only when asked for."""

    def __init__(
        self,
        obligation: Obligation,
        tried: Attempt,
        above: Outcome | None,
        text: str,
        other_readings: Sequence[OtherReading] = (),
    ) -> None:
        self.other_readings = other_readings
        self.obligation, self.claim, self.context = obligation, obligation.claim, obligation.context
        self.tried, self.goal, self.above, self._text = tried, tried.goal, above, text
        self.simplest, self.fullest = tried.failures[0], max(tried.failures, key=_knowledge)
        self.is_direct = self.goal in obligation.meaning.goals

    @cached_property
    def trial(self) -> Trial:
        """The failure to speak of: the one with fewest definitions put in, if that is telling."""
        mended = self.repairs and self.repairs[0].failure is self.simplest
        return self.simplest if mended or not any(self._traded(self.simplest)) else self.fullest

    @cached_property
    def is_accounted_for(self) -> bool:
        form = self.fullest.form
        sides = [self.obligation.left, self.obligation.right, form.proposition]
        names = {name for side in sides for name in free_symbols(side)}
        names -= {index.name for index in free_indices(call("tuple", *sides))}
        context, letters = self.context, set(map(letter_of, names))
        facts = (fact for fact in context.about(names) if fact.claim and fact not in form.uses)
        binding = (set(map(letter_of, free_symbols(fact.proposition))) <= letters for fact in facts)
        unmatched = (name in context.definitions for name in free_symbols(form.proposition))
        ties = context.entangled | set(map(letter_of, context.passage.tied))
        varied = contains(form.proposition, "derivative") or self.goal.varying
        return ties.isdisjoint(letters) and not any(binding) and bool(varied or not any(unmatched))

    # What changed

    @cached_property
    def traded(self) -> tuple[list[Sym], list[Sym]]:
        """The symbols that leave and those that come in, where nothing ties them to the rest."""
        return self._traded(self.trial)

    @cached_property
    def traded_in_full(self) -> tuple[list[Sym], list[Sym]]:
        """The same, with every definition put in."""
        return self._traded(self.fullest)

    @property
    def keeps_its_symbols(self) -> bool:
        left, right = self.obligation.left, self.obligation.right
        return free_symbols(left).keys() == free_symbols(right).keys()

    def _traded(self, trial: Trial) -> tuple[list[Sym], list[Sym]]:
        proposition = trial.form.proposition
        if proposition.op not in ("=", "<", "<=", "proportional", "offset"):
            return [], []
        left, right = residual(*proposition.args[:2])
        indices = {index.name for index in free_indices(proposition)}
        ties = [set(names) for fact in trial.form.known if len(names := symbols_in(fact)) > 1]

        def lone(side: Term, other: Term) -> list[Sym]:
            reached = set(symbols_in(other))
            for _ in range(2):
                reached = reached.union(*(tie for tie in ties if tie & reached))
            names = free_symbols(side).items()
            return [s for name, s in names if name not in reached | indices | {PLUS_MINUS.name}]

        leaving = lone(left, right) if proposition.op in ("=", "<", "<=") else []
        return leaving, lone(right, left)

    # Signs of a slip

    @cached_property
    def heals(self) -> bool:
        """Whether the rows before and after this one agree with each other."""
        after = self.claim.following
        result = after and after.sign == self.claim.sign and self.claim.term(after.right)
        if not result or not self.is_direct or result == self.obligation.left:
            return False
        return bool(holds(self.obligation.between(self.obligation.left, result), (self.goal,)))

    @property
    def is_a_near_miss(self) -> bool:
        """Whether one of the commonest slips in its right side would explain it."""
        size = self.obligation.right.size
        if self.goal.kind in _TOO_EASILY_MENDED or size < TINY_SIDE:
            return False
        found = Repairer(self.simplest, self._text).of_side(self.claim.right, COMMONEST)
        telling = (not (r.vanishes if size >= SHORT_SIDE else r.is_trivial) for r in found)
        return any(telling) and bool(self.repairs)

    @property
    def looks_like_a_slip(self) -> bool:
        return bool(self.telling_repair) or self.heals

    @property
    def telling_repair(self) -> Repair | None:
        return next((repair for repair in self.repairs if not repair.is_trivial), None)

    @cached_property
    def repairs(self) -> list[Repair]:
        """Those that are a sign of a slip. One that puts in or takes out a symbol is no sign in a
        short step, or where symbols come and go: a fact that we did not read would do the same."""
        if self.goal.kind in _TOO_EASILY_MENDED or self.simplest.proviso:
            return []
        others = (t for t in self.tried.failures if t not in self._trials)
        commonest = (Repairer(t, self._text).of_side(self.claim.right, [*PAIRED]) for t in others)
        if found := self._search(TELLING) or next(filter(None, commonest), []):
            return found
        if not self.is_direct or all(map(any, map(self._traded, self._trials))):
            return []
        is_long = sum(s.size for s in residual(self.obligation.left, self.obligation.right)) >= LONG
        evidence, guessed = self.fullest.evidence, self.fullest.form.unfolding.guessed
        if is_long and isinstance(evidence, Disagreement) and evidence.rigorous and not guessed:
            found = [r for r in self.other_repairs if r.trial.proved and r.weight >= LONG]
        likely = self.is_accounted_for or not any(self.traded_in_full)
        if found or not likely or self.obligation.right.size > MAX_FOR_TWO_SLIPS:
            return found
        twice = (Repairer(t, self._text).of_two_slips(self.claim.right) for t in self._trials)
        return next(filter(None, twice), [])

    @property
    def _trials(self) -> list[Trial]:
        return list(dict.fromkeys((self.simplest, self.fullest)))

    @cached_property
    def other_repairs(self) -> list[Repair]:
        others = [kind for kind in ALL_KINDS if kind not in (*TELLING, *VARIANTS)]
        return self._search(VARIANTS) or self._search(others)

    @property
    def any_repairs(self) -> list[Repair]:
        """For a step that is refuted without one."""
        return self.other_repairs if self.goal.kind in ("equal", "up to a constant") else []

    def _search(self, kinds: list[str]) -> list[Repair]:
        """Of the right side, else of the left."""
        for trial in self._trials:
            repairer = Repairer(trial, self._text)
            found = repairer.of_side(self.claim.right, kinds)
            if self._left_is_open and not found:
                found = repairer.of_side(self.claim.left, kinds)
            if found:
                return found
        return []

    @cached_property
    def _left_is_open(self) -> bool:
        left, claim = self.obligation.left, self.claim
        if self.goal.kind == "from the model" or left is not claim.term(claim.left):
            return False
        if self.above:
            return self.above.status != "confirmed"
        return left.size > SHORT_SIDE and left.op not in ("apply", "conditional")

    def repairs_of(self, rules: list[Definition], kinds: list[str] = SUREST) -> list[Repair]:
        """A slip in one of the lines that the step rests on."""
        repairer = Repairer(self.fullest, self._text)
        found = (repairer.of_definition(rule, kinds) for rule in rules[-MAX_RULES:])
        return next(filter(None, found), [])

    @cached_property
    def survives(self) -> bool | None:
        """Whether the last row of the chain is right all the same."""
        last = claim = self.claim
        while last.following and last.following.sign == claim.sign:
            last = last.following
        result = claim.term(last.right)
        if not self.is_direct or result is None or last.following:
            return None
        if last is claim:
            return False
        tried = attempt(self.obligation.between(self.obligation.left, result), self.goal)
        return bool(tried.success) if tried.success or tried.failures else None

    # What would make it hold

    @cached_property
    def rescue(self) -> Possibility | None:
        rounded = (goal for goal in self.obligation.meaning.goals if goal.kind == "rounds to")
        form = self.fullest.form
        if self.is_direct and (goal := next(rounded, None)):
            form = form_of(self.obligation, goal, form.unfolding.anew()).fullest
        for case in possibilities(form.proposition, form.known, self.obligation):
            with suppress(ShapeError, TooDeep):
                change = case.change or (lambda term: term)
                shape(proposition := change(form.proposition))
                known = tuple(filter(free_symbols, map(change, (*form.known, *case.facts))))
                holds_there = isinstance(spot_check(proposition, known, points=2), Agreement)
                if holds_there and not (case.facts and self._vanishes(proposition, known)):
                    return case
        return self._held_fixed()

    def _vanishes(self, proposition: Term, known: tuple[Term, ...]) -> bool:
        """No author means a special case that makes both sides zero, and writes neither so."""
        if proposition.op != "=" or ZERO in (self.obligation.left, self.obligation.right):
            return False
        return isinstance(spot_check(call("=", proposition.args[1], 0), known, 1), Agreement)

    def _held_fixed(self) -> Possibility | None:
        form = self.fullest.form
        if not any(isinstance(rule.head, Sym) for rule in form.definitions):
            return None
        with suppress(ShapeError, TooDeep):
            written = form.goal.build(self.obligation.left, self.obligation.right)
            fixed = form.unfolding.anew(holds_fixed=True)(written, form.goal.varying)
            if fixed != form.proposition and isinstance(spot_check(fixed, form.known), Agreement):
                return Possibility("held fixed", "the defined symbols are held fixed")
        return None


def _knowledge(trial: Trial) -> tuple[bool, bool]:
    return trial.form.whole, trial.form.with_equations
