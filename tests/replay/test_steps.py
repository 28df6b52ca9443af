import ast
import subprocess
import sys

import pytest

from derive import replay_script
from derive.cli import main
from derive.replay.code import Names

ARRAYS = r"Let $B \in \mathbb{R}^{m \times p}$, $u \in \mathbb{R}^p$ and $v \in \mathbb{R}^m$."
SQUARE = r"Let $C, D \in \mathbb{R}^{m \times m}$ be invertible."
DEFINITE = r"Let $K \in \mathbb{R}^{m \times m}$ be symmetric positive definite."
SAMPLE = r"Let $z_1, \dots, z_m$ be independent, with $z_i \sim \mathcal{N}(a, s^2)$."

# What is known, the left side and sign, a true right side, and a false neighbour.
STEPS = {
    "polynomial": ("", "(a + b)^2 =", "a^2 + 2ab + b^2", "a^2 + ab + b^2"),
    "fractions": ("", r"\frac{1}{3} + \frac{1}{6} =", r"\frac{1}{2}", r"\frac{2}{9}"),
    "sign": (r"Let $t \in \mathbb{R}$.", r"\sqrt{(t + 1)^2 - 2t - 1} =", "|t|", "t"),
    "logarithm": ("Let $a, b > 0$.", r"\log(a^2 b) =", r"2 \log a + \log b", r"\log a + \log b"),
    "sum": ("", r"\sum_{j=1}^m (2j - 1) =", "m^2", "m^2 - 1"),
    "gradient": (ARRAYS, r"\nabla_u \|v - B u\|^2 =", "2 B^T (B u - v)", "2 B^T (B u + v)"),
    "inverse": (SQUARE, "(C D)^{-1} =", "D^{-1} C^{-1}", "C^{-1} D^{-1}"),
    "symmetric": (DEFINITE, r"\frac{\partial}{\partial K} \log \det K =", "K^{-1}", "2 K^{-1}"),
    "integral": ("Let $c > 0$.", r"\int_0^\infty t e^{-c t} \, dt =", "1 / c^2", "2 / c^2"),
    "limit": ("", r"\lim_{t \to 0} \frac{\sin 3t}{t} =", "3", "2"),
    "moment": (SAMPLE, r"\mathbb{E}[(\sum_{i=1}^m z_i)^2] =", "m s^2 + m^2 a^2", "m s^2 + m a^2"),
    "law": (r"Let $k \sim \mathrm{Bernoulli}(q)$.", r"\mathrm{Var}(k) =", "q (1 - q)", "q (1 + q)"),
    "inequality": (r"Let $a, b \in \mathbb{R}$.", r"(a + b)^2 \ge", "4ab", "5ab"),
}


def note(known, claim):
    return f"{known} Then\n\n$$\n{claim}\n$$\n"


@pytest.mark.parametrize("name", STEPS)
def test_a_true_step_is_replayed_and_its_neighbour_fails(run, name):
    known, left, true, false = STEPS[name]
    done = run(replay_script(text=note(known, f"{left} {true}")))
    assert (done.status, done.summary) == (0, "1 replayed, 0 failed, 0 skipped")
    done = run(replay_script(text=note(known, f"{left} {false}")))
    assert done.status == 1
    assert done.outcomes[-1].startswith("failed: the sides are")  # by SymPy's own finding


@pytest.mark.parametrize(
    "claim",
    [
        r"e^{-(t - a)^2} \propto e^{2 a t - t^2}",
        r"3 t + a = 0 \Rightarrow t = -a / 3",
    ],
)
def test_a_changed_side_is_not_replayed(run, claim):
    source = replay_script(text=note("As a function of $t$:", claim))
    assert run(source).summary == "1 replayed, 0 failed, 0 skipped"
    changed = source.replace("    right = ", "    right = t**2 + ", 1)
    assert run(changed).summary.startswith("0 replayed")


def test_an_unknown_density_has_marginals(run):
    known = "Let $U$ and $V$ be discrete random variables."
    source = replay_script(text=note(known, r"\sum_u p(u \mid v) p(v) = p(v)"))
    assert run(source).outcomes == ["replayed: symbolically"]
    assert run(source.replace("    right = ", "    right = 2*", 1)).summary.startswith("0 replayed")


def test_points_keep_the_roots_real(run):
    claim = r"\sqrt{z^2 (w^2 + 1)} = \sqrt{z} \sqrt{z} \sqrt{w^2 + 1}"
    done = run(replay_script(text=note("", claim)))
    assert (done.status, done.summary) == (0, "1 replayed, 0 failed, 0 skipped")


def test_a_fact_is_used(run):
    known = r"Let $w \in \mathbb{R}^m$ satisfy $\sum_{i=1}^m w_i = 1$."
    source = replay_script(text=note(known, r"\sum_{i=1}^m (w_i + 1) = m + 1"))
    assert run(source).status == 0
    assert run(source.replace("right, given)", "right, [])")).status == 1


def test_what_sympy_cannot_do_is_skipped_with_the_reason(run):
    done = run(replay_script(text=note(DEFINITE, "K^{1/2} K^{1/2} = K")))
    assert (done.status, done.outcomes) == (0, ["skipped: it takes a root of a matrix"])


def test_a_refuted_step_fails_even_if_sympy_cannot_tell(run):
    done = run(replay_script(text=note(DEFINITE, "K = K^{1/2} K^{1/2} = 2 K^{1/2} K^{1/2}")))
    assert done.outcomes[-1].startswith("failed: on derive's word alone")


def test_work_is_bounded(run):
    source = replay_script(text=note(SQUARE, "(C D)^{-1} = D^{-1} C^{-1}"))
    done = run(source.replace("CALLS = 500_000", "CALLS = 100"))
    assert done.outcomes == ["skipped: it is too much work for SymPy"]


def test_a_huge_number_is_not_computed(run):
    done = run(replay_script(text=note("", "x^{10^{12}} - x^{10^{12}} + 1 = 1")))
    assert done.outcomes == ["skipped: it is too large to be written out"]


def test_a_note_without_steps(run):
    assert run(replay_script(text="Only words.")) == (0, [], "0 replayed, 0 failed, 0 skipped")


def test_text_stays_text(run):
    claim = note("", '(a + b)^2 % """ \\\n = a^2 + 2ab + b^2')
    source = replay_script(text=claim, name='x\nraise OSError\r"""\x0c\u2028\x1b coding: rot13.md')
    assert run(source).summary == "1 replayed, 0 failed, 0 skipped"
    assert all(line.startswith("#") for line in source.splitlines() if "OSError" in line)
    assert "\x1b" not in source


def test_names_are_distinct_identifiers_that_hide_nothing():
    spellings = [
        r"\lambda",
        "total",
        "S",
        r"\gamma",
        "x",
        r"\mathbf{x}",
        "x'",
        "θ",
        '");exit(',
        "2",
    ]
    names = Names()
    found = [names[spelling] for spelling in spellings]
    assert found == [
        *("lambda_", "total_", "S_", "gamma_", "x", "x_", "x_prime", "theta", "exit", "x2")
    ]


def test_the_command_prints_a_script_that_needs_nothing_of_ours(tmp_path, capsys):
    (path := tmp_path / "random.md").write_text(note("", "(a + 1)^2 = a^2 + 2a + 1"))
    assert main(["replay", str(path)]) == 0
    source = capsys.readouterr().out
    nodes = list(ast.walk(ast.parse(source)))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"sympy", "numpy"}
    assert "# random.md, line 4, proved: (a + 1)^2 = a^2 + 2a + 1" in source
    done = subprocess.run([sys.executable, "-"], input=source, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "1 replayed, 0 failed, 0 skipped")


def test_a_missing_note_is_an_error(tmp_path, capsys):
    assert main(["replay", str(tmp_path / "absent.md")]) == 2
    assert "absent.md" in capsys.readouterr().err
