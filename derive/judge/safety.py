"""A repair is safe when the note bears it out. Plain `derive fix` applies no other."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from derive.context.hypotheses import Hypothesis
from derive.judge.repairs import Repair
from derive.judge.trials import holds
from derive.judge.verdict import Finding
from derive.reading.model import Claim


class Corroboration:
    """What the confirmed steps of a whole note say about its repairs."""

    def __init__(self, findings: Mapping[Claim, Finding]) -> None:
        self._findings = findings

    def bears_out(self, claim: Claim) -> bool:
        """Something after the mended row agrees with it, and no other line could be the wrong
        one."""
        finding = self._findings[claim]
        if finding.verdict != "refuted" or len(finding.repairs) != 1 or not finding.failure:
            return False
        repair = finding.repairs[0]
        if finding.failure.claim is not claim or repair.mending.swapped in self._blamed_swaps:
            return True  # it meets a condition, or mends two failures
        if repair.side is not claim.right:
            return False
        if finding.failure.heals and self._next_row_agrees(repair, finding):
            return True
        return self._is_used(claim) and self._is_the_only_culprit(claim, finding)

    @cached_property
    def _used(self) -> set[Hypothesis]:
        trials = (f.trial for f in self._findings.values() if f.confirmed and f.trial)
        return {hypothesis for trial in trials for hypothesis in trial.form.uses}

    @cached_property
    def _blamed_swaps(self) -> set[tuple[str, ...]]:
        """Those that also mend a line which a later step contradicts."""
        blamed = (
            f for claim, f in self._findings.items() if f.failure and f.failure.claim is not claim
        )
        return {repair.mending.swapped for finding in blamed for repair in finding.repairs} - {()}

    def _next_row_agrees(self, repair: Repair, finding: Finding) -> bool:
        form, after = repair.trial.form, repair.claim.following
        result = repair.claim.term(after.right) if after else None
        return bool(result and holds(form.obligation.between(repair.term, result), (form.goal,)))

    def _is_used(self, claim: Claim) -> bool:
        """Whether a later step holds by what this row, or one below it, should say."""
        rows = (hypothesis.claim for hypothesis in self._used)
        return any(
            row and row.opening is claim.opening and row.start >= claim.start for row in rows
        )

    def _is_the_only_culprit(self, claim: Claim, finding: Finding) -> bool:
        """The row above is confirmed, or there is none, and each line that the step rests on is
        confirmed or serves a confirmed step elsewhere."""
        assert finding.trial
        above = self._findings.get(claim.previous) if claim.previous else None
        rules = finding.trial.form.definitions
        vouched = all(
            (rule.strength != "stated" and rule.standing == "sound")
            or self._serves_elsewhere(rule, claim)
            for rule in rules
        )
        return vouched and (above.confirmed if above else bool(rules))

    def _serves_elsewhere(self, rule: Hypothesis, claim: Claim) -> bool:
        return any(
            other.confirmed
            and other.trial
            and not other.trial.form.goal.premise
            and rule in other.trial.form.uses
            and where.opening is not claim.opening
            for where, other in self._findings.items()
        )
