"""Put findings into words and places."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.algebra import Proof
from derive.judge.evidence import forget_evidence
from derive.judge.findings import Finding
from derive.judge.hearing import hear
from derive.judge.repairs import Repair, carried
from derive.judge.trials import Trial
from derive.notes import Note
from derive.numeric import Agreement, Disagreement
from derive.reading import read
from derive.reading.densities import SPELLED_OUT
from derive.reading.model import Claim, Passage
from derive.reading.scope import symbols_in
from derive.results import Edit, Fix, Step
from derive.terms import Span, Term, contains, free_symbols
from derive.terms.latex import latex

_FAILS = {"=": "does not equal", r"\propto": "is not proportional to"}


def judge(note: Note) -> list[tuple[str, Step]]:
    """Every step of the note in reading order, each with the path of its file."""
    passages = read(note)
    findings = hear(passages, note.text)
    forget_evidence()
    writer = _Writer(note, passages, findings)
    return [writer.step(claim) for claim in sorted(findings, key=lambda claim: claim.sign_span)]


@lru_cache(maxsize=4096)
def _maths(term: Term) -> str:
    return f"${latex(term)}$"


class _Writer:
    def __init__(self, note: Note, passages: list[Passage], findings: dict[Claim, Finding]) -> None:
        self.note, self.passages, self.findings = note, passages, findings

    def line(self, offset: int) -> int:
        return self.note.place(offset, offset + 1).region.line

    def step(self, claim: Claim) -> tuple[str, Step]:
        finding, place = self.findings[claim], self.note.place(*claim.span)
        trial = finding.trial
        failure = trial.evidence if trial and isinstance(trial.evidence, Disagreement) else None
        fixes = [fix for repair in finding.repairs if (fix := self._fix(repair))]
        return place.path, Step(
            **vars(place.region),
            verdict=finding.verdict,
            left=claim.left.text(),
            relation=claim.sign,
            right=claim.right.text(),
            reason=self._reason(claim, finding),
            assumes=tuple(dict.fromkeys(self._assumptions(trial))) if trial else (),
            counterexample=failure.counterexample() if failure else None,
            fix=fixes[0] if fixes else None,
            other_fixes=tuple(fixes[1:]),
            survives=finding.survives,
            curve=failure.curve() if failure else None,
            left_region=self.note.place(*claim.left.span).region,
            cell=place.cell,
            cell_line=place.cell_line,
        )

    def _reason(self, claim: Claim, finding: Finding) -> str:
        line = str(self.line(finding.related.sign_span[0])) if finding.related else ""
        trial = finding.trial
        if finding.reason or not trial:
            return finding.reason.replace("{line}", line)
        meaning = trial.meaning
        note = f"{meaning.note} on line {line}" if meaning.premise else meaning.note
        match trial.evidence:
            case Proof(method=method):
                same = trial.proposition.op == "=" and len(set(trial.proposition.args)) == 1
                what = (
                    ("by definition" if trial.rules else "both sides are the same")
                    if same
                    else method
                )
            case Agreement(points=points, sizes=sizes, gap=gap):
                where = f" ({sizes})" if sizes else ""
                what = f"agrees at {points} points{where}, largest gap {gap:.0e}"
            case _ if meaning.premise:
                return f"this does not follow from line {line}"
            case _:
                fails = _FAILS.get(claim.sign)
                what = (
                    f"the right side {fails} the left" if fails else "this relation does not hold"
                )
        return ", ".join(filter(None, (what, note)))

    def _assumptions(self, trial: Trial) -> Iterator[str]:
        for rule in trial.rules:
            if rule.claim:
                doubt = ", unchecked" if rule.standing == "unchecked" else ""
                head = rule.claim.opening.left.text()
                yield f"${head}$ as on line {self.line(rule.start)}{doubt}"
            else:
                yield f"${latex(rule.head)} = {latex(rule.body)}$, by convention"
        symbols = symbols_in(trial.proposition).keys()
        for fact in (f for f in trial.facts if not symbols.isdisjoint(free_symbols(f.proposition))):
            if contains(fact.proposition, *SPELLED_OUT):
                yield f"the equation on line {self.line(fact.start)}"
            elif fact.proposition.op not in ("real", "random"):
                yield _maths(fact.proposition) + (
                    f" (line {self.line(fact.start)})" if fact.start else ""
                )
        yield from (f"{_maths(convention)}, by convention" for convention in trial.conventions)
        if isinstance(trial.evidence, Proof):
            yield from map(_maths, trial.evidence.conditions)
        yield from sorted(trial.reading)

    def _fix(self, repair: Repair) -> Fix | None:
        edits = [self._edit(span, text) for span, text in repair.mending.edits]
        if None in edits:
            return None
        hint = f"the two sides differ only in {repair.mending.kind}"
        copies = (
            self._edit(*edit)
            for edit in dict.fromkeys(carried(repair, self.passages, self.note.text))
        )
        return Fix(
            tuple(filter(None, edits)),
            repair.mended.text(),
            hint,
            "proved" if repair.trial.proved else "tested",
            tuple(filter(None, copies)),
            safe=True,
        )

    def _edit(self, span: Span, text: str) -> Edit | None:
        """Touch only the characters that change, unless that would cut a command or a macro."""
        start, end = span
        old = self.note.text[start:end]
        if (
            old
            and text.endswith(old)
            and (short := self.note.edit(start, start, text[: -len(old)]))
        ):
            return short
        if old and text.startswith(old) and not text[len(old) : len(old) + 1].isalpha():
            return self.note.edit(end, end, text[len(old) :]) or self.note.edit(start, end, text)
        return self.note.edit(start, end, text)
