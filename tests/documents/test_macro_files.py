"""Which other files are read for their macros, and which never are."""

import pytest
from click.testing import CliRunner

import olsproof
from olsproof.cli import main
from olsproof.errors import UsageError
from verify.documents.files import read_bytes, read_file
from verify.documents.folder import MOST_BYTES

DEFINITION = "% ours\n\\parindent=0pt\n\\newcommand{\\thing}{H}\n"
USE = "\n$\\thing^2 = H$\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work" / "parts").mkdir(parents=True)
    for name in ("outside.tex", "work/defs.tex", "work/defs.sty", "work/parts/defs.tex"):
        (tmp_path / name).write_text(DEFINITION)
    return tmp_path / "work"


def summary(script):
    return [s.role if s.role == "omission" else s.guessed for s in script.statements]


def read(folder, line):
    (folder / "main.tex").write_text(line + USE)
    return summary(read_file(folder / "main.tex"))


@pytest.mark.parametrize(
    "line",
    [r"\input{defs}", r"\input defs", r"\include{parts/defs.tex}", r"\usepackage[final]{amsmath, defs}"],
)
def test_definitions_in_the_folder_leave_no_doubt(folder, line):
    assert read(folder, line) == [()]


@pytest.mark.parametrize("name", ["../outside", "link", "missing", "large", "{absolute}"])
def test_no_other_file_is_read(folder, name):
    (folder / "link.tex").symlink_to(folder.parent / "outside.tex")
    (folder / "large.tex").write_text(DEFINITION + " " * MOST_BYTES)
    name = name.format(absolute=folder.parent / "outside.tex")
    assert read(folder, rf"\input{{{name}}}") == ["omission", (r"\thing",)]


def test_a_file_in_memory_has_no_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert summary(read_bytes((r"\input{defs}" + USE).encode(), "main.tex")) == ["omission", (r"\thing",)]


@pytest.mark.parametrize("content", ["$H = I$", "H = I", r"\input{missing}"])
def test_a_file_with_work_of_its_own_is_not_passed_over(folder, content):
    (folder / "more.tex").write_text(DEFINITION + content)
    assert read(folder, r"\input{more}") == ["omission", ()]


def test_a_loop_of_files_ends(folder):
    (folder / "loop.tex").write_text(r"\input{loop}\input{main}" + DEFINITION)
    assert read(folder, r"\input{loop}") == [()]


def test_a_style_files_insides_are_left_alone(folder):
    (folder / "look.sty").write_text(r"\renewcommand{\small}{\@setfontsize\small}" + DEFINITION)
    assert read(folder, r"\usepackage{look}\small") == [()]


def test_macros_are_given_to_one_file_or_many(folder):
    path, macros = folder / "main.md", folder.parent / "outside.tex"
    path.write_text(USE)
    assert olsproof.check(path, macros=macros).verdict == "correct"
    assert olsproof.check([path], macros=[macros]).files[0].verdict == "correct"
    with pytest.raises(UsageError, match="cannot read the macros"):
        olsproof.check(path, macros="missing.tex")


def test_macros_are_given_to_standard_input(folder):
    result = CliRunner().invoke(main, ["check", "-", "--macros", str(folder / "defs.tex")], input=USE)
    assert result.exit_code == 0, result.output
