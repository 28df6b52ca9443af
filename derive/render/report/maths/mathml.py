"""LaTeX to MathML, through math-core."""

from __future__ import annotations

import html
import re
from functools import cache, lru_cache

from math_core import LatexError, LatexToMathML

from derive.render.report.maths.commands import SYMBOLS

# Our own commands: for the part of a step that is wrong, and for a command that is not known.
FAULTY, UNREAD = r"\faulty", r"\unread"
_CLASSES = {"FA0170": "faulty", "FA0171": "unread"}  # math-core writes colours, and no classes
_CONVERTER = LatexToMathML(
    macros={
        "faulty": r"{\color[HTML]{FA0170}#1}",
        "unread": r"{\color[HTML]{FA0171}\backslash\mathtt{#1}}",
    },
    allow_unreliable_rendering=True,
    fancy_error=False,
)


class Untypeset(Exception):
    """A formula is malformed."""


@lru_cache(maxsize=4096)
def mathml(tex: str, display: bool = False) -> str:
    """A `math` element that stands in a line of text. Raises Untypeset."""
    try:
        element = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise Untypeset(str(error)) from None
    for colour, name in _CLASSES.items():
        element = element.replace(f'style="color:#{colour};"', f'class="{name}"')
    return element.replace(' display="block"', ' displaystyle="true"', 1)


@lru_cache(maxsize=1024)
def shown_by(command: str) -> str | None:
    """The symbol or function name that math-core shows for a command without arguments."""
    try:
        tokens = re.findall(r"<(m[ion]|mtext)\b[^>]*>([^<]*)", mathml(command))
    except Untypeset:
        return None
    return html.unescape(tokens[0][1]).strip("\ufe00\ufe01") if len(tokens) == 1 else None


@cache
def commands_by_character() -> dict[str, str]:
    r"""`\alpha` for α, and so on for each symbol that is one character."""
    commands = sorted(SYMBOLS, key=lambda name: (len(name), name), reverse=True)
    shown = {html.unescape(re.sub("<[^>]*>", "", mathml(name))): name for name in commands}
    return {sign: name for sign, name in shown.items() if len(sign) == 1 and not sign.isascii()}
