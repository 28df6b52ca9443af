"""Try a claim in each way that the note allows: with more or fewer definitions put in, with the
equations that are in force, and with the conventions that authors do not state."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from derive.algebra import Proof
from derive.judge.evidence import Evidence, weigh
from derive.judge.meanings import Meaning
from derive.judge.unsaid import conventions, excuses
from derive.numeric import Agreement, Disagreement, Undecided
from derive.reading.definitions import Option, Rule, is_name
from derive.reading.model import USUAL, Fact, Reading
from derive.reading.notation.expressions import PLUS_MINUS
from derive.reading.quantify import MOMENTS, free_indices
from derive.reading.scope import Scope, is_equation, sizes_in, symbols_in
from derive.reading.unfolding import Options, Pick, TooDeep, Unfolding, first_rule
from derive.terms import (
    Facts,
    Label,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    shape,
    subterms,
)

MAX_FACTS = 60
MAX_GROWTH = 500  # subterms that unfolding may add
PATIENCE = 6  # trials of one claim that the engines may leave undecided
_GENERAL_NAME = re.compile(r"\{?[A-Za-z]\}?")


def newest_rule(options: Options) -> Option | None:
    return first_rule(options[::-1])


def newest_sound_rule(options: Options) -> Option | None:
    return next((option for option in reversed(options) if option.rule.standing == "sound"), None)


def copied_rule(options: Options) -> Option | None:
    """As an author would who has not noticed the slip."""
    return (
        next((o for o in reversed(options) if o.rule.standing == "refuted"), None) or options[-1]
        if options
        else None
    )


@dataclass(eq=False)
class Trial:
    meaning: Meaning
    reading: Reading
    left: Term
    right: Term
    unfolding: Unfolding
    proposition: Term
    facts: list[Fact]
    rules: list[Rule]
    conventions: tuple[Term, ...]
    known: tuple[Term, ...]  # as the engines got them
    evidence: Evidence
    complete: bool  # all definitions and all equations in force took part
    simpler: Trial | None = None  # the same failure with fewer definitions put in

    @property
    def confirmed(self) -> bool:
        return isinstance(self.evidence, Proof | Agreement)

    @property
    def proved(self) -> bool:
        return isinstance(self.evidence, Proof)

    @property
    def failed(self) -> bool:
        return self.point is not None

    @property
    def point(self) -> Disagreement | None:
        """Where it fails, or seems to."""
        found = self.evidence.suspicion if isinstance(self.evidence, Undecided) else self.evidence
        return found if isinstance(found, Disagreement) else None


def _has_moment(term: Term) -> bool:
    return any(part.op in MOMENTS for part in subterms(term))


def _size(term: Term) -> int:
    return sum(1 for _ in subterms(term))


def is_coherent(proposition: Term) -> bool:
    """A definition from another section may use a name with another shape."""
    symbols = {
        part
        for part in subterms(proposition)
        if isinstance(part, Sym) and part.name in free_symbols(proposition)
    }
    return len(symbols) == len({symbol.name for symbol in symbols})


def _one_sided(proposition: Term) -> Undecided | None:
    """An unknown density never equals a formula without one."""
    left, right = proposition.args[:2]
    if left.op == "conditional" and all(
        part.op not in ("conditional", *MOMENTS) for part in subterms(right)
    ):
        return Undecided("nothing earlier gives a formula for this density")
    return None


def _strongest(tried: list[Trial]) -> Trial | None:
    def strength(trial: Trial) -> tuple[bool, ...]:
        knew_most = (
            (trial.failed, trial.complete, bool(trial.conventions)) if not trial.confirmed else ()
        )
        return trial.proved, trial.confirmed, *knew_most

    best = max(tried, key=strength, default=None)
    if best and tried[0].failed and tried[0].proposition != best.proposition:
        best.simpler = tried[0]
    return best


class Bench:
    """Runs trials in one scope. A proposition is weighed once, however it was reached."""

    def __init__(
        self, scope: Scope, conditions: tuple[Term, ...] = (), sound_only: bool = False
    ) -> None:
        self.scope, self.conditions = scope, conditions
        self.newest: Pick = newest_sound_rule if sound_only else newest_rule
        self.oldest: Pick = (
            (lambda options: newest_sound_rule(options[::-1])) if sound_only else first_rule
        )
        self.sound_only = sound_only
        self.misfit: ShapeError | None = None
        self.patience = PATIENCE

    def best(
        self, meaning: Meaning, left: Term, right: Term, reading: Reading = USUAL
    ) -> Trial | None:
        """A proof, else a test. Failing both, the trial that knew most and still failed."""
        tried: list[Trial] = []
        for unfolding in self._unfoldings(meaning, left, right, tried):
            seen = {trial.proposition for trial in tried}
            tried += self._trials(meaning, left, right, reading, unfolding, seen)
            agreed = {trial.proposition for trial in tried if trial.confirmed}
            if len(agreed) > 1 or any(trial.proved for trial in tried):
                break
        return _strongest(tried)

    def once(self, meaning: Meaning, left: Term, right: Term, pick: Pick) -> Trial | None:
        """With everything unfolded by `pick`."""
        return _strongest(
            list(self._trials(meaning, left, right, USUAL, Unfolding(self.scope, pick), set()))
        )

    def excuse(self, failure: Trial) -> tuple[Term, ...]:
        """An unstated special case in which a failing step would hold."""
        for case, known in excuses(failure.proposition, failure.known, self.scope):
            if isinstance(weigh(failure.proposition, known), Proof | Agreement):
                return case
        return ()

    def _unfoldings(
        self, meaning: Meaning, left: Term, right: Term, tried: list[Trial]
    ) -> Iterator[Unfolding]:
        """What fails with every definition put in fails with fewer too, unless a density, moment
        or derivative was replaced in one place and not in another."""
        with suppress(ShapeError, TooDeep):
            yield self._sparing(meaning, left, right)
        opened = {rule for trial in tried for rule in trial.rules}

        def opens(rule: Rule) -> bool:
            """An earlier section's f may be another f, unless the step cannot do without it."""
            return (
                rule.passage == self.scope.number
                or rule in opened
                or not _GENERAL_NAME.fullmatch(name_of(rule.head))
            )

        closed = Unfolding(self.scope, self.newest, lambda rule: False)
        closed.opens_laws = False
        if tried and not tried[-1].failed:
            yield closed
        yield Unfolding(self.scope, self.oldest, opens)
        used = [rule for trial in tried for rule in trial.rules]
        settled = bool(tried) and isinstance(tried[-1].evidence, Disagreement)
        densities = any(
            part.op == "conditional" for side in (left, right) for part in subterms(side)
        )
        if not settled or densities or not all(is_name(rule.head) for rule in used):
            yield closed
        if not (tried and isinstance(tried[-1].evidence, Disagreement)) or any(
            rule.standing != "sound" for rule in self.scope.definitions.alternatives(used)
        ):
            yield Unfolding(self.scope, self.newest, opens)

    def _sparing(self, meaning: Meaning, left: Term, right: Term) -> Unfolding:
        """Unfold, newest first, only what stands on one side and not on the other."""
        opened: set[Rule] = set()
        laws = False
        for _ in range(16):
            sides = [Unfolding(self.scope, self.newest, opened.__contains__) for _ in range(2)]
            for unfolding, side in zip(sides, (left, right), strict=True):
                unfolding.opens_laws = laws
                unfolding(side, meaning.varying)
            a, b = sides
            differing = [
                rule
                for one, other in ((a, b), (b, a))
                for head, rule in one.closed.items()
                if head not in other.closed
            ]
            if differing:
                opened.add(max(differing, key=lambda rule: rule.start))
            elif a.closed_laws != b.closed_laws:
                laws = True
            else:
                break
        unfolding = Unfolding(self.scope, self.newest, opened.__contains__)
        unfolding.opens_laws = laws
        return unfolding

    def _trials(
        self,
        meaning: Meaning,
        left: Term,
        right: Term,
        reading: Reading,
        unfolding: Unfolding,
        seen: set[Term],
    ) -> Iterator[Trial]:
        try:
            written = meaning.build(left, right)
            shape(written)
            proposition = unfolding(written, meaning.varying)
            shape(proposition)
        except ShapeError as error:
            self.misfit = self.misfit or error
            return
        except TooDeep:
            return
        if proposition in seen or self.patience <= 0 or not is_coherent(proposition):
            return
        if seen and _size(proposition) > _size(written) + MAX_GROWTH:
            return
        rules, whole = list(unfolding.used), not unfolding.closed and not unfolding.closed_laws
        plain = self._facts(proposition, unfolding, meaning.varying, equations=False)
        fullest = self._facts(proposition, unfolding, meaning.varying, equations=True)
        if isinstance(unknown := proposition.args[0], Sym):
            # Sampling would find one root of an equation in it, and take that for the only one.
            fullest = {
                f: s
                for f, s in fullest.items()
                if f in plain or unknown.name not in free_symbols(f) or _has_moment(f)
            }

        def run(facts: dict[Term, Fact | None], conventions: tuple[Term, ...]) -> Trial:
            known = (*facts, *conventions)
            same = proposition.op == "=" and proposition.args[0] == proposition.args[1]
            evidence = (
                weigh(call("=", 0, 0), ())
                if same
                else _one_sided(proposition) or weigh(proposition, known)
            )
            self.patience -= isinstance(evidence, Undecided) and not _one_sided(proposition)
            stated = [fact for fact in facts.values() if fact]
            complete = whole and len(facts) == len(fullest)
            return Trial(
                meaning,
                reading,
                left,
                right,
                unfolding,
                proposition,
                stated,
                rules,
                conventions,
                known,
                evidence,
                complete,
            )

        yield (trial := run(plain, ()))
        usual = () if trial.proved else conventions(proposition, Facts(fullest))
        hopeless = (
            isinstance(trial.evidence, Undecided)
            and len(fullest) == len(plain)
            and self.patience < PATIENCE - 1
        )
        if not trial.proved and not hopeless and (usual or len(fullest) > len(plain)):
            yield run(fullest, usual)

    def _facts(
        self, proposition: Term, unfolding: Unfolding, varying: frozenset[str], equations: bool
    ) -> dict[Term, Fact | None]:
        """The facts that reach the proposition through shared symbols."""
        found: dict[Term, Fact | None] = {
            call("in", i, within): None for i, within in free_indices(proposition).items()
        }
        symbols = dict(symbols_in(proposition))
        for part in subterms(proposition):
            if isinstance(part, Label) and part.name in self.scope.symbols:
                symbols.setdefault(part.name, self.scope.symbols[part.name])
        if PLUS_MINUS.name in symbols:
            found[call("in", PLUS_MINUS, call("set", -1, 1))] = None
        local = [Fact(condition, 0, 0, True) for condition in self.conditions]
        pending, looked = (
            [*symbols, *(n for rule in unfolding.used for n in free_symbols(rule.head))],
            set(),
        )
        while pending and len(found) < MAX_FACTS:
            names, pending = pending, []
            for fact in [*self.scope.about(names), *local]:
                if id(fact) in looked or (
                    is_equation(fact.proposition) and not equations and fact not in local
                ):
                    continue
                looked.add(id(fact))
                if (
                    unfolded := _applicable(fact.proposition, symbols, unfolding, varying)
                ) is not None:
                    found[unfolded] = fact
                    new = {n: s for n, s in symbols_in(unfolded).items() if n not in symbols}
                    symbols |= new
                    pending += new
        return found


def _applicable(
    fact: Term, symbols: dict[str, Sym], unfolding: Unfolding, varying: frozenset[str]
) -> Term | None:
    """A fact speaks of other things if its symbols have other shapes, or none of ours."""
    inner = fact
    while inner.op in ("forall", "implies"):
        inner = inner.args[2 if inner.op == "forall" else 1]
    try:
        unfolded = unfolding.fact(fact, varying)
        if unfolded is None:
            return None
        shape(unfolded)
    except (ShapeError, TooDeep):
        return None
    own = free_symbols(unfolded)
    if any(symbols.get(name, symbol) != symbol for name, symbol in own.items()):
        return None
    if inner.op == "=" and not _has_moment(inner):
        # One symbol of its own would meet the equation, whatever ours are.
        return unfolded if own and own.keys() - sizes_in(unfolded) <= symbols.keys() else None
    subjects = free_symbols(inner.args[0]) if inner.op in ("~", "=") else own
    subjects = own if not subjects else subjects
    return (
        unfolded
        if (subjects.keys() - sizes_in(unfolded)) & symbols.keys() or inner.op in ("<", "<=")
        else None
    )
