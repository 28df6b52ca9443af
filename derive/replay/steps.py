"""The function that replays one step."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive.algebra import Proof
from derive.judge.trials import Trial
from derive.judge.verdict import Finding
from derive.replay.code import Unwritable
from derive.replay.scope import Scope
from derive.terms import ONE, Facts, Term, call, contains, free_symbols, shape, subterms


def step_lines(finding: Finding) -> Iterator[str]:
    if not (trial := finding.failure.fullest if finding.failure else finding.trial):
        raise Unwritable("the shapes of its sides do not fit")
    claim = trial.form.proposition
    conditions = trial.evidence.conditions if isinstance(trial.evidence, Proof) else ()
    conditions += tuple(_real_roots(claim, Facts(trial.form.known))) if trial.confirmed else ()
    scope = Scope([claim], [*trial.form.known, *conditions], _counterexample(trial))
    yield from scope.opening()
    helper, arguments, options = "equal", ["left", "right"], ""
    if claim.op == "implies":
        premise, claim, *unknowns = claim.args
        yield f"premise = {scope.source(premise)}"
        scope.doubt = scope.doubt or "the premise may have other solutions"
        helper, arguments = "follows", ["premise", *arguments]
        options = f", unknowns=[{', '.join(map(scope.source, unknowns))}]"
    if claim.op in ("proportional", "offset") and not any(map(shape, claim.args[:2])):
        helper = "proportional" if claim.op == "proportional" else "constant"
        arguments = arguments if claim.op == "proportional" else ["left - right"]
        arguments.append(f"[{', '.join(map(scope.source, claim.args[2:]))}]")
        sides = claim.args[:2]
    elif claim.op == "=":
        sides = claim.args
    else:
        sides = call("indicator", claim), ONE
        options += ", count=12"
    yield f"left = {scope.source(sides[0])}"
    yield f"right = {scope.source(sides[1])}"
    if start := scope.start():
        options += f", start={{{start}}}"
    options += f', doubt="{scope.doubt}"' * bool(scope.doubt)
    yield f"return {helper}({', '.join(arguments)}, given{options})"


def _real_roots(claim: Term, facts: Facts) -> Iterator[Term]:
    """A step is confirmed where its roots are real. SymPy would go on through complex numbers."""
    powers = (p for p in subterms(claim) if p.op == "pow" and contains(p.args[1], "div"))
    roots = (part for part in subterms(claim) if part.op == "sqrt")
    for base in dict.fromkeys(part.args[0] for part in (*roots, *powers)):
        symbols = free_symbols(base)
        unsigned = any(not s.shape and not facts.domains[n].lower for n, s in symbols.items())
        if unsigned and not shape(base) and symbols.keys() <= free_symbols(claim).keys():
            yield call("<", 0, base)


def _counterexample(trial: Trial) -> dict[str, Fraction]:
    """The sizes and scalars at which derive saw the step fail, as it may do so nowhere else."""
    found = {}
    for name, text in trial.point.counterexample().values.items() if trial.point else ():
        with suppress(ValueError):
            found[name] = Fraction(text)
    return found
