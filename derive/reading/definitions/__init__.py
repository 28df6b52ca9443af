"""Definitions as rewrite rules: what can be defined, and when a rule applies."""

from derive.reading.definitions.heads import (
    NORMALISER,
    is_head,
    is_name,
    is_normalised,
    key_of,
    labels,
    outcomes_by_label,
    solved_for_head,
    up_to_a_factor,
    values_of,
    variables_of,
)
from derive.reading.definitions.rules import Definitions, Option, Rule, Standing

__all__ = [
    "NORMALISER",
    "Definitions",
    "Option",
    "Rule",
    "Standing",
    "is_head",
    "is_name",
    "is_normalised",
    "key_of",
    "labels",
    "outcomes_by_label",
    "solved_for_head",
    "up_to_a_factor",
    "values_of",
    "variables_of",
]
