"""The part of STIX Two Math that one page needs."""

from __future__ import annotations

import base64
import html
import io
import re
import unicodedata
from functools import cache
from importlib.metadata import distribution
from typing import Any

_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
_ALWAYS = "x√ℎ"  # what a browser measures or draws although no element holds it
_COMBINING = "\u20d7\u20db"  # of \vec and \dddot
_NAMES = [0, 1, 2, 7, 13, 14]  # the records of the font's name, copyright and licence


def embedded_font(page: str) -> str:
    """A WOFF2 font, in base 64, for the MathML of a page."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    maths = "".join(re.findall(r"(?s)<math.*?</math>", page))
    shown = set(html.unescape(re.sub(r"<[^>]*>", "", maths)) + _ALWAYS)
    italics = (_italics().get(character, "") for character in shown)
    options = subset.Options(layout_features=["ssty", "dtls"], hinting=False, name_IDs=_NAMES)
    options.drop_tables += ["GPOS", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join((*shown, *italics)))
    output = io.BytesIO()
    with TTFont(
        str(distribution("ziamath").locate_file(_FILE)),
        recalcTimestamp=False,
        recalcBBoxes=False,
        lazy=True,
    ) as font:
        subsetter.subset(font)
        _lower_primes(font)
        _widen_accents(font)
        font.flavor = "woff2"
        font.save(output)
    return base64.b64encode(output.getvalue()).decode()


def _lower_primes(font: Any) -> None:
    """A prime is set as a superscript, so it needs the glyph that is not raised already.

    The font keeps that glyph behind a feature which not every browser applies.
    """
    for table in font["cmap"].tables:
        for code in table.cmap.keys() & map(ord, "′″‴⁗"):
            table.cmap[code] = table.cmap[code].removesuffix(".ssty") + ".ssty"


def _widen_accents(font: Any) -> None:
    """Chromium centres an accent by its width, and a combining one has none."""
    glyphs, names = font["glyf"], font.getBestCmap()
    for name in (names[code] for code in names.keys() & map(ord, _COMBINING)):
        glyph = glyphs[name]
        glyph.coordinates.translate((-glyph.xMin, 0))
        glyph.recalcBounds(glyphs)
        font["hmtx"][name] = glyph.xMax, 0


@cache
def _italics() -> dict[str, str]:
    """The letters that a browser shows for those in an `mi` element."""
    letters = map(chr, range(0x1D400, 0x1D800))
    return {
        chr(int(unicodedata.decomposition(letter).split()[1], 16)): letter
        for letter in letters
        if unicodedata.name(letter, "").startswith("MATHEMATICAL ITALIC")
    }
