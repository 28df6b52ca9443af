"""The way out of a formula that cannot be read."""

from __future__ import annotations

from derive.syntax import Atom


class Unreadable(Exception):
    """The message is the cause, for users."""

    @classmethod
    def at(cls, atom: Atom) -> Unreadable:
        if atom.kind == "text":
            return cls(f'the words "{atom.text[:30]}" stand inside an expression')
        if atom.sign in ("(", ")", "[", "]", "|", r"\|", r"\{", r"\}"):
            return cls(f"the bracket ${atom.text}$ has no partner")
        if atom.kind == "unknown":
            known = " " in atom.text
            return cls(
                f"derive does not read {atom.text}" if known else f"`{atom.text}` is unknown"
            )
        return cls(f"${atom.text}$ is not read in this place")
