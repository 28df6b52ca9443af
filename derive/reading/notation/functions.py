"""Functions that everyone knows by name: log, trace, Gamma and their like."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive.reading.notation import calls
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.products import entrywise, touches
from derive.reading.notation.punctuation import has_separators, is_bracket, unscripted
from derive.reading.notation.symbols import letter, spell, stem
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, split
from derive.terms import PI, Num, Term, call, free_symbols, subterms
from derive.terms.complex import IMAGINARY_PART, REAL_PART
from derive.terms.operators import FUNCTIONS

Build = Callable[..., Term]


def _op(name: str) -> Build:
    return partial(call, name)


def _in_degrees(name: str) -> Build:
    return lambda angle: call(name, angle * PI / 180)


def _to_degrees(arc: Build) -> Build:
    return lambda ratio: arc(ratio) * 180 / PI


_log = _op("log")
_LOGARITHMS = ("log", "ln", "lg")
_ANGULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
# Words that take one argument, with or without brackets.
_OPERATORS: dict[str, Build] = {
    **{name: _op(name) for name, row in FUNCTIONS.items() if row.latex == "\\" + name},
    **{name: _op(name) for name in ("det", "vec", "erf", "abs")},
    **dict.fromkeys(_LOGARITHMS, _log),
    **dict.fromkeys(["tr", "Tr", "trace", "Trace"], _op("trace")),
    **dict.fromkeys(["rank", "rk"], _op("rank")),
    **dict.fromkeys(["sign", "sgn"], _op("sign")),
    **dict.fromkeys(["diag", "Diag"], lambda x: call("diag", entrywise(x))),
    **dict.fromkeys(["sigmoid", "expit", "sigm"], _op("sigmoid")),
    "cot": lambda x: call("cos", x) / call("sin", x),
    "sec": lambda x: 1 / call("cos", x),
    "csc": lambda x: 1 / call("sin", x),
    **{f"a{name}": _op(f"arc{name}") for name in _ANGULAR[:3]},
    **dict.fromkeys(["asinh", "arsinh", "arcsinh"], lambda x: _log(x + call("sqrt", x**2 + 1))),
    **dict.fromkeys(["acosh", "arcosh", "arccosh"], lambda x: _log(x + call("sqrt", x**2 - 1))),
    **dict.fromkeys(["atanh", "artanh", "arctanh"], lambda x: _log((1 + x) / (1 - x)) / 2),
    **dict.fromkeys(["acoth", "arcoth"], lambda x: _log((x + 1) / (x - 1)) / 2),
    "coth": lambda x: 1 / call("tanh", x),
    "sech": lambda x: 1 / call("cosh", x),
    "csch": lambda x: 1 / call("sinh", x),
    "softplus": lambda x: call("log", 1 + call("exp", x)),
    **dict.fromkeys(["ReLU", "relu", "RELU"], lambda x: call("max", x, 0)),
    "Re": partial(call, "apply", REAL_PART),
    "Im": partial(call, "apply", IMAGINARY_PART),
    "erfc": lambda x: 1 - call("erf", x),
    "logit": lambda p: call("log", p / (1 - p)),
}
# The names that other countries and typists give them.
_SYNONYMS = {
    "sen": "sin", "tg": "tan", "ctg": "cot", "cotg": "cot", "cosec": "csc", "arctg": "arctan",
    "sh": "sinh", "ch": "cosh", "Det": "det",
}  # fmt: skip
_OPERATORS |= {synonym: _OPERATORS[name] for synonym, name in _SYNONYMS.items()}
_INVERSES = {
    **{name: _op(f"arc{name}") for name in _ANGULAR[:3]},
    "erf": _op("erfinv"),
    "logit": _op("sigmoid"),
    **dict.fromkeys(["sigmoid", "expit"], _OPERATORS["logit"]),
}
_ARCS = ("arcsin", "arccos", "arctan")
ANGLE_IN_DEGREES = "the angle that it finds is in degrees"
_DEGREES = "angles are in degrees"
_RIGHT_ANGLES = [Num(Fraction(90 * turns)) for turns in (1, 2, 3, 4)]
# What an operator may also mean when its argument is a number from ten up.
_OF_A_NUMBER: dict[str, tuple[str, Build]] = {
    "log": ("the logarithm is to base 10", lambda x: call("log", x) / call("log", 10)),
    **{name: (_DEGREES, _in_degrees(name)) for name in ("sin", "cos", "tan")},
}
_OWN_GAMMA = r"$\Gamma$ is not the gamma function"
# Letters that name a function when they are called with this many arguments.
_LETTERS = {(r"\Gamma", 1): "gamma", ("B", 2): "beta_function", (r"\gamma", 2): "lower_gamma"}


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    head, group = atoms[place], following(atoms, place)
    if _is_operator(head):
        return _operator(reader, atoms, place)
    if group and is_bracket(group) and (value := _known_call(reader, head, group)):
        return reader.called(value, head, group), place + 2
    return None


def _is_operator(atom: Atom) -> bool:
    return atom.kind == "word" and atom.text in _OPERATORS


def _operator(reader: Grammar, atoms: Atoms, place: int) -> Read:
    head, group = atoms[place], _own_brackets(reader, atoms, place)
    angle = group.parts[0] if group else atoms[place + 1 : place + 2]
    if head.text in _ANGULAR and len(angle) == 1 and spell(angle[0].sup) == r"\circ":
        argument, end = reader.expression([replace(angle[0], sup=None)]) * PI / 180, place + 2
    elif group is None:
        argument, end = reader.tight_product(atoms, place + 1, partial(_takes, reader, head))
        if head.text in _ANGULAR and _is_divided_inside(reader, argument, atoms[end : end + 2]):
            divisor, end = reader.factor(atoms, end + 1)
            argument /= divisor
    elif head.text == "det" or (head.text == "diag" and has_separators(group)):
        argument, end = reader.expression([unscripted(group)]), place + 2
    else:
        argument, end = reader.expression(group.parts[0]), place + 2
    span = (head.start, group.core_end if group else atoms[end - 1].end)
    inverted = spell(head.sup) == "-1"
    if inverted and head.text not in _INVERSES:
        raise Unreadable(f"the inverse of {head.text} is not read")
    build = _INVERSES[head.text] if inverted else _meaning(reader, head, argument)
    if not (free_symbols(argument) or head.primes) and build(argument).op in _ARCS:
        build = _to_degrees(build) if reader.choose(ANGLE_IN_DEGREES) else build
    if head.primes:
        slope = calls.differentiated(build(calls.DUMMY), calls.DUMMY, head.primes)
        term: Term = call("at", calls.DUMMY, argument, slope)
    else:
        term = reader.complex(build(argument)) if head.text in ("Re", "Im") else build(argument)
    term = _in_its_base(reader, head, term).at(span)
    if head.sup and not inverted:
        term = reader.raised(term, head.sup, span)
    return (reader.scripted(term, group, head.start) if group else term), end


def _takes(reader: Grammar, head: Atom, factor: Atom) -> bool:
    """Whether an argument without brackets goes on over this factor: `\\sin 2x`, `\\log p\\, q`."""
    if head.text in _LOGARITHMS and factor.text in ("exp", r"\prod"):  # as in a log density
        return not reader.choose("a function takes one factor only")
    if not touches(factor) or (letter(factor) == "d" and factor.kind == "word"):
        return False
    holds_a_function = is_bracket(factor) and any(map(_is_operator, factor.parts[0]))
    ends_an_angle = (holds_a_function or factor.text == r"\frac") and head.text in _ANGULAR
    is_apart = factor.space > 3 or ends_an_angle
    if is_apart or (factor.text == "d" and factor.bare):
        return reader.choose("a function takes all the factors after it")
    return not reader.choose("a function takes one factor only")


def _is_divided_inside(reader: Grammar, angle: Term, after: Atoms) -> bool:
    """`\\sin \\pi/2` is the sine of a fraction, and `\\sin x/2` may be."""
    if [atom.sign or atom.kind for atom in after] != ["/", "number"]:
        return False
    likely = not free_symbols(angle)
    return reader.either(likely, "a slash divides the angle", "a slash divides the function")


def _own_brackets(reader: Grammar, atoms: Atoms, place: int) -> Atom | None:
    """The brackets around an operator's whole argument. In `\\log (a)^2` and `\\log (a) b` they
    may be only its start."""
    group, after = following(atoms, place), following(atoms, place + 1)
    if not group or not (is_bracket(group) or (group.kind == "group" and not group.text)):
        return None
    if after and after.sign == "!":
        return None
    logarithm = atoms[place].text in _LOGARITHMS
    if not group.bare:
        goes_on = logarithm != reader.choose("a power stands on the other side of a function")
    elif logarithm and after and touches(after):
        goes_on = reader.choose("a logarithm reaches past its bracket")
    else:
        goes_on = False
    return None if goes_on else group


def _meaning(reader: Grammar, head: Atom, argument: Term) -> Build:
    large = isinstance(argument, Num) and argument.value >= 10
    shifted = argument.op == "add" and any(part in _RIGHT_ANGLES for part in subterms(argument))
    if shifted and head.text in _ANGULAR:
        reader.doubt(_DEGREES)
    if large and head.text in _OF_A_NUMBER and not head.sub:
        reading, build = _OF_A_NUMBER[head.text]
        if reader.choose(reading):
            return build
    return _OPERATORS[head.text]


def _in_its_base(reader: Grammar, head: Atom, value: Term) -> Term:
    if head.text == "lg" and not head.sub:
        return value / _log(10 if reader.choose(r"$\lg$ is to base 10") else 2)
    if head.text != "log":
        if head.sub:
            raise Unreadable(f"a subscript on {head.text} is not read")
        return value
    base = reader.expression(head.sub) if head.sub else _usual_base(reader)
    return value / call("log", base) if base else value


def _usual_base(reader: Grammar) -> int | None:
    vocabulary = reader.vocabulary
    base = vocabulary.log_base or (2 if vocabulary.speaks_of("bits") else None)
    if not base:
        return None
    if vocabulary.log_base and not vocabulary.speaks_of("natural logarithm"):
        return base
    return base if reader.choose(f"the logarithm is to base {base}") else None


def _known_call(reader: Grammar, head: Atom, group: Atom) -> Term | None:
    name, inner = letter(head), group.parts[0]
    if head.primes or head.sup or head.bold or not name:
        return None
    if name.lower() == "softmax" and len(arguments := reader.items(inner)) == 1:
        weights = call("softmax", *arguments)
        return call("index", weights, reader.expression(head.sub)) if head.sub else weights
    if head.kind == "word" and name in ("max", "min") and not head.sub:
        return _extreme(name, reader.items(inner))
    if head.kind == "letter" and stem(head) in reader.operands and not has_separators(group):
        return None
    if name == r"\Gamma" and head.sub:
        return call("multigamma", reader.expression(head.sub), reader.expression(inner))
    pieces = split(inner, [",", ";"])
    op = _LETTERS.get((name, len(pieces))) if not has(inner, "|") else None
    if op is None or head.sub or not _is_special(reader, op, head):
        return None
    return call(op, *map(reader.expression, pieces))


def _is_special(reader: Grammar, op: str, head: Atom) -> bool:
    """Authors also give these letters to functions of their own, such as an autocovariance."""
    vocabulary = reader.vocabulary
    if op == "gamma":
        return not (vocabulary.speaks_of("autocovariance") and reader.choose(_OWN_GAMMA))
    if op == "lower_gamma":
        return vocabulary.speaks_of("incomplete gamma")
    return (
        head.kind == "word"
        or vocabulary.speaks_of("beta function")
        or r"\Gamma" in vocabulary.stems
    )


def _extreme(name: str, arguments: list[Term]) -> Term:
    """`\\max(a, b)`, or `\\max(x_1, \\dots, x_n)`."""
    if not arguments or (len(arguments) == 1 and arguments[0].op != "array"):
        raise Unreadable(f"it is not clear over what {name} is taken")
    each = [call(f"{name}imum", *term.args) if term.op == "array" else term for term in arguments]
    return call(name, *each) if each[1:] else each[0]
