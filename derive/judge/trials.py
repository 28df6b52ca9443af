"""Try a claim in each way that the note allows: with more or fewer definitions put in, with the
equations that are in force, and with the conventions that authors do not state."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.algebra import Proof
from derive.judge.evidence import Evidence, weigh
from derive.judge.meanings import Meaning
from derive.judge.relevance import Relevance, Relevant
from derive.judge.unsaid import conventions, excuses
from derive.numeric import Agreement, Disagreement, Undecided
from derive.reading.definitions import Option, Rule, is_name
from derive.reading.model import USUAL, Fact, Reading
from derive.reading.quantify import MOMENTS
from derive.reading.scope import Scope
from derive.reading.unfolding import Options, Pick, TooDeep, Unfolding, first_rule
from derive.terms import (
    Facts,
    ShapeError,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    subterms,
)

MAX_GROWTH = 500  # subterms that unfolding may add
MAX_OPENED = 16  # definitions that are put in one by one
PATIENCE = 6  # trials of one claim that the engines may leave undecided
_GENERAL_NAME = re.compile(r"\{?[A-Za-z]\}?")


def newest_rule(options: Options) -> Option | None:
    return first_rule(options[::-1])


def newest_sound_rule(options: Options) -> Option | None:
    return next((option for option in reversed(options) if option.rule.standing == "sound"), None)


def oldest_sound_rule(options: Options) -> Option | None:
    return newest_sound_rule(options[::-1])


def copied_rule(options: Options) -> Option | None:
    """As an author would who has not noticed the slip."""
    slips = [option for option in options if option.rule.standing == "refuted"]
    return (slips or options)[-1] if options else None


@dataclass(eq=False)
class Trial:
    meaning: Meaning
    reading: Reading
    left: Term
    right: Term
    unfolding: Unfolding
    proposition: Term
    evidence: Evidence
    facts: list[Fact] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    conventions: tuple[Term, ...] = ()
    known: tuple[Term, ...] = ()  # as the engines got them
    complete: bool = False  # all definitions and all equations in force took part
    simpler: Trial | None = None  # the same failure with fewer definitions put in

    @property
    def confirmed(self) -> bool:
        return isinstance(self.evidence, Proof | Agreement)

    @property
    def proved(self) -> bool:
        return isinstance(self.evidence, Proof)

    @property
    def failed(self) -> bool:
        return self.point is not None

    @property
    def point(self) -> Disagreement | None:
        """Where it fails, or seems to."""
        found = self.evidence.suspicion if isinstance(self.evidence, Undecided) else self.evidence
        return found if isinstance(found, Disagreement) else None


def comparison(operator: str) -> Meaning:
    """The plain meaning of a sign."""
    return Meaning(lambda left, right: call(operator, left, right))


def is_borrowed(rule: Rule, scope: Scope) -> bool:
    """An earlier section's f may be another f."""
    return rule.passage != scope.number and bool(_GENERAL_NAME.fullmatch(name_of(rule.head)))


def _size(term: Term) -> int:
    return term.size


def _is_coherent(proposition: Term) -> bool:
    """A definition from another section may use a name with another shape."""
    symbols = {
        part
        for part in subterms(proposition)
        if isinstance(part, Sym) and part.name in free_symbols(proposition)
    }
    return len(symbols) == len({symbol.name for symbol in symbols})


def _at_a_glance(proposition: Term) -> Evidence | None:
    """A thing equals itself, and an unknown density never equals a formula without one."""
    left, right = proposition.args[:2]
    if proposition.op == "=" and left == right:
        return weigh(call("=", 0, 0), ())
    if left.op == "conditional" and not contains(right, "conditional", *MOMENTS):
        return Undecided("nothing earlier gives a formula for this density")
    return None


def _ends_in_failure(tried: list[Trial]) -> bool:
    return bool(tried) and isinstance(tried[-1].evidence, Disagreement)


def _strongest(tried: list[Trial]) -> Trial | None:
    """Of the tests, the shortest has the best hope of a proof. Of the failures, the one that
    knew most says most."""

    def strength(trial: Trial) -> tuple[int, ...]:
        if trial.confirmed:
            return trial.proved, True, -_size(trial.proposition)
        return False, False, trial.failed, trial.complete, bool(trial.conventions)

    best = max(tried, key=strength, default=None)
    if best and tried[0].failed and tried[0].proposition != best.proposition:
        best.simpler = tried[0]
    return best


class Bench:
    """Runs trials in one scope. A proposition is weighed once, however it was reached."""

    def __init__(
        self, scope: Scope, conditions: tuple[Term, ...] = (), sound_only: bool = False
    ) -> None:
        self.scope, self.conditions = scope, conditions
        self.newest = Unfolding(scope, newest_sound_rule if sound_only else newest_rule)
        self.oldest = Unfolding(scope, oldest_sound_rule if sound_only else first_rule)
        self.sound_only = sound_only
        self.misfit: ShapeError | None = None
        self.patience = PATIENCE

    def best(
        self, meaning: Meaning, left: Term, right: Term, reading: Reading = USUAL
    ) -> Trial | None:
        """A proof, else a test. Failing both, the trial that knew most and still failed."""
        tried: list[Trial] = []
        for unfolding in self._unfoldings(meaning, left, right, tried):
            seen = {trial.proposition for trial in tried}
            tried += self._trials(meaning, left, right, reading, unfolding, seen)
            agreed = {trial.proposition for trial in tried if trial.confirmed}
            if len(agreed) > 1 or any(trial.proved for trial in tried):
                break
        return _strongest(tried)

    def once(self, meaning: Meaning, left: Term, right: Term, pick: Pick) -> Trial | None:
        """With everything unfolded by `pick`."""
        return _strongest(
            list(self._trials(meaning, left, right, USUAL, Unfolding(self.scope, pick), set()))
        )

    def excuse(self, failure: Trial) -> tuple[Term, ...]:
        """An unstated special case in which a failing step would hold."""
        for case, known in excuses(failure.proposition, failure.known, self.scope):
            if isinstance(weigh(failure.proposition, known), Proof | Agreement):
                return case
        return ()

    def _unfoldings(
        self, meaning: Meaning, left: Term, right: Term, tried: list[Trial]
    ) -> Iterator[Unfolding]:
        """What fails with every definition put in fails with fewer too, unless a density, moment
        or derivative was replaced in one place and not in another."""
        with suppress(ShapeError, TooDeep):
            yield self._sparing(meaning, left, right)
        opened = {rule for trial in tried for rule in trial.rules}

        def opens(rule: Rule) -> bool:
            return rule in opened or not is_borrowed(rule, self.scope)

        closed = self.newest.only(lambda rule: False, laws=False)
        if tried and not tried[-1].failed:
            yield closed
        yield self.oldest.only(opens)
        used = [rule for trial in tried for rule in trial.rules]
        settled = _ends_in_failure(tried)
        densities = contains(left, "conditional") or contains(right, "conditional")
        if not settled or densities or not all(is_name(rule.head) for rule in used):
            yield closed
        doubted = any(r.standing != "sound" for r in self.scope.definitions.alternatives(used))
        if doubted or not _ends_in_failure(tried):
            yield self.newest.only(opens)

    def _sparing(self, meaning: Meaning, left: Term, right: Term) -> Unfolding:
        """Unfold, newest first, only what stands on one side and not on the other."""
        opened: set[Rule] = set()
        laws = False
        for _ in range(MAX_OPENED):
            a, b = (self.newest.only(opened.__contains__, laws) for _ in range(2))
            a(left, meaning.varying)
            b(right, meaning.varying)
            differing = [
                rule
                for one, other in ((a, b), (b, a))
                for head, rule in one.closed.items()
                if head not in other.closed
            ]
            if differing:
                opened.add(max(differing, key=lambda rule: rule.start))
            elif a.closed_laws != b.closed_laws:
                laws = True
            else:
                break
        return self.newest.only(opened.__contains__, laws)

    def _trials(
        self,
        meaning: Meaning,
        left: Term,
        right: Term,
        reading: Reading,
        unfolding: Unfolding,
        seen: set[Term],
    ) -> Iterator[Trial]:
        """With the plain facts first, then with equations and conventions too."""
        proposition = self._proposition(meaning, left, right, unfolding, seen)
        if proposition is None:
            return
        blank = Trial(meaning, reading, left, right, unfolding, proposition, Undecided(""))
        blank.rules, whole = list(unfolding.used), not (unfolding.closed or unfolding.closed_laws)
        relevance = Relevance(self.scope, proposition, unfolding, meaning.varying)
        plain, fullest = relevance.plain_and_fullest(self.conditions)
        has_more = len(fullest) > len(plain)
        yield (trial := self._run(blank, plain, (), whole and len(plain) == len(fullest)))
        undecided = isinstance(trial.evidence, Undecided)
        if trial.proved or (undecided and (not has_more or self.patience < PATIENCE - 2)):
            return
        if (usual := conventions(proposition, Facts(fullest))) or has_more:
            yield self._run(blank, fullest, usual, whole)

    def _proposition(
        self, meaning: Meaning, left: Term, right: Term, unfolding: Unfolding, seen: set[Term]
    ) -> Term | None:
        """What there is to weigh, if it is new and worth the work."""
        try:
            shape(written := meaning.build(left, right))
            shape(proposition := unfolding(written, meaning.varying))
        except ShapeError as error:
            self.misfit = self.misfit or error
            return None
        except TooDeep:
            return None
        if proposition in seen or self.patience <= 0 or not _is_coherent(proposition):
            return None
        return None if seen and _size(proposition) > _size(written) + MAX_GROWTH else proposition

    def _run(self, blank: Trial, facts: Relevant, usual: tuple[Term, ...], complete: bool) -> Trial:
        known = (*facts, *usual)
        evidence = _at_a_glance(blank.proposition)
        if evidence is None:
            evidence = weigh(blank.proposition, known)
            self.patience -= isinstance(evidence, Undecided)
        stated = [fact for fact in facts.values() if fact]
        return replace(
            blank,
            evidence=evidence,
            facts=stated,
            conventions=usual,
            known=known,
            complete=complete,
        )
