import random
import shutil
import subprocess
from pathlib import Path

import pytest

from derive import ProjectError
from derive.project.search import find_notes
from derive.project.settings import settings_for


def found(*paths):
    return [Path(path).as_posix() for path in find_notes(paths, settings_for("."))]


def test_folders_are_searched_as_git_would(write):
    names = "a.md b.TEX c.txt d.Rmd .hidden/e.md node_modules/f.md out/g.md in/draft.md in/keep.md"
    write(dict.fromkeys([*names.split(), "in/deep/draft.md", ".git/HEAD"], ""))
    write({".gitignore": "out/\ndraft.md\nkeep.md", "in/.gitignore": "!keep.md"})
    assert found(".") == ["a.md", "b.TEX", "d.Rmd", "in/keep.md"]
    assert found("in/deep") == []
    assert found("c.txt", "in/draft.md", "./c.txt") == ["c.txt", "in/draft.md"]


def test_exclude_applies_to_named_files_too(write):
    write({"derive.toml": 'exclude = ["old/"]', "old/a.md": "", "b.md": ""})
    assert found(".") == found("old/a.md", "b.md") == ["b.md"]


def test_links_that_leave_the_project_are_not_followed(write):
    write({"../outside/a.md": ""})
    Path("file.md").symlink_to("../outside/a.md")
    Path("folder").symlink_to("../outside")
    assert found(".") == []


def test_the_nearest_settings_win(write, project):
    write({"pyproject.toml": "[tool.derive]\nstrict = true", "a/pyproject.toml": "[project]"})
    write({"b/derive.toml": "\ufeffmin-checked = 40\r\n"})
    assert (settings_for("a/x.md").root, settings_for("a/x.md").strict) == (project, True)
    assert (settings_for("b/x.md").min_checked, settings_for("b/x.md").strict) == (40, False)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("stricter = true", "unknown setting `stricter`"),
        ("strict = 1", "`strict` must be true or false"),
        ('exclude = "a"', "must be a list"),
        ("min-checked = 101", "from 0 to 100"),
        ("strict = yes", "line 1"),
        ('macros = ["../m.tex"]', "outside the project"),
    ],
)
def test_bad_settings(write, text, complaint):
    write({"derive.toml": text})
    with pytest.raises(ProjectError, match=complaint):
        settings_for(".").macro_texts()


NAMES = ["a.md", "b.md", "x y.md", "#c.md", "d/a.md", "d/e/b.md", "d/e/a1.md", "e/a.md", "b/d/a.md"]
LINES = r"""* !*/ !*.md *.md d d/ /d !d !d/ d/* d/** **/e e/ !e/a.md d/**/b.md /a.md !a.md a* ?.md
    [ab].md [!a].md [^b].md [y-c].md a[[:digit:]].md d\e\ \#c.md #c.md [a ** */ /* !/d/e / !
    d/e/ */a.md"""


@pytest.mark.skipif(not shutil.which("git"), reason="asks git")
def test_any_gitignore_hides_what_it_hides_from_git(write):
    write(dict.fromkeys(NAMES, ""))
    subprocess.run(["git", "init", "-q"], check=True)
    lines, chance = [*LINES.split(), "x\\ y.md  ", "b.md "], random.Random(1)
    cases = [[["*", "!*/", "!*.md"], []], *([[line], []] for line in lines)]
    cases += [[chance.sample(lines, 3), chance.sample(lines, 1)] for _ in range(100)]
    for outer, inner in cases:
        write({".gitignore": "\n".join(outer), "d/.gitignore": "\r\n".join(inner)})
        listed = subprocess.check_output(
            ["git", "ls-files", "-oz", "--exclude-per-directory=.gitignore", "*.md"], text=True
        )
        assert sorted(found(".")) == listed.split("\0")[:-1], (outer, inner)
