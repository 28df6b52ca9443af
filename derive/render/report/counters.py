r"""LaTeX's counters: what resets each, and how its `\the...` writes it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from derive.render.report.characters import numeral
from derive.render.report.model import Element, element
from derive.render.report.prose.tex_commands import NUMERALS

MAX_NUMBER = 40  # characters

_DEPTHS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
_WITHIN = {
    **dict.fromkeys(("section", "equation", "figure", "table", "lstlisting"), "chapter"),
    "subsection": "section",
    "subsubsection": "subsection",
    "paragraph": "subsubsection",
    "subfigure": "figure",
    "subequation": "equation",
}
_PART_OF_FORMAT = re.compile(
    r"""\\the(?P<whole>[A-Za-z]+)\s*
    | \\@?(?P<style>arabic|[aA]lph|[rR]oman)[A-Za-z]*\s*(?:\{?\\(?:value\{|c@)|\{)(?P<name>\w+)\s*
    | \\(?:text[a-z]+|math[a-z]+|[bitrs][ftmc]\b|protect|relax|.(?<![A-Za-z]))\s*""",
    re.VERBOSE,
)


def within(name: str, parent: str) -> Element:
    """The order that a counter start anew with its parent, and follow the parent's number."""
    return element("counter", name=name, within=parent, format=rf"\the{parent}.\arabic{{{name}}}")


class Counters:
    def __init__(self) -> None:
        self.values, self._within = Counter[str](), dict[str, str]()
        self._has_chapters = False
        # The last of each list is in force. Those before it return as groups end.
        self._formats = defaultdict[str, list[str]](list)
        for name, parent in _WITHIN.items():
            self.change(within(name, parent))
        self._formats["part"] = [r"\Roman{part}"]
        for name in ("figure", "equation"):
            self._formats[f"sub{name}"] = [rf"\the{name}\alph{{sub{name}}}"]

    def step(self, name: str) -> str:
        """The next number, or none for a heading that is too deep to have one."""
        self._has_chapters |= name == "chapter"
        if _DEPTHS.get(name, -9) > self.values.get("secnumdepth", 3 - self._has_chapters):
            return ""
        for other in self.values:
            if name in self._parents(other):
                self.values[other] = 0
        self.values[name] += 1
        return self.shown(name)

    def change(self, order: Element) -> None:
        """Carry out a `counter` element."""
        name = order["name"]
        if name == "appendix":
            name = "chapter" if self._has_chapters else "section"
            self.values[name], self._formats[name] = 0, [rf"\Alph{{{name}}}"]
        if order["within"]:
            self._within[name] = order["within"]
        if order["format"]:
            self._formats[name].append(order["format"])
        if order["restore"]:
            del self._formats[name][max(len(self._formats[name]) - 1, name in _WITHIN) :]
        if order["add"] == "step":
            self.step(name)
        elif (amount := self._amount(order["value"] or order["add"])) is not None:
            self.values[name] = amount + (self.values[name] if order["add"] else 0)
            self._has_chapters |= self.values["chapter"] > 0

    def shown(self, name: str) -> str:
        """Only letters, digits and harmless signs, whatever the format holds."""
        return self._written(name, {})

    def _written(self, name: str, done: dict[str, str]) -> str:
        def part(match: re.Match[str]) -> str:
            if match["whole"]:
                return self._written(match["whole"], done)
            style = NUMERALS.get(f"\\{match['style']}")
            return numeral(self.values[match["name"]], style) if style else ""

        if name not in done and len(done) < MAX_NUMBER:
            done[name] = str(self.values[name])  # for a format that names itself, or is too clever
            for typed in self._formats[name][-1:]:
                typed = typed if self._has_chapters else re.sub(r"\\thechapter\s*\.", "", typed)
                if "\\" not in (text := _PART_OF_FORMAT.sub(part, typed)):
                    done[name] = re.sub(r"[^\w.:()'*-]|_", "", text)[:MAX_NUMBER]
        return done.get(name, "")

    def _amount(self, typed: str) -> int | None:
        if other := re.fullmatch(r"\\(?:value|arabic)\{(\w+)\}", typed):
            return self.values[other[1]] if abs(self.values[other[1]]) < 10**6 else None
        return int(typed) if re.fullmatch(r"-?\d{1,6}", typed) else None

    def _parents(self, name: str) -> list[str]:
        chain = [name]
        while (parent := self._within.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        return chain[1:]
