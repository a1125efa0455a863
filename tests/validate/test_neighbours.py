"""Users' own modules that are named like our packages."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import olsproof

from .test_targets import FEW, QR

COMMAND = "import sys; sys.argv[0] = 'olsproof'; from olsproof.cli import main; main()"
SLOPE = "import olsproof\nprint(olsproof.fit_arrays([[1], [1]], [1, 2]).exact('coef')[0])"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=120)


@pytest.mark.parametrize(
    "file", ["numeric.py", "verify.py", "derive.py", "signal.py", "verify/__init__.py", "numeric/fit.py"]
)
def test_code_imports_its_own_module(file):
    Path("work", file).parent.mkdir(parents=True)
    Path("work", file).write_text(QR)
    module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    Path("work/ols.py").write_text(f"def fit(X, y):\n    from {module} import qr\n    return qr(X, y)")
    assert olsproof.validate("work/ols.py:fit", suite=FEW).verdict == "accurate"


@pytest.mark.parametrize("target", ["verify.py:qr", "verify:qr"])
def test_the_code_itself_may_have_such_a_name(target):
    Path("verify.py").write_text(QR)
    assert olsproof.validate(target, suite=FEW).verdict == "accurate"


def test_code_may_use_olsproof():
    Path("ols.py").write_text("import olsproof\nfit = lambda X, y: olsproof.fit_arrays(X, y).floats('coef')")
    assert olsproof.validate("ols.py:fit", suite=FEW).verdict == "accurate"


def test_the_command_works_with_such_files_on_the_path():
    for name in ("numeric", "verify", "derive"):
        Path(f"{name}.py").write_text(QR)
    Path("ols.py").write_text("from numeric import qr\nfrom verify import qr as fit")
    arguments = ["validate", "ols.py:fit", "--suite", "none", "--data", "mtcars"]
    done = python("-c", COMMAND, *arguments, PYTHONPATH=str(Path.cwd()))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("numeric", SLOPE),
        ("numeric", f"import numeric\n{SLOPE}"),
        ("verify", "from olsproof.testing import assert_ols"),
        ("derive", "from olsproof.errors import DataError"),
    ],
)
def test_a_script_is_told_which_file_clashes(name, script):
    Path(f"{name}.py").touch()
    Path("script.py").write_text(script)
    last_line = python("script.py").stderr.splitlines()[-1]
    assert last_line.startswith(f"ImportError: {Path(f'{name}.py').resolve()} hides")


def test_the_script_itself_may_have_such_a_name():
    Path("numeric.py").write_text(SLOPE)
    assert python("numeric.py").stdout == "3/2\n"
