"""Properties that prose suggests or denies in passing, as "by independence" does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from derive.reading.lexicon import cues, words
from derive.reading.lexicon.cues import cue

Property: TypeAlias = Literal[
    "independent",
    "uncorrelated",
    "zero mean",
    "centred",
    "disjoint",
    "symmetric",
    "commuting",
    "orthogonal",
    "idempotent",
    "unit length",
    "sum to one",
    "held fixed",
    "convex",
    "concave",
]

NAMES: dict[Property, re.Pattern[str]] = {
    "independent": cue(r"(?:in)?depend[ea]n(?:ce|(?:t|tly)(?! of| on| variable))|i\.?i\.?d"),
    "uncorrelated": cue(r"(?:un)?correlated(?! with)"),
    "zero mean": cue(r"zero[- ]mean|mean[- ]zero|no bias"),
    "centred": cue(r"cent(?:e?re|ere)d"),
    "disjoint": cue(r"disj(?:oint|unkt|unt)\w*|mutually exclusive|incompatible"),
    "symmetric": cue(r"symmetr(?:ic|y)"),
    "commuting": cue(r"commut(?!e with)\w+"),
    "orthogonal": cue(r"orth?o(?:gonal(?! proj| col| row)|normal)\w*|perpendicular\w*"),
    "idempotent": cue(r"idempoten\w+|projection matri\w+|hat matrix"),
    "unit length": cue(r"unit (?:length|norm|vectors?)"),
    "sum to one": cue(r"(?:sums?|adds?)(?: up)? to (?:one|1)"),
    "convex": cue(r"convex(?! (?:set|combination|hull|cone|domain))"),
    "concave": cue(r"concave"),
    "held fixed": cue(r"(?:h[eo]ld|ke[ep]+t?)\w*(?: \S+)? (?:fixed|constant)|no gradient"),
}
_OPPOSITES = cue(r"depend[ea]n(?:ce|t|tly)|correlated")
_DENIES = cue(
    r"not|\w+n't|cannot|no(?! bias| gradient)|never|without|whether|neither|drop\w*|absence|lack"
    r"|regardless"
)
_CLAUSE_END = re.compile(r"[,;:]|\b(?:but|so|then)\b")
_WORD = re.compile(r"[^\W\d]+(?:'\w+)?")

# Words that say nothing about what a symbol can be.
COMMON = cue(
    r"an?|the|this|that|these|those|it|its|they|them|their|we|us|our|let|let's|be|is|are|was|were"
    r"|has|have|and|or|but|of|in|on|to|for|with|by|from|at|as|into|out|up|over|about|both|all|any"
    r"|each|every|some|two|three|can|may|must|will|now|also|again|still|here|above|below|first|next"
    r"|finally|which|where|when|if|such|same|way|general|note|recall|remember|see|use[sd]?|using"
    r"|need|want|simply|just|exactly|directly|however|fixed|given|finite|square|dimensional|values?"
    r"|numbers?|scalars?|vectors?|matri(?:x|ces)|constants?|variables?|functions?|entr(?:y|ies)"
    r"|terms?|sums?|products?|factors?|order|rule|chain|identity|formula|result|equation|following"
    r"|derivatives?|gradient|integral|trace|transpose|inverse|determinant|logarithms?|expectation"
    r"|mean|variances?|covariance|moments?|error|spread|squared?|returns?|weights?|full|assumed?"
    r"|(?:multipl|simplif|appl)(?:y|ies|ying)|(?:expand|reorder|collect|add|subtract|group)(?:s|ing)?"
    r"|(?:differentiat|integrat|substitut|rearrang|factori[sz]|comput|divid|tak)(?:e|es|ing)"
    r"|necessarily|sides?|labels?|linear|mutually|jointly|strictly|well"
)


def suggested(text: str) -> Iterator[tuple[Property, bool]]:
    """Each property that the text names, with whether it affirms it. One with a qualifier that we
    do not know, as in "pairwise independent", is as good as denied."""
    for name, pattern in NAMES.items():
        for found in pattern.finditer(text):
            yield name, is_affirmed(text, found) and not _OPPOSITES.fullmatch(found[0])


def is_affirmed(text: str, found: re.Match[str]) -> bool:
    """Whether nothing in its clause denies or qualifies a word."""
    clause = _CLAUSE_END.split(text[: found.start()])[-1]
    return not (is_hedged(clause) or _QUALIFIES.search(clause) or _UNDOES.match(text, found.end()))


def affirms(pattern: re.Pattern[str], *texts: str) -> bool:
    return any(is_affirmed(text, found) for text in texts for found in pattern.finditer(text))


def is_hedged(text: str) -> bool:
    return bool(_DENIES.search(_CLAUSE_END.split(text)[-1]))


_QUALIFIES = re.compile(
    r"\b(?!(?:mutual|joint|strict|statistical|stochastical|identical|normal|clear)ly)"
    r"(?:\w+ly|\w+wise|from|or|almost|skew|anti|non|semi|quasi|pseudo|block|false|half(?: an?)?"
    r"|log|effective|(?:change|difference) in|unnormali[sz]ed|(?:product|multiple) of(?: an?)?"
    r"|the (?:former|latter|first|second|last)(?: is| being)?(?: an?)?"
    r"|(?:one|some|either|none) of (?:which|them) (?:is|are)(?: an?)?"
    r"|whose (?!entr|elem|compon|row|col)\w+ (?:is|are))[ -]$"
)
_UNDOES = re.compile(r" (?:or|(?:is|does) not|fails)\b")


def is_read_whole(text: str) -> bool:
    """Whether we know every word."""
    for known in (*words.ADJECTIVES, *words.PROPERTIES, *words.RELATIONSHIPS, *_OTHERS):
        text = known.sub(" ", text)
    return not _WORD.search(text)


_OTHERS = (
    words.INDEPENDENT,
    cues.ROLES["conclude"],
    cue(r"suppose|assume|define|write|consider|not|no|neither|longer"),
    COMMON,
)
