"""The words that describe symbols, as tables. `‹3›` stands for the sentence's formula 3."""

from __future__ import annotations

import re
from collections.abc import Callable

from derive.reading.lexicon.cues import cue
from derive.terms import INFINITY, Term, call

# How a description is tied to the symbols before it, and where its noun phrase starts and ends.
COPULA = re.compile(
    r"\s*,?\s*(?:(?:which|that|each|all|both|must|to|will|also|then) )*"
    r"(?:be|is|are|being|has|have|having"
    r"|denot\w+|follow\w*|represent\w*|forms?|with|satisf\w+|positive|symmetric|orthogonal"
    r"|orthonormal|invertible|diagonal|i\.?i\.?d|independent\w*|drawn)\b",
    re.IGNORECASE,
)
ELIDED_COPULA = re.compile(r" (?:an?|the) ")  # "let x be a vector and A a matrix"
POSSESSES = re.compile(r"[\s,]*(?:\w+ )?(?:has|have|having|with)\b")
SAID_OF_ALL = re.compile(
    r"\s*,?\s*(?:\w+ )?(?:be|are|being|have|denote|follow|each|all|both|with|drawn)\b"
)
PHRASE_START = re.compile(
    r".*(?:[,;:.]|\b(?:and|let|where|of|with|is|are|be|has|have|for|by|in|on|to|that|if|from|then"
    r"|as|at|given|between|about|over)\b)",
    re.IGNORECASE | re.DOTALL,
)
PHRASE_END = cue(
    r"of|with|for|on|between|whose|given|where|such|and let|and (?:the|an?)|then|to|from|by|so|if"
    r"|which"
)
NEGATED = cue(
    r"(?:not|neither|never|nor|n't)(?: (?:\w+ly|always|even|assumed|required|to|be|an?))*"
    r" (?:positive[- ]\w+|[\w-]+)(?: \w+ic)?|non-(?!neg|sing)\w+"
)
RESPECTIVE = re.compile(r" ?(?:be|are|denote) (?P<list>[^‹]+?),? \(?respectively")
COUNTED = re.compile(r"\s*(?:independent(?! of)|i\.?i\.?d)[^,;‹]*\w\ws\b")
PLURAL = cue(r"\w+s|data")


def _trait(name: str) -> Callable[[Term], Term]:
    return lambda x: call(name, x)


def _positive(x: Term) -> Term:
    return call("<", 0, x)


def is_a_bit(x: Term) -> Term:
    return call("in", x, call("set", 0, 1))


def _count(x: Term) -> Term:
    return call("in", x, call("range", 1, INFINITY))


# Words in the noun phrase that describes a symbol, and what they say of it.
ADJECTIVES: dict[re.Pattern[str], Callable[[Term], Term]] = {
    cue(pattern): fact
    for pattern, fact in {
        r"symmetric": _trait("symmetric"),
        r"positive[- ]definite|s\.?p\.?d|p\.d\."
        r"|(?<!cross-)(?:covariance|precision|correlation|scale) matri\w+": _trait("definite"),
        r"positive[- ]semi-?definite|p\.?s\.?d": _trait("semidefinite"),
        r"invertible|non-?singular": _trait("invertible"),
        r"orthogonal (?:‹\d+› |square |real )*matri\w+|ortho(?:gonal|normal)(?=[\s,.]*$)"
        r"|orthonormal matri\w+|rotation(?: matri\w+)?": _trait("orthonormal"),
        r"idempotent|projection matri\w+": _trait("idempotent"),
        r"orthogonal projection(?: matri\w+)?": lambda x: call(
            "and", call("idempotent", x), call("symmetric", x)
        ),
        r"(?:skew|anti)[- ]?symmetric": lambda x: call("=", call("T", x), -x),
        r"diagonal matri\w+|diagonal(?=[\s,.]*$|,| and\b)": _trait("is_diagonal"),
        r"lower[- ]triangular": _trait("lower_triangular"),
        r"upper[- ]triangular": _trait("upper_triangular"),
        r"real(?:-valued)?|arbitrary": _trait("real"),
        r"integers?|whole numbers?": _trait("integer"),
        r"positive integers?|natural numbers?|sample size|number(?= ?$)(?<=the number)": _count,
        r"positive(?![- ](?:semi|def|int|diag))"
        r"|(?:variances?|standard deviations?)(?= ?$)": _positive,
        r"non-?negative(?![- ]def)": lambda x: call("<=", 0, x),
        r"negative(?= (?:real|number|constant|scalar)|[\s,.]*$)": lambda x: call("<", x, 0),
        r"non-?zero": lambda x: call("!=", x, 0),
        r"binary(?! (?:entrop|classif|cross|log|tree|search|oper|relat))": is_a_bit,
        r"probabilit(?:y|ies)(?= ?$)": lambda x: call("in", x, call("interval", 0, 1)),
        r"random(?: \w+)? (?:variable|vector|matri|quantit|sample)\w*|r\.v\."
        r"|random(?=[\s,.]*$)": _trait("random"),
    }.items()
}
# Words anywhere in its description.
PROPERTIES: dict[re.Pattern[str], Callable[[Term], Term]] = {
    cue(pattern): fact
    for pattern, fact in {
        r"full[- ](?:column |row )?rank|linearly independent (?:columns|rows)": _trait("full_rank"),
        r"orthonormal columns": _trait("orthonormal"),
        r"positive (?:entries|elements|components)": _positive,
        r"unit (?:(?:eigen)?vector|length|norm)s?": lambda x: call("=", call("norm", x, 2) ** 2, 1),
        r"i\.?i\.?d|identically distributed|random sample": _trait("identical"),
        r"zero[- ]mean|mean[- ]zero": lambda x: call("=", call("expect", x), 0),
        r"unit[- ]variance": lambda x: call("=", call("variance", x), 1),
    }.items()
}
POSITIVE_DIAGONAL = cue(r"positive diagonal")
# Words about symbols taken together.
RELATIONSHIPS: dict[re.Pattern[str], Callable[[Term, Term], Term]] = {
    cue(r"commut\w+(?! with)"): lambda a, b: call("=", a * b, b * a),
    cue(r"distinct|different|unequal"): lambda a, b: call("!=", a, b),
    cue(r"uncorrelated"): lambda a, b: call("=", call("covariance", a, b), 0),
}
INDEPENDENT = cue(
    r"(?<!linearly )(?<!conditionally )independent(?:ly)?(?! of| variable| given| conditional)"
    r"|i\.?i\.?d|random sample(?![^.;]* without replacement)"
)
WITHIN_EACH = cue(r"(?:with|ha(?:s|ve|ving)) (?:[\w.]+ )?(?:independent|i\.?i\.?d\.?) [a-z ]+s")
DEPENDENT = cue(
    r"(?:auto)?correlated|dependent(?! on| variable)|not (?:\w+ )?independent|exchangeable"
    r"|without replacement|marginal(?:ly|s)?|stationary|markov|gaussian process"
)
CONDITIONALLY_INDEPENDENT = re.compile(
    r"‹(\d+)› (?:and ‹(\d+)› )?(?:\w+ ){1,2}(?:conditionally )?independent(?: of ‹(\d+)›)?,? "
    r"(?:given|conditional on|conditioned on) ‹(\d+)›"
)
INDEPENDENT_OF = re.compile(r"‹(\d+)› (?:be|is|are) independent of ‹(\d+)›")
UNCORRELATED_WITH = re.compile(r"‹(\d+)› (?:be|is|are) uncorrelated with ‹(\d+)›")
SIMPLEX = cue(
    r"probability vectors?|sum(?:s|ming)? (?:up )?to (?:one|1)|add(?:s|ing)? up to (?:one|1)"
)
ONE_HOT = cue(r"one[- ]hot|1-of-\w+")
NOUNS = {
    cue(r"matri(?:x|ces)|linear operators"): 2,
    cue(r"vectors?"): 1,
    cue(r"scalars?|numbers?|integers?"): 0,
}
CONSTANT = cue(r"constants?|terms (?:that|which|not|independent)")
DEPENDS = re.compile(
    r" (?:(?:be|is|are) (?:an? )?(?:\w+ )?functions? of"
    r"|(?:depends?|changes?|varies|vary) (?:on|with)"
    r"|(?:be|is|denotes?) (?:their|the sample) )"
)
ANY_VALUE = cue(r"any (?:constant|scalar|number)|positive or negative|(?:can|may) be negative")
HAS_A_LAW = cue(
    r"follow\w*|distribut\w+|drawn|draws|sampled?|i\.?i\.?d|random|independent"
    r"|(?:be|is|are) (?:an? )?(?:standard )?(?:normal|gaussian)"
)
DRAWN = cue(
    r"random|i\.?i\.?d|distribut\w+|drawn|draws|sampled|follow\w*|independent\w*|ha(?:s|ve)|each"
    r"|gaussian|normal|white noise"
)
PRIOR = re.compile(r"\b[Pp]rior\b[^‹]{0,40}‹(\d+)›|‹(\d+)› (?:\w+ ){1,4}prior\b")
WHITE_NOISE = cue(r"white noise")
PARAMETER = re.compile(
    r"\b(mean|expectation|expected value|variance|covariance|standard deviation|precision|rate"
    r"|shape|scale|probability|parameter)"
    r"s?(?: vector| matrix| parameter)?[ (]*$",
    re.IGNORECASE,
)
ANOTHER_MOMENT = re.compile(  # a sample mean is not the mean, nor an inverse variance the variance
    r"\b(?:sample|empirical|estimated|unbiased|pooled|running|moving|trimmed|weighted|conditional"
    r"|asymptotic|geometric|harmonic|circular|inverse|log|relative|squared|root|half|cross|scaled"
    r"|normali[sz]ed)[ -]"
    r"(?:mean|(?:co)?variance|standard deviation|scale)s?(?: vector| matrix| parameter)?[ (]*$"
)
# How arrays are made. A sentence needs one of the first words for any of the others to be tried.
STRUCTURE = re.compile(r"row|column|basis|unit vec|number of|[Ee]igen|ecompos|factori|SVD|Chol")
_IS = r",? (?:be|is|are|denot\w+|as|for) (?:the |an? |its )?"
_LINES = r"(?:(?:‹\d+›|\w)[- ]?(?:th)? ?)?(?P<axis>row|column)s?(?: vectors?)?"
_NOUN = r"(?:the |an? )?(?:(?:‹\d+›|[\w-]+) ){0,3}?"
STACKS = [
    re.compile(pattern)
    for pattern in (
        rf"‹(?P<lines>\d+)›{_IS}{_LINES} of {_NOUN}‹(?P<matrix>\d+)›(?! ?matri)",
        rf"{_LINES} of {_NOUN}‹(?P<matrix>\d+)› (?:is|are|be) (?:the vectors? )?‹(?P<lines>\d+)›",
        rf"‹(?P<matrix>\d+)›(?:{_IS}{_NOUN}matrix)?,? (?:ha(?:s|ve)|with|whose) (?:the )?{_LINES}"
        r"(?: (?:is|are))?(?: given by| the \w+)? ‹(?P<lines>\d+)›",
    )
]
_BASIS = r"(?:(?:standard|canonical)(?: unit| basis){1,2}|coordinate (?:unit|basis)) vectors?"
BASIS = re.compile(rf"‹(\d+)›{_IS}(?:(?:‹\d+›|\w)[- ]?th )?{_BASIS}|{_BASIS} ‹(\d+)›")
COUNT = re.compile(
    rf"‹(?P<count>\d+)›{_IS}number of (?:[\w-]+ ){{1,2}}(?:with|where|for which|such that) "
    r"‹(?P<test>\d+)›(?: equal to (?P<value>one|zero|[01]))?"
    r"(?:,? and ‹(?P<others>\d+)› (?:be |is )?the number of (?:the )?(?:others|rest))?"
    r"(?=\s*(?:[,.;]|$))"
)
EIGEN_OF = re.compile(rf"eigen\w+ (?:‹\d+› )?of {_NOUN}‹(\d+)›(?! ?matri)")
EIGENVALUE = re.compile(rf"‹(\d+)›{_IS}(?:\w+ )?eigenvalue|eigenvalues? ‹(\d+)›")
EIGENVECTOR = re.compile(
    rf"‹(\d+)›{_IS}(?:(?!left|generali)\w+ )?eigenvector"
    r"|(?<!left )(?<!generali[sz]ed )eigenvectors? ‹(\d+)›"
)
ALL_EIGENVALUES = cue(r"the eigenvalues")
FACTORISATION = re.compile(
    r"(?P<singular>singular[- ]value decomposition|\bSVD\b)|(?P<qr>\bQR[- ](?:decompos|factori))"
    r"|(?P<eigen>(?:eigen(?:value)?[- ]?|spectral )decomposition)|(?P<cholesky>Cholesky)",
    re.IGNORECASE,
)
CUT_DOWN = cue(r"compact|reduced|truncated|thin|economy|rank")
# A symbol described like this is bound by more than its formulas say.
CONSTRAINED = cue(
    r"eigen\w+|stochastic|cent(?:e?re|ere)d|normali[sz]ed|standardi[sz]ed|projecti\w+|optimal"
    r"|one-hot"
    r"|minimi[sz]er|maximi[sz]er|solution|factori[sz]ation|decomposition"
    r"|orthogonal(?= to| vectors| columns)|permutation"
    r"|undirected|rademacher|unit length|skew|anti-?symmetric|nilpotent|unitary|even|odd|prime"
    r"|convex|concave|sorted|ordered|parallel"
)
# And one described like this stands for a formula, unless a formula gives it a domain.
DERIVED = cue(
    r"sample \w+|average|estimat\w+|residuals?|fitted|sum|total|inverse|root|proportion|fraction"
    r"|median|mode|posterior|complement|gradient|derivative|hessian|jacobian|difference|ratio"
    r"|product"
)

# A description that keeps to these words, and those of the tables below, hides nothing.
PLAIN_WORDS = re.compile(
    r"‹\d+›|\b(?:an?|the|be|is|are|let|and|or|any|all|each|every|some|both|two|three|fixed|given"
    r"|for|in|of|with|real|arbitrary"
    r"|general|numbers?|scalars?|vectors?|matri(?:x|ces)|square|dimensional|constants?|values?"
    r"|suppose|assume|then|take|that|we)\b|\W",
    re.IGNORECASE,
)
# Words that let a name go without a definition: see `context/conventions.py`.
KEY_WORDS = re.compile(
    r"sample (?:variance|standard deviation|covariance)|moment.generating|sigmoid|logistic"
    r"|standard normal|probit|digamma|random variable|variance|expect",
    re.IGNORECASE,
)
