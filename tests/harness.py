"""What the tests of the programs share: running voxmarch, sample data, and comparing pictures."""

import functools
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("VOXMARCH", ROOT / "build/voxmarch")).resolve()
SAMPLES = Path(os.environ.get("VOXMARCH_DATA", ROOT.parent / "shared/data")).resolve()
SANITIZED = bool(os.environ.get("VOXMARCH_SANITIZE"))


def run(*words, status=0, **options):
    """Runs voxmarch, and checks its exit status and that no sanitizer spoke."""
    done = subprocess.run(
        [PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def info(*words):
    return json.loads(run("info", *words, "--json").stdout)


def read_png(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA")).astype(float)


def render(*words):
    """The picture as rows of RGBA, from 0 to 255. Tests run in a folder of their own."""
    run(*words, "-o", "rendered.png")
    return read_png("rendered.png")


def psnr(a, b):
    error = np.mean((a[..., :3] - b[..., :3]) ** 2)
    return 10 * np.log10(255**2 / error) if error else np.inf


def sample(name):
    """A file of the optional sample data; the test is skipped without it."""
    if not (SAMPLES / name).exists():
        pytest.skip(f"the sample {name} is absent; set VOXMARCH_DATA")
    return SAMPLES / name


@functools.cache
def has_gpu():
    return "unavailable" not in run("devices").stdout.splitlines()[0]


def need_gpu():
    if not has_gpu():
        (pytest.fail if "VOXMARCH_REQUIRE_GPU" in os.environ else pytest.skip)("there is no GPU")


def lopsided(shape=(10, 12, 16)):
    """Values from 0 to 100, indexed [z, y, x], that no flip or swap of axes leaves alike."""
    z, y, x = np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij")
    lumps = [((0.7, 0.3, 0.3), 100), ((0.3, 0.7, 0.35), 70), ((0.3, 0.3, 0.75), 45)]
    fields = [
        peak * np.exp(-30 * ((x - at[0]) ** 2 + (y - at[1]) ** 2 + (z - at[2]) ** 2))
        for at, peak in lumps
    ]
    return np.round(np.max(fields, axis=0))
