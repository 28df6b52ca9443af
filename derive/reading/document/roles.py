"""What each formula of a sentence is for, going by the words around it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.reading.lexicon import cues
from derive.reading.lexicon.cues import Role
from derive.reading.sentences import Sentence
from derive.syntax import Chain


def roles(sentence: Sentence) -> Iterator[tuple[Role, frozenset[str]]]:
    """The role and moods of each formula. In "let ‹0› and ‹1›" the second has the first's role."""
    role: Role = "state"
    listed_moods: set[str] = set()  # these pass along a list, as the role does
    supposed = bool(cues.HYPOTHESIS.match(sentence.text))
    for number, formula in enumerate(sentence.formulas):
        if not _goes_on_with_list(sentence, number, role):
            role, aside = _own_role(sentence, number)
            listed_moods = {"aside"} if aside else set()
            listed_moods |= {"denied"} if cues.WAIVED.search(sentence.gaps[number]) else set()
        if formula.display and cues.ASSERTS.search(sentence.gaps[number]):
            supposed = False
        chosen = role in ("state", "conclude") and cues.CHOSEN.search(sentence.before(number))
        if chosen or (role == "state" and supposed and _is_assumed(sentence, number)):
            role = "assume"
        if _is_an_alternative(sentence, number):
            role = "case" if role in ("state", "assume") else role
            listed_moods.add("alternative")
        partly = {"alternative"} if _holds_in_part(sentence, number) else set()
        supposed &= role != "conclude"
        if cues.UNIT.match(sentence.gaps[number + 1]):
            listed_moods.add("measured")
        if cues.GIVEN_BY.search(sentence.before(number)):
            listed_moods.add("explains")
        led = {"led"} if any(map(str.isalpha, sentence.before(number))) else set()
        hedged = {"hedged"} if cues.HEDGE.match(sentence.gaps[number + 1]) else set()
        some = {"denied"} if _holds_somewhere(sentence, number) else set()
        quoted = {"doubted"} if _is_quoted(sentence, number) else set()
        own = led | hedged | some | partly | quoted
        yield role, moods_in(sentence.around(number)) | listed_moods | own


def role_of_chain(chain: Chain, of_formula: Role) -> Role:
    """Words or an arrow inside a display overrule the words before it."""
    if chain.arrow:
        return "conclude"
    led = chain.lead and not cues.ONLY_JOINS.fullmatch(chain.lead)
    return _role_after(chain.lead) if led else of_formula


@lru_cache(maxsize=64)
def moods_in(words: str) -> frozenset[str]:
    return frozenset(mood for mood, cue in cues.MOODS.items() if words and cue.search(words))


def _role_after(words: str) -> Role:
    found = [(hit.end(), role) for role, cue in cues.ROLES.items() for hit in cue.finditer(words)]
    return max(found)[1] if found else "state"


def _goes_on_with_list(sentence: Sentence, number: int, role: Role) -> bool:
    gap = sentence.gaps[number]
    if not number or not cues.ONLY_JOINS.fullmatch(gap):
        return False
    ends_case = role == "case" and gap.strip() == ","  # "if ‹0›, ‹1›"
    first_display = sentence.formulas[number].display and not sentence.formulas[number - 1].display
    return not ends_case and ("and" in gap or not first_display)


def _is_an_alternative(sentence: Sentence, number: int) -> bool:
    """Of "‹0› or ‹1›" in a sentence, neither is a fact."""
    between = range(max(number, 1), min(number + 2, len(sentence.formulas)))
    joined = any(sentence.gaps[gap].strip(" ,") == "or" for gap in between)
    return joined and not sentence.formulas[number].display


def _is_quoted(sentence: Sentence, number: int) -> bool:
    before, _, after = sentence.text.partition(f"‹{number}›")
    return len(cues.QUOTES.findall(before)) % 2 == 1 and bool(cues.QUOTES.search(after))


def _holds_in_part(sentence: Sentence, number: int) -> bool:
    before, _, after = sentence.text.partition(f"‹{number}›")
    return bool(cues.PARTLY_BEFORE.search(before[-40:]) or cues.PARTLY_AFTER.match(after))


def _holds_somewhere(sentence: Sentence, number: int) -> bool:
    """As "x_i > 0 for some i" and "f(x) = 0 elsewhere" do, which tell of no one value."""
    if cues.ELSEWHERE.match(sentence.gaps[number + 1]) and not sentence.formulas[number].display:
        return True
    formulas = sentence.formulas[number : number + 2]
    first = [atom for subject in formulas[0].atoms[:1] for atom in subject.sub or []]
    if cues.SOME_OF.search(sentence.gaps[number]) and not formulas[0].display:
        return any(index.text in ("i", "j", "k") for index in first)
    if len(formulas) < 2 or not cues.FOR_SOME.match(sentence.gaps[number + 1]):
        return False
    return any(index.text == atom.text for index in first for atom in formulas[1].atoms[:1])


def _own_role(sentence: Sentence, number: int) -> tuple[Role, bool]:
    """With whether it is an aside, which counts before the rest of its sentence."""
    gap = sentence.gaps[number]
    role = _role_after(gap)
    if role == "state" and not sentence.formulas[number].display and _explains(sentence, number):
        return "define", True
    return role, role in ("define", "case", "assume") and bool(cues.ASIDE.search(gap))


def _explains(sentence: Sentence, number: int) -> bool:
    """Whether a formula stands in a "where" clause, at its start or after its "and"."""
    gap, earlier_gaps = sentence.gaps[number], sentence.gaps[max(0, number - 2) : number]
    if number and sentence.formulas[number - 1].display and cues.EXPLAINS.match(gap):
        return True
    return gap.endswith("and ") and any("where" in earlier for earlier in earlier_gaps)


def _is_assumed(sentence: Sentence, number: int) -> bool:
    """A display after "let ..." is mostly a claim, except in a theorem."""
    return sentence.place.states_theorem or not sentence.formulas[number].display
