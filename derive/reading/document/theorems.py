"""Tell what a theorem asserts from what it merely defines."""

from __future__ import annotations

from derive.reading.model import Claim, Passage
from derive.terms import Term, name_of
from derive.terms.kinds import spelling


def mark_definitions(passage: Passage) -> Passage:
    """In "the error is v + b², where the bias is given by b = ...", the last formula defines b:
    the theorem has used that name, and its proof never works it out."""
    claims = [item for item in passage.items if isinstance(item, Claim)]
    proof = [claim for claim in claims if "goal" not in claim.moods]
    worked_out = {spelling(name_of(head)) for claim in proof if (head := _head(claim))}
    for claim in claims:
        head = _head(claim) if {"goal", "explains"} <= claim.moods else None
        if head and name_of(head) and proof and spelling(name_of(head)) not in worked_out:
            claim.role, claim.moods = "define", claim.moods - {"goal"}
    return passage


def _head(claim: Claim) -> Term | None:
    return claim.term(claim.left) if claim.sign == "=" and not claim.previous else None
