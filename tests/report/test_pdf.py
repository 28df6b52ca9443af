import subprocess

import pytest

from derive.render.report import ReportError, compile_pdf
from derive.render.report.maths import commands
from derive.render.report.maths.formulas import formula


@pytest.fixture(autouse=True)
def installed(program):
    program("pdflatex")
    program("pdftotext")


def text_of(tex, folder):
    (folder / "a b.tex").write_text(tex, encoding="utf-8")
    pdf = compile_pdf(folder / "a b.tex")
    assert {file.name for file in folder.iterdir()} == {"a b.tex"}
    return subprocess.check_output(["pdftotext", "-", "-"], input=pdf).decode()


def test_the_committed_reports_compile(reports, tmp_path):
    sources = sorted(reports.glob("*.tex"))
    assert len(sources) == len(list(reports.glob("notes/*")))
    for source in sources:
        assert "proved" in text_of(source.read_text(encoding="utf-8"), tmp_path)


def test_every_allowed_command_is_typeset_in_both_formats(render, tmp_path):
    formulas = [
        *(f"a {name} b" for name in sorted(commands.SYMBOLS)),
        *(f"a{name}{'{X}' * count}" for name, count in commands.ARGUMENTS.items()),
        *(f"{name}{{a}}" for name in (*commands.TEXT_FONTS, *commands.SWITCHES)),
        *(name + "{1}" * tex.count("#") for name, tex in commands.REWRITES.items()),
        *(f"{{a {name} b}}" for name in commands.INFIXES),
        r"a \Vdash b \llbracket c \unheardof{d} `r e$f`",
        *(f"{name}(" for name in sorted(commands.SIZES)),
        *(rf"\left{name} a \right{name}" for name in sorted(commands.DELIMITERS)),
        *(rf"\begin{{{name}}}{{c}}a\\b\end{{{name}}}" for name in commands.TABLES),
        r"\sum_{\substack{a \\ b}} \not= \operatorname*{arg\,max}_a \sqrt[3]{a}",
    ]
    assert [source for source in formulas if not formula(source).pieces] == []
    note = "% derive: off\n" + "\n\n".join(f"${source}$" for source in formulas)
    assert text_of(render(note, "note.tex").tex, tmp_path)


def test_awkward_text_and_structure_compile(render, tmp_path):
    nested = "".join(f"{'  ' * depth}- deep\n" for depth in range(12))
    table = "| a | b |\n|---|---|\n| $$\\begin{aligned}x\\end{aligned}$$ | [c] |\n| *d | |\n"
    words = "Größe α ≤ 数 🙂 #1 & 50% ~ ^ \\relax ŉ ĥ Ĩ ą ő"
    note = f"# {words}\n\n{words} $é + 数$\n\n{nested}\n{table}\n> - > ## In a quote\n"
    assert "#1 & 50% ~ ^ \\relax" in text_of(render(note).tex, tmp_path)


def test_a_book_with_all_kinds_of_element_compiles(publish, picture, no_font):
    chapter = r"""\chapter{Ebb\footnote{First.}} \sout{Not so} \url{https://a.example/#b_%20c&~}\\
    \begin{figure}\includegraphics{k}\caption{Rope \cite{w}}\label{f}\end{figure} \ref{f}
    \begin{tabular}{lr} \multicolumn{2}{c}{Sum} \\ \[ p = \text{suspect} \] & [q] \end{tabular}
    \begin{proof} $r = \text{refuted}$ and $s = \text{unchecked}$ \unheardof \end{proof}"""
    output = publish({"a.tex": chapter * 2, "k.png": picture()})
    text = subprocess.check_output(["pdftotext", "-", "-"], input=compile_pdf(output / "a.tex"))
    for words in (b"Figure 2.1: Rope [w]", b"2 suspect", b"First.", b"Sum"):
        assert words in text


def test_a_long_equation_stays_on_the_page(render, tmp_path):
    terms = " + ".join(rf"\text{{w{n}}}" for n in range(80))
    shown = text_of(render(rf"$$\left( {terms} \right)$$").tex, tmp_path)
    assert "w79" in shown
    assert sum("w" in line and "+" in line for line in shown.splitlines()) > 3


def test_a_failure_names_its_cause(tmp_path):
    with pytest.raises(ReportError, match=r"lacks unheardof\.sty"):
        text_of("\\documentclass{article}\\usepackage{unheardof}\\begin{document}", tmp_path)
