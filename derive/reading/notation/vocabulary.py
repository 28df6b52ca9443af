"""One look over all the formulas of a note, to learn its author's habits before reading any."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile

from derive.reading.notation.indexing import Indexing
from derive.reading.notation.numerals import is_in_a_number
from derive.reading.notation.punctuation import has_separators, is_bracket
from derive.reading.notation.symbols import (
    is_symbol,
    joins_functions,
    letter,
    looks_like_an_array,
    member_name,
    spell,
    stem,
    unwrap,
    upper_index,
)
from derive.syntax import Atom, Atoms, following, has, walk
from derive.syntax.spellings import ADDITIVE, RELATIONS, SET_SIGNS

_EVENT_NAME = re.compile(r"[ABD-MO-Z]|\\Omega")  # C and N may also be a complement and a limit
_DECLARING = (r"\in", r"\sim", "<", ">", r"\le", r"\ge")
_CHANCES = ("p", "P", "Pr")
_AVERAGES = ("E", "Var", "V", "Cov", "P", "Pr")
COUNTERS = ("n", "k", "m")  # x[n - 1]
_RECENT = 6  # integrals
_BASES = {"2": 2, "two": 2, "10": 10, "ten": 10}

# Searched in the prose, in lower case. A topic only makes one reading likelier than another.
_TOPICS = {
    "activations": r"sigmoid|activation|logistic function|non-?linearity",
    "asymptotics": r"asymptotic|running time|complexity",
    "autocovariance": r"auto-?(?:covar|correl)",
    "beta function": r"\bbeta\b",
    "bits": r"\bbits\b|binary log|base[ -](?:2|two)\b",
    "complex numbers": r"complex[ -](?:number|plane|conjug|valued|root|eigen|exponent)|imagina"
    r"|fourier|moivre|characteristic function|複素",
    "composition": r"compos(?<!decompos)",
    "conjugates": r"complex[ -]conjuga|conjugate of",
    "convolution": r"convol|faltung",
    "cross product": r"(?:cross|vector|triple)[ -]product|\bcurl\b|torque|angular momentum",
    "derivative": r"derivative|differenti",
    "discrete uniform": r"discrete uniform",
    "entropy": r"entropy|information",
    "entrywise": r"hadamard|schur product|(?:element|entry|component|point)[ -]?(?:wise|by)",
    "expectation": r"expect|mean|varian|期待",
    "identity": r"identity matri|unit matri|単位行列",
    "impulses": r"\bdirac|impulse|delta[ -]function",
    "incomplete gamma": r"incomplete",
    "kronecker": r"kronecker",
    "laplacian": r"laplacian|laplace'?s? (?:operator|equation)|poisson'?s? equation|divergence of",
    "layers": r"\blayers?\b|(?:element|entry|component)[ -]?wise|matri[xc]",
    "matrices": r"matri[xcz]|行列|矩阵",
    "natural logarithm": r"natural log",
    "operator norm": r"(?:operator|spectral|induced|matrix)[ -]norm|singular value|condition num",
    "other norms": r"(?:taxicab|manhattan|dual|any|arbitrary|general|weighted) norm|\bmetric\b"
    r"|(?:inner product|normed|hilbert|banach) space|(?:empirical|weighted) inner",
    "outer product": r"(?:outer|tensor|dyadic) product",
    "prime transposes": r"prime \w+ (?:the |a )?(?:matrix )?transpos",
    "summation convention": r"einstein(?:'s)? (?:summation|notation|convention)"
    r"|summation convention",
    "symmetry": r"symmetr",
    "t law": r"\bt[- ]distrib|student",
    "vectors": r"matri[xcz]|vector|regress",
    "zero matrix": r"(?:zero|null) matri",
}
_LAYOUT = re.compile(
    r"(numerator|denominator) layout|(?:derivative|gradient)s? (?:as|is|are)(?: a)? row vector"
)
_LOG_BASE = re.compile(r"\blog(?:arithm)?s\b[^.]*?\b(?:base[ -](2|10|two|ten)|binary)\b")
_CONVENTIONS = ("natural logarithm", "prime transposes", "summation convention")  # of the topics
_SETS_A_CONVENTION = re.compile(
    "|".join([_LAYOUT.pattern, _LOG_BASE.pattern, *(_TOPICS[name] for name in _CONVENTIONS)])
)


def sets_a_convention(sentence: str) -> bool:
    """Whether it says how a whole book is to be read."""
    return bool(_SETS_A_CONVENTION.search(sentence.lower()))


def operands(atoms: Atoms) -> set[str]:
    """The letters that stand somewhere as a value: not alone, and before no bracket. Those in
    subscripts are given too, after an underscore, members such as `x_t` in full, and the `d x` of
    `x + dx`."""
    subscripts = (atom.sub for atom in walk(atoms) if atom.sub)
    indices = {f"_{atom.text}" for sub in subscripts for atom in walk(sub)}
    levels = list(_levels(atoms))
    steps = {f"d {level[0].text}" for level in levels if _is_moved_a_little(level)}
    return indices | steps | set(map(member_name, _values(levels)))


def _is_moved_a_little(level: Atoms) -> bool:
    """`x + dx`, alone in its brackets."""
    return len(level) == 4 and spell(level[1:]) == "+d" + spell(level[:1]) and level[0].bare


def _values(levels: list[Atoms]) -> Iterator[Atom]:
    return (
        unwrap(atom)
        for level in levels
        if len(level) > 1
        for place, atom in enumerate(level)
        if is_symbol(atom) and not is_bracket(following(level, place))
    )


class Vocabulary:
    """Symbols are known here by their stems: the letter with its accents."""

    def __init__(self, formulas: list[Atoms], prose: str) -> None:
        self.stems: dict[str, int] = {}  # each with the place where it first stands
        self.words: set[str] = set()
        self.values: set[str] = set()  # letters that stand somewhere as a value
        self.unraised: set[str] = set()  # that stand outside all scripts
        self.quantities: set[str] = set()  # that end a product somewhere, and after no number
        self.mentioned: set[str] = set()  # that are a formula by themselves
        self.declared: set[str] = set()  # that open a membership, a bound or a law
        self.drawn: set[str] = set()  # that stand before a tilde
        self.defined: set[str] = set()  # that open a statement with `=`
        self.defined_members: set[str] = set()  # that do so with a subscript
        self.integrated: set[str] = set()  # that stand after the d of an integral or derivative
        self.discrete_times: set[str] = set()  # that stand alone in square brackets, as in x[n]
        self.events: set[str] = set()  # that are joined like sets
        self.observed: set[str] = set()  # that are an argument of a probability or expectation
        self.conditioned: set[str] = set()  # that are called with a bar, as p(x | y)
        self.functions: dict[str, Atom] = {}  # that are called, with their first brackets
        self.calls: defaultdict[tuple[str, str], list[Atom]] = defaultdict(list)  # by scripts too
        self.called_bare: set[str] = set()  # that are called without a subscript
        self.two_weights: set[tuple[str, bool]] = set()  # bold and plain differ; with an index?
        # The subscripts of expectations, with the letters of the others in the same formula.
        self.contrasted: defaultdict[str, set[str]] = defaultdict(set)
        self.activations: set[str] = set()  # functions that act on each entry of a vector
        self.imaginary: set[str] = set()  # i or j, if it may be the imaginary unit
        self.entropy_base: Atoms | None = None  # the first base that a logarithm is given
        self.writes_sums = self.writes_transposes = self.t_transposes = False
        self.angled_vectors = self.general_norms = self.decimal_commas = False
        self.d_is_a_number = self.defines_kronecker = False
        self.writes_matrices = False
        self.averages_in_italics = False  # it writes E[X] with a plain E
        self.circular = False  # it has angles or a root of pi, so that pi is no parameter
        self._with_entries: set[str] = set()  # functions with a subscript, as a softmax has
        self._definite: list[tuple[Atom, str]] = []  # integral signs, each with its variable
        self._primed_factors = self._informs = self._hadamard = False
        self._prose = prose.lower()
        self._topics: dict[str, bool] = {}

        levels = [list(_levels(formula)) for formula in formulas]
        self.indexing = Indexing([level for found in levels for level in found])
        for found in levels:
            self._note_formula(found)
        taken = self.stems.keys() | set(re.findall(r"\b[i-m]\b(?!\.)", prose))
        self.spare_index = next((name for name in "ijklm" if name not in taken), r"\iota")

        layout, base = _LAYOUT.search(self._prose), _LOG_BASE.search(self._prose)
        self.layout = f"{layout[1] or 'numerator'} layout" if layout else ""
        self.log_base = _BASES[base[1] or "2"] if base else None
        self.speaks_of_entropy = self._informs or self.speaks_of("entropy")
        if self.speaks_of("complex numbers"):
            self.imaginary.add("i")
        self.conjugates = bool(self.imaginary) and self.speaks_of("conjugates")
        layered = self.speaks_of("activations") and (self._hadamard or self.speaks_of("layers"))
        if layered and r"\sigma" in self.functions and r"\sigma" not in self._with_entries:
            self.activations.add(r"\sigma")
        self.t_transposes &= not self.writes_transposes
        only_primes = self._primed_factors and not self.writes_transposes
        self.prime_transposes = only_primes or self.speaks_of("prime transposes")

    def speaks_of(self, topic: str) -> bool:
        if topic not in self._topics:
            self._topics[topic] = bool(re.search(_TOPICS[topic], self._prose))
        return self._topics[topic]

    def integrated_between(self, bar: Atom) -> list[str]:
        """The variables of the last few integrals with the limits of this bar, latest first."""
        before = [pair for pair in self._definite if pair[0].start < bar.start][-_RECENT:]
        limits = spell(bar.sub), spell(bar.sup)
        return [name for sign, name in before[::-1] if (spell(sign.sub), spell(sign.sup)) == limits]

    def _note_formula(self, levels: list[Atoms]) -> None:
        formula = levels[0]
        self.d_is_a_number |= spell(formula[:2]) == "d"
        self.values.update(stem(value) for value in _values(levels) if not value.sub)
        self.unraised.update(_unraised(formula))
        for subject in _subjects(formula):
            (self.defined if subject.bare else self.defined_members).add(letter(subject))
        self.defines_kronecker |= _defines_kronecker(formula)
        if len(formula) == 1 and formula[0].bare:
            self.mentioned.add(formula[0].text)
        weights: defaultdict[tuple[str, bool], set[bool]] = defaultdict(set)
        averages: dict[str, Atoms] = {}
        for level in levels:
            for place, atom in enumerate(level):
                if atom.sign:
                    self._note_sign(level, place, level is formula)
                elif is_symbol(atom):
                    symbol = unwrap(atom)
                    weights[stem(symbol), bool(symbol.sub or upper_index(symbol))].add(symbol.bold)
                    self._note_symbol(symbol, level, place)
                    if symbol.sub and letter(symbol) in _AVERAGES and _is_an_operator(level, place):
                        averages[spell(symbol.sub)] = symbol.sub
                else:
                    self._note_compound(atom)
                if atom.sup or atom.primes:
                    self._note_transpose(atom, following(level, place))
        self.imaginary.update(_in_phases(levels))
        self.two_weights |= {key for key, seen in weights.items() if len(seen) > 1}
        for name in averages if len(averages) > 1 else ():
            others = (sub for other, sub in averages.items() if other != name)
            self.contrasted[name] |= {atom.text for sub in others for atom in sub if not atom.sign}

    def _note_sign(self, level: Atoms, place: int, outermost: bool) -> None:
        atom = level[place]
        self.values.update(limit.text for limit in atom.sup or [])
        self.writes_sums |= atom.sign in (r"\sum", r"\prod")
        self._hadamard |= atom.sign == r"\odot"
        if atom.sign in SET_SIGNS:
            beside = level[max(0, place - 1) : place + 2]
            self.events.update(a.text for a in beside if a.kind == "letter" and a.text.isupper())
        elif atom.sign in (r"\int", r"\iint", r"\iiint"):
            self.integrated.update(_differentials(level[place:]))
            if atom.sup and (name := _own_differential(level[place + 1 :])):
                self._definite.append((atom, name))
                self.circular |= r"\pi" in spell(atom.sup)
        elif outermost and is_in_a_number(level, place):
            self.decimal_commas |= _is_a_decimal(level, place)

    def _note_compound(self, atom: Atom) -> None:
        self.writes_matrices |= atom.text == "matrix" and any(has(row, "&") for row in atom.parts)
        self.circular |= atom.text == r"\sqrt" and spell(atom.parts[0]) == r"\pi"
        if atom.text == r"\frac" and all(part and letter(part[0]) == "d" for part in atom.parts):
            self.integrated.update(name for part in atom.parts for name in _differentials(part))
        elif atom.text in (r"\|\|", r"\langle\rangle"):
            inner = atom.parts[0]
            self.general_norms |= not atom.sub and {a.sign for a in inner} <= {r"\cdot", ","}
            numbers = any(a.kind == "number" and b.sign == "," for a, b in pairwise(inner))
            self.angled_vectors |= atom.text != r"\|\|" and numbers and not inner[0].bold

    def _note_transpose(self, atom: Atom, after: Atom | None) -> None:
        mark = atom.sup[-1].text if atom.sup else ""
        self.d_is_a_number |= mark == "d"
        self.writes_transposes |= mark in ("T", r"\top") and not atom.sign
        if after is None or after.sign or not (atom.primes == 1 or spell(atom.sup) == "t"):
            return
        repeated = atom.kind == "letter" and atom.text == after.text and not after.primes
        arrays = looks_like_an_array(atom) and looks_like_an_array(after) and not is_bracket(after)
        if atom.primes:
            calculus = self.speaks_of("derivative") and not self.speaks_of("vectors")
            plain = repeated and spell(atom.sub) == spell(after.sub) and not calculus
            self._primed_factors |= plain or arrays or _are_alike(atom, after)
        else:
            square = repeated and not after.sup and looks_like_an_array(atom)
            form = is_bracket(atom) and spell(after.sup) == "-1" and looks_like_an_array(after)
            self.t_transposes |= square or form

    def _note_symbol(self, symbol: Atom, level: Atoms, place: int) -> None:
        name, after = stem(symbol), following(level, place)
        self.stems[name] = min(symbol.start, self.stems.get(name, symbol.start))
        if symbol.kind == "word":
            self.words.add(symbol.text)
            self.circular |= symbol.text in ("sin", "cos", "tan")
        if name == r"\mathrm{log}":
            self.entropy_base = self.entropy_base or symbol.sub
        scaled = place > 0 and (level[place - 1].kind == "number" or level[place - 1].sign == "/")
        if not scaled and (after is None or after.sign in (*ADDITIVE, *RELATIONS, ",", "&")):
            self.quantities.add(name)
        ends = after.sign if after else len(level) > 1
        self.d_is_a_number |= name == "d" and symbol.bare and ends not in (False, "", "/")
        if after is None:
            return
        if after.sign in _DECLARING and not symbol.sup:
            self.declared.add(name)
        if after.sign == r"\sim":
            self.drawn.add(name)
        if after.text in ("()", "[]") and after.parts[0]:
            self._note_call(symbol, after)
            if symbol.primes and has(level[max(0, place - 1) : place + 3], r"\odot"):
                self.activations.add(name)

    def _note_call(self, head: Atom, group: Atom) -> None:
        inner, name = group.parts[0], letter(head)
        single = len(inner) == 1 and is_symbol(inner[0]) and group.sup is None
        single &= spell(inner[0].sup) not in ("T", r"\top")
        if single and group.text == "[]" and name.islower() and inner[0].text in COUNTERS:
            self.discrete_times.add(inner[0].text)
        if head.sub or group.sub:
            self._with_entries.add(stem(head))
        if single or has_separators(group):
            self.functions.setdefault(stem(head), group)
            self.calls[stem(head), spell(head.sub) + spell(head.sup)].append(group)
        if not head.sub and (single or has_separators(group)):
            self.called_bare.add(stem(head))
        if has(inner, "|"):
            self.conditioned.add(name)
        self.averages_in_italics |= head.text == "E" and group.text == "[]"
        self._informs |= head.text == "I" and has(inner, ";")
        if name in (*_CHANCES, *_AVERAGES) and not has(inner, *ADDITIVE):
            self.observed.update(
                a.text for a, b in pairwise([*inner, group]) if b.sign or b is group
            )
        if name in _CHANCES and _is_set(inner):
            self.events |= {atom.text for atom in walk(inner) if _EVENT_NAME.fullmatch(atom.text)}
            self.events |= {atom.text for atom in inner} & {"C"}


def _levels(atoms: Atoms) -> Iterator[Atoms]:
    """Each list of neighbours in a formula, subscripts and the T of `^{-T}` aside."""
    yield atoms
    for place, atom in enumerate(atoms):
        if atom.parts and not (is_symbol(atom) or joins_functions(atom, following(atoms, place))):
            for part in filter(None, atom.parts):
                yield from _levels(part)
        if atom.sup and not (len(atom.sup) == 2 and spell(atom.sup) == "-T"):
            yield from _levels(atom.sup)


def _in_phases(levels: list[Atoms]) -> set[str]:
    """The i of `e^{i t}`, `i \\sin t` or `i^2 = -1`, if its formula has no such index."""
    found = {
        atom.text
        for level in levels
        for atom, after in pairwise(level)
        if atom.text in ("i", "j") and (after.text in ("sin", r"\pi", r"\omega") or _squares(level))
    }
    for atom in (atom for level in levels for atom in level if atom.text == "e" and atom.sup):
        found |= {factor.text for factor in atom.sup or []} & {"i", "j"}
    return {name for name in found if f"_{name}" not in operands(levels[0])}


def _squares(level: Atoms) -> bool:
    return len(level) in (3, 4) and spell(level)[1:] in ("^2=-1", r"=\sqrt{-1}")


def _unraised(atoms: Atoms) -> Iterator[str]:
    for atom in atoms:
        yield atom.text
        for part in atom.parts:
            yield from _unraised(part)


def _subjects(formula: Atoms) -> Iterator[Atom]:
    for place, (atom, after) in enumerate(pairwise(formula)):
        opens = not place or formula[place - 1].sign in ("\\\\", ",", r"\quad")
        sign = following(formula, place + 1) if after.sign == "&" else after
        if opens and sign and sign.sign in ("=", ":=") and is_symbol(atom) and not atom.sup:
            yield unwrap(atom)


def _defines_kronecker(formula: Atoms) -> bool:
    if len(formula) < 3 or formula[0].text != r"\delta" or formula[2].text != "cases":
        return False
    indices = [atom.text for atom in formula[0].sub or [] if not atom.sign]
    return any("=".join(indices) in spell(row) for row in formula[2].parts)


def _is_an_operator(level: Atoms, place: int) -> bool:
    return is_bracket(following(level, place)) or level[place].text.startswith(r"\mathbb")


def _differentials(atoms: Atoms) -> Iterator[str]:
    pairs = pairwise(atoms)
    return (stem(unwrap(b)) for a, b in pairs if letter(a) == "d" and not a.sub and is_symbol(b))


def _own_differential(integrand: Atoms) -> str:
    """The inner integrals take the first ones."""
    inner = takewhile(lambda atom: letter(atom) != "d", integrand)
    skipped = sum(atom.sign == r"\int" for atom in inner)
    return next(islice(_differentials(integrand), skipped, None), "")


def _is_a_decimal(level: Atoms, comma: int) -> bool:
    """A comma that cannot part a list or thousands: in `0,05`, or in `2,5 \\cdot x`."""
    before, after = level[comma - 1].text, level[comma + 1].text
    beside = level[max(0, comma - 2) : comma - 1] + level[comma + 2 : comma + 3]
    if has(beside, ",", r"\dots"):
        return False
    computed = has(beside, r"\cdot", r"\times", "+") and len(after) != 3
    return computed or (before == "0" and len(after) > 1)


def _is_set(atoms: Atoms) -> bool:
    if any(atom.sign in RELATIONS for atom in walk(atoms)):
        return False
    complemented = any(spell(atom.sup) in ("c", "C", r"\complement") for atom in atoms)
    return complemented or has(atoms, *SET_SIGNS) or spell(atoms) == r"\Omega"


def _are_alike(one: Atom, other: Atom) -> bool:
    """`(y - Xb)'(y - Xb)`."""
    return is_bracket(one) and is_bracket(other) and spell(one.parts[0]) == spell(other.parts[0])
