"""The words that say what a formula is for. `‹3›` stands for the sentence's third formula."""

from __future__ import annotations

import re
from typing import Literal, TypeAlias

Role: TypeAlias = Literal["define", "assume", "case", "conclude", "state"]


def cue(pattern: str) -> re.Pattern[str]:
    """A pattern for whole words, in either case."""
    return re.compile(rf"(?<![\w-])(?:{pattern})(?!\w)", re.IGNORECASE)


def _near(words: int) -> str:
    """At most this many words, and then the formula."""
    return rf"(?=(?:[\s,:]+[\w'-]+){{0,{words}}}[\s,:(]*$)"


# The last of these before a formula says what the formula is for.
ROLES: dict[Role, re.Pattern[str]] = {
    "define": cue(
        r"(?:let(?!'s| us)|letting|denot\w+|writ(?:e|ing)|put|where|introduc\w+"
        rf"|abbreviat\w+){_near(4)}"
        rf"|(?:defin(?:e|es|ed|ing)){_near(12)}|from now on{_near(3)}"
        rf"|(?:set|take|taking|choose|call){_near(1)}"
        rf"|(?:with|using|substituting|since|because|that we need){_near(0)}"
    ),
    "assume": cue(
        r"(?:assum\w+|suppos\w+|satisf\w+|subject to|s\.t\.|requir\w+|impos\w+|constraints?"
        r"|conditions?"
        rf"|hypothesis|solv(?:e|es|ing)){_near(7)}|(?:given|(?<!, )such that){_near(0)}"
    ),
    "case": cue(
        rf"(?:if|when|whenever|unless|case|iff|provided){_near(3)}"
        rf"|(?:for(?: all| each| any| every| some)?|whether){_near(0)}"
    ),
    "conclude": cue(
        r"then|thus|hence|so|therefore|gives?|giving|yield(?:s|ing)?|get|obtain\w*|it follows"
        r"|follows (?:that|as)|implies"
        r"|becomes?|i\.e|we have|finds?|leads to|arrive at|conclude|simplifies|reduces|results? in"
    ),
}
# What these words bring in counts before the rest of its sentence.
ASIDE = cue(r"where|since|because|with|for|if|when|whenever|here")
EXPLAINS = re.compile(r"\W*(?:where|with|in which|here)\b", re.IGNORECASE)
UNIT = re.compile(
    r" ?(?:\\?%|(?:per ?cent|degree|radian|second|minute|hour|day|week|month|year|bit|byte|nat|cent"
    r"|dollar|thousand|[mb]illion|(?:kilo|centi|milli)?(?:met(?:er|re)|gram)|[kmc]?[mgs]|[kKMGT]i?B"
    r"|dB)s?\b)"
)
QUOTES = re.compile(r"[\"“”„«»]|``|''")
HYPOTHESIS = re.compile(
    r"\W*(?:\w+:\s*)?(?:\w+, )?(?:let|assume|suppose|consider|given|under)\b", re.I
)
ASSERTS = re.compile(r"\b(?:is|are|(?:is|are) given by|equals?|equal to|holds(?: that)?)[\s:]*$")
ONLY_JOINS = re.compile(r"[\s,;]*(?:and|or|as well as|and also|and that)?[\s,]*", re.IGNORECASE)

# These may stand anywhere in a formula's sentence.
MOODS = {
    "denied": cue(
        r"not (?:\w+ )?(?:true|correct|valid|hold|the case)|(?:is|are) false|true or false"
        r"|(?:is|was|be) (?:wrong|incorrect)|wrongly|incorrectly|(?<!avoid )mistak\w+|erroneous\w*"
        r"|contradict\w+|tempt\w+|absurd|fallacy|disprove|counterexample"
        r"|(?:na[iï]ve(?:ly)?|might|may) (?:guess|expect|think|hope|believe)\w*"
    ),
    "doubted": cue(  # but not by a wrong decision, a false positive or naive Bayes
        r"(?:wrong|false|incorrect|invalid|bogus|fake|flawed|na[iï]ve)(?:(?! [a-z])|(?= (?:answer"
        r"|step|formula|proof|way|result|calcul|comput|argument|rule|and\b|but\b|because|since)))\b"
        r"|nonsense|typo|misprint|errat(?:um|a)|paradox|impossible|no solutions?|which fails|no!"
        r"|oops|[❌✗✘].?"
    ),
    "goal": cue(
        r"(?<!we can )(?:show|showing|prove|proving|verify) that"
        r"|(?:want|wish|need|like|aim) to (?:show|prove)"
    ),
    "stationary": cue(
        r"(?:to|equals?|is|be|at) (?:zero|0|‹\d+›(?= and solv))|vanish\w*|stationary"
        r"|(?:maxim|minim|optim)(?:i[sz]\w+|um|al|a)"
        r"|first[- ]order cond\w+|critical|root|MLEs?|estimat\w+|mode|solv\w+|solution"
    ),
    "solving": cue(
        r"solv\w+|solution|rearrang\w+|sett?(?:ing)?|equating|equation|vanish\w*|roots?|zero"
    ),
    "likelihood": cue(
        r"(?<!marginal )(?<!maximum )(?<!maximum-)(?:log-)?likelihood(?! ratio| estim)"
    ),
    "log-likelihood": cue(r"log[- ]?likelihood|log of the likelihood"),
    "negative": cue(r"negative log[- ]?likelihood|NLL"),
    "changed": cue(r"(?:doubl|halv|tripl|increas|decreas|rais|lower)(?:e|ing)? (?:the|it)"),
    "prior": cue(r"prior(?:i)?"),
    "density": cue(r"density|p\.?[dm]\.?f|mass function"),
    "update": cue(
        r"updat\w+|iterat\w+|repeat\w*|replac\w+|assign\w*|rescal\w+|redefin\w+|overload\w*"
    ),
    "afresh": cue(
        r"instead|now|another|alternative(?:ly)?|example|case|otherwise|similarly|if|when|new"
        r"|different|second|suppose|consider"
    ),
    "loose": cue(
        r"approximat\w+|roughly|taylor|first[- ]order|second[- ]order|asymptotic\w*|large|small"
        r"|mod(?:ulo)?|negligible|neglect\w+|leading[- ]order|nearest|rounded|rounding"
        r"|floating[- ]point|significant (?:figures?|digits?)|crude|rough|in (?:thousands|millions)"
    ),
    "rescaled": cue(r"(?:drop|ignor|omit|neglect|discard|absorb)\w*|(?:re)?scaling"),
    "piecewise": cue(r"otherwise|elsewhere|‹0› (?:if|when\w*) ‹0›(?: and ‹0›)? (?:is|are)"),
    "cited": cue(r"(?:since|because|using|recall(?: that)?) ‹0›"),
    "near zero": cue(r"small|tiny|taylor|maclaurin"),
    "optimum": cue(
        r"(?:to|equals?|is|be|at) (?:zero|0)|vanish\w*|stationary|critical|MLEs?|estimat\w+|mode"
        r"|(?:maxim|minim|optim)(?:i[sz]\w+|um|al|a)"
    ),
    "factor": cue(r"(?:drop|ignor|omit|absorb|up to)\w*(?: \w+){0,2} (?:factors?|multiplicative)"),
    "exact": cue(r"exact(?:ly)?|identically"),
    "unique": cue(r"(?:only|unique) (?:\w+ )?(?:solution|root)"),
    "one of many": cue(r"(?:a|one|another) (?:\w+ )?(?:solution|root)"),
    "universal": cue(r"for (?:all|any|every)|in general|always|identity|\w+'s? (?:rule|theorem)"),
    "maximum": cue(r"maxim(?:um|al|a|i[sz]\w+)(?! likelihood)|largest|greatest|highest|mode"),
    "minimum": cue(r"minim(?:um|al|a|i[sz]\w+)|smallest|lowest"),
    "constant": cue(
        r"(?:drop\w*|ignor\w+|omit\w*|discard\w*|absorb\w*|remov\w+|neglect\w*|up to|modulo"
        r"|without)(?: \w+){0,3} (?:constant|term|factor)s?"
        r"|(?:keep|retain)\w* only|constants? (?:\w+ ){0,3}(?:dropped|ignored|omitted)"
    ),
}
HEDGE = re.compile(  # a condition in words, after a formula
    r"[\s,]*(?:only )?(?:when(?:ever)?|if|provided|as long as|unless|assuming) (?!and only)[a-z]"
)
WAIVED = cue(  # just before a formula
    r"(?:unless|whether|(?:and|but) not|rather than|(?:probability|chance|event) that"
    r"|(?:not|\w+n't|cannot|no longer|no need to|never|without|drop\w*|relax\w*)(?: the)?"
    r" (?:assum|requir|suppos|impos|know|guarantee|condition|constraint)\w*(?: that)?)\s*$"
)
ON = re.compile(r"[\s,]*(?:on|over)(?: the(?: \w+)? interval)? $")
ELSEWHERE = re.compile(r"[\s,]*(?:otherwise|elsewhere|else)\s*(?:[.,;)]|$)")
FOR_SOME = re.compile(r"[\s,]*for (?:some|(?:at least|exactly|only) one) $")
PARTLY_BEFORE = cue(  # these two say that a formula holds only in part, or only roughly
    r"(?:typically|usually|often|sometimes|mostly|approximately|asymptotically|roughly"
    r"|with probability (?!one|1\b)\S+),? ?$"
)
PARTLY_AFTER = re.compile(
    r"[\s,(]*(?:(?:but )?(?:truncated|restricted|censored|rounded|approximately|asymptotically)"
    r"|(?:for (?:all|every) ‹\d+› )?except|with probability (?:one half|0\.)"
    r"|for (?:all |every )?(?:odd|even|most|almost|(?:sufficiently )?(?:large|small)) ‹)"
)
SOME_OF = cue(
    r"(?:(?:least|most|exactly|only|that) one|not all|some|(?:one|some|most) of)(?: the)? $"
)
CHOSEN = cue(
    r"(?:let|there (?:is|be|exists?)|consider|choose|pick|find|determine)\b.*"
    r"(?:such that|for which)[ :]*$"
)
GIVEN_BY = cue(r"where\b.*\b(?:is|are|denotes?|represents?)\b.*$")
COMPLEX = re.compile(
    r"\\in *(?:\\mathbb *\{? *C\b|ℂ)|[Ii]maginary|[Hh]ermitian"
    r"|[Cc]omplex[ -](?:number|valued|conjugate|variable|vector|matri|plane|root)"
    r"|(?:be|is|are) complex[.,]"
)
# In words or in a formula. Each is a mood of the rest of its section.
SETTINGS = {
    "other arithmetic": re.compile(
        r"\b(?:boolean|(?:finite|galois) fields?|(?:in|of) characteristic|modular arithmetic|octal"
        r"|(?:quater|octo)nion\w*|tropical|max-plus|ordinal (?:arithmetic|addition)|hexadecimal"
        r"|in binary(?! [a-z]{5})|binary (?:addition|arithmetic)|in base|symmetric group"
        r"|(?:legendre|jacobi) symbols?|transpositions|cycle notation)\b"
        r"|\\mathbb *\{? *[ZF]\}? *(?:/|_ *\{? *[1-9a-z])|\bGF\}? *\(",
        re.IGNORECASE,
    ),
    "noncommuting": cue(
        r"non-?(?:abelian|commutative)|(?:quater|octo)nions?|commutators?|(?:lie|clifford) algebra"
        r"|(?:be a|in any|elements? of a) (?:finite )?(?:group|ring)(?! of)"
        r"|(?:one|differential)[- ]forms"
    ),
    "sets": re.compile(
        r"› (?:be|are|is) (?:\w+ ){0,2}(?:(?:sub)?set|event|subspace)s?\b(?! (?:to|of \w+s))"
        r"|\b(?:(?:sub)?sets|events|subspaces) ‹"
    ),
    "stochastic": cue(r"brownian|wiener process|It[oô]|stochastic (?:differential|calculus)"),
}
SHOWS_ERRORS = cue(
    r"(?:common|typical|frequent) errors?|mistakes|misconceptions?|fallacies"
)  # a title
DOUBTS_THE_REST = cue(  # of its paragraph
    r"for contradiction|to the contrary|true or false|(?:bogus|fake|flawed) (?:proof|argument)"
)
RETRACTED = cue(  # in the sentence after
    r"(?:this|that|which|it) (?:\w+ )?(?:is|was|would be) (?:\w+ )?"
    r"(?:wrong|incorrect|false|not (?:true|right|correct|valid))"
    r"|(?:cannot|can't) be (?:true|right|correct)|(?:not|n't) make (?:any )?sense|(?:not|n't) work"
)
VARIABLES = re.compile(
    r"(?:function of|depends? on|dependent on|independent of|with respect to|w\.r\.t\.?|involv\w+"
    r"|constant in)"
    r" ((?:‹\d+›(?:,| and| or|, and)? ?)+)"
)

STATEMENT = re.compile(r"\s*(?:theorem|lemma|proposition|corollary|claim|thm|prop|lem|cor)\b", re.I)
PROOF = re.compile(r"\s*(?:proof|pf|solution|answer(?! to))\b", re.IGNORECASE)
EXAMPLE = re.compile(r"\s*(?:ex[ae]mp\w*|exer\w*|problem|question|answer to|exmp|ex|eg)\b", re.I)
TITLE = re.compile(r"\s*(?:\w+|Answer to \w+ \S+)(?: [\d.]+\w?)?(?: \([^)]*\))? ?(?:[.:]|$)")
SUPPOSES = cue(r"if|when|whenever|provided|in case")  # what follows holds for a case alone
LEAVES_A_CASE = re.compile(  # for the symbols of the formula, if there is one
    r"\W*(?:(?:But|However|Now),? )?(?:(?:In general|More generally|Otherwise|If not)\b"
    r"|For (?:all|any|every|general|(?:an )?arbitrary) (?:\w+ ){0,2}‹(0)›)",
    re.IGNORECASE,
)
RENEWS = re.compile(r"\s*(?:be|denotes?|represents?|stands? for)\b")
LIMITS = {  # in the formula that opens a sentence, as in "As h → 0"
    "at infinity": re.compile(r"\\(?:to|rightarrow) *\+?\\infty"),
    "near zero": re.compile(r"\\(?:to|rightarrow) *0"),
}

_COMMONEST = cue(r"the|of|and|is|are|let|for|we|then|with|that|by|to|be|so|this")


def is_english(prose: str) -> bool:
    """A note with hardly any prose counts as English: it has nothing that we could miss."""
    letters = sum(map(str.isalpha, prose))
    few = letters < 25 and all(c.isascii() for c in prose if c.isalpha())
    return few or 80 * len(_COMMONEST.findall(prose)) > letters
