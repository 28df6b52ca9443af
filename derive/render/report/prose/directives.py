"""What the directives of MyST, the divs of Quarto and the chunks of R Markdown stand for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from derive.notes.delimiters import theorem_name
from derive.render.report.model import Element, Node, element, plain
from derive.render.report.prose.markup import share
from derive.render.report.prose.tree import MARKS, flow, is_a, is_blank

_SETTING = re.compile(r"""([\w.-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,}]+))""")
_CHUNK_SETTING = re.compile(r"(?m)^(?:#\| *|:)([\w.-]+): *(.*)\n?")
_RUNS = re.compile(r"(?i)\{ *(?:r|python|julia|ojs|tikz|dot|mermaid|code-cell)[ ,}]")
_BOOKDOWN = {"theorem": "thm", "lemma": "lem", "corollary": "cor", "proposition": "prp"} | {
    "conjecture": "cnj",
    "definition": "def",
    "example": "exm",
    "exercise": "exr",
    "hypothesis": "hyp",
}
_ASIDES = re.compile("attention|caution|danger|error|hint|important|info|note|seealso|tip|warning")
_STATEMENTS = re.compile("algorithm|axiom|criterion|hypothesis|observation|property")
_FLOATS = {"fig": "figure", "figure": "figure", "tbl": "table", "table": "table", "list": "table"}
_UNNUMBERED = ("proof", "solution", "answer")


def settings_in(head: str) -> dict[str, str]:
    """Those of `{#key name="x"}`. The key is under `label`."""
    found = {match[1]: match[2] or match[3] or match[4] or "" for match in _SETTING.finditer(head)}
    key = re.search(r"#([\w:.-]+)", _SETTING.sub("", head))
    key = key or re.match(r"\{ *\w+[ ,]+([\w.-]+) *[,}]", head)  # as knitr has it
    return ({"label": key[1]} if key else {}) | found


def caption(kind: str, words: list[Node], keys: list[str]) -> Element:
    """Only a figure or table that can be referred to has a number."""
    labels = [element("label", key=key) for key in keys if key]
    name = kind.capitalize()
    return element("figcaption", *words, *labels, counter=kind * bool(labels), name=name)


def container(
    name: str, head: str, options: Mapping[str, str], title: list[Node], body: list[Node]
) -> Element:
    """`head` is the line that opens it, and `title` the words on that line."""
    settings = settings_in(head.partition("}")[0] + "}" if head.startswith("{") else "")
    key = options.get("label") or options.get("name") or settings.get("label", "")
    directive = re.sub(r"\A\W*(?:prf:|callout-)?|[^\w-].*", "", head).lower()
    body = flow(body)
    if kind := _FLOATS.get(directive.partition("-")[0]):
        return _float(kind, directive, key, options, title, body)
    if directive == "image":
        return element("p", _image(plain(title), options))
    callout = re.search(r"callout-(\w+)", head)
    opening = next((node for node in body if not is_a(node, *MARKS)), None)
    if isinstance(opening, Element) and opening.tag == "heading" and (key or callout):
        title, body = opening.children, [node for node in body if node is not opening]
    title = title or [settings.get("title") or settings.get("name", "")]
    is_plain = callout or directive == "admonition"
    is_counted = bool(key) or head.startswith(("{prf:", *(f"{{{kind}" for kind in _BOOKDOWN)))
    kind = theorem_name(name) or (callout[1] if callout else name)
    return _box(kind, key, title, body, is_counted=is_counted and not is_plain)


def _box(kind: str, key: str, title: list[Node], body: list[Node], *, is_counted: bool) -> Element:
    """A theorem shows its kind and then its title. An aside shows only one of the two."""
    is_theorem = bool(theorem_name(kind) or _STATEMENTS.fullmatch(kind))
    keys = [key, f"{_BOOKDOWN.get(kind, kind)}:{key}"] if key else []
    labels = [element("label", key=key) for key in keys]
    if is_blank(title) and not (is_theorem or _ASIDES.fullmatch(kind)):
        return element("p", *labels, *body)
    repeats_kind = plain(title).strip().lower().startswith(kind)
    shown = kind.capitalize() if is_blank(title) or (is_theorem and not repeats_kind) else ""
    counter = kind if shown and is_theorem and is_counted and kind not in _UNNUMBERED else ""
    return element("box", element("title", *title, *labels, name=shown, counter=counter), *body)


def _image(path: str, options: Mapping[str, str]) -> Element:
    width = share(options.get("width", ""))
    return element("img", src=path.strip(), alt=options.get("alt", ""), width=width)


def _float(
    kind: str,
    directive: str,
    key: str,
    options: Mapping[str, str],
    title: list[Node],
    body: list[Node],
) -> Element:
    if directive in ("table", "list-table"):
        rows = _list_table(body, options) if directive == "list-table" else body
        return element("figure", caption(kind, title, [key]), *rows, kind=kind)
    if directive == "figure":
        picture = _image(plain(title), options)
        return element("figure", picture, caption(kind, body, [key]), kind=kind)
    key = key or plain(title).strip()  # the last paragraph is the caption
    last = max((i for i, node in enumerate(body) if is_a(node, "p")), default=len(body))
    return element("figure", *body[:last], caption(kind, body[last:], [key]), kind=kind)


def _list_table(body: list[Node], options: Mapping[str, str]) -> list[Node]:
    """A list of lists as a table."""

    def items(nodes: list[Node]) -> list[Element]:
        lists = (node for node in nodes if isinstance(node, Element) and node.tag == "ul")
        return [item for found in lists for item in found.children if isinstance(item, Element)]

    heads = int(options.get("header-rows", "").strip() == "1")
    rows = [
        element("tr", *(replace(cell, tag="th" if number < heads else "td") for cell in cells))
        for number, cells in enumerate(items(row.children) for row in items(body))
    ]
    return [element("table", *rows)] if any(row.children for row in rows) else body


def chunk(info: str, code: str) -> tuple[list[Node], str, str, list[str]]:
    """What a fence of code shows: its nodes, and the kind, caption and keys of what it draws."""
    settings = settings_in(info) if info.startswith("{") else {}
    if info.startswith("{"):
        settings |= {m[1]: m[2].strip("\"' ") for m in _CHUNK_SETTING.finditer(code)}
        code = _CHUNK_SETTING.sub("", code)
    settings = {name.replace("-", "."): value for name, value in settings.items()}
    is_off = {name for name, value in settings.items() if value in ("F", "FALSE", "false")}
    if "include" in is_off:
        return [], "", "", []
    nodes: list[Node] = (
        [] if "echo" in is_off or not code.strip() else [element("pre", code.strip("\n"))]
    )
    width = {"width": settings.get("out.width", "")}
    pictures = [
        _image(path, width) for path in re.findall(r"include_graphics\([\"']([^\"']+)", code)
    ]
    table = re.search(r"""\bcaption *= *(["'])((?:(?!\1)[^\\]|\\.)*)""", code)
    words = settings.get("fig.cap") or settings.get("tbl.cap") or (table[2] if table else "")
    kind = "figure" if "fig.cap" in settings or pictures else "table" if words else ""
    output = element("missing", "the output of code")
    if kind:
        nodes.append(element("figure", *(pictures or [output]), kind=kind))
    elif _RUNS.match(info) and "eval" not in is_off:
        nodes.append(element("p", output))
    label = settings.get("label", "")
    keys = [label, f"{kind[:3]}:{label}"] if label else []
    return nodes, kind, words.replace("\\\\", "\\"), keys
