"""Reports as HTML pages that need no other file and run no script."""

from __future__ import annotations

import os
from collections.abc import Mapping
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.render.findings import plural, printable
from derive.render.report.font import embedded_font
from derive.render.report.model import Formula, Report
from derive.render.report.plots import svg

_SIGNS = {"proved": "✓", "tested": "≈", "refuted": "✗", "given": "•", "unchecked": "?"}
_END_OF_STYLE = "</style>"

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(signs=_SIGNS, svg=svg, plural=plural)
_TEMPLATES.filters["address"] = lambda path: quote(os.fsencode(path))
_TEMPLATES.tests["formula"] = lambda node: isinstance(node, Formula)
_TEMPLATES.tests["punctuated"] = lambda node: isinstance(node, str) and node.startswith((*".,;:)",))


def page(report: Report, index: str | None) -> str:
    """`index` is the address of the index page, if there is one."""
    return _render("report.html", report=report, index=index)


def index_page(reports: Mapping[str, Report]) -> str:
    """The reports are by their files' path without a suffix."""
    return _render("index.html", reports=reports)


def _render(template: str, **values: object) -> str:
    text = printable(_TEMPLATES.get_template(template).render(values))
    if "<math" not in text:
        return text
    source = f"url(data:font/woff2;base64,{embedded_font(text)})"
    face = f'@font-face {{ font-family: "Report Math"; src: {source}; }}\n'
    return text.replace(_END_OF_STYLE, face + _END_OF_STYLE, 1)
