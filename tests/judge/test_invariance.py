"""Verdicts depend on the mathematics, not on an author's letters or turns of phrase."""

import re

import pytest

from derive.judge import judge
from derive.notes import note_from_text

# In a note, `<one|two|three>` lists the choices of three authors, and `@x` is a symbol that
# each spells in their own way.
SHRINKAGE = r"""
<Let|Consider|We are given> $@X \in \mathbb{R}^{@n \times @d}$, $@y \in \mathbb{R}^@n$,
$@w \in \mathbb{R}^@d$ and $@r > 0$. <Define the cost|Our objective is|We write>

$$@J(@w) = \|@y - @X @w\|^2 + @r @w^T @w.$$

<Expanding,|Multiply out the norm:|This is the same as>

$$
\begin{aligned}
@J(@w) &= (@y - @X @w)^T (@y - @X @w) + @r @w^T @w \\
&= @y^T @y - 2 @y^T @X @w + @w^T (@X^T @X + @r I) @w.
\end{aligned}
$$

<The gradient is|Differentiating gives|Now take one derivative,>

$$\nabla_@w @J = 2 (@X^T @X + @r I) @w - 2 @X^T @y,$$

<and the Hessian is|and a second time|and then another,>

$$\nabla^2_@w @J = @X^T @X + @r I.$$
"""
COUNTS = r"""
<Let|Suppose that|Assume> $@X_1, \dots, @X_@n$ <be i.i.d.|are iid|are independent>
<with|and that|and> $@X_@i \sim \mathrm{Poisson}(@r)$. <Put|Define|The estimate is>
$@T = \frac{1}{@n} \sum_{@i=1}^@n @X_@i$. <Then|It is unbiased:|By linearity>

$$\mathbb{E}[@T] = \frac{1}{@n} \sum_{@i=1}^@n \mathbb{E}[@X_@i] = @r.$$

<Likewise|As for its spread,|We also find>

$$\mathrm{Var}(@T) = \frac{1}{@n^2} \sum_{@i=1}^@n \mathrm{Var}(@X_@i) = \frac{@r}{@n^2}.$$
"""
COIN = r"""
<For|Given|Fix> $0 < @r < 1$ and $0 < @k < @n$. <The log-likelihood is|Let|We maximise>

$$@J(@r) = @k \log @r + (@n - @k) \log(1 - @r).$$

<Its slope is|Differentiate:|One finds>

$$@J'(@r) = \frac{@k}{@r} - \frac{@n - @k}{1 - @r} = \frac{@k - @n @r}{@r (1 - @r)}.$$

<Setting this to zero gives|Equating the derivative to zero, we get|It vanishes at>

$$\hat{@r} = \frac{@k}{@n}.$$

<The curvature is|Differentiating again,|Moreover>

$$@J''(@r) = -\frac{@k}{@r^2} + \frac{@n - @k}{(1 - @r)^2}.$$
"""
NOTES = {"shrinkage": SHRINKAGE, "counts": COUNTS, "coin": COIN}
SYMBOLS = "X y w r J n d i k T"
SPELLINGS = [SYMBOLS, r"A b \beta \alpha L m p j s M", r"Z t u \theta Q N K l h W"]


def verdicts(note, wording, spelling):
    letters = dict(zip(SYMBOLS.split(), SPELLINGS[spelling].split(), strict=True))
    text = re.sub(r"<(\w[^<>$]*)>", lambda choice: choice[1].split("|")[wording], note)
    text = re.sub(r"@(\w)", lambda symbol: letters[symbol[1]], text)
    return [(step.line, step.verdict) for _, step in judge(note_from_text(text))]


@pytest.mark.parametrize("name", NOTES)
def test_each_note_has_one_slip_in_its_last_step(name):
    *sound, last = [verdict for _, verdict in verdicts(NOTES[name], 0, 0)]
    assert set(sound) == {"given", "proved"}
    assert last == "refuted"


@pytest.mark.parametrize("name", NOTES)
@pytest.mark.parametrize(("wording", "spelling"), [(0, 1), (0, 2), (1, 0), (2, 0), (1, 1), (2, 2)])
def test_another_author_gets_the_same_verdicts(name, wording, spelling):
    assert verdicts(NOTES[name], wording, spelling) == verdicts(NOTES[name], 0, 0)
