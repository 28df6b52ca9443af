"""What only SymPy proves, what it is never shown, and the budget that stops it."""

import sys

import pytest

from derive.algebra import prove
from derive.algebra.fallback import with_sympy
from derive.algebra.fallback.call_limit import within
from derive.terms import INFINITY, PI, Facts, Num, Sym, call

a, t, k = map(Sym, "atk")


def sin(x):
    return call("sin", x)


def integral(body, low, high):
    return call("integral", t, call("interval", low, high), body)


ROWS = {
    "half angle": (sin(a / 2) ** 2, (1 - call("cos", a)) / 2, (1 + call("cos", a)) / 2),
    "integral": (integral(sin(t) ** 2, 0, PI), PI / 2, PI),
    "series": (call("sum", k, call("range", 1, INFINITY), 1 / k**2), PI**2 / 6, PI**2 / 8),
    "limit": (call("limit", t, INFINITY, sin(t) / t), 0, 1),
}


@pytest.mark.parametrize("name", ROWS)
def test_only_a_thorough_search_proves_it(name):
    left, right, wrong = ROWS[name]
    assert not prove(call("=", left, right), Facts())
    assert prove(call("=", left, right), Facts(), thorough=True).method.endswith("with SymPy")
    assert not prove(call("=", left, wrong), Facts(), thorough=True)


def test_a_sign_must_be_among_the_facts():
    claim = call("=", integral(sin(a * t) / t, 0, INFINITY), PI / 2)
    assert with_sympy.confirms(claim, Facts([call("<", 0, a)]))
    assert not with_sympy.confirms(claim, Facts())


@pytest.mark.parametrize(
    "side",
    [
        sin(Num(9) ** Num(9) ** 9),
        sin(call("factorial", 999)),
        sin(call("apply", Sym("f"), a)),
        sin(call("trace", Sym("A", (k, k)))),
        t * integral(t, 0, 1),
    ],
    ids=str,
)
def test_what_is_huge_or_a_known_trap_is_not_tried(side):
    assert not with_sympy.confirms(call("=", side, side), Facts())


def test_endless_work_is_stopped_even_if_it_swallows_the_first_interruption():
    def step():
        return 1

    def stubborn():
        try:
            while step():
                pass
        except BaseException:
            while step():
                pass

    hooks = sys.gettrace(), sys.getprofile()
    assert within(100, stubborn) is None
    assert within(100, step) == 1
    assert (sys.gettrace(), sys.getprofile()) == hooks
