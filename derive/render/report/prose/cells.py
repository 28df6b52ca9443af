"""The code cells and attachments of a notebook. Its JSON may hold anything anywhere."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from derive.render.report.model import Node, element, elements

MAX_OUTPUT_LINES = 40


def _joined(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return "".join(part for part in parts if isinstance(part, str))


def _embedded(bundle: object) -> str:
    """The address of the picture among the forms of an output or an attachment."""
    forms = bundle if isinstance(bundle, dict) else {}
    kind = next((kind for kind in ("image/png", "image/jpeg", "image/gif") if kind in forms), None)
    return f"data:{kind};base64,{_joined(forms[kind])}" if kind else ""


def attach(nodes: list[Node], attachments: object) -> None:
    for node in elements(nodes):
        if node["src"].startswith("attachment:") and isinstance(attachments, dict):
            bundle = attachments.get(node["src"].removeprefix("attachment:"))
            node.attributes["src"] = _embedded(bundle) or node["src"]


def code_cell(cell: dict[str, Any]) -> Iterator[Node]:
    """Its code, and the pictures and plain text that it gave."""
    if code := _joined(cell.get("source")).strip("\n"):
        yield element("pre", code)
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        output = output if isinstance(output, dict) else {}
        forms = data if isinstance(data := output.get("data"), dict) else {}
        lines = _joined(output.get("text") or forms.get("text/plain")).splitlines()
        if picture := _embedded(forms):
            yield element("p", element("img", src=picture))
        elif lines:
            cut = ["…"] * (len(lines) > MAX_OUTPUT_LINES)
            yield element("pre", "\n".join([*lines[:MAX_OUTPUT_LINES], *cut]), kind="output")
