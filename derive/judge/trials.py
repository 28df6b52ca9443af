"""Put the forms of a goal to the engines."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.algebra import Proof
from derive.context.hypotheses import core
from derive.context.unfolding import TooDeep
from derive.judge.evidence import Evidence, last_proof, spot_check, weigh
from derive.numeric import Agreement, Disagreement, Undecided
from derive.obligations import Obligation
from derive.obligations.forms import Form, form_of, forms
from derive.obligations.goal import Goal, Proviso
from derive.obligations.obligation import EASY_TO_MEET
from derive.obligations.possible import all_positive
from derive.reading.quantify import MOMENTS
from derive.terms import ShapeError, Term, call, contains, free_symbols, name_of, subterms

PATIENCE = 3
_DOUBLED = ("equal", "implies", "solves")  # goals that twice the right side should not meet


@dataclass(frozen=True, eq=False)
class Trial:
    form: Form
    evidence: Evidence
    proviso: Proviso | None = None  # the part of its goal that it tries

    @property
    def confirmed(self) -> bool:
        return isinstance(self.evidence, Proof | Agreement)

    @property
    def proved(self) -> bool:
        return isinstance(self.evidence, Proof)

    @property
    def point(self) -> Disagreement | None:
        """Where it fails, or seems to."""
        found = self.evidence.suspicion if isinstance(self.evidence, Undecided) else self.evidence
        return found if isinstance(found, Disagreement) else None

    def forget(self) -> None:
        """Free the workings, once its step is decided."""
        self.form.unfolding.forget()
        if self.point:
            self.point.forget()

    def at_its_best(self) -> Trial:
        """One that settles a step is worth the prover's longest search."""
        proof = None if self.proved else last_proof(self.form.proposition, self.form.known)
        return replace(self, evidence=proof) if proof else self


@dataclass(eq=False)
class Attempt:
    """All the trials of one goal."""

    goal: Goal
    success: Trial | None = None
    others: list[Trial] = field(default_factory=list)  # for each form, the trial that knew most
    misfit: bool = False  # the shapes of the sides
    vacuous: bool = False  # it holds, but only as 0 = 0

    @property
    def failures(self) -> list[Trial]:
        return [] if self.success else [trial for trial in self.others if trial.point]


def attempt(
    obligation: Obligation, goal: Goal, sound_only: bool = False, patience: int = PATIENCE
) -> Attempt:
    """It ends with a proof, with two tests, or when `patience` trials are left undecided."""
    found = Attempt(goal)
    agreed: list[Trial] = []
    try:
        for form in forms(obligation, goal, sound_only):
            if _is_implied_to_fail(form, found.others):
                continue
            trial = tried_once(form)
            (agreed if trial.confirmed else found.others).append(trial)
            undecided = sum(isinstance(other.evidence, Undecided) for other in found.others)
            if trial.proved or len(agreed) > 1 or undecided >= patience:
                break
    except ShapeError:
        found.misfit = True
    telling = [trial for trial in agreed if not _is_vacuous(trial.form)]
    found.vacuous = bool(agreed) and not telling
    if telling:
        best = max(telling, key=lambda trial: (trial.proved, -trial.form.proposition.size))
        breach = _breach(best)
        found.success, found.others = (None, [breach]) if breach else (best, [])
    return found


def holds(obligation: Obligation, goals: tuple[Goal, ...]) -> Trial | None:
    """The first success among the goals that suffice."""
    successes = (attempt(obligation, goal, patience=1).success for goal in goals if goal.sufficient)
    return next(filter(None, successes), None)


def tried_once(form: Form) -> Trial:
    """With the plain facts first, so that a proof lists no more than it has to."""
    trial = _run(form)
    unmet = isinstance(found := trial.evidence, Undecided) and (found.unmet or found.contradictory)
    for lighter in map(_run, form.with_fewer_facts()) if unmet else ():
        if lighter.confirmed or lighter.point:
            return lighter
    if trial.proved or (fullest := form.fullest) is form:
        return trial
    second = _run(fullest)
    if trial.confirmed and not second.proved:
        return trial
    # A failure without the equations in force is still a lead, where they cannot be sampled.
    return trial if trial.point and not second.point and not second.confirmed else second


def _run(form: Form) -> Trial:
    return Trial(form, _at_a_glance(form.proposition) or weigh(form.proposition, form.known))


def _at_a_glance(proposition: Term) -> Evidence | None:
    """A thing equals itself, and an unknown density never equals a formula without one."""
    left, right = proposition.args[:2]
    if proposition.op == "=" and left == right:
        return weigh(call("=", 0, 0), ())
    if left.op == "conditional" and not contains(right, "conditional", *MOMENTS):
        return Undecided("nothing earlier gives a formula for this density")
    return None


def _is_implied_to_fail(form: Form, tried: list[Trial]) -> bool:
    """What fails with all its names replaced fails with fewer replaced, or by equal values."""
    sound = all(rule.standing == "sound" for rule in form.definitions)
    return sound and any(
        isinstance(trial.evidence, Disagreement)
        and trial.form.whole
        and (trial.form.replaces_only_names or form.whole)
        and all(rule.standing == "sound" for rule in trial.form.definitions)
        and (trial.form.replaces_only_names or form.definitions == trial.form.definitions)
        for trial in tried
    )


def _is_vacuous(form: Form) -> bool:
    """Whether it holds as 0 = 0, which its author has not written, by something that we may have
    misread: a special case, an equation with few solutions, or what varies with what."""
    obligation, goal = form.obligation, form.goal
    left, right = obligation.left, obligation.right
    if goal.kind == "up to a constant":
        return goal.varying.isdisjoint(free_symbols(call("tuple", *form.proposition.args[:2])))
    if goal.kind not in _DOUBLED or not (free_symbols(left) and free_symbols(right)):
        return False
    restricting = (h for h in form.uses if core(h.proposition).op not in EASY_TO_MEET)
    doubtful: object = goal.premise or not all(map(obligation.context.is_sure, restricting))
    doubtful = doubtful or form.special or _has_no_chance(form) or _uses_an_equation(form)
    slopes = (part for part in subterms(form.proposition.args[1]) if part.op == "derivative")
    is_flat = any(name_of(p.args[1]) not in free_symbols(p.args[0]) for p in slopes)
    if left == right or _cancels_in_sight(right) or not (doubtful or is_flat):
        return False
    with suppress(ShapeError, TooDeep):
        doubled = form.unfolding.anew()(goal.build(left, 2 * right), goal.varying)
        found = spot_check(doubled, form.known, points=1)
        found = weigh(doubled, form.known) if isinstance(found, Undecided) else found
        return isinstance(found, Proof | Agreement)
    return False


def _cancels_in_sight(side: Term) -> bool:
    """As `(a - a) / b` does."""
    top = side.args[0] if side.op == "div" else side
    return top.op == "add" and top.args[1:] == (call("neg", top.args[0]),)


def _uses_an_equation(form: Form) -> bool:
    return any(source and core(fact).op == "=" for fact, source in form.facts.items())


def _has_no_chance(form: Form) -> bool:
    """Whether it has variances, though nothing in it is known to be random."""
    has_spread = contains(form.proposition, "variance", "covariance")
    return has_spread and not any(contains(fact, "random", "~") for fact in form.known)


def _breach(success: Trial) -> Trial | None:
    """A proviso of its goal that fails."""
    form = success.form
    for proviso in form.goal.provisos:
        with suppress(ShapeError, TooDeep):
            goal = replace(form.goal, build=proviso.build, provisos=())
            part = form_of(form.obligation, goal, form.unfolding.anew()).fullest
            known = part.known
            if proviso.all_positive:
                known += all_positive(part.proposition, known, form.obligation)
            outcome = spot_check(part.proposition, known)
            if isinstance(outcome, Disagreement) and outcome.rigorous:
                opposite = call("not", part.proposition)
                if not proviso.all_positive or isinstance(spot_check(opposite, known), Agreement):
                    return Trial(part, outcome, proviso)
    return None
