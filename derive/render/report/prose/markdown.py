"""The tree of a Markdown note or a notebook, from markdown-it's tokens."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from derive.notes import Note
from derive.notes.delimiters import FRONT_MATTER
from derive.notes.expander import Scope
from derive.notes.markdown_blocks import OPTION, parser
from derive.notes.markdown_maths import formula_tokens
from derive.notes.model import would_fuse
from derive.notes.notebook import markdown_cells
from derive.notes.source import File, Source
from derive.render.report.maths.formulas import phrase
from derive.render.report.model import Element, Node, Phrase, element, elements, plain
from derive.render.report.prose import directives
from derive.render.report.prose.cells import attach, code_cell
from derive.render.report.prose.inlines import dialects_plugin
from derive.render.report.prose.markup import Growth, share
from derive.render.report.prose.slots import SLOT, Slots
from derive.render.report.prose.tree import Draft, is_blank

_TAGS = {"dl": "p", "dt": "strong", "dd": "blockquote", "thead": "", "tbody": ""}
_FIELD = re.compile(r"(?m)^(title|subtitle|author|date|bibliography): *[\"']?([^>|\s].*?)[\"']? *$")
_TASK = re.compile(r"\[([ xX])\] ")
_TABLE_CAPTION = re.compile(r"(?:Table)?: +(?:\(#(tab:[\w-]+)\) *)?")
_TEXT_REFERENCE = re.compile(r"\(ref:[\w-]+\)")
_NAME = re.compile(r"(?m)^:name:")
_EMBEDDED = re.compile(r"\{(?!code|literal)([\w-]+)\} *(.*)")  # with a name, it is a figure too
_FIGURE = re.compile(r"\{(figure|figure-md|image)\} *(.*)")


@cache
def _parser() -> MarkdownIt:
    return parser().use(dialects_plugin).disable("footnote_tail")


def read_markdown(note: Note) -> Draft:
    file, draft, slugs = File(note.path, note.files[note.path]), Draft(note, []), Counter[str]()
    captions = partial(_caption, Scope(dict(note.macros)))
    is_notebook = note.path.lower().endswith(".ipynb")
    sources = markdown_cells(file) if is_notebook else [Source(file, file.raw)]
    cells = json.loads(file.raw)["cells"] if is_notebook and file.raw.strip() else [{}]
    by_cell = {source.cell or 1: source for source in sources}
    for number, cell in enumerate(cells, 1):
        if source := by_cell.get(number):
            nodes = _Reader(Slots(note, source, _parser()), slugs, captions).read()
            attach(nodes, cell.get("attachments"))
            draft.body += nodes
        elif cell.get("cell_type") == "code":
            draft.body += code_cell(cell)
    if front_matter := sources and FRONT_MATTER.match(sources[0].text):
        fields = dict(_FIELD.findall(front_matter[0]))
        draft.title = [*captions(fields.pop("title", ""))]
        draft.bibliographies = re.findall(r"[^][,\"' ]+", fields.pop("bibliography", ""))
        draft.byline = [*captions(" · ".join(v for v in fields.values() if "`" not in v))]
    return draft


def _caption(scope: Scope, text: str) -> Phrase:
    """Words that checking passes over. Their formulas take the macros of the note's end."""

    def expanded(tex: str) -> str:
        texts = [t.text for t in formula_tokens(tex, 0, len(tex), scope, quoted=False) if t.text]
        return "".join(" " * would_fuse(*pair) + pair[1] for pair in pairwise(["", *texts]))

    return phrase(re.sub(r"\\\((.+?)\\\)", r"$\1$", text), expanded)


class _Reader:
    """Reads one source."""

    def __init__(self, slots: Slots, slugs: Counter[str], phrase: Callable[[str], Phrase]) -> None:
        self.slots, self.slugs, self.phrase = slots, slugs, phrase
        self.tree = Growth(self._words)
        self.env: dict[str, Any] = {}
        self.footnotes: dict[str, Element] = {}  # by label
        self.captions: dict[str, Element] = {}  # bookdown's, by the `(ref:name)` that opens each
        self.keys: list[str] = []  # of `(target)=` lines, for what comes next

    def read(self) -> list[Node]:
        self._blocks(_parser().parse(self.slots.text, self.env))
        self._name_next()
        self._place_footnotes()
        return [self.tree.root]

    def _place_footnotes(self) -> None:
        """Each at its first mark in the text, or for want of one at the end. Other marks refer."""
        marks = [node for node in elements([self.tree.root]) if node["footnote"]]
        inner = [node for node in elements(self.footnotes.values()) if node["footnote"]]
        marked = {node["footnote"] for node in marks}
        loose = [element("footnote", footnote=key) for key in self.footnotes if key not in marked]
        self.tree.root.children.append(element("p", *loose))
        for node in (*marks, *loose, *inner):
            key = f"footnote:{node['footnote']}"
            if definition := self.footnotes.pop(node["footnote"], None):
                node.children = [element("label", key=key), *definition.children]
            else:
                node.tag, node.children = "sup", [element("ref", key=key, style="number")]

    def _words(self, text: str) -> Iterator[Node]:
        for index, part in enumerate(SLOT.split(text)):
            yield from self.slots.take(part) if index % 2 else [part] * bool(part)

    def _name_next(self) -> None:
        self.tree.add(*(element("label", key=key) for key in self.keys))
        self.keys = []

    # Blocks

    def _blocks(self, tokens: Sequence[Token]) -> None:
        opened: list[Token] = []
        for token in tokens:
            if token.map and token.nesting >= 0:
                self.tree.add(self.slots.place(token.map[0]))
            name = token.type.removesuffix("_open").removesuffix("_close")
            if token.nesting > 0:
                opened.append(token)
                self._open(name, token)
            elif token.nesting < 0:
                self._close(name, opened.pop())
            else:
                self._leaf(token)

    def _open(self, name: str, token: Token) -> None:
        tag = _TAGS.get(token.tag, token.tag)
        node = Element("heading" if name == "heading" else tag, [], {"level": tag[1:]})
        if name == "paragraph":  # raw HTML may stay open from one paragraph to the next
            self._name_next()
            self.tree.add(element("p"))
            return
        if name == "footnote_reference":
            node = self.footnotes[token.meta["label"]] = element("p")
            self.tree.open(name, node, apart=True)
            return
        if name in ("container", "container_title"):
            node.tag = "p" if name == "container" else "title"
        elif name == "list_item" and token.info and not token.info.isdecimal():
            node.attributes["label"] = "" if "#" in token.info else token.info
        alignment = re.search("center|right", str(token.attrs.get("style")))
        node.attributes |= {
            "start": str(token.attrs.get("start", "")),
            "align": alignment[0] if alignment else "",
        }
        if tag:
            self.tree.open(name, node)

    def _close(self, name: str, opener: Token) -> None:
        if name == "paragraph":
            self.tree.add(element("p"))
        if (node := self.tree.shut(name)) is None:
            return
        if name == "heading":
            words = re.sub(r"[^\w\- ]", "", plain(node.children).strip().lower())
            slug = words.replace(" ", "-")
            self.keys.append(f"{slug}-{self.slugs[slug]}" if self.slugs[slug] else slug)
            self.slugs[slug] += 1
            self._name_next()
        elif name == "container":
            opening = next((child for child in node.children if not is_blank([child])), None)
            named = opening if isinstance(opening, Element) and opening.tag == "title" else None
            title = named.children if named else []
            body = [child for child in node.children if child is not named]
            head, options = opener.meta["head"], opener.meta["options"]
            node.children = [directives.container(opener.info, head, options, title, body)]
        elif name == "blockquote" and (callout := _callout(node)):
            node.tag = "box"
            node.children.insert(0, callout)

    def _leaf(self, token: Token) -> None:
        if token.type == "inline":
            self._paragraph(token)
        elif token.type == "hr":
            self.tree.add(element("hr"))
        elif token.type in ("fence", "code_block"):
            self._fence(token.info.strip(), token.content)
        elif token.type == "silent":
            self.keys += re.findall(r"\A\(([\w:-]+)\)=", token.content)
            labels = re.findall(r"\A:label: *`(.+)`", token.content)
            self.tree.add(*(element("label", key=key) for key in labels))

    def _fence(self, info: str, content: str) -> None:
        if info.startswith("{="):
            self.tree.raw(
                re.sub(r"(?s)<(script|style)\b.*?</\1>", "", content) if "html" in info else ""
            )
        elif figure := _FIGURE.match(info) or (_NAME.search(content) and _EMBEDDED.match(info)):
            options = {option[1]: option[2] or "" for option in OPTION.finditer(content)}
            options |= dict(re.findall(r"(?m)^(name|width|alt): *(.*)", content))
            words = self._phrase(re.sub(r"(?s)\A\s*---\n.*?\n---", "", OPTION.sub("", content)))
            head = info if figure.re is _FIGURE else "{figure}"
            path = figure[2] or options.get("fig") or f"{{{figure[1]}}}"
            self.tree.add(directives.container("", head, options, [path], [element("p", *words)]))
        else:
            nodes, kind, said, keys = directives.chunk(info, content)
            if kind and said and isinstance(last := nodes[-1], Element):
                last.children.append(directives.caption(kind, self._caption(said), keys))
            self.tree.add(*nodes)

    # Words

    def _phrase(self, text: str) -> list[Node]:
        """Markdown in which no step is looked for, such as the caption of an image."""
        outer, self.tree = self.tree, Growth(self._words)
        for part in self.phrase(text.strip()):
            if isinstance(part, str):
                self._inlines(_parser().inline.parse(part, _parser(), self.env, []), None)
            else:
                self.tree.add(part)
        inner, self.tree = self.tree, outer
        return inner.root.children

    def _caption(self, text: str) -> list[Node]:
        """That of a chunk, which may take its words from a paragraph above."""
        if (paragraph := self.captions.pop(text, None)) is None:
            return self._phrase(text)
        (opening, *words), paragraph.children = paragraph.children, []
        return [str(opening).removeprefix(text), *words]

    def _paragraph(self, token: Token) -> None:
        """Some are more: a task, the caption of a table, or an image with its caption."""
        children, holder = token.children or [], self.tree.top
        first = children[0] if children and children[0].type == "text" else Token("", "", 0)
        if holder.tag == "li" and (task := _TASK.match(first.content)):
            holder.attributes["label"] = "☐" if task[1] == " " else "☑"
            first.content = first.content[task.end() :]
        said = _TABLE_CAPTION.match(first.content)
        first.content = first.content[said.end() if said else 0 :]
        start = len(holder.children)
        self._inlines(children, token.map[0] if token.map else None)
        words = holder.children[start:]
        shown = [node for node in words if not is_blank([node])]
        keys = [node["key"] for node in elements(words) if node.tag == "label"]
        if named := _TEXT_REFERENCE.match(first.content):
            self.captions[named[0]] = Element("p", words)
            holder.children[start:] = [self.captions[named[0]]]
        elif said:
            holder.children[start:] = [directives.caption("table", words, [said[1] or "", *keys])]
        elif len(shown) == 1 and children[0].type == "image" and children[0].content.strip():
            caption = directives.caption("figure", self._phrase(children[0].content), keys)
            holder.children[start:] = [element("figure", *shown, caption, kind="figure")]

    def _inlines(self, tokens: Sequence[Token], line: int | None) -> None:
        tree, names = self.tree, []
        for token in tokens:
            match token.type:
                case "text" | "text_special":
                    self._text(token.content)
                case "softbreak" | "hardbreak":
                    tree.add(element("br") if token.type == "hardbreak" else " ")
                    if line is not None:
                        tree.add(self.slots.place(line := line + 1))
                case "code_inline":
                    tree.add(element("code", *self._words(token.content)))
                case "html_inline":
                    tree.raw(token.content)
                case "image":
                    alt = SLOT.sub("", token.content)
                    tree.add(element("img", src=str(token.attrs["src"]), alt=alt))
                case "footnote_ref":
                    self._footnote(token)
                case "node":
                    self._node(token.meta["node"])
                case _ if token.nesting > 0:
                    names.append(token.type)
                    tree.open(token.type, element(token.tag, href=str(token.attrs.get("href", ""))))
                case _ if token.nesting < 0:
                    tree.shut(names.pop())

    def _text(self, text: str) -> None:
        for node in self._words(text):
            if isinstance(node, Element) and node.tag == "begin":
                title = element("title", name=node["name"].capitalize())
                self.tree.open(node["name"], element("box", title))
            elif isinstance(node, Element) and node.tag == "end":
                self.tree.shut(node["name"])
            else:
                self.tree.add(node)

    def _footnote(self, token: Token) -> None:
        if label := token.meta.get("label"):
            self.tree.add(element("footnote", footnote=label))
        else:
            self.tree.open("footnote", element("footnote"))
            self._inlines(self.env["footnotes"]["list"][token.meta["id"]]["tokens"], None)
            self.tree.shut("footnote")

    def _node(self, node: Element) -> None:
        """Attributes name what they stand in, and may size the image before them."""
        if node.tag != "attributes":
            node.children = [*self._words(plain(node.children))]
            self.tree.add(node)
            return
        settings, siblings = directives.settings_in(node["typed"]), self.tree.top.children
        last = siblings[-1] if siblings else None
        if isinstance(last, Element) and last.tag == "img":
            last.attributes["width"] = share(settings.get("width", ""))
        if "label" in settings:
            self.tree.add(element("label", key=settings["label"]))


def _callout(quote: Element) -> Element | None:
    """The title of a quote that opens with `[!NOTE]`."""
    for node in elements(quote.children):
        if name := node.attributes.pop("callout", ""):
            node.children = []
            return element("title", name=name.capitalize())
    return None
