"""Was the step read in full, and as its author meant it?"""

from __future__ import annotations

import re
from itertools import chain

from derive.judge.doubts.doubt import (
    Doubt,
    is_free,
    named,
)
from derive.judge.failures import Failure
from derive.judge.repairs import TELLING
from derive.judge.trials import holds
from derive.obligations.residual import residual
from derive.reading.notation.expressions import PERCENT_AS_UNIT
from derive.reading.notation.functions import ANGLE_IN_DEGREES
from derive.reading.notation.opaque import cause_of, opaque_parts
from derive.terms import (
    ONE,
    SUPPORT,
    ZERO,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    subterms,
)
from derive.terms.latex import latex

MAX_TRADED = 4
_UNITS = (PERCENT_AS_UNIT, ANGLE_IN_DEGREES)  # readings that no slip mimics
_SUBSCRIPTED = re.compile(r"_\{?([ij])")
_HAVE_A_TOTAL = ("conditional", "density", "exp", "apply")  # such an integrand may be a density
_STARTS_VARY = ("geometric", "negative_binomial", "pareto")  # books differ on the lowest value
_OF_ANY_RING = {"", "=", "add", "neg", "mul", "div", "pow", "index", "matrix", "tuple", "det"}


def changes_the_unread(failure: Failure) -> Doubt | None:
    proposition = failure.simplest.form.proposition
    if not cause_of(proposition):
        return None
    left, right = (list(opaque_parts(side)) for side in residual(*proposition.args[:2]))
    if changed := [part for part in (*left, *right) if (part in left) != (part in right)]:
        return Doubt("opaque", cause_of(changed[0]))
    question = "has the part that was not read a special value?"
    return Doubt("opaque", cause_of(proposition), question) if left else None


def may_be_complex(failure: Failure) -> Doubt | None:
    proposition = failure.fullest.form.proposition
    members = (part for part in subterms(proposition) if part.op == "index")
    indices = {
        name for member in members for index in member.args[1:] for name in free_symbols(index)
    }
    free = free_symbols(proposition)
    indices.update(name for symbol in free for name in _SUBSCRIPTED.findall(symbol))
    unit = [s for name, s in free.items() if name in ("i", "j", r"\imath") and name not in indices]
    imaginary = any(not failure.context.about([symbol.name]) for symbol in unit)
    if not (imaginary or failure.context.passage.over_complex):
        return None
    question = "does it use complex numbers?"
    return Doubt("complex", "it fails for real numbers", question)


def may_use_another_arithmetic(failure: Failure) -> Doubt | None:
    """In a finite field, say. Only sums and products mean something else there."""
    parts = subterms(failure.simplest.form.proposition)
    if "other arithmetic" in failure.claim.moods and all(p.op in _OF_ANY_RING for p in parts):
        return Doubt("loose", "it fails for ordinary numbers", "does it use another arithmetic?")
    return None


def has_no_sure_meaning(failure: Failure) -> Doubt | None:
    """An integral without limits may be an antiderivative, and a geometric law counts two ways."""
    form, both = (
        failure.fullest.form,
        call("tuple", failure.obligation.left, failure.obligation.right),
    )
    open_ended = [p.args for p in subterms(both) if p.op == "integral" and p.args[1] == SUPPORT]
    substituted = len({variable for variable, _, _ in open_ended}) > 1
    antiderivative = any(
        name_of(variable) in free_symbols(both) or not contains(body, *_HAVE_A_TOTAL)
        for variable, _, body in open_ended
    )
    if antiderivative and failure.goal.note != "as an antiderivative":
        finding, question = "it fails for integrals over everything", "are they antiderivatives?"
        return Doubt("antiderivative", finding, "" if substituted else question)
    if any(contains(fact, *_STARTS_VARY) for fact in form.known):
        finding = "it fails for the usual form of the law"
        return Doubt("counting", finding, "does the law start at another value?")
    return None


def may_have_a_label(failure: Failure) -> Doubt | None:
    """Few authors raise a symbol to the power 0 or 1, unless its other powers stand beside it.
    Nor do they raise a sum to the power T."""
    left, right = failure.obligation.left, failure.obligation.right
    if not failure.claim.previous and _is_a_marked_name(left, right):
        return Doubt("superscript", f"nothing earlier says what ${failure.claim.left.text()}$ is")
    both = call("tuple", left, right)
    powers = [part.args for part in subterms(both) if part.op == "pow" and name_of(part.args[0])]
    higher = {base for base, power in powers if power not in (ZERO, ONE)}
    labels = (base**power for base, power in powers if base not in higher)
    transposes = (p for p in subterms(both) if p.op == "pow" and p.args[1] == Sym("T"))
    if odd := next(chain(labels, (p for p in transposes if p.args[0].op == "add")), None):
        finding = f"it fails if ${latex(odd)}$ is a power"
        return Doubt("superscript", finding, "is its superscript a label?")
    return None


def _is_a_marked_name(left: Term, right: Term) -> bool:
    """Such as `p^T = ...` of a number p, or `p^M = ...` with no power M on the right."""
    if left.op not in ("transpose", "pow") or not name_of(left.args[0]) or shape(left):
        return False
    marks = (name_of(mark) for mark in left.args[1:])
    return all(mark.isupper() and mark not in free_symbols(right) for mark in marks)


def has_many_strangers(failure: Failure) -> Doubt | None:
    proposition = failure.fullest.form.proposition
    if proposition.op != "=":
        return None
    left, right = (free_symbols(side) for side in proposition.args)
    strangers = [s for name, s in right.items() if name not in left and not is_free(s, failure)]
    if len(strangers) <= MAX_TRADED:
        return None
    finding = f"a line that defines {named(strangers)} may make it checkable"
    return Doubt("strangers", finding)


def may_be_read_otherwise(failure: Failure) -> Doubt | None:
    for choice, success in failure.other_readings:
        if success:
            question = "" if choice in _UNITS else "is that meant?"
            return Doubt("other reading", f"it holds only if {choice}", question)
    for choice, _ in failure.other_readings:
        repair = failure.telling_repair
        is_answerable = not repair or repair.undoes(TELLING)
        name = "unreadable" if is_answerable else "other reading"
        return Doubt(name, f"it fails unless {choice}", "is that meant?")
    for name in failure.fullest.form.guessed_scalars:
        return Doubt("reading", f"it fails if ${name}$ is a scalar", "is it one?")
    stated = (rule for rule in failure.fullest.form.definitions if rule.strength == "stated")
    sources = (rule.claim for rule in stated if rule.claim)
    for choice in (choice for source in sources for choice in sorted(source.choices)):
        return Doubt("reading", f"it fails unless {choice}", "is that meant?")
    return None


def holds_loosely(failure: Failure) -> Doubt | None:
    obligation = failure.obligation
    looser = obligation.meaning.looser if failure.is_direct else ()
    if not (found := holds(obligation, looser)):
        return None
    finding = f"it holds only {found.form.goal.note}"
    claim, rows = failure.claim, failure.claim.rows_above()
    exact = failure.goal.kind == "equal" and all(row.sign == "=" for row in rows) and claim.previous
    unannounced = failure.context.passage.english and "rescaled" not in claim.moods
    amiss = exact and unannounced and "likelihood" not in claim.moods
    return Doubt("looser" if amiss else "loosely", finding, "is that meant?")
