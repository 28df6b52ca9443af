"""The maths commands that a report may hold. Each only sets type, in LaTeX and in MathML alike.

No other command reaches an output. It becomes the symbol that math-core knows it for, or else
its name is shown.
"""

from __future__ import annotations


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _aliases(spellings: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in spellings.items() for name in _commands(names)}


RELATIONS = frozenset("=<>") | _commands(
    "le leq ge geq leqslant geqslant ne neq ll gg lesssim gtrsim approx approxeq sim simeq cong"
    " equiv propto doteq triangleq coloneqq eqqcolon asymp prec preceq succ succeq in ni notin"
    " subset subseteq subsetneq supset supseteq to gets mapsto longmapsto rightarrow leftarrow"
    " leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow longleftarrow"
    " longleftrightarrow Longrightarrow Longleftarrow Longleftrightarrow implies impliedby iff"
    " rightsquigarrow hookrightarrow nRightarrow nleq ngeq nsim models vdash"
)
OPERATORS = frozenset("+-") | _commands("pm mp times cdot")
GAPS = _commands("quad qquad")
SPACES = GAPS | _commands(", : ; !") | {"\\ "}
LARGE_OPERATORS = _commands(
    "sum prod coprod int iint iiint oint bigcup bigcap bigoplus bigotimes bigodot bigvee bigwedge"
    " bigsqcup lim limsup liminf max min sup inf det gcd Pr"
)
FUNCTIONS = _commands(
    "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan arg dim ker"
    " deg hom"
)
DELIMITERS = frozenset("()[]|./") | _commands(
    "{ } | langle rangle lvert rvert lVert rVert vert Vert lfloor rfloor lceil rceil backslash"
)
GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda"
    " mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta"
    " Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
OTHERS = _commands(
    "varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi varPsi varOmega"
    " ell hbar imath jmath aleph wp Re Im partial nabla infty emptyset varnothing forall exists"
    " nexists neg top bot prime angle triangle square blacksquare Box checkmark dagger ddagger"
    " intercal therefore because complement sharp flat div ast star circ bullet diamond odot"
    " otimes oplus ominus oslash cap cup sqcap sqcup wedge vee land lor setminus uplus mid nmid"
    " parallel perp uparrow downarrow nearrow searrow colon dots ldots cdots vdots ddots % $ & # _"
    " bmod mod displaystyle textstyle scriptstyle scriptscriptstyle"
)
SYMBOLS = RELATIONS | OPERATORS | SPACES | LARGE_OPERATORS | FUNCTIONS | DELIMITERS | GREEK | OTHERS
# These take a delimiter.
SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
)
FONTS = _commands("mathbf mathrm mathit mathsf mathtt mathcal mathbb mathfrak mathscr boldsymbol")
ARGUMENTS = dict.fromkeys(
    FONTS
    | _commands(
        "hat widehat bar overline underline tilde widetilde vec dot ddot check breve acute grave"
        " mathring overrightarrow overleftarrow underbrace overbrace sqrt boxed cancel bcancel"
        " phantom hphantom vphantom mathop mathbin mathrel mathord mathopen mathclose pmod"
        " xrightarrow xleftarrow xRightarrow xLeftarrow xLeftrightarrow xleftrightarrow xmapsto"
        " dddot underbracket overbracket overleftrightarrow underrightarrow underleftarrow"
    ),
    1,
) | dict.fromkeys(_commands("frac dfrac tfrac binom dbinom tbinom overset underset"), 2)
WITH_OPTION = {r"\sqrt", *(name for name in ARGUMENTS if name.startswith(r"\x"))}

ALIASES = _aliases(
    {
        r"\boldsymbol": "bm pmb bold symbf symbfit mathbfit",
        r"\mathbf": "symbfup mathbfup",
        r"\mathrm": "symup symrm mathup",
        r"\mathit": "symit",
        r"\mathsf": "symsf symsfup symbfsf mathsfup mathsfit mathbfsf",
        r"\mathcal": "symcal",
        r"\mathscr": "symscr",
        r"\mathfrak": "symfrak",
        r"\boxed": "tcboxmath Aboxed",
        r"\blacksquare": "qed qedsymbol",
        r"\hline": "hdashline toprule midrule bottomrule",
        r"\ref": "autoref cref Cref",
        "'": "textprime",
        **{name: f"{'Up' if name[1].isupper() else 'up'}{name[1:].lower()}" for name in GREEK},
        **{
            f"\\{name}": name.capitalize() for name in ("hat", "bar", "tilde", "dot", "ddot", "vec")
        },
        r"\mathbb": "mathbbm mathds Bbb symbb",
        r"\overset": "stackrel stackbin",
        r"\dfrac": "cfrac",
        r"\tfrac": "nicefrac sfrac",
        r"\dots": "dotsc dotso hdots mathellipsis",
        r"\cdots": "dotsb dotsm dotsi",
        r"\cdot": "cdotp centerdot",
        r"\sim": "thicksim",
        r"\approx": "thickapprox",
        r"\propto": "varpropto",
        r"\mid": "shortmid",
        r"\int": "intop smallint",
        r"\not": "centernot",
        **{f"\\{name}": name.capitalize() for name in ("bra", "ket", "braket", "set")},
        "(": "lparen",
        ")": "rparen",
        ":": "ordinarycolon centercolon",
        r"\setminus": "smallsetminus",
        r"\rightarrow": "rarr",
        r"\mathord": "mathnormal mathinner mathpunct ensuremath smash mathclap mathllap mathrlap"
        " cramped vcenter shoveleft shoveright lefteqn symnormal",
        r"\cancel": "xcancel",
        r"\{": "lbrace",
        r"\}": "rbrace",
        "[": "lbrack",
        "]": "rbrack",
        "<": "lt",
        ">": "gt",
        "\\ ": "space enspace enskip nobreakspace",
        r"\,": "thinspace",
        r"\:": "> medspace",
        r"\;": "thickspace",
        r"\\": "newline cr",
    }
) | {"\\\n": "\\ ", "\\\t": "\\ ", "~": "\\ "}
# A switch acts on the rest of its group, and an infix on both sides of it.
SWITCHES = {
    f"\\{name}": f"\\math{name}" for name in ["bf", "rm", "it", "sf", "tt", "cal", "scr", "frak"]
}
INFIXES = {
    r"\over": r"\frac",
    r"\choose": r"\binom",
    r"\atop": r"\genfrac{}{}{0pt}{}",
    r"\brack": r"\genfrac{[}{]}{0pt}{}",
    r"\brace": r"\genfrac{\{}{\}}{0pt}{}",
}
TEXT_FONTS = _aliases(
    {
        r"\text": "text textrm textnormal textup textsc mbox hbox fbox intertext shortintertext"
        " llap rlap clap",
        r"\textbf": "textbf",
        r"\textit": "textit textsl emph",
        r"\textsf": "textsf",
        r"\texttt": "texttt",
    }
) | dict.fromkeys(_commands("marginnote hyperref"), r"\text")
# Left out, with so many arguments. The report has its own colours, numbers and spacing.
IGNORED = (
    dict.fromkeys(
        _commands(
            "nonumber notag limits nolimits allowbreak nobreak displaybreak qedhere hfill strut"
            " mathstrut relax protect tiny scriptsize footnotesize small normalsize large Large / -"
            " aftergroup bgroup egroup hfil hidewidth smallskip medskip bigskip centering boldmath"
            " checkoddpage ifoddpage reversemarginpar normalmarginpar LARGE huge Huge nonscript"
            " negthinspace negmedspace negthickspace adjustlimits MoveEqLeft bbox"
        ),
        0,
    )
    | dict.fromkeys(
        _commands(
            "color textcolor vspace cline require href label noalign class cssId style"
            " arrayrulecolor cellcolor rowcolor index uproot leftroot skew enclose mathtoolsset"
        ),
        1,
    )
    | dict.fromkeys(_commands("rule setlength multicolumn"), 2)
)

# These hold text, after so many other arguments.
BOXES = {
    **dict.fromkeys(_commands("makebox framebox"), 0),
    **dict.fromkeys(_commands("parbox colorbox scalebox raisebox"), 1),
    **dict.fromkeys(_commands("fcolorbox resizebox"), 2),
}
# These are followed by a length or a number, and only the first kind leaves a gap.
SKIPS = _commands("hskip mskip kern mkern")
REGISTERS = _commands("raise lower penalty postdisplaypenalty predisplaypenalty arraycolsep")
# Commands that LaTeX or math-core lacks, in terms of others.
REWRITES = {
    r"\cancelto": r"\overset{#1}{\cancel{#2}}",
    r"\prescript": r"{{}^{#1}_{#2}#3}",
    r"\vdotswithin": r"\mathrel{\vdots\vphantom{#1}}",
    r"\xlongequal": r"\overset{#1}{=}",
    r"\accentset": r"\overset{#1}{#2}",
    r"\overunderset": r"\overset{#1}{\underset{#2}{#3}}",
    r"\splitfrac": r"\genfrac{}{}{0pt}{}{#1}{#2}",
    r"\pod": r"\quad(#1)",
    r"\mathbfcal": r"\boldsymbol{\mathcal{#1}}",
    r"\varliminf": r"\mathop{\underline{\mathrm{lim}}}",
    r"\varlimsup": r"\mathop{\overline{\mathrm{lim}}}",
    r"\idotsint": r"\int\cdots\int",
    r"\matrix": r"\begin{matrix}#1\end{matrix}",
    r"\pmatrix": r"\begin{pmatrix}#1\end{pmatrix}",
    r"\eqalign": r"\begin{aligned}{}#1\end{aligned}",
    r"\displaylines": r"\begin{matrix}#1\end{matrix}",
    r"\bra": r"\left\langle{#1}\right|",
    r"\ket": r"\left|{#1}\right\rangle",
    r"\braket": r"\left\langle{#1}\right\rangle",
    r"\set": r"\left\{{#1}\right\}",
    r"\SI": r"{#1\,\mathrm{#2}}",
    r"\si": r"\mathrm{#1}",
    r"\num": "{#1}",
    r"\ang": r"{#1^{\circ}}",
}

# Environments whose rows are a derivation's, with how many arguments they take.
ALIGNMENTS = {
    **dict.fromkeys(("equation", "displaymath", "dmath", "multline", "gather", "gathered"), 0),
    **dict.fromkeys(("align", "aligned", "flalign", "eqnarray", "split", "multlined"), 0),
    **dict.fromkeys(("lgathered", "rgathered"), 0),
    **dict.fromkeys(("alignat", "xalignat", "alignedat", "IEEEeqnarray"), 1),
}
DRAWINGS = ("tikzpicture", "circuitikz", "picture", "pspicture", "tikzcd")
TABLES = {
    **{f"{kind}matrix": f"{kind}matrix" for kind in ("", "p", "b", "B", "v", "V")},
    **{f"{kind}smallmatrix": f"{kind}matrix" for kind in ("", "p", "b", "B", "v", "V")},
    "cases": "cases",
    "dcases": "cases",
    "rcases": "rcases",
    "drcases": "rcases",
    "array": "array",
    "subarray": "array",
}
