"""What the tests of DICOM, TIFF and slice folders ask of a file."""

from pathlib import Path

import numpy as np
from harness import info, lopsided, render, run


def noise(kind="u2", shape=(4, 9, 11), seed=0):
    """Values over the whole range of an integer type, or of both signs."""
    generator, kind = np.random.default_rng(seed), np.dtype(kind)
    if kind.kind == "f":
        return generator.normal(size=shape).astype(kind)
    return generator.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)


def voxels(*words):
    """What voxmarch reads, before any rescaling, indexed [z, y, x]."""
    facts = info(*words)
    run("convert", words[0], "converted.raw", *words[1:])
    return np.fromfile("converted.raw", facts["type"]).reshape(facts["dims"][::-1])


def assert_reads_as(expected, *words):
    np.testing.assert_array_equal(voxels(*words), expected)


def affine(*words):
    return np.reshape(info(*words)["affine"], (4, 4))


def notes(*words):
    return run("info", *words).stderr


def refusal(*words):
    done = run("info", *words, status=1)
    assert done.stdout == ""
    return done.stderr


def picture(*words):
    view = ["--azimuth", 30, "--elevation", 20, "--size", "64x64", "--backend", "cpu"]
    return render(*words, *view, "--range", "0,100", "--tf", "gray", "--mode", "mip")


def lopsided_picture(spacing="1,1,1"):
    lopsided().astype("u1").tofile("lopsided_16x12x10_uint8.raw")
    return picture("lopsided_16x12x10_uint8.raw", "--spacing", spacing)


def assert_every_cut_is_refused(path, opened=None, *words, first=1, cuts=24):
    """Cuts the file short at offsets all over it, and at each of its last few bytes."""
    whole = Path(path).read_bytes()
    spread = np.linspace(first, len(whole) - 1, cuts).astype(int).tolist()
    for size in sorted({*spread, *range(len(whole) - 6, len(whole))}):
        Path(path).write_bytes(whole[:size])
        assert Path(path).name in refusal(opened or path, *words), size
