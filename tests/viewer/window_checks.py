"""What the tests of the window share: their volumes, and ways to judge what it shows."""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
from harness import PROGRAM, SANITIZED, lopsided, read_png

VOLUME = "it's a scan_32x24x20_uint8.raw"
QUICK = ["--step", 2] if SANITIZED else []  # a sanitizer checks every sample


def write_large(name="large_96x80x64_uint16.raw"):
    (200 * lopsided((64, 80, 96))).astype("<u2").tofile(name)
    return name


def pixels(window, name):
    return np.asarray(window.screenshot(name).convert("RGB")).astype(float)


def without_marker(window, picture):
    x, y, width, height = np.array(window.box("marker")) * window.scale
    left, top = np.array(window.box("view")[:2]) * window.scale
    picture = picture[..., :3].copy()
    picture[int(y - top) : int(y - top + height), int(x - left) : int(x - left + width)] = 0
    return picture


def seen(window):
    return without_marker(window, pixels(window, "view"))


def copied_command(window):
    window.keys("ctrl+c")
    return window.clipboard()


def flag(window, name):
    words = shlex.split(copied_command(window))
    return words[words.index(name) + 1] if name in words else None


def headless(window):
    """What a shell makes of the copied command, in another folder."""
    command = copied_command(window)
    folder = Path("elsewhere")
    folder.mkdir(exist_ok=True)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, cwd=folder, env={**os.environ, "PATH": path})
    return read_png(folder / shlex.split(command)[-1])


def assert_shows_its_command(window, tolerance=0):
    assert np.abs(without_marker(window, headless(window)) - seen(window)).max() <= tolerance


def submit(window, shortcut, text):
    window.keys(shortcut)
    window.enter(text)
