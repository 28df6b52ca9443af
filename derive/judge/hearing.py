"""Go through a note in order: decide each claim, and admit what it establishes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.judge.admitting import Admissions
from derive.judge.case import Case
from derive.judge.deciding import decide
from derive.judge.findings import Finding
from derive.judge.record import Record
from derive.judge.trials import Bench
from derive.reading.definitions import Rule
from derive.reading.model import Claim, Fact, Passage
from derive.reading.scope import Scope
from derive.results import our_bug
from derive.terms import ShapeError, call, free_symbols

MAX_HEARINGS = 4


def hear(passages: list[Passage], text: str) -> dict[Claim, Finding]:
    """When a step shows an earlier line to be wrong, the note is heard again knowing that."""
    settled: dict[Claim, Finding] = {}
    for _ in range(MAX_HEARINGS):
        hearing = _Hearing(text, settled)
        for passage in passages:
            hearing.passage(passage)
        if not hearing.reopened:
            break
        settled = settled | hearing.reopened
    return hearing.record.findings


def _is_goal(claim: Claim) -> bool:
    """Whether it is a theorem or an exercise, whose proof comes later."""
    return "goal" in claim.moods and claim.role in ("state", "conclude")


def _comes_from(rule: Rule, claim: Claim) -> bool:
    """Whether the claim made the rule, or a later row of its chain did."""
    source = rule.claim
    return source is not None and source.span >= claim.span and source.opening is claim.opening


class _Hearing:
    def __init__(self, text: str, settled: dict[Claim, Finding]) -> None:
        self.settled = settled
        self.reopened: dict[Claim, Finding] = {}
        self.scope, self.record = Scope(), Record(text)
        self.admissions = Admissions(self.scope, self.record)
        self.waiting: list[Claim] = []  # for a second look

    def passage(self, passage: Passage) -> None:
        self.scope.enter(passage)
        claims = [item for item in passage.items if isinstance(item, Claim)]
        self.record.begin(claims)
        self.admissions.begin(claims)
        in_proof = False
        for item in passage.items:
            if isinstance(item, Fact):
                self.admissions.fact(item)
            elif isinstance(item, Claim):
                if "goal" in item.moods and in_proof:
                    self._look_again()
                in_proof = "goal" not in item.moods
                self.admissions.close_cases(item.paragraph)
                self._claim(item)
        self.admissions.close_cases(None)
        self._look_again()

    def _claim(self, claim: Claim) -> None:
        goal = _is_goal(claim)
        may_refute = not goal or claim.previous is not None
        finding = self.settled.get(claim) or self._decide(claim, may_refute)
        self.record.findings[claim] = finding
        imposed = finding.verdict == "given" and claim.role == "assume"
        if finding.verdict == "unchecked" or imposed:
            self.waiting.append(claim)
        if goal or "denied" in claim.moods:
            return
        try:
            with suppress(ShapeError):
                self.admissions.claim(claim, finding)
        except Exception as fault:
            self.record.findings[claim] = Finding("unchecked", our_bug(fault))

    def _decide(self, claim: Claim, may_refute: bool, sound_only: bool = False) -> Finding:
        left, right = claim.term(claim.left), claim.term(claim.right)
        if left is None or right is None:
            return Finding("unchecked", claim.right.problem or claim.left.problem)
        bench = Bench(self.scope, claim.conditions, sound_only)
        case = Case(claim, left, right, bench, self.record, self.admissions.workings)
        try:
            findings = decide(case, may_refute)
        except Exception as fault:
            return Finding("unchecked", our_bug(fault))
        own = findings.pop(claim)
        self.reopened |= findings
        self.record.findings |= findings
        if own.confirmed and own.trial:
            self.record.trusted.update(own.trial.rules)
        return own

    def _look_again(self) -> None:
        """Theorems, and steps whose symbols were defined after them, get a second look."""
        for claim in self.waiting:
            later = self._defined_later(claim)
            if claim not in self.reopened and (later or _is_goal(claim)):
                self._decide_again(claim, later)
        self.waiting = []

    def _decide_again(self, claim: Claim, later: set[Rule]) -> None:
        findings = self.record.findings
        self.scope.definitions.forget(lambda rule: _comes_from(rule, claim))
        finding = self._decide(claim, may_refute=True, sound_only=_is_goal(claim))
        if findings[claim].verdict != "given":
            if finding.verdict in ("proved", "tested", "refuted"):
                findings[claim] = finding
        elif finding.confirmed and finding.trial:  # a condition, met by what was chosen after it
            met = replace(finding, reason="it meets the condition on line {line}", related=claim)
            for rule in later.intersection(finding.trial.rules):
                if rule.claim and findings[rule.claim].verdict in ("given", "unchecked"):
                    findings[rule.claim] = met

    def _defined_later(self, claim: Claim) -> set[Rule]:
        sides = filter(None, (claim.term(claim.left), claim.term(claim.right)))
        found: set[Rule] = set()
        for symbol in free_symbols(call("tuple", *sides)).values():
            rules = [option.rule for option in self.scope.definitions.matches(symbol)]
            source = rules[0].claim if rules else None
            if source and source.span > claim.span:
                chosen = source.role == "define" and self.record.findings[source].verdict == "given"
                found.update(rules if chosen or claim.role == "assume" else ())
        return found
