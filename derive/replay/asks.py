"""The function that derives the result of one ask, from its model alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from derive.replay.code import Unwritable
from derive.replay.scope import Scope
from derive.solver import Derivation
from derive.solver.checks import without_chance
from derive.solver.solution import Problem
from derive.terms import Sym, Term


def derivation_lines(derivation: Derivation) -> Iterator[str]:
    if not derivation.results:
        raise Unwritable("derive gives no result")
    results, problem = derivation.results, derivation.problem
    facts = next(iter(results.values())).facts
    conditions = [condition for result in results.values() for condition in result.conditions]
    if not problem:
        yield from _values(
            {derivation.asked[k]: results[k].term for k in results},
            [*facts.propositions, *conditions],
        )
        return
    targets = problem.parameters or derivation.asked
    answer = {targets[key]: result.term for key, result in results.items() if key in targets}
    terms = [problem.objective, *problem.constraints, *answer, *answer.values()]
    sizes = [size for unknown in problem.unknowns for size in unknown.shape]
    known = [*without_chance(facts).propositions, *([] if problem.posterior else conditions)]
    scope = Scope([*terms, *filter(None, [problem.posterior])], known, small=sizes)
    yield from scope.opening()
    yield from _answer(scope, answer)
    yield from (
        _posterior(scope, problem, problem.posterior)
        if problem.posterior
        else _optimum(scope, problem)
    )


def _answer(scope: Scope, answer: Mapping[Term, Term]) -> Iterator[str]:
    yield from ("", "# What derive found. It is used only to be checked.", "answer = {}")
    for target, result in answer.items():
        yield f"answer[{scope.source(target)}] = {scope.source(result)}"
    yield ""


def _optimum(scope: Scope, problem: Problem) -> Iterator[str]:
    yield "# The function to maximise."
    objective = problem.objective if problem.sense > 0 else -problem.objective
    yield f"objective = {scope.source(objective)}"
    yield f"constraints = [{', '.join(map(scope.source, problem.constraints))}]"
    yield "spot_check_optimum(objective, answer, given, constraints)"
    yield from ("", "# Set the derivatives to zero, and solve.")
    function, multipliers = "objective", []
    if any(map(_is_equation, problem.constraints)):
        yield "lagrangian, multipliers = with_multipliers(objective, constraints)"
        function, multipliers = "lagrangian", ["multipliers"]
    yield "conditions = {}"
    for name in (*_in_order(scope, problem), *multipliers):
        yield f"conditions[{name}] = stationarity({function}, {name})"
    yield "candidates = solve_in_turn(conditions)"
    yield "return compare(candidates, answer, given, constraints)"


def _posterior(scope: Scope, problem: Problem, family: Term) -> Iterator[str]:
    names = _in_order(scope, problem)
    yield "# The logarithms of likelihood times prior, and of a density with new parameters."
    yield f"objective = {scope.source(problem.objective)}"
    yield f"posterior = {scope.source(family)}"
    yield f"spot_check_posterior(objective - posterior, [{', '.join(names)}], answer, given)"
    yield from ("", "# They differ by a constant, so the derivatives of their difference vanish.")
    yield "conditions = {}"
    for name in names:
        yield f"conditions[{name}] = stationarity(objective - posterior, {name})"
    yield "candidates = match_coefficients(conditions, list(answer))"
    yield "return compare(candidates, answer, given)"


def _values(answer: Mapping[Term, Term], known: list[Term]) -> Iterator[str]:
    scope = Scope([*answer, *answer.values()], known)
    yield from scope.opening()
    yield from ("", "# What derive found. It is used only to be checked.")
    yield f"answer = [{', '.join(map(scope.source, answer.values()))}]"
    yield from ("", "# What was asked for, worked out by SymPy.")
    yield f"derived = [{', '.join(map(scope.source, answer))}]"
    doubt = f', doubt="{scope.doubt}"' * bool(scope.doubt)
    yield f"return compare_values(derived, answer, given{doubt})"


def _in_order(scope: Scope, problem: Problem) -> list[str]:
    """A spread comes last, as a location is found without it."""

    def is_spread(unknown: Sym) -> bool:
        domain = scope.facts.domains[unknown.name]
        return bool(domain.lower) or "symmetric" in domain.traits

    return [scope.source(unknown) for unknown in sorted(problem.unknowns, key=is_spread)]


def _is_equation(constraint: Term) -> bool:
    return _is_equation(constraint.args[2]) if constraint.op == "forall" else constraint.op == "="
