#!/usr/bin/python3
"""Writes a raw 16-bit volume of any size, with no empty region: the size is in its name.

tests/bench/make_waves.py waves_2048x2048x2048_uint16.raw
"""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np


def main() -> None:
    target = Path(sys.argv[1])
    width, height, depth = map(int, re.findall(r"(\d+)x(\d+)x(\d+)", target.name)[-1])
    x, y, z = (np.linspace(0, 6 * np.pi, n, dtype="f4") for n in (width, height, depth))
    flat = 32768 + 10000 * np.sin(x) * np.cos(y)[:, None]

    with target.open("xb") as output:

        def write_slice(index: int) -> None:
            rows, columns = np.sin(y) * np.cos(z[index]), np.sin(z[index]) * np.cos(x)
            gyroid = flat + (10000 * rows)[:, None] + 10000 * columns
            os.pwrite(output.fileno(), gyroid.astype("<u2").data, index * 2 * width * height)

        with ThreadPoolExecutor() as threads:
            list(threads.map(write_slice, range(depth)))


if __name__ == "__main__":
    main()
