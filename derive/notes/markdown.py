"""Read Markdown: turn the tokens of its parse into the blocks of a note."""

from __future__ import annotations

import html
import re
from functools import cache
from itertools import accumulate

from markdown_it.token import Token as Node

from derive.notes.builder import STRIKE
from derive.notes.delimiters import theorem_name
from derive.notes.latex import Document
from derive.notes.markdown_blocks import OPTION, parser
from derive.notes.markdown_inline import Mark
from derive.notes.markdown_maths import formula_tokens
from derive.notes.model import Kind
from derive.notes.tokens import Token

_parser = cache(parser)

_LANGUAGE = re.compile(r"\{? *\.?([=\w:-]*)")
_CODE_LANGUAGE = re.compile(r"code.*|raw|literalinclude|r|python|julia|bash|sh|sql|ojs|stan|tikz")
_DISPLAY_LINE = re.compile(r"^[ \t]*(?:\$\$|\\\[|\\begin\{(?:equation|align)|\.\. math::)", re.M)
_CALLOUT = re.compile(r"[ \t>]*\[!(\w+)\][+-]? *(\w*)")
_CLASSES = re.compile(r"""class=["']?([\w -]*)""")
_CLOSES_TEXT = ("paragraph_close", "container_title_close", "dt_close")


class MarkdownReader:
    """Reads the source that the document's builder is at."""

    def __init__(self, document: Document) -> None:
        self.document, self.out, self.scope = document, document.out, document.scope
        self.text = self.out.source.text
        self.starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        self.position = 0  # how far reading has come
        self.depth = 0  # of lists
        self.quotes: list[str | None] = []  # for each open one, the name of its callout
        self.divs: list[str | None] = []  # for each open `<div>`, the theorem that it is

    def read(self) -> None:
        nodes: list[Node] = []
        _parser().block.parse(self.text, _parser(), {}, nodes)
        for before, node in zip([None, *nodes], nodes, strict=False):
            if node.map:
                self.position = max(self.position, self._offset(node.map[0]))
            if before and before.type == "heading_open":
                with self.out.heading(int(before.tag[1]), self.position):
                    self._marks(node)
            else:
                self._node(node)
        while self.divs:
            self._edge("end", self.divs.pop())

    def _offset(self, line: int) -> int:
        return min(self.starts[line], len(self.text))

    def _edge(self, kind: Kind, name: str | None, span: tuple[int, int] | None = None) -> None:
        if name:
            self.out.mark(kind, name, *(span or (self.position, self.position)))

    def _node(self, node: Node) -> None:
        match node.type:
            case "list_item_open":
                self.depth += 1
                self.out.paragraph(self.position, self.depth)
            case "list_item_close":
                self.depth -= 1
            case "blockquote_open":
                callout = _CALLOUT.match(self.text, self.position)
                self.quotes.append(callout and (theorem_name(callout[2]) or _name(callout[1])))
                self._edge("begin", self.quotes[-1])
            case "blockquote_close":
                self._edge("end", self.quotes.pop())
            case "container_open":
                self._edge("begin", node.info, node.meta["span"])
            case "container_close":
                self._edge("end", node.info)
            case "fence":
                self._fence(node)
            case "code_block" if _DISPLAY_LINE.match(node.content):
                self.out.unread(self.position, "it is indented, which makes it code")
            case name if name in _CLOSES_TEXT:
                self.out.paragraph(self.position)
            case _:
                self._marks(node)

    def _fence(self, node: Node) -> None:
        assert node.map is not None
        first, lines = node.map[0] + 1, len(node.content.removesuffix("\n").split("\n"))
        last = min(first + lines * bool(node.content), node.map[1])
        start, end = self._offset(first), self._offset(last)
        info = _LANGUAGE.match(node.info.strip().lower())
        assert info is not None
        if info[1] == "math":
            label = None
            while option := OPTION.match(self.text, start, end):
                label = option[2] if option[1] in ("label", "name") else label
                start = min(option.end() + 1, end)
            whole = (
                self.text.index(node.markup, self._offset(node.map[0])),
                self._offset(node.map[1]),
            )
            end = start + len(self.text[start:end].rstrip())
            self._formula("display", Mark("display", *whole, start - 1, end, label))
        elif info[1] in ("=latex", "=tex"):
            self.document.read_stretch(start, end)
        elif info[1].startswith("="):
            self.scope.learn(self.text[start:end])
        elif display := _DISPLAY_LINE.search(self.text, start, end):
            if last == node.map[1]:
                self.out.unread(display.start(), "the code fence above it is not closed")
            elif info[0].startswith("{") and not _CODE_LANGUAGE.fullmatch(info[1]):
                self.out.unread(display.start(), f"derive takes {{{info[1]}}} for code")
        self.out.paragraph(end)

    def _marks(self, node: Node) -> None:
        marks: list[Mark] = node.meta.get("marks", [])
        in_table = node.type == "table_open" or node.content.startswith("|")
        for mark in marks:
            typed, span = self.text[mark.start : mark.end], (mark.start, mark.end)
            match mark.kind:
                case "bar" if in_table:
                    self.out.paragraph(mark.start)
                case "prose" | "bar":
                    self.out.prose(Token(typed, *span))
                case "inline" | "display":
                    self._formula(mark.kind, mark)
                case "unclosed":
                    self.out.unclosed(mark.start)
                case "unread":
                    self.out.outside_maths(mark.start, typed)
                    self.out.prose(Token(typed, *span))
                case "definition":
                    self.scope.define_at(self.text, mark.start)
                case "comment":
                    self.out.comment(self.text[mark.low : mark.high], *span, self.scope)
                case "reference":
                    self.out.prose(Token(rf"\eqref{{{mark.label}}}", *span, typed=False))
                case "escape":
                    meaning = html.unescape(typed) if typed[0] == "&" else typed[1]
                    self.out.prose(Token(meaning, *span, typed=False))
                case "strike":
                    self.out.prose(Token(STRIKE, *span, typed=False))
                case "begin" | "end":
                    self._edge(mark.kind, theorem_name(typed.partition("{")[2]), span)
                case "boundary":
                    self._tag(typed, span)
            self.position = mark.end

    def _tag(self, tag: str, span: tuple[int, int]) -> None:
        self.out.paragraph(span[0])
        if tag.startswith("<div"):
            classes = " ".join(_CLASSES.findall(tag)).split()
            self.divs.append(next(filter(None, map(theorem_name, classes)), None))
            self._edge("begin", self.divs[-1], span)
        elif tag.startswith("</div") and self.divs:
            self._edge("end", self.divs.pop(), span)

    def _formula(self, kind: Kind, mark: Mark) -> None:
        quoted = bool(self.quotes)
        tokens = formula_tokens(self.text, mark.low, mark.high, self.scope, quoted=quoted)
        if mark.label:
            tokens.append(Token(rf" \label{{{mark.label}}}", mark.high, mark.high, typed=False))
        self.out.formula(kind, tokens, mark.start)


def _name(word: str) -> str:
    return theorem_name(word) or word.lower()
