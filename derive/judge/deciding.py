"""The verdict on one claim: confirm it, else refute it, else say why neither was possible."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge import confirming
from derive.judge.bells import wrong_area
from derive.judge.blame.misfits import misfit
from derive.judge.blame.refuting import refute
from derive.judge.blame.strays import stray_index
from derive.judge.blame.understanding import Understanding
from derive.judge.case import Case
from derive.judge.findings import Finding
from derive.judge.meanings import EQUALS, has_order_term
from derive.judge.purposes import SOLVING, Purpose, is_restated, purpose_of, rules_for_head
from derive.judge.rounding import rounded
from derive.judge.trials import Trial
from derive.numeric import Undecided
from derive.reading.definitions import is_head
from derive.reading.model import Claim
from derive.terms import ONE, ZERO, call, contains, free_symbols, name_of, subterms
from derive.terms.latex import latex

_WAYS_TO_HOLD = (
    lambda case: rounded(case.bench, case.claim, case.left, case.right),
    confirming.as_written,
    confirming.with_a_size,
    confirming.past_a_name,
    confirming.by_the_model,
    confirming.as_a_consequence,
    confirming.but_for_a_slip,
)
_REAL_ONLY = ("abs", "norm", "sqrt", "log", "variance", "covariance")
_GIVEN: dict[Purpose, str] = {
    "definition": "a definition",
    "name": "a definition",
    "condition": "a condition",
    "case": "a condition",
    "update": "an update or a condition",
}


def decide(case: Case, may_refute: bool) -> dict[Claim, Finding]:
    """The finding on the claim, and at times one against an earlier claim too."""
    claim = case.claim
    if "denied" in claim.moods:
        return {claim: Finding("given", "the note does not assert this")}
    over_complex = case.scope.passage.over_complex
    if over_complex and _needs_reals(case):
        return {claim: Finding("unchecked", "derive reads it for real numbers only")}
    for way in _WAYS_TO_HOLD:
        if finding := way(case):
            return {claim: finding}
    purpose = purpose_of(case)
    refutable = may_refute and not over_complex and (claim.row or purpose not in ("case", "update"))
    return (refutable and _refutation(case, purpose)) or {claim: _undecided(case, purpose)}


def _needs_reals(case: Case) -> bool:
    """An identity that is true of the reals is true of complex numbers too, unless it has these."""
    both = call("tuple", case.left, case.right)
    exponents = [part.args[1] for part in subterms(both) if part.op == "pow"]
    has_root = any(contains(exponent, "div") for exponent in exponents)
    return case.claim.sign not in EQUALS or has_root or contains(both, *_REAL_ONLY)


def _refutation(case: Case, purpose: Purpose) -> dict[Claim, Finding] | None:
    claim = case.claim
    for failure in _suspects(case, purpose):
        if verdict := refute(case, failure, _needs_repair(case, purpose, failure)):
            if excuse := case.bench.excuse(failure):
                conditions = " and ".join(f"${latex(condition)}$" for condition in excuse)
                reason = f"it holds if {conditions}; state that to have it checked"
                return {claim: Finding("unchecked", reason)}
            culprit, finding = verdict
            conflict = Finding("unchecked", "it conflicts with line {line}", related=culprit)
            return {claim: conflict, culprit: finding}
    if not case.tried and (purpose == "claim" or is_restated(case)) and (found := misfit(case)):
        return {claim: found}
    if purpose == "definition" and (found := stray_index(case)):
        return {claim: found}
    return None


def _suspects(case: Case, purpose: Purpose) -> Iterator[Trial]:
    """The failures that may be slips. A trial that was not decided speaks for the step."""
    claim, direct = case.claim, case.direct_trials
    failed = direct and direct[0].failed and not any(trial.confirmed for trial in direct)
    if failed and "loose" not in claim.moods and _must_hold(case, purpose):
        yield next((t for t in direct if not t.meaning.exact and t.failed), direct[0])
    yield from case.against_model[-1:]
    if purpose == "definition" and (area := wrong_area(case)):
        yield area
    placed = claim.arrow or claim.row or claim.previous
    follows = placed or claim.role == "conclude" or claim.moods & SOLVING
    if follows and case.right not in (ZERO, ONE) and (claim.row or claim.role != "assume"):
        yield from [trial for trial in case.tried if trial.meaning.premise and trial.failed][:2]


def _must_hold(case: Case, purpose: Purpose) -> bool:
    if purpose == "definition":
        return is_restated(case) or not (name_of(case.left) or rules_for_head(case))
    if purpose == "condition":  # by virtue of what was chosen later to meet it
        return any(rule.start > case.claim.span[1] for rule in case.direct_trials[0].rules)
    return purpose not in ("name", "case", "update")


def _needs_repair(case: Case, purpose: Purpose, failure: Trial) -> bool:
    """Whether it may be no identity at all, so that only a small repair can show a slip."""
    claim = case.claim
    opening = case.record.of(claim.opening) if claim.previous else None
    return any(
        (
            purpose not in ("claim", "bound") and free_symbols(failure.proposition),
            claim.role == "define" and not claim.previous,
            failure.meaning.premise,
            opening and opening.equation and not is_head(case.head),
            claim.moods & {"resumed", "rescaled"},
            failure in case.against_model and not failure.meaning.defines,
            _may_drop_constants(case),
        )
    )


def _may_drop_constants(case: Case) -> bool:
    """Authors drop the constants of a density without a word."""
    left = case.left
    return (left.args[0] if left.op == "log" else left).op == "conditional"


def _undecided(case: Case, purpose: Purpose) -> Finding:
    if purpose in _GIVEN and not _is_asserted(case, purpose):
        equation = purpose in ("case", "condition", "definition")
        condition = purpose == "condition"
        return Finding("given", _GIVEN[purpose], equation=equation, condition=condition)
    equation = not case.claim.previous or bool(case.before and case.before.equation)
    return Finding("unchecked", _obstacle(case, purpose), equation=equation)


def _is_asserted(case: Case, purpose: Purpose) -> bool:
    """Whether the note offers as a result what has the form of a definition or condition."""
    claim = case.claim
    if purpose == "name":
        return bool(claim.previous) and claim.role != "define"
    if purpose not in ("definition", "condition"):
        return False
    restated = purpose == "definition" and is_restated(case)
    stated = claim.role == "state" and ("goal" in claim.moods or restated)
    return stated or claim.role == "conclude" or bool(claim.arrow)


def _obstacle(case: Case, purpose: Purpose) -> str:
    tried = case.tried
    partly = any(trial.confirmed for trial in tried)
    if not tried and has_order_term(call("tuple", case.left, case.right)):
        return "derive checks a remainder only where it is a power of a small number"
    if purpose == "law":
        agreed = "its mean and variance agree, but " if partly else ""
        return f"{agreed}derive cannot tell the distribution of this quantity"
    if partly:
        return "it solves the equation above, but may not be the only solution"
    if purpose == "name" or (purpose == "definition" and not any(t.rules for t in tried)):
        side = case.claim.right if purpose == "name" else case.claim.left
        return f"nothing earlier says what ${side.text()}$ is"
    if not tried and case.bench.misfit:
        return "the shapes do not fit; state those of its symbols"
    if not tried:
        return "its definitions cannot be unfolded"
    if isinstance(tried[0].evidence, Undecided):
        return tried[0].evidence.reason
    if unknown := Understanding(case).strangers(tried[0])[:3]:
        names = ", ".join(f"${name}$" for name in unknown)
        return f"it does not hold in general; a line that defines {names} may make it checkable"
    return "it does not hold in general, but may rest on a condition that was not read"
