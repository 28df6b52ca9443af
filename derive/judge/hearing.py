"""Go through a note in order: decide each claim, and admit what it establishes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.judge.blame import Blame, Record
from derive.judge.deciding import Case
from derive.judge.equations import Equation, Workings, derivative_variable
from derive.judge.findings import Finding
from derive.judge.meanings import EQUALS, has_order_term
from derive.judge.trials import Bench
from derive.reading.definitions import Rule, Standing, is_name, solved_for_head, up_to_a_factor
from derive.reading.model import Claim, Fact, Passage
from derive.reading.notation.events import COMPARISONS
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, for_all
from derive.reading.scope import Scope
from derive.results import OUR_BUG
from derive.terms import ZERO, ShapeError, Term, call, free_symbols, name_of, shape
from derive.terms.distributions import DISTRIBUTIONS

MAX_HEARINGS = 4
_WORSE: dict[Standing, int] = {"sound": 0, "unchecked": 1, "refuted": 2}


def hear(passages: list[Passage], text: str) -> dict[Claim, Finding]:
    """When a step shows an earlier line to be wrong, the note is heard again knowing that."""
    settled: dict[Claim, Finding] = {}
    for _ in range(MAX_HEARINGS):
        hearing = _Hearing(text, settled)
        for passage in passages:
            hearing.passage(passage)
        findings = hearing.record.findings
        if not hearing.reopened:
            break
        settled = settled | hearing.reopened
    return findings


class _Hearing:
    def __init__(self, text: str, settled: dict[Claim, Finding]) -> None:
        self.settled = settled
        self.reopened: dict[Claim, Finding] = {}
        self.scope = Scope()
        self.record = Record(text)
        self.workings = Workings()
        self.standing: dict[Claim, tuple[Standing, Claim]] = {}  # of its right side, and why
        self.waiting: list[Claim] = []
        self.cases: list[tuple[int, Rule | Fact]] = []  # each with its paragraph

    def passage(self, passage: Passage) -> None:
        self.scope.enter(passage)
        self.workings = Workings()
        claims = [item for item in passage.items if isinstance(item, Claim)]
        self.record.begin(claims)
        self.record.english = passage.english
        in_proof = False
        for item in passage.items:
            if isinstance(item, Fact):
                self.scope.add(item)
                if (
                    item.passing
                    and item.proposition.op in ("<", "<=")
                    and all(map(free_symbols, item.proposition.args))
                ):
                    self.cases.append((item.paragraph, item))
            elif isinstance(item, Claim):
                if "goal" in item.moods and in_proof:
                    self._conclude()
                in_proof = "goal" not in item.moods
                self._close_cases(item.paragraph)
                self._claim(item)
        self._close_cases(None)
        self._conclude()

    def _claim(self, claim: Claim) -> None:
        goal = "goal" in claim.moods and claim.role in ("state", "conclude")
        finding = self.settled.get(claim) or self._decide(
            claim, may_refute=not goal or claim.previous is not None
        )
        self.record.findings[claim] = finding
        if finding.verdict == "unchecked" or (
            finding.verdict == "given" and claim.role == "assume"
        ):
            self.waiting.append(claim)
        if not goal and "denied" not in claim.moods:
            try:
                self._admit(claim, finding)
            except ShapeError:
                pass

    def _decide(self, claim: Claim, may_refute: bool, sound_only: bool = False) -> Finding:
        left, right = claim.term(claim.left), claim.term(claim.right)
        if left is None or right is None:
            return Finding("unchecked", claim.right.problem or claim.left.problem)
        blame = Blame(Bench(self.scope, claim.conditions, sound_only), self.record)
        try:
            findings = Case(claim, left, right, blame, self.workings).decide(may_refute)
        except Exception as fault:
            return Finding("unchecked", f"{OUR_BUG}: {type(fault).__name__}: {fault}")
        own = findings.pop(claim)
        self.reopened |= findings
        self.record.findings |= findings
        if own.confirmed and own.trial:
            self.record.trusted.update(own.trial.rules)
        return own

    def _conclude(self) -> None:
        """Theorems, and steps whose symbols were defined after them, get a second look."""
        for claim in self.waiting:
            goal = "goal" in claim.moods and claim.role in ("state", "conclude")
            later = list(self._defined_later(claim))
            if claim in self.reopened or not (goal or later):
                continue
            self.scope.definitions.forget(lambda rule, own=claim: rule.claim is own)  # type: ignore[misc]
            finding = self._decide(claim, may_refute=True, sound_only=goal)
            obligation = self.record.findings[claim].verdict == "given"
            if obligation and finding.confirmed and finding.trial:
                for rule in set(later) & set(finding.trial.rules):
                    if rule.claim and self.record.findings[rule.claim].verdict in (
                        "given",
                        "unchecked",
                    ):
                        self.record.findings[rule.claim] = replace(
                            finding, reason="it meets the condition on line {line}", related=claim
                        )
            elif not obligation and finding.verdict in ("proved", "tested", "refuted"):
                self.record.findings[claim] = finding
        self.waiting = []

    def _defined_later(self, claim: Claim) -> Iterator[Rule]:
        sides = filter(None, (claim.term(claim.left), claim.term(claim.right)))
        for symbol in free_symbols(call("tuple", *sides)).values():
            rules = [option.rule for option in self.scope.definitions.matches(symbol)]
            source = rules[0].claim if rules else None
            if (
                source
                and source.span > claim.span
                and (
                    claim.role == "assume"
                    or (source.role == "define" and self.record.findings[source].verdict == "given")
                )
            ):
                yield from rules

    def _close_cases(self, paragraph: int | None) -> None:
        """`If x = 0` holds until the paragraph after it ends."""
        over = [held for opened, held in self.cases if paragraph is None or paragraph > opened]
        for held in over:
            if isinstance(held, Fact):
                self.scope.drop(held)
        if over:
            self.scope.definitions.forget(lambda rule: any(rule is held for held in over))
            self.cases = [case for case in self.cases if all(case[1] is not held for held in over)]

    def _admit(self, claim: Claim, finding: Finding) -> None:
        head, left, right = (
            claim.term(side) for side in (claim.opening.left, claim.left, claim.right)
        )
        self.standing[claim] = self._standing(claim, finding)
        self.record.saw(claim, finding, [side for side in (left, right) if side])
        if right is None or left is None:
            return
        if (
            claim.sign == r"\sim"
            and head
            and name_of(head)
            and right.op in DISTRIBUTIONS
            and finding.verdict != "refuted"
        ):
            self._assume(claim, call("~", head, right))
        elif claim.sign in COMPARISONS and claim.sign != "=" and finding.verdict == "given":
            self._assume(claim, COMPARISONS[claim.sign](left, right))
        elif claim.sign in (*EQUALS, r"\propto"):
            self._admit_equation(claim, finding, head, left, right)

    def _standing(self, claim: Claim, finding: Finding) -> tuple[Standing, Claim]:
        own: tuple[Standing, Claim] = ("sound", claim)
        if finding.verdict == "refuted" or finding.inherited:
            own = ("refuted", finding.related if finding.inherited and finding.related else claim)
        elif finding.verdict == "unchecked":
            own = ("unchecked", claim)
        elif finding.trial and any(rule.standing == "unchecked" for rule in finding.trial.rules):
            own = ("unchecked", claim)
        elif finding.related and self.standing.get(finding.related, own)[0] == "unchecked":
            own = ("unchecked", claim)
        if claim.previous not in self.standing or finding.healed or not claim.previous:
            return own if not finding.healed else ("sound", claim)
        return max(self.standing[claim.previous], own, key=lambda pair: _WORSE[pair[0]])

    def _admit_equation(
        self, claim: Claim, finding: Finding, head: Term | None, left: Term, right: Term
    ) -> None:
        standing, source = self.standing[claim]
        values: list[tuple[Term, Standing]] = [(right, standing)]
        values[:0] = [(r.term, "sound") for r in finding.repairs[:1] if r.side is claim.right]
        unbroken = all(link.sign in (*EQUALS, r"\propto") for link in _chain(claim))
        condition = finding.verdict == "given" and claim.previous is not None
        for value, value_standing in values:
            if head is not None and unbroken and not condition and not finding.condition:
                self._define(claim, finding, head, value, value_standing, source)
            sides = (left, value) if condition or head is None else (head, value)
            defines = is_name(sides[0]) and solved_for_head(*sides)  # and unfolding will use it
            if not defines and (finding.equation or self.record.findings[claim.opening].equation):
                self.workings.record(Equation(*sides, claim, standing=value_standing))
        if (
            claim.previous
            and left.op == "apply"
            and not self.scope.definitions.matches(left)
            and solved_for_head(left, right)
        ):
            self.scope.definitions.add(Rule(left, right, claim, standing, self.scope.number))
        elif (
            finding.verdict in ("given", "unchecked")
            and not finding.inherited
            and not finding.healed
            and claim.sign in EQUALS
        ):
            self._constrain(claim, finding, left, right)
        if (
            head is not None
            and (variable := derivative_variable(head))
            and not condition
            and ZERO not in (head, right)
        ):
            gradients = [
                Equation(right, ZERO, source if standing == "refuted" else claim, True, standing)
            ]
            self.workings.gradients[plain_name(variable.name)] = [
                Equation(head, ZERO, claim, True)
            ] * (standing == "refuted") + gradients

    def _define(
        self,
        claim: Claim,
        finding: Finding,
        head: Term,
        value: Term,
        standing: Standing,
        source: Claim,
    ) -> None:
        solved = solved_for_head(head, value)
        if solved is None or (derivative_variable(head) and value == ZERO):
            return
        head, value = solved
        if has_order_term(value):
            return
        defines = finding.equation or (finding.trial and finding.trial.meaning.defines)
        if (
            is_name(head)
            and finding.confirmed
            and not defines
            and not self.scope.definitions.matches(head)
        ):
            return  # it follows from facts, which say more
        if finding.verdict == "given":
            self.record.parameters |= free_symbols(value).keys()
        loose = any(link.sign == r"\propto" for link in _chain(claim))
        if loose:
            value = up_to_a_factor(head, value, claim.sign_span[0])
        shape(call("=", head, value))
        solution = finding.equation and finding.confirmed
        estimate = plain_name(name_of(head)) != name_of(head) and "stationary" in claim.moods
        observed = head.op in ("", "index") and any(map(self.scope.is_random, free_symbols(value)))
        rule = Rule(
            head,
            value,
            source if standing == "refuted" else claim,
            standing,
            self.scope.number,
            solution or estimate or observed,
        )
        case = claim.opening.role == "case" or "premise" in claim.moods and not claim.arrow
        new = (
            not claim.previous
            and not (is_name(value) and not self.scope.definitions.matches(value))
            and standing != "refuted"
            and (not finding.confirmed or finding.equation)
            and finding.verdict != "refuted"
        )
        self.scope.definitions.add(rule, afresh=new and not case and is_name(head))
        if case:
            self.cases.append((claim.paragraph, rule))

    def _constrain(self, claim: Claim, finding: Finding, left: Term, right: Term) -> None:
        """An equation that defines no name on its left defines one on its right, or is a condition."""
        solved = solved_for_head(left, right)
        if solved and is_name(solved[0]) and not claim.previous:
            return
        reverse = solved_for_head(right, left)
        standing: Standing = "sound" if finding.verdict == "given" else "unchecked"
        if (
            reverse
            and not finding.condition
            and is_name(reverse[0])
            and left.op not in MOMENTS
            and not self.scope.definitions.matches(reverse[0])
        ):
            if name_of(reverse[0]) not in self.scope.passage.declared and name_of(
                reverse[0]
            ) not in {name_of(s) for x in self.scope.symbols.values() for s in x.shape}:
                self.scope.definitions.add(Rule(*reverse, claim, standing, self.scope.number))
                return
        solving = derivative_variable(claim.term(claim.opening.left) or left) is not None
        if finding.verdict == "given" and not solving:
            self._assume(claim, call("=", left, right))

    def _assume(self, claim: Claim, proposition: Term) -> None:
        shape(proposition)
        conditions = [fact.proposition for fact in self.scope.about(free_symbols(proposition))]
        closed = for_all(proposition, *claim.conditions, *conditions)
        fact = Fact(closed, claim.sign_span[0], claim.paragraph, False)
        self.scope.add(fact)
        if claim.opening.role == "case" or "premise" in claim.moods:
            self.cases.append((claim.paragraph, fact))


def _chain(claim: Claim | None) -> Iterator[Claim]:
    """The claim and the last few before it."""
    for _ in range(50):
        if claim is None:
            return
        yield claim
        claim = claim.previous
