"""From prose and syntax trees to claims, each with its facts and its plausible readings."""

from derive.reading.asks import Ask, asks
from derive.reading.document import read

__all__ = ["Ask", "asks", "read"]
