"""The verdict on one claim, given what is known where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.judge.blame import Blame
from derive.judge.equations import (
    Workings,
    consequences,
    derivative_variable,
    objective,
)
from derive.judge.findings import Finding, confirmation
from derive.judge.laws import law_meanings
from derive.judge.meanings import EQUALS, Meaning, has_order_term, meanings
from derive.judge.models import described
from derive.judge.rounding import rounded
from derive.judge.trials import Trial, copied_rule
from derive.numeric import Disagreement, Undecided
from derive.reading.definitions import Rule, is_head, is_name, solved_for_head
from derive.reading.model import USUAL, Claim, Reading
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS
from derive.terms import (
    ONE,
    ZERO,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.latex import latex

MAX_READINGS = 6
RESTATED_WITHIN = 6  # paragraphs


class Case:
    """One claim on the bench. `decide` returns findings, at times about an earlier claim too."""

    def __init__(
        self, claim: Claim, left: Term, right: Term, blame: Blame, workings: Workings
    ) -> None:
        self.claim, self.left, self.right = claim, left, right
        self.blame, self.bench, self.scope, self.workings = (
            blame,
            blame.bench,
            blame.scope,
            workings,
        )
        self.before = blame.record.findings.get(claim.previous) if claim.previous else None
        self.head = claim.term(claim.opening.left) or left
        self.tried: list[Trial] = []
        self.against_model: list[Trial] = []

    def decide(self, may_refute: bool = True) -> dict[Claim, Finding]:
        claim = self.claim
        finding = (
            self._special()
            or self._confirmed()
            or self._confirmed_past_a_name()
            or self._described()
            or self._consequence()
            or self._inherited()
        )
        if finding:
            return {claim: finding}
        role = self._role()
        if may_refute and (claim.row or role not in ("case", "update")):
            for failure in self._suspects(role):
                if verdict := self.blame.refute(
                    claim,
                    failure,
                    needs_repair=(
                        role not in ("claim", "bound") and bool(free_symbols(failure.proposition))
                    )
                    or claim.role == "define"
                    and not claim.previous
                    or bool(failure.meaning.premise)
                    or self._names_a_density()
                    or self._is_an_equation()
                    or "resumed" in claim.moods,
                ):
                    if excuse := self.bench.excuse(failure):
                        conditions = " and ".join(f"${latex(condition)}$" for condition in excuse)
                        return {
                            claim: Finding(
                                "unchecked",
                                f"it holds if {conditions}; state that to have it checked",
                            )
                        }
                    return {
                        claim: Finding(
                            "unchecked", "it conflicts with line {line}", related=verdict[0]
                        ),
                        verdict[0]: verdict[1],
                    }
            if (
                (role == "claim" or self._is_restated())
                and not self.tried
                and (misfit := self._misfit())
            ):
                return {claim: misfit}
        return {claim: self._undecided(role)}

    def _special(self) -> Finding | None:
        claim = self.claim
        if "denied" in claim.moods:
            return Finding("given", "the note does not assert this")
        return rounded(self.bench, claim, self.left, self.right)

    def _readings(self) -> Iterator[Reading]:
        choices = sorted(self.claim.left.choices | self.claim.right.choices)
        every = [USUAL, *(frozenset(c) for count in (1, 2) for c in combinations(choices, count))]
        return iter(every[:MAX_READINGS])

    def _confirmed(self) -> Finding | None:
        claim = self.claim
        if self._is_new_name(self.left) and not claim.previous:
            return None
        seen: set[tuple[Term, Term]] = set()
        for reading in self._readings():
            left, right = claim.term(claim.left, reading), claim.term(claim.right, reading)
            if left is None or right is None or (left, right) in seen:
                continue
            seen.add((left, right))
            distributed = claim.sign == r"\sim" and not (
                left.op == right.op and left.op in DISTRIBUTIONS
            )
            for meaning in (
                law_meanings(left, right, self.scope)
                if distributed
                else meanings(claim, left, right, self.scope, self._settled())
            ):
                if trial := self.bench.best(meaning, left, right, reading):
                    if trial.confirmed and meaning.sufficient:
                        return confirmation(trial)
                    self.tried.append(trial)
        return None

    def _settled(self) -> frozenset[str]:
        link = self.claim.previous
        for _ in range(8):
            finding = self.blame.record.findings.get(link) if link else None
            if finding and finding.confirmed and finding.trial and not finding.trial.meaning.exact:
                return finding.trial.meaning.varying
            link = link and link.previous
        return frozenset()

    def _described(self) -> Finding | None:
        for meaning in described(self.claim, self.left, self.right, self.scope):
            trial = self.bench.best(meaning, self.left, self.right)
            if trial and trial.confirmed:
                return confirmation(trial)
            self.against_model += [trial] if trial and trial.failed else []
        return None

    def _confirmed_past_a_name(self) -> Finding | None:
        """In `a = g(x) = b` with g unknown, what can be checked is that a equals b."""
        previous = self.claim.previous
        unknown = self.left.op == "apply" and not self.scope.definitions.matches(self.left)
        earlier = (
            previous
            and unknown
            and self.claim.sign == previous.sign == "="
            and self.claim.term(previous.left)
        )
        if not earlier or self._is_new_name(earlier):
            return None
        self.scope.definitions.forget(lambda rule: rule.claim is previous)
        trial = self.bench.best(Meaning(lambda a, b: call("=", a, b)), earlier, self.right)
        return confirmation(trial) if trial and trial.confirmed else None

    def _is_new_name(self, term: Term) -> bool:
        """Whether nothing is known of it, so that no trial could succeed."""
        name = name_of(term)
        mentioned = (
            name in self.blame.record.seen
            or self.scope.about([name])
            or name in free_symbols(self.right)
        )
        return bool(name) and not mentioned and not self.scope.definitions.matches(term)

    def _consequence(self) -> Finding | None:
        """An equation that follows from an earlier one."""
        claim = self.claim
        if (
            claim.sign not in EQUALS
            or has_order_term(self.right)
            or (claim.previous and not self._solves_on())
        ):
            return None
        left = self.head if claim.previous else self.left
        copied: Finding | None = None
        for premise in self.workings.premises(claim, left, self.right, self.scope):
            if premise.standing != "sound" and self.bench.sound_only:
                continue
            confirmed: Trial | None = None
            for meaning in consequences(premise, claim, left, self.right, self.scope):
                trial = self.bench.best(meaning, left, self.right)
                if trial and trial.confirmed and meaning.sufficient:
                    confirmed = trial
                elif (
                    trial
                    and premise.standing != "refuted"
                    and (trial.confirmed or not self._solves(premise.claim))
                ):
                    self.tried.append(trial)
                if confirmed or (trial and isinstance(trial.evidence, Disagreement)):
                    break
            if confirmed and premise.standing != "refuted":
                return self._wrong_optimum() or confirmation(confirmed)
            if confirmed and not copied:
                copied = _inherits(premise.claim)
        return copied

    def _solves_on(self) -> bool:
        """After `0 = c s`, a row `= s` is still the condition."""
        return bool(
            self.before
            and self.before.equation
            and (self.before.verdict != "unchecked" or self.head == ZERO)
        )

    def _solves(self, premise: Claim | None) -> bool:
        """Whether it is one solution of that equation, if not the only one."""
        return any(
            trial.confirmed and trial.meaning.premise is premise for trial in self.tried if premise
        )

    def _wrong_optimum(self) -> Finding | None:
        """A stationary point that the prose calls a maximum, where it is a minimum."""
        unknown = self.left
        if not self.claim.optimum or not isinstance(unknown, Sym) or unknown.shape:
            return None
        function, kind = self.claim.optimum
        rule = objective(self.scope, plain_name(unknown.name))
        if not rule or name_of(rule.head).strip("{}") != function:
            return None
        variable = Sym(plain_name(unknown.name))
        bend = call("derivative", call("derivative", rule.body, variable), variable)
        bend = substitute(bend if kind == "minim" else -bend, {variable.name: self.right})
        claimed, opposite = (
            self.bench.best(Meaning(lambda a, b, op=op: call(op, a, b)), *sides)
            for op, sides in (("<=", (ZERO, bend)), ("<", (bend, ZERO)))
        )
        if claimed and claimed.failed and opposite and opposite.confirmed:
            other = "maximum" if kind == "minim" else "minimum"
            return Finding(
                "refuted",
                f"this point is a {other} of ${function}$, as the second derivative shows",
                claimed,
                equation=True,
            )
        return None

    def _inherited(self) -> Finding | None:
        """A step that fails only because of a slip that is reported already."""
        before, claim = self.before, self.claim
        failure = next((trial for trial in self.tried if not trial.meaning.premise), None)
        if before and before.verdict == "refuted" and claim.previous and failure:
            mended = [r.term for r in before.repairs if r.side is claim.left] or [
                claim.term(claim.previous.left)
            ]
            trial = mended[0] and self.bench.best(failure.meaning, mended[0], self.right)
            if trial and trial.confirmed:
                return Finding(
                    "unchecked",
                    "it holds once line {line} is mended",
                    related=claim.previous,
                    healed=True,
                )
        if failure and self.blame.record.any_refuted:
            trial = self.bench.once(failure.meaning, self.left, self.right, copied_rule)
            slips = (
                [rule.claim for rule in trial.rules if rule.standing == "refuted"] if trial else []
            )
            if trial and trial.confirmed and slips:
                return _inherits(slips[0])
        return None

    def _role(self) -> str:
        """What a relation that does not hold in general is doing here."""
        claim, left, right = self.claim, self.left, self.right
        if claim.sign == r"\sim":
            return "claim" if left.op == right.op and left.op in DISTRIBUTIONS else "law"
        if claim.sign not in (*EQUALS, r"\propto"):
            stated = claim.role in ("assume", "case", "define") or "premise" in claim.moods
            return "case" if stated and not claim.previous else "bound"
        if claim.sign == "=:" or (claim.previous and self._is_new_name(right)):
            return "name"
        to_solve = (
            claim.moods & {"solving", "stationary"}
            or derivative_variable(self.head)
            or claim.role != "state"
        )
        if (
            claim.previous
            and name_of(left)
            and left.op != "apply"
            and name_of(self.head)
            and not free_symbols(right)
        ):
            return "case"  # a = b = 1
        if (
            claim.previous
            and is_name(left)
            and solved_for_head(left, right)
            and not self.scope.definitions.matches(left)
            and left.op == "apply"
        ):
            return "definition"
        if claim.previous and right in (ZERO, ONE) and "afresh" in claim.moods:
            return "case"
        if claim.previous:
            return "case" if right == ZERO and not claim.following and to_solve else "claim"
        if claim.role == "case" or ("premise" in claim.moods and not claim.arrow):
            return "case"
        solved = solved_for_head(left, right)
        if is_name(left) and (
            not solved or ("update" in claim.moods and self.scope.definitions.matches(left))
        ):
            return "update"
        both_known = all(self.scope.definitions.matches(side) for side in (left, right))
        if solved and self._defines(solved[0]) and not (claim.role == "assume" and both_known):
            return "definition"
        rewritten = (
            claim.role == "define"
            and claim.display
            and "aside" not in claim.moods
            and not is_name(right)
        )
        if (claim.role in ("assume", "define") and not rewritten) or claim.sign == ":=":
            return "condition"
        if {ZERO, ONE} & {left, right}:
            last = claim is self.blame.record.last_claim and not claim.moods & {
                "solving",
                "stationary",
            }
            return "claim" if last and claim.role in ("state", "conclude") else "condition"
        if is_name(right) and not self.scope.definitions.matches(right) and not self._is_computed():
            return "name"
        return "claim"

    def _defines(self, head: Term) -> bool:
        """Whether the head's value is the author's to choose."""
        trial = next((t for t in self.tried if not t.meaning.premise), None)
        if is_name(head):
            return not (
                head.op == "conditional"
                and trial
                and not any(p.op == "conditional" for p in subterms(trial.proposition.args[0]))
                and not self.scope.definitions.matches(head)
            )
        if trial is None or trial.unfolding.guessed:
            return bool(trial) or not self.bench.misfit
        if head.op in MOMENTS:
            factors = [
                p
                for arg in head.args
                for p in (arg.args if arg.op in ("mul", "pow") else [arg])
                if not isinstance(p, Num)
            ]
            simple = (
                all(name_of(p) and not self.scope.definitions.matches(p) for p in factors)
                and len(factors) <= 2
            )
            lawless = not all(
                self.scope.law(s)
                for name, s in free_symbols(head).items()
                if self.scope.is_random(name)
            )
            return simple and lawless and not any(p.op in MOMENTS for p in subterms(self.right))
        abstract = any(part.op == "conditional" for part in subterms(trial.proposition.args[0]))
        return derivative_variable(head) is None and (abstract or head.op != "divergence")

    def _is_computed(self) -> bool:
        return (
            any(
                t.rules
                or any(p.op in (*MOMENTS, "derivative", "integral") for p in subterms(self.left))
                for t in self.tried[:1]
            )
            and name_of(self.right) in self.scope.introduced
        )

    def _suspects(self, role: str) -> Iterator[Trial]:
        """The failures that may be slips. Any trial that could not be decided speaks for the step."""
        claim = self.claim
        own = [trial for trial in self.tried if not trial.meaning.premise]
        usable = own and own[0].failed and not any(trial.confirmed for trial in own)
        if usable and role == "definition":
            usable = self._is_restated() or not (name_of(self.left) or self._rules_for_head())
        if usable and role == "condition":  # what was chosen to meet it may not
            usable = any(rule.start > claim.span[1] for rule in own[0].rules)
        if usable and role not in ("name", "case", "update") and "loose" not in claim.moods:
            yield next((trial for trial in own if not trial.meaning.exact and trial.failed), own[0])
        yield from self.against_model[-1:]
        derived = [trial for trial in self.tried if trial.meaning.premise and trial.failed]
        follows = (
            claim.arrow
            or claim.row
            or claim.previous
            or claim.role == "conclude"
            or claim.moods & {"solving", "stationary"}
        )
        if follows and self.right not in (ZERO, ONE) and (claim.row or claim.role != "assume"):
            yield from derived[:2]

    def _is_an_equation(self) -> bool:
        """Whether its chain opens with something that holds for some values only."""
        opening = (
            self.blame.record.findings.get(self.claim.opening) if self.claim.previous else None
        )
        return bool(opening and opening.equation and not is_head(self.head))

    def _rules_for_head(self) -> list[Rule]:
        head, _ = solved_for_head(self.left, self.right) or (self.left, None)
        return [option.rule for option in self.scope.definitions.matches(head)]

    def _is_restated(self) -> bool:
        """A symbol defined twice is a claim, unless the note starts afresh."""
        claim = self.claim
        earlier = [
            r.claim for r in self._rules_for_head() if r.passage == self.scope.number and r.claim
        ]
        goal = "goal" in claim.moods
        near = any(
            goal or claim.paragraph - other.paragraph <= RESTATED_WITHIN for other in earlier
        )
        afresh = claim.sign == ":=" or (
            "afresh" in claim.moods and claim.role != "conclude" and not goal
        )
        worked_out = claim.role == "conclude" and any(
            free_symbols(r.body) for r in self._rules_for_head()
        )
        return (
            near and not afresh and claim.display and (bool(free_symbols(self.right)) or worked_out)
        )

    def _names_a_density(self) -> bool:
        """Authors drop the constants of a density without a word."""
        if self.left.op == "log":
            return self.left.args[0].op == "conditional"
        return self.left.op == "conditional" and (
            self.right.op != "mul" or self.right.args[0].op != "div"
        )

    def _misfit(self) -> Finding | None:
        return self.blame.misfit(self.claim, self.left, self.right)

    def _undecided(self, role: str) -> Finding:
        claim = self.claim
        asserted = (
            claim.role == "conclude"
            or ("goal" in claim.moods and claim.role == "state")
            or bool(claim.arrow)
        )
        asserted |= role == "definition" and claim.role == "state" and self._is_restated()
        if (
            role in _GIVEN
            and not (asserted and role in ("definition", "condition"))
            and not (role == "name" and claim.previous and claim.role != "define")
        ):
            return Finding(
                "given",
                _GIVEN[role],
                equation=role in ("case", "condition", "definition"),
                condition=role == "condition",
            )
        return Finding(
            "unchecked",
            self._obstacle(role),
            equation=not claim.previous or bool(self.before and self.before.equation),
        )

    def _obstacle(self, role: str) -> str:
        if has_order_term(call("tuple", self.left, self.right)) and not self.tried:
            return "derive checks a remainder only where it is a power of a small number"
        if role == "law":
            agreed = any(trial.confirmed for trial in self.tried)
            return (
                "its mean and variance agree, but " * agreed
                + "derive cannot tell the distribution of this quantity"
            )
        if any(trial.confirmed for trial in self.tried):
            return "it solves the equation above, but may not be the only solution"
        if role == "name" or (
            role == "definition" and not any(trial.rules for trial in self.tried)
        ):
            return f"nothing earlier says what ${(self.claim.right if role == 'name' else self.claim.left).text()}$ is"
        if not self.tried:
            return (
                "the shapes do not fit; state those of its symbols"
                if self.bench.misfit
                else "its definitions cannot be unfolded"
            )
        trial = self.tried[0]
        if isinstance(trial.evidence, Undecided):
            return trial.evidence.reason
        unknown = self.blame.strangers(trial)[:3]
        if unknown:
            return (
                "it does not hold in general; a line that defines "
                + ", ".join(f"${name}$" for name in unknown)
                + " may make it checkable"
            )
        return "it does not hold in general, but may rest on a condition that was not read"


_GIVEN = {
    "definition": "a definition",
    "name": "a definition",
    "condition": "a condition",
    "case": "a condition",
    "update": "an update or a condition",
}


def _inherits(source: Claim | None) -> Finding:
    return Finding(
        "unchecked", "inherits line {line}", related=source, equation=True, inherited=True
    )
