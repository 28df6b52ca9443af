"""From prose and syntax trees to passages of facts and claims."""

from derive.reading.document import read

__all__ = ["read"]
