"""The tokens that the reader of LaTeX has passed, nested into groups and taken as arguments."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from derive.notes.source import Source
from derive.notes.tokens import DEFINITION, Token
from derive.render.report.prose.tex_commands import LENGTH
from derive.render.report.prose.tree import MAX_DEPTH

MAX_OPTION_ITEMS = 400
_EDGE = re.compile(r"\\(begin|end) ?\{(.*)\}")


class Item(NamedTuple):
    """A token or, if it has `items`, the opening of a group or environment."""

    text: str
    source: Source
    start: int
    items: Items | None = None
    unread: str = ""  # verbatim material or an address, which the reader passes over


class Items(deque[Item]):
    """What is left to read of a group."""

    def __str__(self) -> str:
        return "".join(
            item.text + item.unread if item.items is None else f"{{{item.items}}}"
            for item in self
            if not item.text.startswith(DEFINITION)
        )

    def spelled(self) -> str:
        """As maths, in which a command must not run into a letter."""
        return "".join(
            item.text + " " * item.text[1:].isalpha() * (item.text[0:1] == "\\")
            if item.items is None
            else f"{{{item.items.spelled()}}}"
            for item in self
        )

    def peek(self) -> str:
        """The text of the next item that is not a space."""
        return next((item.text or item.unread for item in self if not _is_space(item)), "")

    def _drop_spaces(self) -> None:
        while self and _is_space(self[0]):
            self.popleft()

    def match(self, pattern: str) -> str:
        """Take what a pattern matches in the next few items, and return it."""
        found = re.match(pattern, "".join(item.text for item in islice(self, 16)))
        length = found.end() if found else 0
        while length > 0:
            item = self.popleft()
            if len(item.text) > length:
                self.appendleft(item._replace(text=item.text[length:]))
            length -= len(item.text)
        return found[0] if found else ""

    def argument(self) -> Items:
        """The content of the next group, or else the next command or letter."""
        self._drop_spaces()
        if not self:
            return Items()
        item = self.popleft()
        if item.text == "{" and item.items is not None:
            return item.items
        if item.text[:1].isalnum() and item.text[1:]:
            self.appendleft(item._replace(text=item.text[1:]))
            item = item._replace(text=item.text[0])
        return Items([item])

    def group(self) -> Items:
        """The next argument if it is in braces."""
        return self.argument() if self.peek() == "{" else Items()

    def until(self, closer: str) -> Items | None:
        """What comes before a closer, if one is near. Both are taken."""
        texts = [item.text for item in islice(self, MAX_OPTION_ITEMS)]
        if closer not in texts:
            return None
        content = Items(self.popleft() for _ in range(texts.index(closer)))
        self.popleft()
        return content

    def option(self) -> Items | None:
        if self.peek() != "[" or (content := self.until("]")) is None:
            return None
        content._drop_spaces()
        content.popleft()
        return content

    def options(self) -> list[Items]:
        """All that come next, after a star or an overlay."""
        self.match(r"\*?(?:<[\d+.,| -]*>)?")
        return list(iter(self.option, None))

    def word(self) -> str:
        """The next argument as it was typed, without its options."""
        self.options()
        return str(self.argument()).strip()

    def drop_lengths(self) -> None:
        """Take the arguments that come next, while they only say how large something is."""
        while self and self[0].text == "{" and re.fullmatch(LENGTH, str(self[0].items)):
            self.popleft()

    def split(self, *separators: str) -> Iterator[Items]:
        part = Items()
        for item in self:
            if item.text in separators:
                yield part
                part = Items()
            else:
                part.append(item)
        yield part


def _is_space(item: Item) -> bool:
    return not item.unread and not item.text.strip() and item.text.count("\n") < 2


def nested(tokens: Iterable[tuple[Source, Token]]) -> Items:
    """A closer also closes what was left open inside, and one without an opener is dropped."""
    stack = [("", Items())]
    for source, token in tokens:
        text, edge = token.text, _EDGE.fullmatch(token.text)
        name = edge[2] if edge else "{"
        if text == "{" or (edge and edge[1] == "begin"):
            if len(stack) < MAX_DEPTH:
                inner = Items()
                stack[-1][1].append(Item(name, source, token.start, inner))
                stack.append((name, inner))
        elif text == "}" or edge:
            depths = [depth for depth, (opened, _) in enumerate(stack) if opened == name]
            del stack[depths[-1] if depths else len(stack) :]
        elif token.unread:
            stack[-1][1].append(Item("", source, token.start, unread=token.unread))
        elif text and text[0] != "%":
            stack[-1][1].append(Item(text, source, token.start))
    return stack[0][1]
