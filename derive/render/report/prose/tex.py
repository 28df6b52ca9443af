"""The tree of a LaTeX note, from the expanded tokens that its reader has passed."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from derive.notes import Note
from derive.notes.source import Source
from derive.notes.tokens import FORMULA
from derive.render.report.characters import ACCENT, to_text
from derive.render.report.maths.commands import DRAWINGS
from derive.render.report.maths.formulas import formula
from derive.render.report.model import Element, Node, element, elements, plain
from derive.render.report.prose import tex_commands as known
from derive.render.report.prose.tex_blocks import Blocks, Nodes
from derive.render.report.prose.tex_items import Item, Items, nested
from derive.render.report.prose.tree import (
    MAX_DEPTH,
    Draft,
    at,
    formula_of,
    is_blank,
    line,
)

_LIGATURE = re.compile("|".join(known.LIGATURES))
_LISTING = re.compile(r"(?s)\\begin\{(\w+)\*?\}(?:\[.*?\]|\{\w+\})*(.*?)(?:\\end\{\1\*?\})?")


def read_latex(note: Note) -> Draft:
    reader = _Reader(note)
    set_up, body = (
        nested(
            (passage.source, token)
            for passage in note.transcript
            if passage.in_body == in_body
            for token in passage.tokens
        )
        for in_body in (False, True)
    )
    counters = [
        node if node.tag == "counter" else element("counter", name=node["counter"], add="step")
        for node in elements(reader.read(set_up))
        if node.tag == "counter" or (node.tag == "heading" and node["counter"])
    ]  # the set-up of a chapter is all of its book that comes before it
    reader.in_body = True
    reader.draft.body = [*counters, *reader.read(body)]
    if not reader.has_title:
        reader.draft.title, reader.draft.byline = [], []
    return reader.draft


def read_stretch(note: Note, source: Source, start: int, end: int) -> list[Node]:
    """Raw LaTeX in a note of another format."""
    own = (p for p in note.transcript if p.tokens and p.source.cell == source.cell)
    passage = next((p for p in own if start <= p.tokens[0].start < end), None)
    tokens = passage.tokens if passage else []
    return _Reader(note).read(nested((source, token) for token in tokens))


class _Reader:
    """Each public method but `read` handles the commands listed for it below."""

    def __init__(self, note: Note) -> None:
        self.note, self.draft = note, Draft(note, [])
        self.has_title = False  # a chapter does not take that of its book
        self.in_body, self.numbers_chapters = False, True
        self.place = ("", 0)
        self.depth = 0
        self.blocks = Blocks(note, self.read)

    def read(self, items: Items) -> list[Node]:
        if self.depth > 2 * MAX_DEPTH:
            return [str(items)]
        self.depth += 1
        nodes: list[Node] = []
        words = ""
        while items:
            item = items.popleft()
            for node in (*self._moved(item), *self._item(item, items)):
                if isinstance(node, str):
                    words += node
                else:
                    nodes += [_ligated(words), node] if words else [node]
                    words = ""
        self.depth -= 1
        return [*nodes, _ligated(words)] if words else nodes

    def _moved(self, item: Item) -> Iterator[Node]:
        place = item.source.file.path, item.source.file.position(item.start)[0]
        if place != self.place and item.text.strip():
            self.place = place
            yield at(*place)

    def _item(self, item: Item, rest: Items) -> Nodes:
        text = item.text
        if item.items is not None:
            return (
                self.read(item.items) if text == "{" else self.blocks.environment(text, item.items)
            )
        if item.unread:
            return self._unread(item.unread, rest)
        if text.startswith(FORMULA):
            return [formula_of(self.note, int(text.removeprefix(FORMULA)))]
        if (nodes := self.blocks.command(text, rest)) is not None:
            return nodes
        if text in _COMMANDS:
            return _COMMANDS[text](self, text, rest)
        if text.count("\n") > 1:
            return [element("p")]
        return self._other(text, rest) if text[0] == "\\" else [text]

    def _other(self, name: str, rest: Items) -> Nodes:
        """A symbol, or else the name of a command that is not known. Its arguments are prose."""
        if ACCENT.fullmatch(name):
            return [to_text(f"{name}{{{rest.argument()}}}")]
        if "@" in name or name.startswith(r"\if"):
            return []
        if len(name) == 2 and not name[1].isalpha():
            return [to_text(name) or name[1]]
        has_argument = bool(rest and rest[0].text == "{" and rest[0].items)
        if not has_argument and (symbol := to_text(name)):
            rest.match(" +")
            return [symbol]
        return [element("unknown", name), " " * (rest.peek() in ("{", "["))]

    def _unread(self, text: str, rest: Items) -> Nodes:
        if listing := _LISTING.fullmatch(text):
            if listing[1] in DRAWINGS:
                return [element("missing", "a drawing")]
            hidden = listing[1] in ("comment", "filecontents")
            return [] if hidden else [element("pre", textwrap.dedent(listing[2]).strip("\n"))]
        name = re.match(r"\\[a-z]+\*?", text)
        content = text[name.end() + 1 : -1] if name else text
        if text.startswith((r"\url", r"\href")):
            return self._link(content, rest if text.startswith(r"\href") else None)
        return [element("code", content)]

    # Words

    def symbol(self, name: str, rest: Items) -> Nodes:
        return [known.SYMBOLS[name]]

    def silent(self, name: str, rest: Items) -> Nodes:
        if known.SILENT[name] or name in (
            r"\makebox",
            r"\framebox",
            r"\makecell",
            r"\toprule",
            r"\frame",
        ):
            rest.options()
        for _ in range(known.SILENT[name]):
            if rest.peek() in ("{", "*") or rest.peek().startswith("\\"):
                rest.word()
            else:
                rest.match(r"\s*[\w./-]+")  # as in \input name
        return []

    def space(self, name: str, rest: Items) -> Nodes:
        if name in known.LENGTHS:
            rest.match(known.LENGTH)
        else:
            rest.match(r"\([lr]+\)")
            rest.word()
        return [" "]

    def boundary(self, name: str, rest: Items) -> Nodes:
        rest.match(rf"\*?(?:\[(?:{known.LENGTH}|\d)\])?")
        return [element(known.BREAKS[name])]

    def font(self, name: str, rest: Items) -> Nodes:
        words = self.read(rest if name in known.SWITCHES else rest.argument())
        tag = known.FONTS.get(name) or known.SWITCHES[name]
        return [Element(tag, list(map(_unligated, words)) if tag == "code" else words)]

    def quoted(self, name: str, rest: Items) -> Nodes:
        rest.options()
        return ["“", *self.read(rest.argument()), "”"]

    def maths(self, name: str, rest: Items) -> Nodes:
        """A formula where no step is looked for, as in the title."""
        content = rest.until("$" if name == "$" else r"\)")
        return [name.strip("\\(")] if content is None else [formula(content.spelled())]

    def footnote(self, name: str, rest: Items) -> Nodes:
        rest.options()
        return [element("footnote", at(*self.place), *self.read(rest.group()))]

    # Links

    def link(self, name: str, rest: Items) -> Nodes:
        return self._link(rest.word(), rest if name == r"\href" else None)

    def _link(self, address: str, rest: Items | None) -> Nodes:
        address = re.sub(r"\\(?=[#%&_~])", "", address)
        words = [element("code", address)] if rest is None else self.read(rest.argument())
        return [element("a", *words, href=address)]

    def label(self, name: str, rest: Items) -> Nodes:
        return [element("label", key=rest.word())]

    def reference(self, name: str, rest: Items) -> Nodes:
        if name == r"\hyperref":
            key = str(rest.option() or "")
            return [element("ref", *self.read(rest.argument()), key=key)]
        style, word = known.REFERENCES[name], rest.word()
        keys = word.split(",") if style == "named" else [word]
        links = [(", ", element("ref", key=key.strip(), style=style)) for key in keys]
        return [node for pair in links for node in pair][1:]

    def citation(self, name: str, rest: Items) -> Nodes:
        *before, after = [self.read(option) for option in rest.options()] or [[]]
        opening = plain(before[0]) if before else ""
        keys = ",".join(key.strip() for key in rest.word().split(","))
        return [element("cite", *after, keys=keys, style=known.CITATIONS[name], before=opening)]

    def bibliography(self, name: str, rest: Items) -> Nodes:
        if name == r"\printbibliography":
            rest.options()
        else:
            self.draft.bibliographies += rest.word().split(",")
        return [] if name == r"\addbibresource" else [element("bibliography")]

    # Figures

    def image(self, name: str, rest: Items) -> Nodes:
        options = "".join(map(str, rest.options()))
        share = re.search(r"width\s*=\s*(0?\.\d+)\s*\\(?:text|line|column)width", options)
        path = re.sub(r'[{}"]', "", rest.word())
        return [element("img", src=path, width=share[1] if share else "")]

    def listing(self, name: str, rest: Items) -> Nodes:
        return [element("missing", f"the listing {rest.word()}")]

    def drawing_style(self, name: str, rest: Items) -> Nodes:
        rest.until("]")
        return []

    def image_folders(self, name: str, rest: Items) -> Nodes:
        self.draft.image_folders += re.findall(r"\{([^{}]*)\}", rest.word())
        return []

    # Structure

    def title(self, name: str, rest: Items) -> Nodes:
        self.has_title |= self.in_body or self.place[0] in self.note.files
        if name != r"\maketitle":
            rest.options()
            words = line(self.read(rest.argument()))
            if name == r"\title":
                self.draft.title = words
            elif not is_blank(words) and plain(words) != "today":
                self.draft.byline += [" · "] * bool(self.draft.byline) + words
        return []

    def heading(self, name: str, rest: Items) -> Nodes:
        is_numbered = not rest.match(r"\*") and (self.numbers_chapters or name != r"\chapter")
        rest.options()
        is_counted = is_numbered and name.endswith(("part", "chapter", "section"))
        words = self.read(rest.group()) or [name[1:].capitalize()] * (not is_counted)
        level = str(known.HEADINGS[name])
        return [element("heading", *words, level=level, counter=name[1:] * is_counted)]

    def matter(self, name: str, rest: Items) -> Nodes:
        self.numbers_chapters = name in (r"\mainmatter", r"\appendix")
        return [element("counter", name="appendix")] if name == r"\appendix" else []

    def counter(self, name: str, rest: Items) -> Nodes:
        counter = rest.word()
        if name in known.NUMERALS:
            return [element("numeral", name=counter, style=known.NUMERALS[name])]
        if name == r"\newcounter":
            return [element("counter", name=counter, within=str(rest.option() or "").strip())]
        if name.endswith("stepcounter"):
            return [element("counter", name=counter, add="step")]
        change = {r"\setcounter": "value", r"\addtocounter": "add"}.get(name, "within")
        value = rest.word()
        value = "nothing" if name == r"\counterwithout" else value
        return [Element("counter", [], {"name": counter, change: value})]


def _ligated(text: str) -> str:
    return _LIGATURE.sub(lambda match: known.LIGATURES[match[0]], text)


def _unligated(node: Node) -> Node:
    typed = {ord(shown): typed for typed, shown in known.LIGATURES.items()}
    return node.translate(typed) if isinstance(node, str) else node


def _names(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_HANDLERS: dict[Callable[[_Reader, str, Items], Nodes], Iterable[str]] = {
    _Reader.symbol: known.SYMBOLS,
    _Reader.silent: known.SILENT,
    _Reader.space: [*known.LENGTHS, *_names("hspace cmidrule")],
    _Reader.boundary: known.BREAKS,
    _Reader.font: [*known.FONTS, *known.SWITCHES],
    _Reader.quoted: _names("enquote textquote"),
    _Reader.maths: ["$", r"\("],
    _Reader.footnote: _names("footnote footnotetext thanks sidenote marginnote marginpar"),
    _Reader.link: _names("url href"),
    _Reader.label: _names("label"),
    _Reader.reference: [*known.REFERENCES, r"\hyperref"],
    _Reader.citation: known.CITATIONS,
    _Reader.bibliography: _names("bibliography addbibresource printbibliography"),
    _Reader.image: _names("includegraphics includesvg includepdf"),
    _Reader.image_folders: _names("graphicspath"),
    _Reader.title: _names("title subtitle author institute date maketitle"),
    _Reader.heading: known.HEADINGS,
    _Reader.matter: _names("frontmatter mainmatter backmatter appendix"),
    _Reader.counter: [
        *known.NUMERALS,
        *_names("newcounter setcounter addtocounter stepcounter refstepcounter"),
        *_names("numberwithin counterwithin counterwithout"),
    ],
    _Reader.listing: _names("lstinputlisting verbatiminput"),
    _Reader.drawing_style: _names("tikzstyle"),
}
_COMMANDS = {name: handler for handler, names in _HANDLERS.items() for name in names}
