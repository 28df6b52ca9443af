"""Turn a failed trial into a refutation, if the evidence is enough."""

from __future__ import annotations

from derive.judge.blame.culprits import repairs_for
from derive.judge.blame.doubts import is_doubtful
from derive.judge.blame.understanding import Understanding, has_same_symbols
from derive.judge.case import Case
from derive.judge.findings import Finding
from derive.judge.repairs import Repair
from derive.judge.trials import Trial
from derive.numeric import Disagreement
from derive.reading.model import Claim
from derive.reading.scope import symbols_in
from derive.terms import call, contains, subterms

_COMPUTED = ("derivative", "expect", "variance", "covariance", "integral", "density", "limit")


def refute(case: Case, failure: Trial, needs_repair: bool) -> tuple[Claim, Finding] | None:
    """The claim at fault, which may be an earlier one, and the finding against it."""
    claim, understanding = case.claim, Understanding(case)
    if is_doubtful(failure, case.scope):
        return None
    understood = understanding.is_complete(failure)
    healed = _heals(case, failure)
    sure = understood and not needs_repair and _reads_as_an_identity(claim, failure)
    sure = sure and not understanding.has_a_newcomer(failure)
    repairs: list[Repair] = []
    if failure.proposition.op in ("<", "<="):  # too many edits make an inequality true
        sure = sure and has_same_symbols(failure)
    else:
        for trial in filter(None, (failure.simpler, failure)):
            repairs = repairs or repairs_for(case, trial, any_kind=understood or healed)
    rigorous = isinstance(failure.evidence, Disagreement) and failure.evidence.rigorous
    if not (rigorous or (repairs and repairs[0].trial.proved)):
        return None
    if repairs and (culprit := repairs[0].claim) is not claim:
        return culprit, Finding("refuted", "this contradicts line {line}", failure, claim, repairs)
    if repairs or sure or (healed and has_same_symbols(failure)):
        premise = failure.meaning.premise
        return claim, Finding("refuted", "", failure, premise, repairs, _survives(case, failure))
    return None


def _reads_as_an_identity(claim: Claim, trial: Trial) -> bool:
    """And not as an equation to solve, which happens to have no cue."""
    left, right = (symbols_in(side).keys() for side in (trial.left, trial.right))
    both = call("tuple", trial.left, trial.right)
    if trial.rules or contains(both, *_COMPUTED):
        return True
    if claim.previous:
        return bool(right or not left)
    alike = bool(right) and (right <= left or left <= right) and len(list(subterms(both))) > 6
    return alike or not (left | right)


def _heals(case: Case, failure: Trial) -> bool:
    """Whether the next row is right again."""
    claim, after = case.claim, case.claim.following
    if not after or after.sign != claim.sign or failure.meaning.premise:
        return False
    result = claim.term(after.right)
    trial = case.bench.best(failure.meaning, failure.left, result) if result else None
    return bool(trial and trial.confirmed)


def _survives(case: Case, failure: Trial) -> bool | None:
    """Whether the last row of the chain is right all the same."""
    last = claim = case.claim
    while last.following and last.following.sign == claim.sign:
        last = last.following
    result = claim.term(last.right)
    if failure.meaning.premise or result is None or last.following:
        return None
    trial = failure if last is claim else case.bench.best(failure.meaning, failure.left, result)
    return trial.confirmed if trial and (trial.confirmed or trial.failed) else None
