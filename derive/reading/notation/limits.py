"""Limits, optima, and values at a point: `\\lim`, `\\max`, `\\arg\\min`, `f |_{x=a}`."""

from __future__ import annotations

from dataclasses import replace

from derive.reading.notation.binders import bind, plain_variable
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.headers import Header
from derive.reading.notation.punctuation import has_separators, is_bracket
from derive.reading.notation.reach import letters_of, summand_end, uses
from derive.reading.notation.symbols import spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, span_of, split, walk
from derive.syntax.spellings import BIG, RELATIONS
from derive.terms import INFINITY, TRUE, Sym, Term, call, free_symbols, fresh, subterms
from derive.terms.kinds import is_function

_POWERS = ("-1", r"\top")  # no upper limits
_BINDERS = {
    "lim": "limit",
    **dict.fromkeys(["max", "sup"], "maximum"),
    **dict.fromkeys(["min", "inf"], "minimum"),
    **{name: name for name in ("argmax", "argmin")},
}


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    if atoms[place].kind != "word":
        return None
    sign, name, start = atoms[place], atoms[place].text, place + 1
    if name == "arg" and (second := following(atoms, place)):
        name, sign, start = name + second.text, second if second.sub else sign, start + 1
    if name in ("max", "min") and not sign.sub and _holds_one_member(reader, atoms[start:]):
        term, end = _optimum(reader, _BINDERS[name], sign, atoms[: start + 1], start)
        return term.at(span_of(atoms[place:end])), end
    if not sign.sub or name not in _BINDERS:
        if name.startswith("arg") or name == "lim":
            raise Unreadable(f"{name} has no variable")
        return None
    if name == "lim":
        term, end = _limit(reader, sign.sub, atoms, start)
    else:
        term, end = _optimum(reader, _BINDERS[name], sign, atoms, start)
    return term.at(span_of(atoms[place:end])), end


def _holds_one_member(reader: Grammar, rest: Atoms) -> bool:
    """`\\max\\{a_k\\}` is taken over its one index, if no sum around it binds that."""
    if not rest or not is_bracket(rest[0]) or has_separators(rest[0]) or not rest[0].bare:
        return False
    inner = list(walk(rest[0].parts[0]))
    indices = {
        a.text for atom in inner for a in atom.sub or []
    } & reader.vocabulary.indexing.letters
    return len(indices) == 1 and not indices & reader.summed and not has(inner, r"\dots", *BIG)


def _limit(reader: Grammar, sub: Atoms, atoms: Atoms, start: int) -> Read:
    """From one side, the variable stands a square away from its point."""
    sides = split(sub, RELATIONS)
    variables = reader.items(sides[0])
    if len(variables) != 1 or len(sides) != 2 or not sides[1]:
        raise Unreadable("a limit is read in one variable only")
    variable, (point, side) = variables[0], _side_of(sub, sides[1])
    end = _end(atoms, start, letters_of(variables))
    body, value = reader.expression(atoms[start:end]), reader.expression(point)
    if not side or INFINITY in subterms(value):
        return bind("limit", variable, value, body), end
    step = fresh(Sym(r"\mathsf{h}"), free_symbols(body + value))
    near = value + step**2 if side == "+" else value - step**2
    return call("limit", step, 0, bind("at", variable, near, body)), end


def _side_of(sub: Atoms, point: Atoms) -> tuple[Atoms, str]:
    """The point of a limit, and the side from which it is taken: `0^+`, `0+` or an arrow's."""
    *front, last = point
    if front and last.sign in ("+", "-"):
        return front, last.sign
    for script in ("sup", "sub"):
        if (side := spell(getattr(last, script))) in ("+", "-"):
            return [*front, replace(last, **{script: None})], side  # type: ignore[arg-type]
    return point, "+" if has(sub, r"\downarrow") else "-" if has(sub, r"\uparrow") else ""


def _optimum(reader: Grammar, op: str, sign: Atom, atoms: Atoms, start: int) -> Read:
    """Where a constraint fails, the objective is as bad as can be."""
    header = Header(reader, sign, atoms[start:])
    names = letters_of(variable for variable, _ in header.bound)
    end = len(atoms) if op.startswith("arg") else _end(atoms, start, names)
    if op.startswith("arg") and header.bound[1:]:
        raise Unreadable(f"{op} is read over one variable only")
    term = reader.expression(atoms[start:end])
    if header.conditions:
        reader.doubt("the constraint of an optimum means something else")
        worst = -INFINITY if "max" in op else INFINITY
        term = call("cases", term, call("and", *header.conditions), worst, TRUE)
    for variable, domain in reversed(header.bound):
        term = bind(op, variable, domain, term)
    return term, end


def _end(atoms: Atoms, start: int, names: set[str]) -> int:
    """The operator reaches up to the first term that lacks its variable."""
    end = summand_end(atoms, start)
    while end < len(atoms) and uses(atoms[end : summand_end(atoms, end)], names):
        end = summand_end(atoms, end)
    return end


def is_evaluated(brackets: Atom) -> bool:
    """Whether the scripts of a bracket are points, and no indices."""
    if brackets.kind != "group" or not brackets.sub:
        return brackets.text == ".|"
    two_points = brackets.text == "[]" and bool(brackets.sup) and spell(brackets.sup) not in _POWERS
    return brackets.text == ".|" or has(brackets.sub, "=") or two_points


def evaluated(reader: Grammar, body: Term, bar: Atom) -> Term:
    """`f |_{x=a}`, and `[F(x)]_a^b`."""
    *named, lower = split(bar.sub or [], ["="])
    points = [reader.expression(lower)]
    points += [reader.expression(split(bar.sup, ["="])[-1])] if bar.sup else []
    if len(named) > 1 or bar.primes:
        raise Unreadable("a value at several points is not read")
    if named:
        variable = plain_variable(reader.expression(named[0]))
    else:
        variable = _only_unknown(reader, body, points, bar)
    low, *high = (
        call("limit" if INFINITY in subterms(point) else "at", variable, point, body)
        for point in points
    )
    return high[0] - low if high else low


def _only_unknown(reader: Grammar, body: Term, points: list[Term], bar: Atom) -> Sym:
    fixed = free_symbols(call("tuple", *points))
    if len(points) == 1:  # the subscript of a derivative may as well say what is held fixed
        reader.doubt("the subscript of a bar says what is held fixed")
    found = [symbol for name, symbol in free_symbols(body).items() if name not in fixed]
    found = [symbol for symbol in found if not is_function(symbol.name)]
    found = [symbol for symbol in found if symbol.name not in reader.integrating] or found
    found = [symbol for symbol in found if symbol.name in reader.vocabulary.integrated] or found
    for name in reader.vocabulary.integrated_between(bar):
        found = [symbol for symbol in found if symbol.name == name] or found
    if len(found) != 1:
        raise Unreadable("the variable to evaluate in is not clear")
    return found[0]
