"""Time derive as whole processes, and print a Markdown table.

    python benchmarks/run.py --notes FOLDER... [--models FOLDER] [--baseline COMMAND] [--only WORD]

Each figure is the median wall time of several runs, and the largest resident memory of any one
process. Unless a row says otherwise, it is measured on one core and with no cache. POSIX only.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from derive.project.search import find_notes
from derive.project.settings import settings_for

DERIVE = [sys.executable, "-m", "derive"]
EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass
class Case:
    """A command to time, and the name of an earlier case to compare it with."""

    name: str
    command: list[str]
    against: str = ""
    cores: int = 1
    cached: bool = False


def notes_in(path):
    return find_notes([str(path)], settings_for(path))


def corpus_cases(folder, baseline, scratch):
    notes, name = notes_in(folder), Path(folder).name
    check = f"check {name}"
    if baseline:
        yield Case(f"baseline {name}", [*shlex.split(baseline), *notes])
    yield Case(check, [*DERIVE, "check", *notes], f"baseline {name}")
    yield Case(f"{check}, two cores", [*DERIVE, "check", *notes], check, cores=2)
    yield Case(f"{check}, cached", [*DERIVE, "check", *notes], check, cached=True)
    script = "import derive, sys; derive.check(*sys.argv[1:])"
    yield Case(f"Python {name}", [sys.executable, "-c", script, *notes], check)
    pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--derive"]
    yield Case(f"pytest {name}", [*pytest, str(folder)], check)
    yield Case(f"fix {name}", [*DERIVE, "fix", "--diff", *notes], check)
    largest = max(notes, key=os.path.getsize)
    yield from note_cases(largest, scratch)


def note_cases(note, scratch):
    name = Path(note).name
    check = f"check {name}"
    yield Case(check, [*DERIVE, "check", note])
    yield Case(f"{check}, cached", [*DERIVE, "check", note], "import sympy", cached=True)
    yield Case(f"report {name}", [*DERIVE, "report", note, "--output", str(scratch / name)], check)


def sections(count):
    step = "# Part {k}\n\nLet $x$ be real. Then\n\n$$(x + {k})^2 = x^2 + {twice}x + {square}$$\n\n"
    return "".join(step.format(k=k, twice=2 * k, square=k * k) for k in range(1, count + 1))


def chain(count):
    rows = "".join(f"&= (x + {k})^2 - {2 * k}x - {k * k} \\\\\n" for k in range(1, count + 1))
    return f"Let $x$ be real. Then\n\n$$\\begin{{aligned}}\nx^2\n{rows}\\end{{aligned}}$$\n"


def growth_cases(scratch):
    for make in (sections, chain):
        for count in (100, 1000):
            note = scratch / f"{make.__name__}-{count}.md"
            note.write_text(make(count), encoding="utf-8")
            smaller = f"growth: {make.__name__} of {count // 10}"
            yield Case(f"growth: {make.__name__} of {count}", [*DERIVE, "check", note], smaller)


def all_cases(options, scratch):
    yield Case("import sympy", [sys.executable, "-c", "import sympy"])
    yield from note_cases(
        shutil.copy(EXAMPLES / "sample.md", scratch / "small.md"), scratch / "out"
    )
    for folder in options.notes:
        yield from corpus_cases(folder, options.baseline, scratch / "out")
    for model in notes_in(options.models):
        yield Case(f"solve {Path(model).name}", [*DERIVE, "solve", model])
    yield from growth_cases(scratch)


def environment(cached, scratch):
    cache = {"DERIVE_NO_CACHE": str(int(not cached)), "DERIVE_CACHE_DIR": str(scratch / "cache")}
    inherited = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    return inherited | cache  # An installed package has its bytecode.


def measure(case, scratch):
    """The seconds and megabytes of one run."""

    def pin():
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: case.cores])

    variables = environment(case.cached, scratch)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    process = subprocess.Popen(case.command, env=variables, preexec_fn=pin, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{case.name}: the command exited with {process.returncode}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--notes", nargs="*", default=[], help="folders of notes to check")
    parser.add_argument("--models", default=EXAMPLES / "model.md", help="notes to solve")
    parser.add_argument("--baseline", help="another checker's command; the notes are appended")
    parser.add_argument("--only", nargs="*", default=[""], help="run the rows with these words")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    print("| Case | Seconds | MB | Compared with |\n|---|---:|---:|---|")
    medians = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for case in all_cases(options, scratch):
            if not any(word in case.name for word in options.only):
                continue
            if case.cached:
                measure(case, scratch)
            times, sizes = zip(*(measure(case, scratch) for _ in range(options.runs)), strict=True)
            seconds = medians[case.name] = statistics.median(times)
            other = medians.get(case.against)
            comparison = f"{seconds / other:.2f} × {case.against}" if other else ""
            print(f"| {case.name} | {seconds:.2f} | {max(sizes):.0f} | {comparison} |", flush=True)


if __name__ == "__main__":
    main()
