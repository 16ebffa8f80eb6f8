#!/usr/bin/python3
"""Counts how often the shape of a real volume is guessed right, with its name and header gone.

tests/bench/guess_shapes.py
"""

import csv
import os
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("", "formats")]
SAMPLES: Path = import_module("harness").SAMPLES
shape_trials = import_module("shape_trials")

THINNEST = 8  # slices; what has fewer is a picture or two rather than a volume
WAYS = {
    "bare": (b"", "<"),
    "big-endian, 777-byte header": (np.random.default_rng(0).bytes(777), ">"),
}


def main() -> None:
    rows = csv.DictReader((SAMPLES / "expected.tsv").read_text().splitlines(), delimiter="\t")
    paths = [row["path"] for row in rows if int(row["nz"]) >= THINNEST]
    totals: dict[str, Counter[str]] = {}
    seen = set()
    for path in paths:
        values = shape_trials.bare_voxels(SAMPLES / path)
        if hash(values.tobytes()) in seen:
            continue
        seen.add(hash(values.tobytes()))
        outcomes = {way: shape_trials.trial(values, *WAYS[way]) for way in WAYS}
        if path.startswith("volumes/"):
            middle = values[len(values) // 2 - 8 :][:16].astype("f4")
            noisy = shape_trials.noisy_and_fine(middle, (32, 512, 512), 0.008)
            outcomes["enlarged, with noise"] = shape_trials.trial(noisy)
        print(f"{path:70}", *(f"{outcome:9}" for outcome in outcomes.values()), flush=True)
        for way, outcome in outcomes.items():
            totals.setdefault(f"{path.split('/')[0]}/, {way}", Counter())[outcome] += 1
    for name, counts in totals.items():
        print(f"{name}: {dict(counts)} of {counts.total()}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
