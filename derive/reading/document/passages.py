"""Give the symbols of some sentences their shapes, and gather the result in a passage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.reading.document.claims import Told
from derive.reading.document.links import Link, components, group_sizes, groups, stacks
from derive.reading.document.randomness import randomness
from derive.reading.lexicon import cues, properties, words
from derive.reading.model import Claim, Fact, Item, Passage, Renewal, Retraction
from derive.reading.notation.dots import DOTS
from derive.reading.quantify import general, is_about_some_members
from derive.reading.sentences import Sentence
from derive.reading.shapes.inference import Habits, Shapes
from derive.reading.shapes.ranks import shows_arrays
from derive.reading.shapes.views import SOME, Declared, calls_of, view_of, views_in
from derive.reading.statements import member
from derive.terms import INFINITY, ZERO, ShapeError, Term, call, contains, name_of, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import spelling

_GAMMA_FAMILY = ("gamma", "gamma_law", "inverse_gamma", "beta", "dirichlet")


class PassageBuilder:
    """Each passage of a note inherits the shapes found in those before it."""

    def __init__(self, text: str, prose: str, habits: Habits) -> None:
        self.text, self.habits = text, habits
        self.english = cues.is_english(prose)
        self.key_words = " ".join(sorted(set(words.KEY_WORDS.findall(prose))))
        self.inherited = Declared()
        self.stated: set[str] = set()  # symbols whose whole shape is declared

    def passage(self, start: int, told: list[Told], declared: Declared) -> Passage:
        links = {claim: _link(claim) for one in told for claim in one.claims}
        formulas = [*links.values(), *_other_formulas(told)]
        named = (pair for one in told for pair in one.said.named)
        implied = _undefined([*named, *groups(formulas)], links)
        shapes = Shapes([*formulas, *implied], declared, self.inherited, self.habits)
        wholes = (pair for find in (stacks, components) for pair in find([*links.values()], shapes))
        if stacked := _undefined(wholes, links):
            implied += stacked
            shapes = Shapes([*formulas, *implied], declared, self.inherited, self.habits)
        self.inherited.update(shapes.found)
        self.stated |= {name for (name, _), of in declared.elements.items() if SOME not in of}
        passage = Passage(
            start,
            self.english,
            self.key_words + " digamma" * _averages_logarithms(formulas),
            over_complex=any(self._is_over_complex(one.sentence) for one in told),
            implied=list(filter(_well_shaped, map(shapes.typed, implied))),
            redeclared={name for name, _ in declared.elements},
            declared=set(self.stated),
            transposed=set(map(name_of, _arguments_of("T", formulas))),
            symbols={symbol.name: symbol for symbol in map(shapes.symbol, shapes.found.elements)},
        )
        for claim, link in links.items():
            claim.shapes = self._shapes_for(link, shapes, declared)
            claim.conditions = tuple(map(claim.shapes.typed, claim.conditions))
        _add_names(passage, told)
        for one in told:
            passage.items += _items(one, shapes)
            passage.expressions += [(None, shapes.typed(term)) for term in one.loose]
        passage.expressions += _expressions(links)
        events = list(map(shapes.typed, _arguments_of("event", formulas)))
        conditions = {name_of(variable) for one in told for variable, _ in one.said.given}
        inferred = randomness(passage, list(map(shapes.typed, formulas)), events, conditions)
        sizes = (shapes.typed(size).args[0] for size in group_sizes(formulas))
        inferred += [call("in", size, call("range", 1, INFINITY)) for size in sizes]
        inferred += [
            call("integer", s) for n, s in passage.symbols.items() if n in self.habits.whole
        ]
        passage.items[:0] = [Fact(fact, 0, told[0].sentence.place, False) for fact in inferred]
        return passage

    def _is_over_complex(self, sentence: Sentence) -> bool:
        formulas = (self.text[formula.start : formula.end] for formula in sentence.formulas)
        return any(map(cues.COMPLEX.search, (sentence.text, *formulas)))

    def _shapes_for(self, link: Term, shapes: Shapes, declared: Declared) -> Shapes:
        """A claim that the passage's shapes do not fit may use a letter in a sense of its own."""
        if _well_shaped(shapes.typed(link)):
            return shapes
        if contains(link, "derivative") and not contains(link, "denominator layout"):
            rows = shapes.with_row_gradients()
            if _well_shaped(rows.typed(link)):
                return rows
        own = {
            view: declared.elements[view] for view in views_in(link) if view in declared.elements
        }
        # What holds of numbers holds of vectors entry by entry, as in `(z - m)^2`.
        entrywise = all(len(of) < 2 for of in own.values()) and not shows_arrays(link)
        for kept in (own, {}) if own and entrywise else (own,):
            local = Shapes([link], Declared(kept), Declared(), self.habits)
            if _well_shaped(local.typed(link)):
                return local
        return shapes


def _link(claim: Claim) -> Term:
    """A term that says which parts of a claim have equal shapes."""
    left, right = claim.left.raw() or ZERO, claim.right.raw() or ZERO
    if left.op == right.op and left.op in DISTRIBUTIONS:
        pairs = zip(left.args, right.args, strict=True)
        return call("tuple", *(call("=", *pair) for pair in pairs))
    if right.op in DISTRIBUTIONS:
        outcomes = left.args[1].args if left.op == "conditional" else ()
        return call("tuple", left, call("~", outcomes[0].args[1] if outcomes else left, right))
    return call("=" if claim.sign != r"\sim" else "tuple", left, right)


def _undefined(pairs: Iterable[Link], claims: Iterable[Claim]) -> list[Term]:
    """As equations, but for those whose head a formula defines."""
    heads = filter(None, (claim.opening.left.raw() for claim in claims))
    defined = {view_of(head) or name_of(head) for head in heads}
    new = (pair for pair in pairs if (view_of(pair[0]) or name_of(pair[0])) not in defined)
    return [call("=", *pair) for pair in dict.fromkeys(new)]


def _averages_logarithms(formulas: list[Term]) -> bool:
    """Of a gamma variable or its kin, which is where the digamma function turns up."""
    logarithms = any(moment.args[0].op == "log" for moment in calls_of("expect", formulas))
    return logarithms and any(contains(formula, *_GAMMA_FAMILY) for formula in formulas)


def _other_formulas(told: list[Told]) -> list[Term]:
    """All besides the claims that can tell a shape, the most reliable first."""
    requested = (group for one in told if one.request for group in one.request.terms)
    return [
        *(fact for one in told for fact in (*one.said.facts, *one.said.passing)),
        *(use for one in told for use in (*one.said.uses, *one.loose)),
        *(term for one in told for group in one.said.independence for term in group),
        *(term for group in requested for _, term in group if term),
        *(condition for one in told for claim in one.claims for condition in claim.conditions),
    ]


def _arguments_of(op: str, formulas: list[Term]) -> Iterator[Term]:
    return (part.args[0] for formula in formulas for part in subterms(formula) if part.op == op)


def _add_names(passage: Passage, told: list[Told]) -> None:
    """What the sentences say of names. A foreign or constraining paragraph may hide more."""
    sentences = (one.sentence for one in told)
    constraining = {s.place.number for s in sentences if words.CONSTRAINED.search(s.text)}
    for one in told:
        passage.introduced |= one.said.introduced
        passage.tied |= one.said.tied
        passage.described |= one.said.described
        if one.sentence.place.number in constraining or not passage.english:
            passage.described |= one.said.introduced
        passage.dependent |= one.said.dependent
        passage.constants |= one.said.constants
        passage.priors |= one.said.priors
        passage.called |= one.said.called
        passage.transposed |= one.said.unsymmetric


def _items(told: Told, shapes: Shapes) -> Iterator[Item]:
    """A sentence's facts, and what it defines in a "where" clause, come before its claims."""
    sentence, said = told.sentence, told.said
    if request := told.request:
        terms = [
            [(text, raw and shapes.typed(raw)) for text, raw in group] for group in request.terms
        ]
        yield request._replace(terms=terms)
        return
    if told.ends:
        yield told.ends
    if not sentence.formulas:
        denied = (name for name, affirmed in properties.suggested(sentence.text) if not affirmed)
        yield from map(Retraction, denied)
        return
    start = sentence.formulas[0].start
    if said.renewed:
        yield Renewal(frozenset(said.renewed), start)
    if said.partial:
        yield Renewal(frozenset(said.partial), start, in_part=True)
    apart = [] if _are_related(told) else said.independence
    independence = [call("independent", *map(member, group)) for group in apart]
    lasting, passing = list(said.facts), list(said.passing)
    (passing if cues.SUPPOSES.match(sentence.text.strip()) else lasting).extend(independence)
    beside = list(map(shapes.typed, (*lasting, *passing)))
    for facts, passes in ((lasting, False), (passing, True)):
        for fact in facts:
            if DOTS not in subterms(fact) and _well_shaped(typed := shapes.typed(fact)):
                written = next((p.span[0] for p in subterms(fact) if p.span), start)
                yield from _filed(Fact(typed, written, sentence.place, passes), beside)
    yield from sorted(told.claims, key=lambda claim: "aside" not in claim.opening.moods)


def _filed(fact: Fact, beside: list[Term]) -> Iterator[Fact | Renewal]:
    """What holds for some members of a family, or as one of two laws, only casts doubt on what was
    said before."""
    stated = fact.proposition
    laws = {f.args[1] for f in beside if f.op == stated.op == "~" and f.args[0] == stated.args[0]}
    if len(laws) > 1 or is_about_some_members(stated, beside):
        subjects = stated.args[:1] if laws else (s for s in stated.args if s.op == "index")
        yield Renewal(frozenset(map(spelling, map(name_of, subjects))), fact.start, in_part=True)
        return
    for one in general(stated):
        is_implied = one.op == "definite" and not contains(stated, "definite")
        yield fact._replace(proposition=one, implied=is_implied)


def _are_related(told: Told) -> bool:
    """`x_i \\sim F` makes independent draws, unless its sentence denies that or gives them a
    covariance."""
    if not told.said.independence or words.INDEPENDENT.search(
        words.NEGATED.sub("", told.sentence.text)
    ):
        return False
    sides = ((claim.left.raw(), claim.right.raw()) for claim in told.claims)
    covary = any(left and left.op == "covariance" and right != ZERO for left, right in sides)
    return covary or bool(words.DEPENDENT.search(told.sentence.text))


def _expressions(claims: Iterable[Claim]) -> Iterator[tuple[Term | None, Term]]:
    """Each side once, with the head of its chain."""
    for claim in claims:
        head = claim.term(claim.opening.left)
        sides = [claim.right] if claim.previous else [claim.left, claim.right]
        yield from ((head, term) for side in sides if (term := claim.term(side)))


def _well_shaped(term: Term) -> bool:
    try:
        shape(term)
    except ShapeError:
        return False
    return True
