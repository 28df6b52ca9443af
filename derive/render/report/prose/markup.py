"""Grow a tree from tags that open and close, be they markdown-it's or raw HTML.

Only the tags and attributes named here are kept, so nothing of a note can act in a page.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from html.parser import HTMLParser

from derive.notes.delimiters import theorem_name
from derive.render.report.characters import numeral
from derive.render.report.model import Element, Node, element
from derive.render.report.prose.tree import FONTS, MAX_DEPTH

_KEPT = (*FONTS, "a", "p", "ul", "ol", "li", "table", "tr", "td", "th", "blockquote", "figure")
_SPELLINGS = {
    "em": "i cite var dfn",
    "strong": "b",
    "s": "del strike",
    "u": "ins mark",
    "code": "tt kbd samp",
    "p": "div center section aside pre dl dt",
    "blockquote": "dd",
    "box": "details",
    "title": "summary",
    "figcaption": "figcaption caption",
    "heading": "h1 h2 h3 h4 h5 h6",
}
_TAGS = {tag: tag for tag in _KEPT} | {
    name: tag for tag, names in _SPELLINGS.items() for name in names.split()
}
# An item, cell or row ends the one before it, inside the nearest of its parents.
_PARENTS = {"li": ("ul", "ol"), "td": ("tr",), "th": ("tr",), "tr": ("table",)}


def share(width: str) -> str:
    """A width such as `50%` as a share of the line, or nothing if it is a length."""
    percent = re.fullmatch(r"\s*(\d\d?)(?:\.\d*)?\s*\\?%\s*", width)
    return str(int(percent[1]) / 100) if percent and int(percent[1]) else ""


class Growth(HTMLParser):
    """`words` turns the text between raw tags into nodes."""

    def __init__(self, words: Callable[[str], Iterable[Node]]) -> None:
        super().__init__()
        self.words, self.root = words, Element("p")
        self._open: list[tuple[str, Element]] = []  # each with the name that closes it

    @property
    def top(self) -> Element:
        return self._open[-1][1] if self._open else self.root

    def add(self, *nodes: Node) -> None:
        self.top.children += nodes

    def open(self, name: str, node: Element, *, apart: bool = False) -> None:
        """An element that stands `apart` is filled, and is not put in the tree."""
        if node.tag == "li" and self.top.tag == "ol" and not node["label"]:
            count = int(self.top["start"] or 1)
            self.top.attributes["start"] = str(count + 1)
            node.attributes["label"] = f"{numeral(count, self.top['style'])}."
        if len(self._open) < MAX_DEPTH:
            self.add(*[node] * (not apart))
            self._open.append((name, node))

    def shut(self, name: str) -> Element | None:
        """Close the latest of a name, and all that was left open in it."""
        for depth, (opened, node) in reversed(list(enumerate(self._open))):
            if opened == name:
                del self._open[depth:]
                return node
        return None

    def raw(self, html: str) -> None:
        self.feed(html.replace("<![", "&lt;!["))  # the parser raises on a marked section
        self.close()
        self.reset()

    def handle_data(self, data: str) -> None:
        self.add(*self.words(data))

    def handle_endtag(self, tag: str) -> None:
        self.shut(f"<{tag}>")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in ("br", "hr"):
            self.add(element(tag))
        elif tag == "img":
            width = share(given.get("width", ""))
            self.add(
                element("img", src=given.get("src", ""), alt=given.get("alt", ""), width=width)
            )
        elif tag in ("iframe", "video", "audio", "svg", "object", "embed"):
            address = given.get("src", "")
            self.add(element("missing", element("a", f"embedded content ({tag})", href=address)))
        elif tag in _TAGS:
            tags = [node.tag for _, node in self._open]
            parents = [depth for depth, name in enumerate(tags) if name in _PARENTS.get(tag, ())]
            del self._open[parents[-1] + 1 if parents else len(tags) :]
            self.open(f"<{tag}>", _element(tag, given))
        if key := given.get("id") or (tag == "a" and given.get("name")):
            self.add(element("label", key=key))


def _element(tag: str, given: dict[str, str]) -> Element:
    kinds = filter(None, map(theorem_name, given.get("class", "").split()))
    if tag == "div" and (kind := next(kinds, "")):
        return element("box", element("title", name=kind.capitalize()))
    alignment = re.search("center|right", given.get("align", "") + given.get("style", ""))
    attributes = {
        "href": given.get("href", ""),
        "level": tag[1:],
        "style": given.get("type", "1"),
        "align": alignment[0] if alignment else "",
        **{
            name: given[name]
            for name in ("colspan", "rowspan", "start")
            if re.fullmatch("[1-9][0-9]?", given.get(name, ""))
        },
    }
    return Element(_TAGS[tag], [], attributes)
