"""Citations, and the list of the works that a note cites from its project's `.bib` files."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from glob import escape, glob

from derive.notes.folder import Folder
from derive.render.report.characters import to_text
from derive.render.report.model import Element, Node, element, elements
from derive.render.report.numbering import Target
from derive.render.report.prose.tree import Draft, is_blank

_DETAILS = ("title", "journal", "journaltitle", "booktitle", "publisher", "school", "institution")


def add_bibliography(draft: Draft, folder: Folder) -> None:
    """It stands where the note asks for it, or else at the end."""
    nodes = list(elements(draft.body))
    keys = {key for node in nodes if node.tag == "cite" for key in node["keys"].split(",")}
    keys -= {node["key"] for node in nodes if node.tag == "li"}
    works = dict(_works(draft, folder)) if keys else {}
    items = [_item(key, works[key]) for key in sorted(keys & works.keys())]
    items.sort(key=lambda item: item["number"].casefold())
    places = [node for node in nodes if node.tag == "bibliography"]
    if not places:
        places.append(element("bibliography"))
        draft.body.append(places[0])
    for place in places:
        place.tag = "p"
    if items:
        places[-1].children = [element("heading", "References", level="top"), element("ul", *items)]


def _works(draft: Draft, folder: Folder) -> Iterator[tuple[str, dict[str, str]]]:
    """Those of the files near the note, and then of the files that it names, which count more."""
    places = folder.ancestors(draft.note.path)
    near = [
        path
        for place in places[::-1]
        for path in sorted(glob(os.path.join(escape(place), "*.bib")))
    ]
    named = (
        folder.find([f"{name.strip()}.bib", name.strip()], places) for name in draft.bibliographies
    )
    for file in folder.readable([*near, *filter(None, named)]):
        yield from _entries(file.raw).items()


@lru_cache(maxsize=8)
def _entries(text: str) -> dict[str, dict[str, str]]:
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # a broken entry is passed over
    return {
        entry.key: {field.key.lower(): str(field.value) for field in entry.fields}
        for entry in parse_string(text).entries
    }


def _item(key: str, fields: dict[str, str]) -> Element:
    from bibtexparser.middlewares import names

    typed = names.split_multiple_persons_names(fields.get("author") or fields.get("editor", ""))
    people = [names.parse_single_name_into_parts(name, strict=False) for name in typed]
    surnames = [to_text(" ".join(person.von + person.last)) for person in people]
    who = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames) or key
    year = (fields.get("year") or fields.get("date", ""))[:4]
    authors = ", ".join(to_text(person.merge_first_name_first) for person in people)
    parts = [authors, year, *(to_text(fields.get(name, "")) for name in _DETAILS)]
    words: list[Node] = [f"{part.rstrip('. ')}. " for part in parts if part.strip()]
    if address := fields.get("url") or ("doi" in fields and f"https://doi.org/{fields['doi']}"):
        words.append(element("a", address, href=address))
    return element("li", *words, key=key, label=" ", number=f"{who} {year}".strip())


def citation(
    node: Element, find: Callable[[str], Target | None], link: Callable[[Target, str], Node]
) -> list[Node]:
    """`[1, p. 3]`, `(Doe 2001, p. 3)` or `Doe (2001, p. 3)`. An unknown work shows its key."""
    targets = {key: find(f"cite:{key}") for key in node["keys"].split(",")}
    if node["typed"] and not any(targets.values()):
        return [node["typed"]]
    labels = [target.number if target else "" for target in targets.values()]
    dated = [re.fullmatch(r"(.+) (\d{4}\w?)", label) for label in labels]
    remark: list[Node] = [] if is_blank(node.children) else [", ", *node.children]
    words: list[Node] = []
    for (key, target), date in zip(targets.items(), dated, strict=True):
        words += ["; " if any(dated) else ", "] * bool(words)
        if target and date and node["style"] == "named":
            words += [link(target, date[1]), f" ({date[2]}", *remark, ")"]
        else:
            words.append(link(target, target.number or key) if target else key)
    if all(dated) and node["style"] == "named":
        return words
    opening, closing = (
        ("", "") if node["style"] == "bare" else ("(", ")") if any(dated) else ("[", "]")
    )
    return [opening, f"{node['before']} ".lstrip(), *words, *remark, closing]
