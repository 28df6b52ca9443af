"""Compare the numbers in reports with those that pdflatex gives the same labels.

    python benchmarks/report_numbers.py FOLDER ... [--saved DIR] [--show]

Each LaTeX document of each folder is compiled once, in a copy, with shell escape off. Drawings are
cut out, and an empty file stands for each include, listing or package that is missing. If an
environment is then undefined, the numbers need not be the author's, so such a document is counted
apart.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from derive.notes import read_note
from derive.notes.folder import Folder
from derive.notes.latex import BEGIN_DOCUMENT
from derive.render.report.asks import Worked
from derive.render.report.document import Document

SECONDS = 60  # errors can send TeX round in circles
DRAWING = re.compile(r"(?ms)^\s*\\begin\{(tikzpicture|circuitikz)\}.*?\\end\{\1\}")
INCLUDE = re.compile(r"\\(?:input|include)(?:\{| +)([\w./-]+)")
LISTING = re.compile(r"\\(?:lstinputlisting|verbatiminput)(?:\[[^]]*\])?\{([\w./-]+)\}")
FONT_PACKAGES = ("fontspec", "microtype")  # these stop a run if they dislike the engine or fonts
PACKAGE = re.compile(r"\\(?:usepackage|RequirePackage)\s*(?:\[[^]]*\])?\s*\{([\w\s,./-]*)\}")
LABEL = re.compile(r"\\newlabel\{([^{}]*)\}\{\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")


def run(*command: str, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=SECONDS, check=False)
    return done.stdout.decode(errors="replace")


def prepare(copy: Path, home: Path) -> None:
    """Make a copy of a project fit to be compiled from one of its folders."""
    wanted = set()
    for path in [path for path in copy.rglob("*") if path.suffix in (".tex", ".sty", ".cls")]:
        text = path.read_text("latin-1")
        path.write_text(DRAWING.sub("", text) if path.suffix == ".tex" else text, "latin-1")
        wanted |= {name.removesuffix(".tex") + ".tex" for name in INCLUDE.findall(text)}
        wanted |= {*LISTING.findall(text)}
        wanted |= {f"{name.strip()}.sty" for name in ",".join(PACKAGE.findall(text)).split(",")}
    found = run("kpsewhich", "--", *wanted, folder=home)
    for name in wanted:
        if f"{name}\n" not in found and Folder(str(copy)).holds(str(home / name)):
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).touch()
    for name in FONT_PACKAGES:
        (home / f"{name}.sty").touch()


def by_pdflatex(folder: Path, root: Path) -> tuple[dict[str, str], bool]:
    """The number of each label that is given once, and whether all environments are defined."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(os.path.realpath(scratch), "project")
        shutil.copytree(folder, copy)
        home = (copy / root.relative_to(folder)).parent
        prepare(copy, home)
        source = rf"\PassOptionsToPackage{{demo}}{{graphicx}}\input{{{root.name}}}"
        options = "-no-shell-escape", "-draftmode", "-interaction=batchmode", "-jobname=numbers"
        with suppress(subprocess.TimeoutExpired):
            run("pdflatex", *options, source, folder=home)
        written = "".join(path.read_text("utf-8", "replace") for path in copy.rglob("*.aux"))
        log = (home / "numbers.log").read_text("latin-1")
    labels = LABEL.findall(written)
    uses = Counter(key for key, _ in labels)
    numbers = {key: number for key, number in labels if uses[key] == 1}
    return numbers, not re.search(r"Environment \S+ undefined", log)


def by_derive(folder: Path, root: Path) -> dict[str, str]:
    worked = Worked(read_note(root, root=folder), [], {}, ())
    document = Document(worked, Folder(os.path.realpath(folder)), "note")
    return {key: target.number for key, target in document.labels.items()}


def bare(number: str) -> str:
    return re.sub(r"\\[A-Za-z@]+|[\s{}$]", "", number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--saved", type=Path, help="keep pdflatex's numbers here, and use them")
    parser.add_argument("--show", action="store_true", help="print each difference")
    options = parser.parse_args()
    totals = Counter[str]()
    for folder in options.folders:
        for root in sorted(folder.rglob("*.tex")):
            if not BEGIN_DOCUMENT.search(root.read_text("latin-1")):
                continue
            saved = options.saved and options.saved / f"{'+'.join(root.parts[-4:])}.json"
            is_saved = saved and saved.exists()
            compiled = json.loads(saved.read_text()) if is_saved else by_pdflatex(folder, root)
            if saved:
                saved.parent.mkdir(parents=True, exist_ok=True)
                saved.write_text(json.dumps(compiled))
            right, is_whole = compiled
            right = {key: right[key] for key in right if "@" not in key + right[key]}  # internal
            ours = by_derive(folder, root) if right else {}
            shared = [key for key in right if key in ours]
            wrong = [key for key in shared if bare(ours[key]) != bare(right[key])]
            kind = "" if is_whole else ", with an undefined environment"
            totals[f"documents{kind}"] += bool(right)
            totals[f"labels{kind}"] += len(right)
            totals[f"labels that the report lacks{kind}"] += len(right) - len(shared)
            totals[f"labels with another number{kind}"] += len(wrong)
            if options.show and ours:
                print(f"{root}{kind}: {len(wrong)} of {len(shared)}", flush=True)
                print("    lacking:", *sorted(right.keys() - shared)[:9])
                for key in wrong:
                    print(f"    {key}: {ours[key]!r}, and not {right[key]!r}")
    for name, total in sorted(totals.items(), key=lambda item: "," in item[0]):
        print(f"{total:9,}  {name}")


if __name__ == "__main__":
    main()
