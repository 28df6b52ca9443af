"""The algebra's knowledge of signs, remembered for one set of facts."""

from __future__ import annotations

from functools import cache, partial

from derive.algebra import is_nonnegative, is_positive, is_semidefinite
from derive.terms import Facts


class Signs:
    """Each question takes a term, and answers True only if that was shown."""

    def __init__(self, facts: Facts) -> None:
        self.positive = cache(partial(is_positive, facts=facts))
        self.nonnegative = cache(partial(is_nonnegative, facts=facts))
        self.semidefinite = cache(partial(is_semidefinite, facts=facts))
