"""The language server as a process, with a client of our own and with Neovim."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.workspace import TextDocument

from derive.notes import note_from_text
from derive.project.fixing import apply_edits
from derive.render.findings import Findings
from derive.results import Edit, FileResult, Step
from derive.server.view import View

RIGHT = "Let $a$ and $b$ be real numbers. Then\n\n$$(a - b)^2 = a^2 - 2ab + b^2$$\n"
WRONG = RIGHT.replace("2ab", "3ab")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")


class Client:
    def __init__(self, process, encoding):
        self.process, self.version = process, 0
        capabilities = {"general": {"positionEncodings": [encoding]}}
        self.ask("initialize", capabilities=capabilities)

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        header = b"".join(iter(lambda: self.process.stdout.readline().strip(), b""))
        return json.loads(self.process.stdout.read(int(re.search(rb"Length: (\d+)", header)[1])))

    def ask(self, method, **params):
        self.send(method, params or None, id=1)
        return next(reply for reply in iter(self.receive, None) if "id" in reply)["result"]

    def open(self, name, text):
        document = {**self.document(name), "languageId": "markdown", "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})

    def change(self, name, text):
        params = {"textDocument": self.document(name), "contentChanges": [{"text": text}]}
        self.send("textDocument/didChange", params)

    def document(self, name):
        self.version += 1
        uri = name if ":" in name else Path(name).absolute().as_uri()
        return {"uri": uri, "version": self.version}

    def diagnostics(self, name):
        published = (message["params"] for message in iter(self.receive, None))
        return next(params for params in published if params["uri"].endswith(name))["diagnostics"]


@pytest.fixture
def start():
    clients = []

    def start(encoding="utf-16"):
        command = [sys.executable, "-m", "derive", "server"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        clients.append(Client(process, encoding))
        return clients[-1]

    yield start
    for client in clients:
        client.ask("shutdown")
        client.send("exit", None)
        client.process.communicate()  # the pipe closes when the last worker has ended
        assert client.process.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_are_in_the_client_s_encoding(start, encoding):
    text = "\ufeff😀 é " + WRONG.replace("\n\n", "\f ")
    client = start(encoding)
    client.open("a.md", text)
    (found,) = client.diagnostics("a.md")
    before = text[: text.index("=")].encode(encoding.replace("16", "16-le").replace("32", "32-le"))
    units = len(before) * 8 // int(encoding[4:])
    assert (found["code"], found["range"]["start"]) == (
        "false-step",
        {"line": 0, "character": units},
    )


def test_a_session(start):
    client = start()
    client.open("untitled:One", WRONG)
    assert [found["severity"] for found in client.diagnostics("One")] == [1]
    client.change("untitled:One", RIGHT + "\n$$a")
    (unclosed,) = client.diagnostics("One")
    assert (unclosed["severity"], unclosed["range"]["start"]["line"]) == (2, 4)
    at = {"textDocument": {"uri": "untitled:One"}, "position": {"line": 2, "character": 15}}
    assert client.ask("textDocument/hover", **at)["contents"]["value"].startswith("proved: ")
    Path("derive.toml").write_text("strict = 1")
    client.send("textDocument/didSave", {"textDocument": {"uri": "untitled:One"}})
    assert "`strict` must be" in client.diagnostics("One")[0]["message"]
    client.send("textDocument/didClose", {"textDocument": {"uri": "untitled:One"}})
    assert client.diagnostics("One") == []


def test_a_chapter_follows_the_unsaved_text_of_its_book(start):
    root = r"\def\two{2}\begin{document}\input{one}\end{document}"
    Path("main.tex").write_text(root)
    Path("one.tex").write_text("")
    client = start()
    client.open("one.tex", RIGHT.replace("2ab", r"\two ab"))
    assert client.diagnostics("one.tex") == []
    client.open("main.tex", root.replace("{2}", "{3}"))
    assert [found["code"] for found in client.diagnostics("one.tex")] == ["false-step"]


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_an_edit_ends_a_stale_check(start):
    os.mkfifo("slow.sty")
    Path("derive.toml").write_text('macros = ["slow.sty"]')
    client = start()
    client.open("a.md", RIGHT)
    with open("slow.sty", "w"):  # the check has begun, and waits for what we never write
        Path("derive.toml").unlink()
        client.change("a.md", WRONG)
        assert len(client.diagnostics("a.md")) == 1


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", "So\n$$\nu = v\n$$", "So\n<!-- SAID -->\n$$\nu = v\n$$"),
        ("a.md", "> - $$u = v$$", "> - <!-- SAID -->\n>   $$u = v$$"),
        ("a.md", "> ```math\n> u = v\n> ```", "> <!-- SAID -->\n> ```math\n> u = v\n> ```"),
        ("a.md", "| $w$ | $u = v$ |", "| $w$ | <!-- SAID --> $u = v$ |"),
        ("a.tex", r"  So \[ u = v \]", "  So % SAID\n  \\[ u = v \\]"),
        ("a.tex", r"\def\b{\[}\b u = v \]", "\\def\\b{\\[}% SAID\n\\b u = v \\]"),
    ],
)
def test_a_comment_goes_just_before_the_formula(name, before, after):
    note = note_from_text(before, name)
    place = note.place(note.text.index("="), note.text.index("v") + 1).region
    step = Step(*vars(place).values(), "unchecked", "u", "=", "v", "is it?", suspect=True)
    findings = Findings((FileResult(name, (replace(step, answer="$u > 0$"),)),), {})
    view = View(TextDocument("file:///a", before), name, findings, {name: before})
    actions = view.actions(lsp.Range(lsp.Position(0, 0), lsp.Position(9, 0)))
    kind = note.blocks[max(note.openings)].kind
    comments = ["derive: assume $u > 0$", *["derive: skip"] * (kind == "display")]
    for action, said in zip(actions, comments, strict=True):
        (change,) = action.edit.changes["file:///a"]
        at = change.range.start.line + 1, change.range.start.character + 1
        edited = apply_edits(before, [Edit(*at, *at, change.new_text)])
        assert edited == after.replace("SAID", said)
        *_, remark, formula = [b for b in note_from_text(edited, name).blocks if b.kind != "break"]
        assert (remark.kind, formula.kind) == ("comment", kind)


NEOVIM = """
vim.lsp.start = vim.lsp.start or function(config)  -- Debian 12 has version 0.7
  vim.lsp.buf_attach_client(0, vim.lsp.start_client(config))
end
dofile("init.lua")

local function count_becomes(count)
  assert(vim.wait(300000, function() return #vim.diagnostic.get(0) == count end, 20))
end
local function ask(method, params)
  return vim.lsp.buf_request_sync(0, method, params, 300000)[1].result
end

vim.cmd("edit a.md")
vim.api.nvim_buf_set_lines(0, 2, 3, true, { "$$(a - b)^2 = a^2 - 3ab + b^2$$" })
count_becomes(1)
local document, at = { uri = vim.uri_from_bufnr(0) }, { line = 2, character = 15 }
io.write(ask("textDocument/hover", { textDocument = document, position = at }).contents.value)
local actions = ask("textDocument/codeAction", {
  textDocument = document, range = { start = at, ["end"] = at }, context = { diagnostics = {} },
})
vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-16")
count_becomes(0)
vim.cmd("write mended.md | quitall!")
"""


@pytest.mark.skipif(not (shutil.which("nvim") or os.environ.get("CI")), reason="needs Neovim")
def test_neovim_shows_a_slip_as_it_is_typed_and_mends_it(monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/editors.md").read_text("utf-8")
    Path("init.lua").write_text(re.search(r"(?s)```lua\n(.*?)```", manual)[1])
    Path("session.lua").write_text(NEOVIM)
    Path("a.md").write_text(RIGHT)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for kind in ("CACHE", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", os.path.abspath("neovim"))
    command = ["nvim", "--headless", "--clean", "-n", "-c", "luafile session.lua", "-c", "cquit!"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stdout.partition(":")[0]) == (0, "refuted"), done.stderr
    assert Path("mended.md").read_text() == RIGHT
