"""Reports as LaTeX documents that need no other file."""

from __future__ import annotations

import re
import unicodedata

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.render.findings import plural, printable
from derive.render.report.mathml import commands_by_character
from derive.render.report.model import Report

LONGEST_LINE = 4000  # TeX reads a line into a buffer of fixed size

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"[": "{[}", "]": "{]}", "\xa0": "~", "\u2003": r"\quad{}", "\n": " ", "\t": " "}
)
_LONG_WORD = re.compile(r"\S{24}(?=\S{4})")
_BREAK = "\0"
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
_TEMPLATES.filters["maths"] = _maths
_TEMPLATES.globals["plural"] = plural


def document(report: Report) -> str:
    body = _TEMPLATES.get_template("body.tex").render(report=report)
    body = re.sub(rf"(?m)([^\n]{{{LONGEST_LINE}}}[^ \n]*) ", "\\1\n", body)
    foreign = {f"{ord(c):04X}": _stand_in(c) for c in sorted(set(body)) if not _is_native(c)}
    preamble = _TEMPLATES.get_template("preamble.tex")
    return preamble.render(foreign=foreign, has_plots=r"\begin{curves}" in body) + body


def _is_native(character: str) -> bool:
    """Whether pdflatex knows the character: ASCII, and Latin letters with a common accent."""
    is_latin = ord(character) < 0x180 and unicodedata.normalize("NFD", character)[0].isascii()
    return is_latin or character in _PUNCTUATION or character in "ßæÆœŒøØłŁðÐþÞđĐı"


def _stand_in(character: str) -> Markup:
    command = commands_by_character().get(character)
    return Markup(rf"\ensuremath{{{command}}}" if command else r"\missing")
