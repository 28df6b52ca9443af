"""Take a formula apart and spell it anew, from the tables of safe commands alone."""

from __future__ import annotations

from collections.abc import Mapping

from derive.render.report.maths import layouts, signs, words
from derive.render.report.maths.atoms import Atom
from derive.render.report.maths.mathml import Untypeset
from derive.render.report.maths.reader import Reader

MAX_LENGTH = 20_000

_HANDLERS = {
    token: handler
    for table in (signs.HANDLERS, layouts.HANDLERS, words.HANDLERS)
    for handler, tokens in table.items()
    for token in tokens
}


def parse(text: str, numbers: Mapping[str, str]) -> list[Atom]:
    """The atoms of a formula. `numbers` has each label's equation number. Raises Untypeset."""
    if len(text) > MAX_LENGTH:
        raise Untypeset("the formula is too long")
    return Reader(text, numbers, _HANDLERS).sequence("")
