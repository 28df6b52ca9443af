"""What a sentence says about the symbols in it: "let A and B be symmetric n x n matrices"."""

from __future__ import annotations

from derive.reading.lexicon import cues, properties, words
from derive.reading.prose import attributes, laws, parametrisations, relations, structures
from derive.reading.prose.mentions import Description, Mention, Parameters
from derive.reading.prose.parametrisations import Conventions
from derive.reading.shapes.views import view_of
from derive.reading.statements import Said, member
from derive.terms import Term, name_of

__all__ = ["Conventions", "Description", "Parameters", "add_described"]


def add_described(
    said: Said, description: Description, nearby: Parameters, standing: Conventions
) -> None:
    """`nearby` has the paragraph's parameters, for a law that this sentence only names.

    `standing` gains the conventions that the sentence sets.
    """
    standing |= parametrisations.conventions(description.sentence.text)
    for mention in description.mentions:
        subjects = [s for s in mention.subjects if view_of(member(s)) or s.op == "pow"]
        if _counts(subjects, mention.after):
            continue
        first = len(said.facts)
        attributes.add(said, description, mention, subjects)
        relations.add_among(said, description, mention, subjects)
        said.facts[first:] = _asserted(said, said.facts[first:], description, mention)
        for place, subject in enumerate(subjects):
            laws.add(said, description, mention, subject, place, nearby)
    said.facts = [parametrisations.as_described(description, fact, standing) for fact in said.facts]
    said.called |= {name_of(term) for terms in description.called.values() for term in terms}
    relations.add_independence(said, description)
    structures.add(said, description)
    laws.add_priors(said, description)


def _counts(subjects: list[Term], after: str) -> bool:
    """As the n of "n independent trials" does, which is not itself a trial."""
    return len(subjects) == 1 and not subjects[0].args and bool(words.COUNTED.match(after))


def _asserted(
    said: Said, facts: list[Term], description: Description, mention: Mention
) -> list[Term]:
    """A description after "whether" or "not", or of "A or B", restricts nothing. One after "if"
    restricts only a case."""
    lead = description.lead(mention)
    restrictions = [fact for fact in facts if fact.op not in ("random", "real")]
    if not properties.is_hedged(lead) and not description.lists_alternatives(mention):
        if not cues.SUPPOSES.search(lead):
            return facts
        said.passing += restrictions
    return [fact for fact in facts if fact not in restrictions]
