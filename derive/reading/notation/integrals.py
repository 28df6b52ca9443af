"""Integrals. The k-th differential from the inside closes the k-th integral sign."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from derive.reading.notation import sets, signals
from derive.reading.notation.binders import MOST_BOUND, bind
from derive.reading.notation.dots import DOTS
from derive.reading.notation.grammar import TOO_DEEP, Grammar, Read
from derive.reading.notation.reach import letters_of, summand_end, uses
from derive.reading.notation.symbols import is_symbol, letter, spell
from derive.reading.notation.unreadable import Garbled, Unreadable
from derive.syntax import Atom, Atoms, following, has, span_of, split, walk, written
from derive.syntax.spellings import ADDITIVE, TIMES
from derive.terms import INFINITY, ONE, SUPPORT, Sym, Term, call, free_symbols, name_of
from derive.terms.kinds import function, is_function

_FOLDS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
_VARIABLES = ("x", "y", "z", "t", "u")
_ELEMENTS = ([Sym("A")], [Sym("V")])  # of area and volume
_CURVED = ("r", r"\rho", r"\theta", r"\phi", r"\varphi")  # letters of other coordinates
_NO_DIFFERENTIAL = "an integral has no differential"
_MEASURES = ("add", "mul", "div", "exp", "log", "neg", "apply")  # d(g(u)), with g one of these


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    if atoms[place].sign not in _FOLDS:
        return None
    signs, start = _signs(atoms, place)
    body_atoms, variables, end = _parts(reader, atoms, start, signs)
    if DOTS in variables:
        variables, signs = reader.fill("array", variables), signs[:1]
    if len(variables) > MOST_BOUND:
        raise Garbled(TOO_DEEP)
    if len(variables) < len(signs) and variables in _ELEMENTS:
        variables = _coordinates(signs, body_atoms)
    if len(variables) < len(signs):
        raise Unreadable("an integral sign lacks its differential")
    while has(body_atoms[-1:], *TIMES):
        body_atoms.pop()
    body_atoms = body_atoms[has(body_atoms[:1], *TIMES) :]
    outer, reader.integrating = reader.integrating, reader.integrating | letters_of(variables)
    try:
        body = reader.expression(body_atoms) if body_atoms else ONE
    finally:
        reader.integrating = outer
    own_signs = [signs[max(0, len(signs) - 1 - number)] for number in range(len(variables))]
    for sign, together in groupby(zip(own_signs, variables, strict=True), itemgetter(0)):
        bound = [variable for _, variable in together]
        domain, conditions = _domain(reader, sign, call("tuple", *bound) if bound[1:] else bound[0])
        if conditions:
            body = call("indicator", call("and", *conditions)) * body
        for variable in bound:
            body = _integrated(reader, variable, domain, body)
    return body.at(span_of(atoms[place:end])), end


def _coordinates(signs: Atoms, integrand: Atoms) -> list[Term]:
    """Those that `dA` or `dV` stands for: the ones that the limits name, or else x, y and z."""
    named = [sign.sub[0].text for sign in signs if sign.sub and has(sign.sub[1:2], "=")]
    names = named[::-1] if len(named) == len(signs) else list(_VARIABLES[: len(signs)])
    is_curved = any(atom.text in _CURVED for atom in walk(integrand))
    return [] if is_curved or (not named and signs[0].sup) else [*map(Sym, names)]


def _parts(
    reader: Grammar, atoms: Atoms, start: int, signs: Atoms
) -> tuple[Atoms, list[Term], int]:
    """The integrand, the variables from the inside out, and the place after the integral."""
    closing = _first_own_differential(atoms, start)
    if closing is None:
        end = summand_end(atoms, start)
        if len(signs) > 1 or has(atoms[start:end], *_FOLDS):
            raise Unreadable(_NO_DIFFERENTIAL)
        goes_on = not all(has(term, *_FOLDS) for term in split(atoms[end:], ADDITIVE)[1:])
        integrand, variable = _unwritten(reader, signs[0], atoms[start:end], goes_on)
        return integrand, [variable], end
    variables, end = _variables(reader, atoms, closing, signs)
    if closing == start and end < len(atoms) and atoms[end].sign not in ADDITIVE:  # \int dx f(x)
        last = summand_end(atoms, end)
        if len(signs) > 1 and any(sign.sub for sign in signs):
            reader.doubt("the first differential belongs to the first integral sign")
        return atoms[end:last], variables, last
    if signs[0].sup and end < len(atoms) and not atoms[end].sign:  # \int_0^1 r dr f(r)
        last = summand_end(atoms, end)
        if uses(atoms[end:last], letters_of(variables)) and not has(atoms[end:last], *_FOLDS):
            return atoms[start:closing] + atoms[end:last], variables, last
    return atoms[start:closing], variables, end


def _unwritten(reader: Grammar, sign: Atom, integrand: Atoms, goes_on: bool) -> tuple[Atoms, Term]:
    """An integrand with its differential in a numerator, or with none and one likely variable."""
    for place, atom in enumerate(integrand):
        top = atom.parts[0] if atom.text == r"\frac" and atom.bare else []
        if top[1:] and _is_differential(top, len(top) - 2) and letter(atom.parts[1][0]) != "d":
            one = Atom("number", "1", top[-2].start, top[-1].end)
            fraction = replace(atom, parts=[top[:-2] or [one], atom.parts[1]])
            rest = [*integrand[:place], fraction, *integrand[place + 1 :]]
            return rest, reader.expression(top[-1:])
    if goes_on or any(letter(atom) == "d" for atom in walk(integrand)):
        raise Unreadable(_NO_DIFFERENTIAL)
    limits = {atom.text for atom in walk((sign.sub or []) + (sign.sup or []))}
    symbols = free_symbols(reader.expression(integrand))
    named = sign.sub[0].text if sign.sub and has(sign.sub, "=", r"\in") else ""
    found = [
        name for name in symbols if name == named or (name in _VARIABLES and name not in limits)
    ]
    if len(found) != 1:
        raise Unreadable(_NO_DIFFERENTIAL)
    reader.doubt(f"the integral is over another variable than ${found[0]}$")
    return integrand, symbols[found[0]].at(None)


def _signs(atoms: Atoms, place: int) -> tuple[Atoms, int]:
    """The integral signs that stand together, one for each variable, and the place after them."""
    signs: Atoms = []
    while place < len(atoms) and atoms[place].sign in (*_FOLDS, r"\dots"):
        signs += [atoms[place]] * _FOLDS.get(atoms[place].sign, 1)
        place += 1
    return signs, place


def _first_own_differential(atoms: Atoms, start: int) -> int | None:
    still_open = 0
    for place in range(start, len(atoms)):
        still_open += _FOLDS.get(atoms[place].sign, 0)
        if _is_differential(atoms, place) or _is_a_measure(atoms, place):
            if not still_open:
                return place
            still_open -= 1
    return None


def _variables(reader: Grammar, atoms: Atoms, place: int, signs: Atoms) -> tuple[list[Term], int]:
    variables: list[Term] = []
    while place < len(atoms):
        wanted = len(variables) < len(signs) or DOTS in variables or not signs[0].sup
        if atoms[place].sign == r"\dots":
            variables.append(DOTS)
            place += 1
        elif wanted and _is_a_measure(atoms, place):
            own = function(written(atoms[place + 1 : place + 2]))
            variables.append(call("apply", own, reader.expression(atoms[place + 2].parts[0])))
            place += 3
        elif wanted and _is_differential(atoms, place):
            variables.append(reader.expression([atoms[place + 1]]))
            place += 2
        else:
            break
    return variables, place


def _is_differential(atoms: Atoms, place: int) -> bool:
    """An italic d may be a factor, unless it opens or closes the integrand."""
    d, variable, after = atoms[place], following(atoms, place), following(atoms, place + 1)
    if letter(d) != "d" or not d.bare or variable is None:
        return False
    if d.kind == "word":
        return is_symbol(variable) or variable.kind == "group" or variable.text == r"\frac"
    closes = after is None or after.kind == "sign" or letter(after) == "d" or d.space > 0
    if variable.text == "()":  # \, d(x^2)
        return d.space > 0 and not has(variable.parts[0], ",") and (not after or bool(after.sign))
    closes |= after is not None and after.space > 0 and variable.bare
    opens = atoms[place - 1].sign in _FOLDS or (place > 1 and letter(atoms[place - 2]) == "d")
    return is_symbol(variable) and variable.kind != "word" and (closes or opens)


def _is_a_measure(atoms: Atoms, place: int) -> bool:
    """`dF(x)` at the end of an integrand."""
    match atoms[place : place + 4]:
        case [d, name, Atom(text="()", parts=[[Atom(kind="letter")]]) as point, *after]:
            closes = point.bare and all(
                atom.sign in ADDITIVE or letter(atom) == "d" for atom in after
            )
            return letter(d) == "d" and d.bare and name.kind == "letter" and closes
    return False


def _integrated(reader: Grammar, variable: Term, domain: Term, body: Term) -> Term:
    if variable.op == "apply" or (isinstance(variable, Sym) and variable.name[0] in "FP"):
        reader.doubt("an integral is taken against a measure")
    if variable.op in _MEASURES:
        measure, variable = variable, _variable_in(reader, variable, domain)
        body = body * call("derivative", measure.at(None), variable)
    if domain.op == "interval":
        domain = call("interval", *map(_plain_limit, domain.args))
    return signals.sifted(reader, variable, domain, body) or bind(
        "integral", variable, domain, body
    )


def _variable_in(reader: Grammar, measure: Term, domain: Term) -> Sym:
    """`d(g(u))` is `g'(u) du`, where u is a symbol that the limits lack."""
    found = [s for name, s in free_symbols(measure).items() if name not in free_symbols(domain)]
    found = [s for s in found if not is_function(s.name)]
    found = [s for s in found if s.name in reader.vocabulary.integrated] or found
    found = [s for s in found if not s.name.startswith("\\")] or found
    if len(found) != 1:
        raise Unreadable("the variable of an integral is not clear")
    return found[0]


def _domain(reader: Grammar, sign: Atom, variable: Term) -> tuple[Term, list[Term]]:
    """Where the variable runs, and what else it must satisfy."""
    if sign.sub and sign.sup:
        ends = (split(end, ["="])[-1] for end in (sign.sub, sign.sup))
        return call("interval", *map(reader.expression, ends)), []
    if sign.sup:
        raise Unreadable("an integral has no lower limit")
    if not sign.sub or spell(sign.sub) == name_of(variable):
        return SUPPORT, []
    domain, conditions = sets.ranged(reader, variable, split(sign.sub, [r"\in"])[-1])
    if domain.op not in ("interval", "support"):
        raise Unreadable("the domain of an integral is not read")
    return domain, conditions


def _plain_limit(limit: Term) -> Term:
    return limit if limit.op == "neg" else _infinite(limit) or limit


def _infinite(term: Term) -> Term | None:
    """An infinity that is shifted, or scaled by what we take to be positive."""
    if term.op not in ("add", "mul", "div", "neg"):
        return term if term == INFINITY else None
    inner = list(filter(None, map(_infinite, term.args[:1] if term.op == "div" else term.args)))
    if len(inner) != 1:
        return None
    if term.op != "neg":
        return inner[0]
    return -INFINITY if inner[0] == INFINITY else INFINITY
