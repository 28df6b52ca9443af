"""Know a step again after it has moved, or its spelling has changed."""

from __future__ import annotations

import re
from functools import lru_cache

from derive.notes.tokens import tokenize
from derive.results import Region, Step

_STYLE = r"""
    \left \right \middle \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl \Biggr
    \, \; \: \! ~ & \\ \quad \qquad \limits \nolimits \displaystyle \textstyle \nonumber \notag
    \mathbf \boldsymbol \bm \pmb \vec \bf \mathrm \rm \mathsf \mathit \mathbb \mathcal \mathscr
    \operatorname \text \textrm \textbf \mathop \mathbin \mathrel
"""
_SYNONYMS = r"""
    \epsilon \varepsilon; \phi \varphi; \theta \vartheta; \rho \varrho; \frac \dfrac \tfrac \cfrac;
    \binom \dbinom \tbinom; \le \leq \leqslant; \ge \geq \geqslant; T \top \intercal; \log \ln;
    | \mid \vert \lvert \rvert; \| \Vert \lVert \rVert; \hat \widehat; \bar \overline; * \ast;
    \tilde \widetilde; \dots \ldots \cdots; \cdot \times; \to \rightarrow; \{ \lbrace; \} \rbrace;
    \implies \Rightarrow \Longrightarrow; \iff \Leftrightarrow \Longleftrightarrow;
    \begin{pmatrix} \begin{bmatrix}; \end{pmatrix} \end{bmatrix}
"""
_PLAIN = dict.fromkeys([*_STYLE.split(), "\\ "], "") | {
    spelling: row.split()[0] for row in _SYNONYMS.split(";") for spelling in row.split()
}
_NEEDLESS_BRACES = re.compile(r"(?<!\S)\{ (\S+ )?\}(?!\S)")


@lru_cache(maxsize=4096)
def signs(latex: str) -> tuple[str, ...]:
    """A formula's signs, without fonts, sizes and spaces, and with one spelling for each."""
    texts = (_PLAIN.get(token.text, token.text) for token in tokenize(latex))
    line = " ".join(text if text[:1] == "\\" else " ".join(text) for text in texts)
    line, count = " ".join(line.split()), 1
    while count:
        line, count = _NEEDLESS_BRACES.subn(r"\1", line)
        line = " ".join(line.split())
    return tuple(line.split())


def as_typed(step: Step, lines: list[str]) -> str:
    """A step as its file has it. That stays the same whatever happens to its macros."""
    left = _excerpt(step.left_region, lines) if step.left_region else step.left
    return " ".join(f"{left} {_excerpt(step, lines)}".split())


def _excerpt(region: Region, lines: list[str]) -> str:
    rows = lines[region.line - 1 : region.end_line]
    rows[-1] = rows[-1][: region.end_column - 1]
    return " ".join(rows)[region.column - 1 :]
