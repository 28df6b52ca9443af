"""Why a term has no value at a point, and the budget that bounds the work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Failure(Exception):
    """The message is a reason for users."""


class Undefined(Failure):
    """No value here, but there may be one elsewhere. `culprits` are the symbols to draw again."""

    def __init__(self, reason: str, culprits: Iterable[str] = ()) -> None:
        super().__init__(reason)
        self.culprits = list(culprits)


class Rejected(Undefined):
    """The point breaks a fact."""

    def __init__(self, culprits: Iterable[str] = ()) -> None:
        super().__init__("no values were found that satisfy all the assumptions", culprits)


class NoValue(Undefined):
    """The mathematics has none here, as for the logarithm of a negative number."""


class Divergent(NoValue):
    def __init__(self) -> None:
        super().__init__("an integral or a series does not seem to converge")


class Imprecise(Undefined):
    """The balls are too wide to compare."""

    def __init__(self) -> None:
        super().__init__("the two sides could not be computed precisely enough")


class Unsupported(Failure):
    """No other point would do better."""


class Unmet(Unsupported):
    """A fact cannot be evaluated."""


class Intractable(Unsupported):
    """An integral, series, expectation or optimum whose value is out of reach."""


class Unbounded(Intractable):
    def __init__(self) -> None:
        super().__init__("an objective seems to have no optimum")


class Infinite(Intractable):
    """A limit is, with this sign."""

    def __init__(self, side: int) -> None:
        super().__init__("a limit seems to be infinite")
        self.side = side


class TooCostly(Intractable):
    def __init__(self) -> None:
        super().__init__("evaluating it would take more work than is allowed for one step")


class Budget:
    """Counts work, in units of about one operation on terms."""

    __slots__ = ("allowed", "left")

    def __init__(self, allowed: float) -> None:
        self.allowed = self.left = allowed

    @property
    def spent(self) -> float:
        return self.allowed - self.left

    def renew(self, allowed: float) -> None:
        self.allowed = self.left = allowed

    @contextmanager
    def part(self, most: float) -> Iterator[Budget]:
        """A smaller budget, which is paid for from this one."""
        part = Budget(min(most, self.left))
        try:
            yield part
        finally:
            self.left -= part.spent

    def spend(self, work: float) -> None:
        if work > self.left:
            raise TooCostly
        self.left -= work

    def require(self, work: float) -> None:
        """Fail now, at no cost, if this much work could not be finished."""
        if work > self.left:
            raise TooCostly
