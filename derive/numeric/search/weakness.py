"""Agreement that says nothing, as all its points were of one special kind."""

from __future__ import annotations

from derive.numeric.numbers.arrays import entries, magnitude, sizes_of
from derive.numeric.numbers.scalars import is_nil
from derive.numeric.search.trials import Question, Trial
from derive.terms import ZERO, free_symbols, name_of, operators_in, subterms
from derive.terms.kinds import spelling
from derive.terms.operators import AVERAGES

NEGLIGIBLE = 1e-20


def weakness(question: Question, agreed: list[Trial]) -> str:
    """Why these points show nothing. Empty if they do."""
    if name := _empty_array(agreed):
        return f"it could be evaluated only where all of ${name}$ is zero"
    if _compares_waves(question) and all(map(_vanishes, agreed)):
        return "both sides were zero at every point, but may differ at equal frequencies"
    if name := _idle_condition(question):
        return f"nothing says how the distribution changes with the value of ${name}$"
    return ""


def _idle_condition(question: Question) -> str:
    """In E[Y | D = 1], an unnamed law of Y is drawn once for all values of D."""
    facts = question.survey.facts
    for part in subterms(question.conclusion):
        if part.op != "at" or facts.has(name := name_of(part.args[0]), "random"):
            continue
        for moment in (inner for inner in subterms(part) if inner.op in AVERAGES):
            unnamed = (x for x in free_symbols(moment) if x not in facts.laws)
            if part.args[0] in moment.args[1:] and any(facts.has(x, "random") for x in unnamed):
                return spelling(name)
    return ""


def _empty_array(agreed: list[Trial]) -> str:
    """One that was drawn again until a side had a value."""

    def is_empty(trial: Trial, name: str) -> bool:
        value = trial.point.values.get(name)
        return value is not None and bool(sizes_of(value)) and all(map(is_nil, entries(value)))

    redrawn = sorted({name for trial in agreed for name in trial.point.plan.redrawn})
    return next((name for name in redrawn if all(is_empty(trial, name) for trial in agreed)), "")


def _compares_waves(question: Question) -> bool:
    operators, survey = operators_in(question.conclusion), question.survey
    totals_waves = operators & {"integral", "sum"} and operators & {"sin", "cos"}
    counts = any(map(survey.is_whole, survey.symbols))
    return bool(totals_waves) and counts and ZERO not in question.conclusion.args


def _vanishes(trial: Trial) -> bool:
    left = trial.comparison.left
    return left is not None and magnitude(left) < NEGLIGIBLE
