"""What has happened in a note so far."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from derive.judge.findings import Finding
from derive.reading.definitions import Rule, is_name
from derive.reading.model import Claim
from derive.terms import Term, free_symbols


@dataclass
class Record:
    text: str
    findings: dict[Claim, Finding] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)  # the symbols of earlier claims
    parameters: set[str] = field(default_factory=set)  # those that definitions are made of
    trusted: set[Rule] = field(default_factory=set)  # rules that a confirmed step relied on
    any_refuted: bool = False
    # Of the current passage:
    doubted: set[str] = field(default_factory=set)  # symbols of equations that we could not use
    uses: Counter[str] = field(default_factory=Counter)  # how many sides have each symbol
    last_claim: Claim | None = None

    def begin(self, claims: list[Claim]) -> None:
        """Start on a passage."""
        self.doubted, self.last_claim = set(), claims[-1] if claims else None
        terms = {side: claim.term(side) for claim in claims for side in (claim.left, claim.right)}
        self.uses = Counter(name for term in terms.values() if term for name in free_symbols(term))

    def of(self, claim: Claim | None) -> Finding | None:
        return self.findings.get(claim) if claim else None

    def saw(self, claim: Claim, finding: Finding, sides: list[Term]) -> None:
        """Note the symbols of a decided claim. `sides` are those that could be read."""
        self.any_refuted |= finding.verdict == "refuted"
        if not sides:
            return
        left, right = set(free_symbols(sides[0])), set(free_symbols(sides[-1]))
        self.seen |= left | right
        defines = not claim.previous and is_name(sides[0])  # and is used as it stands
        if finding.verdict == "unchecked" and not (finding.healed or finding.inherited or defines):
            self.doubted |= (left ^ right) or (left if len(left) <= 3 else set())
