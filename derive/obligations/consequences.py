"""What it means for one equation to follow from another: "setting this to zero gives", "solving
for x", one row under another.

An estimate stands for the solution. An unknown one becomes the variable itself, and a known one
takes its variable's place in the premise.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from derive.context.context import Context
from derive.context.heads import derivative_variable
from derive.context.hypotheses import Definition, Equation
from derive.obligations.goal import Goal, Proviso
from derive.reading.model import Claim
from derive.reading.notation.grammar import PLUS_MINUS
from derive.reading.notation.symbols import plain_name
from derive.terms import ZERO, Sym, Term, call, free_symbols, name_of, rename, substitute, subterms
from derive.terms.kinds import spelling

REACH = 3  # paragraphs over which an equation is still the one being worked on
SOLVING = frozenset({"solving", "stationary"})
Build = Callable[[Term, Term], Term]
Unknowns = dict[str, Sym]  # the variable that each unknown estimate stands for


def from_equations(claim: Claim, left: Term, right: Term, context: Context) -> Iterator[Goal]:
    left = (claim.head or left) if claim.previous else left
    for premise in _premises(claim, left, right, context):
        yield from _consequences(premise, claim, left, right, context)


def _premises(claim: Claim, left: Term, right: Term, context: Context) -> Iterator[Equation]:
    """The equations that could lead to this one: recent ones, then derivatives set to zero."""

    def leading_here(equations: Iterable[Equation]) -> list[Equation]:
        return [equation for equation in equations if _leads_to(equation, left, right, context)]

    if claim.role == "define" and claim.display and not claim.moods & {*SOLVING, "aside"}:
        return
    recent = [e for e in reversed(context.equations) if claim.paragraph - e.paragraph <= REACH]
    announced = claim.role == "conclude" or claim.moods & SOLVING
    cued = announced or claim.row or claim.arrow or claim.previous
    yield from leading_here(recent[: 3 if cued else 1])[:2]
    estimates = any(map(_is_estimate, free_symbols(call("tuple", left, right))))
    is_worked_out = derivative_variable(left) and right != ZERO  # and so is not solved for
    if claim.previous or not (announced or estimates) or is_worked_out:
        return
    unknown, gradients = _unknown_of(left), context.gradients
    if unknown and (variable := plain_name(unknown.name)) in gradients:
        yield from leading_here(gradients[variable])
        return
    for variable in [*gradients][:-3:-1]:
        if variable in _names(left, right):
            yield from leading_here(gradients[variable])
    if unknown and ("stationary" in claim.moods or _is_optimum(unknown.name)):
        yield from _from_objective(left, unknown, context)


def _leads_to(equation: Equation, left: Term, right: Term, context: Context) -> bool:
    """It must have the unknown of `left = right` and, unless a derivative hides them, most of its
    symbols."""
    if left.op in ("conditional", "apply") and left not in subterms(equation.proposition):
        return False
    ours, theirs = _names(left, right), _names(equation.proposition)
    unknown = _unknown_of(left)
    if ours.isdisjoint(theirs) or (unknown and plain_name(unknown.name) not in theirs):
        return False
    if derivative_variable(equation.sides[0]):
        return True
    symbols = context.symbols
    strange = {n for n in ours - theirs if not (n in symbols and context.defines(symbols[n]))}
    return len(strange) <= 2 and 2 * len(ours & theirs) >= len(theirs | strange)


def _objective(context: Context, variable: str) -> Definition | None:
    """The function of this variable that the passage defined last."""
    functions = (r for r in context.local_definitions() if r.head.op in ("apply", "conditional"))
    varying = (f for f in functions if all(variable in free_symbols(t) for t in (f.head, f.body)))
    return max(varying, key=lambda rule: rule.start, default=None)


def _from_objective(left: Term, unknown: Sym, context: Context) -> Iterator[Equation]:
    name = plain_name(unknown.name)
    if rule := _objective(context, name):
        variable: Term = free_symbols(rule.body)[name]
        variable = call("index", variable, *left.args[1:]) if left.op == "index" else variable
        is_density = rule.body.op == "exp" or rule.head.op == "conditional"
        slope = call("derivative", call("log", rule.body) if is_density else rule.body, variable)
        yield Equation(
            call("=", slope, ZERO),
            "derived",
            rule.start,
            rule.paragraph,
            rule.scope,
            rule.claim,
            stationary=True,
        )


def _consequences(
    premise: Equation, claim: Claim, left: Term, right: Term, context: Context
) -> Iterator[Goal]:
    """That `left = right` gives a root of the premise, or that the premise implies it."""
    stated = premise.proposition
    own, solved = free_symbols(call("=", left, right)), _unknown_of(left)
    unknowns = _unknowns(stated, own, solved, context)
    before = _plainly(_with_known_estimates(stated, own, unknowns, context), unknowns)
    targets = [unknowns.get(solved.name, solved)] if solved else unknowns.values()
    hints = [symbol for symbol in targets if symbol.name in free_symbols(before)]
    varying = frozenset(symbol.name for symbol in [*hints, *unknowns.values()])
    signed = PLUS_MINUS.name in own
    both_ways = claim.arrow == r"\iff" and not signed and not premise.stationary
    from_head = bool(claim.previous)

    def at_root(term: Term) -> Build:
        def build(_: Term, b: Term) -> Term:
            value = _plainly(b, unknowns)
            root = value ** (1 / left.args[1]) if left.op == "pow" else value
            return substitute(term, {hints[0].name: root})

        return build

    def after(a: Term, b: Term) -> Term:
        return _plainly(call("=", left if from_head else a, b), unknowns)

    isolated = solved and left.op in ("", "pow") and solved.name not in free_symbols(right)
    in_range: list[Proviso] = []
    if isolated and hints:
        bounds = _bounds(claim, hints[0], context)
        if free_symbols(right):  # an estimate may reach the end of an open range
            bounds = (call("<=", *bound.args) if bound.op == "<" else bound for bound in bounds)
        in_range = [Proviso(at_root(bound), "it is out of range") for bound in bounds]
        kind = list(_bend(claim, hints[0], context, at_root))
        any_root = not both_ways and (
            signed or premise.stationary or bool({"optimum", "one of many"} & claim.moods)
        )
        note = "it is a root of the derivative" if premise.stationary else "it solves the equation"
        provisos = (*in_range, *(kind if premise.stationary or kind else ()))
        yield Goal("solves", at_root(before), note, varying, premise, any_root, provisos)
        in_range = list(provisos)
    if not signed:
        note = "setting to zero the derivative" if premise.stationary else "from the equation"
        converse = Proviso(
            lambda a, b: call("implies", after(a, b), before),
            "the equation before it does not follow from this one",
        )
        yield Goal(
            "implies",
            lambda a, b: call("implies", before, after(a, b), *hints),
            note,
            varying,
            premise,
            provisos=(*in_range, *([converse] if claim.arrow == r"\iff" else [])),
        )


def _bounds(claim: Claim, unknown: Sym, context: Context) -> Iterator[Term]:
    """Those that the note states in numbers. They say nothing if the value has free symbols."""
    for fact in filter(context.is_sure, context.about([unknown.name])):
        bound = fact.proposition
        near = claim.paragraph - fact.paragraph <= REACH
        if near and bound.op in ("<", "<=", "in") and list(free_symbols(bound)) == [unknown.name]:
            yield bound


def _bend(
    claim: Claim, unknown: Sym, context: Context, at_root: Callable[[Term], Build]
) -> Iterator[Proviso]:
    """A point that the prose calls a maximum is no minimum."""
    kinds = claim.moods & {"maximum", "minimum"}
    rule = _objective(context, unknown.name)
    if len(kinds) == 1 and rule and not unknown.shape and "negative" not in claim.moods:
        bend = call("derivative", call("derivative", rule.body, unknown), unknown)
        at_maximum = "maximum" in kinds
        other = "minimum" if at_maximum else "maximum"
        fault = f"this point is a {other}, as the second derivative shows"
        bent = call("<=", bend, 0) if at_maximum else call("<=", 0, bend)
        named = spelling(name_of(rule.head)) in map(spelling, claim.mentioned)
        yield Proviso(at_root(bent), fault, plainly_said=named)


def _unknowns(
    premise: Term, own: Mapping[str, Sym], solved: Sym | None, context: Context
) -> Unknowns:
    """The estimates that are solved for, or that this passage has not defined."""
    found = {}
    for name, symbol in {**free_symbols(premise), **own}.items():
        if _is_estimate(name) and plain_name(name) not in own:
            local = any(context.is_local(option.rule) for option in context.values_of(symbol))
            if symbol == solved or not local:
                found[name] = Sym(plain_name(name), symbol.shape)
    return found


def _with_known_estimates(
    premise: Term, own: Mapping[str, Sym], unknowns: Unknowns, context: Context
) -> Term:
    taken = {*own, *(variable.name for variable in unknowns.values())}
    for name, estimate in context.passage.symbols.items():
        variable = free_symbols(premise).get(plain_name(name))
        if not _is_estimate(name) or not variable or variable.name in taken:
            continue
        if variable.shape == estimate.shape and context.defines(estimate):
            premise = substitute(premise, {variable.name: estimate})
    return premise


def _plainly(term: Term, unknowns: Unknowns) -> Term:
    for name, variable in unknowns.items():
        if variable.name in free_symbols(term):
            term = substitute(term, {name: variable})
        else:
            term = rename(term, name, variable)
    return term


def _unknown_of(side: Term) -> Sym | None:
    """The symbol that an equation with this side is solved for."""
    while side.op in ("pow", "index", "transpose"):
        side = side.args[0]
    return side if isinstance(side, Sym) else None


def _is_optimum(name: str) -> bool:
    return _is_estimate(name) and "opt" in name


def _is_estimate(name: str) -> bool:
    """Whether it is a marked letter, such as \\hat\\theta."""
    return plain_name(name) != name


def _names(*terms: Term) -> set[str]:
    return {plain_name(name) for term in terms for name in free_symbols(term)}
