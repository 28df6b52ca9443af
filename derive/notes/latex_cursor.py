"""Take arguments and formulas from expanded LaTeX. What never closes is left for the prose."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.notes.delimiters import DISPLAY_ENVIRONMENTS, TEXT_COMMANDS
from derive.notes.expander import TOKENS_PER_USE, Expander, Scope
from derive.notes.macros import OPENING, Definitions
from derive.notes.tokens import DEFINITION, Token, Unexpandable

MAX_ARGUMENT_TOKENS = 400  # of a title, a file name or an option
MAX_TEXT_DEPTH = 20

BEGINS_DISPLAY = re.compile(rf"\\begin ?\{{(?:{DISPLAY_ENVIRONMENTS})\*?\}}")
_NEVER_IN_A_FORMULA = re.compile(
    rf"{BEGINS_DISPLAY.pattern}|\\(?:\[|item|chapter|(?:sub)*section|end\{{(?:document|frame)\}})$"
)
_TEXT_COMMAND = re.compile(rf"{TEXT_COMMANDS}$")


class Cursor(Expander):
    def __init__(self, tokens: Iterable[Token], scope: Scope) -> None:
        super().__init__(tokens, scope)
        self.passed: list[Token] = []  # each token once, however often it was put back
        self.latest = Token("", 0, 0)
        self._again: list[Token] = []  # last first

    def __next__(self) -> Token:
        if self._again:
            self.latest = self._again.pop()
        else:
            self.latest = super().__next__()
            self.passed.append(self.latest)
        return self.latest

    def _define(self, definitions: Definitions) -> None:
        super()._define(definitions)
        for name, meaning in definitions.items():
            if meaning and name.startswith((r"\the", OPENING)):
                body = "".join(map(str, meaning.body))
                self.passed.append(self.made(f"{DEFINITION}{name}={body}"))

    def put_back(self, tokens: list[Token]) -> None:
        self._again += reversed(tokens)

    def accept(self, text: str) -> bool:
        """Read the next token that is not blank, if it is `text`."""
        seen = []
        for token in self:
            if token.text == text:
                return True
            seen.append(token)
            if not token.blank:
                break
        self.put_back(seen)
        return False

    def group(self, opener: str = "{", closer: str = "}") -> list[Token]:
        """The content of the group that comes next, or nothing if none does or it never ends."""
        if not self.accept(opener):
            return []
        content: list[Token] = []
        depth = 0
        for token in self:
            if token.text == closer and not depth:
                return content
            content.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if token.ends_paragraph or len(content) > MAX_ARGUMENT_TOKENS:
                break
        self.put_back(content)
        return []

    def arguments(self, count: int) -> list[list[Token]]:
        """The required arguments of a command, after its star and options."""
        self.accept("*")
        while self.group("[", "]"):
            pass
        return [self.group() for _ in range(count)]

    def choose(self, first: bool) -> None:
        """Of the two groups that come next, keep one. The other defines nothing."""
        if self._ready or self._again:  # a macro has made them, so they are expanded already
            self.put_back([self.group(), self.group()][not first])
            return
        self.stream.begin_attempt(TOKENS_PER_USE)
        try:
            self.stream.put_back([self.stream.argument(), self.stream.argument()][not first])
        except Unexpandable:
            self.stream.take_back()

    def bare_name(self) -> str:
        """The file name in `\\input name`."""
        name = ""
        for token in self:
            if not re.fullmatch(r"[\w./-]+" if name else r" *|[\w./-]+", token.text):
                self.put_back([token])
                break
            name += token.text.strip()
        return name

    def formula(self, closer: str) -> list[Token]:
        """The tokens through a closer, or through the first that this formula cannot hold."""
        tokens: list[Token] = []
        text_depth = 0  # inside \text{...}, where a formula of its own may stand
        previous = ""
        self.in_maths = True
        for token in self:
            tokens.append(token)
            text = token.text
            if text[:1] not in "{}$\\\n \t":
                previous = text
                continue
            if text == "{" and (text_depth or _TEXT_COMMAND.match(previous)):
                text_depth += 1
            elif text == "}" and text_depth:
                text_depth -= 1
            if text_depth > MAX_TEXT_DEPTH or _ends_formula(token, closer, bool(text_depth)):
                break
            self.in_maths = not text_depth
            previous = text.strip() or previous
        self.in_maths = False
        return tokens


def _ends_formula(token: Token, closer: str, in_text: bool) -> bool:
    text = token.text
    if text in ("$", r"\(", r"\)"):
        return not in_text and (text == closer or (text, closer) == (r"\(", r"\)"))
    if text[:1] == "\\":
        return text == closer or _NEVER_IN_A_FORMULA.match(text) is not None
    return token.ends_paragraph and not closer.startswith(r"\end")
