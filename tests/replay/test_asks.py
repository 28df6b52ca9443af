import re
from pathlib import Path

import pytest

from derive import replay_script, report

NOTES = Path(__file__).parents[2] / "reports" / "notes"
DERIVATIONS = sorted(n.name for n in NOTES.glob("*.md") if "<!-- derive:" in n.read_text("utf-8"))
RATE = r"""Let $t_1, \dots, t_m$ be independent, with $t_i \sim \mathrm{Exponential}(r)$.

<!-- derive: mle $r$ -->
"""


def altered(source):
    """With the first answer a hundredth larger."""
    changed = re.sub(r"(?m)^(    answer(\[\w+\] = | = \[))", r"\1S(101)/100*", source, count=1)
    assert changed != source
    return changed


@pytest.mark.parametrize("name", DERIVATIONS)
def test_sympy_derives_the_result_and_no_other(run, name):
    source = replay_script(NOTES / name)
    done = run(source)
    assert done.status == 0
    assert done.outcomes and all(words.startswith("replayed: derived") for words in done.outcomes)
    assert run(altered(source)).status == 1


def test_sympy_and_numpy_each_find_a_wrong_answer(run):
    wrong = altered(replay_script(text=RATE))
    assert run(wrong).outcomes[0].startswith("failed: numpy finds a better point")
    without_numpy = re.sub(r"(?m)^    spot_check_optimum\(.*\n", "", wrong)
    assert run(without_numpy).outcomes[0].startswith("failed: the sides are")


def test_an_answer_that_cannot_be_built_fails(run):
    source = replay_script(text=RATE).replace("answer[r] = ", "answer[r] = t + ")
    assert run(source).status == 1


def test_an_ask_without_a_result_is_skipped(run):
    done = run(replay_script(text="Let $J = e^w$.\n\n<!-- derive: minimize $J$ over $w$ -->\n"))
    assert (done.status, done.outcomes) == (0, ["skipped: derive gives no result"])


def test_a_report_links_to_its_script_and_takes_it_along(tmp_path):
    (notes := tmp_path / "notes").mkdir()
    for name in ("rate", "a", "b"):
        (notes / f"{name}.md").write_text(RATE if name == "rate" else "$$1 + 1 = 2$$")
    report(notes, output=(out := tmp_path / "out"))
    assert (out / "rate.replay.py").read_text("utf-8") == replay_script(notes / "rate.md")
    assert 'href="rate.replay.py"' in (out / "rate.html").read_text("utf-8")
    (notes / "rate.md").unlink()
    report(notes, output=out)
    assert sorted(path.name for path in out.glob("*.py")) == ["a.replay.py", "b.replay.py"]


def test_an_optimum_at_a_kink_is_checked_by_numpy_alone(run):
    model = r"Let $c \in \mathbb{R}$, $w \in \mathbb{R}$ and $J = (w - c)^2 + |w|$."
    source = replay_script(text=f"{model}\n\n<!-- derive: minimize $J$ over $w$ -->\n")
    assert run(source).outcomes[0].startswith("skipped: the objective has a kink")
    assert run(source.replace("answer[w] = ", "answer[w] = 1 + ")).status == 1


def test_data_may_take_values_in_a_set(run):
    model = r"Let $b_1, \dots, b_m \in \{0, 1\}$ be independent, $b_i \sim \mathrm{Bernoulli}(q)$."
    source = replay_script(text=f"{model}\n\n<!-- derive: mle $q$ -->\n")
    assert run(source).summary == "1 replayed, 0 failed, 0 skipped"
    assert run(altered(source)).status == 1
