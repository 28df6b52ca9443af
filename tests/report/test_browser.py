"""Pages as Chromium and Firefox show them, on a desktop, on a phone and in print."""

import io
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image, ImageOps

DESKTOP, PHONE = 1200, 390
SIDEWAYS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
FONTS = "document.fonts.ready.then(all => [...all].map(font => font.status))"
widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])

ESSAY = r"""# Rain

It is ~~dry~~ wet, 10<sup>4</sup> times over[^w], as [@moss, p. 8] found;
see [Snow](snow.md#drifts).

[^w]: Or thereabouts.

| Town | Days | Depth |
|---|---|---|
| Ayr | | 12 |

![The gauge, $g(t)$](gauge.png){#fig-gauge}

::: {.callout-tip}
By @fig-gauge and @eq-depth, bring a coat.
:::

$$ \symbf{d} \leadsto d \tag{1} $$

$$ d + \nosuch{e} $$ {#eq-depth}
"""
PAPER = r"""\documentclass{article}\title{Hail}\newtheorem{lemma}{Lemma}
\begin{document}\maketitle\section{Size}\label{size}
\begin{tabular}{lll} a & b & c \\ \multicolumn{2}{c}{Both} & last \end{tabular}
\begin{equation} r \end{equation} \begin{equation} s \label{s} \end{equation}
\begin{lemma}[Stones]\label{l} Section~\ref{size} and \eqref{s} agree \cite{k}. \end{lemma}
\begin{description} \item[Mass] in grams. \end{description}
\begin{thebibliography}{9} \bibitem{k} Kerr, Ice. \end{thebibliography}
\end{document}"""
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
def test_markdown_reads_as_its_source(browser, show, publish, picture, width):
    notes = {"rain.md": ESSAY, "snow.md": "# Snow\n\n## Drifts", "gauge.png": picture()}
    show(publish(notes) / "rain.html", width)
    assert box(browser, "td", "12")["left"] == box(browser, "th", "Depth")["left"]
    assert box(browser, "sup", "4")["top"] < box(browser, "s")["top"]
    assert (
        browser.run("getComputedStyle(document.querySelector('s')).textDecorationLine")
        == "line-through"
    )
    assert browser.run("document.querySelector('main img').naturalWidth") == 40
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
def test_latex_reads_as_its_source(browser, show, publish, width):
    show(publish({"hail.tex": PAPER}) / "hail.html", width)
    assert box(browser, "td", "last")["left"] == box(browser, "td", "c")["left"]
    assert visible(browser, "h1, h2, .title") == [
        "Hail",
        "1 Size",
        "Lemma 1 (Stones)",
        "References",
    ]
    assert visible(browser, ".box p") == ["Section\xa01 and (2) agree [1]."]
    assert visible(browser, "li p") == ["Mass in grams.", "Kerr, Ice."]


def test_print_keeps_the_words(browser, show, publish, program):
    show(publish({"hail.tex": PAPER}) / "hail.html")
    text = in_print(browser, program)
    for words in ("Lemma 1 (Stones)", "and (2) agree [1].", "Both", "[1] Kerr, Ice."):
        assert words in text


@widths
def test_a_book_has_contents_and_its_findings_lead_across_chapters(browser, show, publish, width):
    chapter = "\\chapter{%s}\n\\[ x = \\text{refuted} \\]"
    book = {
        "main.tex": r"\title{Weather}\begin{document}\input{ch/a}\input{ch/b}\end{document}",
        "ch/a.tex": chapter % "Wind",
        "ch/b.tex": chapter % "Fog",
    }
    output = publish(book, "main.tex")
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


def test_a_phone_cuts_off_no_formula_that_has_room(browser, show, publish):
    fractions = [rf"\frac{{{'i' * count}}}{{2}}" for count in range(20, 44, 3)]
    note = "".join(f"So ${one}$, and\n\n$${one}$$\n\n$$y = {one}$$\n\n" for one in fractions)
    show(publish({"a.md": note}) / "a.html", PHONE)
    cut = "[...document.querySelectorAll('.wide')].map(one => one.scrollWidth > one.clientWidth)"
    assert browser.run(cut) == [False] * 3 * len(fractions)
    assert not browser.run(SIDEWAYS)


def test_what_cannot_break_scrolls_by_itself(browser, show, publish):
    wide = rf"\frac{{{'x' * 200}}}{{2}}"
    table = "|" + " column |" * 12 + "\n|" + "---|" * 12
    note = f"{'w' * 200} ${wide}$.\n\n$$y = {wide}$$\n\n{table}\n\n```\n{'c' * 200}\n```"
    show(publish({"a.md": note}) / "a.html", PHONE)
    assert not browser.run(SIDEWAYS)


def test_print_cuts_off_no_table_or_matrix(browser, show, publish, program):
    entries = " & ".join([r"\omega_{12} \Sigma + \mu M"] * 11)
    matrix = rf"\begin{{pmatrix}} {entries} & \text{{corner}} \end{{pmatrix}}"
    table = "|" + " Wholemeal |" * 15 + " rightmost |\n|" + "---|" * 16
    note = f"$$Q = {matrix}$$\n\n{table}\n\nSo ${matrix.replace('corner', 'inline')}$."
    show(publish({"a.md": note}) / "a.html")
    text = in_print(browser, program)
    assert [word for word in ("corner", "rightmost", "inline") if word not in text] == []


def test_a_prime_is_as_large_and_as_low_as_in_print(browser, show, publish):
    show(publish({"a.md": "$H'$"}) / "a.html")
    browser.run("document.querySelector('math').style.cssText = 'font-size: 100px; margin: 50px'")
    screen = ImageOps.invert(Image.open(io.BytesIO(browser.screenshot())).convert("L"))
    maths, prime = box(browser, "math"), box(browser, "mo")

    def ink(left, right):
        strip = screen.crop((left, maths["top"] - 25, right, maths["bottom"] + 5))
        return strip.point(lambda grey: grey > 128).getbbox()[1::2]

    letter_top, letter_bottom = ink(maths["left"], prime["left"] - 8)
    top, bottom = ink(prime["left"] + 4, prime["right"])
    assert bottom - top > 0.4 * (letter_bottom - letter_top)
    assert bottom > letter_top + 0.15 * (letter_bottom - letter_top)
