"""Claims other than plain equations, outcomes that are undecided, and the rest of the interface."""

import numpy as np
import pytest

from derive.numeric import Agreement, Disagreement, Undecided, evaluate, examine, simulate
from derive.terms import INFINITY, ONE, REALS, SUPPORT, Facts, Label, Num, Sym, call

a, b, c, x, i, n, d, f, g, X, Y = map(Sym, "abcxindfgXY")
A, u, T = Sym("A", (d, d)), Sym("u", (d,)), Sym("T", (n,))


def eq(left, right):
    return call("=", left, right)


def le(left, right):
    return call("<=", left, right)


def exp(term):
    return call("exp", term)


def density(value, *given):
    def outcomes(values):
        return call("tuple", *(call("outcome", Label(v.name.upper()), v) for v in values))

    return call("conditional", Label("P"), outcomes([value]), outcomes(given))


def over_the_line(body):
    return call("integral", x, REALS, body)


STATIONARY = eq(
    call("derivative", call("log", call("det", A)) + u.T * A**-1 * u + call("trace", A**-1), A), 0
)
PAIRS = {
    "means": (le(2 * a * b, a**2 + b**2), le(3 * a * b, a**2 + b**2)),
    "far away": (le(1 + a, exp(a)), le(a**2, 900 + a)),
    "proportional": (
        call("proportional", exp(-((x - a) ** 2)), exp(2 * a * x - x**2), x),
        call("proportional", exp(-((x - a) ** 2)), exp(2 * a * x - x**2), a),
    ),
    "offset": (
        call("offset", (x - a) ** 2, x**2 - 2 * a * x, x),
        call("offset", (x - a) ** 2, x**2, x),
    ),
    "linear equation": (
        call("implies", eq(a * x + b, 0), eq(x, -b / a), x),
        call("implies", eq(a * x + b, 0), eq(x, b / a), x),
    ),
    "both roots": (
        call(
            "implies", eq(x**2, 5), call("or", eq(x, call("sqrt", 5)), eq(x, -call("sqrt", 5))), x
        ),
        call("implies", eq(x**2, 5), eq(x, call("sqrt", 5)), x),
    ),
    "matrix equation": (
        call("implies", STATIONARY, eq(A, u * u.T + call("identity", d)), A),
        call("implies", STATIONARY, eq(A, u * u.T + 2 * call("identity", d)), A),
        call("definite", A),
    ),
    "premise that is an inequality": (
        call("implies", le(1, x), le(x, x**2)),
        call("implies", le(0, x), le(x, x**2)),
    ),
    "a test for equality is sometimes true": (
        eq(call("indicator", eq(a, b)) * a, call("indicator", eq(a, b)) * b),
        eq(call("indicator", eq(a, b)), 0),
    ),
    "a condition may be constrained": (
        eq(call("integral", x, SUPPORT, density(x, A)) * A, A.T),
        eq(call("integral", x, SUPPORT, density(x, A)) * A, A**2),
        call("definite", A),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_true_claim_agrees_and_its_neighbour_fails(name):
    true, false, *facts = PAIRS[name]
    assert isinstance(outcome := examine(true, Facts(facts)), Agreement), outcome
    assert isinstance(outcome := examine(false, Facts(facts)), Disagreement), outcome
    assert outcome.rigorous
    assert outcome.holds(true)
    assert outcome.counterexample().values


def test_unknown_integrands_are_tested_by_linearity_and_never_refuted():
    both = over_the_line(call("apply", f, x) + a * call("apply", g, x))
    first, second = (over_the_line(call("apply", h, x)) for h in (f, g))
    assert isinstance(examine(eq(both, first + a * second), Facts()), Agreement)
    outcome = examine(eq(both, first + second), Facts())
    assert isinstance(outcome, Undecided) or not outcome.rigorous


def test_a_distribution_function_has_a_density():
    slope = call("derivative", call("expect", call("indicator", le(X, x))), x)
    facts = Facts([call("random", X)])
    assert isinstance(examine(eq(slope, density(x)), facts), Agreement)
    assert isinstance(examine(eq(slope, -density(x)), facts), Undecided)


def test_named_laws_with_a_stated_covariance_are_not_taken_to_be_independent():
    laws = [call("~", variable, call("normal", 0, 1)) for variable in (X, Y)]
    facts = Facts([*laws, eq(call("covariance", X, Y), c)])
    assert isinstance(examine(eq(call("variance", X + Y), 2), facts), Undecided)


@pytest.mark.parametrize("about", [a, c])
def test_contradictory_facts_refute_nothing(about):
    for facts in ([le(1, about), le(about, 0)], [eq(about + b, 1), eq(2 * about + 2 * b, 3)]):
        outcome = examine(eq((a + x) ** 2, a**2 + x**2), Facts(facts))
        assert isinstance(outcome, Undecided)
        assert outcome.contradictory
        assert isinstance(examine(eq((a + x) ** 2, (x + a) ** 2), Facts(facts)), Agreement)


HUGE = Sym("H", (Num(10**6), Num(10**6)))


@pytest.mark.parametrize(
    "claim",
    [
        eq(Num(9) ** Num(9) ** Num(9) ** 9 + 1, Num(3) ** (2 * Num(9) ** Num(9) ** 9) + 1),
        eq(call("factorial", 10**9), 10**9 * call("factorial", 10**9 - 1)),
        eq(call("floor", exp(exp(Num(30)))), call("ceil", exp(exp(Num(30)))) - 1),
        le(call("sum", i, call("range", 1, 10**12), call("sin", i**2) / i**2), 2),
        eq(call("det", HUGE), call("det", HUGE.T)),
        eq((a + b + c) ** 200, ((a + b) ** 2 + 2 * (a + b) * c + c**2) ** 100),
        eq(x / (x - x), 1),
        eq(call("log", 0), INFINITY - INFINITY),
        eq(call("sum", i, call("range", 1, INFINITY), Num(-1) ** i * i), -ONE / 3),
    ],
)
def test_costly_and_undefined_claims_end_without_a_refutation(claim):
    assert isinstance(examine(claim, Facts()), Agreement | Undecided)


def test_a_name_with_two_shapes_is_undecided():
    outcome = examine(eq(call("trace", A), u.T * u), Facts([le(Sym("u"), call("det", A) ** 2)]))
    assert outcome.reason == "an assumption could not be met: $u$ is used with two different shapes"


def test_a_long_number_is_compared_and_shown():
    long = Num(10**6000 // 9)
    outcome = examine(eq(long + 1, long), Facts())
    assert outcome.rigorous
    assert outcome.counterexample().left.startswith("1.11")


def test_a_counterexample_can_be_checked_by_hand():
    outcome = examine(eq((a + b) ** 2, a**2 + b**2), Facts())
    example = outcome.counterexample()
    assert (example.values, example.left, example.right) == ({"a": "1", "b": "1"}, "4", "2")
    curve = outcome.curve()
    assert curve.left == pytest.approx([(point + 1) ** 2 for point in curve.points])
    assert examine(eq(A, A.T), Facts()).counterexample().values["d"] == "2"


def test_sizes_are_distinct_and_reach_five():
    claim = eq(call("trace", T * u.T * u * T.T), (u.T * u) * (T.T * T))
    assert examine(claim, Facts()).sizes.startswith("n = 4, d = 3; n = 5, d = 3")


def test_evaluate_takes_sizes_from_arrays_and_names_what_is_wrong():
    mean = call("sum", i, call("range", 1, n), call("index", T, i)) / n
    assert evaluate(mean, {"T": np.array([1.0, 2.5, 4.0])}) == 2.5
    assert evaluate(A**-1 * u, {"A": [[2, 0], [0, 4]], "u": [1, 1]}).tolist() == [0.5, 0.25]
    with pytest.raises(ValueError, match="no value is given for u"):
        evaluate(A * u, {"A": np.eye(2)})
    with pytest.raises(ValueError, match=r"u has shape \(3,\), but \(2,\)"):
        evaluate(A * u, {"A": np.eye(2), "u": np.ones(3)})


def test_simulation_approaches_the_expectation():
    facts = Facts(
        [
            call(
                "forall",
                i,
                call("range", 1, n),
                call("~", call("index", T, i), call("normal", a, 4)),
            )
        ]
    )
    mean = simulate(call("expect", T.T * T), facts, {"n": 3, "a": 1}, draws=2000)
    assert mean == pytest.approx(15, rel=0.1)


WIDE, v = Sym("W", (n, d)), Sym("v", (d,))
MISFITS = {
    "divisor": (a / u, "shapes do not fit"),
    "bound divisor": (call("sum", x, call("set", u, v), a / x), "values of another shape"),
    "bound exponent": (call("sum", x, call("set", u, v), a**x), "values of another shape"),
    "symmetric value": (call("trace", WIDE.T * WIDE), "must be square"),
    "symmetric variable": (call("norm", call("derivative", a, WIDE), 2), "must be square"),
}


@pytest.mark.parametrize("name", MISFITS)
def test_an_array_that_does_not_fit_leaves_the_claim_undecided(name):
    side, reason = MISFITS[name]
    outcome = examine(eq(side, b), Facts([call("symmetric", WIDE)]))
    assert isinstance(outcome, Undecided)
    assert reason in outcome.reason


def test_a_huge_factor_does_not_hide_that_a_repair_holds():
    def up_to_a_factor(kernel):
        return call("proportional", exp(9000 * a**2 + x), kernel, x)

    assert examine(up_to_a_factor(exp(2 * x)), Facts()).holds(up_to_a_factor(exp(x)))
    assert examine(eq(exp(200 + x), exp(x)), Facts()).holds(eq(exp(200 + x), exp(200) * exp(x)))


@pytest.mark.parametrize("fact", [le(70, a - 1), le(a + b + 500, 0), le(60, a * b)], ids=str)
def test_facts_that_hold_only_far_away_are_no_contradiction(fact):
    assert isinstance(examine(eq(a + b, a), Facts([fact])), Disagreement)


def test_a_row_of_data_is_drawn_from_the_support_of_its_density():
    j, p = Sym("j"), Sym("p")
    bit = call("index", Sym("B", (n, d)), i, j)

    def each(factor):
        return call("product", j, call("range", 1, d), factor)

    likelihood = each(call("density", call("bernoulli", p), bit))
    assert isinstance(
        examine(eq(likelihood, each(p**bit * (1 - p) ** (1 - bit))), Facts()), Agreement
    )
    assert isinstance(examine(eq(likelihood, each(p**bit)), Facts()), Disagreement)


def test_an_oblong_matrix_is_not_solved_for_as_a_symmetric_one():
    facts = Facts([call("symmetric", WIDE), eq(call("trace", WIDE.T * WIDE), 1)])
    assert "must be square" in examine(eq(call("norm", WIDE, 2), 2), facts).reason


def test_limits_that_vanish_at_different_speeds_agree():
    quick, quicker = (call("limit", x, INFINITY, top / exp(x)) for top in (x, ONE))
    assert isinstance(examine(eq(quick, quicker), Facts()), Agreement)
    assert isinstance(examine(eq(quick, quicker + 1), Facts()), Disagreement)
