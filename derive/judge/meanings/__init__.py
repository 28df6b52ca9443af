"""What a relation sign may assert: an identity, one up to a constant, or an expansion."""

from derive.judge.meanings.constants import up_to
from derive.judge.meanings.expansions import has_order_term
from derive.judge.meanings.meaning import Meaning
from derive.judge.meanings.signs import EQUALS, meanings

__all__ = ["EQUALS", "Meaning", "has_order_term", "meanings", "up_to"]
