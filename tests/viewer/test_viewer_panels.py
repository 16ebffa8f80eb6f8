"""The transfer-function editor, the settings and the slices."""

import ctypes
import itertools
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, SANITIZED, lopsided, psnr
from window_checks import (
    VOLUME,
    assert_shows_its_command,
    copied_command,
    flag,
    seen,
)


def test_points_are_added_deleted_recoloured_and_undone(show):
    window = show(VOLUME, "--tf", "0:#ff0000:0,100:#ff0000:0.5")
    first, points = seen(window), flag(window, "--tf")
    window.click(window.at("plot", 0.3, 0.1))
    added = seen(window)
    assert "opacity 2" in window.state["places"] and psnr(first, added) < 35
    window.click("opacity 1", button=3)
    assert flag(window, "--tf") == points
    window.keys("ctrl+z")
    assert np.array_equal(added, seen(window))

    window.click(window.at("palette", 0.3))
    window.click(window.at("picker", 0.97, 0.3))
    window.click(window.at("view", 0.9, 0.9))
    assert added[..., 1].sum() * 2 < seen(window)[..., 1].sum()
    assert_shows_its_command(window)
    window.keys(*["ctrl+z"] * 3)
    assert np.array_equal(first, seen(window))
    window.keys("ctrl+y")
    assert np.array_equal(added, seen(window))


def test_the_command_of_a_traced_label_map_gives_its_picture(show):
    np.save("labels.npy", (lopsided((20, 24, 32)) > 40).astype("u1"))
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"
    Path("sky.hdr").write_bytes(header + bytes([255, 90, 90, 129]) * 2)
    paths = ["--mode=path", "--samples=1", "--bounces=1", "--environment=sky.hdr", "--gloss=0.1"]
    switches = ["--ground", "--no-stratify", "--no-flat-faces", "--background=gray"]
    assert_shows_its_command(show("labels.npy", "--labels", *paths, *switches, size=(700, 400)))


def test_presets_window_and_settings_reach_the_command(show):
    window = show(VOLUME, size=(1100, 900))
    window.click("presets")
    window.click("viridis")
    assert flag(window, "--tf") == "viridis"
    assert_shows_its_command(window)
    window.drag(window.at("window", 0.01), window.at("window", 0.25))
    assert float(flag(window, "--range").split(",")[0]) > 15
    window.click("cubic")
    window.xdotool("keydown", "ctrl")
    window.click("--step")
    window.xdotool("keyup", "ctrl")
    window.enter("2.25")
    assert flag(window, "--step") == "2.25"
    window.click("gradient")
    window.click("--log-scale")
    assert "--log-scale" in copied_command(window)
    assert flag(window, "--filter") == "cubic"
    assert_shows_its_command(window)
    window.click("mip")
    assert flag(window, "--mode") == "mip"
    assert_shows_its_command(window)


def test_a_set_up_of_lights_is_chosen_from_a_list(show):
    window = show(VOLUME, "--mode=path", "--samples=1", size=(800, 800))
    for section in ("Transfer function", "Sampling", "Path tracing"):
        window.click(section)
    window.click("--environment")
    window.click(window.at("--environment", down=4.3))
    assert flag(window, "--environment") == "theatre"


def test_every_setting_has_a_control(show):
    library = PROGRAM.with_name("libvoxmarch.so")
    if SANITIZED or not library.exists():
        pytest.skip("the settings table is read from a shared library built without sanitizers")
    setting_at = ctypes.CDLL(library).vxm_setting_at
    setting_at.restype = ctypes.POINTER(ctypes.c_char_p)  # a row starts with its name and section
    sections = {}
    for row in itertools.takewhile(bool, map(setting_at, itertools.count())):
        sections.setdefault(row[1].decode(), set()).add("--" + row[0].decode())

    window = show(VOLUME, size=(640, 700))
    for section in ("Transfer function", "Sampling"):  # which are unfolded at first
        window.click(section)
    missing = set()
    for section, names in sections.items():
        window.click(section)
        missing |= names - set(window.state["places"])
        window.click(section)
    assert missing == {"--tf", "--size"}  # the editor, and a part of the dialog that saves


def probed(window, at):
    words = window.hover(*at)["news"].replace(",", "").split()
    assert words[0] == "Value", words
    return float(words[1]), tuple(map(int, words[4:7]))


def test_anatomy_has_its_letters(show):
    header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 32 24 20\nencoding: raw\n"
    space = "space: left-posterior-superior\nspace directions: (1,0,0) (0,1,0) (0,0,2)\n\n"
    Path("body.nrrd").write_bytes((header + space).encode() + Path(VOLUME).read_bytes())
    window = show("body.nrrd")
    window.click("A")
    assert (flag(window, "--azimuth"), flag(window, "--elevation")) == ("90", "0")
    assert window.at("R")[0] < window.at("L")[0] and window.at("S")[1] < window.at("I")[1]
    # As radiologists see it, the patient's left is on the right, and the front is at the top.
    _, (x, y, _) = probed(window, window.at("slice 0", 0.8, 0.3))
    assert x > 16 and y < 12


def test_the_probe_and_the_slices_give_the_voxels(show):
    voxels = lopsided((20, 24, 32))
    window = show(VOLUME)
    row, column = np.unravel_index(seen(window).sum(axis=2).argmax(), seen(window).shape[:2])
    value, (x, y, z) = probed(window, np.add(window.box("view")[:2], (column, row)))
    assert value == voxels[z, y, x] > 0

    window.click(window.at("slice 1", 0.7, 0.62))
    at = window.at("slice 0", 0.65, 0.62)
    value, (x, y, z) = probed(window, at)
    assert value == voxels[z, y, x] > 40 and x > 16 and y < 12 and z < 10
    assert window.screenshot().getpixel(at)[0] == pytest.approx(255 * value / voxels.max(), abs=4)
