"""Time `derive solve` on each model, as a whole process.

    python benchmarks/solve.py [FOLDER ...] [--runs N]

Each figure is the least CPU time of the runs, which other work on the machine disturbs least.
POSIX only.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

MODELS = Path(__file__).parents[1] / "tests" / "solver" / "models"


def seconds(*arguments):
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{arguments[-1]}: the command exited with {process.returncode}")
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="*", type=Path, default=[MODELS])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    def least(*arguments):
        return min(seconds(*arguments) for _ in range(options.runs))

    print(
        f"| Model | CPU seconds |\n|---|---:|\n| import sympy | {least('-c', 'import sympy'):.2f} |"
    )
    times = []
    for note in (note for folder in options.folders for note in sorted(folder.glob("*.md"))):
        times.append(least("-m", "derive", "solve", str(note)))
        print(f"| {note.stem} | {times[-1]:.2f} |", flush=True)
    print(f"| median | {statistics.median(times):.2f} |\n| slowest | {max(times):.2f} |")


if __name__ == "__main__":
    main()
