"""What a sentence says about the symbols in it: "let A and B be symmetric n x n matrices"."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

from derive.reading import cues
from derive.reading.notation import sets
from derive.reading.notation.expressions import Reader
from derive.reading.notation.laws import distribution
from derive.reading.notation.probabilities import factorisation
from derive.reading.notation.unreadable import Unreadable
from derive.reading.sentences import PLACEHOLDER, Formula, Sentence
from derive.reading.shapes.views import SOME, view_of
from derive.reading.statements import Said, member, shape_of_space, sizes_of
from derive.syntax import split
from derive.syntax.spellings import RELATIONS
from derive.terms import Shape, Sym, Term, call, free_symbols, name_of
from derive.terms.distributions import DISTRIBUTIONS

_DIMENSIONAL = re.compile(r"[- ]*(?:dimensional|vector|by[- ])")
_SPELLED_DIMENSION = re.compile(r"\b([a-zA-Z])[- ]dimensional\b")
_ROLE_OF = {"expectation": "mean", "expected value": "mean", "covariance": "variance"}
_CONVERSIONS: dict[tuple[str, str], dict[str, Callable[[Term], Term]]] = {
    ("gamma_law", "rate"): {"scale": lambda scale: 1 / scale},
    ("exponential", "rate"): dict.fromkeys(["scale", "mean"], lambda scale: 1 / scale),
    ("normal", "variance"): {"standard deviation": lambda sd: sd**2, "precision": lambda p: p**-1},
}
_LAW_NAMES = {
    name: key for key, row in reversed(DISTRIBUTIONS.items()) for name in row.names if len(name) > 5
}
_LAW_NAME = re.compile(
    rf"\b(standard )?({'|'.join(sorted(map(re.escape, _LAW_NAMES), key=len, reverse=True))})(?:ly)?\b",
    re.I,
)


@dataclass(eq=False)
class Mention:
    """Symbols that a sentence names together, with the words that describe them."""

    subjects: list[Term]
    first: int
    last: int
    before: str = ""
    after: str = ""
    parameters: dict[str, list[Term]] = field(default_factory=dict)

    @property
    def phrase(self) -> list[str]:
        after = "" if cues.POSSESSES.match(self.after) else cues.NEGATED.sub("", self.after)
        return [self.before, cues.PHRASE_END.split(after)[0]]

    @property
    def description(self) -> str:
        return f"{self.before} {cues.NEGATED.sub('', self.after)}"


def _is_plain(words: str) -> bool:
    words = cues.NEGATED.sub("", words)
    for cue in (*cues.ADJECTIVES, *cues.PROPERTIES, cues.PLAIN_WORDS):
        words = cue.sub("", words) if cue is cues.PLAIN_WORDS else cue.sub(" ", words)
    return not words


class Description:
    """The mentions of one sentence. `tell` adds what they say."""

    def __init__(self, sentence: Sentence, reader: Callable[[Formula], Reader]) -> None:
        self.sentence, self.reader, self.gaps = sentence, reader, sentence.gaps
        self.spaces = {
            n: space for n in range(len(sentence.formulas)) if (space := self._space(n)) is not None
        }
        self.mentions = self._mentions()
        self.roles: dict[str, list[Term]] = {}
        self.called: dict[str, list[Term]] = {}
        owner: Mention | None = None
        for mention in self.mentions:
            role = cues.PARAMETER.search(self.gaps[mention.first])
            if role:
                name = _ROLE_OF.get(role[1].lower(), role[1].lower())
                self.roles.setdefault(name, mention.subjects)
                self.called.setdefault(role[1].lower(), []).extend(mention.subjects)
                if owner:
                    owner.parameters.setdefault(name, mention.subjects)
            elif cues.DRAWN.search(mention.description) and all(
                map(view_of, map(member, mention.subjects))
            ):
                owner = mention

    def _space(self, number: int) -> Shape | None:
        formula = self.sentence.formulas[number]
        if formula.display or any(atom.sign in RELATIONS for atom in formula.atoms):
            return None
        reader = self.reader(formula)
        try:
            if any(a.sign == r"\times" for a in formula.atoms) or _DIMENSIONAL.match(
                self.gaps[number + 1]
            ):
                return sizes_of(reader, formula.atoms)
            return shape_of_space(reader, formula.atoms)
        except Unreadable:
            return None

    def subjects(self, number: int) -> list[Term]:
        formula = self.sentence.formulas[number]
        sides = split(formula.atoms, RELATIONS)
        numeric = len(sides) == 3 and all(a.kind in ("number", "sign") for a in sides[0])
        atoms = [a for a in split(sides[numeric], ["|"])[0] if a.sign not in ("&", ".")]
        if number in self.spaces or len(atoms) > 24:
            return []
        try:
            return self.reader(formula).items(atoms)
        except Unreadable:
            return []

    def _mentions(self) -> list[Mention]:
        found: list[Mention] = []
        for number, formula in enumerate(self.sentence.formulas):
            if subjects := self.subjects(number):
                listed = (
                    found
                    and found[-1].last == number - 1
                    and cues.ONLY_JOINS.fullmatch(self.gaps[number])
                )
                if listed and not formula.display:
                    found[-1].subjects += subjects
                    found[-1].last = number
                else:
                    found.append(Mention(subjects, number, number))
        text = self.sentence.text
        edges = [
            (text.index(f"‹{m.first}›"), text.index(f"‹{m.last}›") + len(f"‹{m.last}›"))
            for m in found
        ]
        for place, mention in enumerate(found):
            start, end = edges[place]
            lead = text[edges[place - 1][1] if place else 0 : start].rstrip(" (")
            tail = text[end : edges[place + 1][0] if place + 1 < len(found) else len(text)]
            mention.before = cues.PHRASE_START.sub("", lead)
            if (
                place + 1 < len(found)
                and (cut := cues.PHRASE_START.match(tail))
                and not self.sentence.formulas[found[place + 1].first].display
            ):
                tail = cut[0]
            elided = cues.ELIDED_COPULA.match(tail) and re.search(r"(?:,|and|[Ll]et)$", lead)
            mention.after = tail if elided or cues.COPULA.match(tail) else ""
        for earlier, later in zip(found[-2::-1], found[:0:-1], strict=True):
            if self.gaps[later.first].startswith(", with") and later.after.startswith(","):
                earlier.after, later.after = earlier.after + later.after, ""
            shared = re.match(r"\s*are\b", later.after) and re.match(
                r"\s*(?:,|and) ", self.gaps[earlier.last + 1]
            )
            if (
                shared
                and not earlier.after
                and (len(later.subjects) == 1 and later.subjects[0].op != "array")
            ):
                earlier.after = later.after
        return found

    def tell(self, said: Said, nearby_roles: dict[str, list[Term]]) -> None:
        for mention in self.mentions:
            subjects = [s for s in mention.subjects if view_of(member(s)) or s.op == "pow"]
            for place, subject in enumerate(subjects):
                own = (
                    not place
                    or bool(cues.PLURAL.search(mention.before))
                    or not re.search(
                        r"\w\w\w(?<!real)(?<!ive)(?<!ric)(?<!ble)(?<!ent)(?<!ary) ?$",
                        mention.before,
                    )
                    or len(self.subjects(mention.first)) > place
                )
                last = place >= len(subjects) - len(self.subjects(mention.last))
                followed = last or bool(cues.SAID_OF_ALL.match(mention.after))
                part = Mention([], 0, 0, mention.before * own, mention.after * followed)
                self._describe(said, subject, part.phrase, part.description)
                equated = any(
                    atom.sign == "=" for atom in self.sentence.formulas[mention.first].atoms
                )
                if not equated and not self.sentence.formulas[mention.first].display:
                    said.mention(subject.args[0] if subject.op == "pow" else subject)
                name = name_of(member(subject.args[0] if subject.op == "pow" else subject))
                if not _is_plain(part.before) or not _is_plain(
                    re.split(r"[,;:]", self.gaps[mention.last + 1])[0] + mention.after * followed
                ):
                    said.described.add(name)
                if any("symmetric" in negated for negated in cues.NEGATED.findall(mention.after)):
                    said.unsymmetric.add(name)
                stated = any(name in free_symbols(fact) for fact in said.facts)
                if cues.CONSTRAINED.search(part.description) or (
                    not stated and any(map(cues.DERIVED.search, part.phrase))
                ):
                    said.tied.add(name)
            self._relate(said, mention, subjects)
            for place, subject in enumerate(subjects):
                self._distribute(said, mention, subject, place, nearby_roles)
        said.facts = [self._as_described(fact) for fact in said.facts]
        said.called |= {name_of(term) for terms in self.called.values() for term in terms}
        conditionally = cues.CONDITIONALLY_INDEPENDENT.findall(self.sentence.text)
        for one, second, third, given in conditionally:
            groups = [self.subjects(int(number)) for number in (one, second or third or one, given)]
            reader = self.reader(self.sentence.formulas[0])
            if groups[0] == groups[1]:  # the members of one family
                said.independence += [groups[0]] if groups[0] else []
            elif all(groups):
                said.facts.append(factorisation(reader, *groups))
        for one, other in [] if conditionally else cues.INDEPENDENT_OF.findall(self.sentence.text):
            pair = self.subjects(int(one)) + self.subjects(int(other))
            if len(pair) > 1 and all(name_of(member(term)) for term in pair):
                said.independence.append(pair)

    def _has_law(self, number: int, subject: Term) -> bool:
        drawn = any(atom.sign == r"\sim" for atom in self.sentence.formulas[number].atoms)
        return drawn and name_of(member(subject)) in {
            name_of(member(other)) for other in self.subjects(number)
        }

    def _interval(self, number: int) -> tuple[Term, ...]:
        for formula in self.sentence.formulas[number : number + 1]:
            with suppress(Unreadable):
                within = sets.domain(self.reader(formula), formula.atoms)
                return within.args if within.op == "interval" else ()
        return ()

    def _as_described(self, fact: Term) -> Term:
        """A law whose parameter the sentence calls a scale, deviation or precision."""
        if fact.op != "~":
            return fact
        value, law = fact.args
        parameters = list(law.args)
        for place, role in enumerate(DISTRIBUTIONS[law.op].parameters):
            for word, convert in _CONVERSIONS.get((law.op, role), {}).items():
                text = self.sentence.text
                nameless = (
                    word != "mean"
                    and word in text
                    and word not in self.called
                    and role not in text
                    and not parameters[place].args
                )
                if nameless or (
                    parameters[place] in self.called.get(word, ())
                    and not any(
                        parameters[place] in self.called.get(r, ()) for r in (role, "covariance")
                    )
                ):
                    parameters[place] = convert(parameters[place])
        return call("~", value, call(law.op, *parameters))

    def _describe(self, said: Said, subject: Term, phrases: list[str], description: str) -> None:
        if subject.op == "pow":
            return
        element = member(subject)
        said.facts += [
            fact(element)
            for words, fact in cues.ADJECTIVES.items()
            if any(map(words.search, phrases))
        ]
        said.facts += [
            fact(element) for words, fact in cues.PROPERTIES.items() if words.search(description)
        ]
        if any(map(cues.CONSTANT.search, phrases)):
            said.constants.add(name_of(element))
        if cues.SIMPLEX.search(description) and isinstance(subject, Sym):
            said.facts += [
                call("<", 0, subject),
                call("=", call("T", call("ones", Sym(f"?{subject.span}"))) * subject, 1),
            ]
        numbers = [int(n) for n in PLACEHOLDER.findall(" ".join(phrases)) if int(n) in self.spaces]
        rank = next(
            (rank for words, rank in cues.NOUNS.items() if any(map(words.search, phrases))), None
        )
        spelled = _SPELLED_DIMENSION.search(description)
        if numbers:
            said.declare(subject, self.spaces[numbers[0]])
        elif spelled and rank != 2:
            said.declare(subject, (Sym(spelled[1]),))
        elif rank is not None and (
            rank == 0 or subject.op != "array" or re.search(r"vectors|matrices", description)
        ):
            said.declare(subject, (SOME,) * rank)

    def _relate(self, said: Said, mention: Mention, subjects: list[Term]) -> None:
        description = mention.description
        if (
            cues.INDEPENDENT.search(description)
            and subjects
            and all(s.op != "pow" for s in subjects)
        ):
            partners = [
                s for m in self.mentions if m.after == mention.after and m.after for s in m.subjects
            ]
            said.independence.append([s for s in partners if view_of(member(s))] or subjects)
        for words, fact in cues.RELATIONSHIPS.items():
            if words.search(description):
                for a, b in combinations(subjects, 2):
                    same_family = (
                        a.op == b.op == "index" and a.args[0] == b.args[0] and "!=" == fact(a, b).op
                    )
                    said.facts.append(fact(a.args[-1], b.args[-1]) if same_family else fact(a, b))

    def _distribute(
        self, said: Said, mention: Mention, subject: Term, place: int, nearby: dict[str, list[Term]]
    ) -> None:
        """A law or moments given in words."""
        formulas = self.sentence.formulas
        if subject.op == "pow" or any(
            self._has_law(number, subject) for number in range(mention.first, len(formulas))
        ):
            return
        value = member(subject)
        for number in range(mention.last + 1, len(formulas)):
            if re.search(
                r"(?:from|follows?|as|are|is|be|i\.?i\.?d\.?)(?: an?| the)? $", self.gaps[number]
            ):
                try:
                    law = distribution(self.reader(formulas[number]), formulas[number].atoms)
                except Unreadable:
                    law = None
                if law and all(
                    m.first >= number or m.first <= mention.first for m in self.mentions
                ):
                    said.facts.append(call("~", value, law))
                    return
        own = {
            role: terms[min(place, len(terms) - 1)] for role, terms in mention.parameters.items()
        }
        if "standard deviation" in own:
            own["variance"] = own["standard deviation"] ** 2
        rest = self.sentence.text[self.sentence.text.index(f"‹{mention.last}›") :]
        only = all(
            m is mention or cues.PARAMETER.search(self.gaps[m.first]) or m.first < mention.first
            for m in self.mentions
        )
        named = _LAW_NAME.search(rest if only else mention.after) if mention.after else None
        if named and cues.HAS_A_LAW.search(rest if only else mention.after):
            key = _LAW_NAMES[named[2].lower()]
            given = {role: terms[0] for role, terms in nearby.items()} | own
            if named[1] and key == "normal":
                given = {"mean": call("add", 0), "variance": call("add", 1)}
            roles = DISTRIBUTIONS[key].parameters
            scale = own.get("scale") or (own.get("mean") if key == "exponential" else None)
            given |= {"rate": 1 / scale} if scale and "rate" in roles and "rate" not in own else {}
            given |= {roles[0]: own["parameter"]} if len(roles) == 1 and "parameter" in own else {}
            if key == "uniform" and (ends := self._interval(mention.last + 1)):
                given |= dict(zip(roles, ends, strict=True))
            if len(set(roles)) == len(roles) and all(role in given for role in roles):
                said.facts.append(call("~", value, call(key, *(given[role] for role in roles))))
                return
            said.tied.add(name_of(value))
        for role, moment in (("mean", "expect"), ("variance", "variance")):
            if role in own:
                said.facts += [call("random", value), call("=", call(moment, value), own[role])]
