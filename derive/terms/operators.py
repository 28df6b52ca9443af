"""What a `Call` can be. This page is the meaning that both engines must give to terms.

Arithmetic
    add(a, b, ...)  mul(a, b, ...)  neg(a)  div(a, scalar)  pi()  infinity()
    pow(a, b)           a square matrix takes a whole power (-1 inverts), or any power if it
                        is positive definite
    max(a, b, ...)  min(a, b, ...)  and the `FUNCTIONS` below, entry by entry on arrays
    cases(value, condition, value, condition, ...)      the first that holds
    indicator(condition)
    apply(f, x, ...)    an unknown smooth function; the symbol f has the shape of its result

Arrays. `mul` is the matrix product, and a 1 x 1 result is a scalar.
    index(a, i, ...)    1-based, on the leading axes. A family, unlike a true vector, may be
                        indexed outside its shape (x_0, x_{n+1}): that is one more unknown.
    transpose(a)  trace(a)  det(a)  rank(a)  hadamard(a, b)  kron(a, b)
    largest_eigenvalue(a)  smallest_eigenvalue(a)       of a matrix whose eigenvalues are real
    vec(a)              stacks the columns
    diag(vector)        the diagonal matrix;  diagonal(matrix) is the way back
    norm(a, p)          entrywise, so p = 2 is Euclidean or Frobenius
    identity(n)  ones(size, ...)
    matrix(tuple(block, ...), ...)      one tuple a row; blocks are scalars or arrays

Binders take (variable, domain, body).
    sum  product  integral  maximum  minimum  argmax  argmin  forall
    array               stacks the bodies along a new first axis
    limit(x, point, body)
    at(x, value, body)  the body where x is the value

Domains
    range(low, high)    whole numbers, both ends included
    interval(low, high) real numbers, entry by entry; as an integral's domain it is oriented
    set(a, b, ...)
    support()           all that the variable can be, where the author does not say. Against an
                        abstract `joint`, sums and integrals over it mean the same.

Calculus
    derivative(body, x) x is a symbol or index(symbol, ...). The result has the shape of x for a
                        scalar body, of the body for a scalar x, and (body, x) for two vectors.
                        In a symmetric matrix it is the symmetrised gradient.

Probability
    expect(body, held, ...)     averages over all random symbols, given the held ones
    joint(label, outcome, ...)  the density or mass that the distribution called `label` gives
                                to the outcomes, all other variables summed out. The label `P`
                                is the distribution behind `expect`.
    outcome(label, value, i, ...)       the variable called `label` (its member i) takes value
    A distribution is a call of a name in `distributions.py` on its parameters.

Propositions
    =  !=  <  <=  (a, b)        entry by entry, and a scalar bounds every entry
    in(a, domain)  and  or  not  true()
    implies(premise, conclusion, unknown, ...)  the unknowns say what the author solves for
    proportional(a, b, x, ...)  a / b is not zero and does not depend on the symbols x
    offset(a, b, x, ...)        a - b does not depend on them
    ~(x, distribution)          x is a symbol or, under `forall`, a member of a family. Random
                                symbols among the parameters are conditioned on.
    independent(x, y, ...)      mutually; of one family alone, its members. Laws that are
                                conditional are independent given their parameters.
    and the `TRAITS` below, of one symbol; a matrix trait holds for each member of a family

`derived.py` adds operators that are defined by these, and `lower` removes them.
"""

from __future__ import annotations

from typing import NamedTuple


class Function(NamedTuple):
    """A scalar function that needs no rule beyond its name."""

    latex: str
    sympy: str
    arity: int = 1


FUNCTIONS = {
    "exp": Function(r"\exp", "exp"),
    "log": Function(r"\log", "log"),
    "sqrt": Function(r"\sqrt", "sqrt"),
    "abs": Function(r"\operatorname{abs}", "Abs"),
    "sign": Function(r"\operatorname{sgn}", "sign"),
    "floor": Function(r"\operatorname{floor}", "floor"),
    "ceil": Function(r"\operatorname{ceil}", "ceiling"),
    "sin": Function(r"\sin", "sin"),
    "cos": Function(r"\cos", "cos"),
    "tan": Function(r"\tan", "tan"),
    "arcsin": Function(r"\arcsin", "asin"),
    "arccos": Function(r"\arccos", "acos"),
    "arctan": Function(r"\arctan", "atan"),
    "sinh": Function(r"\sinh", "sinh"),
    "cosh": Function(r"\cosh", "cosh"),
    "tanh": Function(r"\tanh", "tanh"),
    "gamma": Function(r"\Gamma", "gamma"),
    "digamma": Function(r"\psi", "digamma"),
    "trigamma": Function(r"\psi_1", "trigamma"),
    "erf": Function(r"\operatorname{erf}", "erf"),
    "erfinv": Function(r"\operatorname{erf}^{-1}", "erfinv"),
    "lower_gamma": Function(r"\gamma", "lowergamma", 2),
}

BINDERS = frozenset(
    {"sum", "product", "integral", "maximum", "minimum", "argmax", "argmin", "forall", "array"}
    | {"limit", "at"}
)

# Each trait, with the others that it implies.
TRAITS: dict[str, tuple[str, ...]] = {
    "real": (),  # the author said so: no sign may be assumed
    "integer": (),
    "random": (),
    "identical": ("random",),  # the members of a family share one distribution
    "symmetric": (),
    "semidefinite": ("symmetric",),
    "definite": ("symmetric", "semidefinite", "invertible"),
    "invertible": (),
    "full_rank": (),
    "orthonormal": ("full_rank",),  # its columns are
    "idempotent": (),
    "is_diagonal": ("symmetric",),
    "lower_triangular": (),
    "upper_triangular": (),
}
MATRIX_TRAITS = frozenset(TRAITS) - {"real", "integer", "random", "identical"}

EIGENVALUES = {"largest_eigenvalue": r"\lambda_{\max}", "smallest_eigenvalue": r"\lambda_{\min}"}
AVERAGES = frozenset({"expect", "variance", "covariance"})
TRUE_LAW = "P"  # the label of the distribution behind `expect`
