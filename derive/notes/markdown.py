"""Read Markdown in the GitHub, Jekyll, MyST, Quarto and R Markdown dialects.

One pass from left to right, in which maths binds tighter than markup: a row of a display may
start with `+` or `=`, or be indented, and is still no list, heading or code.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from typing import TypeAlias

from derive.notes import markdown_maths as maths
from derive.notes.builder import Builder
from derive.notes.delimiters import DISPLAY_ENVIRONMENTS, THEOREM_NAMES
from derive.notes.expander import Scope
from derive.notes.macros import DEFINER
from derive.notes.model import Kind
from derive.notes.tokens import Token

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=\s*[\w#\"'-])(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")

_ADMONITIONS = (
    "admonition attention caution danger dropdown error hint important margin note seealso"
    " sidebar tip topic warning toggle card tab-item tab-set"
)
_CODE_DIRECTIVES = ("code", "code-block", "code-cell", "raw", "literalinclude", "mermaid")
_HTML_BLOCKS = "p|div|li|ul|ol|tr|td|th|table|details|summary|blockquote|center|h[1-6]|hr"
_HTML_SPANS = "a|b|i|u|em|strong|span|font|img|br|sup|sub|small|figure|figcaption|iframe|t[a-z]+"

_MARGIN = re.compile(r"(?P<quote>(?:[ \t]*>)*)(?P<indent>[ \t]*)")
_LINE = re.compile(
    r"""
      (?P<blank>$|(?:[-*_=][ ]*){3,}$|\[[^]^\n]+\]:[ ].*|\([\w:-]+\)=$|:[\w-]+:(?:[ `].*)?$
        |\|?[ ]*:?-+:?[ ]*\|[-:| ]*$|%[ ](?!derive:).*)
    | (?P<fence>(?P<marks>`{3,}(?!.*`)|~{3,}|:{3,})[ ]*(?P<info>.*))
    | (?P<heading>(?P<hashes>\#{1,6})[ \t]+(?P<title>.*))
    | (?P<item>(?:[-+*]|\d{1,9}[.)]|!!!|\?\?\?|\[\^[^]\n]+\]:)[ \t]+)
    | (?P<remark>%[ ]derive:(?P<said>.*))
    | (?P<underlined>(?P<words>[^\W\d][^\n$]*+)\n(?P<rule>={3,}|-{3,})[ ]*$)
    """,
    re.VERBOSE | re.MULTILINE,
)
_MARKUP = re.compile(
    rf"""
    (?=[\n$\\<`{{:@!\[\]*_~&|])(?:
      (?P<newline>\\?\n)
    | (?P<quoted_maths>(?:\$|\{{math\}})`(?P<formula>[^`\n]+)`\$?)
    | (?P<display>\$\$)
    | (?P<inline>\$)
    | (?P<bracket>\\\\?[(\[])
    | (?P<environment>\\begin\{{(?:{DISPLAY_ENVIRONMENTS}|aligned|split)\*?\}})
    | (?P<definition>{DEFINER.pattern})
    | (?P<comment><!--)
    | (?P<code>`+)
    | (?P<hidden><(?P<tag>script|style|pre|code)\b[^<>]*>|\{{%-?[ ]*(?P<liquid>comment|highlight)\b)
    | (?P<reference>(?:\{{eq\}}|:eqref:)`(?P<label>[^`\n]+)`|@(?P<quarto_label>eq-[\w-]+))
    | (?P<escape>\\[!-/:-@\]-`{{-~]|&\#?\w{{1,10}};)
    | (?P<boundary></?(?:{_HTML_BLOCKS})\b[^<>$]*>)
    | (?P<bar>\|)
    | (?P<dropped>
          </?(?:{_HTML_SPANS})(?:[ ][^<>$]*=[^<>$]*)?[ ]?/?> | <https?:[^<>\s]*>
        | \{{%(?:[^%{{]|%(?!\}})|\{{(?!%))*+%\}} | \{{\{{<[^<>]*>\}}\}}
        | \{{[:\#.][^{{}}\n$]*\}} | (?:\{{[\w:-]+\}}|:\w{{1,20}}:)(?=`)
        | !\[[^][\n]*\]\([^()\n]*\) | \[\^[^][\n]*\] | \[![A-Z]+\]
        | \[(?=(?:[^][\n]|\n(?!\n))*+\][(\[]) | \](?:\((?:[^()\n]|\([^()\n]*\))*+\)|\[[^][\n]*\])
        | (?<![\s*])\*++ | \*++(?!\s) | (?<!\w)_++ | (?<!_)_++(?!\w) | ~~
      )
    )""",
    re.VERBOSE,
)
_LABEL = re.compile(
    r"[ ]*\{#([\w:.-]+)\}|[ ]*\(([\w:.-]+)\)(?=[ ]*(?:\n|\Z))|\s?:eqlabel:`([^`\n]+)`"
)
_LINE_IS_OVER = re.compile(r"[ \t.,;]*(?:<br ?/?>|<!--.*)?(?:\n|\Z)")
_HAS_ROWS = re.compile(rf"\A[ ]*\n|\\begin\{{(?:{DISPLAY_ENVIRONMENTS}|aligned|split)")
_OPTIONS = re.compile(r"(?:\s*:(?:(?:label|name): *(\S+)|[\w-]+:).*)*")
_DIRECTIVE = re.compile(r"\{?[ ]*[.#]?(?:prf:)?([\w-]*)[^}]*\}?[ ]*")
_CODE_LINES = re.compile(r"(?:.*(?:\n+(?: {4}|\t).*)*)")

Handler: TypeAlias = Callable[[re.Match[str]], int]


class MarkdownReader:
    """Reads one source. A handler takes the match of its name and returns where to go on."""

    def __init__(self, out: Builder, scope: Scope) -> None:
        self.out, self.scope, self.text = out, scope, out.source.text
        self.limit = len(self.text)
        self.content_start = 0  # of the current line, after its quote and list marks
        self.quoted = self.in_table = self.in_list = False
        self.after_blank = True
        self.containers: list[tuple[str, str]] = []  # the fence and name of each open one
        self.unclosed: set[str] = set()  # closers that are known not to come

    def read(self, start: int = 0) -> None:
        self._inlines(self._line(start), len(self.text))
        self.out.paragraph(len(self.text))
        while self.containers:
            self.out.mark("end", self.containers.pop()[1], len(self.text), len(self.text))

    def _inlines(self, position: int, limit: int) -> int:
        """Read up to a limit. Returns where reading stopped, which a comment may put beyond it."""
        outer, self.limit = self.limit, limit
        while match := _MARKUP.search(self.text, position, limit):
            self._prose(position, match.start())
            position = self._handler(match)(match)
        self._prose(position, limit)
        self.limit = outer
        return max(position, limit)

    def _handler(self, match: re.Match[str]) -> Handler:
        handler: Handler = getattr(self, f"_on_{match.lastgroup}")
        return handler

    def _prose(self, start: int, end: int) -> int:
        if start < end:
            self.out.prose(Token(self.text[start:end], start, end))
        return end

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self.unclosed else re.compile(closer).search(self.text, start)
        if found is None:
            self.unclosed.add(closer)
        return found

    # The start of a line

    def _line(self, start: int) -> int:
        margin = _MARGIN.match(self.text, start)
        assert margin is not None
        position = self.content_start = margin.end()
        match = _LINE.match(self.text, position)
        after_blank, self.after_blank = self.after_blank, bool(match and match["blank"] == "")
        self.quoted = bool(margin["quote"])
        self.in_table = self.text.startswith("|", position)
        if after_blank and not self.after_blank:
            indent = len(margin["indent"].expandtabs(4)) - self.quoted
            if indent >= 4 and not self.in_list and not self.containers:
                return self._indented_code(position)
            self.in_list &= indent > 0
        self.in_list |= self.text.startswith("<", position)  # HTML indents as a list does
        return self._handler(match)(match) if match else position

    def _indented_code(self, position: int) -> int:
        code = _CODE_LINES.match(self.text, position)
        assert code is not None
        return code.end()

    def _on_blank(self, match: re.Match[str]) -> int:
        self.out.paragraph(match.start())
        return match.end()

    def _on_item(self, match: re.Match[str]) -> int:
        self.out.paragraph(match.start())
        self.in_list, self.content_start = True, match.end()
        fence = _LINE.match(self.text, match.end())
        return self._on_fence(fence) if fence and fence["fence"] else match.end()

    def _on_heading(self, match: re.Match[str]) -> int:
        start = match.start("title")
        with self.out.heading(len(match["hashes"]), match.start()):
            end = self._inlines(start, start + len(match["title"].rstrip("# ")))
        return max(end, match.end())

    def _on_underlined(self, match: re.Match[str]) -> int:
        with self.out.heading(1 if match["rule"][0] == "=" else 2, match.start()):
            self._inlines(*match.span("words"))
        return match.end()

    def _on_remark(self, match: re.Match[str]) -> int:
        self.out.comment(match["said"], *match.span(), self.scope)
        return match.end()

    def _on_fence(self, match: re.Match[str]) -> int:
        marks, info = match["marks"], match["info"].strip()
        if not info and self.containers and marks.startswith(self.containers[-1][0]):
            self.out.mark("end", self.containers.pop()[1], *match.span())
            return match.end()
        directive = _DIRECTIVE.match(self.text, match.start("info"), match.end())
        assert directive is not None
        name, title = directive[1].lower(), self.text[directive.end() : match.end()]
        known = info[:1] == "{" and (name in THEOREM_NAMES or name in _ADMONITIONS.split())
        if not known and (marks[0] != ":" or name in ("math", *_CODE_DIRECTIVES)):
            return self._fenced(match, name)
        if info:
            words = [*title.lower().split()[:1], name.partition("-")[0]]
            name = next((THEOREM_NAMES[word] for word in words if word in THEOREM_NAMES), name)
            self.containers.append((marks if marks[0] != ":" else ":::", name or "div"))
            self.out.mark("begin", name or "div", *match.span())
            self._inlines(directive.end(), match.end())
            self.out.paragraph(match.end())
        return match.end()

    def _fenced(self, fence: re.Match[str], language: str) -> int:
        """Read a fence of maths, or skip one of code."""
        marks = fence["marks"]
        closer = self._find(rf"\n[ \t>]*+{marks}{marks[0]}*[ \t]*(?=\n|\Z)", fence.end())
        end = closer.start() if closer else len(self.text)
        if language == "math":
            options = _OPTIONS.match(self.text, fence.end(), end)
            assert options is not None
            self._formula("display", options.end(), end, options[1])
        else:
            if language == "" and fence["info"].startswith("{="):  # raw LaTeX or HTML
                self.scope.learn(self.text[fence.end() : end])
            self.out.paragraph(fence.start())
        return closer.end() if closer else end

    # Formulas

    def _formula(self, kind: Kind, start: int, end: int, label: str | None = None) -> None:
        tokens = maths.formula_tokens(self.text, start, end, self.scope, quoted=self.quoted)
        if label:
            tokens.append(Token(rf" \label{{{label}}}", end, end, typed=False))
        self.out.formula(kind, tokens)

    def _on_inline(self, match: re.Match[str]) -> int:
        end = maths.inline_end(self.text, match.end(), self.limit)
        if end is None:
            return self._prose(*match.span())
        self._formula("inline", match.end(), end)
        return end + 1

    def _on_display(self, match: re.Match[str]) -> int:
        end = maths.display_end(self.text, match.end(), self.limit)
        if end is None:
            self.out.unclosed(match.start())
            return match.end()
        label = _LABEL.match(self.text, end + 2, self.limit)
        after = label.end() if label else end + 2
        alone = match.start() == self.content_start and _LINE_IS_OVER.match(self.text, after)
        if not alone and not _HAS_ROWS.search(self.text[match.end() : end]):
            self._formula("inline", match.end(), end)
            return end + 2
        self._formula("display", match.end(), end, label and label[label.lastindex or 0])
        return after

    def _on_bracket(self, match: re.Match[str]) -> int:
        end = maths.bracket_end(self.text, match.end(), self.limit, match[0])
        if end is None:
            return self._prose(match.end() - 1, match.end())
        self._formula("inline" if match[0][-1] == "(" else "display", match.end(), end)
        return end + len(match[0])

    def _on_environment(self, match: re.Match[str]) -> int:
        end = maths.environment_end(self.text, match.end(), self.limit, match[0])
        if end is None:
            self.out.unclosed(match.start())
            return match.end()
        self._formula("display", match.start(), end)
        return end

    def _on_quoted_maths(self, match: re.Match[str]) -> int:
        self._formula("inline", *match.span("formula"))
        return match.end()

    def _on_definition(self, match: re.Match[str]) -> int:
        return self.scope.define_at(self.text, match.start())

    # Markup inside a line

    def _on_newline(self, match: re.Match[str]) -> int:
        self._prose(match.end() - 1, match.end())
        return self._line(match.end())

    def _on_comment(self, match: re.Match[str]) -> int:
        closer = self._find("-->", match.end())
        if closer is None:
            return match.end()
        speaker, _, said = self.text[match.end() : closer.start()].partition(":")
        if speaker.strip("- \t\n") == "derive":
            self.out.comment(said.rstrip("-"), match.start(), closer.end(), self.scope)
        return closer.end()

    def _on_code(self, match: re.Match[str]) -> int:
        closer = self._find(rf"(?<!`){match[0]}(?!`)|\n[ \t]*\n", match.end())
        return closer.end() if closer and closer[0] == match[0] else match.end()

    def _on_hidden(self, match: re.Match[str]) -> int:
        pattern = f"</{match['tag']}>" if match["tag"] else rf"end{match['liquid']}[ -]*%\}}"
        closer = self._find(pattern, match.end())
        return closer.end() if closer else match.end()

    def _on_reference(self, match: re.Match[str]) -> int:
        label = match["label"] or match["quarto_label"]
        self.out.prose(Token(rf"\eqref{{{label}}}", *match.span(), typed=False))
        return match.end()

    def _on_escape(self, match: re.Match[str]) -> int:
        meaning = html.unescape(match[0]) if match[0][0] == "&" else match[0][1]
        self.out.prose(Token(meaning, *match.span(), typed=False))
        return match.end()

    def _on_boundary(self, match: re.Match[str]) -> int:
        self.out.paragraph(match.start())
        self.content_start = match.end()
        return match.end()

    def _on_bar(self, match: re.Match[str]) -> int:
        return self._on_blank(match) if self.in_table else self._prose(*match.span())

    def _on_dropped(self, match: re.Match[str]) -> int:
        return match.end()
