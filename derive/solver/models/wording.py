"""Words that say more of a model than its formulas do. They can only stop a result, or allow an
assumption that the working then states."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from derive.notes import Block, Note
from derive.reading.lexicon.cues import cue

_INDEPENDENT = cue(r"(?<!not )(?<!linearly )independen\w+|i\.?i\.?d|mean[- ]field|factori[sz]es")
_DEPENDENT = cue(
    r"(?<!not )(?:auto|serially )?correlat(?:ed|ions?)|without replacement|not independent"
    r"|(?<!not )dependen(?:t(?! variable| on)|ce)|exchangeable|markov|random walk|clustered"
)
_RESTRICTED = cue(
    r"(?:cannot|can't|can never|must(?: not)?|may not|never|is known to)"
    r" (?:be (?:\w+ )?(?:negative|positive|non-?negative|\w+er than|less|more|above|below|between)"
    r"|exceed|fall|lie|sum|add up|stay)|unit (?:interval|ball|dis[ck]|sphere|circle|square|simplex)"
    r"|(?:restricted|constrained|confined|limited) to|bounded (?:above|below|by)|non-?negative"
    r"|at (?:most|least) (?:zero|a half|\d+)|(?:lies?|is) between|positive (?:axis|orthant)"
)
_HIDDEN = cue(r"latent|hidden|unobserved|not observed")
_IMPOSED = cue(r"subject to|s\.t\.|constraint")
_SENTENCE_END = re.compile(r"(?<!i\.i\.d)(?<!s\.t)(?<!i\.e)(?<!e\.g)[.?!](?=\s+[A-Z]|\s*$)")
_LETTER = re.compile(r"\\[A-Za-z]+|[A-Za-z]")
_ACCENT = re.compile(r"\\(?:hat|bar|tilde|math\w+|boldsymbol)(?![a-z])")
_BOUND = re.compile(r"[<>≤≥]|\\(?:[lg]eq?|[lg]t|in)(?![a-z])")


class _Sentence(NamedTuple):
    words: str
    formulas: str
    starts: tuple[int, ...]  # of the formulas, each of which has a § in the words

    def names(self, name: str) -> bool:
        return not {*_LETTER.findall(self.formulas)}.isdisjoint(_stem(name))


def _stem(name: str) -> list[str]:
    return _LETTER.findall(_ACCENT.sub("", name))[:1]


def _sentences(note: Note, blocks: Collection[Block]) -> Iterator[_Sentence]:
    words = formulas = ""
    starts: tuple[int, ...] = ()
    for block in blocks:
        text = note.text[block.start : block.end]
        if block.kind in ("inline", "display"):
            words, formulas = words + "§", f"{formulas} §{text}"
            starts += (block.start,)
        *finished, rest = (
            _SENTENCE_END.split(text.replace("§", " ")) if block.kind == "prose" else [""]
        )
        for ending in finished or [""] * (block.kind == "break"):
            yield _Sentence(" ".join((words + ending).split()), formulas, starts)
            words, formulas, starts = "", "", ()
        words += rest
    yield _Sentence(words, formulas, starts)


class Wording:
    """The sentences between the last heading and an ask."""

    def __init__(self, note: Note, ask: Block) -> None:
        before = [block for block in note.blocks if block.end <= ask.start]
        start = max((i for i, block in enumerate(before) if block.kind == "heading"), default=0)
        self._sentences = list(_sentences(note, before[start:]))

    def _about(self, name: str) -> list[_Sentence]:
        """A sentence without formulas may be about anything."""
        return [s for s in self._sentences if not s.formulas or s.names(name)]

    def says_independent(self, name: str) -> bool:
        return any(_INDEPENDENT.search(sentence.words) for sentence in self._about(name))

    def dependence(self, name: str) -> str | None:
        """The words that call a variable dependent, if none call it independent."""
        found = (_DEPENDENT.search(sentence.words) for sentence in self._about(name))
        words = next(filter(None, found), None)
        return words[0] if words and not self.says_independent(name) else None

    def restriction(self, name: str) -> str | None:
        """The words that restrict a variable, in a sentence that has no formula for that."""
        unspelled = (s.words for s in self._about(name) if not _BOUND.search(s.formulas))
        return next((found[0] for found in map(_RESTRICTED.search, unspelled) if found), None)

    def is_hidden(self, name: str) -> bool:
        """Whether the first formula after a word such as "latent" starts with this variable."""
        for sentence in self._sentences:
            if found := _HIDDEN.search(sentence.words):
                place = sentence.words.count("§", 0, found.start())
                formulas = sentence.formulas.split("§")[1:]
                if formulas and _stem(formulas[min(place, len(formulas) - 1)]) == _stem(name):
                    return True
        return False

    def has_origin(self, name: str) -> bool:
        """Whether a formula has the member of this family with the number zero."""
        member = re.compile(re.escape(name) + r"\}?_\{?0")
        return any(member.search(sentence.formulas) for sentence in self._sentences)

    def imposes(self, position: int) -> bool:
        """Whether the words before the formula at this position call it a constraint."""
        leads = (
            "§".join(sentence.words.split("§")[: place + 1])
            for sentence in self._sentences
            for place, start in enumerate(sentence.starts)
            if start <= position
        )
        return bool(_IMPOSED.search(["", *leads][-1]))
