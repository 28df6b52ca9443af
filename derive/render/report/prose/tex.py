"""The tree of a LaTeX note, from the expanded tokens that its reader has passed."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from derive.notes import Note
from derive.notes.macros import OPENING
from derive.notes.source import Source
from derive.notes.tokens import DEFINITION, FORMULA, tokenize
from derive.render.report.characters import ACCENT, to_text
from derive.render.report.counters import within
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
    drawing,
    formula_of,
    is_blank,
    line,
)

_LIGATURE = re.compile("|".join(known.LIGATURES))
_LISTING = re.compile(r"(?s)\\begin\{(\w+)\*?\}(?:\[(.*?)\]|\{\w+\})*(.*?)(?:\\end\{\1\*?\})?")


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
    reader.in_preamble = True
    counters = [
        node if node.tag == "counter" else element("counter", name=node["counter"], add="step")
        for node in elements(reader.read(set_up))
        if node.tag == "counter" or (node.tag == "heading" and node["counter"])
    ]  # the set-up of a chapter is all of its book that comes before it
    reader.in_body, reader.in_preamble = True, False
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
        self.in_preamble = False
        self.formats: list[list[str]] = [[]]  # for each open group, the counters that it restyles
        self.place = ("", 0)
        self.depth = 0
        self.blocks = Blocks(self.read)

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
            return self._group(text, item.items)
        if text.startswith(DEFINITION):
            return self._definition(*text.removeprefix(DEFINITION).split("=", 1))
        if item.unread:
            return self._unread(item, rest)
        if text.startswith(FORMULA):
            return [formula_of(self.note, int(text.removeprefix(FORMULA)))]
        if (nodes := self.blocks.command(text, rest)) is not None:
            return nodes
        if text in _COMMANDS:
            return _COMMANDS[text](self, text, rest)
        if text.count("\n") > 1:
            return [element("p")]
        return self._other(text, rest) if text[0] == "\\" else [text]

    def _group(self, name: str, items: Items) -> Nodes:
        if name == "document":  # in the set-up of a chapter, it goes on
            self.in_preamble = False
            return [Element("p", self.read(items))]
        self.formats.append([])
        nodes = self.read(items) if name == "{" else self.blocks.environment(name, items)
        return [*nodes, *self.scope(r"\endgroup", items)]

    def scope(self, name: str, rest: Items) -> Nodes:
        if name == r"\begingroup":
            self.formats.append([])
        elif self.formats[1:] and (ended := self.formats.pop()):
            return [element("counter", name=counter, restore="yes") for counter in ended]
        return []

    def _definition(self, name: str, body: str) -> Nodes:
        if name.startswith(OPENING):
            self.blocks.openings[name.removeprefix(OPENING)] = body
            return []
        counter = name.removeprefix(r"\the")
        if not self.in_preamble:  # where braces mostly hold what is done later
            self.formats[-1].append(counter)
        return [element("counter", name=counter, format=body)]

    def _other(self, name: str, rest: Items) -> Nodes:
        """A symbol, or else the name of a command that is not known. Its arguments are prose."""
        if ACCENT.fullmatch(name):
            return [to_text(f"{name}{{{rest.argument()}}}")]
        if name.startswith(r"\the") and name[4:] in self.blocks.counters:
            return [element("numeral", name=name[4:])]
        if "@" in name or name.startswith(r"\if"):
            return []
        if len(name) == 2 and not name[1].isalpha():
            return [to_text(name) or name[1]]
        has_argument = bool(rest and rest[0].text == "{" and rest[0].items)
        if not has_argument and (symbol := to_text(name)):
            rest.match(" +")
            return [symbol]
        nodes: list[Node] = [element("unknown", name), " " * (rest.peek() in ("{", "["))]
        while len(rest) > 1 and rest[0].text == rest[1].text == "{":  # arguments are kept apart
            nodes += [*self.read(rest.argument()), " "]
        return nodes

    def _unread(self, item: Item, rest: Items) -> Nodes:
        text = item.unread
        if listing := _LISTING.fullmatch(text):
            if listing[1] in DRAWINGS:
                return drawing(text)
            if listing[1] in ("comment", "filecontents"):
                return []
            tokens = (token._replace(start=item.start) for token in tokenize(listing[2] or ""))
            code = element("pre", textwrap.dedent(listing[3]).strip("\n"))
            return self._captioned(code, nested((item.source, token) for token in tokens))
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
            _argument(rest)
        return []

    def include(self, name: str, rest: Items) -> Nodes:
        """A file that was read comes next in the transcript."""
        file = os.path.join(*(_argument(rest).strip('"') for _ in range(known.INCLUDES[name])))
        is_missing = any(f": {file} is not read: " in warning for warning in self.note.warnings)
        return [element("missing", f"the file {file}")] if is_missing else []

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
        if style == "page":  # a report has no pages to count
            return ["of ", element("ref", key=word, style="named")]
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
        options = rest.option() or Items()
        return self._captioned(element("missing", f"the listing {rest.word()}"), options)

    def _captioned(self, listing: Element, options: Items) -> Nodes:
        given = {str(part.until("=") or "").strip(): part for part in options.split(",")}
        if "caption" not in given:
            return [listing]
        label = element("label", key=str(given.get("label", "")).strip("{ }"))
        words = self.read(given["caption"])
        caption = element("figcaption", *words, label, counter="lstlisting", name="Listing")
        return [element("figure", caption, listing, kind="listing")]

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
        if self.in_preamble:  # where it is only restyled
            return []
        is_numbered = not rest.match(r"\*") and (self.numbers_chapters or name != r"\chapter")
        rest.options()
        is_counted = is_numbered and name.endswith(("part", "chapter", "section", r"\paragraph"))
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
        if name.endswith("stepcounter"):
            return [element("counter", name=counter, add="step")]
        change = "value" if name == r"\setcounter" else "add"
        return [Element("counter", [], {"name": counter, change: rest.word()})]

    def new_counter(self, name: str, rest: Items) -> Nodes:
        listed_within, counter = str(rest.option() or ""), rest.word()  # as in \newlistof
        self.blocks.counters.add(counter)
        if listed_within:
            return [within(counter, listed_within)]
        return [element("counter", name=counter, within=str(rest.option() or "").strip())]

    def nesting(self, name: str, rest: Items) -> Nodes:
        keeps_format = rest.match(r"\*") or name == r"\@addtoreset"
        counter, parent = rest.word(), rest.word()
        order = within(counter, parent)
        if name == r"\counterwithout":
            order.attributes |= {"within": counter, "format": rf"\arabic{{{counter}}}"}
        if keeps_format:
            del order.attributes["format"]
        return [order]


def _argument(rest: Items) -> str:
    r"""In braces, or bare as in `\input name`."""
    is_whole = rest.peek() in ("{", "*") or rest.peek().startswith("\\")
    return rest.word() if is_whole else rest.match(r"\s*[\w./-]+").strip()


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
    _Reader.include: known.INCLUDES,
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
        *_names("setcounter addtocounter stepcounter refstepcounter"),
    ],
    _Reader.scope: _names("begingroup endgroup"),
    _Reader.new_counter: _names("newcounter newlistof"),
    _Reader.nesting: _names("numberwithin counterwithin counterwithout @addtoreset"),
    _Reader.listing: _names("lstinputlisting verbatiminput"),
    _Reader.drawing_style: _names("tikzstyle"),
}
_COMMANDS = {name: handler for handler, names in _HANDLERS.items() for name in names}
