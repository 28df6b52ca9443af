"""What the judge concludes about one claim, before it is put into words and places."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.judge.evidence import last_proof
from derive.judge.repairs import Repair
from derive.judge.trials import Trial
from derive.reading.model import Claim
from derive.results import Verdict


@dataclass(eq=False)
class Finding:
    verdict: Verdict
    reason: str = ""  # `{line}` stands for the line of `related`
    trial: Trial | None = None
    related: Claim | None = None
    repairs: list[Repair] = field(default_factory=list)
    survives: bool | None = None
    inherited: bool = False  # it copies a refuted line
    healed: bool = False  # it is right again after a refuted line
    condition: bool = False  # it is imposed, and defines nothing
    equation: bool = False  # it holds only for some values: a condition, or a consequence of one

    @property
    def confirmed(self) -> bool:
        return self.verdict in ("proved", "tested")


def confirmation(trial: Trial) -> Finding:
    """A trial that settles a step is worth the prover's longest search."""
    if not trial.proved:
        trial.evidence = last_proof(trial.proposition, trial.known) or trial.evidence
    premise = trial.meaning.premise
    verdict: Verdict = "proved" if trial.proved else "tested"
    return Finding(verdict, "", trial, premise, equation=bool(premise))


def inheritance(slip: Claim | None) -> Finding:
    return Finding("unchecked", "inherits line {line}", related=slip, equation=True, inherited=True)
