"""What a sentence says about the symbols in it: "let A and B be symmetric n x n matrices"."""

from __future__ import annotations

from derive.reading.prose import attributes, laws, relations
from derive.reading.prose.mentions import Description, Parameters
from derive.reading.shapes.views import view_of
from derive.reading.statements import Said, member
from derive.terms import name_of

__all__ = ["Description", "Parameters", "add_described"]


def add_described(said: Said, description: Description, nearby: Parameters) -> None:
    """`nearby` has the paragraph's parameters, for a law that this sentence only names."""
    for mention in description.mentions:
        subjects = [s for s in mention.subjects if view_of(member(s)) or s.op == "pow"]
        attributes.add(said, description, mention, subjects)
        relations.add_among(said, description, mention, subjects)
        for place, subject in enumerate(subjects):
            laws.add(said, description, mention, subject, place, nearby)
    said.facts = [laws.as_described(description, fact) for fact in said.facts]
    said.called |= {name_of(term) for terms in description.called.values() for term in terms}
    relations.add_independence(said, description)
