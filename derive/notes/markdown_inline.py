"""Split the lines of a Markdown paragraph into words, formulas and markup, with their offsets.

markdown-it keeps no places within a paragraph, and a fix must land on the very character.
Maths binds tighter than any markup, so a formula or comment may run on over further lines.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple, TypeAlias

from derive.notes import markdown_maths as maths
from derive.notes.delimiters import DISPLAY_ENVIRONMENTS, MATHS_ONLY, THEOREM_NAMES
from derive.notes.expander import Scope
from derive.notes.macros import DEFINER

MarkKind: TypeAlias = Literal[
    "prose",
    "inline",
    "display",
    "unclosed",  # the opener of a display that never ends
    "unread",  # a command that belongs in a formula, outside any
    "definition",  # of a macro
    "comment",  # for derive
    "reference",  # to an equation's label
    "escape",  # `\*` or `&amp;`
    "strike",  # either end of struck text
    "boundary",  # an HTML tag that ends a paragraph
    "begin",  # `\begin{proof}` and its like
    "end",
    "bar",  # `|`, which in a table ends a cell
    "dropped",
]


class Mark(NamedTuple):
    """`text[start:end]` is the whole of it, and `text[low:high]` its content."""

    kind: MarkKind
    start: int
    end: int
    low: int = 0
    high: int = 0
    label: str | None = None


_HTML_BLOCKS = "p|div|li|ul|ol|tr|td|th|table|details|summary|blockquote|center|h[1-6]|hr"
_HTML_SPANS = "a|b|i|u|em|strong|span|font|img|br|sup|sub|small|figure|figcaption|iframe|t[a-z]+"
_MATHS_TAGS = "katex|mathjax|math"
_THEOREMS = "|".join(THEOREM_NAMES)

_MARKUP = re.compile(
    rf"""
    (?=[\n$\\<`{{:@!\[\]*_~&|%.])(?:
      (?P<newline>\\?\n)
    | (?P<quoted_maths>(?:\$|\{{math\}}|:math:)`(?P<formula>(?:[^`\n]|\n(?![ \t]*\n))+)`\$?)
    | (?P<display>\$\$)
    | (?P<inline>\$)
    | (?P<bracket>\\\\?[(\[])
    | (?P<environment>\\begin\{{(?:{DISPLAY_ENVIRONMENTS}|aligned|split)\*?\}})
    | (?P<tagged>(?:\{{%-?|\{{\{{[<%])[ ]*(?:{_MATHS_TAGS})\b[^{{}}\n]*\}}\}}?
        | <script[ ]type=.math/tex[^<>]*>)
    | (?P<restructured>\.\.[ ]math::(?P<argument>.*))
    | (?P<definition>{DEFINER.pattern})
    | (?P<comment><!--)
    | (?P<aside>%%)
    | (?P<code>`+)
    | (?P<hidden><(?P<tag>script|style|pre|code)\b[^<>]*>|\{{%-?[ ]*(?P<liquid>comment|highlight)\b)
    | (?P<reference>(?:\{{eq\}}|:eqref:|:eq:)`(?P<role>[^`\n]+)`|@(?P<quarto>eq-[\w-]+)
        | \\@ref\((?P<bookdown>eq:[\w-]+)\))
    | (?P<begin>\\begin\{{(?:{_THEOREMS})\*?\}})
    | (?P<end>\\end\{{(?:{_THEOREMS})\*?\}})
    | (?P<unread>{MATHS_ONLY.pattern})
    | (?P<escape>\\[!-/:-@\]-`{{-~]|&\#?\w{{1,10}};)
    | (?P<boundary></?(?:{_HTML_BLOCKS})\b[^<>$]*>)
    | (?P<strike>~~|</?(?:del|s|strike)>)
    | (?P<bar>\|(?:[ ]*:?-+:?[ ]*\|)*)
    | (?P<dropped>
          </?(?:{_HTML_SPANS})(?:[ ][^<>$]*=[^<>$]*)?[ ]?/?> | <https?:[^<>\s]*>
        | \{{%(?:[^%{{]|%(?!\}})|\{{(?!%))*+%\}} | \{{\{{<[^<>]*>\}}\}}
        | \{{[:\#.][^{{}}\n$]*\}} | (?:\{{[\w:-]+\}}|:\w{{1,20}}:)(?=`)
        | !\[[^][\n]*\]\([^()\n]*\) | \[\^[^][\n]*\] | \[![A-Za-z]+\][+-]?
        | \[(?=(?:[^][\n]|\n(?!\n))*+\][(\[]) | \](?:\((?:[^()\n]|\([^()\n]*\))*+\)|\[[^][\n]*\])
        | (?<![\s*])\*++ | \*++(?!\s) | (?<!\w)_++ | (?<!_)_++(?!\w)
      )
    )""",
    re.VERBOSE,
)
_WHOLE: dict[str | None, MarkKind] = {
    kind: kind
    for kind in ("begin", "end", "unread", "escape", "strike", "boundary", "bar", "dropped")
}
_LABEL = re.compile(
    r"[ ]*\{#([\w:.-]+)\}|[ ]*\(([\w:.-]+)\)(?=[ ]*(?:\n|\Z))|\s?:eqlabel:`([^`\n]+)`"
)
_LINE_IS_OVER = re.compile(r"[ \t.,;]*(?:<br ?/?>|<!--.*)?(?:\n|\Z)")
_HAS_ROWS = re.compile(rf"\A[ ]*\n|\\begin\{{(?:{DISPLAY_ENVIRONMENTS}|aligned|split)")
_HAS_DELIMITERS = re.compile(r"\s*(?:\$|\\[(\[])")
_CLOSING_TAG = rf"(?:\{{%-?|\{{\{{[<%]) *(end|/)?(?:{_MATHS_TAGS})\b[^{{}}\n]*\}}\}}?|(</)script>"
_INDENTED = re.compile(r"(?:\n[ \t]*(?=\n))*\n([ \t]+).*(?:(?:\n[ \t]*(?=\n))*\n\1.*)*")
_EQUATION = re.compile(r"(?m)^[ \t]*(?!:\w+:)\S.*(?:\n[ \t]*\S.*)*")


class Scanner:
    """Scans one text. A method `_name` makes the marks for a match of the group of that name."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._line_start = 0  # after the marks of quotes and lists, or after an HTML block's tag
        self._missing: set[str] = set()  # closers that are known not to come
        self._scope = Scope({})  # finds where definitions end, within one budget

    def line(self, start: int, stop: int | None = None) -> tuple[list[Mark], int]:
        """The marks up to `stop` or the first line end outside them all, and where they end."""
        marks: list[Mark] = []
        position = self._line_start = start
        stop = len(self.text) if stop is None else stop
        while position < stop:
            match = _MARKUP.search(self.text, position, stop)
            if position < (words_end := match.start() if match else stop):
                marks.append(Mark("prose", position, words_end))
            if match is None or match.lastgroup == "newline":
                return marks, match.end() - 1 if match else stop
            if kind := _WHOLE.get(match.lastgroup):
                marks.append(Mark(kind, *match.span()))
            else:
                marks += getattr(self, f"_{match.lastgroup}")(match)
            position = marks[-1].end
            if kind == "boundary":
                self._line_start = position
        return marks, position

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self._missing else re.compile(closer).search(self.text, start)
        if found is None:
            self._missing.add(closer)
        return found

    # Formulas

    def _inline(self, match: re.Match[str]) -> list[Mark]:
        end = maths.inline_end(self.text, match.end())
        if end is None:
            return [Mark("prose", *match.span())]
        return [Mark("inline", match.start(), end + 1, match.end(), end)]

    def _display(self, match: re.Match[str]) -> list[Mark]:
        start, low = match.span()
        high = maths.display_end(self.text, low)
        if high is None:
            return [Mark("unclosed", start, low)]
        label = _LABEL.match(self.text, high + 2)
        end = label.end() if label else high + 2
        alone = start == self._line_start and _LINE_IS_OVER.match(self.text, end)
        if not alone and not _HAS_ROWS.search(self.text[low:high]):
            return [Mark("inline", start, high + 2, low, high)]
        return [Mark("display", start, end, low, high, label and label[label.lastindex or 0])]

    def _bracket(self, match: re.Match[str]) -> list[Mark]:
        high = maths.bracket_end(self.text, match.end(), match[0])
        if high is None:
            return [Mark("prose", match.end() - 1, match.end())]
        kind: MarkKind = "inline" if match[0][-1] == "(" else "display"
        return [Mark(kind, match.start(), high + len(match[0]), match.end(), high)]

    def _environment(self, match: re.Match[str]) -> list[Mark]:
        end = maths.environment_end(self.text, match.end(), match[0])
        if end is None:
            return [Mark("unclosed", *match.span())]
        return [Mark("display", match.start(), end, match.start(), end)]

    def _quoted_maths(self, match: re.Match[str]) -> list[Mark]:
        return [Mark("inline", *match.span(), *match.span("formula"))]

    def _tagged(self, match: re.Match[str]) -> list[Mark]:
        """The tags of Hexo, Hugo and MathJax. Some only shield a formula that has delimiters."""
        closer = self._find(_CLOSING_TAG, match.end())
        if not closer or not closer.lastindex or _HAS_DELIMITERS.match(self.text, match.end()):
            return [Mark("dropped", *match.span())]
        is_display = "display" in match[0] or self.text[match.end()] == "\n"
        kind: MarkKind = "display" if is_display else "inline"
        return [Mark(kind, match.start(), closer.end(), match.end(), closer.start())]

    def _restructured(self, match: re.Match[str]) -> list[Mark]:
        """reStructuredText's `.. math::`, in which a blank line ends an equation."""
        body = _INDENTED.match(self.text, match.end())
        marks = [Mark("display", *match.span(), *match.span("argument"))]
        for equation in _EQUATION.finditer(self.text, *body.span()) if body else ():
            marks.append(Mark("display", marks[-1].end, equation.end(), *equation.span()))
        return marks

    def _definition(self, match: re.Match[str]) -> list[Mark]:
        return [Mark("definition", match.start(), self._scope.define_at(self.text, match.start()))]

    # Markup

    def _comment(self, match: re.Match[str]) -> list[Mark]:
        closer = self._find("-->", match.end())
        if closer is None:
            return [Mark("dropped", *match.span())]
        speaker, _, said = self.text[match.end() : closer.start()].partition(":")
        if speaker.strip("- \t\n") != "derive":
            return [Mark("dropped", match.start(), closer.end())]
        low = closer.start() - len(said)
        return [Mark("comment", match.start(), closer.end(), low, low + len(said.rstrip("-")))]

    def _aside(self, match: re.Match[str]) -> list[Mark]:
        """Obsidian's comment. Only one whose `%%` has a line to itself holds blank lines."""
        alone = match.start() == self._line_start and self.text.startswith("\n", match.end())
        closer = self._find("%%" if alone else r"%%|\n[ \t]*\n", match.end())
        if closer and closer[0] == "%%":
            return [Mark("dropped", match.start(), closer.end())]
        return [Mark("prose", *match.span())]

    def _code(self, match: re.Match[str]) -> list[Mark]:
        closer = self._find(rf"(?<!`){match[0]}(?!`)|\n[ \t]*\n", match.end())
        end = closer.end() if closer and closer[0] == match[0] else match.end()
        return [Mark("dropped", match.start(), end)]

    def _hidden(self, match: re.Match[str]) -> list[Mark]:
        pattern = f"</{match['tag']}>" if match["tag"] else rf"end{match['liquid']}[ -]*%\}}"
        return [Mark("dropped", match.start(), (self._find(pattern, match.end()) or match).end())]

    def _reference(self, match: re.Match[str]) -> list[Mark]:
        label = match["role"] or match["quarto"] or match["bookdown"]
        return [Mark("reference", *match.span(), label=label)]
