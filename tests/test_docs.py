"""Run what the README and the manual tell a reader to type.

Blocks marked `sh` or `python` are run, page by page, in a copy of the examples. The set-up
commands, which make an environment, are run by `.ci/run`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from derive.project.settings import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPTS = Path(sys.executable).parent

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the commands are for a POSIX shell")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line.replace(".venv/bin/", "") for line in lines if line and "-m venv" not in line]


def run(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    for folder in ("examples", "reports", "benchmarks"):
        shutil.copytree(ROOT / folder, tmp_path / "work" / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DERIVE_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_shell_commands(page):
    for command in commands(page):
        if "--pdf" in command and not shutil.which("pdflatex"):
            continue
        done = run(command)
        allowed = (0, 1) if re.match("derive (check|fix)|pytest --derive", command) else (0,)
        assert done.returncode in allowed, f"{command}\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples(page):
    names = {}
    for block in blocks(page, "python"):
        if "import derive" in block or names:
            exec(block, names)
    for name, test in names.items():
        if name.startswith("test_"):
            test()


def test_every_setting_is_documented():
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    table = page.split("## Settings")[1].split("\n## ")[0]
    assert re.findall(r"^\| `([\w-]+)` \|", table, re.M) == list(KEYS)


RIGHT = "Let $a$ be a real number. Then\n\n$$(a + 1)^2 = a^2 + 2a + 1$$\n"


def commit(folder):
    git = f"git -C {folder} -c user.name=test -c user.email=test@example.org"
    assert run(f"{git} init -q && {git} add . && {git} commit -qm Start").returncode == 0
    return run(f"{git} rev-parse HEAD").stdout.strip()


def assert_only_new_slips_fail(command):
    note = Path("notes/a.md")
    assert (clean := run(command)).returncode == 0, clean.stdout + clean.stderr
    note.write_text(RIGHT.replace("2a", "3a"))
    assert (slip := run(command)).returncode == 1
    assert "error[false-step]" in slip.stdout
    run("derive check --update-baseline")
    assert run(command).returncode == 0


@pytest.fixture
def book(tmp_path, monkeypatch):
    (tmp_path / "book/notes").mkdir(parents=True)
    (tmp_path / "book/notes/a.md").write_text(RIGHT)
    monkeypatch.chdir(tmp_path / "book")


def test_a_new_user_sets_up_pytest(book):
    assert_only_new_slips_fail("pytest --derive notes/")
    assert run("pytest notes/").returncode == pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.mark.skipif(not os.environ.get("CI"), reason="installs derive afresh; set CI=1 to run it")
def test_a_new_user_sets_up_pre_commit(book, tmp_path, monkeypatch):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "derive", source / "derive", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, source)
    recipe = blocks(ROOT / "docs/ci.md", "yaml")[0]
    recipe = recipe.replace("DERIVE_URL", source.as_uri()).replace("DERIVE_COMMIT", commit(source))
    Path(".pre-commit-config.yaml").write_text(recipe)
    commit(".")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    assert_only_new_slips_fail("pre-commit run --all-files")
