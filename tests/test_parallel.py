"""Work on all cores, however the platform starts its processes."""

import multiprocessing
import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, sys
from olsproof.parallel import on_all_cores
multiprocessing.set_start_method(sys.argv[1], force=True)
print("started")
print(list(on_all_cores(abs, range(-12, 0))))
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_script_with_no_main_guard_runs_once(tmp_path, method):
    script = tmp_path / "lecturer.py"
    script.write_text(SCRIPT, encoding="utf-8")
    done = subprocess.run([sys.executable, script, method], capture_output=True, text=True, timeout=60)
    assert (done.stdout.splitlines(), done.stderr) == (["started", str(list(range(12, 0, -1)))], "")
