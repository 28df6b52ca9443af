"""What a decided claim adds to the scope: a definition, a fact, or an equation being solved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from derive.judge.equations import Equation, Workings, derivative_variable
from derive.judge.findings import Finding
from derive.judge.meanings import EQUALS, has_order_term
from derive.judge.record import Record
from derive.reading.definitions import Rule, Standing, is_name, solved_for_head, up_to_a_factor
from derive.reading.model import Claim, Fact
from derive.reading.notation.events import COMPARISONS
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, for_all, free_indices
from derive.reading.scope import Scope
from derive.terms import ZERO, Num, Term, call, free_symbols, name_of, shape
from derive.terms.distributions import DISTRIBUTIONS

ROWS_LOOKED_BACK = 50
_BEST_TO_WORST = get_args(Standing)


class Admissions:
    def __init__(self, scope: Scope, record: Record) -> None:
        self.scope, self.record, self.workings = scope, record, Workings()
        self._standings: dict[Claim, tuple[Standing, Claim]] = {}  # of its right side, and why
        self._cases: list[tuple[int, Rule | Fact]] = []  # each with its paragraph
        self._theorems: set[int] = set()  # the paragraphs that state one

    def begin(self, claims: list[Claim]) -> None:
        """Start on a passage."""
        self.workings = Workings()
        self._theorems = {claim.paragraph for claim in claims if "goal" in claim.moods}

    def fact(self, fact: Fact) -> None:
        self.scope.add(fact)
        stated = fact.proposition
        in_theorem = fact.paragraph in self._theorems  # its proof will need it
        both_vary = all(map(free_symbols, stated.args))
        if fact.passing and stated.op in ("<", "<=") and (both_vary or not in_theorem):
            self._cases.append((fact.paragraph, fact))

    def close_cases(self, paragraph: int | None) -> None:
        """`If x = 0` holds until its paragraph ends."""
        self._close([held for at, held in self._cases if paragraph is None or paragraph > at])

    def _close_first_of_two(self) -> None:
        """Beside a case i ≠ j, the case i = j holds for one display."""
        rules = [held for _, held in self._cases if isinstance(held, Rule)]
        self._close([r for r in rules if name_of(r.body) and self.scope.has(name_of(r.head), "!=")])

    def _close(self, over: list[Rule | Fact]) -> None:
        if not over:
            return
        for held in over:
            if isinstance(held, Fact):
                self.scope.drop(held)
        self.scope.definitions.forget(lambda rule: any(rule is held for held in over))
        self._cases = [case for case in self._cases if all(case[1] is not held for held in over)]

    def claim(self, claim: Claim, finding: Finding) -> None:
        head, left, right = map(claim.term, (claim.opening.left, claim.left, claim.right))
        self._standings[claim] = self._standing(claim, finding)
        self.record.saw(claim, finding, [side for side in (left, right) if side])
        if right is None or left is None:
            return
        if claim.sign == r"\sim":
            if (
                head
                and name_of(head)
                and right.op in DISTRIBUTIONS
                and finding.verdict != "refuted"
            ):
                self._assume(claim, call("~", head, right))
        elif claim.sign in COMPARISONS and claim.sign != "=" and finding.verdict == "given":
            self._assume(claim, COMPARISONS[claim.sign](left, right))
        elif claim.sign in (*EQUALS, r"\propto"):
            self._equation(claim, finding, head, left, right)
        if claim.display and not claim.following and not {"aside", "premise"} & claim.moods:
            self._close_first_of_two()

    def _standing(self, claim: Claim, finding: Finding) -> tuple[Standing, Claim]:
        """A row is no sounder than the rows above it and the lines that it rests on."""
        if finding.healed:
            return "sound", claim
        rests_on = [rule.standing for rule in finding.trial.rules] if finding.trial else []
        if finding.related in self._standings:
            rests_on.append(self._standings[finding.related][0])
        own: tuple[Standing, Claim] = ("sound", claim)
        if finding.inherited:
            own = "refuted", finding.related or claim
        elif finding.verdict == "refuted":
            own = "refuted", claim
        elif "unchecked" in (finding.verdict, *rests_on):
            own = "unchecked", claim
        above = self._standings.get(claim.previous, own) if claim.previous else own
        return max(above, own, key=lambda pair: _BEST_TO_WORST.index(pair[0]))

    def _equation(
        self, claim: Claim, finding: Finding, head: Term | None, left: Term, right: Term
    ) -> None:
        standing, _ = self._standings[claim]
        mended = [repair.term for repair in finding.repairs[:1] if repair.side is claim.right]
        for value in mended:
            self._value(claim, finding, head, left, value, "sound")
        self._value(claim, finding, head, left, right, standing)
        unexplained = finding.verdict in ("given", "unchecked")
        names_a_function = claim.previous and left.op == "apply" and not self._is_defined(left)
        if names_a_function and solved_for_head(left, right):
            self.scope.definitions.add(Rule(left, right, claim, standing, self.scope.number))
        elif unexplained and claim.sign in EQUALS and not (finding.inherited or finding.healed):
            self._constrain(claim, finding, left, right)
        if head and not _is_imposed_midway(claim, finding) and ZERO not in (head, right):
            self._gradient(claim, head, right)

    def _value(
        self,
        claim: Claim,
        finding: Finding,
        head: Term | None,
        left: Term,
        value: Term,
        standing: Standing,
    ) -> None:
        """A row gives the head of its chain a value, or carries on an equation."""
        if head and not _is_imposed_midway(claim, finding):
            left = head
            unbroken = all(link.sign in (*EQUALS, r"\propto") for link in _chain(claim))
            if unbroken and not finding.condition:
                self._define(claim, finding, head, value, standing)
        defines = is_name(left) and solved_for_head(left, value)  # and unfolding will use it
        if not defines and (finding.equation or self.record.findings[claim.opening].equation):
            self.workings.record(Equation(left, value, claim, standing=standing))

    def _gradient(self, claim: Claim, head: Term, value: Term) -> None:
        """A derivative that is worked out may be set to zero later, with words alone."""
        if variable := derivative_variable(head):
            standing, source = self._standings[claim]
            written = Equation(
                value, ZERO, source if standing == "refuted" else claim, True, standing
            )
            true = [Equation(head, ZERO, claim, True)] if standing == "refuted" else []
            self.workings.gradients[plain_name(variable.name)] = [*true, written]

    def _define(
        self, claim: Claim, finding: Finding, head: Term, value: Term, standing: Standing
    ) -> None:
        solved = solved_for_head(head, value)
        if not solved or (derivative_variable(head) and value == ZERO) or has_order_term(value):
            return
        head, value = solved
        if self._covers_some_members(claim, head):
            return
        defines = finding.equation or (finding.trial and finding.trial.meaning.defines)
        if is_name(head) and finding.confirmed and not defines and not self._is_defined(head):
            return  # it follows from facts, which say more
        if finding.verdict == "given":
            self.record.parameters |= free_symbols(value).keys()
        if any(link.sign == r"\propto" for link in _chain(claim)):
            value = up_to_a_factor(head, value, claim.sign_span[0])
        shape(call("=", head, value))
        source = self._standings[claim][1] if standing == "refuted" else claim
        fixed = self._is_fixed(claim, finding, head, value)
        rule = Rule(head, value, source, standing, self.scope.number, fixed)
        is_case = claim.opening.role == "case" or ("premise" in claim.moods and not claim.arrow)
        if is_case:
            self._cases.append((claim.paragraph, rule))
            self.scope.definitions.forget_quantities_of(head)
        afresh = not is_case and standing != "refuted" and self._is_new(claim, finding, value)
        self.scope.definitions.add(rule, afresh=afresh and is_name(head))

    def _covers_some_members(self, claim: Claim, head: Term) -> bool:
        """`x_i = 0 for i ≥ 3` is no rule for the whole family, nor is one for i = j or i ≠ j."""
        indices = free_indices(head)
        if any(map(self._is_defined, indices)):
            return True
        about = self.scope.about(index.name for index in indices)
        nearby = [fact.proposition for fact in about if fact.paragraph == claim.paragraph]
        return any(
            bound.op == "!="
            or (bound.op in ("<", "<=") and isinstance(low := bound.args[0], Num) and low.value > 1)
            for bound in (*nearby, *claim.conditions)
            if bound.args and bound.args[-1] in indices
        )

    def _is_fixed(self, claim: Claim, finding: Finding, head: Term, value: Term) -> bool:
        """Whether it is a solution, an estimate or an observation."""
        solution = finding.equation and finding.confirmed
        estimate = plain_name(name_of(head)) != name_of(head) and "stationary" in claim.moods
        observed = head.op in ("", "index") and any(map(self.scope.is_random, free_symbols(value)))
        return solution or estimate or observed

    def _is_new(self, claim: Claim, finding: Finding, value: Term) -> bool:
        """Whether it replaces what its head meant before, and is no other form of that."""
        alias = is_name(value) and not self._is_defined(value)
        restates = finding.confirmed and not finding.equation
        return not (claim.previous or alias or restates or finding.verdict == "refuted")

    def _constrain(self, claim: Claim, finding: Finding, left: Term, right: Term) -> None:
        """An equation that defines no name on its left defines one on its right, or is a
        condition."""
        solved, reverse = solved_for_head(left, right), solved_for_head(right, left)
        if solved and is_name(solved[0]) and not claim.previous:
            return
        given = finding.verdict == "given"
        may_name = not finding.condition and left.op not in MOMENTS
        if reverse and may_name and self._is_unused_name(reverse[0]):
            standing: Standing = "sound" if given else "unchecked"
            self.scope.definitions.add(Rule(*reverse, claim, standing, self.scope.number))
        elif given and derivative_variable(claim.term(claim.opening.left) or left) is None:
            self._assume(claim, call("=", left, right))

    def _assume(self, claim: Claim, proposition: Term) -> None:
        shape(proposition)
        conditions = [fact.proposition for fact in self.scope.about(free_symbols(proposition))]
        closed = for_all(proposition, *claim.conditions, *conditions)
        fact = Fact(closed, claim.sign_span[0], claim.paragraph, False)
        self.scope.add(fact)
        if claim.opening.role == "case" or "premise" in claim.moods:
            self._cases.append((claim.paragraph, fact))

    def _is_defined(self, term: Term) -> bool:
        return bool(self.scope.definitions.matches(term))

    def _is_unused_name(self, term: Term) -> bool:
        sizes = {name_of(size) for symbol in self.scope.symbols.values() for size in symbol.shape}
        taken = name_of(term) in sizes or name_of(term) in self.scope.passage.declared
        return is_name(term) and not taken and not self._is_defined(term)


def _is_imposed_midway(claim: Claim, finding: Finding) -> bool:
    """As the last sign of `f'(x) = 2x - 1 = 0` is."""
    return finding.verdict == "given" and claim.previous is not None


def _chain(claim: Claim | None) -> Iterator[Claim]:
    """The claim and the last few before it."""
    for _ in range(ROWS_LOOKED_BACK):
        if claim is None:
            return
        yield claim
        claim = claim.previous
