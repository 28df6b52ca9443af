"""Reports as HTML pages that need no other file and run no script."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.render.findings import plural, printable
from derive.render.report.links import address
from derive.render.report.maths.font import embedded_font
from derive.render.report.maths.formulas import PHONE
from derive.render.report.model import (
    FINDINGS,
    Element,
    Formula,
    Node,
    Page,
    Report,
    counts,
    descendants,
    elements,
    plain,
)
from derive.render.report.plots import svg

INDEX = "index"

_SIGNS = {
    "proved": "✓",
    "tested": "≈",
    "refuted": "✗",
    "suspect": "!",
    "given": "•",
    "unchecked": "?",
}
_END_OF_STYLE = "</style>"


def _unlinked(nodes: Sequence[Node]) -> Iterator[Node]:
    """A title's words, for use inside a link."""
    for node in nodes:
        if isinstance(node, Formula):
            yield replace(node, checks=())
        elif not isinstance(node, Element):
            yield node
        elif node.tag != "sup":
            yield from _unlinked(node.children or " ")


def _letters(table: Element) -> int:
    """Roughly how wide a table is when every cell is wrapped. In print it shrinks to fit."""

    def narrowest(cell: Node) -> float:
        leaves = list(descendants([cell]))
        words = (len(word) for leaf in leaves if isinstance(leaf, str) for word in leaf.split())
        pieces = (p.width for leaf in leaves if isinstance(leaf, Formula) for p in leaf.pieces)
        return max([0, *words, *pieces]) + 2

    rows = (map(narrowest, row.children) for row in elements([table]) if row.tag == "tr")
    return round(sum(map(max, zip_longest(*rows, fillvalue=0))))


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(signs=_SIGNS, svg=svg, plural=plural, address=address, counts=counts)
_TEMPLATES.globals.update(FINDINGS=FINDINGS, INDEX=INDEX, PHONE=PHONE)
_TEMPLATES.filters.update(plain=plain, quoted=lambda path: quote(os.fsencode(path)))
_TEMPLATES.filters.update(unlinked=lambda nodes: list(_unlinked(nodes)), letters=_letters)
_TEMPLATES.tests["formula"] = lambda node: isinstance(node, Formula)
_TEMPLATES.tests["punctuated"] = lambda node: isinstance(node, str) and node.startswith((*".,;:)",))


def page(report: Report, shown: Page, *, has_index: bool) -> str:
    return _render("report.html", report=report, page=shown, has_index=has_index)


def index_page(reports: Sequence[Report]) -> str:
    """The notes with most to mend come first."""
    ordered = sorted(reports, key=lambda r: [-counts(r.checks).get(kind, 0) for kind in FINDINGS])
    checks = [check for report in reports for check in report.checks]
    return _render("index.html", reports=ordered, checks=checks)


def _render(template: str, **values: object) -> str:
    text = printable(_TEMPLATES.get_template(template).render(values))
    if "<math" not in text:
        return text
    source = f"url(data:font/woff2;base64,{embedded_font(text)})"
    face = f'@font-face {{ font-family: "Report Math"; src: {source}; }}\n'
    return text.replace(_END_OF_STYLE, face + _END_OF_STYLE, 1)
