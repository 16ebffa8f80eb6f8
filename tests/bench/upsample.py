#!/usr/bin/python3
"""Writes an 8-bit raw volume four times as large along each axis, by trilinear interpolation.

tests/bench/upsample.py bonsai_256x256x256_uint8.raw.gz bonsai4_1024x1024x1024_uint8.raw
"""

import gzip
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FACTOR = 4


def stretched(values: NDArray[Any], axis: int, wanted: NDArray[Any]) -> NDArray[Any]:
    """The fine layers numbered `wanted` along an axis. Both volumes fill the same box."""
    last = values.shape[axis] - 1
    position = np.clip((wanted + 0.5) / FACTOR - 0.5, 0, last)
    below = position.astype(int)
    weight = (position - below).astype("f4").reshape([-1 if a == axis else 1 for a in range(3)])
    low, high = (values.take(i, axis).astype("f4") for i in (below, np.minimum(below + 1, last)))
    return np.asarray(low + (high - low) * weight)


def main() -> None:
    source, target = map(Path, sys.argv[1:])
    width, height, depth = map(int, re.findall(r"(\d+)x(\d+)x(\d+)", source.name)[-1])
    stored = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
    coarse = np.frombuffer(stored, "u1").reshape(depth, height, width)

    def fine_slice(z: int) -> bytes:
        layer = stretched(coarse, 0, np.array([z]))
        layer = stretched(layer, 2, np.arange(width * FACTOR))
        layer = stretched(layer, 1, np.arange(height * FACTOR))
        return bytes((layer + 0.5).astype("u1"))

    with target.open("xb") as output, ThreadPoolExecutor() as threads:
        output.writelines(threads.map(fine_slice, range(depth * FACTOR)))


if __name__ == "__main__":
    main()
