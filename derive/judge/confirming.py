"""The ways in which a claim can hold. Each returns a finding, or leaves its trials on the case."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product

from derive.judge.case import Case
from derive.judge.consequences import consequences
from derive.judge.equations import Equation, objective
from derive.judge.findings import Finding, confirmation, inheritance
from derive.judge.laws import law_meanings
from derive.judge.meanings import EQUALS, Meaning, has_order_term, meanings
from derive.judge.models import described
from derive.judge.trials import Trial, comparison, copied_rule
from derive.numeric import Disagreement
from derive.reading.model import USUAL, Claim, Reading
from derive.reading.notation.symbols import plain_name
from derive.reading.scope import symbols_in
from derive.reading.shapes.sizes import UNNAMED_SIZE
from derive.terms import ZERO, Sym, Term, call, name_of, substitute
from derive.terms.distributions import DISTRIBUTIONS

MAX_READINGS = 6
ROWS_LOOKED_BACK = 8
MAX_SIZES_TRIED = 3
_SIZE_LETTERS = frozenset("dDkKmMnNp")


def as_written(case: Case) -> Finding | None:
    """It holds under one reading of its notation, in one meaning of its sign."""
    claim = case.claim
    if case.is_new_name(case.left) and not claim.previous:
        return None
    for (left, right), reading in _readings(claim).items():
        for meaning in _meanings(case, left, right):
            trial = case.bench.best(meaning, left, right, reading)
            if trial and trial.confirmed and meaning.sufficient:
                return confirmation(trial)
            case.tried += [trial] if trial else []
    return None


def _readings(claim: Claim) -> dict[tuple[Term, Term], Reading]:
    """Each pair of sides that the notation allows, the usual one first."""
    choices = sorted(claim.left.choices | claim.right.choices)
    every = [USUAL, *(frozenset(c) for count in (1, 2) for c in combinations(choices, count))]
    found: dict[tuple[Term, Term], Reading] = {}
    for reading in every[:MAX_READINGS]:
        left, right = claim.term(claim.left, reading), claim.term(claim.right, reading)
        if left and right:
            found.setdefault((left, right), reading)
    return found


def compares_laws(left: Term, right: Term) -> bool:
    return left.op == right.op and left.op in DISTRIBUTIONS


def _meanings(case: Case, left: Term, right: Term) -> Iterator[Meaning]:
    if case.claim.sign == r"\sim" and not compares_laws(left, right):
        return law_meanings(left, right, case.scope)
    return meanings(case.claim, left, right, case.scope, _chain_variables(case))


def _chain_variables(case: Case) -> frozenset[str]:
    """What "proportional" or "constant" turned out to refer to, higher up the chain."""
    link = case.claim.previous
    for _ in range(ROWS_LOOKED_BACK):
        finding = case.record.of(link)
        if finding and finding.confirmed and finding.trial and not finding.trial.meaning.exact:
            return finding.trial.meaning.varying
        link = link and link.previous
    return frozenset()


def with_a_size(case: Case) -> Finding | None:
    """Notes write (2π)^{-d/2} and leave it to the reader that d is the length of the vectors."""
    failure = next((trial for trial in case.direct_trials if trial.failed), None)
    if failure is None or failure.proposition.op != "=":
        return None
    symbols = symbols_in(failure.proposition)
    sizes = [size for name, size in symbols.items() if name.startswith(UNNAMED_SIZE)]
    left, right = (symbols_in(side).keys() for side in failure.proposition.args)
    letters = [name for name in sorted(left ^ right) if name in _SIZE_LETTERS]
    for letter, size in islice(product(letters, sizes), MAX_SIZES_TRIED):
        if not symbols[letter].shape and not case.is_defined(symbols[letter]):
            trial = case.bench.best(_sized(letter, size), case.left, case.right)
            if trial and trial.confirmed:
                return confirmation(trial)
            case.against_model += [trial] if trial and trial.failed else []
    return None


def _sized(letter: str, size: Term) -> Meaning:
    return Meaning(
        lambda left, right: substitute(call("=", left, right), {letter: size}),
        f"taking ${letter}$ for the dimension",
    )


def past_a_name(case: Case) -> Finding | None:
    """In `a = g(x) = b` with g unknown, what can be checked is that a equals b."""
    previous = case.claim.previous
    if not previous or not case.claim.sign == previous.sign == "=":
        return None
    if case.left.op != "apply" or case.is_defined(case.left):
        return None
    earlier = case.claim.term(previous.left)
    if not earlier or case.is_new_name(earlier):
        return None
    case.scope.definitions.forget(lambda rule: rule.claim is previous)
    trial = case.bench.best(comparison("="), earlier, case.right)
    return confirmation(trial) if trial and trial.confirmed else None


def by_the_model(case: Case) -> Finding | None:
    """It states a quantity, such as the likelihood, that the note's model determines."""
    for meaning in described(case.claim, case.left, case.right, case.scope):
        trial = case.bench.best(meaning, case.left, case.right)
        if trial and trial.confirmed:
            return confirmation(trial)
        case.against_model += [trial] if trial and trial.failed else []
    return None


def as_a_consequence(case: Case) -> Finding | None:
    """It is an equation that follows from an earlier one."""
    claim = case.claim
    if claim.sign not in EQUALS or has_order_term(case.right):
        return None
    if claim.previous and not _carries_on_a_condition(case):
        return None
    left = case.head if claim.previous else case.left
    copied: Finding | None = None
    for premise in case.workings.premises(claim, left, case.right, case.scope):
        if premise.standing != "sound" and case.bench.sound_only:
            continue
        if trial := _follows(case, premise, left):
            if premise.standing != "refuted":
                return _wrong_optimum(case) or confirmation(trial)
            copied = copied or inheritance(premise.claim)
    return copied


def _carries_on_a_condition(case: Case) -> bool:
    """After `0 = c s`, a row `= s` is still the condition."""
    before = case.before
    return bool(before and before.equation and (before.verdict != "unchecked" or case.head == ZERO))


def _follows(case: Case, premise: Equation, left: Term) -> Trial | None:
    for meaning in consequences(premise, case.claim, left, case.right, case.scope):
        trial = case.bench.best(meaning, left, case.right)
        if trial is None:
            continue
        if trial.confirmed and meaning.sufficient:
            return trial
        is_one_solution = premise.claim and any(
            earlier.confirmed and earlier.meaning.premise is premise.claim for earlier in case.tried
        )
        if premise.standing != "refuted" and (trial.confirmed or not is_one_solution):
            case.tried.append(trial)
        if isinstance(trial.evidence, Disagreement):
            break
    return None


def _wrong_optimum(case: Case) -> Finding | None:
    """A stationary point that the prose calls a maximum, where it is a minimum."""
    unknown = case.left
    if not case.claim.optimum or not isinstance(unknown, Sym) or unknown.shape:
        return None
    function, kind = case.claim.optimum
    variable = Sym(plain_name(unknown.name))
    rule = objective(case.scope, variable.name)
    if not rule or name_of(rule.head).strip("{}") != function:
        return None
    bend: Term = call("derivative", call("derivative", rule.body, variable), variable)
    bend = substitute(bend if kind == "minim" else -bend, {variable.name: case.right})
    claimed = case.bench.best(comparison("<="), ZERO, bend)
    opposite = case.bench.best(comparison("<"), bend, ZERO)
    if not (claimed and claimed.failed and opposite and opposite.confirmed):
        return None
    other = "maximum" if kind == "minim" else "minimum"
    reason = f"this point is a {other} of ${function}$, as the second derivative shows"
    return Finding("refuted", reason, claimed, equation=True)


def but_for_a_slip(case: Case) -> Finding | None:
    """It fails only because of a slip that is reported already."""
    before, claim = case.before, case.claim
    if not case.direct_trials:
        return None
    meaning = case.direct_trials[0].meaning
    if before and before.verdict == "refuted" and claim.previous:
        repaired = (repair.term for repair in before.repairs if repair.side is claim.left)
        mended = next(repaired, None) or claim.term(claim.previous.left)
        trial = case.bench.best(meaning, mended, case.right) if mended else None
        if trial and trial.confirmed:
            reason = "it holds once line {line} is mended"
            return Finding("unchecked", reason, related=claim.previous, healed=True)
    if case.record.any_refuted:
        trial = case.bench.once(meaning, case.left, case.right, copied_rule)
        for rule in trial.rules if trial and trial.confirmed else ():
            if rule.standing == "refuted":
                return inheritance(rule.claim)
    return None
