"""Run the user's LaTeX on a report."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

SECONDS = 300
FIGURE = re.compile(rb"\\figurefile\{[\d.]*\}\{(figures/[0-9a-f]{16}\.[a-z]+)\}")
_INSTALL = (
    "install TeX Live, MacTeX or MiKTeX"
    " (on Debian: apt install texlive-latex-extra texlive-fonts-recommended lmodern)"
)
_COMMAND = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex")
_SETTINGS = {
    "openin_any": "p",
    "openout_any": "p",
    "SOURCE_DATE_EPOCH": "0",
    "max_print_line": "999",
}


class ReportError(Exception):
    """A report cannot be made. The message is one line."""


def compile_pdf(tex_path: str | os.PathLike[str]) -> bytes:
    """The PDF of a LaTeX report. It is made in a scratch folder, with copies of the figures."""
    source, program = Path(tex_path), shutil.which("pdflatex")
    if program is None:
        raise ReportError(f"a PDF needs pdflatex: {_INSTALL}")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            shutil.copyfile(source, Path(scratch, "report.tex"))
            for name in FIGURE.findall(source.read_bytes()):
                Path(scratch, "figures").mkdir(exist_ok=True)
                shutil.copyfile(source.parent / name.decode(), Path(scratch, name.decode()))
            done = subprocess.run(
                [program, *_COMMAND],
                cwd=scratch,
                env=os.environ | _SETTINGS,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=SECONDS,
                check=False,
            )
            if done.returncode:
                raise ReportError(f"{source}: {_cause(done.stdout.decode(errors='replace'))}")
            return Path(scratch, "report.pdf").read_bytes()
        except subprocess.TimeoutExpired:
            raise ReportError(f"{source}: pdflatex took more than {SECONDS} seconds") from None
        except OSError as error:
            raise ReportError(f"{error.filename}: {error.strerror}") from None


def _cause(log: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", log):
        return f"LaTeX lacks {missing[1]}: {_INSTALL}"
    error = re.search(r"(?m)^! ?(.*)", log)
    return f"pdflatex failed: {error[1] if error else 'no message'}"
