"""Reports as LaTeX documents that need no other file."""

from __future__ import annotations

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pylatexenc.latexencode import get_builtin_uni2latex_dict

from derive.render.findings import plural, printable
from derive.render.report.maths.mathml import commands_by_character
from derive.render.report.model import Element, Image, Node, Report, counts, descendants

LONGEST_LINE = 4000  # TeX reads a line into a buffer of fixed size
CELL = 30  # letters; a longer text is wrapped

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"[": "{[}", "]": "{]}", "\xa0": "~", "\u2003": r"\quad{}", "\n": " ", "\t": " "}
)
_LONG_WORD = re.compile(r"\S{24}(?=\S{4})")
_BREAK = "\0"
_TASKS = {"☐": r"\square", "☑": r"\boxtimes"}
_PUNCTUATION = "‘’‚“”„–—…•†‡€™§©«»®°¡¿£¥"


def escape(value: object) -> Markup:
    """Text as LaTeX that shows it. The template does this to every value that is not marked."""
    if isinstance(value, Markup):
        return value
    text = _LONG_WORD.sub(rf"\g<0>{_BREAK}", printable(str(value)))
    return Markup(text.translate(_ESCAPES).replace(_BREAK, r"\allowbreak{}"))


def _maths(tex: str) -> Markup:
    """The blackboard font of amssymb has capitals only."""
    return Markup(re.sub(r"\\mathbb(?=\{[^A-Zk])", r"\\mathbf", tex))


def _address(href: str) -> Markup:
    """`links.external` has left no other character that TeX obeys."""
    return Markup(re.sub("[#%&]", r"\\\g<0>", href))


def _grid(table: Element) -> Iterator[list[Element]]:
    """The rows, with an empty cell wherever one from above reaches down."""
    reach: dict[int, int] = {}  # by column, the first row that is free again
    for number, row in enumerate(_parts(table)):
        cells: list[Element] = []
        for cell in _parts(row):
            while reach.get(column := _columns(cells), 0) > number:
                cells.append(Element("td"))
            cells.append(cell)
            reach |= dict.fromkeys(
                range(column, _columns(cells)), number + int(cell["rowspan"] or 1)
            )
        yield cells


def _parts(node: Element) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]


def _columns(cells: list[Element]) -> int:
    return sum(int(cell["colspan"] or 1) for cell in cells)


def _one_line(cell: Element) -> list[Node] | None:
    """The words of a cell, if they need no paragraph."""
    tags = [getattr(node, "tag", "") for node in descendants(cell.children)]
    is_simple = len(cell.children) == 1 and tags[0] == "p" and not {"br", "image"} & {*tags}
    words = sum(len(node) for node in descendants(cell.children) if isinstance(node, str))
    return _parts(cell)[0].children if is_simple and words <= CELL else None if tags else []


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    autoescape=True,
    finalize=escape,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(maths=_maths, address=_address, grid=_grid, columns=_columns)
_TEMPLATES.filters.update(one_line=_one_line)
_TEMPLATES.globals.update(plural=plural, counts=counts)


def files(report: Report) -> dict[str, bytes]:
    """The document and its figures, by their paths in the output folder."""
    name = report.pages[0].name
    figures: dict[str, bytes] = {}

    def figure(image: Image) -> Markup:
        """Named by its report and content, so that it is never in another's way."""
        assert image.file is not None
        suffix, data = image.file
        digest = sha256(os.fsencode(posixpath.basename(name)) + data).hexdigest()
        path = f"figures/{digest[:16]}.{suffix}"
        figures[posixpath.join(posixpath.dirname(name), path)] = data
        return Markup(path)

    body = _TEMPLATES.get_template("body.tex").render(report=report, figure=figure)
    return {f"{name}.tex": _document(body).encode(), **figures}


def _broken(line: str) -> str:
    too_long = len(line) > LONGEST_LINE
    return re.sub(rf"(.{{{LONGEST_LINE}}}[^ ]*) ", "\\1\n", line) if too_long else line


def _document(body: str) -> str:
    body = "\n".join(map(_broken, body.split("\n")))
    foreign = {f"{ord(c):04X}": _stand_in(c) for c in sorted(set(body)) if not _is_native(c)}
    preamble = _TEMPLATES.get_template("preamble.tex")
    return preamble.render(foreign=foreign, has_plots=r"\begin{curves}" in body) + body


def _is_native(character: str) -> bool:
    """Whether pdflatex knows the character: ASCII, and Latin letters with a common accent."""
    is_latin = ord(character) < 0x180 and unicodedata.normalize("NFD", character)[0].isascii()
    return is_latin or character in _PUNCTUATION or character in "ßæÆœŒøØłŁðÐþÞđĐı"


def _stand_in(character: str) -> Markup:
    """The command for a symbol. A box stands for one that our packages lack."""
    if command := commands_by_character().get(character) or _TASKS.get(character):
        return Markup(rf"\ensuremath{{{command}}}")
    spelled = get_builtin_uni2latex_dict().get(ord(character), "")
    if symbol := re.fullmatch(r"\\ensuremath\{(\\[A-Za-z]+)\}|\\text[a-z]+", spelled):
        return Markup(rf"\ifknown{symbol[1] or spelled}{{{spelled}}}")
    plainer = unicodedata.normalize("NFKC", character).replace("−", "-")
    return escape(plainer) if plainer.isascii() else Markup(r"\missing")
