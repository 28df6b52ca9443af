"""The tree of a LaTeX note, from the expanded tokens that its reader has passed."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from derive.notes import Note
from derive.notes.delimiters import THEOREM_NAMES
from derive.notes.source import Source
from derive.notes.tokens import FORMULA
from derive.render.report.characters import ACCENT, numeral, to_text
from derive.render.report.maths.commands import DRAWINGS
from derive.render.report.maths.formulas import formula
from derive.render.report.model import Element, Node, element, elements, plain
from derive.render.report.prose import tex_commands as known
from derive.render.report.prose.tex_items import Item, Items, nested
from derive.render.report.prose.tree import (
    MAX_DEPTH,
    Draft,
    at,
    formula_of,
    hoisted,
    is_a,
    is_blank,
    line,
)

Nodes: TypeAlias = Iterable[Node]

_LENGTH = r"\s*=?\s*-?[\d.]+\s*(?:pt|[cm]m|in|e[mx]|\\[a-z]+)(?:\s*(?:plus|minus)\s*[\d.]+\w+)*"
_LIGATURE = re.compile("|".join(known.LIGATURES))
_MARKER = re.compile(r"\W{0,2}(?:\w{0,2}|[ivx]{3,4}|[\d.]{3,5})\W{0,2}")  # and no term
_ITEM_FORMATS = ("1.", "(a)", "i.", "A.")
_NUMERALS = {r"\arabic*": "1", r"\alph*": "a", r"\Alph*": "A", r"\roman*": "i", r"\Roman*": "I"}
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
    """Each public method but `read` handles the commands or environments listed for it below."""

    def __init__(self, note: Note) -> None:
        self.note, self.draft = note, Draft(note, [])
        self.theorems: dict[str, tuple[str, str]] = {}  # the name shown, and the counter
        self.has_title = False  # a chapter does not take that of its book
        self.in_body, self.numbers_chapters = False, True
        self.caption_counter = "figure"
        self.place = ("", 0)
        self.depth = self.list_depth = self.last_item = 0
        self.indent: int | None = None  # in pseudocode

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
            return self.read(item.items) if text == "{" else self._environment(text, item.items)
        if item.unread:
            return self._unread(item.unread, rest)
        if text.startswith(FORMULA):
            return [formula_of(self.note, int(text.removeprefix(FORMULA)))]
        if self.indent is not None and text[1:].lower() in known.STATEMENTS and text[0] == "\\":
            return self._statement(text, rest)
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
        if known.SILENT[name] or name in (r"\makebox", r"\framebox", r"\makecell", r"\toprule"):
            rest.options()
        for _ in range(known.SILENT[name]):
            if rest.peek() in ("{", "*") or rest.peek().startswith("\\"):
                rest.word()
            else:
                rest.match(r"\s*[\w./-]+")  # as in \input name
        return []

    def space(self, name: str, rest: Items) -> Nodes:
        if name in known.LENGTHS:
            rest.match(_LENGTH)
        else:
            rest.match(r"\([lr]+\)")
            rest.word()
        return [" "]

    def boundary(self, name: str, rest: Items) -> Nodes:
        rest.match(rf"\*?(?:\[(?:{_LENGTH}|\d)\])?")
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

    def image_folders(self, name: str, rest: Items) -> Nodes:
        self.draft.image_folders += re.findall(r"\{([^{}]*)\}", rest.word())
        return []

    def caption(self, name: str, rest: Items) -> Nodes:
        is_numbered = not rest.match(r"\*")
        counter = rest.word() if name == r"\captionof" else self.caption_counter
        counter = "subfigure" if name == r"\subcaption" else counter
        rest.options()
        words = self.read(rest.argument())
        kind = "" if counter == "subfigure" else counter.capitalize()
        return [element("figcaption", *words, counter=counter * is_numbered, name=kind)]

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
        if name.endswith("stepcounter"):
            return [element("counter", name=counter, add="step")]
        change = {r"\setcounter": "value", r"\addtocounter": "add"}.get(name, "within")
        value = rest.word()
        value = "nothing" if name == r"\counterwithout" else value
        return [Element("counter", [], {"name": counter, change: value})]

    def new_theorem(self, name: str, rest: Items) -> Nodes:
        is_numbered, key = not rest.match(r"\*"), rest.word()
        shared, shown, within = rest.option(), plain(self.read(rest.argument())), rest.option()
        counter = self.theorems.get(str(shared), ("", str(shared)))[1] if shared else key
        self.theorems[key] = shown, counter * is_numbered
        return [element("counter", name=key, within=str(within))] if within else []

    def item(self, name: str, rest: Items) -> Nodes:
        """An empty item, which its list will fill."""
        rest.match(r"<[^<>]*>")
        term = rest.option()
        if name == r"\bibitem":
            shown = re.sub(r"(?s)\((\d{4}\w?)\).*", r" \1", plain(self.read(term or Items())))
            return [element("li", key=rest.word(), label=shown)]
        words = [node for node in line(self.read(term or Items())) if not is_a(node, "at")]
        if all(isinstance(word, str) for word in words) and _MARKER.fullmatch(plain(words)):
            return [element("li", label=plain(words) or " " * (term is not None))]
        return [element("li", Element("strong", words), " ", label=" ")]

    def _statement(self, name: str, rest: Items) -> Nodes:
        before, after, outward, inward = known.STATEMENTS[name[1:].lower()]
        indent = max((self.indent or 0) + outward, 0)
        self.indent = indent + inward
        condition = self.read(rest.group()) if before else []
        words = [element("strong", before), " ", *condition, " ", element("strong", after)]
        return [element("br"), element("indent", steps=str(indent)), *words]

    # Environments

    def _environment(self, name: str, items: Items) -> Nodes:
        bare = name.rstrip("*")
        if name in known.TABLES:
            return self._table(name, items)
        if bare in DRAWINGS:
            return [element("missing", "a drawing")]
        if name == "subequations":
            return [Element(name, self.read(items))]
        if bare not in self.theorems and (kind := re.search("fig|table|^algorithm$", bare)):
            return self._float(bare, "figure" if kind[0] == "fig" else kind[0], items)
        option = next(iter(items.options()), Items())
        for _ in range(known.LAYOUTS.get(bare, name == "thebibliography")):
            items.word()
        is_list = any(item.text in _ITEMS for item in items) or "item" in name or "enum" in name
        if is_list and name not in self.theorems:
            return self._list(name, str(option), items)
        if name in known.TITLED:
            title = self.read(items.group())
            opening = [element("heading", *title, level="4")] if title else []
            return [Element("p", [*opening, *self.read(items)])]
        if bare in known.LAYOUTS or bare in known.QUOTES:
            outer, self.indent = self.indent, 0 if name == "algorithmic" else self.indent
            nodes, self.indent = self.read(items), outer
            return [Element("blockquote" if bare in known.QUOTES else "p", nodes)]
        title = [] if "=" in str(option) and FORMULA not in str(option) else self.read(option)
        body = self.read(items)
        shown, counter = self.theorems.get(name) or _undeclared(name, body)
        if name == "proof" and title:
            shown = ""
        return [element("box", element("title", *title, name=shown, counter=counter), *body)]

    def _float(self, name: str, kind: str, items: Items) -> Nodes:
        items.options()
        for _ in range(known.FLOAT_ARGUMENTS.get(name, 0)):
            items.word()
        outer = self.caption_counter, self.indent
        self.caption_counter = "subfigure" if name.startswith("sub") else kind
        self.indent = 0 if kind == "algorithm" else None
        figure = element("figure", *self.read(items), kind=self.caption_counter)
        self.caption_counter, self.indent = outer
        return [figure]

    def _list(self, name: str, options: str, items: Items) -> Nodes:
        is_ordered = not re.search("itemize|description|list|compactitem", name)
        start = re.search(r"start\s*=\s*(\d{1,6})", options)
        count = self.last_item if "resume" in options else int(start[1]) - 1 if start else 0
        before, style, after = _item_format(options, self.list_depth)
        if name == "thebibliography":
            before, after = "[", "]"
        self.list_depth += is_ordered
        nodes = list(hoisted(self.read(items)))
        self.list_depth -= is_ordered
        for node in nodes:
            if isinstance(node, Element) and node.tag == "counter" and node["name"][:4] == "enum":
                count = int(node["value"]) if node["value"].isdecimal() else count
            elif isinstance(node, Element) and node.tag == "li":
                number = node["label"].strip("() .")
                if is_ordered and not node["label"]:
                    number = numeral(count := count + 1, style)
                    node.attributes["label"] = before + number + after
                elif node["key"]:
                    node.attributes["label"] = " "
                node.attributes["number"] = number
        self.last_item = count if is_ordered and not self.list_depth else self.last_item
        listing = Element("ol" if is_ordered else "ul", nodes)
        if name == "thebibliography":
            return [element("heading", "References", level="top"), listing]
        return [listing]

    def _table(self, name: str, items: Items) -> Nodes:
        for _ in range(known.TABLES[name]):
            items.word()
        alignments = _alignments(items.word())
        outer, self.caption_counter = self.caption_counter, "table"
        rows: list[Node] = []
        for row in items.split("\\\\", r"\tabularnewline"):
            row.match(rf"\*?(?:\[{_LENGTH}\])?")
            cells: list[Element] = []
            for cell in row.split("&"):
                column = sum(int(cell["colspan"] or 1) for cell in cells)
                cells.append(self._cell(cell, "".join(alignments[column : column + 1])))
            if any(is_a(node, "figcaption") for node in cells[0].children):
                rows += cells[0].children
            elif len(cells) > 1 or not is_blank(cells[0].children):
                rows.append(element("tr", *cells))
        self.caption_counter = outer
        return [Element("table", rows)]

    def _cell(self, items: Items, alignment: str) -> Element:
        span = ""
        if (texts := [item.text for item in items]).count(r"\multicolumn"):
            spec = Items(list(items)[texts.index(r"\multicolumn") + 1 :])
            span, alignment = spec.word(), "".join(_alignments(spec.word())[:1])
        span = span if re.fullmatch("[1-9][0-9]?", span) else ""
        return element("td", *self.read(items), colspan=span, align=alignment)


def _ligated(text: str) -> str:
    return _LIGATURE.sub(lambda match: known.LIGATURES[match[0]], text)


def _unligated(node: Node) -> Node:
    typed = {ord(shown): typed for typed, shown in known.LIGATURES.items()}
    return node.translate(typed) if isinstance(node, str) else node


def _undeclared(name: str, body: list[Node]) -> tuple[str, str]:
    """The name and counter of an environment that no `\\newtheorem` describes."""
    shown = THEOREM_NAMES.get(name.rstrip("*").lower(), name.rstrip("*"))
    is_labelled = any(is_a(node, "label") for node in body)
    return shown[:1].upper() + shown[1:], shown * (is_labelled and shown != "proof")


def _item_format(options: str, depth: int) -> tuple[str, str, str]:
    """What stands before an item's number, the number's style, and what stands after it."""
    label = re.search(r"label\s*=\s*([^,]*)", options)
    typed = label[1] if label else "" if "=" in options else options
    for command, style in _NUMERALS.items():
        typed = typed.replace(command, style)
    pattern = re.compile(r"(\W*|[A-Z])([1aAiI])(\W*)")
    found = pattern.fullmatch(re.sub(r"\\[a-z]+|[{} ]", "", typed))
    found = found or pattern.fullmatch(_ITEM_FORMATS[depth % len(_ITEM_FORMATS)])
    assert found is not None
    return found[1], found[2], found[3]


def _alignments(columns: str) -> list[str]:
    """That of each column of a table."""
    columns = re.sub(r"\*\{(\d\d?)\}\{([^{}]*)\}", lambda many: many[2] * int(many[1]), columns)
    letters = re.findall("[A-Za-z]", re.sub(r"\{(?:[^{}]|\{[^{}]*\})*\}|\[.*?\]", "", columns))
    return [{"c": "center", "r": "right"}.get(letter.lower(), "") for letter in letters]


def _names(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_ITEMS = _names("item bibitem task choice")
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
    _Reader.caption: _names("caption captionof subcaption"),
    _Reader.title: _names("title subtitle author institute date maketitle"),
    _Reader.heading: known.HEADINGS,
    _Reader.matter: _names("frontmatter mainmatter backmatter appendix"),
    _Reader.counter: _names(
        "setcounter addtocounter stepcounter refstepcounter numberwithin counterwithin"
        " counterwithout"
    ),
    _Reader.new_theorem: _names("newtheorem"),
    _Reader.item: _ITEMS,
}
_COMMANDS = {name: handler for handler, names in _HANDLERS.items() for name in names}
