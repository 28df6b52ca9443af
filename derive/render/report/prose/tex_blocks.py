"""The environments of LaTeX: theorems, floats, lists, tables and pseudocode."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

from derive.notes.delimiters import THEOREM_NAMES
from derive.notes.tokens import FORMULA
from derive.render.report.characters import numeral
from derive.render.report.counters import within
from derive.render.report.maths.commands import DRAWINGS
from derive.render.report.model import Element, Node, element, plain
from derive.render.report.prose import tex_commands as known
from derive.render.report.prose.tex_items import Items
from derive.render.report.prose.tree import (
    drawing,
    hoisted,
    is_a,
    is_blank,
    line,
)

Nodes: TypeAlias = Iterable[Node]

_ITEMS = (r"\item", r"\bibitem", r"\task", r"\choice")
_MARKER = re.compile(r"\W{0,2}(?:\w{0,2}|[ivx]{3,4}|[\d.]{3,5})\W{0,2}")  # and no term
_ITEM_FORMATS = ("1.", "(a)", "i.", "A.")
_STEPPED = re.compile(r"stepcounter\s*\{(\w+)\}")


class Blocks:
    """`read` turns what an environment holds into nodes."""

    def __init__(self, read: Callable[[Items], list[Node]]) -> None:
        self.read = read
        self.openings: dict[str, str] = {}  # of the environments that the note defines
        self.counters = {*known.COUNTERS}
        self.theorems: dict[str, tuple[str, str]] = {}  # the name shown, and the counter
        self.caption_counter = "figure"
        self.list_depth = self.last_item = 0
        self.indent: int | None = None  # in pseudocode

    def command(self, name: str, rest: Items) -> Nodes | None:
        """The nodes of a command, if it is one whose meaning depends on environments."""
        if name in _ITEMS:
            return self._item(name, rest)
        if name in (r"\caption", r"\captionof", r"\subcaption"):
            return self._caption(name, rest)
        if name in (r"\newtheorem", r"\newmdtheoremenv"):
            return self._new_theorem(rest)
        if name == r"\declaretheorem":
            return self._declare_theorem(rest)
        if self.indent is None or not name.startswith("\\"):
            return None
        if name == r"\;":
            return () if rest.peek()[1:].lower() in ("", *known.STATEMENTS) else self._new_line()
        return self._statement(name, rest) if name[1:].lower() in known.STATEMENTS else None

    def _caption(self, name: str, rest: Items) -> Nodes:
        is_numbered = not rest.match(r"\*")
        counter = rest.word() if name == r"\captionof" else self.caption_counter
        counter = "subfigure" if name == r"\subcaption" else counter
        rest.options()
        words = self.read(rest.argument())
        kind = "" if counter == "subfigure" else counter.capitalize()
        return [element("figcaption", *words, counter=counter * is_numbered, name=kind)]

    def _new_theorem(self, rest: Items) -> Nodes:
        is_numbered, key = not rest.match(r"\*"), rest.word()
        shared, shown, parent = rest.option(), plain(self.read(rest.argument())), rest.option()
        return self._theorem(key, shown, str(shared or key) * is_numbered, str(parent or ""))

    def _declare_theorem(self, rest: Items) -> Nodes:
        before, key, after = rest.option(), rest.word(), rest.option()
        given = dict(re.findall(r"(\w+)\s*=\s*\{?([\w ]*\w)", f"{before or ''},{after or ''}"))
        shown, shared, parent = (
            next((given[word] for word in words.split() if word in given), "")
            for words in known.THEOREM_OPTIONS
        )
        counter = (shared or key) * (given.get("numbered") != "no")
        return self._theorem(key, shown or key.capitalize(), counter, parent)

    def _theorem(self, key: str, shown: str, counter: str, parent: str) -> Nodes:
        self.theorems[key] = shown, self.theorems.get(counter, ("", counter))[1]
        self.counters.add(key)
        return [within(key, parent.strip())] if parent else []

    def _item(self, name: str, rest: Items) -> Nodes:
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
        condition = self.read(rest.group()) if before and before != "else" else []
        words = [element("strong", before), " ", *condition, " ", element("strong", after)]
        if inward and rest.peek() == "{":  # algorithm2e has the body as an argument
            words += [*self._new_line(), *self.read(rest.argument())]
            self.indent = indent
        return [element("br"), element("indent", steps=str(indent)), *words]

    def _new_line(self) -> Nodes:
        return [element("br"), element("indent", steps=str(self.indent))]

    # Environments

    def environment(self, name: str, items: Items) -> Nodes:
        bare = name.rstrip("*")
        if name in known.TABLES:
            return self._table(name, items)
        if bare in DRAWINGS:
            return drawing(rf"\begin{{{name}}}{items}\end{{{name}}}")
        if name == "subequations":
            return [Element(name, self.read(items))]
        is_counted = bare in self.theorems or _STEPPED.search(self.openings.get(name, ""))
        if not is_counted and (kind := re.search("fig|table|^algorithm$", bare)):
            return self._float(bare, "figure" if kind[0] == "fig" else kind[0], items)
        option = next(iter(items.options()), Items())
        for _ in range(known.LAYOUTS.get(bare, name == "thebibliography")):
            items.word()
        items.drop_lengths()
        if name == "tasks":
            items.match(r"\(\d\)")  # of columns
            return self._list(name, str(option) or "a)", items)
        is_list = any(item.text in _ITEMS for item in items) or "item" in name or "enum" in name
        if is_list and name not in self.theorems:
            return self._list(name, str(option), items)
        if name in known.TITLED or (bare not in known.QUOTES and "frame" in name):
            title = self.read(items.group())
            opening = [element("heading", *title, level="4")] if title else []
            return [Element("p", [*opening, *self.read(items)])]
        if bare in known.LAYOUTS or bare in known.QUOTES:
            outer, self.indent = self.indent, 0 if name == "algorithmic" else self.indent
            nodes, self.indent = self.read(items), outer
            return [Element("blockquote" if bare in known.QUOTES else "p", nodes)]
        title = [] if "=" in str(option) and FORMULA not in str(option) else self.read(option)
        body = self.read(items)
        shown, counter = self._kind(name, body)
        if name == "proof" and title:
            shown = ""
        return [element("box", element("title", *title, name=shown, counter=counter), *body)]

    def _kind(self, name: str, body: list[Node]) -> tuple[str, str]:
        """The name that heads an environment, and its counter.

        One that no `\\newtheorem` describes may wrap such a one, or step a counter. One that
        is not defined at all is counted if it has a label.
        """
        opening = self.openings.get(name, "")
        for theorem in (name, *re.findall(r"\\begin\{(.+?)\}", opening)):
            if theorem in self.theorems:
                return self.theorems[theorem]
        shown = THEOREM_NAMES.get(name.rstrip("*").lower(), name.rstrip("*"))
        is_labelled = shown != "proof" and any(is_a(node, "label") for node in body)
        guess = name if name in self.counters else shown * (is_labelled and not opening)
        stepped = _STEPPED.search(opening)
        return shown[:1].upper() + shown[1:], stepped[1] if stepped else guess

    def _float(self, name: str, kind: str, items: Items) -> Nodes:
        items.options()
        for _ in range(known.FLOAT_ARGUMENTS.get(name, 0)):
            items.word()
        items.drop_lengths()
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
            row.match(rf"\*?(?:\[{known.LENGTH}\])?")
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


def _item_format(options: str, depth: int) -> tuple[str, str, str]:
    """What stands before an item's number, the number's style, and what stands after it."""
    label = re.search(r"label\s*=\s*([^,]*)", options)
    typed = label[1] if label else "" if "=" in options else options
    for command, style in known.NUMERALS.items():
        typed = typed.replace(f"{command}*", style)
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
