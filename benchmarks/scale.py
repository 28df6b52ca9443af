"""Fit the points of `derive/judge/scale.py` to labelled notes.

    python benchmarks/scale.py ../shared SET ... [--mutate SET ...] [--saved FOLDER]

Each failure that reaches the scale is one sample. It is an error if a label says so, or if the step
was confirmed and then broken on purpose. Any other counts as sound. `reviewed.txt` adds
model-labelled lines to the corpus's own labels. The fit is a logistic regression in which no doubt
may count for nothing, and no sign may change its direction.
"""

from __future__ import annotations

import argparse
import os
import pickle
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from derive.judge import rule_on, scale, verdict
from derive.notes import Note
from derive.parts import parts_of
from derive.project.checking import Checked, Library
from derive.rulings import Span, placed

WEIGHTS = {"error": 3.5, "slip": 0.25, "sound": 2.0, "unlabelled": 1.0, "either": 0.0}
LABELS = {"refuted": "error", "found": "error", "either": "either", "kept": "either"}
LABELS |= {"holds": "sound", "quiet": "sound"}
FIXED = ("proviso", "range")  # these are shown faults, and always worth a question
ODDS = {"TO_ASK": -0.85, "TO_REFUTE": 2.3}  # as logarithms
APART = 12  # lines between two planted slips


class Sample(NamedTuple):
    step: dict[str, Any]
    label: str
    failures: list[set[str]]  # the names of the doubts and signs of each


def samples_of(note: Note) -> Iterator[Sample]:
    weighed: dict[Span, list[set[str]]] = defaultdict(list)

    def points(failure: Any, doubts: Any) -> int:
        names = {*(doubt.name for doubt in doubts), *scale.signs_of(failure)}
        weighed[failure.claim.span].append(names)
        return scale.points(failure, doubts)

    verdict.points = points
    for part in parts_of(note):
        weighed.clear()
        for ruling in rule_on(part.excerpt):
            path, step = placed(ruling, part)
            fields = {**vars(step), "file": os.path.normpath(path), "curve": None}
            yield Sample(fields, "unlabelled", weighed[ruling.span])


def gather(document: Checked, seed: str | None) -> list[Sample]:
    """The steps of a note and, with a seed, those that are broken in a copy of it."""
    import mutate

    mutate.APART = APART
    files = {os.path.normpath(file.path) for file in document.files}
    found = [sample for sample in samples_of(document.note) if sample.step["file"] in files]
    edited, broken = {}, {}
    for file in files if seed else ():
        lines = Path(file).read_text("utf-8-sig", "replace").split("\n")
        steps = [sample.step for sample in found if sample.step["file"] == file]
        for mutant in mutate.mutate(file, lines, steps, random.Random(f"{seed}{file}")):
            broken[file, mutant.step["line"], mutant.step["column"]] = mutant.step["right"]
        edited[file] = "\n".join(lines)
    for sample in samples_of(Library().read(document.note.path, edited)) if broken else ():
        step = sample.step
        if was := broken.get((step["file"], step["line"], step["column"])):
            found.append(Sample({**step, "was": was}, "slip", sample.failures))
    return found


def labelled(folder: Path, seed: str | None, saved: Path) -> Iterator[Sample]:
    import score

    cases = score.cases_by_file(folder, "")
    if not saved.exists():
        os.chdir(folder)
        documents = sorted(Library().documents(sorted(cases)), key=lambda d: -len(d.note.text))
        with Pool(maxtasksperchild=25) as pool:
            found = pool.map(partial(gather, seed=seed), documents, chunksize=1)
        saved.write_bytes(pickle.dumps([tuple(one) for samples in found for one in samples]))
    rows = Path(__file__).with_name("reviewed.txt").read_text("utf-8").splitlines()
    reviewed = {place: label for label, place in (row.split(" ", 1) for row in rows)}
    for step, label, failures in pickle.loads(saved.read_bytes()):
        own, lines = cases[step["file"]], score.span(step["line"], step["end_line"])
        said = {LABELS.get(c["expect"]) for c in own if "lines" in c and lines & score.blame(c)}
        said |= {label, reviewed.get(f"{folder.name}/{step['file']}:{step['line']}")}
        said |= {"sound" for case in own if case["expect"] == "complete"}
        is_corrected = folder.name in ("corrections", "planted") or "history" in step["file"]
        order = ("slip", "error", "either", "sound", "either" if is_corrected else "unlabelled")
        label = next((one for one in order if one in said), order[-1])
        yield Sample({**step, "set": folder.name}, label, failures)


def fit(samples: list[Sample]) -> dict[str, int]:
    """A step with several failures is judged by the one with most points."""
    now = scale.DOUBTS | scale.LASTING_DOUBTS | {n: s.points for n, s in scale.SIGNS.items()}
    names = [name for name in now if name not in FIXED]
    samples = [s for s in samples if s.failures and not set(FIXED) & set().union(*s.failures)]
    best = [max(s.failures, key=lambda found: sum(map(now.get, found))) for s in samples]
    x = np.array([[*(name in found for name in names), True] for found in best], float)
    y = np.array([sample.label in ("error", "slip") for sample in samples])
    weights = np.array([WEIGHTS[sample.label] for sample in samples])
    directions = np.array([*(1 if now[name] > 0 else -1 for name in names), 0])
    w, rates = np.zeros(len(directions)), 2 / (weights @ (x * x.sum(1, keepdims=True)) + 8)
    for _ in range(20_000):
        slopes = x.T @ (weights * (1 / (1 + np.exp(-x @ w)) - y)) + directions + w * directions**2
        w = np.where((moved := w - 2 * rates * slopes) * directions < 0, 0, moved)
    fitted = dict(zip(names, w, strict=False)) | {n: odds - w[-1] for n, odds in ODDS.items()}
    points = {name: round(10 * value) for name, value in fitted.items()}
    return points | {n: min(points[n], -1) for n in names if n not in scale.SIGNS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with corpus/ and tools/")
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--mutate", nargs="+", default=[], help="sets to plant slips in, too")
    parser.add_argument("--seed", default="21")
    parser.add_argument("--saved", type=Path, help="keep the samples there, and use them again")
    options = parser.parse_args()
    shared, samples = options.shared.resolve(), []
    sys.path.insert(0, str(shared / "tools"))
    with tempfile.TemporaryDirectory() as scratch:
        saved = (options.saved or Path(scratch)).resolve()
        saved.mkdir(exist_ok=True)
        for name in (*options.sets, *options.mutate):
            seed = options.seed if name in options.mutate else None
            samples += labelled(shared / "corpus" / name, seed, saved / name)
    for name, points in fit(samples).items():
        print(f"{points:4} {name}")


if __name__ == "__main__":
    main()
