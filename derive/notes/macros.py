"""What a macro is, and the commands that define one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from derive.notes.tokens import Stream, Token, Unexpandable, spell, tokenize

NO_VALUE = r"\NoValue"
OPENING = "opening of "  # with an environment's name, the key of a macro that is never expanded


class Parameter(NamedTuple):
    """How one argument is read."""

    kind: Literal["required", "optional", "star", "until", "literal"]
    marks: tuple[str, ...] = ()  # the brackets of an optional one, or a delimiter
    default: str = NO_VALUE


class Macro(NamedTuple):
    """A replacement text, in which a number stands for that argument."""

    parameters: tuple[Parameter, ...]
    body: tuple[str | int | Token, ...]  # a token stands for verbatim material
    final: bool = False  # another name for a built-in, whatever is later called that


Macros: TypeAlias = dict[str, Macro]
Definitions: TypeAlias = dict[str, Macro | None]  # None: leave the command as it is written

_REQUIRED, _STAR = Parameter("required"), Parameter("star")
_OPTIONAL = Parameter("optional", ("[", "]"))

# A body with one of these does more than substitute.
_PROGRAMMING = re.compile(
    r"\\(?:expandafter|csname|futurelet|setbox|sbox|mathpalette|ooalign|catcode|afterassignment"
    r"|ifnum|ifdim|ifcase|ifcat|loop|foreach|raisebox|rotatebox|scalebox|rlap|llap)$"
)
# A class or style may restyle these, but they keep their meaning.
_STRUCTURAL = re.compile(
    r"\\(?:begin|end|item|par|label|tag|(?:eq|c|C|auto)?ref|input|include|part|chapter|left|right"
    r"|(?:sub)*(?:section|paragraph)|footnote|frametitle|emph|text|frac|sqrt|[][()\\{}]"
    r"|(?:begin|end)\{(?:equation|align|eqnarray|gather|proof|document)\*?\})$"
)
_OPENS_MATHS = re.compile(
    r"\$|\\\[|\\begin\{(?:equation|align|eqnarray|gather|multline|[a-z]*matrix)"
)
_XPARSE = re.compile(r"[msog]|O\{([^{}]*)\}|d(\S)(\S)|[\s+!]|(.)")


def macro(parameters: Iterable[Parameter], body: Iterable[Token]) -> Macro | None:
    """The macro with this body, unless substitution cannot do its work."""
    tokens = [token for token in body if token.text or token.unread]
    if any(_PROGRAMMING.match(token.text) for token in tokens):
        return None
    return Macro(tuple(parameters), tuple(map(_body_part, tokens)))


def _body_part(token: Token) -> str | int | Token:
    if not (text := token.text):
        return token._replace(start=0, end=0)
    if text[0] != "#" or len(text) == 1:
        return text
    return int(text[1]) if len(text) == 2 else text[1:]


def counted(count: int, default: str | None = None) -> list[Parameter]:
    """The parameters of `\\newcommand`: a default makes the first one optional."""
    first = [] if default is None else [_OPTIONAL._replace(default=default)]
    return first + [_REQUIRED] * (count - len(first))


def specified(specification: str) -> list[Parameter]:
    """The parameters of `\\NewDocumentCommand`."""
    simple = {"m": _REQUIRED, "s": _STAR, "o": _OPTIONAL, "g": Parameter("optional", ("{", "}"))}
    parameters = []
    for match in _XPARSE.finditer(specification):
        if match[4]:
            raise Unexpandable
        if match[0] in simple:
            parameters.append(simple[match[0]])
        elif match[2]:
            parameters.append(Parameter("optional", (match[2], match[3])))
        elif match[1] is not None:
            parameters.append(_OPTIONAL._replace(default=match[1]))
    return parameters


def define(macros: Macros, definitions: Definitions) -> None:
    for name, meaning in definitions.items():
        if meaning is None:
            macros.pop(name, None)
        elif not _STRUCTURAL.match(name):
            macros[name] = meaning


def _name(stream: Stream) -> str:
    stream.accept("*")
    return "\\" + spell(stream.argument()).strip().removeprefix("\\")


def _counted_parameters(stream: Stream) -> list[Parameter]:
    count, default = spell(stream.optional() or []).strip(), stream.optional()
    number = int(count) if re.fullmatch("[0-9]", count) else 0
    return counted(number, None if default is None else spell(default))


def _new_command(stream: Stream, macros: Macros) -> Definitions:
    return {_name(stream): macro(_counted_parameters(stream), stream.argument())}


def _provide_command(stream: Stream, macros: Macros) -> Definitions:
    definitions = _new_command(stream, macros)
    return {name: meaning for name, meaning in definitions.items() if name not in macros}


def _document_command(stream: Stream, macros: Macros) -> Definitions:
    name, specification, body = _name(stream), spell(stream.argument()), stream.argument()
    try:
        return {name: macro(specified(specification), body)}
    except Unexpandable:
        return {name: None}


def _def(stream: Stream, macros: Macros) -> Definitions:
    name = stream.single().text
    parameters: list[Parameter] = []
    while (text := stream.single().text) != "{":
        if text.startswith("#"):
            parameters.append(_REQUIRED)
        elif parameters and parameters[-1] == _REQUIRED:
            parameters[-1] = Parameter("until", (text,))
        else:
            parameters.append(Parameter("literal", (text,)))
    body = stream.until("}")
    return {name: macro(parameters, body)} if name.startswith("\\") else {}


def _let(stream: Stream, macros: Macros) -> Definitions:
    name = stream.single().text
    stream.accept("=")
    target = stream.single().text
    if not name.startswith("\\") or target in (r"\relax", r"\undefined"):
        return {name: None}
    return {name: macros.get(target, Macro((), (target,), final=True))}


def _operator(stream: Stream, macros: Macros) -> Definitions:
    command = r"\operatorname*" if stream.accept("*") else r"\operatorname"
    name = _name(stream)
    return {name: macro((), tokenize(f"{command}{{{spell(stream.argument())}}}"))}


def _paired_delimiter(stream: Stream, macros: Macros) -> Definitions:
    name, left, right = _name(stream), spell(stream.argument()), spell(stream.argument())
    return {name: macro(specified("som"), tokenize(rf"\left{left} #3 \right{right}"))}


def _paired_delimiter_with_body(stream: Stream, macros: Macros) -> Definitions:
    name, parameters = _name(stream), _counted_parameters(stream)
    left, right, body = (spell(stream.argument()) for _ in range(3))
    body = re.sub(r"#([1-7])", lambda number: f"#{int(number[1]) + 2}", body)
    body = body.replace(r"\delimsize", r"\middle")
    return {
        name: macro(specified("so") + parameters, tokenize(rf"\left{left} {body} \right{right}"))
    }


def _environment(stream: Stream, macros: Macros) -> Definitions:
    name, parameters = _name(stream)[1:], _counted_parameters(stream)
    opening, closing = stream.argument(), stream.argument()
    if not _OPENS_MATHS.search(spell(opening)):
        return {f"{OPENING}{name}": Macro((), (spell(opening),))}
    return {
        rf"\begin{{{name}}}": macro(parameters, opening),
        rf"\end{{{name}}}": macro((), closing),
    }


def _new_if(stream: Stream, macros: Macros) -> Definitions:
    flag = stream.single().text.removeprefix(r"\if")
    setters = {
        f"\\{flag}{value}": Macro((), (r"\def", rf"\if{flag}", "{", rf"\if{value}", "}"))
        for value in ("true", "false")
    }
    return {rf"\if{flag}": Macro((), (r"\iffalse",)), **setters}


_SPELLINGS: dict[Callable[[Stream, Macros], Definitions], str] = {
    _new_command: "newcommand renewcommand DeclareRobustCommand newrobustcmd",
    _provide_command: "providecommand",
    _document_command: "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand",
    _def: "def gdef edef xdef",
    _let: "let",
    _operator: "DeclareMathOperator",
    _paired_delimiter: "DeclarePairedDelimiter",
    _paired_delimiter_with_body: "DeclarePairedDelimiterX",
    _environment: "newenvironment renewenvironment",
    _new_if: "newif",
}
DEFINERS = {f"\\{name}": read for read, names in _SPELLINGS.items() for name in names.split()}
DEFINER = re.compile(rf"\\(?:{'|'.join(name[1:] for name in DEFINERS)})(?![A-Za-z])")
