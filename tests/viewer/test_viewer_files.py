"""Opening and saving in the window."""

import shutil
from pathlib import Path

import numpy as np
from drag_and_drop import drop
from harness import psnr, read_png, run
from window_checks import VOLUME, assert_shows_its_command, flag, headless, pixels, seen, submit


def test_saving_asks_before_it_replaces(show):
    Path("old.png").write_text("an earlier picture")
    window = show(VOLUME)
    submit(window, "ctrl+s", "old.png")
    window.keys("Return")
    assert Path("old.png").read_text() == "an earlier picture"
    window.click("width")
    window.enter("333")
    window.click("Replace 0")
    assert read_png("old.png").shape[1] == 333
    assert np.array_equal(read_png("old.png"), headless(window))
    for _ in range(2):
        window.keys("ctrl+s")
        window.click("Save 0")
    assert len(list(Path().glob("it's a scan*.png"))) == 2


def test_a_name_may_start_at_home(show):
    Path("home").mkdir()
    window = show(VOLUME, size=(640, 500), HOME=str(Path("home").resolve()))
    submit(window, "ctrl+shift+s", "~/view")
    assert Path("home/view.json").exists()


def test_a_scene_file_brings_the_view_back(show):
    window = show(VOLUME, "--mode", "mip", "--background", "white")
    window.drag(window.at("view"), window.at("view", 0.7, 0.6))
    saved = seen(window)
    submit(window, "ctrl+shift+s", "view")
    np.arange(512).astype("u1").tofile("other_8x8x8_uint8.raw")
    submit(window, "ctrl+o", "other_8x8x8_uint8.raw")
    assert "other" in window.title() and psnr(saved, seen(window)) < 20
    submit(window, "ctrl+o", "view.json")
    assert VOLUME in window.title() and np.array_equal(saved, seen(window))


def test_a_picture_from_another_folder_finds_the_open_volume(show):
    Path("scans").mkdir()
    volume = Path(VOLUME).rename(f"scans/{VOLUME}").resolve()
    picture = Path("mip.png").resolve()
    run(volume, "--mode", "mip", "--size", "40x30", "-o", picture)
    window = show("demo", size=(400, 300))
    submit(window, "ctrl+o", picture)
    assert "mip.png: cannot find its volume" in window.state["banner"]
    submit(window, "ctrl+o", volume)
    submit(window, "ctrl+o", picture)
    assert VOLUME in window.title() and flag(window, "--mode") == "mip"


def test_dropped_files_open(show, display):
    window = show("demo", size=(640, 400))
    Path("blue.json").write_text('[{"Name": "blue", "RGBPoints": [0, 0, 0, 1, 1, 0, 0, 1]}]')
    for name in (VOLUME, "blue.json"):
        drop(display, int(window.id), Path(name))
        window.settle()
    red, _, blue = seen(window).sum(axis=(0, 1))
    assert VOLUME in window.title() and blue > 2 * red
    assert_shows_its_command(window)


def test_a_bad_file_leaves_the_volume_in_place(show):
    window = show(VOLUME)
    before = seen(window)
    Path("broken.json").write_text("{ not a scene")
    submit(window, "ctrl+o", "broken.json")
    assert "broken.json" in window.state["banner"] and VOLUME in window.title()
    window.click("Dismiss")
    assert np.array_equal(before, seen(window))


def test_a_missing_file_is_an_error_in_the_window(show):
    window = show("absent.raw", status=1)
    assert "absent.raw" in window.state["banner"] and "absent.raw" in window.stderr()


def test_a_raw_file_gets_its_shape_from_a_dialog(show):
    shutil.copy(VOLUME, "plain.raw")
    window = show("plain.raw", "--dims", "30x24x20", "--type", "uint8")
    sheared = pixels(window, "preview")
    assert "shape 0" in window.state["places"]
    window.click("dims 0")
    window.enter("32")
    assert psnr(sheared, pixels(window, "preview")) < 25
    window.click("Open 0")
    assert flag(window, "--dims") == "32x24x20"
    assert_shows_its_command(window)
