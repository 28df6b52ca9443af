"""The block structure of Markdown, for checking and for reports: markdown-it and a few rules.

The dialects are GitHub's, Jekyll's, MkDocs's, MyST, Quarto and R Markdown, all at once. We part
from CommonMark where it would hide maths: a row of a display may start with `+` or `=`, follow a
blank line or be indented, and is still no list, heading or code.

Besides markdown-it's own tokens there are `container_open` and `container_close` (a div, directive
or admonition, with its name as `info`), `container_title_open` and `container_title_close`, and
`silent` for lines that no reader sees. A token with text has its `Mark`s in `meta["marks"]`.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from derive.notes.delimiters import FRONT_MATTER, theorem_name
from derive.notes.markdown_inline import Mark, Scanner

MAX_NESTING = 60  # below it, all is read as paragraphs

OPTION = re.compile(r"[ \t>]*:([\w-]+):(?:[ \t]+(.*)|`.*)?$", re.MULTILINE)

# In backticks, any other directive is taken for code. In colons, only these are.
_PROSE_DIRECTIVE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|todo"
    r"|aside|block2?|card.*|container|div|dropdown|epigraph|eval-rst|glossary|grid.*|highlights"
    r"|list-table|margin|only|panels|pull-quote|sidebar|tab|tab-.*|tabbed|table|toggle|topic"
)
_CODE_DIRECTIVE = re.compile(r"math|code|code-block|code-cell|raw|literalinclude|mermaid")

_FENCE = re.compile(r"(?P<marks>`{3,}(?!.*`)|~{3,}|:{3,})[ ]*(?P<info>.*)")
_HEAD = re.compile(r"\{?[ ]*[.#]?(?P<proof>prf:)?(?P<name>[\w-]*)(?:[^}\n]*\})?[ :]*")
_ATTRIBUTE = re.compile(r"(?:[.#]|(?:title|type)=[\"'])([A-Za-z]+)")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?|===[+!]?(?= "))[ ]+(?P<name>[\w-]*)[^"\n$]*"?')
_FANCY_ITEM = re.compile(r"(\(?(?:[A-Za-z#]|[ivx]{2,4})\)|(?:[a-z#]|[ivx]{2,4})\.|[A-Z]\.(?=  )) +")
_SILENT = re.compile(r"(?m)(?:\([\w:-]+\)=|:{3,}|\+\+\+(?: .*)?|% (?:derive:(.*)|.*)|%)[ \t]*$")
_UNDERLINED = re.compile(r"[^\n$\\<]+\n[ \t>]*(?:={3,}|-{3,})[ ]*$", re.MULTILINE)
_HANGING = re.compile(r"<|\((?:\d+|@[\w-]*)\) ")
_MATHS_SIGN = re.compile(r"\$|\\[(\[]|\\begin\{|:math:|math::")


def parser() -> MarkdownIt:
    """A new parser, to which a caller may add rules."""
    markdown = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING})
    markdown.enable(["table", "strikethrough"]).disable(["code", "html_block"])
    markdown.use(footnote_plugin).use(deflist_plugin)
    rules = markdown.block.ruler
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    rules.before("table", "running_on", _running_on)
    rules.before("table", "indented_code", _indented_code)
    for rule in (_silent, _fenced_container, _admonition):
        rules.before("table", rule.__name__.lstrip("_"), rule, {"alt": interrupts})
    rules.after("list", "fancy_item", _fancy_item, {"alt": ["paragraph"]})
    rules.at("table", _table, {"alt": ["paragraph", "reference"]})
    rules.at("heading", _heading, {"alt": ["paragraph", "reference", "blockquote"]})
    rules.at("lheading", _underlined_heading)
    rules.at("paragraph", _paragraph)
    return markdown


@dataclass
class _Progress:
    """What the rules remember of one text."""

    scanner: Scanner
    reach: int = 0  # the end of the last mark, which may lie beyond the block that it began in
    hanging: bool = False  # whether indented lines belong to HTML or a numbered example above
    in_fancy_item: bool = False

    def scan(self, start: int, stop: int | None = None) -> list[Mark]:
        marks, self.reach = self.scanner.line(max(start, self.reach), stop)
        return marks


def _progress(state: StateBlock) -> _Progress:
    known: _Progress | None = state.env.get("progress")
    if known is None or known.scanner.text is not state.src:
        known = state.env["progress"] = _Progress(Scanner(state.src))
    return known


def _start(state: StateBlock, line: int) -> int:
    """Where a line's text starts, after the marks of quotes and lists."""
    return state.bMarks[line] + state.tShift[line]


def _push_text(
    state: StateBlock, name: str, tag: str, lines: list[int], text: str, marks: list[Mark]
) -> None:
    state.push(f"{name}_open", tag, 1).map = lines
    inline = state.push("inline", "", 0)
    inline.content, inline.map, inline.children, inline.meta = text, lines, [], {"marks": marks}
    state.push(f"{name}_close", tag, -1)


# Text


def _paragraph(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    progress, interrupters = _progress(state), state.md.block.ruler.getRules("paragraph")
    outer, state.parentType = state.parentType, "paragraph"
    progress.hanging &= state.sCount[first] > 0
    marks, line = [], first
    while True:
        progress.hanging |= bool(_HANGING.match(state.src, _start(state, line)))
        marks += progress.scan(_start(state, line))
        line = bisect_left(state.eMarks, progress.reach, line, state.lineMax - 1) + 1
        if line >= state.lineMax or state.isEmpty(line):
            break
        is_lazy = state.sCount[line] < 0
        if not is_lazy and any(rule(state, line, state.lineMax, True) for rule in interrupters):
            break
        marks.append(Mark("prose", progress.reach, progress.reach + 1))
    state.line, state.parentType = line, outer
    opening = state.src[_start(state, first) : state.eMarks[first] + 1]  # after any list marker
    text = (opening + state.getLines(first + 1, line, state.blkIndent, False)).strip()
    _push_text(state, "paragraph", "p", [first, line], text, marks)
    return True


def _running_on(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The rest of a formula or comment that has outrun its block, or what is nested too deeply."""
    is_text = _start(state, line) < _progress(state).reach or state.level >= MAX_NESTING
    return is_text and _paragraph(state, line, end, silent)


def _heading(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    found = rules_block.heading(state, line, end, silent)
    if found and not silent:
        _mark_title(state, line)
    return found


def _underlined_heading(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    outer = state.parentType
    found = bool(_UNDERLINED.match(state.src, _start(state, line)))
    if found := found and rules_block.lheading(state, line, min(line + 2, end), silent):
        _mark_title(state, line)
    state.parentType = outer
    return found


def _mark_title(state: StateBlock, line: int) -> None:
    title = state.tokens[-2]
    start = state.src.index(title.content, _start(state, line))
    title.meta["marks"] = _progress(state).scan(start, start + len(title.content))


def _table(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    index = len(state.tokens)
    found = rules_block.table(state, first, end, silent)
    if found and not silent:
        marks = state.tokens[index].meta["marks"] = []
        for line in (first, *range(first + 2, state.line)):
            if state.eMarks[line] > _progress(state).reach:
                marks += _progress(state).scan(_start(state, line))
                marks.append(Mark("bar", _progress(state).reach, _progress(state).reach))
    return found


# What is not shown as text


def _silent(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = _start(state, line)
    match = None if state.tokens else FRONT_MATTER.match(state.src, start)
    if not (match := match or _SILENT.match(state.src, start) or _option(state, line)):
        return False
    if not silent:
        state.line = line + match[0].count("\n") + 1
        token = state.push("silent", "", 0)
        token.content, token.map, token.hidden = match[0], [line, state.line], True
        if match.re is _SILENT and match[1] is not None:
            token.meta["marks"] = [Mark("comment", *match.span(), *match.span(1))]
    return True


def _option(state: StateBlock, line: int) -> re.Match[str] | None:
    match = OPTION.match(state.src, _start(state, line))
    return match if match and match[0][0] == ":" and match[1] not in ("math", "eq") else None


def _indented_code(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Code as in CommonMark. Within a list, div or HTML, authors indent maths as they please."""
    line, indent = first, state.blkIndent + 4
    if state.sCount[first] < indent:
        return False
    while line < end and (state.sCount[line] >= indent or state.isEmpty(line)):
        line += 1
    while state.isEmpty(line - 1):
        line -= 1
    content = state.getLines(first, line, indent, True)
    follows_text = first > 0 and not state.isEmpty(first - 1)
    if _progress(state).hanging or follows_text or (state.level and _MATHS_SIGN.search(content)):
        return False
    state.line = line
    token = state.push("code_block", "code", 0)
    token.content, token.map = content, [first, line]
    return True


# Containers


def _fenced_container(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    fence = _FENCE.match(state.src, _start(state, first))
    if not fence or not fence["info"].strip():
        return False
    head = _HEAD.match(state.src, fence.start("info"), fence.end())
    assert head is not None
    name = head["name"].lower()
    if fence["marks"][0] != ":":
        holds_prose = head["proof"] or _PROSE_DIRECTIVE.fullmatch(name) or theorem_name(name)
        if not holds_prose or not head[0].startswith("{"):
            return False
    if silent:
        return True
    last = _closing_line(state, first, end, fence["marks"])
    if _CODE_DIRECTIVE.fullmatch(name):
        token = state.push("fence", "code", 0)
        token.content = state.getLines(first + 1, last, state.sCount[first], True)
        token.info, token.markup = fence["info"], fence["marks"]
    else:
        token = _open_container(state, first, head)
        line = first + 1
        while line < last and (option := _option(state, line)):
            token.meta["options"][option[1]], line = option[2] or "", line + 1
        indents = [state.sCount[row] for row in range(first, last) if not state.isEmpty(row)]
        _parse_within(state, line, last, min(state.blkIndent, *indents))
        state.push("container_close", "div", -1).info = token.info
    state.line = min(last + 1, end)
    token.map = [first, state.line]
    return True


def _closing_line(state: StateBlock, first: int, end: int, marks: str) -> int:
    """The line that closes a fence. Fences may nest even if they are of one length."""
    lengths = [len(marks)]
    for line in range(first + 1, end):
        fence = _FENCE.match(state.src, _start(state, line))
        if not fence or fence["marks"][0] != marks[0]:
            continue
        length = len(fence["marks"])
        if fence["info"].strip():
            lengths.append(length)
        elif length in lengths:
            del lengths[-1 - lengths[::-1].index(length) :]
        elif length > lengths[-1] or marks[0] == ":":
            lengths.pop()
        if not lengths:
            return line
    return end


def _admonition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """An admonition or a tab of MkDocs, which holds the indented lines below it."""
    head = _ADMONITION.match(state.src, _start(state, first))
    if head and not silent:
        token = _open_container(state, first, head)
        state.line = first + 1
        _parse_within(state, first + 1, end, state.sCount[first] + 2)
        token.map = [first, state.line]
        state.push("container_close", "div", -1).info = token.info
    return head is not None


def _open_container(state: StateBlock, line: int, head: re.Match[str]) -> Token:
    """Its name is that of the theorem that its title, attributes or own name speak of."""
    title = state.src[head.end() : state.eMarks[line]].rstrip(':" ')
    words = [*re.findall(r"^\W*(\w+)", title), *_ATTRIBUTE.findall(head[0]), head["name"]]
    token = state.push("container_open", "div", 1)
    token.info = next(filter(None, map(theorem_name, words)), head["name"].lower() or "div")
    token.meta = {"head": state.src[head.start() : state.eMarks[line]], "options": {}}
    token.meta["span"] = _start(state, line), state.eMarks[line]
    if title:
        marks = _progress(state).scan(head.end(), head.end() + len(title))
        _push_text(state, "container_title", "p", [line, line + 1], title, marks)
    return token


def _fancy_item(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """An item of one of Pandoc's lists: `a.`, `(ii)` or `#.`."""
    progress, marker = _progress(state), _FANCY_ITEM.match(state.src, _start(state, line))
    if not marker or silent:
        return marker is not None and progress.in_fancy_item
    if state.tokens and state.tokens[-1].meta.get("fancy"):
        state.tokens.pop()
        state.level += 1
    else:
        state.push("ordered_list_open", "ol", 1).map = [line, line + 1]
    item = state.push("list_item_open", "li", 1)
    outer = state.tShift[line], state.sCount[line], progress.in_fancy_item
    state.tShift[line] += len(marker[0])
    state.sCount[line] += len(marker[0])
    state.line, progress.in_fancy_item = line + 1, True
    _parse_within(state, line, end, outer[1] + 2)
    state.tShift[line], state.sCount[line], progress.in_fancy_item = outer
    item.info, item.map = marker[1], [line, state.line]
    state.push("list_item_close", "li", -1)
    state.push("ordered_list_close", "ol", -1).meta["fancy"] = True
    return True


def _parse_within(state: StateBlock, first: int, end: int, indent: int) -> None:
    """Parse the lines up to `end`, or up to the first that is indented less."""
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, end
    state.md.block.tokenize(state, first, end)
    state.blkIndent, state.lineMax = outer
