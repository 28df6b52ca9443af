"""Find the markup that the readers of notes leave out: emphasis, lists, tables, quotes and code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from markdown_it import MarkdownIt

INLINE = ("em", "strong", "code")


@dataclass(eq=False)
class Span:
    """A stretch of a source under an HTML tag."""

    start: int
    end: int
    tag: str
    label: str = ""  # a numbered item's number
    code: str | None = None  # what it shows, if the note's own text has nothing of it


def find_spans(text: str, taken: Iterable[tuple[int, int]], *, latex: bool) -> list[Span]:
    """The spans of a source, outermost first. No markup is looked for in what is `taken`."""
    characters = list(text)
    for start, end in taken:
        characters[start:end] = re.sub(r"[^\n]", _TAKEN, text[start:end])
    spans = (_latex if latex else _markdown)("".join(characters))
    return sorted(spans, key=lambda span: (span.start, -span.end))


_TAKEN = "\ue000"

# Markdown

_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "code"])
_HIDDEN = re.compile(r"(?s)\A\s*---[ \t]*\n(?=\s*[\w#\"'-]).*?\n---|<!--.*?(?:-->|\Z)")
_CONTAINERS = ("ul", "ol", "li", "blockquote", "table", "tr")
_CELL = re.compile(r"(?:[^|\\\n]|\\.)+")
_OPTIONS = re.compile(r"\A(?:\s*:[\w-]+:.*)+\n*")  # of a MyST directive, such as an image
_CODE = re.compile(r"(?<!`)(?<!label:|eqref:)(?<!\{eq\})(`+)(?!`)([^\n]{1,500}?)(?<!`)\1(?!`)")
_EMPHASIS = [
    (tag, re.compile(rf"(?<![\\*\w])({mark})[*_]*+(?!\s)(?:[^\n]|\n(?!\n)){{1,999}}?{close}"))
    for tag, mark, close in (
        ("strong", r"\*\*|__", r"(?<![\s\\])\1"),
        ("em", r"\*(?!\*[^*])|_(?!_[^_])", r"(?<![\s\\*_])\1(?!\w)"),
    )
]


def _markdown(text: str) -> Iterator[Span]:
    text = _HIDDEN.sub(lambda hidden: re.sub(r"[^\n]", " ", hidden[0]), text)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    numbers: dict[int, int] = {}  # by depth, the next number of an open ordered list
    heads = False
    for token in _PARSER.parse(text):
        heads = token.nesting > 0 if token.tag == "thead" else heads
        if token.map is None:
            continue
        start, end = (starts[line] for line in token.map)
        if token.type == "fence" and _TAKEN not in token.content:
            code = _OPTIONS.sub("", token.content).rstrip()
            if code and not token.info.startswith("{="):
                yield Span(start, end, "pre", code=code)
        elif token.type == "inline":
            yield from _emphases(text, start, end)
        elif token.tag in _CONTAINERS:
            if token.tag == "ol":
                numbers[token.level + 1] = int(token.attrs.get("start", 1))
            label = ""
            if token.tag == "li" and token.info:
                label, numbers[token.level] = str(numbers[token.level]), numbers[token.level] + 1
            yield Span(start, end, token.tag, label)
            if token.tag == "tr":
                cells = _CELL.finditer(text, start, end)
                yield from (Span(*cell.span(), "th" if heads else "td") for cell in cells)


def _emphases(text: str, start: int, end: int) -> Iterator[Span]:
    for code in _CODE.finditer(text, start, end):
        if _TAKEN not in code[2]:
            yield Span(*code.span(), "code", code=code[2].strip())
    for tag, pattern in _EMPHASIS:
        yield from (Span(*match.span(), tag) for match in pattern.finditer(text, start, end))


# LaTeX

_FONTS = {"emph": "em", "textit": "em", "em": "em", "it": "em", "textbf": "strong", "bf": "strong"}
_ENVIRONMENTS = {
    **dict.fromkeys(("itemize", "description"), "ul"),
    **dict.fromkeys(("enumerate", "exenumerate", "parts"), "ol"),
    **dict.fromkeys(("quote", "quotation"), "blockquote"),
    **dict.fromkeys(("tabular", "tabularx"), "table"),
}
_MARKS = re.compile(
    r"""%.*
    | \\texttt\{(?P<code>[^{}\n]*)\}
    | (?P<open>\\(?P<font>emph|textit|textbf)\{ | \{(?:\\(?P<switch>em|it|bf)\b)?)
    | (?P<close>\})
    | \\begin\{(?P<begin>\w+)\} | \\end\{(?P<end>\w+)\}
    | (?P<item>\\item\b) | (?P<row>\\\\) | (?P<cell>&) | \\.""",
    re.VERBOSE,
)


def _latex(text: str) -> Iterator[Span]:
    found: list[Span] = []
    braces: list[Span] = []
    blocks: list[Span] = []

    def begin(stack: list[Span], at: int, *tags: str) -> None:
        stack += (spans := [Span(at, len(text), tag) for tag in tags])
        found.extend(spans)

    def finish(at: int, *tags: str) -> list[Span]:
        ended = []
        for tag in tags:
            if blocks and blocks[-1].tag == tag:
                ended.append(blocks.pop())
                ended[-1].end = at
        return ended

    for mark in _MARKS.finditer(text):
        at, inside = mark.start(), blocks[-1].tag if blocks else ""
        if mark["code"]:
            found.append(Span(*mark.span(), "code", code=re.sub(r"\\(?=\W|_)", "", mark["code"])))
        elif mark["open"]:
            begin(braces, at, _FONTS.get(mark["font"] or mark["switch"], ""))
        elif mark["close"] and braces:
            braces.pop().end = at
        elif tag := _ENVIRONMENTS.get(mark["begin"]):
            begin(blocks, at, tag, *(("tr", "td") if tag == "table" else ()))
        elif tag := _ENVIRONMENTS.get(mark["end"]):
            finish(at, "li", "td", "tr", tag)
        elif mark["item"] and inside in ("ul", "ol", "li"):
            earlier = finish(at, "li")
            number = int(earlier[0].label or 0) + 1 if earlier else 1
            begin(blocks, at, "li")
            blocks[-1].label = str(number) if blocks[-2].tag == "ol" else ""
        elif (mark["row"] or mark["cell"]) and inside == "td":
            ended = finish(at, "td", *(["tr"] if mark["row"] else []))
            begin(blocks, at, *(span.tag for span in reversed(ended)))
    return (span for span in found if span.tag and _TAKEN not in (span.code or ""))
