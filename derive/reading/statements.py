"""Formulas that declare something and claim nothing: memberships, bounds, laws and lists."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise, product

from derive.reading.notation import sets
from derive.reading.notation.distributions import distribution
from derive.reading.notation.events import COMPARISONS, event
from derive.reading.notation.expressions import Reader
from derive.reading.notation.probabilities import factorisation
from derive.reading.notation.symbols import is_symbol, letter, spell, stem, unwrap
from derive.reading.notation.unreadable import Unreadable
from derive.reading.shapes.views import SOME, Declared, view_of
from derive.syntax import Atom, Atoms, Chain, has, split, walk
from derive.syntax.atoms import relates
from derive.terms import (
    ONE,
    REALS,
    SUPPORT,
    TWO,
    ZERO,
    Num,
    Shape,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.shapes import matrix_shape

ORDERS = ("<", ">", r"\le", r"\ge", r"\ne")
_ROUGHLY = re.compile(r"\W*(?:a|cdot)(?:ppr|sy|\b)")  # over a tilde
_SPREADS = ("\\", "s", "S")  # how the name of a standard deviation begins
_CONES = {"++": "definite", "+": "semidefinite"}  # the subscripts of S^n


def member(term: Term) -> Term:
    """The general member of a listed family, or else the term itself."""
    term = term.args[0] if term.op == "list" else term
    return term.args[2] if term.op == "array" else term


def base_of(term: Term) -> Term:
    """A note that speaks of sigma^2 speaks of sigma."""
    return term.args[0] if term.op == "pow" else term


@dataclass
class Said:
    """What one sentence declares, before shapes are known."""

    facts: list[Term] = field(default_factory=list)
    passing: list[Term] = field(default_factory=list)  # facts that hold for one case
    independence: list[list[Term]] = field(default_factory=list)
    given: list[tuple[Term, Term]] = field(default_factory=list)  # the N and n of `X | N = n ~`
    declared: Declared = field(default_factory=Declared)
    uses: list[Term] = field(default_factory=list)  # terms that only tell shapes
    named: list[tuple[Term, Term]] = field(default_factory=list)  # definitions in words
    introduced: set[str] = field(default_factory=set)
    tied: set[str] = field(default_factory=set)  # tied to others in a way that was not read
    dependent: set[str] = field(default_factory=set)  # on others, in a way that is not written
    renewed: set[str] = field(default_factory=set)  # brought in by "let ... be"
    partial: set[str] = field(default_factory=set)  # told of in one case, which is not kept
    described: set[str] = field(default_factory=set)  # in words that we do not know
    unsymmetric: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)  # parameters called a rate, a scale and so on
    constants: set[str] = field(default_factory=set)
    priors: set[str] = field(default_factory=set)  # their laws are called priors

    def mention(self, subject: Term) -> None:
        self.introduced.add(name_of(member(subject)))
        self.uses.append(subject)
        if subject.op == "array" and (view := view_of(member(subject))) and view[1] == 1:
            low, high = subject.args[1].args
            if low == ONE and high.op != "infinity":
                self.declared.axes[view] = (high.at(None),)
                self.introduced |= free_symbols(high).keys()

    def declare(self, subject: Term, shape: Shape) -> None:
        view = view_of(member(subject))
        known = self.declared.elements.get(view) if view else None
        if view and (known is None or SOME in known):
            self.declared.elements[view] = shape
            self.introduced |= {name for size in shape for name in free_symbols(size)}


def sizes_of(reader: Reader, atoms: Atoms) -> Shape:
    """The shape that `n \\times d` or `d` gives."""
    if len(atoms) == 1 and atoms[0].text == "()":
        atoms = atoms[0].parts[0]
    sizes = [reader.expression(part).at(None) for part in split(atoms, [r"\times", ","])]
    return matrix_shape(*(*sizes, ONE)[:2]) if len(sizes) < 3 else tuple(sizes)


def _is_space(atom: Atom) -> bool:
    """A plain R is a symbol, but R^d and a bold or blackboard R are sets of numbers."""
    if letter(atom) in ("R", "N", "Z") and (atom.text[0] == "\\" or atom.bold or atom.sup):
        return True
    listed = atom.kind == "group" and any(inner.sign == "," for inner in atom.parts[0])
    return listed or atom.text == r"\mathbb{S}"


def shape_of_space(reader: Reader, atoms: Atoms) -> Shape | None:
    """The shape of a member of `R^d`, `[0,1]^k` or `S^n_{++}`."""
    if len(atoms) != 1:
        return None
    space = atoms[0]
    if not _is_space(space):
        return None
    if not space.sup or spell(space.sup) in ("+", "++", "*", "-"):
        return ()
    shape = sizes_of(reader, space.sup)
    return shape * 2 if letter(space) == "S" and len(shape) == 1 else shape


def declares(reader: Reader, chain: Chain, said: Said, shown: bool) -> bool:
    """Add what the chain declares, and tell whether that is all there is to it. A law that is
    `shown` is a claim."""
    done = []
    for sign, (left, right) in zip(chain.signs, pairwise(chain.sides), strict=True):
        if shown and sign.sign == r"\sim":
            done.append(False)
            continue
        try:
            subject = chain.sides[0] if _is_said_of_the_head(chain, len(done)) else left
            done.append(bool(subject and right) and _link(reader, subject, sign, right, said))
        except Unreadable:
            done.append(sign.sign in (r"\in", r"\notin"))
    return all(done)


def _is_said_of_the_head(chain: Chain, step: int) -> bool:
    """As the last sign of `d = a - b ≠ 0` is said of d."""
    *earlier, sign = (atom.sign for atom in chain.signs[: step + 1])
    ends_a_formula = set(earlier) == {"="} and len(chain.sides[step]) > len(chain.sides[0])
    return sign in (r"\in", r"\sim") or (sign == r"\ne" and ends_a_formula)


def add_labels(reader: Reader, atoms: Atoms, said: Said) -> None:
    """A new symbol under a brace, which later formulas use, names what the brace holds."""
    for held, label in (brace for atom in walk(atoms) for brace in atom.braces):
        label = label[label[0].sign in ("=", ":=", "=:", r"\equiv") :]
        if not label or not is_symbol(label[0]) or has(list(walk(held)), r"\dots"):
            continue
        if reader.vocabulary.stems.get(stem(unwrap(label[0])), 0) > label[0].start:
            with suppress(Unreadable):
                if name_of(name := reader.expression(label)):
                    said.named.append((name, reader.expression(held)))


def _link(reader: Reader, left: Atoms, sign: Atom, right: Atoms, said: Said) -> bool:
    match sign.sign:
        case r"\in":
            return _membership(reader, left, right, said)
        case r"\sim":
            return _law(reader, left, sign, right, said)
        case r"\perp" if len(parts := split(right, ["|"])) == 2:
            said.facts.append(factorisation(reader, *map(reader.items, (left, *parts))))
        case r"\perp":
            said.independence += map(list, product(reader.items(left), reader.items(right)))
        case r"\succ" | r"\succeq" if spell(right) == "0":
            for matrix in reader.items(left):
                said.facts.append(
                    call("definite" if sign.sign == r"\succ" else "semidefinite", member(matrix))
                )
                said.declare(matrix, (SOME, SOME))
                said.mention(matrix)
        case "=":
            return _listing(reader, left, right, said)
        case order if order in ORDERS:
            return _bound(reader, left, order, right, said)
    return sign.sign not in (":=", "=:", r"\equiv", r"\approx", r"\propto")


def _membership(reader: Reader, left: Atoms, right: Atoms, said: Said) -> bool:
    subjects = [s for s in reader.items(left) if view_of(member(s))]
    shape = shape_of_space(reader, right)
    for subject in subjects:
        said.mention(subject)
        if shape is not None:
            said.declare(subject, shape)
    domain = sets.domain(reader, right)
    marks = spell(right[0].sub or [])
    for subject in map(member, subjects):
        if right[0].text == r"\mathbb{S}":
            said.facts.append(call(_CONES.get(marks, "symmetric"), subject))
        elif domain == REALS:
            said.facts.append(call("real", subject))
        elif domain.op == "interval" and len(right) == 1:
            bounds = sets.membership(reader, subject, right)
            said.facts += bounds.args if bounds.op == "and" else [bounds]
        elif domain != SUPPORT:
            said.facts.append(sets.membership(reader, subject, right))
    return True


def _law(reader: Reader, left: Atoms, sign: Atom, right: Atoms, said: Said) -> bool:
    own, *conditions = split(left, ["|"])
    subjects = reader.items(own)
    if not all(view_of(member(subject)) for subject in subjects):
        return False
    for subject in subjects:
        said.facts.append(call("random", member(subject)))
        is_white = "".join(map(letter, right[:-1])).lower() == "wn"
        if "i" in spell(sign.sup or []) or (subject.op in ("array", "index") and not is_white):
            said.independence.append([subject])
    if len(subjects) > 1 and sign.sup:
        said.independence.append(subjects)
    if _ROUGHLY.match(spell(sign.sup or [])):
        return True
    if not all(_is_general(reader, c, said) for part in conditions for c in split(part, [","])):
        said.partial.update(name_of(member(subject)) for subject in subjects)
        return True
    if moments := _two_moments(reader, right):
        for subject in subjects:
            said.facts += stated_moments(member(subject), moments[0], moments[1], bool(right[1:]))
            said.mention(subject)
        return True
    law = distribution(reader, right) or reader.expression(right)
    law = law.args[0] if law.op == "density" else law
    if law.op not in DISTRIBUTIONS:
        return True
    said.introduced |= free_symbols(law).keys()
    for subject in subjects:
        joint = subject.op == "array" and law.op in ("multinomial", "dirichlet")
        said.facts.append(
            call("~", subject if joint or subject.op == "list" else member(subject), law)
        )
        said.mention(subject.args[0] if subject.op == "list" else subject)
    return True


def _is_general(reader: Reader, condition: Atoms, said: Said) -> bool:
    """A law given `N = n` holds for every value. One given `N = 0` or `N > n` is one case, and one
    given `X + Y` does not replace that of X."""
    if has(condition, "+", "-"):
        return False
    if not relates(condition):
        with suppress(Unreadable):
            said.given += [(variable := reader.expression(condition), variable)]
        return True
    sides = split(condition, ["="])
    if len(sides) != 2 or not name_of(value := reader.expression(sides[1])):
        return False
    said.given.append((reader.expression(sides[0]), value))
    return True


def _two_moments(reader: Reader, atoms: Atoms) -> list[Term]:
    """The mean and variance in `(m, v)`, `WN(m, v)` or `iid(m, v)`, which name no law."""
    *name, group = atoms
    is_pair = group.text == "()" and len(split(group.parts[0], [","])) == 2
    spelt = "".join(map(letter, name)).lower()
    return reader.items(group.parts[0]) if is_pair and spelt in ("", "wn", "iid") else []


def stated_moments(x: Term, mean: Term, variance: Term, white: bool) -> list[Term]:
    """The members of white noise are uncorrelated."""
    facts: list[Term] = [
        call("=", call("expect", x), mean),
        call("=", call("variance", x), variance),
    ]
    if white and x.op == "index" and len(x.args) == 2 and isinstance(time := x.args[1], Sym):
        other = Sym(time.name + "'")
        apart = call("=", call("covariance", x, call("index", x.args[0], other)), 0)
        facts.append(call("implies", call("!=", time, other), apart))
    return facts


def _listing(reader: Reader, left: Atoms, right: Atoms, said: Said) -> bool:
    """`i = 1, ..., n`, and `x = (x_1, ..., x_n)`."""
    if any(atom.sign == "," for atom in right):
        said.facts.append(event(reader, [*left, Atom("sign", "=", 0, 0), *right]))
        return True
    if len(left) != 1 or len(right) != 1 or right[0].kind != "group":
        return False
    whole, listed = reader.expression(left), reader.expression(right)
    while listed.op in ("T", "transpose", "list"):
        listed = listed.args[0]
    if listed.op != "array" or not isinstance(whole, Sym):
        return False
    if view_of(member(listed)) != (whole.name, 1):
        return False
    said.mention(listed)
    said.mention(whole)
    said.uses.append(call("=", whole, call("list", listed)))
    return True


def _is_a_variance(term: Term) -> bool:
    return term.op == "pow" and term.args[1] == TWO and name_of(term.args[0]).startswith(_SPREADS)


def _bound(reader: Reader, left: Atoms, order: str, right: Atoms, said: Said) -> bool:
    lows, highs = reader.items(left), reader.items(right)
    if highs == [ZERO] and order == ">":  # a positive variance has a positive root
        lows = [low.args[0] if _is_a_variance(low) else low for low in lows]
    if not any(all(view_of(member(term)) for term in side) for side in (lows, highs)):
        return False
    if max(len(left), len(right)) > 12 or any(a.sign in (r"\sum", r"\int") for a in left + right):
        return False
    for a in lows:
        for b in highs:
            said.facts.append(COMPARISONS[order](member(a), member(b)))
            for subject, other in ((a, b), (b, a)):
                if view_of(member(subject)) and (isinstance(other, Num) or subject is a):
                    said.mention(subject)
    return True
