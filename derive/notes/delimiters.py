"""Where formulas, theorems and front matter begin and end, in every format."""

from __future__ import annotations

import re

DISPLAY_ENVIRONMENTS = (
    "equation|align|alignat|flalign|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray"
    "|empheq|xalignat"
)
TEXT_COMMANDS = r"\\(?:text[a-z]*|[mhf]box|intertext|shortintertext|tag)"
MATHS_ONLY = re.compile(r"\\(?:d?frac|sum|prod|int|sqrt|left)(?![A-Za-z])")
FRONT_MATTER = re.compile(
    r"""\s*---[ \t]*\n (?=(?:\s*\#.*\n)*+\s*["']?[\w-]+["']?[ ]?:\s)
    (?:(?!\$\$|\\\[|\\begin\{).*\n)*? (?:---|\.\.\.)[ \t]*(?=\n|\Z)""",
    re.VERBOSE,
)

_THEOREMS = {
    "theorem": "thm theo",
    "lemma": "lem",
    "proposition": "prop prp",
    "corollary": "cor coro",
    "definition": "def defn dfn defi",
    "example": "eg exm exmp exa examples",
    "exercise": "exr exer exercises",
    "remark": "rem rmk",
    "proof": "pf",
    "solution": "sol soln solutions",
    "conjecture": "cnj",
    "claim": "",
    "fact": "",
    "assumption": "",
    "problem": "prob problems",
    "question": "",
    "answer": "ans",
    "axiom": "",
    "criterion": "",
    "derivation": "",
    "hypothesis": "hyp",
    "observation": "",
    "property": "",
    "task": "",
}
THEOREM_NAMES = {short: name for name, rest in _THEOREMS.items() for short in [name, *rest.split()]}

_BRACED = re.compile(r"\{[^{}]*\}")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}[\s,.]")


def theorem_name(word: str) -> str | None:
    """The kind of theorem that an environment, class or label such as `thm-main` stands for."""
    return THEOREM_NAMES.get(re.split(r"[^a-z]", word.lower(), maxsplit=1)[0])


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
