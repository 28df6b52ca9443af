"""Decide one obligation: confirm it, else look into its failures, else say what is in the way."""

from __future__ import annotations

from contextlib import suppress

from derive.context.heads import variables_of
from derive.context.learning import Outcome
from derive.context.unfolding import TooDeep, Unfolding, as_copied
from derive.judge import reach, verdict
from derive.judge.choices import OtherReading, other_readings
from derive.judge.evidence import spot_check
from derive.judge.failures import Failure
from derive.judge.misfits import misfit
from derive.judge.trials import PATIENCE, Attempt, Trial, attempt, holds
from derive.judge.verdict import Finding
from derive.numeric import Agreement, Undecided
from derive.obligations import Obligation
from derive.obligations.forms import Form, form_of
from derive.obligations.purposes import is_restated
from derive.obligations.residual import residual
from derive.reading.model import Claim
from derive.reading.notation.opaque import cause_of
from derive.terms import ShapeError, call, subterms

MENDED = "it holds once line {line} is mended"
INHERITED = "inherits line {line}"


def decide(
    obligation: Obligation,
    above: Outcome | None,
    text: str,
    sound_only: bool = False,
    settled: str = "",
) -> Finding:
    """With `sound_only` it rests on no unchecked line. `settled` is a choice of notation that the
    other steps have made in the usual way."""
    if obstacle := reach.obstacle(obligation):
        return verdict.unchecked(obstacle)
    attempts: list[Attempt] = []
    copied = None
    for goal in obligation.goals:
        premise = goal.premise
        if premise and sound_only and premise.standing != "sound":
            continue
        if premise and obligation.left.op != "pow" and _has_failed(premise, attempts):
            continue
        attempts.append(tried := attempt(obligation, goal, sound_only, 1 if attempts else PATIENCE))
        if tried.success and premise and premise.standing == "failing":
            copied = premise.claim
        elif tried.success and goal.sufficient:
            return _holding(tried.success, attempts[0], above, text)
    if success := _holds_on_its_own(obligation, attempts):
        return verdict.confirmed(success)
    if source := _assumed_by(obligation):
        return verdict.assumed(source.start)
    if excuse := _but_for_a_slip(obligation, attempts, above, copied):
        return excuse
    is_definition = obligation.purpose in ("definition", "name") and not obligation.claim.previous
    undone = any(tried.failures or tried.misfit for tried in attempts) and not is_definition
    readings = (
        [r for r in other_readings(obligation, above) if r.choice != settled] if undone else []
    )
    finding = _unconfirmed(obligation, attempts, above, text, readings)
    finding.other_reading = next((reading for reading in readings if reading.success), None)
    return finding


def _holding(success: Trial, first: Attempt, above: Outcome | None, text: str) -> Finding:
    """A definition that is said again is still a definition. And a special case hides slips: a
    long step that one small edit would make true in general was meant in general."""
    form, obligation = success.form, success.form.obligation
    if obligation.purpose != "claim" and not _is_offered_as_a_result(obligation):
        values = obligation.context.values_of(obligation.left)
        same = [option.rule for option in values if option.value == obligation.right]
        if same and same[-1].start and not obligation.claim.previous:
            return verdict.repeated(success, same[-1].start)
    is_direct = first.failures and not first.goal.premise
    if form.goal.premise and is_direct and not _assumed_by(obligation):
        failure = Failure(obligation, first, above, text)
        if failure.is_a_near_miss:
            return verdict.special_case(failure, form.goal.premise)
    if form.special:
        general = obligation.beyond(form.special)
        tried = attempt(general, form.goal)
        if tried.failures:
            failure = Failure(general, tried, above, text)
            if obligation.purpose == "update":
                return verdict.given("update", failure)
            if _fixes_its_variable(form) or failure.is_a_near_miss:
                return verdict.special_case(failure, form.special[0])
        success = tried.success or success
    return verdict.confirmed(success)


def _fixes_its_variable(form: Form) -> bool:
    """`f(x) = ...` with an x on the right speaks of every x, whatever value x once had."""
    left, right = form.obligation.left, form.obligation.right
    variables = [] if form.obligation.claim.previous else variables_of(left)
    fixed = (rule.head for rule in form.definitions if rule.is_constant)
    return any(x in variables and x in subterms(right) for x in fixed)


def _holds_on_its_own(obligation: Obligation, attempts: list[Attempt]) -> Trial | None:
    """What the note has said of its symbols may be all that keeps a step from being decided."""
    if obligation.purpose != "claim" or any(tried.failures or tried.success for tried in attempts):
        return None
    alone = obligation.on_its_own()
    return None if alone.context is obligation.context else holds(alone, alone.meaning.goals[:1])


def _unconfirmed(
    obligation: Obligation,
    attempts: list[Attempt],
    above: Outcome | None,
    text: str,
    readings: list[OtherReading],
) -> Finding:
    ill_shaped = obligation.purpose == "claim" and any(tried.misfit for tried in attempts[:1])
    if ill_shaped and (other := next((r for r in readings if r.success), None)):
        found = misfit(obligation, text)
        return verdict.read_otherwise(other.choice, suspect=bool(found and found.declared))
    if ill_shaped and (found := misfit(obligation, text)):
        return verdict.ill_shaped(found, in_chain=above is not None and not readings)
    findings = []
    for tried in _failed(obligation, attempts):
        findings.append(verdict.failed(Failure(obligation, tried, above, text, readings)))
        if findings[-1].verdict == "refuted":
            break
    flagged = sorted((f for f in findings if f.flagged), key=lambda finding: finding.suspect)
    return flagged[0] if flagged else _undecided(obligation, attempts, findings)


def _assumed_by(obligation: Obligation) -> Claim | None:
    """An earlier line that assumes the step, or what it changes, in so many words."""
    sign, sides = obligation.claim.sign, (obligation.left, obligation.right)
    assumed = obligation.context.assumed
    pairs = (sides, residual(*sides)) if assumed else ()
    return next(filter(None, (assumed.get((left, sign, right)) for left, right in pairs)), None)


def _has_failed(premise: object, attempts: list[Attempt]) -> bool:
    """What is no root of an equation does not follow from it either."""
    return any(tried.goal.premise is premise and tried.failures for tried in attempts)


def _failed(obligation: Obligation, attempts: list[Attempt]) -> list[Attempt]:
    """A step that meets a goal in part, or that one goal leaves undecided, has not failed it."""
    partly = [tried.goal for tried in attempts if tried.success]
    premises = {goal.premise for goal in partly if goal.premise}
    own = [tried for tried in attempts if tried.goal in obligation.meaning.goals]
    excused = set() if "unique" in obligation.claim.moods else premises
    derived = [t for t in attempts if t not in own and t.goal.premise not in excused]
    if obligation.left.op == "pow":  # the root that was tried may be the wrong one
        derived = [t for t in derived if t.goal.kind != "solves" or t.goal.sufficient]
    direct = own[:1] if all(tried.failures for tried in own) and not premises else []
    return [tried for tried in (*direct, *derived[:3]) if tried.failures]


def _but_for_a_slip(
    obligation: Obligation, attempts: list[Attempt], above: Outcome | None, copied: Claim | None
) -> Finding | None:
    """It fails only because of a slip that is reported already."""
    claim, goals = obligation.claim, obligation.meaning.goals
    if above and above.status == "failing" and claim.previous:
        mended = above.mended or claim.term(claim.previous.left)
        if mended and holds(obligation.between(mended, obligation.right), goals):
            return verdict.unchecked(MENDED, claim.previous.start)
    if not copied and goals and attempts and attempts[0].failures:
        with suppress(ShapeError, TooDeep):
            form = form_of(obligation, goals[0], Unfolding(obligation.context, as_copied)).fullest
            slips = [rule.claim for rule in form.definitions if rule.standing == "failing"]
            if slips and isinstance(spot_check(form.proposition, form.known, 2), Agreement):
                copied = slips[0]
    return verdict.unchecked(INHERITED, copied.start) if copied else None


def _undecided(obligation: Obligation, attempts: list[Attempt], findings: list[Finding]) -> Finding:
    purpose = obligation.purpose
    if purpose not in ("claim", "bound", "law") and not _is_offered_as_a_result(obligation):
        return verdict.given(purpose, findings[0].failure if findings else None)
    own = [t for tried in attempts for t in tried.others if tried.goal in obligation.meaning.goals]
    if any(tried.success for tried in attempts):
        if purpose == "law":
            return verdict.unchecked(
                f"its mean and variance agree, but {obligation.meaning.obstacle}"
            )
        if partly := next(
            (t.goal for t in attempts if t.success and t.goal.kind != "has a law"), None
        ):
            only = "it solves the equation above, but may not be the only solution"
            return verdict.unchecked(only if partly.premise else f"it holds only {partly.note}")
    if purpose == "name" or (purpose == "definition" and not any(t.form.definitions for t in own)):
        side = obligation.claim.right if purpose == "name" else obligation.claim.left
        return verdict.unchecked(f"nothing earlier says what ${side.text()}$ is")
    if findings and findings[0].failure and findings[0].failure.is_direct:
        return findings[0]
    was_taken_apart = own and not cause_of(own[0].form.proposition)
    if not was_taken_apart and (
        unread := cause_of(call("tuple", obligation.left, obligation.right))
    ):
        return verdict.unchecked(unread)
    if own and isinstance(own[0].evidence, Undecided):
        return verdict.unchecked(own[0].evidence.reason)
    if any(tried.misfit for tried in attempts):
        return verdict.unchecked("the shapes do not fit; state those of its symbols")
    if any(tried.vacuous for tried in attempts):
        return verdict.unchecked("as it was read, both its sides are zero")
    return verdict.unchecked(obligation.meaning.obstacle or "its definitions cannot be unfolded")


def _is_offered_as_a_result(obligation: Obligation) -> bool:
    """Though it has the form of a definition or condition."""
    claim, purpose = obligation.claim, obligation.purpose
    if purpose == "name":
        return bool(claim.previous) and claim.role != "define"
    if purpose not in ("definition", "condition"):
        return False
    sides = obligation.left, obligation.right
    restated = purpose == "definition" and is_restated(claim, *sides, obligation.context)
    stated = claim.role == "state" and ("goal" in claim.moods or restated)
    return stated or claim.role == "conclude" or bool(claim.arrow)
