"""References, citations and attributes of MyST, Pandoc and bookdown, as rules for markdown-it."""

from __future__ import annotations

import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from derive.render.report.model import Element, element
from derive.render.report.prose.tex_commands import FONTS, SWITCHES

_KEY = r"\w(?:[\w:./+-]*\w)?"
_QUARTO = re.compile(r"(?i)(?:fig|tbl|sec|lst|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg|eq)-")
_LAYOUT = (
    r"\\(?:(?:new|clear)page|pagebreak|noindent|(?:small|med|big)skip|(?:index|vspace)\{.*?\})"
)
_ROLE_FONTS = {"sub": "sub", "sup": "sup", "subscript": "sub", "superscript": "sup", "del": "s"}


def _role(match: re.Match[str]) -> Element:
    """MyST's {role}`words <target>`."""
    role, content = match[1] or match[2], match[3]
    explicit = re.fullmatch(r"(?s)(.*?)\s*<([^<>]+)>", content)
    words, key = (explicit[1], explicit[2]) if explicit else ("", content)
    if "cite" in role:
        style = "named" if role.endswith("t") else "bracketed"
        return element("cite", keys=content.replace(" ", ""), style=style)
    if role in ("numref", "prf:ref", "ref"):
        if re.search(r"%s|\{number\}", words):
            return element("ref", key=key, format=words)
        return element(
            "ref", *[words] * bool(words), key=key, style="title" if role == "ref" else "named"
        )
    if role in ("doc", "download"):
        return element("a", words or key, href=key)
    if role in ("label", "eqlabel"):
        return element("label", key=key)
    return element(_ROLE_FONTS.get(role, "em"), words or key)


def _mention(match: re.Match[str]) -> Element:
    """Pandoc's `@key`. If no work has that key, it stays as it was typed."""
    if _QUARTO.match(match[1]):
        return element("ref", key=match[1][0].lower() + match[1][1:], style="named")
    return element("cite", keys=match[1], style="named", typed=match[0])


def _citation(match: re.Match[str]) -> Element | None:
    """Pandoc's `[see @key, p. 3; @other]`."""
    keys = list(re.finditer(rf"(?<![\w\\])-?@({_KEY})", match[1]))
    if not keys or any(_QUARTO.match(key[1]) for key in keys):
        return None
    between = zip(keys, [*(key.start() for key in keys[1:]), len(match[1])], strict=True)
    remarks = (match[1][key.end() : end].strip(" ,;\n") for key, end in between)
    after, before = "; ".join(filter(None, remarks)), match[1][: keys[0].start()].strip()
    return element("cite", after, keys=",".join(key[1] for key in keys), before=before)


def _tex(match: re.Match[str]) -> Element:
    """The commands of LaTeX that MathJax and Jupyter's extensions follow in prose."""
    if match[1].startswith("cite"):
        return element("cite", keys=match[2].replace(" ", ""))
    style = {"ref": "number", "eqref": "bracketed"}.get(match[1], "named")
    return element("label" if match[1] == "label" else "ref", key=match[2], style=style)


def _font(match: re.Match[str]) -> Element:
    return element(FONTS.get(match[1]) or SWITCHES.get(match[1], "em"), match[2])


_RULES: dict[str, Callable[[re.Match[str]], Element | None]] = {
    r"(?:\{([\w:-]+)\}|:(\w{1,20}):)`([^`]+)`": _role,
    rf"(?<![\w/])@({_KEY})": _mention,
    r"\[([^][\ue000]*@[^][\ue000]*)\](?![(\[])": _citation,
    r"(\\(?:emph|text[a-z]{2}|underline))\{([^{}]*)\}": _font,
    r"\{(\\(?:em|it|bf|tt)) ([^{}]*)\}": _font,
    r"\\@ref\(([^()\s]+)\)": lambda match: element("ref", key=match[1], style="number"),
    r"\\(label|ref|eqref|[cC]ref|autoref|cite[pt]?)\{([^{}]+)\}": _tex,
    _LAYOUT: lambda _: element("em"),
    r"\{ *((?:[#.][A-Za-z]|-(?= *[}#.])|[a-z][\w.-]+=)[^{}\n\ue000]*)\}": lambda match: element(
        "attributes", typed=match[1]
    ),
    r"(?<!~)~([^~\s\ue000]{1,20})~(?!~)": lambda match: element("sub", match[1]),
    r"\^(?!\[)([\w+-]{1,20})\^": lambda match: element("sup", match[1]),
    r"\[![A-Za-z]+\][+-]?": lambda match: element("em", match[0], callout=match[0].strip("[!]+-")),
}
_PATTERNS = {re.compile(pattern): read for pattern, read in _RULES.items()}


def dialects_plugin(markdown: MarkdownIt) -> None:
    """Each rule gives a token of type `node`, with its element in `meta`."""
    markdown.inline.ruler.before("escape", "dialects", _rule)


def _rule(state: StateInline, silent: bool) -> bool:
    for pattern, read in _PATTERNS.items():
        if (match := pattern.match(state.src, state.pos, state.posMax)) and (node := read(match)):
            if not silent:
                state.push("node", "", 0).meta["node"] = node
            state.pos = match.end()
            return True
    return False
