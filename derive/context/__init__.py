"""What is known at each place in a note. Nothing here calls an engine.

hypotheses  a fact or definition, with its source, scope and strength
context     those in force at one place; `learning` makes the next context
heads       what can be defined; `matching` and `binding` apply a definition to a use
unfolding   puts definitions in; `densities`, `factors` and `derivatives` spell out notation
relevance   the facts that bear on a proposition
conventions what goes without saying
"""
