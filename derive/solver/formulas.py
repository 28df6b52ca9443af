"""Code against the paper: an expression in a note's terms as a result, and a search for the
smallest input on which a function differs from it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from derive.context.asks import asks
from derive.notes import Note
from derive.numeric import draw
from derive.solver.checks import Values, holds, without_chance
from derive.solver.models.model import Model
from derive.solver.models.wording import Wording
from derive.solver.notation import Notation
from derive.solver.obstacles import Malformed, Unsolved
from derive.solver.quantities.closed_forms import as_written
from derive.solver.solution import AskError, BySpelling, Result
from derive.solver.verbs import check_ask, letters_of
from derive.solver.working import Working
from derive.terms import Facts, ShapeError, Sym, call, free_symbols
from derive.terms.kinds import is_function

Function = Callable[[Mapping[str, Any]], Any]

# The largest size, whether the values are round, and how many inputs are drawn so.
_INPUTS = ((1, True, 4), (2, True, 6), (3, True, 6), (3, False, 6), (5, False, 10))
_SIMPLEST = (0, 1, -1)


def with_ask(note: Note, expression: str) -> str:
    """The text of the note's file, with an ask for the expression at its end."""
    text, suffix = note.files[note.path], note.path.lower().rpartition(".")[2]
    ask = f"derive: find ${' '.join(expression.strip().strip('$').split())}$"
    if suffix == "tex":
        body, end, rest = text.rpartition(r"\end{document}")
        return f"{body if end else rest}\n\n% derive: on\n% {ask}\n{end}\n"
    comments = f"\n\n<!-- derive: on -->\n\n<!-- {ask} -->\n"
    if suffix != "ipynb":
        return text + comments
    notebook = json.loads(text)
    notebook["cells"].append({"cell_type": "markdown", "source": comments})
    return json.dumps(notebook)


def formula(note: Note, expression: str) -> Result:
    """What the last ask of the note, which `with_ask` wrote, comes to. Raises AskError."""
    last = asks(note)[-1:]
    try:
        if not last or last[0].block != note.blocks[-1] or last[0].targets[1:]:
            raise Malformed(
                f"${expression}$ cannot be read as one expression at the end of the note"
            )
        check_ask(ask := last[0])
        working = Working(Notation(note.text), letters_of(ask))
        answer = as_written(working, Model(ask, Wording(note, ask.block)), *ask.targets[0])
    except (Malformed, Unsolved, ShapeError) as cause:
        raise AskError(f"{note.path}: {cause}") from None
    inputs = (s for s in ask.symbols.values() if not is_function(s.name) and ask.unfold(s) == s)
    shown = working.notation.latex(answer.value)
    return Result(shown, answer.value, answer.facts, (*inputs,), answer.conditions)


def assert_matches(function: Function, result: Result, rtol: float, atol: float) -> None:
    __tracebackhide__ = True
    facts = without_chance(result.facts.plus(*result.conditions))

    def difference(values: Values) -> str | None:
        """Empty if the two agree; None where the formula has no value."""
        try:
            expected = result.evaluate(values)
        except ValueError:
            return None
        try:
            found = np.asarray(function(BySpelling({k: _copy(v) for k, v in values.items()})))
        except Exception as error:
            return f"the code raises {error!r}\nthe formula gives {_shown(expected)}"
        fits = found.shape == expected.shape and found.dtype.kind in "biufc"
        agrees = fits and np.allclose(found, expected, rtol, atol)
        return (
            ""
            if agrees
            else f"the code gives {_shown(found)}\nthe formula gives {_shown(expected)}"
        )

    compared = False
    for values in _inputs(result, facts):
        if outcome := difference(values):
            values = _shrunk(values, result, facts, difference)
            lines = "".join(f"  {name} = {_shown(value)}\n" for name, value in values.items())
            raise AssertionError(
                f"the code differs from {result.latex} at\n{lines}{difference(values)}"
            )
        compared |= outcome is not None
    if not compared:
        raise AssertionError(f"no input was found at which {result.latex} has a value")


def _inputs(result: Result, facts: Facts) -> Iterator[dict[str, Any]]:
    """Values for the note's symbols, small ones first. Whole numbers come as integers."""
    own = free_symbols(result.term)
    for largest, simple, count in _INPUTS:
        for seed in range(count):
            tries = ([result.term, *symbols] for symbols in (result.symbols, own.values()))
            world = next(filter(None, (draw(t, facts, seed, largest, simple) for t in tries)), None)
            if world is not None:
                whole = _sizes(result) | {name for name in world if facts.has(name, "integer")}
                yield {
                    name: value.astype(int) if name in whole else value
                    for name, value in world.items()
                }


def _sizes(result: Result) -> set[str]:
    shapes = (size for symbol in result.symbols for size in symbol.shape)
    return {size.name for size in shapes if isinstance(size, Sym)}


def _shrunk(
    values: dict[str, Any], result: Result, facts: Facts, differs: Callable[[Values], str | None]
) -> dict[str, Any]:
    """Each entry becomes 0, 1 or -1 where the facts are seen to hold and the two still differ."""
    for name in sorted(values.keys() - _sizes(result)):
        about = [
            f
            for f in facts.propositions
            if name in free_symbols(f) and f.op not in ("real", "integer")
        ]
        for place in np.ndindex(values[name].shape):
            for simple in _SIMPLEST:
                if values[name][place] == simple:
                    break
                trial = values | {name: values[name].copy()}
                trial[name][place] = simple
                if holds(call("and", *about), trial) and differs(trial):
                    values = trial
                    break
    return values


def _copy(value: Any) -> Any:
    return value.copy() if value.ndim else value.item()


def _shown(value: Any) -> str:
    return " ".join(np.array2string(value, separator=", ", precision=10).split())
