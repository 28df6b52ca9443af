"""Which commands are defined for a project's notes. Where we cannot tell, all of them are."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path

from derive.notes.expander import Scope
from derive.notes.site import learn_configuration

DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:renew|new|provide|[A-Z])\w*)\*?\s*\{?\s*\\+(\w+)")
LOADED = re.compile(
    r"(?m)^[^%\n]*\\(usepackage|RequirePackage|documentclass)\s*(?:\[[^]]*\])?\s*\{([^{}#]*)\}"
)
IN_A_BROWSER = r"""
const katex = require("katex"), tex = "mathjax-full/js/input/tex/";
const {AllPackages} = require(tex + "AllPackages.js");
const {MapHandler} = require(tex + "MapHandler.js");
const {ConfigurationHandler} = require(tex + "Configuration.js");
const maps = AllPackages.map(name => ConfigurationHandler.get(name).handler)
    .flatMap(kinds => [...kinds.macro ?? [], ...kinds.delimiter ?? []]).map(MapHandler.getMap);
function inKatex(name) {
    try { katex.renderToString(`\\${name}{a}{b}{c}`, {displayMode: true, strict: false}); }
    catch (error) { return !error.message.includes("Undefined control sequence"); }
    return true;
}
for (const name of process.argv.slice(1))
    if (maps.some(map => map?.contains(name) || map?.contains("\\" + name)) || inKatex(name))
        console.log(name);
"""


def by_project(folder: Path) -> set[str]:
    """In any of its files, be that loaded or not."""
    names, scope = set(), Scope({})
    for path in filter(Path.is_file, folder.rglob("*")):
        names |= {*DEFINITION.findall(text := path.read_text("latin-1"))}
        if path.suffix in (".js", ".yml", ".html"):
            learn_configuration(text, scope)
    return names | {name[1:] for name in scope.macros}


def by_browser(names: set[str], modules: Path) -> set[str]:
    """By KaTeX, or by MathJax with all its extensions."""
    environment = {**os.environ, "NODE_PATH": str(modules.resolve())}
    command = ["node", "-e", IN_A_BROWSER, *names]
    return set(subprocess.check_output(command, env=environment, text=True).split())


def by_latex(names: set[str], folder: Path) -> set[str]:
    """With amsmath, amssymb, and the classes and packages that any file of the project loads."""
    sources = [path for path in folder.rglob("*") if path.suffix in (".tex", ".sty", ".cls")]
    files = dict.fromkeys(
        Path(name.strip()).name + (".cls" if loader == "documentclass" else ".sty")
        for path in sorted(sources)
        for loader, listed in LOADED.findall(path.read_text("latin-1"))
        for name in filter(str.strip, listed.split(","))
    )
    foreign = [name for name in files if name not in {path.name for path in sources}]
    packages = ["amsmath", "amssymb", *(name[:-4] for name in foreign if name.endswith(".sty"))]
    known: set[str] = set()
    for style in [name[:-4] for name in foreign if name.endswith(".cls")] or ["article"]:
        source = [rf"\documentclass{{{style}}}", *(rf"\usepackage{{{name}}}" for name in packages)]
        source += [r"\begin{document}"]
        source += [rf"\ifdefined\{name}\typeout{{known {name}}}\fi" for name in names - known]
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "a.tex").write_text("\n".join([*source, r"\typeout{all tried}\stop"]))
            command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "a.tex"]
            run = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if "\nall tried" not in (log := run.stdout.decode(errors="replace")):
            return names  # a class or package is missing, and may define anything
        known |= {*re.findall(r"(?m)^known (\w+)", log)}
    return known
