"""Setting and marking the example sheet, through the command, for classes of two sizes.

The keys stand in for the submissions, and code is not run. There is no peer that does this job.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = [sys.executable, "-c", "from olsproof.cli import main; main()"]


def timed(folder: Path, arguments: str, status: int) -> float:
    start = time.perf_counter()
    done = subprocess.run([*COMMAND, *arguments.split()], cwd=folder, capture_output=True, text=True)
    if done.returncode != status:
        raise SystemExit(done.stdout + done.stderr)
    return time.perf_counter() - start


def main() -> None:
    example = subprocess.run([*COMMAND, "assign", "--example"], capture_output=True, check=True).stdout
    print(f"{'students':>8} {'assign':>8} {'mark':>8}")
    for students in (10, 200):
        with TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "sheet.toml").write_bytes(example)
            (folder / "roster.csv").write_text("id\n" + "".join(f"{1000 + k}\n" for k in range(students)))
            setting = timed(folder, "assign sheet.toml --roster roster.csv -o out", status=0)
            marking = timed(folder, "mark sheet.toml out/keys --roster roster.csv -o marks", status=3)
        print(f"{students:>8} {setting:>6.1f} s {marking:>6.1f} s")


if __name__ == "__main__":
    main()
