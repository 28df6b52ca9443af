"""Find the end of a formula in Markdown, and undo the escapes that blogs need."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from derive.notes.delimiters import TEXT_COMMANDS, is_stray_dollar
from derive.notes.expander import Expander, Scope
from derive.notes.tokens import Token, tokenize

_BLANK_LINE = r"\n[ \t>]*+\n"
_TEXT = rf"{TEXT_COMMANDS}\{{(?:[^{{}}\n]|\{{[^{{}}\n]*+\}})*+\}}"
_R_CODE = r"`r [^`\n]*`"
_INLINE = re.compile(rf"(?:{_TEXT}|{_R_CODE}|[^$\\\n`]++|\\.|\\?(?!{_BLANK_LINE})\n)++(?=\$)")
_DISPLAY = re.compile(r"(?:[^$\\]++|\\.|\$(?!\$))*+(?=\$\$)", re.DOTALL)
_BRACKET = re.compile(rf"(?<!\\)\\[][()]|{_BLANK_LINE}")
_ENVIRONMENT_EDGE = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\$\$|\n#+ |\n```")
_PARAGRAPH_BREAK = re.compile(_BLANK_LINE)
_PROSE_LINE = re.compile(
    r"^[ \t>*]*+(?:#+ |```|[^\W\d_]{2,}[,:]? (?:[^\W\d_]{2,}\b|\$)|[^\W\d_]{3,}[,:.]?$)", re.M
)
_OPENS_ANOTHER = re.compile(r"\$\$[\w\\(][^$\n]*\$\$")

_ESCAPE = re.compile(
    rf"""
      (?P<kept>{TEXT_COMMANDS}\{{[^{{}}]*\}})
    | (?P<row_end>\\\\\\\\|\\\\\\(?=\s))
    | \\\\(?P<brace>[{{}}])?
    | \\(?P<character>[_*'<])
    | \(\\?\#(?P<label>eq:[\w-]+)\)
    | (?P<entity>&(?:lt|gt|amp);)
    | (?P<comment><!--(?s:.){{0,2000}}?-->)
    | \n(?P<quote>(?:[ \t]*>)+)
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"\\(?:begin\{[\w*]+\}|[A-Za-z@]+|.)|%")


def inline_end(text: str, start: int) -> int | None:
    """Where the formula that follows a `$` ends, or None if that `$` is stray."""
    body = _INLINE.match(text, start)
    if body is None or is_stray_dollar(body[0], text[body.end() + 1 : body.end() + 2]):
        return None
    return body.end()


def display_end(text: str, start: int) -> int | None:
    """Where the formula that follows a `$$` ends, or None if the next `$$` opens another."""
    body = _DISPLAY.match(text, start)
    if body is None:
        return None
    end = body.end()
    if text[end - 1] == "\n" and _OPENS_ANOTHER.match(text, end):
        return None
    if gap := _PARAGRAPH_BREAK.search(text, start, end):
        if _PROSE_LINE.search(text, gap.start(), end):
            return None
        after_gap = _PARAGRAPH_BREAK.match(text, end - 2)
        if after_gap and _is_compact_formula(text, end + 2):
            return None
    return end


def _is_compact_formula(text: str, start: int) -> bool:
    body = _DISPLAY.match(text, start)
    return bool(body and not _PARAGRAPH_BREAK.search(body[0]) and not _PROSE_LINE.search(body[0]))


def bracket_end(text: str, start: int, opener: str) -> int | None:
    """Where the formula that follows `\\(` or `\\[` ends. `\\[1\\]` is text in brackets."""
    closer = opener[:-1] + {"(": ")", "[": "]"}[opener[-1]]
    pattern = _BRACKET if len(opener) == 2 else re.compile(rf"\\\\[][()]|{_BLANK_LINE}")
    edge = pattern.search(text, start)
    if edge is None or edge[0] != closer:
        return None
    is_maths = opener[-1] == "(" or re.search(r"[=\\^_<>]", text[start : edge.start()])
    return edge.start() if is_maths else None


def environment_end(text: str, start: int, opener: str) -> int | None:
    """Where a bare `\\begin{align}` or its like is closed, its `\\end` included."""
    closer = opener.replace("begin", "end", 1)
    for edge in _ENVIRONMENT_EDGE.finditer(text, start):
        if edge[0] == closer:
            return edge.end()
        if edge[0] == opener or not edge[0].startswith("\\"):
            break
    return None


def formula_tokens(text: str, start: int, end: int, scope: Scope, *, quoted: bool) -> list[Token]:
    """A formula without its escapes and comments, and with its macros expanded."""
    parts = list(_unescaped(text, start, end, quoted))
    names = _NAME.findall(text, start, end)
    if "%" not in names and not any(map(scope.acts_on, names)):
        return parts
    tokens = (
        token
        for part in parts
        for token in (tokenize(text, part.start, part.end) if part.typed else [part])
    )
    return [token for token in Expander(tokens, scope, in_maths=True) if token.text[:1] != "%"]


def _unescaped(text: str, start: int, end: int, quoted: bool) -> Iterator[Token]:
    doubles_braces = text.find("\\\\}", start, end) >= 0 and text.find("\\\\{", start, end) >= 0
    for match in _ESCAPE.finditer(text, start, end):
        meaning = {
            "row_end": "\\\\",
            "brace": match[0][1:] if doubles_braces else None,
            "character": match[0][1:],
            "label": rf"\label{{{match['label']}}}",
            "entity": html.unescape(match[0]),
            "comment": " ",
            "quote": "\n" if quoted else None,
        }.get(match.lastgroup or "")
        if meaning is not None:
            yield Token(text[start : match.start()], start, match.start())
            yield Token(meaning, *match.span(), typed=False)
            start = match.end()
    yield Token(text[start:end], start, end)
