"""Several notes, books, and the files that notes draw on."""

import re

import pytest

BOOK = {
    "main.tex": r"\title{Tides}\begin{document}Opening.\include{a}\include{b}\end{document}",
    "a.tex": r"\chapter{Ebb}\begin{equation}p\label{p}\end{equation}",
    "b.tex": "\\chapter{Flood}\nBy \\eqref{p},\\footnote{Aside.}\n\\[q = \\text{refuted}\\]",
}
WORKS = r"""@book{one, author={M\"uller, Ana and Bo Lind}, year=1990, title={On {T}ides}}
@misc{broken, title={
@article{two, author={Cy Ng}, year={2001}, title={Waves}, doi={10.1/w}}"""


def test_a_book_has_a_page_for_each_chapter(site):
    pages = site(BOOK, "main.tex")
    assert set(pages) == {"main.html", "main-chapters/1-ebb.html", "main-chapters/2-flood.html"}
    assert "<h1>Tides</h1>" in pages["main.html"].html
    assert pages["main.html"].words.startswith("Opening.Contents1 Ebb2 Flood✗ 1 refuted")
    flood = pages["main-chapters/2-flood.html"]
    assert '<a href="1-ebb.html#equation-1">(1.1)</a>' in flood.main
    assert "b.tex:3" in flood.words
    assert flood.words.endswith("Aside. ↑")


def test_a_chapter_by_itself_keeps_its_number_and_not_its_book_s_title(site):
    assert ">2</b> Flood</h1>" in site(BOOK, "b.tex")["b.html"].html


def test_sections_get_pages_only_if_they_have_files(site):
    files = {name: text.replace("chapter", "section") for name, text in BOOK.items()}
    assert len(site(files, "main.tex")) == 3
    assert "one.html" in (pages := site({"one.tex": files["a.tex"] + files["b.tex"]}))
    assert not any(name.startswith("one-") for name in pages)


def test_links_and_labels_reach_other_notes(site):
    one = "[two](deep/two.md), [part](deep/two.html#part), [no part](deep/two.md#no), \\eqref{far}"
    pages = site({"one.md": one, "deep/two.md": "Text\n\n## Part\n\n$$y \\label{far}$$"})
    assert re.findall('href="deep/two.html([^"]*)"', pages["one.html"].main) == (
        ["", "#section-1", "", "#equation-1"]
    )


def test_a_label_that_two_other_notes_have_leads_to_neither(site):
    twin = "$$y \\label{k}$$"
    assert site({"a.md": "\\eqref{k}", "b.md": twin, "c.md": twin})["a.html"].words == "[k]"


def test_a_file_of_macros_gets_a_report_only_by_itself(site):
    files = {"a.md": "Words.", "defs.tex": r"\newcommand{\half}{\frac12}"}
    assert set(site(files)) == {"a.html"}
    assert "defs.html" in site(files, "defs.tex")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "@one, [see @two, p. 2], [@three]"),
        ("a.tex", r"\citet{one}, \citep[see][p.~2]{two}, \cite{three}\bibliography{lib/works}"),
    ],
)
def test_citations_lead_to_the_works_of_a_bibliography(site, name, text):
    page = site({name: text, "works.bib" if name == "a.md" else "lib/works.bib": WORKS})["a.html"]
    assert page.words.startswith("Müller and Lind (1990), (see Ng 2001, p. 2), [three]References")
    assert page.follow("Müller and Lind").startswith("Ana Müller, Bo Lind. 1990. On Tides.")


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "PDF"])
def test_a_picture_is_in_the_page_and_beside_the_latex(publish, picture, no_font, form):
    note = r"\graphicspath{{art/}}\includegraphics[width=.5\linewidth]{k}"
    output = publish({"a.tex": note, f"art/k.{form.lower()}": picture(form)})
    assert re.search('<img src="data:image/[^>]*width: 50%', (output / "a.html").read_text("utf-8"))
    (figure,) = output.glob("figures/*")
    assert f"{{.5}}{{figures/{figure.name}}}" in (output / "a.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("../outside.png", "outside the project"),
        ("link.png", "outside the project"),
        ("gone.png", "not found"),
        ("private.txt", "no format"),
        ("https://a.example/k.png", "not in the project"),
        ("//[", "not in the project"),
    ],
)
def test_only_pictures_inside_the_project_are_read(site, picture, tmp_path, source, cause):
    (tmp_path / "outside.png").write_bytes(picture())
    (tmp_path / "project").mkdir()
    (tmp_path / "project/link.png").symlink_to("../outside.png")
    page = site({"a.md": f'<img src="{source}">', "private.txt": "words"})["a.html"]
    assert (cause in page.words, "<img" in page.main) == (True, False)


USE = {"a.md": r"$$\mass$$"}
LENT = r"\newcommand{\mass}{\heavy m} \def\heavy{\mathbf}"


def test_a_macro_that_the_note_does_not_load_is_borrowed_with_a_warning(site):
    page = site({**USE, "set/up.tex": LENT}, "a.md")["a.html"]
    assert page.rows == ["𝐦"]
    assert r"set/up.tex: the note does not load this file, so checking does not know \mass" in (
        page.html
    )


@pytest.mark.parametrize(
    "files",
    [
        {"b.tex": LENT, "c.sty": r"\def\mass{w}"},
        {"b.tex": f"% {LENT}"},
        {"b.tex": f"% Written by `derive report`.\n{LENT}"},
        {"../b.tex": LENT},
    ],
    ids=["disputed", "a comment", "a report", "outside"],
)
def test_a_macro_in_doubt_is_not_borrowed(site, files):
    assert 'class="unread"' in site(USE | files, "a.md")["a.html"].main


def test_a_package_s_commands_are_known_only_where_it_is_loaded(site):
    body = r"\begin{document}\[\Tr A\]\end{document}"
    pages = site({"a.tex": r"\usepackage{bm, physics}" + body, "b.tex": body})
    assert pages["a.html"].rows == ["Tr\u2061A"]
    assert 'class="unread"' in pages["b.html"].main
