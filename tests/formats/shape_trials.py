"""Strips real volumes of their names and headers, and sees what shape voxmarch gives them."""

import json
import subprocess
from pathlib import Path

import numpy as np
from harness import PROGRAM, info, run


def clouds(shape=(23, 45, 38)):
    """Smoothed noise from -1 to 1."""
    field = np.random.default_rng(2).normal(size=shape)
    for axis in [0, 1, 2] * 3:
        field = field + np.roll(field, 1, axis) + np.roll(field, -1, axis)
    return field / np.abs(field).max()


def noisy_and_fine(values, shape, noise, seed=0):
    """Stretched to `shape`, as 16 bits, with noise as a share of the range."""
    for axis, size in enumerate(shape):
        place = np.linspace(0, values.shape[axis] - 1.001, size)
        weight = (place % 1).astype("f4").reshape([-1 if a == axis else 1 for a in range(3)])
        low, high = (values.take(place.astype(int) + i, axis) for i in (0, 1))
        values = low * (1 - weight) + high * weight
    values = (values - values.min()) / np.ptp(values)
    values += noise * np.random.default_rng(seed).standard_normal(shape, "f4")
    return (values * 50000).clip(0, 65535).astype("u2")


def bare_voxels(path):
    """A volume's values, indexed [z, y, x]."""
    words = run("convert", path, "converted.raw").stderr.split()
    kind = words[words.index("--type") + 1]
    return np.fromfile("converted.raw", np.dtype(kind).newbyteorder("<")).reshape(
        info(path)["dims"][::-1]
    )


def trial(values, header=b"", order="<"):
    """A guess is "right" or "wrong". With no guess, the dims are "listed" or "unlisted"."""
    Path("bare").write_bytes(header + values.astype(values.dtype.newbyteorder(order)).tobytes())
    done = subprocess.run([PROGRAM, "info", "bare", "--json"], capture_output=True, text=True)
    dims = list(values.shape[::-1])
    if done.returncode != 0:
        assert done.returncode == 1 and "--dims" in done.stderr, done.stderr
        return "listed" if f"--dims {'x'.join(map(str, dims))} " in done.stderr else "unlisted"
    assert "guessed --dims" in done.stderr
    found = json.loads(done.stdout)
    extremes = [np.nanmin(values), np.nanmax(values)]
    return "right" if (found["dims"], [found["min"], found["max"]]) == (dims, extremes) else "wrong"
