"""What a report keeps of LaTeX."""

import pytest


@pytest.fixture
def page(render):
    def page(body, preamble=""):
        return render(f"{preamble}\\begin{{document}}{body}\\end{{document}}", "note.tex", steps=[])

    return page


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            r"\emph{a} {\bf b} \texttt{c--d\_e}",
            "<em>a</em> <strong> b</strong> <code>c--d_e</code>",
        ),
        (r"\v{C}ech, Fr\'echet--M\o ller, 5\% ``so''", "Čech, Fréchet–Møller, 5% “so”"),
        (r"\sout{a} 2\textsuperscript{8} \verb|\b|", r"<s>a</s> 2<sup>8</sup> <code>\b</code>"),
        (r"a\vskip 2mm b\index{c}\hspace*{1em}\textcolor{red}{d}", "a b d"),
        (r"\unheardof{kept}", r'<span class="unknown">\unheardof</span> kept'),
        (r"\unheardof{m}{s}", r'<span class="unknown">\unheardof</span> m s'),
    ],
)
def test_a_sentence(page, text, html):
    assert page(text).main == f"<p>{html}</p>"


def test_macros_are_expanded_in_prose(page):
    assert page(r"A \test{b}.", r"\newcommand{\test}[1]{\emph{#1} with $t$}").words == "A b with t."


def test_links_keep_their_addresses(page):
    report = page(r"\url{https://a.example/x_y%20z} and \href{https://b.example/#c}{here}")
    assert report.words == "https://a.example/x_y%20z and here"
    assert 'href="https://b.example/#c"' in report.main
    assert r"\href{https://b.example/\#c}{here}" in report.tex


def test_each_value_stays_in_its_column(page):
    rows = r"& p & q \\ \hline r & & $1$ \\[2pt] \multicolumn{2}{c}{Sum} & 3 \\ \bottomrule"
    report = page(rf"\begin{{tabular}}{{l|*{{2}}{{r}}}} {rows} \end{{tabular}}")
    assert report.cells == [["", "p", "q"], ["r", "", "1"], ["Sum", "3"]]
    assert '<td colspan="2" class="to-center"><p>Sum</p></td><td class="to-right">' in report.main


def test_a_footnote_leaves_its_sentence_whole(page):
    assert page(r"Cold\footnote{Below $z$.} air.").words == "Cold1 air.Below z. ↑"


def test_lists_keep_their_markers(page):
    inner = r"\begin{enumerate} \item b \label{b} \item[*] c \end{enumerate}"
    report = page(
        rf"\begin{{enumerate}}[label=\roman*)] \item a {inner} \item d \end{{enumerate}} \ref{{b}}"
    )
    for item in ('"i)"><p>a', '"(a)"><p>b', '"*"><p>c', '"ii)"><p>d'):
        assert f"<li data-label={item}" in report.main
    assert report.follow("a").startswith("b")


def test_equations_are_numbered_as_latex_does(page):
    report = page(
        r"\begin{equation} a \end{equation} \[ b \] \begin{equation*} c \end{equation*}"
        r"\begin{align} d \nonumber \\ e \tag{T}\label{e} \\ \begin{matrix} f \\ g \end{matrix}"
        r"\end{align} \begin{equation}\label{h}\begin{split} h \\ i \end{split}\end{equation}"
        r"\begin{subequations}\label{all}\begin{gather} j \\ k \label{k}\end{gather}"
        r"\end{subequations} \eqref{e} \eqref{h} \eqref{all} \cref{k} \ref{none}"
    )
    assert report.rows == ["a(1)", "b", "c", "d", "e(T)", "fg(2)", "h", "i(3)", "j(4a)", "k(4b)"]
    assert report.words.endswith("(T) (3) (4) Equation (4b) [none]")


def test_a_row_with_any_tag_takes_no_number(page):
    report = page(r"\begin{align} a \tag{by \hyperref[k]{\emph{it}}} \\ b \end{align}")
    assert report.rows == ["a(byit)", "b(1)"]


def test_counters_follow_the_preamble(page):
    report = page(
        r"\setcounter{section}{4}\section{S}\begin{thm}a\end{thm}\begin{lem}[N]\label{l}b\end{lem}"
        r"\begin{equation}c\end{equation}\appendix\section{T}\subsection{U}\label{u}"
        r"\autoref{l}, \ref{u}",
        r"\newtheorem{thm}{Satz}[section]\newtheorem{lem}[thm]{Lemma}"
        r"\numberwithin{equation}{section}",
    )
    assert report.words == "5 SSatz 5.1aLemma 5.2 (N)bc(5.1)A TA.1 ULemma 5.2, A.1"
    assert report.follow("Lemma 5.2").startswith("Lemma 5.2 (N)")


def test_an_environment_counts_as_the_theorem_that_it_wraps(page):
    preamble = r"""\newtheorem{ex}{Case}
    \newenvironment{wrap}{\noindent\begin{ex}}{\end{ex}}
    \newenvironment{drill}[1][]{\refstepcounter{ex}\par}{}"""
    body = r"\begin{wrap}a\end{wrap}\begin{drill}b\end{drill}\begin{ex}c\end{ex}"
    assert page(body, preamble).words == "Case 1aDrill 2bCase 3c"


def test_a_note_s_own_counter_is_followed(page):
    rule = r"\newcounter{law}\newcommand{\law}{\refstepcounter{law}Law \Roman{law}.}"
    assert page(r"\law \law\label{k} See \ref{k}.", rule).words == "Law I. Law II. See 2."


def test_a_float_has_its_caption_and_number(page):
    report = page(
        r"\begin{table}\caption{Sums}\label{t}\begin{tabular}{l}p\end{tabular}\end{table}"
        r"\begin{figure}\begin{tikzpicture}\draw;\end{tikzpicture}\caption{Rope}\end{figure}"
        r"\cref{t}"
    )
    drawing = r"a drawingIts source\begin{tikzpicture}\draw;\end{tikzpicture}"
    assert report.words == f"Table 1: Sumsp{drawing}Figure 1: RopeTable 1"


def test_the_title_keeps_its_markup_and_no_label(page):
    report = page(
        r"\maketitle\section{Trees}\label{trees}\section{$k$-trees}", r"\title{On \emph{it}}"
    )
    assert "<h1>On <em>it</em></h1>" in report.html
    assert report.words == "1 Trees2 k-trees"


def test_a_listing_is_code(page):
    assert page("\\begin{verbatim}\n  f($x$)\n\\end{verbatim}").main == "<pre>f($x$)</pre>"


def test_pseudocode_keeps_its_lines(page):
    steps = r"\While{$k$} \State go \EndWhile"
    assert page(rf"\begin{{algorithmic}}[1]{steps}\end{{algorithmic}}").words.split() == (
        ["while", "k", "do", "go", "end", "while"]
    )


@pytest.mark.parametrize(
    "text",
    [
        "{" * 3000 + "kept",
        r"\emph" * 3000 + " kept",
        r"\bf " * 3000 + "kept",
        r"\begin{quote}" * 300 + "kept",
        r"\footnote{" * 300 + "kept",
        r"} \end{itemize} \item kept & \\",
        r"\begin{tabular} \multicolumn \caption \\ kept",
    ],
    ids=lambda text: text[:16],
)
def test_broken_markup_loses_no_word(page, text):
    assert "kept" in page(text).words


DRAWING = r"\begin{tikzpicture}\node{Oak};\end{tikzpicture}"


@pytest.mark.parametrize(
    ("preamble", "body", "kept"),
    [
        (rf"\newcommand{{\tree}}{{{DRAWING}}}", r"\tree", "Oak"),
        ("", rf"\[ t = {DRAWING} \]", "Oak"),
        (r"\newcommand{\site}[1]{\url{https://#1/a}}", r"\site{b.example}", "https://b.example/a"),
        ("", r"\input{sketch.pdf_t}", "the file sketch.pdf_t"),
        ("", r"\lstinputlisting[caption={Sort, fast},label=s]{s.py}\ref{s}", "1: Sort, fast"),
        ("", "\\begin{lstlisting}[caption=Loop]\ngo\n\\end{lstlisting}", "Listing 1: Loopgo"),
    ],
)
def test_what_cannot_be_drawn_or_read_leaves_a_trace(page, preamble, body, kept):
    assert kept in page(body, preamble).words


def test_arguments_for_layout_are_left_out(page):
    tasks = r"\begin{tasks}(2)\task p\task q\end{tasks}"
    report = page(rf"\begin{{sidefig}}{{2.5in}}{{3cm}}{tasks}\end{{sidefig}}")
    assert report.words == "pq"
    assert 'data-label="b)"' in report.main


def test_a_page_reference_names_what_is_on_the_page(page):
    report = page(r"\section{S}\label{s} \ref{s}\vpageref{s}, page \pageref{s}")
    assert report.words == "1, page of Section 1"


def test_an_overlay_may_cross_the_edge_of_a_display(page):
    report = page(r"\onslide<1->{\begin{align*} a \\ } \onslide<2->{b} \end{align*}")
    assert report.rows == ["a", "b"]
