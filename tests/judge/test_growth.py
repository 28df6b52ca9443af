"""Notes whose terms grow without bound cost their hard step, and not the steps after it."""

import pytest

from derive.judge import judge
from derive.notes import note_from_text
from derive.results import OUR_BUG

ITERATES = [rf"$$r_{{{k + 1}}} = (r_{{{k}}} + 5/r_{{{k}}})/2$$" for k in range(26)]
DOUBLINGS = [rf"$$g_{{{k + 1}}} = g_{{{k}}} \sin g_{{{k}}}$$" for k in range(60)]
GROWING = {
    "iterates": ["$$r_{0} = u$$", *ITERATES, "Then $$r_{26}^2 + 1 = 6$$"],
    "definitions": ["$$g_{0} = u$$", *DOUBLINGS, "Then $$2 g_{60} + u = u^3$$"],
    "derivatives": ["Then $$" + r"\frac{d}{du}" * 30 + r" e^{\sin u} \tan u = u + 2$$"],
    "primes": [r"Let $h(u) = e^{u^2}$. Then $$h" + "'" * 500 + "(u) + 1 = u$$"],
}


@pytest.mark.parametrize("name", GROWING)
def test_the_note_is_not_lost(name):
    lines = ["Let $u > 0$.", *GROWING[name], "Also $$(u + 4)^2 = u^2 + 8u + 16$$"]
    *_, hard, easy = steps = [step for _, step in judge(note_from_text("\n\n".join(lines)))]
    assert hard.verdict not in ("proved", "tested")
    assert easy.verdict == "proved"
    assert not [step.reason for step in steps if OUR_BUG in step.reason]
