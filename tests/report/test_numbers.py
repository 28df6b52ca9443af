"""Each label has the number that pdflatex gives it."""

import re
import subprocess

import pytest

from derive.notes import note_from_text
from derive.render.report.numbering import Numbering
from derive.render.report.pages import pages_of
from derive.render.report.prose.tex import read_latex

BOOK = r"""\documentclass{book}
\usepackage{amsmath, amsthm, thmtools, titlesec, subcaption, tocloft, listings}
\titleformat{\chapter}{\Large}{\thechapter}{1em}{}
\declaretheorem[name=Law, numberwithin=section]{law}
\declaretheorem[sibling=law]{rumour}
\newlistof[chapter]{drill}{drl}{Drills}
\newenvironment{drill}{\refstepcounter{drill}}{}
\newcounter{case}[section]
\renewcommand{\thecase}{\thesection-\roman{case}}
\newcommand{\opencase}{\refstepcounter{case}}
\newenvironment{case}{\opencase}{}
\newcommand{\newkind}[1]{\newenvironment{#1}{\refstepcounter{law}}{}}
\newkind{saying}
\newcounter{plain}\counterwithin*{plain}{chapter}
\newenvironment{aside}{}{}
\counterwithout{table}{chapter}
\begin{document}
\chapter{One}\label{chapter}\section{Two}
\begin{law}\label{law}a\end{law} \begin{rumour}\label{sibling}a\end{rumour}
\begin{saying}\label{made by a macro}a\end{saying}
\begin{drill}\label{listed}a\end{drill} \begin{case}\label{format}a\end{case}
\refstepcounter{plain}\label{only reset}
\begin{align} a \label{unnumbered row} \nonumber \\ b \end{align}
{\renewcommand{\theequation}{S\arabic{equation}} \begin{equation}a\label{braces}\end{equation}}
\begingroup\def\theequation{\Alph{equation}'}\begin{equation}a\label{group}\end{equation}\endgroup
\begin{equation}a\label{restored}\end{equation}
\setcounter{equation}{\value{law}}\addtocounter{equation}{4}
\begin{equation}a\label{copied}\end{equation}
\begin{figure}\begin{subfigure}{1cm}a\caption{b}\label{part}\end{subfigure}
\caption{c}\label{whole}\end{figure}
\begin{table}\caption{d}\label{without}\end{table}
\begin{lstlisting}[caption=e, label=listing]
f
\end{lstlisting}
\subsection{Three}\subsubsection{Four}\label{too deep}
\setcounter{secnumdepth}{4}\subsubsection{Five}\paragraph{Six}\label{deep} a
\appendix\chapter{Seven}\section{Eight}\begin{case}\label{appendix}a\end{case}
\end{document}"""


def numbers(text):
    note = note_from_text(text, "a.tex")
    labels = Numbering(note, pages_of(read_latex(note), "a")).labels
    return {key: target.number for key, target in labels.items()}


def test_labels_have_the_numbers_of_a_real_compilation(program, tmp_path):
    (tmp_path / "a.tex").write_text(BOOK)
    command = [program("pdflatex"), "-draftmode", "-halt-on-error", "-interaction=batchmode", "a"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    written = re.findall(r"\\newlabel\{([\w ]+)\}\{\{(.*?)\}", (tmp_path / "a.aux").read_text())
    assert len(written) == 19
    assert numbers(BOOK) == dict(written)


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        (r"\theequation\theequation", "11"),
        (r"\input{x}", "1"),
        (r"\textbf{x}^^5c\arabic{equation}", "x5c1"),
    ],
)
def test_a_format_gives_plain_text_whatever_it_holds(typed, number):
    text = f"\\def\\theequation{{{typed}}}\n\\begin{{equation}}a\\label{{k}}\\end{{equation}}"
    assert numbers(text) == {"k": number}
