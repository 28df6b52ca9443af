"""Whatever markup a note holds, its report is written, and no link in it is dead."""

import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

# Pieces between bars, and between spaces.
MARKDOWN = (
    "word|\n|\n\n|$y$|$$y \\label{k}$$|# |- |1. |(a) |> |**|~~|`|[^k]|[^k]: |^[|[|]|](#k)|{#k}|@k"
    "|![c](p.png)|\\eqref{k}|::: {#thm-k}\n|:::\n|```{figure} p\n|```{r k, fig.cap='c'}\n|```\n"
    "|(k)=\n|<table>|<tr>|<td rowspan=2>|</table>|<li>|<details>|<summary>|</div>|<sup>|<a id=k>"
    "|<h2>|<![x|: |\\begin{proof}|\\end{proof}|```{=tex}\n|```{=html}\n|(ref:k) |&#xe000;0&#xe001;"
)
LATEX = r"""word { } [ ] & \\ $y$ $ \[y\label{k}\] \label{k} \ref{k} \cite{k} \bibitem{k} \item \bf
    \emph \footnote \section \chapter{c} \section* \caption \multicolumn{2}{c} \title \maketitle
    \begin{itemize} \end{itemize} \begin{tabular}{ll} \end{tabular} \begin{figure} \end{figure}
    \begin{theorem} \end{theorem} \begin{algorithm} \For \begin{subequations} \href{k} \url{k}
    \includegraphics \newtheorem \appendix \hyperref[k] \' \verb|v| \begin{equation}y\end{equation}
"""


def soup(parts, name):
    return st.tuples(st.lists(st.sampled_from(parts), max_size=14).map("".join), st.just(name))


@settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(soup(MARKDOWN.split("|"), "note.md") | soup([*LATEX.split(), " ", "\n\n"], "note.tex"))
def test_any_markup_gets_a_report(render, note):
    page = render(*note, steps=[]).html
    anchors = re.findall(r' id="([^"]*)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(anchors)
    assert set(re.findall(r"<([a-z0-9]+)", page)).isdisjoint({"label", "ref", "at", "attributes"})
