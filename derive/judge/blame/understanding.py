"""How sure we are of what the symbols of a step stand for."""

from __future__ import annotations

import re

from derive.judge.case import Case
from derive.judge.repairs import Repair
from derive.judge.trials import Trial
from derive.reading.definitions import NORMALISER, is_name
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, free_indices
from derive.reading.scope import symbols_in
from derive.reading.shapes.sizes import UNNAMED_SIZE
from derive.terms import call, free_symbols, subterms

STRAY_USES = 4
_IN_WORDS = frozenset({"argued", "restricted"})
_ORNATE = re.compile(r"^\\bar|^\\mathrm|[_^]\{[A-Za-z]{3,}\}")
_SIMPLE = re.compile(r"[A-Za-z]|\\[A-Za-z]+")


class Understanding:
    def __init__(self, case: Case) -> None:
        self.case, self.scope, self.record = case, case.scope, case.record

    def is_complete(self, trial: Trial) -> bool:
        """Whether the trial left nothing out, and all its symbols are free quantities."""
        parts = list(subterms(trial.proposition))
        if trial.unfolding.guessed or not trial.complete:
            return False
        if any(part.op in ("apply", "conditional", "support") for part in parts):
            return False
        bodies = [part.args[0] for part in parts if part.op in MOMENTS]
        if not all(any(map(self._is_said_to_be_random, free_symbols(body))) for body in bodies):
            return False
        if any(rule.standing != "sound" and is_name(rule.head) for rule in trial.rules):
            return False
        indices = {index.name for index in free_indices(trial.proposition)}
        left, right = (symbols_in(side).keys() for side in trial.proposition.args[:2])
        # A letter that leaves the step may have left by a fact that we did not read.
        kept = left & right if right else left
        names = free_symbols(trial.proposition).keys() - indices
        return all(self.is_plain(name, worked_on=name in kept) for name in names)

    def strangers(self, trial: Trial) -> list[str]:
        """The symbols on one side only whose meaning is not known."""
        left, right = (free_symbols(side) for side in trial.proposition.args[:2])
        indices = {index.name for index in free_indices(trial.proposition)}
        lone = (left.keys() ^ right.keys()) - indices
        return [
            name
            for name in {**left, **right}
            if name in lone and not self.is_plain(name) and not name.startswith(NORMALISER)
        ]

    def has_a_newcomer(self, trial: Trial) -> bool:
        """Whether the right side brings in a symbol that nothing ties to the left."""
        left, right = trial.proposition.args[:2]
        tied = {n for fact in trial.known if len(free_symbols(fact)) > 1 for n in symbols_in(fact)}
        return bool(free_symbols(right).keys() - symbols_in(left).keys() - tied - self.scope.plain)

    def is_plain(self, name: str, worked_on: bool = False) -> bool:
        """Whether the symbol is a free quantity: the note brings it in as one, or it is a simple
        letter that the step works on."""
        if name.startswith(UNNAMED_SIZE) or name == r"\pm":
            return True
        stated = self.scope.has(name, "real", "<", "<=", "in", "~")
        brought_in = stated or name in self.scope.introduced or name in self.record.parameters
        all_read = self.scope.passage.english and not self.case.claim.moods & _IN_WORDS
        simple = worked_on and all_read and _SIMPLE.fullmatch(name)
        return bool(brought_in or simple) and not self._may_be_tied(name, stated)

    def _may_be_tied(self, name: str, stated: bool) -> bool:
        """Whether something that we could not use may fix its value."""
        passage, whole = self.scope.passage, name + "{}"
        ornate = plain_name(name) != name or _ORNATE.search(name)
        return any(
            (
                name.endswith("{}"),  # the note uses it both whole and with an index
                whole in passage.symbols and whole in self.record.seen,
                name in passage.tied or name in self.record.doubted,
                ornate and not stated,
                self.scope.definitions.of(name) and name not in passage.declared and not stated,
            )
        )

    def _is_said_to_be_random(self, name: str) -> bool:
        return any(
            fact.proposition.op in (("random", "identical") if fact.start else ("in",))
            for fact in self.scope.about([name])
        )

    def explains_swap(self, repair: Repair, failure: Trial) -> bool:
        """Whether we know what the symbols that a repair exchanges stand for."""
        scope, (old, new) = self.scope, repair.mending.swapped
        if scope.is_random(new) and not scope.is_random(old) and old in scope.introduced:
            return False  # the old one may be its observed value
        before = call("tuple", failure.left, failure.right, repair.mending.context)
        step = call("tuple", repair.trial.left, repair.trial.right)
        after = step if repair.claim.previous else repair.term
        left, right = (free_symbols(side).keys() for side in (failure.left, failure.right))
        substitutes = len(left - right) > 1 and len(right - left) > 1
        if old in free_symbols(after) and new in free_symbols(before) and not substitutes:
            return True  # the step had both already, and still has
        known = old in scope.symbols and self.case.is_defined(scope.symbols[old])
        if known and new == plain_name(old) and new in left and old not in left:
            return True  # an accent that came from nowhere, and whose meaning does not help
        described = old in scope.introduced | scope.passage.tied or scope.about([old])
        if not described and self.record.uses[old] <= STRAY_USES:
            return plain_name(old) == old  # nothing says what it is, and hardly anything uses it
        return all(
            self.is_plain(name)
            or (name in scope.symbols and self.case.is_defined(scope.symbols[name]))
            for name in (old, new)
        )


def has_same_symbols(trial: Trial) -> bool:
    left, right = (free_symbols(side).keys() for side in trial.proposition.args[:2])
    return left == right
