"""Time the whole validate command. With --seeds N, also count false alarms for Householder QR."""

import argparse
import runpy
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"
METHODS = ROOT / "tests" / "validate" / "methods.py"


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("olsproof"), "validate", *arguments]
    finished = subprocess.run(command, capture_output=True, check=False)
    if finished.returncode > 1 or finished.stderr:
        raise SystemExit(finished.stderr.decode())
    return time.perf_counter() - start


def timings(folder: str) -> None:
    runs = {
        "NumPy QR, coefficients": [f"{EXAMPLES}/peers.py:numpy_qr"],
        "NumPy, with a slip to diagnose": [f"{EXAMPLES}/my_ols.py:fit"],
        "the same, as HTML with its plot": [f"{EXAMPLES}/my_ols.py:fit", "-o", f"{folder}/report.html"],
        "NumPy and SciPy, all 21 quantities": [f"{METHODS}:householder"],
    }
    if shutil.which("Rscript"):
        runs["R's lm, 18 quantities"] = [f"{EXAMPLES}/peers.R:r_lm"]
    print(f"{'default battery, whole command':<38}seconds (median of 3)")
    for name, arguments in runs.items():
        print(f"{name:<38}{statistics.median(seconds(*arguments) for _ in range(3)):.2f}")


def false_alarms(seeds: int) -> None:
    import olsproof

    householder = runpy.run_path(str(METHODS))["householder"]
    alarms = [
        seed for seed in range(seeds) if olsproof.validate(householder, seed=seed).verdict != "accurate"
    ]
    print(f"Householder QR, all quantities: {len(alarms)} false alarms in {seeds} seeds", *alarms)


def main(seeds: int = 0) -> None:
    with TemporaryDirectory() as folder:
        timings(folder)
    if seeds:
        false_alarms(seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=0)
    main(parser.parse_args().seeds)
