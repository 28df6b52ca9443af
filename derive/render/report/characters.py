"""TeX's symbols, accents and numerals as characters."""

from __future__ import annotations

import logging
import re
from functools import lru_cache
from string import ascii_lowercase

from pylatexenc.latex2text import LatexNodes2Text

ACCENT = re.compile(r"\\[`'^~=\".Hcuvrkdb]")
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")

logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # it warns of each command that it drops


@lru_cache(maxsize=4096)
def to_text(source: str) -> str:
    try:
        return str(LatexNodes2Text().latex_to_text(source))
    except (LookupError, AttributeError, TypeError, ValueError):  # a command lacks its arguments
        return ""


def numeral(number: int, style: str) -> str:
    """`style` is how 1 is written: 1, a, A, i or I. A number beyond its range has digits."""
    text = str(number)
    if style in ("a", "A") and 0 < number <= len(ascii_lowercase):
        text = ascii_lowercase[number - 1]
    elif style in ("i", "I") and 0 < number < 40:
        text = "x" * (number // 10) + _ROMAN[number % 10]
    return text.upper() if style.isupper() else text
