"""Could something that was not read make the step hold?"""

from __future__ import annotations

from derive.context.context import letter_of
from derive.context.hypotheses import core
from derive.context.members import members_in
from derive.judge.doubts.doubt import (
    Doubt,
    identity_used,
    is_declared,
    is_free,
    named,
)
from derive.judge.failures import Failure
from derive.numeric import Disagreement, Undecided
from derive.obligations.possible import is_denied
from derive.obligations.purposes import CALCULATIONS
from derive.obligations.residual import residual
from derive.reading.quantify import MOMENTS, free_indices
from derive.terms import (
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    subterms,
)
from derive.terms.kinds import twin
from derive.terms.latex import latex

_OPERATIONS = ("add", "mul", "div", "pow", "sqrt", "log", "exp", "max", "min", "transpose", "trace")
_IMPLIED_BY = {"uncorrelated": ("independent",)}
_ARITHMETIC = ("a sign", "a missing sign", "a number", "a numeric factor")  # no special case mimics


def _may_define(failure: Failure) -> bool:
    """Words may give notation such as a norm a meaning of its own, or say how it is to be taken."""
    left, form = failure.obligation.left, failure.fullest.form
    laws = [law for _, law in form.laws]
    variables = [p.args[1] for p in subterms(left) if p.op == "derivative"]
    tied = any(
        call("symmetric", x) in form.known or call("definite", x) in form.known for x in variables
    )
    notation = left.op not in _OPERATIONS or contains(left, "norm")
    notation &= not contains(left, "add")
    named = left.size <= 5 and notation and not (form.definitions or laws or failure.claim.previous)
    return named or tied or any(law.op != "normal" for law in laws)


def may_be_tied(failure: Failure) -> Doubt | None:
    """With no repair to go by, we must have followed all that the note says of the symbols."""
    symbols = list(free_symbols(failure.fullest.form.proposition).values())
    question, answer = f"is {identity_used(failure)} here?", identity_used(failure)
    if failure.simplest.proviso:
        return None
    if not failure.is_accounted_for:
        finding = "it does not hold in general, but may rest on a condition that was not read"
        return Doubt("tied", finding, question, answer)
    indices = free_indices(failure.fullest.form.proposition)
    declared = all(s in indices or is_declared(s, failure) for s in symbols)
    claim, english = failure.claim, failure.context.passage.english
    plain = failure.context.is_well_followed or not failure.fullest.form.definitions
    if (plain and not symbols) or "all read" in claim.moods:
        return None
    if (
        english
        and failure.context.is_well_followed
        and declared
        and (claim.display or claim.previous)
        and not _may_define(failure)
    ):
        return None
    return Doubt("tied", "it does not hold in general", question, answer)


def may_use_a_recurrence(failure: Failure) -> Doubt | None:
    """A member of a series gives way to a formula in another, by a rule from elsewhere."""
    member, formula = residual(failure.obligation.left, failure.obligation.right)
    is_open = member.op == "index" and not failure.context.defines(member)
    if is_open and set(members_in(formula, name_of(member))) - {member} and not failure.repairs:
        finding, answer = "it does not hold in general", identity_used(failure)
        return Doubt("named", finding, f"is {answer} here?", answer)
    return None


def may_use_a_label(failure: Failure) -> Doubt | None:
    """The "= 0" under a brace is a fact for the next row."""
    if not failure.claim.left.has_a_labelled_brace:
        return None
    finding, question = "it does not hold in general", "does it use the label on a brace?"
    return Doubt("label", finding, question, identity_used(failure))


def trades_symbols(failure: Failure) -> Doubt | None:
    """A symbol that comes or goes may do so by a fact that we did not read."""
    leaving, coming = failure.traded
    if failure.goal.premise or contains(failure.obligation.left, *CALCULATIONS):
        leaving = []
    strangers = [symbol for symbol in (*coming, *leaving) if not is_free(symbol, failure)]
    if not strangers and not ((coming or leaving) and "all read" not in failure.claim.moods):
        return None
    names = named(strangers or [*coming, *leaving])
    finding = f"it does not hold in general; a line that defines {names} may make it checkable"
    question = f"is {identity_used(failure)} here?"
    name = "stranger" if strangers else "traded"
    if coming and not failure.repairs and failure.heals:  # the row may only name the parts
        name = "named"
    return Doubt(name, finding, question, identity_used(failure))


def has_unknown_parts(failure: Failure) -> Doubt | None:
    """An unknown function or distribution may have any property."""
    form = failure.fullest.form
    proposition = form.proposition
    changed = call("tuple", *residual(*proposition.args[:2]))
    bodies = [part.args[0] for part in subterms(proposition) if part.op in MOMENTS]
    said = {
        name
        for fact in form.uses
        if fact.start and contains(fact.proposition, "random", "identical", "~")
        for name in free_symbols(fact.proposition)
    }
    averages_unknown = any(said.isdisjoint(free_symbols(body)) for body in bodies)
    modelled = any(contains(fact, "~", *MOMENTS) for fact in form.known)
    averages_unknown |= bool(bodies) and not (modelled or contains(proposition.args[1], *MOMENTS))
    abstract = contains(changed, "apply", "conditional", "support")
    if not (form.unfolding.guessed or averages_unknown or abstract):
        return None
    finding, question = "it does not hold in general", f"is {identity_used(failure)} here?"
    return Doubt("unknown", finding, question, identity_used(failure))


def is_given_an_event(failure: Failure) -> Doubt | None:
    """Given an event, variables may be alike that differ elsewhere, as the outcome that is seen and
    the one under treatment are. Only their laws would tell."""
    sides = call("tuple", failure.obligation.left, failure.obligation.right)
    chances = (part.args[1] for part in subterms(sides) if part.op == "div")
    given = any(p.op == "expect" and p.args[0].op == "indicator" for p in chances)
    averages = any(p.op == "expect" and p.args[0].op == "mul" for p in subterms(sides))
    if not (given and averages) or failure.fullest.form.laws:
        return None
    question = f"is {identity_used(failure)} here?"
    return Doubt("event", "it does not hold in general", question, identity_used(failure))


def rests_on_the_unsure(failure: Failure) -> Doubt | None:
    """A far fact may no longer hold, and a line that we could not check may be the wrong one."""
    uses = [h for h in failure.trial.form.uses if core(h.proposition).op in ("=", "~")]
    far = next((h for h in uses if not failure.context.is_sure(h)), None)
    unsure = next((h for h in uses if h.standing == "unchecked"), None)
    if not (source := unsure or far):
        return None
    renewed = any(map(failure.context.is_renewed, uses))
    by_chance = not free_symbols(failure.trial.form.proposition)  # some edit mends most numbers
    name = "unchecked" if far is None else "renewed" if renewed or by_chance else "far"
    question = "which of the two is right?" if unsure else "does that line still apply?"
    return Doubt(name, "it fails by line {line}", question, source=source.start)


def may_rest_on_a_partial_fact(failure: Failure) -> Doubt | None:
    both = call("tuple", failure.obligation.left, failure.obligation.right)
    known = set(map(letter_of, failure.context.partly_known))
    if symbols := [s for name, s in free_symbols(both).items() if letter_of(name) in known]:
        question = f"does it rest on what is said of {named(symbols)} in part?"
        return Doubt("loose", "it does not hold in general", question, identity_used(failure))
    return None


def may_be_conditional(failure: Failure) -> Doubt | None:
    """Authors leave out the bar of E[X | N], and that of a posterior mean."""
    obligation, context = failure.obligation, failure.context
    if obligation.left.op not in MOMENTS or contains(obligation.right, *MOMENTS):
        return None
    laws = failure.fullest.form.laws
    drawn = {name_of(variable) for variable, _ in laws}
    parameters = {name for _, law in laws for name in free_symbols(law)}
    kept = drawn & parameters & free_symbols(obligation.right).keys()
    updated = drawn & context.passage.priors & free_symbols(obligation.left).keys()
    if kept or (updated and failure.claim.moods.isdisjoint({"all read", "prior"})):
        return Doubt("event", "it fails as it stands", "is it conditional on something?")
    return None


def may_have_a_fixed_parameter(failure: Failure) -> Doubt | None:
    """The m of `Y | m ~ N(m, 1)` was taken to be random, but no one said so."""
    laws, context = failure.fullest.form.laws, failure.context
    parameters = {name: s for _, law in laws for name, s in free_symbols(law).items()}
    said = {name_of(variable) for variable, _ in laws} | {
        name
        for name in parameters
        if any(f.start and f.proposition.op == "random" for f in context.about([name]))
    }
    if guessed := [s for n, s in parameters.items() if context.has(n, "random") and n not in said]:
        return Doubt("event", "it does not hold in general", f"is {named(guessed)} fixed?")
    return None


def was_not_shown(failure: Failure) -> Doubt | None:
    """Only exact or ball arithmetic, at a point that satisfies every fact, shows a failure."""
    best, repairs = failure.fullest, failure.repairs
    rigorous = isinstance(best.evidence, Disagreement) and best.evidence.rigorous
    if rigorous and best.form.whole and best.form.fullest is best.form:
        return None
    if isinstance(best.evidence, Undecided) and best.point and best.point.is_one_sided:
        return Doubt("range", best.evidence.reason, "is a smaller range meant?")
    name = "unshown" if repairs and repairs[0].trial.proved else "unproved"
    finding, answer = "it seems to fail, but that was not shown", identity_used(failure)
    return Doubt(name, finding, f"is {answer} here?", answer)


def is_a_bound(failure: Failure) -> Doubt | None:
    """An inequality mostly holds by what is known of its symbols, which is seldom all read."""
    symbols = free_symbols(failure.fullest.form.proposition).values()
    if failure.goal.kind != "ordered" or not symbols:
        return None
    moods, finding = failure.claim.moods, "it does not hold for all values"
    if not all(is_free(symbol, failure) for symbol in symbols) or failure.traded[1]:
        return Doubt("bound", finding)
    if "all read" in moods:
        return None
    ranged = "universal" in moods or all(failure.context.about([s.name]) for s in symbols)
    return Doubt("bound", finding, "do its symbols have a smaller range?" if ranged else "")


def is_rescued(failure: Failure) -> Doubt | None:
    """The note rules a special case out by denying it, or by having no word that could mean it."""
    if not (case := failure.rescue):
        return None
    if any(
        is_denied(name, failure.obligation) for name in (case.name, *_IMPLIED_BY.get(case.name, ()))
    ):
        return None
    context = failure.context
    introduced = case.symbols <= context.passage.introduced and not case.by_name
    entrywise = context.about(map(twin, case.symbols))  # "u > 0" may speak of every u_i
    if case.facts and introduced and "all read" in failure.claim.moods and not entrywise:
        return None
    answer = " and ".join(f"${latex(_of_members(fact))}$" for fact in case.facts)
    answer = answer if all(f.op in ("=", "<", "in") for f in case.facts) else case.words
    mimics = failure.repairs and not failure.repairs[0].undoes(_ARITHMETIC)
    name = "mimicked" if mimics or not case.facts else "rescued"
    finding = f"it holds only if {case.words}"
    return Doubt(name, finding, "is that so?", answer if case.facts else None)


def _of_members(fact: Term) -> Term:
    """A bound on a family is written for its general member."""
    if fact.op not in ("<", "in"):
        return fact
    sides = (
        call("index", s, Sym("i")) if isinstance(s, Sym) and len(s.shape) == 1 else s
        for s in fact.args
    )
    return call(fact.op, *sides)
