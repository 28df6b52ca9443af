"""Expand macros by substitution, within a budget.

Each use in the source is expanded as a whole. If it lacks an argument or outgrows the budget,
the attempt is taken back and the command stays as it was written.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from derive.notes.macros import (
    DEFINER,
    DEFINERS,
    NO_VALUE,
    Definitions,
    Macro,
    Macros,
    Parameter,
    define,
)
from derive.notes.packages import package_macros
from derive.notes.tokens import Stream, Token, Unexpandable, spell, tokenize

TOKENS_PER_USE = 20_000
TOKENS_PER_NOTE = 200_000  # shared by the uses that need more than the allowance
ALLOWANCE = 300

_TRUE, _FALSE = r"\BooleanTrue", r"\BooleanFalse"
_ONE_ARGUMENT = (
    r"^ _ \hat \widehat \bar \overline \tilde \widetilde \vec \dot \ddot \sqrt \bm \boldsymbol"
    r" \mathbf \mathrm \mathcal \underline"
)
# A macro that is the bare argument of one of these is the whole argument.
_ARITY = dict.fromkeys(_ONE_ARGUMENT.split(), 1) | {r"\frac": 2, r"\tfrac": 2, r"\dfrac": 2}


@dataclass
class Scope:
    """The macros of one note, and what is left of its budget."""

    macros: Macros = field(default_factory=package_macros)
    reserve: int = TOKENS_PER_NOTE
    given_up: set[str] = field(default_factory=set)  # commands that failed with no reserve left

    def acts_on(self, command: str) -> bool:
        return command in self.macros or command in DEFINERS or command in _PRIMITIVES

    def learn(self, text: str) -> None:
        """Take every definition from a text of any kind."""
        end = 0
        for match in DEFINER.finditer(text):
            line_start = text.rfind("\n", max(match.start() - 200, 0), match.start()) + 1
            if match.start() >= end and not text.startswith("%", line_start):
                end = self.define_at(text, match.start())

    def define_at(self, text: str, start: int) -> int:
        """Take the definition that starts at an offset, and return where it ends."""
        expander = Expander(tokenize(text, start), self)
        command = expander.stream.next_source()
        assert command is not None
        return command.end if expander.expand(command) else expander.stream.high


class Expander:
    """An iterator over tokens in which nothing is left to expand."""

    def __init__(self, tokens: Iterable[Token], scope: Scope, *, in_maths: bool = False) -> None:
        self.stream = Stream(tokens)
        self.scope = scope
        self.in_maths = in_maths
        self.open_conditionals = 0
        self._ready: list[Token] = []  # last first
        self._arguments_due = 0

    def __iter__(self) -> Iterator[Token]:
        return self

    def __next__(self) -> Token:
        while not self._ready:
            token = self.stream.next_source()
            if token is None:
                raise StopIteration
            if token.text[:1] != "\\" or not self.scope.acts_on(token.text):
                return self._passed(token)
            self._ready += reversed(self.expand(token))
        return self._ready.pop()

    def expand(self, use: Token) -> list[Token]:
        """All that a command in the source turns into."""
        stream, scope = self.stream, self.scope
        if use.text in scope.given_up:
            return [use]
        budget = ALLOWANCE + min(TOKENS_PER_USE, scope.reserve)
        stream.begin_attempt(budget)
        result = []
        try:
            stream.push([use])
            while stream.pushed:
                token = stream.pushed.pop()
                if scope.acts_on(token.text):
                    result += self._step(token)
                else:
                    result.append(self._passed(token))
        except Unexpandable:
            stream.take_back()
            result = [use]
            if stream.budget <= 0 and not scope.reserve:
                scope.given_up.add(use.text)
        scope.reserve = max(scope.reserve - max(budget - stream.budget - ALLOWANCE, 0), 0)
        return result

    def _passed(self, token: Token) -> Token:
        if token.text in _ARITY:
            self._arguments_due = _ARITY[token.text]
        elif self._arguments_due and not token.blank:
            whole = token.text != "{" and (len(token.text) == 1 or token.text[0] == "\\")
            self._arguments_due = self._arguments_due - 1 if whole else 0
        return token

    def _step(self, command: Token) -> list[Token]:
        """Carry out one command. Returns the tokens that need no further look."""
        stream, macros = self.stream, self.scope.macros
        stream.low, stream.high = command.start, command.end
        if command.text in DEFINERS:
            self._define(DEFINERS[command.text](stream, macros))
        elif (meaning := macros.get(command.text)) is None:
            stream.push(_PRIMITIVES[command.text](self))
        elif meaning.final:
            return [self._passed(token) for token in self._substituted(meaning)]
        else:
            stream.push(self._substituted(meaning))
        return []

    def _define(self, definitions: Definitions) -> None:
        define(self.scope.macros, definitions)

    def made(self, text: str) -> Token:
        """A token that stands at the command being carried out."""
        return Token(text, self.stream.low, self.stream.high, typed=False)

    def _substituted(self, meaning: Macro) -> list[Token]:
        read = [self._argument(parameter) for parameter in meaning.parameters]
        arguments = dict(enumerate((found for found in read if found is not None), start=1))
        edge = self.made("")
        tokens = []
        for part in meaning.body:
            if isinstance(part, str):
                tokens.append(self.made(part))
            elif isinstance(part, Token):
                tokens.append(edge._replace(unread=_filled(part.unread, arguments)))
            elif isinstance(argument := arguments.get(part, []), str):
                tokens += [self.made(token.text) for token in tokenize(argument)]
            else:
                tokens += [edge, *argument, edge]
            if len(tokens) > self.stream.budget:
                break  # pushing them will fail
        if self._arguments_due and not meaning.parameters and _needs_braces(spell(tokens)):
            return [self.made("{"), *tokens, self.made("}")]
        return tokens

    def _argument(self, parameter: Parameter) -> list[Token] | str | None:
        """What the source gives for a parameter, or the text that stands in for it."""
        stream = self.stream
        match parameter.kind:
            case "required":
                return stream.argument()
            case "optional":
                given = stream.optional(*parameter.marks)
                return parameter.default if given is None else given
            case "star":
                return _TRUE if stream.accept("*") else _FALSE
            case "until":
                return stream.until(parameter.marks[0])
            case "literal":
                if stream.single().text != parameter.marks[0]:
                    raise Unexpandable
                return None

    def branch(self, condition: bool) -> list[Token]:
        """Enter the branch of `\\if ... \\else ... \\fi` that a condition selects."""
        if condition or self.skip_to(r"\else", r"\fi") == r"\else":
            self.open_conditionals += 1
        return []

    def skip_to(self, *ends: str) -> str:
        """Drop tokens through one of `ends`, however far off, past nested conditionals."""
        stream, depth = self.stream, 0
        while token := (stream.pushed.pop() if stream.pushed else stream.next_source()):
            if token.text in ends and not depth:
                return token.text
            opens = token.text.startswith(r"\if") and token.text != r"\iff" and stream.peek() != "{"
            depth += (opens or token.text in (r"\iftrue", r"\iffalse")) - (token.text == r"\fi")
        return ""


def _filled(text: str, arguments: dict[int, list[Token] | str]) -> str:
    def argument(number: re.Match[str]) -> str:
        given = arguments.get(int(number[1]), number[0])
        return (given if isinstance(given, str) else spell(given))[:ALLOWANCE]

    return re.sub(r"#([1-9])", argument, text)


def _needs_braces(text: str) -> bool:
    one_command = text[:1] == "\\" and text[1:].isalpha()
    one_group = text[:1] == "{" and text[-1:] == "}" and "}" not in text[: text.rfind("{")]
    return len(text) > 1 and not one_command and not one_group


def _if_same(expander: Expander) -> list[Token]:
    first, second = expander.stream.single().text, expander.stream.single().text
    macros = expander.scope.macros
    if second in (r"\undefined", r"\@undefined"):
        return expander.branch(first not in macros)
    return expander.branch(macros.get(first, first) == macros.get(second, second))


def _else(expander: Expander) -> list[Token]:
    if expander.open_conditionals:
        expander.skip_to(r"\fi")
    return _fi(expander)


def _fi(expander: Expander) -> list[Token]:
    expander.open_conditionals = max(expander.open_conditionals - 1, 0)
    return []


def _if_next(expander: Expander, *, star: bool = False) -> list[Token]:
    stream = expander.stream
    wanted = "*" if star else stream.single().text
    yes, no = stream.argument(), stream.argument()
    found = stream.accept("*") if star else stream.peek() == wanted.replace(r"\bgroup", "{")
    return yes if found else no


def _ensure_maths(expander: Expander) -> list[Token]:
    content = expander.stream.argument()
    opener, closer = ("", "") if expander.in_maths else (r"\(", r"\)")
    return [expander.made(opener), *content, expander.made(closer)]


def _test(holds: Callable[[str], bool], branches: str) -> Callable[[Expander], list[Token]]:
    """A command that tests its first argument and has a `T` branch, an `F` branch or both."""

    def choose(expander: Expander) -> list[Token]:
        outcome = "T" if holds(spell(expander.stream.argument()).strip()) else "F"
        return {branch: expander.stream.argument() for branch in branches}.get(outcome, [])

    return choose


def _comparison_holds(test: str) -> bool:
    """The tests of `\\ifthenelse` that macros use to see whether an argument is empty."""
    name, _, rest = test.removesuffix("}").partition("{")
    if name not in (r"\equal", r"\isempty"):
        raise Unexpandable
    first, _, second = rest.partition("}{")
    return first == second


_TESTS: dict[str, Callable[[str], bool]] = {
    r"\IfBoolean": lambda text: text == _TRUE,
    r"\IfValue": lambda text: text != NO_VALUE,
    r"\IfNoValue": lambda text: text == NO_VALUE,
}
_PRIMITIVES: dict[str, Callable[[Expander], list[Token]]] = {
    # Tests of the page's layout change no meaning, so either branch will do.
    **dict.fromkeys([r"\iftrue", r"\ifoddpage", r"\ifpdf"], lambda expander: expander.branch(True)),
    **dict.fromkeys(
        [r"\iffalse", r"\ifvmode", r"\ifinner"], lambda expander: expander.branch(False)
    ),
    r"\ifmmode": lambda expander: expander.branch(expander.in_maths),
    r"\ifdefined": lambda expander: expander.branch(
        expander.stream.single().text in expander.scope.macros
    ),
    r"\if": _if_same,
    r"\ifx": _if_same,
    r"\else": _else,
    r"\fi": _fi,
    r"\@ifnextchar": _if_next,
    r"\@ifstar": lambda expander: _if_next(expander, star=True),
    r"\ensuremath": _ensure_maths,
    r"\ifthenelse": _test(_comparison_holds, "TF"),
    r"\ifblank": _test(lambda text: not text, "TF"),
    r"\ifstrempty": _test(lambda text: not text, "TF"),
} | {
    name + branches: _test(holds, branches)
    for name, holds in _TESTS.items()
    for branches in ("TF", "T", "F")
}
