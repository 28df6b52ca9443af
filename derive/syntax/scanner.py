"""Turn the text of a formula into atoms. Bad syntax becomes an `unknown` atom, never an error."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Container

from derive.syntax import spellings as spelt
from derive.syntax.atoms import WIDE, Atom, Atoms, has, relates, split
from derive.syntax.brackets import nest, unbraced, without_layout
from derive.syntax.merging import (
    braced,
    in_font,
    labelled,
    prose,
    with_fractions,
    with_increments,
    with_initials,
    word,
)

MAX_DEPTH = 40
MAX_DIGITS = 400

_TOKEN = re.compile(
    r"""\s*(
        \\cdot\s*\\cdot\s*\\cdot(?![a-z])
      | \\(?:left|right)\s*\. | \\[a-zA-Z]+ | \\.  # a command
      | \(\\\#[\w:-]+\)                             # an equation's label in bookdown
      | 0\{,\}\d+ | \d+\{,\}\d\d?(?!\d)             # a number with a decimal comma
      | \d+ (?:(?:\{,\}|\\,|,\\!)\d{3})* (?:\.\d+)?      # one with its thousands apart, or plain
      | (?<!\.)\.\d+
      | I \s* (?:\\!\s*)+ [ENPR]                     # a blackboard letter, pushed together
      | \.\.\. | ::?= | =: | == | (?<=\s)!=(?=\s) | <= | >= | \S
    )""",
    re.DOTALL | re.ASCII | re.VERBOSE,
)
_DECIMAL_COMMA = re.compile(r"^(0(?=\{,\})|\d+(?=\{,\}\d\d?$))")
_RUN = re.compile(r"[A-Za-z]{2,}")
_OPTION = re.compile(r"\*?(?:\s*\[[-\d.\s]+[a-z]{2}\])?")
_NAME = re.compile(r"[^\W\d_][\w.-]*")
_OPTIONS = re.compile(r"\s*\[[^\]]*\]")
_SPACING = re.compile(r"\\[,;:! ]|~")
_TYPED = {"<=": r"\le", ">=": r"\ge", "::=": ":=", "!=": r"\ne"}
_SIDE = re.compile(r"\\(left|right)\s*(\.?)")
_LENGTH = re.compile(r"\*?\s*(\{)?\s*(?P<size>-?\d*\.?\d+)\s*(?P<unit>[a-z]{2})\s*(?(1)\})")
_NO_LENGTH = re.compile(r"\s*[0.]+\s*[a-z]")
_SPLIT_NAME = re.compile(r"^arg +(?=m(?:ax|in)$)")
_PENALTY = re.compile(r"\[\d\]")
_BOLD_MATHS = re.compile(r"\s*(?:\\[a-z]+\s*)?\\boldmath\s*\{?\$([^$]+)\$\}?\s*")
_STYLED_LETTER = re.compile(r"((?:\s*\\(?:text[a-z]+|bf|it|sf|rm|tiny|small)\b[\s{]*)+)(\w)[\s}]*")
_INLINE = re.compile(r"(\$|\\[()])")
_LEFT_BRACE = re.compile(r"\\(?:\{|lbrace)[\s{]*$")
_SCRIPTS = {"<super>": "sup", "<sub>": "sub"}


class _TooDeep(Exception):
    pass


def scan(text: str, start: int, end: int, words: Container[str] = ()) -> Atoms:
    """The atoms of `text[start:end]`. A run of letters that is among `words` is one name."""
    try:
        atoms = _Scanner(text, start, end, words).atoms()
        if end - start > 2 * MAX_DEPTH and _is_too_deep(atoms):
            raise _TooDeep
        return atoms
    except _TooDeep:
        unread = Atom("unknown", "brackets nested this deep", start, end)
        at = text.find("=", start, end)  # so that it still counts as a step
        return [unread] if at < 0 else [unread, Atom("sign", "=", at, at + 1), unread]


def _is_too_deep(level: Atoms) -> bool:
    """Scripts and accents nest without brackets, as in `x^2^2^2`."""
    for _ in range(2 * MAX_DEPTH):
        level = [
            a for atom in level for part in (*atom.parts, atom.sub, atom.sup) for a in part or ()
        ]
        if not level:
            return False
    return True


class _Scanner:
    def __init__(self, text: str, start: int, end: int, words: Container[str], depth: int = 0):
        self.text, self.at, self.end, self.words, self.depth = text, start, end, words, depth

    def atoms(self, closer: str = "") -> Atoms:
        """Read up to `}`, `\\end` or the end of the text."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _TooDeep
        found: Atoms = []
        lefts: list[tuple[int, int] | None] = []  # each open `\left`; a blank one, with its place
        space, split_bar = 0, False
        while (token := self._token()) and token != closer:
            place, start = len(found), self.at - len(token)
            if token in spelt.SWITCHES:
                found += in_font(spelt.SWITCHES[token], self.atoms(closer), start, self.at)
            else:
                self._add(token, found)
            if len(found) > place:
                found[place].space, space = max(0, found[place].space + space), 0
            space += spelt.SPACES.get(token, 0)
            if token in spelt.SWITCHES:
                break
            if side := _SIDE.fullmatch(token):
                if side[1] == "left":
                    lefts.append((place, start) if side[2] else None)
                elif lefts and (blank := lefts.pop()) and self._peek() in ("_", "^"):
                    if not (split_bar and self._peek() == "^"):
                        self._close_evaluation(found, *blank)
                elif side[2] and has(found, r"\left|"):  # it may be closed in a later row
                    split_bar = True
        self.depth -= 1
        return with_fractions(self._nested(with_increments(with_initials(found), self.words)))

    def _nested(self, atoms: Atoms) -> Atoms:
        if (nested := nest(atoms, MAX_DEPTH - self.depth)) is None:
            raise _TooDeep
        return nested

    def _close_evaluation(self, found: Atoms, first: int, start: int) -> None:
        """`\\left. f \\right|_a` shows how much its bar covers."""
        inner = found[first:-1]
        if inner and found[-1].sign == r"\right|" and not has(inner, "\\\\") and not relates(inner):
            held = without_layout(self._nested(inner))
            found[first:] = [Atom("group", ".|", start, self.at, [held])]

    def _token(self) -> str:
        if not (match := _TOKEN.match(self.text, self.at, self.end)):
            return ""
        self.at = match.end()
        return match[1]

    def _peek(self) -> str:
        match = _TOKEN.match(self.text, self.at, self.end)
        return match[1] if match else ""

    def _skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self.text, self.at, self.end):
            self.at = match.end()

    def _argument(self) -> Atoms:
        token = self._token()
        if token == "{":
            return unbraced(self.atoms("}"))
        if token[:1].isdigit() and token.isascii():
            self.at -= len(token) - 1
            token = token[0]
        if token.isalpha() and token.isascii():
            return [Atom("letter", token, self.at - 1, self.at)]
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _TooDeep
        found: Atoms = []
        self._add(token, found)
        self.depth -= 1
        return found

    def _raw_argument(self) -> tuple[int, int]:
        token = self._token()
        if token == "*":
            token = self._token()
        start, depth = self.at, 1
        if token != "{":
            return start - len(token), start
        while depth and (token := self._token()):
            depth += (token == "{") - (token == "}")
        return start, self.at - (not depth)

    def _add(self, token: str, found: Atoms) -> None:
        start = self.at - len(token)
        if token in ("_", "^", "'", "′", "’") or token in spelt.COMBINING:
            self._script(token, start, found)
        elif token in spelt.INVISIBLE:
            for _ in range(spelt.INVISIBLE[token]):
                self._raw_argument()
            if token == r"\displaybreak":
                self._skip(_PENALTY)
        elif token in spelt.MARGIN_NOTES:
            self._skip(_OPTIONS)
            self._raw_argument()
            if token == r"\marginnote":
                self._skip(_OPTIONS)
        elif token.startswith(("(\\", r"\left", r"\right")) and token[-1] in ".)":
            return
        elif token in spelt.SIZERS:
            self._sized(token, start, found)
        elif len(token) == 1 and not token.isascii() and token not in spelt.SIGNS:
            self._unicode(token, start, found)
        else:
            found += self._simple(token, start) or self._command(token, start)

    def _simple(self, token: str, start: int) -> Atoms:
        """A sign, letter, number or word. Nothing, if the token is none of these."""
        token = r"\dots" if token.count(r"\cdot") == 3 else _TYPED.get(token, token)
        if token in spelt.SIGNS:
            if token == "\\\\":
                self._skip(_OPTION)
            return [Atom("sign", spelt.SIGNS[token], start, self.at)]
        if token in spelt.LETTERS:
            return [Atom("letter", spelt.LETTERS[token], start, self.at)]
        if token.startswith("I") and token != "I":
            return [Atom("letter", rf"\mathbb{{{token[-1]}}}", start, self.at)]
        if token[-1:].isdigit() and token.isascii() and token[0] != "\\":
            digits = re.sub(r"[^\d.]", "", _DECIMAL_COMMA.sub(r"\1.", token))
            if len(digits) > MAX_DIGITS:
                return [Atom("unknown", "a number this long", start, self.at)]
            return [Atom("number", digits, start, self.at)]
        if token.isalpha():
            run = _RUN.match(self.text, start, self.end)
            if run and (run[0] in spelt.WORDS or run[0] in self.words):
                self.at = run.end()
                return [Atom("word", run[0], start, self.at)]
            return [Atom("letter", token, start, self.at)]
        if token[:1] == "\\" and token[1:] in spelt.WORDS and token != r"\sqrt":
            return [Atom("word", token[1:], start, self.at)]
        return []

    def _command(self, token: str, start: int) -> Atoms:
        read = _COMMANDS.get(token)
        if read:
            return read(self, token, start)
        parts = []
        while token[1:].isalpha() and self._peek() == "{":
            parts.append(self._argument())
        return [Atom("unknown", token, start, self.at, parts)]

    def brace(self, token: str, start: int) -> Atoms:
        return braced(self.atoms("}"), start, self.at)

    def font(self, token: str, start: int) -> Atoms:
        if self._peek() == "*":
            self._token()
        inner = self._argument()
        if token in (r"\underline", r"\uline") and not without_layout(inner):
            return [Atom("sign", spelt.BLANK, start, self.at)]
        return in_font(token, inner, start, self.at)

    def accent(self, token: str, start: int) -> Atoms:
        parts = [self._argument()]
        return [Atom("command", spelt.ACCENTS[token], start, self.at, parts)]

    def fraction(self, token: str, start: int) -> Atoms:
        parts = [self._argument(), self._argument()]
        return [Atom("command", spelt.TWO_ARGUMENTS[token], start, self.at, parts)]

    def root(self, token: str, start: int) -> Atoms:
        if token == r"\root":
            degree = [unbraced(self.atoms(r"\of"))]
        else:
            degree = [self.atoms("]")] if self._peek() == "[" and self._token() else []
        parts = [self._argument(), *degree]
        return [Atom("command", r"\sqrt", start, self.at, parts)]

    def transparent(self, token: str, start: int) -> Atoms:
        for _ in range(spelt.TRANSPARENT[token] - 1):
            self._raw_argument()
        return self._contents()

    def _contents(self) -> Atoms:
        """The argument of a box, which may hold its formula between dollars."""
        return [atom for atom in self._argument() if atom.text != "$"]

    def stroke(self, token: str, start: int) -> Atoms:
        """What is cancelled still counts, but not a relation, nor a number with its remainder."""
        inner = self._argument()
        if inner and inner[-1].kind == "number" and self._peek() in ("^", "_"):
            return [Atom("unknown", token, start, self.at, [inner])]
        for atom in inner:
            if atom.sign in spelt.RELATIONS:
                atom.respell(r"\nsim")
        return inner

    def rule(self, token: str, start: int) -> Atoms:
        """One with no width is a strut."""
        self._skip(_OPTIONS)
        sizes = [self.text[slice(*self._raw_argument())] for _ in "wh"]
        return (
            [] if any(map(_NO_LENGTH.match, sizes)) else [Atom("sign", spelt.BLANK, start, self.at)]
        )

    def box(self, token: str, start: int) -> Atoms:
        """It groups what it holds, unless that is a term with its sign or a whole equation."""
        self._skip(_OPTIONS)
        inner = self._contents()
        if not without_layout(inner):
            return [Atom("sign", spelt.BLANK, start, self.at)]
        return inner if has(inner[:1], "+", "-") else braced(inner, start, self.at)

    def decoration(self, token: str, start: int) -> Atoms:
        """It is a script of a sign or name. Over a letter it is an accent, and else a label."""
        decoration, base = self._argument(), braced(self._argument(), start, self.at)
        if not base or not decoration:
            return base
        named = base[-1].parts[0] if base[-1].kind == "group" and not base[-1].text else base
        if all(atom.kind == "word" for atom in named) or base[-1].sign:
            setattr(named[-1], spelt.DECORATIONS[token], decoration)
            named[0].start, named[-1].end = start, self.at
            return named
        mark = decoration[0].sign if len(decoration) == 1 else ""
        if mark in spelt.VECTOR_MARKS[spelt.DECORATIONS[token]]:
            return in_font(r"\vec", base, start, self.at)
        if mark in spelt.SET_OVER and token != r"\underset":
            return [Atom("command", spelt.SET_OVER[mark], start, self.at, [base])]
        if len(decoration) == 1 and decoration[0].kind in ("sign", "letter"):
            return [Atom("unknown", token, start, self.at, [decoration, base])]
        return labelled(base, decoration)

    def labelled_brace(self, token: str, start: int) -> Atoms:
        label = self._argument() if token == r"\cancelto" else []
        inner = self._argument()
        if token in spelt.BRACES and self._peek() in ("_", "^"):
            self._token()
            label = self._argument()
        signed = inner and inner[0].sign in ("+", "-")
        return labelled(inner if signed else braced(inner, start, self.at), label)

    def labelled_arrow(self, token: str, start: int) -> Atoms:
        below = self.atoms("]") if self._peek() == "[" and self._token() else None
        above = self._argument()
        return [Atom("sign", spelt.LONG_ARROWS[token], start, self.at, sub=below, sup=above)]

    def gap(self, token: str, start: int) -> Atoms:
        length = _LENGTH.match(self.text, self.at, self.end)
        if length:
            self.at = length.end()
            if float(length["size"]) * spelt.UNITS.get(length["unit"], 1) < WIDE:
                return []
        elif token == r"\hspace":
            self._raw_argument()
        return [Atom("sign", r"\quad", start, self.at)]

    def dots(self, token: str, start: int) -> Atoms:
        self._raw_argument()
        return [Atom("sign", r"\dots", start, self.at)]

    def negation(self, token: str, start: int) -> Atoms:
        negated = spelt.NEGATIONS.get(self._token(), r"\nsim")
        return [Atom("sign", negated, start, self.at)]

    def phrase(self, token: str, start: int) -> Atoms:
        return [Atom("text", spelt.PHRASES[token], start, self.at)]

    def reference(self, token: str, start: int) -> Atoms:
        self._raw_argument()
        return [Atom("text", "by", start, self.at)]

    def _script(self, token: str, start: int, found: Atoms) -> None:
        if not found or found[-1].sign in ("&", "\\\\", r"\quad"):
            found.append(Atom("unknown", token, start, start))
        base = found[-1]
        if token in spelt.COMBINING:
            found[-1] = Atom("command", spelt.COMBINING[token], base.start, self.at, [[base]])
            return
        if token == "_":
            script = self._argument()
            base.sub = script if base.sub is None else base.sub + script
        elif token == "^":
            script = self._argument()
            while script and script[0].sign == r"\prime":
                base.primes += 1
                script = script[1:]
            if base.sup is not None and script:
                base = found[-1] = Atom("group", "", base.start, base.end, [[base]])
            base.sup = script or base.sup
        else:
            base.primes += 1
        base.end = self.at

    def _sized(self, sizer: str, start: int, found: Atoms) -> None:
        """Brackets pair by kind, whatever their size; only a bar needs to be told its side."""
        token = {"<": r"\langle", ">": r"\rangle"}.get(token := self._token(), token)
        if token in (".", ""):
            return
        for atom in self._simple(token, start) or self._command(token, start):
            if atom.sign in ("|", r"\|") and sizer in (r"\left", r"\right"):
                atom.respell(sizer + atom.text)
            found.append(atom)

    def _unicode(self, character: str, start: int, found: Atoms) -> None:
        decomposed = unicodedata.decomposition(character).split()
        plain = unicodedata.normalize("NFKD", character)
        if character.isspace() or unicodedata.category(character) == "Cf":
            return
        if character in spelt.LETTERS or character == "√":
            found += self._simple(character, start) or self._command(character, start)
        elif decomposed and decomposed[0] in _SCRIPTS and found:
            _add_small(found[-1], _SCRIPTS[decomposed[0]], plain, start, self.at)
        elif plain[0] != character and (atoms := self._simple(plain[0], start)):
            atoms[0].bold = "BOLD" in unicodedata.name(character, "")
            if plain[1:] in spelt.COMBINING:
                atoms = [Atom("command", spelt.COMBINING[plain[1:]], start, self.at, [atoms])]
            if plain[1:2] == "⁄":
                parts = [[Atom("number", digit, start, self.at)] for digit in plain.split("⁄")]
                atoms = [Atom("command", r"\frac", start, self.at, parts)]
            found += atoms
        else:
            atom = Atom("text" if character.isalpha() else "unknown", plain, start, self.at)
            if found and found[-1].kind == atom.kind == "text" and found[-1].end == start:
                before = found.pop()
                atom.text, atom.start, atom.space = before.text + plain, before.start, before.space
            found.append(atom)

    def text_box(self, command: str, start: int) -> Atoms:
        first, last = self._raw_argument()
        if bold := _BOLD_MATHS.fullmatch(self.text, first, last):
            return in_font(r"\mathbf", self._inner(*bold.span(1)), start, self.at)
        if styled := _STYLED_LETTER.fullmatch(self.text, first, last):
            if "bf" in command + styled[1]:
                return [Atom("letter", styled[2], start, self.at, bold=True)]
            return [word(styled[2], start, self.at)]
        content = _SPACING.sub(" ", self.text[first:last])
        if command == r"\textbf" and len(content) == 1:
            return [Atom("letter", content, start, self.at, bold=True)]
        name = _SPLIT_NAME.sub("arg", content.strip())
        in_a_sentence = content[-1:].isspace() and name.islower() and name not in spelt.WORDS
        if _NAME.fullmatch(name) and (len(name) == 1 or (name.isascii() and not in_a_sentence)):
            return [word(name, start, self.at)]
        if (
            (name in spelt.SIGNS and name not in "[]")
            or not name
            or name.replace(".", "", 1).isdecimal()
        ):
            return self._inner(first, last)
        found = [atom for piece in self._prose(first, last) for atom in piece]
        if found and found[0].kind == "text":
            found[0].start = start
        if found and found[-1].kind == "text":
            found[-1].end = self.at
        return found

    def intertext(self, command: str, start: int) -> Atoms:
        pieces = self._prose(*self._raw_argument())
        words = [piece[0].text for piece in pieces if piece and piece[0].kind == "text"]
        formulas = [piece for piece in pieces if piece and piece[0].kind != "text"]
        text = Atom("text", " ".join(words) or "where", start, self.at, formulas)
        return [Atom("sign", "\\\\", start, start), text, Atom("sign", "\\\\", self.at, self.at)]

    def _inner(self, start: int, end: int) -> Atoms:
        return _Scanner(self.text, start, end, self.words, self.depth).atoms()

    def _prose(self, first: int, last: int) -> list[Atoms]:
        """The words and the formulas of a text, in turn."""
        found: list[Atoms] = []
        for place, piece in enumerate(_INLINE.split(self.text[first:last])):
            if place % 4 == 2:
                found.append(self._inner(first, first + len(piece)))
            elif place % 4 == 0 and (words := _SPACING.sub(" ", piece).strip()):
                found.append([prose(words, first, first + len(piece))])
            first += len(piece)
        return found

    def environment(self, token: str, start: int) -> Atoms:
        name = self.text[slice(*self._raw_argument())].rstrip("*")
        if self._peek() == "[" and re.match(r"\s*\[[tbclr]\]", self.text[self.at : self.at + 9]):
            self.at = self.text.index("]", self.at) + 1
        if name in spelt.WITH_LAYOUT_ARGUMENT:
            self._raw_argument()
        inner = self.atoms(r"\end")
        self._raw_argument()
        opened = _LEFT_BRACE.search(self.text, max(0, start - 40), start)
        if not opened and (name in spelt.ALIGNMENTS or (name == "array" and relates(inner))):
            for atom in inner:
                atom.space += WIDE * (name == "array" and atom.sign == "&")
            return inner
        if not opened and name not in spelt.TABLES:
            return [Atom("unknown", f"\\begin{{{name}}}", start, self.at)]
        rows = [row for row in split(inner, ["\\\\"]) if row]
        table = Atom("table", "rows" if opened else spelt.TABLES[name], start, self.at, rows)
        return [Atom("group", "||", start, self.at, [[table]]) if name == "vmatrix" else table]


_COMMANDS: dict[str, Callable[[_Scanner, str, int], Atoms]] = {
    "{": _Scanner.brace,
    r"\begin": _Scanner.environment,
    r"\vdotswithin": _Scanner.dots,
    r"\cancelto": _Scanner.labelled_brace,
    r"\not": _Scanner.negation,
    r"\rule": _Scanner.rule,
    **dict.fromkeys(spelt.STROKES, _Scanner.stroke),
    **dict.fromkeys([r"\hspace", r"\hskip", r"\kern", r"\mkern", r"\mskip"], _Scanner.gap),
    **dict.fromkeys([r"\intertext", r"\shortintertext"], _Scanner.intertext),
    **dict.fromkeys(spelt.LONG_ARROWS, _Scanner.labelled_arrow),
    **dict.fromkeys([r"\sqrt", r"\root", r"\surd", "√"], _Scanner.root),
    **dict.fromkeys([r"\eqref", r"\ref"], _Scanner.reference),
    **dict.fromkeys([*spelt.UPRIGHT, *spelt.BOLD, *spelt.ALPHABETS], _Scanner.font),
    **dict.fromkeys(spelt.TEXT, _Scanner.text_box),
    **dict.fromkeys(spelt.ACCENTS, _Scanner.accent),
    **dict.fromkeys(spelt.TWO_ARGUMENTS, _Scanner.fraction),
    **dict.fromkeys(spelt.TRANSPARENT, _Scanner.transparent),
    **dict.fromkeys(spelt.BOXES, _Scanner.box),
    **dict.fromkeys(spelt.DECORATIONS, _Scanner.decoration),
    **dict.fromkeys(spelt.BRACES, _Scanner.labelled_brace),
    **dict.fromkeys(spelt.PHRASES, _Scanner.phrase),
}


def _add_small(base: Atom, which: str, plain: str, start: int, end: int) -> None:
    """Extend the `sub` or `sup` of an atom by a character such as ², given in its plain form."""
    script = getattr(base, which) or []
    for atom in scan(plain, 0, len(plain)):
        atom.start, atom.end, atom.core_end = start, end, end
        if script and atom.kind == script[-1].kind == "number":
            atom.text = script.pop().text + atom.text
        script.append(atom)
    setattr(base, which, script)
    base.end = end
