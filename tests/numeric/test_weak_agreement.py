"""Agreement at random points that must not count, each beside a neighbour where it does."""

import pytest

from derive.algebra import prove
from derive.numeric import Agreement, Disagreement, Undecided, examine
from derive.terms import INFINITY, SUPPORT, Facts, Num, Sym, call

a, b, t, i, n, X, Y = map(Sym, "abtinXY")
Z = Sym("Z", (n,))
MEMBER, INDICES = call("index", Z, i), call("range", 1, n)
NORMALS = [call("~", x, call("normal", a, 1)) for x in (X, Y)]
SAMPLE = [call("forall", i, INDICES, call("~", MEMBER, call("normal", a, 1)))]


def eq(left, right):
    return call("=", left, right)


def lt(left, right):
    return call("<", left, right)


def var(term):
    return call("variance", term)


def outcome(claim, *facts):
    return examine(claim, Facts(facts))


@pytest.mark.parametrize(
    ("claim", "laws", "independent"),
    [
        (eq(var(X + Y), var(X) + var(Y)), NORMALS, (X, Y)),
        (eq(call("expect", X, Y), a), NORMALS, (X, Y)),
        (eq(call("covariance", X, Y), 0), [NORMALS[0], call("random", Y)], (X, Y)),
        (eq(var(call("sum", i, INDICES, MEMBER)), n), SAMPLE, (Z,)),
    ],
    ids=["variance", "condition", "one law", "family"],
)
def test_independence_must_be_stated(claim, laws, independent):
    assert "independent" in outcome(claim, *laws).reason
    assert not prove(claim, Facts(laws), thorough=True)
    assert isinstance(outcome(claim, *laws, call("independent", *independent)), Agreement)


def test_what_needs_no_independence_is_decided_without_it():
    squares = call("expect", call("sum", i, INDICES, MEMBER**2))
    child = call("~", Y, call("normal", X, 1))
    assert isinstance(outcome(eq(squares, n * (a**2 + 1)), *SAMPLE), Agreement)
    assert isinstance(outcome(eq(call("covariance", X, Y), 1), NORMALS[0], child), Agreement)
    assert isinstance(outcome(eq(var(X - Y), var(X) - var(Y)), *NORMALS), Disagreement)


def test_densities_do_not_agree_by_both_being_zero():
    density = call("at", t, -1, call("density", call("exponential", a), t))
    assert isinstance(outcome(eq(density, 2 * density)), Undecided)
    assert isinstance(outcome(eq(density, 0)), Agreement)


@pytest.mark.parametrize(
    ("claim", "remedy"),
    [
        (lt(0, a**2), lt(0, a)),
        (lt(0, (a - 7) ** 2), lt(7, a)),
        (lt(2 * a * b, a**2 + b**2), lt(a, b)),
        (lt(call("log", a), a - 1), lt(1, a)),
        (call("implies", eq(a * b, a * t), eq(b, t), b), lt(0, a)),
        (call("implies", eq((a - 1) * b, (a - 1) * t), eq(b, t), b), lt(1, a)),
        (eq(call("floor", a) + 1, call("ceil", a)), call("in", a, call("interval", 0, 1))),
    ],
    ids=str,
)
def test_a_failure_at_a_tie_is_no_agreement(claim, remedy):
    assert "zero or equal" in outcome(claim).reason
    assert isinstance(outcome(claim, remedy), Agreement)


def test_conditions_that_never_hold_give_no_agreement_inside_a_quotient():
    never = call("indicator", lt(call("exp", t), 0)) * b
    sides = (call("sum", t, INDICES, never / call("sqrt", k)) for k in (2, 3))
    assert "never held" in outcome(eq(*sides)).reason


def test_a_factor_of_unknown_sign_may_move_an_optimum():
    def peak(body):
        return call("argmax", t, SUPPORT, body)

    claim = eq(peak(a * (t - t**2)), Num(1) / 2)
    assert not isinstance(outcome(claim), Agreement)
    assert isinstance(outcome(claim, lt(0, a)), Agreement)


@pytest.mark.parametrize(("binder", "domain"), [("sum", "range"), ("integral", "interval")])
def test_a_body_without_a_value_does_not_pass_on_an_empty_domain(binder, domain):
    nonsense = call(binder, t, call(domain, a, b), Num(1) / 0)
    assert isinstance(outcome(eq(nonsense, 0)), Undecided)


def test_a_finite_sample_does_not_show_that_a_variance_is_finite():
    assert isinstance(outcome(lt(var(X), INFINITY), call("random", X)), Undecided)


def test_a_long_sum_of_long_fractions_is_still_compared():
    total = call("sum", i, call("range", 1, 1500), 1 / (i**300 + a))
    assert outcome(eq(total, total + 1)).rigorous


@pytest.mark.parametrize("trait", ["definite", "idempotent"])
@pytest.mark.parametrize("sizes", [(n, i), (n,)], ids=str)
def test_a_trait_of_square_matrices_on_another_shape_is_named(trait, sizes):
    W = Sym("W", sizes)
    claim = eq(call("trace", W.T * W), 0)
    assert "square" in outcome(claim, call(trait, W)).reason
