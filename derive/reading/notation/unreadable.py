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
            return Garbled(f"the bracket ${atom.text}$ has no partner")
        if atom.kind == "unknown":
            if " " in atom.text or atom.text.startswith(r"\begin"):  # its contents are not kept
                return Garbled(f"derive does not read {atom.text}")
            return cls(f"`{atom.text}` is unknown")
        return cls(f"${atom.text}$ is not read in this place")


class Garbled(Unreadable):
    """The piece is no whole expression, so it need not even equal itself: nothing stands for it."""
