"""What the words say that the arguments of a named law are: "scale first", "with rate r".

A fact `x ~ law` leaves here in the parametrisation of `terms/distributions.py`.
"""

from __future__ import annotations

import re
from contextlib import suppress

from derive.reading.lexicon.cues import cue
from derive.reading.prose.mentions import Description
from derive.terms import ShapeError, Term, call, contains, free_symbols
from derive.terms.distributions import DISTRIBUTIONS

Roles = dict[int, str]  # by the place of the argument
Conventions = dict[str, Roles]  # by law; they hold from their sentence on

_ROLE = r"mean|variance|standard deviation|precision|rate|shape|scale|location"
_DENIED = cue(rf"(?:not|than|instead of)(?: \w+){{0,2}} (?:{_ROLE})|inverse[- ](?:scale|variance)")
_PLACED = cue(
    rf"(first|second) (?:argument|parameter)\b[^,;.]*?\b({_ROLE})|({_ROLE})(?: \w+)? (first|second)"
)
_CONVENTION = cue(
    r"(?:paramete?ri[sz]\w+|written|we write)\b[^.;]*?\b(?:by|with|in terms of|using)\b(.*)"
)
_TELLS = cue(rf"failures|{_ROLE}")
_FAILURES = cue(r"(?:count\w*|number of)(?: the)? failures|failures before")


def _options(op: str) -> list[tuple[str, int]]:
    """Each role that an argument can have, with the place of the parameter that it gives."""
    row = DISTRIBUTIONS[op]
    usual = [(role, place) for place, role in enumerate(row.parameters)]
    distinct = [(role, place) for role, place in usual if row.parameters.count(role) == 1]
    others = [(other.role, other.place) for other in row.alternatives]
    return distinct + others + [("mean", 1)] * (op == "gamma_law")


def conventions(text: str) -> Conventions:
    """What a sentence says of each law that it names in words."""
    if not _TELLS.search(text):
        return {}
    text = _DENIED.sub("", text.lower())
    found: Conventions = {}
    for op, row in DISTRIBUTIONS.items():
        if any(
            len(name) > 4 and re.search(rf"(?<!inverse.)\b{name}\b", text) for name in row.names
        ):
            roles = _roles(op, text)
            found |= {op: roles} if roles else {}
    return found | ({"geometric": {0: "failures"}} if _FAILURES.search(text) else {})


def _roles(op: str, text: str) -> Roles:
    places = dict(_options(op))
    placed = {int("second" in (a, d)): b or c for a, b, c, d in _PLACED.findall(text)}
    if placed or not (convention := _CONVENTION.search(text)):
        return {place: role for place, role in placed.items() if role in places}
    listed = [role for role in dict.fromkeys(cue(_ROLE).findall(convention[1])) if role in places]
    if len({places[role] for role in listed}) < len(listed):
        return {}  # It compares two conventions.
    return dict(enumerate(listed)) if listed[1:] else {places[role]: role for role in listed}


def as_described(description: Description, fact: Term, standing: Conventions) -> Term:
    """What the sentence calls an argument counts before what the note said of its law."""
    if fact.op != "~":
        return fact
    value, law = fact.args
    roles = standing.get(law.op, {})
    if "failures" in roles.values():
        return call("~", value, call("negative_binomial", 1, *law.args))
    if not law.span:  # It was put together from words, and has our parameters.
        return fact
    if _has_a_foreign_role(description, law):
        return call("random", value)
    return call("~", value, _converted(law, roles | _called(description, law)))


def _has_a_foreign_role(description: Description, law: Term) -> bool:
    """As in "Beta(m, k) with mean m and precision k", which we cannot convert."""
    row = DISTRIBUTIONS[law.op]
    known = {*dict(_options(law.op)), *("mean",) * ("location" in row.parameters)}
    mean = None
    with suppress(ShapeError):  # shapes are not known yet
        mean = row.mean and row.mean(*law.args)
    return any(
        argument in description.called.get(role, ()) and (role != "mean" or argument != mean)
        for role in {"mean", "precision"} - known
        for argument in law.args
    )


def _called(description: Description, law: Term) -> Roles:
    row, text, called = DISTRIBUTIONS[law.op], description.sentence.text, description.called
    roles = {
        other.place: other.role  # as in "in the scale form"
        for other in row.alternatives
        if other.role != "mean" and other.role in text and other.role not in called
        if row.parameters[other.place] not in text and not law.args[other.place].args
    }
    for role, _ in reversed(_options(law.op)):
        named = (*called.get(role, ()), *(called.get("covariance", ()) * (role == "variance")))
        places = [place for place, argument in enumerate(law.args) if argument in named]
        roles |= dict.fromkeys(places, role) if len(places) == 1 else {}
    return roles


def _converted(law: Term, roles: Roles) -> Term:
    """Arguments without a role fill the places that are left, in their order."""
    places, others = dict(_options(law.op)), []
    ours: dict[int, Term] = {}
    for place, argument in enumerate(law.args):
        if (role := roles.get(place)) is None or places[role] in ours:
            others.append(argument)
        else:
            ours[places[role]] = _as_usual(law.op, role, argument)
    parameters = [ours[place] if place in ours else others.pop(0) for place in range(len(law.args))]
    if law.op == "gamma_law" and "mean" in roles.values():
        parameters[1] = parameters[0] / parameters[1]
    return call(law.op, *parameters, span=law.span)


def _as_usual(op: str, role: str, argument: Term) -> Term:
    """A power in the second place of a normal law is a variance, whatever was said."""
    is_variance = contains(argument, "pow") or (_is_array(argument) and role != "precision")
    for other in DISTRIBUTIONS[op].alternatives:
        if other.role == role and not (op == "normal" and is_variance):
            return other.convert(argument)
    return argument


def _is_array(term: Term) -> bool:
    """Shapes are not inferred yet, so they need not fit."""
    return any(symbol.shape for symbol in free_symbols(term).values())
