"""From an ask to its working: one method for each verb."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.context.asks import Ask, Named
from derive.notes import Note
from derive.solver.forms.vectors import whole
from derive.solver.models.factors import Factor
from derive.solver.models.model import Model
from derive.solver.models.statements import densities
from derive.solver.notation import Notation
from derive.solver.obstacles import Malformed, Unsolved
from derive.solver.optima.optimum import optimise
from derive.solver.optima.stationarity import Goal
from derive.solver.posterior import update
from derive.solver.quantities.closed_forms import find
from derive.solver.solution import AskError, Derivation, Result
from derive.solver.working import Answer, Row, Working
from derive.terms import ShapeError, Sym, call, free_symbols, name_of, shape
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.latex import latex


def work_out(note: Note, asks: Sequence[Ask]) -> tuple[Derivation, ...]:
    notation = Notation(note.text)
    taken = {latex(symbol) for ask in asks for symbol in ask.symbols.values()}
    return tuple(_derivation(note, ask, Working(notation, taken)) for ask in asks)


def _derivation(note: Note, ask: Ask, working: Working) -> Derivation:
    answers: dict[str, Answer] = {}
    obstacle = None
    try:
        _check(ask)
        answers = _VERBS[ask.verb](working, ask)
    except Unsolved as cause:
        working.say(obstacle := str(cause))
    except (Malformed, ShapeError) as cause:
        place = note.place(ask.block.start, ask.block.end)
        raise AskError(f"{place.path}:{place.region.line}: {cause}") from None
    results = {
        k: Result(working.notation.latex(shown), value, ask.facts, (*ask.symbols.values(),))
        for k, (shown, value) in answers.items()
    }
    asked = {spelling: ask.unfold(term) for spelling, term in ask.targets if ask.verb == "find"}
    return Derivation(ask.verb, ask.block, working, results, asked, obstacle)


def _check(ask: Ask) -> None:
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
        symbols = free_symbols(whole(term))
        if len(symbols) != 1:
            raise Malformed(f"${spelling}$ is not one unknown")
        found += symbols.values()
    return list(dict.fromkeys(found))


def _log_joint(working: Working, model: Model, factors: list[Factor], title: str) -> Goal:
    if not model.likelihood:
        unknowns = working.maths(model.unknowns)
        raise Malformed(f"the note gives no distribution of data that depends on {unknowns}")
    head = call("apply", working.name(r"\ell", "L", "g", "h"), *model.unknowns)
    working.say(f"Define the {title}", Row(head, call("add", *(factor.log for factor in factors))))
    for row in (DISTRIBUTIONS[op] for op in dict.fromkeys(f.law.op for f in factors if f.law)):
        if "rate" in row.parameters and not row.discrete:  # Other authors take the scale.
            working.say(f"Here ${row.latex}$ takes its {' and '.join(row.parameters)}.")
    kernel = model.kernel(factors)
    working.say_up_to_constant("this is", head, kernel)
    return Goal(head, kernel, 1)


def _log_posterior(working: Working, model: Model) -> Goal:
    covered = {name for f in model.prior for name in ([f.name] if f.law else free_symbols(f.log))}
    if lacking := [unknown for unknown in model.unknowns if unknown.name not in covered]:
        raise Malformed(f"the note gives no prior for {working.maths(lacking)}")
    working.say("By Bayes' rule, the posterior is proportional to the likelihood times the prior.")
    return _log_joint(working, model, model.likelihood + model.prior, "logarithm of that product,")


def _mle(working: Working, ask: Ask) -> dict[str, Answer]:
    model = Model(ask, _unknowns(ask.targets), is_statistical=True)
    goal = _log_joint(working, model, model.likelihood, "log-likelihood")
    return optimise(working, model, goal, ask.targets)


def _map(working: Working, ask: Ask) -> dict[str, Answer]:
    model = Model(ask, _unknowns(ask.targets), is_statistical=True)
    return optimise(working, model, _log_posterior(working, model), ask.targets)


def _posterior(working: Working, ask: Ask) -> dict[str, Answer]:
    model = Model(ask, _unknowns(ask.targets), is_statistical=True)
    goal = _log_posterior(working, model)
    return update(working, model, goal.head, goal.objective)


def _extreme(working: Working, ask: Ask) -> dict[str, Answer]:
    if len(ask.targets) != 1 or not ask.over:
        raise Malformed(f"write this ask as `{ask.verb} $J$ over $w$`")
    model, (spelling, head) = Model(ask, _unknowns(ask.over)), ask.targets[0]
    objective = ask.unfold(head)
    if shape(objective):
        raise Malformed(f"${spelling}$ is not a scalar")
    for written in densities(ask):
        if written.body == objective and isinstance(head, Sym):
            head = call("apply", head, written.variable, *written.parameters)
    if not name_of(head):
        name = working.name("J", "F", "g")
        working.say("Define the objective", Row(call("apply", name, *model.unknowns), head))
        head = call("apply", name, *model.unknowns)
    goal = Goal(head, model.tidy(objective), 1 if ask.verb == "maximize" else -1)
    return optimise(working, model, goal, ask.over)


def _find(working: Working, ask: Ask) -> dict[str, Answer]:
    return {spelling: find(working, Model(ask, []), term) for spelling, term in ask.targets}


_VERBS: dict[str, Callable[[Working, Ask], dict[str, Answer]]] = {
    "mle": _mle,
    "map": _map,
    "posterior": _posterior,
    "minimize": _extreme,
    "maximize": _extreme,
    "find": _find,
}
