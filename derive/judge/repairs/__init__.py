"""Find a small edit that makes a failing step hold, in the author's own notation."""

from derive.judge.repairs.carrying import carried
from derive.judge.repairs.kinds import ALL_KINDS, COMMONEST, SUREST, SWAPS, TELLING, VARIANTS
from derive.judge.repairs.search import PAIRED, Repair, Repairer

__all__ = [
    "ALL_KINDS",
    "COMMONEST",
    "PAIRED",
    "SUREST",
    "SWAPS",
    "TELLING",
    "VARIANTS",
    "Repair",
    "Repairer",
    "carried",
]
