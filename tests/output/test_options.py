import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from olsproof.cli import Verbs, shared
from olsproof.document.model import Document, Paragraph
from olsproof.result import Result, Status


@dataclass(frozen=True)
class Echo(Result):
    word: str

    def document(self):
        if self.word == "crash":
            raise RuntimeError("cannot render")
        return Document("Echo", (Paragraph(self.word),))

    def to_dict(self):
        return {"word": self.word}

    @property
    def exit_status(self):
        return Status.__members__.get(self.word, Status.FINE)


@click.command()
@click.argument("words", nargs=-1)
@shared.context_options
@shared.output_options
def echo(words, context, output):
    results = [Echo(word) for word in (*words, *context)]
    output.emit(results[0] if len(results) == 1 else results)


class Group(Verbs):
    def get_command(self, ctx, cmd_name):
        return echo


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, charset="utf-8"):
    return CliRunner(charset=charset).invoke(Group(), ["echo", *arguments])


def test_json_is_a_dict_for_one_result_and_a_list_for_several():
    assert json.loads(run("a", "--json").stdout) == {"word": "a"}
    assert json.loads(run("a", "b", "--json").stdout) == [{"word": "a"}, {"word": "b"}]


def test_wrong_outranks_review():
    assert [run("REVIEW", word).exit_code for word in ("FINE", "WRONG")] == [3, 1]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.md", "# Echo"),
        ("a.TEX", "\\doc"),
        ("a.html", "<!doc"),
        ("a.json", '{\n  "word'),
        ("a.txt", "Echo"),
    ],
)
def test_the_extension_chooses_the_format(name, start):
    assert run("β", "-o", name).output == ""
    assert Path(name).read_text("utf-8").startswith(start)
    Echo("β").save("b" + name)
    assert Path("b" + name).read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "a.pdf"], "pdflatex"),
        (["-o", "a"], ".html"),
        (["-o", "nowhere/a.md"], "no folder nowhere"),
        (["--json", "--to", "md"], "not both"),
    ],
)
def test_bad_usage_names_its_cause(arguments, cause):
    result = run("a", *arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("arguments", [["crash"], ["./work.md"], ["--with-file", "work.md"]])
def test_a_file_survives_a_failure_and_being_the_input(arguments):
    Path("work.md").write_text("precious")
    assert run(*arguments, "-o", "work.md").exit_code != 0
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


def test_context_comes_from_files_then_options():
    Path("context.txt").write_bytes("\ufefflet A = H\r\n\r\n# a comment\r\nlet c: scalar\r\n".encode())
    result = run("--with", "assume no intercept", "--with-file", "context.txt", "--json")
    assert [each["word"] for each in json.loads(result.stdout)] == [
        "let A = H",
        "let c: scalar",
        "assume no intercept",
    ]


def test_a_windows_code_page_loses_nothing():
    assert "betahat <= 1" in run("β̂ ≤ 1", charset="cp1252").stdout
    assert json.loads(run("β̂", "--json", charset="cp1252").stdout) == {"word": "β̂"}
    assert "β̂" in run("β̂", "--to", "md", charset="cp1252").stdout_bytes.decode("utf-8")


def on_a_terminal(script, **environment):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    subprocess.run([sys.executable, "-c", script], stdout=theirs, stderr=theirs, env=environment, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_colour_is_for_terminals_that_want_it():
    script = "from olsproof.cli.shared import *; Output('text', None)._write(Document('Title', ()))"
    assert "\x1b[1m" in on_a_terminal(script)
    assert "\x1b" not in on_a_terminal(script, NO_COLOR="1")
    assert "\x1b" not in run("a").stdout


def test_progress_shows_only_on_a_terminal_and_when_slow(capsys, monkeypatch):
    script = "from olsproof.cli import shared; shared.PATIENCE = {}"
    script += "; print(sum(shared.progress(range(5), 'adding')))"
    assert on_a_terminal(script.format(60)).strip() == "10"
    slow = on_a_terminal(script.format(-1))
    assert "adding" in slow
    assert slow.strip().endswith("10")
    monkeypatch.setattr(shared, "PATIENCE", -1)
    assert list(shared.progress(range(3), "adding")) == [0, 1, 2]
    assert capsys.readouterr().err == ""


def test_help_and_text_output_load_no_heavy_library():
    script = (
        "import sys, olsproof.cli; olsproof.cli.main(['--help'], standalone_mode=False);"
        "heavy = {'sympy', 'numpy', 'pandas', 'mpmath', 'flint', 'matplotlib', 'rich', 'jinja2', 'lark'};"
        "sys.exit(' '.join(heavy & set(sys.modules)) or None)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
