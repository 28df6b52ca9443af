"""What words say of one symbol: its traits, its shape, and whether they may hide more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.lexicon import cues, words
from derive.reading.lexicon.properties import affirms
from derive.reading.prose.mentions import Description, Mention, Wording
from derive.reading.sentences import PLACEHOLDER, Formula
from derive.reading.shapes.views import SOME
from derive.reading.statements import Said, base_of, member
from derive.syntax import has
from derive.terms import Shape, Sym, Term, call, free_symbols, name_of
from derive.terms.kinds import size_to_find

_SPELLED_DIMENSION = re.compile(r"\b([a-zA-Z])[- ]dimensional\b")
_ENDS_IN_NOUN = re.compile(r"\w\w\w(?<!real)(?<!ive)(?<!ric)(?<!ble)(?<!ent)(?<!ary) ?$")


def add(said: Said, description: Description, mention: Mention, subjects: list[Term]) -> None:
    formula = description.sentence.formulas[mention.first]
    next_clause = re.split(r"[,;:]", description.gaps[mention.last + 1])[0]
    unsymmetric = any("symmetric" in denied for denied in words.NEGATED.findall(mention.after))
    for place, subject in enumerate(subjects):
        wording = _wording(description, mention, place, len(subjects))
        name = name_of(member(base_of(subject)))
        if formula.has("=") and any(atom.text == r"\{\}" for atom in formula.atoms):
            wording = wording._replace(before="")  # the words before a set are seldom about it
        if words.ANY_VALUE.search(wording.before + description.gaps[mention.last + 1][:40]):
            said.facts.append(call("real", member(subject)))
        if subject.op != "pow":
            _describe(said, description, subject, wording)
        if not formula.has("=") and not formula.display:
            said.mention(base_of(subject))
        if not _is_plain(wording.before) or not _is_plain(next_clause + wording.after):
            said.described.add(name)
        if unsymmetric:
            said.unsymmetric.add(name)
        stated = any(name in free_symbols(fact) for fact in said.facts)
        derived = not stated and wording.calls_it(words.DERIVED)
        if cues.RENEWS.match(mention.after):
            said.renewed.add(name)
        if words.DEPENDS.match(description.gaps[mention.last + 1]):
            said.dependent.add(name)
        if derived or words.CONSTRAINED.search(wording.whole):
            said.tied.add(name)


def _wording(description: Description, mention: Mention, place: int, count: int) -> Wording:
    """A singular reaches only the nearest formula: "a matrix A and b" does not describe b."""
    if count > 1 and (own := _respective(mention.after, count)):
        return Wording(mention.before, own[place])
    in_first = not place or place < len(description.subjects(mention.first))
    in_last = place >= count - len(description.subjects(mention.last))
    singular = _ENDS_IN_NOUN.search(mention.before) and not words.PLURAL.search(mention.before)
    return Wording(
        mention.before if in_first or not singular else "",
        mention.after if in_last or words.SAID_OF_ALL.match(mention.after) else "",
    )


def _respective(after: str, count: int) -> list[str]:
    """The words for each subject, in "are positive and negative, respectively"."""
    found = words.RESPECTIVE.match(after)
    parts = re.split(r",? and |, ", found["list"]) if found else []
    return [f" is {part}" for part in parts] if len(parts) == count else []


def _describe(said: Said, description: Description, subject: Term, wording: Wording) -> None:
    signed = any(map(_lists_signs, description.sentence.formulas))  # so "binary" is not 0 or 1
    bit = words.is_a_bit(member(subject))
    said.facts += (fact for fact in _facts(subject, wording) if not (signed and fact == bit))
    if wording.calls_it(words.CONSTANT):
        said.constants.add(name_of(member(subject)))
    if (shape := _shape(description, subject, wording)) is not None:
        said.declare(subject, shape)


def _lists_signs(formula: Formula) -> bool:
    sets = (atom.parts[0] for atom in formula.atoms if atom.text == r"\{\}")
    return any(has(members, "-", r"\pm") for members in sets)


def _facts(subject: Term, wording: Wording) -> Iterator[Term]:
    element, phrases, whole = member(subject), wording.phrases, wording.whole
    tables = ((words.ADJECTIVES, phrases), (words.PROPERTIES, [whole]))
    found = [f(element) for table, texts in tables for c, f in table.items() if affirms(c, *texts)]
    if call("is_diagonal", element) in found:  # its other entries are not positive
        found = [call("definite", element) if f == call("<", 0, element) else f for f in found]
        found += [call("definite", element)] if affirms(words.POSITIVE_DIAGONAL, whole) else []
    yield from found
    sums_to_one = call("=", call("T", call("ones", size_to_find(subject.span))) * element, 1)
    if affirms(words.SIMPLEX, whole) and isinstance(subject, Sym):
        yield from (call("<", 0, subject), sums_to_one)
    if affirms(words.ONE_HOT, *phrases) and "vector" in whole:
        yield from (words.is_a_bit(element), sums_to_one)


def _shape(description: Description, subject: Term, wording: Wording) -> Shape | None:
    for number in map(int, PLACEHOLDER.findall(" ".join(wording.phrases))):
        if number in description.spaces:
            return description.spaces[number]
    rank = next((rank for noun, rank in words.NOUNS.items() if wording.calls_it(noun)), None)
    if rank != 2 and (spelled := _SPELLED_DIMENSION.search(wording.whole)):
        return (Sym(spelled[1]),)
    if rank and subject.op == "array" and not re.search(r"vectors|matrices", wording.whole):
        return None  # "the vector x_1, ..., x_n" is the whole, and not each member
    return None if rank is None else (SOME,) * rank


def _is_plain(text: str) -> bool:
    """Whether we know all these words."""
    text = words.NEGATED.sub("", text)
    for cue in (*words.ADJECTIVES, *words.PROPERTIES):
        text = cue.sub(" ", text)
    return not words.PLAIN_WORDS.sub("", text)
