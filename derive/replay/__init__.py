"""Write a script in which SymPy and numpy work through a note, as a third witness.

steps, asks  the body of one function in the script
scope        its opening: sizes, symbols, laws and facts
code         terms as Python source
assembly     adds the imports, and the helpers in `kit` that are used

Nothing is computed here. All of SymPy's work is done, and budgeted, when the script runs.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from textwrap import wrap
from typing import NamedTuple

from derive.judge import findings
from derive.notes import Note
from derive.parts import parts_of
from derive.replay.asks import derivation_lines
from derive.replay.assembly import assemble
from derive.replay.code import Unwritable
from derive.replay.steps import step_lines
from derive.results import our_bug
from derive.solver import Derivation
from derive.terms import ShapeError

__all__ = ["script"]

WIDTH = 100
_BREAK = re.compile(r" (?=[+-] )|(?<=,) |(?<=\))\*(?!\*)")
HEAD = '''\
# Written by `derive replay`. It needs SymPy and numpy alone.
"""Each function below replays one step or ask. It gives the sizes and indices small values, and
declares the other symbols with their assumptions. A step is tried at exact points, and then
simplified. The exit status is 1 if a step fails.
"""

from __future__ import annotations'''


class _Function(NamedTuple):
    prefix: str
    start: int  # in the note's text
    title: str
    lines: Callable[[], Iterable[str]]
    is_refuted: bool = False


def script(note: Note, derivations: Iterable[Derivation] = ()) -> str:
    """For each step of the note that is decided, and for each of its asks."""
    planned = [
        _Function(
            "line",
            part.in_note(*claim.span)[0],
            f"{finding.verdict}: {claim.left.text()} {claim.sign} {claim.right.text()}",
            partial(step_lines, finding),
            finding.verdict == "refuted",
        )
        for part in parts_of(note)
        for claim, finding in findings(part.excerpt).items()
        if finding.confirmed or finding.verdict == "refuted"
    ]
    for one in derivations:
        title = f"{one.verb}: {', '.join(one.results)}"
        planned.append(_Function("ask", one.block.start, title, partial(derivation_lines, one)))
    functions, calls, uses = [], [], Counter[str]()
    for function in sorted(planned, key=lambda function: function.start):
        place = note.place(function.start, function.start + 1)
        uses[name := f"{function.prefix}_{place.region.line}"] += 1
        name += f"_{uses[name]}" * (uses[name] > 1)
        where = f"{os.path.basename(place.path)}, line {place.region.line}"
        lines = [*_comment(f"{where}, {function.title}"), f"def {name}():", *_body(function)]
        functions.append("\n".join(lines))
        calls.append(f"refuted({name})" if function.is_refuted else name)
    tail = "\n".join(
        ['if __name__ == "__main__":', *_folded(f"raise SystemExit(run({', '.join(calls)}))")]
    )
    return assemble(HEAD, "\n\n\n".join(functions) or "# The note has no step to replay.", tail)


def _comment(text: str) -> list[str]:
    """Whatever the text holds, it stays in the comment."""
    plain = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))
    return wrap(plain, WIDTH, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False)


def _body(function: _Function) -> list[str]:
    try:
        lines = [piece for line in function.lines() for piece in _folded(line)]
        compile("\n".join(["def step():", *lines]), "<replay>", "exec")
    except Unwritable as cause:
        return [f"    raise Skipped({str(cause)!r})"]
    except (ShapeError, SyntaxError, RecursionError):  # Python limits the depth of brackets.
        return ['    raise Skipped("it is too intricate to be written out")']
    except Exception as fault:  # It costs one step, and not the script or its report.
        return [f"    raise Skipped({our_bug(fault)!a})"]
    return lines


def _folded(line: str) -> Iterator[str]:
    """A long statement goes into brackets, and is broken where the fewest others are open."""
    if len(line) + 4 <= WIDTH or line.startswith("#"):
        yield f"    {line}".rstrip()
        return
    head, sign, rest = line.partition(" = " if " = " in line else " ")
    opening, closing = "[]" if rest.startswith("[") else "()"
    rest = rest[1:-1] if opening == "[" else rest
    yield f"    {head}{sign}{opening}"
    while len(rest) > WIDTH - 8 and (places := [m.start() for m in _BREAK.finditer(rest, 1)]):
        fitting = [place for place in places if WIDTH // 3 < place <= WIDTH - 8]
        fitting = fitting or [place for place in places if place <= WIDTH - 8][-1:] or places[:1]
        depths = [rest.count("(", 0, place) - rest.count(")", 0, place) for place in fitting]
        cut = max(
            place for place, depth in zip(fitting, depths, strict=True) if depth == min(depths)
        )
        yield " " * 8 + rest[:cut]
        rest = rest[cut:].lstrip()
    yield from (" " * 8 + rest, f"    {closing}")
