"""Atoms back as LaTeX: one spelling for all the ways to type a piece, and two for two pieces."""

from __future__ import annotations

import re

from derive.syntax.atoms import Atom, Atoms

_BRACKET = re.compile(r"\\[a-z]+|\\.|.")
_NEEDLESS_SPACE = re.compile(r" (?=[,!])")
_ENVIRONMENTS = {"matrix": "pmatrix", "rows": "matrix"}


def written(atoms: Atoms) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join(map(_with_scripts, atoms)))


def _with_scripts(atom: Atom) -> str:
    core = rf"\boldsymbol{{{_core(atom)}}}" if atom.bold else _core(atom)
    scripts = (("_", atom.sub), ("^", atom.sup))
    return core + "'" * atom.primes + "".join(f"{m}{{{written(s)}}}" for m, s in scripts if s)


def _core(atom: Atom) -> str:
    parts = list(map(written, atom.parts))
    match atom.kind:
        case "word":
            return rf"\mathrm{{{atom.text}}}"
        case "text":
            return rf"\text{{ {atom.text} }}"
        case "group" if atom.text == ".|":
            return rf"\left. {parts[0]} \right|"
        case "group":
            opener, closer = _BRACKET.findall(atom.text) or "{}"
            return f"{opener}{' ' * opener[-1].isalpha()}{parts[0]}{closer}"
        case "table":
            name, rows = _ENVIRONMENTS.get(atom.text, atom.text), r" \\ ".join(parts)
            return rf"\begin{{{name}}} {rows} \end{{{name}}}"
    if atom.text == r"\sqrt" and parts[1:]:
        return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    return atom.text + "".join(f"{{{part}}}" for part in parts)
