"""Sums, products, integrals, limits, optima and derivatives, and how far each one reaches."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reading.notation import probability
from derive.reading.notation.binders import bind
from derive.reading.notation.dots import DOTS
from derive.reading.notation.symbols import is_symbol, letter, plain_name, spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, split, walk
from derive.syntax.brackets import without_layout
from derive.syntax.spellings import RELATIONS
from derive.terms import (
    INFINITY,
    ONE,
    SUPPORT,
    TRUE,
    Call,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    rename,
    rewrite,
    subterms,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader

_ADDITIVE = ("+", "-", r"\pm", r"\mp")
_OPTIMA = {"max": "maximum", "sup": "maximum", "min": "minimum", "inf": "minimum"}
_OPTIMA |= {"argmax": "argmax", "argmin": "argmin"}
_TIED = "the two copies of an entry in a symmetric matrix are one variable"
_LAYOUT = "derivatives are laid out the other way"


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom = atoms[place]
    found: Read | None = None
    if atom.sign in (r"\sum", r"\prod") or _is_greek_operator(atom):
        found = _sum_or_product(reader, atoms, place)
    elif atom.sign in (r"\int", r"\iint"):
        found = _integral(reader, atoms, place)
    elif atom.sign in (r"\nabla", r"\partial") or letter(atom) == "d":
        found = _prefix_derivative(reader, atoms, place)
    elif atom.text == r"\frac" and all(part and _is_d(part[0]) for part in atom.parts):
        found = _fraction_derivative(reader, atoms, place)
    elif atom.kind == "word":
        found = _limit_or_optimum(reader, atoms, place)
    return found and (found[0].at((atom.start, atoms[found[1] - 1].end)), found[1])


def _is_greek_operator(atom: Atom) -> bool:
    return atom.text in (r"\Sigma", r"\Pi") and any(a.sign == "=" for a in atom.sub or [])


def _summand_end(atoms: Atoms, place: int) -> int:
    """Where the product that starts here ends."""
    for end in range(place + 1, len(atoms)):
        if atoms[end].sign in _ADDITIVE and atoms[end - 1].sign not in (
            r"\cdot",
            r"\times",
            r"\sum",
        ):
            return end
    return len(atoms)


def _uses(atoms: Atoms, names: set[str]) -> bool:
    """Whether one of these letters occurs before another operator binds it."""
    for atom in atoms:
        if atom.sign in (r"\sum", r"\prod") and (not atom.sub or atom.sub[0].text in names):
            return False
        if atom.kind == "letter" and atom.text in names:
            return True
        if any(_uses(inner, names) for inner in (*atom.parts, atom.sub, atom.sup) if inner):
            return True
    return False


def _sum_or_product(reader: Reader, atoms: Atoms, place: int) -> Read:
    atom = atoms[place]
    op = "sum" if atom.text in (r"\sum", r"\Sigma") else "product"
    end = _summand_end(atoms, place + 1)
    bound, condition = _ranges(reader, atom, atoms[place + 1 : end])
    names = {variable.name.partition("_")[0] for variable, _ in bound}
    if op == "sum":
        reach = later = end
        while later < len(atoms):
            start, later = later, _summand_end(atoms, later)
            reach = later if _uses(atoms[start:later], names) else reach
        if reach != end and not reader.choose("a sum covers one term only"):
            end = (
                later
                if reach != later and reader.choose("a sum covers all that follows")
                else reach
            )
    else:
        end = _product_end(reader, atoms, place + 1, end, names)
    body = reader.expression(atoms[place + 1 : end])
    if condition != TRUE:
        body = (
            call("indicator", condition) * body
            if op == "sum"
            else call("cases", body, condition, ONE, TRUE)
        )
    for variable, domain in reversed(bound):
        body = call(op, variable, domain, body)
    return body, end


def _product_end(reader: Reader, atoms: Atoms, start: int, end: int, names: set[str]) -> int:
    """A product ends with the last factor that carries its index."""
    cuts = [
        place
        for place in range(start + 1, end)
        if (
            atoms[place].sign in (r"\cdot", r"\times", r"\prod")
            or is_symbol(atoms[place])
            or atoms[place].kind == "command"
        )
        and atoms[place - 1].kind not in ("sign", "word")
        and not _uses(atoms[place:end], names)
    ]
    if cuts and not reader.choose("a product covers the factors after it"):
        return cuts[0]
    return end


def _ranges(reader: Reader, atom: Atom, body: Atoms) -> tuple[list[tuple[Sym, Term]], Term]:
    """The variables that a sum binds, their domains, and a further condition."""
    if not atom.sub:
        used = [
            a.text
            for outer in walk(body)
            for a in outer.sub or []
            if a.text in reader.vocabulary.index_letters
        ]
        name = used[0] if used else "i"
        return [(Sym(name), _usual_range(reader, name, body))], TRUE
    sub = [
        Atom("sign", ",", a.start, a.end) if a.sign in ("\\\\", ":", ";", "|") else a
        for a in atom.sub
    ]
    bound: list[tuple[Sym, Term]] = []
    conditions: list[Term] = []
    waiting: list[Sym] = []
    for piece in filter(None, split(without_layout(sub), [","])):
        sides = split(piece, RELATIONS)
        signs = [a.sign for a in piece if a.sign in RELATIONS]
        if not signs:
            waiting += [_variable(reader, [a]) for a in piece]
            continue
        first = reader.expression(sides[0])
        new = isinstance(first, Sym) and all(first != v for v, _ in bound)
        if (
            new
            and isinstance(first, Sym)
            and signs in (["="], [r"\in"])
            and (atom.sup or signs != ["="])
        ):
            domain = (
                call("range", reader.expression(sides[1]), reader.expression(atom.sup or []))
                if signs == ["="]
                else probability.domain(reader, sides[1], summed=first)
            )
            if domain.op == "indicator":
                conditions.append(domain.args[0])
                domain = _usual_range(reader, first.name, body)
            bound += [(variable, domain) for variable in (*waiting, first)]
            waiting = []
            continue
        if new and isinstance(first, Sym) and signs == ["="]:
            usual = _usual_range(reader, first.name, body)
            if usual != SUPPORT and not waiting and not bound:
                bound.append((first, call("range", reader.expression(sides[1]), usual.args[1])))
                continue
        conditions.append(probability.event(reader, piece))
        if not bound and not waiting:
            waiting = _bound_by_condition(reader, sides, piece)
    for variable in waiting:
        usual = call("range", 1, reader.expression(atom.sup)) if atom.sup else None
        bound.append((variable, usual or _usual_range(reader, variable.name, body)))
    if not bound:
        raise Unreadable("the variable of a sum is not clear")
    return bound, Call("and", tuple(conditions)) if conditions else TRUE


def _bound_by_condition(reader: Reader, sides: list[Atoms], condition: Atoms) -> list[Sym]:
    """`j \\ne i` binds j, or both; `1 \\le i < j \\le n` binds what stands inside."""
    inner = sides[1:-1] if len(sides) > 2 else sides[:1]
    if len(sides) == 2 and spell(sides[1]) in reader.vocabulary.index_letters:
        ordered = any(atom.sign in ("<", ">") for atom in condition)
        if ordered != reader.choose("a condition under a sum binds the other number of indices"):
            inner = sides
    return [_variable(reader, side) for side in inner]


def _variable(reader: Reader, atoms: Atoms) -> Sym:
    term = reader.expression(atoms)
    if not isinstance(term, Sym):
        raise Unreadable("only a plain symbol is read as a bound variable")
    return term


def _usual_range(reader: Reader, name: str, body: Atoms) -> Term:
    """Limits that the author left out: those of the array indexed, else those given elsewhere."""
    indexes = any(
        a.text == name for outer in walk(body) for a in walk((outer.sub or []) + (outer.sup or []))
    )
    if not indexes or name not in reader.vocabulary.index_letters:
        return SUPPORT
    end = reader.vocabulary.end_of(name, body[0].start)
    return call("range", 1, reader.expression([end]).at(None) if end else Sym(f"?{name}"))


def _is_d(atom: Atom) -> bool:
    return atom.sign == r"\partial" or (letter(atom) == "d" and atom.sub is None)


def _integral(reader: Reader, atoms: Atoms, place: int) -> Read:
    """The k-th differential from the inside closes the k-th integral sign."""
    signs = []
    while place < len(atoms) and atoms[place].sign in (r"\int", r"\iint", r"\dots"):
        signs += [atoms[place]] * (2 if atoms[place].sign == r"\iint" else 1)
        place += 1
    depth, start = 0, None
    for at in range(place, len(atoms) - 1):
        depth += {r"\int": 1, r"\iint": 2}.get(atoms[at].sign, 0)
        if _is_differential(atoms, at):
            if not depth:
                start = at
                break
            depth -= 1
    if start is None:
        raise Unreadable("an integral has no differential")
    variables: list[Term] = []
    end = start
    while end < len(atoms) and (
        atoms[end].sign == r"\dots"
        or (
            _is_differential(atoms, end)
            and (len(variables) < len(signs) or DOTS in variables or signs[0].sign == r"\iint")
        )
    ):
        dotted = atoms[end].sign == r"\dots"
        variables.append(DOTS if dotted else reader.factor(atoms[end + 1 : end + 2], 0)[0])
        end += 1 if dotted else 2
    if DOTS in variables:
        variables = reader.fill("array", variables)
        signs = signs[:1]
    inner = [atom for atom in atoms[place:start]]
    while inner and inner[-1].sign in (r"\cdot", r"\times"):
        inner.pop()
    if not inner and end < len(atoms) and atoms[end].sign not in _ADDITIVE:
        after, end = end, _summand_end(atoms, end)
        inner = atoms[after:end]
    if len(variables) < len(signs):  # an outer sign is closed further on
        outer = len(signs) - len(variables)
        raise Unreadable(f"{outer} integral sign lacks its differential")
    body = reader.expression(inner) if inner else ONE
    for number, variable in enumerate(variables):
        sign = signs[max(0, len(signs) - 1 - number)]
        if variable.op in ("add", "mul", "div", "exp", "log", "neg"):
            variable, body = _changed_variable(reader, variable, body, sign)
        body = bind("integral", variable, _limits(reader, sign), body)
    return body, end


def _changed_variable(reader: Reader, measure: Term, body: Term, sign: Atom) -> tuple[Term, Term]:
    """`d(g(u))` is `g'(u) du`, where u is a variable of the integrand that its limits lack."""
    limits = free_symbols(_limits(reader, sign, tidy=False))
    candidates = [s for name, s in free_symbols(measure).items() if name not in limits]
    candidates = [s for s in candidates if s.name in reader.vocabulary.integrated] or candidates
    candidates = [s for s in candidates if s.name[0] != "\\"] or candidates
    if len(candidates) != 1:
        raise Unreadable("the variable of an integral is not clear")
    return candidates[0], body * call("derivative", measure.at(None), candidates[0])


def _is_differential(atoms: Atoms, at: int) -> bool:
    if letter(atoms[at]) != "d" or not atoms[at].bare or at + 1 == len(atoms):
        return False
    variable, rest = atoms[at + 1], atoms[at + 2 : at + 3]
    if atoms[at].kind == "word":
        return is_symbol(variable) or variable.kind == "group" or variable.text == r"\frac"
    closes = not rest or rest[0].kind == "sign" or letter(rest[0]) == "d"
    return is_symbol(variable) and (closes or (at > 0 and atoms[at - 1].sign == r"\int"))


def _infinite(term: Term) -> Term | None:
    """An infinity that is shifted, or scaled by what we take to be positive."""
    inner = [
        found for arg in term.args[: 1 if term.op == "div" else None] if (found := _infinite(arg))
    ]
    if len(inner) != 1 or term.op not in ("add", "mul", "div", "neg"):
        return term if term == INFINITY else None
    if term.op != "neg":
        return inner[0]
    return -INFINITY if inner[0] == INFINITY else INFINITY


def _limits(reader: Reader, sign: Atom, tidy: bool = True) -> Term:
    if sign.sub and sign.sup:
        ends = [reader.expression(split(end, ["="])[-1]) for end in (sign.sub, sign.sup)]
        return call(
            "interval", *((tidy and end.op != "neg" and _infinite(end)) or end for end in ends)
        )
    if not sign.sub:
        return SUPPORT
    domain = probability.domain(reader, split(sign.sub, [r"\in"])[-1])
    return domain if domain.op == "interval" else SUPPORT


def evaluated(reader: Reader, body: Term, bar: Atom) -> Term:
    """`f |_{x=a}`, and `[F(x)]_a^b`."""
    *named, low = split(bar.sub or [], ["="])
    value = reader.expression(low)
    high = reader.expression(split(bar.sup, ["="])[-1]) if bar.sup else None
    if len(named) == 1:
        variable = _variable(reader, named[0])
    else:
        ends = free_symbols(call("tuple", value, high or value))
        integrated = reader.vocabulary.integrated
        unknowns = [s for name, s in free_symbols(body).items() if name not in ends]
        unknowns = [s for s in unknowns if s.name in integrated] or unknowns
        if len(unknowns) != 1:
            raise Unreadable("the variable to evaluate in is not clear")
        variable = unknowns[0]

    def at(point: Term) -> Term:
        infinite = any(part.op == "infinity" for part in subterms(point))
        return call("limit" if infinite else "at", variable, point, body)

    return at(high) - at(value) if high else at(value)


def _limit_or_optimum(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom = atoms[place]
    name = atom.text
    if name == "arg" and place + 1 < len(atoms):
        place += 1
        name, atom = name + atoms[place].text, replace(atom, sub=atoms[place].sub or atom.sub)
    if not atom.sub or (name not in _OPTIMA and name != "lim"):
        if name.startswith("arg") or name == "lim":
            raise Unreadable(f"{name} has no variable")
        return None
    end = _summand_end(atoms, place + 1)
    sides = split(atom.sub, RELATIONS)
    variables = reader.items(sides[0])
    names = {name_of(variable).partition("_")[0] for variable in variables}
    while end < len(atoms) and (
        name.startswith("arg") or _uses(atoms[end : _summand_end(atoms, end)], names)
    ):
        end = _summand_end(atoms, end)
    body = reader.expression(atoms[place + 1 : end])
    if len(variables) != 1 or len(sides) > 2:
        raise Unreadable(f"{name} is read over one variable only")
    if name == "lim":
        point = [replace(a, sup=None) if spell(a.sup or []) in ("+", "-") else a for a in sides[-1]]
        return bind("limit", variables[0], reader.expression(point), body), end
    within = any(a.sign == r"\in" for a in atom.sub)
    domain = probability.domain(reader, sides[1]) if within else SUPPORT
    return bind(_OPTIMA[name], variables[0], domain, body), end


def _fraction_derivative(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    top, bottom = atoms[place].parts
    if len(bottom) < 2 or (bottom[1].kind == "sign" and bottom[0].sign != r"\partial"):
        return None
    if top[0].kind == "letter" and len(top) > 1 and top[1].sign in _ADDITIVE:
        return None
    variables = _differentials(reader, bottom, order=spell(top[0].sup or []))
    bracket = place + 1 < len(atoms) and atoms[place + 1].text == "[]" and len(top) == 2
    if len(top) > 1 and not (
        bracket and reader.choose("a derivative acts on the bracket after it")
    ):
        body, end = reader.expression(top[1:]), place + 1
        term = _derivative(reader, body, variables)
        return reader.scripted(term, atoms[place]), end
    body, end = _operand(reader, atoms, place + 1)
    return _derivative(reader, body, variables), end


def _differentials(reader: Reader, bottom: Atoms, order: str) -> list[Term]:
    """`\\partial x^2` is twice in x under `\\partial^2`, and once in x^2 otherwise."""
    starts = [place for place, atom in enumerate(bottom) if _is_d(atom) and place + 1 < len(bottom)]
    variables: list[Term] = []
    for start, end in zip(starts, [*starts[1:], len(bottom)], strict=True):
        variable = reader.expression(bottom[start + 1 : end])
        if order.isdigit() and len(order) == 1 and len(starts) == 1:
            repeated = variable.op == "pow" and repr(variable.args[1]) == order
            variables += [variable.args[0] if repeated else variable] * int(order)
        elif order and not order.isdigit():
            raise Unreadable("a derivative of symbolic order is not read")
        else:
            variables.append(variable)
    return variables


def _operand(reader: Reader, atoms: Atoms, place: int) -> Read:
    """An operator acts on the rest of its product, or only on the bracket that follows it."""
    if place < len(atoms) and atoms[place].sign == r"\cdot":
        place += 1
    if place == len(atoms):
        raise Unreadable("a derivative has nothing to act on")
    if atoms[place].sign in _ADDITIVE:
        return reader.tight_product(atoms, place, "")
    end = _summand_end(atoms, place)
    bar = next((n for n in range(place, end) if atoms[n].sign == "|"), None)
    if bar:
        return reader.expression(atoms[place:bar]), bar
    first, after = reader.factor(atoms, place)
    if after >= end or reader.choose("a derivative acts on one factor only"):
        return first, after
    return reader.product(atoms, place)


def _prefix_derivative(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom = atoms[place]
    if atom.sign != r"\nabla" and not (atom.sign and atom.sub):
        return _slash_derivative(reader, atoms, place)
    body, end = _operand(reader, atoms, place + 1)
    twice = spell(atom.sup or []) == "2"
    if atom.sub:
        variables = reader.items(atom.sub)
        if len(variables) != 1:
            raise Unreadable("a gradient is read in one variable only")
        return _derivative(reader, body, variables * (1 + twice)), end
    point = _first_argument(reader, body)
    if isinstance(point, Sym):
        return _derivative(reader, body, [point] * (1 + twice)), end
    variable = fresh(Sym(r"\mathsf{u}"), free_symbols(body))
    general = rewrite(body, lambda t: variable if t == point else t)
    return call("at", variable, point, _derivative(reader, general, [variable] * (1 + twice))), end


def _first_argument(reader: Reader, body: Term) -> Term:
    """The variable of a gradient that names none."""
    for part in subterms(body):
        if part.op == "apply" and len(part.args) == 2:
            return part.args[1]
        if part.op == "derivative":
            return part.args[1]
        if isinstance(part, Sym) and (brackets := reader.vocabulary.functions.get(part.name)):
            if len(arguments := reader.items(brackets.parts[0])) == 1:
                return arguments[0]
    raise Unreadable("the variable of a gradient is not clear")


def _slash_derivative(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    """`dy/dx`."""
    slash = next(
        (n for n in range(place + 1, min(place + 5, len(atoms) - 2)) if atoms[n].sign == "/"), None
    )
    if (
        not _is_d(atoms[place])
        or not slash
        or not _is_d(atoms[slash + 1])
        or not is_symbol(atoms[slash + 2])
    ):
        return None
    top, bottom = atoms[place:slash], atoms[slash + 1 : slash + 3]
    if any(atom.kind == "sign" for atom in top[1:]):
        return None
    fraction = Atom("command", r"\frac", top[0].start, bottom[-1].end, [top, bottom])
    found = _fraction_derivative(reader, [fraction, *atoms[slash + 3 :]], 0)
    return found and (found[0], slash + 2 + found[1])


def _derivative(reader: Reader, body: Term, variables: list[Term]) -> Term:
    for variable in variables:
        row = variable.op == "T"
        body = _at_estimate(body, variable.args[0] if row else variable)
        if len(variables) == 1 and (row or reader.vocabulary.layout or reader.choose(_LAYOUT)):
            body = call("transpose" if row else reader.vocabulary.layout or "other layout", body)
        if "diag" in reader.vocabulary.words and reader.choose(_TIED):
            body = call("tied", body)
    return body


def _at_estimate(body: Term, variable: Term) -> Term:
    """In dL(\\hat x)/dx the estimate goes in after the derivative is taken."""
    root = next((part for part in subterms(variable) if isinstance(part, Sym)), None)
    free = free_symbols(body)
    if root and root.name not in free:
        for name, estimate in free.items():
            if plain_name(name) == root.name:
                inner = call("derivative", rename(body, name, root), variable)
                return call("at", root, estimate, inner)
    return call("derivative", body, variable)
