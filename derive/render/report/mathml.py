"""LaTeX to MathML, through math-core."""

from __future__ import annotations

import html
import re
from functools import cache, lru_cache

from math_core import LatexError, LatexToMathML

from derive.render.report.commands import SYMBOLS

FAULTY = r"\faulty"  # our own command for the part of a step that is wrong
_FAULT_COLOUR = "FA0170"  # math-core writes no classes, so this colour stands for one
_CONVERTER = LatexToMathML(
    macros={FAULTY[1:]: rf"{{\color[HTML]{{{_FAULT_COLOUR}}}#1}}"},
    allow_unreliable_rendering=True,
    fancy_error=False,
)


class Untypeset(Exception):
    """A formula is malformed, or holds a command that is not known to be safe."""


@lru_cache(maxsize=4096)
def mathml(tex: str, display: bool = False) -> str:
    """A `math` element that stands in a line of text. Raises Untypeset."""
    try:
        element = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise Untypeset(str(error)) from None
    element = re.sub(rf'(?i)style="color: ?#{_FAULT_COLOUR};?"', 'class="faulty"', element)
    return element.replace(' display="block"', ' displaystyle="true"', 1)


@cache
def commands_by_character() -> dict[str, str]:
    r"""`\alpha` for α, and so on for each symbol that is one character."""
    commands = sorted(SYMBOLS, key=lambda name: (len(name), name), reverse=True)
    shown = {html.unescape(re.sub("<[^>]*>", "", mathml(name))): name for name in commands}
    return {sign: name for sign, name in shown.items() if len(sign) == 1 and not sign.isascii()}
