"""Give a script the helpers that it uses, and its imports."""

from __future__ import annotations

import ast
import builtins
import symtable
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from textwrap import fill, indent

_KIT = ("deriving", "comparing", "points", "chance", "operations", "running")
_SOURCES = (*(f"replay/kit/{name}.py" for name in _KIT), "algebra/fallback/call_limit.py")


@cache
def _kit() -> tuple[dict[str, str], dict[str, str]]:
    """By name, the source of each definition, and how each import of a stranger's opens."""
    definitions, imports = {}, {}
    for path in _SOURCES:
        source = files("derive").joinpath(path).read_text("utf-8")
        lines = source.splitlines()
        for node in ast.parse(source).body:
            text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            match node:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    definitions[name] = text
                case ast.Assign(targets=[ast.Name(id=name)]):
                    definitions[name] = text
                case ast.Import(names=[alias]):
                    imports[alias.asname or alias.name] = text
                case ast.ImportFrom(module=str(module)) if not module.startswith("derive"):
                    imports |= {alias.name: f"from {module} import" for alias in node.names}
    return definitions, imports


@cache
def _globals_in(source: str) -> frozenset[str]:
    def walk(table: symtable.SymbolTable) -> Iterator[str]:
        yield from (
            s.get_name() for s in table.get_symbols() if s.is_global() and not s.is_assigned()
        )
        for child in table.get_children():
            yield from walk(child)

    return frozenset(walk(symtable.symtable(source, "<replay>", "exec")))


def helper_names() -> set[str]:
    return set(_kit()[0])


def assemble(head: str, steps: str, tail: str) -> str:
    """The steps come first, as they are what a reader wants. Other names are SymPy's."""
    definitions, imports = _kit()
    used, pending = set[str](), set(_globals_in(f"{steps}\n{tail}"))
    while pending:
        used.add(name := pending.pop())
        pending |= _globals_in(definitions.get(name, "")) - used
    openings: dict[str, list[str]] = {}
    for name in sorted(used - definitions.keys() - {*dir(builtins), "__annotations__"}):
        openings.setdefault(imports.get(name, "from sympy import"), []).append(name)
    lines = [_import(opening, names) for opening, names in sorted(openings.items())]
    helpers = [text for name, text in definitions.items() if name in used]
    helpers.sort(key=lambda text: text.startswith(("def", "class")))  # Defaults need constants.
    title = "# Helpers. Nothing below is particular to this note."
    return "\n\n\n".join([f"{head}\n\n" + "\n".join(lines), steps, title, *helpers, tail]) + "\n"


def _import(opening: str, names: list[str]) -> str:
    if opening.startswith("import"):
        return opening
    if len(line := f"{opening} {', '.join(names)}") <= 100:
        return line
    return f"{opening} (\n{indent(fill(', '.join(names), 96), '    ')}\n)"
