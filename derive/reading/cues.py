"""The habits of mathematical prose, as tables. `‹3›` stands for the sentence's third formula."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal, TypeAlias

from derive.terms import INFINITY, Term, call

Role: TypeAlias = Literal["define", "assume", "case", "conclude", "state"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{pattern})(?!\w)", re.IGNORECASE)


def _near(words: int) -> str:
    """At most this many words, and then the formula."""
    return rf"(?=(?:[\s,:]+[\w'-]+){{0,{words}}}[\s,:(]*$)"


# The last of these before a formula says what the formula is for.
ROLES: dict[Role, re.Pattern[str]] = {
    "define": _words(
        rf"(?:let(?!'s| us)|letting|denot\w+|writ(?:e|ing)|put|where|introduc\w+|abbreviat\w+){_near(4)}"
        rf"|(?:defin(?:e|es|ed|ing)){_near(12)}|from now on{_near(3)}|(?:set|take|taking|choose|call){_near(1)}|(?:with|using|substituting|since|because){_near(0)}"
    ),
    "assume": _words(
        rf"(?:assum\w+|suppos\w+|satisf\w+|subject to|s\.t\.|requir\w+|impos\w+|constraints?|conditions?"
        rf"|hypothesis|solv(?:e|es|ing)){_near(7)}|(?:given|(?<!, )such that){_near(0)}"
    ),
    "case": _words(
        rf"(?:if|when|whenever|unless|case|iff|provided){_near(3)}|(?:for(?: all| each| any| every| some)?|whether){_near(0)}"
    ),
    "conclude": _words(
        r"then|thus|hence|so|therefore|gives?|giving|yield(?:s|ing)?|get|obtain\w*|it follows|follows (?:that|as)|implies"
        r"|becomes?|i\.e|we have|finds?|leads to|arrive at|conclude|simplifies|reduces|results? in"
    ),
}
ASIDE = _words(
    r"where|since|because|with|for|if|when|whenever|here"
)  # what it says comes before its sentence
EXPLAINS = re.compile(r"\W*(?:where|with|in which|here)\b", re.IGNORECASE)
UNIT = re.compile(
    r" ?(?:\\?%|(?:per ?cent|degree|radian|second|minute|hour|day|week|month|year|bit|byte|nat|cent"
    r"|dollar|thousand|[mb]illion|(?:kilo|centi|milli)?(?:met(?:er|re)|gram)|[kmc]?[mgs]|[kKMGT]i?B|dB)s?\b)"
)
# A description that keeps to these words, and those of the tables below, hides nothing.
PLAIN_WORDS = re.compile(
    r"‹\d+›|\b(?:an?|the|be|is|are|let|and|or|any|all|each|every|some|both|two|three|fixed|given|for|in|of|with|real|arbitrary"
    r"|general|numbers?|scalars?|vectors?|matri(?:x|ces)|square|dimensional|constants?|values?|suppose|assume|then|take|that|we)\b|\W",
    re.IGNORECASE,
)
HYPOTHESIS = re.compile(
    r"\W*(?:\w+:\s*)?(?:\w+, )?(?:let|assume|suppose|consider|given|under)\b", re.I
)
ASSERTS = re.compile(r"\b(?:is|are|(?:is|are) given by|equals?|equal to|holds(?: that)?)[\s:]*$")
ONLY_JOINS = re.compile(r"[\s,;]*(?:and|or|as well as|and also|and that)?[\s,]*", re.IGNORECASE)

# These may stand anywhere in a formula's sentence.
MOODS = {
    "denied": _words(
        r"not (?:\w+ )?(?:true|correct|valid|hold|the case)|wrong(?:ly)?|(?:is|are) false|incorrect(?:ly)?"
        r"|mistak\w+|erroneous\w*|contradict\w+|tempt\w+|absurd|fallacy|true or false|counterexample|na[iï]ve(?:ly)? (?:guess|expect)\w*"
    ),
    "goal": _words(
        r"(?<!we can )(?:show|prove|verify) that|(?:want|wish|need|like|aim) to (?:show|prove)"
    ),
    "stationary": _words(
        r"(?:to|equals?|is|be|at) (?:zero|0|‹\d+›(?= and solv))|vanish\w*|stationary|(?:maxim|minim|optim)(?:i[sz]\w+|um|al|a)"
        r"|critical|root|MLEs?|estimat\w+|mode|solv\w+|solution"
    ),
    "solving": _words(
        r"solv\w+|solution|rearrang\w+|sett?(?:ing)?|equating|equation|vanish\w*|roots?|zero"
    ),
    "likelihood": _words(
        r"(?<!marginal )(?<!maximum )(?<!maximum-)(?:log-)?likelihood(?! ratio| estim)"
    ),
    "log-likelihood": _words(r"log[- ]?likelihood|log of the likelihood"),
    "negative": _words(r"negative log[- ]?likelihood|NLL"),
    "density": _words(r"density|p\.?[dm]\.?f|mass function"),
    "update": _words(
        r"updat\w+|iterat\w+|repeat\w*|replac\w+|assign\w*|rescal\w+|redefin\w+|overload\w*"
    ),
    "afresh": _words(
        r"instead|now|another|alternative(?:ly)?|example|case|otherwise|similarly|if|when|new|different|second|suppose|consider"
    ),
    "loose": _words(
        r"approximat\w+|roughly|taylor|first[- ]order|second[- ]order|asymptotic\w*|large|small"
        r"|modulo|boolean"
    ),
    "constant": _words(
        r"(?:drop\w*|ignor\w+|omit\w*|discard\w*|absorb\w*|remov\w+|neglect\w*|up to|modulo|without)(?: \w+){0,3} (?:constant|term|factor)s?"
        r"|(?:keep|retain)\w* only|constants? (?:\w+ ){0,3}(?:dropped|ignored|omitted)"
    ),
}
CHOSEN = _words(r"(?:let|there (?:is|be|exists?)|consider|choose|pick|find)\b.*such that[ :]*$")
EXPLAINS = _words(r"where\b.*\b(?:given by|defined as)[ :]*$")
COMPLEX = re.compile(
    r"\\in *(?:\\mathbb *\{? *C\b|ℂ)|[Ii]maginary|[Hh]ermitian"
    r"|[Cc]omplex[ -](?:number|valued|conjugate|variable|vector|matri|plane|root)|(?:be|is|are) complex[.,]"
)
DOUBTS_THE_REST = _words(r"for contradiction|to the contrary|true or false")  # of its paragraph
RETRACTED = _words(  # in the sentence after
    r"(?:this|that|which|it) (?:\w+ )?(?:is|was|would be) (?:\w+ )?(?:wrong|incorrect|false|not (?:true|right|correct|valid))"
    r"|(?:cannot|can't) be (?:true|right|correct)|(?:not|n't) make (?:any )?sense|(?:not|n't) work"
)
OPTIMISED = re.compile(
    r"‹(\d+)› (?:is|has (?:a|its)|attains (?:a|its)) (maxim|minim)|(maxim|minim)\w+ (?:of )?‹(\d+)›"
)
VARIABLES = re.compile(
    r"(?:function of|depends? on|dependent on|independent of|with respect to|w\.r\.t\.?|involv\w+|constant in)"
    r" ((?:‹\d+›(?:,| and| or|, and)? ?)+)"
)

STATEMENT = re.compile(r"\s*(?:theorem|lemma|proposition|corollary|claim|thm|prop|lem|cor)\b", re.I)
PROOF = re.compile(r"\s*(?:proof|solution)\b", re.IGNORECASE)
FRESH_START = re.compile(r"\s*(?:example|exercise|problem|question|exmp|ex)\b", re.IGNORECASE)

# How a description is tied to the symbols before it, and where its noun phrase starts and ends.
COPULA = re.compile(
    r"\s*,?\s*(?:(?:which|that|each|all|both|must|to|will|also|then) )*(?:be|is|are|being|has|have|having"
    r"|denot\w+|follow\w*|represent\w*|forms?|with|satisf\w+|positive|symmetric|orthogonal|orthonormal|invertible|diagonal|i\.?i\.?d|independent\w*|drawn)\b",
    re.IGNORECASE,
)
ELIDED_COPULA = re.compile(r" (?:an?|the) ")  # "let x be a vector and A a matrix"
POSSESSES = re.compile(r"[\s,]*(?:\w+ )?(?:has|have|having|with)\b")
SAID_OF_ALL = re.compile(
    r"\s*,?\s*(?:\w+ )?(?:be|are|being|have|denote|follow|each|all|both|with|drawn)\b"
)
PHRASE_START = re.compile(
    r".*(?:[,;:.]|\b(?:and|let|where|of|with|is|are|be|has|have|for|by|in|on|to|that|if|from|then|as|at|given|between|about|over)\b)",
    re.IGNORECASE | re.DOTALL,
)
PHRASE_END = _words(
    r"of|with|for|on|between|whose|given|where|such|and let|and (?:the|an?)|then|to|from|by|so|if|which"
)
NEGATED = _words(
    r"(?:not|neither|never|nor|n't)(?: \w+){0,2}? (?:positive[- ]\w+|[\w-]+)(?: \w+ic)?|non-(?!neg|sing)\w+"
)
PLURAL = _words(r"\w+s|data")


def _trait(name: str) -> Callable[[Term], Term]:
    return lambda x: call(name, x)


def _positive(x: Term) -> Term:
    return call("<", 0, x)


def _count(x: Term) -> Term:
    return call("in", x, call("range", 1, INFINITY))


# Words in the noun phrase that describes a symbol, and what they say of it.
ADJECTIVES: dict[re.Pattern[str], Callable[[Term], Term]] = {
    _words(pattern): fact
    for pattern, fact in {
        r"symmetric": _trait("symmetric"),
        r"positive[- ]definite|s\.?p\.?d|p\.d\.|(?<!cross-)(?:covariance|precision|correlation|scale) matri\w+": _trait(
            "definite"
        ),
        r"positive[- ]semi-?definite|p\.?s\.?d": _trait("semidefinite"),
        r"invertible|non-?singular": _trait("invertible"),
        r"orthogonal matri\w+|ortho(?:gonal|normal)(?=[\s,.]*$)|orthonormal matri\w+|rotation(?: matri\w+)?": _trait(
            "orthonormal"
        ),
        r"idempotent": _trait("idempotent"),
        r"diagonal matri\w+|diagonal(?=[\s,.]*$)": _trait("is_diagonal"),
        r"lower[- ]triangular": _trait("lower_triangular"),
        r"upper[- ]triangular": _trait("upper_triangular"),
        r"real(?:-valued)?|arbitrary": _trait("real"),
        r"integers?|whole numbers?": _trait("integer"),
        r"positive integers?|natural numbers?|sample size|number(?= ?$)(?<=the number)": _count,
        r"positive(?![- ](?:semi|def|int|diag))|(?:variances?|standard deviations?)(?= ?$)": _positive,
        r"non-?negative(?![- ]def)": lambda x: call("<=", 0, x),
        r"negative(?= (?:real|number|constant|scalar)|[\s,.]*$)": lambda x: call("<", x, 0),
        r"non-?zero": lambda x: call("!=", x, 0),
        r"binary": lambda x: call("in", x, call("set", 0, 1)),
        r"probabilit(?:y|ies)(?= ?$)": lambda x: call("in", x, call("interval", 0, 1)),
        r"random(?: \w+)? (?:variable|vector|matri|quantit|sample)\w*|r\.v\.": _trait("random"),
    }.items()
}
# Words anywhere in its description.
PROPERTIES: dict[re.Pattern[str], Callable[[Term], Term]] = {
    _words(pattern): fact
    for pattern, fact in {
        r"full[- ](?:column |row )?rank|linearly independent (?:columns|rows)": _trait("full_rank"),
        r"orthonormal columns": _trait("orthonormal"),
        r"positive (?:entries|elements|components)": _positive,
        r"positive diagonal": _trait("definite"),
        r"unit (?:(?:eigen)?vector|length|norm)s?": lambda x: call("=", call("norm", x, 2) ** 2, 1),
        r"i\.?i\.?d|identically distributed|random sample": _trait("identical"),
        r"zero[- ]mean|mean[- ]zero": lambda x: call("=", call("expect", x), 0),
        r"unit[- ]variance": lambda x: call("=", call("variance", x), 1),
    }.items()
}
# Words about symbols taken together.
RELATIONSHIPS: dict[re.Pattern[str], Callable[[Term, Term], Term]] = {
    _words(r"commut\w+"): lambda a, b: call("=", a * b, b * a),
    _words(r"distinct|different|unequal"): lambda a, b: call("!=", a, b),
    _words(r"uncorrelated"): lambda a, b: call("=", call("covariance", a, b), 0),
}
INDEPENDENT = _words(
    r"(?<!linearly )(?<!conditionally )independent(?:ly)?(?! of| variable| given| conditional)|i\.?i\.?d|random sample"
)
CONDITIONALLY_INDEPENDENT = re.compile(
    r"‹(\d+)› (?:and ‹(\d+)› )?(?:\w+ ){1,2}(?:conditionally )?independent(?: of ‹(\d+)›)?,? (?:given|conditional on|conditioned on) ‹(\d+)›"
)
INDEPENDENT_OF = re.compile(r"‹(\d+)› (?:be|is|are) independent of ‹(\d+)›")
SIMPLEX = _words(
    r"probability vectors?|sum(?:s|ming)? (?:up )?to (?:one|1)|add(?:s|ing)? up to (?:one|1)"
)
NOUNS = {
    _words(r"matri(?:x|ces)"): 2,
    _words(r"vectors?"): 1,
    _words(r"scalars?|numbers?|integers?"): 0,
}
CONSTANT = _words(r"constants?|terms (?:that|which|not|independent)")
HAS_A_LAW = _words(
    r"follow\w*|distribut\w+|drawn|draws|sampled?|i\.?i\.?d|random|independent|(?:be|is|are) (?:an? )?(?:standard )?(?:normal|gaussian)"
)
DRAWN = _words(
    r"random|i\.?i\.?d|distribut\w+|drawn|draws|sampled|follow\w*|independent\w*|ha(?:s|ve)|each|gaussian|normal"
)
PARAMETER = re.compile(
    r"\b(mean|expectation|expected value|variance|covariance|standard deviation|precision|rate|shape|scale|probability|parameter)"
    r"s?(?: vector| matrix| parameter)?[ (]*$",
    re.IGNORECASE,
)
# A symbol described like this is bound by more than its formulas say.
CONSTRAINED = _words(
    r"eigen\w+|stochastic|cent(?:e?re|ere)d|normali[sz]ed|standardi[sz]ed|projecti\w+|optimal|one-hot"
    r"|minimi[sz]er|maximi[sz]er|solution|factori[sz]ation|decomposition|orthogonal(?= to| vectors| columns)|permutation"
    r"|undirected|rademacher|unit length|skew|anti-?symmetric|nilpotent|unitary|even|odd|prime|convex|concave|sorted|ordered|parallel"
)
# And one described like this stands for a formula, unless a formula gives it a domain.
DERIVED = _words(
    r"sample \w+|average|estimat\w+|residuals?|fitted|sum|total|inverse|root|proportion|fraction"
    r"|median|mode|posterior|complement|gradient|derivative|hessian|jacobian|difference|ratio|product"
)

_COMMONEST = _words(r"the|of|and|is|are|let|for|we|then|with|that|by|to|be|so|this")


def is_english(prose: str) -> bool:
    """A note with hardly any prose counts as English: it has nothing that we could miss."""
    letters = sum(map(str.isalpha, prose))
    return letters < 25 or 80 * len(_COMMONEST.findall(prose)) > letters
