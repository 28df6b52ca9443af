"""Read a whole note into passages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest

from derive.notes import Note
from derive.reading import cues
from derive.reading.conventions import KEY_WORDS
from derive.reading.cues import Role
from derive.reading.model import Claim, Fact, Passage, Request, Side
from derive.reading.notation.dots import DOTS
from derive.reading.notation.events import event
from derive.reading.notation.expressions import Reader
from derive.reading.notation.unreadable import Unreadable
from derive.reading.notation.vocabulary import Vocabulary, operands
from derive.reading.prose import Description
from derive.reading.quantify import general, randomness
from derive.reading.sentences import PLACEHOLDER, Formula, Section, Sentence, sections
from derive.reading.shapes.inference import Habits, Shapes
from derive.reading.shapes.views import SOME, Declared, views_in
from derive.reading.statements import Said, declares, member
from derive.reading.theorems import mark_definitions
from derive.syntax import Atom, Chain, chains, split, walk
from derive.terms import ZERO, ShapeError, Term, call, name_of, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS

_CLAIMED = ("=", ":=", "=:", r"\equiv", r"\approx", r"\propto", r"\sim", "<", ">", r"\le", r"\ge")


@dataclass(eq=False)
class _Told:
    """One sentence, read but not yet typed."""

    sentence: Sentence
    said: Said = field(default_factory=Said)
    passing: list[Term] = field(default_factory=list)
    loose: list[Term] = field(default_factory=list)  # displays that hold one expression
    claims: list[Claim] = field(default_factory=list)
    request: Request | None = None


def read(note: Note) -> list[Passage]:
    return [mark_definitions(passage) for passage in _Document(note).passages()]


class _Document:
    def __init__(self, note: Note) -> None:
        self.text = note.text
        self.sections = sections(note)
        sentences = [sentence for section in self.sections for sentence in section.sentences]
        formulas = [formula.atoms for sentence in sentences for formula in sentence.formulas]
        prose = " ".join(sentence.text for sentence in sentences)
        self.vocabulary = Vocabulary(formulas, prose)
        self.english = cues.is_english(prose)
        self.key_words = " ".join(sorted(set(KEY_WORDS.findall(prose))))
        self.habits = Habits(self.vocabulary.values)
        self.inherited = Declared()
        self.stated: set[str] = set()
        self.readers: dict[Formula, Reader] = {}
        self.last_claim: Claim | None = None
        self.last_side: Side | None = None

    def reader(self, formula: Formula) -> Reader:
        if formula not in self.readers:
            found = operands(formula.atoms)
            self.readers[formula] = Reader(self.text, self.vocabulary, found, self.habits.bold)
        return self.readers[formula]

    def passages(self) -> Iterator[Passage]:
        for section in self.sections:
            told: list[_Told] = []
            declared = Declared()
            for one in self._tell(section):
                if _contradicts(one.said.declared, declared):
                    yield self._passage(section.level, told, declared)
                    told, declared = [], Declared()
                told.append(one)
                _merge(declared, one.said.declared)
            yield self._passage(section.level, told, declared)

    def _tell(self, section: Section) -> Iterator[_Told]:
        descriptions = [Description(sentence, self.reader) for sentence in section.sentences]
        roles: defaultdict[int, dict[str, list[Term]]] = defaultdict(dict)
        for description in descriptions:
            roles[description.sentence.paragraph] = (
                description.roles | roles[description.sentence.paragraph]
            )
        denied = -1
        for description, following in zip_longest(descriptions, section.sentences[1:]):
            sentence = description.sentence
            told = _Told(sentence)
            if sentence.comment:
                told.request = self._request(sentence)
            else:
                moods = {"goal"} if sentence.in_theorem else set()
                retracted = (
                    following and cues.RETRACTED.search(following.text) and not following.formulas
                )
                moods |= {"denied"} if retracted or denied == sentence.paragraph else set()
                if cues.DOUBTS_THE_REST.search(sentence.text):
                    denied = sentence.paragraph
                self._formulas(description, frozenset(moods), told)
                description.tell(told.said, roles[sentence.paragraph])
            yield told

    def _request(self, sentence: Sentence) -> Request:
        assert sentence.comment
        terms = []
        for formula in sentence.formulas:
            sides = [
                Side(atoms, self.reader(formula)) for atoms in split(formula.atoms, [","]) if atoms
            ]
            terms.append([(self.text[slice(*side.span)], side.raw()) for side in sides])
        return Request(sentence.comment, sentence.text.strip(), terms)

    def _formulas(self, description: Description, moods: frozenset[str], told: _Told) -> None:
        sentence = description.sentence
        role: Role = "state"
        aside: set[str] = set()
        supposed = bool(cues.HYPOTHESIS.match(sentence.text))
        named = [
            n for found in cues.VARIABLES.findall(sentence.text) for n in PLACEHOLDER.findall(found)
        ]
        variables = tuple(
            name_of(member(_root(s))) for n in named for s in description.subjects(int(n))
        )
        optimum = None
        if found := cues.OPTIMISED.search(sentence.text):
            subjects = description.subjects(int(found[1] or found[4]))
            optimum = (name_of(subjects[0]).strip("{}"), found[2] or found[3]) if subjects else None
        for number, formula in enumerate(sentence.formulas):
            gap = description.gaps[number]
            joined = number and cues.ONLY_JOINS.fullmatch(gap)
            if (
                not joined
                or (role == "case" and gap.strip() == ",")
                or (
                    formula.display
                    and not sentence.formulas[number - 1].display
                    and "and" not in gap
                )
            ):
                role = _role(gap)
                if role == "state" and not formula.display and _explains(sentence, number):
                    role, gap = "define", "where"
                aside = (
                    {"aside"}
                    if role in ("define", "case", "assume") and cues.ASIDE.search(gap)
                    else set()
                )
            supposed &= not cues.ASSERTS.search(gap) or not formula.display
            if role == "state" and supposed and (sentence.in_theorem or not formula.display):
                role = "assume"
            so_far = sentence.text.partition(f"‹{number}›")[0]
            if role == "state" and cues.CHOSEN.search(so_far):
                role = "assume"
            if cues.EXPLAINS.search(so_far):
                aside = aside | {"explains"}
            supposed &= role != "conclude"
            first = len(told.claims)
            if not formula.display and cues.UNIT.match(description.gaps[number + 1]):
                aside = aside | {"loose"}
            self._formula(formula, role, moods | aside | _moods(sentence.around(number)), told)
            for claim in told.claims[first:]:
                claim.variables, claim.optimum = variables, optimum

    def _formula(self, formula: Formula, role: Role, moods: frozenset[str], told: _Told) -> None:
        reader = self.reader(formula)
        found = chains(formula.atoms)
        beside: defaultdict[Chain | None, list[Term]] = defaultdict(list)
        made: dict[Chain, list[Claim]] = {}
        for place, chain in enumerate(found):
            own = (
                _role(chain.lead)
                if chain.lead and not cues.ONLY_JOINS.fullmatch(chain.lead)
                else role
            )
            own = "conclude" if chain.arrow else own
            premise = place + 1 < len(found) and found[place + 1].arrow is not None
            before = len(told.said.facts)
            shown = own == "conclude" or (own == "state" and "goal" in moods)
            shown &= all(atom.sign != "|" for atom in chain.sides[0])
            only_declares = "denied" not in moods and declares(reader, chain, told.said, shown)
            own_moods = moods | {"premise"} if premise else moods
            own_moods |= {"aside"} if chain.beside and own in ("define", "case") else set()
            if own == "case" or (chain.beside and only_declares):
                stated = told.said.facts[before:]
                local = [fact for fact in stated if fact.op in ("<", "<=", "!=", "in", "and")]
                told.said.facts[before:] = [fact for fact in stated if fact not in local]
                told.passing += local
            if chain.beside and own == "case" and not only_declares:
                beside[chain.beside] += _condition(reader, chain)
            elif not only_declares or not chain.signs:
                made[chain] = self._chain(chain, formula, own, own_moods, told)
                for claim in made[chain][:1]:
                    claim.row = place > 0 and not chain.beside
        for chain, claims in made.items():
            for claim in claims:
                claim.conditions = tuple(beside[chain])
            told.claims += claims

    def _chain(
        self, chain: Chain, formula: Formula, role: Role, moods: frozenset[str], told: _Told
    ) -> list[Claim]:
        reader = self.reader(formula)
        if not chain.signs:
            if formula.display and not chain.beside:
                self.last_side, self.last_claim = Side(chain.sides[0], reader), None
                told.loose += filter(None, [self.last_side.raw()])
            return []
        tildes = [False, *(sign.sign == r"\sim" for sign in chain.signs)]
        sides = [Side(atoms, reader, law) for atoms, law in zip(chain.sides, tildes, strict=True)]
        previous = None
        if (
            (not chain.sides[0] or [a.sign for a in chain.sides[0]] == [r"\dots"])
            and self.last_side
            and formula.display
            and chain.lead.isascii()
            and len(chain.lead) < 8
        ):
            sides[0], previous = self.last_side, self.last_claim
            moods |= {"resumed"}  # after prose, which may have picked out a part
        moods |= _moods(chain.remarks)
        claims: list[Claim] = []
        for sign, left, right in zip(chain.signs, sides, sides[1:], strict=False):
            if sign.sign not in _CLAIMED or not left.atoms:
                previous = None
                continue
            claim = Claim(
                _meaning(sign),
                (sign.start, sign.end),
                left,
                right,
                role,
                moods,
                previous,
                told.sentence.paragraph,
                formula.display,
            )
            claim.arrow = chain.arrow.sign if chain.arrow and not claims else ""
            if previous:
                previous.following = claim
            claims.append(previous := claim)
            if left.problem or right.problem:
                told.said.tied |= (
                    {
                        a.text
                        for side in (left, right)
                        for a in walk(side.atoms)
                        if a.kind == "letter"
                    }
                    if not claim.previous
                    else set()
                )
        if formula.display and not chain.beside:
            self.last_side, self.last_claim = sides[-1], previous
        return claims

    def _is_over_complex(self, sentence: Sentence) -> bool:
        formulas = (self.text[formula.start : formula.end] for formula in sentence.formulas)
        return any(map(cues.COMPLEX.search, (sentence.text, *formulas)))

    def _passage(self, level: int, told: list[_Told], declared: Declared) -> Passage:
        passage = Passage(
            level, self.english, self.key_words, redeclared={name for name, _ in declared.elements}
        )
        passage.over_complex = any(self._is_over_complex(one.sentence) for one in told)
        facts = [fact for one in told for fact in (*one.said.facts, *one.passing)]
        claims = [claim for one in told for claim in one.claims]
        others = [use for one in told for use in (*one.said.uses, *one.loose)]
        others += [term for one in told for group in one.said.independence for term in group]
        others += [
            t for one in told if one.request for terms in one.request.terms for _, t in terms if t
        ]
        links = {claim: _link(claim) for claim in claims}
        formulas = [
            *links.values(),
            *facts,
            *others,
            *(c for claim in claims for c in claim.conditions),
        ]
        shapes = Shapes(formulas, declared, self.inherited, self.habits)
        self.inherited.update(shapes.found)
        self.stated |= {name for (name, _), of in declared.elements.items() if SOME not in of}
        passage.declared = set(self.stated)
        passage.symbols = {
            s.name: s for view in shapes.found.elements for s in [shapes.symbol(view)]
        }
        for claim, link in links.items():
            claim.shapes = shapes
            if not _well_shaped(shapes.typed(link)):
                own = Declared(
                    {v: declared.elements[v] for v in views_in(link) if v in declared.elements}
                )
                local = Shapes([link], own, Declared(), self.habits)
                claim.shapes = local if _well_shaped(local.typed(link)) else shapes
            claim.conditions = tuple(map(claim.shapes.typed, claim.conditions))
        constrained = {
            one.sentence.paragraph for one in told if cues.CONSTRAINED.search(one.sentence.text)
        }
        for one in told:
            passage.introduced |= one.said.introduced
            passage.tied |= one.said.tied
            passage.described |= one.said.described
            if one.sentence.paragraph in constrained or not self.english:
                passage.described |= one.said.introduced
            passage.constants |= one.said.constants
            passage.called |= one.said.called
            passage.items += _items(one, shapes)
            passage.expressions += [(None, shapes.typed(term)) for term in one.loose]
        for claim in claims:
            head = claim.term(claim.opening.left)
            sides = [claim.right] if claim.previous else [claim.left, claim.right]
            passage.expressions += [(head, term) for side in sides if (term := claim.term(side))]
        passage.transposed = {name for one in told for name in one.said.unsymmetric}
        passage.transposed |= {
            name_of(part.args[0]) for f in formulas for part in subterms(f) if part.op == "T"
        }
        events = [
            shapes.typed(part.args[0])
            for f in formulas
            for part in subterms(f)
            if part.op == "event"
        ]
        passage.items[:0] = randomness(passage, [shapes.typed(f) for f in formulas], events)
        return passage


def _items(told: _Told, shapes: Shapes) -> Iterator[Fact | Claim | Request]:
    """A sentence's facts, and what it defines in a "where" clause, come before its claims."""
    sentence = told.sentence
    start = sentence.formulas[0].start if sentence.formulas else 0
    independence = [call("independent", *map(member, group)) for group in told.said.independence]
    for facts, passing in (([*told.said.facts, *independence], False), (told.passing, True)):
        for fact in facts:
            if DOTS not in subterms(fact) and _well_shaped(typed := shapes.typed(fact)):
                yield from (Fact(f, start, sentence.paragraph, passing) for f in general(typed))
    yield from sorted(told.claims, key=lambda claim: "aside" not in claim.opening.moods)
    if request := told.request:
        terms = [
            [(text, raw and shapes.typed(raw)) for text, raw in group] for group in request.terms
        ]
        yield request._replace(terms=terms)


def _explains(sentence: Sentence, number: int) -> bool:
    """Whether a formula stands in a clause that explains the display before it."""
    opening = next(
        (n for n in range(number, max(0, number - 3), -1) if sentence.formulas[n - 1].display), None
    )
    clause = opening is not None and cues.EXPLAINS.match(sentence.gaps[opening])
    listed = sentence.gaps[number].endswith("and ") and any(
        "where" in gap for gap in sentence.gaps[max(0, number - 2) : number]
    )
    return bool(clause and opening == number) or listed


def _role(words: str) -> Role:
    found = [
        (match.end(), role) for role, cue in cues.ROLES.items() for match in cue.finditer(words)
    ]
    return max(found)[1] if found else "state"


@lru_cache(maxsize=64)
def _moods(words: str) -> frozenset[str]:
    return frozenset(mood for mood, cue in cues.MOODS.items() if words and cue.search(words))


def _meaning(sign: Atom) -> str:
    """An equals sign may carry its role above it."""
    marks = {atom.text for atom in sign.sup or []}
    if sign.sign == "=" and marks & {"def", r"\Delta", "df"}:
        return ":="
    return r"\propto" if sign.sign == "=" and marks & {"c", "+"} else sign.sign


def _root(term: Term) -> Term:
    return term.args[0] if term.op == "pow" else term


def _condition(reader: Reader, chain: Chain) -> list[Term]:
    atoms = [
        atom
        for side, sign in zip(chain.sides, [*chain.signs, None], strict=True)
        for atom in (*side, sign)
        if atom
    ]
    try:
        return [event(reader, atoms)] if chain.signs else []
    except Unreadable:
        return []


def _link(claim: Claim) -> Term:
    left, right = claim.left.raw() or ZERO, claim.right.raw() or ZERO
    if left.op == right.op and left.op in DISTRIBUTIONS:
        return call(
            "tuple", *(call("=", *pair) for pair in zip(left.args, right.args, strict=True))
        )
    if right.op in DISTRIBUTIONS:
        value = (
            left.args[1].args[0].args[1] if left.op == "conditional" and left.args[1].args else left
        )
        return call("tuple", left, call("~", value, right))
    return call("=" if claim.sign != r"\sim" else "tuple", left, right)


def _well_shaped(term: Term) -> bool:
    try:
        shape(term)
    except ShapeError:
        return False
    return True


def _contradicts(new: Declared, old: Declared) -> bool:
    return any(
        view in old.elements
        and (
            len(of) != len(old.elements[view])
            or (of != old.elements[view] and SOME not in of + old.elements[view])
        )
        for view, of in new.elements.items()
        if SOME not in of
    )


def _merge(declared: Declared, new: Declared) -> None:
    declared.axes = new.axes | declared.axes
    for view, of in new.elements.items():
        if view not in declared.elements or (SOME in declared.elements[view] and SOME not in of):
            declared.elements[view] = of
