"""What the commands and environments of LaTeX's prose mean to a report."""

from __future__ import annotations

from typing import TypeVar

Meaning = TypeVar("Meaning")


def _commands(spellings: dict[Meaning, str]) -> dict[str, Meaning]:
    return {f"\\{name}": meaning for name, meaning in _names(spellings).items()}


def _names(spellings: dict[Meaning, str]) -> dict[str, Meaning]:
    return {name: meaning for meaning, names in spellings.items() for name in names.split()}


FONTS = _commands(
    {
        "em": "emph textit textsl",
        "strong": "textbf",
        "code": "texttt lstinline path",
        "u": "underline uline ul hl",
        "s": "sout st xout",
        "sup": "textsuperscript",
        "sub": "textsubscript",
    }
)
SWITCHES = _commands(
    {"em": "em it itshape sl slshape", "strong": "bf bfseries", "code": "tt ttfamily"}
)
HEADINGS = _commands(
    {
        0: "part",
        1: "chapter",
        2: "section",
        3: "subsection",
        4: "subsubsection frametitle exercise problem question",
        5: "paragraph subparagraph framesubtitle",
    }
)
REFERENCES = _commands(
    {
        "number": "ref vref subref",
        "bracketed": "eqref",
        "named": "cref Cref autoref",
        "page": "pageref cpageref",
        "title": "nameref",
    }
)
CITATIONS = _commands(
    {
        "bracketed": "cite citep Citep parencite Parencite autocite Autocite footcite fullcite",
        "named": "citet Citet textcite Textcite citeauthor citeasnoun",
        "bare": "citealt citealp citeyear",
    }
)
# Layout. So many arguments are left out, and any further one is prose.
SILENT = _commands(
    {
        0: "noindent indent centering raggedright raggedleft tiny scriptsize footnotesize small"
        " normalsize large Large LARGE huge Huge normalfont rmfamily sffamily scshape upshape"
        " mdseries rm sf sc selectfont textrm textsf textsc textup textmd textnormal text mbox"
        " hbox vbox fbox boxed centerline smash nopagebreak nolinebreak nobreak allowbreak"
        " allowdisplaybreaks sloppy bgroup egroup leavevmode null strut unskip"
        " ignorespaces tableofcontents listoffigures listoftables printindex makeindex qed qedhere"
        " phantomsection hline toprule midrule bottomrule addlinespace endhead endfirsthead endfoot"
        " endlastfoot arraybackslash FloatBarrier onehalfspacing doublespacing singlespacing"
        " onecolumn twocolumn titlepage footnotemark MakeUppercase uppercase boldmath unboldmath"
        " displaystyle frenchspacing subfloat subfigure makebox framebox shortstack makecell"
        " newthought smallcaps gls glspl Gls acrshort capstart goodbreak frame SetAlgoLined"
        " DontPrintSemicolon vtop ensuremath ( ) - / @ !",
        1: "index glossary vspace color textcolor colorbox pagecolor cellcolor rowcolor cline"
        " hhline bibliographystyle nocite pagestyle thispagestyle pagenumbering hypersetup"
        " captionsetup usepackage RequirePackage documentclass usetikzlibrary tikzset lstset"
        " includeonly phantom hphantom vphantom parbox scalebox rotatebox"
        " raisebox adjustbox markright theoremstyle selectlanguage foreignlanguage linespread"
        " enlargethispage newlength setstretch column hypertarget hyperlink noalign"
        " fancyhead fancyfoot fancyhf setlist microtypesetup pgfplotsset mathversion everymath"
        " everydisplay addvspace AddToShipoutPicture chapterimage glslink vpageref",
        2: "setlength addtolength addtocontents markboth fontsize rule resizebox fcolorbox"
        " multirow"
        " multicolumn nomenclature setbeamertemplate setbeamercolor settowidth"
        " pdfbookmark setboolean SetKwInput SetKwInOut fancypagestyle",
        3: "addcontentsline definecolor InputIfFileExists",
        9: "newtheoremstyle",
    }
)
# By how many arguments name the file.
INCLUDES = _commands(
    {
        1: "input include subfile subfileinclude",
        2: "import subimport inputfrom subinputfrom includefrom subincludefrom",
    }
)
LENGTH = r"\s*=?\s*-?[\d.]+\s*(?:pt|[cm]m|in|e[mx]|\\[a-z]+)(?:\s*(?:plus|minus)\s*[\d.]+\w+)*"
# These are followed by a length, or stand for one.
LENGTHS = _commands(
    {
        None: "vskip hskip kern parindent parskip itemsep itemindent baselineskip tabcolsep"
        " parsep topsep partopsep arraycolsep leftskip rightskip"
        " textwidth linewidth columnwidth textheight"
    }
)
BREAKS = _commands(
    {
        "p": "par newpage clearpage cleardoublepage pagebreak smallskip medskip bigskip vfill"
        " framebreak smallbreak medbreak bigbreak",
        "br": "\\ newline linebreak break",
        "hr": "hrule hrulefill",
    }
)
# pylatexenc knows the other symbols.
SYMBOLS = _commands(
    {
        " ": "hfill hfil space enspace quad qquad thinspace dotfill",
        ", ": "and",
        " ▷ ": "Comment tcp tcc",
        **{name: name for name in ("TeX", "LaTeX", "today")},
        "§": "S",
        "¶": "P",
        "©": "copyright",
        "€": "euro",
        "£": "pounds",
        "/": "slash",
    }
) | {"~": "\xa0", "\\\n": " ", r"\,": "\xa0"}
NUMERALS = _commands({"1": "arabic", "a": "alph", "A": "Alph", "i": "roman", "I": "Roman"})
COUNTERS = ("part", "chapter", "section", "subsection", "equation", "figure", "table")
# The spellings of thmtools for a theorem's name, the counter that it shares, and its parent.
THEOREM_OPTIONS = (
    "name title heading",
    "sibling sharenumber numberlike",
    "parent within numberwithin",
)
LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "'": "’"}
# A line of pseudocode: the words before and after its condition, and how the indent changes.
STATEMENTS = {
    **dict.fromkeys(("state", "statex"), ("", "", 0, 0)),
    **{name: (name, "do", 0, 1) for name in ("for", "while")},
    **{name: (name, "", 0, 1) for name in ("repeat", "loop", "function", "procedure")},
    **{name: (name, "", 0, 0) for name in ("return", "require", "ensure")},
    **{
        f"end{name}": (f"end {name}", "", -1, 0)
        for name in ("for", "while", "if", "loop", "function", "procedure")
    },
    "kwin": ("input", "", 0, 0),
    "kwout": ("output", "", 0, 0),
    "foreach": ("for each", "do", 0, 1),
    "forall": ("for all", "do", 0, 1),
    "if": ("if", "then", 0, 1),
    "elsif": ("else if", "then", -1, 1),
    "else": ("else", "", -1, 1),
    "until": ("until", "", -1, 0),
}

# Environments that only lay out their content, by how many arguments they take.
LAYOUTS = _names(
    {
        0: "center flushleft flushright centering columns samepage sloppypar titlepage"
        " tiny scriptsize footnotesize small normalsize large Large fullwidth doublespace"
        " singlespace landscape appendices algorithmic",
        1: "minipage boxedminipage column multicols spacing adjustbox otherlanguage overlayarea"
        " beamercolorbox",
        2: "adjustwidth",
    }
)
TABLES = _names({0: "tabular longtable supertabular tblr", 1: "tabular* tabularx tabulary"})
FLOAT_ARGUMENTS = _names({1: "subfigure subtable", 2: "wrapfigure wraptable"})
QUOTES = ("quote", "quotation", "verse", "displayquote", "mdframed", "framed", "tcolorbox")
TITLED = ("frame", "block", "alertblock", "exampleblock")
