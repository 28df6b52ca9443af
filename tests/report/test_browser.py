"""Pages as Chromium and Firefox show them, on a desktop, on a phone and in print."""

import io
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import groupby

import pytest
from PIL import Image, ImageOps

import derive

DESKTOP, PHONE, PAPER = 1200, 390, "paper"
SIDEWAYS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
FONTS = "document.fonts.ready.then(all => [...all].map(font => font.status))"
widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])
media = pytest.mark.parametrize("medium", [DESKTOP, PHONE, PAPER])

ESSAY = r"""# Rain

It is ~~dry~~ wet, 10<sup>4</sup> times over[^w], as [@moss, p. 8] found;
see [Snow](snow.md#drifts).

[^w]: Or thereabouts.

| Town | Days | Depth |
|---|---|---|
| Ayr | | 47 |

![The gauge, $g(t)$](gauge.png){#fig-gauge}

![](../stolen.png)

::: {.callout-tip}
By @fig-gauge and @eq-depth, bring a coat.
:::

$$ \symbf{d} \leadsto d \tag{1} $$

$$ d + \nosuch{e} $$ {#eq-depth}
"""
ARTICLE = r"""\documentclass{article}\title{Hail}\newtheorem{lemma}{Lemma}
\begin{document}\maketitle\section{Size}\label{size}
\begin{tabular}{lll} a & b & c \\ \multicolumn{2}{c}{Both} & last \end{tabular}
\begin{equation} r \end{equation} \begin{equation} s \label{s} \end{equation}
\begin{lemma}[Stones]\label{l} Section~\ref{size} and \eqref{s} agree \cite{k}. \end{lemma}
\begin{description} \item[Mass] in grams. \end{description}
Ice\footnote{Or sleet.} falls, says \url{https://a.example/ice}; see \autoref{l} and \cref{f}.
\begin{figure}\includegraphics{stone}\caption{A stone}\label{f}\end{figure}
\begin{thebibliography}{9} \bibitem{k} Kerr, Ice. \end{thebibliography}
\end{document}"""
CHAPTER = "\\chapter{%s}\n\\[ x = \\text{refuted} \\]"
BOOK = {
    "main.tex": r"\title{Weather}\begin{document}\input{ch/a}\input{ch/b}\end{document}",
    "ch/a.tex": CHAPTER % "Wind",
    "ch/b.tex": CHAPTER % "Fog",
}
FINDINGS = r"""# Findings

## Calm

Nothing here. $$a = \text{proved}$$

## Stormy

$$b = \text{refuted}$$

## Foggy

$$c = \text{unchecked}$$

Perhaps $d = \text{suspect}$.

## Stormy again

$$e = \text{refuted}$$
"""


@pytest.fixture
def show(browser):
    def show(path, width=DESKTOP):
        browser.open(path, width)
        browser.run(FONTS)

    return show


@pytest.fixture
def weather(publish, picture):
    pictures = dict.fromkeys(("gauge.png", "stone.png", "../stolen.png"), picture())
    notes = {"rain.md": ESSAY, "snow.md": "# Snow\n\n## Drifts", "hail.tex": ARTICLE}
    return publish(notes | pictures)


@pytest.fixture
def words(browser, show, program):
    """The text of a page as it is shown or printed, without white space."""

    def words(path, medium):
        show(path, DESKTOP if medium == PAPER else medium)
        text = in_print(browser, program) if medium == PAPER else visible(browser, "body")[0]
        return "".join(text.split())

    return words


def visible(browser, selector):
    """The text of each visible element of a kind."""
    return browser.run(
        f"[...document.querySelectorAll({selector!r})].filter(one => one.checkVisibility())"
        ".map(one => one.innerText?.trim() ?? one.textContent)"
    )


def first(selector, text):
    every = f"[...document.querySelectorAll({selector!r})]"
    return f"{every}.find(one => one.textContent.includes({text!r}))"


def box(browser, selector, text=""):
    return browser.run(f"{first(selector, text)}.getBoundingClientRect().toJSON()")


def click(browser, selector, text=""):
    browser.run(f"{first(selector, text)}.click()")


def focused(browser):
    """The element that has the focus, once a jump has ended."""
    settled = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
    return browser.run(f"{settled}.then(() => document.activeElement.id)")


def in_print(browser, program):
    command = [program("pdftotext"), "-", "-"]
    return " ".join(subprocess.check_output(command, input=browser.printed()).decode().split())


@widths
def test_the_committed_reports_fit_and_have_their_font(browser, show, reports, width):
    pages = sorted(reports.glob("*.html"))
    assert pages
    for page in pages:
        show(page, width)
        assert browser.run(FONTS) == ["loaded"] * bool(visible(browser, "math")), page
        assert not browser.run(SIDEWAYS), page


def test_a_page_makes_no_request_and_runs_no_script(browser, show, publish):
    requests = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/x.png"
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{url}"/></svg>'
        note = (
            f'![]({url}) ![](d.svg) <img src="{url}" onerror="document.title = 1">\n\n'
            f'<iframe src="{url}"></iframe> <script>document.title = 1</script>\n\n'
            f'<p style="background: url({url})">Calm</p>'
        )
        show(publish({"a.md": note, "d.svg": drawing}) / "a.html")
        server.shutdown()
    assert (requests, browser.run("document.title")) == ([], "a")
    assert "Calm" in visible(browser, "main p")


@widths
def test_markdown_reads_as_its_source(browser, show, weather, width):
    show(weather / "rain.html", width)
    assert box(browser, "td", "47")["left"] == box(browser, "th", "Depth")["left"]
    assert box(browser, "sup", "4")["top"] < box(browser, "s")["top"]
    assert (
        browser.run("getComputedStyle(document.querySelector('s')).textDecorationLine")
        == "line-through"
    )
    assert browser.run("[...document.images].map(image => image.naturalWidth)") == [40]
    assert visible(browser, ".missing") == ["../stolen.png, which is outside the project"]
    other = browser.run(f"{first('main a', 'Snow')}.href")
    assert other == (weather / "snow.html").as_uri() + "#section-2"
    assert visible(browser, ".title") == ["Tip"]
    assert visible(browser, "figcaption")[0].startswith("Figure 1: The gauge")
    assert ["".join(number.split()) for number in visible(browser, ".number")] == ["(1)", "(2)"]
    assert visible(browser, "code.source") == []
    assert "[moss, p. 8]" in visible(browser, "main p")[0]
    for words, target in (("1", "footnote-1"), ("Figure", "figure-1"), ("(2)", "equation-1")):
        click(browser, "main a", words)
        assert focused(browser) == target
    assert not browser.run(SIDEWAYS)


@widths
def test_latex_reads_as_its_source(browser, show, weather, width):
    show(weather / "hail.html", width)
    assert box(browser, "td", "last")["left"] == box(browser, "td", "c")["left"]
    assert visible(browser, "h1, h2, .title") == [
        "Hail",
        "1 Size",
        "Lemma 1 (Stones)",
        "References",
    ]
    assert visible(browser, ".box p") == ["Section\xa01 and (2) agree [1]."]
    assert visible(browser, "li p") == ["Mass in grams.", "Kerr, Ice.", "Or sleet. ↑"]
    assert "Ice1 falls, says https://a.example/ice; see Lemma\xa01 and Figure\xa01." in (
        visible(browser, "main p")
    )
    assert browser.run("document.querySelector('a.external').href") == "https://a.example/ice"
    assert browser.run("document.querySelector('figure img').naturalWidth") == 40
    for words, there in (("(2)", "(2)"), ("Lemma", "Stones"), ("Figure", "A stone")):
        click(browser, "main a", words)
        focused(browser)
        assert there in "".join(visible(browser, ":focus")).replace("\n", "")
    assert not browser.run(SIDEWAYS)


@pytest.mark.parametrize(
    ("page", "column", "phrases"),
    [
        (
            "rain.html",
            ("Depth", "47"),
            "[moss, p. 8] found|Or thereabouts.|Figure 1: The gauge|Tip|By Figure 1 and|"
            "outside the project",
        ),
        (
            "hail.html",
            ("c", "last"),
            "1 Size|Lemma 1 (Stones)|and (2) agree [1].|https://a.example/ice|Figure 1: A stone|"
            "[1] Kerr, Ice.|Or sleet.",
        ),
    ],
    ids=["Markdown", "LaTeX"],
)
def test_print_reads_as_its_source(browser, show, weather, program, page, column, phrases):
    show(weather / page)
    pdf = browser.printed()
    boxes = subprocess.check_output([program("pdftotext"), "-bbox", "-", "-"], input=pdf).decode()
    placed = re.findall(r'xMin="([\d.]+)".*?>(.*?)<', boxes)
    text = "".join(word for _, word in placed)
    assert [one for one in phrases.split("|") if one.replace(" ", "") not in text] == []
    assert len({round(float(left)) for left, word in placed if word in column}) == 1
    assert "symbf" not in text
    images = subprocess.check_output([program("pdfimages"), "-list", "-"], input=pdf).decode()
    assert len(re.findall(r"(?m)^ *\d+ +\d+ image ", images)) == 1


@media
def test_an_assumption_cites_its_line(words, render, tmp_path, medium):
    note = "# Roots\n\nLet $x > 0$.\n\nThen\n\n$$\\sqrt{x^2} = x$$"
    page = render(note).html.replace('<details class="why"', '<details open class="why"')
    (tmp_path / "a.html").write_text(page if medium != PAPER else render(note).html, "utf-8")
    assert "(line3)" in words(tmp_path / "a.html", medium)


@widths
def test_a_book_has_contents_and_its_findings_lead_across_chapters(browser, show, publish, width):
    output = publish(BOOK, "main.tex")
    show(output / "main.html", width)
    assert visible(browser, ".entry > a") == ["1 Wind", "2 Fog"]
    assert visible(browser, ".summary li a") == ["ch/a.tex:2", "ch/b.tex:2"]
    show(output / "main-chapters/1-wind.html", width)
    assert visible(browser, ".place") == ["ch/a.tex:2"]
    following = browser.run("document.querySelector('.way [rel=next]').href")
    assert following == (output / "main-chapters/2-fog.html").as_uri() + "#refuted-2"
    assert not browser.run(SIDEWAYS)


@widths
def test_the_index_leads_with_most_to_mend(browser, show, publish, width):
    notes = {"a.md": "# Sound", "b.md": FINDINGS, "macros.tex": r"\newcommand{\half}{\frac12}"}
    show(publish(notes) / "index.html", width)
    assert visible(browser, ".entry > a") == ["Findings", "Sound"]
    assert visible(browser, ".summary .badge")[:2] == ["✗ 2 refuted", "! 1 suspect"]


def test_print_keeps_the_index_the_contents_and_each_finding_s_place(words, publish):
    notes = {"a.md": "# Sound", "macros.tex": r"\newcommand{\half}{\frac12}", **BOOK}
    output = publish(notes, "a.md", "macros.tex", "main.tex")
    index = words(output / "index.html", PAPER)
    assert index.index("2refuted") < index.index("Weather") < index.index("Sound")
    assert "macros" not in index
    assert re.search("Contents.*1Wind.*2Fog", words(output / "main.html", PAPER))
    assert re.search("Nonewasfound.*ch/b.tex:2", words(output / "main-chapters/2-fog.html", PAPER))


def test_print_follows_the_filter(browser, show, publish, program):
    show(publish({"a.md": FINDINGS}) / "a.html")
    click(browser, "#only-refuted")
    text = in_print(browser, program).partition("Sections")[2].partition("for all sizes")[0]
    assert text.count("Foggy") == text.count("Stormy again") - 1  # the contents may list both
    assert "Perhaps" not in text
    assert text.count("None was found") == 2


@media
def test_a_deleted_note_leaves_the_index(words, tmp_path, monkeypatch, medium):
    monkeypatch.chdir(tmp_path)
    for title in ("Dew", "Frost", "Mist"):
        (tmp_path / f"{title}.md").write_text(f"# {title}")
    derive.report(".", output="out")
    (tmp_path / "Frost.md").unlink()
    assert derive.report(".", output="out", write=False).obsolete
    derive.report(".", output="out")
    assert set(re.findall("Dew|Frost|Mist", words(tmp_path / "out/index.html", medium))) == (
        {"Dew", "Mist"}
    )
    assert not (tmp_path / "out/Frost.html").exists()


@widths
def test_the_keyboard_walks_from_finding_to_finding(browser, show, publish, width):
    show(publish({"a.md": FINDINGS}) / "a.html", width)
    browser.run("document.querySelector('.summary a').focus()")
    browser.press("Enter")
    assert focused(browser) == "refuted-1"
    assert "None was found" in visible(browser, ":focus")[0]
    browser.press("Tab")
    browser.press("Enter")
    assert focused(browser) == "refuted-2"
    assert 0 < box(browser, ":focus")["top"] < 800
    browser.press("Tab")
    assert visible(browser, ":focus") == ["Previous"]


@widths
@pytest.mark.parametrize(
    ("kind", "headings"),
    [("refuted", ["Stormy", "Stormy again"]), ("suspect", ["Foggy"]), ("unchecked", ["Foggy"])],
)
def test_a_filter_leaves_one_kind_under_its_headings(browser, show, publish, width, kind, headings):
    show(publish({"a.md": FINDINGS}) / "a.html", width)
    click(browser, f"#only-{kind}")
    assert visible(browser, "main h2") == headings
    assert {text.split()[-1] for text in visible(browser, "main .badge")} == {kind}


@widths
def test_no_formula_is_cut_off_that_has_room(browser, show, publish, width):
    fractions = [rf"\frac{{{'i' * count}}}{{2}}" for count in range(20, 44, 3)]
    note = "".join(f"So ${one}$, and\n\n$${one}$$\n\n$$y = {one}$$\n\n" for one in fractions)
    show(publish({"a.md": note}) / "a.html", width)
    cut = "[...document.querySelectorAll('.wide')].map(one => one.scrollWidth > one.clientWidth)"
    assert browser.run(cut) == [False] * 3 * len(fractions)
    assert not browser.run(SIDEWAYS)


@widths
def test_what_cannot_break_scrolls_by_itself(browser, show, publish, width):
    wide = rf"\frac{{{'x' * 200}}}{{2}}"
    table = "|" + " column |" * 12 + "\n|" + "---|" * 12
    note = f"{'w' * 200} ${wide}$.\n\n$$y = {wide}$$\n\n{table}\n\n```\n{'c' * 200}\n```"
    show(publish({"a.md": note}) / "a.html", width)
    assert not browser.run(SIDEWAYS)


def test_print_cuts_off_no_table_or_matrix(browser, show, publish, program):
    entries = " & ".join([r"\omega_{12} \Sigma + \mu M"] * 11)
    matrix = rf"\begin{{pmatrix}} {entries} & \text{{corner}} \end{{pmatrix}}"
    table = "|" + " Wholemeal |" * 15 + " rightmost |\n|" + "---|" * 16
    note = f"$$Q = {matrix}$$\n\n{table}\n\nSo ${matrix.replace('corner', 'inline')}$."
    show(publish({"a.md": note}) / "a.html")
    text = in_print(browser, program)
    assert [word for word in ("corner", "rightmost", "inline") if word not in text] == []


@pytest.fixture
def ink(browser, show, publish, program):
    """A picture of one formula, large and alone, in which all that is not black is ink."""

    def ink(tex, medium):
        show(publish({"a.md": f"${tex}$"}) / "a.html", DESKTOP if medium == PAPER else medium)
        browser.run("document.body.replaceChildren(document.querySelector('math'))")
        browser.run("document.body.style.cssText = 'font-size: 100px; padding: 50px'")
        if medium == PAPER:
            command = [program("pdftoppm"), "-png", "-r", "96", "-singlefile", "-"]
            png = subprocess.check_output(command, input=browser.printed())
        else:
            png = browser.screenshot()
        grey = ImageOps.invert(Image.open(io.BytesIO(png)).convert("L"))
        return grey.point(lambda shade: shade > 128)

    return ink


def glyphs(picture):
    """The top and bottom of each run of columns that have ink."""
    strips = (picture.crop((x, 0, x + 1, picture.height)).getbbox() for x in range(picture.width))
    runs = (list(run) for has_ink, run in groupby(strips, bool) if has_ink)
    return [(min(box[1] for box in run), max(box[3] for box in run)) for run in runs]


@media
def test_a_prime_is_as_large_and_as_low_as_in_a_book(ink, medium):
    (letter_top, letter_bottom), (top, bottom) = glyphs(ink(r"\mathrm{H}'", medium))
    assert bottom - top > 0.4 * (letter_bottom - letter_top)
    assert bottom > letter_top + 0.15 * (letter_bottom - letter_top)


def test_a_vector_s_arrow_stands_over_its_letter(ink):
    sideways = ink(r"\vec{\mathrm{o}}", DESKTOP).transpose(Image.Transpose.TRANSPOSE)
    arrow, letter = glyphs(sideways)
    assert abs(sum(arrow) - sum(letter)) / 2 < 0.2 * (letter[1] - letter[0])
