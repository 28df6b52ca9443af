"""Take a formula apart and spell it anew, from the tables of safe commands alone."""

from __future__ import annotations

from collections.abc import Mapping

from derive.render.report.maths import commands, layouts, signs, words
from derive.render.report.maths.atoms import Atom
from derive.render.report.maths.mathml import Untypeset, shown_by
from derive.render.report.maths.reader import Reader

MAX_LENGTH = 20_000

_HANDLERS = {
    token: handler
    for table in (signs.HANDLERS, layouts.HANDLERS, words.HANDLERS)
    for handler, tokens in table.items()
    for token in tokens
}


def is_known(command: str) -> bool:
    """Whether a formula shows more of it than its name."""
    tables = _HANDLERS, commands.ALIASES, commands.INFIXES, (r"\right", r"\end", r"\of")
    return any(command in table for table in tables) or shown_by(command) is not None


def parse(text: str, numbers: Mapping[str, str]) -> list[Atom]:
    """The atoms of a formula. `numbers` has each label's equation number. Raises Untypeset."""
    if len(text) > MAX_LENGTH:
        raise Untypeset("the formula is too long")
    return Reader(text, numbers, _HANDLERS).sequence("")
