"""One claim, with what is known where it stands and the trials made of it so far."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.judge.equations import Workings
from derive.judge.findings import Finding
from derive.judge.record import Record
from derive.judge.trials import Bench, Trial
from derive.reading.model import Claim
from derive.reading.scope import Scope
from derive.terms import Term, free_symbols, name_of


@dataclass
class Case:
    claim: Claim
    left: Term
    right: Term
    bench: Bench
    record: Record
    workings: Workings
    tried: list[Trial] = field(default_factory=list)  # those that did not confirm it
    against_model: list[Trial] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        return self.bench.scope

    @property
    def before(self) -> Finding | None:
        """The finding on the previous row of its chain."""
        return self.record.of(self.claim.previous)

    @property
    def head(self) -> Term:
        """What its chain opens with."""
        return self.claim.term(self.claim.opening.left) or self.left

    @property
    def direct_trials(self) -> list[Trial]:
        """Those of the claim as an identity, and not as a consequence of an equation."""
        return [trial for trial in self.tried if not trial.meaning.premise]

    def is_defined(self, term: Term) -> bool:
        return bool(self.scope.definitions.matches(term))

    def is_new_name(self, term: Term) -> bool:
        """Whether nothing is known of it, so that no trial could succeed."""
        name = name_of(term)
        mentioned = name in self.record.seen or name in free_symbols(self.right)
        return bool(name) and not (mentioned or self.scope.about([name]) or self.is_defined(term))
