"""On any well-shaped term the evaluator gives an answer, and never refutes a triviality."""

from random import Random

import pytest

from derive.numeric import Disagreement, examine
from derive.terms import INFINITY, ONE, REALS, SUPPORT, ZERO, Facts, Label, Num, Sym, call
from derive.terms.operators import FUNCTIONS

a, x, k, n, d, g, X, Y, Z = map(Sym, "axkndgXYZ")
u, A = Sym("u", (d,)), Sym("A", (d, d))
FACTS = Facts(
    [call("random", X), call("~", Y, call("normal", a, 2)), call("~", Z, call("poisson", 2))]
)
LEAVES = [a, x, k, n, X, Y, Z, ZERO, ONE, Num(2), ONE / 2, call("index", u, k), u.T * A * u]
UNARY = [name for name, row in FUNCTIONS.items() if row.arity == 1] + ["neg", "factorial", "expect"]
BINARY = ["add", "mul", "div", "pow", "max", "binomial", "lower_gamma", "covariance"]


def random_term(rng, depth):
    if not depth:
        return rng.choice(LEAVES)
    s, t = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    interval = rng.choice([REALS, SUPPORT, call("interval", 0, t), call("interval", t, INFINITY)])
    whole = rng.choice(
        [call("range", 1, n), call("range", 0, INFINITY), call("range", 1, t), SUPPORT]
    )
    return rng.choice(
        [
            *[call(rng.choice(UNARY), s), call(rng.choice(BINARY), s, t)] * 4,
            call(rng.choice(["sum", "product", "argmax"]), k, whole, s),
            call(rng.choice(["integral", "integral", "minimum"]), x, interval, s),
            call(rng.choice(["at", "limit"]), x, rng.choice([t, INFINITY]), s),
            call("derivative", s, rng.choice([x, a])),
            call("expect", s, *rng.choice([(), (X,), (Y,)])),
            call("apply", g, s),
            call("indicator", call(rng.choice(["<", "="]), s, t)),
            call("det", A * s + call("identity", d)),
            call("trace", (A * A.T * s) ** t),
            call("rank", A * s),
            call("norm", u * s, t),
            call("joint", Label("P"), call("outcome", Label(rng.choice("XYZ")), s)),
            call("density", call(rng.choice(["gamma_law", "binomial_law", "uniform"]), t, a), s),
        ]
    )


@pytest.mark.parametrize("seed", range(100))
def test_a_term_is_half_its_double(seed):
    term = random_term(Random(seed), 3)
    assert not isinstance(examine(call("=", term, (term + term) / 2), FACTS, 1), Disagreement)
