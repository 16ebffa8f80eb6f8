#!/usr/bin/python3
"""Times the loading of DICOM, TIFF and PNG slices, and measures its peak memory.

tests/bench/load_images.py [--megabytes 100 1000] [--forms dicom tiff ...]
"""

import argparse
import importlib
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from loading import best_seconds, load, read_files
from numpy.typing import NDArray
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "images"))
dicom = importlib.import_module("dicom_writer")
tiff = importlib.import_module("tiff_writer")

# Writes copies of a slice into the present folder. It returns the file, if there is just one.
Writer = Callable[[NDArray[Any], int], Path | None]


def ct_like_slice() -> NDArray[Any]:
    y, x = np.indices((512, 512)) / 256 - 1
    noise = np.random.default_rng(0).normal(24, 6, x.shape).clip(0)
    return np.asarray(1000 * (x**2 + y**2 < 0.7) + noise, "u2")


def dicom_series(syntax: str) -> Writer:
    def write(image: NDArray[Any], count: int) -> None:
        pixels = dicom.pixel_data(image[None], syntax, 16)
        for z in range(count):
            dicom.write_dicom(str(z), image[None], syntax, pixels=pixels, position=(0, 0, z))

    return write


def png_slices(image: NDArray[Any], count: int) -> None:
    Image.fromarray(image).save("0.png")
    for z in range(1, count):
        Path(f"{z}.png").write_bytes(Path("0.png").read_bytes())


FORMS: dict[str, Writer] = {
    "dicom": dicom_series(dicom.EXPLICIT),
    "dicom-rle": dicom_series(dicom.RLE),
    "dicom-jpeg": dicom_series(dicom.JPEG_LOSSLESS),
    "dicom-jpeg-ls": dicom_series(dicom.JPEG_LS),
    "dicom-jpeg-2000": dicom_series(dicom.JPEG_2000),
    "tiff": lambda image, count: tiff.write_tiff("a.tif", [image] * count, strip_rows=64),
    "tiff-deflate": lambda image, count: tiff.write_tiff(
        "a.tif", [image] * count, tile=256, deflate=True
    ),
    "png": png_slices,
}


def measure(form: str, megabytes: int) -> str:
    image = ct_like_slice()
    path = FORMS[form](image, round(megabytes * 1e6 / image.nbytes)) or Path()
    reading, loading = best_seconds(read_files), best_seconds(partial(load, path))
    before = sum(os.times()[2:4])
    peak = load(path) / 1e6
    processor = sum(os.times()[2:4]) - before  # with that of the decoder processes
    return (
        f"| {form} | {megabytes} | {reading:.2f} | {loading:.2f} | {processor:.2f} | {peak:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    given = parser.parse_args()
    print("| form | MB | reading, s | loading, s | processor, s | peak MB |\n" + "| --- " * 6 + "|")
    for form, megabytes in itertools.product(given.forms, given.megabytes):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            print(measure(form, megabytes), flush=True)


if __name__ == "__main__":
    main()
