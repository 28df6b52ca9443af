"""The many ways to type one thing. New notation is a row here."""

from __future__ import annotations


def _aliases(rows: dict[str, str]) -> dict[str, str]:
    """Each spelling with the one that we keep."""
    return {alias: name for name, aliases in rows.items() for alias in (name, *aliases.split())}


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


CONGRUENT = r"\cong"
BLANK = r"\square"  # for the reader to fill in, unless it ends a proof
# Relations that make no step.
_OTHER_RELATIONS = _commands(
    "supset supseteq subsetneq supsetneq nsubseteq sqsubseteq ni prec lesssim gtrsim lessapprox "
    "gtrapprox asymp nless ngtr nleq ngeq nsim nmid nparallel ncong models vdash nrightarrow "
    "rightharpoonup rightsquigarrow leadsto hookrightarrow rightleftharpoons"
)
RELATIONS = _aliases(
    {
        "=": r"\eq == ＝",
        ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq ≔ ≜ ≝",
        "=:": r"\eqqcolon ≕",
        r"\equiv": "≡",
        r"\ne": r"\neq ≠",
        "<": r"\lt",
        ">": r"\gt",
        r"\le": r"\leq \leqslant \leqq ≤ ⩽ ≦",
        r"\ge": r"\geq \geqslant \geqq ≥ ⩾ ≧",
        r"\succ": "≻",
        r"\succeq": r"\succcurlyeq ⪰ ≽",
        r"\preceq": r"\preccurlyeq ⪯ ≼",
        CONGRUENT: "≅",
        r"\approx": r"\simeq \approxeq \thickapprox ≈ ≃",
        r"\propto": r"\varpropto ∝",
        r"\sim": r"\thicksim ∼",
        r"\in": "∈",
        r"\notin": "∉",
        r"\subset": r"\subseteq ⊂ ⊆",
        r"\perp": r"\bot \indep \independent \upmodels \Perp ⊥ ⫫",
        r"\to": r"\rightarrow \longrightarrow \mapsto \longmapsto → ↦",
        r"\downarrow": r"\searrow",
        r"\uparrow": r"\nearrow",
        r"\gets": r"\leftarrow \longleftarrow ←",
        r"\ll": "≪",
        r"\gg": "≫",
    }
    | dict.fromkeys(_OTHER_RELATIONS, "")
)
ARROWS = _aliases(
    {
        r"\Rightarrow": r"\implies \Longrightarrow \therefore ⇒ ⟹ ∴",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow ⇔ ⟺",
        r"\Leftarrow": r"\impliedby \Longleftarrow ⇐",
    }
)
OPERATORS = _aliases(
    {
        "+": "",
        "-": "− –",
        r"\pm": "±",
        r"\mp": "∓",
        r"\cdot": r"\bullet \cdotp \centerdot · ⋅",
        "*": r"\ast ∗",
        r"\times": "×",
        "/": r"\div \slash ÷",
        r"\odot": "⊙",
        r"\circ": "∘",
        r"\otimes": "⊗",
        r"\cup": r"\lor ∪",
        r"\vee": "∨",
        r"\cap": r"\land ∩",
        r"\wedge": "∧",
        r"\setminus": r"\backslash ∖",
    }
    | dict.fromkeys(_commands("oplus ominus oslash circledast boxplus diamond sqcup sqcap"), "")
    | dict.fromkeys(_commands("uplus bmod mod pmod"), "")
)
ADDITIVE = ("+", "-", r"\pm", r"\mp")
TIMES = (r"\cdot", r"\times", "*")
MODULO = _commands("bmod mod pmod") | {"mod", "modulo"}
IN_LAW = _names(r"d D L \mathcal{D} \mathcal{L} law dist distr")  # as marks on an equals sign
# Signs that act on what follows them.
BIG = _commands(
    "sum prod int iint iiint oint bigcup bigcap bigoplus bigotimes bigvee bigwedge nabla"
)
SET_SIGNS = (r"\cap", r"\cup", r"\setminus", r"\emptyset", r"\neg", r"\bigcup", r"\bigcap")
SIGNS = (
    RELATIONS
    | ARROWS
    | OPERATORS
    | {sign: sign for sign in BIG}
    | _aliases(
        {
            "(": r"\lparen",
            ")": r"\rparen",
            "[": r"\lbrack \llbracket ⟦",
            "]": r"\rbrack \rrbracket ⟧",
            r"\{": r"\lbrace",
            r"\}": r"\rbrace",
            r"\langle": "⟨",
            r"\rangle": "⟩",
            r"\lfloor": "⌊",
            r"\rfloor": "⌋",
            r"\lceil": "⌈",
            r"\rceil": "⌉",
            "|": r"\vert \lvert \rvert",
            r"\|": r"\Vert \lVert \rVert \parallel ‖ ∥",
            r"\mid": "∣",
            ",": "， 、",
            ";": "",
            ":": r"\colon",
            ".": "。 ．",
            "!": "",
            "&": "",
            "\\\\": r"\cr \newline",
            r"\quad": r"\qquad \hfill \eqno",
            r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots \ddots ... … ⋯ ⋮",
            r"\sum": "∑",
            r"\prod": "∏",
            r"\bigcup": "⋃",
            r"\bigcap": "⋂",
            r"\int": r"\intop ∫",
            r"\iint": "∬",
            r"\iiint": "∭",
            r"\partial": "∂",
            r"\nabla": r"\triangledown \bigtriangledown ∇",
            r"\infty": "∞",
            r"\top": r"\intercal ⊤ ᵀ",
            r"\star": "⋆",
            r"\dagger": r"\dag †",
            r"\complement": "∁",
            r"\degree": r"\textdegree °",
            r"\prime": r"\textprime",
            r"\neg": r"\lnot ¬",
            r"\emptyset": r"\varnothing ∅",
            BLANK: r"\Box \blacksquare □ ■ ∎",
            r"\%": "",
            r"\over": "",
            r"\choose": "",
        }
    )
)
BRACKETS = {
    "(": (")", "]"),
    "[": ("]", ")"),
    r"\{": (r"\}",),
    r"\langle": (r"\rangle",),
    r"\lfloor": (r"\rfloor",),
    r"\lceil": (r"\rceil",),
}

_GREEK = (
    "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι "
    "kappa κ lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ "
    "upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π "
    "Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω ell ℓ hbar ℏ"
)
LETTERS = _aliases(
    {f"\\{name}": sign for name, sign in zip(*[iter(_GREEK.split())] * 2, strict=True)}
    | {r"\mathbb{R}": r"ℝ \R \reals \Reals", r"\mathbb{N}": r"ℕ \N", r"\mathbb{Z}": r"ℤ \Z"}
    | {r"\imath": "", r"\jmath": ""}
    | {r"\mathbb{E}": r"𝔼 \E", r"\mathbb{P}": r"ℙ \P", r"\mathbb{1}": "𝟙", r"\mathcal{N}": "𝒩"}
) | {f"\\var{name}": f"\\{name}" for name in ("Gamma", "Lambda", "Sigma", "Phi", "Psi", "Omega")}

# Upright names, with or without their backslash.
WORDS = _names(
    "log ln lg exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh det tr Tr trace "
    "min max sup inf lim arg argmin argmax Pr Var var Cov cov Corr diag rank sign sgn erf KL "
    "const sqrt dim ker deg gcd limsup liminf coth sech csch Re Im"
)
INCREMENTS = (r"\Delta", r"\delta")  # with the letter after it, one may make a name
# Single upright words that are prose.
CONNECTIVES = _names(
    "and or if iff for where with when whenever otherwise else since because by so then thus hence "
    "therefore as is given all using from that to of at in gives implies but while "
    "note recall let assuming substituting according due via such subject which we see s.t i.e"
)

BOLD = _commands(
    "mathbf boldsymbol bm pmb bold vec overrightarrow underline uline utilde undertilde bs vv "
    "mathbfit symbf symbfit symbfup"
)
ALPHABETS = _aliases(
    {r"\mathcal": r"\mathscr \cal", r"\mathbb": r"\mathds \mathbbm \Bbb", r"\mathfrak": ""}
)
UPRIGHT = _commands("mathrm operatorname operatornamewithlimits mathsf mathtt mathit")
TEXT = _commands(
    "text textrm textit textbf textsf texttt textsc textnormal textup textsl mbox hbox emph"
)
SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal"}
ACCENTS = _aliases(
    {
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar",
        r"\tilde": r"\widetilde",
        r"\dot": "",
        r"\ddot": r"\Ddot",
        r"\check": r"\widecheck",
        r"\breve": "",
        r"\mathring": "",
    }
)
# The accents that `\overset` makes of a sign.
SET_OVER = {
    r"\sim": r"\tilde",
    r"\wedge": r"\hat",
    "-": r"\bar",
    r"\cdot": r"\dot",
    r"\circ": r"\mathring",
}
# What makes a vector when it is set over or under a letter.
VECTOR_MARKS = {"sup": (r"\to", r"\rightharpoonup"), "sub": (r"\sim",)}
COMBINING = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0305": r"\bar", "\u0303": r"\tilde"}
TWO_ARGUMENTS = _aliases(
    {r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac", r"\binom": r"\dbinom \tbinom"}
)
LONG_ARROWS = {
    r"\xrightarrow": r"\to",
    r"\xleftarrow": r"\gets",
    r"\xleftrightarrow": r"\rightleftharpoons",
    r"\xRightarrow": r"\Rightarrow",
    r"\xlongequal": "=",
}
NEGATIONS = {"=": r"\ne", r"\in": r"\notin"}
PHRASES = {r"\forall": "for all", "∀": "for all", r"\because": "by"}
DECORATIONS = {r"\overset": "sup", r"\stackrel": "sup", r"\underset": "sub"}
BRACES = _commands("underbrace overbrace underbracket overbracket")
SIZERS = _commands(
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm"
)
STROKES = _commands("cancel bcancel xcancel sout")
BOXES = _commands("boxed Aboxed fbox tcboxmath tcbhighmath answer")
# These show their last argument and nothing else of meaning.
TRANSPARENT = {
    command: arguments
    for arguments, names in {
        1: "mathop mathbin mathrel mathord mathpunct mathinner smash smashoperator mathclap "
        "mathllap mathrlap lefteqn ensuremath substack alert shoveleft "
        "shoveright hl mathlarger mathsmaller",
        2: "textcolor mathcolor colorbox href class cssId scalebox raisebox tikzmarknode",
        3: "resizebox fcolorbox",
    }.items()
    for command in _commands(names)
}
# Widths, in eighteenths of a quad.
SPACES = {
    **dict.fromkeys([r"\!", r"\negthinspace"], -3),
    **dict.fromkeys([r"\,", r"\thinspace"], 3),
    **dict.fromkeys([r"\:", r"\>", r"\medspace"], 4),
    **dict.fromkeys([r"\;", r"\thickspace"], 5),
    **dict.fromkeys(["\\ ", "\\\n", "\\\t", "\\\r", "~", r"\space"], 6),
    **dict.fromkeys([r"\enspace", r"\enskip"], 9),
}
UNITS = {"mu": 1, "pt": 1.8, "px": 1.4, "mm": 5, "ex": 8, "em": 18, "cm": 51, "in": 130}
# These show nothing of meaning, whatever their arguments.
INVISIBLE = dict.fromkeys(
    _commands(
        "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag small "
        "footnotesize scriptsize tiny large Large LARGE huge normalsize hline pause hfil "
        "allowbreak strut mathstrut relax qedhere qed it mathopen mathclose "
        "displaybreak nobreak nolinebreak / - IEEEnonumber IEEEyesnumber IEEEyessubnumber "
        "checkmark hidewidth boldmath unboldmath protect bgroup egroup aftergroup "
        "begingroup endgroup checkoddpage reversemarginpar normalmarginpar footnotemark "
        "MoveEqLeft"
    )
    | {"\\", *SPACES},
    0,
) | dict.fromkeys(
    _commands(
        "label tag phantom hphantom vphantom vspace color footnote noalign cline require index "
        "tikzmark leftroot uproot"
    ),
    1,
)
MARGIN_NOTES = _commands("marginnote marginpar sidenote")

ALIGNMENTS = _names(
    "align aligned alignat alignedat flalign split gather gathered multline multlined equation "
    "eqnarray displaymath math subequations dmath IEEEeqnarray"
)
TABLES = {
    **dict.fromkeys(["matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array"], "matrix"),
    **dict.fromkeys(["psmallmatrix", "bsmallmatrix"], "matrix"),
    **dict.fromkeys(["cases", "dcases", "numcases"], "cases"),
    **dict.fromkeys(["NiceMatrix", "pNiceMatrix", "bNiceMatrix"], "matrix"),
    "vmatrix": "matrix",
    "rcases": "rows",
}
WITH_LAYOUT_ARGUMENT = frozenset({"array", "alignat", "alignedat", "IEEEeqnarray"})
