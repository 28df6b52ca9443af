"""Decide whether a failing step is the author's slip, or may be our ignorance.

A counterexample refutes only if nothing unread could explain it: either every symbol is
understood, or one small repair makes the step hold.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from derive.judge.findings import Finding
from derive.judge.meanings import Meaning
from derive.judge.repair import ALL_KINDS, SWAPS, TELLING, Repair, Repairer
from derive.judge.trials import Bench, Trial
from derive.judge.unsaid import COUNTED_TWO_WAYS
from derive.numeric import Disagreement, Undecided
from derive.reading.definitions import NORMALISER, Rule, is_head, is_name
from derive.reading.model import USUAL, Claim
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, free_indices
from derive.reading.scope import symbols_in
from derive.reading.unfolding import Unfolding
from derive.terms import ONE, ZERO, ShapeError, Sym, Term, call, free_symbols, shape, subterms
from derive.terms.latex import latex

STRAY_USES = 2
_ORNATE = re.compile(r"^\\bar|^\\mathrm|[_^]\{[A-Za-z]{3,}\}")
_SIMPLE = re.compile(r"[A-Za-z]|\\[A-Za-z]+")
_COMPUTED = ("derivative", "expect", "variance", "covariance", "integral", "density", "limit")


@dataclass
class Record:
    """What has happened in a note so far."""

    text: str
    findings: dict[Claim, Finding] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)  # the symbols of earlier claims
    doubted: set[str] = field(default_factory=set)  # those of equations that we could not use
    parameters: set[str] = field(default_factory=set)  # those that definitions are made of
    trusted: set[Rule] = field(default_factory=set)  # rules that a confirmed step relied on
    uses: Counter[str] = field(
        default_factory=Counter
    )  # how many sides of the passage have a symbol
    english: bool = True  # whether we can read the passage's prose
    any_refuted: bool = False
    last_claim: Claim | None = None  # of the passage

    def begin(self, claims: list[Claim]) -> None:
        self.doubted, self.last_claim = set(), claims[-1] if claims else None
        sides = {
            side: term
            for claim in claims
            for side in (claim.left, claim.right)
            if (term := claim.term(side))
        }
        self.uses = Counter(name for term in sides.values() for name in free_symbols(term))

    def saw(self, claim: Claim, finding: Finding, sides: list[Term]) -> None:
        names = {name for side in sides for name in free_symbols(side)}
        self.seen |= names
        self.any_refuted |= finding.verdict == "refuted"
        defines = not claim.previous and sides and is_name(sides[0])  # and is used as it stands
        if finding.verdict == "unchecked" and not (finding.healed or finding.inherited or defines):
            left, right = (
                (free_symbols(side).keys() for side in (sides[0], sides[-1])) if sides else ((), ())
            )
            self.doubted |= (set(left) ^ set(right)) or (names if len(names) <= 3 else set())


class Blame:
    def __init__(self, bench: Bench, record: Record) -> None:
        self.bench, self.scope, self.record = bench, bench.scope, record

    def strangers(self, trial: Trial) -> list[str]:
        """The symbols on one side only whose meaning is not known."""
        left, right = (free_symbols(side) for side in trial.proposition.args[:2])
        lone = [name for name in {**left, **right} if (name in left) != (name in right)]
        indices = {index.name for index in free_indices(trial.proposition)}
        return [
            name
            for name in lone
            if not self._is_plain(name) and name not in indices and not name.startswith(NORMALISER)
        ]

    def misfit(self, claim: Claim, left: Term, right: Term) -> Finding | None:
        """A step whose shapes do not fit under any reading."""
        meaning = Meaning(lambda a, b: call("=", a, b))
        written = meaning.build(left, right)
        try:
            shape(written)
        except ShapeError as error:
            part = error.term
        else:
            return None
        failure = Trial(
            meaning,
            USUAL,
            left,
            right,
            Unfolding(self.scope),
            written,
            [],
            [],
            (),
            (),
            Undecided("", False),
            False,
        )
        repairer = Repairer(self.bench, self.record.text, claim, failure)
        kinds = (
            ["a transpose", "the order", "a matrix factor", *SWAPS[:2]]
            if claim.sign == "=" and claim.display and part.op != "pow"
            else []
        )
        side = (
            claim.left
            if part is not written and any(p is part for p in subterms(left))
            else claim.right
        )
        repairs = repairer.of_side(side, kinds) if side is claim.right or not claim.previous else []
        shapes = [shape(arg) for arg in part.args]
        stated = all(
            name in self.scope.passage.declared or not s.shape and self._is_plain(name)
            for name, s in free_symbols(part).items()
        )
        grave = part.op == "mul" or (
            part.op == "="
            and sorted(map(len, shapes)) in ([0, 2], [2, 2])
            and all(ONE not in of for of in shapes)
        )
        if not repairs and not (
            stated and grave and not any(p.op == "derivative" for p in subterms(written))
        ):
            return None
        sizes = [
            "a scalar"
            if not of
            else "$" + r" \times ".join(map(latex, (*of, ONE)[: max(2, len(of))])) + "$"
            for of in shapes
        ]
        return Finding(
            "refuted",
            f"the shapes do not fit: {', '.join(sizes[:-1])} and {sizes[-1]}",
            repairs=repairs,
        )

    def understood(self, trial: Trial) -> bool:
        if trial.unfolding.guessed or not trial.complete:
            return False
        if any(
            part.op in ("apply", "conditional", "support") for part in subterms(trial.proposition)
        ):
            return False
        bodies = [part.args[0] for part in subterms(trial.proposition) if part.op in MOMENTS]
        if not all(any(map(self._is_said_to_be_random, free_symbols(body))) for body in bodies):
            return False
        if any(rule.standing != "sound" and is_name(rule.head) for rule in trial.rules):
            return False
        indices = {index.name for index in free_indices(trial.proposition)}
        left = symbols_in(trial.proposition.args[0])
        names = (name for name in free_symbols(trial.proposition) if name not in indices)
        return all(self._is_plain(name, carried=name in left) for name in names)

    def _is_said_to_be_random(self, name: str) -> bool:
        return any(
            fact.proposition.op in (("random", "identical") if fact.start else ("in",))
            for fact in self.scope.about([name])
        )

    def _appears_from_nowhere(self, trial: Trial) -> bool:
        """Whether the right side brings in a symbol that nothing ties to the left."""
        left, right = trial.proposition.args[:2]
        tied = {n for fact in trial.known if len(free_symbols(fact)) > 1 for n in symbols_in(fact)}
        return bool(free_symbols(right).keys() - symbols_in(left).keys() - tied - self.scope.plain)

    def _is_plain(self, name: str, carried: bool = False) -> bool:
        """Whether the symbol is a free quantity: the note brings it in as one, or it is a simple
        letter that the step is `carried` out on."""
        stated = self.scope.has(name, "real", "<", "<=", "in", "~")
        ornate = plain_name(name) != name or bool(_ORNATE.search(name))
        twofold = name.endswith("{}") or (
            name + "{}" in self.scope.passage.symbols and name + "{}" in self.record.seen
        )
        tied = (
            twofold
            or name in self.scope.passage.tied
            or name in self.record.doubted
            or (ornate and not stated)
        )
        tied |= (
            bool(self.scope.definitions.of(name))
            and name not in self.scope.passage.declared
            and not stated
        )
        return (
            (
                (
                    stated
                    or (carried and self.record.english and _SIMPLE.fullmatch(name) is not None)
                    or name in self.scope.introduced
                    or name in self.record.parameters
                )
                and not tied
            )
            or name.startswith(r"\mathrm{dim}")
            or name == r"\pm"
        )

    def is_assertion(self, claim: Claim, trial: Trial) -> bool:
        """Whether it reads as an identity, and not as an equation that happens to have no cue."""
        left, right = (symbols_in(side).keys() for side in (trial.left, trial.right))
        computed = trial.rules or any(
            part.op in _COMPUTED for side in (trial.left, trial.right) for part in subterms(side)
        )
        if claim.previous:
            return bool(computed or right or not left)
        size = sum(1 for _ in subterms(call("tuple", trial.left, trial.right)))
        alike = bool(right) and (right <= left or left <= right) and size > 6
        return bool(computed or alike or not (left | right))

    def refute(
        self, claim: Claim, failure: Trial, needs_repair: bool
    ) -> tuple[Claim, Finding] | None:
        """The claim at fault, which may be an earlier one, and the finding against it."""
        evidence = failure.evidence
        if any(
            part.op in COUNTED_TWO_WAYS for fact in failure.known for part in subterms(fact)
        ) and is_head(failure.left):
            return None
        if isinstance(evidence, Undecided) and not any(
            part.op in ("apply", "support") for part in subterms(failure.proposition)
        ):
            return None  # definite integrals can agree where their integrands do not
        understood = self.understood(failure)
        healed = self._heals(claim, failure)
        sure = (
            understood
            and not needs_repair
            and self.is_assertion(claim, failure)
            and not self._appears_from_nowhere(failure)
        )
        rigorous = isinstance(evidence, Disagreement) and evidence.rigorous
        if failure.proposition.op in ("<", "<="):  # too many edits make an inequality true
            sure, repairs = sure and _same_symbols(failure), []
        else:
            repairs = (
                self._repairs(claim, failure.simpler, understood or healed)
                if failure.simpler
                else []
            )
            repairs = repairs or self._repairs(claim, failure, understood or healed)
        if repairs and (rigorous or repairs[0].trial.proved):
            culprit = repairs[0].claim
            if culprit is not claim:
                return culprit, Finding(
                    "refuted", "this contradicts line {line}", failure, claim, repairs
                )
            return claim, Finding(
                "refuted",
                "",
                failure,
                failure.meaning.premise,
                repairs,
                self._survives(claim, failure),
            )
        if rigorous and (sure or (healed and _same_symbols(failure))):
            return claim, Finding(
                "refuted", "", failure, failure.meaning.premise, [], self._survives(claim, failure)
            )
        return None

    def _survives(self, claim: Claim, failure: Trial) -> bool | None:
        """Whether the last row of the chain is right all the same."""
        last = claim
        while last.following and last.following.sign == claim.sign:
            last = last.following
        result = claim.term(last.right)
        if failure.meaning.premise or result is None or last.following:
            return None
        trial = failure if last is claim else self.bench.best(failure.meaning, failure.left, result)
        return None if not trial or not (trial.confirmed or trial.failed) else trial.confirmed

    def _heals(self, claim: Claim, failure: Trial) -> bool:
        """Whether the next row is right again."""
        after = claim.following
        last = after and after.sign == claim.sign and claim.term(after.right)
        if not last or failure.meaning.premise:
            return False
        trial = self.bench.best(failure.meaning, failure.left, last)
        return bool(trial and trial.confirmed)

    def _repairs(self, claim: Claim, failure: Trial, any_kind: bool) -> list[Repair]:
        if (
            len(self.strangers(failure)) > 3
            and not failure.meaning.premise
            and failure.meaning.exact
        ):
            return []
        remark = not (claim.display or claim.previous or claim.role == "assume")
        bare = remark or not any(isinstance(part, Sym) for part in subterms(failure.right))
        if bare and not any_kind:
            return []  # a passing remark, or a plain number, is too little to go by
        internal = ["a factor"] if claim.previous and _same_symbols(failure) else []
        kinds = (
            ALL_KINDS
            if any_kind
            else [kind for kind in ALL_KINDS if kind in (*TELLING, *SWAPS, *internal)]
        )
        vanishes = (
            failure.proposition.op == "="
            and failure.point
            and failure.point.holds(call("=", failure.proposition.args[0], 0))
        )
        if (
            vanishes
            and not any_kind
            and not failure.meaning.premise
            and ZERO not in (failure.left, failure.right)
        ):
            kinds = kinds[:1]  # many edits make a product zero
        if failure.meaning.premise or (
            is_name(failure.left) and not claim.previous and "goal" not in claim.moods
        ):
            kinds = [kind for kind in kinds if kind != "a symbol"]  # it may be another case
        repairer = Repairer(self.bench, self.record.text, claim, failure)

        def credible(repairs: list[Repair]) -> list[Repair]:
            return [
                r
                for r in repairs
                if any_kind or r.mending.kind not in SWAPS or self._is_accounted_for(r, failure)
            ]

        imposed = claim.role == "assume" and not claim.previous
        if imposed:
            kinds, any_kind = ALL_KINDS, True
        found = [] if imposed else credible(repairer.of_side(claim.right, kinds))
        before = self.record.findings.get(claim.previous) if claim.previous else None
        left_is_open = (
            not failure.meaning.defines
            and not (before and before.confirmed)
            and (
                claim.previous
                or (not is_head(failure.left) and sum(1 for _ in subterms(failure.left)) > 7)
            )
        )
        if left_is_open and not imposed and (not found or (before and self._is_copied_on(claim))):
            found = credible(repairer.of_side(claim.left, kinds)) + found
        rules = [
            rule
            for rule in failure.rules
            if free_symbols(failure.proposition) and self._is_open(rule, claim, failure)
        ]
        if found:  # but a row that the next agrees with outweighs a step that we could not check
            rules = [r for r in rules if r.standing == "unchecked" and r.claim and r.claim.previous]
            rules = rules if rules and self._is_copied_on(claim) else []
        for rule in sorted(rules, key=lambda rule: rule.start)[-6:]:
            about_it = imposed or rule.head == failure.left
            if earlier := credible(repairer.of_rule(rule, kinds if about_it else TELLING[:6])):
                return earlier
        return found

    def _is_accounted_for(self, repair: Repair, failure: Trial) -> bool:
        """Whether we know what the symbols that come and go stand for."""
        symbols = self.scope.symbols
        old, new = repair.mending.swapped
        if (
            self.scope.is_random(new)
            and not self.scope.is_random(old)
            and old in self.scope.introduced
        ):
            return False
        mended = free_symbols(repair.term)
        before = free_symbols(call("tuple", failure.left, failure.right, repair.mending.context))
        after = (
            free_symbols(call("tuple", repair.trial.left, repair.trial.right))
            if repair.claim.previous
            else mended
        )
        if old in after and new in before:
            return True  # the step had both already, and still has
        if (
            old not in self.scope.introduced | self.scope.passage.tied
            and self.record.uses[old] <= STRAY_USES
            and not self.scope.about([old])
        ):
            return plain_name(old) == old  # nothing says what it is, and hardly anything uses it
        return all(
            self._is_plain(n) or (n in symbols and self.scope.definitions.matches(symbols[n]))
            for n in repair.mending.swapped
        )

    def _is_copied_on(self, claim: Claim) -> bool:
        """Whether the next row agrees with this one, which speaks for this one."""
        after = claim.following
        left, right = (
            after and claim.term(side)
            for side in (claim.right, after.right if after else claim.right)
        )
        if not left or not right:
            return False
        trial = self.bench.best(Meaning(lambda a, b: call("=", a, b)), left, right)
        return bool(trial and trial.confirmed)

    def _is_open(self, rule: Rule, claim: Claim, failure: Trial) -> bool:
        """Whether the line behind a rule may be the wrong one. What the author chose cannot be,
        unless it was chosen to meet this condition, or is written here once more."""
        chosen = rule.claim and (rule.claim.role in ("define", "assume") or rule.claim.sign == ":=")
        if chosen and rule.head != failure.left and rule.start < claim.span[0]:
            return False
        finding = self.record.findings.get(rule.claim) if rule.claim else None
        stated = finding is not None and finding.verdict in ("given", "unchecked")
        return stated and rule.passage == self.scope.number and rule not in self.record.trusted


def _same_symbols(trial: Trial) -> bool:
    left, right = (free_symbols(side).keys() for side in trial.proposition.args[:2])
    return left == right
