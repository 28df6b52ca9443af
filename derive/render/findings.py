"""The outcome of a check, and the words in which every format explains a step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.results import OUR_BUG, VERDICTS, FileResult, Fix, Step, Verdict


class Rule(NamedTuple):
    """A kind of finding."""

    name: str
    summary: str
    help: str


FALSE_STEP = Rule(
    "false-step",
    "A step of a derivation is false.",
    "The step fails at a point that satisfies every fact in scope. Mend it, or state the fact "
    "that it needs in the text or in a `derive: assume` comment.",
)
SUSPECT_STEP = Rule(
    "suspect-step",
    "A step of a derivation fails as it is read, and may be a slip.",
    "The message asks what would have to be true for the step to hold. If it is, say so in the "
    "text or in a `derive: assume` comment. If not, mend the step.",
)
BROKEN_STEP = Rule(
    "broken-step",
    "A step of a derivation held at an earlier revision, and now fails.",
    "A change to the step, or to a fact that it rests on, has broken it. Mend it, or state the "
    "fact that it now needs.",
)
LOST_STEP = Rule(
    "lost-step",
    "A step of a derivation held at an earlier revision, and is not confirmed since its edit.",
    "Compare it with what it was. The edit may have a slip, or need a fact that is not stated.",
)
UNCHECKED_STEP = Rule(
    "unchecked-step",
    "A step of a derivation could not be decided.",
    "The message names the obstacle. State what is missing, or leave the display out with a "
    "`derive: skip` comment.",
)
INTERNAL_FAULT = Rule(
    "internal-fault",
    "derive failed on a step.",
    "The step may be right or wrong. Please report it as a bug in derive.",
)
RULES = (FALSE_STEP, UNCHECKED_STEP, INTERNAL_FAULT, SUSPECT_STEP, BROKEN_STEP, LOST_STEP)
_SINCE = {
    BROKEN_STEP: "this step held before, and now fails; ",
    LOST_STEP: "this step held before its edit, and is no longer confirmed; ",
}

_UNSAFE = "nothing else in the note bears this repair out; `derive fix --unsafe` applies it"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Entry(NamedTuple):
    """A step with what the run makes of it."""

    path: str
    step: Step
    fails: bool
    baselined: bool
    was: Step | None = None  # the same step at an earlier revision, if it held only there

    @property
    def rule(self) -> Rule:
        if OUR_BUG in self.step.reason:
            return INTERNAL_FAULT
        if self.step.verdict == "refuted":
            return FALSE_STEP
        if self.is_broken:
            return BROKEN_STEP
        return SUSPECT_STEP if self.step.suspect else LOST_STEP if self.was else UNCHECKED_STEP

    @property
    def is_broken(self) -> bool:
        return self.was is not None and fails_somewhere(self.step)

    @property
    def reason(self) -> str:
        return _SINCE.get(self.rule, "") + self.step.reason

    @property
    def is_finding(self) -> bool:
        """Whether the step is shown even when nobody asked to see them all."""
        warns = self.rule in (INTERNAL_FAULT, SUSPECT_STEP, LOST_STEP)
        return self.fails or (warns and not self.baselined)

    @property
    def level(self) -> str:
        return "error" if self.fails else "warning"

    @property
    def cell(self) -> str:
        """In a notebook, the place that its author sees, as words to follow a line number."""
        return f" (cell {self.step.cell}, line {self.step.cell_line})" if self.step.cell else ""

    def details(self) -> list[tuple[str, str]]:
        """What there is to say beyond a step's reason, as labels and texts."""
        step = self.step
        rows = [("counterexample", _counterexample(step))] if step.counterexample else []
        if self.was:
            rows.append((f"before ({self.was.verdict})", claim(self.was)))
        if step.assumes:
            rows.append(("assuming", "; ".join(step.assumes)))
        if step.answer:
            rows.append(("if so, add", comment(f"assume {step.answer}", self.path)))
        for number, fix in enumerate(repairs(step)):
            rows += _repair(fix, "or" if number else "fix")
        if step.other_fixes:
            rows.append(("note", "each of these repairs would do, so `derive fix` applies none"))
        elif step.fix and not is_applied(step):
            rows.append(("note", _UNSAFE))
        if step.survives is not None:
            outcome = "is right all the same" if step.survives else "does not survive"
            rows.append(("note", f"the result of this chain {outcome}"))
        return [(label, one_line(text)) for label, text in rows if text]

    def message(self) -> str:
        """The reason and the details, a line each."""
        rows = (f"{label}: {text}" for label, text in self.details())
        return "\n".join([self.reason, *rows])


@dataclass(frozen=True)
class Findings:
    """Every step of the files that were checked, and whether they pass."""

    files: tuple[FileResult, ...]
    sources: Mapping[str, str] = field(repr=False)  # raw text by path
    errors: Mapping[str, str] = field(default_factory=dict)  # why a file was not checked, by path
    warnings: tuple[str, ...] = ()
    baselined: frozenset[tuple[str, int]] = frozenset()  # a path and an index into its steps
    strict: bool = False
    min_checked: float = 0
    held: Mapping[tuple[str, int], Step] = field(default_factory=dict)  # each one's `Entry.was`

    @property
    def steps(self) -> list[Step]:
        return [step for file in self.files for step in file.steps]

    @property
    def counts(self) -> dict[Verdict, int]:
        verdicts = [step.verdict for step in self.steps]
        return {verdict: verdicts.count(verdict) for verdict in VERDICTS}

    @property
    def suspects(self) -> list[Step]:
        """The unchecked steps that fail as they are read, and may be slips."""
        return [step for step in self.steps if step.suspect]

    @property
    def checked_percent(self) -> float:
        """The share of claims that were decided. A `given` step claims nothing."""
        counts = self.counts
        claims = sum(counts.values()) - counts["given"]
        return 100 * (claims - counts["unchecked"]) / claims if claims else 100

    @property
    def shortfall(self) -> str | None:
        """The complaint, if too few steps were decided."""
        if self.checked_percent >= self.min_checked:
            return None
        decided = int(self.checked_percent * 10) / 10
        return f"{decided:g}% of the claims were decided, and {self.min_checked:g}% are required"

    @property
    def ok(self) -> bool:
        return not (self.errors or self.shortfall or any(entry.fails for entry in self.entries()))

    def entries(self, *files: FileResult) -> Iterator[Entry]:
        """The steps of some files, or of all."""
        failing = ("refuted", "unchecked") if self.strict else ("refuted",)
        for file in files or self.files:
            for index, step in enumerate(file.steps):
                known, was = (file.path, index) in self.baselined, self.held.get((file.path, index))
                entry = Entry(file.path, step, step.verdict in failing and not known, known, was)
                yield entry._replace(fails=True) if entry.is_broken else entry

    def summary(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items())
        if self.suspects:
            counts += f" ({plural(len(self.suspects), 'suspect')})"
        known = f" ({len(self.baselined)} already known)" if self.baselined else ""
        return f"{counts} in {plural(len(self.files), 'file')}{known}"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('x') else 's'}"


def printable(text: str) -> str:
    """The text without characters that a terminal obeys or XML forbids."""
    return _CONTROL.sub("\ufffd", text)


def shown_path(path: str) -> str:
    """A path that can start a line of a log, where `::` would start a command to the CI runner."""
    return "./" * path.lstrip().startswith("::") + printable(path).replace("\n", "\ufffd")


def one_line(text: str) -> str:
    return " ".join(text.split())


def claim(step: Step) -> str:
    return one_line(f"{step.left} {step.relation} {step.right}")


def holds(step: Step) -> bool:
    return step.verdict in ("proved", "tested")


def fails_somewhere(step: Step) -> bool:
    return step.verdict == "refuted" or (step.counterexample is not None and not holds(step))


def repairs(step: Step) -> list[Fix]:
    return [fix for fix in (step.fix, *step.other_fixes) if fix]


def is_applied(step: Step, *, unsafe: bool = False) -> bool:
    """Whether `derive fix` applies a step's repair."""
    if step.fix is None or step.other_fixes:
        return False
    is_refuted = step.verdict == "refuted"
    return is_refuted or step.suspect if unsafe else is_refuted and step.fix.safe


def placed(warning: str) -> tuple[str, int, str]:
    """The path, line and text of a note's warning."""
    path, line, text = re.split(r":(\d+): ", warning, maxsplit=1)
    return path, int(line), text


def comment(words: str, path: str) -> str:
    """The comment that says something to derive in a file."""
    said = f"derive: {one_line(words)}"
    return f"% {said}" if path.lower().endswith(".tex") else f"<!-- {said} -->"


def _repair(fix: Fix, label: str) -> list[tuple[str, str]]:
    rows = [("hint", fix.hint), (f"{label} ({fix.verdict})", fix.latex)]
    if lines := sorted({edit.line for edit in fix.carried}):
        where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        rows.append(("note", f"the same slip is carried on in {where}"))
    return rows


def _counterexample(step: Step) -> str:
    example = step.counterexample
    assert example is not None
    left, right = "the left side", "the right side"
    if step.left_region and step.left_region.end_line < step.line:
        left, right = f"line {step.left_region.end_line}", f"line {step.line}"
    point = "".join(f"{symbol} = {value}, " for symbol, value in example.values.items())
    return f"{'at ' if point else ''}{point}{left} is {example.left} but {right} is {example.right}"
