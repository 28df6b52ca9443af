"""What it means that two factors stand side by side, or with a sign between them."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from derive.reading.notation.choices import Choices
from derive.reading.notation.punctuation import is_dots
from derive.reading.notation.reach import reaches_on
from derive.reading.notation.symbols import is_symbol, joins_functions, stem, unwrap
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, span_of, walk
from derive.syntax.atoms import NEW_ROW
from derive.syntax.spellings import ADDITIVE, TIMES, WORDS
from derive.terms import Call, Num, Term, call, map_args

_OF_VECTORS = {r"\cdot": "dot", r"\times": "times"}  # the looser one first
_CROSS = r"$\times$ is a cross product"


def touches(atom: Atom) -> bool:
    """Whether an argument without brackets may go on over this atom."""
    return atom.kind != "sign" and not (atom.kind == "word" and atom.text in WORDS)


def regrouped(reader: Choices, atoms: Atoms) -> Atoms:
    """The atoms with the brackets that the author may have meant, and without those not shown."""
    if len(atoms) == 1:
        return atoms
    shown: Atoms = []
    for place, atom in enumerate(atoms):
        if atom.sign == "|" and atom.sub and _covers_all(reader, shown):
            shown = [Atom("group", "", *span_of(shown), [shown])]
        if shown and (spread := _handed_out(reader, shown[-1], atom)):
            shown[-1] = spread
        elif _hides_a_differential(atom, shown):
            shown += regrouped(reader, atom.parts[0])
        elif _is_a_braced_sum(atoms, place) and reader.choose("braces group nothing"):
            shown += atom.parts[0]
        elif _lacks_its_sign(shown, atom):
            shown += [replace(shown[-2], start=atom.start, end=atom.start), atom]
        else:
            shown.append(atom)
    return shown


def _lacks_its_sign(before: Atoms, atom: Atom) -> bool:
    """The last term of `a_1 + \\dots a_n`."""
    return not atom.sign and is_dots(before[-1:]) and has(before[-2:-1], *ADDITIVE)


def _handed_out(reader: Choices, functions: Atom, argument: Atom) -> Atom | None:
    """`(f \\circ g)(x)` as `f(g(x))`, and `(f * g)(x)` as `(f(x) * g(x))`."""
    sign, speaks_of = joins_functions(functions, argument), reader.vocabulary.speaks_of
    if sign == "*" and speaks_of("convolution") and len(argument.parts[0]) == 1:
        called = ([atom] if atom.sign else [atom, argument] for atom in functions.parts[0])
        inner = [atom for part in called for atom in part]
    elif sign == r"\circ" and not speaks_of("entrywise"):
        *outer, last = functions.parts[0][::2]
        inner = [last, argument]
        for name in reversed(outer):
            inner = [name, replace(argument, parts=[inner])]
    else:
        return None
    return replace(functions, parts=[inner], end=argument.end)


def _hides_a_differential(atom: Atom, before: Atoms) -> bool:
    """`\\int {f(x) dx}`, or `\\int u \\underbrace{2x dx}_{du}`."""
    if atom.kind != "group" or atom.text or not atom.bare or not has(before, r"\int"):
        return False
    inner = atom.parts[0] if has(before[-1:], r"\int") else atom.parts[0][-2:-1]
    return any(part.text in ("d", r"\int") for part in inner)


def _is_a_braced_sum(atoms: Atoms, place: int) -> bool:
    """`c {a + b}` shows no brackets. After a function's name the braces are surely meant."""
    atom, before = atoms[place], atoms[place - 1]
    if atom.kind != "group" or atom.text or not atom.bare or not has(atom.parts[0][1:], *ADDITIVE):
        return False
    opens = not place or before.sign == "+"
    closes = place + 1 == len(atoms) or atoms[place + 1].sign in ADDITIVE
    return not (opens and closes) and not (place and before.kind == "word")


def _covers_all(reader: Choices, before: Atoms) -> bool:
    """Whether the bar of `f - g |_a^b` evaluates f too."""
    if not has(before[1:], *ADDITIVE) or has(before, "|") or any(map(reaches_on, before)):
        return False
    only_one = has(list(walk(before)), r"\partial", r"\nabla")  # as in a Taylor series
    every, last = "a bar evaluates all the terms before it", "a bar evaluates one term only"
    return reader.either(not only_one, every, last)


def check_join(reader: Choices, atoms: Atoms, place: int) -> None:
    """Raise, or record a doubt, where the atom here may not multiply the one before it."""
    before, atom, vocabulary = atoms[place - 1], atoms[place], reader.vocabulary
    if atom.sign in TIMES:
        _check_sign(reader, atoms, place)
    elif atom.space >= NEW_ROW:
        reader.doubt("a row that opens with no sign stands apart")
    elif atom.kind == "number" and atom.bare and not atom.bold and before.bare:
        if before.kind == "number":
            raise Unreadable("two numbers stand side by side")
        if before.kind == "letter" and before.end == atom.start and before.text.isalpha():
            reader.doubt("a digit after a letter is part of its name")
    elif atom.kind == "word" and touches(atom) and stem(atom) not in vocabulary.quantities:
        if before.kind == "number" and not _is_called(atoms, place):
            raise Unreadable(f"units such as {atom.text} are not read")
    elif before.text == r"\Delta" and before.bare and not before.bold:
        reader.doubt(r"$\Delta$ is an operator")
    elif before.text.startswith(r"\mathcal") and stem(before) not in vocabulary.quantities:
        reader.doubt(f"${before.text}$ is an operator")


def _is_called(atoms: Atoms, place: int) -> bool:
    return any(not after.sign for after in atoms[place + 1 : place + 2])


def _check_sign(reader: Choices, atoms: Atoms, place: int) -> None:
    sign, beside = atoms[place], atoms[place - 1 : place + 2 : 2]
    if not sign.bare:
        raise Unreadable.at(sign)
    if sign.sign == r"\cdot" or any(atom.kind == "number" for atom in beside):
        return
    if sign.sign == "*":
        if _are_bold(beside) or reader.vocabulary.speaks_of("entrywise"):
            reader.doubt("$*$ multiplies entry by entry")
    elif _are_bold(beside) != reader.vocabulary.speaks_of("cross product"):
        reader.doubt(r"$\times$ is another kind of product" if _are_bold(beside) else _CROSS)


def _are_bold(operands: Atoms) -> bool:
    return all(
        any(a.bold or (is_symbol(a) and unwrap(a).bold) for a in walk([o])) for o in operands
    )


def infix_operator(reader: Choices, atoms: Atoms, place: int) -> str:
    sign = atoms[place].sign
    entrywise = reader.vocabulary.speaks_of("entrywise")
    if sign == r"\circ" and not (entrywise and not reader.vocabulary.speaks_of("composition")):
        if not entrywise or not _are_bold(atoms[place - 1 : place + 2 : 2]):
            raise Unreadable("a composition of functions is not read")
        reader.doubt(r"$\circ$ composes functions")
    if sign == r"\otimes" and reader.vocabulary.speaks_of("outer product"):
        reader.doubt(r"$\otimes$ is an outer product")
    return {r"\otimes": "kron", r"\oslash": "div each"}.get(sign, "hadamard")


def entrywise(term: Term) -> Term:
    """Beside an entrywise product, `1 - h^2` and `1[z > 0]` are taken entry by entry too."""
    if term.op == "indicator" and term.args[0].op == "<":
        return Call("exceeds each", term.args[0].args, term.span)
    if term.op not in ("add", "neg", "pow", "div"):
        return term
    if term.op == "add" and not any(isinstance(arg, Num) for arg in term.args):
        return map_args(term, entrywise)
    op = term.op if term.op == "neg" else f"{term.op} each"
    return Call(op, tuple(map(entrywise, term.args)), term.span)


def multiplied(reader: Choices, factors: list[Term], signs: dict[int, str]) -> Term:
    """`signs` has those that stand before a factor, by its place. One alone may join vectors."""
    if len(factors) == 1:
        return factors[0]
    for sign, op in _OF_VECTORS.items():
        cuts = [place for place, own in signs.items() if own == sign]
        if len(cuts) == 1:
            halves = pairwise((0, *cuts, len(factors)))
            return call(op, *(_part(reader, factors, signs, *half) for half in halves))
    if not signs and (product := _list_product(reader, factors)):
        return product
    mixed = not signs and _could_be_a_mixed_number(factors)
    if mixed and reader.choose("a whole number before a fraction is a mixed number"):
        return call("add", *factors)
    return call("mul", *factors)


def _part(reader: Choices, factors: list[Term], signs: dict[int, str], low: int, high: int) -> Term:
    inner = {place - low: sign for place, sign in signs.items() if low < place < high}
    first, last = factors[low].span, factors[high - 1].span
    term = multiplied(reader, factors[low:high], inner)
    return term.at((first[0], last[1])) if first and last else term


def _list_product(reader: Choices, factors: list[Term]) -> Term | None:
    """A product in which a list stands before other factors, and so may be a row."""
    place = next((n for n, factor in enumerate(factors[:-1]) if _is_list(factor)), None)
    if place is None:
        return None
    entries, *after = factors[place:]
    rest = call("mul", *after) if after[1:] else after[0]
    if entries.op == "T" and rest.op == "list" and reader.choose("a list is a row"):
        product = entries * rest.T
    else:
        product = call("list times", entries, rest)
    return call("mul", *factors[:place], product) if place else product


def _is_list(term: Term) -> bool:
    return (term.args[0] if term.op == "T" else term).op == "list"


def _could_be_a_mixed_number(factors: list[Term]) -> bool:
    match factors:
        case [Num(), Call("div", (Num(), Num()))]:
            return True
    return False
