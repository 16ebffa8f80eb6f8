"""Strips real volumes of their names and headers, and sees what shape voxmarch gives them."""

import json
import subprocess
from pathlib import Path

import numpy as np
from harness import PROGRAM, info, run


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
