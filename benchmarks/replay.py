"""How many of the confirmed steps, and of the asks, of some notes does SymPy replay?

python benchmarks/replay.py FOLDER [--every N] [--first K] [--keep DIR]
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import derive

OUTCOME = re.compile(r"^((line|ask)_\w+): (\w+): (.*)", re.MULTILINE)


def outcomes(note: Path, script: Path) -> list[tuple[str, str, str]]:
    """For each function of the note's script: its kind, its status and the grounds."""
    source = derive.replay_script(note)
    script.write_text(source, encoding="utf-8")
    if "\ndef line_" not in source and "\ndef ask_" not in source:
        return []
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    script.with_suffix(".txt").write_text(done.stdout + done.stderr, encoding="utf-8")
    if not done.stdout.endswith(" skipped\n"):
        raise SystemExit(f"the script of {note} did not finish:\n{done.stderr}")
    found = []
    for name, prefix, status, words in OUTCOME.findall(done.stdout):
        is_refuted = f"refuted({name})" in source
        kind = "asks" if prefix == "ask" else "refuted steps" if is_refuted else "confirmed steps"
        if status == ("replayed" if is_refuted else "failed"):
            print(f"SymPy disagrees: {note}: {name}: {words}", flush=True)
        if status == "replayed" and _has_one_side_twice(source, name):
            words = "trivially: with definitions put in, both sides are the same"
        found.append((kind, status, re.sub(r"\d+", "N", re.split("the sides are", words)[0])))
    return found


def _has_one_side_twice(source: str, name: str) -> bool:
    body = source.partition(f"def {name}():")[2].partition("\n    return ")[0]
    left, sign, right = body.partition("\n    left = ")[2].partition("\n    right = ")
    return bool(sign) and left == right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only each Nth note")
    parser.add_argument("--first", type=int, default=0, help="counted from this one")
    parser.add_argument("--keep", type=Path, help="a folder for the scripts and their output")
    options = parser.parse_args()
    notes = sorted(p for p in options.folder.rglob("*") if p.suffix in (".md", ".tex"))
    notes = [note for note in notes if note.name != "README.md"][options.first :: options.every]
    counts = Counter[tuple[str, str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for note in notes:
            counts.update(outcomes(note, folder / f"{note.stem}.replay.py"))
    print(f"{len(notes)} notes")
    for kind in sorted({kind for kind, _, _ in counts}):
        own = Counter({key[1:]: count for key, count in counts.items() if key[0] == kind})
        replayed = sum(count for (status, _), count in own.items() if status == "replayed")
        print(f"{kind}: {replayed} of {own.total()} replayed ({replayed / own.total():.0%})")
        for (status, words), count in own.most_common():
            print(f"  {count:5} {status}: {words or 'the sides differ'}")


if __name__ == "__main__":
    main()
