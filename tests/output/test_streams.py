"""The command, when a standard stream is closed, full or no longer read."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses a POSIX shell")
COMMAND = [sys.executable, "-c", "from olsproof.cli import main; main()"]
FALSE_CLAIM = ("prove", "tr(H) = n")


def run(redirection, *arguments, **options):
    words = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *arguments]
    done = subprocess.run(words, stderr=subprocess.PIPE, text=True, timeout=120, **options)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("redirection", "arguments", "status"),
    [
        (">&-", FALSE_CLAIM, 1),
        (">&-", ("fit", "cars", "--json"), 0),
        (">&-", ("--help",), 0),
        (">&- 2>&-", ("fit", "absent.csv", "y ~ x"), 2),
    ],
)
def test_closed_output_leaves_the_status_alone(redirection, arguments, status):
    assert run(redirection, *arguments) == (status, "")


def test_a_file_is_written_with_every_stream_closed(tmp_path):
    assert run("<&- >&- 2>&-", "fit", "cars", "-o", tmp_path / "fit.txt") == (0, "")
    assert "speed" in (tmp_path / "fit.txt").read_text(encoding="utf-8")


def test_closed_input_is_named():
    assert run("<&-", "check", "-") == (2, "Error: standard input is closed; name a file instead\n")


def test_a_reader_that_has_gone_leaves_the_status_alone():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        assert run("", "fit", "cars", stdout=pipe) == (0, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", [("fit", "cars", "--json"), ("--help",)])
def test_a_full_disk_is_named(arguments):
    status, message = run(">/dev/full", *arguments)
    assert (status, message.count("\n")) == (2, 1)
    assert "No space left" in message
