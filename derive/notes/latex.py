"""Read LaTeX: prose without its markup, formulas, theorems, and included files."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from derive.notes.builder import Builder
from derive.notes.delimiters import (
    DISPLAY_ENVIRONMENTS,
    TEXT_COMMANDS,
    THEOREM_NAMES,
    is_stray_dollar,
)
from derive.notes.expander import Expander, Scope
from derive.notes.folder import Folder
from derive.notes.model import Kind
from derive.notes.source import File, NoteError, Source
from derive.notes.tokens import Token, spell, tokenize

MAX_INCLUDE_DEPTH = 20
MAX_ARGUMENT_TOKENS = 400  # of a title, a file name or an option

BEGIN_DOCUMENT = re.compile(r"^[^%\n]*\\begin ?\{document\}", re.MULTILINE)
_DISPLAY = re.compile(rf"\\begin ?\{{(?:{DISPLAY_ENVIRONMENTS})\*?\}}")
_TEXT_COMMAND = re.compile(rf"{TEXT_COMMANDS}$")
_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_LEVELS = {f"\\{name}": max(level, 1) for level, name in enumerate(_HEADINGS)}
_ACCENTS = dict(zip("`'^~=\".", "\u0300\u0301\u0302\u0303\u0304\u0308\u0307", strict=True))
_SPELLINGS = (
    dict.fromkeys(["{", "}", r"\-", r"\/", r"\@", r"\!"], "")
    | dict.fromkeys(["~", "\\\\", "\\ ", "\\\n", r"\,", r"\;", r"\quad", r"\footnote"], " ")
    | {f"\\{character}": character for character in "%$&#_{}"}
    | {r"\ldots": "...", r"\dots": "...", r"\ie": "i.e.", r"\eg": "e.g.", r"\iid": "iid"}
)
# Commands whose arguments are not prose, by how many they take.
_SILENT = {
    1: "label index cite citep citet includegraphics vspace hspace color textcolor colorbox"
    " bibliography bibliographystyle pagestyle thispagestyle hypersetup graphicspath texttt href",
    2: "setlength setcounter addtocounter addtocontents",
    3: "addcontentsline definecolor",
}
_SILENT_ARGUMENTS = {f"\\{name}": n for n, names in _SILENT.items() for name in names.split()}
_ENVIRONMENT_ARGUMENTS = {"tabular": 1, "minipage": 1, "column": 1, "multicols": 1, "tabularx": 2}


@dataclass
class Document:
    """What the files of one document share."""

    out: Builder
    scope: Scope
    folder: Folder
    search_path: list[str]  # where includes are looked for, before the including file's folder
    follows: Callable[[File], bool] = lambda file: True  # whether to read an include of the body
    theorems: dict[str, str] = field(default_factory=lambda: dict(THEOREM_NAMES))
    seen: set[str] = field(default_factory=set)
    depth: int = 0

    def read(self, file: File, *, silent: bool = False) -> None:
        """Read a file in place. Of a silent one, only the definitions count."""
        self.seen.add(os.path.realpath(file.path))
        if not silent:
            self.out.files[file.path] = file.raw
        outer, self.out.source = self.out.source, Source(file, file.raw)
        self.depth += 1
        _Reader(self, silent).read()
        self.depth -= 1
        self.out.source = outer


class _Reader:
    """Reads one file."""

    def __init__(self, document: Document, silent: bool) -> None:
        self.document, self.source, self.silent = document, document.out.source, silent
        self.tokens = Expander(tokenize(self.source.text), document.scope)
        self.in_body = not silent and not BEGIN_DOCUMENT.search(self.source.text)
        self.discarded = Builder(self.source)
        self.finished = False

    @property
    def out(self) -> Builder:
        return self.document.out if self.in_body else self.discarded

    def read(self) -> None:
        while not self.finished and (token := next(self.tokens, None)):
            self._token(token)

    def _token(self, token: Token) -> None:
        text = token.text
        if text in _HANDLERS:
            _HANDLERS[text](self, token)
        elif text in _SPELLINGS:
            self.out.prose(Token(_SPELLINGS[text], token.start, token.end, typed=False))
        elif text.startswith((r"\begin{", r"\begin {", r"\end{", r"\end {")):
            self._environment(token)
        elif text.startswith("%"):
            self._comment(token)
        elif token.ends_paragraph:
            self.out.paragraph(token.start)
        elif not text.startswith("\\"):
            self.out.prose(token)

    def _comment(self, token: Token) -> None:
        if not self.silent:
            said = token.text.partition(":")[2]
            self.document.out.comment(said, token.start, token.end, self.document.scope)

    # Arguments

    def _accept(self, text: str) -> bool:
        """Read the next token that is not blank, if it is `text`."""
        seen = []
        for token in self.tokens:
            if token.text == text:
                return True
            seen.append(token)
            if not token.blank:
                break
        self.tokens.put_back(seen)
        return False

    def _group(self, opener: str = "{", closer: str = "}") -> list[Token]:
        """The content of the group that comes next, or nothing if none does or it never ends."""
        if not self._accept(opener):
            return []
        content: list[Token] = []
        depth = 0
        for token in self.tokens:
            if token.text == closer and not depth:
                return content
            content.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if token.ends_paragraph or len(content) > MAX_ARGUMENT_TOKENS:
                break
        self.tokens.put_back(content)
        return []

    def _arguments(self, count: int) -> list[list[Token]]:
        """The required arguments of a command, after its star and options."""
        self._accept("*")
        while self._group("[", "]"):
            pass
        return [self._group() for _ in range(count)]

    def _read_title(self, title: list[Token]) -> None:
        """Read tokens as prose in which nothing can nest any further."""
        outer = self.tokens
        flat = (token for token in title if token.text and token.text not in _NESTING)
        self.tokens = Expander((), self.document.scope)
        self.tokens.put_back([token for token in flat if not token.text.startswith(r"\begin")])
        self.read()
        self.tokens = outer

    # Formulas

    def _dollar(self, token: Token) -> None:
        with self._maths():
            following = next(self.tokens, None)
            if following and following.text == "$":
                if self._formula("display", "$"):
                    self._accept("$")
            else:
                self.tokens.put_back([following] if following else [])
                self._formula("inline", "$")

    def _bracket(self, token: Token) -> None:
        with self._maths():
            self._formula(*(("inline", r"\)") if token.text == r"\(" else ("display", r"\]")))

    @contextmanager
    def _maths(self) -> Iterator[None]:
        self.tokens.in_maths = True
        yield
        self.tokens.in_maths = False

    def _formula(self, kind: Kind, closer: str, opener: Token | None = None) -> bool:
        """Read a formula through its closer. If there is none, leave all for the prose."""
        tokens = self._until(closer, spans_paragraphs=opener is not None)
        closed = bool(tokens) and tokens[-1].text == closer
        if closed and kind == "inline" and closer == "$":
            last = tokens[-1]
            after = self.source.text[last.end : last.end + 1]
            closed = not (last.typed and is_stray_dollar(spell(tokens[:-1]), after))
        if not closed:
            self.tokens.put_back(tokens)
            return False
        content = [opener, *tokens] if opener else tokens[:-1]
        for token in content:
            if token.text.startswith("%"):
                self._comment(token)
        self.out.formula(kind, [token for token in content if not token.text.startswith("%")])
        return True

    def _until(self, closer: str, *, spans_paragraphs: bool) -> list[Token]:
        """The tokens through a closer, or through the first that no formula can hold."""
        tokens: list[Token] = []
        text_depth = 0  # inside \text{...}, where a `$` opens a formula of its own
        previous = ""
        for token in self.tokens:
            tokens.append(token)
            text = token.text
            if text == "{" and (text_depth or _TEXT_COMMAND.match(previous)):
                text_depth += 1
            elif text == "}" and text_depth:
                text_depth -= 1
            elif text == closer and not (text_depth and closer in ("$", r"\)")):
                break
            elif text in _INTERRUPTIONS or (text == r"\(" == closer.replace(")", "(")):
                break
            elif _DISPLAY.match(text) or (token.ends_paragraph and not spans_paragraphs):
                break
            if text_depth > 20:
                break
            previous = text.strip() or previous
        return tokens

    # Structure

    def _environment(self, token: Token) -> None:
        name = token.text[token.text.index("{") + 1 : -1]
        begins = token.text.startswith(r"\begin")
        theorem = self.document.theorems.get(name.rstrip("*").lower())
        if _DISPLAY.match(token.text):
            with self._maths():
                self._formula("display", token.text.replace("begin", "end", 1), token)
        elif name == "document":
            self.in_body, self.finished = begins and not self.silent, not begins
        elif theorem:
            self.out.mark("begin" if begins else "end", theorem, token.start, token.end)
            if begins:
                self._title(token, self._group("[", "]"))
        else:
            self.out.paragraph(token.start)
            if begins:
                self._arguments(_ENVIRONMENT_ARGUMENTS.get(name, 0))
                if name in ("frame", "block"):
                    self._title(token, self._group())

    def _title(self, token: Token, title: list[Token]) -> None:
        self._read_title(title)
        self.out.paragraph(token.end)

    def _heading(self, token: Token) -> None:
        (title,) = self._arguments(1)
        with self.out.heading(_LEVELS[token.text], token.start):
            self._read_title(title)

    def _item(self, token: Token) -> None:
        self.out.paragraph(token.start)
        self._read_title(self._group("[", "]"))

    def _new_theorem(self, token: Token) -> None:
        name = spell(self._arguments(1)[0]).lower()
        title = spell(self._arguments(1)[0]).lower()
        theorems = self.document.theorems
        theorems[name] = theorems.get(title) or theorems.get(name) or title

    def _reference(self, token: Token) -> None:
        text = f"{token.text}{{{spell(self._arguments(1)[0])}}}"
        self.out.prose(Token(text, token.start, token.end, typed=False))

    def _accent(self, token: Token) -> None:
        letters = self._group() or [next(self.tokens, token._replace(text=""))]
        if (text := spell(letters))[:1].isalpha():
            accented = unicodedata.normalize("NFC", text[0] + _ACCENTS[token.text[1]] + text[1:])
            self.out.prose(Token(accented, token.start, letters[-1].end, typed=False))
        else:
            self.tokens.put_back(letters)

    def _end_input(self, token: Token) -> None:
        self.finished = True

    # Other files

    def _input(self, token: Token) -> None:
        parts = self._arguments(2 if token.text.endswith("import") else 1)
        name = os.path.join(*(spell(part).strip(' "') for part in parts)) or self._bare_name()
        try:
            file = self._open([f"{name}.tex", name])
        except NoteError as error:
            if self.in_body:
                line, _ = self.source.file.position(token.start)
                self.out.warnings.append(
                    f"{self.source.file.path}:{line}: {name} is not read: {error}"
                )
            return
        if file and self.document.follows(file):
            self.document.read(file, silent=not self.in_body)

    def _bare_name(self) -> str:
        """The file name in `\\input name`."""
        name = ""
        for token in self.tokens:
            if not re.fullmatch(r"[\w./-]+" if name else r" *|[\w./-]+", token.text):
                self.tokens.put_back([token])
                break
            name += token.text.strip()
        return name

    def _package(self, token: Token) -> None:
        suffix = ".cls" if token.text.lower().endswith("class") else ".sty"
        for name in spell(self._arguments(1)[0]).split(","):
            try:
                file = self._open([name.strip() + suffix])
            except NoteError:
                continue  # most packages are installed with TeX, not kept in the project
            if file:
                self.document.read(file, silent=True)

    def _open(self, names: list[str]) -> File | None:
        """The file of one of these names, or None if it has been read before."""
        document, folder = self.document, self.document.folder
        path = folder.find(names, [*document.search_path, os.path.dirname(self.source.file.path)])
        if path is None:
            raise NoteError("there is no such file")
        if not folder.holds(path):
            raise NoteError("it is outside the project")
        if document.depth > MAX_INCLUDE_DEPTH:
            raise NoteError(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        return None if os.path.realpath(path) in document.seen else folder.read(path)


def _skip_arguments(reader: _Reader, token: Token) -> None:
    reader._arguments(_SILENT_ARGUMENTS[token.text])


_COMMANDS: dict[Callable[[_Reader, Token], None], str] = {
    _Reader._dollar: "$",
    _Reader._bracket: r"\( \[",
    _Reader._heading: " ".join(_LEVELS),
    _Reader._item: r"\item \bibitem",
    _Reader._new_theorem: r"\newtheorem",
    _Reader._reference: r"\ref \eqref \cref \Cref \autoref",
    _Reader._accent: " ".join(f"\\{mark}" for mark in _ACCENTS),
    _Reader._input: r"\input \include \subfile \import \subimport",
    _Reader._package: r"\usepackage \RequirePackage \documentclass \LoadClass",
    _Reader._end_input: r"\endinput",
    _skip_arguments: " ".join(_SILENT_ARGUMENTS),
    lambda reader, token: reader.out.paragraph(token.start): r"& \par \hline",
    lambda reader, token: reader._title(token, reader._group()): r"\frametitle \framesubtitle",
}
_HANDLERS = {name: handler for handler, names in _COMMANDS.items() for name in names.split()}
_INTERRUPTIONS = {*_LEVELS, r"\[", r"\item", r"\end{document}", r"\end{frame}"}
_NESTING = {*_LEVELS, r"\item", r"\bibitem", r"\frametitle", r"\framesubtitle"}
_NESTING |= {name for name, handler in _HANDLERS.items() if handler is _Reader._input}
