"""Laws and moments given in words: "x is normal with mean m and standard deviation s"."""

from __future__ import annotations

import re
from contextlib import suppress

from derive.reading.lexicon import words
from derive.reading.notation.distributions import distribution
from derive.reading.notation.unreadable import Unreadable
from derive.reading.prose.mentions import Description, Mention, Parameters
from derive.reading.quantify import free_indices
from derive.reading.statements import Said, member, stated_moments
from derive.terms import ZERO, Term, call, name_of
from derive.terms.distributions import DISTRIBUTIONS

_MOMENTS = {"mean": "expect", "variance": "variance"}
_FAMILIES = {
    name: key for key, row in reversed(DISTRIBUTIONS.items()) for name in row.names if len(name) > 5
}
_ANY_FAMILY = "|".join(sorted(map(re.escape, _FAMILIES), key=len, reverse=True))
_FAMILY = re.compile(rf"\b(standard )?({_ANY_FAMILY})(?:ly)?\b", re.IGNORECASE)
_LEADS_TO_LAW = re.compile(r"(?:from|follows?|as|are|is|be|i\.?i\.?d\.?)(?: an?| the)? $")


def add(
    said: Said,
    description: Description,
    mention: Mention,
    subject: Term,
    place: int,
    nearby: Parameters,
) -> None:
    """The subject's law, or else its moments. Its `place` picks its own from "means a and b"."""
    value = member(subject)
    if subject.op == "pow" or _has_tilde(description, mention, name_of(value)):
        return
    if law := _written_law(description, mention):
        said.facts.append(call("~", value, law))
        return
    own = {role: terms[min(place, len(terms) - 1)] for role, terms in mention.parameters.items()}
    if "standard deviation" in own:
        own["variance"] = own["standard deviation"] ** 2
    if any(value in free_indices(term) for term in own.values()):  # component k has the mean m_k
        return
    if words.WHITE_NOISE.search(mention.description) and "variance" in own:
        said.facts += [
            call("random", value),
            *stated_moments(value, own.get("mean", ZERO), own["variance"], True),
        ]
    if named := _named_family(description, mention):
        if law := _named_law(named, own, nearby, description.interval(mention.last + 1)):
            said.facts.append(call("~", value, law))
            return
        said.tied.add(name_of(value))
    for role, moment in _MOMENTS.items():
        if role in own:
            said.facts += [call("random", value), call("=", call(moment, value), own[role])]


def add_priors(said: Said, description: Description) -> None:
    """The w of "the prior is p(w) = ..." and of "w has a normal prior"."""
    for numbers in words.PRIOR.findall(description.sentence.text):
        for subject in description.subjects(int("".join(numbers))):
            values = (
                [o.args[1] for o in subject.args[1].args] if subject.op == "conditional" else []
            )
            said.priors |= {name_of(member(term)) for term in values or [subject]}


def _has_tilde(description: Description, mention: Mention, name: str) -> bool:
    """Whether a formula gives the law, so that the words need not."""
    formulas = description.sentence.formulas
    drawn = (n for n in range(mention.first, len(formulas)) if formulas[n].has(r"\sim"))
    return any(name_of(member(s)) == name for number in drawn for s in description.subjects(number))


def _written_law(description: Description, mention: Mention) -> Term | None:
    """The N(0, 1) of "x is drawn from N(0, 1)", with no other mention in between."""
    formulas = description.sentence.formulas
    for number in range(mention.last + 1, len(formulas)):
        if any(mention.first < other.first < number for other in description.mentions):
            break
        if _LEADS_TO_LAW.search(description.gaps[number]):
            with suppress(Unreadable):
                if law := distribution(
                    description.reader(formulas[number]), formulas[number].atoms
                ):
                    return law
    return None


def _named_family(description: Description, mention: Mention) -> re.Match[str] | None:
    """All the rest of the sentence counts, if it mentions nothing but parameters."""
    if not mention.after:
        return None
    later = (other for other in description.mentions if other.first > mention.first)
    alone = all(words.PARAMETER.search(description.gaps[other.first]) for other in later)
    text = description.sentence.text
    rest = text[text.index(f"‹{mention.last}›") :] if alone else mention.after
    return _FAMILY.search(rest) if words.HAS_A_LAW.search(rest) else None


def _named_law(
    named: re.Match[str], own: dict[str, Term], nearby: Parameters, ends: tuple[Term, ...]
) -> Term | None:
    """None if a parameter is missing."""
    standard, family = named[1], _FAMILIES[named[2].lower()]
    roles = DISTRIBUTIONS[family].parameters
    given = {role: terms[0] for role, terms in nearby.items()} | own
    if standard and family == "normal":
        given = {"mean": call("add", 0), "variance": call("add", 1)}
    scale = own.get("scale") or (own.get("mean") if family == "exponential" else None)
    if scale and "rate" not in own:
        given["rate"] = 1 / scale
    if len(roles) == 1 and "parameter" in own:
        given[roles[0]] = own["parameter"]
    if family == "uniform" and ends:
        given |= dict(zip(roles, ends, strict=True))
    complete = len(set(roles)) == len(roles) and all(role in given for role in roles)
    return call(family, *(given[role] for role in roles)) if complete else None
