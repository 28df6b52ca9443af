"""The only place where verdicts are made.

A step is `proved` or `tested` by a successful trial of a goal of its obligation, and by nothing
else. It is `refuted` by a failed trial whose signs of a slip outweigh every doubt. With fewer
signs, or a doubt that only the author can answer, it is a suspect.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.context.hypotheses import Hypothesis
from derive.context.learning import Purpose
from derive.judge.choices import OtherReading
from derive.judge.doubts import Doubt, doubts_about
from derive.judge.failures import Failure
from derive.judge.misfits import Misfit
from derive.judge.repairs import Repair
from derive.judge.scale import LASTING_DOUBTS, LIKELY_DOUBTS, TO_ASK, TO_REFUTE, points
from derive.judge.trials import Trial
from derive.results import Verdict
from derive.terms.latex import latex

_GIVEN: dict[Purpose, str] = {
    "definition": "a definition",
    "name": "a definition",
    "condition": "a condition",
    "case": "a condition",
    "update": "an update or a condition",
}


@dataclass(eq=False)
class Finding:
    """A verdict with its grounds, before it is put into words and places."""

    verdict: Verdict
    reason: str = ""  # `{line}` stands for the line of `source`
    source: int = 0
    trial: Trial | None = None
    failure: Failure | None = None
    doubt: Doubt | None = None  # the gravest that is open
    suspect: bool = False
    other_reading: OtherReading | None = None  # in which it holds
    repairs: list[Repair] = field(default_factory=list)

    @property
    def trials(self) -> list[Trial]:
        """All that it keeps."""
        return [*filter(None, [self.trial]), *(self.failure.tried.others if self.failure else ())]

    @property
    def confirmed(self) -> bool:
        return self.verdict in ("proved", "tested")

    @property
    def flagged(self) -> bool:
        return self.verdict == "refuted" or self.suspect


def confirmed(success: Trial) -> Finding:
    assert success.confirmed and success.form.goal.sufficient
    trial = success.at_its_best()
    premise = trial.form.goal.premise
    return Finding(
        "proved" if trial.proved else "tested", "", premise.start if premise else 0, trial
    )


def given(purpose: Purpose, failure: Failure | None) -> Finding:
    return Finding("given", _GIVEN[purpose], failure=failure)


def repeated(success: Trial, source: int) -> Finding:
    return Finding("given", "as on line {line}", source, success)


def special_case(failure: Failure, special: Hypothesis) -> Finding:
    finding = f"it holds only if ${latex(special.proposition)}$"
    doubt = Doubt("special", finding, "is that still so?")
    return _with_doubt(failure, doubt, suspect=True)


def assumed(source: int) -> Finding:
    return Finding("given", "assumed on line {line}", source)


def disowned() -> Finding:
    return Finding("given", "the note does not assert this")


def unchecked(reason: str, source: int = 0) -> Finding:
    return Finding("unchecked", reason, source)


def failed(failure: Failure) -> Finding:
    """Doubts are looked for only until the step can be neither refuted nor asked about."""
    doubts: list[Doubt] = []
    for doubt in doubts_about(failure):
        if not doubt.question or (doubt.name in LIKELY_DOUBTS and not failure.looks_like_a_slip):
            return _with_doubt(failure, doubt, suspect=False)
        doubts.append(doubt)
    lasting = [doubt for doubt in doubts if doubt.name in LASTING_DOUBTS]
    if not doubts or ((score := points(failure, doubts)) >= TO_REFUTE and not lasting):
        return refuted(failure, failure.repairs or failure.any_repairs)
    return _with_doubt(failure, (lasting or doubts)[-1], suspect=score >= TO_ASK)


def refuted(failure: Failure, repairs: list[Repair], reason: str = "", source: int = 0) -> Finding:
    premise = failure.goal.premise
    source = source or (premise.start if premise else 0)
    return Finding("refuted", reason, source, failure.trial, failure, repairs=repairs)


def ill_shaped(found: Misfit, in_chain: bool) -> Finding:
    """Three things can speak against it: stated shapes, a repair, and a row above."""
    reason = f"the shapes do not fit: {found.shapes}"
    if found.repairs and found.is_sure and in_chain:
        return Finding("refuted", reason, repairs=found.repairs)
    if found.is_sure or (found.repairs and in_chain):
        question = "is a transpose or a factor missing?"
        return Finding("unchecked", f"{reason}; {question}", suspect=True, repairs=found.repairs)
    return unchecked("the shapes do not fit; state those of its symbols")


def read_otherwise(choice: str, suspect: bool) -> Finding:
    question = "; is that meant?" if suspect else ""
    return Finding("unchecked", f"it holds only if {choice}{question}", suspect=suspect)


def _with_doubt(failure: Failure, doubt: Doubt, suspect: bool) -> Finding:
    reason = f"{doubt.finding}; {doubt.question}" if suspect else doubt.finding
    repairs = failure.repairs if suspect else []
    trial = failure.trial if suspect else failure.fullest
    return Finding(
        "unchecked", reason, doubt.source, trial, failure, doubt, suspect, repairs=repairs
    )
