"""Read LaTeX: prose without its markup, formulas, theorems, and included files."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from derive.notes.builder import STRIKE, Builder
from derive.notes.delimiters import MATHS_ONLY, THEOREM_NAMES, is_stray_dollar
from derive.notes.expander import Scope
from derive.notes.folder import Folder
from derive.notes.latex_cursor import BEGINS_DISPLAY, Cursor
from derive.notes.model import Kind, Passage
from derive.notes.source import File, NoteError, Source
from derive.notes.tokens import Token, spell, tokenize

MAX_INCLUDE_DEPTH = 20

BEGIN_DOCUMENT = re.compile(r"^[^%\n]*\\begin ?\{document\}", re.MULTILINE)
_HEADINGS = (
    r"\part \chapter",
    r"\section",
    r"\subsection",
    r"\subsubsection \exercise \problem \question",
    r"\paragraph",
)
_LEVELS = {name: level for level, names in enumerate(_HEADINGS, 1) for name in names.split()}
_ACCENTS = dict(zip("`'^~=\".", "\u0300\u0301\u0302\u0303\u0304\u0308\u0307", strict=True))
_SPELLINGS = (
    dict.fromkeys(["~", "\\\\", "\\ ", "\\\n", r"\,", r"\;", r"\quad", r"\footnote"], " ")
    | {f"\\{character}": character for character in "%$&#_{}"}
    | {r"\ldots": "...", r"\dots": "...", r"\ie": "i.e.", r"\eg": "e.g.", r"\iid": "iid"}
)
# Commands whose arguments are not prose, by how many they take.
_SILENT = {
    1: "label index cite citep citet includegraphics vspace hspace color textcolor colorbox"
    " bibliography bibliographystyle pagestyle thispagestyle hypersetup graphicspath texttt href"
    " stepcounter refstepcounter",
    2: "setlength setcounter addtocounter addtocontents",
    3: "addcontentsline definecolor",
}
_SILENT_ARGUMENTS = {f"\\{name}": n for n, names in _SILENT.items() for name in names.split()}
_ENVIRONMENT_ARGUMENTS = {"tabular": 1, "minipage": 1, "column": 1, "multicols": 1, "tabularx": 2}
_IMPORTS = r"\import \inputfrom \includefrom"
_LIST = re.compile(r"itemize|enum|description|^(?:compactitem|list|parts|subparts|questions)$")


@dataclass
class Document:
    """What the files of one document share."""

    out: Builder
    scope: Scope
    folder: Folder
    search_path: list[str]  # where includes are looked for, before the including file's folder
    follows: Callable[[File], bool] = lambda file: True  # whether to read an include
    theorems: dict[str, str] = field(default_factory=lambda: dict(THEOREM_NAMES))
    seen: set[str] = field(default_factory=set)
    depth: int = 0  # of includes
    imports: list[str] = field(default_factory=list)  # folders to look in first, innermost first
    lists: int = 0  # how many are open

    def read(self, file: File, *, silent: bool = False) -> None:
        """Read a file in place. Of a silent one, only the definitions count."""
        self.seen.add(os.path.realpath(file.path))
        if not silent:
            if file.path not in self.out.files:
                self.out.includers[file.path] = self.out.source.file.path
            self.out.files[file.path] = file.raw
        outer, self.out.source = self.out.source, Source(file, file.raw)
        self.depth += 1
        _Reader(self, silent).read()
        self.depth -= 1
        self.out.source = outer

    def read_stretch(self, start: int, end: int) -> None:
        """Read raw LaTeX that stands in a file of another format."""
        _Reader(self, False, start, end).read()

    def find(self, names: list[str], beside: File, *, from_root: bool = False) -> str | None:
        imports = [] if from_root else self.imports
        return self.folder.find(names, [*imports, *self.search_path, os.path.dirname(beside.path)])

    def open(self, path: str | None) -> File | None:
        """The file that was found, or None if it has been read before."""
        if path is None:
            raise NoteError("there is no such file")
        if not self.folder.holds(path):
            raise NoteError("it is outside the project")
        if self.depth > MAX_INCLUDE_DEPTH:
            raise NoteError(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        return None if os.path.realpath(path) in self.seen else self.folder.read(path)


class _Reader:
    """Reads one file. Each public method but `read` handles the commands listed for it below."""

    def __init__(self, document: Document, silent: bool, *stretch: int) -> None:
        self.document, self.source, self.silent = document, document.out.source, silent
        self.tokens = Cursor(tokenize(self.source.text, *stretch), document.scope)
        self.in_body = not silent and not BEGIN_DOCUMENT.search(self.source.text, *stretch)
        self.discarded = Builder(self.source)
        self.finished = False
        self._begin_passage()

    def _begin_passage(self) -> None:
        self.passage = Passage(self.source, self.in_body, [])
        self.tokens.passed = self.passage.tokens
        self.document.out.transcript.append(self.passage)

    @property
    def out(self) -> Builder:
        return self.document.out if self.in_body else self.discarded

    def read(self) -> None:
        while not self.finished and (token := next(self.tokens, None)):
            text = token.text
            if text in _HANDLERS:
                _HANDLERS[text](self, token)
            elif text.startswith((r"\begin{", r"\begin {", r"\end{", r"\end {")):
                self._environment(token)
            elif text.startswith("%"):
                self._comment(token)
            elif token.ends_paragraph:
                self.boundary(token)
            elif self.in_body and text[:1] not in "\\{}":
                self.out.prose(token)
            elif MATHS_ONLY.match(text):
                self.out.outside_maths(token.start, text)
            is_latest = self.document.out.transcript[-1] is self.passage
            if not is_latest or self.in_body != self.passage.in_body:
                self._begin_passage()

    def _comment(self, token: Token) -> None:
        if not self.silent:
            said = token.text.partition(":")[2]
            self.document.out.comment(said, token.start, token.end, self.document.scope)

    # Formulas

    def dollar(self, token: Token) -> None:
        self.tokens.in_maths = True
        following = next(self.tokens, None)
        if not following or following.text != "$":
            self.tokens.put_back([following] if following else [])
            self._formula("inline", token, "$")
        else:
            self._formula("display", token, "$")

    def bracket(self, token: Token) -> None:
        if token.text == r"\(":
            self._formula("inline", token, r"\)")
        else:
            self._formula("display", token, r"\]")

    def _formula(self, kind: Kind, opener: Token, closer: str) -> None:
        """Read a formula through its closer. If there is none, leave all for the prose."""
        tokens = self.tokens.formula(closer)
        closed = bool(tokens) and tokens[-1].text == closer
        if closed and kind == "inline" and closer == "$" and (last := tokens[-1]).typed:
            after = self.source.text[last.end : last.end + 1]
            closed = not is_stray_dollar(spell(tokens[:-1]), after)
        if not closed:
            if kind == "display":
                self.out.unclosed(opener.start)
            self.tokens.put_back(tokens)
            return
        content = []
        for token in [opener, *tokens] if closer.startswith(r"\end") else tokens[:-1]:
            if token.text.startswith("%"):
                self._comment(token)
            else:
                content.append(token)
        block, last = self.out.formula(kind, content, opener.start), tokens[-1]
        if (kind, closer) == ("display", "$") and self.tokens.accept("$"):
            last = self.tokens.latest
        if block is not None and self.in_body:
            self.passage.replace_formula(opener, last, block)

    # Structure

    def _environment(self, token: Token) -> None:
        name = token.text[token.text.index("{") + 1 : -1]
        begins = token.text.startswith(r"\begin")
        theorem = self.document.theorems.get(name.rstrip("*").lower()) or _named_theorem(name)
        if BEGINS_DISPLAY.match(token.text):
            self._formula("display", token, token.text.replace("begin", "end", 1))
        elif name == "document":
            self.in_body, self.finished = begins and not self.silent, not begins
        elif _LIST.search(name):
            self.document.lists = max(self.document.lists + (1 if begins else -1), 0)
            self.boundary(token)
            self.tokens.arguments(0)
        elif theorem:
            self.out.mark("begin" if begins else "end", theorem, token.start, token.end)
            if begins:
                self._read_title(self.tokens.group("[", "]"))
                self.boundary(token)
        else:
            self.boundary(token)
            if begins:
                self.tokens.arguments(_ENVIRONMENT_ARGUMENTS.get(name, 0))
                if name in ("frame", "block"):
                    self.slide_title(token)

    def _read_title(self, title: list[Token]) -> None:
        """Read tokens as prose in which nothing can nest any further."""
        outer, self.tokens = self.tokens, Cursor((), self.document.scope)
        flat = (token for token in title if _HANDLERS.get(token.text) not in _NESTING)
        self.tokens.put_back([token for token in flat if not token.text.startswith(r"\begin")])
        self.read()
        self.tokens = outer

    def opening(self, token: Token) -> None:
        """A command such as `\\example`, whose definition is not at hand."""
        self.out.mark("begin", THEOREM_NAMES[token.text[1:]], token.start, token.end)

    def boundary(self, token: Token) -> None:
        self.out.paragraph(token.start)

    def slide_title(self, token: Token) -> None:
        self._read_title(self.tokens.group())
        self.boundary(token)

    def heading(self, token: Token) -> None:
        (title,) = self.tokens.arguments(1)
        with self.out.heading(_LEVELS[token.text], token.start):
            self._read_title(title)

    def item(self, token: Token) -> None:
        self.out.paragraph(token.start, max(self.document.lists, 1))
        self._read_title(self.tokens.group("[", "]"))

    def new_theorem(self, token: Token) -> None:
        name, title = self._word().lower(), self._word().lower()
        theorems = self.document.theorems
        theorems[name] = theorems.get(title) or theorems.get(name) or title

    def declare_theorem(self, token: Token) -> None:
        name = self._word().lower()
        self.document.theorems.setdefault(name, _named_theorem(name) or name)

    def end_input(self, token: Token) -> None:
        self.finished = True

    # Words

    def _word(self) -> str:
        return spell(self.tokens.arguments(1)[0]).strip(' "')

    def _say(self, text: str, token: Token) -> None:
        self.out.prose(Token(text, token.start, token.end, typed=False))

    def symbol(self, token: Token) -> None:
        self._say(_SPELLINGS[token.text], token)

    def reference(self, token: Token) -> None:
        self._say(f"{token.text}{{{self._word()}}}", token)

    def accent(self, token: Token) -> None:
        letters = self.tokens.group() or [next(self.tokens, token._replace(text=""))]
        if (text := spell(letters))[:1].isalpha():
            accented = text[0] + _ACCENTS[token.text[1]] + text[1:]
            self._say(unicodedata.normalize("NFC", accented), token)
        else:
            self.tokens.put_back(letters)

    def strike(self, token: Token) -> None:
        mark = Token(STRIKE, token.start, token.end, typed=False)
        self.tokens.put_back([mark, *self.tokens.group(), mark])

    def skip_arguments(self, token: Token) -> None:
        self.tokens.arguments(_SILENT_ARGUMENTS[token.text])

    # Other files

    def include(self, token: Token) -> None:
        self._include(token, self._word() or self.tokens.bare_name())

    def subfile(self, token: Token) -> None:
        self._include(token, self._word(), levels=1)

    def import_from(self, token: Token) -> None:
        directory, name = self._word(), self._word()
        self._include(token, os.path.join(directory, name), levels=name.count("/") + 1)

    def if_exists(self, token: Token) -> None:
        name = self._word()
        exists = self.document.find([f"{name}.tex", name], self.source.file) is not None
        self.tokens.choose(exists)
        if exists and token.text.startswith(r"\Input"):
            self._include(token, name)

    def _include(self, token: Token, name: str, levels: int = 0) -> None:
        """Read a file. The folder that is some `levels` above it serves its own includes."""
        document, outer = self.document, self.document.imports
        from_root = token.text in _IMPORTS.split()
        path = document.find([f"{name}.tex", name], self.source.file, from_root=from_root)
        try:
            file = document.open(path)
        except NoteError as error:
            self.out.warn(token.start, f"{name} is not read: {error}")
            return
        if file and levels:
            document.imports = [
                os.path.normpath(os.path.join(file.path, *[os.pardir] * levels)),
                *outer,
            ]
        if file and document.follows(file):
            document.read(file, silent=not self.in_body)
        document.imports = outer

    def package(self, token: Token) -> None:
        suffix = ".cls" if token.text.lower().endswith("class") else ".sty"
        for name in self._word().split(","):
            try:
                file = self.document.open(
                    self.document.find([name.strip() + suffix], self.source.file)
                )
            except NoteError:
                continue  # most packages are installed with TeX, not kept in the project
            if file:
                self.document.read(file, silent=True)


def _named_theorem(environment: str) -> str | None:
    """The theorem that an environment such as `myexample` or `proofsketch` is named after."""
    names = (name for name in THEOREM_NAMES.values() if len(name) > 4)
    return next((name for name in names if name in environment.lower()), None)


_COMMANDS: dict[Callable[[_Reader, Token], None], str] = {
    _Reader.dollar: "$",
    _Reader.bracket: r"\( \[",
    _Reader.boundary: r"& \par \hline",
    _Reader.opening: r"\example \solution \soln",
    _Reader.slide_title: r"\frametitle \framesubtitle",
    _Reader.heading: " ".join(_LEVELS),
    _Reader.item: r"\item \bibitem",
    _Reader.new_theorem: r"\newtheorem",
    _Reader.declare_theorem: r"\declaretheorem \newtcbtheorem \newmdtheoremenv",
    _Reader.end_input: r"\endinput",
    _Reader.reference: r"\ref \eqref \cref \Cref \autoref",
    _Reader.accent: " ".join(f"\\{mark}" for mark in _ACCENTS),
    _Reader.strike: r"\sout \xout",
    _Reader.skip_arguments: " ".join(_SILENT_ARGUMENTS),
    _Reader.include: r"\input \include",
    _Reader.subfile: r"\subfile \subfileinclude",
    _Reader.import_from: rf"{_IMPORTS} \subimport \subinputfrom \subincludefrom",
    _Reader.if_exists: r"\InputIfFileExists \IfFileExists",
    _Reader.package: r"\usepackage \RequirePackage \documentclass \LoadClass",
}
_HANDLERS = {name: handler for handler, names in _COMMANDS.items() for name in names.split()}
_HANDLERS |= dict.fromkeys(_SPELLINGS, _Reader.symbol)
_NESTING = (
    *(_Reader.slide_title, _Reader.heading, _Reader.item, _Reader.package),
    *(_Reader.include, _Reader.subfile, _Reader.import_from, _Reader.if_exists),
)
