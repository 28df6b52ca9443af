"""Expectations, variances and their kin, with what they are conditioned on and drawn from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from derive.reading.notation import laws, probabilities
from derive.reading.notation.binders import bind, family_of
from derive.reading.notation.punctuation import (
    has_separators,
    is_bracket,
)
from derive.reading.notation.symbols import (
    letter,
    stem,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, split
from derive.terms import (
    ONE,
    SUPPORT,
    ZERO,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    subterms,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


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


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom, after = atoms[place], following(atoms, place)
    if atom.text == r"\langle\rangle" and not has_separators(atom):
        mean = _averaged(reader, reader.expression(atom.parts[0]), atom.sub)
        return reader.scripted(mean.at((atom.start, atom.end)), replace(atom, sub=None)), place + 1
    if not after or letter(atom) not in _NAMES or not _is_moment(reader, atom, after):
        return None
    if is_bracket(after):
        return _bracketed(reader, atom, after), place + 2
    body, end = reader.product(atoms, place + 1)
    return _moment(reader, atom, [body], [], atoms[end - 1].end), end


def _is_moment(reader: Reader, head: Atom, after: Atom) -> bool:
    """A plain E or V may as well be a matrix, an energy or a volume."""
    name, upright, vocabulary = letter(head), head.kind == "word", reader.vocabulary
    if head.primes:
        return False
    if len(name) > 1 or head.text.startswith(r"\mathbb"):
        return after.sign in ("", r"\sum", r"\prod")
    if name == "C" or not is_bracket(after) or (not upright and stem(head) in reader.operands):
        return name == "E" and upright and not after.sign
    if name == "V":
        return upright or after.text == "[]"
    spelt_otherwise = r"\mathbb{E}" in vocabulary.stems or "E" in vocabulary.words
    likely = vocabulary.speaks_of_expectation and not spelt_otherwise
    return upright or head.bold or after.text != "()" or likely


def _bracketed(reader: Reader, head: Atom, group: Atom) -> Term:
    inside, given, *_ = *split(group.parts[0], ["|"]), []
    if group.sub and not head.sub and is_bracket(group.sub[-1]):  # E[x]_{q(x)}
        head, group = replace(head, sub=group.sub), replace(group, sub=None)
    if not group.bare and len(inside) > 1 and reader.choose("a power stands inside an expectation"):
        arguments = [reader.scripted(reader.expression(inside), group)]
        group = replace(group, sup=None)
    else:
        arguments = reader.items(inside)
    term = _moment(reader, head, arguments, given, group.core_end)
    return reader.scripted(term, group, head.start)


def _moment(reader: Reader, head: Atom, arguments: list[Term], given: Atoms, end: int) -> Term:
    build = _MOMENTS.get((letter(head), len(arguments)))
    if build is None:
        raise Unreadable(f"{letter(head)} has the wrong number of arguments")
    term = _under(reader, build(*arguments), head.sub) if head.sub else build(*arguments)
    term = _held(reader, term, given).at((head.start, end))
    return reader.raised(term, head.sup, (head.start, end)) if head.sup else term


def _under(reader: Reader, moment: Term, sub: Atoms) -> Term:
    """A variance under a stated distribution is spelled out in expectations."""
    x = moment.args[0]
    if moment.op == "expect":
        return _averaged(reader, x, sub)
    if moment.op != "variance" or _averaged(reader, ZERO, sub).op == "expect":
        return moment
    return _averaged(reader, x**2, sub) - _averaged(reader, x, sub) ** 2


def _held(reader: Reader, moment: Term, given: Atoms) -> Term:
    """The moment given `Y`, or `Y = y`."""
    if has(given, r"\dots"):
        conditions = [[item] for item in reader.items(given)]
    else:
        pieces = filter(None, split(given, [","]))
        conditions = [list(map(reader.expression, split(piece, ["="]))) for piece in pieces]
    held = [_root(sides[0]) for sides in conditions]
    if not held:
        return moment
    named = all(name_of(family_of(variable)) for variable in held)
    if not named or moment.op not in ("expect", "variance", "covariance"):
        raise Unreadable(_UNREAD_CONDITION)
    term = call(moment.op, *moment.args, *held)
    for variable, value in (sides for sides in conditions if len(sides) == 2):
        if not isinstance(variable, Sym):
            raise Unreadable(_UNREAD_CONDITION)
        term = call("at", variable, value, term)
    return term


def _root(held: Term) -> Term:
    """To be given a variance is to be given its root."""
    is_variance = held.op == "pow" and name_of(held.args[0]).startswith(r"\sigma")
    return held.args[0] if is_variance else held


def _averaged(reader: Reader, body: Term, sub: Atoms | None) -> Term:
    """An expectation under the distribution in its subscript: `q`, `q(z)` or `z \\sim q`."""
    if not sub:
        return call("expect", body)
    *drawn, source = split(sub, [r"\sim"])
    variables = reader.items(drawn[0]) if drawn else []
    if not source:
        raise Unreadable("the distribution of an expectation is missing")
    weight = _weight(reader, source, variables, body)
    if weight is None:
        _, given, *_ = *split(source, ["|"]), []
        return _held(reader, call("expect", body), given)
    term = weight.at(None) * body
    for variable in variables or _variables_of(weight):
        term = bind("integral", _integrated(variable, weight), SUPPORT, term)
    return term


def _weight(reader: Reader, source: Atoms, variables: list[Term], body: Term) -> Term | None:
    """The density that a subscript names. None if it only names variables."""
    if law := laws.distribution(reader, source):
        others = [s for name, s in free_symbols(body).items() if name not in free_symbols(law)]
        if len(variables or others) != 1:
            raise Unreadable(_UNCLEAR_VARIABLE)
        return call("density", law, *(variables or others))
    if len(source) == 1 and letter(source[0]) in probabilities.LETTERS:
        return _density_named(reader, source[0], variables, body)
    return reader.expression(source) if any(map(is_bracket, source)) else None


def _density_named(reader: Reader, head: Atom, variables: list[Term], body: Term) -> Term | None:
    """A bare `q` takes the arguments that it has in the body, or else at its first use."""
    label = probabilities.label_of(head)
    if variables:
        return probabilities.density_of(reader, label, variables, [])
    for part in subterms(body):
        if part.op == "conditional" and part.args[0] == label:
            return part
    brackets = reader.vocabulary.functions.get(stem(head))
    return reader.expression([head, brackets]) if brackets else None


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
