"""What a step asserts, and what it may rest on. Meaning comes before truth: no engine is called.

obligation    a step's goal, with the hypotheses that it may use
purposes      whether it is meant to hold, or defines or imposes something
signs         the goal of each sign; `constants`, `rounding`, `expansions` and `distributions`
              give the loose signs their exact meanings
consequences  that it follows from an earlier equation; `likelihoods`, from the model
forms         a goal as the engines get it, with few definitions put in or with all
possible      hypotheses that the note may have meant
residual      what is left of a step when what its sides share is cancelled
"""

from derive.obligations.obligation import Obligation, obligation_of

__all__ = ["Obligation", "obligation_of"]
