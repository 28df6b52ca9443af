"""The two ways in which an ask ends without a result."""


class Unsolved(Exception):
    """No method goes further. The message is a sentence that says why."""


class Malformed(Exception):
    """The ask cannot be understood, or lacks a part of its model."""
