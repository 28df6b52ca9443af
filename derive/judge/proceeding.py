"""Go through a note in order: decide each claim, and learn what it establishes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from derive.context import learning
from derive.context.context import Context
from derive.context.hypotheses import Definition
from derive.context.learning import Outcome, Status
from derive.context.page import Page
from derive.judge import verdict
from derive.judge.choices import Choices
from derive.judge.deciding import INHERITED, MENDED, decide
from derive.judge.failures import LONG, Failure
from derive.judge.repairs import ALL_KINDS, SWAPS, Repair, carried
from derive.judge.trials import attempt
from derive.judge.verdict import Finding
from derive.obligations import Obligation, obligation_of
from derive.reading.model import Claim, Passage, Request
from derive.results import our_bug
from derive.terms import ShapeError, call, free_symbols


class Proceeding:
    def __init__(self, passages: list[Passage], text: str, start: int = 0) -> None:
        """What stands before `start` is background, of whose chains only the opening is taken."""
        self.passages, self.text, self.start, self.context = passages, text, start, Context()
        self.found: dict[Claim, Finding] = {}
        self.outcomes: dict[Claim, Outcome] = {}
        self._page = Page()
        self._theorems: list[Claim] = []  # they wait for their proofs
        self._conditions: list[Claim] = []  # they wait for what is chosen to meet them
        self._swaps: dict[tuple[str, ...], Repair] = {}  # slips that put one symbol for another

    def findings(self) -> dict[Claim, Finding]:
        for passage in self.passages:
            self._passage(passage)
        self._settle_notation()
        for claim, finding in list(self.found.items()):
            with self._blaming_us(claim):
                self._borrow(claim, finding)
        return self.found

    def _passage(self, passage: Passage) -> None:
        self.context = learning.entering(self.context.at(passage.start, 0), passage)
        in_proof = False
        for item in passage.items:
            start = getattr(item, "start", 0)
            if self._theorems and self._ends_the_proof(item, start, in_proof):
                self._after_the_proof()
            if isinstance(item, Claim):
                in_proof = "goal" not in item.moods
                self._claim(item)
            elif not isinstance(item, Request):
                self.context = learning.told(self.context, item)
        self._after_the_proof()
        for condition in self._conditions:
            with self._blaming_us(condition):
                self._after_the_choices(condition)
        self._conditions = []

    def _ends_the_proof(self, item: object, start: int, in_proof: bool) -> bool:
        place = self._theorems[0].place
        next_theorem = isinstance(item, Claim) and "goal" in item.moods and in_proof
        return next_theorem or start >= min(place.theorem.end, place.example.end)

    def _claim(self, claim: Claim) -> None:
        self.context = self.context.at(max(claim.start, self.context.position), claim.paragraph)
        if claim.start < self.start and claim.previous:
            return
        if "denied" in claim.moods:
            self.found[claim] = verdict.disowned()
            return
        with self._blaming_us(claim):
            obligation, finding = self._decided(claim, self.context)
            finding = self._unless_a_copy_is_to_blame(finding)
            self._record(claim, finding)
            self.outcomes[claim] = outcome = self._outcome(claim, obligation, finding)
            if "goal" in claim.moods and claim.role in ("state", "conclude"):
                self._theorems += [] if finding.confirmed else [claim]
                return
            if finding.doubt and finding.doubt.name == "doubted":
                return
            if finding.verdict == "given" and claim.role == "assume":
                self._conditions.append(claim)
            with suppress(ShapeError):
                self.context = learning.learned(self.context, claim, outcome)
                self._page.add(claim, outcome, self.context)

    @contextmanager
    def _blaming_us(self, claim: Claim) -> Iterator[None]:
        """A fault of ours costs one step, and not the note."""
        try:
            yield
        except Exception as fault:
            self.found[claim] = verdict.unchecked(our_bug(fault))

    def _record(self, claim: Claim, finding: Finding) -> None:
        self.found[claim] = finding
        for repair in finding.repairs:
            repair.copies = tuple(dict.fromkeys(carried(repair, self.passages, self.text)))
            if finding.verdict == "refuted" and repair.mending.kind in SWAPS:
                self._swaps.setdefault(repair.mending.swapped, repair)

    def _unless_a_copy_is_to_blame(self, finding: Finding) -> Finding:
        """A step may fail by a definition that copied a slip, and hold with the same repair."""
        failure = finding.failure
        for swapped, slip in self._swaps.items() if failure else ():
            assert failure
            rules = [r for r in failure.fullest.form.definitions if r.start > slip.claim.start]
            repairs = failure.repairs_of(rules, [slip.mending.kind])
            if same := [repair for repair in repairs if repair.mending.swapped == swapped]:
                self._blame(failure, same)
                return verdict.unchecked(MENDED, same[0].claim.start)
        return finding

    def _blame(self, failure: Failure, repairs: list[Repair]) -> None:
        """The slip is in an earlier line than the step that fails."""
        finding = verdict.refuted(
            failure, repairs, "this contradicts line {line}", failure.claim.start
        )
        self._record(repairs[0].claim, finding)

    def _settle_notation(self) -> None:
        found = self.found
        dissenting = {claim: f.other_reading for claim, f in found.items() if f.other_reading}
        confirmed = {claim: f.trial for claim, f in found.items() if f.confirmed and f.trial}
        choices = Choices(confirmed, dissenting)
        for claim, (choice, success) in dissenting.items():
            if success and choices.is_other(choice):
                found[claim] = verdict.confirmed(success)
            elif success and choices.is_usual(choice):
                with self._blaming_us(claim):
                    context = success.form.obligation.context
                    self._record(claim, self._decided(claim, context, settled=choice)[1])

    def _borrow(self, claim: Claim, finding: Finding) -> None:
        """A step that fails may hold by what the page states elsewhere."""
        failure = finding.failure
        if not failure or failure.claim is not claim or finding.verdict == "given":
            return
        step, (leaving, coming) = failure.fullest.form.proposition, failure.traded_in_full
        if context := self._page.lending(claim, step, [*coming, *leaving], failure.context):
            other = self._decided(claim, context)[1]
            if other.confirmed or (other.flagged and other.repairs and not finding.flagged):
                self._record(claim, other)

    def _decided(
        self, claim: Claim, context: Context, sound_only: bool = False, settled: str = ""
    ) -> tuple[Obligation | None, Finding]:
        above = self.outcomes.get(claim.previous) if claim.previous else None
        if not (obligation := obligation_of(claim, context, above)):
            return None, verdict.unchecked(claim.right.problem or claim.left.problem)
        finding = decide(obligation, above, self.text, sound_only, settled)
        for trial in finding.trials:
            trial.forget()
        return obligation, finding

    def _outcome(self, claim: Claim, obligation: Obligation | None, finding: Finding) -> Outcome:
        above = self.outcomes.get(claim.previous) if claim.previous else None
        purpose = obligation.purpose if obligation else "claim"
        goal = finding.trial.form.goal if finding.trial else None
        inherits, healed = finding.reason == INHERITED, finding.reason == MENDED
        status: Status = "given" if finding.verdict == "given" else "unchecked"
        holds = finding.trial and finding.trial.confirmed
        if holds or finding.flagged or inherits:
            status = "confirmed" if holds else "failing"
        is_equation = {
            "confirmed": bool(goal and goal.premise),
            "given": purpose in ("case", "condition", "definition"),
            "unchecked": not healed and (not above or above.is_equation),
            "failing": inherits or bool(goal and goal.premise),
        }[status]
        repairs = [] if finding.suspect else finding.repairs[:1]
        mended = (repair.term for repair in repairs if repair.side is claim.right)
        slips = (other for other in self.found if other.start == finding.source)
        return Outcome(
            status,
            purpose,
            above,
            finding.trial.form.uses if finding.trial and holds else (),
            is_equation,
            by_model=bool(goal and goal.kind == "from the model"),
            healed=healed,
            slip=next(slips, claim) if inherits else claim if status == "failing" else None,
            mended=next(mended, None),
            may_redefine=finding.suspect and purpose == "definition" and not is_equation,
        ).settled()

    def _after_the_proof(self) -> None:
        """A theorem is compared with what its proof has shown, outside the proof's cases."""
        for claim in self._theorems:
            with self._blaming_us(claim):
                self._compare_with_proof(claim)
        self._theorems = []

    def _compare_with_proof(self, theorem: Claim) -> None:
        general = self.context.without(lambda h: h.passing and h.paragraph > theorem.paragraph)
        finding = self._decided(theorem, general, sound_only=True)[1]
        if not (finding.confirmed or finding.flagged):
            finding = self._decided(theorem, general)[1]
            if finding.confirmed and not self._rests_on_confirmed_rows(finding):
                return
            proof = (other for claim, other in self.found.items() if claim.start > theorem.start)
            if finding.flagged and any(other.verdict == "refuted" for other in proof):
                return  # the unchecked lines may only carry that slip on
        if finding.confirmed or (finding.flagged and self.found[theorem].verdict != "refuted"):
            self._record(theorem, finding)

    def _rests_on_confirmed_rows(self, finding: Finding) -> bool:
        """A proof may have an undecided link. One that merely says the theorem again shows
        nothing."""
        assert finding.trial
        unchecked = (h.claim for h in finding.trial.form.uses if h.standing == "unchecked")
        return all(row and row.previous and self.found[row].confirmed for row in unchecked)

    def _after_the_choices(self, condition: Claim) -> None:
        """What is chosen for a and b after "we need a and b such that" must meet the condition."""
        context = self.context.without(lambda hypothesis: hypothesis.claim is condition)
        sides = filter(None, map(condition.term, (condition.left, condition.right)))
        symbols = free_symbols(call("tuple", *sides)).values()
        values = [options for symbol in symbols if (options := context.values_of(symbol))]
        later = [
            o.rule for options in values for o in options if _is_later(options[0].rule, condition)
        ]
        obligation = obligation_of(condition, context, None) if later else None
        if not obligation or not obligation.meaning.goals:
            return
        tried = attempt(obligation, obligation.meaning.goals[0])
        if tried.failures:
            failure = Failure(obligation, tried, None, self.text)
            chosen = [rule for rule in failure.fullest.form.definitions if rule in later]
            repairs = failure.repairs_of(sorted(chosen, key=lambda rule: rule.start), ALL_KINDS)
            if repairs and repairs[0].weight >= LONG:
                self._blame(failure, repairs)


def _is_later(rule: Definition, condition: Claim) -> bool:
    return rule.start > condition.start and not rule.passing
