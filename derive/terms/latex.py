"""Terms as LaTeX, with the brackets that a reader needs and no others."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from derive.terms.binding import free_symbols, name_of
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import family_of_run, piece_of, spelling
from derive.terms.operators import EIGENVALUES, FUNCTIONS, TRAITS
from derive.terms.term import (
    INFINITY,
    LARGEST_PRINTED,
    REALS,
    SUPPORT,
    TWO,
    Call,
    Label,
    Num,
    Sym,
    Term,
)


class _Grip(IntEnum):
    """How firmly a piece of text holds together."""

    STATEMENT = 0
    SUM = 1  # a + b
    SIGNED = 2  # -a b
    OPEN = 3  # \sum_i a_i, which would swallow a factor after it
    PRODUCT = 4  # a b
    RAISED = 5  # a^2 or \log(a), which take no exponent
    ATOM = 6


class _Text(NamedTuple):
    text: str
    grip: _Grip = _Grip.ATOM


def latex(term: Term) -> str:
    """The term as a lecturer would write it."""
    return _print(term).text


@lru_cache(maxsize=1024)
def _print(term: Term) -> _Text:
    if term.size > LARGEST_PRINTED:
        return _Text(r"\dots")
    match term:
        case Num(value) if value < 0:
            return _Text("-" + latex(Num(-value)), _Grip.SIGNED)
        case Num(value) if value.denominator > 1:
            return _fraction(Num(value.numerator), Num(value.denominator))
        case Num(value):
            return _Text(str(value))
        case Call("apply", (Sym(name), arg)) if (piece := piece_of(name)) and piece.is_fixed:
            return _Text(f"{piece.spelling}({latex(arg)})")
        case Sym(name) | Call("apply", (Sym(name), *_)) if piece := piece_of(name):
            loose = re.search("[-+]", piece.spelling)
            return _Text(piece.spelling, _Grip.SUM if loose else _Grip.OPEN)
        case Sym(name) | Label(name):
            name = spelling(name)
            return _Text(name, _Grip.RAISED if re.search(r"['^]", _outer(name)) else _Grip.ATOM)
    return _PRINTERS[term.op](*term.args)


def _outer(name: str) -> str:
    """A name without what stands in its braces."""
    return re.sub(r"\{.*?\}", "", name)


def _fence(text: str, left: str = "(", right: str = ")") -> str:
    if re.search(r"\\(frac|sum|prod|int|binom|begin)(?![a-z])", text):
        return rf"\left{left} {text} \right{right}"
    return f"{left} {text} {right}" if left[-1].isalpha() else f"{left}{text}{right}"


def _held(term: Term, grip: _Grip) -> str:
    """The term, in brackets unless it holds together that firmly."""
    printed = _print(term)
    return printed.text if printed.grip >= grip else _fence(printed.text)


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(latex, terms))


def _script(text: str) -> str:
    return text if re.fullmatch(r"\w|\\top", text) else f"{{{text}}}"


def _applied(name: str, *args: Term) -> _Text:
    return _Text(name + _fence(_listed(args)), _Grip.RAISED)


def _fenced(left: str, right: str, *args: Term) -> _Text:
    return _Text(_fence(_listed(args), left, right))


def _infix(sign: str, needs: _Grip, grip: _Grip, *args: Term) -> _Text:
    return _Text(f" {sign} ".join(_held(arg, needs) for arg in args), grip)


def _flat(op: str, terms: Iterable[Term]) -> list[Term]:
    return [part for t in terms for part in (_flat(op, t.args) if t.op == op else [t])]


def _trailing_indices(term: Term) -> set[str]:
    """The indices of the sums that are still open where the term's text ends."""
    if term.op in ("sum", "product"):
        return {name_of(term.args[0])} | _trailing_indices(term.args[2])
    return _trailing_indices(term.args[-1]) if term.op in ("mul", "neg") else set()


def _add(*args: Term) -> _Text:
    parts, texts = _flat("add", args), []
    for place, part in enumerate(parts):
        later = free_symbols(Call("add", tuple(parts[place + 1 :])))
        text = _held(part, _Grip.SUM if _trailing_indices(part).isdisjoint(later) else _Grip.ATOM)
        texts.append(text if not place else f"- {text[1:]}" if text[0] == "-" else f"+ {text}")
    return _Text(" ".join(texts), _Grip.SUM)


def _neg(term: Term) -> _Text:
    return _Text("-" + _held(term, _Grip.OPEN), _Grip.SIGNED)


def _mul(*args: Term) -> _Text:
    *front, last = _flat("mul", args)
    if front and _print(front[0]).grip == _Grip.SIGNED:
        return _neg(Call("mul", (_unsigned(front[0]), *front[1:], last)))
    texts = [*(_held(factor, _Grip.PRODUCT) for factor in front), _held(last, _Grip.OPEN)]
    text = texts[0]
    for before, after in pairwise(texts):
        numbers = after[0].isdigit() or (before.isdigit() and after.startswith(r"\frac"))
        text += (r" \cdot " if numbers else " ") + after
    return _Text(text, _Grip.OPEN if _print(last).grip == _Grip.OPEN else _Grip.PRODUCT)


def _unsigned(term: Term) -> Term:
    """A term that prints with a leading minus, without it."""
    if isinstance(term, Num):
        return Num(-term.value)
    if term.op == "neg":
        return term.args[0]
    return Call(term.op, (_unsigned(term.args[0]), *term.args[1:]))


def _fraction(top: Term, bottom: Term) -> _Text:
    if _print(top).grip == _Grip.SIGNED:
        return _neg(_unsigned(top) / bottom)
    return _Text(rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}", _Grip.RAISED)


def _exponent(term: Term) -> str:
    """A small fraction takes a slash up there."""
    match term:
        case Num(value):
            return str(value)
        case Call("neg", (Call("div") as quotient,)):
            return "-" + _exponent(quotient)
        case Call("div", (top, Num(value))) if value.denominator == 1 and value > 0:
            return f"{_held(top, _Grip.SIGNED if top.op == 'neg' else _Grip.PRODUCT)}/{value}"
    return latex(term)


def _raised(base: Term, script: str) -> _Text:
    return _Text(f"{_held(base, _Grip.ATOM)}^{_script(script)}", _Grip.RAISED)


def _index(array: Term, *indices: Term) -> _Text:
    if array.op == "index":
        return _index(*array.args, *indices)
    texts = [latex(index) for index in indices]
    if family := family_of_run(name_of(array)):
        return _Text(f"{family}_{_script(':'.join(texts))}")
    script = _script(("" if all(len(text) == 1 for text in texts) else ",").join(texts))
    if isinstance(array, Sym) and "_" not in _outer(array.name):
        return _Text(f"{spelling(array.name)}_{script}", _print(array).grip)
    return _Text(f"{_fence(latex(array))}_{script}")


def _log(term: Term) -> _Text:
    if term.op in ("det", "gamma"):
        return _Text(r"\log" + latex(term), _Grip.OPEN)
    return _applied(r"\log", term)


def _norm(term: Term, p: Term) -> _Text:
    bars = _fence(latex(term), r"\|", r"\|")
    return _Text(bars if p == TWO else f"{bars}_{_script(latex(p))}")


def _grid(environment: str, rows: Iterable[Iterable[str]]) -> _Text:
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return _Text(rf"\begin{{{environment}}} {body} \end{{{environment}}}")


def _cases(*args: Term) -> _Text:
    conditions = (
        r"\text{otherwise}" if c.op == "true" else rf"\text{{if }} {latex(c)}" for c in args[1::2]
    )
    return _grid("cases", zip(map(latex, args[::2]), conditions, strict=True))


def _limits(variable: Term, domain: Term) -> str:
    if domain.op == "range":
        low, high = map(latex, domain.args)
        return f"_{{{latex(variable)}={low}}}^{_script(high)}"
    return "_" + _script(latex(variable if domain == SUPPORT else Call("in", (variable, domain))))


def _big(sign: str, variable: Term, domain: Term, body: Term) -> _Text:
    return _Text(f"{sign}{_limits(variable, domain)} {_held(body, _Grip.OPEN)}", _Grip.OPEN)


def _integral(variable: Term, domain: Term, body: Term) -> _Text:
    limits = "" if domain == SUPPORT else f"_{{{latex(domain)}}}"
    if domain.op == "interval":
        limits = "_{}^{}".format(*(_script(latex(end)) for end in domain.args))
    text = rf"\int{limits} {_held(body, _Grip.OPEN)} \, \mathrm{{d}}{latex(variable)}"
    return _Text(text, _Grip.OPEN)


def _limit(variable: Term, point: Term, body: Term) -> _Text:
    text = rf"\lim_{{{latex(variable)} \to {latex(point)}}} {_held(body, _Grip.OPEN)}"
    return _Text(text, _Grip.OPEN)


def _at(variable: Term, value: Term, body: Term) -> _Text:
    if variable == value:
        return _print(body)
    text = rf"\left. {latex(body)} \right|_{{{latex(variable)} = {latex(value)}}}"
    return _Text(text, _Grip.RAISED)


def _derivative(body: Term, variable: Term) -> _Text:
    if name_of(body):
        return _Text(
            rf"\frac{{\partial {latex(body)}}}{{\partial {latex(variable)}}}", _Grip.RAISED
        )
    text = rf"\frac{{\partial}}{{\partial {latex(variable)}}} {_held(body, _Grip.RAISED)}"
    return _Text(text, _Grip.OPEN)


def _given(name: str, brackets: str, of: Iterable[Term], held: Iterable[Term]) -> _Text:
    inside = r" \mid ".join(filter(None, (_listed(of), _listed(held))))
    return _Text(name + _fence(inside, *brackets), _Grip.RAISED)


def _outcome(label: Term, value: Term, *indices: Term) -> _Text:
    variable = latex(Call("index", (Sym(latex(label)), *indices)) if indices else label)
    return _Text(variable if variable == latex(value) else f"{variable} = {latex(value)}")


def _range(low: Term, high: Term) -> _Text:
    last = "" if high == INFINITY else f", {latex(high)}"
    return _Text(rf"\{{{latex(low)}, \dots{last}\}}")


def _interval(low: Term, high: Term) -> _Text:
    return _Text(r"\mathbb{R}") if (low, high) == REALS.args else _fenced("(", ")", low, high)


def _statement(template: str, *args: Term) -> _Text:
    """Each `#` in the template takes the next argument."""
    texts = map(latex, args)
    return _Text(re.sub("#", lambda _: next(texts), template), _Grip.STATEMENT)


def _independent(*members: Term) -> _Text:
    words = "are independent" if len(members) > 1 else "has independent members"
    return _Text(rf"{_listed(members)} \text{{ {words}}}", _Grip.STATEMENT)


_TRAIT_WORDS = {trait: f"is {trait.removeprefix('is_').replace('_', ' ')}" for trait in TRAITS} | {
    "integer": "is an integer",
    "identical": "has identically distributed members",
    "semidefinite": "is positive semidefinite",
    "definite": "is positive definite",
    "full_rank": "has full rank",
    "orthonormal": "has orthonormal columns",
}

_NAMES = {
    **{op: row.latex for op, row in FUNCTIONS.items()},
    **{op: row.latex for op, row in DISTRIBUTIONS.items()},
    **{op: rf"\operatorname{{{op}}}" for op in ("rank", "vec", "diag", "sigmoid")},
    **EIGENVALUES,
    "max": r"\max",
    "min": r"\min",
    "det": r"\det",
    "trace": r"\operatorname{tr}",
    "diagonal": r"\operatorname{diag}",
    "indicator": r"\mathbb{1}",
    "beta_function": r"\mathrm{B}",
    "normal_cdf": r"\Phi",
}

_BIG = {
    "sum": r"\sum",
    "product": r"\prod",
    "maximum": r"\max",
    "minimum": r"\min",
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
}

_FENCES = {
    "abs": (r"\lvert", r"\rvert"),
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
    "set": (r"\{", r"\}"),
    "tuple": ("(", ")"),
}

_STATEMENTS = {
    **{trait: rf"# \text{{ {words}}}" for trait, words in _TRAIT_WORDS.items()},
    "=": "# = #",
    "!=": r"# \neq #",
    "<": "# < #",
    "<=": r"# \le #",
    "in": r"# \in #",
    "~": r"# \sim #",
    "not": r"\neg (#)",
    "implies": r"# \Rightarrow #",
    "proportional": r"# \propto #",
    "offset": r"# = # + \text{const}",
    "true": r"\text{true}",
}

_PRINTERS: dict[str, Callable[..., _Text]] = {
    **{op: partial(_applied, name) for op, name in _NAMES.items()},
    **{op: partial(_big, sign) for op, sign in _BIG.items()},
    **{op: partial(_fenced, *pair) for op, pair in _FENCES.items()},
    **{op: partial(_statement, template) for op, template in _STATEMENTS.items()},
    "pi": lambda: _Text(r"\pi"),
    "infinity": lambda: _Text(r"\infty"),
    "add": _add,
    "neg": _neg,
    "mul": _mul,
    "div": _fraction,
    "pow": lambda base, exponent: _raised(base, _exponent(exponent)),
    "sqrt": lambda x: _Text(rf"\sqrt{{{latex(x)}}}", _Grip.RAISED),
    "log": _log,
    "factorial": lambda n: _Text(_held(n, _Grip.ATOM) + "!", _Grip.RAISED),
    "binomial": lambda n, k: _Text(rf"\binom{{{latex(n)}}}{{{latex(k)}}}"),
    "multigamma": lambda d, a: _applied(r"\Gamma_" + _script(latex(d)), a),
    "cases": _cases,
    "apply": lambda f, *args: _applied(latex(f), *args),
    "index": _index,
    "transpose": lambda a: _raised(a, r"\top"),
    "hadamard": partial(_infix, r"\odot", _Grip.RAISED, _Grip.SUM),
    "kron": partial(_infix, r"\otimes", _Grip.RAISED, _Grip.SUM),
    "norm": _norm,
    "identity": lambda n: _Text("I_" + _script(latex(n))),
    "ones": lambda *sizes: _Text(r"\mathbf{1}_" + _script(r" \times ".join(map(latex, sizes)))),
    "matrix": lambda *rows: _grid("pmatrix", (map(latex, row.args) for row in rows)),
    "array": lambda i, domain, body: _Text(_fence(latex(body)) + _limits(i, domain), _Grip.RAISED),
    "integral": _integral,
    "limit": _limit,
    "at": _at,
    "derivative": _derivative,
    "range": _range,
    "interval": _interval,
    "support": lambda: _Text(r"\text{its support}"),
    "expect": lambda x, *held: _given(r"\mathbb{E}", "[]", [x], held),
    "variance": lambda x, *held: _given(r"\operatorname{Var}", "()", [x], held),
    "covariance": lambda x, y, *held: _given(r"\operatorname{Cov}", "()", [x, y], held),
    "joint": lambda label, *outcomes: _applied(latex(label), *outcomes),
    "conditional": lambda label, of, given: _given(latex(label), "()", of.args, given.args),
    "outcome": _outcome,
    "density": lambda law, x: _given(DISTRIBUTIONS[law.op].latex, "()", [x], law.args),
    "and": partial(_infix, r"\text{ and }", _Grip.STATEMENT, _Grip.STATEMENT),
    "or": partial(_infix, r"\text{ or }", _Grip.STATEMENT, _Grip.STATEMENT),
    "forall": lambda i, domain, body: _statement(r"# \text{ for all } # \in #", body, i, domain),
    "independent": _independent,
}
