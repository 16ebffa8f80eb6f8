#!/usr/bin/python3
"""Measures the time and the peak memory from a warm file to a volume that is ready to render.

tests/bench/loading.py [--megabytes 100 300 1000] [--cases nrrd-raw:int16 ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("", "formats")]
PROGRAM: Path = import_module("harness").PROGRAM
FORMS = import_module("volume_writers").FORMS

SIDE = 500
REPEATS = 3
CASES = [
    *("npy-c:uint8", "nifti-sform:int16", "nifti-big:int16", "nrrd-raw:int16"),
    *("mrc-little:float32", "npy-c:float64"),
    *("nifti-gz:int16", "nrrd-gziplist:int16", "vti-big:int16"),
]


def voxels(megabytes: int, kind: str) -> NDArray[Any]:
    """A ramp with a little noise, which compresses about as well as a scan."""
    noise = np.random.default_rng(0).integers(0, 8, (SIDE, SIDE))
    layer = (np.add.outer(np.arange(SIDE), np.arange(SIDE)) // 5 + noise).astype(kind)
    return np.tile(layer, (megabytes * 10**6 // layer.nbytes, 1, 1))


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def cat_files() -> None:
    subprocess.run(["cat", *os.listdir()], stdout=subprocess.DEVNULL, check=True)


def read_files() -> list[bytes]:
    return [path.read_bytes() for path in Path().iterdir()]


def load(path: Path) -> int:
    """The peak memory in bytes. GNU time starts the program, so that ours is not counted."""
    words = ["/usr/bin/time", "-f", "%M", str(PROGRAM), "info", str(path)]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def measure(case: str, megabytes: int) -> str:
    form, kind = case.split(":")
    path = FORMS[form].write(voxels(megabytes, kind), np.eye(4))
    seconds = [best_seconds(work) for work in (cat_files, read_files, partial(load, path))]
    memory = [round(load(path) / 1e6), round(1.25 * megabytes + 64)]
    cells = [form, kind, megabytes, *(f"{value:.2f}" for value in seconds), *memory]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 300, 1000])
    parser.add_argument("--cases", nargs="+", default=CASES, metavar="FORM:TYPE")
    given = parser.parse_args()
    print("| form | type | MB | cat, s | into memory, s | loading, s | peak MB | allowed MB |")
    print("| --- " * 8 + "|")
    for case in given.cases:
        for megabytes in given.megabytes:
            with tempfile.TemporaryDirectory() as scratch:
                os.chdir(scratch)
                print(measure(case, megabytes), flush=True)


if __name__ == "__main__":
    main()
