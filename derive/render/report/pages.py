"""Divide a note into pages, give each its title, and nest its sections."""

from __future__ import annotations

import os
import re
import unicodedata

from derive.render.report.model import Element, Node, Page, elements, plain
from derive.render.report.prose.tree import MARKS, Draft, flow, is_a, is_blank, line

_CHAPTER = "1"
_ADDED = "top"  # the level of a heading that is ours, such as that of the references


def pages_of(draft: Draft, name: str) -> list[Page]:
    """A book has a page for each chapter, after one for what comes before them."""
    body = flow(draft.body)
    pages = [Page(name, line(draft.title), [], line(draft.byline))]
    openers = _chapter_headings(body) if draft.note.path.lower().endswith(".tex") else []
    for node in body:
        if isinstance(node, Element) and node in openers:
            slug = unicodedata.normalize("NFKD", plain(node.children)).encode("ascii", "ignore")
            words = re.findall("[a-z0-9]+", slug.decode().lower()[:40])
            pages.append(Page(f"{name}-chapters/{'-'.join([str(len(pages)), *words])}", [], []))
        pages[-1].body.append(node)
    return pages


def _chapter_headings(body: list[Node]) -> list[Element]:
    """Chapters, or in a note without any, sections that were written in files of their own."""
    files: dict[str, set[str]] = {}  # by level
    file = ""
    for node in elements(body):
        file = node["file"] if node.tag == "at" else file
        if node.tag == "heading":
            files.setdefault(node["level"], set()).add(file)
    level = _CHAPTER if _CHAPTER in files else min(files.keys() - {"0"}, default="")
    headings = [node for node in body if isinstance(node, Element) and node.tag == "heading"]
    count = sum(heading["level"] == level for heading in headings)
    if count < 2 or (level != _CHAPTER and len(files[level]) < 2):
        return []
    return [node for node in headings if node["level"] <= level or node["level"] == _ADDED]


def arrange(page: Page, *, is_chapter: bool) -> None:
    """Without a declared title, a page takes its one top heading, or else its file's name."""
    shown = [node for node in page.body if not is_a(node, *MARKS, "file")]
    headings = [node for node in elements(page.body) if node.tag == "heading"]
    first = headings[0] if headings and headings[0] is shown[0] else None
    is_top = first and all(other["level"] > first["level"] for other in headings[1:])
    repeats = first and plain(first.children) == plain(page.title)
    if first and (is_chapter or repeats or (is_top and not page.title)):
        page.title, page.anchor = first.children, first["id"]
        page.body.remove(headings.pop(0))
    if is_blank(page.title):
        page.title = [os.path.basename(page.name)]
    levels = sorted({heading["level"] for heading in headings} - {_ADDED})
    for heading in headings:
        rank = 0 if heading["level"] == _ADDED else levels.index(heading["level"])
        heading.tag = f"h{min(rank + 2, 5)}"
    page.body = _sections(page.body)


def _sections(body: list[Node]) -> list[Node]:
    """Each heading with all that it heads."""
    stack = [("h1", Element("section"))]
    for node in body:
        if isinstance(node, Element) and node.tag in ("h2", "h3", "h4", "h5", "footnotes"):
            tag = "h2" if node.tag == "footnotes" else node.tag
            while stack[-1][0] >= tag:
                stack.pop()
            stack.append((tag, Element("section")))
            stack[-2][1].children.append(stack[-1][1])
        stack[-1][1].children.append(node)
    return stack[0][1].children
