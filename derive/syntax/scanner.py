"""Turn the text of a formula into atoms. Bad syntax becomes an `unknown` atom, never an error."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Container

from derive.syntax import spellings as spelt
from derive.syntax.atoms import Atom, Atoms, relates, split
from derive.syntax.brackets import nest

MAX_DEPTH = 40
MAX_DIGITS = 400

_TOKEN = re.compile(
    r"""\s*(
        \\[a-zA-Z]+ | \\.                           # a command
      | 0\{,\}\d+ | \d+\{,\}\d\d?(?!\d)             # a number with a decimal comma
      | \d+ (?:(?:\{,\}|\\,)\d{3})* (?:\.\d+)?      # one with its thousands set apart, or plain
      | (?<!\.)\.\d+
      | \.\.\. | ::?= | =: | <= | >= | \S
    )""",
    re.DOTALL | re.ASCII | re.VERBOSE,
)
_DECIMAL_COMMA = re.compile(r"^(0(?=\{,\})|\d+(?=\{,\}\d\d?$))")
_RUN = re.compile(r"[A-Za-z]{2,}")
_OPTION = re.compile(r"\*?(?:\s*\[[-\d.\s]+[a-z]{2}\])?")
_NAME = re.compile(r"[^\W\d_][\w.-]*")
_SPACING = re.compile(r"\\[,;:! ]|~")
_TYPED = {"<=": r"\le", ">=": r"\ge", "::=": ":="}
_SCRIPTS = {"<super>": "sup", "<sub>": "sub"}


class _TooDeep(Exception):
    pass


def scan(text: str, start: int, end: int, words: Container[str] = ()) -> Atoms:
    """The atoms of `text[start:end]`. A run of letters that is among `words` is one name."""
    try:
        return _Scanner(text, start, end, words).atoms()
    except _TooDeep:
        unread = Atom("unknown", "brackets nested this deep", start, end)
        at = text.find("=", start, end)  # so that it still counts as a step
        return [unread] if at < 0 else [unread, Atom("sign", "=", at, at + 1), unread]


class _Scanner:
    def __init__(self, text: str, start: int, end: int, words: Container[str], depth: int = 0):
        self.text, self.at, self.end, self.words, self.depth = text, start, end, words, depth

    def atoms(self, closer: str = "") -> Atoms:
        """Read up to `}`, `\\end` or the end of the text."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _TooDeep
        found: Atoms = []
        while (token := self._token()) and token != closer:
            if token in spelt.SWITCHES:
                found += self._in_font(
                    spelt.SWITCHES[token], self.at - len(token), self.atoms(closer)
                )
                break
            self._add(token, found)
        self.depth -= 1
        nested = nest(found, MAX_DEPTH - self.depth)
        if nested is None:
            raise _TooDeep
        return _infix(nested)

    def _token(self) -> str:
        if not (match := _TOKEN.match(self.text, self.at, self.end)):
            return ""
        self.at = match.end()
        return match[1]

    def _peek(self) -> str:
        match = _TOKEN.match(self.text, self.at, self.end)
        return match[1] if match else ""

    def _argument(self) -> Atoms:
        token = self._token()
        if token == "{":
            return self.atoms("}")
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
        elif token in spelt.SIZERS:
            self._sized(token, start, found)
        elif len(token) == 1 and not token.isascii() and token not in spelt.SIGNS:
            self._unicode(token, start, found)
        else:
            found += self._simple(token, start) or self._command(token, start)

    def _simple(self, token: str, start: int) -> Atoms:
        """A sign, letter, number or word. Nothing, if the token is none of these."""
        token = _TYPED.get(token, token)
        if token in spelt.SIGNS:
            if token == "\\\\" and (option := _OPTION.match(self.text, self.at, self.end)):
                self.at = option.end()
            return [Atom("sign", spelt.SIGNS[token], start, self.at)]
        if token in spelt.LETTERS:
            return [Atom("letter", spelt.LETTERS[token], start, self.at)]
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
        return read(self, token, start) if read else [Atom("unknown", token, start, self.at)]

    def brace(self, token: str, start: int) -> Atoms:
        return _braced(self.atoms("}"), start, self.at)

    def font(self, token: str, start: int) -> Atoms:
        if self._peek() == "*":
            self._token()
        return self._in_font(token, start, self._argument())

    def accent(self, token: str, start: int) -> Atoms:
        parts = [self._argument()]
        return [Atom("command", spelt.ACCENTS[token], start, self.at, parts)]

    def fraction(self, token: str, start: int) -> Atoms:
        parts = [self._argument(), self._argument()]
        return [Atom("command", spelt.TWO_ARGUMENTS[token], start, self.at, parts)]

    def root(self, token: str, start: int) -> Atoms:
        degree = [self.atoms("]")] if self._peek() == "[" and self._token() else []
        parts = [self._argument(), *degree]
        return [Atom("command", r"\sqrt", start, self.at, parts)]

    def transparent(self, token: str, start: int) -> Atoms:
        for _ in range(spelt.TRANSPARENT[token] - 1):
            self._raw_argument()
        return self._argument()

    def decoration(self, token: str, start: int) -> Atoms:
        decoration, base = self._argument(), _braced(self._argument(), start, self.at)
        for atom in base:
            setattr(atom, spelt.DECORATIONS[token], decoration)
        return base

    def labelled_brace(self, token: str, start: int) -> Atoms:
        inner = self._argument()
        if self._peek() in ("_", "^"):
            self._token()
            label = self.text[slice(*self._raw_argument())]
            if label in (r"\text", r"\textrm", r"\mathrm", r"\mbox") and self._peek() == "{":
                self._raw_argument()  # `_\text{...}` needs no braces of its own
        signed = inner and inner[0].sign in ("+", "-")
        return inner if signed else _braced(inner, start, self.at)

    def gap(self, token: str, start: int) -> Atoms:
        self._raw_argument()
        return [Atom("sign", r"\quad", start, self.at)]

    def negation(self, token: str, start: int) -> Atoms:
        negated = spelt.NEGATIONS.get(self._token(), r"\ll")
        return [Atom("sign", negated, start, self.at)]

    def phrase(self, token: str, start: int) -> Atoms:
        return [Atom("text", spelt.PHRASES[token], start, self.at)]

    def reference(self, token: str, start: int) -> Atoms:
        self._raw_argument()
        return [Atom("text", "by", start, self.at)]

    def _script(self, token: str, start: int, found: Atoms) -> None:
        if not found:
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
            found.append(Atom("text" if character.isalpha() else "unknown", plain, start, self.at))

    def _in_font(self, font: str, start: int, inner: Atoms) -> Atoms:
        plain = all(a.kind in ("letter", "word", "number") and a.bare for a in inner[:-1])
        if font in spelt.UPRIGHT and inner and plain and inner[0].kind in ("letter", "word"):
            name = "".join(atom.text for atom in inner)
            if name.isalnum():
                word = _word(name, start, self.at)
                word.take_scripts(inner[-1])
                return [word]
        for atom in inner:
            if font in spelt.ALPHABETS and atom.kind in ("letter", "number"):
                atom.kind, atom.text = "letter", f"{spelt.ALPHABETS[font]}{{{atom.text}}}"
            atom.bold |= font in spelt.BOLD
        return _braced(inner, start, self.at) if len(inner) == 1 else inner

    def text_box(self, command: str, start: int) -> Atoms:
        first, last = self._raw_argument()
        content = _SPACING.sub(" ", self.text[first:last])
        if command == r"\textbf" and len(content) == 1:
            return [Atom("letter", content, start, self.at, bold=True)]
        if _NAME.fullmatch(name := content.strip()) and (name.isascii() or len(name) == 1):
            return [_word(name, start, self.at)]
        if name in ("", ".", ","):
            return [Atom("sign", name, start, self.at)] if name else []
        found: Atoms = []
        for place, piece in enumerate(self.text[first:last].split("$")):
            if place % 2:
                inline = _Scanner(self.text, first, first + len(piece), self.words, self.depth)
                found += inline.atoms()
            elif piece.strip():
                found.append(_prose(piece.strip(), first, first + len(piece)))
            first += len(piece) + 1
        return found

    def environment(self, token: str, start: int) -> Atoms:
        name = self.text[slice(*self._raw_argument())].rstrip("*")
        if self._peek() == "[" and re.match(r"\s*\[[tbclr]\]", self.text[self.at : self.at + 9]):
            self.at = self.text.index("]", self.at) + 1
        if name in spelt.WITH_LAYOUT_ARGUMENT:
            self._raw_argument()
        inner = self.atoms(r"\end")
        self._raw_argument()
        opened = self.text[max(0, start - 40) : start].rstrip().endswith((r"\{", r"\lbrace"))
        if not opened and (name in spelt.ALIGNMENTS or (name == "array" and relates(inner))):
            return inner
        if not opened and name not in spelt.TABLES:
            return [Atom("unknown", f"\\begin{{{name}}}", start, self.at)]
        rows = [row for row in split(inner, ["\\\\"]) if row]
        table = Atom("table", spelt.TABLES.get(name, "matrix"), start, self.at, rows)
        return [Atom("group", "||", start, self.at, [[table]]) if name == "vmatrix" else table]


_COMMANDS: dict[str, Callable[[_Scanner, str, int], Atoms]] = {
    "{": _Scanner.brace,
    r"\begin": _Scanner.environment,
    r"\hspace": _Scanner.gap,
    r"\not": _Scanner.negation,
    **dict.fromkeys([r"\sqrt", "√"], _Scanner.root),
    **dict.fromkeys([r"\eqref", r"\ref"], _Scanner.reference),
    **dict.fromkeys([*spelt.UPRIGHT, *spelt.BOLD, *spelt.ALPHABETS], _Scanner.font),
    **dict.fromkeys(spelt.TEXT, _Scanner.text_box),
    **dict.fromkeys(spelt.ACCENTS, _Scanner.accent),
    **dict.fromkeys(spelt.TWO_ARGUMENTS, _Scanner.fraction),
    **dict.fromkeys(spelt.TRANSPARENT, _Scanner.transparent),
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


def _prose(text: str, start: int, end: int) -> Atom:
    """A trailing space keeps prose such as `()` from being taken for the markup that it spells."""
    return Atom("text", text + " " if text[0] in "([|\\" else text, start, end)


def _word(name: str, start: int, end: int) -> Atom:
    prose = name.lower() in spelt.CONNECTIVES or ("." in name and not name.startswith("const"))
    return Atom("text" if prose else "word", name.rstrip("."), start, end)


def _braced(inner: Atoms, start: int, end: int) -> Atoms:
    """Braces around one atom only widen it."""
    if len(inner) == 1 and (inner[0].sup is None or inner[0].kind == "sign"):
        atom = inner[0]
        atom.start, atom.end = start, end
        atom.core_end = end if atom.bare else atom.core_end
        return inner
    if not inner or relates(inner):
        return inner
    return [Atom("group", "", start, end, [inner])]


def _infix(atoms: Atoms) -> Atoms:
    for old, new in ((r"\over", r"\frac"), (r"\choose", r"\binom")):
        if any(atom.sign == old for atom in atoms) and len(parts := split(atoms, [old])) == 2:
            return [Atom("command", new, atoms[0].start, atoms[-1].end, parts)]
    return atoms
