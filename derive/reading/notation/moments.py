"""Expectations, variances and their kin, with what they are conditioned on and drawn from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derive.reading.notation import distributions, events, probabilities
from derive.reading.notation.binders import MOST_BOUND, bind, family_of
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.punctuation import has_separators, is_bracket, with_commas
from derive.reading.notation.symbols import TRANSPOSES, letter, spell, stem
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, relates, split, written
from derive.terms import (
    ONE,
    SUPPORT,
    ZERO,
    Call,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    rewrite,
    subterms,
)


def _variance(x: Term) -> Term:
    return call("variance", x)


def _correlation(x: Term, y: Term) -> Term:
    return call("covariance", x, y) / call("sqrt", _variance(x) * _variance(y))


_COVARIANCES = ("Cov", "cov", "C", "COV")
# By name and number of arguments.
_MOMENTS: dict[tuple[str, int], Callable[..., Term]] = {
    **{(name, 1): partial(call, "expect") for name in ("E", "Ex")},
    **{(name, 1): _variance for name in ("Var", "var", "V", "VAR", *_COVARIANCES)},
    **{(name, 1): lambda x: call("sqrt", _variance(x)) for name in ("SD", "sd", "Std", "std")},
    **{(name, 2): partial(call, "covariance") for name in _COVARIANCES},
    **{(name, 2): _correlation for name in ("Corr", "corr", "Cor", "cor")},
}
_NAMES = {name for name, _ in _MOMENTS}
_UNREAD_CONDITION = "this condition of an expectation is not read"
_UNCLEAR_VARIABLE = "the variable of an expectation is not clear"


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    atom, after = atoms[place], following(atoms, place)
    if atom.text == r"\langle\rangle" and not has_separators(atom):
        reader.doubt("angle brackets mean something else than an average")
        mean = _averaged(reader, reader.expression(atom.parts[0]), atom.sub)
        return reader.scripted(mean.at((atom.start, atom.end)), replace(atom, sub=None)), place + 1
    if not after or letter(atom) not in _NAMES or not _is_moment(reader, atom, after):
        return None
    if is_bracket(after):
        second = following(atoms, place + 1)
        if not (second and _is_only_a_factor(reader, after, second)):
            return _bracketed(reader, atom, after), place + 2
    body, end = reader.product(atoms, place + 1)
    if end == place + 2 and body.op == "pow" and _squares_a_mean(reader, atoms, place):
        return _moment(reader, atom, [body.args[0]], [], after.end) ** body.args[1], end
    return _moment(reader, atom, [body], [], atoms[end - 1].end), end


def _squares_a_mean(reader: Grammar, atoms: Atoms, place: int) -> bool:
    """`EX^2` is the mean of a square, but hardly where the formula also writes `E(X^2)`."""
    power = written(atoms[place + 1 : place + 2])
    likely = any(is_bracket(atom) and written(atom.parts[0]) == power for atom in atoms)
    outside, inside = (f"a power stands {side} an expectation" for side in ("outside", "inside"))
    return likely and reader.either(True, outside, inside)


def _is_moment(reader: Grammar, head: Atom, after: Atom) -> bool:
    """A plain E or V may as well be a matrix, an energy or a volume."""
    name, upright, vocabulary = letter(head), head.kind == "word", reader.vocabulary
    if head.primes:
        return False
    if len(name) > 1 or head.text.startswith(r"\mathbb"):
        return after.sign in ("", r"\sum", r"\prod")
    if name == "E" and vocabulary.averages_in_italics and not head.bold:
        upright |= "E" not in vocabulary.quantities or (
            after.text == "[]" and "E" not in reader.operands
        )
    if name == "C" or not is_bracket(after) or (not upright and stem(head) in reader.operands):
        return name == "E" and upright and not after.sign
    if name == "V":
        return upright or after.text == "[]"
    spelt_otherwise = r"\mathbb{E}" in vocabulary.stems or "E" in vocabulary.words
    likely = vocabulary.speaks_of("expectation") and not spelt_otherwise
    return upright or head.bold or after.text != "()" or likely


def _is_only_a_factor(reader: Grammar, group: Atom, after: Atom) -> bool:
    """In `E(X - a)(Y - b)` the first bracket need not hold all that is averaged."""
    if group.text != "()" or not _is_a_difference(group) or not is_bracket(after):
        return False
    every, first = "an expectation takes all its product", "an expectation takes one bracket only"
    return reader.either(_is_a_difference(after), every, first)


def _is_a_difference(group: Atom) -> bool:
    return has(group.parts[0][1:], "-") and not has_separators(group)


def _bracketed(reader: Grammar, head: Atom, group: Atom) -> Term:
    inside, *conditions = split(group.parts[0], ["|", ";"])
    after_semicolon = split(group.parts[0], [";"])[1:]
    if any(relates(part) or spell(part)[:1].isupper() for part in after_semicolon):
        raise Unreadable(_UNREAD_CONDITION)  # E[X; A] may be the mean of X on A
    if group.sub and not head.sub and is_bracket(group.sub[-1]):  # E[x]_{q(x)}
        head, group = replace(head, sub=group.sub), replace(group, sub=None)
    if group.sup and not group.sub and not conditions and _has_its_power_inside(reader, group):
        arguments = [reader.scripted(reader.expression(inside), group)]
        group = replace(group, sup=None, primes=0)
    else:
        arguments = reader.items(inside)
    term = _moment(reader, head, arguments, with_commas(conditions), group.core_end)
    return reader.scripted(term, group, head.start)


def _has_its_power_inside(reader: Grammar, group: Atom) -> bool:
    """`E(X - m)^2` is likely a mean square, and `E[X]^2` the square of a mean."""
    inner = group.parts[0]
    if len(inner) == 1 or has_separators(group) or not spell(group.sup).isalnum():
        return False
    if spell(group.sup) in TRANSPOSES:
        return False
    centred = any(letter(atom) in ("E", r"\mu") for atom in inner[1:])
    likely = has(inner[1:], "-", "+") and (group.text == "()" or centred)
    inside, outside = (f"a power stands {side} an expectation" for side in ("inside", "outside"))
    return reader.either(likely, inside, outside)


def _moment(reader: Grammar, head: Atom, arguments: list[Term], given: Atoms, end: int) -> Term:
    build = _MOMENTS.get((letter(head), len(arguments)))
    if head.sup and not (spell(head.sup).isdecimal() or spell(head.sup) in ("-1", "T", r"\top")):
        raise Unreadable("a superscript on an expectation is not read")
    if build is None:
        raise Unreadable(f"{letter(head)} has the wrong number of arguments")
    term = _under(reader, build(*arguments), head.sub) if head.sub else build(*arguments)
    term = _held(reader, term, given).at((head.start, end))
    return reader.raised(term, head.sup, (head.start, end)) if head.sup else term


def _under(reader: Grammar, moment: Term, sub: Atoms) -> Term:
    """Under a stated distribution, a variance is spelled out in expectations."""
    if moment.op == "expect":
        return _averaged(reader, moment.args[0], sub)
    if moment.op not in ("variance", "covariance"):
        raise Unreadable("a subscript on this moment is not read")
    mean = _averaged(reader, call("add", *moment.args, ZERO), sub)
    if mean.op == "expect":
        return call(moment.op, *moment.args, *mean.args[1:])
    return _in_means(moment, lambda body: _averaged(reader, body, sub))


def _in_means(moment: Term, mean: Callable[[Term], Term]) -> Term:
    match moment:
        case Call("expect", (x,)):
            return mean(x)
        case Call("variance", (x,)):
            return mean(x**2) - mean(x) ** 2
        case Call("covariance", (x, y)):
            return mean(x * y) - mean(x) * mean(y)
    raise Unreadable(_UNREAD_CONDITION)


def _held(reader: Grammar, moment: Term, given: Atoms) -> Term:
    """The moment given `Y`, `Y = y`, or an event such as `Y_i > 0`."""
    if not given:
        return moment
    if moment.op not in ("expect", "variance", "covariance"):
        raise Unreadable(_UNREAD_CONDITION)
    pieces = [given] if has(given, r"\dots") else list(filter(None, split(given, [","])))
    if len(pieces) > MOST_BOUND:
        raise Unreadable(_UNREAD_CONDITION)
    variables: list[Term] = []
    values: list[tuple[Term, Term]] = []
    happened: list[Term] = []
    for piece in pieces:
        sides = split(piece, ["="])
        if not probabilities.is_event(reader, piece) and len(sides) == 1:
            variables += map(_root, reader.items(piece))
        elif len(sides) == 2 and isinstance(variable := reader.expression(sides[0]), Sym):
            variables.append(variable)
            values.append((variable, reader.expression(sides[1])))
        else:
            happened.append(events.event(reader, piece))
    if not all(name_of(family_of(variable)) for variable in variables):
        raise Unreadable(_UNREAD_CONDITION)
    if happened:
        inside = call("indicator", call("and", *happened))
        chance = call("expect", inside, *variables)
        term = _in_means(moment, lambda body: call("expect", inside * body, *variables) / chance)
    else:
        term = call(moment.op, *moment.args, *variables)
    for variable, value in values:
        term = call("at", variable, value, term)
    return term


def _root(held: Term) -> Term:
    """To be given a variance is to be given its root."""
    is_variance = held.op == "pow" and name_of(held.args[0]).startswith(r"\sigma")
    return held.args[0] if is_variance else held


def _averaged(reader: Grammar, body: Term, sub: Atoms | None) -> Term:
    """An expectation under the distribution in its subscript: `q`, `q(z)` or `z \\sim q`."""
    if not sub:
        return call("expect", body)
    *drawn, source = split(sub, [r"\sim"])
    variables = reader.items(drawn[0]) if drawn else []
    if not source:
        raise Unreadable("the distribution of an expectation is missing")
    weight = _weight(reader, source, drawn[0] if drawn else [], body)
    if weight is None:
        own, given, *_ = *split(source, ["|"]), []
        if given:
            return _held(reader, call("expect", body), given)
        return call("expect", body, *_not_averaged(reader, body, sub, drawn[0] if drawn else own))
    term = weight.at(None) * body
    for variable in variables or _variables_of(weight):
        term = bind("integral", _integrated(variable, weight), SUPPORT, term)
    return term


def _not_averaged(reader: Grammar, body: Term, sub: Atoms, own: Atoms) -> list[Term]:
    """The Y of `E_X[f(X, Y)]`, if the formula also has an `E_Y`. A subscript that differs from
    another in the formula, and names no variable in the body, holds something unknown fixed."""
    reader.doubt("the subscript of an expectation changes its meaning")
    if not (others := probabilities.contrasted(reader, sub)):
        return []
    names = {atom.text for atom in own if not atom.sign}
    if not all(atom.bare for atom in own) or not names <= free_symbols(body).keys():
        return [Sym(rf"\mathcal{{F}}_{{{spell(sub)}}}")]
    exposed = rewrite(body, lambda part: ZERO if part.op in ("expect", "variance") else part)
    return [symbol for name, symbol in free_symbols(exposed).items() if name in others - names]


def _weight(reader: Grammar, source: Atoms, drawn: Atoms, body: Term) -> Term | None:
    """The density that a subscript names. None if it only names variables."""
    variables = reader.items(drawn)
    if _lists_a_density(reader, source, body):
        return probabilities.between_brackets(reader, source)
    if law := distributions.distribution(reader, source):
        others = [s for name, s in free_symbols(body).items() if name not in free_symbols(law)]
        if len(variables or others) != 1:
            raise Unreadable(_UNCLEAR_VARIABLE)
        return call("density", law, *(variables or others))
    if len(source) == 1 and letter(source[0]) in probabilities.LETTERS:
        return _density_named(reader, source[0], variables, body)
    if len(source) == 2 and is_bracket(source[1]) and has(source[1].parts[0][:1], r"\cdot"):
        source = [source[0], replace(source[1], parts=[drawn + source[1].parts[0][1:]])]
    return reader.expression(source) if any(map(is_bracket, source)) else None


def _lists_a_density(reader: Grammar, source: Atoms, body: Term) -> bool:
    """As `z | x` does, where the body has a density of z, which is then a value."""
    own, *given = split(source, ["|"])
    values = {part.args[1] for part in subterms(body) if part.op == "outcome"}
    small = all(atom.sign or letter(atom).islower() for atom in own)
    return len(given) == 1 and small and set(reader.items(own)) <= values


def _density_named(reader: Grammar, head: Atom, variables: list[Term], body: Term) -> Term | None:
    """A bare `q` takes the arguments that it has in the body, or else at its nearest use."""
    used = probabilities.as_used(reader, head)
    label = used.args[0] if used else probabilities.label_of(head)
    written = (part for part in subterms(body) if part.op == "conditional")
    found = next((part for part in written if part.args[0] == label), used)
    if variables and (not found or _variables_of(found) != variables):
        return probabilities.density_of(reader, probabilities.label_of(head), variables, [])
    return found


def _variables_of(weight: Term) -> list[Term]:
    densities = (part for part in subterms(weight) if part.op == "conditional")
    values = [outcome.args[1] for density in densities for outcome in density.args[1].args]
    if not values and weight.op in ("apply", "density"):
        values = list(weight.args[1:2])
    if not values:
        raise Unreadable(_UNCLEAR_VARIABLE)
    return list(dict.fromkeys(values))


def _integrated(variable: Term, weight: Term) -> Term:
    """Under a product of the densities of its members, a whole family is integrated out."""
    if variable.op != "index" or free_symbols(variable).keys() <= free_symbols(weight).keys():
        return variable
    if weight.op != "product" or weight.args[1].args[:1] != (ONE,):
        raise Unreadable("the variables of an expectation are not clear")
    return variable.args[0]
