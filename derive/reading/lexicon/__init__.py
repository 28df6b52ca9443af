"""All the words that derive knows. They only propose roles and hypotheses.

No list of words is ever whole, so one that is missing may weaken a verdict but must never make it
wrong: a step is refuted for its form or for words that were read, and never for want of a cue.

    cues        what a formula is for
    words       what a description says of a symbol
    properties  what a sentence suggests without naming a symbol, and the words that say nothing
"""
