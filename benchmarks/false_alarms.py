"""Count the seeds on which `validate` finds fault with Householder QR, which has none."""

import argparse
import runpy

import olsproof
from cases.validation import METHODS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    householder = runpy.run_path(str(METHODS))["householder"]
    alarms = [
        seed for seed in range(seeds) if olsproof.validate(householder, seed=seed).verdict != "accurate"
    ]
    print(f"Householder QR, all quantities: {len(alarms)} false alarms in {seeds} seeds", *alarms)


if __name__ == "__main__":
    main()
