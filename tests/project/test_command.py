"""The command and the Python interface, with the real judge."""

import io
import json
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import derive as library

START = "Let $a$ and $b$ be real numbers. Then\n\n"
RIGHT = START + "$$(a - b)^2 = a^2 - 2ab + b^2$$\n"
WRONG = START + "$$(a - b)^2 = a^2 + 2ab + b^2$$\n"
UNREADABLE = START + "$$(a + b)^2 = a + 2 \\nosuchcommand{a}$$\n"
COMMAND = [sys.executable, "-m", "derive"]


@pytest.mark.parametrize(
    ("note", "flags", "status"),
    [
        (RIGHT, "", 0),
        (WRONG, "", 1),
        ("", "--strict", 0),
        (UNREADABLE, "", 0),
        (UNREADABLE, "--strict", 1),
        (UNREADABLE, "--min-checked 50", 1),
    ],
)
def test_exit_status(write, derive, note, flags, status):
    write({"a.md": note})
    assert derive(f"check a.md {flags}")[0] == status


def test_an_unreadable_file_does_not_stop_the_others(write, derive):
    write({"a.md": WRONG})
    status, printed = derive("check gone.md a.md")
    assert status == 2
    assert "error: gone.md: No such file or directory\n" in printed
    assert "error[false-step]" in printed


def test_flags_win_over_settings(write, derive):
    write({"a.md": UNREADABLE, "derive.toml": "strict = true"})
    assert (derive("check")[0], derive("check --no-strict")[0]) == (1, 0)


def test_standard_input(derive, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"% $1 = 2$\n{WRONG}".encode())))
    status, printed = derive("check - --stdin-filename x.tex --format json")
    (file,) = json.loads(printed)["files"]
    assert (status, file["path"], file["steps"][-1]["line"]) == (1, "x.tex", 4)


def test_colour_follows_the_environment(write, derive, monkeypatch):
    write({"a.md": WRONG})
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in derive("check")[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in derive("check")[1]


def test_an_included_file_is_reported_once(write):
    write({"main.tex": r"\begin{document}\input{ch}\end{document}", "ch.tex": WRONG})
    result = library.check("ch.tex", "main.tex")
    assert [file.path for file in result.files] == ["main.tex", "ch.tex"]
    assert result.counts["refuted"] == 1


def test_a_baseline_excuses_only_what_it_lists(write, derive):
    write({"a.md": WRONG, "b.md": WRONG})
    assert derive("check -j 1 --update-baseline")[0] == 0
    assert derive("check a.md --update-baseline")[0] == 0
    write({"a.md": "# Moved down\n\n" + WRONG.replace(" + ", "+")})
    assert derive("check -j 1")[0] == 0
    write({"a.md": f"{WRONG}\n# Again\n\n{WRONG}"})
    assert derive("check a.md")[0] == 1


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2}', '{"version": 1, "files": 3}'])
def test_an_unusable_baseline_is_an_error(write, derive, content):
    write({"derive-baseline.json": content})
    status, printed = derive("check")
    assert (status, "--update-baseline" in printed) == (2, True)


def test_the_cache_gives_the_same_steps_without_judging(write, monkeypatch):
    write({"a.md": WRONG})
    first = library.check("a.md")
    monkeypatch.setattr("derive.judge.rule_on", lambda note: [])
    assert library.check("a.md").steps == first.steps != []
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")
    assert library.check("a.md").steps == []


def test_the_cache_follows_macros_and_survives_damage(write):
    write({"derive.toml": 'macros = ["m.sty"]', "m.sty": r"\def\two{2}"})
    write({"a.md": RIGHT.replace("2ab", r"\two ab")})
    assert library.check("a.md").counts["proved"] == 1
    write({"m.sty": r"\def\two{3}"})
    assert library.check("a.md").counts["refuted"] == 1
    (entry,) = Path("../cache").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"refuted", b"proved"))
    assert library.check("a.md").counts["refuted"] == 1


def test_a_cached_run_loads_no_engine(write):
    write({"a.md": RIGHT})
    library.check("a.md")
    script = "import sys, derive; derive.check('a.md'); print({'numpy', 'sympy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_number_of_jobs_changes_nothing(write, monkeypatch):
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")
    write({"a.md": WRONG, "b.md": RIGHT, "c.md": UNREADABLE})
    alone = subprocess.run([*COMMAND, "check", "-v", "-j", "1"], capture_output=True)
    shared = subprocess.run([*COMMAND, "check", "-v", "-j", "3"], capture_output=True)
    assert alone.stdout == shared.stdout != b""


def test_a_fault_in_one_note_is_reported_as_ours(write, derive, monkeypatch):
    write({"a.md": RIGHT})
    monkeypatch.setattr("derive.judge.rule_on", lambda note: {}["key"])
    assert derive("check") == (
        2,
        "error: a.md: not checked; this is a bug in derive: KeyError('key')\n",
    )


def test_a_closed_pipe_ends_quietly(write):
    write({"a.md": ""})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize(
    "edit",
    [{"a.md": WRONG}, {"conf.py": r"macros = {'two': '{3}'}"}, {"own.defs": r"\def\two{3}"}],
    ids=lambda edit: next(iter(edit)),
)
def test_watch_checks_again_and_ends_quietly_on_ctrl_c(write, edit):
    write({"a.md": RIGHT.replace("2ab", r"\two ab"), "own.defs": r"\def\two{2}"})
    write({"derive.toml": 'macros = ["own.defs"]'})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "check", "--watch"], **pipes) as process:
        try:
            assert process.stderr.readline().startswith("Watching")
            write(edit)
            assert process.stderr.readline().startswith("Watching")
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, "Traceback" in err) == (130, False)
    assert out.index("0 refuted") < out.index("1 refuted")


def test_fix_mends_a_slip(write, derive):
    write({"a.md": RIGHT.replace("2ab", "3ab").replace("\n", "\r\n")})
    assert derive("fix --unsafe a.md")[0] == 0
    assert Path("a.md").read_bytes() == RIGHT.replace("\n", "\r\n").encode()


def test_text_is_checked_and_renders_itself():
    result = library.check(text=WRONG)
    assert (result.ok, result.steps[-1].verdict) == (False, "refuted")
    assert "error[false-step]" in str(result)
    assert "refuted</strong>" in result._repr_html_()


def test_an_unreadable_file_raises():
    with pytest.raises(library.NoteError, match=r"gone\.md"):
        library.check("gone.md")


MATRICES = r"A, B \in \mathbb{R}^{d \times d}"


def test_assert_holds():
    library.assert_holds(r"\operatorname{tr}(AB) = \operatorname{tr}(BA)", given=MATRICES)
    library.assert_holds(r"\sqrt{x^2} = x", given=["Let $x$ be positive."])


@pytest.mark.parametrize("claim", ["AB = BA", r"A + B = \nosuchcommand", "A + B", "C = AB"])
def test_assert_holds_fails_on_anything_else(claim):
    with pytest.raises(AssertionError):
        library.assert_holds(claim, given=MATRICES)


def test_solve(write, derive):
    model = "Let $a$ be real, and $J(t) = t^2 - 2at$.\n\n<!-- derive: minimize $J$ over $t$ -->\n"
    write({"a.md": model, "b.md": model.replace("$J$ ", "$K$ ")})
    assert library.solve("a.md").results["t"].evaluate({"a": 3}) == 3
    assert derive("solve a.md")[0] == 0
    status, printed = derive("solve b.md")
    assert (status, "b.md:3" in printed) == (2, True)


STUCK_JUDGE = """
import multiprocessing, os, sys, threading, types
from derive.cli import main

def judge(note):
    os.write(1, b"busy\\n")
    threading.Event().wait()

multiprocessing.set_start_method("fork")
sys.modules["derive.judge"] = types.SimpleNamespace(rule_on=judge, forget=lambda: None)
sys.exit(main(["check", "--jobs", "2"]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks and sends signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_worker_outlives_the_command(write, name, status):
    write({"a.md": RIGHT, "b.md": WRONG, "c.md": UNREADABLE})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STUCK_JUDGE], **pipes) as process:
        assert process.stdout.readline() == process.stdout.readline() == b"busy\n"
        process.send_signal(getattr(signal, name))
        assert process.communicate() == (b"", b"")  # the pipes close when the last worker ends
    assert process.returncode == status


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written_is_an_error(write, redirection):
    write({"a.md": ""})
    shell = ["sh", "-c", f'"$@" {redirection}', "sh"]
    done = subprocess.run([*shell, *COMMAND, "check"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("error: cannot write the output: ")


FRAIL_JUDGE = """
import multiprocessing, os, signal, sys, types
from derive.cli import main

def judge(note):
    if "always" in note.text or ("once" in note.text and not os.path.exists("died")):
        open("died" if "once" in note.text else "tried", "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return []

multiprocessing.set_start_method("fork")
sys.modules["derive.judge"] = types.SimpleNamespace(rule_on=judge, forget=lambda: None)
sys.exit(main(["check", "--jobs", "2", "--format", "json"]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks and sends signals")
def test_a_killed_worker_loses_no_other_note(write):
    others = ["b.md", "c.md", "once.md", "p.md", "q.md"]
    write({name: name for name in ["always.md", *others]})
    done = subprocess.run([sys.executable, "-c", FRAIL_JUDGE], capture_output=True, text=True)
    assert [file["path"] for file in json.loads(done.stdout)["files"]] == others
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "always.md: not checked; the process that judged it was killed" in done.stderr


UNGUARDED = """
import multiprocessing, sys, derive
multiprocessing.set_start_method(sys.argv[1], force=True)
print("started")
print(derive.check("a.md", "b.md", jobs=2).counts["proved"])
"""


@pytest.mark.parametrize("method", sorted(set(multiprocessing.get_all_start_methods()) - {"fork"}))
def test_a_script_needs_no_main_guard(write, method):
    write({"a.md": RIGHT, "b.md": f"{RIGHT} Again.", "script.py": UNGUARDED})
    done = subprocess.run([sys.executable, "script.py", method], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\n2\n", "")


@pytest.mark.parametrize(
    ("name", "comment"), [("a.md", "<!-- derive: skipp -->"), ("a.tex", "% derive: skipp")]
)
def test_a_mistyped_comment_gets_a_warning(write, derive, name, comment):
    write({name: f"{comment.replace('skipp', 'on')}\n{comment}\n"})
    status, printed = derive("check")
    assert (status, printed.count("warning")) == (0, 1)
    assert f"warning: {name}:2: `derive: skipp` does nothing" in printed


def test_an_update_keeps_what_a_strict_run_recorded(write, derive):
    write({"a.md": UNREADABLE})
    derive("check --strict --update-baseline")
    derive("check --update-baseline")
    assert derive("check --strict")[0] == 0
    write({"a.md": RIGHT})
    derive("check --update-baseline")
    assert json.loads(Path("derive-baseline.json").read_text())["files"] == {}


SPELLED = (
    r"\def\w{W} Let $\epsilon$ and $\w$ be real. Then $$(\epsilon - \w)^2 = \epsilon^2 + \w^2$$"
)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (r"\epsilon", r"\varepsilon", 0),
        (r"(\epsilon - \w)^2", r"\left( \epsilon-\w \right)^{2}", 0),
        ("{W}", r"{\omega}", 0),
        (r"+ \w^2", r"+ \w^3", 1),
        (r"+ \w^2", r"- \w^2", 1),
    ],
)
def test_a_baseline_survives_a_change_of_spelling(write, derive, old, new, status):
    write({"a.md": SPELLED})
    assert (derive("check")[0], derive("check --update-baseline")[0]) == (1, 0)
    write({"a.md": SPELLED.replace(old, new)})
    assert derive("check")[0] == status


def test_a_baseline_without_typed_formulas_still_works(write, derive):
    entry = {"verdict": "refuted", "step": r"(\epsilon - W)^2 = \epsilon^2 + W^2"}
    write({"derive-baseline.json": json.dumps({"version": 1, "files": {"a.md": [entry]}})})
    write({"a.md": SPELLED.replace("epsilon", "varepsilon").replace("{W}", r"{\mathit{W}}")})
    assert derive("check")[0] == 0
