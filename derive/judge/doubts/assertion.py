"""Does the note assert that the step holds for all values?"""

from __future__ import annotations

from derive.context.heads import has_order_term, is_name
from derive.judge.doubts.doubt import (
    Doubt,
    identity_used,
    is_free,
)
from derive.judge.evidence import spot_check
from derive.judge.failures import Failure
from derive.numeric import Agreement, Undecided
from derive.obligations.consequences import SOLVING
from derive.obligations.purposes import CALCULATIONS, earlier_definitions, is_restated
from derive.reading.notation.differentials import is_infinitesimal
from derive.reading.quantify import MOMENTS
from derive.terms import (
    ONE,
    ZERO,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    substitute,
    subterms,
)
from derive.terms.kinds import is_function


def not_asserted(failure: Failure) -> Doubt | None:
    claim, purpose = failure.claim, failure.obligation.purpose
    left, right = failure.obligation.left, failure.obligation.right
    if "questioned" in claim.moods or ("asked" in claim.moods and not claim.previous):
        return Doubt("asked", "the note only asks this")
    if "doubted" in claim.moods:
        return Doubt("doubted", "it fails, as the note may mean to show")
    if not failure.is_direct or purpose in ("claim", "bound", "law"):
        return None
    if claim.role == "assume" and not claim.display and not claim.previous:
        return Doubt("assumed", "the note assumes this")
    if purpose == "definition" and earlier_definitions(left, right, failure.context):
        return _redefines(failure)
    is_short = left.size + right.size < 6 and not contains(left, *CALCULATIONS)
    vanishes = right == ZERO and not _is_calculated(failure)  # many edits make a side vanish
    if is_short or vanishes or purpose in ("name", "update") or (name_of(left) and right.size < 4):
        return Doubt("set", "it does not hold in general")
    offered = claim.role in ("state", "conclude") and purpose == "condition" and right != ZERO
    concluded = claim.role == "conclude" and purpose == "definition"
    general = claim.role != "assume" and claim.moods & {"universal", "cited"}
    said = not name_of(left) and (offered or concluded or general or _is_calculated(failure))
    finding, question = "it does not hold in general", "is it a condition that you impose?"
    return Doubt("offered" if said else "imposed", finding, question, identity_used(failure))


def _is_calculated(failure: Failure) -> bool:
    """Whether the left side has a value of its own, and is not set to anything."""
    obligation, form = failure.obligation, failure.fullest.form
    left = form.proposition.args[0]
    moments = [part for part in subterms(left) if part.op in MOMENTS]
    lawful = all(any(map(failure.context.law, free_symbols(m).values())) for m in moments)
    known = lawful and not contains(left, "apply", "conditional") and not form.unfolding.guessed
    solved = obligation.right == ZERO and not moments
    return contains(obligation.left, *CALCULATIONS) and known and not solved


def _redefines(failure: Failure) -> Doubt:
    claim, obligation = failure.claim, failure.obligation
    earlier = earlier_definitions(obligation.left, obligation.right, failure.context)[-1]
    restated = is_restated(claim, obligation.left, obligation.right, failure.context)
    concluded = claim.role == "conclude" or "goal" in claim.moods or bool(claim.following)
    afresh = "afresh" in claim.moods or claim.sign == ":="
    copied = not afresh and _is_like(obligation.right, earlier.body)
    question = f"is ${claim.left.text()}$ meant to get a new meaning here?"
    return Doubt(
        "restated" if restated and concluded else "redefined",
        "it differs from line {line}",
        question if claim.display and (restated or concluded or copied) else "",
        source=earlier.start,
    )


def _is_like(new: Term, old: Term) -> bool:
    """Whether one formula may be a copy of another."""
    same_symbols = free_symbols(new).keys() == free_symbols(old).keys()
    return same_symbols and bool(free_symbols(new)) and abs(new.size - old.size) <= 4


def may_be_an_equation(failure: Failure) -> Doubt | None:
    """A chain is a calculation. A single relation is one if its sentence leads up to it and its
    symbols are free to take any value."""
    claim, obligation = failure.claim, failure.obligation
    if not failure.is_direct or obligation.purpose not in ("claim", "bound", "law"):
        return None
    left, right, above = obligation.left, obligation.right, failure.above
    if not left.args and not right.args and not failure.fullest.form.definitions:
        is_a_result = claim.previous and not free_symbols(left - right)
        return Doubt("rough", "the two sides differ", "is one a label?" if is_a_result else "")
    in_equation = bool(above and above.is_equation and not is_name(claim.head or left))
    if claim.opening.role == "case" or (claim.arrow and not claim.following):
        finding, question = "it does not hold in general", "does it rest on a condition?"
        return Doubt("conditional", finding, question, identity_used(failure))
    if obligation.purpose == "bound" or (claim.previous and not in_equation):
        return None
    symbols = free_symbols(failure.fullest.form.proposition)
    calculated = contains(left, *CALCULATIONS, "sum") or failure.fullest.form.definitions
    opened = {"led", "all read"} & claim.moods or claim.following or claim.previous
    led = bool(opened) or contains(left, *CALCULATIONS)
    declared = all(is_free(symbol, failure) for symbol in symbols.values())
    english = failure.context.passage.english
    unsolved = claim is failure.context.passage.last_claim and not claim.moods & SOLVING
    general = len(symbols) > 1 or (unsolved and bool(symbols) and not _has_a_root(failure))
    said = english and ((declared and general) or "all read" in claim.moods)
    trivial = {ZERO, ONE} & {left, right} and "all read" not in claim.moods
    if led and not in_equation and not trivial and (calculated or said or not symbols):
        return None
    finding, question = "it holds only for some values", "is it an equation that you are solving?"
    return Doubt("equation", finding, question, identity_used(failure))


def _has_a_root(failure: Failure) -> bool:
    """Whether it holds for some value of its one symbol, or may be meant for small values."""
    form = failure.fullest.form
    (symbol,) = free_symbols(form.proposition).values()
    if form.proposition.op != "=" or symbol.shape or is_function(symbol.name):
        return True
    at_zero = spot_check(substitute(form.proposition, {symbol.name: ZERO}), ())
    if isinstance(at_zero, Agreement) and "exact" not in failure.claim.moods:
        return True
    found = spot_check(call("=", symbol, 0), (*form.known, form.proposition))
    none = isinstance(found, Undecided) and (found.unmet or found.contradictory)
    return not (none or isinstance(found, Agreement))


def may_be_in_a_system(failure: Failure) -> Doubt | None:
    """Several unknowns, each written once, can come to a number only as a condition."""
    left, right = failure.obligation.left, failure.obligation.right
    unknowns = [part for part in subterms(left) if isinstance(part, Sym)]
    is_plain = not contains(left, *CALCULATIONS, "apply", "conditional", "sum", "index")
    is_open = not any(map(failure.context.defines, unknowns)) and not failure.claim.arrow
    is_listed = failure.claim.row or contains(left, "matrix")
    once = len(set(unknowns)) == len(unknowns) > 1
    if is_listed and is_plain and is_open and once and not free_symbols(right):
        return Doubt("system", "it holds only for some values")
    return None


def may_not_follow(failure: Failure) -> Doubt | None:
    claim, premise = failure.claim, failure.goal.premise
    if premise is None:
        return None
    placed = claim.arrow or claim.row or claim.previous
    announced = claim.role == "conclude" or claim.moods & SOLVING
    follows = (placed or announced) and (claim.row or claim.role != "assume")
    if proviso := failure.simplest.proviso:
        is_plain = proviso.plainly_said or "all read" in claim.moods
        return None if is_plain else Doubt("proviso", proviso.fault, "is something else meant?")
    worth = (
        follows and failure.obligation.right not in (ZERO, ONE) and premise.standing != "failing"
    )
    sure = claim.arrow or claim.previous or claim.moods & SOLVING or (placed and announced)
    name = "unrelated" if not worth else "premise" if sure else "unannounced"
    question = "is it meant to?" if failure.obligation.right not in (ZERO, ONE) else ""
    return Doubt(name, "it does not follow from line {line}", question, source=premise.start)


def may_be_another_model(failure: Failure) -> Doubt | None:
    """A note may quote the density of another law under the same name."""
    is_a_density = failure.obligation.left.op == "conditional" and "density" in failure.claim.moods
    if failure.goal.kind != "from the model" and not is_a_density:
        return None
    question = "is it for another model, or up to a constant?"
    return Doubt("model", "it is not what the stated model gives", question)


def may_define_a_norm(failure: Failure) -> Doubt | None:
    """Each field scales its norms in its own way, as by the number of cells in a grid."""
    claim, left = failure.claim, failure.obligation.left
    stands_alone = not (claim.previous or claim.following or claim.role == "conclude")
    is_bare = left.op == "norm" and name_of(left.args[0]) and not failure.fullest.form.definitions
    if is_bare and stands_alone and claim.sign == "=":
        return Doubt("norm", "it is not the usual norm", "does it define another?")
    return None


def may_be_loose(failure: Failure) -> Doubt | None:
    claim = failure.claim
    sides = failure.obligation.left, failure.obligation.right
    if failure.goal.kind == "equal" and any(map(has_order_term, sides)):
        return Doubt("loose", "its remainder may take up the difference")
    if any(map(is_infinitesimal, free_symbols(call("tuple", *sides)))):
        return Doubt("loose", "it is not exact, but may drop infinitesimals")
    if "qualified" in claim.moods:
        return Doubt("loose", "it is not exact", "does the mark on its sign weaken it?")
    is_solved = "stationary" in claim.moods and any(map(free_symbols, sides))
    exact = failure.goal.kind == "expands to" or is_solved
    has_a_unit = "measured" in claim.moods and not free_symbols(sides[1])  # rounded or converted
    if claim.sign == r"\approx" or exact or not ("loose" in claim.moods or has_a_unit):
        return None
    return Doubt("loose", "it is not exact", "is it an approximation?")


def is_hedged(failure: Failure) -> Doubt | None:
    """A condition in words follows it."""
    if "hedged" not in failure.claim.moods or failure.claim.following:
        return None
    finding, question = "it does not hold in general", "does it rest on the condition after it?"
    return Doubt("hedged", finding, question, identity_used(failure))
