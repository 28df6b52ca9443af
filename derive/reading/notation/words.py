"""The names of several letters that a note types as if they were products: `RSS`, `\\Delta x`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from derive.syntax.spellings import INCREMENTS, LETTERS

_NOT_LETTERS = re.compile(
    r"\\(?:text\w*|math(?:rm|sf|it)|operatorname|label|tag|\w*ref|begin|end|mbox)\*?\{[^{}]*\}"
    r"|\\[a-zA-Z]+"
)
_RUN = re.compile("[A-Za-z]+")
_NEIGHBOURING_LETTERS = re.compile("[A-D]+|[a-d]+|[i-n]+|[u-z]+|[U-Z]+|(?:d[a-zA-Z])+")
_LIKE_A_WORD = re.compile("(?=.*[aeiou])(?:[A-Z][a-z]{2,})+[A-Z]*|[a-z]*[aeiou][a-z]{3,}")
_SUBJECT = re.compile(r"\s*([A-Za-z]{2,})(?:_\w|_\{[^{}]*\})?\s*(?:$|&?\s*=)")
_SYMBOL = "|".join([r"[A-Za-z]", *(re.escape(name) + r"(?![a-z])" for name in LETTERS)])
_STYLED = r"\\(?:mathbf|boldsymbol|bm|vec|mathrm|hat|bar|tilde)\b"
_INCREMENT = re.compile(
    rf"({'|'.join(map(re.escape, INCREMENTS))})(?![a-zA-Z])(?:\s*\{{?\s*({_SYMBOL}|{_STYLED}|\())?"
)
_BY_ITSELF = re.compile(r"(?:_\w|_\{[^{}]*\})?\s*(?:$|&?\s*=|\\to|\\rightarrow)")


def find_words(formulas: Iterable[str]) -> frozenset[str]:
    """The `words` that `scan` takes."""
    texts = list(formulas)
    return frozenset((*_names(texts), *_increments(texts)))


def _names(formulas: list[str]) -> Iterator[str]:
    """A run is a name if two of its letters hardly occur elsewhere. It is enough that they never
    stand alone if it is all capitals, is spelt like a word, or is what a formula defines."""
    runs = {run for text in formulas for run in _RUN.findall(_NOT_LETTERS.sub(" ", text))}
    subjects = {found[1] for found in map(_SUBJECT.match, formulas) if found}
    runs_with = Counter(char for run in runs for char in set(run))
    rare = {char for char, count in runs_with.items() if count < 3} - runs - {"d"}
    for run in runs:
        if len(run) < 2 or _NEIGHBOURING_LETTERS.fullmatch(run):
            continue
        never_alone = set(run) - runs - {"d"}
        if run.isupper() and never_alone == set(run):
            named = len(run) > 2 or run in subjects
        elif len(run) > 2 and (run in subjects or _LIKE_A_WORD.fullmatch(run)):
            named = len(never_alone) > (not run.isupper())
        else:
            named = False
        if named or (len(run) > 2 and len(rare & set(run)) > 1):
            yield run


def _increments(formulas: list[str]) -> Iterator[str]:
    """A sign that is never a value makes one name with any letter after it. One that may be a
    value does so with the letters that it somewhere stands with, and with nothing else."""
    alone: set[str] = set()
    pairs: set[str] = set()
    for text in formulas:
        for found in _INCREMENT.finditer(text):
            before, after = text[: found.start()].strip(), _BY_ITSELF.match(text, found.end())
            divides = before.endswith("}{") and text.startswith("}", found.end())
            if not found[2]:
                alone.add(found[1])
            elif divides or (after and (not before or before.endswith("_{"))):
                pairs.add(f"{found[1]} {found[2]}")
    yield from pairs
    paired = {pair.split()[0] for pair in pairs}
    yield from {r"\Delta", *paired} - alone
