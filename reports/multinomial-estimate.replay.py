# Written by `derive replay`. It needs SymPy and numpy alone.
"""Each function below replays one step or ask. It gives the sizes and indices small values, and
declares the other symbols with their assumptions. A step is tried at exact points, and then
simplified. The exit status is 1 if a step fails.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, reduce
from inspect import CO_GENERATOR
from itertools import islice
from sympy import (
    Add, And, Derivative, Dummy, Eq, Expr, Float, Ge, Heaviside, ImmutableMatrix, Integer, Integral,
    Le, Limit, MatrixBase, Piecewise, Product, QQ, Rational, S, Subs, Sum, Symbol, Tuple,
    default_sort_key, expand, expand_log, field, lambdify, log, prod, sign, simplify, sin, solve
)
from sympy.core.function import AppliedUndef
from types import FrameType
from typing import Any, TypeVar
import numpy as np
import sys


# multinomial-estimate.md, line 13, mle: \theta
def ask_13():
    k, n = S(2), S(3)
    theta = array("theta", k, nonnegative=True)
    X = array("X", n, integer=True, positive=True)
    given = [
        And(each(Le, 1, X), each(Le, X, k)), Eq(total(lambda i: entry(theta, i), 1, k), 1),
        And(*map(lambda i: 0 <= entry(stack(lambda i: 1/n*total(lambda j: indicator(Eq(entry(X, j),
        i)), 1, n), 1, k), i), span(1, k)))
    ]

    # What derive found. It is used only to be checked.
    answer = {}
    answer[theta] = stack(lambda i: 1/n*total(lambda j: indicator(Eq(entry(X, j), i)), 1, n), 1, k)

    # The function to maximise.
    objective = (
        total(lambda j: log(product(lambda i: entry(theta, i)**indicator(Eq(entry(X, j), i)), 1,
        k)), 1, n)
    )
    constraints = [
        And(*map(lambda i: 0 <= entry(theta, i), span(1, k))),
        Eq(total(lambda i: entry(theta, i), 1, k), 1)
    ]
    spot_check_optimum(objective, answer, given, constraints)

    # Set the derivatives to zero, and solve.
    lagrangian, multipliers = with_multipliers(objective, constraints)
    conditions = {}
    conditions[theta] = stationarity(lagrangian, theta)
    conditions[multipliers] = stationarity(lagrangian, multipliers)
    candidates = solve_in_turn(conditions)
    return compare(candidates, answer, given, constraints)


# Helpers. Nothing below is particular to this note.


CALCULUS = Integral, Sum, Product, Limit


CALLS = 500_000  # Python calls that SymPy may make for one piece of work


Result = TypeVar("Result")


GRACE = 5000  # calls for cleaning up, before the work is interrupted again


def with_multipliers(objective: Any, constraints: Any) -> tuple[Any, Any]:
    """The Lagrangian, with a multiplier for each equation among the constraints."""
    equations = [one for fact in constraints for one in And.make_args(fact) if isinstance(one, Eq)]
    multipliers = [Symbol(f"multiplier[{k + 1}]", real=True) for k in range(len(equations))]
    terms = (m * (one.lhs - one.rhs) for m, one in zip(multipliers, equations, strict=True))
    return objective + Add(*terms), ImmutableMatrix(multipliers)


def stationarity(function: Any, x: Any) -> list[Any]:
    """What is zero where the gradient G in x is. For a symmetric matrix that is x G x, which is
    the gradient in its inverse."""
    if isinstance(x, Tuple):
        return [condition for member in x for condition in stationarity(function, member)]
    gradient = derivative(expand_log(function, force=True), x)  # This changes no derivative.
    is_symmetric = len(set(entries(x))) < len(entries(x))
    return entries((x * gradient * x).upper_triangular() if is_symmetric else gradient)


def roots(equations: list[Any], x: list[Any]) -> list[dict[Any, Any]]:
    """SymPy's `solve`, on numerators. It does not see into the indicators of the data."""
    hidden = {part: Dummy() for part in Tuple(*equations).atoms(Piecewise) if not part.has(*x)}
    shown = {dummy: part for part, dummy in hidden.items()}
    tops = [cancelled(equation.xreplace(hidden))[0] for equation in equations]
    found = solve([top for top in tops if top != 0], x, dict=True, check=False, simplify=False)
    return [{key: lowest(root).xreplace(shown) for key, root in one.items()} for one in found]


def lowest(expression: Any) -> Any:
    top, bottom = cancelled(expression)
    return top / bottom


def joined(known: dict[Any, Any], root: dict[Any, Any]) -> dict[Any, Any]:
    return {x: lowest(old.xreplace(root)) for x, old in known.items()} | root


def solve_in_turn(conditions: dict[Any, list[Any]]) -> list[dict[Any, Any]]:
    """Solve the conditions of each unknown for it, and put the roots into those of the next."""
    kinks = Tuple(*entries(list(conditions.values()))).atoms(sign, Heaviside, Piecewise)
    if any(kink.has(*symbols_in(*conditions)) for kink in kinks):
        raise Skipped("the objective has a kink, where no derivative need vanish")

    def work() -> list[dict[Any, Any]]:
        found: list[dict[Any, Any]] = [{}]
        for unknown, equations in conditions.items():
            x = symbols_in(unknown)
            found = [
                joined(known, root)
                for known in found
                for root in roots([equation.xreplace(known) for equation in equations], x)
            ]
        return [one for one in found if len(one) == len(symbols_in(*conditions))]

    return attempt(work, 40 * CALLS) or []


def aligned(derived: Any, answer: Any) -> tuple[list[Any], list[Any]]:
    both = [pair for a, b in zip(derived, answer, strict=True) for pair in pairs(a, b)]
    return [a for a, _ in both], [b for _, b in both]


def compare(candidates: list[Any], answer: dict[Any, Any], given: Any, bounds: Any = ()) -> str:
    """One of SymPy's solutions must be the answer, wherever it is within the bounds."""
    objection: Exception = Skipped("SymPy finds no solution of the conditions")
    inequalities = [one for one in And.make_args(And(*bounds)) if not isinstance(one, Eq)]
    doubt = "the optimum may lie on a bound" if And(*bounds).has(Le, Ge) else ""
    for candidate in candidates:
        derived = [target.xreplace(candidate) for target in answer]
        inside = [fact.xreplace(candidate) for fact in inequalities] + signs_of(candidate)
        try:
            how = equal(*aligned(derived, answer.values()), [*given, *inside], doubt=doubt)
        except (Failed, Skipped) as cause:
            objection = cause
            continue
        for target, found in zip(answer, derived, strict=True):
            for x, root in dict(pairs(target, found)).items():
                print(f"    {x} = {root}")
        return f"derived, and equal to the answer {how}"
    raise objection


def samples(function: Any, values: dict[Any, Any], given: Any) -> Iterator[tuple[Any, ...]]:
    """A function in numpy, with random arguments, and the same with some set to their values."""
    function = with_stand_ins(function)
    solved, conditions = settle(given)
    symbols = symbols_in(function, list(values.items()), list(given))
    plain = {x: Symbol(f"x{k}", real=True) for k, x in enumerate(symbols)}
    function = function.xreplace(plain)
    numeric = attempt(lambda: lambdify([*plain.values()], function, "numpy"), 10 * CALLS)
    free = [solved.get(x, x) for x in symbols]
    chosen = [values.get(x, x).xreplace(solved) for x in symbols]

    def height(point: Any) -> float:
        with np.errstate(all="ignore"):
            found = attempt(lambda: float(numeric(*point)))
        return np.nan if found is None else float(found)

    for point in islice(points(free + chosen, conditions), 5):
        arrays = (np.array(value(Tuple(*xs), point), dtype=float) for xs in (free, chosen))
        yield height, symbols, *arrays


def by_symbol(answer: dict[Any, Any]) -> dict[Any, Any]:
    """The value of each symbol, where the answer may give that of its square."""
    found = (pair for target, result in answer.items() for pair in pairs(target, result))
    return {x.as_base_exp()[0]: one ** (1 / x.as_base_exp()[1]) for x, one in found}


def spot_check_optimum(
    objective: Any, answer: dict[Any, Any], given: Any, constraints: Any
) -> None:
    """The answer must be feasible, and no feasible point near it may be higher."""

    def meets(facts: Any, symbols: Any, point: Any) -> bool:
        place = dict(zip(symbols, map(Float, point.round(14)), strict=True))
        nonzero = {x: number for x, number in place.items() if not number.is_zero}
        with suppress(Undefined):
            return all(value(And(fact), place) for fact in [*facts, *signs_of(nonzero)])
        return False

    tried, facts = 0, [*given, *constraints]
    closed = [one for one in And.make_args(And(*constraints)) if isinstance(one, Eq | Le | Ge)]
    for height, symbols, other, best in samples(objective, by_symbol(answer), facts):
        if not meets(closed, symbols, best):
            raise Failed("numpy finds that the answer breaks a constraint")
        tried += bool(np.isfinite(top := height(best)))
        for rival in (best + step * (other - best) for step in (1e-3, -1e-3)):
            if height(rival) > top + 1e-9 * (1 + abs(top)) and meets(facts, symbols, rival):
                raise Failed("numpy finds a better point beside the answer")
    print(f"    numpy finds no better point beside the answer, in {tried} samples")


def cancelled(expression: Any) -> tuple[Any, Any]:
    """Numerator and denominator in lowest terms. What is not rational counts as a variable."""

    def is_arithmetic(part: Any) -> bool:
        return bool(part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer))

    @cache
    def leaves(part: Any) -> set[Any]:
        if is_arithmetic(part):
            return set().union(*map(leaves, part.args))
        return set() if part.is_Rational else {part}

    @cache
    def convert(part: Any) -> Any:
        if not is_arithmetic(part):
            return fractions(part) if part.is_Rational else variables[atoms.index(part)]
        if part.is_Pow:
            return convert(part.base) ** int(part.exp)
        return reduce(partial(combined, part.is_Add), map(convert, part.args))

    def combined(is_sum: bool, a: Any, b: Any) -> Any:
        """A common factor is found in one huge integer, where no count of calls can stop it."""
        below = a.denom if is_sum and a.denom == b.denom else a.denom * b.denom
        if prod(degree + 1 for degree in below.degrees()) > 20_000:
            raise Skipped("its denominators are too large")
        return a + b if is_sum else a * b

    atoms = sorted(leaves(expression), key=default_sort_key)
    fractions, *variables = field([Dummy() for _ in atoms], QQ)
    fraction = convert(expression)
    return fraction.numer.as_expr(*atoms), fraction.denom.as_expr(*atoms)


def vanishes(gap: Any) -> bool:
    methods = lambda e: cancelled(e)[0], lambda e: cancelled(expand(e))[0], simplify
    return gap == 0 or any(attempt(partial(way, gap)) == 0 for way in methods)


def equal(
    left: Any,
    right: Any,
    given: Any = (),
    unknowns: Any = (),
    start: Any = (),
    doubt: str = "",
    count: int = 3,
) -> str:
    """How SymPy finds the sides equal. Under a `doubt`, a difference shows nothing."""
    solved, conditions = settle(given, entries(unknowns))
    sides = Tuple(*(pair for pair in pairs(left, right) if pair[0] != pair[1])).xreplace(solved)
    if sides.has(*CALCULUS):
        closed = attempt(sides.doit)
        sides = sides if closed is None or closed.has(*CALCULUS) else closed
    if all(a == b for a, b in sides):
        return "symbolically"
    rough = sides.has(*CALCULUS)
    concrete, conditions = with_stand_ins(sides), [with_stand_ins(And(c)) for c in conditions]
    agreed, mismatch = 0, ""
    exact_parts = [] if rough else [side for pair in concrete for side in pair]
    candidates = points(exact_parts + list(concrete.free_symbols), conditions, start, not rough)
    for point in islice(candidates, 2 * count if rough else count):
        try:
            found = difference(concrete, point, rough)
        except Undefined:
            continue
        agreed, mismatch = agreed + (not found), mismatch or found
        if found and not rough and not doubt:
            raise Failed(found)
        if agreed == count:
            break
    if mismatch and agreed < count:
        raise Skipped(f"{doubt or 'numerical integration is not sure'}, though {mismatch}")
    if not rough and all(vanishes(a - b) for a, b in sides):
        return "symbolically"
    if agreed < (count if concrete.free_symbols else 1):
        raise Skipped("SymPy can neither simplify it nor find points to evaluate it at")
    return f"at {agreed} points" + (", by numerical integration" if rough else "")


def difference(sides: Any, point: dict[Any, Any], rough: bool) -> str:
    """In words, or nothing. A gap that changes with the precision is a rounding error."""
    for k, (a, b) in enumerate(value(sides, point)):
        if is_close(a, b, 1e-8 if rough else 1e-25) or (
            rough and a * b == 0 and abs(a - b) < 1e-12
        ):
            continue
        if rough or is_close(a - b, value(sides[k][0] - sides[k][1], point, 60), 1e-3):
            place = ", ".join(f"{x} = {number}" for x, number in point.items())
            return f"the sides are {a.evalf(8)} and {b.evalf(8)}" + f" at {place}" * bool(place)
    return ""


class Undefined(Exception):
    """A part of an expression has no real value."""


def symbols_in(*expressions: Any) -> list[Any]:
    return sorted(Tuple(*entries(expressions)).free_symbols, key=default_sort_key)


def value(expression: Any, point: dict[Any, Any], digits: int = 30) -> Any:
    """Exact as far as it is rational. Raises Undefined."""

    @cache
    def walk(part: Any) -> Any:
        if isinstance(part, Piecewise):
            return walk(next((one for one, case in part.args if walk(case)), Float("nan")))
        if isinstance(part, CALCULUS):
            found = attempt(lambda: numerically(part.xreplace(point))) or Integer(0) / 0
        elif part.is_Relational:
            a, b = map(walk, part.args)
            found = part.func(0, 0) if is_close(a, b, 1e-12) else part.func(a, b)
        elif part.is_Add or part.is_Mul or not isinstance(part, Expr):
            found = part.func(*map(walk, part.args)) if part.args else part
        elif part.is_Pow and walk(part.exp).is_Integer:
            found = walk(part.base) ** walk(part.exp)
        elif part.args:
            found = part.func(*(walk(arg).evalf(digits) for arg in part.args)).evalf(digits)
        else:
            found = part.evalf(digits) if part.is_NumberSymbol else point.get(part, part)
        if isinstance(found, Expr) and not (found.is_Rational or found.is_Float):
            raise Undefined(part)
        return found

    return walk(expression)


def numerically(calculus: Any) -> Any:
    if isinstance(calculus, Integral):
        return Float(lambdify([], calculus, "mpmath")(), 15)
    return (calculus.doit() if isinstance(calculus, Limit) else calculus).evalf(15)


def is_close(a: Any, b: Any, tolerance: float) -> bool:
    return bool(a == b or abs(a - b) <= tolerance * max(abs(a), abs(b)))


def with_stand_ins(expression: Any) -> Any:
    """A smooth positive function takes the place of each unknown one."""

    def stand_in(call: Any) -> Any:
        phase = sum(map(ord, call.name)) + sum(x / (k + 2) for k, x in enumerate(call.args))
        return (2 + sin(phase)) / 4

    if not expression.has(AppliedUndef):
        return expression
    known = expression.replace(lambda part: isinstance(part, AppliedUndef), stand_in)
    return known.replace(lambda part: isinstance(part, Derivative | Subs), lambda d: d.doit())


def settle(given: Any, unknowns: Any = ()) -> tuple[dict[Any, Any], list[Any]]:
    """Solve each equation for a symbol. Returns their values, and the conditions that are left."""
    solved: dict[Any, Any] = {}
    conditions = [part for fact in given for part in And.make_args(And(fact))]
    for fact in conditions:
        if isinstance(fact, Eq) and (root := attempt(partial(isolate, fact, solved, unknowns))):
            solved = {x: old.xreplace(root) for x, old in solved.items()} | root
    return solved, [fact.xreplace(solved) for fact in conditions] + signs_of(solved)


def signs_of(values: dict[Any, Any]) -> list[Any]:
    """What the assumptions of some symbols ask of their values."""
    return [v > 0 if x.is_positive else v >= 0 for x, v in values.items() if x.is_nonnegative]


def isolate(equation: Any, solved: dict[Any, Any], unknowns: Any) -> dict[Any, Any]:
    top = (equation.lhs - equation.rhs).xreplace(solved).as_numer_denom()[0].expand()
    options = sorted(symbols_in(top), key=lambda x: (x not in unknowns, bool(x.is_integer)))
    for x in options:
        if (slope := top.diff(x)) != 0 and not slope.has(x):
            return {x: -top.xreplace({x: Integer(0)}) / slope}
    return {options[0]: solve(top, options[0])[-1]}


def points(
    expressions: Any, conditions: list[Any], start: Any = (), signs: bool = True
) -> Iterator[dict[Any, Any]]:
    """Seeded points at which the conditions hold and the expressions have values.

    Where one does not, its symbols are drawn again. The first point tries `start`, and without
    `signs` no symbol is drawn negative.
    """
    generator = np.random.default_rng(0)
    symbols = symbols_in(expressions, conditions)
    tries = 5 if Tuple(*conditions).has(*CALCULUS) else 150

    def draw(x: Any, mixed: bool) -> Any:
        sign = -1 if mixed and not x.is_nonnegative and generator.integers(2) else 1
        if x.is_integer:
            return Integer(sign * int(generator.integers(1 if x.is_positive else 0, 5)))
        return Rational(sign * int(generator.integers(3, generator.choice([17, 60]))), 17)

    def obstacle(point: dict[Any, Any]) -> Any:
        try:
            unmet = next((fact for fact in conditions if not value(fact, point)), None)
            if unmet is None:
                value(Tuple(*entries(expressions)), point)
        except Undefined as error:
            return error.args[0]
        return unmet

    for number in range(12):
        mixed = signs and number % 3 > 0
        point = {x: draw(x, mixed) for x in symbols} | dict(() if number else start)
        for turn in range(tries):
            if (part := obstacle(point)) is None:
                break
            if not (culprits := symbols_in(part)):
                return
            mixed |= signs and turn > 50
            point |= {x: draw(x, mixed) for x in culprits if generator.integers(2)}
        else:
            return
        yield point


def array(name: str, *sizes: Any, **assumptions: bool) -> Any:
    """A column, a matrix or a tuple of matrices, with a symbol for each entry."""
    if len(sizes) > 2:
        members = (array(f"{name}[{i}]", *sizes[1:], **assumptions) for i in span(1, sizes[0]))
        return Tuple(*members)
    if len(sizes) == 1:
        return stack(lambda i: Symbol(f"{name}[{i}]", **assumptions), 1, sizes[0])
    return stack(lambda i: array(f"{name}[{i}]", sizes[1], **assumptions), 1, sizes[0])


def exact(value: Any) -> Any:
    return Integer(value) if isinstance(value, int) else value


def entries(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | Tuple | MatrixBase):
        return [entry for part in value for entry in entries(part)]
    return [exact(value)]


def pairs(left: Any, right: Any) -> list[tuple[Any, Any]]:
    """Entry by entry. A scalar goes with every entry."""
    a, b = entries(left), entries(right)
    return list(
        zip(a * len(b) if len(a) == 1 else a, b * len(a) if len(b) == 1 else b, strict=True)
    )


def each(relation: Any, left: Any, right: Any) -> Any:
    return And(*(relation(a, b) for a, b in pairs(left, right)))


def entry(family: Any, *indices: Any) -> Any:
    """Counted from 1."""
    for index in indices:
        members = family.tolist() if isinstance(family, MatrixBase) else family
        if index not in span(1, len(members)):
            raise Skipped("an index is symbolic, or lies outside its array")
        family = members[index - 1]
    return family[0] if isinstance(family, list) else family


def span(low: Any, high: Any) -> list[Any]:
    if not is_short(low, high):
        raise Skipped("a range is too long to be written out")
    return [Integer(i) for i in range(low, high + 1)]


def is_short(low: Any, high: Any) -> bool:
    return all(end.is_Integer for end in entries([low, high])) and high - low <= 200


def stack(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    return ImmutableMatrix([entries(body(i)) for i in span(low, high)])


def indicator(condition: Any) -> Any:
    return Piecewise((1, condition), (0, True))


def bind(operator: Any, body: Callable[[Any], Any], *ends: Any, **assumptions: bool) -> Any:
    """The variable is named by its depth, so that equal integrals look alike."""
    inner = body(dummy := Dummy(**assumptions))
    depth = len({s.name for s in Tuple(inner).atoms(Symbol) if s.name.startswith("_t")})
    t = Symbol(f"_t{depth}", **assumptions)

    def bound(one: Any) -> Any:
        return operator(exact(one).xreplace({dummy: t}), (t, *ends))

    return inner.applyfunc(bound) if isinstance(inner, MatrixBase) else bound(inner)


def total(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    if not is_short(low, high):
        return bind(Sum, body, low, high, integer=True)
    first, *rest = [body(i) for i in span(low, high)] or [Integer(0)]
    return sum(rest, exact(first))


def product(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    if not is_short(low, high):
        return bind(Product, body, low, high, integer=True)
    return prod((body(i) for i in span(low, high)), Integer(1))


def derivative(body: Any, x: Any) -> Any:
    """In a symmetric matrix it is the symmetrised gradient."""
    body, places = exact(body), entries(x)
    if not isinstance(x, MatrixBase):
        return body.applyfunc(lambda one: one.diff(x)) if body.is_Matrix else body.diff(x)
    if body.is_Matrix:
        return body.jacobian(x)
    return x.applyfunc(lambda one: body.diff(one) / places.count(one))


class Failed(Exception):
    """The step is false."""


class Skipped(Exception):
    """SymPy cannot tell."""


def attempt(work: Callable[[], Any], calls: int = CALLS) -> Any:
    """The result, or None if SymPy runs over its budget or gives up, as it does with any error."""
    try:
        return within(calls, work)
    except Exception:
        return None


def outcome(step: Callable[[], str]) -> tuple[str, str]:
    try:
        how = within(10 * CALLS, step)
    except Failed as cause:
        return "failed", str(cause)
    except Skipped as cause:
        return "skipped", str(cause)
    except Exception as error:  # An answer that cannot even be built is wrong.
        status = "failed" if step.__name__.startswith("ask") else "skipped"
        return status, f"SymPy raised {type(error).__name__}"
    return ("replayed", how) if how else ("skipped", "it is too much work for SymPy")


def run(*steps: Callable[[], str]) -> int:
    """Print each outcome and the counts, and return the exit status."""
    simplify(1 / Symbol("x") + 1)  # Its first call imports much, which is no step's work.
    counts = dict.fromkeys(["replayed", "failed", "skipped"], 0)
    for step in steps:
        status, words = outcome(step)
        counts[status] += 1
        print(f"{step.__name__}: {status}: {words}", flush=True)
    print(", ".join(f"{count} {status}" for status, count in counts.items()))
    return 1 if counts["failed"] else 0


class _Exhausted(BaseException):
    """No `except Exception` catches it."""


def within(calls: int, work: Callable[[], Result]) -> Result | None:
    """The result of the work, or None if it makes more calls than this."""

    def count(frame: FrameType, event: str, argument: Any) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0 and not frame.f_code.co_flags & CO_GENERATOR:
            calls = GRACE
            sys.setprofile(resume)
            raise _Exhausted

    def resume(frame: FrameType, event: str, argument: Any) -> None:
        """Python drops a tracer that raises, and a bare `except` may swallow what it raised."""
        sys.settrace(count)

    tracer, profiler = sys.gettrace(), sys.getprofile()
    sys.settrace(count)
    try:
        result = work()
        return None if sys.getprofile() is resume else result
    except _Exhausted:
        return None
    finally:
        if sys.getprofile() is resume:
            sys.setprofile(profiler if callable(profiler) else None)
        sys.settrace(tracer)


if __name__ == "__main__":
    raise SystemExit(run(ask_13))
