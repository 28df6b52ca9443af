"""From an ask to its working: one method for each verb."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.context.asks import Ask, Named
from derive.notes import Note
from derive.solver.forms.products import mentions
from derive.solver.forms.vectors import whole
from derive.solver.models.model import Model
from derive.solver.models.wording import Wording
from derive.solver.notation import Notation
from derive.solver.obstacles import Malformed, Unsolved
from derive.solver.optima.objectives import stated_goal
from derive.solver.optima.optimum import optimise
from derive.solver.optima.quotients import best_direction, quotient
from derive.solver.optima.stationarity import Goal
from derive.solver.posterior import log_joint, log_posterior, update
from derive.solver.quantities.closed_forms import find
from derive.solver.solution import AskError, Derivation, Problem, Result
from derive.solver.working import Answer, Working
from derive.terms import ShapeError, Sym, call, free_symbols
from derive.terms.latex import latex

Solved = tuple[dict[str, Answer], Problem | None]


def work_out(note: Note, asks: Sequence[Ask]) -> tuple[Derivation, ...]:
    notation = Notation(note.text)
    taken = {name for ask in asks for name in letters_of(ask)}
    return tuple(_derivation(note, ask, Working(notation, taken)) for ask in asks)


def letters_of(ask: Ask) -> set[str]:
    """What the note uses for a symbol or a size."""
    return {latex(term) for symbol in ask.symbols.values() for term in (symbol, *symbol.shape)}


def _derivation(note: Note, ask: Ask, working: Working) -> Derivation:
    answers: dict[str, Answer] = {}
    problem = obstacle = None
    try:
        check_ask(ask)
        answers, problem = _VERBS[ask.verb](working, Model(ask, Wording(note, ask.block)))
    except Unsolved as cause:
        working.say(obstacle := str(cause))
    except (Malformed, ShapeError) as cause:
        place = note.place(ask.block.start, ask.block.end)
        raise AskError(f"{place.path}:{place.region.line}: {cause}") from None
    symbols = (*ask.symbols.values(),)
    results = {
        key: Result(
            working.notation.latex(one.shown), one.value, one.facts, symbols, one.conditions
        )
        for key, one in answers.items()
    }
    asked = {key: one.asked for key, one in answers.items() if one.asked}
    return Derivation(ask.verb, ask.block, working, results, asked, problem, obstacle)


def check_ask(ask: Ask) -> None:
    if ask.verb not in _VERBS:
        raise Malformed(f"`{ask.verb}` is no ask; use one of {', '.join(_VERBS)}")
    if ask.unknown:
        raise Malformed(f"the ask names ${ask.unknown[0]}$, which the note does not introduce")
    if not ask.targets:
        raise Malformed(f"`{ask.verb}` needs a formula between dollar signs")


def _unknowns(named: Sequence[Named]) -> list[Sym]:
    """The symbol behind each target: sigma for its square, and theta for its entry."""
    found: list[Sym] = []
    for spelling, term in named:
        symbols = free_symbols(whole(term.args[0] if term.op == "pow" else term))
        if len(symbols) != 1:
            raise Malformed(f"${spelling}$ is not one unknown")
        found += symbols.values()
    return list(dict.fromkeys(found))


def _statistical(working: Working, model: Model, needs_prior: bool) -> Model:
    unknowns = _unknowns(model.ask.targets)
    joint = model.factors(unknowns)
    names = {unknown.name for unknown in unknowns}
    model = model.about(unknowns, [f for f in joint if needs_prior or f.name not in names])
    covered = {name for f in model.prior for name in ([f.name] if f.law else free_symbols(f.log))}
    if needs_prior and (lacking := [u for u in unknowns if u.name not in covered]):
        raise Malformed(f"the note gives no prior for {working.maths(lacking)}")
    if not model.likelihood:
        raise Malformed(
            f"the note gives no distribution of data that depends on {working.maths(unknowns)}"
        )
    used = free_symbols(call("tuple", *(factor.log for factor in model.likelihood))).keys() - names
    hidden = [f.variable for f in joint if f.name in used and model.wording.is_hidden(f.name)]
    if hidden and model.ask.verb != "posterior":
        raise Unsolved(f"No method here averages out the hidden {working.maths(hidden)}.")
    return model


def _problem(model: Model, goal: Goal) -> Problem:
    constraints = (one.proposition for one in model.constraints)
    return Problem(goal.stated, goal.sense, (*model.unknowns,), (*constraints,))


def _mle(working: Working, model: Model) -> Solved:
    model = _statistical(working, model, needs_prior=False)
    moves = any(mentions(fact, model.names) for f in model.likelihood for fact in f.support)
    title = "logarithm of their joint law, on its support," if moves else "log-likelihood"
    goal = log_joint(working, model, model.likelihood, title)
    return optimise(working, model, goal, model.ask.targets), _problem(model, goal)


def _map(working: Working, model: Model) -> Solved:
    model = _statistical(working, model, needs_prior=True)
    goal = log_posterior(working, model)
    return optimise(working, model, goal, model.ask.targets), _problem(model, goal)


def _posterior(working: Working, model: Model) -> Solved:
    model = _statistical(working, model, needs_prior=True)
    goal = log_posterior(working, model)
    factors, parameters, answers = update(working, model, goal)
    matched = call("add", *(factor.log for factor in factors))
    return answers, Problem(goal.stated, 1, (*model.unknowns,), (), matched, parameters)


def _extreme(working: Working, model: Model) -> Solved:
    ask = model.ask
    if len(ask.targets) != 1 or not ask.over:
        raise Malformed(f"write this ask as `{ask.verb} $J$ over $w$`")
    model = model.about(_unknowns(ask.over))
    goal = stated_goal(working, model, ask.targets[0][1], 1 if ask.verb == "maximize" else -1)
    if forms := quotient(model, goal):
        return {ask.over[0][0]: best_direction(working, model, goal, forms)}, _problem(model, goal)
    return optimise(working, model, goal, ask.over), _problem(model, goal)


def _find(working: Working, model: Model) -> Solved:
    return {
        spelling: find(working, model, spelling, term) for spelling, term in model.ask.targets
    }, None


_VERBS: dict[str, Callable[[Working, Model], Solved]] = {
    "mle": _mle,
    "map": _map,
    "posterior": _posterior,
    "minimize": _extreme,
    "maximize": _extreme,
    "find": _find,
}
