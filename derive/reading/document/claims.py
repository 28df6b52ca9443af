"""Turn each sentence into declarations and claims, before shapes are known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from derive.reading.document.conditioning import Conditioning
from derive.reading.document.network import Network
from derive.reading.document.roles import moods_in, role_of_chain, roles
from derive.reading.document.surroundings import Surroundings, in_margin
from derive.reading.lexicon import cues
from derive.reading.lexicon.cues import Role
from derive.reading.model import EQUALS, Claim, EndOfCase, Request, Side
from derive.reading.notation.events import event
from derive.reading.notation.expressions import Reader
from derive.reading.notation.unreadable import Unreadable
from derive.reading.prose import Conventions, Description, Parameters, add_described
from derive.reading.sentences import PLACEHOLDER, Formula, Section, Sentence
from derive.reading.statements import Said, add_labels, base_of, declares, member
from derive.syntax import Atom, Chain, Margin, chains, has, split, walk
from derive.syntax.pieces import is_label
from derive.terms import Term, call, free_symbols, name_of

Moods = frozenset[str]

_CLAIMED = ("=", ":=", "=:", r"\equiv", r"\approx", r"\propto", r"\sim", "<", ">", r"\le", r"\ge")
_RESTRICTIONS = ("<", "<=", "!=", "in", "and")  # the facts that can open a case


@dataclass(eq=False)
class Told:
    """One sentence, read but not yet typed."""

    sentence: Sentence
    said: Said = field(default_factory=Said)
    loose: list[Term] = field(default_factory=list)  # displays that hold one expression
    claims: list[Claim] = field(default_factory=list)
    request: Request | None = None
    ends: EndOfCase | None = None

    def take(self, first: int, *kinds: str) -> list[Term]:
        """The facts of these kinds, from this one on. They then no longer count as facts."""
        stated = self.said.facts[first:]
        self.said.facts[first:] = [fact for fact in stated if fact.op not in kinds]
        return [fact for fact in stated if fact.op in kinds]


class Teller:
    """It remembers where the last display ended, since the next may go on with "= ..."."""

    def __init__(self, text: str, reader: Callable[[Formula], Reader]) -> None:
        self.text, self.reader = text, reader
        self.last_claim: Claim | None = None
        self.last_side: Side | None = None
        self.conventions: Conventions = {}
        self.network = Network()

    def tell(self, section: Section) -> Iterator[Told]:
        self.network, conditioning = Network(), Conditioning()
        descriptions = [Description(sentence, self.reader) for sentence in section.sentences]
        parameters: defaultdict[int, Parameters] = defaultdict(dict)  # by paragraph
        for description in reversed(descriptions):
            parameters[description.sentence.place.number] |= description.parameters
        surroundings = Surroundings(descriptions, section.title, self.text)
        for number, description in enumerate(descriptions):
            sentence = description.sentence
            told = Told(sentence, ends=_ended_case(description))
            if sentence.comment:
                terms = list(map(self._listed, sentence.formulas))
                told.request = Request(sentence.comment, sentence.text.strip(), terms)
            else:
                self._formulas(description, surroundings.moods(number), told)
                for claim in told.claims:
                    claim.suggestions += surroundings.suggestions(number)
                nearby = parameters[sentence.place.number]
                add_described(told.said, description, nearby, self.conventions)
                conditioning.apply(told.said, told.claims)
            yield told

    def _listed(self, formula: Formula) -> list[tuple[str, Term | None]]:
        sides = [
            Side(atoms, self.reader(formula)) for atoms in split(formula.atoms, [","]) if atoms
        ]
        return [(self.text[slice(*side.span)], side.raw()) for side in sides]

    def _formulas(self, description: Description, moods: Moods, told: Told) -> None:
        sentence = description.sentence
        for formula in sentence.formulas[:1]:
            opening = self.text[formula.start : formula.end]
            moods |= {mood for mood, limit in cues.LIMITS.items() if limit.search(opening)}
        for number, (role, own_moods) in enumerate(roles(sentence)):
            first = len(told.claims)
            self._formula(sentence.formulas[number], role, moods | own_moods, told)
            for claim in told.claims[first:]:
                claim.conditions += _on_an_interval(claim, description, number + 1)
        for claim in _rival_values(told.claims):
            claim.moods |= {"rival"}
        for claim in told.claims:
            claim.variables, claim.mentioned = _variables(description), description.symbols

    def _formula(self, formula: Formula, role: Role, moods: Moods, told: Told) -> None:
        reader, found = self.reader(formula), chains(formula.atoms)
        add_labels(reader, formula.atoms, told.said)
        conditions: defaultdict[Chain, list[Term]] = defaultdict(list)
        made: dict[Chain, list[Claim]] = {}
        for place, (chain, following) in enumerate(zip_longest(found, found[1:])):
            own_role = role_of_chain(chain, role)
            self.network.take(chain)
            only_declares = _take_declarations(reader, chain, own_role, moods, told)
            if chain.beside and own_role == "case" and not only_declares:
                conditions[chain.beside] += _condition(reader, chain)
            elif not chain.signs:
                self._expression(chain, formula, told)
            elif not only_declares:
                own_moods = moods.union(_moods_in_display(chain, following, own_role))
                made[chain] = self._claims(chain, formula, own_role, own_moods, told)
                for claim in made[chain][:1]:
                    claim.row = place > 0 and not chain.beside
        for chain, claims in made.items():
            for claim in claims:
                claim.conditions += tuple(conditions[chain])
            told.claims += claims

    def _expression(self, chain: Chain, formula: Formula, told: Told) -> None:
        if formula.display and not chain.beside:
            self.last_side, self.last_claim = Side(chain.sides[0], self.reader(formula)), None
            told.loose += filter(None, [self.last_side.raw()])

    def _claims(
        self, chain: Chain, formula: Formula, role: Role, moods: Moods, told: Told
    ) -> list[Claim]:
        reader, place = self.reader(formula), told.sentence.place
        laws = [False, *(sign.sign == r"\sim" for sign in chain.signs)]
        sides = [Side(atoms, reader, law) for atoms, law in zip(chain.sides, laws, strict=True)]
        previous = None
        if self.last_side and formula.display and _resumes(chain):
            sides[0], previous = self.last_side, self.last_claim
            moods |= {"resumed"}  # after prose, which may have picked out a part
        moods |= moods_in(chain.remarks)
        claims: list[Claim] = []
        for step, (sign, (left, right)) in enumerate(
            zip(chain.signs, pairwise(sides), strict=True)
        ):
            if sign.sign not in _CLAIMED or not left.atoms:
                previous = None
                continue
            meant, span = _meaning(sign), (sign.start, sign.end)
            if meant == r"\sim" and (head := left.raw()) and head.op == "conditional":
                meant = "="
            right = right.beside(left)
            claim = Claim(meant, span, left, right, role, moods, previous, place, formula.display)
            claim.arrow = chain.arrow.sign if chain.arrow and not claims else ""
            claim.moods |= _moods_of(sign)
            claim.suggestions = in_margin(chain.remarks)
            _take_margins(reader, claim, step, chain.margins, told)
            if previous:
                previous.following = claim
            elif left.problem or right.problem:
                told.said.tied |= left.letters | right.letters
            claims.append(previous := claim)
        if formula.display and not chain.beside:
            self.last_side, self.last_claim = sides[-1], previous
        return claims


def _ended_case(description: Description) -> EndOfCase | None:
    if not (found := cues.LEAVES_A_CASE.match(description.sentence.text)):
        return None
    subjects = description.subjects(0) if found[1] else None
    return EndOfCase(None if subjects is None else frozenset(map(name_of, map(member, subjects))))


def _rival_values(claims: list[Claim]) -> list[Claim]:
    """Those that give a symbol a number, where the sentence gives it another too."""
    values: defaultdict[Term, dict[Term, Claim]] = defaultdict(dict)
    for claim in claims:
        left, right = claim.left.raw(), claim.right.raw()
        if left and right and name_of(left) and claim.sign == "=" and not free_symbols(right):
            values[left][right] = claim
    return [claim for rivals in values.values() if len(rivals) > 1 for claim in rivals.values()]


def _take_margins(
    reader: Reader, claim: Claim, step: int, margins: list[Margin], told: Told
) -> None:
    """Prose between two rows may pick out a part. A bound in brackets beside a row is a condition
    of its step, and an equation there ties its letters together."""
    for margin in margins:
        if margin.between_rows and margin.step == step - 1:
            claim.moods |= {"resumed"}
        if margin.step != step or not is_label(margin.atoms):
            continue
        for chain in chains(margin.atoms[0].parts[0]):
            if chain.signs and not has(chain.signs, *EQUALS) and len(chain.sides[0]) == 1:
                claim.conditions += tuple(_condition(reader, chain))
            elif chain.signs:
                letters = (atom for side in chain.sides for atom in walk(side))
                told.said.tied |= {atom.text for atom in letters if atom.kind == "letter"}


def _on_an_interval(claim: Claim, description: Description, number: int) -> tuple[Term, ...]:
    """The bounds on x in "f(x) = 2x on [0, 1]"."""
    ends = description.interval(number) if cues.ON.match(description.gaps[number]) else ()
    if not ends or not (head := claim.opening.left.raw()) or head.op != "apply":
        return ()
    return call("<=", ends[0], head.args[1]), call("<=", head.args[1], ends[1])


def _variables(description: Description) -> tuple[str, ...]:
    """The x of "up to terms that do not depend on x"."""
    lists = cues.VARIABLES.findall(description.sentence.text)
    numbers = (int(number) for listed in lists for number in PLACEHOLDER.findall(listed))
    subjects = (subject for number in numbers for subject in description.subjects(number))
    return tuple(name_of(member(base_of(subject))) for subject in subjects)


def _take_declarations(reader: Reader, chain: Chain, role: Role, moods: Moods, told: Told) -> bool:
    """Add what the chain declares, and tell whether that is all there is to it."""
    if "denied" in moods:
        return False
    first = len(told.said.facts)
    is_result = role == "conclude" or (role == "state" and "goal" in moods)
    conditioned = any(atom.sign == "|" for atom in chain.sides[0])
    only_declares = declares(reader, chain, told.said, shown=is_result and not conditioned)
    if "alternative" in moods:
        told.said.tied.update(*map(free_symbols, told.take(first, "~", *_RESTRICTIONS)))
    elif role == "case" or (chain.beside and only_declares):
        told.said.passing += told.take(first, *_RESTRICTIONS)
    return only_declares


def _moods_in_display(chain: Chain, following: Chain | None, role: Role) -> Iterator[str]:
    if following and following.arrow and not chain.arrow:
        yield "premise"
    if following and following.arrow and following.arrow.sign == r"\iff":
        yield "equivalent"
    if chain.beside and role in ("define", "case"):
        yield "aside"


def _resumes(chain: Chain) -> bool:
    """Whether it opens with "= ..." or "\\dots = ...", after a short word at most."""
    headless = [atom.sign for atom in chain.sides[0]] in ([], [r"\dots"])
    return headless and chain.lead.isascii() and len(chain.lead) < 8


def _meaning(sign: Atom) -> str:
    """An equals sign may carry its role above it."""
    marks = {atom.text for atom in sign.sup or []}
    if sign.sign == "=" and marks & {"def", r"\Delta", "df"}:
        return ":="
    return r"\propto" if sign.sign == "=" and marks & {"c", "+"} else sign.sign


def _moods_of(sign: Atom) -> set[str]:
    """A mark on a sign says that it is still to be tested or brought about. Any other that is no
    reference and no reason in words may qualify it, as `x \\to 0` does."""
    marks = (sign.sup or []) + (sign.sub or [])
    if any(mark.text in ("?", "!", "set") for mark in marks):
        return {"questioned"}
    explains = is_label(marks) or all(m.kind in ("text", "word") or m.sign == "," for m in marks)
    return set() if explains or _meaning(sign) != "=" else {"qualified"}


def _condition(reader: Reader, chain: Chain) -> list[Term]:
    atoms = list(chain.sides[0])
    for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
        atoms += [sign, *side]
    try:
        return [event(reader, atoms)] if chain.signs else []
    except Unreadable:
        return []
