"""TeX source as a stream of tokens that remember their places."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

FORMULA = "\0"  # in a transcript, this and the index of a block stand for a formula
DEFINITION = "\1"  # and this, a name, `=` and a body for a definition that bears on numbering

_NEVER_READ = r"verbatim|Verbatim|lstlisting|minted|alltt|comment|filecontents|tikzpicture|pycode"
_TAKES_OVERLAY = r"item|only|onslide|uncover|visible|alert|action|textbf|emph|frametitle"
_TOKEN = re.compile(
    rf"""
      (?P<token>%+[ ]*derive:.*)
    | %.*(?:\n[ \t]*+(?!\n))?
    | (?P<unread>
      \\begin\{{(?P<name>(?:{_NEVER_READ})\*?)\}}(?!\}})(?s:.*?)(?:\\end\{{(?P=name)\}}|\Z)
    | \\(?:verb\*?|lstinline)(?P<mark>[^\w\s{{\[}}]).{{0,500}}?(?P=mark)
    | \\(?:url|href(?=\{{http)|lstinline)\{{[^{{}}\n]*\}}
      )
    | (?P<overlaid>\\(?:{_TAKES_OVERLAY}))<[^<>\n]{{0,40}}>
    | (?P<other>
          [^\W_]{{1,40}}(?:[ ][^\W_]{{1,40}}){{0,20}}
        | \\(?:begin|end)[ ]?\{{[\w*]+\}}
        | \\(?:[A-Za-z@]+|(?s:.))
        | \s+ | \#{{1,8}}\d | .
      )
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """A command, a run of words or of spaces, or one other character.

    An empty token marks the edge of a macro's argument, or stands for verbatim material.
    """

    text: str
    start: int
    end: int
    typed: bool = True  # or made by a macro or an escape that stands at this place
    unread: str = ""  # the verbatim material or address, for reports

    @property
    def ends_paragraph(self) -> bool:
        return self.text.count("\n") > 1

    @property
    def blank(self) -> bool:
        return not self.text.strip() and not self.ends_paragraph


class Unexpandable(Exception):
    """A command lacks its arguments, or has used up its budget."""


def tokenize(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Token]:
    """The tokens of a stretch of text, without comments and verbatim material."""
    for match in _TOKEN.finditer(text, start, end):
        kind = match.lastgroup
        if kind in ("other", "token", "overlaid"):
            yield Token(match[kind], *match.span(kind))
        elif kind == "unread":
            yield Token("", *match.span(), False, match[0])


def spell(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


class Stream:
    """Tokens to read arguments from. An attempt has a budget and can be taken back."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._source = iter(tokens)
        self._ahead: list[Token] = []  # source tokens that were put back, last first
        self._taken: list[Token] = []  # source tokens that the attempt has read
        self.pushed: list[Token] = []  # tokens that the attempt has made, last first
        self.budget = 0
        self.low = self.high = 0  # the stretch that the tokens read so far came from

    def next_source(self) -> Token | None:
        return self._ahead.pop() if self._ahead else next(self._source, None)

    def begin_attempt(self, budget: int) -> None:
        self._taken, self.budget = [], budget

    def put_back(self, tokens: list[Token]) -> None:
        self._ahead.extend(reversed(tokens))

    def take_back(self) -> None:
        self.put_back(self._taken)
        self.pushed.clear()

    def push(self, tokens: list[Token]) -> None:
        self.budget -= len(tokens)
        if self.budget < 0:
            raise Unexpandable
        self.pushed.extend(reversed(tokens))

    def next(self) -> Token:
        if self.pushed:
            token = self.pushed.pop()
        else:
            self.budget -= 1
            if self.budget < 0 or (found := self.next_source()) is None:
                raise Unexpandable
            self._taken.append(token := found)
        if token.text.strip():
            self.low, self.high = min(self.low, token.start), max(self.high, token.end)
        return token

    def peek(self) -> str:
        """The text of the next token that is not blank, or nothing at the end."""
        for token in reversed(self.pushed):
            if not token.blank:
                return token.text
        seen = []
        while (ahead := self.next_source()) is not None:
            seen.append(ahead)
            if not ahead.blank:
                break
        self.put_back(seen)
        return ahead.text if ahead else ""

    def single(self) -> Token:
        """The next command or character, after any blanks."""
        while (token := self.next()).blank:
            pass
        if token.ends_paragraph:
            raise Unexpandable
        if len(token.text) > 1 and token.text[0].isalnum():
            cut = token.start + 1 if token.typed else token.start
            self.pushed.append(token._replace(text=token.text[1:], start=cut))
            token = token._replace(text=token.text[0], end=cut if token.typed else token.end)
            self.high = token.end if token.typed else self.high
        return token

    def accept(self, text: str) -> bool:
        """Read the next token if it is `text`."""
        found = self.peek() == text
        while found and self.next().blank:
            pass
        return found

    def until(self, closer: str) -> list[Token]:
        """Read through the next `closer` outside braces, and return what came before it."""
        tokens, depth = [], 0
        while (token := self.next()).text != closer or depth:
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0:
                raise Unexpandable
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        """A group without its braces, or a single token."""
        token = self.single()
        if token.text in ("}", "$", "&"):
            raise Unexpandable
        return self.until("}") if token.text == "{" else [token]

    def optional(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        return self.until(closer) if self.accept(opener) else None
