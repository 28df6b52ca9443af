"""The prover and the evaluator check each other on random terms."""

import random

import pytest

from derive.algebra import prove, simplify
from derive.numeric import Disagreement, examine
from derive.terms import INFINITY, Call, Facts, Num, Sym, call, subterms

a, b, s, p, t, z, n, d, i, j = map(Sym, "absptzndij")
A, B, S = (Sym(name, (d, d)) for name in "ABS")
u, v, X, y, e = Sym("u", (d,)), Sym("v", (d,)), Sym("X", (n, d)), Sym("y", (n,)), Sym("e", (n,))
MEMBERS = call("range", 1, n)
FACTS = Facts(
    [
        *(call("<", 0, x) for x in (s, p)),
        call("<", p, 1),
        call("definite", S),
        call("in", n, call("range", 2, INFINITY)),
        call("~", z, call("normal", a, s)),
        call("forall", i, MEMBERS, call("~", call("index", e, i), call("normal", b, s))),
        call("independent", e),
        call("independent", e, z),
    ]
)


class Terms:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, depth, leaves, branches):
        if depth <= 0 or self.random.random() < 0.1:
            return self.random.choice(leaves)
        return self.random.choice(branches)()

    def ranged(self, op, body, scope):
        index = self.random.choice([i, j])
        ranges = [MEMBERS] * 3 + [call("range", 2, n), call("range", 1, n - 1)]
        ranges += [call("range", 1, k) for k in scope if k in (i, j) and k != index]
        return call(op, index, self.random.choice(ranges), body((*scope, index)))

    def scalar(self, depth, scope=()):
        def x(inner=scope):
            return self.scalar(depth - 1, inner)

        def w():
            return self.vector(depth - 1, scope)

        choose = self.random.choice
        members = [call("index", y, k) for k in scope if k in (i, j)]
        functions = ["exp", "log", "sqrt", "abs", "sin", "cos", "tanh", "sign", "gamma", "arctan"]
        return self.pick(
            depth,
            [a, b, s, p, n, Num(2), Num(-1), *scope, *scope, *members * 3],
            [
                *[lambda: x() + x(), lambda: x() - x(), lambda: x() * x(), lambda: x() / x()] * 2,
                lambda: x() ** choose([Num(2), Num(-1), Num(3) / 2, n, a, *scope]),
                lambda: call(choose(functions), x()),
                lambda: call(choose(functions[:4]), x()),
                lambda: call(choose(["max", "min"]), x(), x()),
                lambda: x() * call("indicator", call(choose(["<", "<=", "="]), x(), x())),
                lambda: w().T * w(),
                lambda: call(choose(["trace", "det"]), self.matrix(depth - 1, scope)),
                lambda: self.ranged(choose(["sum", "sum", "product"]), x, scope),
                lambda: call("derivative", x(), choose([a, s])),
                lambda: call("expect", self.noise(depth, scope)),
                lambda: call(
                    "integral",
                    t,
                    call("interval", choose([0, 1]), choose([s, a, 2])),
                    x((*scope, t, t)),
                ),
            ],
        )

    def noise(self, depth, scope):
        def x(inner=scope):
            return self.noise(depth - 1, inner)

        members = [call("index", e, k) for k in scope if k in (i, j)]
        branches = [lambda: x() + x(), lambda: x() * x(), lambda: self.ranged("sum", x, scope)]
        return self.pick(min(depth, 3), [z, a, *members * 3], branches)

    def vector(self, depth, scope=()):
        def w(inner=scope):
            return self.vector(depth - 1, inner)

        return self.pick(
            depth,
            [u, v, *(call("index", X, k) for k in scope if k in (i, j))],
            [
                lambda: w() - w(),
                lambda: self.scalar(depth - 1, scope) * w(),
                lambda: self.matrix(depth - 1, scope) * w(),
                lambda: call("hadamard", w(), w()),
                lambda: self.ranged("sum", w, scope),
                lambda: call("derivative", self.scalar(depth, scope) * (u.T * w()), u),
            ],
        )

    def matrix(self, depth, scope=()):
        def m(inner=scope):
            return self.matrix(depth - 1, inner)

        def w():
            return self.vector(depth - 1, scope)

        return self.pick(
            depth,
            [A, B, S, X.T * X, call("identity", d)],
            [
                lambda: m() + m(),
                lambda: m() * m(),
                lambda: m().T,
                lambda: m() ** -1,
                lambda: (m() + m()) ** -1,
                lambda: self.scalar(depth - 1, scope) * m(),
                lambda: w() * w().T + m(),
                lambda: call("diag", w()),
                lambda: self.ranged("sum", m, scope),
                lambda: call(
                    "derivative", call("det", m()) * call("trace", m()), self.random.choice([A, S])
                ),
            ],
        )

    def any(self):
        return self.random.choice([self.scalar] * 3 + [self.vector, self.matrix])(3)

    def mutated(self, term):
        """A slip: a lost absolute value or transpose, swapped arguments, or another symbol."""
        target = self.random.choice(list(subterms(term)))
        swaps = {a: b, b: a, s: p, u: v, A: B, S: A, n: n + 1}

        def change(part):
            if part is not target:
                return Call(part.op, tuple(map(change, part.args))) if part.args else part
            if part.op in ("abs", "neg", "sqrt", "exp"):
                return part.args[0]
            return swaps.get(part, part) if part != n else part

        return change(term)


def check(seed):
    terms = Terms(seed)
    term = terms.any()
    simple = simplify(term, FACTS)
    assert not isinstance(examine(call("=", term, simple), FACTS, points=3), Disagreement), term
    claims = [call("=", terms.mutated(term), simple), call("=", term, terms.mutated(simple))]
    claims += [call(order, *sides) for order in ("<", "<=") for sides in ((0, term), (term, 0))]
    for claim in claims:
        if prove(claim, FACTS):
            assert not isinstance(examine(claim, FACTS, points=3), Disagreement), claim


@pytest.mark.parametrize("seed", range(25))
def test_what_is_proved_holds_at_random_points(seed):
    check(seed)
