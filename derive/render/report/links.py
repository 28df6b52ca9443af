"""Where the references and links of a set of notes lead."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import quote, unquote

from derive.render.report.model import Element, Node, Page, element
from derive.render.report.numbering import Target

_EXTERNAL = re.compile(r"(?i)(?:https?://|mailto:)[^\x00-\x20]+")


def address(start: str, page: str, anchor: str = "", suffix: str = ".html") -> str:
    """That of a page, or of a place on it, as seen from another."""
    path = posixpath.relpath(f"/{page}{suffix}", posixpath.dirname(f"/{start}"))
    way = "" if page == start and anchor else quote(os.fsencode(path))
    return f"{way}#{anchor}" if anchor else way


class Links:
    """`labels` has each note's targets by their keys, and its first page under the empty key."""

    def __init__(self, labels: Mapping[str, Mapping[str, Target]]) -> None:
        self._labels = labels
        self._notes: dict[str, str] = {}  # by absolute path, with and without the suffix
        self._holders = defaultdict(list)
        for note, targets in labels.items():
            path = os.path.abspath(note)
            self._notes |= {os.path.splitext(path)[0]: note, path: note}
            for key in targets:
                self._holders[key].append(note)

    def find(self, note: str, key: str) -> Target | None:
        """A note's own label, or else that of the one other note that has it."""
        holders = self._holders.get(key, [])
        holder = note if note in holders else holders[0] if len(holders) == 1 else None
        return None if holder is None or not key else self._labels[holder][key]

    def numbers(self, note: str) -> dict[str, str]:
        """The number of each label that a formula may refer to."""
        return {key: target.number for key in self._holders if (target := self.find(note, key))}

    def follow(self, note: str, href: str) -> Target | None:
        """What a link to a label, a note or a heading of a note means."""
        path, _, fragment = map(unquote, href.partition("#"))
        if not path:
            return self.find(note, fragment)
        whole = os.path.abspath(os.path.join(os.path.dirname(note), path))
        other = self._notes.get(whole) or self._notes.get(whole.removesuffix(".html"))
        if other is None:
            return self.find(note, path)
        return self._labels[other].get(fragment) or self._labels[other][""]


def link(page: Page, pages: list[Page], target: Target, *words: Node) -> Element:
    """From one of a note's pages. Its LaTeX holds all of them, and reaches no other note."""
    href = address(page.name, target.page.name, target.anchor)
    return element("link", *words, href=href, anchor=target.anchor * (target.page in pages))


def external(href: str, words: list[Node]) -> list[Node]:
    """A link to the web. One that leads anywhere else leaves its words."""
    if not _EXTERNAL.fullmatch(href):
        return words
    escaped = quote(href, safe=":/?#=&%+,;@!()*", errors="replace").replace("~", "%7E")
    return [element("link", *words, href=escaped, role="external")]


def reference_words(node: Element, target: Target | None) -> list[Node]:
    """What a reference shows: a number, or for want of one, a title."""
    if target is None:
        return node.children or [element("unknown", f"[{node['key']}]")]
    if node["format"]:
        return [re.sub(r"%s|\{number\}", lambda _: target.number, node["format"])]
    if node.children or node["style"] == "title" or not target.number:
        return node.children or [*target.title] or [f"{target.name} {target.number}".strip() or "↑"]
    number = target.number
    if node["style"] == "bracketed" or (node["style"] == "named" and target.name == "Equation"):
        number = f"({number})"
    return [f"{target.name}\xa0{number}".strip() if node["style"] == "named" else number]
