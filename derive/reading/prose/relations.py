"""What words say of symbols together: that they are independent, distinct, or commute."""

from __future__ import annotations

from itertools import combinations, product

from derive.reading.lexicon import words
from derive.reading.lexicon.properties import affirms, is_hedged
from derive.reading.notation.probabilities import factorisation
from derive.reading.prose.mentions import Description, Mention
from derive.reading.shapes.views import view_of
from derive.reading.statements import Said, member
from derive.terms import Term, call, name_of


def add_among(said: Said, description: Description, mention: Mention, subjects: list[Term]) -> None:
    """As in "x and y are independent". For "distinct x_i and x_j" it is the indices that differ."""
    text = mention.description
    apart = affirms(words.INDEPENDENT, text) and not is_hedged(description.lead(mention))
    if apart and not affirms(words.INDEPENDENT, words.WITHIN_EACH.sub("", text)):
        said.independence += ([subject] for subject in subjects)  # "with independent entries"
    elif apart and subjects and all(s.op != "pow" for s in subjects):
        alike = (m for m in description.mentions if m.after and m.after == mention.after)
        alike = (m for m in alike if m.subjects[0].op != "array" or m is mention)
        partners = [s for m in alike for s in m.subjects if view_of(member(s))]
        said.independence.append(partners or subjects)
    for cue, fact in words.RELATIONSHIPS.items():
        if affirms(cue, text):
            for a, b in combinations(subjects, 2):
                same_family = a.op == b.op == "index" and a.args[0] == b.args[0]
                of_indices = same_family and fact(a, b).op == "!="
                said.facts.append(fact(a.args[-1], b.args[-1]) if of_indices else fact(a, b))


def add_independence(said: Said, description: Description) -> None:
    """As in "x is independent of y", with or without "given z"."""
    sentence = description.sentence
    conditionally = words.CONDITIONALLY_INDEPENDENT.findall(sentence.text)
    for one, second, third, given in conditionally:
        groups = [description.subjects(int(n)) for n in (one, second or third or one, given)]
        if groups[0] == groups[1]:  # the members of one family
            said.independence += filter(None, groups[:1])
        elif all(groups):
            said.facts.append(factorisation(description.reader(sentence.formulas[0]), *groups))
    if conditionally:
        return
    for pair in words.UNCORRELATED_WITH.findall(sentence.text):
        for a, b in product(*(description.subjects(int(number)) for number in pair)):
            said.facts.append(call("=", call("covariance", member(a), member(b)), 0))
    for one, other in words.INDEPENDENT_OF.findall(sentence.text):
        for both in product(description.subjects(int(one)), description.subjects(int(other))):
            if all(name_of(member(term)) for term in both):
                said.independence.append(list(both))
