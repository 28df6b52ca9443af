"""From obligations to verdicts, blame and repairs.

proceeding  goes through a note in order
trials      asks the engines, through `evidence`, about each form of a goal
failures    what can be learnt about a step that fails, with `repairs`
doubts      what stands between a failure and a refutation
verdict     the only module that makes verdicts
safety      which repairs the note bears out
steps       puts findings into words
"""

from derive.judge.evidence import forget
from derive.judge.steps import findings, judge, rule_on

__all__ = ["findings", "forget", "judge", "rule_on"]
