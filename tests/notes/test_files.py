"""Includes, macros from other files, and the ways in which files get saved."""

import json
from pathlib import Path

import pytest

from derive.notes import NoteError, read_note


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def formulas(note):
    spans = [(b.start, b.end) for b in note.blocks if b.kind in ("inline", "display")]
    return [(Path(note.place(*span).path).as_posix(), note.text[slice(*span)]) for span in spans]


BOOK = {
    "main.tex": r"""\documentclass{mine}\usepackage{amsmath,style}\input{defs}
        \begin{document}$0$\include{parts/one}\def\c{late}\input parts/two \end{document}""",
    "mine.cls": r"\def\a{A}",
    "style.sty": r"\newcommand{\b}{B}",
    "defs.tex": r"\def\c{C} $unread$",
    "parts/one.tex": r"$\a\b\c$ \input{parts/inner}",
    "parts/inner.tex": r"$\c$",
    "parts/two.tex": r"$\c$",
}


def test_includes_stand_in_place_under_their_own_paths():
    write(BOOK)
    assert formulas(read_note("main.tex")) == [
        ("main.tex", "0"),
        ("parts/one.tex", "ABC"),
        ("parts/inner.tex", "C"),
        ("parts/two.tex", "late"),
    ]


@pytest.mark.parametrize(("chapter", "first"), [("one", "ABC"), ("inner", "C"), ("two", "late")])
def test_a_chapter_gets_the_macros_of_its_root_file(chapter, first):
    write(BOOK | {"another.tex": r"\def\c{wrong}\begin{document}\end{document}"})
    assert formulas(read_note(f"parts/{chapter}.tex"))[0][1] == first


def test_includes_stay_inside_the_root():
    write({"../secret.tex": "$secret$", "loop.tex": r"\input{main}"})
    Path("link.tex").symlink_to("../secret.tex")
    write({"main.tex": r"\input{../secret} \input{link} \input{gone} \input{loop} $x$"})
    note = read_note("main.tex")
    assert formulas(note) == [("main.tex", "x")]
    assert note.warnings == (
        "main.tex:1: ../secret is not read: it is outside the project",
        "main.tex:1: link is not read: it is outside the project",
        "main.tex:1: gone is not read: there is no such file",
    )


@pytest.mark.parametrize(
    "site",
    [
        {"_layouts/page.html": r'Macros: { v: ["\\vec{#1}", 1] }'},
        {"_config.yml": 'mathjax3_config:\n  tex:\n    macros:\n      "v": ["\\\\vec{#1}", 1]'},
        {"mkdocs.yml": "extra_javascript: [m.js]", "docs/m.js": r'macros: {v: "\\vec{#1}"}'},
        {"myst.yml": "project:\n  math:\n    '\\v': '\\vec{#1}'"},
        {"_quarto.yml": "include-in-header: m.js", "m.js": r'macros = {"\\v": "\\vec{#1}"}'},
        {"_quarto.yml": "include-in-header: m.tex", "m.tex": r"\newcommand{\v}[1]{\vec{#1}}"},
        {"pages/a.md": "---\nheader-includes:\n- \\def\\v#1{\\vec{#1}}\n---\n$\\v{x}$"},
        {"pages/a.md": "{{< include _m.qmd >}}\n$\\v{x}$", "pages/_m.qmd": r"\def\v#1{\vec{#1}}"},
    ],
)
def test_a_page_gets_the_macros_of_its_site(site):
    write({"pages/a.md": r"$\v{x}$"} | site)
    assert formulas(read_note("pages/a.md")) == [("pages/a.md", r"\vec{x}")]


def notebook(text):
    cells = [
        {"cell_type": "code", "source": ["$a$"], "outputs": [{"source": "$b$"}]},
        {"source": text.splitlines(keepends=True), "cell_type": "markdown"},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1, ensure_ascii=False)


NOTE = "Café: let $x$ be real.\n\n$$\nx + x\n= 2 x\n$$\n"
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "odd spaces": lambda text: text.replace("x + x", "x\xa0+\u2009x").encode(),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("suffix", [".md", ".tex", ".ipynb"])
def test_it_does_not_matter_how_a_file_was_saved(suffix, way):
    def read(name, data):
        Path(name).write_bytes(data)
        note = read_note(name)
        places = [note.place(block.start, block.end)[1:] for block in note.blocks]
        return note.text[4:], note.blocks, places

    text = notebook(NOTE) if suffix == ".ipynb" else NOTE
    assert read(f"b{suffix.upper()}", SAVED[way](text)) == read(f"a{suffix}", text.encode())


def test_only_markdown_cells_are_read():
    write({"a.ipynb": notebook("One\n\n$y$")})
    note = read_note("a.ipynb")
    assert formulas(note) == [("a.ipynb", "y")]
    assert note.place(note.text.index("y"), note.text.index("y") + 1)[2:] == (2, 3)


@pytest.mark.parametrize("name", ["a.md", "a.tex", "a.ipynb"])
def test_an_empty_note_is_no_error(name):
    write({name: ""})
    assert read_note(name).blocks == ()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "\0", "binary"),
        ("a.md", "x" * (10 * 2**20 + 1), "limit of 10 MB"),
        ("a.ipynb", '{"cells": [', "not valid JSON"),
        ("a.ipynb", '{"cells": 7}', "no list of cells"),
        ("a.ipynb", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:16],
)
def test_refusals_name_the_file_and_the_cause(name, content, cause):
    write({name: content})
    with pytest.raises(NoteError, match=f"^{name}: .*{cause}"):
        read_note(name)


@pytest.mark.parametrize(
    "command",
    [
        *(rf"\{name}{{ch/}}{{a}}" for name in ("import", "subimport", "inputfrom", "includefrom")),
        *(rf"\{name}{{ch}}{{a}}" for name in ("subinputfrom", "subincludefrom", "import*")),
        r"\subfile{ch/a}",
    ],
)
def test_an_imported_file_looks_in_its_own_folder_first(command):
    write({"main.tex": rf"\begin{{document}}{command} \input{{b}}", "ch/a.tex": r"\input{b}"})
    write({"b.tex": "$outer$", "ch/b.tex": "$inner$"})
    assert formulas(read_note("main.tex")) == [("ch/b.tex", "inner"), ("b.tex", "outer")]
    assert formulas(read_note("ch/a.tex")) == [("ch/b.tex", "inner")]


@pytest.mark.parametrize(("command", "found"), [("subimport", "ch/s/c.tex"), ("import", "s/c.tex")])
def test_only_a_subimport_starts_from_the_importing_folder(command, found):
    write({"main.tex": r"\import{ch/}{a}", "ch/a.tex": rf"\{command}{{s/}}{{c}}"})
    write({"s/c.tex": "$x$", "ch/s/c.tex": "$x$"})
    assert formulas(read_note("main.tex")) == [(found, "x")]


@pytest.mark.parametrize(("name", "read"), [("there", ["x", "yes"]), ("gone", ["no"])])
def test_an_include_that_may_be_missing(name, read):
    branches = r"{\def\w{yes}}{\def\w{no}}"
    write({"main.tex": rf"\InputIfFileExists{{{name}}}{branches} $\w$", "there.tex": "$x$"})
    note = read_note("main.tex")
    assert ([text for _, text in formulas(note)], note.warnings) == (read, ())


@pytest.mark.parametrize(
    "index",
    [r"$$\def\v#1{\vec{#1}}$$", "---\nincludes: m.tex\n---", "```{r child='m.tex'}\n```"],
)
def test_a_bookdown_chapter_gets_the_macros_of_the_index_page(index):
    write({"index.Rmd": index, "m.tex": r"\def\v#1{\vec{#1}}", "two.Rmd": r"$\v{x}$"})
    assert formulas(read_note("two.Rmd")) == [("two.Rmd", r"\vec{x}")]
