"""The elements of a document, and the rules for what may stand in what.

A reader of markup may nest elements as its source does. `flow` then makes the tree regular, so
that both templates can rely on it: words stand in paragraphs, items in lists, cells in rows,
and no block inside a sentence.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from derive.notes import Note
from derive.render.report.model import Element, Node, element, plain

MAX_DEPTH = 24

FONTS = ("em", "strong", "code", "s", "u", "sub", "sup")
# These show nothing themselves.
MARKS = (
    "at",  # the `file` and `line` of what follows
    "label",  # gives a `key` to the latest numbered element
    "counter",  # a `value`, what to `add`, `within`, a `format`, or to `restore` one
)
# These are replaced once all notes are numbered.
#   inline, display   the formula of a `block`
#   ref               a reference to a `key`; its `style` is number, bracketed, named or title
#   cite              a citation of `keys`; see `citations.py`
#   img               an image at `src`
#   numeral           the value of the counter of a `name`, in a `style` or else in its own format
#   footnote
FLOWS = ("blockquote", "box", "figure", "li", "td", "th", "subequations")  # hold blocks
LINES = ("heading", "title", "figcaption")  # hold words; a `counter` numbers them
_PARTS = {"ul": ("li",), "ol": ("li",), "table": ("tr",), "tr": ("td", "th")}
_BLOCKS = {*FLOWS, *LINES, *_PARTS, "p", "pre", "hr", "display", "bibliography"}


@dataclass
class Draft:
    """A note's tree, before anything is numbered or typeset."""

    note: Note
    body: list[Node]
    title: list[Node] = field(default_factory=list)
    byline: list[Node] = field(default_factory=list)
    image_folders: list[str] = field(default_factory=list)
    bibliographies: list[str] = field(default_factory=list)


def at(path: str, line: int) -> Element:
    return element("at", file=path, line=str(line))


def formula_of(note: Note, index: int) -> Element:
    """What stands for the formula of a block. One that only refers to an equation is a link."""
    block = note.blocks[index]
    text = note.text[block.start : block.end]
    if reference := re.fullmatch(r"\\(eq)?ref\{([^{}]*)\}", text):
        return element("ref", key=reference[2], style="bracketed" if reference[1] else "number")
    has_rows = re.match(r"\\begin\{(?:align|split|gather|eqnarray|equation|multline)", text)
    return element("display" if has_rows else block.kind, block=str(index))


def drawing(source: str) -> list[Node]:
    """What stands for a drawing, which only TeX could run."""
    return [element("missing", "a drawing"), element("pre", source, kind="drawing")]


def is_a(node: Node, *tags: str) -> bool:
    return isinstance(node, Element) and node.tag in tags


def is_blank(nodes: Iterable[Node]) -> bool:
    return all(
        not node.strip() if isinstance(node, str) else is_a(node, *MARKS, "br") for node in nodes
    )


def hoisted(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes, with each font or link cut open where it holds a block."""
    for node in nodes:
        if not isinstance(node, Element) or node.tag not in (*FONTS, "a") or not node.children:
            yield node
            continue
        for is_block, group in groupby(hoisted(node.children), lambda n: is_a(n, *_BLOCKS)):
            run = list(group)
            yield from run if is_block else [replace(node, children=run)]


def flow(nodes: Iterable[Node]) -> list[Node]:
    """Blocks, and paragraphs for the words between them."""
    blocks: list[Node] = []
    for is_block, group in groupby(hoisted(nodes), lambda node: is_a(node, *_BLOCKS)):
        run = list(group)
        if is_block:
            blocks += [part for node in run if isinstance(node, Element) for part in _block(node)]
        elif is_blank(words := line(run)):
            blocks += [node for node in words if is_a(node, *MARKS)]
        else:
            end = max(index for index, node in enumerate(words, 1) if not is_blank([node]))
            blocks += [Element("p", words[:end]), *words[end:]]
    return blocks


def _block(node: Element) -> list[Node]:
    if node.tag in ("p", "tr", "td", "th", "li"):  # the last four have strayed from their parent
        return flow(node.children)
    if node.tag in _PARTS:
        return _with_parts(node)
    if node.tag in LINES:
        return [replace(node, children=line(node.children))]
    return [replace(node, children=flow(node.children)) if node.tag in FLOWS else node]


def _with_parts(node: Element) -> list[Node]:
    """A list, table or row. What it cannot hold joins the item above, or else comes before it."""
    strays: list[Node] = []
    parts: list[Element] = []
    for child in hoisted(node.children):
        if isinstance(child, Element) and child.tag in _PARTS[node.tag]:
            parts.append(child)
        else:
            (parts[-1].children if parts and parts[-1].tag == "li" else strays).append(child)
    kept: list[Node] = []
    for part in parts:
        is_row = part.tag == "tr"
        for made in _with_parts(part) if is_row else [replace(part, children=flow(part.children))]:
            (kept if is_a(made, part.tag) else strays).append(made)
    return [*flow(strays), *([replace(node, children=kept)] if kept else [])]


def line(nodes: Iterable[Node]) -> list[Node]:
    """Words without white space at either end. Blocks among them give up their words."""
    words = _joined(nodes)
    shown = [index for index, node in enumerate(words) if not is_blank([node])]
    for index, strip in zip(shown[:1] + shown[-1:], (str.lstrip, str.rstrip), strict=False):
        if isinstance(text := words[index], str):
            words[index] = strip(text)
    inner = range(shown[0], shown[-1] + 1) if shown else ()
    return [node for index, node in enumerate(words) if index in inner or is_a(node, *MARKS)]


def _joined(nodes: Iterable[Node]) -> list[Node]:
    words: list[Node] = []
    for is_text, group in groupby(_inlined(nodes), lambda node: isinstance(node, str)):
        run = list(group)
        words += [re.sub(r"[ \t\n]+", " ", plain(run))] if is_text else run
    return words


def _inlined(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if not isinstance(node, Element):
            yield node
        elif node.tag == "display":
            yield replace(node, tag="inline")
        elif node["kind"] == "drawing":
            continue
        elif node.tag in _BLOCKS:
            yield from (" ", *_inlined(node.children), " ")
        elif node.tag == "footnote":
            yield replace(node, children=flow(node.children))
        elif node.tag in FONTS and is_blank(words := _joined(node.children)):
            yield from words
        else:
            yield replace(node, children=words if node.tag in FONTS else _joined(node.children))
