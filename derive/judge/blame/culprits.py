"""Where a slip may be, and which repairs are credible there."""

from __future__ import annotations

from derive.judge.blame.understanding import Understanding, has_same_symbols
from derive.judge.case import Case
from derive.judge.repairs import ALL_KINDS, SWAPS, TELLING, Repair, Repairer
from derive.judge.trials import Trial, comparison
from derive.reading.definitions import Rule, is_head, is_name
from derive.terms import ZERO, Sym, call, free_symbols, subterms

MAX_STRANGERS = 3
MAX_RULES = 6
SHORT_SIDE = 7  # subterms; a shorter left side names what is worked out, and has no slip
# A matrix that is its own inverse or transpose would mimic these.
_NEED_THE_PROSE = ("a power", "an inverse", "a transpose")
_RESCALINGS = ("a numeric factor", "a factor", "a constant term", "a term")
_SUREST = ["a sign", "a power", "a number", "an inverse", "an index"]


def repairs_for(case: Case, failure: Trial, any_kind: bool) -> list[Repair]:
    """Repairs of the right side, else of the left, else of a definition that the step uses."""
    claim, understanding = case.claim, Understanding(case)
    if not _is_worth_a_search(case, failure, any_kind):
        return []
    imposed = claim.role == "assume" and not claim.previous  # so only a rule can be at fault
    kinds = ALL_KINDS if imposed else _kinds(case, failure, any_kind)
    repairer = Repairer(case.bench, case.record.text, claim, failure)

    def credible(repairs: list[Repair]) -> list[Repair]:
        if any_kind or imposed:
            return repairs
        return [
            repair
            for repair in repairs
            if repair.mending.kind not in SWAPS or understanding.explains_swap(repair, failure)
        ]

    found = [] if imposed else credible(repairer.of_side(claim.right, kinds))
    may_be_left = not imposed and _left_is_open(case, failure)
    if may_be_left and (not found or (case.before and _next_row_agrees(case))):
        found = credible(repairer.of_side(claim.left, kinds)) + found
    if failure.meaning.premise and not (any_kind or imposed):
        return found  # it may not have been meant to follow, which is no case against a definition
    for rule in _open_rules(case, failure, others_found=bool(found)):
        about_it = imposed or rule.head == failure.left
        if earlier := credible(repairer.of_rule(rule, kinds if about_it else _SUREST)):
            return earlier
    return found


def _is_worth_a_search(case: Case, failure: Trial, any_kind: bool) -> bool:
    claim, meaning = case.claim, failure.meaning
    strangers = Understanding(case).strangers(failure)
    if len(strangers) > MAX_STRANGERS and meaning.exact and not meaning.premise:
        return False
    # A passing remark, or a plain number, is too little to go by.
    remark = not (claim.display or claim.previous or claim.role == "assume")
    number = not any(isinstance(part, Sym) for part in subterms(failure.right))
    return any_kind or not (remark or number)


def _kinds(case: Case, failure: Trial, any_kind: bool) -> list[str]:
    """The less we understand, the fewer kinds of repair are evidence of a slip."""
    claim, kinds = case.claim, ALL_KINDS
    if not any_kind:
        allowed = {*TELLING, *SWAPS, "an operator", "a bracket"}
        if claim.previous and has_same_symbols(failure):
            allowed.add("a factor")
        if "restricted" in claim.moods and not claim.previous:
            allowed = set(_SUREST)
        if not case.scope.passage.english and _has_a_matrix(failure):
            allowed.difference_update(_NEED_THE_PROSE)
        kinds = [kind for kind in kinds if kind in allowed]
    if (not any_kind or case.head == ZERO) and _left_vanishes(failure):
        kinds = kinds[:1]  # many edits make a product zero
    renames = is_name(failure.left) and not claim.previous and "goal" not in claim.moods
    # With other symbols, a line that is written again may speak of another case.
    another_case = ["a symbol"] if failure.meaning.premise else []
    if renames:
        another_case = SWAPS[1:] if case.scope.passage.english else SWAPS
    meant = _RESCALINGS if "rescaled" in claim.moods and "constant" not in claim.moods else ()
    return [kind for kind in kinds if kind not in (*another_case, *meant)]


def _has_a_matrix(trial: Trial) -> bool:
    return any(len(symbol.shape) == 2 for symbol in free_symbols(trial.proposition).values())


def _left_vanishes(failure: Trial) -> bool:
    proposition, point = failure.proposition, failure.point
    if proposition.op != "=" or failure.meaning.premise or ZERO in (failure.left, failure.right):
        return False
    return bool(point and point.holds(call("=", proposition.args[0], 0)))


def _left_is_open(case: Case, failure: Trial) -> bool:
    if failure.meaning.defines or (case.before and case.before.confirmed):
        return False
    long = not is_head(failure.left) and len(list(subterms(failure.left))) > SHORT_SIDE
    return bool(case.claim.previous) or long


def _next_row_agrees(case: Case) -> bool:
    """If it does, that speaks for this row."""
    claim, after = case.claim, case.claim.following
    following = claim.term(after.right) if after else None
    trial = case.bench.best(comparison("="), case.right, following) if following else None
    return bool(trial and trial.confirmed)


def _open_rules(case: Case, failure: Trial, others_found: bool) -> list[Rule]:
    """The lines behind the step that may hold its slip, in the order of the note."""
    if not free_symbols(failure.proposition):
        return []
    rules = [rule for rule in failure.rules if _is_open(case, rule, failure)]
    if others_found:  # but a row that the next agrees with outweighs a step that we could not check
        rules = [r for r in rules if r.standing == "unchecked" and r.claim and r.claim.previous]
        rules = rules if rules and _next_row_agrees(case) else []
    return sorted(rules, key=lambda rule: rule.start)[-MAX_RULES:]


def _is_open(case: Case, rule: Rule, failure: Trial) -> bool:
    """What the author chose cannot be wrong, unless it was chosen to meet this condition, or is
    written here once more."""
    source, finding = rule.claim, case.record.of(rule.claim)
    if not source or not finding or finding.verdict not in ("given", "unchecked"):
        return False
    chosen = source.role in ("define", "assume") or source.sign == ":="
    if chosen and rule.head != failure.left and rule.start < case.claim.span[0]:
        return False
    return rule.passage == case.scope.number and rule not in case.record.trusted
