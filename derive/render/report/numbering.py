"""Number a note's sections, equations, theorems, figures and footnotes as its source does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.notes import Note
from derive.render.report.characters import numeral
from derive.render.report.counters import Counters
from derive.render.report.maths.formulas import formula
from derive.render.report.model import Element, Node, Page, element, elements
from derive.render.report.prose.tree import FONTS, LINES

_NUMBERED = re.compile(
    r"\\begin ?\{(?:equation|multline|dmath|(?P<rows>(?:fl)?align(?:at)?|gather|\w*eqnarray))"
    r"(?P<star>\*?)\}"
)
_NESTING = re.compile(r"\\(?:begin|end) ?\{[^{}]*\}|\\.|[{}]", re.DOTALL)
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\s*(?:\{((?:[^{}]|\{[^{}]*\})*)|(\w))")
_NO_NUMBER = re.compile(r"\\(?:nonumber|notag)\b")


@dataclass(frozen=True)
class Target:
    """What a label refers to."""

    page: Page
    anchor: str = ""
    name: str = ""  # such as Figure
    number: str = ""
    title: tuple[Node, ...] = ()


class Numbering:
    """Walks the pages of a note in order. It gives anchors, and moves footnotes to the end."""

    def __init__(self, note: Note, pages: list[Page]) -> None:
        self.note = note
        self.labels: dict[str, Target] = {}
        self.equations: dict[int, list[tuple[int, str]]] = {}  # by block: row ends and numbers
        self._counters, self._anchors = Counters(), Counter[str]()
        self._equation_counter = "equation"
        displays = [note.text[b.start : b.end] for b in note.blocks if b.kind == "display"]
        # In Markdown, environments are numbered only by a site that follows their labels.
        self._is_latex = note.path.lower().endswith(".tex")
        self._numbers_environments = self._is_latex or any(map(_labels_a_row, displays))
        self._tags = {"".join(tag) for text in displays for tag in _TAG.findall(text)}
        for self._page in pages:
            self._current, self._footnotes = Target(self._page), list[Node]()
            self._walk(self._page.title)
            self._walk(self._page.byline)
            self._walk(self._page.body)
            if self._footnotes:
                self._page.body.append(Element("footnotes", self._footnotes))

    def _anchor(self, kind: str) -> str:
        self._anchors[kind] += 1
        return f"{kind}-{self._anchors[kind]}"

    def _walk(self, nodes: list[Node]) -> None:
        for index, node in enumerate(nodes):
            if not isinstance(node, Element):
                continue
            outer = self._current
            if node.tag == "label":
                self.labels.setdefault(node["key"], self._current)
            elif node.tag == "counter":
                self._counter(node)
            elif node.tag == "numeral":
                plain = numeral(self._counters.values[node["name"]], node["style"])
                nodes[index] = plain if node["style"] else self._counters.shown(node["name"])
            elif node.tag == "display":
                self._display(node)
            elif node.tag == "footnote":
                nodes[index] = self._footnote(node)
            elif node.tag == "subequations":
                self._subequations(node)
            elif node.tag in LINES:
                self._line(node)
            else:
                self._container(node)
            if node.tag in ("box", "figure", "li", "footnote", "subequations"):
                self._current = outer

    def _counter(self, node: Element) -> None:
        self._counters.change(node)
        if node["add"] == "step":
            self._current = replace(
                self._current, name="", number=self._counters.shown(node["name"])
            )

    def _container(self, node: Element) -> None:
        """A label in a figure may come before its caption. One in a numbered item names that."""
        if node.tag == "figure" or (node.tag == "li" and (node["number"] or node["key"])):
            node.attributes["id"] = self._anchor("item" if node.tag == "li" else "figure")
            self._current = Target(self._page, node["id"], node["name"], node["number"])
        if node["key"] and node.tag == "li":
            self.labels.setdefault(f"cite:{node['key']}", self._current)
        if node.tag == "figure":
            self._number_ahead(node)
        opening = self._current
        self._walk(node.children)
        if node.tag == "figure":
            named = Target(self._page, node["id"], self._current.name, self._current.number)
            for key in [key for key, target in self.labels.items() if target.anchor]:
                if self.labels[key] is opening or self.labels[key] is self._current:
                    self.labels[key] = named

    def _number_ahead(self, figure: Element) -> None:
        """The parts of a figure bear its number, though its caption may come last."""
        captions = [one for one in elements(figure.children) if one.tag == "figcaption"]
        if captions and captions[0]["counter"] == "subfigure":
            for caption in [one for one in captions if one["counter"] == "figure"][:1]:
                caption.attributes["number"] = self._counters.step("figure")

    def _line(self, node: Element) -> None:
        counter, name = node["counter"], node["name"]
        number = node["number"] or (counter and self._counters.step(counter))
        if node.tag == "heading" and number:
            name = counter.removeprefix("sub").removeprefix("sub").capitalize()
        node.attributes["id"] = self._anchor("section" if node.tag == "heading" else "caption")
        title = tuple(self._copied(node.children))
        is_starred = self._is_latex and node.tag == "heading" and not number
        inherited = self._current.number if is_starred else number  # as LaTeX has it
        self._current = Target(self._page, node["id"], name, inherited, title)
        self._walk(node.children)
        if counter == "subfigure":
            number = f"({number[-1:]})"
        lead = f"{node['name']} {number}".strip()
        if node.tag == "title" and lead and title:
            node.children = [" (", *node.children, ")"]
        elif lead and title:
            node.children.insert(0, ": " if node["name"] else " ")
        if lead and (number or node.tag == "title"):
            node.children.insert(0, element("lead", lead))
        elif lead and title:
            del node.children[0]

    def _copied(self, nodes: list[Node]) -> Iterator[Node]:
        """A title's words for use elsewhere."""
        for node in nodes:
            if not isinstance(node, Element):
                yield node
            elif node.tag == "inline":
                block = self.note.blocks[int(node["block"])]
                yield formula(self.note.text[block.start : block.end])
            elif node.tag in (*FONTS, "a"):
                yield from self._copied(node.children)

    def _footnote(self, node: Element) -> Element:
        number, anchor = str(len(self._footnotes) + 1), self._anchor("footnote")
        mark = element("link", number, anchor=anchor, id=f"{anchor}-mark")
        item = Element("li", node.children, {"label": f"{number}.", "id": anchor})
        self._footnotes.append(item)
        self._current = Target(self._page, anchor, "Footnote", number)
        self._walk(item.children)
        back = element("link", "↑", anchor=mark["id"], role="back")
        last = item.children[-1] if item.children else None
        if isinstance(last, Element) and last.tag == "p":
            last.children += [" ", back]
        return element("sup", mark)

    def _subequations(self, node: Element) -> None:
        node.attributes["id"] = self._anchor("equation")
        number = self._counters.step("equation")
        self._current = Target(self._page, node["id"], "Equation", number)
        outer, self._equation_counter = self._equation_counter, "subequation"
        self._walk(node.children)
        self._equation_counter = outer

    def _display(self, node: Element) -> None:
        index = int(node["block"])
        block = self.note.blocks[index]
        text = self.note.text[block.start : block.end]
        environment = _NUMBERED.match(text)
        is_numbered = self._numbers_environments and environment and not environment["star"]
        waiting: list[str] = []  # the labels of rows without a number
        for low, high in _rows(text):
            labels, tag = [*waiting, *_LABEL.findall(text, low, high)], _TAG.search(text, low, high)
            is_due = bool(is_numbered) and not _NO_NUMBER.search(text, low, high)
            number = tag[1] or tag[2] or "" if tag else ""
            if not tag and (is_due or (labels and not (self._is_latex and environment))):
                number = self._next_equation()
                self.equations.setdefault(index, []).append((high, number))
            if labels and not node["id"]:
                node.attributes["id"] = self._anchor("equation")
            waiting = [] if number or high == len(text) else labels
            for label in [] if waiting else labels:
                shown = re.sub(r"\\text\w*|[\\${}]", "", number)
                self.labels.setdefault(label, Target(self._page, node["id"], "Equation", shown))

    def _next_equation(self) -> str:
        """Markdown has no numbers of its own, so ours keep clear of the note's tags."""
        number = self._counters.step(self._equation_counter)
        while number in self._tags and not self._is_latex:
            number = self._counters.step(self._equation_counter)
        return number


def _labels_a_row(display: str) -> bool:
    return bool(_NUMBERED.match(display) and _LABEL.search(display, 0, display.rfind(r"\end")))


def _rows(text: str) -> list[tuple[int, int]]:
    """The stretches of a display that may each have a number."""
    environment = _NUMBERED.match(text)
    has_several = max(len(_LABEL.findall(text)), len(_TAG.findall(text))) > 1
    if not has_several and not (environment and environment["rows"]):
        return [(0, len(text))]
    ends, depth = [0], -text.startswith(r"\begin")
    for mark in _NESTING.finditer(text):
        depth += mark[0].startswith((r"\begin", "{")) - mark[0].startswith((r"\end", "}"))
        if mark[0] == r"\\" and depth == 0:
            ends.append(mark.start())
    return list(pairwise([*ends, len(text)]))
