"""Where formulas and theorems begin and end, in every format."""

from __future__ import annotations

import re

DISPLAY_ENVIRONMENTS = (
    "equation|align|alignat|flalign|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray"
)
TEXT_COMMANDS = r"\\(?:text[a-z]*|[mhf]box|intertext|shortintertext|tag)"

_THEOREMS = {
    "theorem": "thm theo",
    "lemma": "lem",
    "proposition": "prop prp",
    "corollary": "cor coro",
    "definition": "def defn dfn defi",
    "example": "exm exmp exa",
    "exercise": "exr exer",
    "remark": "rem rmk",
    "proof": "pf",
    "solution": "sol soln",
    "conjecture": "cnj",
    "claim": "",
    "fact": "",
    "assumption": "",
    "problem": "",
    "question": "",
    "answer": "",
}
THEOREM_NAMES = {short: name for name, rest in _THEOREMS.items() for short in [name, *rest.split()]}

_BRACED = re.compile(r"\{[^{}]*\}")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}[\s,.]")


def is_stray_dollar(body: str, after: str) -> bool:
    """Whether the `$` before `body` is a price or a slip, and the next one opens a formula.

    `after` is the character that follows that next `$`.
    """
    if body[:1].isdigit() and after.isdigit():
        return True
    if not body[-1:].isspace() or not after.strip(" \t\n.,;:)?!"):
        return False
    has_words = _WORD.search(_BRACED.sub("", body)) is not None
    return has_words or (not body[0].isspace() and (after.isalnum() or after == "\\"))
