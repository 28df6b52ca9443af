"""Put findings into words."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from derive.algebra import Proof
from derive.context.densities import SPELLED_OUT
from derive.context.hypotheses import Definition
from derive.context.matching import options
from derive.context.relevance import symbols_in
from derive.context.unfolding import TooDeep
from derive.judge.proceeding import Proceeding
from derive.judge.repairs import Repair
from derive.judge.safety import Corroboration
from derive.judge.trials import Trial
from derive.judge.verdict import Finding
from derive.notes import Excerpt, Note
from derive.numeric import Agreement
from derive.obligations.purposes import CALCULATIONS
from derive.obligations.residual import residual
from derive.parts import parts_of
from derive.reading import read
from derive.reading.model import Claim
from derive.results import Counterexample, Fix, Step
from derive.rulings import NOWHERE, Proposal, Ruling, cited, placed
from derive.terms import ShapeError, Term, call, contains, free_symbols
from derive.terms.kinds import is_internal
from derive.terms.latex import latex

_NEED_MORE = (*CALCULATIONS, "apply", "conditional", "index", "at")  # than values of symbols
_FAILS = {"=": "does not equal", r"\propto": "is not proportional to"}


@lru_cache(maxsize=1)  # A report asks again, for its script.
def findings(excerpt: Excerpt) -> dict[Claim, Finding]:
    """The verdict on each of its own steps, with its grounds."""
    findings.cache_clear()
    options.cache_clear()  # its keys hold the last one's claims
    gc.collect(1)  # cheapest now, as the last one's points and proofs have just died
    found = Proceeding(read(excerpt), excerpt.text, excerpt.start).findings()
    return {claim: finding for claim, finding in found.items() if claim.start >= excerpt.start}


def judge(note: Note) -> list[tuple[str, Step]]:
    """Every step of the note in reading order, each with the path of its file."""
    return [placed(ruling, part) for part in parts_of(note) for ruling in rule_on(part.excerpt)]


def rule_on(excerpt: Excerpt) -> list[Ruling]:
    """In reading order."""
    corroboration = Corroboration(found := findings(excerpt))
    claims = sorted(found, key=lambda claim: claim.sign_span)
    return [_ruling(claim, found[claim], corroboration.bears_out(claim)) for claim in claims]


@lru_cache(maxsize=4096)
def _maths(term: Term) -> str:
    return f"${latex(term)}$"


def _what_changed(left: Term, right: Term, claim: Claim) -> str:
    """Where that is a small part of the step."""
    before, after = residual(left, right)
    is_small = 2 * (before.size + after.size) < left.size + right.size and claim.sign == "="
    printable = is_small and not contains(before - after, *SPELLED_OUT)
    return f"as it takes {_maths(before)} to be {_maths(after)}" if printable else ""


def _counterexample(finding: Finding) -> Counterexample | None:
    trial = finding.trial
    if not trial or not trial.point or finding.verdict == "given":
        return None
    return trial.point.counterexample(_shown(trial)) if finding.flagged else trial.point.as_found()


def _shown(trial: Trial) -> dict[str, Term] | None:
    """The step's own symbols, defined ones too, where their values are enough to check it."""
    form = trial.form
    both = call("tuple", form.obligation.left, form.obligation.right)
    if form.goal.kind != "equal" or not form.definitions or contains(both, *_NEED_MORE):
        return None
    with suppress(ShapeError, TooDeep):
        unfold = form.unfolding.anew()
        symbols = (s for name, s in free_symbols(both).items() if not is_internal(name))
        return {latex(symbol).strip(): unfold(symbol) for symbol in symbols}
    return None


def _ruling(claim: Claim, finding: Finding, safe: bool) -> Ruling:
    trial = finding.trial
    point = trial.point if trial and finding.flagged else None
    explained = trial and (finding.confirmed or finding.flagged)
    refuted = finding.failure if finding.verdict == "refuted" else None
    step = Step(
        *NOWHERE,
        verdict=finding.verdict,
        left=claim.left.text(),
        relation=claim.shown_sign,
        right=claim.right.text(),
        reason=_reason(claim, finding),
        assumes=tuple(dict.fromkeys(_assumptions(trial))) if trial and explained else (),
        suspect=finding.suspect,
        answer=finding.doubt.answer if finding.doubt and finding.suspect else None,
        counterexample=_counterexample(finding),
        survives=refuted.survives if refuted and refuted.claim is claim else None,
        curve=point.curve() if point else None,
    )
    proposals = tuple(_proposal(repair, safe) for repair in finding.repairs)
    return Ruling(step, claim.span, claim.left.span, proposals)


def _reason(claim: Claim, finding: Finding) -> str:
    line, trial = cited(finding.source) if finding.source else "", finding.trial
    if finding.reason or not trial:
        return finding.reason.replace("{line}", line)
    form = trial.form
    note = f"{form.goal.note} on line {line}" if form.goal.premise else form.goal.note
    match trial.evidence:
        case Proof(method=what):
            if form.proposition.op == "=" and len(set(form.proposition.args)) == 1:
                what = "by definition" if form.definitions else "both sides are the same"
        case Agreement(points=points, sizes=sizes, gap=gap):
            where = f" ({sizes})" if sizes else ""
            what = f"agrees at {points} points{where}, largest gap {gap:.0e}"
        case _ if trial.proviso:
            return trial.proviso.fault
        case _ if form.goal.premise:
            return f"this does not follow from line {line}"
        case _:
            fails = _FAILS.get(claim.sign)
            what = f"the right side {fails} the left" if fails else "it does not hold"
            note = note or _what_changed(form.obligation.left, form.obligation.right, claim)
    return ", ".join(filter(None, (what, note)))


def _assumptions(trial: Trial) -> Iterator[str]:
    symbols = symbols_in(trial.form.proposition).keys()
    for used in trial.form.uses:
        said, line = used.proposition, used.start and cited(used.said_at or used.start)
        doubt = ", unchecked" if used.standing == "unchecked" else ""
        if isinstance(used, Definition) and used.claim:
            yield f"${used.claim.opening.left.text()}$ as on line {line}{doubt}"
        elif not line and used.strength in ("conventional", "suggested"):
            yield f"{_maths(said)}, by convention"
        elif used is trial.form.goal.premise or symbols.isdisjoint(free_symbols(said)):
            continue
        elif contains(said, *SPELLED_OUT):
            yield f"the equation on line {line}{doubt}"
        elif said.op not in ("real", "random"):
            yield _maths(said) + (f" (line {line}{doubt})" if line else "")
    if isinstance(trial.evidence, Proof):
        yield from map(_maths, trial.evidence.conditions)
    yield from (f"${name}$ is a scalar" for name in trial.form.guessed_scalars)
    yield from sorted(trial.form.obligation.reading)


def _proposal(repair: Repair, safe: bool) -> Proposal:
    hint = f"the two sides differ only in {repair.mending.kind}"
    fix = Fix(
        (), repair.mended.text(), hint, "proved" if repair.trial.proved else "tested", (), safe
    )
    return Proposal(fix, repair.mending.edits, repair.copies)
