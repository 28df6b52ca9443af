"""Expectations, probabilities, named distributions, events and the sets in them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.reading.notation.binders import bind
from derive.reading.notation.symbols import is_symbol, letter, plain_name, spell, stem, unwrap
from derive.reading.notation.unreadable import Unreadable
from derive.reading.notation.vocabulary import SET_SIGNS, has_separators, is_bracket
from derive.syntax import Atom, Atoms, split, walk
from derive.syntax.spellings import RELATIONS
from derive.terms import (
    INFINITY,
    REALS,
    SUPPORT,
    ZERO,
    Call,
    Label,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


def _correlation(x: Term, y: Term) -> Term:
    return call("covariance", x, y) / call("sqrt", call("variance", x) * call("variance", y))


def _covariance(x: Term, *rest: Term) -> Term:
    return call("covariance", x, *rest) if rest else call("variance", x)


# Each takes its arguments, and then the symbols that are held fixed.
MOMENTS: dict[str, Callable[..., Term]] = {
    **dict.fromkeys(["E", "Ex"], lambda x: call("expect", x)),
    **dict.fromkeys(["Var", "var", "V", "VAR"], lambda x: call("variance", x)),
    **dict.fromkeys(["Cov", "cov", "C", "COV"], _covariance),
    **dict.fromkeys(["Corr", "corr", "Cor", "cor"], _correlation),
    **dict.fromkeys(["SD", "sd", "Std", "std"], lambda x: call("sqrt", call("variance", x))),
}
DENSITIES = ("p", "P", "Pr", "Prob", "q")
OTHER_DENSITIES = ("f", r"\pi", "Q", "g")  # when they are conditioned somewhere, or have a variable
COMPARISONS: dict[str, Callable[[Term, Term], Term]] = {
    "=": lambda a, b: call("=", a, b),
    r"\ne": lambda a, b: call("!=", a, b),
    "<": lambda a, b: call("<", a, b),
    ">": lambda a, b: call("<", b, a),
    r"\le": lambda a, b: call("<=", a, b),
    r"\ge": lambda a, b: call("<=", b, a),
}
_SHORT_NAMES = re.compile(
    r"[a-z]|exp|be|po|du|chi\^2"
)  # a distribution only in the right font or place
# The other way to parametrise: which parameter, how it converts, and the reading's name.
_REPARAMETRISED: dict[str, tuple[int, Callable[[Term], Term], str]] = {
    "normal": (1, lambda sd: sd**2, "a normal takes its standard deviation"),
    "gamma_law": (1, lambda scale: 1 / scale, "a gamma takes its scale"),
    "exponential": (0, lambda scale: 1 / scale, "an exponential takes its scale"),
}


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom = atoms[place]
    if atom.text == r"\langle\rangle" and not has_separators(atom):
        mean = _averaged(reader, reader.expression(atom.parts[0]), atom.sub)
        return reader.scripted(mean.at((atom.start, atom.end)), replace(atom, sub=None)), place + 1
    if not is_symbol(atom) or place + 1 == len(atoms):
        return None
    head, group = unwrap(atom), atoms[place + 1]
    if _is_moment(reader, head, group):
        return _moment(reader, atoms, place)
    if not is_bracket(group) or not group.parts[0]:
        return None
    term = (
        _named_density(reader, head, group)
        or _information(reader, head, group)
        or _probability(reader, head, group)
    )
    if term is None:
        return None
    return reader.scripted(term.at((atom.start, group.core_end)), group, atom.start), place + 2


def _is_moment(reader: Reader, head: Atom, after: Atom) -> bool:
    name = letter(head)
    if name not in MOMENTS or head.primes:
        return False
    if len(name) > 1 or head.text.startswith(r"\mathbb"):
        return after.kind != "sign" or after.sign in (r"\sum", r"\prod")
    if (
        name == "C"
        or not is_bracket(after)
        or (head.kind != "word" and stem(head) in reader.operands)
    ):
        return name == "E" and head.kind == "word" and after.kind != "sign"
    if name == "V":
        return after.text == "[]" or head.kind == "word"
    other = r"\mathbb{E}" in reader.vocabulary.stems or "E" in reader.vocabulary.words
    plain = reader.vocabulary.speaks_of_expectation and not other
    return head.kind == "word" or head.bold or after.text != "()" or plain


def _moment(reader: Reader, atoms: Atoms, place: int) -> Read:
    head, group = unwrap(atoms[place]), atoms[place + 1]
    name, end = letter(head), place + 2
    conditions: Atoms = []
    if is_bracket(group):
        inside, *rest = split(group.parts[0], ["|"])
        conditions = rest[0] if rest else []
        if not group.bare and reader.choose("a power stands inside an expectation"):
            arguments, group = (
                [reader.scripted(reader.expression(inside), group)],
                replace(group, sup=None),
            )
        else:
            arguments = reader.items(inside)
    else:
        body, end = reader.product(atoms, place + 1)
        arguments, group = [body], Atom("group", "", head.start, atoms[end - 1].end)
    try:
        term = MOMENTS[name](*arguments)
    except TypeError:
        raise Unreadable(f"{name} has the wrong number of arguments") from None
    if head.sub:
        term = (
            _averaged(reader, arguments[0], head.sub)
            if term.op == "expect"
            else _subscripted(reader, term, head.sub)
        )
    term = _held(reader, term, conditions).at((head.start, group.core_end))
    if head.sup:
        term = reader.raised(term, head.sup, (head.start, group.core_end))
    return reader.scripted(term, group, head.start), end


def _subscripted(reader: Reader, moment: Term, sub: Atoms) -> Term:
    """A variance under a stated distribution is spelled out in expectations."""
    if moment.op != "variance" or _averaged(reader, ZERO, sub).op == "expect":
        return moment
    x = moment.args[0]
    return _averaged(reader, x**2, sub) - _averaged(reader, x, sub) ** 2


def _held(reader: Reader, moment: Term, conditions: Atoms) -> Term:
    points: list[tuple[Term, Term]] = []
    held: list[Term] = []
    for piece in filter(
        None, [] if any(a.sign == r"\dots" for a in conditions) else split(conditions, [","])
    ):
        sides = [reader.expression(side) for side in split(piece, ["="])]
        held.append(sides[0])
        points += [(sides[0], sides[1])] if len(sides) == 2 else []
    held = held or (reader.items(conditions) if conditions else [])
    if not held:
        return moment
    if moment.op not in ("expect", "variance", "covariance") or not all(
        map(name_of, map(whole, held))
    ):
        raise Unreadable("this condition of an expectation is not read")
    term: Term = call(moment.op, *moment.args, *held)
    for variable, value in points:
        if not isinstance(variable, Sym):
            raise Unreadable("this condition of an expectation is not read")
        term = call("at", variable, value, term)
    return term


def whole(term: Term) -> Term:
    """The family that `x_1, ..., x_n` lists."""
    if term.op == "array" and term.args[2].op == "index" and term.args[2].args[1:] == term.args[:1]:
        return term.args[2].args[0].at(term.span)
    return term


def _averaged(reader: Reader, body: Term, sub: Atoms | None) -> Term:
    """An expectation under the distribution in its subscript."""
    if not sub:
        return call("expect", body)
    *drawn, source = split(sub, [r"\sim"])
    variables = reader.items(drawn[0]) if drawn else []
    if not source:
        raise Unreadable("the distribution of an expectation is missing")
    if named := distribution(reader, source):
        variables = variables or [
            s for n, s in free_symbols(body).items() if n not in free_symbols(named)
        ]
        if len(variables) != 1:
            raise Unreadable("the variable of an expectation is not clear")
        weight: Term = call("density", named, variables[0])
    elif len(source) == 1 and letter(source[0]) in (*DENSITIES, *OTHER_DENSITIES):
        brackets = reader.vocabulary.functions.get(stem(source[0]))
        label = _label(reader, source[0])
        used = [t for t in subterms(body) if t.op == "conditional" and t.args[0] == label]
        if variables:
            weight = call(
                "conditional",
                label,
                call("tuple", *(_outcome(reader, v, v) for v in variables)),
                call("tuple"),
            )
        elif used or brackets:
            weight = used[0] if used else reader.expression([source[0], *filter(None, [brackets])])
        else:
            return call("expect", body)
    elif not any(map(is_bracket, source)):
        return _held(
            reader,
            call("expect", body),
            split(source, ["|"])[1:][0] if any(a.sign == "|" for a in source) else [],
        )
    else:
        weight = reader.expression(source)
    outcomes = [
        o.args[1] for t in subterms(weight) if t.op == "conditional" for o in t.args[1].args
    ]
    outcomes = outcomes or (list(weight.args[1:2]) if weight.op in ("apply", "density") else [])
    variables = variables or list(dict.fromkeys(outcomes))
    if not variables:
        raise Unreadable("the variable of an expectation is not clear")
    term = weight.at(None) * body
    for variable in variables:
        if (
            variable.op == "index"
            and variable.args[1:]
            and free_symbols(variable).keys() - free_symbols(weight).keys()
        ):
            if weight.op != "product" or weight.args[1].args[:1] != (Num(1),):
                raise Unreadable("the variables of an expectation are not clear")
            variable = variable.args[0]
        term = bind("integral", variable, SUPPORT, term)
    return term


def _law_named(name: str, count: int) -> str | None:
    fitting = (
        key
        for key, row in DISTRIBUTIONS.items()
        if name in row.names and len(row.parameters) == count
    )
    return next(fitting, None)


def _law_name(head: Atom) -> str:
    return (letter(head).lstrip("\\") + ("^" + spell(head.sup) if head.sup else "")).lower()


def _law(reader: Reader, key: str, parameters: list[Term]) -> Term:
    if key == "uniform" and reader.vocabulary.discrete_uniform:
        key = "discrete_uniform"
    if key in _REPARAMETRISED:
        place, convert, other = _REPARAMETRISED[key]
        squared = key == "normal" and any(
            part.op in ("pow", "identity") for part in subterms(parameters[1])
        )
        if not squared and parameters[place] != Num(1) and reader.choose(other):
            parameters[place] = convert(parameters[place])
    return call(key, *parameters)


def distribution(reader: Reader, atoms: Atoms, by_itself: bool = False) -> Term | None:
    """`N(m, v)`, `\\chi^2_k` and their like, with no value."""
    *names, last = atoms
    if last.kind == "letter" and last.sub and not names:
        names, parameters = [last], last.sub
    elif (
        is_bracket(last)
        and last.bare
        and names
        and not any(a.sign in ("|", ";") for a in last.parts[0])
    ):
        parameters = last.parts[0]
    else:
        return None
    name = "".join(_law_name(atom) if atom.kind != "sign" else atom.text for atom in names)
    if not any(name in row.names for row in DISTRIBUTIONS.values()):
        return None
    if (
        by_itself
        and (_SHORT_NAMES.fullmatch(name) or names[0].text[0] == "\\")
        and name not in ("n", "lnn")
    ):
        return None
    if by_itself and names[0].text == "n":
        return None
    values = reader.items(parameters)
    if len(values) > 2 and name in DISTRIBUTIONS["dirichlet"].names:
        values = [call("matrix", *(call("tuple", value) for value in values))]
    key = _law_named(name, len(values))
    return _law(reader, key, values).at((atoms[0].start, last.end)) if key else None


def _named_density(reader: Reader, head: Atom, group: Atom) -> Term | None:
    name = _law_name(head)
    if not has_separators(group) or not any(name in row.names for row in DISTRIBUTIONS.values()):
        return None
    fancy = head.text.startswith(r"\mathcal") or head.kind == "word" or name in ("n", "chi^2")
    if (_SHORT_NAMES.fullmatch(name) or head.kind == "letter") and not (fancy and head.text != "n"):
        return None
    values = reader.items(group.parts[0])
    barred = any(atom.sign in ("|", ";") for atom in group.parts[0])
    if not barred and (key := _law_named(name, len(values))):
        return _law(reader, key, values)  # its variable is the one on the other side
    key = _law_named(name, len(values) - 1)
    return call("density", _law(reader, key, values[1:]), values[0]) if key else None


def _information(reader: Reader, head: Atom, group: Atom) -> Term | None:
    """Entropy, mutual information and divergence; `definitions.py` spells them out."""
    name, inner = letter(head), group.parts[0]
    sides = split(inner, [r"\|"])
    if "KL" in name + spell(head.sub or []) or (name == "D" and len(sides) == 2):
        sides = sides if len(sides) == 2 else split(inner, [",", "|", ";"])
        if len(sides) != 2:
            raise Unreadable("a divergence needs two distributions")
        return call(
            "divergence", *(distribution(reader, side) or reader.expression(side) for side in sides)
        )
    if (
        name not in ("H", "h", "I")
        or head.sub
        or (
            head.kind != "word" and head.text[0] != "\\" and not reader.vocabulary.speaks_of_entropy
        )
    ):
        return None
    of, *given = split(inner, ["|"])
    variables, held = reader.items(of), reader.items(given[0]) if given else []
    if not all(
        isinstance(v, Sym) and v.name[0].isupper() and v.name[0] not in "PQ"
        for v in variables + held
    ):
        return None
    base = reader.vocabulary.entropy_base
    unit = call("log", reader.expression(base)) if base else Num(1)

    def entropy(*members: Term) -> Term:
        return call("entropy", call("tuple", *members), call("tuple", *held), unit.at(None))

    if name != "I":
        return entropy(*variables)
    return call("information", entropy(variables[0]), entropy(variables[-1]), entropy(*variables))


def _label(reader: Reader, head: Atom) -> Term:
    name = letter(head) if letter(head) in (*DENSITIES, *OTHER_DENSITIES) else stem(head)
    marks = spell(head.sub or []) if head.sub and not _names_variables(head.sub) else ""
    return Label(name + "'" * head.primes + f"_{{{marks}}}" * bool(marks) + spell(head.sup or []))


def _names_variables(sub: Atoms) -> bool:
    return all(a.sign in (",", "|") or (a.kind == "letter" and a.text[0].isupper()) for a in sub)


def _probability(reader: Reader, head: Atom, group: Atom) -> Term | None:
    name, inner = letter(head), group.parts[0]
    name = name[-2] if re.fullmatch(r"\\(?:hat|bar|tilde)\{[pPq]\}", name) else name
    variables = head.sub if head.sub and _names_variables(head.sub) else None
    stated = any(atom.sign in RELATIONS or atom.sign in SET_SIGNS for atom in inner)
    if (
        name == "F"
        and variables
        and len(variables) == 1
        and not head.sup
        and not head.primes
        and not has_separators(group)
    ):
        return call("distribution_function", reader.expression(variables), reader.expression(inner))
    conditioned = name in reader.vocabulary.conditioned or (name == "f" and bool(variables))
    if head.primes or not (name in DENSITIES or (name in OTHER_DENSITIES and conditioned)):
        return None
    if not stated and (
        spell(head.sup or []) == "-1" or not reader.is_call(head, replace(group, text="()"))
    ):
        return None
    members = reader.vocabulary.subscript(stem(head), head.sub)[1] if head.sub else []
    if members and not any(atom.sign == "|" for atom in inner) and name not in ("p", "q"):
        return None
    of, *rest = split(inner, ["|", ";"])
    given = [atom for part in rest for atom in (*part, Atom("sign", ",", 0, 0))][:-1]
    if any(_is_event(part, reader.vocabulary.events) for part in (of, given)):
        return _chance(reader, of, given)
    named = [reader.items(part) for part in split(variables, ["|"])] if variables else []
    if len(named) == 1 and len(named[0]) == 1 and len(variables or []) == 2:
        named = [[reader.expression([atom]) for atom in variables or []]]
    outcomes = [
        _outcomes(reader, part, names)
        for part, names in zip((of, given), [*named, [], []], strict=False)
    ]
    labels = [(outcome.args[0], outcome.args[2:]) for part in outcomes for outcome in part]
    if len(set(labels)) < len(labels):
        return None  # a kernel such as q(x' | x)
    if members:  # one of a family of densities
        own = [index for outcome in outcomes[0] for index in outcome.args[2:]]
        indices = [index for part in members if (index := reader.expression(part)) not in own]
        outcomes[1] += [
            call("outcome", Label(f"?member{n}"), index) for n, index in enumerate(indices)
        ]
        head = replace(head, sub=[Atom("sign", r"\cdot", 0, 0)])
    elif head.sub and not variables and head.sub[0].text[0] == "\\" and is_symbol(head.sub[0]):
        outcomes[1] += [_outcome(reader, v, v) for v in reader.items(head.sub)]
        head = replace(head, sub=None)
    return call(
        "conditional", _label(reader, head), *(Call("tuple", tuple(part)) for part in outcomes)
    )


def _is_event(atoms: Atoms, events: set[str]) -> bool:
    """Anything but a list of values, or of variables with their values."""
    computed = any(a.sign == "=" for a in atoms) and any(
        a.sign in ("+", "-") for a in split(atoms, ["="])[0]
    )
    named = any(a.sign in SET_SIGNS or a.text in events for a in walk(atoms) if a.kind != "word")
    return computed or named or any(a.sign in RELATIONS and a.sign != "=" for a in atoms)


def membership(reader: Reader, atoms: Atoms) -> Term | None:
    """A set that is built from events, as its indicator."""
    if any(atom.sign in SET_SIGNS for atom in atoms):
        return call("indicator", event(reader, atoms), span=(atoms[0].start, atoms[-1].end))
    return None


def _chance(reader: Reader, of: Atoms, given: Atoms) -> Term:
    def chance(*events: Atoms) -> Term:
        return call("expect", call("indicator", call("and", *(event(reader, e) for e in events))))

    return chance(of, given) / chance(given) if given else chance(of)


def _outcomes(reader: Reader, atoms: Atoms, variables: list[Term]) -> list[Term]:
    if not atoms:
        return []
    if not any(atom.sign == "=" for atom in atoms):
        values = reader.items(atoms)
        names = variables if len(variables) == len(values) else values
        return [
            _outcome(reader, name, value, place)
            for place, (name, value) in enumerate(zip(names, values, strict=True))
        ]
    found: list[Term] = []
    loose: Atoms = []
    for piece in split(atoms, [","]):
        sides = split(piece, ["="])
        if len(sides) == 2:
            found.append(_outcome(reader, reader.expression(sides[0]), reader.expression(sides[1])))
        elif len(sides) > 2:
            raise Unreadable("a chain of equations is not read as an outcome")
        else:
            loose += [*piece, Atom("sign", ",", 0, 0)]
    return found + _outcomes(reader, loose, [])


def _outcome(reader: Reader, variable: Term, value: Term, place: int = 0) -> Term:
    """A value names its variable: x is a value of X, and x_i of its member i."""
    named_by_value, variable = variable is value, whole(variable)
    variable = variable.args[0] if variable.op == "pow" and named_by_value else variable
    name = plain_name(name_of(variable)).replace("'", "") if variable.op != "apply" else ""
    if name_of(variable).startswith(r"\tilde"):
        name = name_of(variable)
    if not name:
        name = f"?{place}" if named_by_value else repr(variable)
    elif name[0].upper() in reader.vocabulary.stems and name[0] not in reader.vocabulary.drawn:
        name = name[0].upper() + name[1:]
    indices = variable.args[1:] if variable.op == "index" else ()
    return call("outcome", Label(name), value, *indices, span=value.span)


def factorisation(reader: Reader, one: list[Term], other: list[Term], given: list[Term]) -> Term:
    """What conditional independence says, at the values that the note writes for its variables."""

    def outcomes(variables: list[Term]) -> Term:
        values = [
            Sym(name.lower())
            if (name := name_of(v)).lower() in reader.vocabulary.stems and not v.args
            else v
            for v in variables
        ]
        return call("tuple", *(_outcome(reader, value, value) for value in values))

    def density(variables: list[Term]) -> Term:
        return call("conditional", Label("p"), outcomes(variables), outcomes(given))

    return call("=", density(one + other), density(one) * density(other))


def event(reader: Reader, atoms: Atoms) -> Term:
    """A condition: comparisons and memberships, joined by commas, words or set operations."""
    atoms = [_connective(atom) for atom in atoms]
    while atoms and (atoms[0].kind == "text" or atoms[0].sign == ","):
        atoms = atoms[1:]
    for signs, op in (([r"\cup"], "or"), ([r"\cap"], "and")):
        if len(parts := split(atoms, signs)) > 1:
            return call(op, *(event(reader, part) for part in parts))
    if len(parts := split(atoms, [r"\setminus"])) == 2:
        return call("and", event(reader, parts[0]), call("not", event(reader, parts[1])))
    clauses = [part for part in split(atoms, [","]) if part]
    related = [any(atom.sign in RELATIONS for atom in part) for part in clauses]
    if len(clauses) > 1 and (all(related) or not any(related)):
        return call("and", *(event(reader, part) for part in clauses))
    if not any(related):
        return _named_event(reader, atoms)
    sides = split(atoms, RELATIONS)
    signs = [atom.sign for atom in atoms if atom.sign in RELATIONS]
    found = [
        comparison
        for sign, (left, right) in zip(signs, pairwise(sides), strict=True)
        for comparison in _compare(reader, left, sign, right)
    ]
    return found[0] if len(found) == 1 else Call("and", tuple(found))


def _connective(atom: Atom) -> Atom:
    sign = {"and": r"\cap", "or": r"\cup"}.get(atom.text) if atom.kind == "text" else None
    return Atom("sign", sign, atom.start, atom.end) if sign else atom


def _named_event(reader: Reader, atoms: Atoms) -> Term:
    """An event with a name is a random variable that is one where it holds, and else zero."""
    if len(atoms) == 2 and atoms[0].sign == r"\neg":
        return call("not", event(reader, atoms[1:]))
    if atoms[1:] and atoms[0].sign in (r"\bigcup", r"\bigcap") and atoms[0].sub and atoms[0].sup:
        return _some_or_all(reader, atoms[0], event(reader, atoms[1:]))
    if len(atoms) != 1:
        raise Unreadable("this event is not read")
    atom = atoms[0]
    if spell(atom.sup or []) in ("c", "C"):
        return call("not", event(reader, [replace(atom, sup=None)]))
    if atom.text == r"\bar":
        return call("not", event(reader, atom.parts[0]))
    if atom.kind == "group":
        return event(reader, atom.parts[0])
    if atom.text in (r"\emptyset", r"\Omega"):
        return call("<", int(atom.text != r"\Omega"), 1)
    return call("event", reader.expression(atoms))


def _some_or_all(reader: Reader, sign: Atom, member: Term) -> Term:
    sides = [reader.expression(side) for side in split(sign.sub or [], ["="])]
    if len(sides) != 2 or not isinstance(sides[0], Sym):
        raise Unreadable("this event is not read")
    every = sign.sign == r"\bigcap"
    factor = call("indicator", member) if every else 1 - call("indicator", member)
    product = call(
        "product", sides[0], call("range", sides[1], reader.expression(sign.sup or [])), factor
    )
    return call("=", product, int(every))


def _compare(reader: Reader, left: Atoms, sign: str, right: Atoms) -> list[Term]:
    if sign in (r"\in", r"\notin") or (sign == "=" and any(atom.sign == "," for atom in right)):
        within = domain(reader, right if sign != "=" else [Atom("group", r"\{\}", 0, 0, [right])])
        found = [call("in", item, within) for item in reader.items(left)]
        return [call("not", member) for member in found] if sign == r"\notin" else list(found)
    if sign not in COMPARISONS:
        raise Unreadable(f"${sign}$ is not read in a condition")
    return [COMPARISONS[sign](a, b) for a in reader.items(left) for b in reader.items(right)]


def domain(reader: Reader, atoms: Atoms, summed: Sym | None = None) -> Term:
    """The values that a set allows, entry by entry. A sum over a named set of indices gets an
    unknown indicator instead."""
    if len(atoms) != 1:
        if len(parts := split(atoms, [r"\setminus"])) == 2 and not summed:
            return domain(reader, parts[0])
        raise Unreadable("this set is not read")
    atom = atoms[0]
    marks = spell((atom.sub or []) + (atom.sup or []))
    if atom.text == r"\mathbb{R}" or (letter(atom) == "R" and (atom.bold or atom.sup)):
        return call("interval", 0, INFINITY) if re.search(r"^\+|\+$|>|\\ge", marks) else REALS
    if atom.text == r"\mathbb{N}":
        return call("range", int(not marks.startswith("0")), INFINITY)
    if atom.text == r"\mathbb{Z}":
        low = 0 if r"\ge" in marks else 1 if marks.startswith(("+", ">")) else -INFINITY
        return call("range", low, INFINITY)
    if atom.kind == "group" and not any(a.sign in ("|", ":") for a in atom.parts[0]):
        members = reader.items(atom.parts[0])
        if (
            len(members) == 1
            and members[0].op == "array"
            and members[0].args[2] == members[0].args[0]
        ):
            return members[0].args[1]
        if atom.text == r"\{\}" and all(member.op != "array" for member in members):
            return Call("set", tuple(members))
        if len(members) == 2:
            return call("interval", *members)
        if len(members) == 1 and atom.text == "[]":
            return call("range", 1, members[0])
    if not is_symbol(atom):
        raise Unreadable("this set is not read")
    if summed and summed.name in reader.vocabulary.index_letters:
        named = reader.expression(atoms)
        return call(
            "indicator",
            call(
                "<",
                0,
                call("index", Sym(f"\\mathbb{{1}}_{{{name_of(named)}}}"), summed, *named.args[1:]),
            ),
        )
    return SUPPORT
